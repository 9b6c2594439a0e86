"""Edits that add what was left out: a factor, a term, a power or a step."""

import ast
import re
from collections.abc import Iterator

from grader.diagnosis.code import Edit, called_name, names_read
from grader.diagnosis.edits.site import Site

_PRODUCTS = (ast.Mult, ast.Div, ast.MatMult, ast.USub)
_HALVES, _DOUBLES = re.compile(r"0\.5 \*|\* 0\.5|/ 2\b"), re.compile(r"\b2 \* |[^*]\* 2\b")
_SUMS = (ast.Add, ast.Sub)
_PART = "index", "{it} is the whole, where a part of it is needed."
_TYPE = "type", "{it} is {noun}, which is not the type that is needed here."
_MANY = "step", "{it} holds several values here, where they have to be brought down to one."
_ORDER = "order", "{it} is not in the order that is needed here."
_NEGATIVE = "step", "{it} can be negative, and is used here without allowing for that."
_SHAPE = "shape", "{it} is {noun}, which is not the shape that is needed here."
_STEPS: dict[str, list[tuple[tuple[str, str], float, str]]] = {
    "text": [
        (("step", "{it} is used without regard to letter case."), 3, "{}.lower() | {}.upper()"),
        (("step", "{it} is used with the spaces around it."), 3.5, "{}.strip()"),
        (("step", "{it} is taken letter by letter, and not in words."), 3.5, "{}.split()"),
        (_TYPE, 4, "int({}) | float({}) | list({}) | len({}) | [{}]"),
        (_PART, 4.5, "{}[0] | {}[-1] | {}[1:] | {}[:-1]"),
        (_ORDER, 4.5, "{}[::-1] | sorted({})"),
    ],
    "list": [
        (_TYPE, 3.4, "{np}.array({}) | tuple({}) | set({}) | ''.join({}) | ' '.join({})"),
        (_ORDER, 3.8, "sorted({}) | {}[::-1]"),
        (_MANY, 4.2, "sum({}) | len({}) | max({}) | min({}) | {np}.mean({})"),
        (_PART, 4.5, "{}[0] | {}[-1] | {}[1:] | {}[:-1]"),
        (("overwrite", "{it} is the list itself, and not a copy of it."), 4, "list({})"),
    ],
    "tuple": [(_TYPE, 3.4, "list({}) | {np}.array({})"), (_PART, 3, "{}[0] | {}[1]")],
    "dict": [(_PART, 3, "{}.items() | {}.values()"), (_TYPE, 4, "list({}) | len({})")],
    "set": [(_TYPE, 3, "sorted({}) | list({}) | len({})")],
    "other": [(_TYPE, 5, "list({})")],
    "whole": [(_TYPE, 5.5, "str({}) | float({}) | [{}]"), (_NEGATIVE, 5, "abs({})")],
    "number": [
        (_NEGATIVE, 4, "abs({}) | max({}, 0)"),
        (_TYPE, 5.5, "int({}) | round({}) | str({})"),
    ],
    "array": [
        (_NEGATIVE, 3.6, "abs({}) | {np}.maximum({}, 0)"),
        (_MANY, 4.3, "{}.sum() | {}.mean()"),
        (_MANY, 5, "{}.max() | {}.min()"),
        (_PART, 4.4, "{}[0]"),
    ],
    "vector": [
        (_SHAPE, 2.6, "{}[:, None]"),
        (_SHAPE, 5.2, "{}[None, :] | {np}.diag({})"),
        (_ORDER, 6, "{}[::-1]"),
    ],
    "matrix": [
        (("transpose", "{it} is the wrong way round: its rows should be its columns."), 2, "{}.T"),
        (
            ("axis", "{it} still has an axis that has to be summed over."),
            3.8,
            "{}.sum(axis=-1) | {}.sum(axis=0)",
        ),
        (_PART, 4.4, "{}[:, 0] | {}[:, 1] | {np}.diag({})"),
        (_SHAPE, 4.6, "{}.ravel() | {}[:, None] | {}[:, :, None]"),
    ],
    "mask": [(_MANY, 2.5, "{}.all() | {}.any() | {}.sum()")],
    "integers": [
        (
            ("type", "{it} holds whole numbers only, and so loses fractions."),
            2.6,
            "{}.astype(float)",
        )
    ],
}


def edits(site: Site) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred | ast.Lambda):
        return
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or isinstance(parent, ast.Expr):
        return
    if isinstance(getattr(parent, "ctx", None), ast.Store) and parent.value is node:
        return  # Storing into something made from it would only be a way to delete the statement.
    if site.fact.sort == "function" and getattr(parent, "func", None) is not node:
        words = f"{site.it} is named here, but never called."
        for argument in ("", *site.names):
            yield site.wrap("brackets", 1 + bool(argument), words, f"{{}}({argument})")
    if isinstance(node, ast.Constant) and not isinstance(parent, ast.BinOp | ast.Compare):
        return
    if isinstance(parent, ast.Attribute) and parent.attr in ("shape", "size", "T"):
        return
    if getattr(parent, "func", None) is node or (
        isinstance(node, ast.Tuple) and not site.fact.sort
    ):
        return
    if called_name(parent) in ("type", "isinstance"):
        return  # That would only send the value down another branch.
    if not isinstance(node, ast.Constant):
        yield from _steps(site)
    is_module = isinstance(parent, ast.Attribute) and not site.fact.sort
    if site.fact.is_numeric and site.fact.entries != "b" and not is_module:
        yield from _arithmetic(site)


def _steps(site: Site) -> Iterator[Edit]:
    """Put the value through one more step, chosen by its type."""
    fact, numpy = site.fact, site.facts.modules.get("numpy")
    groups = [fact.sort]
    if fact.sort == "array":
        groups = [
            "mask" if fact.entries == "b" else "array",
            "matrix" if fact.axes > 1 else "vector",
        ]
        if fact.entries == "b" and called_name(site.parent) in ("any", "all"):
            groups.remove("mask")  # It is brought down to one value already.
        if fact.entries == "i":
            groups.append("integers")
    for (kind, words), rank, forms in (step for g in groups for step in _STEPS.get(g, ())):
        words = words.format(it=site.it, noun=fact.noun)
        for form in forms.split(" | "):
            if numpy or "{np}" not in form:
                yield site.wrap(kind, rank, words, form.replace("{np}", numpy or ""))
    if fact.axes == 2 and 1 in fact.shape and fact.size > 1:
        yield site.wrap(
            "shape", 1.9, f"{site.it} is {fact.noun}, and not a flat one.", "{}.ravel()"
        )
    if site.context.overwrites and fact.sort == "array":
        words = f"{site.it} is the caller's own array, and not a copy of it."
        yield site.wrap("overwrite", 1, words, "{}.astype(float)")
    if getattr(site.parent, "iter", None) is site.node and called_name(site.node) != "range":
        words = f"a loop over {site.it} does not give the values that its body needs."
        for form in ("range({})", "range(len({}))", "enumerate({})"):
            yield site.wrap("type", 3, words, form)
    for name, other in site.names.items() if fact.shape and fact.sort != "dict" else ():
        if other.sort == "whole" or (other.entries in ("b", "i") and other.axes == 1):
            words = _PART[1].format(it=site.it) + site.never_used(name)
            yield site.wrap("index", 2.5 if name in site.unused else 4, words, f"{{}}[{name}]")
        if other.axes > fact.axes > 0 and other.size == fact.size:
            words = _SHAPE[1].format(it=site.it, noun=fact.noun)
            yield site.wrap("shape", 1.2, words, f"{{}}.reshape({name}.shape)")


def _arithmetic(site: Site) -> Iterator[Edit]:
    """Add a power, a factor or a term. Each product and each sum is tried only once."""
    parent, it, sort = site.parent, site.it, site.fact.sort
    operator = getattr(parent, "op", None) if isinstance(parent, ast.expr) else None
    holder = site.code.parents[parent] if isinstance(parent, ast.Tuple) else parent
    is_index = isinstance(holder, ast.Slice) or getattr(holder, "slice", None) in (
        site.node,
        parent,
    )
    is_count = is_index or called_name(parent) == "range"
    is_constant = isinstance(site.node, ast.Constant)
    # Shifting a compared value by one only stands in for `<` against `<=`.
    is_compared = isinstance(parent, ast.Compare) and called_name(site.node) != "len"
    if (
        ((sort == "whole" and not is_compared) or is_count)
        and not (is_constant or isinstance(getattr(site.node, "operand", None), ast.Constant))
        and not isinstance(operator, _SUMS)
    ):
        for form in ("{} + 1", "{} - 1"):
            yield site.wrap("off_by_one", 2 if is_count else 3.3, f"{it} is off by one.", form)
    in_range = any(called_name(ancestor) == "range" for ancestor in site.code.ancestors(site.node))
    if is_count or in_range or called_name(parent) == "len":
        return
    if not site.has_fixed_value:  # Squaring a tiny guard only hides it.
        sympy = site.facts.modules.get("sympy") if sort == "symbol" else None
        yield site.wrap("power", 3, f"a power is missing from {it}.", "{} ** 2")
        root = f"{sympy}.sqrt({{}})" if sympy else "{} ** 0.5"
        yield site.wrap("power", 3.1, f"{it} ends up raised to the wrong power.", root)
    numbers = {name: fact for name, fact in site.names.items() if fact.is_numeric}
    if not isinstance(operator, _PRODUCTS):
        yield from _factors(site, list(numbers))
    if not isinstance(operator, _SUMS + _PRODUCTS):
        words = f"a term is missing from {it}."
        for form in ("{} + 1", "{} - 1", "1 - {}") if not is_constant else ():
            yield site.wrap("term", 5, words, form)
        for name in numbers:
            for symbol in "+-":
                rank = 2.1 if name in site.unused else 6
                yield site.wrap(
                    "term", rank, words + site.never_used(name), f"{{}} {symbol} {name}"
                )
    for name in sorted(numbers.keys() & site.unused) if not is_constant else ():
        words = f"a power is missing from {it}.{site.never_used(name)}"
        yield site.wrap("power", 3.5, words, f"{{}} ** {name}")
    if (numpy := site.facts.modules.get("numpy")) and isinstance(parent, ast.stmt):
        for function in ("exp", "log", "cos", "tanh", "sign"):
            words = f"a function has yet to be applied to {it}."
            yield site.wrap("step", 6.5, words, f"{numpy}.{function}({{}})")


def _factors(site: Site, names: list[str]) -> Iterator[Edit]:
    """Multiply or divide the value by a constant, a variable or a size."""
    words = f"a factor is missing from {site.it}."
    if not isinstance(site.node, ast.Constant):
        # Anywhere along the way would do, but it is a product that a factor is dropped from.
        rank = 2.8 if isinstance(getattr(site.node, "op", None), _PRODUCTS) else 2.9
        yield site.wrap("sign", rank, f"{site.it} has the wrong sign.", "-{}")
        for form, opposite in (("2 * {}", _HALVES), ("{} / 2", _DOUBLES)):
            # It is likelier that the opposite factor, if there is one, does not belong.
            yield site.wrap("factor", rank + bool(opposite.search(site.code.text)), words, form)
        yield site.wrap("factor", 4.7, f"{site.it} is upside down.", "1 / {}")
        root = "2 ** 0.5" if site.fact.sort != "symbol" else ""
        if sympy := site.facts.modules.get("sympy") if not root else None:
            root = f"{sympy}.sqrt(2)"
        if root:
            yield site.wrap(
                "factor", 4.9 if site.fact.sort == "symbol" else 7, words, f"{root} * {{}}"
            )
    present = names_read(site.node)
    for name in names:
        # A factor that is there already would more likely be cancelled than be needed twice.
        rank = 2 if name in site.unused else 6.4 if name in present else 5.1
        yield site.wrap("factor", rank, words + site.never_used(name), f"{{}} * {name}")
        yield site.wrap("factor", rank + 0.7, words + site.never_used(name), f"{{}} / {name}")
    counters = [name for name in names if site.names[name].sort == "whole"]
    for name in (name for name in names if name in site.unused and site.names[name].shape):
        for index in counters:
            yield site.wrap("factor", 2.3, words + site.never_used(name), f"{{}} * {name}[{index}]")
    for name, fact in site.names.items() if isinstance(site.parent, ast.stmt) else ():
        for size in fact.size_expressions(name):
            yield site.wrap("factor", 6.2, words, f"{{}} / {size}")
            yield site.wrap("factor", 7, words, f"{{}} * {size}")
