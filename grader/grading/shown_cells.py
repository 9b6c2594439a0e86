"""Run a few cells of a student's notebook, so that a marker sees what they print and draw."""

from collections.abc import Sequence

from grader.notebook.given import with_changes
from grader.notebook.outputs import Output
from grader.notebook.program import Program
from grader.notebook.reading import Notebook
from grader.notebook.statements import needed_by, split_cell, union
from grader.sandbox.cells import CellRunner, Code
from grader.sandbox.launcher import Launcher
from grader.sandbox.limits import Limits
from grader.sandbox.modules import preloadable
from grader.sandbox.process import SandboxFault


def run_cells(
    notebook: Notebook, program: Program, launcher: Launcher, limits: Limits, indices: Sequence[int]
) -> list[Output]:
    """Run the cells at `indices` in a confined worker, after the code above that they need."""
    shown = [s for index in indices for s in split_cell(notebook[index].source)[0]]
    above = [cell.source for cell in notebook[: indices[0]] if cell.is_code and not cell.file]
    lost = [cell for cell in program.given.setup if cell not in above]
    earlier = (s for cell in (*lost, *above) for s in split_cell(cell)[0] if not s.is_stub)
    needed = needed_by(union(s.reads for s in shown), with_changes(earlier))
    modules = preloadable(module for s in (*needed, *shown) for module in s.modules)
    try:
        with CellRunner(launcher, program.files, modules, limits) as runner:
            for statement in needed:
                runner.run(Code(0, statement.source))
            cells = [Code(index + 1, notebook[index].source, is_shown=True) for index in indices]
            return [runner.run(cell).output for cell in cells]
    except SandboxFault as fault:
        return [Output(f"The code could not be run: {fault}")]
