"""The worked solutions as HTML, to publish after the deadline."""

import base64
import mimetypes
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbgrader.preprocessors import ClearHiddenTests

from grader.check.handout import FOLDER
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.course.assignment import Assignment
from grader.course.markers import MARKER
from grader.reports.worked_solutions import worked_solutions
from grader.sandbox.launcher import ONE_THREAD

# It would tell the reader to hand the notebook in.
_SUMMARY = re.compile(r"^summary\(.*\)$", re.MULTILINE)


def export_solutions(assignments: Sequence[Assignment], out: Path, jobs: int) -> Iterator[Path]:
    """Export each assignment's page, with up to `jobs` kernels at once. Yield them in order."""
    if len(assignments) == 1:
        yield export_solution(assignments[0], out)
        return
    for assignment in assignments:  # This may import its suite, which is no work for a thread.
        assignment.files_for_students.in_kit(assignment.handout)
    os.environ.update(ONE_THREAD)
    has_ended = threading.Event()

    def stop_if_ended(**_: object) -> None:
        if has_ended.is_set():
            raise CancelledError

    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(lambda each: export_solution(each, out, stop_if_ended), assignments)
        finally:  # After an error or Ctrl-C, the other kernels stop at their next cell.
            has_ended.set()


def export_solution(
    assignment: Assignment, out: Path, on_cell_start: Callable[..., None] | None = None
) -> Path:
    """Run a master in a kernel, and write it with its outputs as one page in `out`."""
    notebook = nbformat.from_dict(assignment.notebook)
    notebook, _ = ClearHiddenTests().preprocess(notebook, {})
    for cell in notebook.cells:
        cell.source = MARKER.sub("", cell.source)
        if cell.cell_type == "code":
            cell.source = _SUMMARY.sub("", cell.source)
        cell.source = cell.source.rstrip()
    with tempfile.TemporaryDirectory() as folder:
        handout = assignment.handout
        for name, file in assignment.files_for_students.in_kit(handout).items():
            write_atomically(Path(folder, name), file.read_bytes())
        # The checks find a course by its folders, and the master's own files are left as they are.
        write_atomically(Path(folder, FOLDER, f"{assignment.name}.json"), handout.as_json())
        for name in ("solutions", "suites"):
            Path(folder, name).mkdir()
        # This process draws off screen, but the kernel has to draw into the notebook.
        environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
        client = NotebookClient(
            notebook, extra_arguments=["--log-level=ERROR"], on_cell_start=on_cell_start
        )
        try:
            client.execute(cwd=folder, env=environment)
        except CellExecutionError as error:
            raise UserError(f"{assignment.master} fails: {error.ename}: {error.evalue}") from None
    title = assignment.title or assignment.name
    html = worked_solutions(title, notebook.cells, _pictures(assignment))
    write_atomically(path := out / f"{assignment.name}.html", html)
    return path


def _pictures(assignment: Assignment) -> dict[str, str]:
    """The picture files beside the master that its text names."""
    folder, found = assignment.master.parent, dict[str, str]()
    text = "\n".join(cell["source"] for cell in assignment.notebook["cells"])
    for path in folder.rglob("*.*"):
        name, kind = path.relative_to(folder).as_posix(), mimetypes.guess_type(path)[0] or ""
        if kind.startswith("image/") and (name in text or quote(name) in text):
            url = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
            found |= {name: url, f"./{name}": url}
    return found
