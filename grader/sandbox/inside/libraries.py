"""Import libraries ahead of student code, off its clock."""

import contextlib
import functools
import importlib
import io
import json
import sys
from collections.abc import Callable, Sequence

import numpy as np

from grader.sandbox import calls, plain
from grader.sandbox.inside.memos import remember
from grader.sandbox.modules import COURSE_ONLY, PARALLEL
from grader.sandbox.probes import Probe, Request


def preload(modules: Sequence[str]) -> None:
    """Import the modules that are installed, and apply our changes to them."""
    if PARALLEL.intersection(modules):
        from grader.sandbox.inside import serial

        serial.install()
    known = len(sys.modules)
    for module in modules:
        _try_once_to_import(module)
    if "sklearn" in sys.modules and len(sys.modules) > known:
        remember()


@functools.cache
def _try_once_to_import(module: str) -> None:
    with contextlib.suppress(Exception):  # The code that imports it will meet the error.
        importlib.import_module(module)


def rehearse(modules: Sequence[str]) -> None:
    """Use each of these libraries once, so that forks inherit what it sets up on first use."""
    packages = (module.partition(".")[0] for module in modules)
    loaded = {"numpy", *modules, *packages} & sys.modules.keys()
    for libraries in list(filter(loaded.issuperset, _REHEARSALS)):
        _REHEARSALS.pop(libraries)()


def _rehearse_a_call() -> None:
    arguments = plain.encode([np.eye(2), 0.5])
    namespace = {"answer": lambda K, c: np.exp(c * K @ K.T).sum(0)}
    request = Request("answer", Probe(), [arguments], forbidden="-")
    for _ in range(10):
        json.dumps(calls.call(namespace, request, arguments))
    np.median(np.unique([1.0, 2.0]))  # Each imports numpy.ma.


def _rehearse_pandas() -> None:
    import pandas as pd

    table = pd.read_csv(io.StringIO("town,area\nAyr,1.5\nEly,\nAyr,2"))
    table = table.drop_duplicates().dropna().assign(town=table["town"].str.lower())
    table.groupby("town")["area"].mean()
    repr(pd.get_dummies(table).describe())
    plain.decode(plain.encode(table, keep_containers=True))


def _rehearse_sympy() -> None:
    import sympy

    x, c = sympy.symbols("x c", positive=True)
    plain.encode(sympy.Matrix([sympy.sqrt(2 * c) * x**2 + 1.5 * x]).applyfunc(sympy.simplify))


def _rehearse_pyplot() -> None:
    import matplotlib.pyplot as plt

    figure, ax = plt.subplots()
    ax.contourf([[0, 1], [1, 2]])
    ax.contour([[0, 1], [1, 2]], linestyles="--")
    for marker in "o^":
        ax.scatter([0, 1], [0, 1], marker=marker, label="class −1")
    ax.legend()
    figure.savefig(io.BytesIO())
    plt.close(figure)


def _rehearse_inline_figures() -> None:
    from IPython.core.pylabtools import find_gui_and_backend

    find_gui_and_backend("inline")


def _rehearse_sklearn() -> None:
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    X, y = np.arange(24.0).reshape(12, 2), np.tile([-1, 1], 6)
    cross_val_score(make_pipeline(StandardScaler(), SVC()), X, y, cv=3)
    SVC().fit(X, y).decision_function(X)


def _rehearse_sklearn_on_a_table() -> None:
    import pandas as pd
    from sklearn.linear_model import LinearRegression

    table = pd.DataFrame({"area": [1.0, 2.0]})
    LinearRegression().fit(table, table["area"]).predict(table)


_REHEARSALS: dict[tuple[str, ...], Callable[[], object]] = {
    ("numpy",): _rehearse_a_call,
    ("sympy",): _rehearse_sympy,
    ("matplotlib.pyplot",): _rehearse_pyplot,
    ("matplotlib.pyplot", "grader.sandbox.inside.shell"): _rehearse_inline_figures,
    ("sklearn",): _rehearse_sklearn,
    ("pandas",): _rehearse_pandas,
    ("pandas", "sklearn"): _rehearse_sklearn_on_a_table,
}


class RefuseTheCourse:
    """An import hook that says why the course cannot be imported.

    It is the operating system that keeps the files out of reach.
    """

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if COURSE_ONLY.match(name):
            raise ImportError(f"{name} is not available to submissions")
