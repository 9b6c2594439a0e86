"""Commands that take marks to another system."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.grading import FILE
from grader.cli.progress import working
from grader.common.text import counted, printable

if TYPE_CHECKING:
    from grader.lms.system import System
    from grader.records.store import Store


class _ExportGroup(click.Group):
    """Has a command for each LMS, made on demand so that other commands start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from grader.lms.systems import GRADEBOOK_SYSTEMS

        return sorted([*GRADEBOOK_SYSTEMS, *self.commands])

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        from grader.lms.systems import GRADEBOOK_SYSTEMS

        if name in GRADEBOOK_SYSTEMS:
            return _gradebook_command(GRADEBOOK_SYSTEMS[name])
        return self.commands.get(name)


@click.group(cls=_ExportGroup)
def export() -> None:
    """Write the marks for an LMS or for nbgrader."""


def _gradebook_command(system: "System") -> click.Command:
    """Make the command `ksvm export SYSTEM`."""

    @click.command(system.name, help=f"Fill in {system.gradebook_file}, and zip the feedback.")
    @click.argument("results", metavar="DIR", type=click.Path(path_type=Path))
    @click.option(
        "--assignment",
        "names",
        multiple=True,
        metavar="NAME",
        help="Its name or number. May be repeated (all that are graded).",
    )
    @click.option(
        "--gradebook",
        required=True,
        type=FILE,
        help="The file that you downloaded.",
    )
    @click.option("--column", metavar="TITLE", help="The column to fill, by its title or id.")
    @click.option(
        "--out-of",
        type=click.FloatRange(0, math.inf, min_open=True, max_open=True),
        metavar="POINTS",
        help="The column's maximum, where the file does not give it.",
    )
    @click.option(
        "--out",
        required=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="The file to upload.",
    )
    @click.option("--missing-as-zero", is_flag=True, help="Enter 0 where nothing was handed in.")
    def command(
        results: Path,
        names: tuple[str, ...],
        gradebook: Path,
        column: str | None,
        out_of: float | None,
        out: Path,
        missing_as_zero: bool,
    ) -> None:
        from grader.lms.upload.export import ExportOptions, export_to
        from grader.lms.upload.gradebook_file import Gradebook
        from grader.records.store import Store

        store = Store.existing(results)
        book = Gradebook(system, gradebook, column)
        with store.locked():
            _bring_up_to_date(store)
            with working("Exporting"):
                options = ExportOptions(names, column, out_of, missing_as_zero)
                done = export_to(book, store, options, out)
        for filling in done.fillings:
            click.echo(printable(filling.summary))
            _print_lists(filling.lists)
        main, *further = done.marks_files
        lines = [*done.skipped, f"Marks: {main}"]
        if further:
            lines.append("Import these too. They have the students who lack some other mark:")
        lines += [f"Marks: {path}" for path in further]
        lines += [f"Feedback: {path}" for path in done.feedback_zips]
        lines.append(system.upload_advice)
        if store.run().config.late_penalty_per_day:
            lines.append(system.late_penalty_advice)
        click.echo(printable("\n".join(filter(None, lines))))

    return command


@export.command("nbgrader")
@click.argument("results", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--course",
    "root",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with nbgrader_config.py and gradebook.db.",
)
def to_nbgrader(results: Path, root: Path) -> None:
    """Write marks and comments into an nbgrader course."""
    from grader.records.cohort import Cohort
    from grader.records.gradebook import everyones_grades
    from grader.records.store import Store

    store = Store.existing(results)
    with store.locked():
        _bring_up_to_date(store)
        with working("Exporting"):
            from grader.lms.nbgrader.export import export_marks

            cohort = Cohort(store)
            count, lists = export_marks(
                lambda: everyones_grades(store, cohort), store.course(), root
            )
    _print_lists(lists)
    click.echo(printable(f"Wrote {counted(count, 'submission')} into {root.resolve()}"))


@click.command()
@click.argument("name")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--config", "config_file", type=FILE, help="Settings (./course.toml, if there).")
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="after_due_date",
    help="When students see marks and feedback (after_due_date).",
)
def gradescope(name: str, out: Path, config_file: Path | None, visibility: str) -> None:
    """Build a Gradescope autograder zip."""
    from grader.common.files import write_atomically
    from grader.course.finding import open_course
    from grader.lms.gradescope.autograder import Settings
    from grader.lms.gradescope.package import autograder_zip, seed_in
    from grader.records.settings import load_config

    course = open_course(Path.cwd())
    settings = Settings(
        assignment=course.assignment(name).handout.name,
        config=load_config(config_file, course).seeded(seed_in(out)),
        visibility=visibility,
    )
    with working("Writing the autograder"):
        write_atomically(out, autograder_zip(settings, course))
    click.echo(printable(f"Wrote {out}. It holds the solutions: upload it to Gradescope only."))


def _bring_up_to_date(store: "Store") -> None:
    """Take in any new marks, and print what needs the instructor's attention."""
    from grader.desk.refresh import refresh_if_stale

    with working("Writing the reports"):
        sentences = refresh_if_stale(store)
    for sentence in sentences:
        click.echo(printable(f"! {sentence}"))


def _print_lists(lists: dict[str, list[str]]) -> None:
    for heading, lines in lists.items():
        click.secho(f"{heading} ({len(lines)}):", bold=True)
        for line in lines:
            click.echo(f"  {printable(' '.join(line.split()))}")
