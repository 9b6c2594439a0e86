"""Gather a notebook's statements, each with its cell, as their author meant them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from grader.common.errors import Unreadable
from grader.notebook import variables
from grader.notebook.code_in_markdown import code_among_prose
from grader.notebook.given import Given
from grader.notebook.reading import Cell, Notebook
from grader.notebook.statements import (
    MAX_STATEMENTS,
    TOO_MANY_STATEMENTS,
    Statement,
    SyntaxFault,
    reachable,
    split_cell,
    union,
)
from grader.notebook.variables import Placed

Faults = list[tuple[int, SyntaxFault]]
"""Syntax faults, each with the number of its cell."""


def split_cells(cells: Mapping[int, Cell], given: Given) -> tuple[Placed, Faults]:
    """Split cells into statements and syntax faults, each with the number of its cell."""
    placed, faults = [], []
    for number, cell in cells.items():
        statements, broken = split_cell(cell.source)
        meant = {cell.grade_id} & given.stubs.keys()
        placed += [(number, statement) for statement in statements]
        faults += [(number, replace(fault, names=fault.names | meant)) for fault in broken]
        if len(placed) + len(faults) > MAX_STATEMENTS:
            raise Unreadable(TOO_MANY_STATEMENTS)
    return placed, faults


def misplaced_code(
    notebook: Notebook, given: Given, placed: Placed, known: Faults
) -> tuple[Placed, Faults]:
    """Find what the answers lack in cells that were turned to Markdown or raw, and its faults.

    `placed` and `known` are the statements and the faults of the code cells.
    """
    if not (code := code_among_prose(notebook, given.cells)):
        return [], []
    spare, faults = split_cells(code, given)
    present = [*given.setup_statements, *(s for _, s in placed if not s.is_stub)]
    defined = union(s.binds for s in present) | union(f.names for _, f in known)
    # A sentence such as "gamma = large" is no code, unless its cell holds nothing else.
    mixed = {number for number, _ in faults}
    spare = [
        (number, s)
        for number, s in spare
        if (number not in mixed or s.is_definition or s.is_import)
        and not (s.is_stub or s.binds & defined)
    ]
    wanted = reachable(given.stubs, [*present, *(s for _, s in spare)]) - defined
    taken = [(number, s) for number, s in spare if s.binds & wanted]
    wanted -= union(s.binds for _, s in taken)
    return taken, [
        (number, fault)
        for number, fault in faults
        if any(f"def {name}" in fault.source for name in fault.names & wanted)
    ]


def with_hidden_answers(placed: Placed, answers: set[str], modules: Iterable[str]) -> Placed:
    """Keep a library's import from replacing an answer that an earlier cell defines.

    After `from sklearn.linear_model import Ridge`, the student's own `Ridge` is still the one to
    judge. An import `as` that name, or from a module that was handed in, is meant as the answer.
    """
    own = {PurePosixPath(name).parts[0].removesuffix(".py") for name in modules}
    own |= {PurePosixPath(name).stem for name in modules}
    defined_in: dict[str, int] = {}
    result = []
    for cell, s in placed:
        if s.is_definition:
            defined_in |= dict.fromkeys(s.binds & answers, cell)
        elif s.is_import and own.isdisjoint(module.partition(".")[0] for module in s.modules):
            above = {name for name, where in defined_in.items() if where < cell}
            taken = above if s.loads_a_whole_module else above & s.binds
            if hidden := frozenset(taken - set(re.findall(r"\bas\s+(\w+)", s.source))):
                s = replace(s, binds=s.binds - hidden, hides=hidden)
        result.append((cell, s))
    return result


def through_modules(s: Statement, modules: Mapping[str, Sequence[Statement]]) -> Statement:
    """Give `%run helpers.py` or `from helpers import *` the names that the file binds."""
    if not (modules and s.loads_a_whole_module):
        return s
    words = re.findall(r"[\w-]+", s.source)
    named = [inner for name, inner in modules.items() if PurePosixPath(name).stem in words]
    binds = union(inner.binds for module in named for inner in module)
    reads = union(inner.reads for module in named for inner in module) - binds
    return replace(s, binds=s.binds | binds, reads=s.reads | reads)


def without_open_stubs(placed: Placed, given: Given) -> Placed:
    """Drop the stubs that were left as they are, so that none replaces an answer."""
    stub_shapes = {s.shape for s in given.stub_statements}
    held = set(given.variables.values())
    functions = given.stubs.keys() - held
    placed = [
        (number, s)
        for number, s in placed
        if not ((s.is_stub or s.shape in stub_shapes) and s.binds & functions)
    ]
    if not held:
        return placed
    placed = variables.binding_changes(placed, given.setup_statements)
    return variables.without_open_stubs(placed, held, stub_shapes, given.shapes)
