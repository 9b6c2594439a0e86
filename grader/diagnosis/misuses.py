"""Find misuses of Python that the failing run met, such as storing what `sort` returns.

Each sentence states only what the code does, so it is true whatever else is wrong. To add a
misuse, write a function that is given each node that ran, and list it in `_FINDERS`.
"""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from grader.diagnosis import paths
from grader.diagnosis.code import Code, Finding, called_name, names_read, parameters
from grader.diagnosis.facts import Facts
from grader.diagnosis.recorder import items_of

_CONTAINERS = ("list", "dict", "set", "array")
_MAKE_A_NEW_VALUE = {
    *("sorted", "reversed", "list", "tuple", "set", "abs", "round"),
    *("lower", "upper", "strip", "replace", "split", "join"),
    *("maximum", "minimum", "clip", "reshape", "ravel", "flatten", "astype", "transpose"),
    *("sqrt", "exp", "dropna", "fillna", "drop", "sort_values", "rename"),
}


def find_misuses(code: Code, facts: Facts) -> list[Finding]:
    """Return the misuses in the lines that ran, at most one of each kind."""
    nodes = [n for n in code.nodes if isinstance(n, ast.expr | ast.stmt) and facts.ran(n)]
    found = (next(filter(None, (find(code, facts, n) for n in nodes)), None) for find in _FINDERS)
    return [finding for finding in found if finding]


def _uses_none(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `xs = xs.sort()`, `return xs.append(x)` and the like."""
    if not isinstance(node, ast.Call) or facts.of(node).sort != "none":
        return None
    parent, name = code.parents[node], called_name(node)
    if isinstance(parent, ast.Expr | ast.ListComp | ast.IfExp | ast.Lambda | ast.BoolOp):
        return None
    owner = getattr(node.func, "value", None)
    is_in_place = name in paths.IN_PLACE_METHODS and facts.of(owner).sort in (*_CONTAINERS, "none")
    if not (is_in_place or any(keyword.arg == "inplace" for keyword in node.keywords)):
        return None
    match parent:
        case ast.Return():
            result = "so that None is what is returned"
        case ast.Assign(targets=[ast.Name(id=target)]):
            if target not in names_read(code.function_of(node) or code.tree):
                return None
            result = f"so `{target}` becomes None"
        case _:
            result = "and that None is then used as a value"
    words = f"`{name}` changes {code.quote(owner)} itself and gives back None, {result}."
    return Finding("in_place_none", words, (node,))


def _never_called(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `xs.pop` or `ys = xs.copy`, without the round brackets."""
    if not isinstance(node, ast.Attribute) or facts.of(node).sort != "function":
        return None
    parent, failure = code.parents[node], facts.failure
    is_blamed = bool(failure and facts.of(node).type_name in failure.message)
    is_stored = isinstance(parent, ast.Assign | ast.BinOp | ast.Compare) and is_blamed
    if facts.of(node.value).sort not in (*_CONTAINERS, "text") or not (
        is_stored or isinstance(parent, ast.Expr | ast.Return)
    ):
        return None
    words = f"{code.quote(node)} only names the method. Without round brackets it is not called."
    return Finding("never_called", words, (node,))


def _result_dropped(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `sorted(xs)` or `x == 0` as a statement of its own."""
    if not isinstance(node, ast.Expr) or facts.of(node.value).sort in ("", "none"):
        return None
    value, function = node.value, code.function_of(node)
    if not function or node is function.body[-1]:
        return None  # There, it is a `return` that is missing.
    if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
        return Finding("result_dropped", "`==` compares, and stores nothing.", (value,))
    makes_a_value = called_name(value) in _MAKE_A_NEW_VALUE and not any(
        keyword.arg in ("out", "inplace") for keyword in getattr(value, "keywords", ())
    )
    if not (makes_a_value or isinstance(value, ast.BinOp)):
        return None
    words = (
        f"{code.quote(value)} makes a new value and changes nothing, and that value is not kept."
    )
    return Finding("result_dropped", words, (value,))


def _one_pass_only(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find a loop that every path through its body leaves at once."""
    if not isinstance(node, ast.For) or any(isinstance(n, ast.Continue) for n in code.within(node)):
        return None
    exits, loop = _exits(node.body), facts.loop(node)
    if not exits or not loop or loop.passes != 1 or facts.of(items_of(node)).shape[:1] <= (1,):
        return None
    if len(exits) == 1:
        keyword = type(exits[0]).__name__.lower()
        words = f"this `{keyword}` is inside the loop, so the first pass ends it."
    else:
        words = "every branch inside the loop leaves it, so it never gets past its first pass."
    return Finding("one_pass_only", words, tuple(exits))


def _exits(block: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Return the `return` and `break` statements that end a block, if no path gets past them."""
    for statement in block:
        if isinstance(statement, ast.Return | ast.Break):
            return [statement]
        if isinstance(statement, ast.If):
            taken, not_taken = _exits(statement.body), _exits(statement.orelse)
            if taken and not_taken:
                return taken + not_taken
    return []


def _resized_in_its_loop(code: Code, facts: Facts, node: Any) -> Finding | None:
    loop = facts.loop(node) if isinstance(node, ast.For) else None
    if not loop or not loop.resized_by:
        return None
    name = code.quote(items_of(node))
    if loop.resized_by < 0:
        words = f"items are taken out of {name} while this loop goes through it, so it skips some."
    else:
        words = f"items are added to {name} while this loop goes through it, so it meets them too."
    return Finding("resized_in_loop", words, (items_of(node),), is_complete=False)


def _loop_hides_argument(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find a loop variable that has the name of an argument which was not used before."""
    function = code.function_of(node) if isinstance(node, ast.For) else None
    if not function or not facts.ran(node.body[0]):
        return None
    earlier = [n for n in code.within(function) if getattr(n, "lineno", 0) <= node.lineno]
    used = {n.id for n in earlier if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    unused = {parameter.arg for parameter in parameters(function)} - used
    for target in ast.walk(node.target):
        if isinstance(target, ast.Name) and target.id in unused:
            words = f"the loop's variable `{target.id}` replaces the argument of that name."
            return Finding("argument_replaced", words, (target,))
    return None


def _item_as_position(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `xs[x]` within `for x in xs`."""
    if not isinstance(node, ast.For) or not isinstance(node.target, ast.Name):
        return None
    if not facts.of(node.iter).is_sequence:
        return None
    item, items = node.target.id, code.source(node.iter)
    for use in code.within(node):
        match use:
            case (
                ast.Subscript(value=whole, slice=index)
                | ast.Call(func=ast.Attribute(value=whole, attr="pop"), args=[index])
            ):
                parts = [index, *ast.iter_child_nodes(index)]
                is_index = any(isinstance(part, ast.Name) and part.id == item for part in parts)
                is_plain = isinstance(index, ast.Name | ast.Slice | ast.BinOp)
                if is_index and is_plain and code.source(whole) == items and facts.ran(whole):
                    words = (
                        f"`{item}` is an item of `{items}`, and is used here as a position in it."
                    )
                    return Finding("item_as_position", words, (use,))
    return None


def _always_a_member(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `if x in xs` within `for x in xs`."""
    match node:
        case ast.Compare(left=ast.Name(id=item), ops=[ast.In() | ast.NotIn()], comparators=[items]):
            fact, is_in = facts.of(node), isinstance(node.ops[0], ast.In)
            is_whole_test = getattr(code.parents[node], "test", None) is node
            if not is_whole_test or fact.times_true != (fact.times if is_in else 0):
                return None
            for loop in (a for a in code.ancestors(node) if isinstance(a, ast.For)):
                if (code.source(loop.target), code.source(loop.iter)) == (item, code.source(items)):
                    words = (
                        f"`{item}` is taken from {code.quote(items)}, "
                        f"so {code.quote(node)} is {'always' if is_in else 'never'} true."
                    )
                    return Finding("fixed_condition", words, (node,))
    return None


def _never_equal(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `==` between a list and a tuple that hold the same items, or a list and a number."""
    match node:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
            one, other = facts.of(left), facts.of(right)
        case _:
            return None
    sorts, parent = {one.sort, other.sort}, code.parents[node]
    if sorts == {"list", "tuple"} and one.is_empty and other.is_empty:
        tests = (n for n in code.nodes if isinstance(n, ast.Compare) and n is not node)
        if any(paths.tests_for_empty(test, names_read(left)) and facts.ran(test) for test in tests):
            return None  # The other type is allowed for.
        beside = parent.values if isinstance(getattr(parent, "op", None), ast.Or) else []
        if any(isinstance(value, ast.Compare) for value in beside if value is not node):
            return None
        words = (
            f"{code.quote(left)} is {one.noun} here, and a {one.sort} never equals a {other.sort}, "
            f"so {code.quote(node)} does not catch this case."
        )
        return Finding("never_equal", words, (node,))
    if "whole" in sorts and sorts & {"list", "tuple", "text"}:
        words = (
            f"{code.quote(left)} is {one.noun} and {code.quote(right)} is {other.noun}, "
            "so the two are never equal."
        )
        return Finding("never_equal", words.replace("an empty", "a"), (node,))
    return None


def _misread_condition(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `x == 1 or 2`, and `x in xs == True`."""
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn(), ast.Eq()], comparators=[items, truth]) if (
            isinstance(truth, ast.Constant)
        ):
            words = (
                f"Python reads this as two comparisons. The second compares {code.quote(items)} "
                f"itself with {code.quote(truth)}, so the whole is never true."
            )
            return Finding("misread_condition", words, (node,))
        case ast.BoolOp(values=[ast.Compare(ops=[ast.Eq() | ast.NotEq()]), last]) if isinstance(
            last, ast.Constant | ast.List | ast.Tuple
        ) and facts.ran(last):
            words = (
                f"{code.quote(last)} stands by itself here, and is not compared with anything. "
                "Each side needs a whole comparison."
            )
            return Finding("misread_condition", words, (last,))
    return None


def _fitted_twice(code: Code, facts: Facts, node: Any) -> Finding | None:
    """Find `scaler.fit_transform(train)` followed by `scaler.fit_transform(test)`."""
    if called_name(node) != "fit_transform":
        return None
    for other in code.within(code.function_of(node) or code.tree):
        is_again = called_name(other) == "fit_transform" and other.lineno > node.lineno
        if is_again and facts.ran(other) and code.source(other.func) == code.source(node.func):
            words = (
                "`fit_transform` is called twice, and fits afresh each time. So the two results "
                "are not in the same columns or on the same scale."
            )
            return Finding("fitted_twice", words, (node, other), is_complete=False)
    return None


_FINDERS: list[Callable[[Code, Facts, Any], Finding | None]] = [
    _uses_none,
    _never_called,
    _one_pass_only,
    _loop_hides_argument,
    _misread_condition,
    _always_a_member,
    _item_as_position,
    _result_dropped,
    _resized_in_its_loop,
    _never_equal,
    _fitted_twice,
]
