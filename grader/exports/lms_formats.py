"""Where each system's gradebook file keeps its students, its columns and their maxima."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from grader.common.errors import UserError

Rows = list[list[str]]

NUMBER = re.compile(r"\d[\d.,\s']*")
_CANVAS_COLUMN = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
_CANVAS_ALIASES = ("student", "sis user id", "sis login id", "integration id")
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.*?)\s*"
    r"(?:\[[^\[\]:]*:\s*(?P<up_to>[^\d\]]*)(?P<maximum>\d[\d.,]*)\s*(?P<display>[^\]]*)\])?"
    r"\s*(?:\|\s*(?P<id>\d+))?",
    re.DOTALL,
)
_NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str
    id: str = ""
    maximum: str = ""
    """As the file writes it; empty where it gives none."""


@dataclass(frozen=True)
class Person:
    row: int
    key: str
    """What the system matches on, as in `Student.lms_id`."""
    name: str
    aliases: tuple[str, ...]
    """The other cells that say who this is: a login, an address, a group."""


@dataclass(frozen=True)
class Sheet:
    header: int
    people: list[Person]
    columns: list[Column]


def canvas(rows: Rows, wanted: str | None) -> Sheet:
    header = _first(rows, lambda row: "id" in _lower(row))
    if header is None or not {"student", "lastname"} & set(headings := _lower(rows[header])):
        raise UserError("it has no Student and ID columns, as Canvas's Grades > Export has.")
    key = headings.index("id")
    points = _first(rows, lambda row: "points possible" in _lower(row))
    columns = []
    for i, heading in enumerate(rows[header]):
        maximum = rows[points][i] if points else ""
        if maximum.startswith("("):  # "(read only)"
            continue
        if match := _CANVAS_COLUMN.fullmatch(heading):
            columns.append(Column(i, heading, match["title"], match["id"], maximum))
        elif NUMBER.fullmatch(maximum):  # Added by hand: Canvas makes an assignment of it.
            columns.append(Column(i, heading, heading, maximum=maximum))
    others = [i for i, heading in enumerate(headings) if heading in _CANVAS_ALIASES]
    people = [
        Person(n, row[key], _name(row[:key]), tuple(row[i] for i in others))
        for n, row in enumerate(rows)
        if n > header and row[key] and row != rows[header]
    ]
    return Sheet(header, people, columns)


def moodle(rows: Rows, wanted: str | None) -> Sheet:
    """The headings are in the teacher's language, so this goes by the worksheet's shape."""
    header = _first(rows, lambda row: sum(map(bool, row)) >= 3) or 0
    headings = _lower(rows[header])
    key = next((i for i, h in enumerate(headings) if h), 0)
    key = headings.index("identifier") if "identifier" in headings else key
    found = {
        n: m for n in range(header + 1, len(rows)) if (m := _PARTICIPANT.fullmatch(rows[n][key]))
    }
    if not found:
        raise UserError(
            'it has no rows such as "Participant 123". '
            "Give the Moodle assignment's grading worksheet, not the course's grade export."
        )
    data = [rows[n] for n in found]
    named = [
        i for i, h in enumerate(headings[:-1]) if h in ("grade", (wanted or "grade").casefold())
    ]
    shaped = [i for i in range(key + 1, len(headings) - 1) if _precedes_a_maximum(data, i)]
    if not (grades := named or shaped[-1:]):
        raise UserError("it has no grade column with a maximum in points beside it.")
    grade = grades[0]
    limit = headings.index("maximum grade") if "maximum grade" in headings else grade + 1
    people = [
        Person(n, match[1], rows[n][key + 1], tuple(rows[n][key + 1 : grade]))
        for n, match in found.items()
    ]
    heading = rows[header][grade]
    return Sheet(header, people, [Column(grade, heading, heading, maximum=data[0][limit])])


def blackboard(rows: Rows, wanted: str | None) -> Sheet:
    header = _first(rows, lambda row: any(re.search(r"\|\s*\d+$", cell) for cell in row))
    header = _first(rows, lambda row: "username" in _lower(row)) if header is None else header
    if header is None or ("username" not in _lower(rows[header]) and len(rows[header]) < 4):
        raise UserError("it has no Username column, as Blackboard's Work Offline > Download has.")
    headings = _lower(rows[header])
    key = headings.index("username") if "username" in headings else 2
    number = headings.index("student id") if "student id" in headings else key
    columns = []
    for i, heading in enumerate(rows[header]):
        match = _BLACKBOARD_COLUMN.fullmatch(heading)
        # Totals, which Blackboard works out itself, have "up to" so many points.
        if match and (match["id"] or match["maximum"]) and not match["up_to"]:
            display = (match["display"] or "").strip()
            maximum = display if display.lower() in _NOT_POINTS else match["maximum"]
            columns.append(Column(i, heading, match["title"], match["id"] or "", maximum or ""))
    people = [
        Person(n, row[key], _name(row[:key]), (row[number], _name(row[:key])))
        for n, row in enumerate(rows)
        if n > header and row[key] and row != rows[header]
    ]
    return Sheet(header, people, columns)


READERS = {"canvas": canvas, "moodle": moodle, "blackboard": blackboard}


def _precedes_a_maximum(data: Rows, column: int) -> bool:
    maxima = {row[column + 1] for row in data}
    marks = [row[column] for row in data if row[column] not in ("", "-")]
    return len(maxima) == 1 and all(map(NUMBER.fullmatch, [*maxima, *marks]))


def _first(rows: Rows, test: Callable[[list[str]], bool]) -> int | None:
    return next((number for number, row in enumerate(rows) if test(row)), None)


def _lower(row: list[str]) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in row]


def _name(cells: list[str]) -> str:
    return ", ".join(filter(None, cells[:2]))
