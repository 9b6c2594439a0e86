"""The worked solutions as HTML, to publish after the deadline."""

import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from nbgrader.preprocessors import ClearHiddenTests

from grader.check.handout import FOLDER
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.course.assignment import Assignment
from grader.course.masters import MARKER


def export_solution(assignment: Assignment, out: Path) -> Path:
    notebook = nbformat.from_dict(assignment.notebook)
    notebook, _ = ClearHiddenTests().preprocess(notebook, {})
    for cell in notebook.cells:
        cell.source = MARKER.sub("", cell.source).rstrip()
    with tempfile.TemporaryDirectory() as folder:
        handout = assignment.handout
        for name, content in handout.given.files.items():
            write_atomically(Path(folder, name), content)
        # The checks find a course by its folders, and the master's own files are left as they are.
        write_atomically(Path(folder, FOLDER, f"{assignment.name}.json"), handout.as_json())
        for name in ("solutions", "suites"):
            Path(folder, name).mkdir()
        try:
            NotebookClient(notebook, extra_arguments=["--log-level=ERROR"]).execute(cwd=folder)
        except CellExecutionError as error:
            raise UserError(f"{assignment.master} fails: {error.ename}: {error.evalue}") from None
    resources = {"metadata": {"name": f"{assignment.title}: solutions"}}
    html, _ = HTMLExporter().from_notebook_node(notebook, resources)
    write_atomically(path := out / f"{assignment.name}.html", html)
    return path
