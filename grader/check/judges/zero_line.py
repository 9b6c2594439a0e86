"""Whether drawn curves follow the set f = 0, across the rectangle that some points span.

Lengths are shares of that rectangle's diagonal.
"""

from collections.abc import Callable

import numpy as np

Function = Callable[[np.ndarray], np.ndarray]

STEP = 0.008
# A coarse grid gives a staircase, which strays far but to both sides. A wrong level keeps to one.
STRAY = 0.04
DRIFT = 0.015
# A grid may stop a step short of the outermost point, and its frame is no boundary.
INSET = 0.035
MOST = 0.9
MOST_SAMPLES = 40_000
MOST_CURVES = 2000
LONG_CURVE = 15


def sample_inside(lines: list[np.ndarray], X: np.ndarray) -> list[np.ndarray]:
    """Evenly spaced points on each stretch of a line that lies inside the rectangle.

    A line that holds NaN is a row of separate dots.
    """
    low, high, diagonal = _rectangle(X)
    curves = []
    for line in lines:
        dotted = np.isnan(line).any()
        samples = line if dotted else _resample(line, STEP * diagonal)
        inside = np.logical_and.reduce((samples >= low) & (samples <= high), axis=1)
        if dotted:
            curves.append(np.random.default_rng(0).permutation(samples[inside])[:1000])
        elif inside.all():  # As most of a mesh's thousands of short lines are.
            curves.append(samples)
        elif inside.any():
            cuts = np.flatnonzero(np.diff(inside)) + 1
            curves += np.split(samples, cuts)[0 if inside[0] else 1 :: 2]
    curves = sorted(filter(len, curves), key=len, reverse=True)[:MOST_CURVES]
    stride = 1 + sum(map(len, curves)) // MOST_SAMPLES
    return [curve[::stride].round(4) for curve in curves]


def boundary_finding(
    curves: list[np.ndarray], f: Function, X: np.ndarray, roots: np.ndarray | None = None
) -> str:
    """One of "right", "missing", "partial", "level" (of f, but not 0) and "elsewhere".

    `roots` is `roots_inside(f, X)`, for a caller that has it already.
    """
    from scipy.spatial import KDTree

    if not curves:
        return "missing"
    *_, diagonal = _rectangle(X)
    values, gradients = _with_gradient(f, np.concatenate(curves))
    steepness = np.hypot(*gradients.T) * diagonal
    ends = np.cumsum([len(curve) for curve in curves])[:-1]

    on_zero, astray = [], False
    for curve, value, slope in zip(
        curves, np.split(values, ends), np.split(steepness, ends), strict=True
    ):
        if _follows(value / slope, STRAY):
            on_zero.append(curve)
        elif len(curve) >= LONG_CURVE:
            astray |= not _follows((value - np.median(value)) / slope, DRIFT)
    if on_zero:
        roots = roots_inside(f, X) if roots is None else roots
        gaps = KDTree(np.concatenate(on_zero)).query(roots)[0]
        if np.mean(gaps <= STRAY * diagonal) >= MOST:
            return "right"
    if astray or max(map(len, on_zero or curves)) < LONG_CURVE:
        return "elsewhere"
    return "partial" if on_zero else "level"


def _rectangle(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    diagonal = float(np.hypot(*np.ptp(X, axis=0)))
    return X.min(axis=0) + INSET * diagonal, X.max(axis=0) - INSET * diagonal, diagonal


def _resample(line: np.ndarray, step: float) -> np.ndarray:
    travelled = np.concatenate([[0], np.hypot(*(line[1:] - line[:-1]).T).cumsum()])
    stops = np.linspace(0, travelled[-1], int(min(travelled[-1] / step, MOST_SAMPLES)) + 2)
    return np.column_stack([np.interp(stops, travelled, column) for column in line.T])


def _follows(signed_distances: np.ndarray, stray: float) -> bool:
    near = np.mean(np.abs(signed_distances) <= stray) >= MOST
    return bool(near and abs(np.median(signed_distances)) <= DRIFT)


def _with_gradient(f: Function, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nudge = 1e-5
    nudged = points + nudge * np.array([[[0, 0]], [[1, 0]], [[0, 1]]])
    values = f(nudged.reshape(-1, 2)).reshape(3, -1)
    return values[0], (values[1:] - values[0]).T / nudge


def roots_inside(f: Function, X: np.ndarray) -> np.ndarray:
    """Points with f = 0, by Newton's method from scattered starts, thinned to an even spacing."""
    low, high, diagonal = _rectangle(X)
    points = np.random.default_rng(0).uniform(low, high, (300, 2))
    for _ in range(5):
        values, gradients = _with_gradient(f, points)
        steps = gradients * (values / ((gradients**2).sum(axis=1) + 1e-12))[:, None]
        points = np.clip(points - steps, low, high)
    roots = points[np.abs(f(points)) < 0.01]
    return roots[np.unique(roots // (0.02 * diagonal), axis=0, return_index=True)[1]]
