"""An answer's parsed code, and the edits that can be made to it.

Edits are made to a standard layout of the code, so that comments and spacing cannot change what
is found. `Code` maps places in that layout back to what the student wrote.
"""

import ast
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.diagnosis.source import Piece, Place, numbered

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
CLOSING = -1_000_000
_LONGEST_QUOTE = 48


class Splice(NamedTuple):
    """New text for one stretch of the code. An empty stretch is an insertion."""

    start: int
    end: int
    order: int
    """Among insertions at one point: what closes comes first, and brackets nest."""
    text: str


@dataclass(frozen=True, eq=False)
class Edit:
    """One small change to the code, and the sentence that says what it mends."""

    kind: str
    rank: float
    """Lower for a slip that is likelier, and so tried sooner and preferred."""
    words: str
    """What is wrong at the place, without the mended code."""
    splices: tuple[Splice, ...]
    marks: tuple[Any, ...]
    """Nodes, or pairs of nodes that have the place between them."""
    pattern: tuple[str, ...] = ()
    """The same for edits that mend one slip made in several places."""
    reached: bool = True
    """Whether the failing case ran this code. If not, the edit cannot mend it alone."""
    is_at_the_error: bool = False
    removes: Any = None
    """The node that it takes out or switches off, if that is all that it does."""


def bracketed(start: int, end: int) -> tuple[Splice, Splice]:
    """Return the splices that put brackets round a stretch."""
    return Splice(start, start, start - end, "("), Splice(end, end, CLOSING + end - start, ")")


def spliced(text: str, edits: Iterable[Edit]) -> str | None:
    """Apply edits to a text. Return None if two of them want the same stretch."""
    parts, done = list[str](), 0
    for splice in sorted(splice for edit in edits for splice in edit.splices):
        if splice.start < done:
            return None
        parts += text[done : splice.start], splice.text
        done = splice.end
    return "".join(parts) + text[done:]


class Code:
    """An answer and its helpers, as a tree and as text in the standard layout."""

    def __init__(self, pieces: Sequence[Piece], name: str, is_variable: bool = False) -> None:
        self.name, self.is_variable = name, is_variable
        self._line_numbers = [number for _, number, _ in numbered(pieces)]
        self._written_lines = "\n".join(piece.source for piece in pieces).split("\n")
        written = ast.parse("\n".join(self._written_lines))
        if not is_variable:
            written.body = [s for s in written.body if _is_editable(s) or s is written.body[-1]]
        _tidy(written)
        self.text = ast.unparse(written)
        self.tree = ast.parse(self.text)
        self.lines = self.text.split("\n")
        self.line_starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.nodes = list(_walk(self.tree))
        self._written: dict[Any, Any] = dict(zip(self.nodes, _walk(written), strict=True))
        self.parents: dict[Any, Any] = {
            child: node for node in self.nodes for child in ast.iter_child_nodes(node)
        }
        self._spans: dict[Any, tuple[int, int]] = {}

    def span(self, node: Any) -> tuple[int, int]:
        """Return where a node starts and ends in `text`."""
        if node not in self._spans:
            ends = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            start, end = (self.line_starts[n - 1] + _column(self.lines[n - 1], c) for n, c in ends)
            self._spans[node] = start, end
        return self._spans[node]

    def source(self, node: Any) -> str:
        return self.text[slice(*self.span(node))]

    def quote(self, node: Any) -> str:
        """Quote a node for a sentence: as the student wrote it, if that is short."""
        place = self.place(node)
        text = self._written_lines[place.row][place.start : place.end]
        if self._written[node].lineno != self._written[node].end_lineno:
            text = self.source(node)
        return f"`{text}`" if len(text) <= _LONGEST_QUOTE and "`" not in text else "the marked part"

    def place(self, mark: Any) -> Place:
        """Locate a mark in what was written: a node's first line, or the operator in a pair."""
        if isinstance(mark, tuple):
            left, right = (self._written[node] for node in mark)
            for row in range(left.end_lineno - 1, right.lineno):
                line = self._written_lines[row]
                start = _column(line, left.end_col_offset) if row == left.end_lineno - 1 else 0
                end = _column(line, right.col_offset) if row == right.lineno - 1 else len(line)
                if symbol := line[start:end].partition("#")[0].strip("() \t\\"):
                    start = line.index(symbol, start)
                    return Place(row, start, start + len(symbol))
            mark = mark[1]
        node = self._written[mark]
        line = self._written_lines[node.lineno - 1]
        end = _column(line, node.end_col_offset) if node.end_lineno == node.lineno else len(line)
        return Place(node.lineno - 1, _column(line, node.col_offset), end)

    def was_bracketed(self, node: Any) -> bool:
        """Say whether the student put brackets round a node. `text` drops needless ones."""
        written, lines = self._written[node], self._written_lines
        first, last = lines[written.lineno - 1], lines[written.end_lineno - 1]
        before = first[: _column(first, written.col_offset)].rstrip()
        after = last[_column(last, written.end_col_offset) :].lstrip()
        return before.endswith("(") and after.startswith(")")

    def ancestors(self, node: Any) -> Iterator[Any]:
        while node := self.parents.get(node):
            yield node

    @functools.cached_property
    def answer(self) -> Any:
        """The function that is being marked, unless it was made in some other way."""
        for statement in reversed(self.tree.body):
            match statement:
                case ast.FunctionDef(name=self.name):
                    return statement
                case ast.Assign(targets=[ast.Name(id=self.name)], value=ast.Lambda() as function):
                    return function
        return None

    @functools.cached_property
    def bound(self) -> frozenset[str]:
        """Every name that the code sets, but for the variables that it sets at its top level."""
        names = set()
        for node in self.nodes:
            match node:
                case ast.Name(ctx=ast.Store()) if self.function_of(node):
                    names.add(node.id)
                case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    names.add(name)
                case ast.alias(name=name, asname=alias):
                    names.add(alias or name.partition(".")[0])
        return frozenset(names)

    @functools.cached_property
    def reads(self) -> list[str]:
        return sorted(names_read(self.tree))

    @property
    def reads_an_argument(self) -> bool:
        functions = [self.answer] if self.answer else self.methods
        return any({p.arg for p in parameters(f)} & names_read(f) for f in functions)

    @property
    def methods(self) -> list[ast.FunctionDef]:
        """The methods of the answer, if it is a class."""
        classes = (s for s in self.tree.body if isinstance(s, ast.ClassDef) and s.name == self.name)
        return [node for c in classes for node in c.body if isinstance(node, ast.FunctionDef)]

    def overlap(self, one: Edit, other: Edit) -> bool:
        """Say whether two edits are about the same stretch of the code."""
        pairs = itertools.product(map(self._extent, one.marks), map(self._extent, other.marks))
        return any(a[0] < b[1] and b[0] < a[1] for a, b in pairs)

    def lies_within(self, edit: Edit, node: Any) -> bool:
        start, end = self.span(node)
        return all(start <= a and b <= end for a, b in map(self._extent, edit.marks))

    def _extent(self, mark: Any) -> tuple[int, int]:
        """Return the span of a mark, counting an operator's operands and a block's first line."""
        first, last = mark if isinstance(mark, tuple) else (mark, mark)
        start, end = self.span(first)[0], self.span(last)[1]
        return start, min(end, self.line_starts[last.lineno])

    def line_of(self, node: Any) -> int:
        """Return a node's line as the student sees it, counted within its cell."""
        return self._line_numbers[self.place(node).row]

    def statement_of(self, node: Any) -> Any:
        return next(n for n in (node, *self.ancestors(node)) if isinstance(n, ast.stmt))

    def within(self, node: Any) -> list[Any]:
        """Return the nodes of a statement or function, without those of functions inside it."""
        owner = node if isinstance(node, FUNCTIONS) else self.function_of(node)
        return [n for n in _walk(node) if n is not node and self.function_of(n) is owner]

    def function_of(self, node: Any) -> Any:
        return next((a for a in self.ancestors(node) if isinstance(a, FUNCTIONS)), None)


@dataclass(frozen=True)
class Finding:
    """Something that was seen in the code or in its run, and is true whatever would mend it."""

    cause: str
    """Its id. Empty if it only describes what happened."""
    words: str
    marks: tuple[Any, ...]
    is_complete: bool = True
    """Whether it says all that is wrong at its line, so that an edit there has nothing to add."""


def parameters(function: Any) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


@functools.lru_cache(maxsize=512)
def names_read(node: ast.AST) -> frozenset[str]:
    names = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(id=name, ctx=ast.Load()) | ast.AugAssign(target=ast.Name(id=name)):
                names.add(name)
    return frozenset(names)


def called_name(node: Any) -> str:
    """Return the name that a call calls: `sum` for `sum(x)`, `np.sum(x)` and `x.sum()`."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def _walk(node: ast.AST) -> Iterator[Any]:
    """Walk a tree in reading order, but not into f-strings, whose positions are unsound."""
    yield node
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            if child._fields:
                yield from _walk(child)
            elif isinstance(child, ast.stmt):
                yield child


def _column(line: str, offset: int) -> int:
    """Turn one of Python's positions, which count bytes, into an index into the line."""
    return offset if line.isascii() else len(line.encode()[:offset].decode())


def _is_editable(statement: ast.stmt) -> bool:
    """Say whether a statement is a helper or a constant. Others are not run again."""
    match statement:
        case ast.FunctionDef() | ast.ClassDef() | ast.Assign(value=ast.Lambda() | ast.Constant()):
            return True
    return False


def _tidy(tree: ast.Module) -> None:
    """Remove docstrings and annotations, and keep a bare `except` from catching everything."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            if len(node.body) > 1 and ast.get_docstring(node) is not None:
                del node.body[0]
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.ExceptHandler) and node.type is None:
            # A bare `except` would catch the meter's stop as well.
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
