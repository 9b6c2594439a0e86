"""Edits to calls: another function, or other arguments."""

import ast
import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace

from grader.diagnosis.code import Edit, Splice, bracketed, called_name
from grader.diagnosis.edits.site import Site

# Functions and methods that are taken for one another, in Python and its numerical libraries.
_FAMILIES = """
    sum mean prod cumsum | len sum | max min | max maximum | min minimum | maximum minimum
    argmax argmin | argmax max | argmin min | sort argsort | mean median | var std | all any
    zeros ones | empty zeros | zeros_like ones_like | eye ones | diag trace | diagonal trace
    hstack vstack column_stack | concatenate column_stack vstack | array column_stack
    stack column_stack | append column_stack | repeat tile | arange linspace
    dot outer multiply | inner outer | matmul multiply | kron outer | multiply add subtract
    eig eigh | eigvals eigvalsh | eigh eigvalsh | eig eigvals | inv pinv
    sqrt square | exp log | exp2 exp | log log2 log10 | sin cos tan | tanh tan
    comb perm | floor ceil | round int | int float | int str | isclose allclose
    array_equal allclose | predict decision_function predict_proba | fit fit_transform
    transform fit_transform | contour contourf | plot scatter
    append extend add | lower upper title capitalize | strip lstrip rstrip | split splitlines
    keys values items | find rfind index count | startswith endswith | remove pop discard
    isalpha isalnum isdigit isupper islower isspace | list set tuple sorted | sorted reversed
    union intersection difference | pop popleft | range enumerate | get setdefault
"""
_ALONG_AN_AXIS = {"sum", "mean", "prod", "max", "min", "argmax", "argmin", "var", "std", "median"}
_ALONG_AN_AXIS |= {"all", "any", "norm", "cumsum", "sort", "argsort", "average", "count_nonzero"}
_ALONG_AN_AXIS |= {"flip"}
_JOINING = {"stack", "concatenate", "repeat", "append"}
TAKE_A_SIZE = {"zeros", "ones", "empty", "full", "eye", "identity", "arange", "range"}
_NEW_FOR_IN_PLACE = {"sort": "sorted({}REST)", "reverse": "{}[::-1]"}
_ORDERING = {"sorted", "sort"}
_LIBRARIES = ("numpy", "math", "sympy")


@functools.cache
def _relatives(name: str) -> list[str]:
    """Return the functions that this one is often taken for."""
    families = (family.split() for family in _FAMILIES.replace("\n", "|").split("|"))
    return list(dict.fromkeys(n for f in families if name in f for n in f if n != name))


def edits(site: Site) -> Iterator[Edit]:
    if isinstance(site.node, ast.Call):
        yield from _other_functions(site)
        yield from _not_a_function(site)
        yield from _arguments(site)
        yield from _axes(site)
        yield from _settings(site)
    elif isinstance(site.node, ast.Attribute):
        yield from _other_attributes(site)


def _other_attributes(site: Site) -> Iterator[Edit]:
    """Mend a misspelt method or attribute."""
    failure, name, end = site.facts.failure, site.node.attr, site.code.span(site.node)[1]
    if failure and failure.kind == "AttributeError" and f"'{name}'" in failure.message:
        words = f"{site.code.quote(site.node.value)} has no `{name}`.{failure.suggestion}"
        for near in failure.near:
            yield site.splice("name", 0, words, (end - len(name), end), near)


def _other_functions(site: Site) -> Iterator[Edit]:
    """Call a related function, or the same one from another library."""
    function, name, modules = site.node.func, called_name(site.node), site.facts.modules
    start, end = site.code.span(function)
    words = f"{site.code.quote(function)} is not the function that is needed here."
    if isinstance(function, ast.Attribute) and site.facts.of(function.value).sort != "module":
        words = f"`{name}` is not the method that is needed here."
    for other in _relatives(name):
        yield site.splice("function", 2.4, words, (end - len(name), end), other, function)
    written = site.code.source(function)
    prefixes = [f"{modules[library]}." for library in _LIBRARIES if library in modules]
    if any(written == prefix + name for prefix in ["", *prefixes]) and name not in site.code.bound:
        # Of several such calls, the one that gave no value is the one to speak of.
        rank = 5 if not site.facts.failure else 1.6 if site.fact.sort else 1.5
        given = site.facts.of(next(iter(site.node.args), None))
        words = f"{site.code.quote(function)} is from the wrong library for {given.noun}."
        if given.sort == "array" and written.startswith(f"{modules.get('math')}."):
            words = f"`{written}` takes a single number, and is given a whole array."
        elif given.sort not in ("array", "symbol"):
            words = f"{site.code.quote(function)} does not allow for what it is given here."
        for other in (prefix + name for prefix in prefixes):
            if other != written:
                yield site.splice("function", rank, words, (start, end), other, function)
        if "numpy" in modules and written in ("max", "min") and len(site.node.args) == 2:
            words = f"`{name}` compares single numbers, and not arrays entry by entry."
            other = f"{modules['numpy']}.{name}imum"
            yield site.splice("function", 2, words, (start, end), other, function)
    for other in sorted(site.unused & site.names.keys()) if name == "square" else ():
        words = f"the power 2 is built in here.{site.never_used(other)}"
        yield site.rewrite("built_in", 2, words, f"{{}} ** {other}", *site.node.args[:1])
    is_used = not isinstance(site.parent, ast.Expr)
    if name in _NEW_FOR_IN_PLACE and site.fact.sort == "none" and is_used:
        rest = "".join(f", {site.code.source(a)}" for a in (*site.node.args, *site.node.keywords))
        words = f"`{name}` works in place, and gives None."
        if isinstance(function, ast.Attribute) and "{}" not in rest:
            form = _NEW_FOR_IN_PLACE[name].replace("REST", rest)
            yield site.rewrite("function", 1.5, words, form, function.value)
    if len(site.node.args) == 2 and "pow" in name:
        words = f"{site.code.quote(function)} is not the kind of power that is needed here."
        yield site.rewrite("function", 2.5, words, "{} ** {}", *site.node.args[:2], mark=function)


def _not_a_function(site: Site) -> Iterator[Edit]:
    """Mend round brackets after something that cannot be called."""
    call, name = site.node, called_name(site.node)
    if isinstance(call.func, ast.Attribute) and site.facts.of(call.func).sort not in (
        "function",
        "",
    ):
        yield site.rewrite("brackets", 1, f"`{name}` is not a method to call.", "{}", call.func)
    if site.facts.of(call.func).sort not in ("function", "") and call.args:
        words = f"{site.code.quote(call.func)} is not a function, but round brackets call it."
        slots = ", ".join(["{}"] * len(call.args))
        yield site.rewrite("brackets", 1, words, f"{{}}[{slots}]", call.func, *call.args)
        yield site.rewrite("operator", 1, words, f"{{}} * ({slots})", call.func, *call.args)


def _arguments(site: Site) -> Iterator[Edit]:
    """Reorder, drop, group or add arguments."""
    call, code = site.node, site.code
    args, callee = call.args, code.quote(call.func)
    for (i, one), (j, other) in itertools.combinations(enumerate(args[:6]), 2):
        words = f"{code.quote(one)} and {code.quote(other)} are passed in the wrong order."
        swap = site.swap("order", 2.3, words, one, other)
        yield swap  # Twice, as the same slip may be repeated by name or by position.
        yield replace(swap, pattern=(callee, str(i), str(j)))
    everything = [*args, *call.keywords]
    for keyword in call.keywords:
        words = f"the setting {code.quote(keyword)} does not belong here."
        kind = "axis" if keyword.arg == "axis" else "setting"
        yield site.splice(kind, 3, words, site.without(everything, keyword), "", keyword)
    if len(args) > 1 or (args and isinstance(call.func, ast.Attribute)):
        words = f"{callee} is given an argument that does not belong."
        yield site.splice("extra", 4.4, words, site.without(everything, args[-1]), "", args[-1])
    if not site.facts.failure or any(isinstance(a, ast.Starred) for a in args):
        return
    for argument, parameter in zip(args, site.facts.of(call.func).parameters, strict=False):
        if parameter in site.names and isinstance(argument, ast.Name) and argument.id != parameter:
            words = f"{code.quote(argument)} is passed where {callee} expects its `{parameter}`."
            yield site.splice("name", 2, words, code.span(argument), parameter, argument)
    if len(args) > 1:
        words = f"{callee} takes these as one argument, so they need brackets of their own."
        splices = bracketed(code.span(args[0])[0], code.span(args[-1])[1])
        yield Edit("brackets", 1, words, splices, (call,))
    if len(args) == 1 and isinstance(args[0], ast.Tuple | ast.List):
        start, words = code.span(args[0])[0], f"{callee} takes these as separate arguments."
        yield site.splice("brackets", 2, words, (start, start), "*")
    options = site.facts.of(call.func).options
    if named := [a for a in args if isinstance(a, ast.Name) and a.id in options]:
        words = f"{callee} takes these settings only by name, and not by position."
        splices_ = tuple(Splice(*code.span(a), 0, f"{a.id}={a.id}") for a in named)
        yield Edit("setting", 1, words, splices_, tuple(named))
    if site.facts.failure.kind == "TypeError" and "missing" in site.facts.failure.message:
        for name, at in itertools.product(site.names, range(len(args) + 1)):
            words = f"{callee} is not given all its arguments.{site.never_used(name)}"
            rank = 2 if name in site.unused else 3
            if at < len(args):
                start = code.span(args[at])[0]
                yield site.splice("setting", rank, words, (start, start), f"{name}, ")
            else:
                yield _given(site, "setting", rank, words, name)


def _given(site: Site, kind: str, rank: float, words: str, argument: str) -> Edit:
    """Build the edit that adds a last argument to the call."""
    end = site.code.span(site.node)[1] - 1
    comma = ", " if site.node.args or site.node.keywords else ""
    return site.splice(kind, rank, words, (end, end), comma + argument)


def _axes(site: Site) -> Iterator[Edit]:
    """Add an axis, a direction or a starting number to a call that has none."""
    call, name = site.node, called_name(site.node)
    given = {keyword.arg for keyword in call.keywords}
    subjects = [getattr(call.func, "value", None), *call.args[:1]]
    axes = max(site.facts.of(subject).axes for subject in subjects)
    if name in _JOINING or (name in _ALONG_AN_AXIS and axes > 1):
        if "axis" not in given:
            words = f"`{name}` is not told which axis to work along."
            for axis in range(max(axes, 2)):
                yield _given(site, "axis", 1.5, words, f"axis={axis}")
        elif name in _ALONG_AN_AXIS and "keepdims" not in given:
            words = f"`{name}` drops an axis here, so its result lines up in the wrong direction."
            yield _given(site, "shape", 2.5, words, "keepdims=True")
    if name in _ORDERING and "reverse" not in given:
        yield _given(site, "order", 2.5, f"`{name}` sorts in the wrong direction.", "reverse=True")
    if name == "range" and len(call.args) == 1:
        start = site.code.span(call.args[0])[0]
        words = f"{site.it} starts at the wrong number."
        yield site.splice("off_by_one", 2.6, words, (start, start), "1, ")
        form = "range(1, {} + 1)"
        yield site.rewrite("off_by_one", 2.8, f"{site.it} is off by one.", form, call.args[0])
    if name == "range" and len(call.args) == 2:
        words = f"{site.it} starts too late, and so leaves some out."
        rank = 2.8 if isinstance(call.args[0], ast.Constant) else 1.9
        yield site.rewrite("index", rank, words, "range({})", call.args[1], mark=call.args[0])
    if name == "enumerate" and len(call.args) == 1:
        yield _given(site, "off_by_one", 2.6, f"{site.it} starts at the wrong number.", "1")


def _settings(site: Site) -> Iterator[Edit]:
    """Give a value to a keyword argument that was left at its default."""
    call, wording = site.node, site.context.wording
    given = {keyword.arg for keyword in call.keywords} | {"axis", "out", "copy"}
    for option, default in site.facts.of(call.func).options.items():
        if option in given:
            continue
        words = f"{site.code.quote(call.func)} is left with its default `{option}`."
        values = dict.fromkeys((name for name in site.names if name in site.unused), 5.5)
        if option in wording.words:
            values = dict.fromkeys(values, 2.5) | {"1": 3.5, "0": 4}
            values |= dict.fromkeys(wording.stated.get(option, ())[:6], 2.2)
        elif default[:1].isdigit():
            values |= {"0": 6, "1": 6}
        if default in ("True", "False", "'auto'"):
            flags = dict.fromkeys(("True", "False"), 2.2 if option in wording.words else 6)
            values = flags if default != "'auto'" else values | flags
        if option in site.names:
            values[option] = 1
        for keyword in call.keywords:
            match keyword.value:  # Settings that are copied one by one, as in `C=old.C`.
                case ast.Attribute(ast.Name(id=owner), keyword.arg):
                    values[f"{owner}.{option}"] = 1.5 if option in wording.words else 4
        for value, rank in values.items():
            if value not in (default, default.removesuffix(".0")):
                more = site.never_used(value)
                yield _given(site, "setting", rank, words + more, f"{option}={value}")
