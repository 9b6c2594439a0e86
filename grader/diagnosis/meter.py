"""Count the work that edited code does, and stop it by that count and never by a clock.

A unit is meant to be about a microsecond. It depends on the code alone, so the same answer is
searched equally far on every machine.
"""

import ast
import math
import re
import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import Any

import numpy as np

FILENAME = "<edited answer>"
POWER = "__power__"
_LINE = 2
_LIBRARY_CALL = {
    "matplotlib": 4000,
    "sklearn": 2500,
    "pandas": 300,
    "sympy": 50,
    "scipy": 30,
    "numpy": 12,
}
_SLOW_IN_SYMPY = {"expand", "simplify", "factor", "solve", "collect", "integrate", "nsimplify"}
_SLOW_SYMPY_CALL = 20_000
_FIT_IN_A_LIBRARY = 1500
_FEES_FOR_EACH_LINE_ALLOWED = 40
_MOST_BULK = 200_000
_MOST_AXES = 8  # Broadcasting gone wrong adds one on each pass, and NumPy is slow over many.
_LINES_BETWEEN_LOOKS = 13  # Prime, so that the looks do not keep falling on one line of a loop.
_OPEN_ENDED_POWER = re.compile(r"\*\*(?! -?[\d.]{1,3}(?![\d.]| \*\*))")


class Exhausted(BaseException):
    """Stops edited code. It is no `Exception`, so the student's own handlers let it through."""


class Meter:
    """Counts the lines and library calls of one call, and raises `Exhausted` at a limit."""

    def __init__(self, scopes: Sequence[dict[str, Any]], forbidden: str, most_lines: int) -> None:
        """`scopes` has the edited code's global names, and then the notebook's if those differ."""
        self._scope, self._notebook, self._forbidden = scopes[0], scopes[-1], forbidden
        self._most_lines, self._most_fees = most_lines, _FEES_FOR_EACH_LINE_ALLOWED * most_lines
        self.lines = self._fees = 0
        self._next_look = self._gap = _LINES_BETWEEN_LOOKS
        self._largest = 0.0

    @property
    def spent(self) -> int:
        return _LINE * self.lines + self._fees

    def metered(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function so that its calls are counted."""

        def call(*args: Any, **kwargs: Any) -> Any:
            previous = sys.gettrace()
            sys.settrace(self._on_call)
            try:
                return function(*args, **kwargs)
            finally:
                sys.settrace(previous)

        return call

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        # This runs at every call inside a library too. `id()` would add an audit event to each.
        names, caller = frame.f_globals, frame.f_back
        if names is self._scope or names is self._notebook:
            return self.on_line
        if caller and (caller.f_globals is self._scope or caller.f_globals is self._notebook):
            package = str(names.get("__name__")).partition(".")[0]
            if package == self._forbidden:
                raise Exhausted
            if package == "sympy" and frame.f_code.co_name in _SLOW_IN_SYMPY:
                self._fees += _SLOW_SYMPY_CALL
            elif frame.f_code.co_name != "__init__":
                self._fees += _LIBRARY_CALL.get(package, 0)
        elif frame.f_code.co_name == "fit":  # One call of a library may fit many models.
            self._fees += _FIT_IN_A_LIBRARY
        if self._fees > self._most_fees:
            raise Exhausted
        return None

    def on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines += 1
        if self.lines > self._most_lines:
            raise Exhausted
        if self.lines >= self._next_look:
            self._look_at_sizes(frame)
        return self.on_line

    def _look_at_sizes(self, frame: FrameType) -> None:
        """Stop code whose variables have grown huge.

        A value that doubles on each pass would fill the memory long before the count ran out.
        Looking is slow, so it is done on every line only just after something has doubled.
        """
        largest = max(map(_bulk, frame.f_locals.values()), default=0)
        if largest > _MOST_BULK:
            raise Exhausted
        if largest >= 2 * self._largest:
            self._largest, self._gap = max(largest, 1), 1
        else:
            self._gap = min(self._gap + 1, _LINES_BETWEEN_LOOKS)
        self._next_look = self.lines + self._gap


def compiled(text: str) -> CodeType:
    """Compile edited code, with a guard on `**`: one power of whole numbers can take hours."""
    if not _OPEN_ENDED_POWER.search(text):
        return compile(text, FILENAME, "exec", dont_inherit=True)
    return compile(_GuardPowers().visit(ast.parse(text)), FILENAME, "exec", dont_inherit=True)


def power(base: Any, exponent: Any) -> Any:
    """Work out `base**exponent`, unless the result would be a huge whole number."""
    whole = isinstance(base, int) and isinstance(exponent, int)
    if whole and (base.bit_length() - 1) * exponent > _MOST_BULK:
        raise Exhausted
    return base**exponent


class _GuardPowers(ast.NodeTransformer):
    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_Name = visit_Constant = _leave  # Most nodes are these, and hold no power.

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        name = ast.copy_location(ast.Name(POWER, ast.Load()), node)
        return ast.copy_location(ast.Call(name, [node.left, node.right], []), node)


def _bulk(value: Any) -> float:
    """Measure a value: bits of a whole number, items of a sequence, tens of an array's entries."""
    if type(value) is int:
        return value.bit_length()
    if isinstance(value, str | list | tuple):
        return len(value)
    if type(value) is np.ndarray:
        return value.size / 10 if value.ndim <= _MOST_AXES else math.inf
    return 0
