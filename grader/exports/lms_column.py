"""Which gradebook column takes the marks, out of how many points, and in which notation."""

import re
from collections import Counter
from collections.abc import Iterable

from grader.common.errors import UserError
from grader.common.tables import Table
from grader.course.names import words_of
from grader.exports.lms_formats import NUMBER, Column


def choose_column(
    columns: list[Column], assignment: str, wanted: str | None, known: Iterable[str]
) -> Column:
    if not columns:
        raise UserError("it has no assignment column. Add one in the LMS and download it again.")
    if wanted:
        text = wanted.strip().casefold()
        found = [c for c in columns if text in (c.heading.casefold(), c.title.casefold(), c.id)]
        fault = f"{len(found) or 'no'} columns are called {wanted!r}"
    else:
        found = [column for column in columns if _names(column, assignment)]
        if len(columns) == 1 and not any(_names(columns[0], name) for name in known):
            found = columns
        fault = f"it is not clear which column is for {assignment}"
    if len(found) != 1:
        choices = "; ".join(column.heading for column in found or columns)
        raise UserError(f"{fault}. Give --column with one of: {choices}.")
    return found[0]


def decimal_mark(table: Table, column: Column) -> str:
    """The one that the file's own numbers use, the column's maximum before all others."""
    for cells in ([column.maximum], [cell for row in table.rows for cell in row]):
        # Three digits after the mark could be thousands.
        found = (re.fullmatch(r"\d+(?:[.,\s']\d{3})*([.,])(?:\d{1,2}|\d{4,})", c) for c in cells)
        if marks := Counter(match[1] for match in found if match):
            return marks.most_common(1)[0][0]
    return ""


def maximum_of(column: Column, mark: str) -> float:
    advice = "Give the maximum with --out-of."
    if not mark and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", column.maximum):
        raise UserError(f"the maximum {column.maximum} can be read in two ways. {advice}")
    if not (maximum := number(column.maximum, mark)):
        shown = column.maximum[:40]
        raise UserError(f"{column.heading} is not marked in points, but has {shown!r}. {advice}")
    return maximum


def number(text: str, mark: str) -> float | None:
    if not NUMBER.fullmatch(text) or text.count(mark or ".") > 1:
        return None
    whole, _, decimals = text.partition(mark or ".")
    return float(re.sub(r"\D", "", whole) + "." + re.sub(r"\D", "", decimals))


def _names(column: Column, assignment: str) -> bool:
    return _words(words_of(assignment)) in _words(column.title)


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")
