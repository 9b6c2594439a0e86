"""A milestone: numbers that lie on the way to an exercise's result."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.check.quiz import Trial

_MOST_VALUES = 12
_NEGLIGIBLE = 1e-5
"""Beside the largest value. Below that, two right methods may differ by rounding."""


@dataclass(frozen=True)
class DeclaredMilestone:
    id: str
    what: str
    advice: str
    function: Callable[..., Any]

    def forms(self, trial: Trial) -> list[list[float]]:
        """Return each form that the milestone can take on a trial, as a few of its magnitudes."""
        args, keywords = copy.deepcopy((trial.args, trial.keywords))
        with np.errstate(all="ignore"):
            given = self.function(*args, **keywords)
            forms = list(given) if isinstance(given, Iterator) else [given]
        return [values for form in forms if form is not None and (values := _sample(form))]


def _sample(form: Any) -> list[float]:
    """Pick distinct magnitudes from all through a value, other than the 0 and 1 of any code."""
    sizes = np.abs(np.asarray(form, dtype=float)).ravel()
    sizes = sizes[np.isfinite(sizes)]
    sizes = sizes[sizes > _NEGLIGIBLE * sizes.max(initial=0)]
    distinct = sorted({float(f"{size:.8g}") for size in sizes} - {1.0})
    return distinct[:: 1 + len(distinct) // _MOST_VALUES]
