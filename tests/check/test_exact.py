from collections import Counter, namedtuple

import numpy as np
import pytest

from grader.check.judges import Exact
from grader.check.verdict import assess
from grader.exercise import Case, Exercise
from grader.sandbox.calls import call_here


def verdict(expected, got):
    exercise = Exercise(reference=lambda: expected, judge=Exact(), public=[Case("the one")])
    return assess(exercise.quiz(None), [call_here(lambda: got, Exact(), [])])


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        ({"a": 2, "b": 1}, Counter("baa")),
        ((1, "x"), namedtuple("Pair", "a b")(np.int64(1), np.str_("x"))),
        ({(1, 2), (3,)}, frozenset([(3,), (1, 2)])),
        ([0.3, 3], [0.1 + 0.2, 0.1 * 30]),
        (None, None),
    ],
)
def test_equal_values_pass(expected, got):
    assert verdict(expected, got).passed


@pytest.mark.parametrize(
    ("expected", "got", "problem"),
    [
        (10**12, 10**12 + 1, "should be 1000000000000, not 1000000000001"),
        ("1", 1, "should be a string, not the number 1"),
        ("a", "a ", "should be 'a', not 'a '"),
        ((1, 2), [1, 2], "should be a tuple, not a list"),
        ([1], np.array([1]), "should be a list, not an array"),
        ([[1], [2, 3]], [[1], [3, 2]], "Entry [1][0] should be 2, not 3"),
        ([1, 2], [1], "should have length 2, not 1"),
        ({"a": 1}, {"A": 1}, "lacks the key 'a'"),
        ({1}, {1, 2}, "should not have the member 2"),
        (0.5, 0.5001, "should be 0.5, not 0.5001"),
        (0.5, 10**400, "should be 0.5"),
    ],
)
def test_the_first_difference_is_named(expected, got, problem):
    assert problem in verdict(expected, got).problem


def test_with_a_reference_of_numbers_a_list_is_an_array_and_a_tuple_a_list():
    exercise = Exercise(reference=lambda a, b: 0, public=[Case("both", [1, 2], (1, 2))])
    assert list(map(type, exercise.quiz(None).trials[0].args)) == [np.ndarray, list]


def test_a_suite_may_change_a_cases_arguments():
    case = Case("changed", [1, 2], 3)
    case.args[-1] = 4
    assert Exercise(reference=lambda a, b: b, public=[case]).quiz(None).trials[0].expected == 4
