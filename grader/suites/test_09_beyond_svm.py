"""09_beyond_svm: the representer theorem, kernel ridge regression and kernel PCA."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.check.judges import Numbers
from grader.exercise import Case, Exercise, Value
from kernel_course.judges.components import ColumnsUpToSign
from kernelsvm_ref import kernels, pca, ridge

Array = np.ndarray
Rng = np.random.Generator

ON_A_LINE = [[1.0, 2.0, 6.0], [2.0, 4.0, 12.0], [6.0, 12.0, 36.0]]
_POINTS = np.array([[1.0, 0.5], [-0.5, 1.5], [2.0, -1.0], [0.3, 0.2]])
FOUR = (_POINTS @ _POINTS.T + 0.7) ** 2

representer_choice = Value(choices=["a", "b", "c", "d"])


@representer_choice.mistake("The proof used only that the loss sees f at the training points.")
def needs_convexity() -> str:
    return "a"


@representer_choice.mistake("Sparsity comes from the hinge loss. The theorem does not promise it.")
def promises_sparsity() -> str:
    return "b"


@representer_choice.mistake("The perpendicular part is 0 at the training points, but not at z.")
def other_places_are_free() -> str:
    return "d"


def gram_matrices(rng: Rng) -> Iterator[tuple[str, Array]]:
    X, Z = rng.normal(0.5, 1.0, (7, 2)), rng.normal(0.8, 1.0, (5, 3))
    whole = rng.integers(-3, 6, (6, 6))
    yield "an RBF kernel", kernels.rbf_gram(X, X, 0.4)
    yield "a singular K", kernels.linear_gram(X, X)
    yield "large kernel values", kernels.poly_gram(Z, Z, 3, 1.5, 2.0)
    yield "small kernel values", 0.01 * kernels.linear_gram(Z, Z)
    yield "integers", whole @ whole.T


def ridge_cases(rng: Rng) -> Iterator[Case]:
    for (title, K), lam in zip(gram_matrices(rng), [0.03, 0.7, 12.0, 0.004, 2.5], strict=True):
        y = rng.permutation(20)[: len(K)] - 6 if title == "integers" else rng.normal(1, 2, len(K))
        yield Case(title, K, y, lam)
    points = rng.normal(size=(2, 3))
    yield Case("two points", points @ points.T, rng.normal(size=2), 3)
    points = 0.02 * rng.normal(size=(4, 9))
    yield Case("a tiny lam", points @ points.T, rng.normal(size=4), 2e-5)


RIDGE_EXAMPLES = [
    Case("the worked example", [[2.0, 1.0], [1.0, 2.0]], [4.0, 0.0], 1.0),
    Case("four points", FOUR, [1.3, -0.4, 2.1, 0.6], 0.3),
    Case("a singular K", ON_A_LINE, [1.0, 3.0, 2.0], 0.4),
]

SAME_LENGTH = {"len(K) -> len(y)": "K has a row per target"}

kernel_ridge = Exercise(
    reference=ridge.kernel_ridge,
    public=RIDGE_EXAMPLES,
    hidden=ridge_cases,
    forbidden="sklearn",
    equivalent=SAME_LENGTH,
)


@kernel_ridge.mistake("λ is added to every entry of K. It belongs on the diagonal alone.")
def lam_everywhere(K: Array, y: Array, lam: float) -> Array:
    return np.linalg.solve(K + lam, y)


@kernel_ridge.mistake("λ is multiplied by n, as it would be for a mean loss. Ours is a sum.")
def lam_times_n(K: Array, y: Array, lam: float) -> Array:
    return np.linalg.solve(K + len(y) * lam * np.eye(len(y)), y)


@kernel_ridge.mistake("These are the fitted values. Return the coefficients that give them.")
def fitted_values(K: Array, y: Array, lam: float) -> Array:
    return K @ np.linalg.solve(K + lam * np.eye(len(y)), y)


@kernel_ridge.mistake("This penalises the sum of the squared alphas, which is not ‖f‖².")
def coefficients_penalised(K: Array, y: Array, lam: float) -> Array:
    return np.linalg.solve(K @ K + lam * np.eye(len(y)), K @ y)


@kernel_ridge.milestone(
    "K + λI",
    "That is K with lam added along its diagonal, and is the matrix of the system for alpha.",
)
def no_ridge_matrix(K: Array, y: Array, lam: float) -> Iterator[Any]:
    yield from (np.diag(K) + lam, kernel_ridge(K, y, lam))


@kernel_ridge.milestone(
    "the solution of (K + λI)α = y", "That takes a linear solver or a matrix inverse."
)
def no_solution(K: Array, y: Array, lam: float) -> Any:
    return kernel_ridge(K, y, lam)


loo_residuals = Exercise(
    reference=ridge.loo_residuals,
    needs=["kernel_ridge"],
    public=RIDGE_EXAMPLES,
    hidden=ridge_cases,
    forbidden="sklearn",
    equivalent=SAME_LENGTH,
)


@loo_residuals.mistake("These are the residuals of the fit to all points. None is held out.")
def training_residuals(K: Array, y: Array, lam: float) -> Array:
    return y - K @ kernel_ridge(K, y, lam)


@loo_residuals.mistake(
    "These residuals leave the other coefficients as they are in the full fit, but holding a "
    "point out changes them. Refit without it, or use the diagonal of the inverse of K + λI."
)
def diagonal_inverted(K: Array, y: Array, lam: float) -> Array:
    return kernel_ridge(K, y, lam) * (np.diag(K) + lam)


@loo_residuals.mistake("These are the held-out predictions. A residual is y less its prediction.")
def held_out_predictions(K: Array, y: Array, lam: float) -> Array:
    G = np.linalg.inv(K + lam * np.eye(len(y)))
    return y - G @ y / np.diag(G)


@loo_residuals.mistake("The signs are reversed: a residual is y less its prediction.")
def residuals_negated(K: Array, y: Array, lam: float) -> Array:
    G = np.linalg.inv(K + lam * np.eye(len(y)))
    return -(G @ y) / np.diag(G)


@loo_residuals.milestone(
    "the diagonal of the inverse of K + λI, or a prediction from a fit to the rows and columns of "
    "all the other points",
    "A held-out residual needs one or the other.",
)
def no_held_out_fit(K: Array, y: Array, lam: float) -> Iterator[Any]:
    diagonal = np.diag(np.linalg.inv(K + lam * np.eye(len(y))))
    yield from (diagonal, 1 - lam * diagonal, y - loo_residuals(K, y, lam))


best_lam = Value(needs=["kernel_ridge", "loo_residuals"])


@best_lam.mistake("That λ has the smallest training error, as the smallest λ always does.")
def smallest_lam() -> float:
    return 0.0001


@best_lam.mistake("That is a position in the list of λ. Give the λ itself.")
def position_of_best() -> int:
    return [0.0001, 0.001, 0.01, 0.1, 1, 10].index(best_lam.reference)


def centering_cases(rng: Rng) -> Iterator[Case]:
    for title, K in gram_matrices(rng):
        yield Case(title, K)
    points = rng.normal(size=(2, 3))
    yield Case("two points", points @ points.T)


center_gram = Exercise(
    reference=pca.center_gram,
    judge=Numbers(atol=1e-12),
    public=[
        Case("the worked example", ON_A_LINE),
        Case("four points", FOUR),
        Case("integers", [[8, 4, 1], [4, 2, 0], [1, 0, 7]]),
    ],
    hidden=centering_cases,
    equivalent=dict.fromkeys(["axis=0 -> axis=1", "axis=0 -> axis=-1"], "K is symmetric"),
    forbidden="sklearn",
)


@center_gram.mistake("This centres the entries of K. It is the features that have to be centred.")
def entries_centered(K: Array) -> Array:
    return K - K.mean()


@center_gram.mistake("Only one of the two features in each dot product has been centred.")
def one_side_centered(K: Array) -> Array:
    return K - K.mean(axis=0)


@center_gram.mistake("The fourth term, the mean's dot product with itself, is missing.")
def mean_term_lost(K: Array) -> Array:
    return K - K.mean(axis=0) - K.mean(axis=1)[:, None]


@center_gram.mistake("Both means are subtracted along the same axis. One has to be a column.")
def means_along_one_axis(K: Array) -> Array:
    return K - K.mean(axis=0) - K.mean(axis=1) + K.mean()


@center_gram.milestone(
    "the mean of each row of K",
    "That is a point's dot product with the mean feature. A sum over the points has to be divided "
    "by n.",
)
def no_row_means(K: Array) -> Iterator[Any]:
    yield from (K.mean(axis=0) - K[0], K.mean(axis=0)[0], center_gram(K)[0, 0])


@center_gram.milestone(
    "the centred entries",
    "Each loses its row's mean and its column's mean, and gains the mean of all of K.",
)
def no_centred_matrix(K: Array) -> Any:
    return center_gram(K)


def component_cases(rng: Rng) -> Iterator[Case]:
    counts = [3, 2, 1, 3, 4]
    for number, count in enumerate(counts):
        while True:
            title, K = list(gram_matrices(rng))[number]
            # Where two eigenvalues nearly meet, their eigenvectors are not settled.
            values = np.linalg.eigvalsh(pca.center_gram(K))[::-1][: count + 1]
            if (-np.diff(values) > 0.01 * values[0]).all():
                break
        yield Case(f"{title}, n_components = {count}", K, count)


kernel_pca = Exercise(
    reference=pca.kernel_pca,
    judge=ColumnsUpToSign(),
    needs=["center_gram"],
    public=[Case("the worked example", ON_A_LINE, 1), Case("four points", FOUR, 2)],
    hidden=component_cases,
    forbidden="sklearn",
)


@kernel_pca.mistake("These are the unit eigenvectors. The coordinates have another length.")
def eigenvectors_unscaled(K: Array, n_components: int) -> Array:
    return np.linalg.eigh(center_gram(K))[1][:, ::-1][:, :n_components]


@kernel_pca.mistake("K arrives uncentred, and has to be centred first.")
def not_centered(K: Array, n_components: int) -> Array:
    values, vectors = np.linalg.eigh(K)
    return vectors[:, ::-1][:, :n_components] * np.sqrt(values[::-1][:n_components])


@kernel_pca.mistake("A column's squares add up to its eigenvalue squared here, not the eigenvalue.")
def scaled_by_eigenvalue(K: Array, n_components: int) -> Array:
    values, vectors = np.linalg.eigh(center_gram(K))
    return (vectors * values)[:, ::-1][:, :n_components]


@kernel_pca.mistake("These are the weights a that build each direction, not the coordinates z.")
def weights_for_coordinates(K: Array, n_components: int) -> Array:
    values, vectors = np.linalg.eigh(center_gram(K))
    return vectors[:, ::-1][:, :n_components] / np.sqrt(values[::-1][:n_components])


@kernel_pca.mistake("The right components are there, but the first column must be the largest.")
def smallest_first(K: Array, n_components: int) -> Array:
    values, vectors = np.linalg.eigh(center_gram(K))
    return vectors[:, -n_components:] * np.sqrt(values[-n_components:])


@kernel_pca.milestone(
    "the largest eigenvalues of the centred Gram matrix",
    "The components come from those and their eigenvectors.",
)
def no_eigenvalues(K: Array, n_components: int) -> Iterator[Any]:
    largest = np.linalg.eigvalsh(center_gram(K))[-n_components:]
    yield from (largest, largest / len(K), np.sqrt(largest))


@kernel_pca.milestone(
    "the coordinates along those components",
    "The eigenvector of each of the largest eigenvalues is a column, and is scaled by the root of "
    "its eigenvalue.",
)
def no_coordinates(K: Array, n_components: int) -> Any:
    return kernel_pca(K, n_components)


@kernel_pca.mistake(
    "This is ordinary PCA on the rows of K, which are not the features. The components come from "
    "the eigenvectors of the centred K itself."
)
def ordinary_pca_on_rows(K: Array, n_components: int) -> Array:
    rows = K - K.mean(axis=0)
    return rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :n_components]


kept_variance = Value(atol=0.01, needs=["center_gram", "kernel_pca"])


@kept_variance.mistake("That is the share for K as it is given. Both sums need the centred K.")
def nothing_centred() -> float:
    return 0.492


@kept_variance.mistake("The total is that of the uncentred K. It has to be of the centred K too.")
def total_not_centred() -> float:
    return 0.279


@kept_variance.mistake("That is the share of one component. Add up the two largest.")
def one_component() -> float:
    return 0.202


@kept_variance.mistake(
    "That is next to nothing. Check that you take the two largest eigenvalues, and that they "
    "and the total are both sums or both means."
)
def next_to_nothing() -> float:
    return 0.0


@kept_variance.mistake("That is in per cent. Give a share between 0 and 1.")
def per_cent() -> float:
    return 100 * kept_variance.reference
