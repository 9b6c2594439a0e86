import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

from kernelsvm_ref import kernels
from kernelsvm_ref.gram import CachedGram, Kernel

rng = np.random.default_rng(0)
X, Z = rng.normal(1, 1, (7, 3)), rng.normal(-1, 2, (5, 3))


def test_gram_matrices_match_scikit_learn():
    assert_allclose(kernels.linear_gram(X, Z), pairwise.linear_kernel(X, Z))
    assert_allclose(kernels.rbf_gram(X, Z, 0.3), pairwise.rbf_kernel(X, Z, 0.3))
    assert_allclose(kernels.sigmoid_gram(X, Z, 0.3, -1), pairwise.sigmoid_kernel(X, Z, 0.3, -1))


@pytest.mark.parametrize("degree", range(6))
def test_poly_gram_is_the_power(degree):
    assert_allclose(kernels.poly_gram(X, Z, degree, 0.3, 2), (0.3 * X @ Z.T + 2) ** degree)


@pytest.mark.parametrize("points", [X, X + 1e9, np.vstack([X, X + 1e7]), X * 1e-9])
def test_distances_keep_their_digits_wherever_the_points_lie(points):
    exact = cdist(points, points, "sqeuclidean")
    assert_allclose(kernels.squared_distances(points, points), exact, rtol=1e-10, atol=0)
    fast = Kernel("rbf", 0.3, 3, 1).against(points)(points)
    assert_allclose(fast, np.exp(-0.3 * exact), atol=1e-11)


def test_feature_distances_of_the_linear_kernel_are_ordinary_distances():
    assert_allclose(kernels.feature_distances(X @ X.T), cdist(X, X, "sqeuclidean"))


def test_reach_sigma_and_scale():
    assert [kernels.rbf_reach(gamma) for gamma in (0.01, 1, 100)] == pytest.approx([10, 1, 0.1])
    assert kernels.gamma_from_sigma(2) == 1 / 8
    assert kernels.gamma_scale([[0, 4], [4, 0]]) == 1 / 8
    assert kernels.gamma_scale(np.ones((3, 2))) == 1


def test_influence_sums_signed_bumps():
    values = kernels.influence([[0, 0], [1, 0]], [[0, 0], [2, 0]], [1, -1], 0.25)
    assert_allclose(values, [1 - np.exp(-1), 0], atol=1e-15)


def test_mismatched_points_are_refused():
    with pytest.raises(ValueError, match=r"\(7, 3\) and \(3, 5\)"):
        kernels.rbf_gram(X, Z.T, 1.0)


def test_the_row_cache_keeps_to_its_size_and_reuses_rows():
    computed = []

    def kernel(A, B):
        computed.append(len(A))
        return A @ B.T

    gram = CachedGram(Kernel(kernel, 1, 3, 1), X, cache_size=3 * 7 * 8 / 2**20)
    for rows in ([0, 1, 2, 3, 4], [4, 2], [0, 4]):
        weights = np.arange(1.0, len(rows) + 1)
        assert_allclose(gram.combine(np.array(rows), weights), weights @ X[rows] @ X.T)
        assert len(gram.cache) == 3
    assert computed == [5, 1]
