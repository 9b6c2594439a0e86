"""An exercise that is called on cases, and the making of its quiz from the right answer."""

import contextlib
import copy
import functools
import hashlib
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from grader.check.judges import Exact, Judge, Numbers
from grader.check.quiz import KnownMistake, Observation, Quiz, Trial, observe, value_fault
from grader.diagnosis.answer import Milestone
from grader.exercise.case import Case
from grader.exercise.master_cell import MasterCell, topics_of
from grader.exercise.milestones import DeclaredMilestone
from grader.exercise.rules import split_rules
from grader.notebook.statements import Statement, split_cell
from grader.sandbox import plain, portable
from grader.sandbox.calls import Outcome, call
from grader.sandbox.effects import EFFECTS, MOST_PRINTED_CHARACTERS
from grader.sandbox.frames import is_frame
from grader.sandbox.modules import preloadable
from grader.sandbox.probes import Probe, Request

Function = TypeVar("Function", bound=Callable[..., Any])
Seed = int | str
Solved = list[tuple[Trial, Outcome]]
"""Trials, each with what the right answer did on it."""

BY_DEFAULT = Numbers()


def _no_master_yet(*args: Any) -> Any:
    raise LookupError("the master's answer can be called from cases and mistakes, but not sooner")


@dataclass(frozen=True)
class Written:
    """A question that a person marks."""

    points: float


@dataclass(frozen=True)
class Mistake:
    id: str
    hint: str
    function: Callable[..., Any]


@dataclass(eq=False, kw_only=True)
class Exercise:
    """An answer that is called on cases, and must do what the master's does."""

    points: float | None = None
    """Unless the master's metadata gives them."""
    answer: str = ""
    """The answer's name in the notebook, if not the exercise's. Exercises may share an answer."""
    use: Callable[..., Any] | None = None
    """Called with the answer and a case's arguments, beside the student's code. Students get it."""
    reference: Any = field(default=_no_master_yet)
    """The right answer, unless it is the master's."""
    public: Sequence[Case]
    """Frozen for the local check. Grading tries them too, but they earn nothing by themselves."""
    hidden: Callable[[np.random.Generator], Iterable[Case]] | Sequence[Case] = ()
    judge: Judge = BY_DEFAULT
    """By default `Numbers`; but `Exact` for a master's answer that gives no float or array."""
    effects: Sequence[str] | None = None
    """Which of "printed", "arguments" and "drawn" to compare. By default, those of the master."""
    needs: Sequence[str] = ()
    """Other exercises that an answer may call, and whose faults it is not charged for."""
    forbidden: str | Sequence[str] = ""
    """Packages, functions or methods that answers may not call."""
    timeout: float | None = None
    """Seconds for one call, in place of the course's limit."""
    equivalent: Mapping[str, str] = field(default_factory=dict)
    """Mutants of the master's answer, as `ksvm audit` prints them, and why each is still right."""

    name: str = field(init=False, default="")
    mistakes: list[Mistake] = field(init=False, default_factory=list)
    milestones: list[DeclaredMilestone] = field(init=False, default_factory=list)
    is_variable: bool = field(init=False, default=False)
    methods: Sequence[str] = field(init=False, default=())
    hash_order: int = field(init=False, default=0)
    surroundings: Callable[[], Any] = field(
        init=False, default_factory=lambda: contextlib.nullcontext
    )
    """Gives the context in which the master's code finds its files."""
    cell: MasterCell = field(init=False, default=MasterCell())
    _quizzes: dict[Seed | None, Quiz] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.uses_master = self.reference is _no_master_yet
        self.as_written = self.uses_master or isinstance(self.judge, Exact) or bool(self.use)
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
        self.suite = next(name for name in modules if not name.startswith("grader.exercise"))
        """The module that declares it. Another may borrow it."""
        self._check_cases()
        if isinstance(self.effects, str) or set(self.effects or ()) - set(EFFECTS):
            raise ValueError(f"`effects` must be a list of some of {', '.join(EFFECTS)}")
        if self.timeout is not None and not 0 < self.timeout < 10**6:
            raise ValueError("`timeout` must be a positive number of seconds")

    def _check_cases(self) -> None:
        if not self.public:
            raise ValueError("an Exercise needs at least one public case")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self.surroundings():
            return self.reference(*args, **kwargs)

    def mistake(self, hint: str, id: str = "") -> Callable[[Function], Function]:
        """Register a wrong answer. Its id is its function's or class's name, unless given."""

        def register(function: Function) -> Function:
            self.mistakes.append(Mistake(id or function.__name__, hint, function))
            return function

        return register

    def milestone(self, what: str, advice: str = "") -> Callable[[Function], Function]:
        """Register numbers on the way to the result, to be named to an answer that lacks them.

        The function is given a case's arguments. It yields several values if any of them will do.
        """

        def register(function: Function) -> Function:
            self.milestones.append(DeclaredMilestone(function.__name__, what, advice, function))
            return function

        return register

    @property
    def functions_for_hints(self) -> list[Callable[..., Any]]:
        return [m.function for m in self.mistakes] + [m.function for m in self.milestones]

    def read_master(self, statements: Sequence[Statement], prompt: str = "") -> None:
        """Learn from the master's cell whether the answer is a variable or a class."""
        self.cell = MasterCell(self.answer, statements, topics_of(prompt))
        self.is_variable = bool(self.use_source) and not self.cell.definition
        self.methods = self.cell.methods_named_in(self.use_source)

    def adopt(self, answer: Any) -> None:
        """Take the master's answer as the reference."""
        self.reference = answer
        if not (callable(answer) or self.use_source):
            raise ValueError(f"{self.answer} is a variable, so declare {self.name} as a Value")

    def allow_for_hash_order(self, levels: int) -> None:
        """Ignore the order of a result's lists, down to `levels`, as the master's is a set's."""
        if levels != self.hash_order:
            self.hash_order, self._quizzes = levels, {}

    def borrowed(self, present: Container[str]) -> "Exercise":
        """Make a copy for a notebook that has only some of the exercises that this one may call."""
        twin = copy.copy(self)
        twin.needs, twin._quizzes = [name for name in self.needs if name in present], {}
        return twin

    @functools.cached_property
    def use_source(self) -> str:
        return self._for_students("use", self.use) if self.use else ""

    def _for_students(self, role: str, function: Callable[..., Any]) -> str:
        """Write out a function's source, unless that would hand out a right or a wrong answer."""
        suite = getattr(sys.modules.get(self.suite), "__dict__", {})
        exercises = [self, *(value for value in suite.values() if isinstance(value, Exercise))]
        secrets = [*exercises, *(e.reference for e in exercises if callable(e.reference))]
        secrets += [function for e in exercises for function in e.functions_for_hints]
        try:
            return portable.source_of(function, secrets)
        except ValueError as error:
            raise ValueError(
                f"the `{role}` of {self.name} cannot go to students: {error}"
            ) from None

    def quiz(self, seed: Seed | None) -> Quiz:
        """Return the public trials, followed by the hidden ones for `seed` unless it is None."""
        if seed not in self._quizzes:
            self._quizzes[seed] = self._make_quiz(seed)
        return self._quizzes[seed]

    def _make_quiz(self, seed: Seed | None) -> Quiz:
        if seed is None:
            self._judge = self._chosen_judge()
            self._public = [self._solve(trial) for trial in self._trials(None)]
            self._observed: dict[tuple[object, ...], tuple[Trial, Observation]] = {}
            hidden: Solved = []
        else:
            self.quiz(None)
            hidden = [self._solve(trial) for trial in self._trials(seed)]
        effects, trials = self._with_effects(self._public + hidden, is_whole=seed is not None)

        @functools.cache
        def constant_passes() -> int:
            graded = [trial for trial in trials if trial.hidden]
            passes = (sum(self._passes(t, outcome) for t in graded) for _, outcome in hidden)
            return max(passes, default=0)

        quiz = self._quiz_of(self._judge, trials, effects)
        return replace(
            quiz,
            mistakes=[self._known(mistake, trials, effects) for mistake in self.mistakes],
            milestones=[self._milestone_on(milestone, trials) for milestone in self.milestones],
            constant_passes=constant_passes,
        )

    def _known(self, mistake: Mistake, trials: list[Trial], effects: list[str]) -> KnownMistake:
        def on(trial: int) -> Observation:
            return self._observe(mistake, trials[trial], effects)

        return KnownMistake(mistake.id, mistake.hint, on, len(trials))

    def _milestone_on(self, milestone: DeclaredMilestone, trials: list[Trial]) -> Milestone:
        def forms(trial: int) -> list[list[float]]:
            with self.surroundings():
                return milestone.forms(trials[trial])

        return Milestone(milestone.id, milestone.what, milestone.advice, functools.cache(forms))

    def _quiz_of(self, judge: Judge, trials: Sequence[Trial], effects: Sequence[str] = ()) -> Quiz:
        """Make a quiz of these trials, with all that the declaration says but its mistakes."""
        traced, rules = split_rules(self.forbidden, can_trace=not self.use_source)
        modules = {module for s in split_cell(self.use_source)[0] for module in s.modules}
        if any(is_frame(value) for trial in trials for value in trial.arguments.values()):
            modules.add("pandas")
        if "drawn" in effects:
            modules.add("matplotlib.pyplot")
        return Quiz(
            self.name,
            judge,
            trials,
            self.needs,
            traced,
            shared_answer="" if self.answer == self.name else self.answer,
            is_variable=self.is_variable,
            methods=self.methods,
            use=self.use_source,
            effects=effects,
            forbidden_names=rules,
            seconds=self.timeout,
            hash_order=self.hash_order,
            modules=preloadable(modules),
        )

    def _trials(self, seed: Seed | None) -> list[Trial]:
        return [case.trial(self.as_written, seed is not None) for case in self._cases(seed)]

    def _cases(self, seed: Seed | None) -> list[Case]:
        """List the public cases, or the hidden ones for a seed."""
        if seed is None:
            cases = list(self.public)
        else:
            digest = hashlib.sha256(f"{seed}/{self.name}".encode()).digest()
            rng = np.random.default_rng(int.from_bytes(digest))
            cases = list(self.hidden(rng) if callable(self.hidden) else self.hidden)
        for case in cases:
            if not isinstance(case, Case):
                raise TypeError(
                    f"the cases of {self.name} must each be a Case, and {case!r} is not"
                )
        return cases

    def _chosen_judge(self) -> Judge:
        judge = self._default_judge() if self.judge is BY_DEFAULT else self.judge
        levels = self.hash_order or int(self.cell.lists_a_set and not self.use)
        if levels and hasattr(judge, "any_order"):
            return replace(judge, any_order=max(levels, judge.any_order))  # type: ignore[call-arg]
        return judge

    def _default_judge(self) -> Judge:
        """Choose by what the right answer returns on the public cases."""
        trials = [trial for trial in self._trials(None) if not trial.raises]
        outcomes = [self._call(self.reference, Exact(), trial, ["printed"]) for trial in trials]
        values = [outcome.value for outcome in outcomes]
        if any(map(_holds_a_table, values)):
            return Exact(
                rtol=1e-6,
                rows_in_order=self.cell.sorts,
                exact_row_numbers=self.cell.speaks_of_row_labels,
                any_container=bool(self.use),
            )
        is_numeric = any(
            isinstance(v, float) or isinstance(v, np.ndarray) and v.dtype.kind in "bif"
            for v in values
        )
        if self.as_written and not is_numeric:
            return Exact(rtol=1e-6, any_container=True) if self.use else Exact()
        return Numbers()

    def _call(self, answer: Any, probe: Probe, trial: Trial, effects: Sequence[str]) -> Outcome:
        """Call the course's own code, in this process and with no time limit."""
        request = Request(self.answer, probe, [], use=self.use_source, effects=effects)
        with self.surroundings():
            outcome = Outcome.from_report(call({self.answer: answer}, request, trial.encoded_args))
        if self.hash_order and "printed" in outcome.effects:  # So that every build is the same.
            outcome.effects["printed"] = "\n".join(sorted(outcome.effects["printed"].splitlines()))
        return outcome

    def _solve(self, trial: Trial) -> tuple[Trial, Outcome]:
        """Call the right answer, and expect its result of the trial."""
        # A judge with its own probe describes all that matters by itself.
        watched = EFFECTS if type(self._judge).probe is Probe.probe else ()
        could_draw = "matplotlib.pyplot" in sys.modules
        outcome = self._call(self.reference, self._judge, trial, watched)
        if not could_draw and "matplotlib.pyplot" in sys.modules:
            outcome = self._call(self.reference, self._judge, trial, watched)
        if trial.raises:
            return trial, outcome
        seen = observe(self._judge, trial.args, outcome)
        return replace(trial, expected=seen.content if seen.kind == "view" else None), outcome

    def _with_effects(self, solved: Solved, is_whole: bool) -> tuple[list[str], list[Trial]]:
        """Add to the trials the effects to compare, and list those to record. Raises if unfit."""
        returned = [outcome for _, outcome in solved if outcome.ending == "returned"]
        had = [name for name in EFFECTS if any(o.effects.get(name) for o in returned)]
        # The Figure or the Axes that a drawing returns says nothing more.
        results = (
            o.value for o in returned if not ("drawn" in had and plain.first_opaque(o.value))
        )
        has_result = any(value is not None for value in results)
        if self.effects is not None:
            effects = list(self.effects)
        else:
            effects = [name for name in had if not (has_result and self.cell.is_incidental(name))]
        trials = []
        for trial, outcome in solved:
            if effects and not trial.raises:
                expected = {name: outcome.effects.get(name) for name in effects}
                trial = replace(trial, effects=expected, ignores_value=not has_result)
            self._refuse_unfit(trial, outcome)
            trials.append(trial)
        if is_whole and not (has_result or effects or any(trial.raises for trial in trials)):
            raise ValueError(
                f"the right answer to {self.name} returns None on every case, and prints, "
                "draws and changes nothing, so `pass` would earn its points. Give it a `use` that "
                "returns what it did"
            )
        # Where the master changes an argument, an answer that does so is not said to overwrite it.
        return [name for name in EFFECTS if name in effects or name in had], trials

    def _refuse_unfit(self, trial: Trial, outcome: Outcome) -> None:
        """Raise if the right answer fails this trial, or does what cannot be compared."""
        seen = observe(self._judge, trial.args, outcome)
        subject = f"the right answer to {self.name}"
        if fault := value_fault(self._judge, trial, seen):
            if seen.kind == "unfit" and self.judge is BY_DEFAULT:
                fault += " For other values, give judge=Exact()."
            elif seen.kind == "raised" and not trial.raises:
                if self.as_written and list in map(type, trial.args):
                    fault += ". A list arrives as a list; for an array, write np.array([...])"
                fault += ". If it is meant to raise, write Case(...).raises(...)."
            raise ValueError(f"{subject} fails on {trial.title!r}: {fault}")
        compared = [None if trial.ignores_value else trial.expected, trial.effects]
        if stranger := plain.first_opaque(compared):
            raise ValueError(
                f"{self.name} returns a <{stranger}>, which needs a judge of its own, or a `use` "
                "that turns it into plain data"
            )
        if len(trial.effects.get("printed", "")) >= MOST_PRINTED_CHARACTERS:
            raise ValueError(f"{subject} prints over {MOST_PRINTED_CHARACTERS:,} characters")
        for panel in trial.effects.get("drawn", ()):
            if panel["others"]:
                raise ValueError(
                    f"{subject} draws a {panel['others'][0]}, and only lines, points, bars and "
                    "images can be compared. Declare it as Written, or give it `use` and `effects`"
                )

    def _observe(self, mistake: Mistake, trial: Trial, effects: Sequence[str]) -> Observation:
        key = id(mistake), id(trial), *effects
        if key not in self._observed:  # The trial is kept too, so that its id is not used again.
            outcome = self._call(self._wrong_answer(mistake), self._judge, trial, effects)
            seen = observe(self._judge, trial.args, outcome)
            seen = replace(
                seen,
                effects={name: got for name, got in seen.effects.items() if name in trial.effects},
                error_bases=seen.error_bases if trial.raises else (),
            )
            self._observed[key] = trial, seen
        return self._observed[key][1]

    def _wrong_answer(self, mistake: Mistake) -> Any:
        return mistake.function

    def _passes(self, trial: Trial, outcome: Outcome) -> bool:
        return value_fault(self._judge, trial, observe(self._judge, trial.args, outcome)) is None


def _holds_a_table(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_a_table, value.values() if isinstance(value, dict) else value))
    return is_frame(value)


def exercises_in(namespace: Mapping[str, Any]) -> dict[str, Exercise]:
    """Find a suite's coded exercises, and name each after its variable."""
    found = {name: value for name, value in namespace.items() if isinstance(value, Exercise)}
    for name, exercise in found.items():
        exercise.name, exercise.answer = name, exercise.answer or name
    return found
