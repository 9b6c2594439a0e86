"""Present a quiz to the diagnosis, which judges no outcome by itself."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from grader.check.forbidden import first_use
from grader.check.judges import Exact, HeldOut, fit_shape
from grader.check.quiz import (
    KnownMistake,
    Observation,
    Quiz,
    behaves_like,
    observe,
    two_mistakes,
    value_fault,
)
from grader.notebook.statements import Statement, split_cell
from grader.sandbox.calls import Outcome
from grader.sandbox.frames import is_frame

_BITS_OF_A_DECIMAL, _MOST_BITS_OF_A_CASE, _BITS_OF_AN_IDENTITY = 20, 32, 64
_LARGEST_PLAIN_DENOMINATOR = 1000


class QuizCases:
    """A quiz in the form that the diagnosis asks for: see `grader.diagnosis.answer.Cases`."""

    def __init__(self, quiz: Quiz, notebook: Sequence[Statement] = ()) -> None:
        self._quiz, self._notebook = quiz, notebook
        self.request, self.milestones = quiz.request, quiz.milestones
        self._draws = any(module.startswith("matplotlib") for module in quiz.judge.imports())
        self._is_symbolic = "sympy" in quiz.judge.imports()
        # By case and the outcome's id. The outcome is kept too, so that its id is not used again.
        self._observations: dict[tuple[int, int], tuple[Outcome, Observation]] = {}

    @functools.cached_property
    def _mistakes(self) -> dict[str, KnownMistake]:
        return {mistake.id: mistake for mistake in self._quiz.mistakes}

    @property
    def hints(self) -> dict[str, str]:
        return {mistake.id: mistake.hint for mistake in self._mistakes.values()}

    def is_telling(self, mistake: str) -> bool:
        views = [
            seen.content for seen in self._mistakes[mistake].observations if seen.kind == "view"
        ]
        right = [trial.expected for trial in self._quiz.trials]
        return _share_of_zeros(views) < max(0.7, _share_of_zeros(right) + 0.1)

    def gives_values(self, mistake: str) -> bool:
        return any(seen.kind == "view" for seen in self._mistakes[mistake].observations)

    @functools.cached_property
    def is_numerical(self) -> bool:
        results = [self._quiz.judge.essence(trial.expected) for trial in self._quiz.trials]
        floats = (leaf for leaf in _leaves(results) if isinstance(leaf, float))
        return self._is_symbolic or not all(map(float.is_integer, floats))

    def size(self, case: int) -> int:
        return self._quiz.trials[case].size

    def bits(self, case: int, outcome: Outcome | None) -> float:
        if self._is_symbolic:
            return _BITS_OF_AN_IDENTITY
        judge, trial, bits = self._quiz.judge, self._quiz.trials[case], 0.0
        leaves = _leaves([judge.essence(trial.expected), trial.effects])
        if outcome and (seen := self._observe(case, outcome)).kind == "view":
            given = _leaves([judge.essence(seen.content), seen.effects if trial.effects else {}])
            if len(given) == len(leaves):
                wrong = [a for a, b in zip(leaves, given, strict=True) if not _is_near(a, b)]
                leaves = wrong or leaves  # It may be their container that is wrong.
        for leaf in leaves:
            bits += _bits(leaf, getattr(judge, "atol", 0))
            if bits >= _MOST_BITS_OF_A_CASE:
                return _MOST_BITS_OF_A_CASE
        return max(1, bits)

    def expects_a_value(self, case: int) -> bool:
        trial = self._quiz.trials[case]
        is_needless = trial.ignores_value or trial.raises or self._draws
        return trial.expected is not None and not is_needless

    def plain_result(self, case: int) -> list[Any]:
        quiz, trial = self._quiz, self._quiz.trials[case]
        is_own = not (quiz.use or quiz.effects or trial.raises or quiz.hash_order)
        is_plain = not (isinstance(trial.expected, np.ndarray) or is_frame(trial.expected))
        return [trial.expected] if type(quiz.judge) is Exact and is_own and is_plain else []

    def allows(self, text: str) -> bool:
        rules = self._quiz.forbidden_names
        return not (rules and first_use(rules, split_cell(text)[0], self._notebook))

    def has_right_value(self, case: int, outcome: Outcome) -> bool:
        judge, trial, seen = self._quiz.judge, self._quiz.trials[case], self._observe(case, outcome)
        if value_fault(judge, trial, seen) is not None:
            return False
        if not isinstance(judge, HeldOut):
            return True
        # Predictions that can be scored are not yet right ones.
        has_labels = not isinstance(trial.expected, int)
        score = judge.score(trial.expected, seen.content) if has_labels else math.nan
        return judge.steps_reached(score) == len(judge.steps)

    def nearness(self, case: int, outcome: Outcome) -> float:
        expected, seen = self._quiz.trials[case].expected, self._observe(case, outcome)
        if seen.kind != "view":
            return 0.0 if seen.kind == "raised" else 0.5
        if not (isinstance(expected, np.ndarray) and isinstance(seen.content, np.ndarray)):
            return 1.5 if type(expected) is type(seen.content) else 1.0
        got = fit_shape(seen.content, expected.shape)
        if got.shape != expected.shape or not got.size or not np.isfinite(got).all():
            return 1.0
        with np.errstate(all="ignore"):
            error = np.abs(got - expected)
            share_right = (error <= 1e-6 * np.abs(expected)).mean()
            relative_error = error.sum() / (np.abs(expected).sum() or 1)
            return float(2 + share_right / 2 + 0.5 / (1 + relative_error))

    def behaves_like(self, mistake: str, case: int, outcome: Outcome) -> bool:
        return behaves_like(self._quiz, self._mistakes[mistake], case, self._observe(case, outcome))

    def two_mistakes(self, outcomes: Sequence[Outcome]) -> list[str]:
        seen = [self._observe(case, outcome) for case, outcome in enumerate(outcomes)]
        return [mistake.id for mistake in two_mistakes(self._quiz, seen)]

    def is_yes_or_no(self, mistake: str) -> bool:
        return all(isinstance(seen.content, bool) for seen in self._mistakes[mistake].observations)

    def _observe(self, case: int, outcome: Outcome) -> Observation:
        key = case, id(outcome)
        if key not in self._observations:
            seen = observe(self._quiz.judge, self._quiz.trials[case].args, outcome)
            self._observations[key] = outcome, seen
        return self._observations[key][1]


def _leaves(value: Any) -> list[Any]:
    """Return the numbers, strings and other single values in plain data."""
    if isinstance(value, np.ndarray) or is_frame(value):
        return np.asarray(value).ravel()[:100].tolist()
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


def _is_near(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-6)
    return type(one) is type(other) and bool(one == other)


def _bits(leaf: Any, allowance: float) -> float:
    """Estimate how hard one value is to hit by chance, if it may be off by `allowance`."""
    if leaf is None or isinstance(leaf, bool):
        return 1
    if isinstance(leaf, str):
        return 3 * len(leaf)
    if not isinstance(leaf, int | float):
        return _MOST_BITS_OF_A_CASE
    if isinstance(leaf, float) and not math.isfinite(leaf):
        return 1
    # Many formulas give 1/2, and many models an accuracy of 44/47.
    plain = Fraction(leaf).limit_denominator(_LARGEST_PLAIN_DENOMINATOR)
    is_plain = isinstance(leaf, int) or math.isclose(plain, leaf)
    bits = 1 + math.log2((1 + abs(plain.numerator)) * plain.denominator)
    bits = bits if is_plain else _BITS_OF_A_DECIMAL
    return min(bits, 1 + math.log2(1 + abs(leaf) / allowance)) if allowance else bits


def _share_of_zeros(values: Sequence[Any]) -> float:
    numbers = [leaf for leaf in _leaves(values) if type(leaf) in (int, float)]
    return numbers.count(0) / len(numbers) if numbers else 0.0
