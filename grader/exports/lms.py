"""Fill in the gradebook file that an LMS gave, and pack the feedback for it."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grader.common.errors import UserError
from grader.common.files import file_stem
from grader.common.tables import Table
from grader.exports.lms_column import choose_column, decimal_mark, maximum_of, number
from grader.exports.lms_formats import READERS, Person
from grader.records.gradebook import Grade
from grader.records.origin import Origin, Student

_EXCUSED = ("ex", "excused", "exempt", "n/a")


@dataclass(frozen=True)
class Entry:
    """As much of a grade as a gradebook needs, so that a large class fits in memory."""

    origin: Origin
    total: float | None
    max_score: float
    why_empty: str
    flags: tuple[str, ...]


@dataclass
class Filled:
    content: bytes = b""
    column: str = ""
    scale: str = ""
    count: int = 0
    lists: dict[str, list[str]] = field(default_factory=dict)
    """Whom the instructor should look at, under the reason."""
    feedback: dict[str, Origin] = field(default_factory=dict)
    """Whose page goes where in the feedback zip."""

    def note(self, heading: str, line: str) -> None:
        self.lists.setdefault(heading, []).append(line)


def entries_for(grades: Iterable[Grade], assignment: str) -> list[Entry]:
    """With any unreadable file that may have been meant for this assignment."""
    entries: dict[str, Entry] = {}
    for grade in grades:
        student = grade.origin.student.id
        if grade.origin.assignment == assignment:
            entries[student] = _entry(grade)
        elif not grade.origin.assignment:
            entries.setdefault(student, _entry(grade))
    if not any(entry.origin.assignment for entry in entries.values()):
        raise UserError(f"These results hold no submission for {assignment}.")
    return [entries[student] for student in sorted(entries)]


class Gradebook:
    def __init__(
        self,
        system: str,
        path: Path,
        assignment: str,
        column: str | None,
        out_of: float | None,
        known: Iterable[str] = (),
    ) -> None:
        self.system, self.path = system, path
        try:
            self.table = Table(path)
            sheet = READERS[system](self.table.rows, column)
            self.column = choose_column(sheet.columns, assignment, column, known)
            self.mark = decimal_mark(self.table, self.column)
            if self.column.maximum and not out_of:
                out_of = maximum_of(self.column, self.mark)
            self._refuse_shifted_rows(sheet.header, sheet.people)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        self.maximum, self.people = out_of, sheet.people
        self._by_key: dict[str, list[Person]] = {}
        self._by_alias: dict[str, list[Person]] = {}
        self._by_group: dict[str, list[Person]] = {}
        for person in self.people:
            for group in set(map(_letters, person.aliases)) - {"", _letters(person.name)}:
                self._by_group.setdefault(group, []).append(person)
            self._by_key.setdefault(_plain(person.key), []).append(person)
            for alias in set(map(_plain, person.aliases)) - {""}:
                self._by_alias.setdefault(alias, []).append(person)

    def fill(self, entries: list[Entry]) -> Filled:
        unscaled = "unscaled, as the file gives no maximum (see --out-of)"
        scale = f"out of {self.maximum:g}" if self.maximum else unscaled
        filled = Filled(column=self.column.heading, scale=scale)
        claims: dict[Person, list[Entry]] = {person: [] for person in self.people}
        for entry in entries:
            student = entry.origin.student
            people = self._find(student)
            if not people:
                why = f": {entry.why_empty}" if entry.why_empty else ""
                filled.note("Handed in, but matched to no row of the gradebook", student.id + why)
                filled.feedback[f"unmatched/{file_stem(student.id)}.html"] = entry.origin
            for person in people:
                claims[person].append(entry)
        if not any(claims.values()):
            raise UserError(
                f"{self.path}: none of its students is in the results, which have ids such as "
                f"{entries[0].origin.student.id}. Is it the gradebook of this class and assignment?"
            )
        for person, own in claims.items():
            self._fill_row(person, own, filled)
        filled.content = self.table.to_bytes()
        return filled

    def _fill_row(self, person: Person, entries: list[Entry], filled: Filled) -> None:
        who = f"{person.name} ({person.key})"
        before = self.table.rows[person.row][self.column.index]
        kept = f" The cell keeps its {before!r}." if before else ""
        if len(entries) == 1:
            filled.feedback[self._feedback_name(entries[0], person)] = entries[0].origin
        if before.casefold() in _EXCUSED:
            filled.note("Excused or not assigned, and left so", who)
        elif not entries:
            filled.note("In the gradebook, but handed in nothing", who)
        elif len(entries) > 1:
            ids = ", ".join(entry.origin.student.id for entry in entries)
            filled.note("Not filled in", f"{who}: Several submissions match: {ids}.{kept}")
        elif (entry := entries[0]).total is None:
            filled.note("Not filled in", f"{who}: {entry.why_empty}{kept}")
        else:
            score = round(entry.total * (self.maximum or entry.max_score) / entry.max_score, 2)
            # Rounding must not pass the maximum, or Moodle skips the mark.
            if self.maximum and entry.total <= entry.max_score:
                score = min(score, self.maximum)
            mark = self.mark or ("," if self.table.delimiter == ";" else ".")
            text = f"{score:.10g}".replace(".", mark)
            if (old := number(before, mark)) != score:
                self.table.set(person.row, self.column.index, text)
                if old is not None:
                    filled.note("An earlier mark was replaced", f"{who}: {before} is now {text}")
            filled.count += 1
            for flag in entry.flags:
                filled.note("Filled in, but worth a look", f"{who}: {flag}")

    def _find(self, student: Student) -> list[Person]:
        """The student's row; for a Moodle group, its members' rows. Never a guess between two."""
        if student.lms == self.system:
            people = self._by_key.get(_plain(student.lms_id), [])
            name = _letters(student.name)
            if self.system == "moodle" and not any(_letters(p.name) in name for p in people):
                # A group's folder bears the group's id, which may be some participant's too.
                return self._by_group.get(name, people)
            return people
        names = {_plain(student.id), _plain(student.lms_id)}
        found = {person for name in names for person in self._by_alias.get(name, [])}
        # Another system's numbers mean nothing as this one's internal ids.
        if not student.lms or self.system == "blackboard":
            found |= {person for name in names for person in self._by_key.get(name, [])}
        return list(found) if len(found) == 1 else []

    def _feedback_name(self, entry: Entry, person: Person) -> str:
        student = entry.origin.student
        name = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "", student.name or student.id)
        if self.system == "moodle":
            folder = f"{name.replace('_', ' ')}_{person.key}_assignsubmission_file_"
            return f"{folder}/feedback.html"
        if self.system == student.lms == "canvas":
            return re.sub(r"\W", "", student.folder) + "feedback.html"
        return f"{file_stem(person.key)}.html"

    def _refuse_shifted_rows(self, header: int, people: list[Person]) -> None:
        rows = self.table.rows
        width = max(i for i, heading in enumerate(rows[header], 1) if heading)
        for person in people:
            if any(rows[person.row][width:]):
                raise UserError(
                    f"row {person.row + 1} has more cells than there are headings. "
                    "Download the file again."
                )


def feedback_zip(pages: dict[str, Origin], path_of: Callable[[Origin], Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, origin in pages.items():
            archive.write(path_of(origin), name)
    return content.getvalue()


def _entry(grade: Grade) -> Entry:
    unmarked = ", ".join(line.mark.exercise for line in grade.lines if line.score is None)
    if grade.result.problem:
        why = f"Ungraded. {grade.result.problem}"
    elif unmarked:
        why = f"No mark yet for {unmarked}."
    else:
        why = "" if grade.max_score else "No exercise carries any points."
    flags = [f"{line.mark.exercise}: {line.flag}" for line in grade.lines if line.flag]
    flags += filter(None, [grade.lateness_flag])
    return Entry(grade.origin, None if why else grade.total, grade.max_score, why, tuple(flags))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _letters(text: str) -> str:
    """What is left of a name whatever Moodle does to make a folder of it."""
    return re.sub(r"[\W_]", "", _plain(text))
