"""Find the first milestone of an exercise that an answer never reaches.

A suite may declare values that lie on the way to the result, such as a matrix's eigenvalues. An
answer that rests on another idea, which no edit mends, gives itself away by never having them.
"""

import ast
from collections.abc import Mapping, Sequence

import numpy as np

from grader.diagnosis.answer import Milestone
from grader.diagnosis.code import Code
from grader.diagnosis.edit_runner import EditRunner

_TOLERANCE = 1e-6
_FEWEST_TO_RESCALE = 3
"""With fewer values, some factor would fit by chance."""


def missed_milestone(code: Code, runner: EditRunner, passed: set[int]) -> Milestone | None:
    """Return the first milestone that the answer lacks on most cases, a failing one among them."""
    if not runner.cases.milestones:
        return None
    numbers, lines_run = runner.numbers_met(code.text)
    work = (node for node in code.nodes if isinstance(node, ast.Call | ast.BinOp))
    statements = {code.statement_of(node) for node in work}
    if any(s.lineno not in lines_run and not isinstance(s, ast.Raise) for s in statements):
        return None  # The milestone may be among the lines that were never reached.
    return next(
        (
            milestone
            for milestone in runner.cases.milestones
            if _is_missed(milestone, numbers, passed)
        ),
        None,
    )


def _is_missed(milestone: Milestone, numbers: Mapping[int, np.ndarray], passed: set[int]) -> bool:
    forms = {case: milestone.forms(case) for case in numbers}
    cases = {case for case in numbers if forms[case]}
    missed = {case for case in cases if not _has_any(numbers[case], forms[case])}
    return 2 * len(missed) > len(cases) and not missed <= passed


def _has_any(numbers: np.ndarray, forms: Sequence[Sequence[float]]) -> bool:
    """Say whether the sorted `numbers` hold all the values of one form, perhaps rescaled."""
    for values in forms:
        factors = numbers / values[0] if len(values) >= _FEWEST_TO_RESCALE else np.ones(1)
        for value in values:
            wanted = value * factors
            first = np.searchsorted(numbers, wanted * (1 - _TOLERANCE))
            factors = factors[first < np.searchsorted(numbers, wanted * (1 + _TOLERANCE))]
        if factors.size:
            return True
    return False
