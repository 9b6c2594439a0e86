"""The marks that count: results, with course.toml's points and penalties and humans' marks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, timedelta
from typing import Literal

from grader.records.lines import HumanMarks, Line, counting_marks, lines_of
from grader.records.origin import Origin
from grader.records.results import Result
from grader.records.settings import Config, for_student
from grader.records.store import Store


@dataclass(frozen=True)
class Grade:
    result: Result
    lines: tuple[Line, ...]
    days_late: int = 0
    penalty: float = 0.0
    lateness_flag: str = ""
    """Set where the work may be late, but there is no timestamp to say by how much."""

    @property
    def origin(self) -> Origin:
        return self.result.origin

    @property
    def max_score(self) -> float:
        return round(sum(line.max_score for line in self.lines), 2)

    @property
    def earned(self) -> float:
        """So far, and before any penalty."""
        return round(sum(line.score or 0.0 for line in self.lines), 2)

    @property
    def so_far(self) -> float:
        """After any penalty."""
        return round(max(0.0, self.earned - self.penalty), 2)

    @property
    def total(self) -> float | None:
        """None until every exercise has a score."""
        if not self.lines or any(line.score is None for line in self.lines):
            return None
        return self.so_far

    @property
    def state(self) -> Literal["ungraded", "manual", "complete"]:
        """What, if anything, keeps the total open."""
        statuses = {line.status for line in self.lines}
        if not self.result.marks or "ungraded" in statuses:
            return "ungraded"
        return "manual" if "manual" in statuses else "complete"


def grades(store: Store) -> Iterator[Grade]:
    config = store.run().config
    human = counting_marks(store)
    return (grade_of(result, config, human) for result in store.results())


def grade_of(result: Result, config: Config, human: HumanMarks) -> Grade:
    lines = lines_of(result, config, human)
    days, flag = _lateness(result.origin, config)
    share = min(1.0, days * config.late_penalty_per_day)
    return Grade(result, lines, days, round(share * sum(x.max_score for x in lines), 2), flag)


def _lateness(origin: Origin, config: Config) -> tuple[int, str]:
    names = origin.student.aliases
    if (settled := for_student(config.of(origin.assignment).days_late, *names)) is not None:
        return settled, ""
    due = config.due(origin.assignment, *names)
    advice = "No penalty is applied; set days_late in course.toml to apply one."
    if due and origin.submitted_at:
        submitted = config.local(origin.submitted_at)
        if not submitted.tzinfo:
            return 0, f"The timestamp has no zone, and course.toml sets no timezone. {advice}"
        overdue = submitted.astimezone(UTC) - due.astimezone(UTC)
        return max(0, math.ceil(overdue / timedelta(days=1))), ""
    if origin.marked_late:
        return 0, f"The LMS calls this late, but does not say by how much. {advice}"
    # Canvas has no timestamps, but it does mark every late file.
    if due and origin.student.lms != "canvas":
        return 0, f"There is no timestamp to compare with the due date. {advice}"
    return 0, ""
