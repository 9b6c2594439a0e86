"""The term's table: each student's share of each assignment, and their weighted mean."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from grader.common.text import fold
from grader.records.cohort import Absence, Cohort
from grader.records.gradebook import Grade
from grader.records.people import Person


@dataclass(frozen=True, slots=True)
class TermEntry:
    """One student's, on one assignment."""

    state: Literal["complete", "manual", "ungraded", "several"] | Absence
    score: float | None = None
    """None where it does not count."""
    max_score: float = 0.0
    days_late: int = 0
    free_days: int = 0
    penalty: float = 0.0
    page: str = ""
    handed_in_by: str = ""
    is_dropped: bool = False

    @property
    def share(self) -> float | None:
        if self.state == "missing":
            return 0.0
        return self.score / self.max_score if self.score is not None and self.max_score else None


@dataclass(frozen=True)
class Standing:
    person: Person
    outcomes: dict[str, TermEntry]
    percent: float | None


class Term:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.max_scores: defaultdict[str, float] = defaultdict(float)
        self._outcomes: dict[tuple[Person, str], TermEntry] = {}

    def add(self, grade: Grade, page: str = "") -> None:
        name = grade.origin.assignment
        self.max_scores[name] = max(self.max_scores[name], grade.max_score)
        if grade.person is None:
            return
        late = grade.days_late, grade.free_days, grade.penalty
        outcome = TermEntry(
            grade.state, grade.total, grade.max_score, *late, page, grade.handed_in_by
        )
        if self.cohort.is_excused(grade.person, name):
            outcome = TermEntry("excused", page=page)
        elif (grade.person, name) in self._outcomes:
            outcome = TermEntry("several", page=page)
        self._outcomes[grade.person, name] = outcome

    def standings(self) -> list[Standing]:
        people = (p for p in self.cohort.people.all.values() if not self.cohort.is_forgotten(p))
        order = sorted(people, key=lambda p: (fold(p.student.name or p.student.id), p.student.id))
        return [self._standing(person) for person in order]

    def _standing(self, person: Person) -> Standing:
        cohort, config = self.cohort, self.cohort.config
        outcomes = {name: self._outcome(person, name) for name in cohort.assignments}
        counted = [
            (share, weight, name)
            for name, outcome in outcomes.items()
            if (share := outcome.share) is not None and (weight := config.of(name).weight)
        ]
        # Of equal shares, dropping the heavier helps more.
        counted.sort(key=lambda item: (item[0], -item[1]))
        drops = max(0, min(config.drop_lowest, len(counted) - 1))
        for _, _, name in counted[:drops]:
            outcomes[name] = replace(outcomes[name], is_dropped=True)
        if not (kept := counted[drops:]):
            return Standing(person, outcomes, None)
        mean = sum(share * weight for share, weight, _ in kept) / sum(w for _, w, _ in kept)
        return Standing(person, outcomes, round(100 * min(mean, 1.0), 2))

    def _outcome(self, person: Person, name: str) -> TermEntry:
        if outcome := self._outcomes.get((person, name)):
            return outcome
        absence = self.cohort.absence(person, name)
        if absence == "missing":
            return TermEntry(absence, 0.0, self.max_scores[name])
        return TermEntry(absence)
