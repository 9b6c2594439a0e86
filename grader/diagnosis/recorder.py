"""Record what each expression and loop of an answer does. It runs beside the student's code."""

import ast
import builtins
import contextlib
import difflib
import inspect
import itertools
import numbers
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from grader.diagnosis.meter import FILENAME, Exhausted, Meter, call_of

_RECORD, _LOOP = "__record__", "__loop__"
_LONGEST_SHOWN = 40
_SORTS: list[tuple[Any, str]] = [
    (type(None), "none"),
    (bool | np.bool_, "truth"),
    (int | np.integer, "whole"),
    (float | np.floating | complex, "number"),
    (np.ndarray, "array"),
    (str, "text"),
    (list, "list"),
    (tuple, "tuple"),
    (range, "range"),
    (dict, "dict"),
    (set | frozenset, "set"),
    (ModuleType, "module"),
]
_SIZED = (list, tuple, str, range, dict, set)


def key_of(node: ast.expr | ast.stmt) -> str:
    """Name a node by its position, which is the same in both processes."""
    return f"{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"


@dataclass(slots=True)
class _History:
    """The values that one expression has given. `facts.Fact` describes the fields."""

    value: Any = None
    times: int = 0
    times_true: int = 0
    times_same: int = 0


@dataclass(slots=True)
class _Loop:
    """The latest run of one loop. `facts.Loop` describes the fields."""

    passes: int = 0
    finished: bool = False
    first_length: int = -1
    resized_by: int = 0


class Recorder(Meter):
    """Compiles an answer so that it records its values, and reports them for `facts`."""

    def __init__(
        self, text: str, notebook: dict[str, Any], forbidden: str, most_lines: int
    ) -> None:
        super().__init__([notebook], forbidden, most_lines)
        self._histories: dict[str, _History] = {}
        self._loops: dict[str, _Loop] = {}
        self._locals: dict[str, Any] = {}
        self._first_lengths: dict[str, int] = {}
        self.lines_run: set[int] = set()
        self._exit_line = 0
        tree = ast.parse(text)
        self._called = {key_of(n.func) for n in ast.walk(tree) if isinstance(n, ast.Call)}
        recording = ast.fix_missing_locations(_Recording().visit(tree))
        self.code = compile(recording, FILENAME, "exec", dont_inherit=True)

    def start(self, scope: dict[str, Any]) -> dict[str, Any]:
        """Get ready for one more call, which `code` is to make in `scope`."""
        self._scope, self.lines, self._fees, self._next_look = scope, 0, 0, 0
        scope.update({_RECORD: self.record, _LOOP: self._record_loop})
        return scope

    def record(self, key: str, value: Any) -> Any:
        history = self._histories.get(key)
        if history is None:
            history = self._histories[key] = _History()
        is_same = type(value) is int and type(history.value) is int and value == history.value
        history.times_same = history.times_same + 1 if is_same else 0
        history.times += 1
        history.times_true += value is True or value is np.True_
        history.value = value
        return value

    def _record_loop(self, key: str, event: str, items_key: str) -> None:
        if event == "start":
            self._loops[key] = _Loop()
            return
        loop, items = self._loops[key], self._histories.get(items_key)
        if items and type(items.value) is list:
            if not loop.passes:
                loop.first_length = len(items.value)
            loop.resized_by = len(items.value) - loop.first_length
        loop.passes += event == "pass"
        loop.finished = event == "finish"

    def on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename == FILENAME:
            if frame.f_lineno not in self.lines_run:
                self._note_lengths(frame)
            self.lines_run.add(frame.f_lineno)
            if event == "return" and frame.f_locals is not self._scope:
                self._locals.update(frame.f_locals)
                self._exit_line = frame.f_lineno
        return super().on_line(frame, event, argument)

    def _note_lengths(self, frame: FrameType) -> None:
        for name, value in frame.f_locals.items():
            if type(value) is list:
                self._first_lengths.setdefault(name, len(value))

    def report(self, error: BaseException | None) -> dict[str, Any]:
        modules = {k: v for k, v in self._scope.items() if isinstance(v, ModuleType)}
        failure = self._failure(error, modules) if error else None
        values = {
            key: _fact(history.value, key in self._called)
            | {name: getattr(history, name) for name in ("times", "times_true", "times_same")}
            for key, history in self._histories.items()
        }
        variables = {
            name: _fact(value) | {"first_length": self._first_lengths.get(name, 0)}
            for name, value in self._locals.items()
        }
        return {
            "values": values,
            "variables": variables,
            "loops": {k: [x.passes, x.finished, x.resized_by] for k, x in self._loops.items()},
            "modules": {module.__name__: alias for alias, module in modules.items()},
            "lines_run": sorted(filter(None, self.lines_run)),
            "lines": self.lines,
            "calls_a_large_library": self.has_called_a_large_library,
            "exit_line": self._exit_line or 0,
            "error": failure,
        }

    def _failure(self, error: BaseException, modules: dict[str, ModuleType]) -> dict[str, Any]:
        place, entry = "", error.__traceback__
        while entry:
            code = entry.tb_frame.f_code
            if code.co_filename == FILENAME:
                positions = itertools.islice(code.co_positions(), entry.tb_lasti // 2, None)
                line, end_line, start, end = next(positions)
                place = f"{line}:{start}:{end_line}:{end}"
            entry = entry.tb_next
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, Exhausted):
            self._locals.update(*[f.f_locals for f in frames if f.f_globals is self._scope][-1:])
        near = []
        if isinstance(error, NameError) and (quoted := re.search(r"'(\w+)'", str(error))):
            near = self._names_near(quoted[1], place in self._called, modules)
        elif isinstance(error, AttributeError) and error.name:
            is_known = hasattr(type(error.obj), error.name)
            near = [] if is_known else _near(error.name, dir(error.obj))
        kind = type(error).__name__
        return {"kind": kind, "message": str(error)[:300], "place": place, "near": near}

    def _names_near(self, name: str, is_called: bool, modules: dict[str, ModuleType]) -> list[str]:
        """Find what an undefined name may have stood for, among things that suit its use."""

        def suits(value: Any) -> bool:
            return callable(value) == is_called

        def suitable(names: dict[str, Any]) -> list[str]:
            return [other for other, value in names.items() if suits(value)]

        if name.title() in ("True", "False", "None"):
            return [name.title()]
        owners = {alias: vars(module) for alias, module in modules.items()}
        if "self" in self._locals:
            instance = self._locals["self"]
            owners = {
                "self": {**vars(type(instance)), **getattr(instance, "__dict__", {})}
            } | owners
        owned = [f"{k}.{name}" for k, own in owners.items() if name in own and suits(own[name])]
        everywhere = suitable(self._scope) + suitable(vars(builtins))
        return owned + (_near(name, suitable(self._locals)) or _near(name, everywhere))


class _Recording(ast.NodeTransformer):
    """Wraps each expression in a call that records it, and has each loop report its passes."""

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern):
            return node
        if isinstance(node, ast.For | ast.While):
            return self._loop(node)
        if not isinstance(node, ast.JoinedStr):
            self.generic_visit(node)
        is_value = isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred)
        if not is_value or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        if isinstance(node, ast.Tuple) and any(isinstance(e, ast.Slice) for e in node.elts):
            return node
        return call_of(node, _RECORD, ast.Constant(key_of(node)), node)

    def _loop(self, loop: ast.For | ast.While) -> list[ast.stmt]:
        items_key = key_of(items_of(loop)) if isinstance(loop, ast.For) else ""

        def event(name: str) -> ast.stmt:
            words = map(ast.Constant, (key_of(loop), name, items_key))
            header = loop.iter if isinstance(loop, ast.For) else loop.test
            return ast.copy_location(ast.Expr(call_of(header, _LOOP, *words)), header)

        start, each_pass, finish = event("start"), event("pass"), event("finish")
        self.generic_visit(loop)
        loop.body.insert(0, each_pass)
        loop.orelse.insert(0, finish)
        return [start, loop]


def items_of(loop: ast.For | ast.comprehension) -> ast.expr:
    """Return what a loop goes through: the `xs` of `in xs` or of `in enumerate(xs)`."""
    match loop.iter:
        case ast.Call(func=ast.Name(id="enumerate"), args=[items, *_]):
            return items
    return loop.iter


def _near(name: str, names: Iterable[str]) -> list[str]:
    public = sorted({n for n in names if n != name and not n.startswith(("_", "."))})
    same_but_for_case = [other for other in public if other.lower() == name.lower()]
    close = difflib.get_close_matches(name, public, n=2, cutoff=0.72)
    return same_but_for_case or [other for other in close if _is_a_misspelling(name, other)]


def _is_a_misspelling(name: str, other: str) -> bool:
    """Say no for two names that only share a word, as `dual_cost` and `primal_cost` do."""
    blocks = difflib.SequenceMatcher(None, name, other).get_matching_blocks()
    shared = sum(block.size for block in blocks)
    return max(len(name), len(other)) - shared <= 2 or shared == min(len(name), len(other))


def _fact(value: Any, is_called: bool = False) -> dict[str, Any]:
    sort = next((sort for kind, sort in _SORTS if isinstance(value, kind)), "other")
    fact: dict[str, Any] = {"sort": sort, "type_name": type(value).__name__}
    if sort == "array":
        fact |= {"shape": value.shape, "entries": value.dtype.kind}
    elif isinstance(value, _SIZED):
        with contextlib.suppress(OverflowError):
            fact["shape"] = [len(value)]
    elif sort == "other" and (hasattr(value, "is_Symbol") or isinstance(value, numbers.Number)):
        fact["sort"] = "symbol"
    elif sort == "other" and type(value).__module__.startswith("scipy.sparse"):
        fact |= {"sort": "array", "shape": value.shape}
    elif sort == "other" and callable(value):
        fact["sort"] = "function"
        if is_called and not isinstance(value, np.ufunc) and not inspect.isbuiltin(value):
            fact |= _signature(value)
    if sort == "number" or fact.get("entries") == "f":
        fact["digest"] = _digest(value)
    if _is_short(value) and len(text := repr(_as_python(value))) <= _LONGEST_SHOWN:
        fact["shown"] = text
    return fact


def _as_python(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _is_short(value: Any, depth: int = 2) -> bool:
    if type(value) in (list, tuple):
        return depth > 0 and len(value) <= 12 and all(_is_short(x, depth - 1) for x in value)
    if type(value) is int:
        return value.bit_length() < 64
    return type(value) in (bool, float, str) or (depth == 2 and isinstance(value, np.number))


def _digest(value: Any) -> str:
    """Sum up decimal numbers in a few digits, so that equal values can be matched across runs."""
    array = np.abs(np.asarray(value)) if np.iscomplexobj(value) else np.asarray(value)
    weights = 2 + np.cos(np.arange(array.size))
    return f"{array.squeeze().shape} {array.ravel() @ weights:.7g}"


def _signature(function: Callable[..., Any]) -> dict[str, Any]:
    """Return a function's first parameters, and its optional ones with each plain default."""
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters
        options = {
            name: repr(p.default) if isinstance(p.default, int | float | str | None) else ""
            for name, p in parameters.items()
            if p.default is not p.empty
        }
        return {"parameters": list(parameters)[:8], "options": options}
    return {}
