"""Commands that take marks to another system."""

import math
from pathlib import Path

import click


@click.group()
def export() -> None:
    """Write the marks for an LMS or for nbgrader."""


def _add_lms_command(system: str, download: str) -> None:
    @export.command(system, help=f"Fill in {download}, and zip the feedback.")
    @click.argument("results", metavar="DIR", type=click.Path(path_type=Path))
    @click.option("--assignment", required=True, metavar="NAME", help="Its name or number.")
    @click.option(
        "--gradebook",
        required=True,
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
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
    def command(
        results: Path,
        assignment: str,
        gradebook: Path,
        column: str | None,
        out_of: float | None,
        out: Path,
    ) -> None:
        from grader import course, reports
        from grader.check.printable import printable
        from grader.exports import lms
        from grader.gradebook import grades
        from grader.store import Store, write_atomically

        store = Store.existing(results)
        assignment = course.resolve(assignment)
        book = lms.Gradebook(system, gradebook, assignment, column, out_of)
        feedback = out.with_name(f"{out.stem}_feedback.zip")
        with store.locked():
            reports.publish(store)
            filled = book.fill(lms.entries_for(grades(store), assignment))
            pages = lms.feedback_zip(filled.feedback, lambda o: reports.feedback_path(store, o))
            write_atomically(feedback, pages)
            write_atomically(out, filled.content)
        for heading, lines in filled.lists.items():
            click.secho(f"{heading} ({len(lines)}):", bold=True)
            for line in lines:
                click.echo(f"  {printable(' '.join(line.split()))}")
        summary = f"Filled in {filled.count} of {len(book.people)} rows of {filled.column}"
        click.echo(printable(f"{summary}, {filled.scale}.\nMarks: {out}\nFeedback: {feedback}"))


_add_lms_command("canvas", "a Canvas gradebook export")
_add_lms_command("moodle", "a Moodle grading worksheet")
_add_lms_command("blackboard", "a Blackboard Grade Center download")
