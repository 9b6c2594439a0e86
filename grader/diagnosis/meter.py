"""Count the work that edited code does, and stop it by that count and never by a clock.

A unit is meant to be about a microsecond. It depends on the code alone, so the same answer is
searched equally far on every machine.
"""

import ast
import functools
import math
import re
import sys
from collections.abc import Callable, Sequence
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

import numpy as np

FILENAME = "<edited answer>"
POWER, UNTRACED = "__power__", "__untraced__"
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
_LARGE_LIBRARIES = ("matplotlib", "sklearn", "pandas")
_FITS_MANY_MODELS = re.compile(r"cross_val|CV\.fit$|_curve$")
_FOR_MANY_MODELS = 15_000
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
        self.has_called_a_large_library = False

    @property
    def spent(self) -> int:
        return _LINE * self.lines + self._fees

    def metered(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function so that its calls are counted."""
        return functools.partial(_under_tracer, self._on_call, function)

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
                self._charge(_SLOW_SYMPY_CALL)
            elif frame.f_code.co_name != "__init__":
                self._charge(_LIBRARY_CALL.get(package, 0))
                self.has_called_a_large_library |= package in _LARGE_LIBRARIES
        return None

    def _charge(self, fee: int) -> None:
        self._fees += fee
        if self._fees > self._most_fees:
            raise Exhausted

    def untraced(self, function: Any) -> Any:
        """Have a large library's function run for a flat fee, as tracing would double its time."""
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        if package not in _LARGE_LIBRARIES or package == self._forbidden:
            return function
        if not isinstance(function, FunctionType | MethodType):
            return function
        name = f"{type(getattr(function, '__self__', None)).__name__}.{function.__name__}"
        self._charge(_FOR_MANY_MODELS if _FITS_MANY_MODELS.search(name) else _LIBRARY_CALL[package])
        return functools.partial(_under_tracer, None, function)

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


def _under_tracer(tracer: Any, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        return function(*args, **keywords)
    finally:
        sys.settrace(previous)


def compiled(text: str, calls_a_large_library: bool = False) -> CodeType:
    """Compile edited code. Rewriting it is slow, so that is done only where it is needed."""
    if not (calls_a_large_library or _OPEN_ENDED_POWER.search(text)):
        return compile(text, FILENAME, "exec", dont_inherit=True)
    tree = _Guards(calls_a_large_library).visit(ast.parse(text))
    return compile(tree, FILENAME, "exec", dont_inherit=True)


def power(base: Any, exponent: Any) -> Any:
    """Work out `base**exponent`, unless the result is a huge whole number, which can take hours."""
    whole = isinstance(base, int) and isinstance(exponent, int)
    if whole and (base.bit_length() - 1) * exponent > _MOST_BULK:
        raise Exhausted
    return base**exponent


class _Guards(ast.NodeTransformer):
    """Sends each `**` through `power`, and each function that is called through `untraced`."""

    def __init__(self, with_calls: bool) -> None:
        self._with_calls = with_calls

    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_Name = visit_Constant = _leave  # Most nodes are these, and hold nothing to guard.

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        is_power = isinstance(node.op, ast.Pow)
        return call_of(node, POWER, node.left, node.right) if is_power else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if self._with_calls:
            node.func = call_of(node, UNTRACED, node.func)
        return node


def call_of(place: ast.AST, name: str, *args: ast.expr) -> ast.Call:
    """Build the node that calls `name`, at the position of another."""
    function = ast.copy_location(ast.Name(name, ast.Load()), place)
    return ast.copy_location(ast.Call(function, list(args), []), place)


def _bulk(value: Any) -> float:
    """Measure a value: bits of a whole number, items of a sequence, tens of an array's entries."""
    if type(value) is int:
        return value.bit_length()
    if isinstance(value, str | list | tuple):
        return len(value)
    if type(value) is np.ndarray:
        return value.size / 10 if value.ndim <= _MOST_AXES else math.inf
    return 0
