"""Edits to operators: another one, or its operands the other way round."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from grader.diagnosis.code import Edit, Splice, bracketed, called_name
from grader.diagnosis.edits.site import Site

SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
}
# The likeliest comes first.
CONFUSED = {
    "+": ["-", "*"],
    "-": ["+", "*", "/"],
    "*": ["@", "/", "**", "+", "-"],
    "/": ["*", "//", "-", "%"],
    "//": ["/", "%"],
    "%": ["//", "/"],
    "**": ["*"],
    "@": ["*"],
    "^": ["**"],
    "&": ["|"],
    "|": ["&"],
}
_COMPARISONS = {
    "<": ["<=", ">", ">=", "==", "!="],
    "<=": ["<", ">=", ">", "=="],
    ">": [">=", "<", "<=", "==", "!="],
    ">=": [">", "<=", "<", "=="],
    "==": ["!=", "<=", ">=", "<", ">", "in"],
    "!=": ["==", "<", ">"],
    "is": ["==", "is not"],
    "is not": ["!=", "is"],
    "in": ["not in", "=="],
    "not in": ["in", "!="],
}
_SHAREABLE = (["list"], ["array"], ["set"])
CARET = "`^` is not a power in Python, which writes a power with two stars."
_EXPLAINED = {
    ("^", "**"): CARET,
    ("*", "@"): "`*` multiplies entry by entry, which is not the product that is needed here.",
    ("@", "*"): "`@` is the matrix product, which sums. That is not the product needed here.",
    ("//", "/"): "`//` rounds down to a whole number, which loses the fraction.",
    ("/", "//"): "`/` gives a decimal number, where a whole one is needed.",
    ("+", "-"): "this `+` gives what follows it the wrong sign.",
    ("-", "+"): "this `-` gives what follows it the wrong sign.",
}


def edits(site: Site) -> Iterator[Edit]:
    match site.node:
        case ast.BinOp(op=op) if type(op) in SYMBOLS:
            yield from _arithmetic(site, SYMBOLS[type(op)])
        case ast.Compare():
            yield from _comparisons(site)
        case ast.BoolOp():
            yield from _logic(site)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield site.rewrite("sign", 1.5, f"{site.it} has the wrong sign.", "{}", operand)
        case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
            yield site.rewrite("condition", 2, f"{site.it} is the wrong way round.", "{}", operand)
        case ast.IfExp(body=body, orelse=other):
            yield site.swap(
                "condition", 3, "the two branches are the wrong way round.", body, other
            )
    if getattr(site.parent, "test", None) is site.node:
        words = f"the condition {site.it} is the wrong way round."
        yield site.wrap("condition", 3.5, words, "not {}")


def _arithmetic(site: Site, symbol: str) -> Iterator[Edit]:
    left, right = site.node.left, site.node.right
    facts = site.facts.of(left), site.facts.of(right)
    arrays = all(fact.sort in ("array", "") for fact in facts)
    span, mark = site.between(left, right), (left, right)
    brackets = _brackets_as_written(site)
    for index, other in enumerate(o for o in CONFUSED[symbol] if o != "@" or arrays):
        words = _EXPLAINED.get((symbol, other), f"`{symbol}` is not the operator needed here.")
        kind = "sign" if {symbol, other} == {"+", "-"} else "operator"
        rank = 0 if symbol == "^" else 1.5 + index
        if other == "*" and getattr(left, "value", None) == 1:
            rank += 2  # Nobody means `1 * x`.
        if other == "@" and _is_summed(site):
            rank += 2  # It would only switch the sum off.
        edit = site.splice(kind, rank, words, span, other, mark)
        yield replace(edit, splices=edit.splices + brackets) if brackets else edit
    for rows, count in ((left, right), (right, left)) if symbol == "*" else ():
        if isinstance(rows, ast.List) and [site.facts.of(r).sort for r in rows.elts] in _SHAREABLE:
            words = "`*` repeats one and the same object, so a change to one shows in all of them."
            comprehension = f"[{site.code.source(rows.elts[0])} for _ in range({{}})]"
            yield site.rewrite("shared", 0.8, words, comprehension, count)
    numpy = site.facts.modules.get("numpy")
    if numpy and symbol in "*@+-" and all(fact.axes == 1 for fact in facts):
        outer = {"+": "add", "-": "subtract"}.get(symbol, "multiply")
        words = f"`{symbol}` takes these two vectors entry by entry, but every pair is needed."
        form = f"{numpy}.{outer}.outer({{}}, {{}})"
        yield site.rewrite("shape", 3, words, form, left, right, mark=mark)
    if symbol not in "*+&|" or not all(fact.is_numeric for fact in facts):
        words = f"the two sides of `{symbol}` are the wrong way round."
        yield site.swap("sign" if symbol == "-" else "order", 2.7, words, left, right)


def _is_summed(site: Site) -> bool:
    """Say whether this is a vector within a call such as `np.sum`."""
    calls = map(called_name, site.code.ancestors(site.node))
    return site.fact.axes == 1 and any(name in ("sum", "mean") for name in calls)


def _brackets_as_written(site: Site) -> tuple[Splice, ...]:
    """Restore the student's brackets around an operator, since they decide a new one's reach."""
    nodes = [site.node] if isinstance(site.parent, ast.BinOp | ast.UnaryOp) else []
    for side, inwards in (("left", "right"), ("right", "left")):
        node = getattr(site.node, side)
        while isinstance(node, ast.BinOp | ast.UnaryOp):
            nodes.append(node)
            node = getattr(node, inwards if isinstance(node, ast.BinOp) else "operand")
    spans = (site.code.span(node) for node in nodes if site.code.was_bracketed(node))
    return tuple(splice for span in spans for splice in bracketed(*span))


def _comparisons(site: Site) -> Iterator[Edit]:
    sides = [site.node.left, *site.node.comparators]
    if len(sides) == 3 and site.facts.of(sides[1]).sort == "array":
        one, other = (site.code.text[slice(*site.between(*sides[i : i + 2]))] for i in (0, 1))
        form = f"({{}} {one} {{}}) & (({site.code.source(sides[1])}) {other} {{}})"
        words = "a chained comparison works on single numbers, and not on arrays."
        yield site.rewrite("operator", 1, words, form, *sides)
    for left, right in zip(sides, sides[1:], strict=False):
        span = site.between(left, right)
        symbol = site.code.text[slice(*span)]
        for index, other in enumerate(_COMPARISONS.get(symbol, ())):
            words = f"`{symbol}` is not the comparison that is needed here."
            if symbol[0] in "<>" and symbol[0] == other[0]:
                words = f"`{symbol}` gives the wrong answer when its two sides are equal."
            yield site.splice("comparison", 1.5 + index / 2, words, span, other, (left, right))


def _logic(site: Site) -> Iterator[Edit]:
    values = site.node.values
    symbol, other = ("and", "or") if isinstance(site.node.op, ast.And) else ("or", "and")
    rest = f" {other} ".join(["{}"] * len(values))
    words = f"`{symbol}` joins these conditions in the wrong way."
    yield site.rewrite("condition", 2, words, rest, *values, mark=tuple(values[:2]))
    if site.facts.of(values[0]).sort == "array":
        words = f"`{symbol}` needs a single True or False, and cannot join arrays entry by entry."
        form = (" & " if symbol == "and" else " | ").join(["{}"] * len(values))
        yield site.rewrite("operator", 1, words, form, *values, mark=tuple(values[:2]))
