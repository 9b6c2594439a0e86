"""The commands `grade`, `demo`, `check` and `forget`."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.progress import working
from grader.common.errors import UserError
from grader.common.text import counted, printable

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.grading.batch import Options, Progress, Report
    from grader.grading.run_settings import Setup
    from grader.records.store import Store

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MOST_LISTED = 12
_SECONDS_BETWEEN_DRAWS = 0.05


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _keep_to_one_thread() -> None:
    """Keep numpy from starting threads when it is imported, so that this process can fork."""
    from grader.sandbox.launcher import ONE_THREAD

    os.environ.update(ONE_THREAD)


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=FOLDER, required=True, help="Folder for marks and feedback.")
@click.option("--jobs", type=click.IntRange(1), default=cores, help="Processes (one per core).")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="SECONDS",
    help="Limit for one call of an answer, or one statement (5).",
)
@click.option("--config", "config_file", type=FILE, help="Settings (./course.toml, if there).")
@click.option(
    "--assignment",
    "names",
    multiple=True,
    metavar="NAME",
    help="Take only this one, and flag the rest. May be repeated.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--force", is_flag=True, help="Also grade again what has not changed.")
@click.option(
    "--require-confinement/--allow-unconfined",
    default=None,
    help="Stop if any protection is off, or grade even if all are. By default, other people's "
    "work is graded only where it can be kept from your files and the network.",
)
def grade(
    path: Path,
    out: Path,
    jobs: int,
    timeout: float | None,
    config_file: Path | None,
    names: tuple[str, ...],
    scheduler: str | None,
    force: bool,
    require_confinement: bool | None,
) -> None:
    """Grade a notebook, a folder or a zip."""
    _keep_to_one_thread()
    from grader.course.finding import find_course
    from grader.grading.batch import Options
    from grader.grading.confinement import Unconfined, keep_consent, required_for
    from grader.grading.run_settings import Setup
    from grader.lms.systems import SYSTEMS
    from grader.records.store import Store

    course = (config_file and find_course(config_file.parent)) or Store(out).course()
    setup = Setup.read(config_file, course, Store(out), SYSTEMS)
    if timeout is not None:
        if not timeout > 0:
            raise UserError("--timeout must be a number of seconds.")
        setup = setup.with_timeout(timeout)
    wanted = tuple(course.assignment(name).name for name in names)
    required = required_for(path, course, Store(out), require_confinement)
    try:
        _grade(course, path, out, setup, Options(jobs, scheduler, force, required, wanted))
    except Unconfined as refusal:
        if require_confinement:
            raise
        _ask_to_go_on_unconfined(str(refusal), out)
        keep_consent(Store(out))
        _grade(course, path, out, setup, Options(jobs, scheduler, force, "nothing", wanted))


def _ask_to_go_on_unconfined(refusal: str, out: Path) -> None:
    """Raise unless the instructor, at a terminal, agrees."""
    way_round = "If you trust this work, add --allow-unconfined."
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UserError(f"{refusal} {way_round}")
    click.echo(refusal, err=True)
    if not click.confirm(printable(f"Grade unconfined, now and later, into {out}?"), err=True):
        raise UserError(f"Nothing was run. {way_round}")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("student")
@click.option("--assignment", "name", metavar="NAME", help="Only the result for this one.")
def forget(folder: Path, student: str, name: str | None) -> None:
    """Take a student's results out. Grading their work again brings them back."""
    from grader.course.names import resolve
    from grader.desk.refresh import refresh
    from grader.desk.sheet.reading import read_back
    from grader.records import forget as forgetting
    from grader.records.store import Store
    from grader.reports.similarity_status import remove_similarity

    store = Store.existing(folder)
    assignment = resolve(name, store.run().outline) if name else ""
    with store.locked(), working("Writing the reports"):
        said = [*read_back(store), *forgetting.forget(store, student, assignment)]
        said += remove_similarity(folder)
        refresh(store)
    click.echo(printable("\n".join(said)))


@click.command()
@click.option("--out", type=FOLDER, default="demo", help="Folder for class and results (demo).")
@click.option("--students", type=click.IntRange(1), default=30, help="Size of the class (30).")
@click.option("--assignment", "names", multiple=True, metavar="NAME", help="May be repeated.")
def demo(out: Path, students: int, names: tuple[str, ...]) -> None:
    """Make a synthetic class and grade it."""
    _keep_to_one_thread()
    from grader.authoring.demo import make_class, usual_assignments
    from grader.course.finding import open_course
    from grader.grading.batch import Options
    from grader.grading.run_settings import Setup
    from grader.records.settings import Config
    from grader.records.store import Store

    folder = out / "synthetic_class"
    if Store(out).has_run() and not folder.is_dir():
        raise UserError(f"{out} holds a real class's results. Choose another --out.")
    course = open_course(Path.cwd())
    course.require_editable()
    course.require_built()
    with working("Making the class"):
        make_class(folder, course.select(names or usual_assignments(course)), students)
    click.echo(f"Wrote a synthetic class of {students} to {folder}")
    _grade(course, folder, out, Setup(Config(slip_credit=0.5)), Options(cores(), is_demo=True))


@click.command()
@click.argument("notebook", type=FILE)
def check(notebook: Path) -> None:
    """Run a notebook's public checks; exit 0 only if all pass."""
    from grader.check.saved import check_notebook
    from grader.course.finding import open_course

    course = open_course(Path.cwd())
    course.require_editable()
    sys.exit(0 if check_notebook(notebook, course.handouts, course.secrets) else 1)


def _grade(course: "Course", path: Path, out: Path, setup: "Setup", options: "Options") -> None:
    """Grade the submissions at `path`, write the reports, and print what happened."""
    from grader.course.folder import BUNDLED
    from grader.desk.refresh import refresh
    from grader.desk.sheet.reading import read_back
    from grader.grading.batch import grade_class
    from grader.intake.download import open_class
    from grader.lms.systems import SYSTEMS
    from grader.records.store import Store

    store = Store(out)
    is_first_run = not store.has_run()
    with contextlib.ExitStack() as stack:
        with working("Reading the class"):
            download = open_class(path, course, setup.config, out, SYSTEMS, setup.register)
            intake = stack.enter_context(download)
            stack.enter_context(store.locked())
            # Read the sheet first, while the stored answers are those that its marks were for.
            notes = read_back(store) if store.has_run() else []
        with _progress_bar() as progress:
            report = grade_class(intake, store, setup, options, progress)
        with working("Writing the reports"):
            summary = refresh(store)
    notes += [sentence for sentence in summary.attention if sentence not in notes]
    lines = _describe_run(report)
    is_in_no_course = course is BUNDLED and not Path.cwd().is_relative_to(course.root)
    if is_in_no_course and is_first_run and not options.is_demo:
        lines.append("The course is the bundled one. For one of your own, run ksvm in its folder.")
    marks = _describe_marks(store, path)
    if marks and path.resolve().is_relative_to(course.root / "assignments"):
        # This is a learner's own work, so there is no class to report on.
        lines += [*(f"! {note}" for note in summary.unprotected), *marks]
    else:
        lines += [*marks, *(f"! {note}" for note in notes)]
        lines += [f"Open {out.resolve() / 'report.html'}", str(summary.next_step)]
    click.echo(printable("\n".join(lines)))


def _describe_marks(store: "Store", path: Path) -> list[str]:
    """If `path` is a single notebook, give its points and its feedback page."""
    from grader.common.numbers import number
    from grader.intake.files import single_file
    from grader.records.gradebook import grades
    from grader.reports.publish import feedback_path

    if not (path.is_file() and (file := single_file(path)).is_notebook):
        return []
    lines = []
    for grade in grades(store):
        if grade.origin.file == file.label and grade.lines:
            points = f"{number(grade.so_far)} of {number(grade.max_score)} points"
            so_far = " so far" if grade.total is None else ""
            lines.append(f"{grade.origin.assignment}: {points}{so_far}.")
            lines.append(f"Feedback: {feedback_path(store, grade.origin).resolve()}")
    return lines


@contextlib.contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    # It has no thread and leaves the streams alone, as the grading processes are forked meanwhile.
    with progress.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task, drawn = bar.add_task("Grading", total=None), -math.inf

        def show(done: int, total: int) -> None:
            nonlocal drawn
            bar.update(task, completed=done, total=total)
            if time.monotonic() - drawn > _SECONDS_BETWEEN_DRAWS:
                bar.refresh()
                drawn = time.monotonic()

        yield show


def _describe_run(report: "Report") -> list[str]:
    """Say how many submissions were graded, and which marks moved."""
    submissions = counted(report.graded + report.unchanged, "submission")
    unchanged = f", {report.unchanged} unchanged" if report.unchanged else ""
    lines = [f"{submissions}: {report.graded} graded now{unchanged}."]
    if report.moves:
        lines.append("Marks that moved:")
        lines += [
            f"  {m.student}  {m.assignment}  {m.exercise}: {_score(m.before)} -> {_score(m.after)}"
            for m in report.moves[:_MOST_LISTED]
        ]
        if len(report.moves) > _MOST_LISTED:
            lines.append(f"  and {len(report.moves) - _MOST_LISTED} more, in the report")
    return lines


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
