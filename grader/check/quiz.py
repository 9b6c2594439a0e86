"""An exercise as data: calls to make, and what right and known wrong answers give on them."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np

from grader.check import judges
from grader.check.effects import Effects, effect_difference
from grader.check.errors import Unfit
from grader.check.judges import Args, Judge
from grader.diagnosis.answer import Milestone
from grader.sandbox import plain
from grader.sandbox.calls import Outcome, encode_call
from grader.sandbox.frames import is_frame
from grader.sandbox.probes import Request
from grader.sandbox.runner import until_stopped

_FOR_A_SINGLE_ENTRY = 30


@dataclass(frozen=True)
class Trial:
    """One case, with what is expected of it."""

    title: str
    args: Args
    expected: Any
    hidden: bool = False
    keywords: Mapping[str, Any] = field(default_factory=dict)
    typed: Sequence[str] = ()
    """The lines that `input()` gives."""
    raises: str = ""
    """The name of the exception that is expected in place of a result."""
    effects: Effects = field(default_factory=dict)
    """What the master printed, drew or changed in its arguments, where that is compared."""
    ignores_value: bool = False
    """Whether the effects are all that counts, since the master never returns anything."""

    @functools.cached_property
    def encoded_args(self) -> Any:
        return encode_call(self.args, self.keywords, self.typed)

    @property
    def arguments(self) -> dict[Any, Any]:
        """The arguments by position or keyword."""
        return {**dict(enumerate(self.args)), **self.keywords}

    @functools.cached_property
    def size(self) -> int:
        """How hard it is to learn from: mostly, how many numbers a student has to read.

        Arrays of one entry hide what a step does, so a case that has one counts as large.
        """
        arrays = [v for v in self.arguments.values() if isinstance(v, np.ndarray) or is_frame(v)]
        others = len(self.arguments) - len(arrays)
        size = others + sum(array.size for array in arrays) + getattr(self.expected, "size", 1)
        return size + _FOR_A_SINGLE_ENTRY * any(array.size == 1 for array in arrays)


@dataclass(frozen=True)
class Observation:
    """An outcome as its judge sees it: a view, or else the reason why there is none."""

    kind: Literal["view", "unfit", "raised"]
    content: Any
    overwritten: bool = False
    effects: Effects = field(default_factory=dict)
    error_bases: Sequence[str] = ()


@dataclass(frozen=True)
class KnownMistake:
    id: str
    hint: str
    on: Callable[[int], Observation]
    """Gives what it does on the trial with this number. It is run only when that is asked."""
    trials: int

    @property
    def observations(self) -> Iterator[Observation]:
        return map(self.on, range(self.trials))


@dataclass(frozen=True)
class Quiz:
    """One exercise's trials for one seed, with its judge and its named mistakes."""

    name: str
    judge: Judge
    trials: Sequence[Trial]
    needs: Sequence[str]
    forbidden: str
    """A package that is traced while the answer runs."""
    mistakes: Sequence[KnownMistake] = ()
    milestones: Sequence[Milestone] = ()
    constant_passes: Callable[[], int] = int
    """Counts the hidden trials that the best constant answer passes."""

    shared_answer: str = ""
    """The answer's name in the notebook, if it is not the exercise's."""
    is_variable: bool = False
    methods: Sequence[str] = ()
    """The methods of a class that this exercise calls."""
    use: str = ""
    """The source of the function that is called with the answer, if it is not called itself."""
    effects: Sequence[str] = ()
    forbidden_names: Sequence[str] = ()
    """The rules that `check.forbidden` looks for in the code."""
    seconds: float | None = None
    hides_key: bool = False
    """Whether what is expected stays out of the kit and the feedback."""
    hash_order: int = 0
    """How many levels of lists the build found to be in a set's order, which is then ignored."""
    modules: Sequence[str] = ()
    """Libraries that the calls need, whatever the answer imports."""

    @property
    def answer(self) -> str:
        return self.shared_answer or self.name

    @functools.cached_property
    def request(self) -> Request:
        calls = [trial.encoded_args for trial in self.trials]
        return Request(
            self.answer, self.judge, calls, self.forbidden, self.seconds, self.use, self.effects
        )

    def collect(self, call: Callable[[Trial], Outcome]) -> list[Outcome]:
        return until_stopped(map(call, self.trials))

    def freeze(self) -> dict[str, Any]:
        """Write the quiz as JSON, for the handout."""
        cases = range(len(self.trials))
        milestones = [[m.id, m.what, m.advice, list(map(m.forms, cases))] for m in self.milestones]
        return {
            "judge": judges.freeze(self.judge),
            "needs": list(self.needs),
            "forbidden": self.forbidden,
            "trials": [_frozen(trial) for trial in self.trials],
            "mistakes": [
                [m.id, m.hint, [_frozen(seen) for seen in m.observations]] for m in self.mistakes
            ],
            **({"milestones": milestones} if milestones else {}),
            **_set_fields(self, after="constant_passes"),
        }

    @classmethod
    def thaw(cls, name: str, frozen: dict[str, Any]) -> "Quiz":
        milestones = frozen.get("milestones", ())
        rebuilt: dict[str, Any] = {
            "judge": judges.thaw(frozen["judge"]),
            "trials": [_thawed(Trial, trial) for trial in frozen["trials"]],
            "mistakes": [_thawed_mistake(*mistake) for mistake in frozen["mistakes"]],
            "milestones": [
                Milestone(id, what, advice, forms.__getitem__)
                for id, what, advice, forms in milestones
            ],
        }
        return cls(name, **frozen | rebuilt)


def _thawed_mistake(id: str, hint: str, frozen: list[Any]) -> KnownMistake:
    on = functools.cache(lambda trial: _thawed(Observation, frozen[trial]))
    return KnownMistake(id, hint, on, len(frozen))


def _frozen(record: Trial | Observation) -> list[Any]:
    """Encode the first three fields, and then any others that are set, by name."""
    names = [part.name for part in fields(record)[:3]]
    values = [getattr(record, name) for name in names]
    if others := _set_fields(record, after=names[-1]):
        values.append(others)
    return [plain.encode(value, keep_containers=True) for value in values]


def _thawed(kind: Callable[..., Any], frozen: list[Any]) -> Any:
    first, second, third, *others = map(plain.decode, frozen)
    return kind(first, second, third, **(others[0] if others else {}))


def _set_fields(record: Any, after: str) -> dict[str, Any]:
    names = [part.name for part in fields(record)]
    later = names[names.index(after) + 1 :]
    return {name: getattr(record, name) for name in later if getattr(record, name)}


def prerequisites(name: str, needs: Mapping[str, Sequence[str]]) -> list[str]:
    """List the exercises that `name` needs, directly or not, each after those that it needs."""
    indirect = [earlier for need in needs[name] for earlier in prerequisites(need, needs)]
    return list(dict.fromkeys([*indirect, *needs[name]]))


def observe(judge: Judge, args: Args, outcome: Outcome) -> Observation:
    """Reduce an outcome to what its judge compares."""
    if outcome.ending != "returned":
        raised = [outcome.error_type, outcome.message.partition("\n")[0]]
        return Observation("raised", raised, error_bases=outcome.error_bases)
    try:
        with np.errstate(all="ignore"):
            view = judge.view(args, outcome.value)
    except Unfit as error:
        return Observation("unfit", str(error), outcome.overwritten, outcome.effects)
    return Observation("view", view, outcome.overwritten, outcome.effects)


def value_fault(judge: Judge, trial: Trial, seen: Observation) -> str | None:
    """Say what is wrong with the result, the exception or an effect, or return None if nothing."""
    if trial.raises:
        if seen.kind != "raised":
            return f"It should raise {trial.raises}, but raises nothing."
        if trial.raises in (seen.content[0], *seen.error_bases):
            return None
        return f"It should raise {trial.raises}, not {seen.content[1]}"
    fault = result_fault(judge, trial, seen)
    if fault is None and trial.effects:
        difference = effect_difference(judge, trial.arguments, trial.effects, seen.effects)
        return difference.problem if difference else None
    return fault


def result_fault(judge: Judge, trial: Trial, seen: Observation) -> str | None:
    """Say what is wrong with the result alone, on a trial that expects one."""
    if seen.kind == "raised":
        return str(seen.content[1])
    if trial.ignores_value:
        return None
    if seen.kind == "unfit":
        return str(seen.content)
    with np.errstate(all="ignore"):
        return judge.fault(trial.args, trial.expected, seen.content)


def is_right(judge: Judge, trial: Trial, seen: Observation) -> bool:
    """Say whether a call did all that it should, and overwrote no argument."""
    return not seen.overwritten and value_fault(judge, trial, seen) is None


def matching_mistakes(quiz: Quiz, observations: Sequence[Observation]) -> Iterable[KnownMistake]:
    """Yield the named mistakes that behave as the answer did on every trial."""
    for mistake in quiz.mistakes:
        always_raises = all(known.kind == "raised" for known in mistake.observations)
        if all(
            are_alike(quiz.judge, trial, known, seen, always_raises)
            for trial, known, seen in zip(
                quiz.trials, mistake.observations, observations, strict=True
            )
        ):
            yield mistake


def two_mistakes(quiz: Quiz, observations: Sequence[Observation]) -> list[KnownMistake]:
    """Find two named mistakes that show on different trials and between them explain all.

    Where several pairs would do, only a mistake that is in all of them is given.
    """
    if len(observations) != len(quiz.trials):
        return []

    def failed(seen: Iterable[Observation]) -> set[int]:
        pairs = enumerate(zip(quiz.trials, seen, strict=True))
        return {i for i, (trial, one) in pairs if value_fault(quiz.judge, trial, one) is not None}

    def shows(mistake: KnownMistake, trials: set[int]) -> bool:
        return bool(trials) and all(behaves_like(quiz, mistake, i, observations[i]) for i in trials)

    wrong = failed(observations)
    passed = sorted(set(range(len(observations))) - wrong)
    known = [
        (mistake, failed(mistake.observations))
        for mistake in quiz.mistakes
        if all(value_fault(quiz.judge, quiz.trials[i], mistake.on(i)) is None for i in passed)
    ]
    pairs = [
        {one.id, other.id}
        for (one, its), (other, others) in itertools.combinations(known, 2)
        if its | others == wrong and shows(one, its - others) and shows(other, others - its)
    ]
    return [mistake for mistake, _ in known if pairs and all(mistake.id in p for p in pairs)]


def behaves_like(quiz: Quiz, mistake: KnownMistake, trial: int, seen: Observation) -> bool:
    """Say whether the answer behaved as this named mistake does on one trial."""
    return are_alike(quiz.judge, quiz.trials[trial], mistake.on(trial), seen, exact=False)


def are_alike(
    judge: Judge, trial: Trial, known: Observation, seen: Observation, exact: bool
) -> bool:
    if known.kind != seen.kind or (known.overwritten and not seen.overwritten):
        return False
    if known.effects and effect_difference(judge, trial.arguments, known.effects, seen.effects):
        return False
    if known.kind == "view":
        with np.errstate(all="ignore"):
            # Rounding can hide a fault from `alike`, such as an entry of -1e-16.
            return judge.alike(trial.args, known.content, seen.content) and (
                value_fault(judge, trial, known) is None
            ) == (value_fault(judge, trial, seen) is None)
    # An exception's type alone is evidence only beside values that match.
    if known.kind == "raised" and not exact:
        return bool(known.content[0] == seen.content[0])
    return bool(known.content == seen.content)
