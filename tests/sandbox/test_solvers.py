import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from grader.sandbox.solvers import bounded_solvers


def test_the_svm_solver_is_bounded_within_and_only_there():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2)), rng.integers(2, size=40)
    with bounded_solvers(50), pytest.warns(ConvergenceWarning):
        assert SVC(C=1e4).fit(X, y).n_iter_ == 50
    assert SVC(C=1e4).fit(X, y).n_iter_ > 50


@pytest.mark.parametrize(
    "solve", [np.linalg.pinv, np.linalg.svd, lambda A: np.linalg.lstsq(A, np.ones(4))]
)
def test_infinity_never_reaches_the_svd(solve):
    A = np.arange(12.0).reshape(4, 3)
    with bounded_solvers(50):
        solve(A)
        A[0, 0] = np.inf
        with pytest.raises(np.linalg.LinAlgError, match="NaN or infinity"):
            solve(A)
