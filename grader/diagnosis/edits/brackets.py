"""Edits that move brackets: the same operands and operators, grouped in another way."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.diagnosis.code import Edit
from grader.diagnosis.edits.operators import SYMBOLS
from grader.diagnosis.edits.site import Site

_ASSOCIATIVE = {("+", "+"), ("+", "-"), ("*", "*"), ("*", "/"), ("@", "@")}


def edits(site: Site) -> Iterator[Edit]:
    match site.node:
        case ast.BinOp(op=op) if type(op) in SYMBOLS:
            yield from _regrouped(site, SYMBOLS[type(op)])
            yield from _taken_into_a_call(site, SYMBOLS[type(op)])
        case ast.UnaryOp(op=ast.USub(), operand=ast.BinOp() as inner) if _symbol(inner):
            form = f"(-{{}}) {_symbol(inner)} {{}}"
            yield site.rewrite("brackets", 3, _covers("-", site), form, inner.left, inner.right)
        case ast.Call(args=[ast.BinOp() as inner, *_]) if _symbol(inner):
            yield from _taken_out_of_a_call(site, inner)
        case ast.Compare(left=first, comparators=[ast.BinOp() as middle, last]):
            if (symbol := _symbol(middle)) in ("&", "|"):
                one, other = (
                    site.code.text[slice(*site.between(*pair))]
                    for pair in ((first, middle), (middle, last))
                )
                words = f"`{symbol}` is worked out before the comparisons on either side of it."
                form = f"({{}} {one} {{}}) {symbol} ({{}} {other} {{}})"
                yield site.rewrite(
                    "brackets", 1, words, form, first, middle.left, middle.right, last
                )


def _symbol(node: Any) -> str:
    return SYMBOLS.get(type(node.op), "") if isinstance(node, ast.BinOp) else ""


def _covers(symbol: str, site: Site) -> str:
    return f"the `{symbol}` applies to the wrong part of {site.it}. Check the brackets."


def _regrouped(site: Site, outer: str) -> Iterator[Edit]:
    """Change which of two neighbouring operators is worked out first."""
    left, right = site.node.left, site.node.right

    def words(inner: str) -> str:
        if inner == outer:
            return _covers(outer, site)
        return f"this `{inner}` is worked out before the `{outer}`. Check the brackets."

    if (inner := _symbol(left)) and (inner, outer) not in _ASSOCIATIVE:
        form = f"{{}} {inner} ({{}} {outer} {{}})"
        rank = 1.4 if (inner, outer) == ("/", "*") else 2  # As in `1 / 2 * x`.
        yield site.rewrite("brackets", rank, words(inner), form, left.left, left.right, right)
        if outer in ("**", "/", "*") and inner in ("+", "-", "*", "/"):
            form = f"({{}} {outer} ({site.code.source(right)})) {inner} {{}}"
            yield site.rewrite("brackets", 4, _covers(outer, site), form, left.left, left.right)
    if (inner := _symbol(right)) and (outer, inner) not in _ASSOCIATIVE:
        form = f"({{}} {outer} {{}}) {inner} {{}}"
        yield site.rewrite("brackets", 2, words(inner), form, left, right.left, right.right)
    if (inner := _symbol(left)) in ("**", "*", "/") and outer != inner:
        form = f"({{}} {outer} {{}}) {inner} ({site.code.source(left.right)})"
        words_ = f"`{inner}` and `{outer}` are applied in the wrong order. Check the brackets."
        yield site.rewrite("brackets", 3.5, words_, form, left.left, right)
    if isinstance(left, ast.UnaryOp) and isinstance(left.op, ast.USub) and outer not in "*/@":
        form = f"-({{}} {outer} {{}})"
        yield site.rewrite("brackets", 3, _covers("-", site), form, left.operand, right)


def _around(site: Site, call: ast.Call) -> tuple[str, str, Any] | None:
    """Split a call into its text before and after what it works on, and that thing."""
    if isinstance(call.func, ast.Attribute) and site.facts.of(call.func.value).sort == "array":
        subject = call.func.value
        after = site.code.text[site.code.span(subject)[1] : site.code.span(call)[1]]
        return "", after.lstrip(")"), subject
    if not call.args or isinstance(call.args[0], ast.Starred):
        return None
    rest = "".join(f", {site.code.source(a)}" for a in (*call.args[1:], *call.keywords))
    return f"{site.code.source(call.func)}(", f"{rest})", call.args[0]


def _taken_into_a_call(site: Site, symbol: str) -> Iterator[Edit]:
    """Turn `f(a) + b` into `f(a + b)`."""
    left, right = site.node.left, site.node.right
    for call, other in ((left, right), (right, left)):
        if isinstance(call, ast.Call) and (around := _around(site, call)):
            before, after, subject = around
            kept = (subject, other) if call is left else (other, subject)
            words = (
                f"the `{symbol}` comes after {site.code.quote(call)} is worked out, "
                "which is too late. Check the brackets."
            )
            if "{}" not in before + after:
                form = f"{before}({{}} {symbol} {{}}){after}"
                yield site.rewrite("brackets", 2.3, words, form, *kept)


def _taken_out_of_a_call(site: Site, inner: ast.BinOp) -> Iterator[Edit]:
    """Turn `f(a + b)` into `f(a) + b` or `a + f(b)`."""
    around = _around(site, site.node)
    if around and around[2] is inner and "{}" not in around[0] + around[1]:
        call, symbol = f"{around[0]}{{}}{around[1]}", _symbol(inner)
        words = f"the brackets of {site.code.quote(site.node.func)} take in too much."
        for form in (f"{call} {symbol} {{}}", f"{{}} {symbol} {call}"):
            yield site.rewrite("brackets", 2.8, words, form, inner.left, inner.right)
