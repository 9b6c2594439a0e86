"""Measure, from outside, the memory, threads and files that a worker's processes hold."""

import contextlib
import glob
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

Inode = int


def hold_more_than(processes: Sequence["psutil.Process"], size: float) -> bool:
    """Say whether the processes hold over `size` bytes. A page that they share counts once."""
    import psutil

    resident = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            resident += process.memory_info().rss
    # Shares of a page move when a fork ends, so it takes two measurements to be sure.
    return resident > size and all(_memory_held(processes) > size for _ in range(2))


def _memory_held(processes: Iterable["psutil.Process"]) -> int:
    """Measure memory in bytes, slowly. A page that forks share counts once, where known."""
    import psutil

    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            try:
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
            except psutil.AccessDenied:
                total += process.memory_info().rss
    return total


def has_a_busy_thread(pid: int) -> bool:
    """Tell whether any thread is running or waiting for a core. Linux only."""
    for path in glob.glob(f"/proc/{pid}/task/*/stat"):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            if file.read().rpartition(b") ")[2][:1] in (b"R", b"D"):
                return True
    return False


def files_under(top: str) -> Iterator[tuple[int, int]]:
    """Yield each entry's size and depth. Raises `PermissionError` at an unreadable folder."""
    folders = [(top, 0)]
    while folders:
        folder, depth = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        yield entry.stat(follow_symlinks=False).st_size, depth
                        if entry.is_dir(follow_symlinks=False):
                            folders.append((entry.path, depth + 1))
        except OSError as error:
            # Windows says the same of a folder that is being deleted.
            if isinstance(error, PermissionError) and sys.platform != "win32":
                raise


def unlinked_files(pid: int) -> dict[Inode, int]:
    """Measure the files that are deleted, but stay on the disk while open. Linux only."""
    sizes = {}
    for descriptor in glob.glob(f"/proc/{pid}/task/*/fd/*"):
        with contextlib.suppress(OSError):
            file = os.stat(descriptor)
            if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                sizes[file.st_ino] = file.st_size
    return sizes


def unlinked_mappings(pid: int, folder: str) -> set[Inode]:
    """Find the files of `folder` that are deleted, but still mapped. Linux only."""
    inside = os.fsencode(os.path.join(folder, ""))
    with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as lines:
        unlinked = (line for line in lines if line.endswith(b" (deleted)\n"))
        return {int(line.split()[4]) for line in unlinked if inside in line}
    return set()
