import itertools

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from kernelsvm_ref import features

rng = np.random.default_rng(0)


def inner(phi_x, phi_z):
    return sum(a * b for a, b in zip(phi_x, phi_z, strict=True))


def test_the_two_quadratic_maps():
    x1, x2, z1, z2 = sympy.symbols("x1 x2 z1 z2")
    c = sympy.Symbol("c", positive=True)
    assert inner(features.phi_quadratic(1, 2), features.phi_quadratic(3, 1)) == 25
    product = inner(features.phi_inhomogeneous(x1, x2, c), features.phi_inhomogeneous(z1, z2, c))
    assert sympy.expand(product - (x1 * z1 + x2 * z2 + c) ** 2) == 0


@pytest.mark.parametrize(("d", "degree", "coef0"), [(1, 4, 2), (3, 3, 0), (4, 2, 3), (2, 0, 1)])
def test_polynomial_maps_give_the_kernel_and_agree(d, degree, coef0):
    X = rng.normal(size=(5, d))
    Phi = features.poly_features(X, degree, 0.7, coef0)
    assert Phi.shape == (5, features.feature_count(d, degree, homogeneous=coef0 == 0))
    assert_allclose(Phi @ Phi.T, (0.7 * X @ X.T + coef0) ** degree)
    x = sympy.symbols(f"x:{d}")
    phi = sympy.lambdify(x, features.poly_features_symbolic(x, degree, 0.7, coef0))
    assert_allclose(phi(*X[0]), Phi[0])


def test_impossible_maps_are_refused():
    with pytest.raises(ValueError, match="91,962,520 features"):
        features.poly_features(np.ones((2, 100)), 5, coef0=0)
    with pytest.raises(ValueError, match="coef0 ≥ 0"):
        features.poly_features(np.ones((2, 2)), 2, coef0=-1)
    with pytest.raises(ValueError, match="coef0 ≥ 0"):
        features.poly_features_symbolic(sympy.symbols("a b"), 2, coef0=-1)


def test_lifts_turn_curves_into_planes():
    assert features.lift_1d([-2, 1]).tolist() == [[-2, 4], [1, 1]]
    X = rng.normal(size=(6, 2))
    w, b = features.circle_hyperplane(1.5)
    assert_allclose(features.poly_features(X, 2, coef0=0) @ w + b, (X**2).sum(axis=1) - 2.25)


def test_feature_counts():
    assert features.feature_count(100, 5, True) == 91_962_520
    assert features.feature_count(100, 3, False) == 176_851


def test_cover_fraction_counts_the_separable_labellings():
    X = rng.normal(size=(5, 3))
    separable = [
        linprog(np.zeros(3), -np.array(y)[:, None] * X, -np.ones(5), bounds=(None, None)).success
        for y in itertools.product([-1, 1], repeat=5)
    ]
    assert features.cover_fraction(5, 3) == np.mean(separable)
    assert features.cover_fraction(8, 3) == 58 / 256
    assert features.cover_fraction(3, 8) == 1
    assert features.cover_fraction(np.int64(2000), 1000) == 0.5


def test_product_features():
    A, B = rng.normal(size=(5, 2)), rng.normal(size=(5, 3))
    Phi = features.product_features(A, B)
    assert_allclose(Phi @ Phi.T, (A @ A.T) * (B @ B.T))
