"""The runner for code that this process may run: a student's own, or the course's."""

import contextlib
import functools
import importlib
import linecache
import re
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import FrameType
from typing import Any

from grader.sandbox.calls import Outcome, call
from grader.sandbox.probes import Request
from grader.sandbox.runner import until_stopped
from grader.sandbox.solvers import bounded_solvers

# The limit is on processor time. A call may last this many times as long by the clock.
_PATIENCE_ASLEEP, _PATIENCE_ON_A_BUSY_MACHINE = 3, 12
_TICK_SECONDS = 0.1
_MOST_SOLVER_STEPS = 10_000_000  # LIBSVM's own limit, which scikit-learn lifts.
_NEVER_STOPPED = ("importlib._bootstrap", "bdb", "_pydevd", "pydevd")


class InProcessRunner:
    """Runs requests on the answers in `namespace`, each call for at most `seconds`.

    With `catches_interrupts`, as in a notebook, Ctrl-C ends the call alone and names its line.
    """

    def __init__(
        self, namespace: dict[str, Any], seconds: float, catches_interrupts: bool = False
    ) -> None:
        self.namespace, self.catches_interrupts = namespace, catches_interrupts
        self._seconds = seconds
        self.reads: set[str] = set()
        """The notebook's names that the answers used."""
        self.deprecations: dict[str, str] = {}
        """By a library's warning that something will be removed: the line that uses it."""

    def run(self, request: Request) -> list[Outcome]:
        drawing = ["matplotlib.pyplot"] if "drawn" in request.effects else []
        for module in [*request.probe.imports(), *drawing]:
            importlib.import_module(module)
        with bounded_solvers(_MOST_SOLVER_STEPS):
            return until_stopped(self._call(request, encoded) for encoded in request.calls)

    def _call(self, request: Request, encoded_call: Any) -> Outcome:
        watched = _WatchedCall(self, request.seconds or self._seconds)
        outcome = Outcome("timeout")
        with contextlib.suppress(_Stop), _alarm(watched.seconds, watched.is_due, watched.on_signal):
            outcome = Outcome.from_report(call(self.namespace, request, encoded_call, watched.wrap))
        self.reads |= outcome.reads.keys()
        return watched.stopped or outcome


class _Stop(BaseException):
    """Stops an answer. It is no `Exception`, which the answer might catch."""


class _WatchedCall:
    """One call, during which the student's code may be stopped and its warnings are noted."""

    def __init__(self, runner: InProcessRunner, seconds: float) -> None:
        self._runner, self.seconds, self._is_running = runner, seconds, False
        self.is_due = threading.Event()
        self.stopped: Outcome | None = None

    def wrap(self, run_answer: Callable[[], Any]) -> Callable[[], Any]:
        return functools.partial(self._run, run_answer)

    def _run(self, run_answer: Callable[[], Any]) -> Any:
        tracer = sys.gettrace()
        with warnings.catch_warnings():
            warnings.simplefilter("default", DeprecationWarning)
            warnings.simplefilter("default", FutureWarning)
            warnings.showwarning = self._on_warning
            try:
                self._is_running = True
                return run_answer()
            finally:
                self._is_running = False
                if self.stopped:
                    sys.settrace(tracer)

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        """Stop the answer, unless it is importing a module or waiting in a debugger."""
        if not (self.is_due.is_set() or self._runner.catches_interrupts):
            raise KeyboardInterrupt
        modules = (str(f.f_globals.get("__name__")) for f, _ in traceback.walk_stack(frame))
        if not self._is_running or (
            self.is_due.is_set() and any(name.startswith(_NEVER_STOPPED) for name in modules)
        ):
            return
        frames = self._own_frames(frame)
        if self.stopped:
            # A bare `except:` swallowed the first stop, so raise the next from within it.
            for own in frames:
                own.f_trace = _stop_at_next_line
            sys.settrace(lambda *_: None)
        else:
            self.stopped = self._timeout(frames)
        raise _Stop

    def _timeout(self, frames: list[FrameType]) -> Outcome:
        message = "It was interrupted"
        if self.is_due.is_set():
            message = f"It was still running after {self.seconds:g} seconds, and was stopped"
        if not frames:
            return Outcome("timeout", message=f"{message}.")
        outcome = Outcome("timeout", message=f"{message} {_place(frames[0])}")
        return replace(outcome, line=_line_of(frames[0])) if len(frames) == 1 else outcome

    def _on_warning(self, message: Any, category: Any, filename: str, *_: Any, **__: Any) -> None:
        """Note a deprecation, unless it points into a library and so is that library's affair."""
        frames = self._own_frames(sys._getframe())
        if frames and (category is FutureWarning or frames[0].f_code.co_filename == filename):
            said = re.split(r"(?<=\w\w\.)\s", " ".join(str(message).split()))[0]
            self._runner.deprecations.setdefault(said[:300], _place(frames[0]))

    def _own_frames(self, frame: FrameType | None) -> list[FrameType]:
        """List the frames of the student's functions within this call, the innermost first."""
        frames = []
        while frame and frame.f_code is not _WatchedCall._run.__code__:
            if frame.f_globals.get("__name__") == self._runner.namespace.get("__name__"):
                frames.append(frame)
            frame = frame.f_back
        return frames


def _line_of(frame: FrameType) -> int:
    return frame.f_lineno or frame.f_code.co_firstlineno  # A loop's jump back may have no line.


def _place(frame: FrameType) -> str:
    code, number = frame.f_code, _line_of(frame)
    line = linecache.getline(code.co_filename, number).strip()[:160]
    return f"in {code.co_name}, line {number}: {line}".removesuffix(": ")


def _stop_at_next_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise _Stop
    return _stop_at_next_line


@contextlib.contextmanager
def _alarm(seconds: float, is_due: threading.Event, handler: Callable[..., None]) -> Iterator[None]:
    """Call `handler` on an interrupt, and once the time is up set `is_due` and interrupt.

    SIGINT is the one signal that every system has, and that ends a `sleep` on each.
    """
    is_over = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    main, began, began_working = threading.get_ident(), time.monotonic(), time.process_time()

    def watch() -> None:
        while not is_over.wait(_TICK_SECONDS):
            waited, worked = time.monotonic() - began, time.process_time() - began_working
            patience = _PATIENCE_ASLEEP if worked < waited / 50 else _PATIENCE_ON_A_BUSY_MACHINE
            if min(waited, worked) > seconds or waited > seconds * patience:
                is_due.set()
                if hasattr(signal, "pthread_kill"):
                    signal.pthread_kill(main, signal.SIGINT)
                else:
                    signal.raise_signal(signal.SIGINT)

    before, watcher = signal.signal(signal.SIGINT, handler), threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
        signal.signal(signal.SIGINT, before or signal.default_int_handler)
