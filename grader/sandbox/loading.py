"""Load a notebook into a worker, leaving out more of it each time that it hangs or crashes."""

import json
from collections.abc import Sequence
from typing import Any

from grader.notebook.program import Program
from grader.notebook.statements import reachable
from grader.notebook.steps import Step
from grader.sandbox.calls import Ending, Outcome
from grader.sandbox.limits import Limits
from grader.sandbox.process import Process, SandboxFault
from grader.sandbox.watch import Stopped

# Each stop costs a reload. After a few, only what answers need is run; then only definitions.
_STOPS_BEFORE_SCRATCH_IS_DROPPED = 3
_STOPS_BEFORE_DEFINITIONS_ONLY = 6
_MOST_STOPS = 12
_LOAD_TIMEOUTS = 10  # The whole notebook may take this many times one statement's limit.
_SHARE_FOR_A_NEEDED_STATEMENT = 0.25  # Of the total time. No check in the notebook limits these.


class Loader:
    """Loads one notebook, and remembers what failed for the next load.

    The answers of `master` that are named in `stand_ins` replace the student's.
    """

    def __init__(
        self, program: Program, limits: Limits, master: Program | None, stand_ins: Sequence[str]
    ) -> None:
        self._program, self._master, self.stand_ins = program, master, stand_ins
        longest = max([limits.timeout, *(step.seconds or 0 for step in program.steps)])
        self._most_seconds = min(longest * _LOAD_TIMEOUTS, limits.total_seconds / 2)
        # The master's steps run before the first reply.
        master_steps = master.steps if master else []
        self._first_seconds = limits.timeout + sum(
            s.seconds or limits.timeout for s in master_steps
        )
        self._needed = {step for name in program.answers for step in program.steps_behind(name)}
        self._needed_seconds = max(
            limits.timeout, limits.total_seconds * _SHARE_FOR_A_NEEDED_STATEMENT
        )
        self.imported = program.modules | (master.modules if master else set())
        self._stopped: dict[int, str] = {}
        self._errors: dict[int, str] = {}
        self._error_lines: dict[int, int] = {}
        self._timed_out: set[int] = set()
        self._stops = 0
        self._finish = True

    @property
    def errors(self) -> list[tuple[Step, str]]:
        """The statements that raised and that an answer depends on."""
        return [(self._program.steps[index], why) for index, why in self._errors.items()]

    @property
    def stops(self) -> list[tuple[Step, str]]:
        """The statements that were stopped or left out, each with the reason."""
        return [
            (step, self._stopped.get(index, "The notebook kept overrunning its limits."))
            for index, step in enumerate(self._program.steps)
            if not self._runs(index, step)
        ]

    def drop_scratch_code(self) -> None:
        """From now on, load only the statements that an answer needs."""
        self._stops = max(self._stops, _STOPS_BEFORE_SCRATCH_IS_DROPPED)

    def learn_from(self, other: "Loader") -> None:
        """Leave out what stopped another loader's worker, unless a stand-in could mend it."""
        statements = [step.statement for step in self._program.steps]
        replaced = {name.partition(".")[0] for name in self.stand_ins}
        for index, why in other._stopped.items():
            step = self._program.steps[index]
            if not (step.matters and reachable(step.statement.reads, statements) & replaced):
                self._stopped[index] = why

    @property
    def repairs(self) -> list[str]:
        """Sentences for the student on what was mended or skipped, and why."""
        steps = self._program.steps
        notes = [f"{steps[i].place} was skipped. {why}" for i, why in self._stopped.items()]
        notes += [f"{steps[i].place} failed. {why}" for i, why in self._errors.items()]
        if self._stops >= _STOPS_BEFORE_SCRATCH_IS_DROPPED:
            notes.append(
                "The notebook kept overrunning, so code that no answer needs was left out."
            )
        return [*self._program.notes, *notes][:30]

    def why_undefined(self, name: str) -> str:
        """Say which failed statement was meant to define `name`, if any."""
        for index, why in (self._errors | self._stopped).items():
            if name in (step := self._program.steps[index]).statement.binds:
                return f"Its definition failed. {step.place}: {why}"
        return ""

    def why_unset(self, variable: str) -> Outcome | None:
        """Give the first failure among the statements that make this variable, as its outcome."""
        if self._stops >= _STOPS_BEFORE_DEFINITIONS_ONLY:
            raise SandboxFault("the notebook kept overrunning, so its variables were not computed")
        own = {(cell, s.line, s.source) for cell, s in self._program.statements_of(variable)}
        for index, why in sorted((self._errors | self._stopped).items()):
            step = self._program.steps[index]
            if (step.cell, step.statement.line, step.statement.source) not in own:
                continue
            lines = dict(enumerate(step.statement.source.split("\n"), step.statement.line))
            if (line := self._error_lines.get(index, 0)) not in lines:
                line = step.statement.line
            message = f"{why}\nin cell {step.cell}, line {line}: {lines[line].strip()[:160]}"
            if index in self._stopped:
                ending: Ending = "timeout" if index in self._timed_out else "crashed"
                return Outcome(ending, message=message, line=line)
            return Outcome("raised", message=message, error_type=why.partition(":")[0], line=line)
        return None

    def load(self, process: Process) -> bool:
        """Load the notebook. Return False if a statement stopped the worker, to skip it later."""
        if self._stops > _MOST_STOPS:
            raise SandboxFault(f"the notebook hung or crashed {_MOST_STOPS} times while loading")
        process.put(self._program.files)
        chosen = [(i, step) for i, step in enumerate(self._program.steps) if self._runs(i, step)]
        request = {
            "master_steps": _encoded(self._master, self._master.steps) if self._master else [],
            "stand_ins": self.stand_ins,
            "answers": self._program.answers,
            "steps": _encoded(self._program, [step for _, step in chosen]),
            "finish": self._finish,
        }
        index, step = chosen[0]
        on_scratch = 0.0
        try:
            process.send(json.dumps(request).encode())
            for index, step in chosen:
                before = process.seconds_used
                is_first = self._master and index == chosen[0][0]
                seconds = step.seconds or (self._needed_seconds if step in self._needed else None)
                reply = process.receive(self._first_seconds if is_first else seconds)
                error = str(reply.get("error", ""))[:300]
                if error and step.is_given:
                    raise SandboxFault(f"the course's own set-up failed ({error})")
                if error and step.matters:
                    self._errors[index] = error
                    if type(reply.get("line")) is int:
                        self._error_lines[index] = reply["line"]
                if not step.matters:
                    on_scratch += process.seconds_used - before
                if process.seconds_used > self._most_seconds:
                    if on_scratch > self._most_seconds / 4:
                        self._stops += _STOPS_BEFORE_SCRATCH_IS_DROPPED
                    else:  # Dropping the scratch code would not be enough.
                        self._stops += _STOPS_BEFORE_DEFINITIONS_ONLY
                    return False
        except Stopped as stop:
            if step.is_given:
                raise SandboxFault(f"the course's own set-up was stopped. {stop}") from None
            self._stopped[index] = str(stop)
            if stop.timed_out:
                self._timed_out.add(index)
            self._stops += 1
            return False
        try:
            process.receive()
        except Stopped as stop:
            if not self._finish:
                raise SandboxFault(f"the notebook could not be loaded. {stop}") from None
            self._finish = False
            return False
        return True

    def _runs(self, index: int, step: Step) -> bool:
        stops, statement = self._stops, step.statement
        if index in self._stopped:
            return False
        if stops >= _STOPS_BEFORE_DEFINITIONS_ONLY and not step.is_given:
            return statement.is_definition or statement.is_import
        return stops < _STOPS_BEFORE_SCRATCH_IS_DROPPED or step.matters


def _encoded(program: Program, steps: Sequence[Step]) -> list[dict[str, Any]]:
    """Put steps in the form that `Namespace.run` takes."""
    last_binding = {name: step for step in steps for name in step.statement.binds}
    functions = [step.statement for step in steps if step.statement.is_definition]
    encoded = []
    for step in steps:
        statement = step.statement
        answers = [] if step.is_given else sorted(statement.binds.intersection(program.answers))
        uses = reachable(statement.reads, functions) | set(answers) if answers else set()
        encoded.append(
            {
                "cell": step.cell,
                "line": statement.line,
                "source": statement.source,
                "answers": answers,
                "uses": sorted(uses),
                "settles": step.settles,
                "hides": sorted(statement.hides),
                "may_wait": step.matters and all(last_binding[n] is step for n in statement.binds),
            }
        )
    return encoded
