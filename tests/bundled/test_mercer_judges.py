"""The verifiers for witnesses, features and the sigmoid's counterexample."""

import numpy as np
import pytest

from grader.check.errors import Unfit
from kernel_course.judges.mercer import Features, SigmoidCounterexample, Witness
from kernelsvm_ref.mercer import is_psd

INDEFINITE = np.array([[1.0, 1.5], [1.5, 1.0]])
ROOT = np.array([[2.0, 0.0], [1.0, 3.0]])


def fault(judge, args, reference, value):
    return judge.fault(args, judge.view(args, reference), judge.view(args, value))


@pytest.mark.parametrize("u", [[1, -1], [[-2.0], [3.0]], [1e-200, -1e-200], [1e200, -1e200]])
def test_a_witness_may_have_any_length_or_container(u):
    assert fault(Witness(), [INDEFINITE], [1, -1], u) is None


@pytest.mark.parametrize("u", [[1, 1], [0, 0], None])
def test_a_witness_must_make_the_form_negative(u):
    assert fault(Witness(), [INDEFINITE], [1, -1], u)


def test_a_matrix_within_the_allowance_has_no_witness():
    args = [np.diag([1.0, -1e-12])]
    assert "None" in fault(Witness(), args, None, [0, 1])
    assert fault(Witness(), args, None, None) is None


@pytest.mark.parametrize("u", [-0.5, [1, -1, 0], np.eye(2), [np.nan, 1], [1j, 1], "u"])
def test_a_witness_must_be_a_real_vector(u):
    with pytest.raises(Unfit):
        Witness().view([INDEFINITE], u)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_features_are_judged_by_their_dot_products_at_any_scale(scale):
    root = scale * ROOT
    turned = root @ np.array([[0.6, 0.0, 0.8], [-0.8, 0.0, 0.6]])
    assert fault(Features(), [root], root, turned) is None
    assert "Entry [0, 0]" in fault(Features(), [root], root, 1.00001 * root)
    assert fault(Features(), [root], root, root.T)


@pytest.mark.parametrize("Phi", [None, [1, 2], np.ones((3, 2)), ROOT + 1e-9j, ROOT * np.nan])
def test_features_must_be_real_with_a_row_per_point(Phi):
    with pytest.raises(Unfit):
        Features().view([ROOT], Phi)


def is_a_counterexample(*value):
    try:
        return SigmoidCounterexample().view([], list(value))
    except Unfit as reason:
        assert "passes" in str(reason)
        return False


def test_the_sigmoid_verdict_agrees_with_the_eigenvalue_test():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(300):
        X = rng.normal(size=rng.integers(1, 6, size=2))
        gamma, coef0 = 10 ** rng.uniform(-6, 1), rng.choice([-1.0, 0.0, 0.0, 1.0])
        verdicts.append(is_a_counterexample(X, gamma, coef0))
        assert verdicts[-1] != is_psd(np.tanh(gamma * (X @ X.T) + coef0))
    assert 50 < sum(verdicts) < 250


def test_a_sigmoid_matrix_of_zeros_is_no_counterexample():
    assert not is_a_counterexample([[0], [0]], 1, 0)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "three things"),
        ([[[1, 10]], 1, 0], "one point"),
        ([[[10], [20]], 1, 0], "rounds every entry"),
        ([[[1], [-1]], 1, 0], "one length"),
        ([[[1], [2]], 0, -1], "above 0"),
        ([[[1], [2]], [1, 2], 0], "single numbers"),
        ([[1, 2], 1, 0], "shape"),
        ([np.empty((0, 2)), 1, 0], "shape"),
        ([[[1], [2]], 1, -np.inf], "finite"),
        ([np.ones((501, 1)), 1, -2], "limit is 500"),
    ],
)
def test_an_unfit_counterexample_is_told_why(value, cause):
    with pytest.raises(Unfit, match=cause):
        SigmoidCounterexample().view([], value)
