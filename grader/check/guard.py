"""Call an answer in the student's own kernel, without letting it hang or flood the page."""

import contextlib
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

from grader.sandbox.calls import Outcome, call_here, until_stopped
from grader.sandbox.probes import Args, Probe, Request

MOST_CHARACTERS = 10_000
MOST_LINES = 100
MOST_DISPLAYS = 20
# The limit is on processor time. A call may last this many times as long by the clock.
_PATIENCE_ASLEEP, _PATIENCE_ON_A_BUSY_MACHINE = 3, 12
_TICK_SECONDS = 0.1
_NEVER_STOPPED = ("importlib._bootstrap", "bdb", "_pydevd", "pydevd")


class Guard:
    """Runs requests on the functions in `namespace`, each call for at most `seconds`."""

    def __init__(self, namespace: dict[str, Any], seconds: float) -> None:
        self.namespace, self.seconds = namespace, seconds
        self.reads: set[str] = set()
        """The notebook's names that the answers used."""
        self.doomed: dict[str, str] = {}
        """By what a library said will be removed: the student's line that uses it."""

    def run(self, request: Request) -> list[Outcome]:
        for module in request.probe.imports():
            importlib.import_module(module)
        function = self.namespace.get(request.name)
        return until_stopped(self._call(function, request, args) for args in request.calls)

    def _call(self, function: Any, request: Request, args: Any) -> Outcome:
        watched: Any = _Watched(request.probe, self)
        outcome = Outcome("timeout")
        with contextlib.suppress(_Stop), _alarm(self.seconds, watched.on_signal) as watched.is_due:
            outcome = call_here(function, watched, args, request.forbidden)
        self.reads |= outcome.reads.keys()
        return watched.stopped or outcome


class _Stop(BaseException):
    """Not an `Exception`, which the answer might catch."""


class _Watched:
    """A probe during which the student's code may be stopped, and its warnings are noted."""

    def __init__(self, probe: Probe, guard: Guard) -> None:
        self._probe, self._guard, self._is_running = probe, guard, False
        self.is_due = threading.Event()
        self.stopped: Outcome | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._probe, name)

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        tracer = sys.gettrace()
        with warnings.catch_warnings():
            warnings.simplefilter("default", DeprecationWarning)
            warnings.simplefilter("default", FutureWarning)
            warnings.showwarning = self._on_warning
            try:
                self._is_running = True
                return self._probe.probe(function, args)
            finally:
                self._is_running = False
                if self.stopped:
                    sys.settrace(tracer)

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        modules = (str(f.f_globals.get("__name__")) for f, _ in traceback.walk_stack(frame))
        if not self._is_running or (
            self.is_due.is_set() and any(name.startswith(_NEVER_STOPPED) for name in modules)
        ):
            return
        frames = self._own_frames(frame)
        if (
            self.stopped
        ):  # A bare `except:` swallowed the first stop: raise the next from within it.
            for own in frames:
                own.f_trace = _stop_at_next_line
            sys.settrace(lambda *_: None)
        else:
            self.stopped = self._timeout(frames)
        raise _Stop

    def _timeout(self, frames: list[FrameType]) -> Outcome:
        message = "It was interrupted"
        if self.is_due.is_set():
            message = f"It was still running after {self._guard.seconds:g} seconds, and was stopped"
        if not frames:
            return Outcome("timeout", message=f"{message}.")
        outcome = Outcome("timeout", message=f"{message} {_place(frames[0])}")
        return replace(outcome, line=_line_of(frames[0])) if len(frames) == 1 else outcome

    def _on_warning(self, message: Any, category: Any, filename: str, *_: Any, **__: Any) -> None:
        """A `DeprecationWarning` that points into a library is that library's own affair."""
        frames = self._own_frames(sys._getframe())
        if frames and (category is FutureWarning or frames[0].f_code.co_filename == filename):
            said = re.split(r"(?<=\w\w\.)\s", " ".join(str(message).split()))[0]
            self._guard.doomed.setdefault(said[:300], _place(frames[0]))

    def _own_frames(self, frame: FrameType | None) -> list[FrameType]:
        """Those of the student's functions within this call, the innermost first."""
        frames = []
        while frame and frame.f_code is not _Watched.probe.__code__:
            if frame.f_globals.get("__name__") == self._guard.namespace.get("__name__"):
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
def _alarm(seconds: float, handler: Callable[..., None]) -> Iterator[threading.Event]:
    """Call `handler` on an interrupt, and send interrupts once the time is up.

    SIGINT is the one signal that every system has, and that ends a `sleep` on each.
    """
    is_due, is_over = threading.Event(), threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield is_due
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
        yield is_due
    finally:
        is_over.set()
        watcher.join()
        signal.signal(signal.SIGINT, before or signal.default_int_handler)


@contextlib.contextmanager
def capped_output(shell: Any, quiet: bool = False) -> Iterator[None]:
    """Let through only the start of what is printed and displayed, or nothing if `quiet`."""
    characters, displays = (0, 0) if quiet else (MOST_CHARACTERS, MOST_DISPLAYS)
    lines = MOST_LINES

    def capped_write(write: Callable[[str], Any]) -> Callable[[str], int]:
        def capped(text: str) -> int:
            nonlocal characters, lines
            kept = "".join(text[: max(characters, 0)].splitlines(True)[:lines])
            if kept:
                write(kept)
            lines -= kept.count("\n")
            characters = characters - len(text) if kept == text else -1
            return len(text)

        return capped

    def capped_display(display: Callable[..., None]) -> Callable[..., None]:
        def capped(*args: Any, **options: Any) -> None:
            nonlocal displays
            if (displays := displays - 1) >= 0:
                display(*args, **options)

        return capped

    # The streams themselves are changed, as a logger keeps the one that it was given.
    changes: list[tuple[Any, str, Any]] = [
        (stream, "write", capped_write) for stream in {sys.stdout, sys.stderr}
    ]
    if shell:
        changes += [(shell.display_pub, n, capped_display) for n in ("publish", "clear_output")]
    with contextlib.ExitStack() as stack:
        for owner, name, cap in changes:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, cap(getattr(owner, name)))
        yield
    if not quiet and min(characters, displays) < 0:
        print("\n[The rest of what the answer printed or displayed is left out.]")
