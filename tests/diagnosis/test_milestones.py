"""An answer that no edit mends is told of the first milestone that it misses, and only truly."""

import pytest

from grader.check.quiz import Quiz
from tests.diagnosis.small_course import EXERCISES, verdict_on
from tests.diagnosis.test_search import bumps

SQUARES = "D = ((X[:, None] - Z) ** 2).sum(axis=2)"
ANOTHER_CURVE = "return np.arctan(gamma / (1 + D)) / np.cosh(D)"
BY_LOOPS = (
    "K = np.zeros((len(X), len(Z)))",
    "for i, x in enumerate(X):",
    "  for j, z in enumerate(Z):",
    "    D = sum((a - b) ** 2 for a, b in zip(x, z))",
    "    K[i, j] = np.arctan(gamma / (1 + D)) / np.cosh(D)",
    "return K",
)


def test_the_first_milestone_that_is_missed_is_named():
    verdict = verdict_on(bumps("return np.tanh(gamma * X @ Z.T)"))
    assert verdict.diagnosis == "no_squares"
    assert verdict.hint == "This code never arrives at the squared distances. They come first."


@pytest.mark.parametrize("body", [(SQUARES, ANOTHER_CURVE), BY_LOOPS], ids=["arrays", "loops"])
def test_a_milestone_is_reached_in_any_style(body):
    assert verdict_on(bumps(*body)).hint == (
        "This code works out the squared distances, but never arrives at the exponentials."
    )


def test_a_rescaled_milestone_is_neither_missed_nor_said_to_be_right():
    scaled = "D = ((1.7 * X[:, None] - 1.7 * Z) ** 2).sum(axis=2)"
    assert not verdict_on(bumps(scaled, ANOTHER_CURVE)).diagnosis


def test_a_milestone_that_is_partly_there_is_not_called_missing():
    skipping = [line.replace("enumerate(Z)", "enumerate(Z[:1])") for line in BY_LOOPS]
    assert not verdict_on(bumps(*skipping)).diagnosis


def test_nothing_is_called_missing_that_lies_in_a_line_which_never_ran():
    early = "if len(X): return np.tanh(gamma * X @ Z.T)"
    assert "no_squares" not in verdict_on(bumps(early, SQUARES, ANOTHER_CURVE)).diagnosis


def test_a_slip_is_told_before_a_milestone():
    verdict = verdict_on(bumps(SQUARES.replace("- Z", "+ Z"), "return np.exp(-gamma * D)"))
    assert verdict.diagnosis == "slip_sign"


def test_the_handout_holds_a_milestones_numbers_and_not_its_code():
    quiz = EXERCISES["bumps"].quiz(None)
    thawed = Quiz.thaw("bumps", quiz.freeze())
    assert thawed.milestones[0].forms(0) == [[0.29, 1.25, 1.94, 2.5, 6.25]]
    assert "axis" not in str(quiz.freeze())
