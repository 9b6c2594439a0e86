"""Read an untrusted `.ipynb` file."""

import json
import re
from dataclasses import dataclass
from typing import Any

from grader.common.errors import Unreadable

MAX_NOTEBOOK_BYTES = 100 * 2**20
MAX_CELLS = 2000
MAX_CODE_CHARACTERS = 500_000
MAX_PROSE_CHARACTERS = 100_000

FETCH_THE_KIT = """from importlib.util import find_spec as _kit_found
from urllib.request import urlretrieve as _kit_fetch

if not _kit_found("grader"):
    _kit_fetch("{url}", "kernelsvm-kit.zip")

"""
"""What `ksvm release --url` puts at the top of a notebook. It is no part of anyone's work."""

_FETCH = re.compile(re.escape(FETCH_THE_KIT).replace(re.escape("{url}"), r"\S+"))
_PASTED_IMAGE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
_OTHER_FORMATS = {b"%pdf": "a PDF", b"<": "an HTML page", b"pk\x03\x04": "a zip or Word file"}


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    grade_id: str = ""
    id: str = ""


Notebook = tuple[Cell, ...]


def read_notebook(data: bytes) -> Notebook:
    """The cells, without outputs. Raises `Unreadable`, with the cause."""
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise Unreadable(f"The file is larger than {MAX_NOTEBOOK_BYTES >> 20} MB.")
    try:
        tree = json.loads(data)
    except RecursionError:
        raise Unreadable("The file is nested far more deeply than any notebook.") from None
    except ValueError:
        raise Unreadable(_why_not_json(data)) from None
    match tree:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if len(cells) > MAX_CELLS:
                raise Unreadable(f"The notebook has more than {MAX_CELLS:,} cells.")
        case _:
            raise Unreadable("The file is JSON, but not a notebook: it has no list of cells.")
    notebook = tuple(_cell(cell, number) for number, cell in enumerate(cells, 1))
    if sum(len(cell.source) for cell in notebook if cell.is_code) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"The notebook has more than {MAX_CODE_CHARACTERS:,} characters of code.")
    return notebook


def _cell(cell: Any, number: int) -> Cell:
    source = cell.get("source", cell.get("input")) or "" if isinstance(cell, dict) else None
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise Unreadable(f"Cell {number} of the notebook is damaged: its source is not text.")
    is_code = cell.get("cell_type", "code") == "code"
    if not is_code:
        source = _PASTED_IMAGE.sub("image", source)[:MAX_PROSE_CHARACTERS]
    source = source.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
    source = _FETCH.sub("", source)
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(grade_id)}}}:
            pass
        case _:
            grade_id = ""
    cell_id = cell.get("id")
    return Cell(is_code, source, grade_id[:100], cell_id[:100] if isinstance(cell_id, str) else "")


def _why_not_json(data: bytes) -> str:
    start = data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start:
        return "The file is empty."
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            return f"The file is {kind}, not a notebook."
    if start.startswith(b"{"):
        return "The notebook is damaged or cut short: its JSON is not valid."
    return "The file is not a notebook: it is not JSON."
