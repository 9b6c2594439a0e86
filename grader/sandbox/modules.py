"""Which modules may be imported ahead of a submission, may be lacking, or are refused."""

import importlib.util
import re
from collections.abc import Iterable, Sequence

COURSE_ONLY = re.compile(r"kernelsvm|grader\.(?!check)")
INSIDE = "KSVM_INSIDE_SANDBOX"
"""An environment variable that is set in a worker, where the notebook's checks do nothing."""

# A fixed list: a name that a student chose is never imported outside the sandbox.
_LIGHT = {"csv", "decimal", "fractions", "statistics"}
_MEDIUM = {"scipy", "scipy.linalg", "scipy.sparse", "scipy.spatial", "scipy.special"}
_HEAVY = {"grader.check.figures", "matplotlib", "matplotlib.pyplot", "pandas", "sklearn", "sympy"}
_HEAVY |= {
    f"scipy.{part}"
    for part in ("cluster", "fft", "integrate", "interpolate", "ndimage", "optimize", "signal")
    + ("stats",)
}
_HEAVY |= {
    f"sklearn.{part}"
    for part in ("calibration", "cluster", "compose", "datasets", "decomposition", "dummy")
    + ("discriminant_analysis", "ensemble", "feature_extraction", "feature_selection")
    + ("gaussian_process", "impute", "inspection", "kernel_approximation", "kernel_ridge")
    + ("linear_model", "manifold", "metrics", "mixture", "model_selection", "naive_bayes")
    + ("neighbors", "neural_network", "pipeline", "preprocessing", "svm", "tree")
}
# What is loaded ahead for a package, besides what the code names.
_ALSO = {
    # Or `matplotlib.pyplot` would work only after a classmate's import.
    "matplotlib": ["matplotlib.pyplot"],
    # These are never loaded ahead, but most of the time of importing them goes on others.
    "seaborn": ["matplotlib.pyplot", "pandas", "scipy.cluster", "scipy.stats"],
    "statsmodels": ["pandas", "scipy.signal", "scipy.stats"],
}
PARALLEL = {"multiprocessing", "concurrent"}
# Colab or Anaconda has these, so an answer that uses one may well have run for its author.
_COMMON = {"pandas", "polars", "seaborn", "plotly", "mlxtend", "statsmodels", "cvxopt", "cvxpy"}
_COMMON |= {"numba", "numexpr", "torch", "jax", "tensorflow", "autograd", "ipywidgets"}


def lacking(imported: Iterable[str]) -> list[str]:
    """List the common packages among `imported` that this machine does not have."""
    packages = {name.partition(".")[0] for name in imported} & _COMMON
    return sorted(name for name in packages if not importlib.util.find_spec(name))


def preloadable(imported: Iterable[str]) -> list[str]:
    """List the modules among `imported`, and their packages, that are safe to load ahead."""
    paths = [name.split(".")[:4] for name in imported]
    packages = {".".join(path[:length]) for path in paths for length in (1, 2, 3, 4)}
    packages |= {module for package in packages for module in _ALSO.get(package, ())}
    return sorted(packages & (_LIGHT | _MEDIUM | _HEAVY | PARALLEL))


def weight(modules: Sequence[str]) -> int:
    """Rate modules 0, 1 or 2, by how much they slow every fork of a process that holds them."""
    known = preloadable(modules)
    return 2 if _HEAVY.intersection(known) else 1 if _MEDIUM.intersection(known) else 0
