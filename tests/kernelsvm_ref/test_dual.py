import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, linprog

from kernelsvm_ref import datasets, dual, kernels
from kernelsvm_ref.smo import solve_dual

X, y = datasets.moons(40, 0.25, seed=1)
K = kernels.rbf_gram(X, X, 0.7)


@pytest.mark.parametrize("seed", range(40))
def test_projection_is_the_nearest_feasible_point(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 25)
    y = rng.choice([-1, 1], n)
    C = rng.uniform(0.1, 3, n) if seed % 2 else 10.0 ** rng.integers(-2, 3)
    point = rng.normal(0.5, 10.0 ** rng.integers(-1, 3), n).round(seed % 3)  # Rounding makes ties.
    alpha = dual.project(point, y, C)
    assert np.all((alpha >= 0) & (alpha <= C))
    assert abs(alpha @ y) < 1e-11
    # It is the nearest just if no feasible point lies further towards `point`.
    bounds = [(0, bound) for bound in np.broadcast_to(C, n)]
    furthest = linprog(alpha - point, A_eq=[y], b_eq=[0], bounds=bounds).x
    assert (point - alpha) @ (furthest - alpha) < 1e-8


def test_projection_keeps_its_digits_in_a_huge_box():
    assert_allclose(dual.project([0.003, 0.001], [1, -1], 1e15), [0.002, 0.002], rtol=1e-14)


def test_the_gradient_is_the_objectives():
    alpha = np.random.default_rng(0).uniform(0, 1, len(y))
    numeric = approx_fprime(alpha, dual.dual_objective, 1e-7, y, K)
    assert_allclose(dual.dual_gradient(alpha, y, K), numeric, atol=1e-5)


def test_two_points_by_hand():
    y, K = np.array([-1, 1]), np.array([[1.0, 3.0], [3.0, 9.0]])  # x = 1 and x = 3
    alpha = solve_dual(K, y, 10)
    assert_allclose(alpha, [0.5, 0.5])
    assert dual.dual_objective(alpha, y, K) == pytest.approx(0.5)
    assert dual.compute_bias(alpha, y, K, 10) == pytest.approx(-2)
    assert_allclose(dual.decision_function(K, alpha, y, -2), y)


def test_with_no_free_vector_the_bias_is_the_middle_of_its_interval():
    y, K = np.array([-1, 1]), np.array([[1.0, 3.0], [3.0, 9.0]])
    # w = 0.2, and both points are inside the margin for -1.2 ≤ b ≤ 0.4.
    assert dual.compute_bias(solve_dual(K, y, 0.1), y, K, 0.1) == pytest.approx(-0.4)


def test_gradient_ascent_and_smo_reach_the_same_fixed_point():
    best = solve_dual(K, y, 2.0)
    assert dual.kkt_violation(best, y, K, 2.0) < 1e-10
    assert dual.kkt_violation(0 * best, y, K, 2.0) == 2
    assert_allclose(dual.dual_step(best, y, K, 0.1, 2.0), best, atol=1e-10)
    alpha, b = dual.fit_dual(K, y, 2.0, 1 / np.linalg.norm(K, 2), 3000)
    assert dual.dual_objective(alpha, y, K) == pytest.approx(dual.dual_objective(best, y, K))
    assert b == pytest.approx(dual.compute_bias(best, y, K, 2.0), abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((K[1:], y, 1), "shapes"), ((K, y > 0, 1), "labels"), ((K, y, 0), "C must")],
)
def test_solve_dual_refuses_a_malformed_problem(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        solve_dual(*arguments)
