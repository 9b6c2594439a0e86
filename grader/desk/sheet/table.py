"""The rows of a sheet, however a spreadsheet program saved it."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from grader.common.cells import unguard
from grader.common.errors import UserError

_NEEDED = ("student", "assignment", "exercise", "score")
_READ = (*_NEEDED, "comment", "confirm", "ref")
_LINES_ABOVE_HEADER = 50
_LONGEST_CELL = 2**24


def read_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number, as a spreadsheet shows it, and its cells by column."""
    csv.field_size_limit(_LONGEST_CELL)
    row = 0
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            row, delimiter, header = _find_header(file, path)
            for cells in csv.reader(file, delimiter=delimiter, strict=True):
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise csv.Error("it has more cells than the header")
                named = dict(zip(header, cells, strict=False))
                if delimiter == "," and len(cells) != len(header) and _split_decimal(named):
                    raise csv.Error("a decimal comma seems to have split the score")
                row += 1
                if _names(cells[: len(_READ)]) != header[: len(_READ)]:
                    yield row, {name: unguard(named.get(name, "")) for name in _READ}
    except UnicodeError:
        raise UserError(
            f'{path} is not UTF-8 text. In the spreadsheet program, save it as "CSV UTF-8".'
        ) from None
    except csv.Error as error:
        raise UserError(
            f"{path}, row {row + 1}: {error}. Check its separators and quotation marks."
        ) from None


def _find_header(file: TextIO, path: Path) -> tuple[int, str, list[str]]:
    absent, blank = list(_NEEDED), True
    for row, line in enumerate(itertools.islice(file, _LINES_ABOVE_HEADER), 1):
        if "\0" in line:  # UTF-16, or a workbook.
            raise UnicodeError
        blank = blank and not line.strip()
        for delimiter in ",;\t|":
            header = _names(next(csv.reader([line], delimiter=delimiter), []))
            absent = min(absent, [name for name in _NEEDED if name not in header], key=len)
            if absent:
                continue
            if twice := [name for name in _READ if header.count(name) > 1]:
                raise UserError(f"{path} has two columns called {twice[0]}. Rename one.")
            return row, delimiter, header
    if blank and not file.read(1):
        return 0, ",", []
    raise UserError(f"{path} has no column called {' or '.join(absent)}. Restore its header row.")


def _names(cells: list[str]) -> list[str]:
    names = (cell.strip('\ufeff" \t\xa0').casefold() for cell in cells)
    return ["comment" if name == "comments" else name for name in names]


def _split_decimal(cells: dict[str, str]) -> bool:
    return cells.get("score", "").strip().isdigit() and cells.get("comment", "").isdigit()
