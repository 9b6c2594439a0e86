"""08_smo: the duality gap, the two halves of an SMO step, a whole SVM, and one-vs-rest."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from grader.check.judges import Exact, Numbers
from grader.exercise import Case, Exercise
from kernel_course.judges.smo import Decisions, Pair, PairStep, SomeRows
from kernelsvm_ref import dual, kernels, multiclass
from kernelsvm_ref.smo import solve_dual

Array = np.ndarray
Rng = np.random.Generator

PAIR = [-1.0, 1.0], [[1.0, 3.0], [3.0, 9.0]]
_POINTS = np.array([[1.0, 0.5], [-0.5, 1.5], [2.0, -1.0], [0.3, 0.2], [-1.0, -0.7]])
FIVE = [1, -1, 1, -1, -1], _POINTS @ _POINTS.T + 0.5
LABELS_ARE_SIGNS = {"alpha * y -> alpha / y": "dividing by ±1 is multiplying by it"}


def feasible_problem(rng: Rng, kinds: str, C: float, size: float = 1.0) -> tuple[Array, ...]:
    """Return a feasible alpha that is not optimal, with its y and K.

    `kinds` has a letter per point: Free, Bounded or Zero, in capitals for the label +1.
    """
    kind = np.array(list(kinds.lower()))
    y = np.array([1.0 if letter.isupper() else -1.0 for letter in kinds])
    free = kind == "f"
    alpha = C * np.select([free, kind == "b"], [rng.uniform(0.4, 0.6, len(y)), 1.0])
    alpha[free] -= y[free] * (alpha @ y) / max(free.sum(), 1)
    X = rng.normal(0.3, 1.0, size=(len(y), 4))
    return alpha, y, size * (X @ X.T) / 4


def objective_cases(rng: Rng) -> Iterator[Case]:
    for title, kinds, C, size in [
        ("every kind of point", "FzbBfZz", 0.7, 1.0),
        ("a large C", "fFzFfZ", 12.0, 0.1),
        ("large kernel values", "BfFbz", 0.2, 40.0),
        ("small kernel values", "ZfFzzbB", 2.5, 0.05),
        ("no free point", "bBZz", 1.6, 1.5),
    ]:
        alpha, y, K = feasible_problem(rng, kinds, C, size)
        yield Case(title, alpha, rng.choice([-1, 1]) * rng.uniform(0.3, 1.4), y, K, C)
    _, y, K = feasible_problem(rng, "ZzzZz", 1.0)
    yield Case("alpha is 0, and the labels are integers", 0 * y, 1.7, y.astype(int), K, 3)
    _, y, K = feasible_problem(rng, "ZzzZzZ", 1.0)
    alpha = solve_dual(K, y, 0.8)
    yield Case("near the optimum", 0.999 * alpha, dual.compute_bias(alpha, y, K, 0.8), y, K, 0.8)


OBJECTIVE_EXAMPLES = [
    Case("the table's first row", [0.25, 0.25], -1.0, *PAIR, 2.0),
    Case("the table's second row", [0.5, 0.5], -2.0, *PAIR, 2.0),
    Case("five points, some beyond the margin", [0.3, 0.7, 0.6, 0.2, 0.0], -0.37, *FIVE, 0.7),
    Case("five points, with a large C", [1.31, 0.47, 0.22, 0.93, 0.13], 0.83, *FIVE, 2.7),
    Case("five points, with a small C", [0.113, 0.071, 0.09, 0.0, 0.132], -0.19, *FIVE, 0.17),
]

primal_objective = Exercise(
    reference=dual.primal_objective,
    public=OBJECTIVE_EXAMPLES,
    hidden=objective_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@primal_objective.mistake("A point beyond the margin earns a reward here. Its hinge loss is 0.")
def hinge_not_floored(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    return 0.5 * (alpha * y) @ K @ (alpha * y) + C * np.sum(1 - y * (K @ (alpha * y) + b))


@primal_objective.mistake("The hinge losses are averaged. In this primal they are added up.")
def hinge_averaged(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    hinge = np.maximum(0, 1 - y * (K @ (alpha * y) + b))
    return 0.5 * (alpha * y) @ K @ (alpha * y) + C * hinge.mean()


@primal_objective.mistake("The bias is missing from f.")
def primal_without_bias(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    hinge = np.maximum(0, 1 - y * (K @ (alpha * y)))
    return 0.5 * (alpha * y) @ K @ (alpha * y) + C * hinge.sum()


@primal_objective.mistake("The label multiplies all of f, the bias included.")
def bias_outside_the_label(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    hinge = np.maximum(0, 1 - (y * (K @ (alpha * y)) + b))
    return 0.5 * (alpha * y) @ K @ (alpha * y) + C * hinge.sum()


@primal_objective.mistake("The hinge losses have to be weighted by C.")
def cost_ignored(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    hinge = np.maximum(0, 1 - y * (K @ (alpha * y) + b))
    return 0.5 * (alpha * y) @ K @ (alpha * y) + hinge.sum()


@primal_objective.mistake("The labels are missing from ‖w‖²: w is built from alpha times y.")
def norm_without_labels(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    return 0.5 * alpha @ K @ alpha + C * np.maximum(0, 1 - y * (K @ (alpha * y) + b)).sum()


@primal_objective.mistake("‖w‖² counts in full here. Look at the factor in front of it.")
def norm_not_halved(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    hinge = np.maximum(0, 1 - y * (K @ (alpha * y) + b))
    return (alpha * y) @ K @ (alpha * y) + C * hinge.sum()


@primal_objective.mistake(
    "Each misclassified point costs C here, and the others nothing. The hinge loss grows with how "
    "far a point falls short of its margin."
)
def errors_counted(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    errors = np.sum(y * (K @ (alpha * y) + b) < 0)
    return 0.5 * (alpha * y) @ K @ (alpha * y) + C * errors


@primal_objective.milestone("‖w‖²", "That is the double sum of αᵢαⱼyᵢyⱼK[i, j].")
def no_squared_norm(alpha: Array, b: float, y: Array, K: Array, C: float) -> Iterator[Any]:
    squared = (alpha * y) @ K @ (alpha * y)
    yield from (squared, squared / 2)


@primal_objective.milestone(
    "f at the training points", "For each i, that is the sum of αⱼyⱼK[i, j] over j, plus b."
)
def no_decision_values(alpha: Array, b: float, y: Array, K: Array, C: float) -> Iterator[Any]:
    f = K @ (alpha * y) + b
    yield from (f, 1 - y * f)


@primal_objective.milestone(
    "the total of the hinge losses",
    "A point's loss is 1 − yᵢf(xᵢ) where that is positive, and 0 elsewhere.",
)
def no_hinge_losses(alpha: Array, b: float, y: Array, K: Array, C: float) -> Iterator[Any]:
    hinge = np.maximum(0, 1 - y * (K @ (alpha * y) + b))
    yield from (hinge.sum(), C * hinge.sum(), primal_objective(alpha, b, y, K, C))


duality_gap = Exercise(
    reference=dual.duality_gap,
    judge=Numbers(atol=1e-9),
    needs=["primal_objective"],
    public=OBJECTIVE_EXAMPLES,
    hidden=objective_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@duality_gap.mistake("This is W - P. The primal is the ceiling, so it comes first.")
def gap_negated(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    return alpha.sum() - 0.5 * (alpha * y) @ K @ (alpha * y) - primal_objective(alpha, b, y, K, C)


@duality_gap.mistake(
    "The result is too small by ‖w‖², as if its halves in P and in W cancelled. W subtracts its "
    "half, so in P − W the two add up."
)
def dual_without_brackets(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    return primal_objective(alpha, b, y, K, C) - alpha.sum() - 0.5 * (alpha * y) @ K @ (alpha * y)


@duality_gap.mistake("The labels are missing from the double sum of W.")
def dual_without_labels(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    return primal_objective(alpha, b, y, K, C) - (alpha.sum() - 0.5 * alpha @ K @ alpha)


@duality_gap.milestone(
    "the dual objective W",
    "That is the sum of the alphas, less half the double sum of αᵢαⱼyᵢyⱼK[i, j].",
)
def no_dual_objective(alpha: Array, b: float, y: Array, K: Array, C: float) -> Iterator[Any]:
    yield from (dual.dual_objective(alpha, y, K), duality_gap(alpha, b, y, K, C))


@duality_gap.milestone("the primal objective less W")
def no_gap(alpha: Array, b: float, y: Array, K: Array, C: float) -> Any:
    return duality_gap(alpha, b, y, K, C)


def with_residuals(alpha: Array, y: Array, K: Array, residual: Array) -> Array:
    """Change K, keeping it valid, so that alpha has these residuals. Each is below 1 in size."""
    beta, sums = alpha * y, y - residual
    across = np.eye(len(y)) - np.outer(beta, beta) / (beta @ beta)
    K = across @ K @ across + np.outer(sums, sums) / (sums @ beta)
    return (K + K.T) / 2


def pair_cases(rng: Rng) -> Iterator[Case]:
    # The first two letters are the rows with the extreme residuals, which cannot move that way.
    # The next two are the pair.
    for title, kinds, C in [
        ("class +1 is stuck at C and at 0", "BZfFzbFf", 0.6),
        ("class -1 is stuck at 0 and at C", "zbFfZBfF", 2.5),
        ("one row of each class is stuck at C", "BbZzFfzZ", 0.3),
        ("one row of each class is stuck at 0", "zZbBfFZz", 7.0),
        ("no row is free", "BbZzbBzZ", 1.4),
        ("a small C", "zbbBFfB", 0.01),
    ]:
        alpha, y, K = feasible_problem(rng, kinds, C, 1 / C)
        residual = np.array([0.9, -0.9, 0.6, -0.6, *rng.uniform(-0.4, 0.4, len(y) - 4)])
        K = with_residuals(alpha, y, K, residual)
        order = np.concatenate([[0], 1 + rng.permutation(len(y) - 1)])
        yield Case(title, alpha[order], y[order], K[order][:, order], C)
    _, y, K = feasible_problem(rng, "zzZzZZ", 1.0)
    yield Case("the start, where rows tie", np.zeros(len(y)), y.astype(int), K, 2)
    for title, size in [("small kernel values", 0.3), ("large kernel values", 20.0)]:
        yield Case(title, *feasible_problem(rng, "fFFfZzfFBb", 0.8, size), 0.8)
    alpha, y, K = feasible_problem(rng, "ZbzBZz", 0.5)
    residual = np.array([-0.7, -0.2, 0.1, 0.5, -0.4, 0.8]) + rng.uniform(-0.05, 0.05, 6)
    yield Case("already optimal", alpha, y, with_residuals(alpha, y, K, residual), 0.5)


violating_pair = Exercise(
    reference=dual.violating_pair,
    judge=Pair(),
    public=[
        Case("the worked example", [0.25, 0.25], *PAIR, 2.0),
        Case("the start, where rows tie", [0.0] * 5, *FIVE, 1.0),
        Case("rows at 0, inside and at C", [0.3, 0.7, 0.6, 0.2, 0.0], *FIVE, 0.7),
        Case("no row is free", [0.9, 0.0, 0.0, 0.9, 0.0], *FIVE, 0.9),
        Case("class +1 at C", [0.2, 0.1, 0.2, 0.2, 0.1], *FIVE, 0.2),
        Case("a large C", [3.0, 0.0, 0.0, 0.0, 3.0], *FIVE, 3.0),
    ],
    hidden=pair_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


def extremes(residual: Array, can_rise: Array, can_fall: Array) -> tuple[int, int]:
    i = np.where(can_rise, residual, -np.inf).argmax()
    return int(i), int(np.where(can_fall, residual, np.inf).argmin())


@violating_pair.mistake("These are the extremes among all rows, even those with no room to move.")
def bounds_ignored(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    residual = y - K @ (alpha * y)
    return int(residual.argmax()), int(residual.argmin())


@violating_pair.mistake(
    "It is beta that has to rise or fall. For class -1, alpha goes the other way."
)
def alpha_for_beta(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    return extremes(y - K @ (alpha * y), alpha < C, alpha > 0)


@violating_pair.mistake("These are positions among the rows that a mask kept, not among all rows.")
def position_within_mask(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    residual = y - K @ (alpha * y)
    can_rise, can_fall = np.where(y > 0, [alpha < C, alpha > 0], [alpha > 0, alpha < C])
    return int(residual[can_rise].argmax()), int(residual[can_fall].argmin())


@violating_pair.mistake("The pair is the wrong way round: the row that should rise comes first.")
def pair_reversed(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    i, j = violating_pair(alpha, y, K, C)
    return j, i


@violating_pair.mistake("The residual's sum runs over beta, so each alpha needs its label.")
def residual_without_labels(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    can_rise, can_fall = np.where(y > 0, [alpha < C, alpha > 0], [alpha > 0, alpha < C])
    return extremes(y - K @ alpha, can_rise, can_fall)


@violating_pair.mistake(
    "This ranks the rows by the slope along alpha. The residual is that along beta."
)
def slope_along_alpha(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    can_rise, can_fall = np.where(y > 0, [alpha < C, alpha > 0], [alpha > 0, alpha < C])
    return extremes(1 - y * (K @ (alpha * y)), can_rise, can_fall)


@violating_pair.mistake(
    "A row that cannot move counts as a residual of 0 here, and that 0 can win. Such rows have to "
    "be out of the running."
)
def masked_by_zero(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    residual = y - K @ (alpha * y)
    can_rise, can_fall = np.where(y > 0, [alpha < C, alpha > 0], [alpha > 0, alpha < C])
    return int((residual * can_rise).argmax()), int((residual * can_fall).argmin())


@violating_pair.mistake(
    "i always comes from class +1 and j from class -1. Any row with room to move that way can be "
    "either."
)
def one_from_each_class(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    return extremes(y - K @ (alpha * y), (y > 0) & (alpha < C), (y < 0) & (alpha < C))


@violating_pair.milestone(
    "the residuals",
    "A row's residual is its label less the sum of αⱼyⱼK[i, j] over j, and the pair is chosen by "
    "them.",
)
def no_residuals(alpha: Array, y: Array, K: Array, C: float) -> Any:
    return y - K @ (alpha * y)


@violating_pair.mistake(
    "i always comes from class +1 and j from class -1, even with no room to move. What counts is "
    "whether a beta can rise or fall."
)
def extremes_of_the_classes(alpha: Array, y: Array, K: Array, C: float) -> tuple[int, int]:
    return extremes(y - K @ (alpha * y), y > 0, y < 0)


def step_case(rng: Rng, title: str, pair: str, wall: str, direction: int, C: float) -> Case:
    """Draw problems until the best step goes in `direction` and ends at the `wall` of i or j."""
    while True:
        kinds = pair + pair.swapcase() + "zFfZ"
        alpha, y, K = feasible_problem(rng, kinds, C, rng.choice([0.1, 1, 10]) / C)
        after = dual.smo_step(alpha, y, K, C, 0, 1)
        at_wall = np.isclose(after[:2], 0) | np.isclose(after[:2], C)
        step = (after[0] - alpha[0]) * y[0]
        if at_wall.tolist() == [wall == "i", wall == "j"] and direction * step > 0.02 * C:
            order = rng.permutation(len(y))
            i, j = np.argsort(order)[:2].tolist()
            return Case(title, alpha[order], y[order], K[order][:, order], C, i, j)


def twins_case(rng: Rng, title: str, kinds: str, i: int, j: int, error: float = 0) -> Case:
    """Make a case in which rows 0 and 1 are one point. A rounding `error` makes η negative."""
    alpha, y, K = feasible_problem(rng, kinds, C := rng.uniform(0.5, 3))
    rows = [0, 0, *range(2, len(y))]
    K = K[rows][:, rows]
    K[0, 1] = K[1, 0] = K[0, 0] * (1 + error)
    return Case(title, alpha, y, K, C, i, j)


def step_cases(rng: Rng) -> Iterator[Case]:
    yield step_case(rng, "the top is within reach", "Ff", "", 1, 1.7)
    yield step_case(rng, "the top is at a negative t", "ff", "", -1, 0.4)
    for title, pair, wall, direction, C in [
        ("i stops at C", "Ff", "i", 1, 0.3),
        ("j stops at C", "Ff", "j", 1, 2.5),
        ("i stops at 0", "fF", "i", 1, 6.0),
        ("j stops at 0", "FF", "j", 1, 0.8),
        ("a negative t, and i stops at C", "ff", "i", -1, 1.3),
        ("a negative t, and j stops at C", "fF", "j", -1, 0.6),
        ("a negative t, and i stops at 0", "Ff", "i", -1, 0.9),
        ("a negative t, and j stops at 0", "Ff", "j", -1, 3.0),
    ]:
        yield step_case(rng, title, pair, wall, direction, C)
    yield twins_case(rng, "one point with both labels", "FfzFf", 0, 1)
    yield twins_case(rng, "one point with both labels, in the other order", "FfZfF", 1, 0)
    yield twins_case(rng, "one point with both labels, after rounding", "FfzFf", 0, 1, 1e-15)
    yield twins_case(rng, "one point twice, with the same label", "FFffZ", 0, 1)
    _, y, K = feasible_problem(rng, "zZzZ", 1.0)
    yield Case("large kernel values, and so a tiny step", np.zeros(4), y, 2e4 * K, 1.0, 1, 2)
    close = 0.002 * K / (K[1, 1] + K[2, 2] - 2 * K[1, 2])
    yield Case("two points that are close, but apart", np.zeros(4), y, close, 3000.0, 1, 2)
    yield Case("the first step, with integer labels", np.zeros(4), y.astype(int), K, 50, 3, 0)


_ETA = "K[i, i] + K[j, j] - 2 * K[i, j]"

smo_step = Exercise(
    reference=dual.smo_step,
    judge=PairStep(),
    needs=["primal_objective", "duality_gap", "violating_pair"],
    public=[
        Case("the worked example", [0.25, 0.25], *PAIR, 2.0, 1, 0),
        Case("the worked example with C = 0.4", [0.25, 0.25], *PAIR, 0.4, 1, 0),
        Case("the pair in the other order", [0.25, 0.25], *PAIR, 2.0, 0, 1),
        Case("two of class -1", [0.3, 0.7, 0.6, 0.2, 0.0], *FIVE, 0.7, 1, 4),
        Case("a negative t that meets a wall", [0.25, 0.25], *PAIR, 0.4, 0, 1),
        Case("j starts at a wall, and leaves it", [0.3, 0.7, 0.6, 0.2, 0.0], *FIVE, 0.7, 3, 1),
        Case("one wall is nearer", [0.3, 0.45, 0.6, 0.35, 0.1], *FIVE, 0.6, 0, 3),
        Case(
            "one point with both labels", [0.2, 0.2], [1, -1], [[2.0, 2.0], [2.0, 2.0]], 1.5, 0, 1
        ),
    ],
    hidden=step_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS
    | {f"max({_ETA}, 1e-12) -> max({_ETA}, 1e-06)": "any tiny floor will do"},
)


def step_parts(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> tuple[float, ...]:
    """Return the slope, the curvature, and the least and greatest t, for the mistakes to misuse."""
    beta, (bottom, top) = alpha * y, dual.signed_bounds(y, C)
    residual = y - K @ beta
    least = max(bottom[i] - beta[i], beta[j] - top[j])
    most = min(top[i] - beta[i], beta[j] - bottom[j])
    return residual[i] - residual[j], max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12), least, most


def moved(alpha: Array, y: Array, i: int, j: int, t: float) -> Array:
    beta = alpha * y.astype(float)
    beta[[i, j]] += t, -t
    return beta * y


@smo_step.mistake("Each multiplier is clipped by itself, which breaks the equality constraint.")
def clipped_separately(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, _, _ = step_parts(alpha, y, K, C, i, j)
    return np.clip(moved(alpha, y, i, j, slope / curvature), 0, C)


@smo_step.mistake("Where the points coincide, W is a straight line, and need not be level.")
def gives_up_when_flat(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    is_flat = K[i, i] + K[j, j] - 2 * K[i, j] < 1e-12
    return alpha.copy() if is_flat else smo_step(alpha, y, K, C, i, j)


@smo_step.mistake("t is never negative here, but the pair may come in either order.")
def only_forwards(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, _, most = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, np.clip(slope / curvature, 0, most))


@smo_step.mistake("This is beta. Turn it back into alpha, which is never negative.")
def beta_returned(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    return smo_step(alpha, y, K, C, i, j) * y


@smo_step.mistake("The step goes only half of the way to the top of the parabola.")
def half_step(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, least, most = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, np.clip(slope / (2 * curvature), least, most))


@smo_step.mistake("The step goes downhill. Check the sign of the slope, and of the curvature.")
def step_downhill(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, least, most = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, np.clip(-slope / curvature, least, most))


@smo_step.mistake(
    "t has an upper limit only. It can be negative, and then the two walls on the other side stop "
    "it."
)
def no_lower_limit(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, _, most = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, min(slope / curvature, most))


@smo_step.mistake(
    "The step always goes to the top of the parabola, even where that leaves the box. It has to "
    "stop at the nearest wall."
)
def never_clipped(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, _, _ = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, slope / curvature)


@smo_step.mistake(
    "The step always runs to a wall, even past the top of the parabola. Stop at the top if that "
    "comes first."
)
def always_to_the_wall(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, _, least, most = step_parts(alpha, y, K, C, i, j)
    return moved(alpha, y, i, j, most if slope > 0 else least)


@smo_step.milestone(
    "the slope of W along the pair's line", "That is the residual of i less that of j."
)
def no_slope(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Any:
    return step_parts(alpha, y, K, C, i, j)[0]


@smo_step.milestone(
    "the top of the parabola", "That is the slope over the curvature K[i, i] + K[j, j] − 2·K[i, j]."
)
def no_top(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Any:
    slope, curvature, _, _ = step_parts(alpha, y, K, C, i, j)
    return slope / curvature if curvature > 1e-6 else None


@smo_step.milestone(
    "the two new alphas",
    "One t moves both betas, in opposite directions, and is first limited by the walls of both "
    "rows.",
)
def no_limited_step(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Any:
    return smo_step(alpha, y, K, C, i, j)[[i, j]]


@smo_step.mistake("Nothing moves when the top lies outside the box. Go as far as the nearest wall.")
def no_move_if_blocked(alpha: Array, y: Array, K: Array, C: float, i: int, j: int) -> Array:
    slope, curvature, least, most = step_parts(alpha, y, K, C, i, j)
    t = slope / curvature
    return moved(alpha, y, i, j, t if least <= t <= most else 0)


class Model:
    """A right answer to `KernelSVM`, in small methods for the mistakes to replace."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float = 1.0,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A: Array, B: Array) -> Array:
        if self.kernel == "poly":
            return kernels.poly_gram(A, B, self.degree, self.gamma, self.coef0)
        return A @ B.T if self.kernel == "linear" else kernels.rbf_gram(A, B, self.gamma)

    def fit(self, X: Array, y: Array) -> Self:
        self.X, self.y, self.K = X, y, self.gram(X, X)
        self.alpha = solve_dual(self.K, y, self.C)
        self.residual = y - self.K @ (self.alpha * y)
        self.is_support = self.alpha > 1e-6
        self.is_free = self.is_support & (self.alpha < self.C - 1e-6)
        return self

    def bias(self) -> float:
        return dual.compute_bias(self.alpha, self.y, self.K, self.C)

    @property
    def support_vectors_(self) -> Array:
        return self.X[self.is_support]

    def decision_function(self, X: Array) -> Array:
        return self.gram(X, self.X) @ (self.alpha * self.y) + self.bias()

    def predict(self, X: Array) -> Array:
        return np.where(self.decision_function(X) > 0, 1, -1)

    def score(self, X: Array, y: Array) -> float:
        return float(np.mean(self.predict(X) == y))


def trained(rng: Rng, positives: int, suits: Callable[[Model], Any], **settings: Any) -> Model:
    """Draw 14 points from two overlapping classes, until the model of them `suits` the case."""
    while True:
        y = rng.permutation(np.where(np.arange(14) < positives, 1, -1))
        X = rng.normal(0.3, 0.7, (14, 2)) + 0.45 * y[:, None]
        if suits(model := Model(**settings).fit(X, y)):
            return model


def is_clear_cut(model: Model) -> bool:
    """Whether there are all three kinds of point, and no solver's tolerance could confuse them."""
    margins, shares = model.y * model.decision_function(model.X), model.alpha / model.C
    return bool(
        model.is_free.any()
        and 0 < model.is_free.sum() < model.is_support.sum() < len(shares)
        and (np.abs(shares[model.is_free] - 0.5) < 0.45).all()
        and (np.abs(margins[~model.is_free] - 1) > 0.04).all()
        and abs(model.bias()) > 0.1
        and abs(model.bias() - model.residual[model.is_support].mean()) > 0.06
    )


def is_slow_to_solve(model: Model) -> bool:
    """Whether plain SMO is still well off after 60 steps, and has arrived after 400."""
    if not is_clear_cut(model):
        return False
    y, K, C = model.y, model.K, model.C
    alpha = np.zeros(len(y))
    for step in range(400):
        if step == 60 and np.ptp(K @ ((alpha - model.alpha) * y)) < 0.08:
            return False
        alpha = dual.smo_step(alpha, y, K, C, *dual.violating_pair(alpha, y, K, C))
    return dual.kkt_violation(alpha, y, K, C) < 1e-4


def has_no_free_vector(model: Model) -> bool:
    """Whether no support vector is free, and the usual stand-ins for b are clearly not optimal."""
    if model.is_free.any():
        return False
    i, j = dual.violating_pair(model.alpha, model.y, model.K, model.C)
    low, high = model.residual[i], model.residual[j]
    stand_ins = 0.0, model.residual[model.is_support].mean(), model.residual.mean()
    return high - low > 0.01 and not any(low - 0.1 < b < high + 0.1 for b in stand_ins)


def precise_svm(tol: float = 1e-9, **settings: Any) -> Any:
    from kernelsvm_ref import KernelSVM  # It loads scikit-learn, which a release can do without.

    return KernelSVM(tol=tol, **settings)


SETTINGS: dict[str, dict[str, Any]] = {
    "the linear kernel": {"kernel": "linear", "C": 1.5, "gamma": 0.3},
    "a quadratic kernel": {"kernel": "poly", "C": 0.8, "gamma": 0.4, "degree": 2, "coef0": 1.7},
    "a cubic kernel": {"kernel": "poly", "C": 2.0, "gamma": 0.2, "coef0": 0.6},
    "the RBF kernel": {"kernel": "rbf", "C": 3.0, "gamma": 0.35},
    "the default settings": {},
}
EXAMPLE = np.array([[1.0], [3.0]]), np.array([-1, 1])
# Each part of the class may call these, and is not charged for their faults.
SOLVER = ["primal_objective", "duality_gap", "violating_pair", "smo_step"]
svm_part = functools.partial(
    Exercise,
    answer="KernelSVM",
    reference=precise_svm,
    needs=SOLVER,
    forbidden="sklearn",
)


def decision_values(
    KernelSVM: Any, X: Array, y: Array, X_new: Array, refit: bool = False, **settings: Any
) -> Array:
    model = KernelSVM(**settings)
    if refit and model.fit(-X[::-1] / 2, y) is not model:
        raise TypeError("fit does not return the model")
    model.fit(X, y)
    return model.decision_function(X_new)


def fit_cases(rng: Rng) -> Iterator[Case]:
    for (title, settings), m in zip(SETTINGS.items(), [5, 14, 3, 6, 4], strict=True):
        model = trained(rng, 6, is_clear_cut, **settings)
        yield Case(title, model.X, model.y, rng.normal(0.3, 0.7, (m, 2)), **settings)
    yield Case("one new point", model.X, model.y.astype(float), rng.normal(0.3, 0.7, (1, 2)))
    yield Case("fitted to other points first", model.X, model.y, model.X[:5], refit=True)
    slow = trained(rng, 7, is_slow_to_solve, kernel="rbf", C=20.0, gamma=0.8)
    yield Case("a longer climb", slow.X, slow.y, slow.X, kernel="rbf", C=20.0, gamma=0.8)
    X, y = np.vstack([model.X, model.X[:1]]), np.append(model.y, -model.y[0])
    if (twice := Model(C=2.0).fit(X, y)).is_free.any():
        yield Case("one point with both labels", X, y, X[:4], C=twice.C)


_VIOLATION = "residual[i] - residual[j]"

svm_fit = svm_part(
    use=decision_values,
    judge=Decisions(),
    public=[
        Case("the two points", *EXAMPLE, np.array([[0.0], [2.5], [4.0]]), kernel="linear", C=2.0),
        *itertools.islice(fit_cases(np.random.default_rng(0)), 4),
        Case("fitted to other points first", *EXAMPLE, EXAMPLE[0], refit=True, kernel="linear"),
    ],
    hidden=fit_cases,
    equivalent={
        "len(y) -> len(X)": "X has a row per label",
        "range(10000) -> range(10001)": "the loop ends long before its cap",
        "range(10000) -> range(9999)": "the loop ends long before its cap",
        f"{_VIOLATION} < 0.0001 -> {_VIOLATION} <= 0.0001": "any tight tolerance will do",
        f"{_VIOLATION} < 0.0001 -> {_VIOLATION} < 0.0": "any tight tolerance will do",
        "alpha > 1e-06 -> alpha >= 1e-06": "no alpha is on the threshold",
        "alpha > 1e-06 -> alpha > 0.0": "SMO leaves the other alphas at 0 exactly",
        "alpha * y -> alpha / y (again)": "dividing by ±1 is multiplying by it",
    }
    | LABELS_ARE_SIGNS,
)


@svm_fit.mistake("The bias is missing from the decision values.")
class BiasLeftOut(Model):
    def bias(self) -> float:
        return 0.0


@svm_fit.mistake("The bias has the wrong sign. It is a residual: y less the sum.")
class BiasNegated(Model):
    def bias(self) -> float:
        return -super().bias()


@svm_fit.mistake(
    "b is averaged over all support vectors, but those at C need not be on the margin."
)
class BiasFromAllSupportVectors(Model):
    def bias(self) -> float:
        return self.residual[self.is_support].mean()


@svm_fit.mistake("gamma is missing from the polynomial kernel.")
class PolynomialWithoutGamma(Model):
    def gram(self, A: Array, B: Array) -> Array:
        return (
            (A @ B.T + self.coef0) ** self.degree if self.kernel == "poly" else super().gram(A, B)
        )


@svm_fit.mistake("The distance in the RBF kernel's exponent has to be squared.")
class DistanceNotSquared(Model):
    def gram(self, A: Array, B: Array) -> Array:
        distances = np.sqrt(kernels.squared_distances(A, B))
        return np.exp(-self.gamma * distances) if self.kernel == "rbf" else super().gram(A, B)


@svm_fit.mistake("In decision_function, each alpha has to carry its own point's label.")
class VotesWithoutLabels(Model):
    def decision_function(self, X: Array) -> Array:
        return self.gram(X, self.X) @ self.alpha + self.bias()


@svm_fit.mistake("fit has to end by returning the model, so that calls can be chained.")
class FitReturnsNothing(Model):
    def fit(self, X: Array, y: Array) -> Any:
        super().fit(X, y)


@svm_fit.mistake(
    "f is a plane in the input space, whatever the kernel. decision_function has to use the "
    "kernel too, between the new points and the training points."
)
class PlaneInInputSpace(Model):
    def decision_function(self, X: Array) -> Array:
        return X @ self.X.T @ (self.alpha * self.y) + self.bias()


@svm_fit.milestone(
    "the Gram matrix of the training points for the kernel that is asked for",
    "Check each kernel's formula, and that it uses the model's own settings.",
)
def no_gram_matrix(X: Array, y: Array, _: Array, refit: bool = False, **settings: Any) -> Any:
    return Model(**settings).gram(X, X) if settings.get("kernel") != "linear" else None


def bias_cases(rng: Rng) -> Iterator[Case]:
    """Here and for the support vectors the kernel is linear, so that a wrong kernel costs once."""
    for title, positives, settings in [
        ("few points of class +1", 4, {"kernel": "linear", "C": 0.05}),
        ("few points of class -1", 10, {"kernel": "linear", "C": 0.08}),
        ("a smaller C", 5, {"kernel": "linear", "C": 0.03}),
    ]:
        model = trained(rng, positives, has_no_free_vector, **settings)
        yield Case(title, model.X, model.y, model.X, **settings)


svm_bias = svm_part(
    use=decision_values,
    judge=Decisions(any_optimal_bias=True),
    needs=[*SOLVER, "svm_fit"],
    public=[
        Case("the two points with C = 0.25", *EXAMPLE, EXAMPLE[0], kernel="linear", C=0.25),
        next(bias_cases(np.random.default_rng(0))),
    ],
    hidden=bias_cases,
)


@svm_bias.mistake("b is a mean over the free support vectors, and here there are none.")
class MeanOfNothing(Model):
    def bias(self) -> float:
        return super().bias() if self.is_free.any() else np.nan


@svm_bias.mistake("With no free support vector b comes out 0, which need not be between the ends.")
class ZeroWithoutFreeVectors(Model):
    def bias(self) -> float:
        return super().bias() if self.is_free.any() else 0.0


@svm_bias.mistake("The mean over the bounded support vectors need not lie between the two ends.")
class MeanOverBoundedVectors(Model):
    def bias(self) -> float:
        return super().bias() if self.is_free.any() else self.residual[self.is_support].mean()


def support_vectors(KernelSVM: Any, X: Array, y: Array, **settings: Any) -> Array:
    model = KernelSVM(**settings)
    model.fit(X, y)
    return model.support_vectors_


def support_cases(rng: Rng) -> Iterator[Case]:
    for title, C, unit in [("a small C", 0.4, 1), ("a large C", 3.0, 1), ("small alphas", 1.0, 40)]:
        model = trained(rng, 8, is_clear_cut, kernel="linear", C=C)
        yield Case(title, unit * model.X, model.y, kernel="linear", C=C / unit**2)


svm_support = svm_part(
    use=support_vectors,
    judge=SomeRows(),
    needs=[*SOLVER, "svm_fit", "svm_bias"],
    public=[next(support_cases(np.random.default_rng(0)))],
    hidden=support_cases,
)


@svm_support.mistake("These are all the training points, even those whose alpha is 0.")
class EveryRowKept(Model):
    @property
    def support_vectors_(self) -> Array:
        return self.X


@svm_support.mistake("These are the free support vectors. Those at C are support vectors too.")
class OnlyFreeVectorsKept(Model):
    @property
    def support_vectors_(self) -> Array:
        return self.X[self.is_free]


@svm_support.mistake("The support vectors of class -1 are missing. Their beta is below 0.")
class OnlyPositiveVectorsKept(Model):
    @property
    def support_vectors_(self) -> Array:
        return self.X[self.is_support & (self.y > 0)]


@svm_support.mistake("These are the numbers of rows. support_vectors_ holds the rows themselves.")
class RowNumbersKept(Model):
    @property
    def support_vectors_(self) -> Array:
        return np.flatnonzero(self.is_support)


def predictions(
    KernelSVM: Any, X: Array, y: Array, X_new: Array, y_new: Array, tied: Array, **settings: Any
) -> dict[str, Any]:
    model = KernelSVM(**settings)
    model.fit(X, y)
    return {
        "predict(X_new)": np.ravel(model.predict(X_new)).tolist(),
        "score(X_new, y_new)": np.asarray(model.score(X_new, y_new), dtype=float).item(),
        "predict(tied) is -1 or +1": bool(np.isin(model.predict(tied), [-1, 1]).all()),
    }


def prediction_cases(rng: Rng) -> Iterator[Case]:
    for (title, settings), m in zip(SETTINGS.items(), [7, 9, 11, 13, 6], strict=True):
        model = trained(rng, 7, is_clear_cut, **settings)
        points = rng.normal(0.3, 0.9, (300, 2))
        f = model.decision_function(points)
        # Two of the points are near the boundary, one on each side of it.
        near = [np.abs(f - 0.2).argmin(), np.abs(f + 0.2).argmin()]
        X_new = np.vstack([points[near], points[np.abs(f) > 0.1][: m - 2]])
        y_new = model.predict(X_new) * np.where(np.arange(m) < 2, -1, 1)
        yield Case(title, model.X, model.y, X_new, y_new, X_new[:1], **settings)
    X, y = np.array([[-2.0], [2.0]]), np.array([-1, 1])
    X_new, y_new = np.array([[-5.0], [1.0], [3.0]]), np.array([-1, -1, 1])
    yield Case("a point on the boundary", X, y, X_new, y_new, np.zeros((1, 1)), kernel="linear")


svm_predict = svm_part(
    use=predictions,
    judge=Exact(),
    needs=[*SOLVER, "svm_fit"],
    public=[
        Case(
            "the two points, whose boundary is at 2",
            *EXAMPLE,
            np.array([[0.0], [2.5], [4.0]]),
            np.array([-1, -1, 1]),
            np.array([[2.0]]),
            kernel="linear",
            C=2.0,
        )
    ],
    hidden=prediction_cases,
    equivalent={
        "self.decision_function(X) > 0 -> self.decision_function(X) >= 0": "either label will do"
    },
)


@svm_predict.mistake("Where f is exactly 0, predict gives 0, which is not a class.")
class SignAsLabel(Model):
    def predict(self, X: Array) -> Array:
        return np.sign(self.decision_function(X).round(12))


@svm_predict.mistake("predict gives 0 for the other class. The labels are -1 and +1.")
class ZeroOrOne(Model):
    def predict(self, X: Array) -> Array:
        return np.where(self.decision_function(X) > 0, 1, 0)


@svm_predict.mistake("score gives the number of rows that are right. It should give their share.")
class ScoreCountsRows(Model):
    def score(self, X: Array, y: Array) -> float:
        return float(np.sum(self.predict(X) == y))


@svm_predict.mistake("score divides by the number of training rows, not of the rows it is given.")
class ScoreOverTrainingRows(Model):
    def score(self, X: Array, y: Array) -> float:
        return float(np.sum(self.predict(X) == y) / len(self.y))


@svm_predict.mistake("score is always 0. It has to compare y with predicted labels, not with f.")
class ScoreOfDecisionValues(Model):
    def score(self, X: Array, y: Array) -> float:
        return 0.0


class LeastSquaresModel:
    """A quick two-class model that `one_vs_rest` is tried with."""

    def fit(self, X: Array, y: Array) -> "LeastSquaresModel":
        if set(np.ravel(y).tolist()) != {-1, 1}:
            raise ValueError("fit wants the labels -1 and +1, with both present")
        design = np.column_stack([X, np.ones(len(X))])
        self.weights = np.linalg.lstsq(design, np.ravel(y).astype(float))[0]
        return self

    def decision_function(self, X: Array) -> Array:
        return np.asarray(X) @ self.weights[:-1] + self.weights[-1]

    def predict(self, X: Array) -> Array:
        return np.where(self.decision_function(X) > 0, 1, -1)


def labels_given(one_vs_rest: Any, X: Array, y: list[Any], X_new: Array) -> Any:
    classify = one_vs_rest(LeastSquaresModel, X, np.array(y))
    labels = classify(X_new)
    return np.ravel(labels).tolist() if np.ndim(labels) else labels


def class_cases(rng: Rng) -> Iterator[Case]:
    labellings: list[tuple[str, list[Any], int]] = [
        ("classes 0, 1 and 2", [0, 1, 2], 30),
        ("labels with gaps", [7, -3, 12, 4], 25),
        ("words as labels", ["owl", "bee", "newt", "ox", "gnu"], 20),
        ("only two classes", [5, 2], 8),
        ("the labels -1 and +1", [1, -1], 6),
        ("one new point", [30, 10, 20], 1),
    ]
    for title, classes, m in labellings:
        kinds = np.tile(np.arange(len(classes)), 4)
        angles = 2 * np.pi * kinds / len(classes)
        X = np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.3, (len(kinds), 2))
        yield Case(title, X, [classes[kind] for kind in kinds], rng.normal(0, 0.8, (m, 2)))


one_vs_rest = Exercise(
    reference=multiclass.one_vs_rest,
    use=labels_given,
    judge=Exact(),
    public=[
        Case(
            "three animals",
            np.array([[0.0, 2.0], [2.0, 0.0], [-2.0, -1.0], [0.5, 2.5]]),
            ["fox", "dog", "cat", "fox"],
            np.array([[0.0, 3.0], [0.3, 0.3], [-3.0, -1.0], [4.0, 0.0]]),
        ),
        Case(
            "three numbers",
            np.array([[0.0, 2.0], [2.0, 0.0], [-2.0, -1.0]]),
            [8, 3, 5],
            np.array([[0.0, 0.6], [-1.0, -2.0], [3.0, 1.0]]),
        ),
    ],
    hidden=class_cases,
    forbidden="sklearn",
)

Classifier = Callable[[Array], Array]


@one_vs_rest.mistake("These are positions in the list of classes. Return the labels themselves.")
def position_for_label(make_model: Any, X: Array, y: Array) -> Classifier:
    models = [make_model().fit(X, np.where(y == label, 1, -1)) for label in np.unique(y)]
    return lambda points: np.argmax([model.decision_function(points) for model in models], axis=0)


@one_vs_rest.mistake("The models' labels are compared, and they often tie. Use decision values.")
def labels_compared(make_model: Any, X: Array, y: Array) -> Classifier:
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == label, 1, -1)) for label in classes]
    return lambda points: classes[np.argmax([model.predict(points) for model in models], axis=0)]


@one_vs_rest.mistake("Every point gets the first class, as if all classes shared one model.")
def one_model_shared(make_model: Any, X: Array, y: Array) -> Classifier:
    classes, shared = np.unique(y), make_model()
    models = [shared.fit(X, np.where(y == label, 1, -1)) for label in classes]
    return lambda points: classes[np.argmax([m.decision_function(points) for m in models], axis=0)]


@one_vs_rest.mistake("Each point gets the class that is least sure of it.")
def least_sure_class(make_model: Any, X: Array, y: Array) -> Classifier:
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == label, 1, -1)) for label in classes]
    return lambda points: classes[np.argmin([m.decision_function(points) for m in models], axis=0)]
