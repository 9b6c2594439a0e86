"""The class in figures. It keeps a line per submission, never the submission itself."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from grader.common.numbers import number
from grader.common.text import fold
from grader.records.gradebook import Grade
from grader.records.lines import Line
from grader.records.marks import HumanMark
from grader.records.store import Run
from grader.reports.attention import Attention, Link

BANDS = 10


class Row(NamedTuple):
    person: Link
    score: float | None
    """The total or, while that is open, what it comes to so far."""
    state: str
    days_late: int
    lost_on: str


@dataclass
class MistakeCount:
    exercise: str
    id: str
    hint: str
    people: list[Link] = field(default_factory=list)


@dataclass
class ExerciseCount:
    max_score: float
    outcomes: Counter[str] = field(default_factory=Counter)
    earned: float = 0.0

    @property
    def scored(self) -> int:
        return self.outcomes.total() - self.outcomes["open"]

    @property
    def is_marked(self) -> bool:
        """False while blank answers are the only ones scored, as a rate would then mislead."""
        return not self.outcomes["open"] or self.scored > self.outcomes["blank"]

    def add(self, line: Line) -> None:
        self.outcomes[outcome(line)] += 1
        self.earned += line.score or 0.0


def outcome(line: Line) -> str:
    """full, part, none, blank or open, whoever gave the mark."""
    if line.score is None:
        return "open"
    if line.status == "marked":
        return "full" if line.score >= line.max_score else "part" if line.score else "none"
    return {"correct": "full", "partial": "part", "missing": "blank"}.get(line.status, "none")


@dataclass
class Section:
    """One assignment."""

    title: str = ""
    max_score: float = 0.0
    rows: list[Row] = field(default_factory=list)
    exercises: dict[str, ExerciseCount] = field(default_factory=dict)
    mistakes: dict[tuple[str, str], MistakeCount] = field(default_factory=dict)

    def add(self, grade: Grade, person: Link) -> None:
        self.title = self.title or grade.result.title
        self.max_score = max(self.max_score, grade.max_score)
        for line in grade.lines:
            name, diagnosis = key = line.mark.exercise, line.mark.diagnosis
            if name not in self.exercises:
                self.exercises[name] = ExerciseCount(line.max_score)
            self.exercises[name].add(line)
            if diagnosis:
                mistake = MistakeCount(name, diagnosis, line.mark.hint or line.mark.problem)
                self.mistakes.setdefault(key, mistake).people.append(person)
        scored = any(line.score is not None for line in grade.lines)
        lost = (x.mark.exercise for x in grade.lines if outcome(x) not in ("full", "open"))
        score = grade.so_far if scored else None
        self.rows.append(Row(person, score, grade.state, grade.days_late, ", ".join(lost)))

    @property
    def scores(self) -> list[float]:
        """Without submissions that the grader failed on, which would count as low marks."""
        return [r.score for r in self.rows if r.score is not None and r.state != "ungraded"]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def bands(self) -> list[int]:
        """How many scores lie in each tenth of the maximum. Full marks join the last."""
        shares = (round(BANDS * score / (self.max_score or 1), 6) for score in self.scores)
        counts = Counter(min(BANDS - 1, int(share)) for share in shares)
        return [counts[band] for band in range(BANDS)]

    @property
    def commonest(self) -> list[MistakeCount]:
        return sorted(self.mistakes.values(), key=lambda m: (-len(m.people), m.exercise, m.id))


class Overview:
    def __init__(self, run: Run, human_marks: Iterable[HumanMark]) -> None:
        self.run = run
        self.attention = Attention()
        self.sections: dict[str, Section] = defaultdict(Section)
        self.submissions = self.ungraded = 0
        self._people: dict[tuple[str, str], Link] = {}
        self._matches: dict[tuple[str, str], int] = {
            (assignment, fold(name)): 0 for assignment, _, name in self._configured_names()
        }
        self._unused = {
            (m.student, m.assignment, m.exercise) for m in human_marks if m.score is not None
        }

    @property
    def awaiting(self) -> int:
        return self.attention.awaiting.count

    def add(self, grade: Grade, page: str) -> None:
        student, assignment = grade.origin.student, grade.origin.assignment
        named = not student.id.startswith(student.name)
        person = Link(f"{student.name} ({student.id})" if named else student.id, quote(page))
        self._people[student.id, assignment] = person
        self.sections[assignment].add(grade, person)
        self.submissions += 1
        self.ungraded += grade.state == "ungraded"
        self._unused -= {(student.id, assignment, line.mark.exercise) for line in grade.lines}
        for alias in set(map(fold, student.aliases)):
            if (assignment, alias) in self._matches:
                self._matches[assignment, alias] += 1
        self._note(grade, person)

    def finish(self) -> None:
        """Add what can only be said once every submission is in."""
        attention = self.attention
        attention.unprotected.count = len(attention.unprotected.findings)
        for note in dict.fromkeys(self.run.notes):
            attention.run.add(note)
        for move in self.run.moves:
            before, after = (number(score) or "no mark" for score in (move.before, move.after))
            person = self._people.get((move.student, move.assignment), Link(move.student, ""))
            attention.moved.add(f"`{move.exercise}`: {before} → {after}", person)
        for student, assignment, exercise in sorted(self._unused):
            person = self._people.get((student, assignment), Link(student, ""))
            attention.idle.add(f"`{exercise}` in {assignment}", person)
        for assignment, table, name in self._configured_names():
            matches = self._matches[assignment, fold(name)]
            if assignment in self.sections and matches != 1:
                who = f"{matches} students" if matches else "no student"
                attention.names.add(f"“{name}” under `{assignment}.{table}` matches {who}.")
        for section in self.sections.values():
            section.rows.sort(key=lambda row: fold(row.person.label))
        self.sections = dict(sorted(self.sections.items(), key=lambda s: (not s[0], s[0])))

    def _note(self, grade: Grade, person: Link) -> None:
        attention, result = self.attention, grade.result
        if not result.marks:
            # Without the file's name, which the feedback page gives, equal causes are one item.
            attention.ungraded.add(result.problem.removeprefix(f"{result.origin.file}: "), person)
        for protection in result.protections_off:
            attention.unprotected.add(protection)
        for note in result.origin.notes:
            attention.intake.add(note, person)
        if grade.lateness_flag:
            attention.lateness.add(grade.lateness_flag, person)
        for line in grade.lines:
            name, problem = f"`{line.mark.exercise}`", line.mark.problem
            if line.flag:
                attention.flagged.add(f"{name}: {line.flag}", person)
            elif line.status == "ungraded":
                attention.faults.add(f"{name}: {problem}", person)
            elif line.status == "manual":
                doubt = " ".join((problem, *line.mark.notes)).strip()
                attention.awaiting.add(f"{name}: {doubt}" if doubt else name, person)

    def _configured_names(self) -> list[tuple[str, str, str]]:
        return [
            (assignment, table, name)
            for assignment, settings in self.run.config.assignments.items()
            for table in ("extensions", "days_late", "choose")
            for name in getattr(settings, table)
        ]
