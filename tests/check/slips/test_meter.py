import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from grader.check.slips import meter


def test_the_svm_solver_is_bounded_during_a_search_and_only_then(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 2)), rng.integers(2, size=40)
    monkeypatch.setattr(meter, "_MOST_SOLVER_STEPS", 50)
    with meter.bounded_solver(), pytest.warns(ConvergenceWarning):
        assert SVC(C=1e4).fit(X, y).n_iter_ == 50
    assert SVC(C=1e4).fit(X, y).n_iter_ > 50
