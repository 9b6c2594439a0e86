"""The judge of predictions, which scores them against labels that the answer never sees."""

import dataclasses
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges.base import Judge
from grader.check.judges.values import fit_shape
from grader.check.text import describe
from grader.sandbox import portable
from grader.sandbox.probes import Args


@dataclasses.dataclass(frozen=True)
class HeldOut(Judge):
    """What is expected of a case is its labels or, where those are withheld, their number."""

    metric: str
    """The source of a function of the labels and the predictions."""
    steps: Sequence[Sequence[float]]
    """Each score to reach and the share of the points that it earns, the easiest first."""
    higher_is_better: bool

    def view(self, args: Args, value: Any) -> np.ndarray:
        try:
            predictions = np.asarray(value)
        except (ValueError, OverflowError):
            raise Unfit("The predictions are not a rectangular array.") from None
        if not predictions.ndim or predictions.dtype.kind not in "biufU":
            raise Unfit(f"Expected an array or list of predictions, got {describe(value)}.")
        if predictions.dtype.kind == "f" and not np.isfinite(predictions).all():
            raise Unfit("The predictions hold NaN or infinity.")
        return predictions

    def fault(self, args: Args, expected: Any, got: np.ndarray) -> str | None:
        """Say why the predictions cannot be scored. How well they score is for `share` to say."""
        if isinstance(expected, int):
            if expected in (len(got), got.size):
                return None
            return f"Expected {expected} predictions, got {describe(got)}."
        if fit_shape(got, expected.shape).shape != expected.shape:
            return f"Expected {describe(expected)}, a prediction for each row, got {describe(got)}."
        if (expected.dtype.kind == "U") != (got.dtype.kind == "U"):
            wanted = "text" if expected.dtype.kind == "U" else "numbers"
            return f"The predictions should be {wanted}, as the labels are."
        try:
            self.score(expected, got)
        except (ValueError, TypeError, ArithmeticError, LookupError):  # It may quote the labels.
            return f"The {self.metric_name} of these predictions cannot be worked out."
        return None

    def essence(self, view: Any) -> None:
        """Right answers need agree on no prediction."""

    def show(self, view: Any) -> str:
        return ""

    @property
    def metric_name(self) -> str:
        name = portable.name_in(self.metric)
        return "score" if name == "use" else name.removesuffix("_score").replace("_", " ")

    def score(self, labels: np.ndarray, predictions: np.ndarray) -> float:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            metric = portable.load(self.metric)
            return float(metric(labels.copy(), fit_shape(predictions, labels.shape)))

    def steps_reached(self, score: float) -> int:
        """Count the steps that a score reaches. One that it meets but for rounding counts."""
        sign = 1 if self.higher_is_better else -1
        return sum(sign * (score - step) >= -1e-9 * abs(step) for step, _ in self.steps)
