"""Judges for answers that take or return scikit-learn models.

A model is not plain data. A case gives its settings and the probe builds it; a model that comes
back is described by its decision values.
"""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges import Args, Judge, Numbers, as_floats
from grader.check.text import describe, show

# Far below the default, so that the solver's path does not show in what is compared.
TOLERANCE = 1e-6
_MOST_STEPS = 100_000


def fitted_svc(settings: dict[str, Any], X: np.ndarray, y: np.ndarray) -> Any:
    from sklearn.svm import SVC

    return SVC(**settings, tol=TOLERANCE).fit(X, y)


def show_svc(settings: dict[str, Any]) -> str:
    return f"SVC({', '.join(f'{name}={show(value)}' for name, value in settings.items())})"


def _fields(value: Any, *names: str) -> list[Any]:
    """Read a probe's description, in which "problem" stands for a model that is no use."""
    if isinstance(value, dict) and isinstance(value.get("problem"), str):
        raise Unfit(value["problem"][:200])
    if not isinstance(value, dict) or not value.keys() >= set(names):
        raise Unfit("The model could not be read.")
    return [value[name] for name in names]


def _not_a(kind: str, value: Any) -> dict[str, str]:
    got = describe(None) if value is None else f"an object of type {type(value).__name__}"
    return {"problem": f"Expected {kind}, got {got}."}


@dataclasses.dataclass(frozen=True)
class NamedNumbers(Judge):
    """A dictionary of numbers. A case ends with the keys to judge, which are not passed on."""

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        return function(*args[:-1])

    def view(self, args: Args, value: Any) -> dict[str, float]:
        if not isinstance(value, dict):
            raise Unfit(f"Expected a dictionary, got {describe(value)}.")
        numbers = {}
        for key in args[-1]:
            if key not in value:
                raise Unfit(f"The dictionary has no key {key!r}.")
            if (number := as_floats(value[key])).size != 1:
                raise Unfit(f"Expected a number under {key!r}, got {describe(number)}.")
            numbers[key] = number.item()
        return numbers

    def fault(self, args: Args, expected: dict[str, float], got: dict[str, float]) -> str | None:
        wrong = [repr(key) for key in expected if not abs(got[key] - expected[key]) < 1e-6]
        return f"The value under {' and '.join(wrong)} is not the expected one." if wrong else None

    def show_call(self, name: str, args: Args) -> str:
        return super().show_call(name, args[:-1])


@dataclasses.dataclass(frozen=True)
class UnfittedPipeline(Numbers):
    """A Pipeline that ends in an SVC. A case gives (*arguments, X, y, X_new) to try it on."""

    atol: float = 2e-3

    def imports(self) -> list[str]:
        return ["sklearn.pipeline", "sklearn.svm"]

    def probe(self, function: Callable[..., Any], args: Args) -> dict[str, Any]:
        from sklearn.pipeline import Pipeline
        from sklearn.svm import SVC

        *arguments, X, y, X_new = args
        model = function(*arguments)
        if not isinstance(model, Pipeline):
            return _not_a("a Pipeline", model)
        if not isinstance(model[-1], SVC):
            return _not_a("an SVC as the last step", model[-1])
        if any(isinstance(step, type) for _, step in model.steps):
            return {"problem": "One of the steps is a class, and no object has been made of it."}
        steps = zip(model.steps, function(*arguments).steps, strict=False)
        if any(one is other and hasattr(one, "fit") for (_, one), (_, other) in steps):
            return {"problem": "Two calls share a step, so fitting one pipeline changes the other."}
        # Without a bound, the solver can run for hours where no interrupt reaches it.
        is_unbounded = not 0 <= model[-1].max_iter <= _MOST_STEPS
        model[-1].set_params(
            tol=TOLERANCE, max_iter=_MOST_STEPS if is_unbounded else model[-1].max_iter
        )
        # A step may be set to work in place, which is no fault of the function's.
        model.fit(X.copy(), y)
        if is_unbounded and model[-1].n_iter_.max() >= _MOST_STEPS:
            return {"problem": "Fitting it does not settle. Do the columns reach the SVC unscaled?"}
        return {"decisions": model.decision_function(X_new.copy())}

    def view(self, args: Args, value: Any) -> np.ndarray:
        return as_floats(*_fields(value, "decisions"))

    def fault(self, args: Args, expected: np.ndarray, got: np.ndarray) -> str | None:
        wrong = super().fault(args, expected, got)
        return wrong and "Once fitted, the pipeline gives other decision values than it should."

    def show_call(self, name: str, args: Args) -> str:
        return f"{super().show_call(name, args[:-3])}.fit(X, y).decision_function(X_new)"


@dataclasses.dataclass(frozen=True)
class NumbersFromFitted(Numbers):
    """For `function(svc)`. A case gives (SVC settings, X, y)."""

    def imports(self) -> list[str]:
        return ["sklearn.svm"]

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        svc = fitted_svc(*args)
        before = svc.dual_coef_.copy()
        return {"numbers": function(svc), "changed": not np.array_equal(svc.dual_coef_, before)}

    def view(self, args: Args, value: Any) -> np.ndarray:
        numbers, changed = _fields(value, "numbers", "changed")
        if changed is not False:
            raise Unfit("The function changes the dual_coef_ of the model that it was given.")
        return as_floats(numbers)

    def show_call(self, name: str, args: Args) -> str:
        weights = show(fitted_svc(*args).dual_coef_, digits=5)
        return f"{name}({show_svc(args[0])}.fit(X, y)), whose dual_coef_ is {weights}"


@dataclasses.dataclass(frozen=True)
class NumbersFromUnfitted(Numbers):
    """For `function(model, ...)`. A case gives (SVC settings, whether in a pipeline, ...)."""

    def imports(self) -> list[str]:
        return ["sklearn.pipeline", "sklearn.preprocessing", "sklearn.svm"]

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import MinMaxScaler
        from sklearn.svm import SVC

        settings, in_pipeline, *rest = args
        svc = SVC(**settings, tol=TOLERANCE)
        model = Pipeline([("range", MinMaxScaler()), ("svc", svc)]) if in_pipeline else svc
        return function(model, *rest)

    def show_call(self, name: str, args: Args) -> str:
        settings, in_pipeline, *rest = args
        model = f"<pipeline ending in {show_svc(settings)}>" if in_pipeline else show_svc(settings)
        return f"{name}({model}, {', '.join(map(show, rest))})"


class _Fit(NamedTuple):
    model: Any
    rows: int
    decisions: np.ndarray

    def explains(self, model: Any, points: np.ndarray) -> bool:
        return np.array_equal(model.decision_function(points), self.decisions, equal_nan=True)


@contextlib.contextmanager
def _noting_fits(points: np.ndarray) -> Iterator[list[_Fit]]:
    """Each fit of an SVC meanwhile, with the decision values that it gave on `points`."""
    from sklearn.svm import SVC

    fits, fit = [], SVC.fit

    @functools.wraps(fit)
    def noted(model: Any, *args: Any, **kwargs: Any) -> Any:
        fit(model, *args, **kwargs)
        with contextlib.suppress(ValueError):  # A model for other columns cannot be the answer.
            fits.append(_Fit(model, model.shape_fit_[0], SVC.decision_function(model, points)))
        return model

    with mock.patch.object(SVC, "fit", noted):
        yield fits


@dataclasses.dataclass(frozen=True)
class Refitted(Judge):
    """For `function(svc, X, y)`, which returns a new fitted SVC. A case gives (settings, X, y).

    A model's attributes can be set by hand, so it is judged by the fit that was seen to make it.
    """

    # The new model may be fitted at the solver's default tolerance.
    slack: float = 0.02

    def imports(self) -> list[str]:
        return ["sklearn.svm"]

    def probe(self, function: Callable[..., Any], args: Args) -> dict[str, Any]:
        from sklearn.svm import SVC

        settings, X, y = args
        points = X.copy()
        with _noting_fits(points) as fits:
            svc = fitted_svc(settings, X, y)
            before = svc.get_params()
            model = function(svc, X, y)
        given, *later = fits
        refitted = any(fit.model is svc for fit in later)
        if refitted or svc.get_params() != before or not given.explains(svc, points):
            return {"problem": "The function changes the model that it was given."}
        if not isinstance(model, SVC):
            return _not_a("an SVC", model)
        if not hasattr(model, "shape_fit_"):
            return {"problem": "The SVC that came back has not been fitted."}
        # Two fits can agree to the last digit, so the model's own is asked first. A copy has none.
        own = [fit for fit in fits if fit.model is model][-1:]
        for fit in own or reversed(fits):
            if fit.explains(model, points):
                return {"rows": fit.rows, "decisions": fit.decisions}
        return {"problem": "The SVC that came back is not as any call of fit left it."}

    def view(self, args: Args, value: Any) -> dict[str, Any]:
        rows, decisions = map(as_floats, _fields(value, "rows", "decisions"))
        if rows.size != 1 or decisions.shape != (len(args[1]),):
            raise Unfit("The model could not be read.")
        return {"rows": rows.item(), "decisions": decisions}

    def fault(self, args: Args, expected: dict[str, Any], got: dict[str, Any]) -> str | None:
        if got["rows"] != expected["rows"]:
            support = f"there are {expected['rows']:g} support vectors"
            return f"The new model was fitted on {got['rows']:g} rows, but {support}."
        if not self.alike(args, expected, got):
            gap = np.abs(got["decisions"] - expected["decisions"]).max()
            return f"On X, the two models' decision values differ by up to {gap:.2g}."
        return None

    def alike(self, args: Args, known: dict[str, Any], got: dict[str, Any]) -> bool:
        near = np.allclose(got["decisions"], known["decisions"], rtol=self.slack, atol=self.slack)
        return bool(near and known["rows"] == got["rows"])

    def show(self, view: Any) -> str:
        return ""

    def show_call(self, name: str, args: Args) -> str:
        return f"{name}({show_svc(args[0])}.fit(X, y), X, y), with X of shape {args[1].shape}"
