import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernelsvm_ref import kernels, mercer

A = np.random.default_rng(0).normal(size=(8, 3))
SINGULAR, INDEFINITE = A @ A.T, np.array([[1, 1.5], [1.5, 1]])


@pytest.mark.parametrize("scale", [1e-14, 1, 1e14])
def test_the_verdict_ignores_scale(scale):
    assert mercer.is_psd(scale * SINGULAR)
    assert mercer.negative_direction(scale * SINGULAR) is None
    assert mercer.is_psd(scale * np.diag([1, -1e-9]))
    assert not mercer.is_psd(scale * np.diag([1, -1e-7]))
    assert not mercer.is_psd(scale * np.array([[1, 0.5], [0, 1]]))


def test_edge_matrices():
    assert mercer.is_psd(np.zeros((3, 3)))
    assert not mercer.is_psd(A)
    with pytest.raises(ValueError, match="NaN"):
        mercer.is_psd([[np.nan]])


def test_the_report_holds_the_evidence():
    report = mercer.mercer_report(INDEFINITE)
    assert_allclose(report.eigenvalues, [-0.5, 2.5])
    assert report.witness @ INDEFINITE @ report.witness == pytest.approx(-0.5)
    assert "-0.5" in str(report)


def test_the_sigmoid_is_not_a_kernel():
    X, gamma, coef0 = mercer.sigmoid_counterexample()
    assert gamma > 0
    assert np.linalg.eigvalsh(kernels.sigmoid_gram(X, X, gamma, coef0))[0] < -0.01


def test_features_exist_just_for_valid_matrices():
    Phi = mercer.features_from_gram(SINGULAR)
    assert_allclose(Phi @ Phi.T, SINGULAR, atol=1e-12)
    with pytest.raises(ValueError, match="No real features"):
        mercer.features_from_gram(INDEFINITE)
