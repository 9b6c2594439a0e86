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


def missed_milestone(code: Code, runner: EditRunner) -> Remark | None:
    """Tell of the first milestone that the answer lacks."""
    if not runner.cases.milestones:
        return None
    numbers, lines_run = runner.numbers_met(code.text)
    work = (node for node in code.nodes if isinstance(node, ast.Call | ast.BinOp))
    statements = {code.statement_of(node) for node in work}
    if any(s.lineno not in lines_run and not isinstance(s, ast.Raise) for s in statements):
        return None  # The milestone may be among the lines that were never reached.
    reached = ""
    for milestone in runner.cases.milestones:
        cases = [case for case in numbers if milestone.forms(case)]
        found = [case for case in cases if _is_there(milestone, numbers, case)]
        if 2 * len(found) < len(cases):
            if _is_partly_there(milestone, numbers):
                return None  # Then the method is likely right, and advice on it would mislead.
            lack = "on most inputs does not arrive" if found else "never arrives"
            words = f"This code {reached}{lack} at {milestone.what}. {milestone.advice}"
            return Remark(milestone.id, words.rstrip(), is_named=True)
        if cases and not _is_surely_reached(milestone, numbers):
            return None  # A later one would be missed for a fault that may lie here.
        reached = f"works out {milestone.what}, but " if cases else reached
    return None


def _is_there(milestone: Milestone, numbers: Numbers, case: int) -> bool:
    return any(_holds(numbers[case], f, _may_be_rescaled(f)) for f in milestone.forms(case))


def _is_surely_reached(milestone: Milestone, numbers: Numbers) -> bool:
    """Say whether its first form is there, just as it is, on every case."""
    cases = [case for case in numbers if milestone.forms(case)]
    return all(_holds(numbers[c], milestone.forms(c)[0], False) for c in cases)


def _is_partly_there(milestone: Milestone, numbers: Numbers) -> bool:
    """Say whether most cases have some of its values, and not by chance."""

    def has_some(case: int, values: Sequence[float]) -> bool:
        held = [value for value in values if _holds(numbers[case], [value], False)]
        return not all(map(_is_plain, held)) or 2 * len(held) >= max(len(values), 6)

    cases = [case for case in numbers if milestone.forms(case)]
    with_some = [c for c in cases if any(has_some(c, form) for form in milestone.forms(c))]
    return 2 * len(with_some) > len(cases)


def _may_be_rescaled(values: Sequence[float]) -> bool:
    """Say no for values so few, or in so plain a ratio, that some factor would fit by chance."""
    return len(values) >= 3 and not _is_plain(values[-1] / values[-2])


def _is_plain(number: float) -> bool:
    plain = Fraction(number).limit_denominator(_LARGEST_PLAIN_DENOMINATOR)
    return math.isclose(plain, number, rel_tol=_TOLERANCE)


def _holds(numbers: np.ndarray, values: Sequence[float], rescaled: bool) -> bool:
    """Say whether all the values are among the numbers, or are so times one factor."""
    factors = numbers / values[0] if rescaled else np.ones(1)
    for value in values:
        wanted = value * factors
        first = np.searchsorted(numbers, wanted * (1 - _TOLERANCE))
        factors = factors[first < np.searchsorted(numbers, wanted * (1 + _TOLERANCE))]
    return bool(factors.size)
