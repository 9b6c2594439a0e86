"""What the diagnosis is told about a failed answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from grader.notebook.given import Given
from grader.notebook.program import Program
from grader.sandbox.calls import Outcome
from grader.sandbox.probes import Request

Run = Callable[[Request], Sequence[Outcome]]


@dataclass(frozen=True)
class Milestone:
    """Numbers that lie on the way to the result."""

    id: str
    what: str
    """What they are, as in "the eigenvalues of K"."""
    advice: str
    forms: Callable[[int], Sequence[Sequence[float]]]
    """Gives, for a case's number, the magnitudes in each form that the value may take."""


class Cases(Protocol):
    """An exercise's cases, by number. They judge outcomes: the diagnosis compares no values."""

    @property
    def request(self) -> Request:
        """The request that calls the answer on every case."""

    @property
    def hints(self) -> Mapping[str, str]:
        """The hint of each named mistake, by its id."""

    @property
    def milestones(self) -> Sequence[Milestone]: ...

    def is_telling(self, mistake: str) -> bool:
        """Say no if many other faults give this mistake's results too, as they do all zeros."""

    def gives_values(self, mistake: str) -> bool:
        """Say no if this mistake only ever raises an error, or gives nothing that can be judged."""

    @property
    def is_numerical(self) -> bool:
        """Whether the results hold decimal numbers or formulas, which luck does not match."""

    def size(self, case: int) -> int:
        """Return a measure by which the smallest case is the easiest to learn from."""

    def bits(self, case: int, outcome: Outcome | None) -> float:
        """Estimate, in bits, how hard it is to put right by chance what `outcome` has wrong."""

    def expects_a_value(self, case: int) -> bool:
        """Say whether None is the wrong thing for a function to give in this case."""

    def plain_result(self, case: int) -> list[Any]:
        """Return `[expected]` if the answer's own result is compared as it is, and else `[]`."""

    def allows(self, text: str) -> bool:
        """Say no if this code names a function that the exercise rules out."""

    def has_right_value(self, case: int, outcome: Outcome) -> bool: ...

    def nearness(self, case: int, outcome: Outcome) -> float:
        """Score an outcome from 0 for an error to 3 for numbers that are nearly right."""

    def behaves_like(self, mistake: str, case: int, outcome: Outcome) -> bool: ...

    def two_mistakes(self, outcomes: Sequence[Outcome]) -> list[str]:
        """Return named mistakes that between them account for every failing case."""

    def is_yes_or_no(self, mistake: str) -> bool:
        """Say whether all of this mistake's results are True or False."""


@dataclass(frozen=True)
class Master:
    """What only grading has: the right answer, and so the results of further inputs."""

    source: str
    run: Run
    """Runs a request beside the master's code, where no student's code ever runs."""
    further_cases: Callable[[], Cases]
    """Makes inputs that are not marked. They may break a promise that the statement makes."""


@dataclass(frozen=True)
class FailedAnswer:
    name: str
    """The answer's name in the notebook."""
    notebook: Program | dict[str, Any]
    """The saved notebook, or the names of the running one."""
    given: Given
    """The cells that the student was given."""
    statements: str
    """The notebook's text, which may name the value that a setting should have."""
    cases: Cases
    outcomes: Sequence[Outcome]
    named_mistake: str
    """The id of the named mistake that the answer behaves like on every case, if any."""
    run: Run
    """Runs a request beside the student's own code."""
    run_with_stand_ins: Run | None = None
    """Likewise, where the master's stand in for earlier answers that failed. If this is given,
    `outcomes` came from there. Nothing from there may be shown."""
    master: Master | None = None
    """Given in grading, where a mend is also confirmed for slip credit."""
    deadline: float | None = None
    """When to give up, by `time.monotonic`, if a student is waiting."""
    is_variable: bool = False
    is_judged_by_one_number: bool = False
    """Whether all there is to hit is one value or a score, as many wrong edits would."""

    @property
    def run_edited(self) -> Run:
        """Edits are tried beside right earlier answers, or one might only make up for theirs."""
        return self.run_with_stand_ins or self.run
