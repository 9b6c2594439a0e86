"""A loaded notebook whose answers can be called, whatever its code does."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from grader.common.errors import NotPlain
from grader.sandbox.calls import Outcome, until_stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.limits import Limits
from grader.sandbox.modules import preloadable
from grader.sandbox.probes import Request
from grader.sandbox.process import Process, SandboxFault
from grader.sandbox.program import Program, Step, reachable
from grader.sandbox.watch import Stopped

# Each stop costs a reload. After a few, only what answers need is run; then only definitions.
_STOPS_BEFORE_SCRATCH_IS_DROPPED = 3
_STOPS_BEFORE_DEFINITIONS_ONLY = 6
_MOST_STOPS = 12
_LOAD_TIMEOUTS = 10  # The whole notebook may take this many times one statement's limit.
_SHARE_BEFORE_SCRATCH_IS_DROPPED = 0.25  # Of the total time, so that reloads cannot use it up.
_NO_MORE = b'{"examine": null, "more": false}'


class OutOfTime(SandboxFault):
    """The submission's total time is spent. Its answers may only be slow, so this is no 0."""


class Session:
    """The functions of `master` that are named in `stand_ins` replace the student's.

    `modules` are the course's choice, and are imported before the worker is shut in.
    """

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        modules: Iterable[str],
        limits: Limits,
        master: Program | None = None,
        stand_ins: Sequence[str] = (),
    ) -> None:
        self._launcher, self._program, self._limits = launcher, program, limits
        self._master, self._stand_ins = master, stand_ins
        self._modules = list(modules)
        self._process: Process | None = None
        self._helped: Session | None = None
        self._stopped: dict[int, str] = {}
        self._errors: dict[int, str] = {}
        self._stops = 0
        self._finish = True
        self._seconds_spent = Counter[str]()
        self._purpose = "marking"
        self._unfinished = False
        self.protections_off: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._discard_worker()
        if self._helped:
            self._helped.close()

    def _discard_worker(self) -> None:
        if self._process:
            self._process.close()
            self._process, self._unfinished = None, False

    @contextlib.contextmanager
    def with_master(self, master: Program, stand_ins: Sequence[str]) -> Iterator["Session"]:
        """Another session of this submission, in another worker, within the same total time."""
        # Forked workers take turns. A fresh interpreter is too dear to throw away, so it waits.
        if self._launcher.forks:
            self._discard_worker()
        if self._helped and self._helped._stand_ins != stand_ins:
            self._helped.close()
            self._helped = None
        other = self._helped = self._helped or Session(
            self._launcher, self._program, self._modules, self._limits, master, stand_ins
        )
        other._seconds_spent, steps = self._seconds_spent, self._program.steps
        other._stopped |= {i: why for i, why in self._stopped.items() if not steps[i].matters}
        with other.searching() if self._purpose == "searching" else contextlib.nullcontext():
            yield other
        if self._launcher.forks:
            other.close()

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        """Requests made within share one copy of the notebook, and have a total time of their own.

        When that is spent, they end as timeouts.
        """
        self._purpose = "searching"
        try:
            yield
        finally:
            self._purpose = "marking"
            if self._process and self._unfinished:
                self._unfinished = False
                self._keep_if_reusable(self._process, _NO_MORE)

    @property
    def load_errors(self) -> list[tuple[Step, str]]:
        """The statements that raised and that an answer depends on."""
        return [(self._program.steps[index], why) for index, why in self._errors.items()]

    @property
    def repairs(self) -> list[str]:
        steps = self._program.steps
        notes = [f"Part of cell {n} was skipped. {f.message}" for n, f in self._program.faults]
        notes += [f"{steps[i].place} was skipped. {why}" for i, why in self._stopped.items()]
        notes += [f"{steps[i].place} failed. {why}" for i, why in self._errors.items()]
        if self._stops >= _STOPS_BEFORE_SCRATCH_IS_DROPPED:
            notes.append(
                "The notebook kept overrunning, so code that no answer needs was left out."
            )
        for name in self._program.exercises:
            if len(definitions := self._program.definitions(name)) > 1:
                notes.append(
                    f"{name} is defined {len(definitions)} times. "
                    f"The last one counts, in cell {definitions[-1][0]}."
                )
        return notes[:30]

    def run(self, request: Request) -> list[Outcome]:
        """Call the answer with each set of arguments, starting from the loaded notebook.

        Raises `OutOfTime`, or another `SandboxFault`.
        """
        if fault := self._program.syntax_fault(request.name):
            return [Outcome("undefinable", message=f"In cell {fault[0]}: {fault[1].message}")]
        try:
            outcomes = self._outcomes(request)
        except OutOfTime as fault:
            self._discard_worker()
            if self._purpose == "marking":
                raise
            return [Outcome("timeout", message=str(fault))]
        if outcomes[0].ending == "missing":
            if why := self._why_undefined(request.name):
                return [Outcome("undefinable", message=why)]
            if request.name not in self._program.named:
                return [Outcome("missing", message="No function of this name is defined.")]
        return outcomes

    def _outcomes(self, request: Request) -> list[Outcome]:
        process = self._loaded()
        self._unfinished = more = self._purpose == "searching"

        def each() -> Iterator[Outcome]:
            for _ in request.calls:
                self._require_time()
                with self._on_the_clock(process):
                    outcome = _next_outcome(process)
                yield outcome

        try:
            process.send(b'{"examine": %s, "more": %d}' % (request.line, more))
        except Stopped as stop:
            self._discard_worker()
            return [Outcome("crashed", message=str(stop))]
        outcomes = until_stopped(each())
        if outcomes[-1].ending in ("timeout", "crashed"):
            self._discard_worker()
        elif not more:
            self._keep_if_reusable(process)
        return outcomes

    def _keep_if_reusable(self, process: Process, last_words: bytes = b"") -> None:
        with contextlib.suppress(Stopped), self._on_the_clock(process):
            if last_words:
                process.send(last_words)
            if process.receive().get("reusable") is True and not process.has_children:
                return
        self._discard_worker()

    @contextlib.contextmanager
    def _on_the_clock(self, process: Process) -> Iterator[None]:
        before = process.seconds_used
        try:
            yield
        finally:
            self._seconds_spent[self._purpose] += process.seconds_used - before

    @property
    def _share_of_time_spent(self) -> float:
        return self._seconds_spent[self._purpose] / self._limits.total_seconds

    def _require_time(self) -> None:
        if self._share_of_time_spent >= 1:
            raise OutOfTime(
                f"The notebook used up its {self._limits.total_seconds:g} seconds before this "
                "answer was done. Raise total_timeout under [limits] in course.toml and grade "
                "again, or enter a score by hand."
            )

    def _why_undefined(self, name: str) -> str:
        for index, why in (self._errors | self._stopped).items():
            if name in (step := self._program.steps[index]).statement.binds:
                return f"Its definition failed. {step.place}: {why}"
        return ""

    def _loaded(self) -> Process:
        while self._process is None:
            if self._stops > _MOST_STOPS:
                raise SandboxFault(
                    f"the notebook hung or crashed {_MOST_STOPS} times while loading"
                )
            self._require_time()
            if self._share_of_time_spent > _SHARE_BEFORE_SCRATCH_IS_DROPPED:
                self._stops = max(self._stops, _STOPS_BEFORE_SCRATCH_IS_DROPPED)
            imported = self._program.modules | (self._master.modules if self._master else set())
            self._process = self._launcher.start(
                preloadable(imported) + self._modules, self._limits
            )
            self.protections_off = self._process.protections_off
            self._process.put(self._program.files)
            with self._on_the_clock(self._process):
                if not self._load(self._process):
                    self._discard_worker()
        return self._process

    def _load(self, process: Process) -> bool:
        """False if a statement stopped the worker. It will be left out next time."""
        chosen = [(i, step) for i, step in enumerate(self._program.steps) if self._runs(i, step)]
        request = {
            "master_steps": _encoded(self._master, self._master.steps) if self._master else [],
            "stand_ins": self._stand_ins,
            "exercises": self._program.exercises,
            "steps": _encoded(self._program, [step for _, step in chosen]),
            "finish": self._finish,
        }
        most_seconds = min(self._limits.timeout * _LOAD_TIMEOUTS, self._limits.total_seconds / 2)
        index, step = chosen[0]
        try:
            process.send(json.dumps(request).encode())
            for index, step in chosen:
                error = str(process.receive().get("error", ""))[:300]
                if error and step.is_given:
                    raise SandboxFault(f"the course's own set-up failed ({error})")
                if error and step.matters:
                    self._errors[index] = error
                if process.seconds_used > most_seconds:
                    self._stops += _STOPS_BEFORE_SCRATCH_IS_DROPPED
                    return False
        except Stopped as stop:
            if step.is_given:
                raise SandboxFault(f"the course's own set-up was stopped. {stop}") from None
            self._stopped[index] = str(stop)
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


def _next_outcome(process: Process) -> Outcome:
    try:
        reply = process.receive()
        if "exit" in reply:
            raise Stopped.died(reply["exit"])
        return Outcome.from_report(reply)
    except NotPlain:
        stop = Stopped.garbled()
    except Stopped as error:
        stop = error
    if stop.gone:
        process.close()
        stop = Stopped.died(process.exit_code)
    return Outcome("timeout" if stop.timed_out else "crashed", message=str(stop))


def _encoded(program: Program, steps: Sequence[Step]) -> list[dict[str, Any]]:
    last_binding = {name: step for step in steps for name in step.statement.binds}
    functions = [step.statement for step in steps if step.statement.is_definition]
    encoded = []
    for step in steps:
        statement = step.statement
        answers = [] if step.is_given else sorted(statement.binds.intersection(program.exercises))
        uses = reachable(statement.reads, functions) | set(answers) if answers else set()
        encoded.append(
            {
                "cell": step.cell,
                "line": statement.line,
                "source": statement.source,
                "answers": answers,
                "uses": sorted(uses),
                "may_wait": step.matters and all(last_binding[n] is step for n in statement.binds),
            }
        )
    return encoded
