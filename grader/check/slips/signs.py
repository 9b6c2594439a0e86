"""Causes that show in the code itself, for an answer that no edit mends."""

import ast

from grader.check.slips.code import Code, names_read, parameters
from grader.check.slips.errors import Finding
from grader.check.slips.facts import Facts
from grader.check.text import listed

_DATA = ("array", "list", "whole", "number")


def unused_arguments(code: Code, facts: Facts) -> Finding | None:
    """And the notebook's variables, if it reads any in their place."""
    if not code.answer or {"locals", "vars"} & set(code.reads):
        return None
    read = names_read(code.answer)
    # An object, such as the Axes to draw on, may be reached in another way.
    unused = [
        p
        for p in parameters(code.answer)
        if p.arg not in read and facts.variable(p.arg).sort != "other"
    ]
    if not unused:
        return None
    names = listed([f"`{parameter.arg}`" for parameter in unused])
    words = f"the arguments {names} are" if unused[1:] else f"the argument {names} is"
    words += " never used"
    own = code.bound | {
        n.id for n in code.nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
    }
    outside = [
        node
        for node in code.nodes
        if isinstance(node, ast.Name) and node.id not in own and facts.of(node).sort in _DATA
    ]
    if not outside:
        return Finding("unused_argument", f"{words}.", tuple(unused))
    names = listed([f"`{name}`" for name in dict.fromkeys(node.id for node in outside)])
    return Finding(
        "notebook_variable", f"this reads the notebook's {names}, and {words}.", (*outside,)
    )


def no_return(code: Code) -> Finding | None:
    if not isinstance(code.answer, ast.FunctionDef):
        return None
    if any(isinstance(node, ast.Return) and node.value for node in ast.walk(code.answer)):
        return None
    words = "the function ends here without a `return`, so it gives None."
    return Finding("no_return", words, (code.answer.body[-1],))
