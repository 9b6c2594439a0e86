"""Enforce the limits on time, memory, processes and files from outside the worker."""

import contextlib
import math
import os
import signal
import sys
import time
from typing import TYPE_CHECKING

from grader.sandbox import usage
from grader.sandbox.limits import Limits

if TYPE_CHECKING:
    import psutil

_BUSY = ("running", "disk-sleep")  # psutil's names for the states of a process.
_MAX_FILES = 1000
_MAX_FOLDER_DEPTH = 16
_LOOKS_PER_MAP = 8  # A process's memory map is slow to read.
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


class Starved(Stopped):
    """The wall clock ran out before the code had had its time, so it may only have been waiting."""


class Watch:
    """Measures one worker and all that it started."""

    def __init__(self, pid: int, scratch: str, limits: Limits) -> None:
        self._pid, self._scratch, self._limits = pid, scratch, limits
        self._started = self._inspected = time.monotonic()
        self._cpu = self._allowed = 0.0
        self._timeout = limits.timeout
        self._looks = 0
        self._unmeasured: set[usage.Inode] = set()
        self.confined = False
        self.given_files = self._given_bytes = 0
        self.charged = 0.0
        """Seconds used since the worker was ready, as of the last inspection."""

    def begin(self) -> None:
        """Start counting. What the worker has used so far, on its imports, is not the student's."""
        import psutil

        with contextlib.suppress(psutil.Error):
            self._cpu = sum(psutil.Process(self._pid).cpu_times()[:4])
        self._inspected = time.monotonic()

    def allow_for_files(self) -> None:
        """Do not count what is in the scratch folder now as written by the student's code."""
        sizes = [size for size, _ in usage.files_under(self._scratch)]
        self.given_files, self._given_bytes = len(sizes), sum(sizes)

    def restart_clock(self, seconds: float | None = None) -> None:
        """Give the next step `seconds`, or else the usual time limit."""
        self._timeout = seconds or self._limits.timeout
        self._started = time.monotonic()
        self._allowed = math.inf

    def members(self) -> list["psutil.Process"]:
        """List the worker and all the processes that it started."""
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
        """Measure the worker now, and raise `Stopped` if it is past a limit."""
        import psutil

        cpu, living, is_busy = 0.0, [], False
        for process in self.members():
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                if (state := process.status()) != psutil.STATUS_ZOMBIE:
                    is_busy = is_busy or state in _BUSY or usage.has_a_busy_thread(process.pid)
                    living.append(process)
        if len(living) > self._limits.processes:
            raise Stopped(f"It started more than {self._limits.processes} processes.")
        if usage.hold_more_than(living, self._limits.memory_mb << 20):
            raise Stopped(f"It ran out of memory: the limit is {self._limits.memory_mb} MB.")
        self.inspect_files(self._unlinked_bytes([process.pid for process in living]))
        self._charge(cpu, is_busy)

    def _charge(self, cpu: float, busy: bool) -> None:
        """Count time spent computing or asleep, but not time spent waiting for a core."""
        now = time.monotonic()
        self.charged += max(0.0, cpu - self._cpu) if busy else min(now - self._inspected, 0.2)
        self._cpu, self._inspected = cpu, now
        timeout = self._timeout
        # What is found at the first look may be an earlier call's, so it is not held against this.
        self._allowed = min(self._allowed, self.charged + timeout)
        if self.charged > self._allowed:
            raise Stopped(f"It was still running after {timeout:g} seconds.", timed_out=True)
        if now - self._started > (longest := timeout * _WALL_CLOCK_FACTOR):
            message = f"It was stopped after {longest:g} seconds, spent mostly in waiting."
            raise Starved(message, timed_out=True)

    def _unlinked_bytes(self, pids: list[int]) -> int:
        """Measure the files that are deleted, but that the processes keep on the disk."""
        if sys.platform != "linux":
            return 0
        sizes = {inode: n for pid in pids for inode, n in usage.unlinked_files(pid).items()}
        self._looks += 1
        if self._looks % _LOOKS_PER_MAP == 0:
            # Python keeps a mapped file open. One that is not has no size to read, so it counts
            # as too large, if it is still there at the next look.
            mapped = set().union(*(usage.unlinked_mappings(pid, self._scratch) for pid in pids))
            earlier, self._unmeasured = self._unmeasured, mapped - sizes.keys()
            if earlier & self._unmeasured:
                return self._limits.file_mb << 20
        return sum(sizes.values())

    def inspect_files(self, unlinked_bytes: int = 0) -> None:
        """Raise `Stopped` if the scratch folder holds too much."""
        total = unlinked_bytes - self._given_bytes
        try:
            for count, (size, depth) in enumerate(usage.files_under(self._scratch), 1):
                total += size
                if count > _MAX_FILES + self.given_files or depth > _MAX_FOLDER_DEPTH:
                    raise Stopped("It wrote too many files or folders.")
        except PermissionError:
            raise Stopped("It made a folder that cannot be read.") from None
        if total >= self._limits.file_mb << 20:
            raise Stopped(f"It wrote more than {self._limits.file_mb} MB of files.")
