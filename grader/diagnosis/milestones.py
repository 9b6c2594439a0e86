"""Find the first milestone of an exercise that an answer never reaches.

A suite may declare numbers that lie on the way to the result, such as a matrix's eigenvalues. An
answer that rests on another idea, which no edit mends, gives itself away by never having them.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from grader.diagnosis.answer import Milestone
from grader.diagnosis.code import Code
from grader.diagnosis.edit_runner import EditRunner
from grader.diagnosis.remarks import Remark

_TOLERANCE = 1e-6
_LARGEST_PLAIN_DENOMINATOR = 300

Numbers = Mapping[int, np.ndarray]
"""By case: the magnitudes of all that the answer worked out, sorted."""


def missed_milestone(code: Code, runner: EditRunner, passed: set[int]) -> Remark | None:
    """Tell of the first milestone that the answer lacks. `passed` has the cases that it passes."""
    if not runner.cases.milestones:
        return None
    numbers, lines_run = runner.numbers_met(code.text)
    work = (node for node in code.nodes if isinstance(node, ast.Call | ast.BinOp))
    statements = {code.statement_of(node) for node in work}
    if any(s.lineno not in lines_run and not isinstance(s, ast.Raise) for s in statements):
        return None  # The milestone may be among the lines that were never reached.
    opening = "No step of this code gives"
    for milestone in runner.cases.milestones:
        if _is_missed(milestone, numbers, passed):
            words = f"{opening} {milestone.what}. {milestone.advice}".rstrip()
            return Remark(milestone.id, words, is_named=True)
        if _is_surely_reached(milestone, numbers):
            opening = f"This code works out {milestone.what}, but no step of it gives"
    return None


def _is_missed(milestone: Milestone, numbers: Numbers, passed: set[int]) -> bool:
    """Say whether it is lacking in every form on most cases, a failing one among them."""
    forms = {case: milestone.forms(case) for case in numbers if milestone.forms(case)}
    missed = {
        case
        for case in forms
        if not any(_holds(numbers[case], form, _may_be_rescaled(form)) for form in forms[case])
    }
    return 2 * len(missed) > len(forms) and not missed <= passed


def _is_surely_reached(milestone: Milestone, numbers: Numbers) -> bool:
    """Say whether its first form is there, just as it is, on every case."""
    cases = [case for case in numbers if milestone.forms(case)]
    return bool(cases) and all(_holds(numbers[c], milestone.forms(c)[0], False) for c in cases)


def _may_be_rescaled(values: Sequence[float]) -> bool:
    """Say no for values so few, or in so plain a ratio, that some factor would fit by chance."""
    if len(values) < 3:
        return False
    ratio = values[-1] / values[-2]
    plain = Fraction(ratio).limit_denominator(_LARGEST_PLAIN_DENOMINATOR)
    return not math.isclose(plain, ratio, rel_tol=_TOLERANCE)


def _holds(numbers: np.ndarray, values: Sequence[float], rescaled: bool) -> bool:
    """Say whether all the values are among the numbers, or are so times one factor."""
    factors = numbers / values[0] if rescaled else np.ones(1)
    for value in values:
        wanted = value * factors
        first = np.searchsorted(numbers, wanted * (1 - _TOLERANCE))
        factors = factors[first < np.searchsorted(numbers, wanted * (1 + _TOLERANCE))]
    return bool(factors.size)
