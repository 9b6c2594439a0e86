"""Judges of numbers and truth values, in whatever container they come."""

import dataclasses
import math
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges.base import Judge
from grader.check.judges.values import as_floats, fit_shape
from grader.check.text import describe
from grader.sandbox.probes import Args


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

    def differing(self, expected: np.ndarray, got: np.ndarray) -> list[tuple[int, int]]:
        wrong = ~self._within(expected, got) | (self.non_negative & (got < 0))
        return [(i, j) for i, j in np.argwhere(wrong).tolist()]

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
