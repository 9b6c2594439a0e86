"""02_gram_matrices: Gram matrices, and distances in input space and in feature space."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.check.judges import Numbers
from grader.exercise import Case, Exercise
from kernelsvm_ref import kernels

Array = np.ndarray
Rng = np.random.Generator

TWO_POINTS = [[1.0, 2.0], [0.0, -1.0]]
TWO_OTHERS = [[0.5, 1.5], [-2.0, 0.25]]
THREE_POINTS = [[3.0, 1.0], [1.0, 2.0], [-1.0, 0.0]]
IN_SPACE = [[0.31, -1.27, 0.83]], [[1.13, 0.47, -0.59], [0.71, -0.93, 1.61]]
_FOUR = np.array([[0.31, -1.27], [1.13, 0.47], [-0.59, 0.83], [0.71, -0.93]])
TWO_AND_THREE = _FOUR[:2], _FOUR[1:] + 0.173
NEARLY_EQUAL = (
    [[1.1], [2.3], [3.7], [5.9], [7.3]],
    [[1.100000001], [2.300000002], [3.700000001], [5.900000004], [7.300000003], [7.300000005]],
)
SHAPES = {
    "more rows in Z": (3, 5, 2),
    "more rows in X": (6, 2, 4),
    "n, m and d all equal": (3, 3, 3),
    "one point in X": (1, 4, 3),
    "one point in Z": (5, 1, 2),
    "points on a line": (4, 3, 1),
    "more coordinates than points": (4, 6, 11),
    "many points": (131, 2, 2),
}


def point_sets(rng: Rng) -> Iterator[tuple[str, Array, Array]]:
    """Uncentred points at distances of about 1, with dot products of both signs."""
    for title, (n, m, d) in SHAPES.items():
        X, Z = (rng.normal(0.4, 0.8, size=(rows, d)) / np.sqrt(d) for rows in (n, m))
        X[0] = rng.uniform(0.6, 1.2, size=d) / np.sqrt(d)
        Z[0] = -rng.uniform(0.6, 1.2, size=d) / np.sqrt(d)
        yield title, X, Z
    # Binary fractions, so that a point's distance from itself is 0 by any formula.
    X = np.round(rng.normal(0.2, 0.5, size=(4, 3)) * 1024) / 1024
    X[1] = -X[0]
    yield "a set of points against itself", X, X.copy()


def coinciding_points(rng: Rng) -> tuple[Array, Array]:
    """So many pairs that are equal or nearly so that any order of summing rounds one below 0."""
    sites = rng.normal(2.0, 1.0, size=(2, 3))
    X, Z = (np.tile(sites, (k, 1)) + rng.normal(0, 1e-9, size=(2 * k, 3)) for k in (6, 7))
    Z[:2] = X[:2]
    return X, Z


def point_cases(rng: Rng) -> Iterator[Case]:
    for title, X, Z in point_sets(rng):
        yield Case(title, X, Z)
    for title, scale in [("small coordinates", 0.002), ("large coordinates", 1000.0)]:
        yield Case(title, scale * rng.normal(1, 1, (2, 3)), scale * rng.normal(-1, 1, (4, 3)))


linear_gram = Exercise(
    reference=kernels.linear_gram,
    public=[
        Case("the worked example", TWO_POINTS, THREE_POINTS),
        Case("two points against two others", TWO_POINTS, TWO_OTHERS),
        Case("three coordinates", *IN_SPACE),
        Case("two points against three others", *TWO_AND_THREE),
    ],
    hidden=point_cases,
    forbidden="sklearn",
)


@linear_gram.mistake("Rows belong to the points of X and columns to those of Z; yours are swapped.")
def linear_transposed(X: Array, Z: Array) -> Array:
    return Z @ X.T


@linear_gram.mistake("X is compared with itself. The second point of each pair comes from Z.")
def linear_ignores_z(X: Array, Z: Array) -> Array:
    return X @ X.T


@linear_gram.mistake("This pairs rows of X with columns of Z, but the points of Z are rows too.")
def z_not_transposed(X: Array, Z: Array) -> Array:
    return X @ Z


@linear_gram.mistake("This takes dot products of columns, which are features. Points are rows.")
def columns_as_points(X: Array, Z: Array) -> Array:
    return X.T @ Z


@linear_gram.mistake("Only row i of X meets row i of Z. A Gram matrix needs every pair of rows.")
def linear_matching_rows_only(X: Array, Z: Array) -> Array:
    return np.sum(X * Z, axis=1)


@linear_gram.mistake("This multiplies entry by entry. A dot product also sums over coordinates.")
def entrywise_product(X: Array, Z: Array) -> Array:
    return X * Z


@linear_gram.mistake(
    "These are the cosines between the points. A dot product keeps their lengths: do not normalise."
)
def cosines(X: Array, Z: Array) -> Array:
    return X @ Z.T / np.outer(np.linalg.norm(X, axis=1), np.linalg.norm(Z, axis=1))


@linear_gram.mistake(
    "Only row i of X meets row i of Z. A Gram matrix needs each row of X with every row of Z."
)
def rows_zipped(X: Array, Z: Array) -> Array:
    return np.array([x @ z for x, z in zip(X, Z, strict=False)])


@linear_gram.milestone(
    "the dot product of each row of X with each row of Z",
    "Multiply matching coordinates, and add up.",
)
def no_products(X: Array, Z: Array) -> Any:
    return X @ Z.T


def poly_cases(rng: Rng) -> Iterator[Case]:
    for (title, X, Z), degree in zip(point_sets(rng), [3, 2, 4, 1, 5, 3, 7, 2, 3], strict=True):
        # A small coef0 leaves the first pair negative inside an odd power.
        coef0 = rng.uniform(0.1, 0.4) if degree % 2 else rng.uniform(1.5, 3.0)
        yield Case(title, X, Z, degree, rng.uniform(1.3, 2.7), coef0)
    X, Z = rng.normal(1, 1, size=(2, 3)), rng.normal(-1, 1, size=(4, 3))
    yield Case("coef0 is zero", X, Z, 3, rng.uniform(0.02, 0.08), 0.0)
    yield Case("the same points with another gamma", X, Z, 3, rng.uniform(1.3, 2.7), 0.0)
    yield Case("large coordinates", 100 * Z, 100 * X, 2, rng.uniform(0.1, 0.4), rng.uniform(5, 9))


poly_gram = Exercise(
    reference=kernels.poly_gram,
    needs=["linear_gram"],
    public=[
        Case("the worked example", TWO_POINTS, THREE_POINTS, 2, 2.0, 3.0),
        Case("an odd degree", TWO_POINTS, TWO_OTHERS, 3, 1.5, 0.25),
        Case("coef0 is zero", *IN_SPACE, 4, 0.3, 0.0),
    ],
    hidden=poly_cases,
    forbidden="sklearn",
)


@poly_gram.mistake("coef0 has no effect on your result, so the lower-degree terms are missing.")
def coef0_ignored(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ Z.T)) ** degree


@poly_gram.mistake("The constant is always 1 in your result. It should be the argument coef0.")
def coef0_taken_as_one(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ Z.T) + 1) ** degree


@poly_gram.mistake("gamma has no effect on your result. It should scale the dot product.")
def poly_gamma_ignored(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (X @ Z.T + coef0) ** degree


@poly_gram.mistake("gamma scales the dot product alone, and you have scaled coef0 with it.")
def gamma_scales_coef0(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ Z.T + coef0)) ** degree


@poly_gram.mistake("coef0 is added after the power is taken. It belongs inside.")
def coef0_outside_power(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ Z.T)) ** degree + coef0


@poly_gram.mistake("Only coef0 is raised to the power. The power applies to the whole sum.")
def power_of_coef0_only(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return gamma * (X @ Z.T) + coef0**degree


@poly_gram.mistake("Your result is always a square. The power should be the argument degree.")
def degree_taken_as_two(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ Z.T) + coef0) ** 2


@poly_gram.mistake("Rows belong to the points of X and columns to those of Z; yours are swapped.")
def poly_transposed(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (Z @ X.T) + coef0) ** degree


@poly_gram.mistake("X is compared with itself. The second point of each pair comes from Z.")
def poly_ignores_z(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return (gamma * (X @ X.T) + coef0) ** degree


@poly_gram.milestone(
    "the plain dot products x·z",
    "They come first, and the power is taken of gamma·x·z + coef0 as a whole, not of the "
    "coordinates.",
)
def no_dot_products(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Iterator[Any]:
    yield from (X @ Z.T, gamma * X @ Z.T, gamma * X @ Z.T + coef0)


@poly_gram.milestone("gamma·x·z + coef0", "That is what has to be raised to the power.")
def no_base_of_the_power(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Any:
    return gamma * X @ Z.T + coef0


@poly_gram.milestone("the power `degree` of each entry of that")
def no_power(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Any:
    return poly_gram(X, Z, degree, gamma, coef0)


@poly_gram.mistake(
    "The value is squared at each step, so the power doubles. Each step should multiply by the "
    "base once more."
)
def squared_again_and_again(X: Array, Z: Array, degree: int, gamma: float, coef0: float) -> Array:
    return poly_gram(X, Z, 2 ** (degree - 1), gamma, coef0)


def distance_cases(rng: Rng) -> Iterator[Case]:
    yield from point_cases(rng)
    yield Case("points that coincide, or nearly", *coinciding_points(rng))
    X, Z = coinciding_points(rng)
    yield Case("large points that coincide, or nearly", 1000 * X, 1000 * Z)


squared_distances = Exercise(
    reference=kernels.squared_distances,
    needs=["linear_gram"],
    public=[
        Case("the worked example", TWO_POINTS, THREE_POINTS),
        Case("two points against two others", TWO_POINTS, TWO_OTHERS),
        Case("three coordinates", *IN_SPACE),
        Case("points that differ only in the ninth decimal place", *NEARLY_EQUAL),
    ],
    hidden=distance_cases,
    judge=Numbers(non_negative=True),
    forbidden="sklearn",
)


@squared_distances.mistake("These are the distances themselves. The exercise wants their squares.")
def plain_distances(X: Array, Z: Array) -> Array:
    return np.linalg.norm(X[:, None] - Z[None, :], axis=2)


@squared_distances.mistake(
    "The formula is right, but for points that nearly coincide, rounding leaves it below zero."
)
def negative_from_rounding(X: Array, Z: Array) -> Array:
    return np.sum(X**2, axis=1)[:, None] + np.sum(Z**2, axis=1) - 2 * X @ Z.T


@squared_distances.mistake("Multiplying out ‖x − z‖² gives the dot product twice, not once.")
def cross_term_not_doubled(X: Array, Z: Array) -> Array:
    return np.sum(X**2, axis=1)[:, None] + np.sum(Z**2, axis=1) - X @ Z.T


@squared_distances.mistake("This is ‖x + z‖². Check the sign that comes from the difference.")
def cross_term_added(X: Array, Z: Array) -> Array:
    return np.sum(X**2, axis=1)[:, None] + np.sum(Z**2, axis=1) + 2 * X @ Z.T


@squared_distances.mistake("Differences are summed and then squared, so they can cancel first.")
def squared_after_summing(X: Array, Z: Array) -> Array:
    return np.sum(X[:, None] - Z[None, :], axis=2) ** 2


@squared_distances.mistake("Only row i of X meets row i of Z. Every pair of rows needs a distance.")
def distances_matching_rows_only(X: Array, Z: Array) -> Array:
    return np.sum((X - Z) ** 2, axis=1)


@squared_distances.mistake("Rows belong to X and columns to Z; yours are swapped.")
def distances_transposed(X: Array, Z: Array) -> Array:
    return np.sum((Z[:, None] - X[None, :]) ** 2, axis=2)


@squared_distances.mistake("X is compared with itself. The second point of each pair comes from Z.")
def distances_ignore_z(X: Array, Z: Array) -> Array:
    return np.sum((X[:, None] - X[None, :]) ** 2, axis=2)


@squared_distances.mistake(
    "This compares the points' lengths, but two points of one length can be far apart. It is the "
    "length of x − z that counts."
)
def gap_between_lengths(X: Array, Z: Array) -> Array:
    return np.subtract.outer(np.linalg.norm(X, axis=1), np.linalg.norm(Z, axis=1)) ** 2


@squared_distances.mistake(
    "This adds up the sizes of the differences. Each difference has to be squared before the sum."
)
def city_block(X: Array, Z: Array) -> Array:
    return np.abs(X[:, None] - Z).sum(axis=2)


@squared_distances.milestone(
    "the squared differences of the coordinates, or the squared lengths ‖x‖² and ‖z‖²",
    "The squared distance is built from one or the other.",
)
def no_squares(X: Array, Z: Array) -> Iterator[Any]:
    yield from ((X[:, None] - Z) ** 2, np.sum(np.vstack([X, Z]) ** 2, axis=1))
    yield squared_distances(X, Z)


def rbf_cases(rng: Rng) -> Iterator[Case]:
    for index, (title, X, Z) in enumerate(point_sets(rng)):
        gamma = rng.uniform(1.2, 1.8) if index % 2 else rng.uniform(0.1, 0.4)
        yield Case(title, X, Z, gamma)
    yield Case("the same points with another gamma", X, Z, 0.4 * gamma)
    for title, scale in [("small coordinates", 0.01), ("large coordinates", 1000.0)]:
        X, Z = scale * rng.uniform(1, 2, size=(2, 3)), scale * rng.uniform(1, 3, size=(4, 3))
        yield Case(title, X, Z, rng.uniform(0.6, 0.9) / scale**2)
    X, Z = rng.uniform(2.4, 2.7, size=(3, 2)), rng.uniform(0.0, 0.3, size=(2, 2))
    yield Case("points that are far apart", X, Z, rng.uniform(1.3, 1.9))
    yield Case("points that coincide, or nearly", *coinciding_points(rng), rng.uniform(0.1, 0.4))


rbf_gram = Exercise(
    reference=kernels.rbf_gram,
    needs=["linear_gram", "squared_distances"],
    public=[
        Case("two points at distance 2", [[0.0, 0.0]], [[2.0, 0.0]], 0.25),
        Case("two points against three", TWO_POINTS, THREE_POINTS, 0.1),
        Case("two points against two others", TWO_POINTS, TWO_OTHERS, 1.5),
        Case("points that differ only in the ninth decimal place", *NEARLY_EQUAL, 0.3),
    ],
    hidden=rbf_cases,
    forbidden="sklearn",
)


@rbf_gram.mistake("The distance in the exponent has to be squared.")
def distance_not_squared(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.linalg.norm(X[:, None] - Z[None, :], axis=2))


@rbf_gram.mistake("The squared distance is squared again, which puts its fourth power there.")
def distance_squared_twice(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * squared_distances(X, Z) ** 2)


@rbf_gram.mistake("You treat gamma as a Gaussian's width σ. It multiplies the squared distance.")
def gamma_used_as_sigma(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-squared_distances(X, Z) / (2 * gamma**2))


@rbf_gram.mistake("Your values grow with distance and should fall. Look at the exponent's sign.")
def exponent_sign_lost(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(gamma * squared_distances(X, Z))


@rbf_gram.mistake("gamma has no effect on your result. It sets how fast the values fall.")
def rbf_gamma_ignored(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-squared_distances(X, Z))


@rbf_gram.mistake("One norm is taken over the whole data set. Each pair needs its own distance.")
def one_norm_for_all(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.linalg.norm(X - Z) ** 2)


@rbf_gram.mistake("Only row i of X meets row i of Z. A Gram matrix needs every pair of rows.")
def rbf_matching_rows_only(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.sum((X - Z) ** 2, axis=1))


@rbf_gram.mistake("Rows belong to the points of X and columns to those of Z; yours are swapped.")
def rbf_transposed(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * squared_distances(Z, X))


@rbf_gram.mistake("X is compared with itself. The second point of each pair comes from Z.")
def rbf_ignores_z(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-gamma * squared_distances(X, X))


@rbf_gram.mistake(
    "Rounding leaves a squared distance just below zero, and its root is NaN. No root is needed."
)
def root_of_negative_rounding(X: Array, Z: Array, gamma: float) -> Array:
    distances = np.sqrt(np.sum(X**2, axis=1)[:, None] + np.sum(Z**2, axis=1) - 2 * X @ Z.T)
    return np.exp(-gamma * distances**2)


@rbf_gram.mistake(
    "This is the density of a normal distribution of width gamma. The kernel has no factor in "
    "front, and gamma multiplies the squared distance."
)
def normal_density(X: Array, Z: Array, gamma: float) -> Array:
    return np.exp(-squared_distances(X, Z) / (2 * gamma**2)) / (gamma * np.sqrt(2 * np.pi))


@rbf_gram.milestone(
    "the squared distances ‖x − z‖² between the rows of X and those of Z",
    "The kernel is worked out from those alone.",
)
def no_squared_distances(X: Array, Z: Array, gamma: float) -> Iterator[Any]:
    yield from (squared_distances(X, Z), gamma * squared_distances(X, Z))


@rbf_gram.milestone("the exponent, which is just −gamma times the squared distance")
def no_exponent(X: Array, Z: Array, gamma: float) -> Iterator[Any]:
    yield from (np.exp(-gamma * squared_distances(X, Z)), gamma * squared_distances(X, Z))


def gram_cases(rng: Rng) -> Iterator[Case]:
    def linear(n: int, d: int) -> Array:
        X = rng.normal(0.5, 1.0, size=(n, d))
        X[0], X[1] = 1 + np.abs(X[0]), -0.2 - np.abs(X[1])  # A negative dot product.
        return X @ X.T

    X = rng.normal(0.5, 1.0, size=(5, 2))
    repeated = [0, 1, 2, 1]
    yield Case("a linear kernel", linear(3, 4))
    yield Case("a singular matrix", linear(7, 2))
    yield Case("a polynomial kernel", kernels.poly_gram(X, X, 3, 0.7, 1.5))
    yield Case("an RBF kernel", kernels.rbf_gram(X, X, 0.3))
    yield Case("a repeated point", linear(3, 3)[np.ix_(repeated, repeated)])
    yield Case("small entries", 1e-4 * linear(4, 3))
    yield Case("large entries", 1e6 * linear(2, 3))


feature_distances = Exercise(
    reference=kernels.feature_distances,
    needs=["linear_gram", "squared_distances"],
    public=[
        Case("the worked example", [[4.0, 1.0], [1.0, 9.0]]),
        Case("three points", [[2.25, -0.75, 1.5], [-0.75, 1.0625, 0.125], [1.5, 0.125, 3.0]]),
        Case("one point", [[3.0]]),
        Case("four points", kernels.poly_gram(_FOUR, _FOUR, 2, 0.7, 1.3)),
    ],
    hidden=gram_cases,
    judge=Numbers(atol=1e-12),
    forbidden="sklearn",
)


@feature_distances.mistake("These are the distances themselves. The exercise wants their squares.")
def feature_distances_not_squared(K: Array) -> Array:
    return np.sqrt(np.maximum(np.diag(K)[:, None] + np.diag(K) - 2 * K, 0))


@feature_distances.mistake("This assumes k(x, x) = 1, which holds for RBF but not for all kernels.")
def unit_diagonal_assumed(K: Array) -> Array:
    return 2 - 2 * K


@feature_distances.mistake("The rows of K are not the feature vectors. K holds their dot products.")
def rows_as_features(K: Array) -> Array:
    return np.sum((K[:, None] - K[None, :]) ** 2, axis=2)


@feature_distances.mistake(
    "One point's squared length counts twice, and the other's not at all. One should vary with "
    "the row, and one with the column."
)
def column_length_twice(K: Array) -> Array:
    return np.diag(K) + np.diag(K) - 2 * K


@feature_distances.mistake("Multiplying out the square gives the dot product twice, not once.")
def kernel_term_not_doubled(K: Array) -> Array:
    return np.diag(K)[:, None] + np.diag(K) - K


@feature_distances.mistake("This is ‖φ(xᵢ) + φ(xⱼ)‖². Check the sign of the dot product.")
def kernel_term_added(K: Array) -> Array:
    return np.diag(K)[:, None] + np.diag(K) + 2 * K


@feature_distances.mistake("The diagonal of K holds squared lengths already: do not square it.")
def diagonal_squared(K: Array) -> Array:
    return np.diag(K)[:, None] ** 2 + np.diag(K) ** 2 - 2 * K


@feature_distances.mistake(
    "A logarithm undoes only the RBF kernel, and gives distances between the inputs. The "
    "distances between features follow from the entries of K for any kernel."
)
def exponential_undone(K: Array) -> Array:
    return -np.log(K)


@feature_distances.milestone(
    "the sums k(xᵢ, xᵢ) + k(xⱼ, xⱼ)",
    "They are the two squared lengths in ‖φ(xᵢ) − φ(xⱼ)‖², and come from the diagonal of K.",
)
def no_squared_lengths(K: Array) -> Iterator[Any]:
    own = np.diag(K)
    yield from (own[:, None] + own, own - 2 * K, own - K)
