"""The judge of principal components, each of which may point either way."""

from dataclasses import dataclass

import numpy as np

from grader.check.judges import Args, Numbers
from grader.check.text import describe


@dataclass(frozen=True)
class ColumnsUpToSign(Numbers):
    """A matrix of numbers, any of whose columns may be negated."""

    floor: float = 1e-6

    def fault(self, args: Args, expected: np.ndarray, got: np.ndarray) -> str | None:
        if got.shape != expected.shape:
            return f"Expected {describe(expected)}, got {describe(got)}."
        fault = super().fault(args, expected, _turned_like(expected, got))
        if fault is None or not np.isfinite(got).all():
            return fault
        column = min(column for _, column in self.differing(expected, got))
        return f"Column {column} is not the expected one, nor is its negative."

    def alike(self, args: Args, known: np.ndarray, got: np.ndarray) -> bool:
        return super().alike(args, known, _turned_like(known, got))

    def differing(self, expected: np.ndarray, got: np.ndarray) -> list[tuple[int, int]]:
        return super().differing(expected, _turned_like(expected, got))


def _turned_like(model: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Negate each column that points away from the model's."""
    if columns.shape != model.shape or not columns.ndim:
        return columns
    return np.where((columns * model).sum(axis=0) < 0, -columns, columns)
