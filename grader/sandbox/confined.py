"""The runner for a saved notebook, which it loads in a confined worker and calls there."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from grader.common.errors import NotPlain
from grader.notebook.program import Program
from grader.notebook.steps import Step
from grader.sandbox.allowance import Allowance, OutOfTime
from grader.sandbox.calls import Outcome
from grader.sandbox.launcher import Launcher
from grader.sandbox.limits import Limits
from grader.sandbox.loading import Loader
from grader.sandbox.modules import preloadable
from grader.sandbox.probes import Request
from grader.sandbox.process import Process
from grader.sandbox.runner import until_stopped
from grader.sandbox.watch import Starved, Stopped

_SHARE_BEFORE_SCRATCH_IS_DROPPED = 0.25  # Of the total time, so that reloads cannot use it up.
_SHARE_OF_MEMORY_WHILE_PAUSED = 0.25
_NO_MORE = b'{"request": null, "more": false}'


class ConfinedRunner:
    """Runs requests on one notebook, and replaces its worker whenever the code hangs or crashes.

    `modules` are the course's choice, and are imported before the worker is confined.
    The answers of `master` that are named in `stand_ins` replace the student's.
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
        longest = max([limits.timeout, *program.given.seconds.values()])
        limits = replace(limits, total_timeout=replace(limits, timeout=longest).total_seconds)
        self._launcher, self._program, self._limits = launcher, program, limits
        self._modules = list(modules)
        self._loader = Loader(program, limits, master, stand_ins)
        self._time, self._search_time = (Allowance(limits.total_seconds) for _ in range(2))
        self._process: Process | None = None
        self._without_master: ConfinedRunner | None = None
        self._with_master: ConfinedRunner | None = None
        self._is_loaded = self._is_reloadable = False
        self._is_searching = self._expects_more = False
        self.protections_off: list[str] = []
        self.wrote_files = False
        """Whether the notebook's code changed any worker's folder. Known once this is closed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._discard_worker()
        if self._with_master:
            self._with_master.close()
            self.wrote_files |= self._with_master.wrote_files

    @property
    def repairs(self) -> list[str]:
        return self._loader.repairs

    @property
    def load_errors(self) -> list[tuple[Step, str]]:
        return self._loader.errors

    @property
    def load_stops(self) -> list[tuple[Step, str]]:
        return self._loader.stops

    def run(self, request: Request) -> list[Outcome]:
        """Call the answer with each set of arguments, starting from the loaded notebook.

        Raises `OutOfTime`, or another `SandboxFault`.
        """
        is_for_the_answer = not request.probe.takes_namespace
        if is_for_the_answer and (fault := self._program.syntax_fault(request.name)):
            return [Outcome("undefinable", message=f"In cell {fault[0]}: {fault[1].message}")]
        try:
            outcomes = self._outcomes(request)
        except OutOfTime as fault:
            self._discard_worker()
            if not self._is_searching:
                raise
            return [Outcome("timeout", message=str(fault))]
        if outcomes[0].ending == "missing" and request.name in self._program.variables:
            unset = Outcome("missing", message="It has no value yet.")
            return until_stopped([self._loader.why_unset(request.name) or unset] * len(outcomes))
        if outcomes[0].ending == "missing":
            if why := self._loader.why_undefined(request.name):
                return [Outcome("undefinable", message=why)]
            if request.name not in self._program.named:
                return [Outcome("missing", message="No function of this name is defined.")]
        return outcomes

    @contextlib.contextmanager
    def with_master(self, master: Program, stand_ins: Sequence[str]) -> Iterator["ConfinedRunner"]:
        """Give a second runner, with the master's `stand_ins`, that shares the total time."""
        other = self._with_master = self._with_master or ConfinedRunner(
            self._launcher, self._program, self._modules, self._limits, master, stand_ins
        )
        if other._loader.stand_ins != stand_ins:
            other._load_anew(Loader(self._program, self._limits, master, stand_ins))
        other._without_master, other._time, other._search_time = self, self._time, self._search_time
        other._loader.learn_from(self._loader)
        with other.searching() if self._is_searching else contextlib.nullcontext():
            yield other

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        """Let the requests within share one copy of the notebook, and a total time of their own.

        When that time is spent, they end as timeouts.
        """
        self._is_searching = True
        try:
            yield
        finally:
            self._end_shared_copy()
            self._is_searching = False

    def _end_shared_copy(self) -> None:
        if self._process and self._expects_more:
            self._take_turn()
            self._keep_if_reusable(self._process, _NO_MORE)
        self._expects_more = False

    @property
    def _allowance(self) -> Allowance:
        return self._search_time if self._is_searching else self._time

    def _outcomes(self, request: Request) -> list[Outcome]:
        if request.isolated:
            self._end_shared_copy()
        self._take_turn()
        process = self._loaded()
        self._expects_more = self._is_searching and not request.isolated

        def each() -> Iterator[Outcome]:
            for _ in request.calls:
                self._allowance.require()
                with self._allowance.charging(process):
                    outcome = _next_outcome(process, request.seconds)
                yield outcome

        try:
            process.send(b'{"request": %s, "more": %d}' % (request.line, self._expects_more))
        except Stopped as stop:
            self._discard_worker()
            return [Outcome("crashed", message=str(stop))]
        outcomes = until_stopped(each())
        if outcomes[-1].ending in ("timeout", "crashed"):
            self._discard_worker()
        elif not self._expects_more:
            self._keep_if_reusable(process)
        return outcomes

    def _take_turn(self) -> None:
        """Stop the other runner's worker, so that the master's code cannot be signalled to it.

        Without forks, workers cost too much for that, and can read the masters anyway.
        """
        if self._launcher.forks:
            if self._with_master:
                self._with_master.close()
            if self._without_master:
                self._without_master._set_aside()

    def _set_aside(self) -> None:
        """Pause the worker, or end it if it holds much, since the other may use the whole limit."""
        process = self._process
        if not process or process.is_paused:
            return
        if process.holds_more_than(_SHARE_OF_MEMORY_WHILE_PAUSED * (self._limits.memory_mb << 20)):
            self._discard_worker()
        else:
            process.pause()

    def _load_anew(self, loader: Loader) -> None:
        """Switch to another loader, keeping the interpreter if it is as good as a new one."""
        if not (self._is_reloadable and loader.imported <= self._loader.imported):
            self._discard_worker()
        self._loader, self._is_loaded = loader, False

    def _loaded(self) -> Process:
        """Return a worker with the notebook loaded, starting as many as that takes."""
        while not (self._process and self._is_loaded):
            self._allowance.require()
            if self._allowance.share_spent > _SHARE_BEFORE_SCRATCH_IS_DROPPED:
                self._loader.drop_scratch_code()
            modules = preloadable(self._loader.imported) + self._modules
            self._process = self._process or self._launcher.start(modules, self._limits)
            self.protections_off = self._process.protections_off
            with self._allowance.charging(self._process):
                self._is_loaded = self._is_reloadable = False
                try:
                    self._is_loaded = self._loader.load(self._process)
                finally:
                    if not self._is_loaded:
                        self._discard_worker()
        return self._process

    def _keep_if_reusable(self, process: Process, last_message: bytes = b"") -> None:
        """Read the worker's closing reply, and discard it if the request left a trace."""
        with contextlib.suppress(Stopped), self._allowance.charging(process):
            if last_message:
                process.send(last_message)
            reply = process.receive()
            self._is_reloadable = reply.get("reloadable") is True and not self._launcher.forks
            if reply.get("reusable") is True and not process.has_children:
                return
        self._discard_worker()

    def _discard_worker(self) -> None:
        if self._process:
            self._process.close()
            self.wrote_files |= self._process.wrote_files
            self._process, self._expects_more = None, False


def _next_outcome(process: Process, seconds: float | None) -> Outcome:
    try:
        reply = process.receive(seconds)
        if "exit" in reply:
            raise Stopped.died(reply["exit"])
        return Outcome.from_report(reply)
    except NotPlain:
        stop = Stopped.garbled()
    except Stopped as error:
        stop = error
    if isinstance(stop, Starved):
        raise OutOfTime(f"{stop} Grade again when the machine is less busy, or enter a score.")
    if stop.gone:
        process.close()
        stop = Stopped.died(process.exit_code)
    return Outcome("timeout" if stop.timed_out else "crashed", message=str(stop))
