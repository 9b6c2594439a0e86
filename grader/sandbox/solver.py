"""Bound scikit-learn's SVM solver, which no signal stops and which a bad kernel keeps going."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def bounded_solver(most_steps: int) -> Iterator[None]:
    """Give each fit at most this many steps, if the solver has been imported."""
    libsvm: Any = sys.modules.get("sklearn.svm._libsvm")
    if libsvm is None:
        yield
        return
    fit = libsvm.fit

    def bounded(*args: Any, max_iter: int = -1, **settings: Any) -> Any:
        libsvm.set_verbosity_wrap(0)  # It prints past `sys.stdout`.
        steps = max_iter if 0 <= max_iter < most_steps else most_steps
        return fit(*args, max_iter=steps, **settings)

    libsvm.fit = bounded
    try:
        yield
    finally:
        libsvm.fit = fit
