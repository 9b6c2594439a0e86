"""Read a master, and complete it: an author may leave out all of nbgrader's metadata."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from grader.common.errors import Unreadable
from grader.course import boilerplate
from grader.course.markers import MARKER, marker_fault
from grader.notebook.given import with_changes
from grader.notebook.reading import read_notebook
from grader.notebook.statements import Statement, reachable, split_cell

_EXERCISES = "ksvm_exercises"
"""In a cell's metadata: each exercise's answer, unless its one exercise is named as the cell."""
_HEADING = re.compile(r"Your answer \((\w+)\)")

Json = dict[str, Any]


class Declaration(NamedTuple):
    """What the suite says of an exercise."""

    written: bool
    points: float | None
    answer: str


Declared = Callable[[], Mapping[str, Declaration]]
"""Asks the suite for its exercises. It imports the suite."""


class MasterFault(Exception):
    """An error in a master. The caller puts the file's name before the message."""


@dataclass(frozen=True)
class Task:
    """One exercise, coded or written, as the master has it."""

    name: str
    points: float
    written: bool
    """Whether a person marks it."""
    solution: str
    """The master's code; for an answer in words, the model answer and its rubric."""
    prompt: str
    """The markdown cell above it."""
    graded_cell: str
    """The id of the cell that carries the points."""
    answer: str = ""
    """The name that a coded answer has in the notebook."""
    cell: str = ""
    """The id of the answer's cell, which several exercises may share."""
    is_code: bool = True


def completed(data: bytes, name: str, declared: Declared) -> Json:
    """Parse a master, and add the metadata, set-up, checks and summary that it lacks."""
    try:
        sources = [cell.source for cell in read_notebook(data)]
        notebook = json.loads(data)
        cells = notebook["cells"]
    except (Unreadable, KeyError) as error:
        raise MasterFault(f"it is no notebook of format 4. {error}") from None
    for number, (cell, source) in enumerate(zip(cells, sources, strict=True), 1):
        is_code = cell.setdefault("cell_type", "code") == "code"
        cell["source"] = boilerplate.renamed(source, name) if is_code else "".join(cell["source"])
        cell.setdefault("metadata", {})
        try:
            _mark_answer(cell, declared, cells)
        except MasterFault as fault:
            raise MasterFault(f"cell {number} {fault}") from None
    answers = [cell for cell in cells if _meta(cell).get("solution")]
    names = [name for cell in answers for name in exercises_of(cell)]
    if not names:
        raise MasterFault("it has no exercise: no cell holds a line ### BEGIN SOLUTION.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise MasterFault(f"two cells are the answer to {twice[0]}.")
    coded = [cell for cell in answers if not is_written(cell)]
    _mark_setup(cells, coded)
    for cell in coded:
        try:
            for exercise in reversed(exercises_of(cell)):
                _add_check(cells, cell, exercise, declared)
        except MasterFault as fault:
            raise MasterFault(f"it {fault}") from None
    if not any(cell["source"].startswith("summary(") for cell in _code(cells)):
        cells.append(boilerplate.code_cell(f'summary("{name}")'))
    return boilerplate.with_ids_and_kernel(notebook)


def tasks_of(notebook: Json) -> dict[str, Task]:
    """List the exercises of a completed master."""
    metadata = map(_meta, notebook["cells"])
    points = {meta["grade_id"]: meta["points"] for meta in metadata if meta.get("grade")}
    tasks, above = {}, ""
    for cell in notebook["cells"]:
        source, is_code = cell["source"], cell["cell_type"] == "code"
        if is_answer(cell):
            written = is_written(cell)
            text = MARKER.sub("", source).rstrip() if is_code else MARKER.split(source)[2].strip()
            for name, answer in exercises_of(cell).items():
                graded = name if written else f"{name}_check"
                worth = float(points[graded])
                tasks[name] = Task(
                    name, worth, written, text, above, graded, answer, grade_id(cell), is_code
                )
        elif cell["cell_type"] == "markdown":
            above = source
    return tasks


def title_of(notebook: Json) -> str:
    """Return the first top-level heading, or an empty string."""
    title = re.search(r"^# (.+)", "\n".join(prose_of(notebook)), re.MULTILINE)
    return title[1] if title else ""


def prose_of(notebook: Json) -> list[str]:
    """Return the text of each cell that is neither code nor an answer."""
    cells = (cell for cell in notebook["cells"] if not _meta(cell).get("solution"))
    return [cell["source"] for cell in cells if cell["cell_type"] != "code"]


def setup_of(notebook: Json) -> list[str]:
    """Return the code of the set-up cell, and of the given cells that answers use."""
    return [cell["source"] for cell in _code(notebook["cells"]) if _is_setup(cell)]


def code_of(notebook: Json) -> list[str]:
    """Return the source of every code cell."""
    return [cell["source"] for cell in _code(notebook["cells"])]


def ordinary_code_of(notebook: Json) -> list[str]:
    """Return the code that shares the answers' namespace: all but the `%%demo` cells."""
    return [source for source in code_of(notebook) if not source.startswith("%%demo")]


def grade_id(cell: Json) -> str:
    """Return nbgrader's name for the cell, which is empty if it has none."""
    return str(_meta(cell).get("grade_id", ""))


def is_answer(cell: Json) -> bool:
    """Say whether students write in this cell."""
    return bool(_meta(cell).get("solution"))


def is_written(cell: Json) -> bool:
    """Say whether a person marks this cell of a completed master."""
    return is_answer(cell) and bool(_meta(cell).get("grade"))


def exercises_of(cell: Json) -> dict[str, str]:
    """Map each exercise that an answer's cell holds to the answer's name."""
    return dict(cell["metadata"].get(_EXERCISES) or {grade_id(cell): grade_id(cell)})


def _mark_answer(cell: Json, declared: Declared, others: list[Json]) -> None:
    """If the cell has solution markers, label it with its exercise's name."""
    source, is_code = cell["source"], cell["cell_type"] == "code"
    if fault := marker_fault(source):
        raise MasterFault(fault)
    if not MARKER.search(source):
        if is_answer(cell):
            raise MasterFault("needs a line ### BEGIN SOLUTION, and after it one ### END SOLUTION.")
        return
    if is_code and (faults := split_cell(source)[1]):
        raise MasterFault(f"has a {' in '.join(faults[0].message.splitlines())}")
    name = _written_code_name(cell, declared, others) if is_code else _written_name(cell, declared)
    if written := bool(name):
        if is_code and name not in _HEADING.findall(source):
            cell["source"] = boilerplate.with_heading(source, name)
    else:
        exercises = _coded_exercises(cell, declared, others)
        name = grade_id(cell) if _meta(cell).get("solution") else ""
        name = name or next(iter(exercises.values()))
        cell["metadata"].pop(_EXERCISES, None)
        if exercises != {name: name}:
            cell["metadata"][_EXERCISES] = exercises
    points = _points(cell, name, declared) if written else None
    boilerplate.label(cell, name, solution=True, points=points)


def _written_name(cell: Json, declared: Declared) -> str:
    if name := _meta(cell).get("solution") and grade_id(cell):
        return str(name)
    if not (headings := _HEADING.findall(cell["source"])):
        raise MasterFault("is a written answer, and must start **Your answer (NAME):**")
    names = [name for name in headings if name in declared() and declared()[name].written]
    if len(names) > 1:
        raise MasterFault(f"answers {' and '.join(names)}. Give each exercise its own cell.")
    if not names:
        raise MasterFault(f"has a solution, but the suite lacks `{headings[-1]} = Written(...)`.")
    return str(names[0])


def _written_code_name(cell: Json, declared: Declared, cells: list[Json]) -> str:
    """Name the exercise that a person marks in this code cell, or return "" if it holds none."""
    if is_answer(cell) and grade_id(cell):
        if not _meta(cell).get("grade"):
            return ""
        its = declared().get(grade_id(cell))
        return grade_id(cell) if its is None or its.written else ""
    if _HEADING.search(cell["source"]):
        return _written_name(cell, declared)
    defined = {name for s in _statements(cell) for name in s.binds}
    if any(its.answer in defined for its in declared().values() if not its.written):
        return ""
    written = [name for name, its in declared().items() if its.written]
    text = "\n".join("".join(other["source"]) for other in cells)
    named = {*_HEADING.findall(text), *(grade_id(other) for other in cells if "metadata" in other)}
    # It is the one that the cell defines, or else the only one that no other cell claims.
    names = [name for name in written if name in defined]
    names = names or [name for name in written if name not in named]
    if len(names) > 1:
        raise MasterFault(f"may answer {' or '.join(names)}. Start it with # Your answer (NAME):")
    return names[0] if names else ""


def _coded_exercises(cell: Json, declared: Declared, cells: list[Json]) -> dict[str, str]:
    """Find the exercises whose answers this cell defines, and map each to its answer."""
    defined = list(dict.fromkeys(name for s in _statements(cell) for name in sorted(s.binds)))
    if label := grade_id(cell) if is_answer(cell) else "":
        if label not in defined:
            raise MasterFault(f"is the answer to {label}, but defines nothing of that name.")
        ids = {grade_id(other) for other in cells if "metadata" in other}
        checked = {name.removesuffix("_check") for name in ids if name.endswith("_check")}
        if label in checked and checked <= ids:  # The metadata says it all.
            return {label: label}
    coded = {name: its.answer for name, its in declared().items() if not its.written}
    found = {name: answer for answer in defined for name in coded if coded[name] == answer}
    # A later solution may well reuse a variable that is an earlier answer.
    above = cells[: next(place for place, other in enumerate(cells) if other is cell)]
    taken = {
        name for other in above if _meta(other).get("solution") for name in exercises_of(other)
    }
    found = {name: answer for name, answer in found.items() if name not in taken} or found
    if not (found or label):
        guess = defined[-1] if defined else "NAME"
        is_function = any(s.is_definition and guess in s.binds for s in _statements(cell))
        kind = "Exercise" if is_function or not defined else "Value"
        raise MasterFault(f"has a solution, but the suite lacks `{guess} = {kind}(...)`.")
    return found or {label: label}


def _mark_setup(cells: list[Json], answers: list[Json]) -> None:
    """Label the first code cell as the set-up, and each cell that an answer uses as given."""
    if not any(grade_id(cell) == "setup" for cell in cells):
        first = next(_code(cells), None)
        if first is None or _meta(first):
            position = 0 if first is cells[0] else 1
            first = boilerplate.code_cell("")
            cells.insert(position, first)
        boilerplate.label(first, "setup")
    setup = next(cell for cell in cells if grade_id(cell) == "setup")
    setup["source"] = boilerplate.with_checker(setup["source"])
    above = list(_code(cells[: cells.index(answers[-1])])) if answers else []
    exercises = {answer for cell in answers for answer in exercises_of(cell).values()}
    solutions = [replace(s, binds=s.binds | s.changes) for c in answers for s in _statements(c)]
    placed = [(cell, s) for cell in above if cell not in answers for s in _statements(cell)]
    supplied = with_changes((s for _, s in placed), exercises)
    wanted = reachable(exercises, [*supplied, *solutions])
    imported = {name for s in _statements(setup) if s.is_import for name in s.binds}
    for (cell, _), statement in zip(placed, supplied, strict=True):
        if not _meta(cell) and statement.binds & (wanted - imported - exercises):
            boilerplate.label(cell, f"given_{cells.index(cell)}")


def _add_check(cells: list[Json], answer: Json, name: str, declared: Declared) -> None:
    """Give an answer its check cell, which carries the points. One that was typed is reused."""
    typed = re.compile(rf"check\(['\"]{name}['\"]\)\s*")
    check = next((cell for cell in cells if grade_id(cell) == f"{name}_check"), None)
    if check is None:
        check = next((cell for cell in _code(cells) if typed.fullmatch(cell["source"])), None)
        if check is None:
            check = boilerplate.code_cell("")
            cells.insert(cells.index(answer) + 1, check)
        check["source"] = boilerplate.CHECK.format(name=name)
    boilerplate.label(check, f"{name}_check", points=_points(check, name, declared))


def _points(cell: Json, name: str, declared: Declared) -> float:
    """Return the points from the cell's metadata, or else from the suite."""
    points = _meta(cell).get("points")
    if points is None and name in declared():
        points = declared()[name].points
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise MasterFault(f"has {name}, with no points. Give it points=2 or the like in the suite.")
    return points


def _meta(cell: Json) -> Json:
    return cell["metadata"].get("nbgrader") or {}


def _is_setup(cell: Json) -> bool:
    return grade_id(cell) == "setup" or grade_id(cell).startswith("given_")


def _code(cells: list[Json]) -> Iterator[Json]:
    return (cell for cell in cells if cell["cell_type"] == "code")


def _statements(cell: Json) -> tuple[Statement, ...]:
    return split_cell(cell["source"])[0]
