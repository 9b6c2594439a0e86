"""03_rbf_reach: γ as a distance, γ from the data, and sums of bumps."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.exercise import Case, Exercise
from kernelsvm_ref import kernels

Array = np.ndarray
Rng = np.random.Generator


def positive_numbers(rng: Rng, tiny: float = 1e-2) -> Iterator[Case]:
    """Away from ½, 1 and 2, where different formulas agree."""
    # Narrow, so that the seed does not decide whether an added 1e-8 or the like is noticed.
    yield Case("a tiny value", tiny * rng.uniform(0.75, 0.95))
    yield Case("a value below 1", rng.uniform(0.05, 0.2))
    yield Case("a value above 1", rng.uniform(2.3, 3.7))
    yield Case("a whole number", int(rng.integers(5, 9)))
    yield Case("a huge value", rng.uniform(2e3, 9e3))


rbf_reach = Exercise(
    reference=kernels.rbf_reach,
    public=[
        Case("the worked example", 4.0),
        Case("a small gamma", 0.01),
        Case("a large gamma", 100.0),
        Case("a reach that is no round number", 3.0),
        *(Case(f"gamma = {gamma}", gamma) for gamma in (0.37, 5.3, 11.9)),
    ],
    hidden=lambda rng: positive_numbers(rng, tiny=1e-4),
)


@rbf_reach.mistake("This is the square of the reach. The exponent holds the squared distance.")
def reach_squared(gamma: float) -> float:
    return 1 / gamma


@rbf_reach.mistake("Your reach grows with gamma, but a larger gamma makes the bump narrower.")
def reach_inverted(gamma: float) -> float:
    return np.sqrt(gamma)


@rbf_reach.mistake("This is the Gaussian's width σ, where the bump is still at 0.61, not at 1/e.")
def sigma_for_reach(gamma: float) -> float:
    return 1 / np.sqrt(2 * gamma)


@rbf_reach.mistake("This is where the bump falls to one half. The reach is where it falls to 1/e.")
def half_height(gamma: float) -> float:
    return np.sqrt(np.log(2) / gamma)


@rbf_reach.mistake("It is the distance that is squared in the exponent, not gamma.")
def gamma_squared(gamma: float) -> float:
    return 1 / gamma**2


@rbf_reach.mistake(
    "This is the kernel's value at the distance 1/e. The reach is the distance at which its value "
    "is 1/e."
)
def value_at_one_over_e(gamma: float) -> float:
    return np.exp(-gamma / math.e**2)


@rbf_reach.mistake(
    "This is the kernel's value at the distance 1. The reach is a distance: the one at which the "
    "value is 1/e."
)
def value_at_one(gamma: float) -> float:
    return np.exp(-gamma)


@rbf_reach.mistake(
    "This is where the exponent is −1/e. It is the whole kernel that has to be 1/e, and there the "
    "exponent is −1."
)
def exponent_set_to_one_over_e(gamma: float) -> float:
    return np.sqrt(1 / (math.e * gamma))


@rbf_reach.milestone(
    "the root of gamma or of 1/gamma", "Set the kernel equal to 1/e, and solve for the distance."
)
def no_root_of_gamma(gamma: float) -> Iterator[Any]:
    yield from (gamma**0.5, gamma**-0.5)


gamma_from_sigma = Exercise(
    reference=kernels.gamma_from_sigma,
    needs=["rbf_reach"],
    public=[
        Case("the worked example", 5.0),
        Case("a narrow bump", 0.1),
        Case("a gamma that is no round number", 3.0),
        *(Case(f"sigma = {sigma}", sigma) for sigma in (0.37, 5.3, 11.9)),
    ],
    hidden=functools.partial(positive_numbers, tiny=1e-3),
)


@gamma_from_sigma.mistake("Your gamma is twice too large. Look again at the Gaussian's exponent.")
def factor_two_lost(sigma: float) -> float:
    return 1 / sigma**2


@gamma_from_sigma.mistake("The Gaussian's exponent has the variance σ² in it, not σ.")
def sigma_not_squared(sigma: float) -> float:
    return 1 / (2 * sigma)


@gamma_from_sigma.mistake("σ² has ended up in the numerator, and belongs in the denominator.")
def brackets_missing(sigma: float) -> float:
    return 1 / 2 * sigma**2


@gamma_from_sigma.mistake("The 2 is squared along with σ. Only σ should be.")
def two_squared_too(sigma: float) -> float:
    return 1 / (2 * sigma) ** 2


@gamma_from_sigma.mistake("gamma is positive: the kernel's formula has its own minus sign.")
def minus_sign_kept(sigma: float) -> float:
    return -1 / (2 * sigma**2)


@gamma_from_sigma.mistake("This converts the other way, from a gamma to a σ.")
def converts_backwards(sigma: float) -> float:
    return 1 / np.sqrt(2 * sigma)


@gamma_from_sigma.milestone(
    "σ²", "Set the two exponents equal, −γ‖x − z‖² and −‖x − z‖²/(2σ²), and solve for γ."
)
def no_variance(sigma: float) -> Iterator[Any]:
    yield from (factor * sigma**power for factor in (1, 2, 0.5) for power in (2, -2))


def bump_cases(rng: Rng) -> Iterator[Case]:
    def bumps(n: int, m: int, d: int, scale: float = 1.0) -> tuple[Array, Array, Array, float]:
        points, centers = (rng.uniform(0.2, 2.0, size=(k, d)) / np.sqrt(d) for k in (n, m))
        weights = rng.uniform(1.2, 3.0, size=m) * -((-1) ** np.arange(m))
        gamma = rng.uniform(1.3, 1.9) if d % 2 else rng.uniform(0.15, 0.4)
        return scale * points, scale * centers, weights, gamma / scale**2

    yield Case("more centers than points", *bumps(3, 5, 2))
    yield Case("more points than centers", *bumps(6, 2, 3))
    yield Case("n, m and d all equal", *bumps(3, 3, 3))
    yield Case("one point", *bumps(1, 4, 5))
    yield Case("one center, with a negative weight", *bumps(4, 1, 2))
    yield Case("points on a line", *bumps(5, 3, 1))
    yield Case("small coordinates", *bumps(2, 4, 3, scale=0.01))
    yield Case("large coordinates", *bumps(4, 3, 6, scale=1000.0))
    points, centers, weights, gamma = bumps(2, 6, 3)
    yield Case("points on the centers", np.vstack([centers, -points]), centers, weights, gamma)
    twice = points, centers[[0, 1, 0]], weights[:3]
    yield Case("a center that is listed twice", *twice, gamma)
    yield Case("the same bumps with another gamma", *twice, 0.2 * gamma)
    points, centers = rng.uniform(2.4, 2.7, size=(3, 2)), rng.uniform(0.0, 0.3, size=(2, 2))
    yield Case("points far from every center", points, centers, np.abs(weights[:2]), gamma)


TWO_CENTERS = [[0.0, 0.0], [3.0, 0.0]], [2.0, -1.0]

influence = Exercise(
    reference=kernels.influence,
    needs=["rbf_reach", "gamma_from_sigma"],
    public=[
        Case("the worked example", [[2.0, 0.0]], *TWO_CENTERS, 0.25),
        Case("three points", [[0.0, 0.0], [1.0, 1.0], [3.0, -1.0]], *TWO_CENTERS, 0.3),
        Case("as many points as centers", [[0.5], [-1.0]], [[0.0], [1.0]], [-3.0, 0.5], 1.5),
    ],
    hidden=bump_cases,
)


@influence.mistake("The distance in the exponent has to be squared.")
def distance_not_squared(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.linalg.norm(points[:, None] - centers, axis=2)) @ weights


@influence.mistake("Every bump counts the same in your sum. Each has its own weight.")
def weights_ignored(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.sum((points[:, None] - centers) ** 2, axis=2)).sum(axis=1)


@influence.mistake("The weighted bumps are averaged. They should be added up.")
def averaged_not_summed(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    bumps = np.exp(-gamma * np.sum((points[:, None] - centers) ** 2, axis=2))
    return np.mean(bumps * weights, axis=1)


@influence.mistake("This has one value for each bump at each point. Add up each point's bumps.")
def bumps_not_summed(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return np.exp(-gamma * np.sum((points[:, None] - centers) ** 2, axis=2)) * weights


@influence.mistake("You sum over the points, for each center. Sum over centers, for each point.")
def summed_over_points(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    bumps = np.exp(-gamma * np.sum((points[:, None] - centers) ** 2, axis=2))
    return np.sum(bumps * weights, axis=0)


@influence.mistake("Only the last center counts in your result. Every center has to add to it.")
def last_bump_only(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return weights[-1] * np.exp(-gamma * np.sum((points - centers[-1]) ** 2, axis=1))


@influence.mistake("Your bumps grow with distance and should fade. Look at the exponent's sign.")
def exponent_sign_lost(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return np.exp(gamma * np.sum((points[:, None] - centers) ** 2, axis=2)) @ weights


@influence.mistake("You treat gamma as a Gaussian's width σ. It multiplies the squared distance.")
def gamma_used_as_sigma(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return np.exp(-np.sum((points[:, None] - centers) ** 2, axis=2) / (2 * gamma**2)) @ weights


@influence.mistake(
    "Only the nearest center counts at each point. Every center adds its bump, however far away "
    "it is."
)
def nearest_center_only(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    bumps = kernels.rbf_gram(points, centers, gamma)
    return bumps.max(axis=1) * weights[bumps.argmax(axis=1)]


@influence.mistake(
    "The sum is divided by the total height of the bumps, which makes it an average of the "
    "weights. It should stay a plain sum."
)
def divided_by_the_bumps(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    bumps = kernels.rbf_gram(points, centers, gamma)
    return bumps @ weights / bumps.sum(axis=1)


@influence.mistake("The sum is divided by the total of the weights. It should stay a plain sum.")
def divided_by_the_weights(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return kernels.rbf_gram(points, centers, gamma) @ weights / weights.sum()


@influence.mistake("gamma is squared along with the distance. Only the distance should be.")
def gamma_squared_too(points: Array, centers: Array, weights: Array, gamma: float) -> Array:
    return kernels.rbf_gram(points, centers, gamma**2) @ weights


@influence.milestone(
    "the squared distance from each point to each center", "That is what each bump depends on."
)
def no_squared_distances(
    points: Array, centers: Array, weights: Array, gamma: float
) -> Iterator[Any]:
    squares = kernels.squared_distances(points, centers)
    yield from (squares, gamma * squares)


@influence.milestone(
    "the height of every bump at every point", "That is exp(−gamma × squared distance)."
)
def no_bumps(points: Array, centers: Array, weights: Array, gamma: float) -> Iterator[Any]:
    bumps = kernels.rbf_gram(points, centers, gamma)
    yield from (bumps, bumps * weights)


@influence.milestone(
    "each point's weighted sum of the bumps",
    "Multiply each bump by its center's weight, and add them up for each point.",
)
def no_weighted_sum(points: Array, centers: Array, weights: Array, gamma: float) -> Any:
    return influence(points, centers, weights, gamma)


def tables(rng: Rng) -> Iterator[Case]:
    def table(n: int, d: int) -> Array:
        """Columns whose means and spreads differ, and a variance well away from 1."""
        spread = rng.permuted(np.tile(np.linspace(-3, 3, n), (d, 1)), axis=1).T
        return (spread + rng.uniform(-0.3, 0.3, size=(n, d)) + 4) * np.arange(1, d + 1) - 2

    yield Case("more rows than columns", table(7, 3))
    yield Case("more columns than rows", table(2, 5))
    yield Case("a square table", table(4, 4))
    yield Case("one feature", table(6, 1))
    yield Case("a constant column", np.column_stack([table(5, 2), np.full(5, -3.5)]))
    yield Case("small entries", 1e-3 * table(5, 2))
    yield Case("large entries", 1e3 * table(3, 2))


gamma_scale = Exercise(
    reference=kernels.gamma_scale,
    needs=["gamma_from_sigma"],
    public=[
        Case("the worked example", [[0.0, 2.0], [2.0, 4.0], [4.0, 6.0]]),
        Case("columns of different sizes", [[1.0, -20.0, 0.5], [2.0, 10.0, 0.25]]),
        Case("four rows", [[0.31, -1.27], [1.13, 4.47], [-0.59, 2.83], [0.71, 5.93]]),
        Case("a square table", [[0.31, -1.27, 2.4], [1.13, 4.47, 7.0], [-0.59, 2.83, 3.3]]),
    ],
    hidden=tables,
)


@gamma_scale.mistake("This uses the standard deviation. The rule uses the variance.")
def deviation_for_variance(X: Array) -> float:
    return 1 / (X.shape[1] * X.std())


@gamma_scale.mistake("You have used the number of points. d is the number of features.")
def rows_for_features(X: Array) -> float:
    return 1 / (X.shape[0] * X.var())


@gamma_scale.mistake("Squared distances grow with the number of features, which you leave out.")
def dimension_ignored(X: Array) -> float:
    return 1 / X.var()


@gamma_scale.mistake("You combine the columns' own variances. Pool all entries, around one mean.")
def column_variances_averaged(X: Array) -> float:
    return 1 / (X.shape[1] * X.var(axis=0).mean())


@gamma_scale.mistake("This is one gamma for each column. The kernel has a single one for all.")
def gamma_per_column(X: Array) -> Array:
    return 1 / (X.shape[1] * X.var(axis=0))


@gamma_scale.mistake("Your variance divides by one fewer than the number of entries.")
def sample_variance(X: Array) -> float:
    return 1 / (X.shape[1] * X.var(ddof=1))


@gamma_scale.mistake("The variance has ended up in the numerator, and belongs in the denominator.")
def variance_in_numerator(X: Array) -> float:
    return 1 / X.shape[1] * X.var()


@gamma_scale.mistake('This is scikit-learn\'s "auto", which ignores how spread out the data is.')
def auto_for_scale(X: Array) -> float:
    return 1 / X.shape[1]


@gamma_scale.milestone(
    "the variance of all the entries of X together",
    "That is their mean squared distance from one overall mean. The rule uses only that and d.",
)
def no_pooled_variance(X: Array) -> Iterator[Any]:
    yield from (X.var(), X.var() * X.shape[1], gamma_scale(X))


@gamma_scale.milestone("1 over the product of the variance and the number of columns")
def no_reciprocal(X: Array) -> Any:
    return gamma_scale(X)
