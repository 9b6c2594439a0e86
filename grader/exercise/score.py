"""An exercise whose predictions are scored on held-out data, with points in steps."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from grader.check.judges.held_out import HeldOut
from grader.check.quiz import Quiz, Trial
from grader.exercise.case import Case
from grader.exercise.declaration import Exercise, Seed
from grader.sandbox.probes import THE_VALUE_ITSELF

_ACCURACY = """import numpy as np
def accuracy(labels, predictions):
    return np.mean(labels == predictions)"""


@dataclass(eq=False, kw_only=True)
class Score(Exercise):
    """Each case is `scored_against` its labels, and the mean over the hidden ones earns a step.

    An answer that is a variable of predictions has one hidden case, with no arguments.
    """

    steps: Mapping[float, float]
    """The points that each score earns. The best step has all of the exercise's points."""
    metric: Callable[[Any, Any], float] | None = None
    """A function of the labels and the predictions, by default accuracy. Students get it."""
    public: Sequence[Case] = ()

    def _check_cases(self) -> None:
        if not self.steps or min(self.steps.values()) <= 0:
            raise ValueError("`steps` must give the points for each score, as {0.8: 2, 0.9: 4}")
        if self.points not in (None, most := max(self.steps.values())):
            raise ValueError(f"the best of the `steps` earns {most} points, not {self.points}")
        if not self.hidden:
            raise ValueError("a Score needs its held-out data, as hidden=[Case(...)]")
        self.points = most

    def mistake(self, hint: str, id: str = "") -> NoReturn:
        raise ValueError("a Score has no named mistakes, as any predictions may be tried")

    @functools.cached_property
    def use_source(self) -> str:
        takes_arguments = any(case.as_written or case.keywords for case in self._cases(0))
        return super().use_source or ("" if takes_arguments else THE_VALUE_ITSELF)

    def _make_quiz(self, seed: Seed | None) -> Quiz:
        held_out = self._labelled(0 if seed is None else seed)
        judge = self._held_out_judge(held_out[0].expected)
        if seed is not None:
            quiz = self._quiz_of(judge, held_out)
            # Count every case as free, so that only the score earns points.
            return replace(quiz, constant_passes=lambda: len(held_out))
        if self.public:
            return self._quiz_of(judge, self._labelled(None))
        if held_out[0].arguments:
            raise ValueError(f"{self.name} needs a public case too, for the notebook's check")
        return self._quiz_of(judge, [Trial("its predictions", [], len(held_out[0].expected))])

    def _labelled(self, seed: Seed | None) -> list[Trial]:
        trials = []
        for case in self._cases(seed):
            if case.labels is None or not case.labels.ndim:
                raise ValueError(
                    f"the case {case.title!r} of {self.name} needs .scored_against(labels)"
                )
            trials.append(replace(case.trial(True, seed is not None), expected=case.labels))
        return trials

    def _held_out_judge(self, labels: np.ndarray) -> HeldOut:
        metric = self._for_students("metric", self.metric) if self.metric else _ACCURACY
        if (
            len(labels) > 5
            and json.dumps(labels.ravel().tolist())[1:-1] in metric + self.use_source
        ):
            raise ValueError(f"the `use` or `metric` of {self.name} would hand out its labels")
        most = max(self.steps.values())
        easiest_first = sorted(self.steps, key=self.steps.__getitem__)
        steps = [[float(score), self.steps[score] / most] for score in easiest_first]
        # Perfect predictions lie on the good side of every step.
        perfect = HeldOut(metric, steps, True).score(labels, labels)
        easiest = easiest_first[0]
        is_an_error = perfect == 0
        higher_is_better = perfect > easiest or (perfect == easiest and not is_an_error)
        if easiest_first != sorted(easiest_first, reverse=not higher_is_better):
            raise ValueError(f"the `steps` of {self.name} give fewer points for a better score")
        return HeldOut(metric, steps, bool(higher_is_better))
