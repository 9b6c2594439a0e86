"""The grader's end of a worker: send it requests, and watch it while waiting for replies."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from grader.sandbox import usage
from grader.sandbox.limits import Limits
from grader.sandbox.watch import Stopped, Watch

_POLL_SECONDS = 0.05
_STARTUP_SECONDS = 300
_FILES_QUICK_TO_SCAN = 30


class SandboxFault(Exception):
    """A failure that is not the student's. It leaves the score empty."""


class Process:
    """A running worker, with its connection and its scratch folder."""

    def __init__(
        self,
        pid: int,
        channel: socket.socket,
        scratch: str,
        limits: Limits,
        reap: Callable[[], int | None],
    ) -> None:
        self._pid, self._channel, self._scratch, self._reap = pid, channel, scratch, reap
        self._limits = limits
        self._watch = Watch(pid, scratch, limits)
        self._received = bytearray()
        self._closed = self.is_paused = False
        self.protections_off: list[str] = []
        self.has_children = False
        self.exit_code: int | None = None
        self._provided: dict[Path, int | None] = {}
        self.wrote_files = False
        """Whether its folder changed after `put`. Known once it is closed."""

    def await_greeting(self) -> None:
        """Wait until the worker is confined, and start its clock."""
        self._channel.settimeout(_STARTUP_SECONDS)
        try:
            with self._channel.makefile("rb") as lines:
                self.protections_off = json.loads(lines.readline())["protections_off"]
        except (OSError, ValueError) as error:
            self.close()
            raise SandboxFault("no greeting") from error
        self._channel.settimeout(_POLL_SECONDS)
        self._watch.confined = not self.protections_off
        self._watch.begin()

    def put(self, files: Mapping[str, bytes]) -> None:
        """Place files in the worker's folder, before any student code has run there."""
        for name, content in files.items():
            path = Path(self._scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        paths = [Path(self._scratch), *Path(self._scratch).rglob("*")]
        owner = os.stat(self._scratch)
        if sys.platform == "linux" and owner.st_uid != os.geteuid():  # It runs as another user.
            for path in paths:
                os.lchown(path, owner.st_uid, owner.st_gid)
        self._watch.allow_for_files()
        self._provided = {path: _modified(path) for path in paths}

    @property
    def seconds_used(self) -> float:
        return self._watch.charged

    def holds_more_than(self, size: float) -> bool:
        """Say whether the worker, with all that it started, holds over `size` bytes of memory."""
        return usage.hold_more_than(self._watch.members(), size)

    def pause(self) -> None:
        """Suspend the worker until the next `send`. Not for Windows."""
        self.is_paused = True
        self._signal(signal.SIGSTOP)

    def interrupt(self) -> None:
        """Raise KeyboardInterrupt in the worker's code. On Windows this does nothing."""
        if sys.platform != "win32":
            self._signal(signal.SIGINT)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self._pid, number)

    def send(self, request: bytes) -> None:
        """Send one line to the worker. Raises `Stopped` if it has died or passed a limit."""
        if self.is_paused:
            self.is_paused = False
            self._signal(signal.SIGCONT)
        self._watch.restart_clock()
        unsent = memoryview(request + b"\n")
        while unsent:
            try:
                unsent = unsent[self._channel.send(unsent) :]
            except TimeoutError:
                self._watch.inspect()
            except OSError:
                raise Stopped.died() from None

    def receive(self, seconds: float | None = None) -> dict[str, Any]:
        """Wait for the next reply, which is untrusted. Raises `Stopped` at any limit.

        `seconds` replaces the usual time limit for this reply.
        """
        self._watch.restart_clock(seconds)
        searched, is_news = 0, False
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > self._limits.output_mb << 20:
                raise Stopped(f"It returned more than {self._limits.output_mb} MB.")
            self._read_more()
            self._watch.inspect_if_due(_POLL_SECONDS)
            is_news = True
        reply = parse_reply(bytes(self._received[:end]))
        del self._received[: end + 1]
        # One scan covers all the replies that came together. Many files wait for an inspection.
        if is_news and self._watch.given_files <= _FILES_QUICK_TO_SCAN:
            self._watch.inspect_files()
        if reply.get("forked"):
            self.has_children = True
            self._watch.inspect()
        return reply

    def _read_more(self) -> None:
        try:
            data = self._channel.recv(1 << 16)
        except TimeoutError:
            return
        except OSError:
            data = b""
        if not data:
            raise Stopped.died()
        self._received += data

    def close(self) -> None:
        """End the worker and all that it started."""
        if self._closed:
            return
        self._closed = True
        if sys.platform != "win32":  # There, reaping ends them.
            # Where the system does not keep processes in their group, they have to be looked for.
            strays = self._watch.members() if self.protections_off else []
            self._signal(signal.SIGKILL)
            for stray in strays:
                with contextlib.suppress(Exception):
                    stray.kill()
        self._channel.close()
        self.exit_code = self._reap()
        # A folder's time changes when a file in it is made or removed.
        self.wrote_files = any(_modified(path) != time for path, time in self._provided.items())
        shutil.rmtree(self._scratch, ignore_errors=True)


def _modified(path: Path) -> int | None:
    try:
        return path.lstat().st_mtime_ns
    except OSError:
        return None


def parse_reply(line: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise Stopped.garbled()
    return reply
