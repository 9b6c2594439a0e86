"""Commands that judge notebooks."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.check.errors import UserError
from grader.check.printable import printable

if TYPE_CHECKING:
    from grader.batch import Options, Report
    from grader.config import Config

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DEMO_ASSIGNMENTS = ("02_gram_matrices", "04_mercer", "05_dual_svm")
_MOST_LISTED = 12


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=FOLDER, required=True, help="Folder for marks and feedback.")
@click.option("--jobs", type=click.IntRange(1), default=_cores, help="Processes (one per core).")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    metavar="SECONDS",
    help="Limit for one call of an answer, or one statement (5).",
)
@click.option("--config", "config_file", type=FILE, help="Settings (./course.toml, if there).")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--force", is_flag=True, help="Also grade again what has not changed.")
@click.option("--require-confinement", is_flag=True, help="Refuse to run if a protection is off.")
def grade(
    path: Path,
    out: Path,
    jobs: int,
    timeout: float | None,
    config_file: Path | None,
    scheduler: str | None,
    force: bool,
    require_confinement: bool,
) -> None:
    """Grade a notebook, a folder or a zip."""
    from dataclasses import replace

    from grader.batch import Options
    from grader.config import load_config

    config = load_config(config_file)
    if timeout is not None:
        if not timeout > 0:
            raise UserError("--timeout must be a number of seconds.")
        config = config.model_copy(update={"limits": replace(config.limits, timeout=timeout)})
    _grade(path, out, config, Options(jobs, scheduler, force, require_confinement))


@click.command()
@click.option("--out", type=FOLDER, default="demo", help="Folder for class and results (demo).")
@click.option("--students", type=click.IntRange(1), default=30, help="Size of the class (30).")
@click.option("--assignment", "names", multiple=True, metavar="NAME", help="May be repeated.")
def demo(out: Path, students: int, names: tuple[str, ...]) -> None:
    """Make a synthetic class and grade it."""
    from grader import course
    from grader.batch import Options
    from grader.config import Config
    from grader.demo import make_class
    from grader.store import Store

    folder = out / "synthetic_class"
    if Store(out).has_run() and not folder.is_dir():
        raise UserError(f"{out} holds a real class's results. Choose another --out.")
    make_class(folder, course.select(names or _DEMO_ASSIGNMENTS), students)
    click.echo(f"Wrote a synthetic class of {students} to {folder}")
    _grade(folder, out, Config(), Options(_cores()))


@click.command()
@click.argument("notebook", type=FILE)
def check(notebook: Path) -> None:
    """Run a notebook's public checks; exit 0 only if all pass."""
    from grader import course
    from grader.check.__main__ import check_notebook

    sys.exit(0 if check_notebook(notebook, [course.ROOT, course.REFERENCE]) else 1)


def _grade(path: Path, out: Path, config: "Config", options: "Options") -> None:
    from grader.batch import grade_class

    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Grading", total=None)

            def progress(done: int, total: int) -> None:
                bar.update(task, completed=done, total=total)

            report = grade_class(path, out, config, options, progress)
    else:
        report = grade_class(path, out, config, options)
    for line in _account(report):
        click.echo(printable(line))
    click.echo(printable(f"Open {out.resolve() / 'report.html'}"))


def _account(report: "Report") -> list[str]:
    count = report.graded + report.unchanged
    lines = [f"{count} submission{'s' * (count != 1)}: {report.graded} graded now"]
    lines[0] += f", {report.unchanged} unchanged." if report.unchanged else "."
    if report.moves:
        lines.append("Marks that moved:")
        lines += [
            f"  {m.student}  {m.assignment}  {m.exercise}: {_score(m.before)} -> {_score(m.after)}"
            for m in report.moves[:_MOST_LISTED]
        ]
        if len(report.moves) > _MOST_LISTED:
            lines.append(f"  and {len(report.moves) - _MOST_LISTED} more, in the report")
    return [*lines, *(f"! {sentence}" for sentence in report.summary.attention)]


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
