"""Put into words which way a run went: why a statement was not reached, and what values it met."""

import ast
from typing import Any

from grader.common.text import listed
from grader.diagnosis.code import Code, called_name, names_read
from grader.diagnosis.facts import Facts

IN_PLACE_METHODS = {
    *("append", "extend", "insert", "remove", "sort", "reverse"),
    *("clear", "add", "discard", "update", "fill"),
}
"""These change an object and return None."""
CHANGING_METHODS = IN_PLACE_METHODS | {"pop", "popitem", "popleft", "appendleft", "setdefault"}


def why_not_run(code: Code, facts: Facts, statement: ast.stmt) -> str:
    """Return a clause on what kept the run from a statement, or nothing if that is not plain."""
    inner = statement
    for block in code.ancestors(statement):
        if isinstance(block, ast.For | ast.While) and (loop := facts.loop(block)):
            if loop.finished and not loop.passes and not facts.ran(block.body[0]):
                return never_runs(code, facts, block)
            return ""
        if isinstance(block, ast.If) and facts.ran(block.test):
            if facts.ran(block.body[0] if inner in block.body else block.orelse[0]):
                return ""
            return _one_sided(code, facts, block.test, was_true=inner not in block.body)
        inner = block
    return ""


def never_runs(code: Code, facts: Facts, loop: ast.For | ast.While) -> str:
    """Return a clause on why a loop made no pass."""
    ending = f"so the loop on line {code.line_of(loop)} never runs"
    if isinstance(loop, ast.While):
        return f"{code.quote(loop.test)} is false from the start, {ending}"
    names = (node for node in ast.walk(loop.iter) if isinstance(node, ast.Name))
    if empty := next((name for name in names if facts.of(name).is_empty), None):
        return f"`{empty.id}` is empty, {ending}"
    return f"{code.quote(loop.iter)} has no items, {ending}"


def _one_sided(code: Code, facts: Facts, test: ast.expr, was_true: bool) -> str:
    subject = f"{condition(code, test)} on line {code.line_of(test)}"
    if facts.of(test).times > 1:
        return f"{subject} is {'always' if was_true else 'never'} true"
    return f"{subject} is {'true' if was_true else 'false'}"


def condition(code: Code, test: ast.expr) -> str:
    quoted = code.quote(test)
    return quoted if quoted.startswith("`") else "the condition"


def values_in(code: Code, facts: Facts, expression: ast.expr) -> str:
    """Return the last values of an expression's variables: "`x` is 5 and `xs[i]` is 7"."""
    found: dict[str, str] = {}
    pending: list[Any] = [expression]
    while pending:
        node = pending.pop(0)
        fact = facts.of(node)
        if isinstance(node, ast.Name | ast.Subscript | ast.Call) and fact.shown:
            if not fact.is_sequence or fact.sort == "text":
                found[code.quote(node)] = fact.shown
        else:
            pending += ast.iter_child_nodes(node)
    parts = [f"{name} is {shown}" for name, shown in found.items() if name.startswith("`")]
    return listed(parts[:3])


def tests_for_empty(test: ast.expr, names: frozenset[str]) -> bool:
    """Say whether a condition asks if one of these variables is empty."""
    for node in ast.walk(test):
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=ast.Name(id=name)) if name in names:
                return True
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                is_length = called_name(left) == "len" and ast.unparse(right) == "0"
                is_literal = ast.unparse(right) in ("[]", "()", "''", "{}")
                if (is_length or is_literal) and names_read(left) & names:
                    return True
    return False


def setters(code: Code, name: ast.Name) -> list[Any]:
    """Return the statements of a variable's function that set it or change it in place."""
    function = code.function_of(name)
    found = []
    for node in code.within(function) if function else ():
        if isinstance(node, ast.Name) and node.id == name.id and is_changed(code, node):
            found.append(code.statement_of(node))
    return list(dict.fromkeys(found))


def is_changed(code: Code, node: ast.expr) -> bool:
    """Say whether this use of a variable sets it, stores into it or calls a changing method."""
    parent = code.parents[node]
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return True
    if isinstance(parent, ast.Attribute) and parent.attr in CHANGING_METHODS:
        return True
    is_part = isinstance(parent, ast.Subscript | ast.Attribute) and parent.value is node
    return is_part and is_changed(code, parent)
