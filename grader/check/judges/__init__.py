"""Judges: how an exercise's answers are compared. They ship to students, so they hold no answer.

A value passes three steps. `probe` calls the student's function, beside the student's code, and
gives plain data (see `grader.check.plain`). `view` reduces that to what matters, such as ΦΦᵀ for
a factor Φ. `fault` compares the view with the reference's. The reference and the known mistakes
take the same steps, and only their views are frozen for students: where a value would give the
answer away, its view must not.

A judge is a frozen dataclass with JSON-ready fields, in a module of this package.
"""

import dataclasses
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.text import describe, show

Args = Sequence[Any]


@dataclasses.dataclass(frozen=True)
class Judge:
    def imports(self) -> list[str]:
        """Modules that `probe` imports, so that they are loaded before the clock starts."""
        return []

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        """Call the answer. An override builds what is not plain (an Axes) and describes it."""
        return function(*args)

    def view(self, args: Args, value: Any) -> Any:
        """Plain data holding all that matters in `value`, which is untrusted. Raises `Unfit`."""
        raise NotImplementedError

    def fault(self, args: Args, expected: Any, got: Any) -> str | None:
        """A sentence on what is wrong with the view `got`, or None if it is right."""
        raise NotImplementedError

    def alike(self, args: Args, known: Any, got: Any) -> bool:
        """Whether the view `got` is what a known mistake gives."""
        return close(known, got)

    def show(self, view: Any) -> str:
        """The view as it appears after "expected" and "got"; empty to leave those out."""
        return show(view)

    def show_call(self, name: str, args: Args) -> str:
        return f"{name}({', '.join(show(argument, digits=8) for argument in args)})"

    def picture(self, value: Any) -> str | None:
        """A base64 PNG in the untrusted `value`, for the feedback page."""
        return None


@dataclasses.dataclass(frozen=True)
class Numbers(Judge):
    """A number, vector or matrix, in any container.

    An entry may be off by `rtol` of itself, plus `floor` of the largest expected entry, plus
    `atol`. A number may come as a one-element array, and a vector as one row or one column.
    """

    rtol: float = 1e-6
    floor: float = 1e-8
    atol: float = 0.0
    non_negative: bool = False

    def view(self, args: Args, value: Any) -> np.ndarray:
        return as_floats(value)

    def fault(self, args: Args, expected: np.ndarray, got: np.ndarray) -> str | None:
        got = fit_shape(got, expected.shape)
        if got.shape != expected.shape:
            return f"Expected {describe(expected)}, got {describe(got)}."
        if not np.isfinite(got).all():
            return "The result holds NaN or infinity."
        wrong = ~self._within(expected, got)
        if wrong.any():
            if got.size == 1:
                return "The value is not the expected one."
            at = tuple(map(int, np.argwhere(wrong)[0]))
            return f"Entry {list(at)} should be {expected[at]:.8g}, not {got[at]:.8g}."
        if self.non_negative and (got < 0).any():
            at = tuple(map(int, np.argwhere(got < 0)[0]))
            return f"Entry {list(at)} is {got[at]:.3g}, and none may be negative."
        return None

    def alike(self, args: Args, known: np.ndarray, got: np.ndarray) -> bool:
        known, got = (a.ravel() if max(a.shape, default=1) == a.size else a for a in (known, got))
        return known.shape == got.shape and bool(self._within(known, got).all())

    def _within(self, expected: np.ndarray, got: np.ndarray) -> np.ndarray:
        size = np.abs(expected)
        if math.isfinite(largest := size.max(initial=0.0)):  # The usual case, and far quicker.
            return np.abs(got - expected) <= self.rtol * size + (self.floor * largest + self.atol)
        slack = self.floor * size[np.isfinite(size)].max(initial=0.0) + self.atol
        return np.isclose(got, expected, rtol=self.rtol, atol=slack, equal_nan=True)


@dataclasses.dataclass(frozen=True)
class Truth(Judge):
    """True or false, as a Python or numpy boolean, or as 1 or 0."""

    def view(self, args: Args, value: Any) -> bool:
        try:
            number = as_floats(value)
        except Unfit:
            number = np.empty(0)
        if number.size != 1 or number.item() not in (0, 1):
            raise Unfit(f"Expected True or False, got {describe(value)}.")
        return bool(number.item())

    def fault(self, args: Args, expected: bool, got: bool) -> str | None:
        return None if got == expected else f"The answer here is {expected}."


def as_floats(value: Any) -> np.ndarray:
    """Any container of real numbers as a float array. Raises `Unfit` for anything else."""
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(v, int | float) for v in array.flat):
            array = array.astype(float)
    except (ValueError, OverflowError):
        raise Unfit("The result is not a rectangular array of ordinary numbers.") from None
    if array.dtype.kind == "c":
        if (np.abs(array.imag) > 1e-7 * np.abs(array).max(initial=0.0)).any():
            raise Unfit("Expected real numbers, got complex ones.")
        array = array.real
    if array.dtype.kind not in "biuf":
        raise Unfit(f"Expected numbers, got {describe(value)}.")
    return array.astype(float)


def fit_shape(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Reshape where only the container differs: [[3]] for a number, a column for a vector."""
    flat = array.ndim <= 2 and max(array.shape, default=1) == array.size
    if len(shape) <= 1 and flat and array.size == math.prod(shape):
        return array.reshape(shape)
    return array


def close(a: Any, b: Any, rtol: float = 1e-6, atol: float = 0.0) -> bool:
    """Whether two pieces of plain data are the same but for rounding."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(close(a[key], b[key], rtol, atol) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(close(x, y, rtol, atol) for x, y in zip(a, b, strict=True))
    numeric = np.ndarray | np.generic | float | int | complex
    if isinstance(a, numeric) and isinstance(b, numeric):
        x, y = np.asarray(a, complex), np.asarray(b, complex)
        atol += rtol * 1e-2 * np.abs(x[np.isfinite(x)]).max(initial=0.0)
        return x.shape == y.shape and np.allclose(y, x, rtol=rtol, atol=atol, equal_nan=True)
    return not isinstance(a, numeric) and not isinstance(b, numeric) and bool(a == b)


def freeze(judge: Judge) -> dict[str, Any]:
    kind = type(judge)
    if not kind.__module__.startswith(__name__):
        raise TypeError(f"{kind.__name__} must live in {__name__}, as students need it too")
    return {"module": kind.__module__, "class": kind.__name__, "fields": dataclasses.asdict(judge)}


def thaw(frozen: dict[str, Any]) -> Judge:
    return getattr(importlib.import_module(frozen["module"]), frozen["class"])(**frozen["fields"])
