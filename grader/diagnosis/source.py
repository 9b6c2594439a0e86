"""Gather an answer's code, with its helpers, from a saved notebook or a running one."""

import ast
import functools
import inspect
import linecache
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.common.listing import CodeLine
from grader.notebook.given import Given
from grader.notebook.program import Program
from grader.notebook.statements import Statement, split_cell

_MOST_LISTED_LINES = 400
_PLACEHOLDER = re.compile(
    r"""pass|return( None| \.\.\.)?|\.\.\.|['"].*|raise NotImpl.*""", re.DOTALL
)


@dataclass(frozen=True)
class Piece:
    """One top-level statement."""

    cell: int
    line: int
    source: str


@dataclass(frozen=True)
class Place:
    """A stretch of one line of the code as the student wrote it."""

    row: int
    """Counted from 0 through all the pieces."""
    start: int
    end: int


def saved_pieces(program: Program, name: str) -> list[Piece]:
    """Return the answer and its helpers from a saved notebook, the answer last."""
    if fault := program.syntax_fault(name):
        return [Piece(fault[0], fault[1].first_line, fault[1].source)]
    return [Piece(cell, s.line, s.source) for cell, s in program.statements_of(name)]


def running_pieces(names: dict[str, Any], name: str, given: Given) -> list[Piece]:
    """Return the answer and its helpers from a running notebook, the answer last.

    They come from the cells as they were run, which IPython keeps for its tracebacks.
    """
    given_shapes = _shapes((*given.setup, *given.demos))
    cells: dict[str, int] = {}
    found: dict[tuple[int, int], Statement] = {}
    pending, seen = [(name, "")], set(given.stubs) - {name}
    while pending:
        wanted, filename = pending.pop()
        if wanted in seen or wanted not in names:
            continue
        seen.add(wanted)
        function = inspect.unwrap(names[wanted]) if callable(names[wanted]) else None
        if isinstance(function, type):
            methods = (m for m in vars(function).values() if getattr(m, "__globals__", 0) is names)
            filename = next((method.__code__.co_filename for method in methods), "")
            statements = [s for s in _statements(filename) if wanted in s.binds][-1:]
        elif function and getattr(function, "__globals__", None) is names:
            filename, line = function.__code__.co_filename, function.__code__.co_firstlineno
            statements = [s for s in _statements(filename) if s.line == line]
        else:  # A constant, if the cell that reads it sets it to what it now is.
            written = f"{wanted} = {names[wanted]!r}" if type(names[wanted]) in (int, float) else ""
            shapes = {s.shape for s in split_cell(written)[0]}
            statements = [s for s in _statements(filename) if s.shape in shapes]
        for statement in statements:
            if wanted in statement.binds and statement.shape not in given_shapes:
                found[cells.setdefault(filename, -len(cells)), statement.line] = statement
                pending += [(read, filename) for read in sorted(statement.reads)]
    ordered = sorted(found.items(), key=lambda item: (name in item[1].binds, item[0]))
    return [Piece(cell, line, statement.source) for (cell, line), statement in ordered]


def is_placeholder(piece: Piece, given: Given) -> bool:
    """Say whether a definition is as it was handed out, or holds only `pass` or a bare `return`."""
    statements = split_cell(piece.source)[0]
    if any(s.is_stub or s.shape in _shapes(tuple(given.stubs.values())) for s in statements):
        return True
    match ast.parse(piece.source).body if len(statements) == 1 else []:
        case [ast.FunctionDef(body=body)]:
            return all(_PLACEHOLDER.fullmatch(ast.unparse(statement)) for statement in body)
    return False


def numbered(pieces: Sequence[Piece]) -> list[tuple[int, int, str]]:
    """Return the cell, the number within that cell, and the text of each line."""
    return [
        (piece.cell, number, text)
        for piece in pieces
        for number, text in enumerate(piece.source.split("\n"), piece.line)
    ]


def listing(pieces: Sequence[Piece], places: Iterable[Place] = ()) -> tuple[CodeLine, ...]:
    """Number the lines of the code, and mark these places. Of long code, keep only those."""
    marks: dict[int, list[tuple[int, int]]] = {}
    for place in sorted(places, key=lambda place: (place.row, place.start)):
        spans = marks.setdefault(place.row, [])
        if spans and place.start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], place.end)
        else:
            spans.append((place.start, place.end))
    lines = numbered(pieces)
    rows = range(len(lines)) if len(lines) <= _MOST_LISTED_LINES else marks
    return tuple(CodeLine(*lines[row], tuple(marks.get(row, ()))) for row in rows)


def _statements(filename: str) -> Sequence[Statement]:
    return split_cell("".join(linecache.getlines(filename)))[0]


@functools.cache
def _shapes(cells: tuple[str, ...]) -> frozenset[str]:
    return frozenset(statement.shape for cell in cells for statement in split_cell(cell)[0])
