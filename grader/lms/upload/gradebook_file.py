"""Open the gradebook file that an LMS gave, and find which row is whose."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.common.errors import UserError
from grader.common.files import file_stem
from grader.common.tables import Table
from grader.lms.system import GradebookRow, Recipient, System
from grader.records.matcher import StudentMatcher
from grader.records.origin import Student, StudentRow


class RowMatch(NamedTuple):
    rows: list[GradebookRow]
    is_sure: bool
    """If so, several rows are a group's. If not, the student may be any one of them."""


class Gradebook:
    def __init__(self, system: System, path: Path, wanted_column: str | None = None) -> None:
        self.system, self.path = system, path
        try:
            self.table = Table(path, system.header_score)
            self.layout = system.read_gradebook(self.table, wanted_column)
            self._refuse_shifted_rows()
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        self.rows = self.layout.rows

    @functools.cached_property
    def student_rows(self) -> list[StudentRow]:
        """`rows`, in the form that the student matcher takes."""
        return [self.layout.student_row(row) for row in self.rows]

    def match(self, students: Sequence[Student]) -> list[RowMatch]:
        """Find each student's rows."""
        matches: dict[int, RowMatch] = {}
        rest: dict[int, Student] = {}
        for place, student in enumerate(students):
            is_from_here = student.lms == self.system.name
            rows = self.system.rows_of_sender(student, self.layout) if is_from_here else None
            if rows is None:
                rest[place] = student
            else:
                matches[place] = RowMatch(rows, is_sure=True)
        foreign = {place: student for place, student in rest.items() if student.lms}
        if foreign and self.layout.keys_are_internal:
            # Another system's number must not be taken for one of this system's own.
            keyless = [StudentRow(id="", name=row.name, aliases=row.aliases) for row in self.rows]
            matches |= self._match_among(keyless, foreign)
        if rest := {place: student for place, student in rest.items() if place not in matches}:
            matches |= self._match_among(self.student_rows, rest)
        return [matches[place] for place in range(len(students))]

    def is_matched_by_name(self, student: Student) -> bool:
        """Whether the student has no id that this file could have."""
        is_from_here = student.lms == self.system.name
        if is_from_here and self.system.rows_of_sender(student, self.layout) is not None:
            return False
        return student.has_local_number and not set(student.also) - {student.id, student.name}

    def feedback_name(self, to: Recipient) -> str:
        """Name a student's feedback within the zip."""
        sender = to.sender
        is_from_here = sender.lms == self.system.name and sender.lms_id
        can_reach = is_from_here and (to.row or sender.is_anonymous)
        if can_reach and (name := self.system.feedback_name_in_download(to)):
            return name
        if to.row is None:
            return f"unmatched/{file_stem(to.origin.student.id)}.html"
        return self.system.feedback_name_for_row(to.row, self.layout)

    def _match_among(
        self, rows: list[StudentRow], students: dict[int, Student]
    ) -> dict[int, RowMatch]:
        indices = StudentMatcher(rows).match(list(students.values()))
        return {
            place: RowMatch([self.rows[index] for index in found], is_sure=len(found) == 1)
            for place, found in zip(students, indices, strict=True)
        }

    def _refuse_shifted_rows(self) -> None:
        cells = self.table.rows
        width = max(i for i, heading in enumerate(cells[self.table.header_row], 1) if heading)
        for row in self.layout.rows:
            if any(cells[row.index][width:]):
                raise UserError(
                    f"row {row.index + 1} has more cells than there are headings. "
                    "Download the file again."
                )
