"""Judges for the parts of an SVM solver where a tie leaves several answers right."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges import Args, Judge, Numbers, as_floats, fit_shape
from grader.check.text import describe, show

View = dict[str, Any]


@dataclass(frozen=True)
class Pair(Judge):
    """Two rows `(i, j)` for the arguments `(alpha, y, K, C)`, as good as the reference's."""

    def view(self, args: Args, value: Any) -> list[int]:
        rows, n = as_floats(value).ravel(), len(args[0])
        if rows.shape != (2,):
            raise Unfit(f"Expected a pair of row numbers, got {describe(value)}.")
        if not np.isin(rows, np.arange(n)).all():
            raise Unfit(f"Expected two row numbers, each a whole number from 0 to {n - 1}.")
        return [int(row) for row in rows]

    def fault(self, args: Args, expected: list[int], got: list[int]) -> str | None:
        alpha, y, K, C = args
        residual = y - K @ (alpha * y)
        roles = [("i", "rise", 1, "larger"), ("j", "fall", -1, "smaller")]
        for best, row, (name, verb, direction, better) in zip(expected, got, roles, strict=True):
            if not 0 <= alpha[row] + direction * y[row] * 1e-6 <= C:
                return f"{name} is row {row}, whose beta cannot {verb}."
            if direction * (residual[best] - residual[row]) > 1e-9:
                return (
                    f"{name} is row {row}, but row {best} can {verb} and has a {better} residual."
                )
        return None

    def show(self, view: list[int]) -> str:
        return str(tuple(view))


@dataclass(frozen=True)
class PairStep(Numbers):
    """The alpha after a step, for `(alpha, y, K, C, i, j)`. Where W is flat, any will do."""

    atol: float = 1e-7

    def fault(self, args: Args, expected: np.ndarray, got: np.ndarray) -> str | None:
        _, y, K, C, i, j = args
        fault, got = super().fault(args, expected, got), fit_shape(got, expected.shape)
        if fault is None or got.shape != expected.shape or not np.isfinite(got).all():
            return fault
        if (got < -self.atol).any() and (got * y >= -self.atol).all():
            return "The entries of class -1 are negative, as those of beta are. Return alpha."
        if (outside := np.flatnonzero((got < -self.atol) | (got > C + self.atol))).size:
            return f"Entry {outside[0]} is {got[outside[0]]:.8g}, which is outside [0, C]."
        if abs(got @ y) > 10 * self.atol * max(C, 1):
            return f"The sum of alpha times y is {got @ y:.3g}, and has to stay 0."
        are_twins = y[i] == y[j] and np.allclose(K[i], K[j], rtol=1e-12, atol=0)
        others_stay = np.allclose(np.delete(got - expected, [i, j]), 0, atol=self.atol)
        return None if are_twins and others_stay else fault


@dataclass(frozen=True)
class Decisions(Judge):
    """A model's decision values, for the arguments `(X, y, X_new)`.

    With `any_optimal_bias`, `X_new` is `X`. The values may then all be shifted by as much as
    leaves the training points' total loss where it is.
    """

    tolerance: float = 0.02
    any_optimal_bias: bool = False

    def view(self, args: Args, value: Any) -> View:
        wanted = np.zeros(len(args[2]))
        values = as_floats(value)
        values = fit_shape(values, wanted.shape) if values.ndim else values
        if values.shape != wanted.shape:
            raise Unfit(
                f"decision_function should give {describe(wanted)}, not {describe(values)}."
            )
        if not np.isfinite(values).all():
            raise Unfit("The decision values hold NaN or infinity.")
        return {"values": values}

    def fault(self, args: Args, expected: View, got: View) -> str | None:
        right, errors = expected["values"], got["values"] - expected["values"]
        if self.alike(args, expected, got):
            return None
        if len(errors) == 1 or np.ptp(errors) > 2 * self.tolerance:
            row = np.abs(errors).argmax()
            return f"For row {row}, f should be {right[row]:.3f}, not {got['values'][row]:.3f}."
        shift = (errors.max() + errors.min()) / 2
        if self.any_optimal_bias:
            losses = [(1 - args[1] * f).clip(min=0).sum() for f in (right, right + shift)]
            if losses[1] <= losses[0] + self.tolerance:
                return None
        return f"All the values are off by about {shift:+.2f}, as they would be with a wrong b."

    def alike(self, args: Args, known: View, got: View) -> bool:
        return bool(np.abs(got["values"] - known["values"]).max() <= self.tolerance)

    def show(self, view: View) -> str:
        return show(view["values"])


@dataclass(frozen=True)
class SomeRows(Judge):
    """Some rows of the first argument, in any order. The view holds their numbers."""

    def view(self, args: Args, value: Any) -> list[int]:
        X, rows = args[0], as_floats(value)
        if rows.ndim != 2 or rows.shape[1] != X.shape[1]:
            raise Unfit(f"Expected some rows of X, with {X.shape[1]} columns.")
        matches = np.asarray(np.isclose(rows[:, None], X).all(axis=2))
        if not matches.any(axis=1).all():
            raise Unfit("Not all of these are rows of X.")
        return sorted(matches.argmax(axis=1).tolist())

    def fault(self, args: Args, expected: list[int], got: list[int]) -> str | None:
        if lacking := sorted(set(expected) - set(got)):
            return f"Row {lacking[0]} of X is a support vector, and is missing."
        if extra := sorted(set(got) - set(expected)):
            return f"Row {extra[0]} of X is no support vector."
        return None if got == expected else "A support vector is listed more than once."

    def show(self, view: list[int]) -> str:
        return f"the rows {view} of X"
