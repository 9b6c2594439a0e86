"""The base class of all judges."""

import dataclasses
from typing import Any

import numpy as np

from grader.check.judges.values import close
from grader.check.text import show
from grader.sandbox.probes import Args, Probe


@dataclasses.dataclass(frozen=True)
class Judge(Probe):
    def view(self, args: Args, value: Any) -> Any:
        """Reduce the untrusted `value` to the plain data that matters. Raises `Unfit`."""
        raise NotImplementedError

    def fault(self, args: Args, expected: Any, got: Any) -> str | None:
        """Say in a sentence what is wrong with the view `got`, or return None if it is right."""
        raise NotImplementedError

    def alike(self, args: Args, known: Any, got: Any) -> bool:
        """Whether the view `got` is what a known mistake gives."""
        return close(known, got)

    def essence(self, view: Any) -> Any:
        """Return the part of a view that all right answers share."""
        return view

    def differing(self, expected: np.ndarray, got: np.ndarray) -> list[tuple[int, int]]:
        """List the row and column of each wrong entry, for two matrices of one shape."""
        slack = 1e-8 * np.abs(expected).max()
        return [(i, j) for i, j in np.argwhere(~np.isclose(got, expected, 1e-6, slack)).tolist()]

    def show(self, view: Any) -> str:
        """Write a view as it appears after "expected" and "got". Empty leaves those out."""
        return show(view)

    def show_call(self, name: str, args: Args) -> str:
        return f"{name}({', '.join(show(argument, digits=8) for argument in args)})"

    def picture(self, value: Any) -> str | None:
        """Take a base64 PNG out of the untrusted `value`, for the feedback page."""
        return None
