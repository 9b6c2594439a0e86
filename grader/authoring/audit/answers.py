"""Synthetic answers with known labels, kept in `answers/<assignment>.py` in a course's folder.

Each is one notebook cell under a header line, and sees the names of a solved notebook:

    # %% right mean: a loop
    def mean(xs): ...

    # %% wrong mean: leaves out the last number
    def mean(xs): ...

A wrong answer that is a named mistake in other words says which, in brackets:

    # %% wrong mean [no_division]: with np.sum

Any other wrong answer must not be given a mistake's name.
"""

import ast
import builtins
import functools
import inspect
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from grader.common.errors import UserError
from grader.course.assignment import Assignment
from grader.notebook.statements import split_cell

_HEADER = re.compile(r"(right|wrong) (\w+)(?: \[(\w+)\])?: (.+)")


@dataclass(frozen=True)
class Answer:
    exercise: str
    title: str
    source: str
    right: bool
    mistake: str = ""


def labelled_answers(assignment: Assignment) -> list[Answer]:
    """Read the assignment's labelled answers, if it has any."""
    path = assignment.course.answers_folder / f"{assignment.name}.py"
    return parse_answers(path.read_text(encoding="utf-8")) if path.exists() else []


def parse_answers(text: str) -> list[Answer]:
    answers = []
    for cell in re.split(r"^# %% ", text, flags=re.MULTILINE)[1:]:
        header, _, source = cell.partition("\n")
        if not (match := _HEADER.fullmatch(header)):
            raise UserError(f"The header '# %% {header}' should read '# %% right NAME: style'.")
        label, exercise, mistake, title = match.groups("")
        answers.append(Answer(exercise, title, source.strip(), label == "right", mistake))
    return answers


@functools.cache
def mistakes_as_answers(assignment: Assignment) -> dict[str, list[str]]:
    """Return the source of each named mistake that uses no more than the notebook offers."""
    offered = {*dir(builtins), *assignment.tasks}
    offered.update(*(s.binds for cell in assignment.setup for s in split_cell(cell)[0]))
    found: dict[str, list[str]] = {}
    for name, exercise in assignment.exercises.items():
        cell = assignment.tasks[name].cell
        if exercise.use_source or sum(t.cell == cell for t in assignment.tasks.values()) > 1:
            continue  # Only a function that is alone in its cell can be swapped for a mistake.
        for mistake in exercise.mistakes:
            source = _as_answer(exercise.answer, mistake.function)
            if source and split_cell(source)[0][0].reads <= offered:
                found.setdefault(name, []).append(source)
    return found


def _as_answer(name: str, function: Any) -> str:
    """Rewrite a named mistake as a student's definition of `name`."""
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        return ""
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    definition.name, definition.decorator_list, definition.returns = name, [], None
    for parameter in definition.args.args:
        parameter.annotation = None
    if any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(definition)):
        return ""  # It calls the right answer, and in a notebook would call itself.
    return ast.unparse(definition)
