"""Canvas: its download, its gradebook, and the names that Re-Upload Submissions takes."""

import re
from pathlib import Path

from grader.common.errors import UserError
from grader.common.files import file_stem
from grader.common.numbers import parse_number
from grader.common.tables import Table
from grader.intake.files import File, is_work, stem
from grader.intake.source import Entries, TableColumns, Upload, UploadsByEntry, heading_words
from grader.lms.system import (
    Column,
    GradebookRow,
    Layout,
    Recipient,
    System,
    body_rows,
    family_name_first,
    folded,
)
from grader.records.class_lists import ClassLists
from grader.records.matcher import letters
from grader.records.origin import Student

_NAME_PATTERN = (
    r"(?P<prefix>(?:(?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>%s)_(?P<late>LATE_)?(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_FILE_NAME = re.compile(_NAME_PATTERN % r".*?")
_WITH_NUMBERED_NAME = re.compile(_NAME_PATTERN % r".*?_[1-9]\d*")
_COLUMN = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
_NAME_HEADINGS = ("student", "lastname", "firstname")
_ALIAS_HEADINGS = ("sis user id", "sis login id", "integration id")


class Canvas(System):
    name = "canvas"
    names_fit_by_chance = True
    placeholder_names = ("points possible", "student, test", "test student")
    gradebook_file = "a Canvas gradebook export"
    anonymous_advice = (
        "Enter these in SpeedGrader; or, once Canvas shows the names, download and grade again"
    )
    late_penalty_advice = (
        "The late penalty of course.toml is in these marks. If the Canvas course has a late "
        "policy, it would charge a second time: use only one of the two."
    )

    def read_download(self, entries: Entries, lists: ClassLists) -> UploadsByEntry:
        groups = set(map(letters, lists.group_names))
        users = {text for row in lists.roster for text in (row.id, *row.aliases)}
        found = {name: match for name in entries if (match := _read_name(name, groups, users))}
        if not _is_really_canvas(found, entries):
            return {}
        return {name: [self._upload(match, entries[name])] for name, match in found.items()}

    def adapt_columns(
        self, columns: TableColumns, header: list[str], rows: list[list[str]]
    ) -> None:
        # In the file of a group set, `user_id` is the university's number, not Canvas's.
        columns.ids.sort(key=lambda index: heading_words(header[index]) != "canvas user id")

    def column_title(self, heading: str) -> str:
        match = _COLUMN.fullmatch(heading)
        return match["title"] if match else ""

    def header_score(self, row: list[str]) -> int:
        headings = folded(row)
        return int("id" in headings and ("student" in headings or "lastname" in headings))

    def read_gradebook(self, table: Table, wanted_column: str | None) -> Layout:
        header = table.rows[table.header_row]
        if not self.header_score(header):
            raise UserError("it has no Student and ID columns, as Canvas's Grades > Export has.")
        headings = folded(header)
        key = headings.index("id")
        names = [i for i, heading in enumerate(headings) if heading in _NAME_HEADINGS]
        aliases = [i for i, heading in enumerate(headings) if heading in _ALIAS_HEADINGS]
        rows, maxima = [], [""] * len(header)
        for index, row in body_rows(table):
            if row[key]:
                name = family_name_first([row[i] for i in names])
                rows.append(GradebookRow(index, row[key], name, tuple(row[i] for i in aliases)))
            elif "points possible" in folded(row) or (not rows and _has_a_number(row)):
                maxima = row
        places = [i for i, heading in enumerate(headings) if heading in ("root account", "section")]
        others = [key, *names, *aliases, *places]
        return Layout(rows, _columns(header, maxima), others, keys_are_internal=True)

    def feedback_name_in_download(self, to: Recipient) -> str:
        # Canvas gives the feedback the name of the file that was handed in, so its kind must agree.
        prefix = to.sender.folder
        handed_in = next((p for p in to.origin.file.split("/") if p.startswith(prefix)), "")
        suffix = Path(handed_in).suffix.lower()
        if suffix in (".ipynb", ".zip", ".html") and to.shares_the_upload:
            return re.sub(r"\W", "", prefix) + f"feedback{suffix}"
        return f"by_hand/{file_stem(to.row.key if to.row else to.sender.id)}.html"

    def _upload(self, match: re.Match[str], files: list[File]) -> Upload:
        user, attachment = _user(match), int(match["attachment"] or 0)
        student = Student(
            id=f"{match['name']}_{user}" if match["name"] else user,
            name=match["name"] or "",
            lms=self.name,
            lms_id=user,
            id_kind="user number",
            is_anonymous=bool(match["anonymous"]),
            folder=match["prefix"],
        )
        is_late = bool(match["late"] or match["anonymous_late"])
        return Upload(
            student,
            files,
            order=attachment,
            prefix=match["prefix"],
            file_number=attachment,
            marked_late=is_late,
            marked_on_time=not is_late,
        )


def _read_name(name: str, groups: set[str], users: set[str]) -> re.Match[str] | None:
    """Split a file's name. In `team_1_507_9001_hw`, the group's name ends in a number too."""
    first = _FILE_NAME.fullmatch(name)
    second = _WITH_NUMBERED_NAME.fullmatch(name)
    if not (first and second) or second["name"] != f"{first['name']}_{first['user']}":
        return first
    if letters(second["name"]) in groups:
        return second
    if (first["user"] in users) != (second["user"] in users):
        return first if first["user"] in users else second
    # Teams are numbered from 1, while Canvas has hundreds of users, and more files than users.
    is_team = len(first["user"]) < 3 and int(second["user"]) < int(second["attachment"] or 0)
    return second if is_team else first


def _user(match: re.Match[str]) -> str:
    return match["anonymous"] or match["user"]


def _is_really_canvas(found: dict[str, re.Match[str]], entries: Entries) -> bool:
    """Rule out names that fit by chance, such as `ada_2026_10_hw` or `cs_229_1001_ada`."""
    others = [name for name in entries.keys() - found if any(map(is_work, entries[name]))]
    uploads = [match for match in found.values() if match["attachment"]]
    users = set(map(_user, uploads))
    named_users = {(match["name"], _user(match)) for match in uploads}
    titles = {re.sub(r"-\d+$", "", stem(match["file"])) for match in uploads}
    return (
        len(found) > len(others)
        and len(named_users) < 1.5 * len(users)
        and (len(users) > 1 or len(titles) <= 3)
    )


def _has_a_number(row: list[str]) -> bool:
    return any(parse_number(cell) is not None for cell in row)


def _columns(header: list[str], maxima: list[str]) -> list[Column]:
    columns = []
    for index, (heading, maximum) in enumerate(zip(header, maxima, strict=True)):
        if maximum.startswith("("):  # "(read only)"
            continue
        if match := _COLUMN.fullmatch(heading):
            columns.append(Column(index, heading, match["title"], match["id"], maximum))
        elif parse_number(maximum) is not None:  # Added by hand: Canvas makes an assignment of it.
            columns.append(Column(index, heading, heading, maximum=maximum))
    return columns
