"""Edits that put another name, constant or index in place of the one that was written."""

import ast
import itertools
import math
from collections.abc import Iterator

from grader.diagnosis.code import Edit, Splice, called_name
from grader.diagnosis.edits.calls import TAKE_A_SIZE
from grader.diagnosis.edits.site import Site
from grader.diagnosis.facts import Fact

_OFTEN_ROUNDED = (math.pi, math.e, 2**0.5, 0.5**0.5, 3**0.5, 1 / 3, 2 / 3, 1 / math.e, math.log(2))
_NAME_ERRORS = ("NameError", "UnboundLocalError")
_NEEDS_NO_FUNCTION = ("module", "function")


def edits(site: Site) -> Iterator[Edit]:
    match site.node:
        case ast.Name(id=name) if site.fact.sort not in _NEEDS_NO_FUNCTION:
            yield from _names(site, name)
        case ast.Constant(value=bool(value)):
            for other in (not value, None) if isinstance(site.parent, ast.Return) else (not value,):
                yield site.rewrite("constant", 2, f"{site.it} is the wrong value here.", str(other))
        case ast.Constant() if called_name(site.parent) in ("round", "around"):
            pass  # More digits would only hide the rounding from short cases.
        case ast.Constant(value=int(value) | float(value)):
            yield from _numbers(site, value)
        case ast.UnaryOp(ast.USub(), ast.Constant(1)) if isinstance(site.parent, ast.Subscript):
            yield site.rewrite("index", 1.8, "the index `-1` picks from the wrong end.", "0")
        case ast.Constant(value=str(value)):
            yield from _texts(site, value)
        case ast.Attribute(attr="T", value=matrix):
            words = f"{site.it} is the wrong way round: the `.T` does not belong."
            yield site.rewrite("transpose", 1.5, words, "{}", matrix)
            if site.facts.of(matrix).axes == 1:
                words = f"`.T` does nothing to {site.code.quote(matrix)}, which is a flat array."
                yield site.rewrite("shape", 0.8, words, "{}[:, None]", matrix)
        case ast.Attribute(value=ast.Name(id="self")):
            yield from _own_attributes(site)
        case ast.Subscript():
            yield from _indices(site)
        case ast.Tuple(elts=items) | ast.List(elts=items) if 1 < len(items) <= 8:
            yield from _items(site, items)
        case ast.ListComp(elt=ast.ListComp() as inner, generators=[outer]):
            yield from _loops_swapped(site, outer, inner.generators[0])
        case ast.ListComp(generators=[outer, inner]):
            yield from _loops_swapped(site, outer, inner)
        case ast.Assign(value=value) | ast.Return(value=value) | ast.AugAssign(value=value) if (
            value
        ):
            yield from _names_swapped(site, value)
    yield from _sizes(site)


def _likeness(one: Fact, other: Fact) -> float | None:
    """Score how unlikely it is that one value was written for the other. None if impossible."""
    if not (one.sort and other.sort):
        return 1
    if one.sort == other.sort:
        return 0 if one.axes == other.axes else 1.5
    if {one.sort, other.sort} <= {"whole", "number", "symbol"}:
        return 0.5
    return None if other.sort in _NEEDS_NO_FUNCTION else 3


def _names(site: Site, name: str) -> Iterator[Edit]:
    """Use another variable."""
    span, failure = site.code.span(site.node), site.facts.failure
    is_read = isinstance(site.node.ctx, ast.Load)
    if failure and failure.kind in _NAME_ERRORS and f"'{name}'" in failure.message:
        for near in failure.near:
            yield site.splice("name", 0, failure.undefined(name), span, near)
    elif not site.fact.sort and (name not in site.code.bound or name not in site.names):
        return
    if not is_read and "self" in site.names:
        words = f"{site.it} is set for this call only, and is not stored on `self`."
        yield site.splice("name", 1.5, words, span, f"self.{name}")
    is_outside, partner = name not in site.code.bound, _partner_in_append(site)
    for other, fact in site.names.items():
        if other in (name, partner) or (unlike := _likeness(site.fact, fact)) is None:
            continue
        is_idle = other in site.unused or other in site.context.only_changed
        rank = 2.6 + unlike - 1.5 * is_idle + 2.5 * (not is_read)
        if is_outside and not site.fact.sort:
            words = f"{site.it} is not defined.{site.never_used(other)}"
            yield site.splice("name", rank - 1, words, span, other)
        elif is_outside:
            words = f"{site.it} is a variable of the notebook, and not what the function was given."
            words += site.never_used(other)
            yield site.splice("notebook_variable", rank - 1, words, span, other)
        else:
            words = f"{site.it} is not the variable that is needed here.{site.never_used(other)}"
            yield site.splice("name", rank, words, span, other)
    holder = site.code.parents[site.parent] if isinstance(site.parent, ast.Tuple) else site.parent
    is_divisor = _side_of_a_division(site) == "divisor"
    if is_read and site.fact.sort == "whole" and (is_divisor or called_name(holder) in TAKE_A_SIZE):
        words = f"{site.it} is not the size that is needed here."
        for other, fact in site.names.items():
            sizes = fact.size_expressions(other)
            if is_divisor and fact.sort == "whole" and other != name:
                sizes = [f"({name} * {other})"]
            yield from (site.splice("name", 2.7, words, span, size) for size in sizes)
    for made in _made_from(site, name) if is_read else ():
        words = f"{site.it} is used as it is here, and elsewhere as {site.code.quote(made)}."
        yield site.splice("name", 3, words, span, site.code.source(made))
    if is_read and site.fact.sort in ("whole", "number"):
        for value in "012":
            words = f"{site.it} is not the value that is needed here."
            yield site.splice("name", 6.5, words, span, value)


def _side_of_a_division(site: Site) -> str:
    match site.parent:
        case ast.BinOp(left, ast.Div()) | ast.AugAssign(left, ast.Div()):
            return "dividend" if site.node is left else "divisor"
    return ""


def _made_from(site: Site, name: str) -> Iterator[ast.Call]:
    """Yield the other places where a call turns this array into one of the same shape."""
    for node in site.code.nodes if site.fact.sort == "array" else ():
        match node:
            case ast.Call(ast.Name(), [ast.Name(id=given)]) if given == name:
                if node is not site.parent and site.facts.of(node).shape == site.fact.shape:
                    yield node


def _partner_in_append(site: Site) -> str:
    """Return the other name in `xs.append(x)`. NumPy chokes on a list that holds itself."""
    match site.code.statement_of(site.node):
        case ast.Expr(ast.Call(ast.Attribute(items, "append"), [item])):
            return site.code.source(item if site.node is items else items)
    return ""


def _own_attributes(site: Site) -> Iterator[Edit]:
    """Use another attribute of `self`, or the plain variable of that name."""
    name, span = site.node.attr, site.code.span(site.node)
    words = f"{site.it} is not the value that is needed here."
    if isinstance(site.node.ctx, ast.Load) and site.fact.sort != "function":
        for other in (other for other in site.names if other.startswith("self.")):
            if (
                other != f"self.{name}"
                and (unlike := _likeness(site.fact, site.names[other])) is not None
            ):
                yield site.splice("name", 2.6 + unlike, words, span, other)
        for other, fact in site.names.items():
            if "." not in other and (unlike := _likeness(site.fact, fact)) is not None:
                rank = 2.6 + unlike - 1.5 * (other in site.unused)
                yield site.splice("name", rank, words + site.never_used(other), span, other)


def _names_swapped(site: Site, value: ast.expr) -> Iterator[Edit]:
    """Exchange two variables throughout one statement."""
    uses: dict[str, list[ast.Name]] = {}
    for node in ast.walk(value):
        if isinstance(node, ast.Name) and node.id in site.names and node in site.code.parents:
            uses.setdefault(node.id, []).append(node)
    for one, other in itertools.combinations(sorted(uses), 2):
        if (unlike := _likeness(site.names[one], site.names[other])) is not None and unlike <= 1:
            nodes, names = (*uses[one], *uses[other]), {one: other, other: one}
            splices = tuple(Splice(*site.code.span(n), 0, names[n.id]) for n in nodes)
            words = f"`{one}` and `{other}` are in each other's places."
            yield Edit("order", 3.4 + unlike, words, splices, nodes)


def _built_in(site: Site, sorts: tuple[str, ...]) -> Iterator[Edit]:
    """Replace a constant by a variable, or by a value that the notebook's text states."""
    setting = getattr(site.parent, "arg", None)
    for name, fact in site.names.items():
        if fact.sort in sorts or name in site.unused or name == setting:
            rank = 1 if name == setting else 1.4 if name in site.unused else 4.6
            words = f"{site.it} is built in, where the value has to follow from the arguments."
            yield site.rewrite("built_in", rank, words + site.never_used(name), name)
    counters = [name for name, fact in site.names.items() if fact.sort == "whole"]
    vectors = [name for name, fact in site.names.items() if fact.axes == 1]
    for vector, counter in itertools.product(vectors, counters) if "number" in sorts else ():
        words = f"{site.it} is built in, where the value has to change with `{counter}`."
        if isinstance(site.parent, ast.BinOp):
            yield site.rewrite("built_in", 3.6, words, f"{vector}[{counter}]")
    for value in site.context.wording.stated.get(setting or "", ())[:6]:
        yield site.rewrite("setting", 1.8, f"`{setting}` is set to the wrong value.", value)


def _numbers(site: Site, value: float) -> Iterator[Edit]:
    """Use another number."""
    kind, words = "constant", f"{site.it} is not the number that is needed here."
    is_wrapped = isinstance(site.parent, ast.UnaryOp | ast.Tuple)
    holder = site.code.parents[site.parent] if is_wrapped else site.parent
    if getattr(holder, "arg", "") == "axis" or _is_shape(getattr(holder, "value", None)):
        kind, words = "axis", f"axis {site.code.source(site.node)} is the wrong one here."
    elif isinstance(holder, ast.Subscript | ast.Slice):
        kind, words = "index", f"the index {site.it} picks the wrong part."
    elif isinstance(holder, ast.BinOp) and type(holder.op) is ast.Pow and holder.right is site.node:
        kind, words = "power", f"the power {site.it} is not the one that is needed."
    others: dict[float, float] = {}
    if not value % 1:
        others = {value - 1: 2.2, value + 1: 2.2}
    if kind in ("constant", "power"):
        inverse = {1 / value: 4.0, value * 2: 4.5, value / 2: 4.5} if value else {}
        others = inverse | {0: 3.3, 1: 3.3, 2: 4, 0.5: 4.5, -value: 3.2} | others
        if isinstance(value, float) and value >= 1000:  # As in `1e4` for `1e-4`.
            others |= {1 / value: 2}
        if 0 < value < 0.1:  # An allowance for rounding.
            others |= {1e-8: 2.5, 1e-12: 4}
    else:
        others = {-1: 2.6, 0: 2.6} | others
    # The 1 of a reciprocal stands for no value: anything else there would be a missing factor.
    if value == 1 and _side_of_a_division(site) == "dividend":
        return
    for other, rank in others.items():
        if other != value:
            yield site.rewrite(kind, rank - (kind == "axis"), words, repr(other))
    for exact in _OFTEN_ROUNDED:
        if value != exact and abs(value - exact) < 0.01 * exact:
            yield site.rewrite("constant", 1, f"{site.it} is only a rounded value.", repr(exact))
    if kind == "constant" and isinstance(value, int) and value > 1:
        yield site.rewrite("constant", 3.6, words, repr(value**0.5))
    if kind == "constant":
        yield site.rewrite(kind, 6, words, "float('inf')")
        yield site.rewrite(kind, 6, words, "-float('inf')")
        for name, fact in site.names.items():
            for size in fact.size_expressions(name) if isinstance(value, int) and value > 1 else ():
                built_in = f"{site.it} is built in, where a size has to follow from the arguments."
                yield site.rewrite("built_in", 3.8, built_in, size)
    if kind != "axis":
        yield from _built_in(site, ("whole", "number", "symbol"))


def _texts(site: Site, value: str) -> Iterator[Edit]:
    """Use another string."""
    nodes = (node for node in site.code.nodes if isinstance(node, ast.Constant))
    written = [node.value for node in nodes if isinstance(node.value, str)][:8]
    variants = [value.lower(), value.upper(), value.title(), value.strip(), f"{value} "]
    for other in dict.fromkeys([*variants, "", " ", *written]):
        if other != value and "{}" not in other:
            words = f"{site.it} is not the text that is needed here."
            yield site.rewrite("constant", 4.4, words, repr(other))
    yield from _built_in(site, ("text",))


def _is_shape(node: object) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "shape"


def _sizes(site: Site) -> Iterator[Edit]:
    """Take the size of another axis, or use a count that is at hand."""
    match site.node:
        case (
            ast.Call(func=ast.Name(id="len"), args=[array])
            | ast.Attribute(attr="size" | "ndim", value=array)
            | ast.Subscript(value=ast.Attribute(attr="shape", value=array))
        ):
            if site.facts.of(array).axes > 1:
                for form in ("{}.shape[1]", "{}.shape[0]", "{}.size"):
                    yield site.rewrite("axis", 2, f"{site.it} is the wrong size.", form, array)
            for name, fact in site.names.items():
                if fact.sort == "whole":
                    yield site.rewrite("name", 5, f"{site.it} is the wrong count here.", name)


def _indices(site: Site) -> Iterator[Edit]:
    """Change, drop or swap an index or the bounds of a slice."""
    array, index = site.node.value, site.node.slice
    span, words = site.code.span(index), f"{site.it} picks the wrong part."
    if isinstance(index, ast.Tuple):
        if [len(site.facts.of(item).shape) for item in index.elts] == [1, 1]:
            pairs = f"{site.it} pairs the two indices entry by entry, and so picks no block."
            yield site.rewrite("index", 1, pairs, "{}[{}][:, {}]", array, *index.elts)
        for item in index.elts:
            yield site.splice("index", 4.2, words, site.without(index.elts, item), "")
            if not isinstance(item, ast.Slice):
                yield site.splice("index", 4.2, words, site.code.span(item), ":")
    elif site.facts.of(array).axes > 1:
        words = f"{site.it} takes rows, and not columns."
        yield site.splice("index", 1.8, words, (span[0], span[0]), ":, ")
    if isinstance(index, ast.Slice):
        for bound in filter(None, (index.lower, index.upper, index.step)):
            yield site.splice("index", 3, words, site.code.span(bound), "")
        if bool(index.lower) != bool(index.upper):
            only = site.code.source(index.lower or index.upper)
            for other in (f":{only}", f"{only}:", only):
                yield site.splice("index", 3, words, span, other)
    if isinstance(array, ast.Subscript):
        yield site.swap(
            "index", 2.5, "the two indices are the wrong way round.", array.slice, index
        )
    if isinstance(site.node.ctx, ast.Load) and not _is_shape(array):
        words = f"{site.it} takes only a part, where the whole is needed."
        yield site.rewrite("index", 3.6, words, "{}", array)
        if site.facts.of(array).sort == "dict":
            words = f"{site.it} fails for a key that is not there yet."
            yield site.rewrite("index", 3, words, "{}.get({}, 0)", array, index)


def _items(site: Site, items: list[ast.expr]) -> Iterator[Edit]:
    """Swap or drop the items of a tuple or list."""
    is_index = isinstance(site.parent, ast.Subscript) and site.parent.slice is site.node
    for (i, one), (j, other) in itertools.combinations(enumerate(items), 2):
        words = f"{site.code.quote(one)} and {site.code.quote(other)} are the wrong way round."
        if is_index:
            words = f"the indices in {site.code.quote(site.parent)} are the wrong way round."
        rank = 1.2 + len(items) / 3 + (j - i > 1)
        facts = [site.facts.of(item) for item in (one, other)]
        if isinstance(site.node.ctx, ast.Store) and not _likeness(*facts):
            rank += 1.5  # Two values of one kind are more often confused where they are used.
        yield site.swap("index" if is_index else "order", rank, words, one, other)
    if not is_index and not called_name(site.parent).startswith(("zeros", "ones", "empty")):
        for item in items:
            kept = [other for other in items if other is not item]
            form = ", ".join(["{}"] * len(kept))
            form = f"[{form}]" if isinstance(site.node, ast.List) else form
            words = f"{site.code.quote(item)} does not belong here."
            yield site.rewrite("extra", 4.8, words, form, *kept, mark=item)


def _loops_swapped(site: Site, *loops: ast.comprehension) -> Iterator[Edit]:
    words = "the two loops are nested the wrong way round."
    targets = site.swap("order", 2, words, *(loop.target for loop in loops))
    ranges = site.swap("order", 2, words, *(loop.iter for loop in loops))
    yield Edit("order", 1.4, words, targets.splices + ranges.splices, ranges.marks)
