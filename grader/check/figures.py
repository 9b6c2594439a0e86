"""Drawing helpers that the notebooks share, so that their cells show only the idea."""

import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

# Okabe and Ito's palette. Classes differ in marker as well, so colour is never the only cue.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#555555"
CLASS_STYLES: dict[int, dict[str, Any]] = {
    -1: {"color": BLUE, "marker": "o", "label": "class −1"},
    1: {"color": ORANGE, "marker": "^", "label": "class +1"},
}


def use_style() -> None:
    plt.rcParams.update(
        {
            "figure.figsize": (5.5, 3.8),
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "axes.prop_cycle": plt.cycler(
                color=[BLUE, ORANGE, GREEN, PINK], linestyle=["-", "--", "-.", ":"]
            ),
            "image.cmap": "cividis",
        }
    )


def scatter_classes(
    ax: Axes, X: np.ndarray, y: np.ndarray, size: float = 22, alpha: float | None = None
) -> None:
    """Draw points with labels ±1, in two dimensions or, on 3-D Axes, three."""
    shared: dict[str, Any] = {"s": size, "edgecolors": "white", "linewidths": 0.4, "alpha": alpha}
    for label, style in CLASS_STYLES.items():
        across, up, *depth = X[y == label].T
        ax.scatter(across, up, **({"zs": depth[0]} if depth else {}), **shared, **style)


def explore(draw: Callable[..., object], **choices: Sequence[float]) -> None:
    """Call `draw(ax, **values)` for a grid of one or two settings, then offer them as sliders.

    A kernel cannot tell whether its front end shows widgets, so the grid is always drawn. It
    takes the first, middle and last of each setting's values.
    """
    few = [
        list(dict.fromkeys([values[0], values[len(values) // 2], values[-1]]))
        for values in choices.values()
    ]
    rows, columns = (len(few[0]) if len(few) > 1 else 1), len(few[-1])
    _, axes = plt.subplots(rows, columns, figsize=(3.5 * columns, 3.1 * rows), squeeze=False)
    for ax, values in zip(axes.flat, itertools.product(*few), strict=True):
        draw(ax, **dict(zip(choices, values, strict=True)))
    plt.show()
    if _has_a_reader():
        _show_sliders(draw, choices)


def _has_a_reader() -> bool:
    """Batch runners, such as nbconvert and nbgrader, refuse input, and can stall on a widget."""
    shell: Any = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if not hasattr(shell, "kernel"):
        return False
    return bool(shell.parent_header.get("content", {}).get("allow_stdin", True))


def _show_sliders(draw: Callable[..., object], choices: dict[str, Sequence[float]]) -> None:
    try:
        import ipywidgets
    except ImportError:
        return

    def redraw(**values: float) -> None:
        draw(plt.subplots()[1], **values)
        plt.show()

    sliders = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:g}", value) for value in values],
            value=values[len(values) // 2],
            continuous_update=False,
        )
        for name, values in choices.items()
    }
    ipywidgets.interact(redraw, **sliders)
