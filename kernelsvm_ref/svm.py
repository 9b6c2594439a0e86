"""KernelSVM: the dual solvers behind scikit-learn's estimator interface."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints
from sklearn.utils.validation import check_is_fitted, validate_data

from kernelsvm_ref import ascent, dual, smo, validation
from kernelsvm_ref.gram import (
    CachedGram,
    Gram,
    GramFunction,
    Kernel,
    LinearGram,
    StoredGram,
    batches,
    require_finite,
)
from kernelsvm_ref.kernels import gamma_scale

MAX_ASCENT_ROWS = 10_000

_POSITIVE = Interval(Real, 0, None, closed="neither")
_COUNT = Interval(Integral, 1, None, closed="left")


class KernelSVM(ClassifierMixin, BaseEstimator):
    """A soft-margin support vector classifier for two classes.

    Parameters
    ----------
    kernel : "linear", "poly", "rbf", "sigmoid", "precomputed", or a function (X, Z) -> (n, m)
    C : the bound on each α; larger values punish margin errors more
    gamma : a positive number, "scale" for 1/(d · X.var()) or "auto" for 1/d
    degree, coef0 : as in (γ·x·z + coef0)^degree and tanh(γ·x·z + coef0)
    class_weight : None, "balanced" or {label: weight}; multiplies C for each class
    solver : "smo", "gradient", "textbook", or "auto" for SMO unless `fit` is given a schedule
    tol : the KKT violation at which a solver has converged
    max_iter : the most SMO steps; None sets a limit from the number of rows
    cache_size : the memory for kernel rows, in MiB

    Attributes
    ----------
    alpha, b, X_train, y_train : the dual solution and its data; `classes_[1]` has y = +1
    support_vectors_, support_vector_labels_, alpha_sv : the same for the rows with α > 0
    support_, n_support_, dual_coef_, intercept_, coef_, classes_, class_weight_ : as in `SVC`
    gamma_ : the number that `gamma` came to
    objective_, objective_history_, kkt_violation_, converged_, n_iter_ : the solver's report
    """

    _parameter_constraints = {
        "kernel": [StrOptions({"linear", "poly", "rbf", "sigmoid", "precomputed"}), callable],
        "C": [_POSITIVE],
        "gamma": [_POSITIVE, StrOptions({"scale", "auto"})],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "solver": [StrOptions({"auto", "smo", "gradient", "textbook"})],
        "tol": [_POSITIVE],
        "max_iter": [_COUNT, None],
        "cache_size": [_POSITIVE],
    }

    def __init__(
        self,
        kernel: str | GramFunction = "rbf",
        C: float = 1.0,
        gamma: float | str = 1.0,
        degree: int = 3,
        coef0: float = 1,
        *,
        class_weight: dict[Any, float] | str | None = None,
        solver: str = "auto",
        tol: float = 1e-3,
        max_iter: int | None = None,
        cache_size: float = 200,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size

    def fit(
        self, X: ArrayLike, y: ArrayLike, lr: float | None = None, n_iterations: int | None = None
    ) -> Self:
        """Solve the dual by SMO or, given lr (0.01) or n_iterations (300), by gradient ascent."""
        self._validate_params()
        solver = self._choose_solver(lr, n_iterations)
        precomputed = self.kernel == "precomputed"
        points, labels = validate_data(self, X, y, dtype=np.float64, copy=not precomputed)
        classes, signs = validation.two_classes(labels)
        if precomputed and points.shape[0] != points.shape[1]:
            raise ValueError(f"A precomputed kernel must be a square matrix; got {points.shape}.")
        weights = validation.class_weights(self.class_weight, classes, labels)
        C = self.C * np.where(signs > 0, weights[1], weights[0])
        kernel = Kernel(self.kernel, self._resolve_gamma(points), self.degree, self.coef0)

        # Where Σαy = 0, moving the origin changes only b, and centred data loses fewer digits.
        centred = self.kernel == "linear" and solver != "textbook"
        origin = points.mean(axis=0) if centred else np.zeros(points.shape[1])
        gram: Gram
        if self.kernel == "linear":
            gram = LinearGram(points - origin)
        else:
            gram = (
                StoredGram(points) if precomputed else CachedGram(kernel, points, self.cache_size)
            )
        if not (self.kernel in ("linear", "rbf") or (self.kernel == "poly" and self.coef0 >= 0)):
            validation.check_mercer(gram, len(points))
        alpha, residual, n_iter, history = self._solve(solver, gram, signs, C, lr, n_iterations)

        beta = alpha * signs
        b = dual.bias_from_residual(alpha, signs, residual, C)
        if isinstance(gram, LinearGram):
            self._w = beta @ gram.X
            b -= self._w @ origin
        by_class = [np.flatnonzero(beta < 0), np.flatnonzero(beta > 0)]
        self._kernel, self._X, self._y, self._alpha = kernel, points, signs, alpha
        self.classes_, self.class_weight_, self.gamma_ = classes, weights, kernel.gamma
        self.support_ = np.concatenate(by_class)
        self.n_support_ = np.array([len(rows) for rows in by_class])
        self.dual_coef_, self.intercept_ = beta[None, self.support_], np.array([b])
        self.n_iter_, self.objective_history_ = n_iter, np.array(history)
        self.objective_ = float(beta @ (signs + residual)) / 2
        self.kkt_violation_ = dual.violation_from_residual(alpha, signs, residual, C)
        self.converged_ = self.kkt_violation_ <= self.tol
        if not self.converged_:
            self._warn_unconverged(solver)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Σⱼ αⱼyⱼK(x, xⱼ) + b for each row: positive for `classes_[1]`."""
        check_is_fitted(self)
        points = self._new_points(X)
        if self._kernel.kind == "linear":
            return points @ self._w + self.b
        if self._kernel.kind == "precomputed":
            return dual.decision_function(points, self._alpha, self._y, self.b)
        values = np.full(len(points), self.b)
        if len(self.support_):
            rows_of = self._kernel.against(self.support_vectors_)
            for batch in batches(len(points), len(self.support_)):
                values[batch] += rows_of(points[batch]) @ self.dual_coef_[0]
        return require_finite(values)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row. A point exactly on the boundary gets `classes_[0]`."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy. Unlike the inherited method, it takes labels such as 0.5 and 1.5 too."""
        predicted, labels = self.predict(X), column_or_1d(y)
        check_consistent_length(predicted, labels, sample_weight)
        if not np.isin(labels, self.classes_).any():
            raise ValueError(f"y holds neither of the fitted classes, {self.classes_.tolist()}.")
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        return float(np.average(predicted == labels, weights=weights))

    @property
    def alpha(self) -> np.ndarray:
        check_is_fitted(self)
        return self._alpha

    @property
    def b(self) -> float:
        check_is_fitted(self)
        return float(self.intercept_[0])

    @property
    def X_train(self) -> np.ndarray:
        check_is_fitted(self)
        return self._X

    @property
    def y_train(self) -> np.ndarray:
        check_is_fitted(self)
        return self._y

    @property
    def support_vectors_(self) -> np.ndarray:
        return self.X_train[self.support_]

    @property
    def support_vector_labels_(self) -> np.ndarray:
        return self.y_train[self.support_]

    @property
    def alpha_sv(self) -> np.ndarray:
        return self.alpha[self.support_]

    @property
    def coef_(self) -> np.ndarray:
        check_is_fitted(self)
        if self._kernel.kind != "linear":
            raise AttributeError("coef_ exists only for the linear kernel.")
        return self._w[None, :]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "intercept_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _new_points(self, X: ArrayLike) -> np.ndarray:
        # Validation costs more than a small prediction, so an array that needs none skips it.
        if (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (self.n_features_in_,)
            and X.size > 0
            and np.isfinite(X).all()
            and not hasattr(self, "feature_names_in_")
        ):
            return X
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _choose_solver(self, lr: float | None, n_iterations: int | None) -> str:
        if lr is None and n_iterations is None:
            return "smo" if self.solver == "auto" else self.solver
        if self.solver == "smo":
            raise ValueError("solver='smo' takes no lr or n_iterations; set max_iter instead.")
        validate_parameter_constraints(
            {"lr": [_POSITIVE, None], "n_iterations": [_COUNT, None]},
            {"lr": lr, "n_iterations": n_iterations},
            caller_name="KernelSVM.fit",
        )
        return "gradient" if self.solver == "auto" else self.solver

    def _resolve_gamma(self, X: np.ndarray) -> float:
        if self.gamma == "scale":
            return gamma_scale(X)
        return 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)

    def _solve(
        self,
        solver: str,
        gram: Gram,
        y: np.ndarray,
        C: np.ndarray,
        lr: float | None,
        n_iterations: int | None,
    ) -> dual.Solution:
        if solver == "smo":
            return smo.smo(gram, y, C, self.tol, self.max_iter or smo.step_limit(len(y)))
        if len(y) > MAX_ASCENT_ROWS:
            raise ValueError(
                f"Gradient ascent holds the whole Gram matrix, so it takes at most "
                f"{MAX_ASCENT_ROWS:,} rows; got {len(y):,}. SMO, as in fit(X, y), has no limit."
            )
        K = require_finite(gram.block(np.arange(len(y))))
        if solver == "textbook":
            return ascent.textbook_ascent(K, y, C, lr or 0.01, n_iterations or 300)
        return ascent.projected_ascent(K, y, C, lr or 0.01, n_iterations or 300, self.tol)

    def _warn_unconverged(self, solver: str) -> None:
        advice = {
            "smo": "Scale the features, lower C, or raise tol or max_iter.",
            "gradient": "Raise n_iterations or lr, or use SMO: fit(X, y).",
            "textbook": "This recipe misses the optimum in general; SMO reaches it.",
        }
        warnings.warn(
            f"The {solver} solver has not converged after {self.n_iter_:,} iterations: the KKT "
            f"violation is {self.kkt_violation_:.3g} and tol is {self.tol:g}. {advice[solver]}",
            ConvergenceWarning,
            stacklevel=3,
        )
