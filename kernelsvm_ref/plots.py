"""Pictures of a boundary, a Gram matrix and a sum of RBF bumps. Each draws on the Axes given."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from kernelsvm_ref.kernels import influence, rbf_reach

# From Okabe and Ito's palette. Classes differ in marker too, so colour is never the only cue.
_BLUE, _ORANGE = "#0072B2", "#E69F00"
_SIGNED = LinearSegmentedColormap.from_list("signed", [_BLUE, "white", _ORANGE])
_GRID_SIZE = 200


def plot_boundary(ax: Axes, model: Any, X: np.ndarray, y: np.ndarray) -> None:
    """Draw 2-D points, a fitted model's zero line and margins, and its support vectors ringed.

    The model is a `KernelSVM`, an `SVC`, or a pipeline that ends in one and was fitted on X.
    """
    X, y = _plane_points(X), np.asarray(y)
    padding = 0.12 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1.0)
    _draw_field(ax, model.decision_function, X, padding, margins=True)
    _draw_classes(ax, {f"class {label}": X[y == label] for label in np.unique(y)})
    support = X[model[-1].support_] if hasattr(model, "steps") else model.support_vectors_
    x1, x2 = support.T
    ax.scatter(x1, x2, s=90, facecolors="none", edgecolors="black", lw=0.7, label="support vectors")
    ax.legend(fontsize="small")


def plot_gram(ax: Axes, K: np.ndarray, y: np.ndarray | None = None) -> None:
    """Show a Gram matrix as an image; given labels, sorted by class with lines between."""
    K = np.asarray(K, dtype=float)
    if y is not None:
        if K.shape != (len(y), len(y)):
            raise ValueError(f"K needs a row and a column per label; got {K.shape} for {len(y)}.")
        order = np.argsort(y, kind="stable")
        K = K[np.ix_(order, order)]
    ax.figure.colorbar(ax.imshow(K, cmap="cividis"), ax=ax, label="K(x, z)")
    ax.set(xlabel="z", ylabel="x")
    if y is not None:
        labels, counts = np.unique(y, return_counts=True)
        ends = np.cumsum(counts) - 0.5
        for end in ends[:-1]:
            ax.axhline(end, color="white", lw=1)
            ax.axvline(end, color="white", lw=1)
        names = [f"class {label}" for label in labels]
        ax.set_xticks(ends - counts / 2, names)
        ax.set_yticks(ends - counts / 2, names, rotation=90, va="center")


def plot_influence(ax: Axes, centers: np.ndarray, weights: np.ndarray, gamma: float) -> None:
    """Draw the weighted sum of RBF bumps about 2-D centres, with its zero line."""
    centers, weights = _plane_points(centers), np.asarray(weights)
    padding = np.full(2, 2 * rbf_reach(gamma))
    _draw_field(ax, lambda points: influence(points, centers, weights, gamma), centers, padding)
    _draw_classes(ax, {"weight < 0": centers[weights < 0], "weight > 0": centers[weights > 0]})
    ax.set_aspect("equal")
    ax.legend(fontsize="small")


def _plane_points(X: np.ndarray) -> np.ndarray:
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"Only (n, 2) points can be drawn; got {X.shape}. Reduce them with PCA.")
    return X


def _draw_field(
    ax: Axes,
    function: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    padding: np.ndarray,
    margins: bool = False,
) -> None:
    ticks = np.linspace(X.min(axis=0) - padding, X.max(axis=0) + padding, _GRID_SIZE)
    x1, x2 = np.meshgrid(*ticks.T)
    values = function(np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)
    # A polynomial's values soar in the corners, which would wash out the colours at the margin.
    limit = 3.0 if margins else (float(np.abs(values).max()) or 1.0)
    shades = np.linspace(-limit, limit, 26)
    ax.contourf(x1, x2, values, levels=shades, cmap=_SIGNED, alpha=0.5, extend="both")
    if values.min() < 0 < values.max():
        ax.contour(x1, x2, values, levels=[0], colors="black", linewidths=1.6)
    if margins:
        ax.contour(x1, x2, values, levels=[-1, 1], colors="grey", linewidths=0.8, linestyles="--")
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def _draw_classes(ax: Axes, groups: dict[str, np.ndarray]) -> None:
    if len(groups) > 2:
        raise ValueError(f"Only two classes can be drawn; got {len(groups)}.")
    for (label, points), color, marker in zip(groups.items(), (_BLUE, _ORANGE), "o^", strict=False):
        x1, x2 = points.T
        ax.scatter(x1, x2, s=24, c=color, marker=marker, edgecolors="black", lw=0.3, label=label)
