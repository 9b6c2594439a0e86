"""Keep edited code from changing anything outside its own process.

An edit is code that nobody wrote, and it may run on a student's own machine. This guards against
accidents. Confinement, in grading, is what guards against intent.
"""

import contextlib
import functools
import io
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

from grader.sandbox.solvers import bounded_solvers

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# Python's audit events: https://docs.python.org/3/library/audit_events.html
_REFUSED = {
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate", "shutil.rmtree"),
    *("os.chdir", "os.chmod", "os.chown", "os.link", "os.symlink", "sqlite3.connect"),
    *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"),
    *("os.system", "os.kill", "os.killpg", "subprocess.Popen", "webbrowser.open"),
    *("socket.bind", "socket.connect", "socket.sendto", "builtins.input"),
}
_MOST_NEW_BYTES = 1 << 30
_MOST_SOLVER_STEPS = 100_000
_guarded_threads: set[int] = set()


@contextlib.contextmanager
def no_effects() -> Iterator[None]:
    """Refuse to write files or start programs, and hide what is printed or drawn.

    What edited code prints would give the edit away.
    """
    _install_hook()
    pyplot = sys.modules.get("matplotlib.pyplot")
    figures = set(pyplot.get_fignums()) if pyplot else set()
    with contextlib.ExitStack() as stack:
        if capture := sys.modules.get("IPython.utils.capture"):
            stack.enter_context(capture.capture_output())
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.enter_context(_memory_cap())
        stack.enter_context(bounded_solvers(_MOST_SOLVER_STEPS))
        _guarded_threads.add(threading.get_ident())
        try:
            yield
        finally:
            _guarded_threads.discard(threading.get_ident())
            if pyplot:
                for number in set(pyplot.get_fignums()) - figures:
                    pyplot.close(number)


@contextlib.contextmanager
def _memory_cap() -> Iterator[None]:
    """Have a huge array raise `MemoryError`, and not end the student's kernel. Only Linux can."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft != resource.RLIM_INFINITY:  # A worker has its cap already.
        yield
        return
    with open("/proc/self/statm", "rb") as sizes:
        mapped = int(sizes.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + _MOST_NEW_BYTES, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_refuse_effects)  # A hook cannot be removed, so it stays, idle.


def _refuse_effects(event: str, args: tuple[Any, ...]) -> None:
    is_effect = event in _REFUSED or (event == "open" and args[2] & _WRITING)
    if is_effect and threading.get_ident() in _guarded_threads:
        raise PermissionError(f"edited code may not use {event}")
