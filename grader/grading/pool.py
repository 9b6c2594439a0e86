"""Run jobs on this machine's cores."""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

import psutil

from grader.grading.job import Job, launcher_for, run_job, ungraded
from grader.records.results import Result
from grader.sandbox.launcher import ONE_THREAD, PASSABLE, system_forks

_JOBS_AHEAD = 4
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # A search for a slip keeps thousands alive at once.
_MOST_WORKERS_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more.


def run_locally(jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    """Yield results as they come. Only a few jobs are read ahead, so memory stays flat."""
    remaining = iter(jobs)
    while True:
        lost: list[Job] = []
        yield from _until_broken(remaining, workers, lost)
        if not lost:
            return
        # Alone, a job shows whether it was the one that brought a worker down.
        for job in lost:
            results = list(_until_broken(iter([job]), 1, []))
            yield from results or [ungraded(job.submission, "The grading process died, twice.")]


def _until_broken(jobs: Iterator[Job], workers: int, lost: list[Job]) -> Iterator[Result]:
    """Run jobs until a process of the pool dies, and put the unfinished ones in `lost`."""
    scratch = tempfile.mkdtemp(prefix="ksvm-")
    os.chmod(scratch, PASSABLE)
    forks = _can_fork()
    context = multiprocessing.get_context("fork" if forks else "spawn")
    if sys.platform == "win32":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    pool = ProcessPoolExecutor(workers, context, _prepare_worker, (scratch, forks))
    running: dict[Future[Result], Job] = {}

    def finished() -> Iterator[Result]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                yield future.result()
            except BrokenProcessPool:
                lost.append(job)

    try:
        for job in jobs:
            try:
                running[pool.submit(run_job, job)] = job
            except BrokenProcessPool:
                lost.append(job)
            if len(running) >= workers * _JOBS_AHEAD:
                yield from finished()
            if lost:
                break
        while running:
            yield from finished()
    finally:
        # Workers hold nothing worth waiting for, and their sandboxes clear up when they go.
        for process in list(pool._processes.values()):
            process.kill()
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(scratch, ignore_errors=True)


def _can_fork() -> bool:
    """Say whether it is safe to start the processes as forks, which need import nothing again.

    Another thread might hold a lock at that moment, so the caller should have started none.
    """
    return system_forks() and psutil.Process().num_threads() == 1


def _prepare_worker(scratch: str, is_a_fork: bool) -> None:
    if is_a_fork:
        _part_from_parent()
    tempfile.tempdir = scratch
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.update(ONE_THREAD, MPLBACKEND="Agg")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()


def _part_from_parent() -> None:
    """Give up what a fork must not share with its parent and the other forks."""
    gc.freeze()  # Or the collector would copy every page.
    launcher_for.cache_clear()
    # A suite may hold a file open, as `np.load` does, and forks would share one position in it.
    for file in psutil.Process().open_files():
        if file.mode == "r":
            with open(f"/proc/self/fd/{file.fd}", "rb", buffering=0) as own:
                own.seek(file.position)
                os.dup2(own.fileno(), file.fd, inheritable=False)


def _end_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
