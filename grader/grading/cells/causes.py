"""Trace a failed test cell back to an earlier cell that stopped, and say whose fault that was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.grading.cells.running import NotebookRunner, Run
from grader.notebook.given import with_changes
from grader.notebook.statements import Statement, reachable, split_cell
from grader.sandbox.cells import CellOutcome

INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt(-get)?)\b.* install\b")
_OWN_FAULTS = ("AssertionError", "NotImplementedError", "KeyboardInterrupt")
_ANY_NAME = "*"
_MAY_LACK_A_COMMAND = ("FileNotFoundError", "ModuleNotFoundError")


@dataclass(frozen=True)
class Stop:
    """A cell that did not run to its end."""

    index: int
    excuse: str
    """What the machine did not provide, if that was the cause. Empty if the code is at fault."""


class Causes:
    def __init__(self, run: Run, runner: NotebookRunner) -> None:
        self._run, self._runner = run, runner
        self._upstream: dict[int, Stop] = {}
        lost: dict[str, Stop] = {}  # The names that a stop kept from being defined.
        statements: list[Statement] = []
        for index, outcome in run.outcomes.items():
            own = self._statements(index)
            statements += own
            if lost and (stop := self._stop_behind(outcome, own, statements, lost)):
                self._upstream[index] = stop
            done, skipped = _split_at_error(own, outcome, index)
            for name in (name for s in done for name in s.binds - s.reads):
                lost.pop(name, None)
            if outcome.was_cut_short:
                stop = self.upstream(index) if _is_name_error(outcome) else None
                stop = stop or Stop(index, self.excuse(index))
                lost |= dict.fromkeys(self._names_lost(index, done, skipped), stop)

    def upstream(self, index: int) -> Stop | None:
        """The earlier cell that failed to define something which this cell uses."""
        return self._upstream.get(index)

    def excuse(self, index: int) -> str:
        """Why this cell's failure is not to be held against the student, or else nothing."""
        outcome = self._run.outcomes[index]
        error, stop = outcome.error, self.upstream(index)
        if error and error.kind == "NotImplementedError":
            return ""
        if stop and stop.excuse:
            return stop.excuse
        if error and error.lacking and self._is_not_theirs_to_supply(index):
            return f"It needs {error.lacking}."
        for name in (name for name, content in self._run.files.items() if content is None):
            if error and name.rpartition("/")[2] in error.message:
                return f"It needs the file {name}, which is too large to be passed on to it."
        if _hit_a_limit(outcome) and _hit_a_limit(self._masters(index)):
            cause = outcome.stop or "It ran out of memory."
            return f"{cause} So does the master: see [limits] in course.toml."
        earlier = range(index) if error and error.kind in _MAY_LACK_A_COMMAND else ()
        for other in filter(None, map(self._run.outcomes.get, (index, *earlier))):
            for command in other.commands:
                if not INSTALLS.search(command) and self._master_fails(index):
                    return f"It may need the shell command `{command}`, and those are not run."
        return ""

    def master_shares_the_error(self, index: int) -> bool:
        """Whether the master fails here too. It is run only for an error that it might share."""
        error = self._run.outcomes[index].error
        if not error or error.is_syntax_error or error.kind in _OWN_FAULTS:
            return False
        return self._master_fails(index)

    def _is_not_theirs_to_supply(self, index: int) -> bool:
        """A file that the instructor's code finds when the master is run had to be handed in."""
        error = self._run.outcomes[index].error
        cells = (self._run.cells[place.cell] for place in error.places) if error else ()
        is_own_code = any(not (cell.is_locked or cell.is_as_released) for cell in cells)
        return is_own_code or self._master_fails(index)

    def _masters(self, index: int) -> CellOutcome | None:
        original = self._run.cells[index].original
        return self._runner.masters_outcome(original) if original else None

    def _master_fails(self, index: int) -> bool:
        outcome = self._masters(index)
        return outcome is None or outcome.was_cut_short

    def _statements(self, index: int) -> Sequence[Statement]:
        return split_cell(self._run.cells[index].text)[0]

    def _stop_behind(
        self,
        outcome: CellOutcome,
        own: Sequence[Statement],
        statements: Sequence[Statement],
        lost: dict[str, Stop],
    ) -> Stop | None:
        if outcome.error and outcome.error.name:
            return lost.get(outcome.error.name) or lost.get(_ANY_NAME)
        used = reachable((name for s in own for name in s.reads), statements)
        stops = [stop for name, stop in lost.items() if name in used]
        return max(stops, key=lambda stop: (bool(stop.excuse), stop.index), default=None)

    def _names_lost(
        self, index: int, done: Sequence[Statement], skipped: Sequence[Statement]
    ) -> set[str]:
        cell = self._run.cells[index]
        changing = with_changes([*done, *skipped])[len(done) :]
        names = {name for statement in changing for name in statement.binds}
        names |= {name for fault in split_cell(cell.text)[1] for name in fault.names}
        if any(statement.loads_a_whole_module for statement in skipped):
            names.add(_ANY_NAME)
        if cell.original and cell.original.is_answer:  # An open stub names none of what it lacks.
            wanted = {name for s in split_cell(cell.original.source)[0] for name in s.binds}
            names |= wanted - {name for statement in done for name in statement.binds}
        return names


def _split_at_error(
    statements: Sequence[Statement], outcome: CellOutcome, index: int
) -> tuple[Sequence[Statement], Sequence[Statement]]:
    """The cell's statements that were run to their end, and the others."""
    if not outcome.was_cut_short:
        return statements, ()
    error, line = outcome.error, 0
    if error and error.places and error.places[0].cell == index and not error.is_syntax_error:
        line = error.places[0].line
    begun = sum(statement.line <= line for statement in statements)
    return statements[: max(0, begun - 1)], statements[max(0, begun - 1) :]


def _is_name_error(outcome: CellOutcome) -> bool:
    return bool(outcome.error and outcome.error.name)


def _hit_a_limit(outcome: CellOutcome | None) -> bool:
    if outcome is None:
        return False
    return bool(outcome.stop or outcome.error and "MemoryError" in outcome.error.kind)
