"""The one declaration of an exercise, from which its tests, checks and audit all come.

In a suite, the variable's name is the exercise's name:

    def point_sets(rng):
        for n, m, d in [(3, 5, 2), (4, 4, 3)]:
            yield Case("random points", rng.normal(size=(n, d)), rng.normal(size=(m, d)), 0.3)

    rbf_gram = Exercise(
        reference=kernels.rbf_gram,
        needs=["squared_distances"],
        public=[Case("two points at distance 2", [[0.0, 0.0]], [[2.0, 0.0]], 0.25)],
        hidden=point_sets,
        forbidden="sklearn",
    )

    @rbf_gram.mistake("The distance in the exponent has to be squared.")
    def distance_not_squared(X, Z, gamma):
        return np.exp(-gamma * np.sqrt(squared_distances(X, Z)))

Write a mistake as a student would, with names that the notebook has too (`np`, given functions,
other exercises: calling an `Exercise` calls its reference). `ksvm demo` puts such mistakes in
its synthetic class.
"""

import functools
import hashlib
import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from grader.check import plain
from grader.check.calls import Outcome, call_here
from grader.check.judges import Judge, Numbers
from grader.check.quiz import KnownMistake, Observation, Quiz, Trial, observe, value_fault

Function = TypeVar("Function", bound=Callable[..., Any])
Seed = int | str


class Case:
    """A title for students and a call's arguments, which are plain data or sympy symbols.

    A list becomes an array (of integers, if it holds only those). To pass a list, write a tuple.
    """

    def __init__(self, title: str, *args: Any) -> None:
        self.title = title
        self.args = [np.array(a) if isinstance(a, list) else a for a in args]


@dataclass(frozen=True)
class Mistake:
    id: str
    hint: str
    function: Callable[..., Any]


@dataclass(eq=False, kw_only=True)
class Exercise:
    reference: Callable[..., Any]
    public: Sequence[Case]
    """Frozen for the local check. Grading tries them too, but they earn nothing by themselves."""
    hidden: Callable[[np.random.Generator], Iterable[Case]] = lambda rng: ()
    judge: Judge = field(default_factory=Numbers)
    needs: Sequence[str] = ()
    """Other exercises that an answer may call, and whose faults it is not charged for."""
    forbidden: str = ""
    """A package that answers may not call."""
    equivalent: Mapping[str, str] = field(default_factory=dict)
    """Mutants of the master's answer, as `ksvm audit` prints them, and why each is still right."""
    name: str = field(init=False, default="")
    mistakes: list[Mistake] = field(init=False, default_factory=list)
    _quizzes: dict[Seed | None, Quiz] = field(init=False, default_factory=dict)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.reference(*args, **kwargs)

    def mistake(self, hint: str, id: str = "") -> Callable[[Function], Function]:
        """Register a wrong answer. Its id is the function's name, unless one is given."""

        def register(function: Function) -> Function:
            self.mistakes.append(Mistake(id or function.__name__, hint, function))
            return function

        return register

    def quiz(self, seed: Seed | None) -> Quiz:
        """The public trials, followed by the hidden ones for `seed` unless it is None."""
        if seed not in self._quizzes:
            self._quizzes[seed] = self._make_quiz(seed)
        return self._quizzes[seed]

    def _make_quiz(self, seed: Seed | None) -> Quiz:
        if seed is None:
            public, cases = None, self.public
        else:
            digest = hashlib.sha256(f"{seed}/{self.name}".encode()).digest()
            public = self.quiz(None)
            cases = list(self.hidden(np.random.default_rng(int.from_bytes(digest))))
        solved = [self._solve(case, hidden=seed is not None) for case in cases]
        trials = [trial for trial, _ in solved]

        @functools.cache
        def mistakes() -> list[KnownMistake]:
            earlier = {m.id: m.observations for m in public.mistakes()} if public else {}
            return [
                KnownMistake(m.id, m.hint, [*earlier.get(m.id, ()), *self._observe(m, trials)])
                for m in self.mistakes
            ]

        @functools.cache
        def constant_passes() -> int:
            return max(sum(self._passes(t, outcome) for t in trials) for _, outcome in solved)

        every = [*public.trials, *trials] if public else trials
        return Quiz(
            self.name, self.judge, every, self.needs, self.forbidden, mistakes, constant_passes
        )

    def _solve(self, case: Case, hidden: bool) -> tuple[Trial, Outcome]:
        encoded = plain.encode(case.args)
        args = plain.decode(encoded)
        outcome = call_here(self.reference, self.judge, encoded)
        seen = observe(self.judge, args, outcome)
        trial = Trial(case.title, args, seen.content, hidden)
        if fault := value_fault(self.judge, trial, seen):
            raise ValueError(f"the reference for {self.name} fails on {case.title!r}: {fault}")
        return trial, outcome

    def _observe(self, mistake: Mistake, trials: Sequence[Trial]) -> list[Observation]:
        return [
            observe(self.judge, t.args, call_here(mistake.function, self.judge, t.encoded_args))
            for t in trials
        ]

    def _passes(self, trial: Trial, outcome: Outcome) -> bool:
        return value_fault(self.judge, trial, observe(self.judge, trial.args, outcome)) is None


def exercises_in(namespace: Mapping[str, Any]) -> dict[str, Exercise]:
    found = {name: value for name, value in namespace.items() if isinstance(value, Exercise)}
    for name, exercise in found.items():
        exercise.name = name
    return found


def load_suite(assignment: str) -> dict[str, Exercise]:
    return exercises_in(vars(importlib.import_module(f"grader.suites.test_{assignment}")))
