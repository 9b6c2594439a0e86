"""Whose work a submission is."""

import re
from datetime import UTC, datetime

from grader.records.record import Record


class Student(Record):
    id: str
    """Unique in the class: the `student` column of scores.csv."""
    name: str = ""
    lms: str = ""
    """canvas, moodle, blackboard, brightspace or gradescope, if the download came from one."""
    lms_id: str = ""
    """What that system's gradebook is matched on."""
    folder: str = ""
    """Where that system expects this student's feedback in a zip, if it takes any back."""
    also: tuple[str, ...] = ()
    """Other ids and names of theirs, from the roster."""

    @property
    def aliases(self) -> list[str]:
        """The names by which course.toml may refer to the student."""
        return [alias for alias in (self.id, self.lms_id, self.name, *self.also) if alias]

    @property
    def label(self) -> str:
        return self.id if self.id.startswith(self.name) else f"{self.name} ({self.id})"

    @property
    def is_anonymous(self) -> bool:
        return self.lms_id.startswith("anon_") or (self.lms, self.name) == ("moodle", "Participant")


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
    order: float | None = None
    """Higher for the same student's later attempt, where the download shows the order."""
    wrong_assignment: str = ""
    """What the file is for, if it was handed in for `assignment` by mistake."""
    partners: tuple[str, ...] = ()
    """The ids of the others in the student's group. `grades` adds those that course.toml names."""

    @property
    def sequence(self) -> float | None:
        """`order`, which results of format 1 lack, or else what it was worked out from."""
        if self.order is not None:
            return self.order
        if time := self.submitted_at:
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        prefix = rf"{re.escape(self.student.lms_id)}_(\d+)_$"
        attachment = self.student.lms == "canvas" and re.search(prefix, self.student.folder)
        return int(attachment[1]) if attachment else None
