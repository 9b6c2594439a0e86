"""Decide which of a notebook's statements to run.

All that the student wrote runs, in order. What the course gave runs only where the student's code
needs a name from it, so demos and checks cost nothing, however their cells were split or moved.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.notebook import variables
from grader.notebook.given import Given
from grader.notebook.statements import Statement, needed_by, reachable, split_cell, union
from grader.notebook.variables import Placed

_READS_ANY_NAME = {"eval", "exec", "globals"}
_GIVEN = 0


@dataclass(frozen=True)
class Step:
    """One statement to run, with the cell that it came from."""

    cell: int
    """Counted from 1, or 0 for what the course supplies ahead of the notebook."""
    statement: Statement
    matters: bool
    """Whether an answer depends on what it defines."""
    seconds: float | None = None
    """Its time limit, if that is the one of the variable that it makes."""
    settles: tuple[str, ...] = ()
    """The variables whose answer is the value that they have after it."""

    @property
    def is_given(self) -> bool:
        return self.cell == _GIVEN

    @property
    def place(self) -> str:
        first_line = self.statement.source.partition("\n")[0][:60]
        return f"Cell {self.cell}, line {self.statement.line} (`{first_line}`)"


def steps_for_functions(
    placed: Placed, own: Placed, given: Given, as_handed_in: bool
) -> list[Step]:
    """Put the set-up and the stubs first, whether or not their cells survived.

    `own` is the part of `placed` that the student wrote.
    """
    setup, given_shapes = given.setup_statements, given.shapes
    answers = list(given.stubs)
    own_names = union(s.binds for _, s in own)
    own_reads = union(s.reads for _, s in own)

    def usable(s: Statement) -> bool:
        """A demo's variable or function never replaces one of the student's."""
        return s.shape not in given_shapes or s.is_import or not s.binds & own_names

    placed = [(number, s) for number, s in placed if usable(s)]
    everything = [*setup, *(s for _, s in placed)]
    changing = variables.as_changing(everything, answers, given_shapes)
    needed = reachable(answers, changing)
    bearing = {s.shape for s in needed_by(answers, changing)}
    # Scratch code gets the given imports and functions, but no demo is run for its sake.
    cheap = [s for s in everything if s.is_import or s.is_definition]
    wanted = reachable(own_reads, cheap)
    if own_reads & _READS_ANY_NAME:
        wanted |= union(s.binds for s in cheap)

    def runs(s: Statement) -> bool:
        names = wanted | needed if s.is_definition or s.is_import else needed
        binds_unknown_names = s.is_import and not s.binds
        return s.shape not in given_shapes or bool(s.binds & names) or binds_unknown_names

    stubs = [s for s in given.stub_statements if not s.source.startswith("raise ")]
    steps = [Step(_GIVEN, s, True) for s in (*filter(runs, setup), *stubs)]
    supplied = {s.shape for s in setup if not (s.binds & own_names or as_handed_in)}
    return steps + [
        Step(number, s, s.shape in bearing)
        for number, s in placed
        if runs(s) and s.shape not in supplied
    ]


def steps_in_order(
    placed: Placed, own: Placed, given: Given, settles: Mapping[str, int]
) -> list[Step]:
    """Run the given code where it stands, and supply first only what the notebook has lost.

    This is for notebooks with variables among their answers. `settles` has the cell after which
    each is read.
    """
    setup, given_shapes = given.setup_statements, given.shapes
    answers = list(given.stubs)
    present = {s.shape for _, s in placed}
    early = _ahead_of_the_answers(setup, union(s.binds for s in given.stub_statements) | {*answers})
    lost = [
        count
        for count, s in enumerate(early, 1)
        if s.shape not in present and not variables.only_shows(s)
    ]
    ahead = [
        *early[: max(lost, default=0)],
        *(s for s in early + given.stub_statements if s.is_import),
    ]
    placed = [*((_GIVEN, s) for s in ahead), *placed]
    placed = [(number, s) for number, s in placed if not s.source.startswith("raise ")]

    everything = [s for _, s in placed]
    held = variables.variables_of(everything)
    needed = variables.names_in_play(everything, answers)
    wanted = variables.names_in_play(everything, needed | union(s.reads for _, s in own))
    own_limits = [
        (seconds, reachable([name], everything))
        for name, seconds in given.seconds.items()
        if name in given.variables.values()
    ]

    def bears_on(names: set[str], s: Statement) -> bool:
        return variables.bears_on(names, s, held) or s.loads_a_whole_module

    steps = []
    for number, s in placed:
        if s.shape not in given_shapes or bears_on(wanted, s):
            seconds = max((limit for limit, uses in own_limits if s.binds & uses), default=None)
            steps.append(Step(number, s, bears_on(needed, s), seconds))
    for name, cell in settles.items():
        steps.append(Step(cell, split_cell("pass")[0][0], True, settles=(name,)))
    return sorted(steps, key=lambda step: step.cell)


def _ahead_of_the_answers(setup: Sequence[Statement], answered: set[str]) -> list[Statement]:
    """Pick the statements that do not depend on any of these names."""
    early = []
    for s in setup:
        if s.reads & answered and not s.is_definition:
            answered = answered | s.binds
        else:
            early.append(s)
    return early
