"""Blank Axes for an answer to draw on.

Making one costs about as much as the answer's drawing. So a few are made on import, and every
worker that is forked afterwards inherits its own untouched copies.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

_LOOK: dict[str, Any] = {"figsize": (4.8, 3.6), "dpi": 100, "layout": "none"}
_STOCK_SIZE = 9


@contextlib.contextmanager
def current_axes() -> Iterator[Any]:
    """A fresh Axes that `plt.*` calls reach too. No figure is shown, and none is left open."""
    already_open, show_figures = set(plt.get_fignums()), plt.show
    plt.show = lambda *args, **kwargs: None
    try:
        with plt.ioff():
            figure = _stock.pop(0) if _stock and _style() == _stock_style else _blank()
            made: Any = lambda *args, **kwargs: figure  # noqa: E731
            yield plt.figure(FigureClass=made).axes[0]
    finally:
        plt.show = show_figures
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def _blank() -> Figure:
    figure = Figure(**_LOOK)
    figure.add_subplot()
    return figure


def _style() -> dict[str, Any]:
    """Axes keep the style in which they were made, and a notebook may have set another since."""
    return {k: v for k, v in dict.items(plt.rcParams) if k not in ("backend", "interactive")}


_stock, _stock_style = [_blank() for _ in range(_STOCK_SIZE)], _style()
# The first case's picture is rendered, ticks and all, for the feedback page.
_stock[0].axes[0].xaxis.get_major_ticks(9)
_stock[0].axes[0].yaxis.get_major_ticks(9)
