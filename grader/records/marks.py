"""Marks given by people."""

from grader.records.record import Record


class HumanMark(Record):
    student: str
    assignment: str
    exercise: str
    score: float | None
    """None for a comment alone."""
    comment: str = ""
    answer_digest: str = ""
    """Of the answer that the marker saw, so that a later change can be flagged."""
