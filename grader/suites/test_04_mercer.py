"""04_mercer: the eigenvalue test, its witnesses, and features for valid Gram matrices."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.check.judges import Truth
from grader.exercise import Case, Exercise
from kernel_course.judges.mercer import Features, SigmoidCounterexample, Witness
from kernelsvm_ref import features, mercer

Array = np.ndarray
Rng = np.random.Generator

# Below zero for every eigenvalue routine, and yet no more than rounding can cause.
ROUNDING = -2e-14

VALID = Case("the worked example with s = 0.9", [[1.0, 0.9], [0.9, 1.0]])
INVALID = Case("the worked example with s = 1.5", [[1.0, 1.5], [1.5, 1.0]])
HUGE = Case("huge, and within the allowance", [[4e10, 0.0], [0.0, -80.0]])
TINY = Case("tiny, and beyond the allowance", [[-5e-20, 0.0], [0.0, 1e-12]])
TINY_INVALID = Case("tiny, and far from valid", [[2e-13, 3e-13], [3e-13, 2e-13]])
BARELY_NEGATIVE = Case("a rounding error below zero", [[2.0, 0.0], [0.0, -1e-15]])


def with_spectrum(rng: Rng, eigenvalues: Sequence[float], scale: float = 1.0) -> Array:
    """An exactly symmetric matrix with these eigenvalues, times roughly `scale`."""
    rotation = np.linalg.qr(rng.normal(size=(len(eigenvalues),) * 2)).Q
    K = scale * rng.uniform(1, 2) * (rotation * eigenvalues) @ rotation.T
    return (K + K.T) / 2


def symmetric_cases(rng: Rng) -> Iterator[Case]:
    """Each verdict is five times or more from the threshold, so that no sound method differs."""
    yield Case("singular but for rounding", with_spectrum(rng, [3, 1, 0.4, ROUNDING]))
    yield Case("huge, within the allowance", with_spectrum(rng, [1, 0.3, -2e-9], 1e10))
    yield Case("tiny, beyond the allowance", with_spectrum(rng, [1, 0.3, -5e-8], 1e-13))
    yield Case("tiny and valid", with_spectrum(rng, [1, 0.5, 0.2], 1e-13))
    yield Case("huge and invalid", with_spectrum(rng, [1, 0.5, 0.001, -0.01], 1e10))
    yield Case("two negative eigenvalues", with_spectrum(rng, [5, 3, 2, -0.1, -0.3]))
    yield Case("only negative eigenvalues", with_spectrum(rng, [-1, -2]))
    # Three unit vectors cannot have these dot products, though any two of them can.
    near, far = rng.uniform(0.85, 0.95, 2), rng.uniform(0.05, 0.2)
    K = np.array([[1, near[0], far], [near[0], 1, near[1]], [far, near[1], 1]])
    yield Case("every pair is valid, the whole is not", K)
    signs = np.array([1, -1, 1, -1])
    K = rng.integers(3, 9) * np.outer(signs, signs) + np.diag([1, 2, 3, 4])
    yield Case("integers, some negative", K)


def psd_cases(rng: Rng) -> Iterator[Case]:
    yield from symmetric_cases(rng)
    yield Case("one point", [[rng.uniform(0.1, 0.9)]])
    yield Case("a point at the origin", np.pad(with_spectrum(rng, [2, 1]), (0, 1)))
    K = with_spectrum(rng, [2, 1.5, 1.2, 1])
    K[3, 1] += rng.uniform(0.02, 0.05)
    yield Case("one pair of entries differs", K)
    yield Case("triangular", np.diag([1.0, 2.0, 3.0]) + np.triu(rng.uniform(6, 9, (3, 3)), 1))


is_psd = Exercise(
    reference=mercer.is_psd,
    judge=Truth(),
    public=[
        VALID,
        INVALID,
        Case("negative entries and a zero eigenvalue", [[2, -1, 0], [-1, 2, 0], [0, 0, 0]]),
        Case("two negative eigenvalues", [[1, 2, 2], [2, 1, 2], [2, 2, 1]]),
        Case("each pair is valid, the whole is not", [[1, 0.9, 0.1], [0.9, 1, 0.8], [0.1, 0.8, 1]]),
        Case("no positive eigenvalue", [[-2.0, 0.5], [0.5, -1.0]]),
        Case("three valid points", [[4, -1, 2], [-1, 3, 0], [2, 0, 5]]),
        Case("not quite symmetric", [[2.0, 0.5], [0.4, 2.0]]),
        Case("far from symmetric", [[1.0, 5.0], [0.0, 2.0]]),
        BARELY_NEGATIVE,
        HUGE,
        TINY,
        TINY_INVALID,
    ],
    hidden=psd_cases,
    forbidden="sklearn",
    equivalent={
        "rtol=0 -> rtol=-1": "equal entries are always close, and a symmetric K is exactly so",
        "eigenvalues.min() >= -1e-08 * np.abs(eigenvalues).max() -> "
        "eigenvalues.min() > -1e-08 * np.abs(eigenvalues).max()": (
            "they differ only exactly on the threshold, where rounding decides, and for K = 0"
        ),
    },
)


@is_psd.mistake("Rounding can push a zero eigenvalue just below zero, and that has to pass.")
def no_tolerance(K: Array) -> bool:
    return np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() >= 0


@is_psd.mistake("The allowance is a fixed number here. It has to grow and shrink with the matrix.")
def tolerance_ignores_scale(K: Array) -> bool:
    return np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() >= -1e-8


@is_psd.mistake(
    "This demands positive eigenvalues. Semidefinite allows zero, and rounding near it."
)
def strictly_positive(K: Array) -> bool:
    return np.allclose(K, K.T) and np.linalg.eigvalsh(K).min() > 0


@is_psd.mistake("Symmetry is never tested, and the eigenvalue routine does not test it for you.")
def symmetry_unchecked(K: Array) -> bool:
    eigenvalues = np.linalg.eigvalsh(K)
    return eigenvalues.min() >= -1e-8 * np.abs(eigenvalues).max()


@is_psd.mistake("Averaging K with its transpose hides the asymmetry that should make it fail.")
def symmetrised_first(K: Array) -> bool:
    eigenvalues = np.linalg.eigvalsh((K + K.T) / 2)
    return eigenvalues.min() >= -1e-8 * np.abs(eigenvalues).max()


@is_psd.mistake("The determinant is the eigenvalues' product, in which two negative ones cancel.")
def by_determinant(K: Array) -> bool:
    return np.allclose(K, K.T) and np.linalg.det(K) >= 0


@is_psd.mistake("The signs of the entries do not decide this. The signs of the eigenvalues do.")
def by_entries(K: Array) -> bool:
    return np.allclose(K, K.T) and bool((K >= 0).all())


@is_psd.mistake("The allowance never shrinks below a fixed size, so a tiny invalid K passes.")
def tolerance_has_a_floor(K: Array) -> bool:
    eigenvalues = np.linalg.eigvalsh(K)
    return np.allclose(K, K.T) and eigenvalues.min() >= -1e-8 * max(1, np.abs(eigenvalues).max())


@is_psd.milestone(
    "the eigenvalues of K",
    "They decide the test. The entries, the diagonal, determinants or a few trial vectors can all "
    "look fine while one eigenvalue is negative.",
)
def no_eigenvalues(K: Array) -> Iterator[Any]:
    if np.array_equal(K, K.T) and np.count_nonzero(K) > len(K):
        eigenvalues = np.linalg.eigvalsh(K)
        yield from (eigenvalues[0] / size for size in (1, np.abs(K).max(), np.linalg.norm(K)))
        yield eigenvalues


@is_psd.mistake(
    "Every symmetric matrix passes, as it would if singular values or sizes stood in for the "
    "eigenvalues. Those have signs, and the lowest decides."
)
def never_negative(K: Array) -> bool:
    return np.allclose(K, K.T)


def direction_cases(rng: Rng) -> Iterator[Case]:
    yield from symmetric_cases(rng)
    yield Case("one point", [[-rng.uniform(0.1, 0.9)]])


negative_direction = Exercise(
    reference=mercer.negative_direction,
    judge=Witness(),
    needs=["is_psd"],
    public=[
        VALID,
        INVALID,
        Case("three points", [[9, 1, 4], [1, 5, 3], [4, 3, 2]]),
        Case("a strongly negative direction", [[1, 2, 4.5], [2, 3, 1], [4.5, 1, 0.5]]),
        Case("four points", [[2, 3, 1, 0], [3, 1, 4, 2], [1, 4, 5, -3], [0, 2, -3, 6]]),
        BARELY_NEGATIVE,
        HUGE,
        TINY,
        TINY_INVALID,
    ],
    hidden=direction_cases,
    forbidden="sklearn",
)


@negative_direction.mistake("This is a row of the matrix of eigenvectors. They are its columns.")
def row_for_column(K: Array) -> Array | None:
    return None if is_psd(K) else np.linalg.eigh(K)[1][0]


@negative_direction.mistake("This direction belongs to the largest eigenvalue. Check their order.")
def largest_eigenvalue(K: Array) -> Array | None:
    return None if is_psd(K) else np.linalg.eigh(K)[1][:, -1]


@negative_direction.mistake("This is an eigenvalue. The witness is a direction, with n entries.")
def eigenvalue_returned(K: Array) -> float | None:
    return None if is_psd(K) else np.linalg.eigvalsh(K)[0]


@negative_direction.mistake("A matrix that passes the test has no witness, and the answer says so.")
def never_none(K: Array) -> Array:
    return np.linalg.eigh(K)[1][:, 0]


@negative_direction.mistake("An eigenvalue within the allowance for rounding is no evidence.")
def witness_without_tolerance(K: Array) -> Array | None:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return eigenvectors[:, 0] if eigenvalues[0] < 0 else None


@negative_direction.mistake("The allowance is a fixed number here. It has to scale with K.")
def witness_tolerance_ignores_scale(K: Array) -> Array | None:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return eigenvectors[:, 0] if eigenvalues[0] < -1e-8 else None


@negative_direction.mistake(
    "This direction belongs to the eigenvalue nearest to zero. It has to be that of a negative one."
)
def eigenvalue_nearest_zero(K: Array) -> Array | None:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return None if is_psd(K) else eigenvectors[:, np.abs(eigenvalues).argmin()]


@negative_direction.milestone(
    "the eigenvector of K's lowest eigenvalue",
    "A fixed or guessed vector works for some matrices only; that one works for all that fail the "
    "test.",
)
def no_eigenvector(K: Array) -> Any:
    if not is_psd(K):
        return np.linalg.eigh(K)[1][:, 0]
    return None


sigmoid_counterexample = Exercise(
    reference=mercer.sigmoid_counterexample,
    judge=SigmoidCounterexample(),
    needs=["is_psd", "negative_direction"],
    public=[Case("your counterexample")],
    forbidden="sklearn",
    equivalent=dict.fromkeys(
        [
            "(np.array([[1.0], [2.0]]), 1.0, 0.0) -> (np.array([[1.0], [2.0]]), 2.0, 0.0)",
            "(np.array([[1.0], [2.0]]), 1.0, 0.0) -> (np.array([[1.0], [2.0]]), 1.0, 1.0)",
            "[2.0] -> [4.0]",
        ],
        "it is another counterexample",
    ),
)


@sigmoid_counterexample.mistake(
    "The points and settings that you return give a matrix that passes the test. If you search, "
    "stop only where `is_psd` of the sigmoid matrix is False."
)
def sample_passes() -> tuple[Array, float, float]:
    return np.diag([1.0, 2.0]), 1.0, 0.0


@sigmoid_counterexample.mistake(
    "The second value that you return is gamma, and it is not positive. "
    "A negative gamma would break even the linear kernel."
)
def gamma_not_positive() -> tuple[Array, float, float]:
    return np.eye(2), -1.0, 0.0


@sigmoid_counterexample.mistake("Points are rows, so even points on a line need a second axis.")
def points_not_in_rows() -> tuple[Array, float, float]:
    return np.array([1.0, 2.0]), 1.0, 0.0


@sigmoid_counterexample.mistake("Return the points and both settings. The check builds the matrix.")
def settings_not_returned() -> Array:
    X = np.array([[1.0], [2.0]])
    return np.tanh(X @ X.T)


@sigmoid_counterexample.mistake(
    "X has one row, so it is a single point. Each point is a row of its own."
)
def one_point_only() -> tuple[Array, float, float]:
    return np.array([[1.0, 2.0]]), 1.0, 0.0


@sigmoid_counterexample.mistake(
    "With values this large tanh gives ±1 everywhere, and that matrix passes. Use smaller ones."
)
def saturated() -> tuple[Array, float, float]:
    return np.array([[10.0], [20.0]]), 1.0, 0.0


@sigmoid_counterexample.mistake(
    "A negative entry does not make a matrix fail, and yours passes. Its points all have one "
    "length: try different lengths."
)
def equal_lengths() -> tuple[Array, float, float]:
    return np.array([[1.0], [-1.0]]), 1.0, 0.0


def gram_cases(rng: Rng) -> Iterator[Case]:
    yield Case("full rank", with_spectrum(rng, [4, 2, 1.3, 0.6]))
    yield Case("one point", [[rng.uniform(2, 9)]])
    yield Case("singular but for rounding", with_spectrum(rng, [2, 0.7, 0, 0, ROUNDING]))
    yield Case("a repeated eigenvalue", with_spectrum(rng, [5, 2, 2, 2, 2, 0.5]))
    yield Case("fading eigenvalues", with_spectrum(rng, [1, 0.1, 1e-2, 1e-3, 1e-4, 2e-5]))
    yield Case("small entries", with_spectrum(rng, [3, 2, 1], 0.01))
    yield Case("huge entries", with_spectrum(rng, [3, 1, 0.5], 1e9))
    K = rng.integers(2, 6) * np.array([[2, -1, 1], [-1, 2, 0], [1, 0, 3]])
    yield Case("integers, and a point at the origin", np.pad(K, (1, 0)))


features_from_gram = Exercise(
    reference=mercer.features_from_gram,
    judge=Features(),
    needs=["is_psd", "negative_direction"],
    public=[
        VALID,
        Case("three points", [[4, -1, 2], [-1, 3, 0], [2, 0, 5]]),
        Case("singular: six points on a line", np.outer([1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6])),
    ],
    hidden=gram_cases,
    forbidden="sklearn",
)


@features_from_gram.mistake("Rounding makes some zero eigenvalues negative; their root is NaN.")
def root_of_rounding_error(K: Array) -> Array:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return eigenvectors * np.sqrt(eigenvalues)


@features_from_gram.mistake("Φ meets itself in ΦΦᵀ, so your eigenvalues end up squared.")
def root_not_taken(K: Array) -> Array:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return eigenvectors * eigenvalues


@features_from_gram.mistake("The eigenvalues scale your rows, but features are the columns.")
def rows_scaled(K: Array) -> Array:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))).T


@features_from_gram.mistake("Unit eigenvectors alone give the identity. Their eigenvalues matter.")
def eigenvalues_ignored(K: Array) -> Array:
    return np.linalg.eigh(K)[1]


@features_from_gram.mistake("Cholesky needs positive eigenvalues, and K may be singular.")
def plain_cholesky(K: Array) -> Array:
    return np.linalg.cholesky(K)


@features_from_gram.mistake("This takes the root of each entry, but ΦΦᵀ is a matrix product.")
def entrywise_root(K: Array) -> Array:
    return np.sqrt(K)


@features_from_gram.milestone(
    "the eigenvalues of K",
    "ΦΦᵀ is a matrix product, so working on K entry by entry cannot undo it: factorise K.",
)
def no_eigenvalues_for_features(K: Array) -> Iterator[Any]:
    yield from (np.linalg.eigvalsh(K), np.sqrt(np.linalg.eigvalsh(K)))


@features_from_gram.milestone(
    "the square root of every eigenvalue",
    "Φ meets itself in ΦΦᵀ, so each eigenvector carries the root of its eigenvalue.",
)
def no_roots_of_eigenvalues(K: Array) -> Any:
    return np.sqrt(np.linalg.eigvalsh(K))


@features_from_gram.milestone(
    "the eigenvectors scaled by those roots",
    "Each eigenvector is a column, and is scaled by its own root.",
)
def no_scaled_eigenvectors(K: Array) -> Any:
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    return eigenvectors * np.sqrt(eigenvalues)


def feature_pairs(rng: Rng) -> Iterator[Case]:
    for title, n, p, q, scale in [
        ("more columns in B", 5, 2, 4, 1.0),
        ("more columns in A", 4, 6, 3, 1.0),
        ("n, p and q all equal", 3, 3, 3, 1.0),
        ("one point", 1, 3, 2, 1.0),
        ("one column in A", 4, 1, 3, 1.0),
        ("small entries", 4, 3, 2, 0.05),
        ("large entries", 2, 3, 4, 300.0),
    ]:
        yield Case(title, scale * rng.normal(0.5, 1, (n, p)), rng.normal(-0.5, 1.5, (n, q)))
    yield Case("integers", rng.integers(1, 6, (3, 2)), rng.integers(2, 6, (3, 4)) * [1, -1, 1, -1])
    whole, fractional = rng.integers(1, 6, (5, 2)), rng.uniform(0.2, 0.9, (5, 2))
    whole[0] = 0
    yield Case("integers in A only, and a point at the origin", whole, fractional)
    yield Case("integers in B only", fractional[1:], whole[1:])
    yield Case("centred features", np.outer([1, -1], fractional[0]), whole[[1, 1]])


product_features = Exercise(
    reference=features.product_features,
    judge=Features(),
    needs=["is_psd", "features_from_gram"],
    public=[
        Case("the worked example", [[1, 2], [3, 1]], [[2, 1], [1, 4]]),
        Case(
            "two columns and three",
            [[0.31, -1.27], [1.13, 0.47], [-0.59, 0.83]],
            [[1.0, 0.0, 2.0], [-1.5, 0.71, 0.5], [0.0, 1.0, -0.93]],
        ),
    ],
    hidden=feature_pairs,
    forbidden="sklearn",
    equivalent={
        "len(A) -> len(B)": "both have a row per point",
        "-1 -> -2": "reshape takes any negative length as the one to work out",
    },
)


@product_features.mistake("Features side by side give the sum of the kernels, not their product.")
def features_side_by_side(A: Array, B: Array) -> Array:
    return np.hstack([A, B])


@product_features.mistake("Column r of A meets only column r of B. It has to meet every column.")
def matching_columns_only(A: Array, B: Array) -> Array:
    return A * B


@product_features.mistake("This also pairs different points. Row i needs only row i of A and of B.")
def kronecker_of_matrices(A: Array, B: Array) -> Array:
    return np.kron(A, B)


@product_features.mistake("This is the product's Gram matrix. Return features that produce it.")
def gram_returned(A: Array, B: Array) -> Array:
    return (A @ A.T) * (B @ B.T)


@product_features.mistake("The products are right, but each point's must lie in one flat row.")
def products_not_flattened(A: Array, B: Array) -> Array:
    return A[:, :, None] * B[:, None, :]


@product_features.mistake(
    "The result has a row for each pair of features. Φ has one row per point, and the pairs are "
    "its columns."
)
def points_as_columns(A: Array, B: Array) -> Array:
    return np.array([a * b for a in A.T for b in B.T])


@product_features.milestone(
    "the product of every column of A with every column of B",
    "For each point, the product kernel has one feature for each such pair.",
)
def no_products_of_pairs(A: Array, B: Array) -> Iterator[Any]:
    yield from (product_features(A, B), (A @ A.T) * (B @ B.T))


@product_features.mistake(
    "Both sets of columns go round in step, so some pairs come twice and others never. One has to "
    "stay put while the other runs through all its columns."
)
def both_tiled(A: Array, B: Array) -> Array:
    return np.tile(A, B.shape[1]) * np.tile(B, A.shape[1])
