"""Carry a suite's function, such as an exercise's `use`, to where the suite cannot be imported.

The function travels as source code, together with the imports, constants and helpers that it names.
"""

import ast
import functools
import inspect
import json
import sys
from collections.abc import Callable, Sequence
from types import CodeType, ModuleType
from typing import Any

from grader.notebook.statements import split_cell
from grader.sandbox import plain

_FILENAME = "<the exercise's own code>"


def source_of(function: Callable[..., Any], secrets: Sequence[Any] = ()) -> str:
    """Write a self-contained module, whose last statement defines the function.

    Raises `ValueError` if the function names one of the `secrets`, or what cannot go with it.
    """
    name = getattr(function, "__name__", "").replace("<lambda>", "") or "use"
    is_own = inspect.isfunction(function) and not _is_from_a_library(function)
    module = _Module(function.__module__ if is_own else "", secrets)
    module.define(name, function)
    return "\n".join(module.statements)


def load(source: str) -> Callable[..., Any]:
    """Make the function that `source_of` wrote out, with fresh copies of its constants."""
    code, name = _compiled(source)
    names: dict[str, Any] = {"__name__": "builtins", "__decode__": _decode}
    exec(code, names)
    return names[name]


def name_in(source: str) -> str:
    """Return the name of the function that `source_of` wrote out."""
    return _compiled(source)[1]


@functools.cache
def _compiled(source: str) -> tuple[CodeType, str]:
    """Compile what `source_of` wrote, and find the name that its last statement binds."""
    tree = ast.parse(source)
    match tree.body[-1]:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            pass
        case last:
            [name] = split_cell(ast.unparse(last))[0][0].binds
    return compile(tree, _FILENAME, "exec"), name


def _decode(text: str) -> Any:
    return plain.decode(json.loads(text))


def _is_from_a_library(value: Any) -> bool:
    if "suites" in value.__module__.split("."):  # A course may be installed like a library.
        return False
    file = getattr(sys.modules.get(value.__module__), "__file__", None) or ""
    is_standard = value.__module__.partition(".")[0] in sys.stdlib_module_names
    return is_standard or any(f"{kind}-packages" in file for kind in ("site", "dist"))


class _Module:
    """Collects statements. What the module `home` defines is copied, and the rest is imported."""

    def __init__(self, home: str, secrets: Sequence[Any]) -> None:
        self._home, self._secrets = home, secrets
        self._values: dict[str, Any] = {}
        self.statements: list[str] = []

    def define(self, name: str, value: Any) -> None:
        if any(value is secret for secret in self._secrets):
            raise ValueError(f"it uses {name}, which would give an answer away")
        if name in self._values:
            if self._values[name] is not value:
                raise ValueError(f"it uses two different things called {name}. Rename one")
            return
        self._values[name] = value
        if isinstance(value, ModuleType):
            statement = f"import {value.__name__} as {name}"
        elif not callable(value):
            statement = self._constant(name, value)
        elif getattr(value, "__module__", None) == self._home:
            statement = self._definition(name, value)
        else:
            statement = self._import(name, value)
        self.statements.append(statement)

    def _constant(self, name: str, value: Any) -> str:
        if stranger := plain.first_opaque(value):
            raise ValueError(f"it uses {name}, which holds a {stranger}. Make that inside it")
        return f"{name} = __decode__({json.dumps(plain.encode(value, keep_containers=True))!r})"

    def _import(self, name: str, value: Any) -> str:
        module, own_name = getattr(value, "__module__", None), getattr(value, "__name__", "")
        module = module or "numpy"  # Its ufuncs do not say where they are from.
        if getattr(sys.modules.get(module), own_name, None) is not value:
            raise ValueError(f"it uses {name}, which is neither a plain function nor plain data")
        return f"from {module} import {own_name} as {name}"

    def _definition(self, name: str, value: Any) -> str:
        node = _syntax_of(value)
        visible = dict(vars(sys.modules[self._home])) if self._home in sys.modules else {}
        if inspect.isfunction(value):
            cells = (cell.cell_contents for cell in value.__closure__ or ())
            visible = value.__globals__ | dict(zip(value.__code__.co_freevars, cells, strict=True))
            # A default was worked out where the function was made, from names that may be gone.
            for position, default in enumerate(value.__defaults__ or ()):
                if isinstance(node.args.defaults[position], ast.Constant):
                    continue
                visible[key := f"_{name}_default_{position}"] = default
                node.args.defaults[position] = ast.Name(key)
        if isinstance(node, ast.Lambda):
            source = f"{name} = {ast.unparse(node)}"
        else:
            node.name = name
            source = ast.unparse(node)
        for read in sorted(split_cell(source)[0][0].reads & visible.keys()):
            self.define(read, visible[read])
        return source


def _syntax_of(value: Any) -> Any:
    """Find the `def`, `lambda` or `class` that made this value, in its file."""
    try:
        tree = ast.parse("".join(inspect.findsource(value)[0]))
    except (OSError, TypeError):
        raise ValueError(f"the source of {value!r} cannot be found") from None
    if inspect.isclass(value):
        classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
        return next(node for node in classes if node.name == value.__name__)
    code = value.__code__
    spans = [span for span in code.co_positions() if None not in span and span[2:] != (0, 0)]
    for node in ast.walk(tree):  # Outer functions come first.
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if min([node.lineno, *(d.lineno for d in node.decorator_list)]) == code.co_firstlineno:
                return node
        elif isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            body = node.body  # One line may hold several lambdas.
            if (body.lineno, body.end_lineno, body.col_offset, body.end_col_offset) in spans:
                return node
    raise ValueError(f"the source of {value.__name__} cannot be found. Write it with def")
