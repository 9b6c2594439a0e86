"""Judges for feature maps and hyperplanes, where many different answers are right."""

import dataclasses
import functools
import itertools
import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges import Args, Judge, as_floats, close, fit_shape
from grader.check.text import describe, show

MAX_FEATURES = 64
MAX_DEGREE = 12
MAX_TERMS_IN_A_FEATURE = 100
MAX_TERMS = 1000
MAX_DISTINCT_TERMS = 32
TOLERANCE = 1e-6
_DIFFERENCES_SHOWN = 6
_TOO_LARGE = "The features are far larger expressions than this exercise needs."

# Values of (x1, x2) in every quadrant, and of c on both sides of 1.
_POINTS = np.array([[0.7, 1.9], [-1.3, 0.4], [2.3, -1.1], [-0.6, -1.7], [0.2, 0.3], [-3.1, 2.6]])
_CONSTANTS = np.array([0.3, 1.7, 4.1])
_NUMPY_NAMES = {"Abs": "abs", "atan": "arctan"}


@dataclasses.dataclass(frozen=True)
class KernelIdentity(Judge):
    """Features in the symbols (x1, x2) or (x1, x2, c), judged by their kernel φ(x)·φ(z) alone.

    The view holds the kernel's coefficients. Where it is no polynomial as written, as with
    cos(c)² + sin(c)², its values at fixed points decide instead.
    """

    def imports(self) -> list[str]:
        return ["sympy"]

    def view(self, args: Args, value: Any) -> dict[str, Any]:
        return _kernel(_features(value), tuple(args))

    def fault(self, args: Args, expected: dict[str, Any], got: dict[str, Any]) -> str | None:
        if not got["real"]:
            return "Features must be real for all real x1 and x2, and one of yours is not."
        if not got["polynomial"] and close(expected["values"], got["values"], TOLERANCE):
            return None
        differences = _differences(expected["terms"], got["terms"])
        if not differences:
            return None
        listed = "; ".join(
            f"{monomial} has coefficient {has:.7g} and needs {needs:.7g}"
            for monomial, needs, has in differences[:_DIFFERENCES_SHOWN]
        )
        if (more := len(differences) - _DIFFERENCES_SHOWN) > 0:
            listed += f"; and {more} more"
        return f"In φ(x)·φ(z), {listed}. {_advice(differences)}"

    def alike(self, args: Args, known: dict[str, Any], got: dict[str, Any]) -> bool:
        return known["real"] == got["real"] and not _differences(known["terms"], got["terms"])

    def show(self, view: dict[str, Any]) -> str:
        terms = (
            monomial if math.isclose(weight, 1) else f"{weight:.7g}*{monomial}".removesuffix("*1")
            for monomial, weight in view["terms"].items()
        )
        return "φ(x)·φ(z) = " + (" + ".join(terms).replace("+ -", "- ")[:600] or "0")


@dataclasses.dataclass(frozen=True)
class Hyperplane(Judge):
    """A pair (w, b). Any positive multiple is the same plane, with the same positive side."""

    dimension: int

    def view(self, args: Args, value: Any) -> list[Any]:
        if not isinstance(value, list) or len(value) != 2:
            raise Unfit(f"Expected a pair (w, b), got {describe(value)}.")
        w, b = fit_shape(as_floats(value[0]), (self.dimension,)), fit_shape(as_floats(value[1]), ())
        if w.shape != (self.dimension,) or b.shape != ():
            raise Unfit(
                f"Expected w to be {self.dimension} numbers and b one number; "
                f"w is {describe(w)} and b is {describe(b)}."
            )
        return [w, float(b)]

    def fault(self, args: Args, expected: list[Any], got: list[Any]) -> str | None:
        if not np.isfinite(np.append(*got)).all():
            return "The result holds NaN or infinity."
        if not got[0].any():
            return "w is all zeros, which describes no plane."
        if self.alike(args, expected, got):
            return None
        if self.alike(args, expected, [-got[0], -got[1]]):
            return "The plane is right, but its positive and negative sides are swapped."
        if self.alike(args, [expected[0], 0.0], [got[0], 0.0]):
            return "w points the right way, but with this b the plane is in the wrong place."
        if self.alike(args, [-expected[0], 0.0], [got[0], 0.0]):
            return "w has the wrong sign, which makes the inside positive. b is wrong too."
        return "w is not a positive multiple of the expected one."

    def alike(self, args: Args, known: list[Any], got: list[Any]) -> bool:
        (known_w, known_b), (w, b) = ((w / abs(w).max(), b / abs(w).max()) for w, b in (known, got))
        return np.allclose(known_w, w, rtol=0, atol=TOLERANCE) and close(known_b, b, TOLERANCE)

    def show(self, view: list[Any]) -> str:
        return f"w = {show(view[0])}, b = {show(view[1], digits=7)}"


def _differences(
    expected: dict[str, float], got: dict[str, float]
) -> list[tuple[str, float, float]]:
    pairs = ((term, expected.get(term, 0.0), got.get(term, 0.0)) for term in expected | got)
    return [(term, needs, has) for term, needs, has in pairs if abs(needs - has) > TOLERANCE]


def _advice(differences: list[tuple[str, float, float]]) -> str:
    """Say what the first wrong coefficient means for the features."""
    if all(math.isclose(needs, has, rel_tol=0.03) for _, needs, has in differences):
        return "Is a constant rounded?"
    if any(_pairs_unlike_terms(monomial) for monomial, _, _ in differences):
        return (
            "A feature that is a sum pairs one of its terms in x with another in z, which the "
            "kernel never does. Give each monomial a feature of its own."
        )
    monomial, needs, has = min(differences, key=lambda d: (bool(d[1]), bool(d[2])))
    if not needs:
        return f"So the feature that gives {monomial}, when it meets its twin in z, is a wrong one."
    if not has:
        return f"So a feature is missing: the one that gives {monomial} with its twin in z."
    return f"So the features that give {monomial} have the wrong weight, which enters squared."


def _pairs_unlike_terms(monomial: str) -> bool:
    """Say whether a monomial, such as `x1*z2`, has other powers of x than of z."""
    of_x, of_z = (re.findall(rf"{letter}(\d(?:\*\*\d+)?)", monomial) for letter in "xz")
    return of_x != of_z


def _features(value: Any) -> tuple[Any, ...]:
    """Read a flat sequence, one row or one column as a tuple of sympy expressions."""
    import sympy

    entries = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(entries, list):
        raise Unfit(f"Expected a list of features, got {describe(value)}.")
    if len(entries) == 1 and isinstance(entries[0], list):
        entries = entries[0]
    if len(entries) > MAX_FEATURES:
        raise Unfit(f"There are {len(entries)} features, and the limit is {MAX_FEATURES}.")
    entries = [e[0] if isinstance(e, list) and len(e) == 1 else e for e in entries]
    for entry in entries:
        if isinstance(entry, bool) or not isinstance(entry, sympy.Expr | int | float | complex):
            raise Unfit(f"Each feature should be one expression, but one is {describe(entry)}.")
    # Adding to zero converts a Python number, and unlike `sympify` can never parse text.
    return tuple(sympy.S.Zero + entry for entry in entries)


@functools.lru_cache(maxsize=256)
def _kernel(features: tuple[Any, ...], symbols: tuple[Any, ...]) -> dict[str, Any]:
    if strangers := sorted(str(s) for f in features for s in f.free_symbols - set(symbols)):
        raise Unfit(
            f"The features use a symbol {strangers[0]} that was not passed in. "
            "Build them from the arguments, and make no symbols of your own."
        )
    sizes = [_expanded_size(feature) for feature in features]
    if sum(terms for terms, _ in sizes) > MAX_TERMS:
        raise Unfit(_TOO_LARGE)

    grid = dict(zip(symbols, [*_POINTS.T, _CONSTANTS[:, None]], strict=False))
    values = np.zeros((len(features), len(_CONSTANTS), len(_POINTS)), complex)
    for row, feature in zip(values, features, strict=True):
        row[:] = _evaluate(feature, grid)
    if not (np.abs(values) < 1e100).all():
        raise Unfit("A feature is infinite, undefined or enormous at an ordinary point.")

    terms = _kernel_terms(features, symbols)
    return {
        "terms": {str(term): terms[term] for term in sorted(terms, key=str)},
        "polynomial": all(term.is_polynomial() for term in terms),
        "real": bool((np.abs(values.imag) <= 1e-9).all()),
        "values": np.einsum("fci,fcj->cij", values.real, values.real),
    }


def _kernel_terms(features: tuple[Any, ...], symbols: tuple[Any, ...]) -> dict[Any, float]:
    """Find the coefficient of each monomial of φ(x)·φ(z), in the notebook's own letters."""
    import sympy

    x1, x2, z1, z2 = sympy.symbols("x1 x2 z1 z2", real=True)
    letters = dict(zip(symbols, [x1, x2, sympy.Symbol("c", positive=True)], strict=False))
    columns: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(len(features), complex))
    for index, feature in enumerate(features):
        for term in sympy.Add.make_args(_in_floats(feature, letters).expand()):
            weight, monomial = term.as_independent(*letters.values(), as_Add=False)
            columns[monomial][index] += _evaluate(weight, {})
        if len(columns) > MAX_DISTINCT_TERMS:
            raise Unfit(_TOO_LARGE)

    in_z = {monomial: monomial.xreplace({x1: z1, x2: z2}) for monomial in columns}
    terms: dict[Any, float] = defaultdict(float)
    for left, right in itertools.product(columns, repeat=2):
        if weight := float((columns[left] @ columns[right]).real):
            terms[left * in_z[right]] += weight
    if not all(map(math.isfinite, terms.values())):
        raise Unfit(_TOO_LARGE)
    return {monomial: weight for monomial, weight in terms.items() if abs(weight) > 1e-12}


def _expanded_size(expression: Any) -> tuple[int, float]:
    """Bound the terms and the degree once multiplied out. Raises `Unfit` if too large."""
    if not expression.args or expression.is_number:
        return 1, int(expression.is_Symbol)
    counts, degrees = zip(*map(_expanded_size, expression.args), strict=True)
    if expression.is_Mul:
        terms, degree = math.prod(counts), sum(degrees)
    elif expression.is_Pow:
        power = abs(float(expression.exp))
        terms = math.comb(counts[0] + math.ceil(power) - 1, counts[0] - 1)
        degree = degrees[0] * power
    else:
        terms, degree = sum(counts), max(degrees)
    if terms > MAX_TERMS_IN_A_FEATURE or degree > MAX_DEGREE:
        raise Unfit(_TOO_LARGE)
    return terms, degree


def _in_floats(expression: Any, letters: dict[Any, Any]) -> Any:
    """Rename the symbols, and make constants floats, which are quick, and exponents fractions."""
    import sympy

    if expression.is_Symbol:
        return letters[expression]
    if expression.is_number:
        number = complex(_evaluate(expression, {}))
        return sympy.Float(number.real) + sympy.Float(number.imag) * sympy.I
    if expression.is_Pow:
        exponent = sympy.Rational(expression.exp).limit_denominator(10**6)
        return _in_floats(expression.base, letters) ** exponent
    return expression.func(*(_in_floats(part, letters) for part in expression.args))


def _evaluate(expression: Any, values: dict[Any, np.ndarray]) -> Any:
    """Evaluate in complex NumPy. `lambdify` would run source made from a student's expression."""
    if not expression.args:
        return np.asarray(
            values[expression] if expression.is_Symbol else complex(expression), complex
        )
    parts = [_evaluate(part, values) for part in expression.args]
    if expression.is_Add:
        return sum(parts)
    if expression.is_Mul:
        return math.prod(parts)
    name = "power" if expression.is_Pow else type(expression).__name__
    return getattr(np, _NUMPY_NAMES.get(name, name))(*parts) + 0j
