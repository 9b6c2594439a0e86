"""Grade a class: run what has changed, and store each result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.course.files import fingerprint
from grader.course.folder import Course
from grader.grading.cluster import run_on_cluster
from grader.grading.job import Job, ungraded
from grader.grading.pool import run_locally
from grader.intake.download import Class
from grader.intake.submission import Submission
from grader.records.gradebook import grade_of
from grader.records.lines import counting_marks
from grader.records.results import Move, Result
from grader.records.settings import Config
from grader.records.store import Run, Store

Progress = Callable[[int, int], None]
"""Told how many submissions are done, and how many are expected."""


@dataclass(frozen=True)
class Options:
    jobs: int = 1
    scheduler: str | None = None
    force: bool = False
    require_confinement: bool = False


@dataclass(frozen=True)
class Report:
    graded: int
    unchanged: int
    moves: tuple[Move, ...]


def grade_class(
    intake: Class, store: Store, config: Config, options: Options, progress: Progress
) -> Report:
    """Hold the store's lock."""
    batch = _Batch(
        intake.course, store, config, options, (intake.path.resolve(), store.folder.resolve())
    )
    batch.run(intake.submissions(), intake.students, progress)
    moves = tuple(sorted(batch.moves, key=lambda m: (m.assignment, m.student)))
    store.save_run(batch.record.model_copy(update={"moves": moves, "notes": intake.notes}))
    return Report(batch.graded, batch.unchanged, moves)


class _Batch:
    def __init__(
        self,
        course: Course,
        store: Store,
        config: Config,
        options: Options,
        secrets: tuple[Path, ...],
    ) -> None:
        self._store, self._config, self._options, self._secrets = store, config, options, secrets
        self._earlier_config = store.run().config if store.has_run() else config
        self._config_changed = self._earlier_config != config
        self._human = counting_marks(store)
        self._seen: defaultdict[str, set[str]] = defaultdict(set)
        self.moves: list[Move] = []
        self.graded = self.unchanged = 0
        self._course = course
        # Results outlive an assignment that has been deleted from the course.
        outline = (store.run().outline if store.has_run() else {}) | course.outline
        self.record = Run(
            config=config, course="" if course.is_bundled else str(course.root), outline=outline
        )
        if not store.has_run():
            store.save_run(self.record)

    def run(self, submissions: Iterable[Submission], students: int, progress: Progress) -> None:
        read = 0

        def report() -> None:
            # Students may hand in several assignments each; those read so far say how many.
            progress(self.graded + self.unchanged, round(students * read / len(self._seen)))

        def jobs() -> Iterator[Job]:
            nonlocal read
            for submission in submissions:
                read += 1
                if job := self._job_unless_settled(submission):
                    yield job
                report()

        if self._options.scheduler:
            results = run_on_cluster(jobs(), self._course, self._options.scheduler)
        else:
            results = run_locally(jobs(), self._options.jobs)
        for result in results:
            origin = result.origin
            self._record(result, self._store.result(origin.student.id, origin.assignment))
            self.graded += 1
            report()
        for student, assignments in self._seen.items():
            if "" not in assignments:  # What was unreadable has been replaced.
                self._store.remove(student, "")

    def _job_unless_settled(self, submission: Submission) -> Job | None:
        origin = submission.origin
        self._seen[origin.student.id].add(origin.assignment)
        earlier = self._store.result(origin.student.id, origin.assignment)
        if submission.problem:
            result = ungraded(submission, submission.problem)
        else:
            # Workers need the seed and limits only, not a class's worth of extensions.
            settings = Config(seed=self._config.seed, limits=self._config.limits)
            strict = self._options.require_confinement
            digest = fingerprint(self._course.assignment(origin.assignment))
            job = Job(self._course, submission, settings, digest, self._secrets, strict)
            if (
                earlier is None
                or earlier.key != job.key
                or self._options.force
                or (strict and earlier.protections_off)
            ):
                return job
            result = earlier.model_copy(update={"origin": origin})
        self._record(result, earlier)
        self.unchanged += earlier is not None
        self.graded += earlier is None
        return None

    def _record(self, result: Result, earlier: Result | None) -> None:
        changed = result != earlier
        if changed:
            self._store.save(result)
        if earlier and (changed or self._config_changed):
            before = self._scores(earlier, self._earlier_config)
            after = self._scores(result, self._config)
            self.moves += [
                Move(
                    student=result.origin.student.id,
                    assignment=result.origin.assignment,
                    exercise=name,
                    before=before.get(name),
                    after=after.get(name),
                )
                for name in before | after
                if before.get(name) != after.get(name)
            ]

    def _scores(self, result: Result, config: Config) -> dict[str, float | None]:
        grade = grade_of(result, config, self._human)
        penalty = {"late penalty": -grade.penalty} if grade.penalty else {}
        return {line.mark.exercise: line.score for line in grade.lines} | penalty
