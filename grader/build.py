"""Generate the student notebooks and the frozen public cases from the masters and suites."""

import graphlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors

from grader import course
from grader.check.errors import UserError
from grader.check.judges import close
from grader.course import Assignment
from grader.exercise import Exercise, load_suite

# The steps of `nbgrader generate_assignment` that need no database.
_STEPS = (
    preprocessors.IncludeHeaderFooter,
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def build(assignments: Sequence[Assignment], write: bool = True) -> list[Path]:
    """Return the generated files that were out of date, having rewritten them if `write`."""
    stale = []
    for assignment in assignments:
        for path, text in _generated(assignment):
            if not _is_current(path, text):
                stale.append(path)
                if write:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(text, encoding="utf-8", newline="\n")
    return stale


def student_version(assignment: Assignment) -> nbformat.NotebookNode:
    notebook = nbformat.read(assignment.master, as_version=4)
    resources: dict[str, Any] = {"nbgrader": {}}
    try:
        for step in _STEPS:
            notebook, resources = step().preprocess(notebook, resources)
    except (RuntimeError, nbformat.ValidationError) as error:
        raise UserError(f"{assignment.master}: {str(error).splitlines()[0]}") from error
    return notebook


def _generated(assignment: Assignment) -> Iterator[tuple[Path, str]]:
    notebook = student_version(assignment)
    yield assignment.student_notebook, nbformat.writes(notebook) + "\n"

    suite = _matching_suite(assignment)
    stubs, demos = {}, []
    for cell in notebook.cells:
        meta = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "code" and meta.get("solution"):
            stubs[meta["grade_id"]] = cell.source
        elif cell.cell_type == "code" and cell.source not in assignment.setup:
            demos.append(cell.source)
    handout = {
        "name": assignment.name,
        "title": assignment.title,
        "setup": assignment.setup,
        "stubs": stubs,
        "demos": demos,
        "written": [task.name for task in assignment.tasks.values() if task.written],
        "quizzes": {name: suite[name].quiz(None).freeze() for name in stubs},
    }
    yield course.PUBLIC / f"{assignment.name}.json", json.dumps(handout) + "\n"


def _matching_suite(assignment: Assignment) -> dict[str, Exercise]:
    if not assignment.suite.exists():
        raise UserError(f"{assignment.name} has no suite. Write {assignment.suite}.")
    suite = load_suite(assignment.name)
    coded = [task.name for task in assignment.tasks.values() if not task.written]
    if unmatched := sorted(set(coded) ^ set(suite)):
        raise UserError(
            f"{', '.join(unmatched)} must be both in {assignment.master.name} "
            f"and in {assignment.suite.name}, but is in only one."
        )
    needs = {name: exercise.needs for name, exercise in suite.items()}
    if unknown := sorted(set().union(*needs.values()) - set(suite)):
        raise UserError(f"{assignment.suite.name} needs {unknown[0]}, which is no exercise of it.")
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as cycle:
        raise UserError(f"The needs go in a circle: {' <- '.join(cycle.args[1])}.") from None
    return suite


def _is_current(path: Path, text: str) -> bool:
    # Frozen numbers differ in their last digits from one processor or BLAS to another.
    return path.exists() and close(
        json.loads(path.read_bytes()), json.loads(text), rtol=1e-8, atol=1e-11
    )
