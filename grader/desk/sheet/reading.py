"""From the sheet's filled cells to stored marks: all of them or, after an error, none."""

import bisect
import functools
from collections import defaultdict
from decimal import Decimal
from operator import itemgetter
from pathlib import Path

from grader.common.cells import looks_like_a_date, unrounded
from grader.common.errors import UserError
from grader.common.numbers import number, parse_number
from grader.common.tables import read_rows
from grader.common.text import clean, fold
from grader.course.names import resolve
from grader.desk.sheet.rows import FILE_NAME, Ref, digest
from grader.records.lines import answer_digest
from grader.records.marks import HumanMark
from grader.records.store import Store

WITHDRAW = "withdraw"
_YES, _NO = ("yes", "y", "x", "ok", "true", "1"), ("", "no", "n", "false", "0")
_ERRORS_SHOWN = 10
_NEEDED = ("student", "assignment", "exercise", "score")
_OPTIONAL = ("comment", "confirm", "ref")

Key = tuple[str, str, str]


def read_back(store: Store, sheet: Path | None = None) -> list[str]:
    """Store what was entered in the folder's sheet, and then in `sheet`. Hold the lock.

    Returns sentences on what was stored, and on what was passed over.
    """
    own = store.folder / FILE_NAME
    paths = [own] if own.exists() else []
    if sheet and not (paths and sheet.samefile(own)):
        paths.append(sheet)
    if not paths:
        return []
    reader = _Reader(store)
    before = dict(reader.marks)
    for path in paths:
        reader.read(path)
    changed = sum(before.get(key) != mark for key, mark in reader.marks.items())
    if not changed:
        return [f"{sheet.name} holds no new marks.", *reader.notes] if sheet else reader.notes
    store.save_human_marks(reader.marks.values())
    return [f"Stored {changed} new or changed mark{'s' * (changed > 1)}.", *reader.notes]


class _Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        run = store.run()
        self.config, self.outline = run.config, run.outline
        self.marks = {(m.student, m.assignment, m.exercise): m for m in store.human_marks()}
        self.notes: list[str] = []

    def read(self, path: Path) -> None:
        edits: dict[Key, tuple[int, HumanMark]] = {}
        errors, outdated = [], []
        for row, cells, _ in read_rows(path, _NEEDED, _OPTIONAL, {"comments": "comment"}, 2**30):
            if not (cells["score"] or cells["comment"] or cells["confirm"]):
                continue
            if not (
                cells["exercise"] or cells["ref"] or fold(cells["student"]) in self._ids_by_name
            ):
                self.notes.append(f"{path.name}, row {row} names no answer and was passed over.")
                continue
            try:
                key = self._key(cells)
                mark, is_outdated = self._edit(key, cells)
                if is_outdated:
                    outdated.append(str(row))
                if mark != self.marks.get(key):
                    first, earlier = edits.setdefault(key, (row, mark))
                    if (earlier.score, earlier.comment) != (mark.score, mark.comment):
                        raise UserError(f"row {first} marks the same answer differently.")
            except UserError as error:
                errors.append(f"{path}, row {row}: {error}")
        if errors:
            if len(errors) > _ERRORS_SHOWN:
                errors[_ERRORS_SHOWN:] = [f"{len(errors) - _ERRORS_SHOWN} more rows have errors."]
            raise UserError("\n".join(errors) + " No mark was changed.")
        self.marks.update((key, mark) for key, (_, mark) in edits.items())
        if outdated:
            rows = ", ".join(outdated[:_ERRORS_SHOWN]) + " and more" * (
                len(outdated) > _ERRORS_SHOWN
            )
            self.notes.append(f"{path.name} is an old copy: newer marks were kept for row {rows}.")

    def _edit(self, key: Key, cells: dict[str, str]) -> tuple[HumanMark, bool]:
        """The mark as this row leaves it, and whether the row shows an older one."""
        student, assignment, exercise = key
        stored = self.marks.get(key)
        mark = stored or HumanMark(
            student=student, assignment=assignment, exercise=exercise, score=None
        )
        ref = Ref.parse(cells["ref"])
        if ref.row != digest(*key):  # The row was added, perhaps as a copy of another.
            ref = Ref()
        score, comment, outdated = mark.score, mark.comment, False
        confirmed = _confirmed(cells["confirm"])
        # A cell that is as we once wrote it is no edit, and must not undo a later one.
        written = ref if stored and not confirmed else Ref()
        if cells["score"] and number(entered := _score(cells["score"])) != number(score):
            if entered is not None and written.score == digest(number(entered)):
                outdated = True
            else:
                score = entered
        if cells["comment"] and digest(cells["comment"]) != digest(comment):
            if written.comment == digest(cells["comment"]):
                outdated = True
            else:
                comment = "" if cells["comment"].casefold() == WITHDRAW else cells["comment"]

        seen = mark.answer_digest
        if confirmed or score != mark.score or not stored:
            maximum, present = self._exercise(key, vouched=bool(stored or ref.row))
            if score is not None and score != mark.score and not 0 <= score <= maximum:
                raise UserError(
                    f"the score {cells['score']} for {student} is out of range: "
                    f"{exercise} takes 0 to {number(maximum)}."
                )
            seen = ref.answer or present
        update = {"score": score, "comment": comment, "answer_digest": seen}
        return mark.model_copy(update=update), outdated

    def _exercise(self, key: Key, vouched: bool) -> tuple[float, str]:
        """Its maximum and its answer's digest. A row that we wrote outlives its result."""
        student, assignment, exercise = key
        result = self.store.result(student, assignment)
        if not (result or vouched):
            raise UserError(f"{student} has no result for {assignment}.")
        points = self.config.of(assignment).points
        for mark in result.marks if result else ():
            if mark.exercise == exercise:
                return points.get(exercise, mark.points), answer_digest(mark.answer)
        tasks = self.outline[resolve(assignment, self.outline)]
        if exercise not in tasks:
            raise UserError(
                f"{assignment} has no exercise {exercise!r}. It has {', '.join(tasks)}."
            )
        return points.get(exercise, tasks[exercise]), answer_digest("")

    def _key(self, cells: dict[str, str]) -> Key:
        student, assignment, exercise = key = (
            cells["student"],
            cells["assignment"],
            cells["exercise"],
        )
        row = Ref.parse(cells["ref"]).row
        if row == digest(*key) and (key in self.marks or self.store.result(student, assignment)):
            return key
        if not all(key):
            raise UserError("a mark needs a student, an assignment and an exercise.")
        assignment, exercise = resolve(assignment, self.outline), fold(exercise)
        exercise = next((n for n in self.outline[assignment] if fold(n) == exercise), exercise)
        named = self._ids_by_name.get(fold(student), set())
        altered = self._ids if looks_like_a_date(student) and not named else self._numbered(student)
        for known in (*named, *altered, student):
            if digest(known, assignment, exercise) == row:
                return known, assignment, exercise
        matches = (
            {student.removeprefix("'"), student} & self._ids or named or self._numbered(student)
        )
        if student.isdigit() and not student.startswith("0"):
            matches = matches | {known for known in altered if known.lstrip("0") == student}
        if not matches:
            raise UserError(f"there is no student {student!r}. Use an id from scores.csv.")
        if len(matches) > 1:
            raise UserError(
                f"{student!r} could be {' or '.join(sorted(matches)[:5])}. "
                "Give the id, with an apostrophe before it if it is a number."
            )
        return min(matches), assignment, exercise

    def _numbered(self, cell: str) -> set[str]:
        """The ids of which a spreadsheet may have made the number in `cell`."""
        if (bounds := unrounded(cell)) is None:
            return set()
        start = bisect.bisect_left(self._ids_by_value, bounds[0], key=itemgetter(0))
        stop = bisect.bisect_right(self._ids_by_value, bounds[1], key=itemgetter(0))
        return {known for _, known in self._ids_by_value[start:stop]}

    @functools.cached_property
    def _ids_by_value(self) -> list[tuple[Decimal, str]]:
        return sorted((v, known) for known in self._ids if (v := parse_number(known)) is not None)

    @functools.cached_property
    def _ids_by_name(self) -> dict[str, set[str]]:
        ids = defaultdict(set)
        for student, _, _ in self.marks:
            ids[fold(clean(student))].add(student)
        for result in self.store.results():
            for alias in result.origin.student.aliases:
                ids[fold(clean(alias))].add(result.origin.student.id)
        return dict(ids)

    @functools.cached_property
    def _ids(self) -> set[str]:
        return set().union(*self._ids_by_name.values())


def _score(cell: str) -> float | None:
    if cell.casefold() == WITHDRAW:
        return None
    if (value := parse_number(cell)) is None:
        raise UserError(f"the score {cell[:40]!r} is not a number such as 2 or 2.5.")
    return float(value) + 0.0  # No negative zero.


def _confirmed(cell: str) -> bool:
    if cell.casefold() not in (*_YES, *_NO):
        raise UserError(f"confirm takes yes or nothing, not {cell[:40]!r}.")
    return cell.casefold() in _YES
