"""The cells and metadata that every notebook needs, and that no author should have to type."""

import hashlib
import re
from typing import Any

from grader.check.handout import STAMP

CHECK = """check("{name}")
### BEGIN HIDDEN TESTS
from grader.exports.nbgrader_cell import mark

mark("{name}")
### END HIDDEN TESTS"""

_FIND_THE_KIT = """import sys
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

# Find the kit, even after %cd: unzipped nearby, or as the zip that you upload on Colab.
_checker = "grader/check/api.py"
for _dir in map(Path, [] if "grader" in sys.modules else [Path.cwd(), *globals().get("_dh", [])]):
    _found = [file for up in ("", "*/", "*/*/") for file in _dir.glob(up + _checker)]
    for _path in _dir.glob("*.zip"):
        with suppress(Exception), ZipFile(_path) as _zip:  # Never a damaged zip.
            _inside = [_path / name for name in _zip.namelist() if name.endswith(_checker)]
            _found += _inside if _inside and not _zip.testzip() else []
    sys.path += [str(file.parents[2]) for file in _found]

# If this import fails, put the kit's zip in this notebook's folder, and run the cell again.
"""
_IMPORT = "from grader.check import check, ready, summary"
_OWN_NAME = re.compile(
    rf"""(^summary\(["']|^{STAMP} = ["']|check/public/(?=[\w-]+\.json))[\w-]+""", re.MULTILINE
)
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def code_cell(source: str) -> dict[str, Any]:
    cell = {"cell_type": "code", "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []}


def markdown_cell(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def label(
    cell: dict[str, Any], name: str, solution: bool = False, points: float | None = None
) -> None:
    """Give a cell nbgrader's metadata."""
    meta = {"grade": points is not None, "grade_id": name, "locked": not solution}
    graded = {} if points is None else {"points": points}
    cell["metadata"]["nbgrader"] = (
        meta | graded | {"schema_version": 3, "solution": solution, "task": False}
    )


def renamed(source: str, name: str) -> str:
    """Put `name` wherever the given code names its assignment, as a copied master needs."""
    return _OWN_NAME.sub(lambda found: found[1] + name, source)


def with_checker(setup: str) -> str:
    """Start the set-up cell with the code that finds the kit and imports the checks."""
    if _IMPORT in setup:
        return setup
    return f"{_FIND_THE_KIT}{_IMPORT}\n\n{setup}".rstrip()


def with_stamp(setup: str, name: str) -> str:
    """End the set-up cell with a variable that says which assignment the notebook is."""
    return setup if STAMP in setup else f'{setup}\n\n{STAMP} = "{name}"'


def with_heading(code: str, name: str) -> str:
    """Head code that a person marks with a comment, by which it is found if metadata is lost."""
    lines = code.split("\n")
    lines.insert(1 if code.startswith("%%") else 0, f"# Your answer ({name}):")
    return "\n".join(lines)


def with_ids_and_kernel(notebook: dict[str, Any]) -> dict[str, Any]:
    """Clear the outputs, and add any missing cell ids and kernel name.

    The ids come from the cells' positions, so that building twice gives the same file.
    """
    taken = set[str]()
    for number, cell in enumerate(notebook["cells"]):
        if cell.get("id") in (None, *taken):
            cell["id"] = hashlib.sha256(str(number).encode()).hexdigest()[:8] + "-given"
        taken.add(cell["id"])
        if cell["cell_type"] == "code":
            cell.update(execution_count=None, outputs=[])
    notebook.setdefault("metadata", {}).setdefault("kernelspec", _KERNEL)
    return notebook | {"nbformat": 4, "nbformat_minor": 5}
