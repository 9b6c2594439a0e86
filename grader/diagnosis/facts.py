"""What one run showed of an answer: what each expression gave, and where it stopped.

It comes from the student's process. It steers the search and words an error, and decides no mark.
"""

import ast
import json
import math
import re
from dataclasses import dataclass, field
from typing import Any, Self

from grader.common.text import printable
from grader.diagnosis.recorder import key_of

_DOTTED_NAME = re.compile(r"\w{1,60}(\.\w{1,60})?")
_COUNTS = ("times", "times_true", "times_same", "first_length")
_NOUNS = {
    "": "this kind of value",
    "none": "None",
    "truth": "True or False",
    "whole": "a whole number",
    "number": "a decimal number",
    "symbol": "a sympy expression",
    "text": "a string",
    "dict": "a dictionary",
    "set": "a set",
    "range": "a range",
    "module": "a module",
    "function": "a function",
}


@dataclass(frozen=True)
class Fact:
    """The kind, shape and type of one value."""

    sort: str = ""
    """Empty where the run never got this far."""
    type_name: str = ""
    shape: tuple[int, ...] = ()
    entries: str = ""
    """An array's kind of entry, in numpy's letters."""
    options: dict[str, str] = field(default_factory=dict)
    """A function's optional parameters, and their defaults."""
    parameters: tuple[str, ...] = ()
    """A function's first few parameters."""
    shown: str = ""
    """The value as Python writes it, if that is short."""
    digest: str = ""
    """The same for equal decimal numbers, and empty for any other value."""
    times: int = 0
    """How often the expression was worked out. The fields above are of the last time."""
    times_true: int = 0
    times_same: int = 0
    """How many times in a row it has given the same whole number again."""
    first_length: int = 0
    """Of a variable that holds a list: the length that it had at first."""

    @classmethod
    def read(cls, fact: dict[str, Any]) -> Self:
        return cls(
            str(fact["sort"]),
            str(fact["type_name"])[:60],
            tuple(map(int, fact.get("shape", ())[:8])),
            str(fact.get("entries", "")),
            {k: str(v) for k, v in fact.get("options", {}).items() if k.isidentifier()},
            tuple(map(str, fact.get("parameters", ())[:8])),
            printable(str(fact.get("shown", ""))[:60]).replace("`", "'"),
            str(fact.get("digest", ""))[:80],
            *(int(fact.get(name, 0)) for name in _COUNTS),
        )

    @property
    def axes(self) -> int:
        return len(self.shape) if self.sort == "array" else 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def size_expressions(self, name: str) -> list[str]:
        """Return the code for the sizes of a variable that holds this value."""
        if self.axes > 1:
            return [f"len({name})", f"{name}.shape[1]"]
        return [f"len({name})"] if self.shape else []

    @property
    def is_numeric(self) -> bool:
        return self.sort in ("whole", "number", "array", "symbol", "")

    @property
    def noun(self) -> str:
        if self.sort == "array":
            return f"an array of shape {self.shape}"
        if self.sort in ("list", "tuple"):
            return f"a {self.sort}" if self.size else f"an empty {self.sort}"
        if self.type_name == "type":
            return "the name of a type"
        return _NOUNS.get(self.sort, f"an object of type {self.type_name}")

    @property
    def is_empty(self) -> bool:
        return bool(self.shape) and not self.shape[0]

    @property
    def is_sequence(self) -> bool:
        return self.sort in ("list", "tuple", "text")


UNKNOWN = Fact()


@dataclass(frozen=True)
class Failure:
    """The exception that ended the run."""

    kind: str
    message: str
    place: str
    near: tuple[str, ...]
    """Names that exist, and are like the one that does not."""

    @property
    def suggestion(self) -> str:
        guesses = " or ".join(f"`{name}`" for name in self.near)
        return f" Did you mean {guesses}?" if guesses else ""

    def undefined(self, name: str) -> str:
        """Say that a name is not defined, and what may have been meant."""
        if f"self.{name}" in self.near:
            return f"`{name}` is not defined by itself: it belongs to the object, `self`."
        if any(near.endswith(f".{name}") for near in self.near):
            return f"`{name}` is not defined by itself: it needs the name of its module in front."
        return f"`{name}` is not defined.{self.suggestion}"

    @property
    def line(self) -> int:
        return int(line) if (line := self.place.partition(":")[0]).isdecimal() else 0


@dataclass(frozen=True)
class Loop:
    """The latest run of one loop."""

    passes: int
    finished: bool
    """Whether it ran to its end, and was not left by `break`, `return` or an error."""
    resized_by: int
    """How many items the list that it goes through gained while it went on."""


@dataclass(frozen=True)
class Facts:
    """All that the watched run showed."""

    values: dict[str, Fact] = field(default_factory=dict)
    variables: dict[str, Fact] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    """The notebook's name for each module that it has imported."""
    lines_run: frozenset[int] = frozenset()
    lines: int = 0
    failure: Failure | None = None
    loops: dict[str, Loop] = field(default_factory=dict)
    exit_line: int = 0
    """The last line that was run in the last function to end."""
    calls_a_large_library: bool = False

    @classmethod
    def read(cls, reply: Any) -> Self | None:
        try:
            report = json.loads(reply)
            if error := report["error"]:
                near = tuple(name for name in error["near"][:5] if _DOTTED_NAME.fullmatch(name))
                words = (str(error[key])[:300] for key in ("kind", "message", "place"))
                error = Failure(next(words), next(words), next(words), near)
            return cls(
                {key: Fact.read(fact) for key, fact in report["values"].items()},
                {name: Fact.read(fact) for name, fact in report["variables"].items()},
                {k: v for k, v in report["modules"].items() if v.isidentifier()},
                frozenset(map(int, report["lines_run"])),
                int(report["lines"]),
                error or None,
                {k: Loop(int(a), bool(b), int(c)) for k, (a, b, c) in report["loops"].items()},
                int(report["exit_line"]),
                bool(report["calls_a_large_library"]),
            )
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return None

    def of(self, node: ast.AST | None) -> Fact:
        if not isinstance(node, ast.expr):
            return UNKNOWN
        known = self.values.get(key_of(node))
        return known or (self.variable(node.id) if isinstance(node, ast.Name) else UNKNOWN)

    def variable(self, name: str) -> Fact:
        return self.variables.get(name, UNKNOWN)

    def loop(self, node: ast.stmt) -> Loop | None:
        return self.loops.get(key_of(node))

    def ran(self, node: Any) -> bool:
        """Say whether the run got as far as this statement or expression."""
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return key_of(node) in self.values
        return node.lineno in self.lines_run

    @property
    def digests(self) -> set[str]:
        return {fact.digest for fact in self.values.values()} - {""}
