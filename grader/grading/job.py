"""One submission's grading, as a job that any process or machine with this course can do."""

import atexit
import functools
import hashlib
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.check.handout import squeezed
from grader.check.recognition import version_of
from grader.common.errors import Unreadable, UserError
from grader.course.assignment import Assignment
from grader.course.files import fingerprint, fingerprint_without_suite
from grader.course.folder import Course
from grader.course.nbgrader.assignment import NbgraderAssignment
from grader.grading.confinement import Required, require
from grader.grading.written import written_mark
from grader.intake.submission import Submission
from grader.notebook.outputs import Output
from grader.records.results import AutoMark, OwnCell, Result
from grader.records.settings import Config
from grader.sandbox.launcher import Launcher
from grader.sandbox.process import SandboxFault

if TYPE_CHECKING:  # These load pytest, which only a grading process needs.
    from grader.grading.pytest_session import Findings
    from grader.grading.student import StudentWork

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Job:
    """One submission, with all that is needed to grade it."""

    course: Course
    submission: Submission
    config: Config
    fingerprint: str
    secrets: tuple[Path, ...]
    required: Required = "nothing"
    earlier: Result | None = None
    """The stored result, whose marks are kept where nothing that they depend on has changed."""

    @functools.cached_property
    def key(self) -> str:
        """A digest of all that the marks depend on."""
        return self.key_under(self.fingerprint)

    def key_under(self, course_digest: str) -> str:
        """Digest the submission and the settings, together with a digest of the course."""
        return hashlib.sha256(f"{course_digest} {self._own_digest}".encode()).hexdigest()

    @functools.cached_property
    def _own_digest(self) -> str:
        config, work = self.config, (self.submission.notebook, self.submission.unread)
        settings = (str(config.seed), config.limits, config.show_hidden_tests)
        return hashlib.sha256(ascii((settings, work)).encode()).hexdigest()


def ungraded(submission: Submission, problem: str) -> Result:
    return Result(origin=submission.origin, problem=problem)


def run_job(job: Job) -> Result:
    """Grade one submission. Any failure but a slip in the course gives an ungraded result."""
    name = job.submission.origin.assignment
    if name not in job.course.names or fingerprint(job.course.assignment(name)) != job.fingerprint:
        raise UserError(f"A worker's copy of {name} differs from the one that this run began with.")
    with _ONE_AT_A_TIME:
        launcher = launcher_for((*job.course.secrets, *job.secrets))
        try:
            if job.required != "nothing":
                require(job.required, launcher.protections_off)
            assignment = job.course.assignment(name)
            if isinstance(assignment, NbgraderAssignment):
                return _grade_cells(job, assignment, launcher)
            return _grade_what_changed(job, assignment, launcher)
        except Unreadable as error:
            return ungraded(job.submission, str(error))
        except UserError:
            raise  # A slip in the course, which no other submission would get past either.
        except SandboxFault as error:
            return ungraded(job.submission, f"It could not be run: {error}.")
        except Exception as error:
            problem = f"The grader failed, not the student: {type(error).__name__}: {error}"
            return ungraded(job.submission, problem)


def _grade_what_changed(job: Job, assignment: Assignment, launcher: Launcher) -> Result:
    """Grade a submission, but for the exercises whose stored marks still hold."""
    from grader.grading.findings import examine
    from grader.grading.kept_marks import MarkKeys

    keys = MarkKeys(
        assignment, job.config.seed, job.key_under(fingerprint_without_suite(assignment))
    )
    earlier = job.earlier
    kept = keys.still_valid(earlier) if earlier else {}
    findings, work = examine(job.submission.notebook, assignment, job.config, launcher, kept)
    if kept and work.runner.wrote_files:  # A skipped exercise might have read them.
        return _grade_what_changed(replace(job, earlier=None), assignment, launcher)
    result = _result(job, launcher, findings, work)
    changes: dict[str, Any] = {"mark_keys": keys.of_all(result, work)}
    if earlier and kept:  # The notebook may not even have been loaded this time.
        changes["repairs"] = tuple(dict.fromkeys(earlier.repairs + result.repairs))
        changes["protections_off"] = result.protections_off or earlier.protections_off
    return result.model_copy(update=changes)


def _result(job: Job, launcher: Launcher, findings: "Findings", work: "StudentWork") -> Result:
    """Put together the marks of the coded exercises and the answers that a person marks."""
    notebook, origin, assignment = job.submission.notebook, job.submission.origin, work.assignment

    def show(cells: list[int]) -> list[Output]:
        from grader.grading.shown_cells import run_cells

        return run_cells(notebook, work.program, launcher, job.config.limits, cells)

    marks = []
    for task in assignment.tasks.values():
        if task.written:
            marks.append(written_mark(notebook, assignment, task, show))
            continue
        found = work.kept.get(task.name) or findings[task.name]
        fields: dict[str, Any]
        if isinstance(found, str):
            fields = {
                "exercise": task.name,
                "status": "ungraded",
                "fraction": None,
                "problem": found,
            }
        else:
            fields = asdict(found)
        fields |= {"points": task.points, "answer": work.program.code_of(task.answer)}
        marks.append(AutoMark.model_validate(_storable(fields)))
    seen = version_of(notebook, handout := assignment.handout)
    marks = [
        m if m.exercise in (*seen.stubs, *seen.questions) else _unless_answered(m) for m in marks
    ]
    own = (c for c in notebook if c.source.strip() and squeezed(c.source) not in handout.ever_given)
    own = (c for c in own if c.file not in handout.files)
    return Result(
        origin=origin,
        title=assignment.title,
        key="" if any(mark.status == "ungraded" for mark in marks) else job.key,
        marks=tuple(marks),
        repairs=_storable(work.runner.repairs),
        protections_off=tuple(work.runner.protections_off),
        cells=tuple(
            OwnCell(is_code=c.is_code, source=c.source, id=c.id, exercise=c.grade_id) for c in own
        ),
    )


def _grade_cells(job: Job, assignment: NbgraderAssignment, launcher: Launcher) -> Result:
    """Grade by the test cells of an nbgrader assignment."""
    from grader.grading.cells.submission import mark_submission
    from grader.grading.findings import examine

    marked = mark_submission(job.submission, assignment, job.config, launcher)
    found = {name: AutoMark.model_validate(_storable(m)) for name, m in marked.marks.items()}
    if declared := assignment.declared:
        for name, cells in marked.with_declared_exercises.items():
            part = replace(job, submission=replace(job.submission, notebook=cells))
            findings, work = examine(cells, declared, job.config, launcher, kept={})
            for mark in _result(part, launcher, findings, work).marks:
                if declared.placements[mark.exercise].notebook.name == name:
                    found[mark.exercise] = mark
    marks = [found[name] for name in assignment.tasks]
    return Result(
        origin=job.submission.origin,
        title=assignment.title,
        key="" if any(mark.status == "ungraded" for mark in marks) else job.key,
        marks=tuple(marks),
        repairs=_storable(marked.repairs),
        protections_off=tuple(marked.protections_off),
        cells=tuple(marked.cells),
    )


def _unless_answered(mark: AutoMark) -> AutoMark:
    """Leave an exercise ungraded if the notebook never had it and does not answer it."""
    if mark.answer and not (mark.written and mark.problem):
        return mark
    problem = (
        "It was added after this notebook was handed out. "
        "Drop it in course.toml, or enter a score in marking.csv."
    )
    return mark.model_copy(update={"status": "ungraded", "fraction": None, "problem": problem})


def _storable(value: Any) -> Any:
    """Replace lone surrogates, which student code can produce and UTF-8 cannot hold."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return tuple(map(_storable, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


@functools.lru_cache(maxsize=1)
def launcher_for(secrets: tuple[Path, ...]) -> Launcher:
    """Return this process's launcher, whose warm processes serve all of its jobs."""
    launcher = Launcher(secrets)
    atexit.register(launcher.close)
    launcher.warm_up()
    return launcher
