"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"


def parse_number(cell: str) -> Decimal | None:
    """With a decimal point or a decimal comma."""
    cell = unicodedata.normalize("NFKC", cell).removeprefix("'")
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
