"""05_dual_svm: the dual's objective and gradient, projected ascent, the bias and the scores."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.exercise import Case, Exercise
from kernel_course.judges.dual import Optimum
from kernelsvm_ref import dual
from kernelsvm_ref.dual import project

Array = np.ndarray
Rng = np.random.Generator
Fit = tuple[Array, float]

PAIR = [-1.0, 1.0], [[1.0, 3.0], [3.0, 9.0]]
TRIPLE = [1, -1, -1], [[1.0, 0.5, 0.25], [0.5, 2.0, -0.5], [0.25, -0.5, 1.5]]
_POINTS = np.array([[1.0, 0.5], [-0.5, 1.5], [2.0, -1.0], [0.3, 0.2]])
FOUR = [1.0, -1.0, -1.0, 1.0], _POINTS @ _POINTS.T + 0.37
LABELS_ARE_SIGNS = {"alpha * y -> alpha / y": "dividing by ±1 is multiplying by it"}


class Problem(NamedTuple):
    alpha: Array
    y: Array
    K: Array
    C: float


def random_problems(rng: Rng) -> Iterator[tuple[str, Problem]]:
    """Problems with an alpha that is neither feasible nor optimal."""
    for title, n, d, size, C in [
        ("three points", 3, 4, 1.0, 0.7),
        ("a singular K", 6, 2, 1.0, 2.5),
        ("small kernel values", 5, 6, 0.02, 30.0),
        ("large kernel values", 4, 3, 50.0, 0.2),
        ("integer labels", 7, 9, 1.0, 1.6),
    ]:
        X = rng.normal(0.4, 1.0, size=(n, d))
        y = np.array([1, -1, 1, *rng.choice([-1, 1], n - 3)]) * (-1) ** n
        alpha = C * rng.uniform(0.1, 0.9, n)
        alpha[3:5] = [C, 0.0][: n - 3]
        labels = y if title == "integer labels" else y.astype(float)
        yield title, Problem(alpha, labels, size * (X @ X.T) / d, C)


def solved_problem(
    rng: Rng, kinds: str, C: float, free_share: tuple[float, float] = (0.42, 0.58)
) -> Problem:
    """Choose the optimum first, then a well-conditioned K for which it is the optimum.

    `kinds` has a letter per point: Free, Bounded or Zero, in capitals for the label +1.
    The free alphas are drawn from the range `free_share` of C.
    """
    n, kind = len(kinds), np.array(list(kinds.lower()))
    y = np.array([1.0 if letter.isupper() else -1.0 for letter in kinds])
    free, bounded = kind == "f", kind == "b"
    # Rounded to three places, this C moves up, and a bounded alpha leaves the box.
    C = round(C * rng.uniform(1.0, 1.2), 3) + 0.0007
    alpha = C * np.select([free, bounded], [rng.uniform(*free_share, n), 1.0])
    alpha[free] -= y[free] * (alpha @ y) / free.sum()
    margins = np.select([free, bounded], [1.0, rng.uniform(0.4, 0.7, n)], rng.uniform(1.2, 1.4, n))
    b = rng.choice([-1, 1]) * rng.uniform(0.15, 0.35)

    # The BFGS update turns any positive definite matrix into one that maps beta to these scores.
    beta, scores = alpha * y, y * margins - b
    rotation = np.linalg.qr(rng.normal(size=(n, n))).Q
    K = (rotation * rng.uniform(1.5, 2.5, n)) @ rotation.T * (scores @ beta) / (beta @ beta)
    K += np.outer(scores, scores) / (scores @ beta) - np.outer(K @ beta, K @ beta) / (
        beta @ K @ beta
    )
    return Problem(alpha, y, (K + K.T) / 2, C)


def anywhere_cases(rng: Rng) -> Iterator[Case]:
    for title, (alpha, y, K, _) in random_problems(rng):
        yield Case(title, alpha, y, K)
    optimum, y, K, _ = solved_problem(rng, "bFzFfZ", 0.6)
    yield Case("at an optimum", optimum, y, K)
    yield Case("far past the top of the hill", 6 * optimum, y, K)
    yield Case("some alphas below zero", optimum - rng.uniform(0.1, 0.2), y, K)


ANYWHERE = [
    Case("the worked example", [0.25, 0.25], *PAIR),
    Case("three points, not feasible", [0.37, 1.13, 0.29], *TRIPLE),
    Case("three points, feasible", [0.843, 0.526, 0.317], *TRIPLE),
    Case("four points", [0.21, 0.77, 0.43, 0.59], *FOUR),
]

dual_objective = Exercise(
    reference=dual.dual_objective,
    public=ANYWHERE,
    hidden=anywhere_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@dual_objective.mistake("The double sum counts in full here. Look at the factor in front of it.")
def half_lost(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() - (alpha * y) @ K @ (alpha * y)


@dual_objective.mistake(
    "The labels have no effect on your result. "
    "Pairs from opposite classes have to count negatively."
)
def objective_without_labels(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() - 0.5 * alpha @ K @ alpha


@dual_objective.mistake("This is -W, which a minimiser would use. We maximise W itself.")
def objective_negated(alpha: Array, y: Array, K: Array) -> float:
    return 0.5 * (alpha * y) @ K @ (alpha * y) - alpha.sum()


@dual_objective.mistake("The double sum is added here. It is a cost, so it has to lower W.")
def double_sum_added(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() + 0.5 * (alpha * y) @ K @ (alpha * y)


@dual_objective.mistake("Each alpha is multiplied by itself. The sum needs every pair i, j.")
def alpha_times_itself(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() - 0.5 * np.sum(alpha * alpha * np.outer(y, y) * K)


@dual_objective.mistake("A dot product of alpha with itself is one number, not one per pair i, j.")
def dot_for_outer_product(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() - 0.5 * np.sum(np.dot(alpha, alpha) * np.outer(y, y) * K)


@dual_objective.mistake("Both alpha and y meet only themselves, so no pair i, j is ever formed.")
def no_pairs_formed(alpha: Array, y: Array, K: Array) -> float:
    return alpha.sum() - 0.5 * np.sum(alpha * alpha * y * y * K)


@dual_objective.mistake("The first sum is over the alphas alone. Labels enter only the second.")
def labels_in_first_sum(alpha: Array, y: Array, K: Array) -> float:
    return alpha @ y - 0.5 * (alpha * y) @ K @ (alpha * y)


@dual_objective.milestone(
    "the double sum of αᵢαⱼyᵢyⱼK[i, j] over all pairs i, j",
    "K comes in it once, between two copies of alpha times y.",
)
def no_double_sum(alpha: Array, y: Array, K: Array) -> Iterator[Any]:
    total = (alpha * y) @ K @ (alpha * y)
    yield from (total, total / 2, alpha.sum() - total / 2)


@dual_objective.milestone("the sum of the alphas less half of the double sum")
def no_difference(alpha: Array, y: Array, K: Array) -> Any:
    return dual_objective(alpha, y, K)


dual_gradient = Exercise(
    reference=dual.dual_gradient,
    needs=["dual_objective"],
    public=ANYWHERE,
    hidden=anywhere_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@dual_gradient.mistake(
    "The labels are missing, or they cancel: `y * K @ v` means `(y * K) @ v`. "
    "Point j's label belongs inside the sum, and point i's outside it."
)
def gradient_without_labels(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - K @ alpha


@dual_gradient.mistake("The sum is right, but point i's own label has to multiply it.")
def outer_label_lost(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - K @ (alpha * y)


@dual_gradient.mistake("Inside the sum, each alpha has to carry its own point's label.")
def inner_label_lost(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - y * (K @ alpha)


@dual_gradient.mistake("This points downhill: it is the gradient of -W.")
def gradient_negated(alpha: Array, y: Array, K: Array) -> Array:
    return y * (K @ (alpha * y)) - 1


@dual_gradient.mistake("Each alpha appears twice in the double sum, which cancels the half.")
def half_kept(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - 0.5 * y * (K @ (alpha * y))


@dual_gradient.mistake("The first sum of W, over the alphas alone, has a derivative too.")
def one_lost(alpha: Array, y: Array, K: Array) -> Array:
    return -y * (K @ (alpha * y))


@dual_gradient.mistake("A column times a flat array broadcasts to a square. Keep both flat.")
def column_broadcast(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - y * (K @ (alpha.reshape(-1, 1) * y))


@dual_gradient.mistake("The sums form a column, and times the flat labels that becomes a square.")
def column_of_sums_broadcast(alpha: Array, y: Array, K: Array) -> Array:
    return 1 - y * (K @ (alpha * y).reshape(-1, 1))


@dual_gradient.milestone(
    "the sum of αⱼyⱼK[i, j] over all j, for each point i", "The gradient is built from those sums."
)
def no_sums(alpha: Array, y: Array, K: Array) -> Iterator[Any]:
    yield from (K @ (alpha * y), dual_gradient(alpha, y, K))


@dual_gradient.milestone("1 less each point's label times its sum")
def no_slopes(alpha: Array, y: Array, K: Array) -> Any:
    return dual_gradient(alpha, y, K)


def step_cases(rng: Rng) -> Iterator[Case]:
    for title, (alpha, y, K, C) in random_problems(rng):
        lr = rng.uniform(0.3, 0.9) / np.linalg.norm(K, 2)
        start = np.zeros(len(y)) if len(y) == 3 else project(alpha, y, C)
        yield Case(title, start, y, K, lr, C)
    # Near an optimum, the step pushes points through both walls of the box.
    for kinds, size in [("bFzFfZ", 0.4), ("ZfBfFz", 3.0)]:
        optimum, y, K, C = solved_problem(rng, kinds, size)
        lr = rng.uniform(0.6, 0.9) / np.linalg.norm(K, 2)
        yield Case("a step that leaves the box", 0.98 * optimum, y, K, lr, C)
    yield Case("a step that breaks only the bound C", np.zeros(len(y)), y, K, 1.3 * C, C)


dual_step = Exercise(
    reference=dual.dual_step,
    needs=["dual_objective", "dual_gradient"],
    public=[
        Case("the worked example", [0.25, 0.25], *PAIR, 0.1, 2.0),
        Case("a step past C", [0.55, 0.15, 0.4], *TRIPLE, 0.37, 0.6),
        Case("a step below zero", [1.3, 1.2, 0.1], *TRIPLE, 2.1, 1.5),
    ],
    hidden=step_cases,
    forbidden="sklearn",
)


@dual_step.mistake("This step goes downhill. The dual is maximised.")
def descent(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return project(alpha - lr * dual_gradient(alpha, y, K), y, C)


@dual_step.mistake("The step can leave the feasible set, and nothing brings it back.")
def not_projected(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return alpha + lr * dual_gradient(alpha, y, K)


@dual_step.mistake("Clipping keeps the box constraint, but not the equality constraint.")
def clip_only(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C)


@dual_step.mistake("Clip, shift, clip is not the projection: the last clip undoes the shift.")
def clip_shift_clip(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    clipped = np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C)
    return np.clip(clipped - np.mean(clipped * y) * y, 0, C)


@dual_step.mistake("Clipping before the projection changes which feasible point is the nearest.")
def clipped_before_projecting(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return project(np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C), y, C)


@dual_step.mistake("The equality constraint holds, but nothing keeps alpha below C.")
def no_upper_bound(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return project(alpha + lr * dual_gradient(alpha, y, K), y, 1e6)


@dual_step.mistake("Only negative values are repaired. C and the equality constraint matter too.")
def floor_only(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return np.maximum(alpha + lr * dual_gradient(alpha, y, K), 0)


@dual_step.mistake("The whole gradient is added. The learning rate sets the length of the step.")
def lr_ignored(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return project(alpha + dual_gradient(alpha, y, K), y, C)


@dual_step.mistake("Later coordinates see earlier ones already moved. All use the same gradient.")
def coordinates_in_turn(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    moved = alpha.copy()
    for i in range(len(y)):
        moved[i] += lr * dual_gradient(moved, y, K)[i]
    return project(moved, y, C)


@dual_step.mistake(
    "The gradient is projected here. It is the new point, after the step, that has to be brought "
    "back to the feasible set."
)
def gradient_projected(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return alpha + lr * project(dual_gradient(alpha, y, K), y, C)


@dual_step.mistake(
    "The step is projected before it is added. It is the new point, after the step, that has to "
    "be brought back to the feasible set."
)
def step_projected(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Array:
    return alpha + project(lr * dual_gradient(alpha, y, K), y, C)


@dual_step.milestone(
    "the gradient at the given alpha", "All coordinates move together, along that one gradient."
)
def no_gradient(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Iterator[Any]:
    yield from (dual_gradient(alpha, y, K), lr * dual_gradient(alpha, y, K))


@dual_step.milestone("alpha plus lr times the gradient", "All coordinates move at once.")
def no_moved_point(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Any:
    return alpha + lr * dual_gradient(alpha, y, K)


@dual_step.milestone(
    "the feasible point that is nearest to that", "`project` finds it, given y and C."
)
def no_projection(alpha: Array, y: Array, K: Array, lr: float, C: float) -> Any:
    return dual_step(alpha, y, K, lr, C)


def bias_cases(rng: Rng) -> Iterator[Case]:
    for title, kinds, C in [
        ("a bounded point comes first", "bFzFfZ", 0.6),
        ("a bounded point comes last", "zfZFfzB", 2.5),
        ("bounded points in both classes", "BbzFBfbZ", 0.1),
        ("only class +1 has free points", "ZFzbF", 8.0),
        ("only class -1 has free points", "BfzbZfB", 0.4),
        ("no point is bounded", "zFfZfFz", 40.0),
    ]:
        yield Case(title, *solved_problem(rng, kinds, C))
    alpha, y, K, C = solved_problem(rng, "ZfFzf", 0.8)
    yield Case("C is far above every alpha", alpha, y, K, 25 * C)


def edge_bias_cases(rng: Rng) -> Iterator[Case]:
    """These are public, since another hidden case would move the part marks already given."""
    yield Case("most alphas are 0", *solved_problem(rng, "ZZfZFZ", 1.5))
    yield Case("the free alphas are near C", *solved_problem(rng, "bFzfB", 3.0, (0.97, 0.98)))
    yield Case("the free alphas are near 0", *solved_problem(rng, "BfZFb", 6.0, (0.01, 0.02)))
    yield Case("a free point comes first", *solved_problem(rng, "FzbfB", 0.9))


_ON_A_LINE = np.array([5.0, 2.5, 3.0, 1.0, 2.75])
_FAR = np.array([4.0, 1.0, 2.0, 5.0, 6.0])

compute_bias = Exercise(
    reference=dual.compute_bias,
    needs=["dual_objective", "dual_gradient", "decision_function"],
    public=[
        Case("the worked example", [0.5, 0.5], *PAIR, 2.0),
        Case("points at 1 and 4", [2 / 9, 2 / 9], [-1, 1], [[1.0, 4.0], [4.0, 16.0]], 3.0),
        Case(
            "alphas at 0, inside and at C",
            [0.0, 0.8, 0.4, 0.4, 0.8],
            [1.0, -1.0, 1.0, -1.0, 1.0],
            np.outer(_ON_A_LINE, _ON_A_LINE),
            0.8,
        ),
        Case("most alphas are 0", [0, 2.0, 2.0, 0, 0], [1, -1, 1, 1, 1], np.outer(_FAR, _FAR), 5.0),
        *edge_bias_cases(np.random.default_rng(0)),
    ],
    hidden=bias_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@compute_bias.mistake("Support vectors at C are counted too, but they need not lie on the margin.")
def all_support_vectors(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean((y - K @ (alpha * y))[alpha > 1e-5])


@compute_bias.mistake("This averages over all points, but only the free ones lie on the margin.")
def all_points(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean(y - K @ (alpha * y))


@compute_bias.mistake(
    "Points with alpha = 0 are counted too, and they can lie far from the margin."
)
def zeros_counted_as_free(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean((y - K @ (alpha * y))[alpha < C])


@compute_bias.mistake("The sign is reversed: b is what takes a free point's sum to its label.")
def bias_negated(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean((K @ (alpha * y) - y)[(alpha > 0) & (alpha < C)])


@compute_bias.mistake("This always uses point 0, which need not be a free support vector.")
def always_point_zero(alpha: Array, y: Array, K: Array, C: float) -> float:
    return y[0] - K[0] @ (alpha * y)


@compute_bias.mistake(
    "The point that you use can have its alpha at C. Only a free one is sure to lie on the margin."
)
def first_support_vector(alpha: Array, y: Array, K: Array, C: float) -> float:
    return (y - K @ (alpha * y))[alpha > 1e-5][0]


@compute_bias.mistake("Only point i has to be free. The sum over j includes the points at C.")
def free_mask_in_inner_sum(alpha: Array, y: Array, K: Array, C: float) -> float:
    free = (alpha > 0) & (alpha < C)
    return np.mean(y[free] - K[free][:, free] @ (alpha * y)[free])


@compute_bias.mistake("Inside the sum, each alpha has to carry its own point's label.")
def bias_without_labels(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean((y - K @ alpha)[(alpha > 0) & (alpha < C)])


@compute_bias.mistake("This takes every free point to be in class +1. Labels come in any order.")
def label_assumed(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.mean((1 - K @ (alpha * y))[(alpha > 0) & (alpha < C)])


@compute_bias.mistake(
    "This uses the point with the largest alpha, which can be at C. Only a free one is sure to "
    "lie on the margin."
)
def largest_alpha(alpha: Array, y: Array, K: Array, C: float) -> float:
    return (y - K @ (alpha * y))[alpha.argmax()]


@compute_bias.mistake(
    "The free points' total is divided by the number of all points. Divide by the number of free "
    "ones."
)
def total_over_all_points(alpha: Array, y: Array, K: Array, C: float) -> float:
    return np.sum((y - K @ (alpha * y))[(alpha > 0) & (alpha < C)]) / len(y)


@compute_bias.milestone(
    "a free point's label less its sum of αⱼyⱼK[i, j] over all j",
    "That is b, since the points with 0 < alpha < C lie on the margin. Other points do not fix it.",
)
def no_free_residual(alpha: Array, y: Array, K: Array, C: float) -> Any:
    return compute_bias(alpha, y, K, C)


@compute_bias.mistake(
    "This puts the boundary halfway between the classes' mean scores. b is fixed by the free "
    "support vectors alone, which lie on the margin."
)
def between_the_class_means(alpha: Array, y: Array, K: Array, C: float) -> float:
    sums = K @ (alpha * y)
    return -(sums[y > 0].mean() + sums[y < 0].mean()) / 2


@compute_bias.mistake(
    "This puts the boundary halfway between the classes' extreme scores, which suits only a hard "
    "margin. Use the points with 0 < alpha < C."
)
def between_the_nearest_scores(alpha: Array, y: Array, K: Array, C: float) -> float:
    sums = K @ (alpha * y)
    return -(sums[y > 0].min() + sums[y < 0].max()) / 2


def scoring_cases(rng: Rng) -> Iterator[Case]:
    for (title, (alpha, y, K, _)), m in zip(random_problems(rng), [5, 2, 5, 1, 3], strict=True):
        K_new = rng.normal(0.3, 1.0, size=(m, len(y))) @ K
        yield Case(f"{title}, {m} to score", K_new, alpha, y, (-1) ** m * rng.uniform(0.2, 2.0))
    alpha, y, K, _ = solved_problem(rng, "bFzFfZ", 0.6)
    yield Case("a feasible alpha", K[:4], alpha, y, rng.uniform(0.4, 0.9))
    yield Case("small alphas, and an integer for b", 300 * K[:3], alpha / 200, y, -2)


decision_function = Exercise(
    reference=dual.decision_function,
    public=[
        Case("the worked example", [[4.0, 12.0]], [0.5, 0.5], [-1.0, 1.0], -2.0),
        Case("two new points", [[0.9, 0.21], [-0.33, 0.7]], [0.37, 0.37], [1, -1], 0.25),
        Case("three new points", [[1.0, 2.0], [0.5, 3.0], [4.0, 1.0]], [0.2, 0.7], [1, -1], 0.4),
    ],
    hidden=scoring_cases,
    forbidden="sklearn",
    equivalent=LABELS_ARE_SIGNS,
)


@decision_function.mistake("The bias is missing from the scores.")
def bias_lost(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return K_new @ (alpha * y)


@decision_function.mistake("The bias is subtracted. Some books do that, but our f adds it.")
def bias_subtracted(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return K_new @ (alpha * y) - b


@decision_function.mistake("The bias is inside the sum, so it is added once per training point.")
def bias_in_sum(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return np.sum(K_new * alpha * y + b, axis=1)


@decision_function.mistake("The labels are missing, so every training point votes for class +1.")
def scores_without_labels(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return K_new @ alpha + b


@decision_function.mistake(
    "The sizes of the alphas have no effect on your result. "
    "Each vote has to be weighted by its alpha."
)
def scores_without_alpha(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return K_new @ y + b


@decision_function.mistake("These are predicted classes. Return the scores, not their signs.")
def signs_returned(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return np.sign(K_new @ (alpha * y) + b)


@decision_function.mistake("This sums over the rows, but the training points are the columns.")
def summed_over_new_points(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return (alpha * y) @ K_new + b


@decision_function.mistake(
    "The votes are divided by the total of the alphas, as in a weighted average. f is their plain "
    "sum."
)
def votes_averaged_by_alpha(K_new: Array, alpha: Array, y: Array, b: float) -> Array:
    return K_new @ (alpha * y) / alpha.sum() + b


@decision_function.milestone(
    "the plain sum of αⱼyⱼK_new[i, j] over the training points j, for each new point i"
)
def no_votes(K_new: Array, alpha: Array, y: Array, b: float) -> Iterator[Any]:
    yield from (K_new @ (alpha * y), decision_function(K_new, alpha, y, b))


@decision_function.milestone("each of those sums with b added once")
def no_scores(K_new: Array, alpha: Array, y: Array, b: float) -> Any:
    return decision_function(K_new, alpha, y, b)


def fit_case(rng: Rng, title: str, kinds: str, size: float, pace: float) -> Case:
    _, y, K, C = solved_problem(rng, kinds, size)
    lowest, highest = np.linalg.eigvalsh(K)[[0, -1]]
    lr = pace / highest
    # From any start, a step shrinks the distance to the optimum by 1 - lr * lowest or better.
    return Case(title, K, y, C, lr, math.ceil(math.log(2e-4) / math.log(1 - lr * lowest)))


def fit_cases(rng: Rng) -> Iterator[Case]:
    yield fit_case(rng, "a small C", "bFzFf", 0.1, 1.0)
    yield fit_case(rng, "a large C", "ZfBfF", 8.0, 1.0)
    yield fit_case(rng, "bounded points in both classes", "BbFzfZ", 0.5, 1.0)
    yield fit_case(rng, "a cautious learning rate", "FfFf", 2.5, 0.3)


fit_dual = Exercise(
    reference=dual.fit_dual,
    judge=Optimum(),
    needs=["dual_objective", "dual_gradient", "dual_step", "compute_bias", "decision_function"],
    public=[
        Case("the worked example", PAIR[1], PAIR[0], 2.0, 0.1, 45),
        Case("one alpha ends at C", TRIPLE[1], TRIPLE[0], 0.6667, 0.4, 20),
        fit_case(np.random.default_rng(0), "most alphas are 0", "ZZfZFZ", 1.5, 1.0),
    ],
    hidden=fit_cases,
    forbidden="sklearn",
    equivalent={
        "np.zeros -> np.ones": "the first step projects it, and every start leads to the optimum",
        "len(y) -> len(K)": "K has a row per label",
        "old, alpha = (alpha, np.ravel(dual_step(alpha, y, K, 2 * lr, C)))": "it still converges",
    },
)


@fit_dual.mistake("alpha is still at its start, all zeros, after the last step.")
def steps_discarded(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    dual_step(alpha, y, K, lr, C)
    return alpha, np.mean((y - K @ (alpha * y))[(alpha > 0) & (alpha < C)])


@fit_dual.mistake(
    "alpha ends only one step from its start. Each step has to begin at the alpha that the last "
    "one gave, and the loop has to go on while alpha still moves."
)
def one_step_only(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = dual_step(np.zeros(len(y)), y, K, lr, C)
    return alpha, compute_bias(alpha, y, K, C)


@fit_dual.mistake("Clipping ignores the equality constraint, and so trains a model with no bias.")
def fit_by_clipping(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C)
    return alpha, compute_bias(alpha, y, K, C)


@fit_dual.mistake("Clip, shift, clip ends infeasible. Only the projection keeps both constraints.")
def fit_by_clip_shift_clip(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C)
        alpha = np.clip(alpha - np.mean(alpha * y) * y, 0, C)
    return alpha, compute_bias(alpha, y, K, C)


@fit_dual.mistake("One projection at the end is too late. Every step has to end feasible.")
def projected_only_at_the_end(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = alpha + lr * dual_gradient(alpha, y, K)
    alpha = project(alpha, y, C)
    return alpha, compute_bias(alpha, y, K, C)


@fit_dual.mistake("b counts the support vectors at C too, but they need not lie on the margin.")
def fit_bias_from_all_support_vectors(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
    return alpha, np.mean((y - K @ (alpha * y))[alpha > 1e-5])


@fit_dual.mistake("lr and C have changed places on the way: compare the two functions' signatures.")
def lr_and_C_swapped(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, C, lr)
    return alpha, compute_bias(alpha, y, K, C)


@fit_dual.mistake("The pair is the wrong way round: alpha comes first, then b.")
def pair_swapped(K: Array, y: Array, C: float, lr: float, n_steps: int) -> tuple[float, Array]:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
    return compute_bias(alpha, y, K, C), alpha


@fit_dual.milestone(
    "the alpha after the first `dual_step` from all zeros",
    "The climb is that step, repeated, with the given lr and C.",
)
def no_first_step(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Any:
    return dual_step(np.zeros(len(y)), y, K, lr, C)


@fit_dual.milestone(
    "the alpha after the second step",
    "Each step starts from the alpha that the last one gave, with the gradient at that alpha and "
    "the same lr.",
)
def no_second_step(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Any:
    return fit_dual(K, y, C, lr, 2)[0]


@fit_dual.mistake(
    "Clipping at each step and one projection at the end is too late. Every step has to end on "
    "both constraints."
)
def clipped_then_projected(K: Array, y: Array, C: float, lr: float, n_steps: int) -> Fit:
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.clip(alpha + lr * dual_gradient(alpha, y, K), 0, C)
    alpha = project(alpha, y, C)
    return alpha, compute_bias(alpha, y, K, C)
