"""scikit-learn gives the same results and errors once its look-ups are remembered."""

import subprocess
import sys

# In a process of its own, as `remember` cannot be undone.
COMPARISON = """
import inspect
import numpy as np, pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from grader.sandbox.inside.memos import remember

X, y = make_moons(30, noise=0.3, random_state=0)

def results():
    class Own(SVC):
        def __init__(self, C=2.0):
            super().__init__(C=C)

    model = make_pipeline(StandardScaler(), Own())
    yield Own().get_params(), SVC().get_params(), str(inspect.signature(SVC().fit))
    yield cross_val_score(model, X.tolist(), y, cv=2)
    yield GridSearchCV(model, {"own__C": [0.1, 9]}, cv=2).fit(X, y).cv_results_["mean_test_score"]
    yield CalibratedClassifierCV(model, cv=2).fit(X, y).predict_proba(X)
    yield list(model.fit(pd.DataFrame(X, columns=["a", "b"]), pd.Series(y)).feature_names_in_)
    for wrong in (
        lambda: SVC(C=-1).fit(X, y),
        lambda: SVC().fit(X * np.nan, y),
        lambda: cross_val_score(model, X, y, verbose="no"),
    ):
        try:
            yield wrong()
        except ValueError as error:
            yield str(error)

before = list(results())
remember()
remember()
assert inspect.signature(SVC.__init__) is inspect.signature(SVC.__init__)
np.testing.assert_equal(list(results()), before)
assert all(isinstance(message, str) for message in before[-3:])
"""


def test_results_and_errors_are_unchanged():
    done = subprocess.run([sys.executable, "-c", COMPARISON], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
