"""Guard the compiled solvers that bad input keeps going for ever, and that no signal stops."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_NEVER_END_ON_INFINITY = ("svd", "lstsq")


@contextlib.contextmanager
def bounded_solvers(most_steps: int) -> Iterator[None]:
    """Give scikit-learn's SVM solver at most this many steps, and keep infinity out of the SVD."""
    lapack = sys.modules["numpy.linalg._umath_linalg"]
    guards: list[tuple[Any, str, Callable[..., Any]]]
    guards = [(lapack, n, _if_finite) for n in dir(lapack) if n.startswith(_NEVER_END_ON_INFINITY)]
    if libsvm := sys.modules.get("sklearn.svm._libsvm"):
        guards.append((libsvm, "fit", functools.partial(_within_steps, most_steps)))
    with contextlib.ExitStack() as stack:
        for module, name, guard in guards:
            solver = getattr(module, name)
            stack.callback(setattr, module, name, solver)
            setattr(module, name, functools.partial(guard, solver))
        yield


def _if_finite(solver: Callable[..., Any], matrix: np.ndarray, *args: Any, **settings: Any) -> Any:
    if not np.isfinite(matrix).all():
        raise np.linalg.LinAlgError("The matrix holds NaN or infinity")
    return solver(matrix, *args, **settings)


def _within_steps(
    most_steps: int, fit: Callable[..., Any], *args: Any, max_iter: int = -1, **settings: Any
) -> Any:
    sys.modules["sklearn.svm._libsvm"].set_verbosity_wrap(0)  # It prints past `sys.stdout`.
    return fit(*args, max_iter=max_iter if 0 <= max_iter < most_steps else most_steps, **settings)
