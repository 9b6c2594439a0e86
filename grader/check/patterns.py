"""Describe how wrong results relate to the right ones: transposed, negated, scaled and so on."""

from collections.abc import Sequence

import numpy as np

from grader.check.judges import close, fit_shape
from grader.check.quiz import Observation, Trial
from grader.sandbox.calls import Outcome

Pairs = list[tuple[np.ndarray, np.ndarray]]


def describe_pattern(
    trials: Sequence[Trial],
    outcomes: Sequence[Outcome],
    observations: Sequence[Observation],
    right: Sequence[bool],
) -> str:
    """Return a sentence on what the wrong results have in common, or an empty string."""
    if all(o.ending == "returned" and o.value is None for o in outcomes):
        return "The function gives None in every case."
    pairs = [
        (trial.expected, fit_shape(seen.content, trial.expected.shape))
        for trial, seen in zip(trials, observations, strict=True)
        if isinstance(trial.expected, np.ndarray) and isinstance(seen.content, np.ndarray)
    ]
    if any(not np.isfinite(got).all() for _, got in pairs) and all(map(_right_where_finite, pairs)):
        return "NaN or infinity comes from a step such as 0/0 or the root of a negative number."
    if len(pairs) == len(trials):
        with np.errstate(all="ignore"):
            if pattern := _numeric_pattern(pairs):
                return pattern
    for is_square in (_equal_row_counts, _square_arguments):
        if any(right) and [is_square(trial) for trial in trials] == list(right):
            return "It is right only for square input. Check which axis each size belongs to."
    if is_constant(trials, observations):
        return "The result is the same whatever the arguments."
    return ""


def is_constant(trials: Sequence[Trial], seen: Sequence[Observation]) -> bool:
    """Say whether the result stays the same where the right one does not."""
    return all(o.kind == "view" and close(seen[0].content, o.content, rtol=0) for o in seen) and (
        not all(close(trials[0].expected, trial.expected) for trial in trials)
    )


def _right_where_finite(pair: tuple[np.ndarray, np.ndarray]) -> bool:
    expected, got = pair
    return expected.shape == got.shape and close(
        expected, np.where(np.isfinite(got), got, expected)
    )


def _numeric_pattern(pairs: Pairs) -> str:
    if all(close(expected.T, got) for expected, got in pairs) and any(e.ndim > 1 for e, _ in pairs):
        return "The result is transposed: its rows should be its columns."
    if any(expected.shape != got.shape for expected, got in pairs):
        return ""
    expected, got = (np.concatenate([a.ravel() for a in side]) for side in zip(*pairs, strict=True))
    if expected.size < 2 or all(close(e, g) for e, g in pairs):
        return ""
    largest, smallest = np.argmax(np.abs(expected)), np.argmin(np.abs(expected))
    factor, offset = got[largest] / expected[largest], got[smallest] - expected[smallest]
    if all(close(-e, g) for e, g in pairs):
        return "Every value has the opposite sign."
    if factor and all(close(factor * e, g) for e, g in pairs):
        return f"Every value is {factor:.6g} times what it should be."
    if all(close(e + offset, g, atol=1e-6 * abs(offset)) for e, g in pairs):
        return f"Every value is too {'large' if offset > 0 else 'small'} by {abs(offset):.6g}."
    if all(close(np.sort(e, axis=None), np.sort(g, axis=None)) for e, g in pairs):
        return "The right numbers are there, but they are put in the wrong places."
    for places in range(9):
        if np.allclose(np.round(expected, places), got, rtol=1e-12, atol=1e-12):
            return f"The values are rounded to {places} decimal places. Return them unrounded."
    return ""


def _shapes(trial: Trial) -> list[tuple[int, ...]]:
    return [a.shape for a in trial.args if isinstance(a, np.ndarray) and a.ndim == 2]


def _equal_row_counts(trial: Trial) -> bool:
    return len({rows for rows, _ in _shapes(trial)}) == 1


def _square_arguments(trial: Trial) -> bool:
    return all(rows == columns for rows, columns in _shapes(trial))
