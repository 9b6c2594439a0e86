"""One place in an answer's code: what is known there, and the means to build edits of it."""

import ast
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.diagnosis.code import (
    CLOSING,
    COMPREHENSIONS,
    FUNCTIONS,
    Code,
    Edit,
    Splice,
    names_read,
    parameters,
)
from grader.diagnosis.facts import Fact, Facts

_STATED = re.compile(r"""(\w+)[`$]? ?= ?[`$]?(-?\d+(?:\.\d+)?|True|False|"\w*"|'\w*')""")


@dataclass(frozen=True)
class Wording:
    """The words and values in the notebook's text, which the student could read too."""

    words: frozenset[str]
    stated: dict[str, list[str]]
    """The values in phrases such as `gamma = 0.5`."""

    @classmethod
    @functools.lru_cache(maxsize=16)
    def of(cls, text: str) -> "Wording":
        stated: dict[str, list[str]] = {}
        for name, value in dict.fromkeys(_STATED.findall(text)):
            stated.setdefault(name, []).append(value)
        return cls(frozenset(re.findall(r"\w+", text)), stated)


@dataclass(frozen=True)
class Context:
    """All that is known of the answer for which edits are made."""

    code: Code
    facts: Facts
    wording: Wording
    overwrites: bool
    """Whether the answer changes an array that it was given."""

    @functools.cached_property
    def stores(self) -> list[tuple[ast.Name, Any]]:
        """Each name that is set, and the function or comprehension that it belongs to."""
        scopes = (*FUNCTIONS, *COMPREHENSIONS)
        return [
            (node, next((a for a in self.code.ancestors(node) if isinstance(a, scopes)), None))
            for node in self.code.nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]

    @functools.cached_property
    def attributes(self) -> dict[str, Fact]:
        """What the methods of a class store on `self`, by names such as `self.total`."""
        assignments = (node for node in self.code.nodes if isinstance(node, ast.Assign))
        stored = {self.code.source(a.targets[0]): self.facts.of(a.value) for a in assignments}
        return {name: fact for name, fact in stored.items() if re.fullmatch(r"self\.\w+", name)}

    @functools.cached_property
    def unused(self) -> dict[Any, set[str]]:
        """By function: what it is given or works out, and never reads."""
        functions = (node for node in self.code.nodes if isinstance(node, FUNCTIONS))
        uses = (node for node in self.code.nodes if isinstance(node, ast.Attribute))
        read = {self.code.source(node) for node in uses if isinstance(node.ctx, ast.Load)}
        never_read = self.attributes.keys() - read
        return {
            function: {p.arg for p in parameters(function)}.union(
                name.id for name, _ in self.stores if function in self.code.ancestors(name)
            )
            - names_read(function)
            | never_read
            for function in functions
        }

    @functools.cached_property
    def only_changed(self) -> set[str]:
        """The variables that are read only in statements such as `model.fit(X, y)`."""
        changed = []
        for node in self.code.nodes:
            match node:
                case ast.Expr(ast.Call(ast.Attribute(owner, "fit" | "append"))):
                    changed.append(owner)
        reads = (n for n in self.code.nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Load)
        used = {name.id for name in reads if name not in changed}
        return {node.id for node in changed if isinstance(node, ast.Name)} - used


class Site:
    """One expression or statement. Its methods build an `Edit` from a kind, rank and sentence."""

    def __init__(self, context: Context, node: Any) -> None:
        self.context, self.code, self.facts = context, context.code, context.facts
        self.node, self.parent = node, context.code.parents[node]
        self.fact = self.facts.of(node)

    @functools.cached_property
    def it(self) -> str:
        """The node, quoted for a sentence."""
        return self.code.quote(self.node)

    @functools.cached_property
    def has_fixed_value(self) -> bool:
        """Whether the node is a constant, or a name that is only ever set to one."""
        if not isinstance(self.node, ast.Name):
            return isinstance(self.node, ast.Constant)
        name = self.node.id
        match [self.code.parents[n] for n, _ in self.context.stores if n.id == name]:
            case [ast.Assign(value=ast.Constant())]:
                function = self.code.function_of(self.node)
                return not (function and name in {p.arg for p in parameters(function)})
        return False

    @functools.cached_property
    def names(self) -> dict[str, Fact]:
        """The arguments and variables that have a value here."""
        around = list(self.code.ancestors(self.node))
        found = [p.arg for a in around if isinstance(a, FUNCTIONS) for p in parameters(a)]
        found += [
            name.id
            for name, scope in self.context.stores
            if (scope in around or (scope is None and self.code.is_variable))
            and (name.lineno < self.node.lineno or type(scope) in COMPREHENSIONS)
        ]
        names = {name: self.facts.variable(name) for name in found if name != "_"}
        return names | self.context.attributes if "self" in names else names

    @functools.cached_property
    def unused(self) -> set[str]:
        return self.context.unused.get(self.code.function_of(self.node), set())

    def never_used(self, name: str) -> str:
        """Return a sentence to add if the code never uses this name, and else nothing."""
        return f" `{name}` is never used." if name in self.unused else ""

    def rewrite(
        self, kind: str, rank: float, words: str, form: str, *kept: Any, mark: Any = None
    ) -> Edit:
        """Put `form` in the node's place. Each `{}` in it keeps a part, which others may edit."""
        start, end = self.code.span(self.node)
        texts = f"({form.replace('{}', '({})')})".split("{}") if kept else [f"({form})"]
        cuts = [start, *(cut for part in kept for cut in self.code.span(part)), end]
        orders = [start - end] + [CLOSING + end - start] * len(kept)
        splices = tuple(map(Splice, cuts[::2], cuts[1::2], orders, texts))
        setting = type(self.parent).__name__
        pattern = self.code.text[start:end], setting, form, *map(self.code.source, kept)
        return Edit(kind, rank, words, splices, (mark or self.node,), pattern)

    def wrap(self, kind: str, rank: float, words: str, form: str) -> Edit:
        """Put the node into `form`, in place of its `{}`."""
        return self.rewrite(kind, rank, words, form, self.node)

    def splice(
        self, kind: str, rank: float, words: str, span: Sequence[int], text: str, mark: Any = None
    ) -> Edit:
        """Put `text` in place of a stretch of the code, just as it is."""
        pattern = self.code.text[span[0] : span[1]] or words, text
        splices = (Splice(span[0], span[1], 0, text),)
        return Edit(kind, rank, words, splices, (mark or self.node,), pattern)

    def swap(self, kind: str, rank: float, words: str, one: Any, other: Any) -> Edit:
        """Exchange two nodes."""

        def moved(node: Any) -> str:
            text = self.code.source(node)
            return text if isinstance(node, ast.Slice | ast.Starred) else f"({text})"

        pairs = (one, other), (other, one)
        splices = tuple(Splice(*self.code.span(a), 0, moved(b)) for a, b in pairs)
        pattern = "swap", self.code.source(one), self.code.source(other)
        return Edit(kind, rank, words, splices, (one, other), pattern)

    def between(self, left: Any, right: Any) -> tuple[int, int]:
        """Return the span of the operator between two nodes."""
        start = self.code.span(left)[1]
        gap = self.code.text[start : self.code.span(right)[0]]
        start += len(gap) - len(gap.lstrip("() "))
        return start, start + len(gap.strip("() "))

    def without(self, items: Sequence[Any], item: Any) -> tuple[int, int]:
        """Return the span to delete in order to take one item out of several, with its comma."""
        spans = sorted(map(self.code.span, items))
        index = spans.index(self.code.span(item))
        if index:
            return spans[index - 1][1], spans[index][1]
        return spans[0][0], spans[1][0] if len(spans) > 1 else spans[0][1]
