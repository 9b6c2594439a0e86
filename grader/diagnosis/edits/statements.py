"""Edits to whole statements: indented, moved, returned or stored."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from grader.diagnosis.code import Edit, Splice, called_name, names_read
from grader.diagnosis.edits.operators import CONFUSED, SYMBOLS
from grader.diagnosis.edits.site import Site

_LOOPS = (ast.For, ast.While)
_BLOCKS = (*_LOOPS, ast.If, ast.With)
_INDENT = "    "
LEFT_IN = "the stub's `raise NotImplementedError()` is still here. Delete this line."


def edits(site: Site) -> Iterator[Edit]:
    node = site.node
    if not isinstance(node, ast.stmt) or isinstance(site.parent, ast.Module):
        return
    if isinstance(node, _BLOCKS):
        yield from _indentation(site)
        yield from _keywords(site)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield from _moves(site)
        yield from _assignments(site)
    yield from _returns(site)
    span = site.code.span(node)
    if isinstance(node, ast.Raise) and "NotImplementedError" in site.code.source(node):
        yield site.splice("stub", 0, LEFT_IN, span, "pass")
    elif isinstance(node, ast.Break | ast.Continue | ast.Pass):
        for other in ("break", "continue", "pass"):
            yield site.splice("condition", 3, f"{site.it} is not what the loop needs.", span, other)


def subject(statement: ast.stmt) -> str:
    """Name a statement for a sentence, as in "this `return`"."""
    keyword = {ast.Return: "`return`", ast.If: "`if`", ast.Break: "`break`", ast.For: "loop"}
    return f"this {keyword.get(type(statement), 'statement')}"


def _block_name(block: ast.stmt) -> str:
    return "loop" if isinstance(block, _LOOPS) else f"`{type(block).__name__.lower()}`"


def _siblings(site: Site) -> tuple[list[Any], int]:
    """Return the block that holds the statement, and its index there."""
    blocks = (getattr(site.parent, name, []) for name in ("body", "orelse", "finalbody"))
    block = next(block for block in blocks if site.node in block)
    return block, block.index(site.node)


def _shifted(site: Site, first: int, last: int, levels: int) -> tuple[Splice, ...]:
    """Return the splices that indent these lines by some levels, or unindent them."""
    starts = site.code.line_starts[first - 1 : last]
    if levels > 0:
        return tuple(Splice(start, start, 0, _INDENT * levels) for start in starts)
    return tuple(Splice(start, start - len(_INDENT) * levels, 0, "") for start in starts)


def _indentation(site: Site) -> Iterator[Edit]:
    """Move statements into or out of a block, or swap two nested loops."""
    node, name = site.node, _block_name(site.node)
    body = getattr(node, "orelse", None) or node.body
    for first in body[1:][-3:]:
        words = f"{subject(first)} is inside the {name}"
        if isinstance(node, _LOOPS):
            ends = isinstance(body[-1], ast.Return) and first is body[-1]
            words += ", so the first pass ends it" if ends else ", so it runs on every pass"
        for levels in range(1, node.col_offset // len(_INDENT) + 1):
            splices = _shifted(site, first.lineno, node.end_lineno, -levels)
            rank = 1 + (first is not body[-1]) + (levels > 1) / 2
            yield Edit("indentation", rank, f"{words}.", splices, (first,))
    last = body[-1]
    has_else = isinstance(node, _LOOPS) and isinstance(last, ast.If) and last.orelse
    if has_else and isinstance(last.orelse[-1], ast.Return):
        words = "this `else` branch decides inside the loop, before all has been looked at."
        splices = _shifted(site, last.orelse[0].lineno - 1, last.end_lineno or 0, -1)
        yield Edit("indentation", 2, words, splices, (last.orelse[0],))
    block, index = _siblings(site)
    for last in block[index + 1 : index + 3]:
        first = block[index + 1]
        words = f"{subject(first)} is outside the {name} above it"
        words += ", so it runs only once that has ended." if isinstance(node, _LOOPS) else "."
        splices = _shifted(site, first.lineno, last.end_lineno, 1)
        yield Edit("indentation", 2 + (last is not first), words, splices, (first,))
    if isinstance(node, ast.For) and isinstance(inner := node.body[0], ast.For):
        words = "the two loops are nested the wrong way round."
        targets = site.swap("order", 3, words, node.target, inner.target)
        ranges = site.swap("order", 3, words, node.iter, inner.iter)
        yield Edit("order", 3, words, targets.splices + ranges.splices, ranges.marks)


def _keywords(site: Site) -> Iterator[Edit]:
    """Change an `if` to `elif` or `while`, or the reverse."""
    if not isinstance(site.node, ast.If):
        return
    start = site.code.span(site.node)[0]
    if site.code.text.startswith("elif", start):
        words = "this `elif` is skipped whenever the branch before it is taken."
        # Branches that only record something were likely meant to be independent.
        rank = 1.5 if isinstance(site.parent.body[-1], ast.Expr | ast.If) else 3
        yield site.splice("condition", rank, words, (start, start + 4), "if")
        return
    words = "this `if` is tested even when the branch before it was taken."
    yield site.splice("condition", 3, words, (start, start + 2), "elif")
    words = "this `if` acts only once, where it may have to repeat."
    yield site.splice("condition", 5, words, (start, start + 2), "while")


def _moves(site: Site) -> Iterator[Edit]:
    """Move a statement earlier or later, or into or out of a loop."""
    node, code = site.node, site.code
    block, index = _siblings(site)

    def moved(rank: float, words: str, line: int, column: int) -> Edit:
        at, text = code.line_starts[line - 1], " " * column + code.source(node)
        arrival = (
            Splice(at, at, -1, f"{text}\n")
            if at < len(code.text)
            else Splice(at, at, 0, f"\n{text}")
        )
        return Edit(
            "position", rank, words, (Splice(*code.span(node), 0, "pass"), arrival), (node,)
        )

    changed_later = {
        name.id
        for name, _ in site.context.stores
        if node.lineno < name.lineno <= block[-1].end_lineno
    }
    is_stale = bool(changed_later & names_read(node))
    for later in block[index + 1 :]:
        for loop in (n for n in ast.walk(later) if isinstance(n, _LOOPS)):
            if isinstance(node, ast.Assign):
                words = "this is set before a loop, and is not set afresh for each of its passes."
                depends = names_read(node) & {n.id for n, _ in site.context.stores if _in(n, loop)}
                rank = 1.4 if depends or not is_stale else 4.5
                yield moved(rank, words, loop.body[0].lineno, loop.body[0].col_offset)
        if not isinstance(later, ast.Return):
            words = "this statement comes too early, before what it depends on is done."
            yield moved(2.2 if is_stale else 4.4, words, later.end_lineno + 1, node.col_offset)
    for earlier in block[:index][-3:]:
        yield moved(4.3, "this statement comes too late.", earlier.lineno, node.col_offset)
    for loop in code.ancestors(node):
        if isinstance(loop, _LOOPS) and isinstance(node, ast.Assign):
            words = "this is inside the loop, so it starts afresh on every pass."
            yield moved(2.2, words, loop.lineno, loop.col_offset)
    if isinstance(node, ast.AugAssign) and isinstance(site.parent, ast.For):
        words = "this is inside the loop above it, so it is counted again on every pass."
        yield moved(2.2, words, site.parent.lineno, site.parent.col_offset)


def _in(node: Any, block: Any) -> bool:
    return bool(block.lineno < node.lineno <= block.end_lineno)


def _assignments(site: Site) -> Iterator[Edit]:
    """Change how a result is stored: `=` for `+=`, say, or stored at all."""
    match site.node:
        case ast.Assign(targets=[target], value=value):
            span, mark = site.between(target, value), (target, value)
            words = f"`=` replaces {site.code.quote(target)}, and what it held so far is lost."
            if any(isinstance(a, _LOOPS) for a in site.code.ancestors(site.node)):
                for index, other in enumerate(("+=", "*=", "-=")):
                    yield site.splice("accumulation", 1.6 + index, words, span, other, mark)
            if site.facts.of(value).sort == "none":
                words = f"{site.code.quote(value)} works in place and gives None, which is stored."
                yield site.splice(
                    "discarded", 1, words, (site.code.span(target)[0], span[1] + 1), ""
                )
        case ast.AugAssign(target=target, op=op, value=value) if type(op) in SYMBOLS:
            span, mark, symbol = site.between(target, value), (target, value), SYMBOLS[type(op)]
            words = f"`{symbol}=` builds on the old value, where that should be replaced."
            yield site.splice("accumulation", 2, words, span, "=", mark)
            for index, other in enumerate(CONFUSED[symbol]):
                words = f"`{symbol}=` is not the operator needed here."
                kind = "sign" if {symbol, other} == {"+", "-"} else "operator"
                yield site.splice(kind, 1.6 + index, words, span, f"{other}=", mark)
            if site.facts.of(target).sort in ("array", "list") and isinstance(target, ast.Name):
                words = f"`{symbol}=` changes {site.code.quote(target)} itself, in place."
                form = f"= {target.id} {symbol} ({site.code.source(value)})"
                span = span[0], site.code.span(site.node)[1]
                yield site.splice("overwrite", 0.9, words, span, form, mark)
        case ast.Expr(value=value) if called_name(value) != "print":
            start = site.code.span(site.node)[0]
            words = f"the result of {site.code.quote(value)} is not kept."
            for name in site.names:
                rank = 1.5 if name in names_read(value) else 4
                yield site.splice("discarded", rank, words, (start, start), f"{name} = ")
            if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
                pair = value.left, value.comparators[0]
                words = "`==` compares, and stores nothing."
                yield site.splice("operator", 1, words, site.between(*pair), "=", pair)


def _returns(site: Site) -> Iterator[Edit]:
    """Return what is only printed or worked out."""
    node, span = site.node, site.code.span(site.node)
    if isinstance(node, ast.Expr):
        if called_name(node.value) == "print":
            words = "this prints the result, and does not return it."
            for shown in _printed(site, node.value):
                yield site.splice("return", 0.8, words, span, f"return {shown}")
        else:
            words = "this is worked out, but not returned."
            rank = 1.2 if node is _siblings(site)[0][-1] else 3
            yield site.splice("return", rank, words, (span[0], span[0]), "return ")
    if isinstance(node, ast.Return) and called_name(node.value) == "print":
        words = "this returns what `print` gives, which is None."
        for shown in _printed(site, node.value):
            yield site.splice("return", 0.8, words, span, f"return {shown}")
    elif isinstance(node, ast.Return) and isinstance(node.value, ast.expr):
        for name in (name for name in site.names if name in site.unused):
            words = f"this returns only a part of the result.{site.never_used(name)}"
            start, end = site.code.span(node.value)
            yield site.splice("return", 3, words, (end, end), f", {name}")
            yield site.splice("return", 3, words, (start, start), f"{name}, ")
    if isinstance(node, ast.Return) and isinstance(node.value, ast.BinOp | ast.Call):
        for name in sorted(names_read(node) & {n.id for n, _ in site.context.stores}):
            words = f"`{name}` is the result already, and what is done to it here does not belong."
            yield site.splice("extra", 3.4, words, site.code.span(node.value), name, node.value)
    if isinstance(site.parent, ast.FunctionDef) and node is site.parent.body[-1]:
        if isinstance(node, ast.Return) and node.value:
            return
        stored = [n.id for n, scope in site.context.stores if scope is site.parent]
        results = [*dict.fromkeys([*reversed(stored), *site.names]), "False", "True", "-1", "0"]
        results += [f"{a}, {b}" for a in results[:3] for b in results[:3] if a != b]
        words = "the function ends after this without returning its result."
        for result in results:
            line = f"return {result}"
            if isinstance(node, ast.Return):
                yield site.splice("return", 1, "this `return` gives nothing back.", span, line)
            else:
                text = f"\n{' ' * node.col_offset}{line}"
                yield site.splice("return", 1.3, words, (span[1], span[1]), text)


def _printed(site: Site, call: Any) -> Sequence[str]:
    """Return the code of each value that a `print` shows."""
    values = [a for a in call.args if not isinstance(a, ast.Constant | ast.JoinedStr)]
    values += [n.value for n in ast.walk(call) if isinstance(n, ast.FormattedValue)]
    shown = list(map(ast.unparse, values))
    return list(dict.fromkeys([*shown, ", ".join(shown), *map(ast.unparse, call.args)]))
