"""07_in_practice: pipelines, grid search, support vectors, probabilities and random features."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler
from sklearn.svm import SVC

from grader.check.judges.models import (
    NumbersFromFitted,
    NumbersFromUnfitted,
    Refitted,
    UnfittedPipeline,
    fitted_svc,
)
from grader.exercise import Case, Exercise
from kernelsvm_ref import KernelSVM
from kernelsvm_ref.datasets import moons
from kernelsvm_ref.kernels import gamma_scale

Array = np.ndarray
Rng = np.random.Generator
Settings = dict[str, Any]
Folds = Sequence[tuple[Array, Array]]


def fixed(seed: int) -> Rng:
    return np.random.default_rng(seed)


def table(rng: Rng, n: int, d: int = 2, units: bool = False) -> tuple[Array, Array]:
    """Overlapping moons, with columns of noise beyond the first two."""
    X, y = moons(n, noise=0.3, seed=int(rng.integers(2**32)))
    X = np.column_stack([X, rng.normal(1.5, 0.5, (n, d - 2))])
    if units:
        X = X * [40, 0.5, 6, 2][:d] + [90, -1, 0, 5][:d]
    return X.round(3), y


def uneven_folds(rng: Rng, y: Array, k: int) -> Folds:
    """Folds of different sizes, each with both classes and none a run of neighbouring rows."""
    shares = np.cumsum(np.linspace(1, 2, k))
    part = np.empty(len(y), dtype=int)
    for label in (-1, 1):
        rows = rng.permutation(np.flatnonzero(y == label))
        part[rows] = np.searchsorted(shares, np.linspace(0, shares[-1], len(rows)))
    return tuple((np.flatnonzero(part != i), np.flatnonzero(part == i)) for i in range(k))


def pipeline(kernel: str, C: float, gamma: float | str) -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


def pipeline_case(rng: Rng, kernel: str, C: float, gamma: float | str, d: int = 2) -> Case:
    X, y = table(rng, 28, d, units=True)
    title = f"the {kernel} kernel on {d} columns in different units"
    return Case(title, kernel, C, gamma, X[:24], y[:24], X[24:])


def pipeline_cases(rng: Rng) -> Iterator[Case]:
    yield pipeline_case(rng, "linear", round(rng.uniform(0.05, 0.1), 3), "scale", d=3)
    yield pipeline_case(rng, "poly", round(rng.uniform(2, 4), 2), 0.15, d=3)
    yield pipeline_case(rng, "poly", 0.3, "scale")
    yield pipeline_case(rng, "rbf", 20, round(rng.uniform(1.3, 2), 2))
    yield pipeline_case(rng, "rbf", 3.0, "scale", d=4)


scaled_svm = Exercise(
    reference=pipeline,
    judge=UnfittedPipeline(),
    public=[
        pipeline_case(fixed(0), "rbf", 5.0, 0.2),
        pipeline_case(fixed(1), "poly", 3.0, 0.3),
        pipeline_case(fixed(2), "linear", 0.2, "scale"),
    ],
    hidden=pipeline_cases,
)


@scaled_svm.mistake("An SVC does no scaling of its own. Chain a step that does in front of it.")
def bare_svc(kernel: str, C: float, gamma: Any) -> Any:
    return SVC(kernel=kernel, C=C, gamma=gamma, coef0=1)


@scaled_svm.mistake("Your pipeline does not scale the columns: a step has to standardise them.")
def pipeline_without_scaler(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


@scaled_svm.mistake("The polynomial kernel has lost its + 1: that is not SVC's default.")
def coef0_default(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, C=C, gamma=gamma))


@scaled_svm.mistake("The SVC is never told which kernel to use, so it always takes RBF.")
def kernel_ignored(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma, coef0=1))


@scaled_svm.mistake("The argument C never reaches the SVC.")
def C_ignored(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, gamma=gamma, coef0=1))


@scaled_svm.mistake('The argument gamma never reaches the SVC, which falls back on "scale".')
def gamma_ignored(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, C=C, coef0=1))


@scaled_svm.mistake("Standardising uses each column's mean and standard deviation, not its range.")
def scaled_by_range(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(MinMaxScaler(), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


@scaled_svm.mistake(
    "This scales each row to length 1. Standardising works on columns: each gets mean 0 and "
    "standard deviation 1."
)
def rows_normalised(kernel: str, C: float, gamma: Any) -> Any:
    return make_pipeline(Normalizer(), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


def held_out_margins(X: Array, y: Array, C: float, gamma: Any, folds: Folds) -> Iterator[Array]:
    for train, held_out in folds:
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        model = KernelSVM("rbf", C, gamma, tol=1e-6).fit(Z[train], y[train])
        yield y[held_out] * model.decision_function(Z[held_out])


def cross_validated(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Array:
    cells = [held_out_margins(X, y, C, gamma, folds) for C, gamma in itertools.product(Cs, gammas)]
    means = [np.mean([np.mean(margins > 0) for margins in cell]) for cell in cells]
    return np.reshape(means, (len(Cs), len(gammas)))


def search_case(
    title: str, rng: Rng, Cs: tuple, gammas: tuple, k: int, d: int = 2, every: int = 1
) -> Case:
    while True:
        X, y = table(rng, 34, d, units=True)
        whole = uneven_folds(rng, y, k)
        folds = tuple((train[::every], held_out) for train, held_out in whole)
        # An outlier: a scaler that has seen it, though it is held out, flattens a whole column.
        X[folds[0][1][0], 1] += 20
        cells = (held_out_margins(X, y, *pair, folds) for pair in itertools.product(Cs, gammas))
        # No held-out row is so near a boundary that a solver's tolerance could move it across.
        if all(np.abs(margins).min() > 0.004 for cell in cells for margins in cell):
            accuracy = [cross_validated(X, y, Cs, gammas, rows) for rows in (folds, whole)]
            if every == 1 or not np.allclose(accuracy[0], accuracy[1], atol=0.03):
                return Case(title, X, y, Cs, gammas, folds)


def search_cases(rng: Rng) -> Iterator[Case]:
    yield search_case("a square grid, not in order", rng, (30, 0.6), (2.0, 0.1), k=2)
    yield search_case("one C and three folds", rng, (8.0,), (0.05, "scale"), k=3, d=3)
    yield search_case("one gamma", rng, (0.7, 4.0, 60.0), (0.3,), k=2)
    yield search_case("one setting and four folds", rng, (12.0,), (1.5,), k=4)
    yield search_case("folds that leave some rows unused", rng, (5.0,), (0.8,), k=3, every=2)


search_grid = Exercise(
    reference=cross_validated,
    needs=["scaled_svm"],
    public=[search_case("two Cs, three gammas", fixed(0), (20.0, 0.8), ("scale", 0.05, 3.0), k=2)],
    hidden=search_cases,
    equivalent={"np.zeros -> np.ones": "Every entry is overwritten."},
)


def fold_scores(model: Any, X: Array, y: Array, folds: Folds) -> list[float]:
    return [model.fit(X[train], y[train]).score(X[rows], y[rows]) for train, rows in folds]


@search_grid.mistake("The scaling has seen the held-out rows. Fit it afresh inside each fold.")
def scaled_before_splitting(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    Z = StandardScaler().fit_transform(X)
    return [[np.mean(fold_scores(SVC(C=C, gamma=g), Z, y, folds)) for g in gammas] for C in Cs]


@search_grid.mistake("The columns are not standardised, so the one with large numbers rules.")
def not_scaled(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return [[np.mean(fold_scores(SVC(C=C, gamma=g), X, y, folds)) for g in gammas] for C in Cs]


@search_grid.mistake("Rows go with the values of C, and columns with those of gamma.")
def grid_transposed(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return np.transpose(cross_validated(X, y, Cs, gammas, folds))


@search_grid.mistake("Each model is scored on the rows that it was fitted to, not those held out.")
def scored_on_training_rows(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, [(train, train) for train, _ in folds])


@search_grid.mistake("Only the last fold counts. The accuracy is the mean over all of them.")
def last_fold_only(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, folds[-1:])


@search_grid.mistake("The folds differ in size. Average their accuracies; do not pool their rows.")
def folds_pooled(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    hits = [len(fold[1]) * cross_validated(X, y, Cs, gammas, [fold]) for fold in folds]
    return sum(hits) / len(y)


@search_grid.mistake(
    "The held-out rows are scaled by their own mean and spread. They need the scaler that was "
    "fitted to the fold's training rows."
)
def held_out_rows_scaled_apart(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    def score(model: SVC, train: Array, rows: Array) -> float:
        model.fit(StandardScaler().fit_transform(X[train]), y[train])
        return model.score(StandardScaler().fit_transform(X[rows]), y[rows])

    return [[np.mean([score(SVC(C=C, gamma=g), *f) for f in folds]) for g in gammas] for C in Cs]


@search_grid.mistake(
    "The model has seen the held-out rows, as it is fitted to all of X. Fit it afresh to each "
    "fold's training rows."
)
def fitted_to_all_rows(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, [(np.arange(len(y)), rows) for _, rows in folds])


@search_grid.mistake("This is the best fold's accuracy. The table holds the mean over the folds.")
def best_fold(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return np.max([cross_validated(X, y, Cs, gammas, [fold]) for fold in folds], axis=0)


@search_grid.mistake(
    "scikit-learn is making folds of its own. The ones that are passed in have to be used."
)
def own_folds(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, list(StratifiedKFold(len(folds)).split(X, y)))


@search_grid.milestone(
    "the folds' accuracies",
    "For each, the scaler and the RBF SVM are both fitted to that fold's training rows alone, and "
    "scored on its held-out rows.",
)
def no_fold_accuracies(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Iterator[Any]:
    yield [cross_validated(X, y, Cs, gammas, [fold]) for fold in folds]
    yield cross_validated(X, y, Cs, gammas, folds)


@search_grid.milestone("the plain mean over the folds for each pair of C and gamma")
def no_mean_over_folds(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, folds)


@search_grid.mistake(
    "Each entry's mean takes in the scores of the earlier gammas in its row. Start a fresh list "
    "for each pair of C and gamma."
)
def scores_carried_along_a_row(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return np.cumsum(cross_validated(X, y, Cs, gammas, folds), 1) / np.arange(1, len(gammas) + 1)


@search_grid.mistake(
    "The accuracies are right, but are reshaped as if gamma changed slowest. In the flat list it "
    "is C that does, so each run of entries is a row."
)
def reshaped_in_the_wrong_order(X: Array, y: Array, Cs: Any, gammas: Any, folds: Folds) -> Any:
    return cross_validated(X, y, Cs, gammas, folds).reshape(len(gammas), len(Cs)).T


def free_and_bounded(svc: SVC) -> tuple[int, int]:
    bounded = int(np.sum(svc.C - np.abs(svc.dual_coef_) <= 1e-8 * svc.C))
    return len(svc.support_) - bounded, bounded


def counts_case(title: str, rng: Rng, n: int, **settings: Any) -> Case:
    """Both kinds occur, in different numbers, and no α is so near 0 or C as to be in doubt."""
    while True:
        X, y = table(rng, n)
        svc = fitted_svc(settings, X, y)
        (free, bounded), shares = free_and_bounded(svc), np.abs(svc.dual_coef_) / svc.C
        distinct = free not in (0, bounded, *svc.n_support_) and bounded > 1
        if distinct and np.sum((shares > 0.01) & (shares < 0.99)) == free:
            return Case(title, settings, X, y)


def just_below_bound(rng: Rng) -> Case:
    X, y = table(rng, 15)
    largest = np.abs(fitted_svc({"C": 1e6, "gamma": 30.0}, X, y).dual_coef_).max()
    settings = {"C": float(f"{1.0005 * largest:.5g}"), "gamma": 30.0}
    return Case("a weight just below C", settings, X, y)


def counts_cases(rng: Rng) -> Iterator[Case]:
    yield counts_case("a small C", rng, 41, kernel="linear", C=0.0543)
    yield counts_case("a large C", rng, 36, C=40, gamma=0.4)
    yield counts_case("a cubic kernel", rng, 26, kernel="poly", C=0.6, gamma=0.7, coef0=1.0)
    yield counts_case("narrow bumps", rng, 30, C=1.3, gamma=6.0)
    yield just_below_bound(rng)
    yield Case("a C so small that no weight is free", {"C": 0.01, "gamma": 0.7}, *table(rng, 18))


support_counts = Exercise(
    reference=free_and_bounded,
    judge=NumbersFromFitted(),
    public=[
        counts_case("an RBF model", fixed(0), 14, C=2.0, gamma=1.5),
        counts_case("a linear model", fixed(1), 15, kernel="linear", C=0.4),
        counts_case("more points", fixed(2), 40, C=3.0, gamma=2.5),
        counts_case("a small C", fixed(3), 44, C=0.3, gamma=0.9),
    ],
    hidden=counts_cases,
    equivalent={
        "np.abs(svc.dual_coef_) >= svc.C * (1 - 1e-08) -> "
        "np.abs(svc.dual_coef_) > svc.C * (1 - 1e-08)": "No α lies exactly on the threshold.",
        "1 - 1e-08 -> 1 - 0.0": "SVC's solver sets a bounded α to exactly C.",
    },
)


@support_counts.mistake("dual_coef_ holds α times y, so a bounded vector of class −1 shows as −C.")
def sign_kept(svc: SVC) -> Any:
    bounded = np.sum(np.isclose(svc.dual_coef_, svc.C))
    return svc.dual_coef_.size - bounded, bounded


@support_counts.mistake("The free count comes first, then the bounded one.")
def counts_swapped(svc: SVC) -> Any:
    return support_counts(svc)[::-1]


@support_counts.mistake(
    "These are the numbers of support vectors in the two classes. Free or bounded goes by whether "
    "α is below C, not by class or sign."
)
def counted_by_class(svc: SVC) -> Any:
    return svc.n_support_


@support_counts.mistake("The bound is this model's own C, which need not be 1.")
def bound_taken_as_one(svc: SVC) -> Any:
    bounded = np.sum(np.abs(svc.dual_coef_) >= 1 - 1e-8)
    return svc.dual_coef_.size - bounded, bounded


@support_counts.mistake("Rows with α = 0 are not support vectors, so they are not free ones.")
def all_other_rows_free(svc: SVC) -> Any:
    bounded = np.sum(np.isclose(np.abs(svc.dual_coef_), svc.C))
    return svc.shape_fit_[0] - bounded, bounded


@support_counts.mistake(
    "Only the misclassified support vectors count as bounded here. One inside the margin is "
    "bounded too: compare each α with C."
)
def bounded_if_misclassified(svc: SVC) -> Any:
    margins = np.sign(svc.dual_coef_[0]) * svc.decision_function(svc.support_vectors_)
    return np.sum(margins >= 0), np.sum(margins < 0)


@support_counts.mistake(
    "The first count has all the support vectors in it. A free one has its α below C."
)
def bounded_counted_as_free_too(svc: SVC) -> Any:
    return len(svc.support_), support_counts(svc)[1]


@support_counts.mistake(
    "These are the numbers of positive and of negative coefficients, which are the two classes. "
    "Free or bounded goes by whether α is below C."
)
def counted_by_sign(svc: SVC) -> Any:
    return svc.n_support_[::-1]


@support_counts.mistake(
    "No support vector comes out as bounded. One is bounded where its α equals this model's own "
    "C, up to rounding."
)
def none_bounded(svc: SVC) -> Any:
    return len(svc.support_), 0


def refitted(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = gamma_scale(X) if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


def refit_case(title: str, rng: Rng, d: int, copies: int = 1, **settings: Any) -> Case:
    """The model errs on row 0 and has a firm bias. No other reading of "scale" comes close."""
    while True:
        X, y = table(rng, 36, d)
        X[:copies], y[:copies] = X[0], -y[0]
        svc = fitted_svc(settings, X, y)
        firm = (np.abs(np.abs(svc.dual_coef_) / svc.C - 0.5) < 0.4).any()
        errs = (svc.predict(X[:copies]) != y[0]).all()
        if firm and errs and (svc.gamma != "scale" or scale_matters(svc, X, y)):
            return Case(title, settings, X, y)


def scale_matters(svc: SVC, X: Array, y: Array) -> bool:
    again = clone(svc).fit(X[svc.support_], y[svc.support_]).decision_function(X)
    return not np.allclose(again, svc.decision_function(X), rtol=0.06, atol=0.06)


def refit_cases(rng: Rng) -> Iterator[Case]:
    yield refit_case('RBF with gamma="scale"', rng, 3, C=12.0, gamma="scale")
    yield refit_case("RBF with a number for gamma", rng, 2, C=0.7, gamma=2.5)
    yield refit_case("a linear model", rng, 3, kernel="linear", C=0.3, gamma=1.0)
    yield refit_case("degree 4", rng, 2, kernel="poly", C=2.0, gamma=0.2, degree=4, coef0=0.8)
    yield refit_case("a row that comes three times", rng, 2, copies=3, C=1.5, gamma=1.2)
    cubic: Settings = {"kernel": "poly", "C": 0.5, "gamma": "scale", "coef0": 1.5}
    yield refit_case('degree 3 with gamma="scale"', rng, 2, **cubic)


refit_on_support = Exercise(
    reference=refitted,
    judge=Refitted(),
    public=[
        refit_case("RBF with a number for gamma", fixed(0), 2, C=4.0, gamma=0.8),
        refit_case('RBF with gamma="scale"', fixed(1), 2, C=6.0, gamma="scale"),
        refit_case("degree 2", fixed(2), 2, kernel="poly", C=2.0, gamma=0.6, degree=2, coef0=1.5),
    ],
    hidden=refit_cases,
)


@refit_on_support.mistake(
    'On fewer rows, "scale" comes to another number. The kernel has to stay as it was on all of X.'
)
def scale_worked_out_again(svc: SVC, X: Array, y: Array) -> SVC:
    return clone(svc).fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake("The new model is fitted on every row. It may see only support vectors.")
def all_rows_kept(svc: SVC, X: Array, y: Array) -> SVC:
    return clone(svc).fit(X, y)


@refit_on_support.mistake("Fitting svc again destroys it. Make a new model with its settings.")
def original_refitted(svc: SVC, X: Array, y: Array) -> SVC:
    return svc.fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake("A polynomial kernel has two more settings, which must be carried over.")
def degree_and_coef0_lost(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / (X.shape[1] * X.var()) if svc.gamma == "scale" else svc.gamma
    return SVC(kernel=svc.kernel, C=svc.C, gamma=gamma).fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake("When svc.gamma is a number, that number is the one to keep.")
def gamma_always_scale(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / (X.shape[1] * X.var())
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake('"scale" takes one variance, of all entries together, not one a column.')
def scale_from_column_variances(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / X.var(axis=0).sum() if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake('One over the number of columns is "auto". "scale" has a variance too.')
def auto_for_scale(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / X.shape[1] if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


@refit_on_support.mistake("Some support vectors are misclassified. They keep their true labels.")
def predicted_labels(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / (X.shape[1] * X.var()) if svc.gamma == "scale" else svc.gamma
    points = svc.support_vectors_
    return clone(svc).set_params(gamma=gamma).fit(points, svc.predict(points))


@refit_on_support.milestone(
    'the number that "scale" stood for in svc',
    "That is 1 over the number of columns times the variance of all of X, and the new model needs "
    "it as its gamma.",
)
def no_number_for_scale(settings: Settings, X: Array, y: Array) -> float | None:
    return gamma_scale(X) if settings["gamma"] == "scale" else None


@refit_on_support.mistake(
    "The rows and their labels are in different orders. `support_` lists one class first: index "
    "both X and y with it."
)
def rows_and_labels_in_other_orders(svc: SVC, X: Array, y: Array) -> SVC:
    gamma = 1 / (X.shape[1] * X.var()) if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[np.sort(svc.support_)], y[svc.support_])


def calibrated(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    wrapper = CalibratedClassifierCV(model, method="sigmoid", cv=folds, ensemble=False)
    return wrapper.fit(X, y).predict_proba(X_new)[:, 1]


def platt_case(title: str, rng: Rng, k: int, m: int, in_pipeline: bool, **settings: Any) -> Case:
    X, y = table(rng, 30 + m, d=3, units=in_pipeline)
    y = y * y[m] * (-1) ** m  # Either class comes first in some case.
    return Case(title, settings, in_pipeline, X[m:], y[m:], uneven_folds(rng, y[m:], k), X[:m])


def platt_cases(rng: Rng) -> Iterator[Case]:
    yield platt_case("a pipeline", rng, 2, 7, True, C=5.0, gamma=2.0)
    yield platt_case("a linear SVC and three folds", rng, 3, 5, False, kernel="linear", C=0.4)
    yield platt_case("one new row", rng, 2, 1, False, C=3.0, gamma=0.7)
    yield platt_case("two new rows", rng, 2, 2, False, kernel="poly", C=0.5, gamma=0.3, coef0=1.0)
    remote = platt_case("new rows far from the data", rng, 2, 4, False, kernel="linear", C=0.7)
    *same, X_new = remote.args
    yield Case(remote.title, *same, X_new + np.outer([-9, -2, 2, 9], [0, 1, 0]))


platt_probabilities = Exercise(
    reference=calibrated,
    # The sigmoid is fitted by an iteration, whose last digits vary from version to version.
    judge=NumbersFromUnfitted(atol=5e-5),
    public=[
        platt_case("an SVC and three folds", fixed(0), 3, 4, False, C=2.0, gamma=0.8),
        platt_case("a pipeline and two folds", fixed(1), 2, 5, True, kernel="linear", C=3.0),
    ],
    hidden=platt_cases,
)


@platt_probabilities.mistake("These are the probabilities of class −1. The classes are sorted.")
def other_class(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    return 1 - platt_probabilities(model, X, y, folds, X_new)


@platt_probabilities.mistake("There is a column for each class here. Return the one for +1.")
def both_columns(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    wrapper = CalibratedClassifierCV(model, cv=folds, ensemble=False)
    return wrapper.fit(X, y).predict_proba(X_new)


@platt_probabilities.mistake(
    "This averages a model and a sigmoid per fold. The statement asks for one of each."
)
def ensemble_of_folds(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    return CalibratedClassifierCV(model, cv=folds).fit(X, y).predict_proba(X_new)[:, 1]


@platt_probabilities.mistake(
    "The given folds are not used: scikit-learn is making five of its own."
)
def folds_ignored(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    return CalibratedClassifierCV(model, ensemble=False).fit(X, y).predict_proba(X_new)[:, 1]


@platt_probabilities.mistake("A sigmoid of f is not yet calibrated: its A and B have to be fitted.")
def sigmoid_not_fitted(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    return 1 / (1 + np.exp(-clone(model).fit(X, y).decision_function(X_new)))


@platt_probabilities.mistake(
    "This calibrates with a staircase, by isotonic regression. Platt scaling fits a sigmoid."
)
def isotonic(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    wrapper = CalibratedClassifierCV(model, method="isotonic", cv=folds, ensemble=False)
    return wrapper.fit(X, y).predict_proba(X_new)[:, 1]


@platt_probabilities.mistake(
    "The example's A and B suit only the example. They have to be fitted, to the decision values "
    "of held-out rows."
)
def sigmoid_of_the_example(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    return 1 / (1 + np.exp(-2 * clone(model).fit(X, y).decision_function(X_new)))


@platt_probabilities.mistake(
    "This is the probability of whichever class is likelier. Return that of class +1, even where "
    "it is small."
)
def likelier_class(model: Any, X: Array, y: Array, folds: Folds, X_new: Array) -> Array:
    positive = platt_probabilities(model, X, y, folds, X_new)
    return np.maximum(positive, 1 - positive)


def cosine_features(X: Array, W: Array, offsets: Array) -> Array:
    return np.sqrt(2 / W.shape[1]) * np.cos(X @ W + offsets)


def waves(rng: Rng) -> Iterator[Case]:
    shapes = {
        "more waves than rows": (3, 2, 7),
        "more rows than waves": (6, 4, 3),
        "n, d and D all equal": (4, 4, 4),
        "one row": (1, 3, 5),
        "one column": (4, 1, 6),
    }
    for title, (n, d, D) in shapes.items():
        X, W = rng.normal(0.5, 1, (n, d)), rng.normal(0, 1.3, (d, D))
        yield Case(title, X, W, rng.uniform(0, 2 * np.pi, D))
    whole = rng.integers(1, 6, (5, 2))
    yield Case("whole numbers", whole, rng.normal(size=(2, 3)), rng.uniform(0, 2 * np.pi, 3))


random_features = Exercise(
    reference=cosine_features,
    public=[
        Case("the example by hand", [[0.0], [np.pi]], [[1.0, 2.0]], [0.0, np.pi / 2]),
        Case("one row, three waves", [[1.0, -2.0]], [[0.5, 1, -1], [0.2, 0, 0.7]], [0.3, 2.0, 4.5]),
    ],
    hidden=waves,
)


@random_features.mistake("Without the factor in front, the dot product is a sum, not an average.")
def factor_missing(X: Array, W: Array, offsets: Array) -> Array:
    return np.cos(X @ W + offsets)


@random_features.mistake("Both φ(x) and φ(z) carry the factor, so each takes its square root.")
def root_missing(X: Array, W: Array, offsets: Array) -> Array:
    return 2 / len(offsets) * np.cos(X @ W + offsets)


@random_features.mistake("D is the number of waves, not the number of columns of X.")
def divided_by_d(X: Array, W: Array, offsets: Array) -> Array:
    return np.sqrt(2 / X.shape[1]) * np.cos(X @ W + offsets)


@random_features.mistake("D is the number of waves, not the number of rows of X.")
def divided_by_n(X: Array, W: Array, offsets: Array) -> Array:
    return np.sqrt(2 / len(X)) * np.cos(X @ W + offsets)


@random_features.mistake("The offset shifts the wave sideways, so it belongs inside the cosine.")
def offset_outside(X: Array, W: Array, offsets: Array) -> Array:
    return np.sqrt(2 / len(offsets)) * (np.cos(X @ W) + offsets)


@random_features.mistake("The offsets are unused. They are what averages the x + z term away.")
def offsets_ignored(X: Array, W: Array, offsets: Array) -> Array:
    return np.sqrt(2 / len(offsets)) * np.cos(X @ W)


@random_features.mistake(
    "This is the approximate Gram matrix. Return the features themselves: a row for each point, "
    "and a column for each wave."
)
def gram_returned(X: Array, W: Array, offsets: Array) -> Array:
    return random_features(X, W, offsets) @ random_features(X, W, offsets).T


@random_features.milestone(
    "the angles of the given waves",
    "For each row x and column w of W, that is x·w plus that column's offset.",
)
def no_angles(X: Array, W: Array, offsets: Array) -> Any:
    return X @ W + offsets


@random_features.milestone("the cosines of those angles")
def no_cosines(X: Array, W: Array, offsets: Array) -> Iterator[Any]:
    yield from (np.cos(X @ W + offsets), random_features(X, W, offsets))
