"""What an LMS's module has to provide, and the shape of a gradebook file that it describes."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.common.files import file_stem
from grader.common.tables import Table
from grader.common.text import fold
from grader.intake.source import Source
from grader.records.matcher import StudentMatcher
from grader.records.origin import Origin, Student, StudentRow, participant_id

_UNSAFE_IN_A_PATH = re.compile(r'[\x00-\x1f\\/:*?"<>|]')


@dataclass(frozen=True)
class Column:
    """A gradebook's column of marks."""

    index: int
    heading: str
    title: str
    """The heading without what the system adds to it."""
    id: str = ""
    maximum: str = ""
    """As the file writes it; empty where it gives none."""


@dataclass(frozen=True, eq=False)
class GradebookRow:
    index: int
    key: str
    """What the system matches on, as in `Student.lms_id`."""
    name: str
    aliases: tuple[str, ...]
    """The other cells that say who this is: a login, an address, a group."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.key})".strip()


@dataclass(frozen=True)
class Layout:
    """Where a gradebook file keeps its students and its marks."""

    rows: list[GradebookRow]
    columns: list[Column]
    other_columns: list[int]
    """Those that an upload needs beside the marks: above all, the ones that say who is who."""
    keys_are_internal: bool = False
    """Whether they are the system's own numbers, which mean nothing to another system."""
    is_worksheet: bool = False
    """A worksheet is for one assignment, and its keys are participant numbers."""

    def rows_with_key(self, key: str) -> list[GradebookRow]:
        return [self.rows[index] for index in self._keys.with_id(key)]

    def student_row(self, row: GradebookRow) -> StudentRow:
        """Put a row in the form that the student matcher takes."""
        if self.is_worksheet:
            aliases = (row.key, *row.aliases)
            return StudentRow(id=participant_id(row.key), name=row.name, aliases=aliases)
        return StudentRow(id=row.key, name=row.name, aliases=row.aliases)

    @functools.cached_property
    def _keys(self) -> StudentMatcher:
        return StudentMatcher([StudentRow(id=row.key) for row in self.rows])


@dataclass(frozen=True)
class Recipient:
    """A student who is to get feedback."""

    origin: Origin
    author: Student | None
    """The partner or group who handed in the work, if the student did not."""
    row: GradebookRow | None

    @property
    def sender(self) -> Student:
        return self.author or self.origin.student

    @property
    def shares_the_upload(self) -> bool:
        """Whether the LMS has the work as theirs or their group's, and not as a partner's."""
        return not self.author or self.author.id not in self.origin.partners


class System(Source):
    """An LMS. `Source` has the methods for its download and its tables; these are for the upload.

    `ksvm export NAME` exists for each one that `systems.py` lists.
    """

    gradebook_file = ""
    """What to give as --gradebook, for the command's help."""
    anonymous_advice = ""
    """What to do about anonymous work, if the gradebook has no row for it."""
    upload_advice = ""
    """What the instructor has to mind when uploading."""
    late_penalty_advice = ""
    """The same, if the marks have had a late penalty taken off."""

    def header_score(self, row: list[str]) -> int:
        """Say how much a row looks like the header of the gradebook. 0 means not at all."""
        raise NotImplementedError

    def read_gradebook(self, table: Table, wanted_column: str | None) -> Layout:
        """Find the students and the columns of marks, or raise a `UserError` that says why not."""
        raise NotImplementedError

    def rows_of_sender(self, sender: Student, layout: Layout) -> list[GradebookRow] | None:
        """Find the rows for work from this system's download. None leaves it to the matcher."""
        return layout.rows_with_key(sender.lms_id)

    def feedback_name_in_download(self, to: Recipient) -> str:
        """Name the feedback on work from this system's download, or return nothing."""
        folder = to.sender.folder
        if not (folder and to.shares_the_upload):
            return ""
        separator = "/" if folder.endswith("/") else ""
        return f"{safe_in_path(folder)}{separator}feedback.html"

    def feedback_name_for_row(self, row: GradebookRow, layout: Layout) -> str:
        """Name the feedback on work that came in some other way."""
        return f"{file_stem(row.key)}.html"


def safe_in_path(name: str) -> str:
    return _UNSAFE_IN_A_PATH.sub("", name)


def folded(row: list[str]) -> list[str]:
    return [fold(cell) for cell in row]


def body_rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    """Yield the index and cells of each filled row below the header, but for repeats of it."""
    header = table.rows[table.header_row]
    for index, row in enumerate(table.rows):
        if index > table.header_row and any(row) and row != header:
            yield index, row


def family_name_first(cells: list[str]) -> str:
    return ", ".join(filter(None, cells[:2]))


def rows_by_any_id(table: Table, id_headings: tuple[str, ...]) -> list[GradebookRow]:
    """Read the students of a gradebook with first and last names. The first id is the key."""
    headings = folded(table.rows[table.header_row])
    id_columns = [headings.index(heading) for heading in id_headings if heading in headings]
    names = [headings.index(h) for h in ("first name", "last name", "surname") if h in headings]
    rows = []
    for index, row in body_rows(table):
        if ids := [text for i in id_columns if (text := row[i].removeprefix("#"))]:
            name = " ".join(row[i] for i in names)
            rows.append(GradebookRow(index, ids[0], name, tuple(ids[1:])))
    return rows
