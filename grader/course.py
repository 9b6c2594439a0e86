"""Where the course's files are, and what the masters say: exercises, points and rubrics."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.check.errors import UserError

PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = (PACKAGE.parent / "solutions").is_dir() and (
    PACKAGE.parent / "pyproject.toml"
).is_file()
ROOT = PACKAGE.parent if IS_CHECKOUT else PACKAGE.parent / "kernelsvm_course"
SOLUTIONS, ASSIGNMENTS = ROOT / "solutions", ROOT / "assignments"
SUITES, PUBLIC = PACKAGE / "suites", PACKAGE / "check" / "public"
REFERENCE = PACKAGE.parent / "kernelsvm_ref"
KIT_NAME = "kernelsvm-kit"

_SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)\s*### END SOLUTION", re.DOTALL)
_DELIMITER = re.compile(r"^\s*### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


@dataclass(frozen=True)
class Task:
    name: str
    points: float
    written: bool
    solution: str
    """The master's code; for a written task, the model answer and its rubric."""
    prompt: str
    """The markdown cell above it."""
    graded_cell: str
    """The id of the cell that carries the points."""


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    title: str
    tasks: dict[str, Task]
    setup: list[str]
    prose: list[str]

    @property
    def master(self) -> Path:
        return SOLUTIONS / self.name / f"{self.name}.ipynb"

    @property
    def student_notebook(self) -> Path:
        return ASSIGNMENTS / self.name / f"{self.name}.ipynb"

    @property
    def suite(self) -> Path:
        return SUITES / f"test_{self.name}.py"


def names() -> list[str]:
    return sorted(p.stem for p in SOLUTIONS.glob("*/*.ipynb") if p.stem == p.parent.name)


def resolve(name: str) -> str:
    """An assignment's full name, from that name, its number or its words."""
    wanted = name.strip().lower().removesuffix(".ipynb")
    for known in names():
        number, _, words = known.lower().partition("_")
        if wanted in (known.lower(), words) or wanted.zfill(len(number)) == number:
            return known
    raise UserError(f"There is no assignment {name!r}. Choose from: {', '.join(names())}.")


def select(wanted: Iterable[str] = ()) -> list[Assignment]:
    """The assignments named, or all of them."""
    return [assignment(name) for name in dict.fromkeys(map(resolve, wanted)) or names()]


@functools.cache
def assignment(name: str) -> Assignment:
    path = SOLUTIONS / name / f"{name}.ipynb"
    cells = [
        (cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("nbgrader", {}))
        for cell in json.loads(path.read_bytes())["cells"]
    ]
    points = {meta["grade_id"]: meta["points"] for _, _, meta in cells if meta.get("grade")}
    tasks, setup, prose = {}, [], [""]
    for kind, source, meta in cells:
        task = meta.get("grade_id", "")
        if meta.get("solution"):
            written = kind == "markdown"
            graded = task if written else f"{task}_check"
            if graded not in points or not (solution := _SOLUTION.search(source)):
                raise UserError(
                    f"{path}: {task} needs a solution block, and points in a cell called {graded}."
                )
            text = solution[1].strip() if written else _DELIMITER.sub("", source).rstrip()
            tasks[task] = Task(task, float(points[graded]), written, text, prose[-1], graded)
        elif kind == "markdown":
            prose.append(source)
        elif task == "setup" or task.startswith("given_"):
            setup.append(source)
    title = re.search(r"^# (.+)", "\n".join(prose), re.MULTILINE)
    return Assignment(name, title[1] if title else name, tasks, setup, prose[1:])


def filled_in(assignment: Assignment, answers: Mapping[str, str]) -> dict[str, Any]:
    """The student notebook with these answers typed into their cells."""
    notebook = json.loads(assignment.student_notebook.read_bytes())
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        source = "".join(cell["source"])
        if name in answers:
            written = assignment.tasks[name].written
            source = source.replace("YOUR ANSWER HERE", answers[name]) if written else answers[name]
        cell["source"] = source
    return notebook


@functools.cache
def fingerprint(name: str) -> str:
    """Changes with anything that could move a mark on this assignment."""
    other_suites = {assignment(other).suite for other in names() if other != name}
    code = [p for folder in (PACKAGE, REFERENCE) for p in sorted(folder.rglob("*.py"))]
    digest = hashlib.sha256()
    for path in [*code, assignment(name).master, PUBLIC / f"{name}.json"]:
        if path not in other_suites and path.exists():
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
