"""Commands for whoever edits the course and hands it out."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.grading import FILE, cores
from grader.cli.progress import awaiting, working

if TYPE_CHECKING:
    from grader.course.assignment import Assignment
    from grader.course.folder import Course

NAMES = click.argument("names", nargs=-1, metavar="[NAME]...")
OUT = click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)


def _sources(command: Callable[..., None]) -> Callable[..., None]:
    """Add the option `--from A B`. Click gives it one value, so the rest arrive as arguments."""
    first = click.option(
        "--from", "sources", multiple=True, metavar="NAME...", help="What to copy."
    )
    return first(click.argument("more", nargs=-1, metavar="")(command))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_sources
def init(folder: Path, sources: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Make a course of your own: a short example, or copies of ours."""
    from grader.authoring.starting import make_course

    with working("Making") as announce:
        announce("the course")
        course = make_course(folder, _all_sources(sources, more), announce)
    click.echo(f"Made a course with {', '.join(course.names)} in {folder}. Read its README.md.")


@click.command()
@click.argument("name")
@_sources
def add(name: str, sources: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Add an assignment to your course.

    It is a short example, a copy (--from 03), or exercises of several
    (--from 02:rbf_gram 03:influence).
    """
    from grader.authoring.starting import add_assignment

    with working(f"Adding {name}"):
        assignment, notes = add_assignment(_editable_course(), name, _all_sources(sources, more))
    for note in notes:
        click.echo(note)
    click.echo(f"Edit {assignment.master} and {assignment.suite}, then run `ksvm build`.")


def _all_sources(sources: tuple[str, ...], more: tuple[str, ...]) -> list[str]:
    if more and not sources:
        raise click.UsageError(f"To copy {more[0]}, put --from before it.")
    return [*sources, *more]


@click.command()
@NAMES
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file is stale.")
def build(names: tuple[str, ...], check: bool) -> None:
    """Make the students' notebooks and the public cases."""
    from grader.authoring import build as building

    course = _course()
    if course.is_installed:
        click.echo("This folder is in no course, so the bundled one is checked.", err=True)
    with working("Checking" if check else "Building") as announce:
        report = (building.check if check else building.build)(course, names, announce)
    for path in report.stale:
        done = "Wrote" if path.exists() else "Removed"
        verb = "Stale" if check else done
        click.echo(f"{verb}: {os.path.relpath(path, course.root)}")
    for notice in report.notices:
        click.echo(f"Note: {notice}")
    if check and report.stale:
        click.echo("Run `ksvm build`.")
        sys.exit(1)
    click.echo("The student notebooks and public cases are current.")


@click.command()
@NAMES
@click.option("--seeds", type=click.IntRange(1), default=3, help="Course seeds to try (3).")
def audit(names: tuple[str, ...], seeds: int) -> None:
    """Measure the suites against known right and wrong answers."""
    from grader.authoring.audit.auditor import audit_in_parallel

    row = "{:<26}{:>15}{:>16}{:>19}{:>19}{:>12}".format
    headings = ("refused/right", "accepted/wrong", "misnamed/mistakes", "surviving/mutants")
    assignments = _course().select(names)
    problems = _audit_test_cells(assignments)
    declared = [assignment for assignment in assignments if assignment.declared]
    for name, findings in awaiting("Auditing", audit_in_parallel(declared, range(seeds))):
        click.secho(row(name, *headings, "equivalent"), bold=True)
        for found in findings:
            click.echo(
                row(
                    f"  {found.exercise}",
                    f"{len(found.refused)}/{found.right_answers}",
                    f"{len(found.accepted)}/{found.wrong_answers + found.mistakes}",
                    f"{len(found.misnamed)}/{found.mistakes}",
                    f"{len(found.surviving)}/{found.mutants}",
                    found.equivalent,
                )
            )
            for problem in found.problems:
                click.secho(f"    {problem}", fg="red")
            problems += len(found.problems)
    click.echo(f"{problems} problems on {seeds} seeds." if declared else f"{problems} problems.")
    sys.exit(1 if problems else 0)


def _audit_test_cells(assignments: list["Assignment"]) -> int:
    """Print what is found of an nbgrader course's test cells, and count the problems."""
    from grader.authoring.audit.cells import audit_cells_in_parallel
    from grader.common.text import printable

    row = "{:<44}{:>20}{:>20}{:>19}".format
    headings = ("master fails/tests", "blank passes/tests", "surviving/mutants")
    problems, latest = 0, ""
    for found in awaiting("Auditing", audit_cells_in_parallel(assignments)):
        if found.assignment != latest:
            click.secho(row(latest := found.assignment, *headings), bold=True)
        click.echo(
            row(
                f"  {found.notebook}",
                f"{len(found.master_fails)}/{found.tests}",
                f"{len(found.blank_passes)}/{found.tests}",
                f"{len(found.surviving)}/{found.mutants}",
            )
        )
        for problem in found.problems:
            click.secho(printable(f"    {problem}"), fg="red")
        problems += len(found.problems)
    return problems


@click.command()
@NAMES
@OUT
@click.option("--url", help="Where the zip will be hosted. The notebooks then fetch it themselves.")
@click.option("--config", "config_file", type=FILE, help="Settings (./course.toml, if there).")
def release(names: tuple[str, ...], out: Path, url: str | None, config_file: Path | None) -> None:
    """Write the student kit, and a zip of it."""
    from grader.authoring.build import outdated
    from grader.authoring.release import contents, release
    from grader.records.settings import load_config

    course = _editable_course()
    assignments, config = course.select(names), load_config(config_file, course)
    with working("Writing the kit"):
        if stale := outdated(course, assignments):
            raise click.ClickException(
                f"{stale[0].name} has changed since it was built. Run `ksvm build`."
            )
        archive = release(assignments, out, config, url)
    for assignment in assignments:
        click.echo("\n".join(contents(assignment)))
    advice = (
        f"Put {archive} at {url}, and hand out the notebooks." if url else f"Hand out {archive}"
    )
    click.echo(f"Wrote the kit to {out}. {advice}")


@click.command()
@NAMES
@OUT
def solutions(names: tuple[str, ...], out: Path) -> None:
    """Export the worked solutions as HTML."""
    assignments = _editable_course().select(names)
    with working("Loading Jupyter"):
        from grader.authoring.solutions import export_solutions

    for page in awaiting("Running the solutions", export_solutions(assignments, out, cores())):
        click.echo(f"Wrote {page}")


def _editable_course() -> "Course":
    course = _course()
    course.require_editable()
    return course


def _course() -> "Course":
    from grader.course.finding import open_course

    return open_course(Path.cwd())
