"""Values on their way into a spreadsheet and out again."""

import re
import unicodedata
from decimal import Decimal

from grader.check.printable import printable

_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_DATE = re.compile(
    r"\d\d?[-. ]+[^\W\d]{3,4}\.?|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-\d\d"
)
_DIGITS_KEPT = 15


def clean(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def guard(text: str) -> str:
    """Text that no spreadsheet will run as a formula."""
    text = clean(text)
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    """Some spreadsheets save the guarding apostrophe and some drop it."""
    cell = clean(cell).strip()
    return cell[1:].strip() if cell.startswith("'") and _FORMULA.match(cell) else cell


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def parse_number(cell: str) -> Decimal | None:
    """With a decimal point or a decimal comma."""
    cell = unicodedata.normalize("NFKC", cell).removeprefix("'")
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def unrounded(cell: str) -> tuple[Decimal, Decimal] | None:
    """The least and greatest number that a spreadsheet may have saved as `cell`, say 1.2E+17."""
    if (shown := parse_number(cell)) is None:
        return None
    error = Decimal(0)
    if "e" in cell.lower():
        error = Decimal(10) ** int(shown.as_tuple().exponent)
    elif shown.adjusted() >= _DIGITS_KEPT:
        error = Decimal(10) ** (shown.adjusted() + 1 - _DIGITS_KEPT)
    return shown - error, shown + error


def looks_like_a_date(cell: str) -> bool:
    """Spreadsheets make dates of ids such as marc1 and 3-12."""
    return bool(_DATE.fullmatch(cell))
