"""The worked solutions as HTML, to publish after the deadline."""

import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from nbgrader.preprocessors import ClearHiddenTests

from grader.check.errors import UserError
from grader.course import Assignment
from grader.store import write_atomically

_DELIMITER = re.compile(r"^[ \t]*### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def export_solution(assignment: Assignment, out: Path) -> Path:
    notebook = nbformat.read(assignment.master, as_version=4)
    notebook, _ = ClearHiddenTests().preprocess(notebook, {})
    for cell in notebook.cells:
        cell.source = _DELIMITER.sub("", cell.source).rstrip()
    with tempfile.TemporaryDirectory() as folder:
        try:
            NotebookClient(notebook, extra_arguments=["--log-level=ERROR"]).execute(cwd=folder)
        except CellExecutionError as error:
            raise UserError(f"{assignment.master} fails: {error.ename}: {error.evalue}") from None
    resources = {"metadata": {"name": f"{assignment.title}: solutions"}}
    html, _ = HTMLExporter().from_notebook_node(notebook, resources)
    write_atomically(path := out / f"{assignment.name}.html", html)
    return path
