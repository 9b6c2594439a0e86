"""Limits, enforced from outside the worker."""

import contextlib
import math
import os
import signal
import sys
import time
from typing import TYPE_CHECKING

from grader.sandbox.limits import Limits

if TYPE_CHECKING:
    import psutil

_MAX_FILES = 1000
_MAX_FOLDER_DEPTH = 16
# Only Linux tells a process that waits for a core from one that sleeps. Elsewhere, and as a last
# resort, an answer is given this many times its limit on the wall clock.
_WALL_CLOCK_FACTOR = 100 if sys.platform == "linux" else 5


class Stopped(Exception):
    """Student code ended its process, or went past a limit. The message is for the student."""

    def __init__(self, message: str, timed_out: bool = False, gone: bool = False) -> None:
        super().__init__(message)
        self.timed_out, self.gone = timed_out, gone

    @classmethod
    def died(cls, exit_code: object = None) -> "Stopped":
        if isinstance(exit_code, int) and -signal.NSIG < exit_code < 0:
            return cls(f"It crashed the Python interpreter ({signal.strsignal(-exit_code)}).")
        return cls("It ended the Python interpreter.", gone=exit_code is None)

    @classmethod
    def garbled(cls) -> "Stopped":
        return cls("It interfered with the grader's connection.")


class Watch:
    def __init__(self, pid: int, scratch: str, limits: Limits) -> None:
        self._pid, self._scratch, self._limits = pid, scratch, limits
        self._started = self._inspected = time.monotonic()
        self._cpu = self._allowed = 0.0
        self.confined = False
        self.charged = 0.0
        """Seconds used since the worker began, as of the last inspection."""

    def restart_clock(self) -> None:
        self._started = time.monotonic()
        self._allowed = math.inf

    def members(self) -> list["psutil.Process"]:
        """The worker and all that it started."""
        import psutil

        found = []
        if not self.confined:  # Then a child can leave the session. This search is the slow one.
            with contextlib.suppress(psutil.Error):
                leader = psutil.Process(self._pid)
                found = [leader, *leader.children(recursive=True)]
        if sys.platform != "win32":  # Orphans are no one's children, but stay in the session.
            for pid in set(psutil.pids()) - {process.pid for process in found}:
                with contextlib.suppress(OSError, psutil.Error):
                    if os.getsid(pid) == self._pid:
                        found.append(psutil.Process(pid))
        return found

    def inspect_if_due(self, interval: float) -> None:
        if time.monotonic() - self._inspected >= interval:
            self.inspect()

    def inspect(self) -> None:
        import psutil

        limits, cpu, memory, states = self._limits, 0.0, [], set()
        for process in self.members():
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                if (state := process.status()) != psutil.STATUS_ZOMBIE:
                    states.add(state)
                    memory.append(process.memory_info().rss)
        if len(memory) > limits.processes:
            raise Stopped(f"It started more than {limits.processes} processes.")
        # Forks share the smallest one's pages, which therefore count once.
        if memory and sum(memory) - min(memory) * (len(memory) - 1) > limits.memory_mb << 20:
            raise Stopped(f"It ran out of memory: the limit is {limits.memory_mb} MB.")
        self.inspect_files()
        self._charge(cpu, busy=bool(states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}))

    def _charge(self, cpu: float, busy: bool) -> None:
        """Count time spent computing or asleep, but not time spent waiting for a core."""
        now = time.monotonic()
        self.charged += max(0.0, cpu - self._cpu) if busy else min(now - self._inspected, 0.2)
        self._cpu, self._inspected = cpu, now
        timeout = self._limits.timeout
        # What is found at the first look may be an earlier call's, so it is not held against this.
        self._allowed = min(self._allowed, self.charged + timeout)
        if self.charged > self._allowed or now - self._started > timeout * _WALL_CLOCK_FACTOR:
            raise Stopped(f"It was still running after {timeout:g} seconds.", timed_out=True)

    def inspect_files(self) -> None:
        size, count, folders = 0, 0, [(self._scratch, 0)]
        while folders:
            folder, depth = folders.pop()
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    size += entry.stat(follow_symlinks=False).st_size
                    count += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, depth + 1))
                    if count > _MAX_FILES or depth > _MAX_FOLDER_DEPTH:
                        raise Stopped("It wrote too many files or folders.")
        if size >= self._limits.file_mb << 20:
            raise Stopped(f"It wrote more than {self._limits.file_mb} MB of files.")
