"""06_moons: comparing three kernels, and drawing what a model has learnt."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sklearn.svm import SVC

from grader.check.figures import scatter_classes
from grader.check.judges.models import NamedNumbers, fitted_svc
from grader.exercise import Case, Exercise
from kernel_course.judges.plots import PARTS, BoundaryPlot
from kernelsvm_ref import KernelSVM, kernels
from kernelsvm_ref.datasets import moons

Array = np.ndarray
Rng = np.random.Generator

KERNELS: dict[str, dict[str, Any]] = {
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly", "degree": 3, "gamma": 1.0, "coef0": 1.0},
    "rbf": {"kernel": "rbf", "gamma": 0.5},
}
# Every test point has |f| above this, a hundred times a solver's usual tolerance.
CLEARANCE = 0.1


def three_models(X: Array, y: Array) -> dict[str, KernelSVM]:
    return {
        name: KernelSVM(C=1.0, tol=1e-5, **kernel).fit(X, y) for name, kernel in KERNELS.items()
    }


def accuracies(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict[str, float]:
    return {name: m.score(X_test, y_test) for name, m in three_models(X_train, y_train).items()}


def comparison(title: str, rng: Rng, judged: Sequence[str], m: int, d: int = 2) -> Case:
    """Test points that hug a model's boundary from both sides, labelled as that model says.

    A model with another boundary then gets some of them wrong, and can gain on none.
    """
    while True:
        X, y = moons(21, noise=0.25, seed=int(rng.integers(2**32)))
        X = (0.7 * np.column_stack([X, rng.normal(0.3, 0.4, (len(X), d - 2))])).round(3)
        models = three_models(X, y)
        # Without a free support vector, solvers may differ on the bias.
        if not all((np.abs(model.alpha - 0.5) < 0.4).any() for model in models.values()):
            continue
        # Among the training points: further out, a cubic magnifies a solver's small errors.
        places = (rng.choice(X, 3000) + rng.uniform(-0.3, 0.3, (3000, d))).round(3)
        f = np.array([models[name].decision_function(places) for name in judged])
        clear = np.abs(f).min(axis=0) > CLEARANCE
        places, f = places[clear], f[:, clear]
        closest = np.abs(f).min(axis=0).argsort()[:m]
        y_test = np.where(f.sum(axis=0)[closest] > 0, 1, -1)
        # A few points, far from the boundary, have the wrong label, so that 1.0 is not the answer.
        furthest = np.abs(f).min(axis=0).argsort()[-3:]
        closest[:3], y_test[:3] = furthest, np.where(f.sum(axis=0)[furthest] > 0, -1, 1)
        # With two features, gamma="auto" is the RBF kernel's 0.5. With more, that has to show.
        auto = SVC(gamma="auto").fit(X, y).score(places[closest], y_test)
        if d == 2 or "rbf" not in judged or auto < (m - 3.5) / m:
            return Case(title, X, y, places[closest], y_test, tuple(judged))


def comparisons(rng: Rng) -> Iterator[Case]:
    # One kernel is judged at a time, so that two right kernels earn marks. The sizes are primes.
    sizes = iter([53, 59, 61, 67, 71, 73])
    for name in KERNELS:
        yield comparison(f"the {name} kernel on moons", rng, [name], next(sizes))
        yield comparison(f"the {name} kernel with three features", rng, [name], next(sizes), d=3)


compare_kernels = Exercise(
    reference=accuracies,
    judge=NamedNumbers(),
    public=[
        comparison(f"the {name} kernel on {which} moons", np.random.default_rng(seed), [name], m)
        for which, seed, m in [("small", 1, 47), ("other", 2, 49)]
        for name in KERNELS
    ],
    hidden=comparisons,
)


def slip(id: str, hint: str, **changes: dict[str, Any]) -> None:
    """Register the mistake of giving some kernels other settings."""

    @compare_kernels.mistake(hint, id)
    def with_changes(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
        return {
            name: SVC(**kernel | changes.get(name, {})).fit(X_train, y_train).score(X_test, y_test)
            for name, kernel in KERNELS.items()
        }


slip(
    "all_defaults",
    "Naming a kernel is not enough: SVC's defaults for gamma and coef0 give other formulas.",
    poly={"gamma": "scale", "coef0": 0},
    rbf={"gamma": "scale"},
)
slip(
    "poly_defaults",
    'SVC(kernel="poly") is not (x·z + 1)³: two of its defaults differ from that formula.',
    poly={"gamma": "scale", "coef0": 0},
)
slip(
    "poly_gamma_default",
    'SVC multiplies x·z by gamma in the polynomial kernel too, and its default is "scale".',
    poly={"gamma": "scale"},
)
slip(
    "poly_without_constant",
    "The cubic kernel has lost its + 1, and with it all the terms of lower degree.",
    poly={"coef0": 0},
)
slip(
    "one_gamma_for_all",
    "The 0.5 belongs to the RBF kernel only. What multiplies x·z in the cubic one?",
    poly={"gamma": 0.5},
)
slip(
    "rbf_gamma_default",
    "The RBF kernel's γ is given in the statement. Left out, it is worked out from the data.",
    rbf={"gamma": "scale"},
)


def three_svcs(X: Array, y: Array) -> dict[str, SVC]:
    return {name: SVC(**kernel).fit(X, y) for name, kernel in KERNELS.items()}


@compare_kernels.mistake(
    "These are training accuracies. Mark each model on points it has not seen."
)
def training_accuracy(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    models = {
        "linear": SVC(kernel="linear"),
        "poly": SVC(kernel="poly", gamma=1, coef0=1),
        "rbf": SVC(gamma=0.5),
    }
    return {k: m.fit(X_train, y_train).score(X_train, y_train) for k, m in models.items()}


@compare_kernels.mistake("An accuracy here is a share from 0 to 1, not a percentage.")
def percentages(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    models = {
        "linear": SVC(kernel="linear"),
        "poly": SVC(kernel="poly", gamma=1, coef0=1),
        "rbf": SVC(gamma=0.5),
    }
    return {k: 100 * m.fit(X_train, y_train).score(X_test, y_test) for k, m in models.items()}


@compare_kernels.mistake(
    "Each model ends up fitted to the test points. It may see only the training points."
)
def fitted_to_the_test_set(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    return {name: m.score(X_test, y_test) for name, m in three_svcs(X_test, y_test).items()}


@compare_kernels.mistake(
    "The test points are among those that the models are fitted to. They may see only the "
    "training points."
)
def fitted_to_both_sets(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    models = three_svcs(np.vstack([X_train, X_test]), np.append(y_train, y_test))
    return {name: m.score(X_test, y_test) for name, m in models.items()}


@compare_kernels.mistake(
    "The features are standardised first, which changes the kernels. Use the points as they are "
    "given."
)
def features_standardised(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    mean, spread = X_train.mean(axis=0), X_train.std(axis=0)
    models = three_svcs((X_train - mean) / spread, y_train)
    return {name: m.score((X_test - mean) / spread, y_test) for name, m in models.items()}


@compare_kernels.mistake(
    "The hits are divided by the number of training points. They are a share of the test points."
)
def divided_by_training_size(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    models, ratio = three_svcs(X_train, y_train), len(y_test) / len(y_train)
    return {name: m.score(X_test, y_test) * ratio for name, m in models.items()}


def gram_as_features(id: str, kernel: str) -> None:
    """Register the mistake of giving each Gram matrix to an SVC with a kernel of its own."""
    hint = 'An SVC takes even a Gram matrix for features, unless its kernel is "precomputed".'
    grams: dict[str, Any] = {
        "linear": kernels.linear_gram,
        "poly": functools.partial(kernels.poly_gram, degree=3, gamma=1, coef0=1),
        "rbf": functools.partial(kernels.rbf_gram, gamma=0.5),
    }

    @compare_kernels.mistake(hint, id)
    def on_gram_rows(X: Array, y: Array, X_test: Array, y_test: Array) -> dict:
        return {
            name: SVC(kernel=kernel).fit(gram(X, X), y).score(gram(X_test, X), y_test)
            for name, gram in grams.items()
        }


gram_as_features("gram_as_features", "rbf")
gram_as_features("gram_as_linear_features", "linear")


def accuracy_of(name: str, X: Array, y: Array, X_test: Array, y_test: Array, _: Any) -> float:
    return SVC(**KERNELS[name]).fit(X, y).score(X_test, y_test)


@compare_kernels.milestone(
    "the linear SVM's test accuracy",
    "It has C = 1, is fitted to the training points as they are, and is then scored on the test "
    "points.",
)
def no_linear_accuracy(*case: Any) -> float:
    return accuracy_of("linear", *case)


@compare_kernels.milestone(
    "the cubic SVM's test accuracy",
    "Its kernel is (x·z + 1)³, a function of the dot product of two points.",
)
def no_cubic_accuracy(*case: Any) -> float:
    return accuracy_of("poly", *case)


@compare_kernels.milestone("the RBF SVM's test accuracy", "It has C = 1 and γ = 0.5.")
def no_rbf_accuracy(*case: Any) -> float:
    return accuracy_of("rbf", *case)


@compare_kernels.mistake(
    "No test point of class -1 ever counts as right, as if it were predicted as 0. The labels are "
    "-1 and +1."
)
def zero_for_minus_one(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> dict:
    models = three_svcs(X_train, y_train)
    return {name: np.mean((m.predict(X_test) > 0) == y_test) for name, m in models.items()}


RBF = {"kernel": "rbf", "C": 4.0, "gamma": 0.8}
CUBIC = {"kernel": "poly", "C": 3.0, "gamma": 0.4, "coef0": 1.5}
LINEAR = {"kernel": "linear", "C": 0.7}


def picture(
    title: str,
    rng: Rng,
    settings: dict[str, Any],
    parts: Sequence[str],
    shift: Array | Sequence[float] = (0, 0),
    with_png: bool = False,
) -> Case:
    """The model gets a point wrong, and each class has points clear of its margin."""
    while True:
        X, y = moons(30, noise=0.15, seed=int(rng.integers(2**32)))
        X = (X * [1, 1.3] + shift).round(3)
        y[0] = -y[0]
        model = fitted_svc(settings, X, y)
        margins = y * model.decision_function(X)
        rest = np.delete(np.arange(len(X)), model.support_)
        enough = min((y[rest] == 1).sum(), (y[rest] == -1).sum()) >= 3
        # A level line looks the same upside down, and on a coarse grid it is off to one side.
        # One along the grid's diagonal looks the same transposed.
        tilted = model.kernel != "linear" or 0.3 < abs(np.divide(*model.coef_[0])) < 0.55
        if enough and tilted and margins.min() < -0.2 and margins[rest].min() > 1.05:
            return Case(title, settings, X, y, tuple(parts), with_png)


def bands(rng: Rng, labels: Sequence[int], waist: float) -> tuple[Array, Array]:
    """Long slanted bands side by side, which are nearest to each other at their middles."""
    along = np.tile(np.linspace(-2, 2, 9), len(labels))
    across = np.repeat(np.linspace(-1, 1, len(labels)), 9) * (1.2 + waist * np.abs(along))
    X = np.column_stack([across, along]) @ [[0.85, -0.5], [0.5, 0.85]]
    X += rng.uniform(-0.05, 0.05, X.shape)
    return X.round(3), np.repeat(labels, 9)


def pictures(rng: Rng) -> Iterator[Case]:
    far = rng.uniform(8, 15, 2) * [-1, 1]
    yield picture("the points, far from the origin", rng, RBF, ["points"], far)
    yield picture("the rings of a cubic model", rng, CUBIC, ["rings"])
    yield picture("the boundary of a cubic model", rng, CUBIC, ["boundary"])
    yield picture("the boundary of an RBF model, far from the origin", rng, RBF, ["boundary"], -far)
    for title, settings, labels, waist in [
        ("a boundary in two pieces", {"C": 20.0, "gamma": 0.3}, [1, -1, 1], 0.0),
        ("a boundary that runs far past the support vectors", LINEAR, [1, -1], 0.5),
    ]:
        X, y = bands(rng, labels, waist)
        yield Case(title, settings, X + far.round(), y, ("boundary",), False)
    yield picture("all of a linear model's picture", rng, LINEAR, PARTS, far)


def draw_zero_line(ax: Any, model: Any, X: Array, level: float = 0, flip: bool = False) -> None:
    x1, x2 = np.meshgrid(*np.linspace(X.min(axis=0) - 0.3, X.max(axis=0) + 0.3, 30).T)
    f = model.decision_function(np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)
    ax.contour(x1, x2, f.T if flip else f, levels=[level])


def draw_rings(ax: Any, centres: Array) -> None:
    ax.scatter(*centres.T, s=120, facecolors="none", edgecolors="black")


def plain_picture(ax: Any, model: Any, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X)
    scatter_classes(ax, X, y)
    draw_rings(ax, model.support_vectors_)


_GRID = "np.linspace(X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, "
plot_boundary = Exercise(
    reference=plain_picture,
    judge=BoundaryPlot(),
    public=[
        picture("an RBF model on moons", np.random.default_rng(0), RBF, PARTS, with_png=True),
        picture("points far from the origin", np.random.default_rng(1), LINEAR, PARTS, (12, -9)),
    ],
    hidden=pictures,
    equivalent={
        **{f"{_GRID}100) -> {_GRID}{steps})": "The grid is as sound." for steps in (99, 101)},
        "X.min(axis=0) - 0.5 -> X.min(axis=0) - 1.0": "A wider grid still covers the points.",
        "X.max(axis=0) + 0.5 -> X.max(axis=0) + 1.0": "A wider grid still covers the points.",
        **{f"s=80 -> s={size}": "A ring may have any size." for size in (79, 81)},
    },
)


@plot_boundary.mistake(
    "Draw on the Axes that you are given: a new figure is another sheet of paper."
)
def own_figure(ax: Any, model: SVC, X: Array, y: Array) -> None:
    _, ax = plt.subplots()
    scatter_classes(ax, X, y)


@plot_boundary.mistake("The boundary is where f is 0. The margins, at ±1, are other curves.")
def wrong_level(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X, level=1)
    scatter_classes(ax, X, y)
    draw_rings(ax, model.support_vectors_)


@plot_boundary.mistake(
    "The curve that you draw is not where this model's f(x) is 0. "
    "Each value of f has to come from the given model, and be drawn where it was computed."
)
def boundary_misplaced(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X, flip=True)
    scatter_classes(ax, X, y)
    draw_rings(ax, model.support_vectors_)


@plot_boundary.mistake(
    "The boundary is missed where X lies elsewhere. The grid's limits have to enclose X, each "
    "axis by its own column."
)
def fixed_grid(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, np.array([[-1.5, -1.5], [2.5, 2.0]]))
    scatter_classes(ax, X, y)
    draw_rings(ax, model.support_vectors_)


@plot_boundary.mistake("Show each point's true class: colouring by prediction hides the errors.")
def coloured_by_prediction(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X)
    scatter_classes(ax, X, model.predict(X))
    draw_rings(ax, model.support_vectors_)


@plot_boundary.mistake(
    "No support vector has a ring that can be seen. Each ring goes at a row of "
    "`model.support_vectors_`, first column across, and needs a coloured edge."
)
def no_rings(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X)
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=120, facecolors="none")


@plot_boundary.mistake("Only the points with α > 0 are support vectors. The model lists them.")
def rings_on_every_point(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X)
    scatter_classes(ax, X, y)
    draw_rings(ax, X)


@plot_boundary.mistake(
    "Something solid lies over some points and hides their class. A ring needs an empty face."
)
def filled_rings(ax: Any, model: SVC, X: Array, y: Array) -> None:
    draw_zero_line(ax, model, X)
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=120, color="red")
