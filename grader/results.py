"""What grading records about a submission. Reports and exports read nothing else."""

import base64
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 1

Status = Literal[
    "correct", "partial", "wrong", "error", "timeout", "missing", "manual", "marked", "ungraded"
]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Student(Record):
    id: str
    """Unique in the class: the `student` column of scores.csv."""
    name: str = ""
    lms: str = ""
    """canvas, moodle, blackboard or gradescope, if the download came from one."""
    lms_id: str = ""
    """What that system's gradebook is matched on."""
    folder: str = ""
    """Where that system expects this student's feedback in a zip, if it takes any back."""

    @property
    def aliases(self) -> list[str]:
        """The names by which course.toml may refer to the student."""
        return [alias for alias in (self.id, self.lms_id, self.name) if alias]


class Origin(Record):
    """Who handed in which file, and when."""

    student: Student
    assignment: str
    """Empty where an unreadable file gives no clue."""
    file: str
    submitted_at: datetime | None = None
    """Only ever a time that the LMS gave. Without a zone, it is in the course's."""
    marked_late: bool = False
    notes: tuple[str, ...] = ()
    """What intake decided, such as which attempt counts. The class report lists these."""


class Mark(Record):
    exercise: str
    status: Status
    fraction: float | None
    """The share of the points earned; None while a human has yet to decide."""
    points: float
    """The master's points, which course.toml may override."""
    answer: str = ""
    """The student's code, or their text if the exercise is written."""
    written: bool = False
    question: str = ""
    rubric: str = ""
    """For the marking sheet only: it holds the model answer."""
    case: str = ""
    call: str = ""
    expected: str = ""
    got: str = ""
    problem: str = ""
    hint: str = ""
    diagnosis: str = ""
    notes: tuple[str, ...] = ()
    picture: str = ""
    """A base64 PNG from the student's process, and so untrusted."""

    @property
    def has_png(self) -> bool:
        try:
            return base64.b64decode(self.picture, validate=True).startswith(b"\x89PNG\r\n\x1a\n")
        except ValueError:
            return False


class Result(Record):
    format: int = FORMAT
    origin: Origin
    title: str = ""
    key: str = ""
    """A digest of all that the marks depend on. Empty if they should be worked out again."""
    problem: str = ""
    """Why the submission is ungraded. It then has no marks."""
    marks: tuple[Mark, ...] = ()
    repairs: tuple[str, ...] = ()
    """What was skipped or mended in order to load the notebook."""
    protections_off: tuple[str, ...] = ()


class HumanMark(Record):
    student: str
    assignment: str
    exercise: str
    score: float | None
    """None for a comment alone."""
    comment: str = ""
    answer_digest: str = ""
    """Of the answer that the marker saw, so that a later change can be flagged."""


class Move(Record):
    """A mark that a regrade changed."""

    student: str
    assignment: str
    exercise: str
    before: float | None
    after: float | None
