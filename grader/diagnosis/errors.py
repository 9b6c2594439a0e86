"""Say what an exception means, by the student's own names and the values that they had.

To explain another exception, write a function that takes an `_Error` and returns a sentence, or
nothing if the exception is another one. Then list it in `_READERS`.
"""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.common.text import counted, listed, printable
from grader.diagnosis import paths
from grader.diagnosis.code import Code, Finding, called_name, parameters
from grader.diagnosis.edits.operators import CARET, SYMBOLS
from grader.diagnosis.edits.statements import LEFT_IN
from grader.diagnosis.facts import Fact, Facts, Failure
from grader.diagnosis.recorder import key_of

_SHAPES = (
    "broadcast|mismatch|not aligned|dimension|inconsistent numbers|same size|same shape|reshape"
    "|must be square|must match|did not match|[12]-?[Dd]\\b|number of columns|features, but"
)
_AS_NUMBER = "converted to Python scalars|array element with a sequence|converted to a scalar index"
_ARGUMENTS = "positional argument|keyword argument|multiple values for|takes .* arguments?"
_AS_INTEGER = (
    "indices must be integers|interpreted as an integer|are valid indices|of integer \\(or"
)
_PASSES_OF_AN_ENDLESS_LOOP = 200


def explain_error(code: Code, facts: Facts) -> Finding | None:
    """Explain the exception that ended the watched run. If it is of no known kind, only mark it."""
    failure = facts.failure
    if not failure or not (node := _failing_node(code, failure)):
        return None
    error = _Error(code, facts, failure, node)
    for cause, read, is_complete in _READERS:
        if words := read(error):
            return Finding(f"error_{cause}", words, (error.node,), is_complete)
    return None if failure.kind == "Exhausted" else Finding("", "", (node,), is_complete=False)


def _failing_node(code: Code, failure: Failure) -> Any:
    nodes = [n for n in code.nodes if isinstance(n, ast.expr | ast.stmt)]
    on_line = [node for node in nodes if node.lineno == failure.line]
    exact = [node for node in on_line if key_of(node) == failure.place]
    return exact[-1] if exact else next(iter(on_line), None)


@dataclass
class _Error:
    """An exception and the node that raised it. A reader may move `node` to a better place."""

    code: Code
    facts: Facts
    failure: Failure
    node: Any

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.failure.message))

    def is_a(self, *kinds: str) -> bool:
        return self.failure.kind in kinds

    def quote(self, node: Any) -> str:
        return self.code.quote(node)

    def fact(self, node: Any) -> Fact:
        return self.facts.of(node)

    @property
    def operands(self) -> list[Any]:
        """The values that the failing operation was given."""
        match self.node:
            case ast.Call(func=function, args=args, keywords=keywords):
                inner = (getattr(arg, "elts", None) or [arg] for arg in args)
                found = [getattr(function, "value", None), *(a for part in inner for a in part)]
                found += [keyword.value for keyword in keywords]
            case ast.Subscript(value=array, ctx=ast.Store()) if self.is_a("ValueError"):
                found = [array, getattr(self.code.parents[self.node], "value", None)]
            case ast.Subscript(value=array):
                found = [array, *self.indices]
            case ast.For(iter=values) | ast.ListComp(generators=[ast.comprehension(iter=values)]):
                found = [values]
            case _:
                found = list(ast.iter_child_nodes(self.node))
        return [n for n in found if self.fact(n).sort not in ("", "module")]

    @property
    def indices(self) -> list[ast.expr]:
        """The indices of the failing subscript, with the bounds of each slice."""
        found: list[ast.expr] = []
        for index in getattr(self.node.slice, "elts", None) or [self.node.slice]:
            is_slice = isinstance(index, ast.Slice)
            found += filter(None, (index.lower, index.upper, index.step)) if is_slice else [index]
        return found

    @property
    def arrays(self) -> list[Any]:
        return [node for node in self.operands if self.fact(node).sort == "array"]

    @property
    def culprit(self) -> Any:
        """The last operand whose type the message names."""
        nodes = [self.node, *self.operands]
        named = [n for n in nodes if self.says(f"[.']{re.escape(self.fact(n).type_name)}'")]
        return next((node for node in reversed(named) if self.fact(node).sort), None)

    @property
    def callee(self) -> str:
        return self.quote(self.node.func) if isinstance(self.node, ast.Call) else "this"

    @property
    def symbol(self) -> str:
        """The operator of the failing operation, if it is arithmetic."""
        symbol = SYMBOLS.get(type(getattr(self.node, "op", None)), "")
        return f"{symbol}=" if symbol and isinstance(self.node, ast.AugAssign) else symbol

    def described(self, nodes: list[Any]) -> str:
        named = [node for node in nodes if not isinstance(node, ast.Constant)] or nodes
        return listed([f"{self.quote(n)} is {self.fact(n).noun}" for n in named[:4]])


def _stub(error: _Error) -> str:
    if not (error.is_a("NotImplementedError") and isinstance(error.node, ast.Raise)):
        return ""
    function = error.code.function_of(error.node)
    return LEFT_IN if function and function.body != [error.node] else ""


def _endless(error: _Error) -> str:
    if error.is_a("RecursionError"):
        return "this call leads to itself again and again, and never to a case that ends it."
    around = (error.node, *error.code.ancestors(error.node))
    runs = {n: error.facts.loop(n) for n in around if isinstance(n, ast.While)}
    passes = {node: run.passes for node, run in runs.items() if run}
    if not error.is_a("Exhausted") or max(passes.values(), default=0) < _PASSES_OF_AN_ENDLESS_LOOP:
        return ""
    loop = max(passes, key=passes.__getitem__)
    error.node = loop.test
    words = f"this loop goes on and on: {paths.condition(error.code, loop.test)} stays true"
    for name in (node for node in ast.walk(loop.test) if isinstance(node, ast.Name)):
        fact = error.fact(name)
        if fact.times_same > passes[loop] / 2 and name.id not in _arguments_around(error):
            return f"{words}, and `{name.id}` stays at {fact.shown} pass after pass."
    return f"{words}."


def _arguments_around(error: _Error) -> set[str]:
    function = error.code.function_of(error.node)
    return {parameter.arg for parameter in parameters(function)} if function else set()


def _name(error: _Error) -> str:
    name = getattr(error.node, "target", error.node)
    if not isinstance(name, ast.Name) or not error.says(f"'{name.id}'"):
        return ""
    error.node = name
    if error.is_a("NameError"):
        return error.failure.undefined(name.id)
    if not error.is_a("UnboundLocalError"):
        return ""
    here = error.code.statement_of(name)
    setters = [s for s in paths.setters(error.code, name) if not isinstance(s, ast.AugAssign)]
    setters = [s for s in setters if s.lineno < here.lineno]
    if not setters:
        return f"`{name.id}` is used before it has been given a value.{error.failure.suggestion}"
    statements = (s.body[0] if isinstance(s, ast.For) else s for s in setters)
    reasons = [paths.why_not_run(error.code, error.facts, s) for s in statements]
    if all(reasons) and len(set(reasons)) == 1:
        return f"`{name.id}` has no value here, because in this case {reasons[0]}."
    return f"`{name.id}` has no value here: in this case, none of the lines that set it is run."


def _caret(error: _Error) -> str:
    return CARET if error.is_a("TypeError") and error.symbol == "^" else ""


def _unfitted(error: _Error) -> str:
    if not error.is_a("NotFittedError"):
        return ""
    return f"{error.callee} needs a model that has been fitted, and this one has not been."


def _attribute(error: _Error) -> str:
    node = getattr(error.node, "target", error.node)
    if not error.is_a("AttributeError") or not isinstance(node, ast.Attribute):
        return ""
    owner, name, failure = error.described([node.value]), node.attr, error.failure
    sort = error.fact(node.value).sort
    if error.code.source(node.value) == "self":
        return f"`self.{name}` is used here, but nothing has set it yet.{failure.suggestion}"
    if sort in ("tuple", "text") and name in paths.CHANGING_METHODS:
        kind = "tuple" if sort == "tuple" else "string"
        return f"{owner}, and a {kind} cannot be changed, so it has no `{name}`. A list has."
    if name.endswith("_") and sort == "other" and not failure.near:
        return (
            f"{owner} with no `{name}` here. A model has such values only once it is fitted, "
            "and some only with certain settings."
        )
    return f"{owner}, which has no `{name}`.{failure.suggestion}"


def _array_as_truth(error: _Error) -> str:
    if not error.says("truth value of an? (array|Series|DataFrame)"):
        return ""
    node = error.node = getattr(error.node, "test", error.node)
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        if any(
            isinstance(getattr(c, "op", None), ast.BitAnd | ast.BitOr) for c in node.comparators
        ):
            return _BITWISE_FIRST
        return (
            "a chained comparison works on single numbers, and not on arrays. "
            "Make two comparisons, each in brackets, and join them with `&`."
        )
    if isinstance(node, ast.BoolOp):
        word, symbol = ("and", "&") if isinstance(node.op, ast.And) else ("or", "|")
        return (
            f"`{word}` needs a single True or False, and is given a whole array. "
            f"Arrays are joined entry by entry with `{symbol}`."
        )
    if called_name(node) in ("max", "min") and isinstance(node.func, ast.Name):
        return f"Python's own {error.callee} compares single numbers, and not whole arrays."
    arrays = [node] if error.fact(node).sort == "array" else error.arrays
    what = f", but {error.described(arrays)}" if arrays else ", and gets a whole array"
    return f"{error.callee} needs a single True or False{what}."


_BITWISE_FIRST = (
    "`&` and `|` are worked out before the comparisons on either side of them, "
    "so each comparison needs brackets of its own."
)


def _bitwise_first(error: _Error) -> str:
    is_compared = isinstance(error.code.parents[error.node], ast.Compare)
    return _BITWISE_FIRST if error.symbol in ("&", "|") and is_compared else ""


def _array_as_number(error: _Error) -> str:
    if not error.says(_AS_NUMBER) or not (arrays := error.arrays):
        return ""
    if isinstance(error.node, ast.Call):
        if called_name(error.node) in ("array", "asarray"):
            return f"the parts given to {error.callee} are not all of one shape."
        if error.says("scalar index") and len(error.node.args) > 1:
            return ""
        return f"{error.callee} takes a single number here, but {error.described(arrays)}."
    return f"a single number is needed here, but {error.described(arrays[-1:])}."


def _tuple_as_array(error: _Error) -> str:
    tuples = [node for node in error.operands if error.fact(node).sort == "tuple"]
    if not (tuples and error.says("array element with a sequence")):
        return ""
    parts = counted(error.fact(tuples[0]).size, "part")
    return f"{error.callee} needs one array, but {error.quote(tuples[0])} is a tuple of {parts}."


def _symbol_as_number(error: _Error) -> str:
    symbols = [node for node in error.operands if error.fact(node).sort == "symbol"]
    if not symbols or not error.says("convert expression to float|loop of ufunc does not support"):
        return ""
    return f"{error.callee} works on numbers only, but {error.described(symbols)}."


def _unpacking(error: _Error) -> str:
    if not error.says("unpack") or not isinstance(error.node, ast.Tuple | ast.List):
        return ""
    statement, names = error.code.parents[error.node], len(error.node.elts)
    if not isinstance(statement, ast.Assign) or not error.fact(statement.value).sort:
        return f"the loop splits each item into {names} parts, but an item does not have {names}."
    fact = error.fact(statement.value)
    what = error.described([statement.value])
    if fact.is_sequence and fact.size:
        what += f" of {counted(fact.size, 'item')}"
    return f"there are {names} names on the left, but {what}."


def _arguments(error: _Error) -> str:
    if not isinstance(error.node, ast.Call) or not error.is_a("TypeError"):
        return ""
    if error.says("as a data type|Field elements must be|scalar index") and error.node.args[1:]:
        return (
            f"{error.callee} takes several sizes or arrays as one argument, "
            "so they need brackets of their own."
        )
    if unknown := re.search(r"unexpected keyword argument '(\w+)'", error.failure.message):
        return f"{error.callee} has no setting called `{unknown[1]}`."
    if missing := re.search(r"missing (\d+) required", error.failure.message):
        return f"{error.callee} needs {counted(int(missing[1]), 'argument')} more than it is given."
    return ""


def _positions(error: _Error) -> str:
    if isinstance(error.node, ast.Call) and error.is_a("TypeError") and error.says(_ARGUMENTS):
        return f"{error.callee} does not take these arguments in these positions."
    return ""


def _not_whole(error: _Error) -> str:
    """Explain an index, a count or a size that is no whole number."""
    if not error.says(_AS_INTEGER):
        return ""
    is_index = isinstance(error.node, ast.Subscript)
    given = error.indices if is_index else error.operands
    wrong = [n for n in given if error.fact(n).sort not in ("whole", "truth", "none")]
    decimal = [n for n in wrong if error.fact(n).sort == "number"]
    if not (culprit := next(iter(decimal), None) or error.culprit or next(iter(wrong), None)):
        return ""
    needs = "an index has to be" if is_index else f"{error.callee} needs"
    words = f"{needs} a whole number, but {error.described([culprit])}."
    if any(isinstance(node, ast.Div) for node in ast.walk(culprit)):
        words += " `/` always gives a decimal number."
    return words


def _not_indexable(error: _Error) -> str:
    node = getattr(error.node, "target", error.node)
    if not isinstance(node, ast.Subscript) or not error.fact(node.value).sort:
        return ""
    what, sort = error.described([node.value]), error.fact(node.value).sort
    if sort in ("tuple", "text") and error.says("item (assignment|deletion)"):
        return f"{what}, which cannot be changed once it is made. A list can."
    if not error.says("not subscriptable|item (assignment|deletion)|index to scalar variable"):
        return ""
    if sort == "function":
        return f"{what}, so it takes round brackets, and not square ones."
    if sort in ("whole", "number", "none", "truth"):
        return f"{what}, so it has no items for square brackets to pick."
    return f"{what}, which square brackets cannot index."


def _index(error: _Error) -> str:
    node = getattr(error.node, "target", error.node)
    if not isinstance(node, ast.Subscript) or not error.fact(node.value).sort:
        return ""
    whole, index = error.fact(node.value), error.fact(node.slice)
    name = error.quote(node.value)
    if error.is_a("KeyError"):
        key = f"the key {index.shown}" if index.shown else "this key"
        return f"{name} does not have {key} at this point."
    if not error.is_a("IndexError"):
        return ""
    if whole.is_empty:
        return f"{error.quote(node)} asks for an item, but {name} is empty{_shrunk(error, node)}."
    if whole.is_sequence and index.shown:
        return (
            f"{error.quote(node)} asks for position {index.shown}, but {name} has only "
            f"{counted(whole.size, 'item')}{_shrunk(error, node)}. Positions start at 0."
        )
    what = error.described([node.value])
    if error.says("out of (bounds|range)"):
        return f"an index in {error.quote(node)} runs past the end: {what}."
    if error.says("too many indices"):
        return f"{error.quote(node)} has more indices than there are axes: {what}."
    return f"this index does not fit: {error.described(error.operands)}."


def _shrunk(error: _Error, node: ast.Subscript) -> str:
    """Return the end of a sentence on a list's length, which says if the list has lost items."""
    before = error.facts.variable(error.code.source(node.value)).first_length
    if before > error.fact(node.value).size:
        return f" by now. It had {before} at first, and has lost items on the way"
    return " in this case"


def _shapes(error: _Error) -> str:
    arrays = error.arrays
    if error.is_a("AxisError") and arrays:
        return f"there is no such axis: {error.described(arrays)}."
    if not error.says(_SHAPES) or not arrays:
        return ""
    if isinstance(error.node, ast.Call):
        return f"the shapes do not suit {error.callee}: {error.described(arrays)}."
    what = error.described(error.operands)
    if error.symbol == "@" and len(arrays) == 2:
        return f"`@` needs the last size on its left to equal the first on its right, but {what}."
    if error.symbol and len(arrays) == 2:
        return f"`{error.symbol}` works entry by entry, and these shapes do not line up: {what}."
    return f"the shapes do not fit together: {what}."


def _not_callable(error: _Error) -> str:
    if not (error.says("not callable") and isinstance(error.node, ast.Call)):
        return ""
    function = error.fact(error.node.func)
    if not function.sort or function.sort == "function":
        return ""
    words = f"{error.described([error.node.func])}, and round brackets try to call it."
    name = error.code.source(error.node.func)
    if name in ("sum", "max", "min", "len", "list", "sorted", "range", "str"):
        return f"{words} The variable of that name hides Python's own `{name}`."
    if function.shape and error.node.args:
        return f"{words} An item is picked with square brackets."
    return words


def _joining(error: _Error) -> str:
    """Explain `+` between a list, tuple or string and something of another type."""
    if not error.is_a("TypeError") or error.symbol not in ("+", "+=") or len(error.operands) != 2:
        return ""
    left, right = error.operands
    if not error.fact(left).is_sequence or error.fact(right).sort in ("none", "function"):
        return ""
    kind = {"text": "string"}.get(error.fact(left).sort, error.fact(left).sort)
    words = f"`{error.symbol}` joins a {kind} to another {kind}, but {error.described([right])}."
    if kind != "string" and not error.fact(right).is_sequence:
        words += f" One item has to be put in a {kind} of its own first."
    return words


def _no_items(error: _Error) -> str:
    if not error.says("not iterable|has no len") or not (culprit := error.culprit):
        return ""
    if isinstance(error.node, ast.Compare):
        return f"`in` looks through the items on its right, but {error.described([culprit])}."
    if isinstance(error.node, ast.Call) and culprit is not error.node:
        return f"{error.callee} needs something that has items, but {error.described([culprit])}."
    return f"{error.described([culprit])}, which has no items to go through."


def _whole_numbers_only(error: _Error) -> str:
    if not error.says("Cannot cast ufunc"):
        return ""
    return "this array holds whole numbers only, so it cannot take decimal ones in place."


def _wrong_type(error: _Error) -> str:
    if not error.is_a("TypeError", "UFuncTypeError") or not (operands := error.operands):
        return ""
    if error.says("unhashable") and error.culprit:
        return f"{error.described([error.culprit])}, which cannot be a key or a member of a set."
    if isinstance(error.node, ast.Call):
        return f"{error.callee} cannot work on what it gets: {error.described(operands)}."
    if isinstance(error.node, ast.Compare):
        return f"Python cannot compare these: {error.described(operands)}."
    operator = f"`{error.symbol}`" if error.symbol else "this"
    return f"{operator} cannot work on what it gets: {error.described(operands)}."


def _value(error: _Error) -> str:
    node = error.node
    if error.is_a("ZeroDivisionError") and isinstance(node, ast.BinOp):
        zero = node.left if isinstance(node.op, ast.Pow) else node.right
        return f"this divides by {error.quote(zero)}, which is 0 in this case."
    if not isinstance(node, ast.Call):
        return ""
    operands = error.operands
    empty = [operand for operand in operands if error.fact(operand).is_empty]
    if empty and error.says("empty|zero-size"):
        before = error.facts.variable(error.code.source(empty[0])).first_length
        when = "by now: all its items have been taken out" if before else "in this case"
        return (
            f"{error.callee} needs at least one item, but {error.quote(empty[0])} is empty {when}."
        )
    if error.says("not in (list|tuple)|substring not found") and len(operands) > 1:
        wanted = error.fact(node.args[0]).shown or error.quote(node.args[0])
        where = error.quote(operands[0])
        return f"`{called_name(node)}` looks for {wanted}, which is not in {where} at this point."
    if error.says("pop index out of range") and len(operands) == 2:
        size, position = error.fact(operands[0]).size, error.fact(operands[1]).shown
        return (
            f"`pop` takes a position and is given {position}, "
            f"but {error.quote(operands[0])} has only {counted(size, 'item')} at this point."
        )
    if error.says("math domain error|must be a non-negative|expected a nonnegative"):
        return f"{error.callee} is given a number outside its range, such as a negative one."
    if setting := re.search(r"The '(\w+)' parameter of (\w+)", error.failure.message):
        return f"`{setting[2]}` does not accept the value that it was given for `{setting[1]}`."
    reason = printable(error.failure.message.partition("\n")[0].partition(". ")[0]).rstrip(".")
    if error.is_a("ValueError", "LinAlgError") and 0 < len(reason) < 120:
        return f'{error.callee} refuses what it is given in this case: "{reason}".'
    return ""


# The id of each cause, its reader, and whether its words say all that is wrong at the line.
_READERS: list[tuple[str, Callable[[_Error], str], bool]] = [
    ("stub", _stub, True),
    ("endless", _endless, False),
    ("name", _name, True),
    ("caret", _caret, True),
    ("unfitted", _unfitted, True),
    ("attribute", _attribute, True),
    ("array_as_truth", _array_as_truth, True),
    ("type", _bitwise_first, True),
    ("array_as_number", _array_as_number, True),
    ("type", _tuple_as_array, False),
    ("type", _symbol_as_number, True),
    ("unpacking", _unpacking, False),
    ("arguments", _arguments, True),
    ("arguments", _positions, False),
    ("type", _not_whole, True),
    ("type", _not_indexable, True),
    ("index", _index, False),
    ("shapes", _shapes, False),
    ("type", _not_callable, True),
    ("type", _joining, True),
    ("type", _no_items, True),
    ("type", _whole_numbers_only, True),
    ("type", _wrong_type, False),
    ("value", _value, False),
]
