"""Run jobs on a Dask cluster. Notebooks and results travel with them: no files are shared."""

import itertools
from collections.abc import Iterable, Iterator

from grader import course
from grader.check.errors import UserError
from grader.marking.job import Job, run_job, ungraded
from grader.results import Result

_JOBS_AHEAD = 4
_SECONDS_TO_CONNECT = 15
_SECONDS_WITHOUT_WORKERS = 120


def fingerprints() -> dict[str, str]:
    return {name: course.fingerprint(name) for name in course.names()}


def run_on_cluster(jobs: Iterable[Job], address: str) -> Iterator[Result]:
    try:
        import distributed
    except ImportError:
        raise UserError(
            '--scheduler needs Dask: pip install ".[cluster]" in the checkout.'
        ) from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise UserError(f"No Dask scheduler answers at {address}.") from None

    remaining = iter(jobs)
    running: dict[distributed.Future, Job] = {}
    with client:
        while True:
            try:
                client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
            except TimeoutError:
                raise UserError(f"The cluster at {address} has no workers.") from None
            if not running:
                _refuse_strangers(client.run(fingerprints, on_error="return"))
            room = _JOBS_AHEAD * sum(client.nthreads().values()) - len(running)
            for job in itertools.islice(remaining, max(room, 1 - len(running), 0)):
                running[client.submit(run_job, job, pure=False)] = job
            if not running:
                return
            try:
                done = distributed.wait(list(running), 5, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                job = running.pop(future)
                try:
                    yield future.result()
                except distributed.KilledWorker:  # The scheduler has already tried other workers.
                    yield ungraded(job.submission, "Every worker that tried to grade this died.")


def _refuse_strangers(by_worker: dict[str, object]) -> None:
    ours = fingerprints()
    strangers = [w for w, theirs in by_worker.items() if theirs != ours and not _is_gone(theirs)]
    if strangers:
        raise UserError(
            f"The course differs from this one on {', '.join(sorted(strangers))}. "
            "Install the same version there and restart those workers, or stop them."
        )


def _is_gone(reply: object) -> bool:
    return isinstance(reply, OSError)
