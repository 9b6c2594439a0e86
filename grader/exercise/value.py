"""An exercise whose answer is a variable: a number, a choice, an array or a table."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grader.check.judges import Exact, Judge
from grader.check.judges.key import DEFAULT_RTOL, Key, kind_of
from grader.check.quiz import Quiz
from grader.exercise.case import Case
from grader.exercise.declaration import Exercise, Mistake, Seed
from grader.sandbox.probes import THE_VALUE_ITSELF


@dataclass(eq=False, kw_only=True)
class Value(Exercise):
    """A variable that must equal the master's. A mistake is a function that returns a wrong one."""

    rtol: float = DEFAULT_RTOL
    atol: float = 0.0
    """A number may be off by `rtol` of itself, plus `atol`."""
    choices: Sequence[str] = ()
    """The options of a multiple choice, so that the notebook's check can refuse any other."""
    practice: bool = False
    """Whether the key goes into the kit, so that the notebook's check says if it is right."""
    public: Sequence[Case] = field(init=False, default=(Case("its value"),))
    hidden: Sequence[Case] = field(init=False, default=())

    @functools.cached_property
    def use_source(self) -> str:
        return super().use_source or THE_VALUE_ITSELF

    def _default_judge(self) -> Judge:
        [trial] = self._trials(None)
        key = self._call(self.reference, Exact(), trial, ["printed"]).value
        kind = kind_of(key, self.cell.is_typed and not self.use)
        return Key(
            kind,
            self.rtol,
            self.atol,
            list(self.choices),
            rows_in_order=self.cell.sorts,
            exact_row_numbers=self.cell.speaks_of_row_labels,
        )

    def _make_quiz(self, seed: Seed | None) -> Quiz:
        if seed is None:
            self._with_key = super()._make_quiz(None)
        else:
            self.quiz(None)
        quiz = replace(self._with_key, hides_key=not self.practice)
        [trial] = quiz.trials
        if seed is not None:
            return replace(quiz, trials=[replace(trial, hidden=True)])
        if self.practice:
            return quiz
        # All that goes into the kit is the kind of value that is wanted.
        without_key = replace(trial, expected=None, effects={})
        judge = self._default_judge()
        return replace(quiz, judge=judge, trials=[without_key], mistakes=(), milestones=())

    def _wrong_answer(self, mistake: Mistake) -> Any:
        return mistake.function()
