"""The judge of texts, whole numbers and containers of them."""

import dataclasses
import math
from typing import Any, ClassVar

import numpy as np

from grader.check.judges.base import Judge
from grader.check.judges.values import close
from grader.check.text import describe, show
from grader.sandbox.probes import Args

_ROUNDING = 1e-9


@dataclasses.dataclass(frozen=True)
class Exact(Judge):
    """Equal as Python's `==` has it, except that decimal numbers may differ by rounding."""

    keeps_containers: ClassVar[bool] = True

    def view(self, args: Args, value: Any) -> Any:
        return value

    def fault(self, args: Args, expected: Any, got: Any) -> str | None:
        return _difference(expected, got, "")

    def alike(self, args: Args, known: Any, got: Any) -> bool:
        return _difference(known, got, "") is None

    def show(self, view: Any) -> str:
        return show(view, digits=12)


def _difference(expected: Any, got: Any, place: str) -> str | None:
    subject = f"Entry {place}" if place else "The result"
    if _kind(expected) is not _kind(got):
        return f"{subject} should be {_described(expected)}, not {_described(got)}."
    if isinstance(expected, dict | set):
        noun = "key" if isinstance(expected, dict) else "member"
        for verb, one, other in (("lacks", expected, got), ("should not have", got, expected)):
            if only := sorted(show(item) for item in one if item not in other):
                return f"{subject} {verb} the {noun} {only[0]}."
        keys = list(expected) if isinstance(expected, dict) else []
    elif isinstance(expected, list | tuple):
        if len(expected) != len(got):
            return f"{subject} should have length {len(expected)}, not {len(got)}."
        keys = list(range(len(expected)))
    elif _equal(expected, got):
        return None
    else:
        return f"{subject} should be {show(expected, 12)}, not {show(got, 12)}."
    inner = (_difference(expected[key], got[key], f"{place}[{key!r}]") for key in keys)
    return next(filter(None, inner), None)


def _described(value: Any) -> str:
    return "a list" if isinstance(value, list) else describe(value)


def _kind(value: Any) -> type:
    return float if isinstance(value, int | float | complex) else type(value)


def _equal(expected: Any, got: Any) -> bool:
    if isinstance(expected, np.ndarray) and expected.dtype.kind != "f":
        return np.array_equal(expected, got)
    if isinstance(expected, float | complex | np.ndarray):
        return close(expected, got, rtol=_ROUNDING, atol=_ROUNDING**1.5)
    # A whole number has one right value, but 0.1 * 30 is a way to reach 3.
    if isinstance(expected, int) and isinstance(got, float) and abs(expected) < 10**6:
        return math.isclose(expected, got, rel_tol=_ROUNDING)
    return bool(expected == got)
