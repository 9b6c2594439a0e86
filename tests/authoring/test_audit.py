"""The audit has to find what is wrong with a poor suite."""

import numpy as np

from grader.authoring.audit.answers import parse_answers
from grader.authoring.audit.auditor import audit
from grader.course.folder import BUNDLED
from grader.exercise import Case, Exercise, exercises_in

ANSWERS = """
# %% right linear_gram: mislabelled
def linear_gram(X, Z): return X @ Z.T + 1
# %% wrong linear_gram: transposed
def linear_gram(X, Z): return Z @ X.T
# %% wrong linear_gram: doubled in other words
def linear_gram(X, Z): return X @ Z.T + X @ Z.T
"""


def test_a_weak_suite_is_reported(monkeypatch):
    points = [[1.0, 2.0], [2.0, 5.0]]
    weak = Exercise(reference=lambda X, Z: X @ Z.T, public=[Case("symmetric", points, points)])
    weak.mistake("Z is ignored.", id="ignores_z")(lambda X, Z: X @ X.T)
    weak.mistake("Doubled.", id="doubled")(lambda X, Z: 2 * np.inner(X, Z))
    assignment = BUNDLED.assignment("02_gram_matrices")
    monkeypatch.setitem(vars(assignment), "exercises", exercises_in({"linear_gram": weak}))
    [found] = audit(assignment, [0], parse_answers(ANSWERS))
    assert set(found.refused) == {"mislabelled"}
    assert set(found.accepted) == {"transposed", "ignores_z"}
    assert set(found.misnamed) == {"doubled in other words, as doubled"}
    assert "Z.T -> Z" in found.surviving
