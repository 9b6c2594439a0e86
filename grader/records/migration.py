"""People's marks as format 1 kept them, in data/human_marks.json."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.records.actions import Action, Change, Comment, Score
from grader.records.record import Record, parse

EARLIER_VERSION = "an earlier version"


class _Mark(Record):
    student: str
    assignment: str
    exercise: str
    score: float | None
    comment: str = ""
    answer_digest: str = ""


class _Marks(Record):
    marks: tuple[_Mark, ...]


def format_1_marks(path: Path) -> Action:
    """Its id comes from the content, so that copies of a folder that migrate apart still merge."""
    data = path.read_bytes()
    changes = tuple(_changes(parse(data, _Marks, path).marks))
    digest = hashlib.sha256(data).hexdigest()[:12]
    return Action(id=digest, at=None, via=EARLIER_VERSION, changes=changes)


def _changes(marks: Iterable[_Mark]) -> Iterator[Change]:
    for mark in marks:
        for value in (Score(points=mark.score), Comment(text=mark.comment)):
            yield Change(
                assignment=mark.assignment,
                exercise=mark.exercise,
                subjects={mark.student: mark.answer_digest},
                value=value,
            )
