"""A delimited text file whose cells can be replaced, with every other byte left as it was.

The `csv` module would quote cells and end lines in its own way when writing them back.
"""

import codecs
import contextlib
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from grader.common.errors import UserError
from grader.common.files import open_atomically

MAX_BYTES = 50 * 2**20

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Table:
    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"it is larger than {MAX_BYTES >> 20} MB.")
        data = path.read_bytes()
        if data.startswith(_WORKBOOKS):
            raise UserError("it is a workbook or a zip. Give the text file that the LMS wrote.")
        self._encoding = _UTF16.get(data[:2], "utf-8")
        try:
            # Bytes of any other encoding pass through unchanged.
            text = data.decode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise UserError("it is damaged or cut short. Download it again.") from None
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = text.removeprefix(self._mark)
        lines = re.sub(_QUOTED, "", text[:100_000]).splitlines()[:10] or [""]
        self.delimiter = max(",\t;", key=lambda mark: max(line.count(mark) for line in lines))

        self._cells: list[list[str]] = [[]]
        self._ends: list[str] = []
        cell = rf"((?: *{_QUOTED})?[^{self.delimiter}\r\n]*)({self.delimiter}|\r*\n|\r|\Z)"
        for found in re.finditer(cell, text):
            self._cells[-1].append(found[1])
            if found[2] != self.delimiter:
                self._ends.append(found[2])
                if not found[2]:
                    break
                self._cells.append([])
        width = max(map(len, self._cells))
        self.rows = [[*map(_value, row), *[""] * (width - len(row))] for row in self._cells]
        """The values as read, trimmed, and padded to one width."""

    def set(self, row: int, column: int, value: str) -> None:
        cells = self._cells[row]
        all_quoted = all(cell.startswith('"') for cell in cells if cell)
        cells += [""] * (column + 1 - len(cells))
        quoted = all_quoted or cells[column].startswith('"') or self.delimiter in value
        cells[column] = f'"{value}"' if quoted else value

    def to_bytes(self) -> bytes:
        lines = zip(map(self.delimiter.join, self._cells), self._ends, strict=True)
        text = self._mark + "".join(line + end for line, end in lines)
        return text.encode(self._encoding, "surrogateescape")


def _value(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(_QUOTED, cell) else cell


@contextlib.contextmanager
def writing_table(
    path: Path, columns: Iterable[str], encoding: str = "utf-8"
) -> Iterator[Callable[[Iterable[list[str]]], None]]:
    with open_atomically(path, encoding) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield writer.writerows
