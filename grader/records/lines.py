"""One exercise's mark as it counts: the automatic one, or a person's in its place."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from grader.records.marks import HumanMark
from grader.records.results import AutoMark, Result, Status
from grader.records.settings import Config
from grader.records.store import Store

HumanMarks = Mapping[tuple[str, str, str], HumanMark]


@dataclass(frozen=True)
class Line:
    mark: AutoMark
    status: Status
    score: float | None
    max_score: float
    comment: str = ""
    flag: str = ""
    """Why the instructor should look at this mark again."""


def answer_digest(answer: str) -> str:
    return hashlib.sha256(answer.strip().encode()).hexdigest()[:12]


def counting_marks(store: Store) -> HumanMarks:
    return {(m.student, m.assignment, m.exercise): m for m in store.human_marks()}


def lines_of(result: Result, config: Config, human: HumanMarks) -> tuple[Line, ...]:
    origin = result.origin
    settings = config.of(origin.assignment)
    return tuple(
        _line(
            mark,
            settings.points.get(mark.exercise, mark.points),
            human.get((origin.student.id, origin.assignment, mark.exercise)),
        )
        for mark in result.marks
        if mark.exercise not in settings.drop
    )


def _line(mark: AutoMark, points: float, human: HumanMark | None) -> Line:
    if human is None or human.score is None:
        score = None if mark.fraction is None else round(mark.fraction * points, 2)
        return Line(mark, mark.status, score, points, human.comment if human else "")
    flags = []
    if human.answer_digest != answer_digest(mark.answer):
        flags.append("The answer has changed since it was marked.")
    if human.score > points:
        flags.append(f"The mark of {human.score:g} is above the present maximum of {points:g}.")
    return Line(mark, "marked", human.score, points, human.comment, " ".join(flags))
