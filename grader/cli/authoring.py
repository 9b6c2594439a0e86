"""Commands for whoever edits the course and hands it out."""

import sys
from pathlib import Path

import click

NAMES = click.argument("names", nargs=-1, metavar="[NAME]...")
OUT = click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)


@click.command()
@NAMES
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file is stale.")
def build(names: tuple[str, ...], check: bool) -> None:
    """Regenerate assignments/ and the public cases."""
    from grader import build, course

    stale = build.build(course.select(names), write=not check)
    for path in stale:
        click.echo(f"{'Stale' if check else 'Wrote'}: {path.relative_to(course.PACKAGE.parent)}")
    if check and stale:
        click.echo("Run `ksvm build`.")
        sys.exit(1)
    click.echo("The student notebooks and public cases are current.")


@click.command()
@NAMES
@click.option("--seeds", type=click.IntRange(1), default=3, help="Course seeds to try (3).")
def audit(names: tuple[str, ...], seeds: int) -> None:
    """Measure the suites against known right and wrong answers."""
    from grader import course
    from grader.audit import audit_in_parallel

    row = "{:<26}{:>15}{:>16}{:>19}{:>19}{:>12}".format
    headings = ("refused/right", "accepted/wrong", "misnamed/mistakes", "surviving/mutants")
    problems = 0
    for name, findings in audit_in_parallel(course.select(names), range(seeds)):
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
    click.echo(f"{problems} problems on {seeds} seeds.")
    sys.exit(1 if problems else 0)


@click.command()
@NAMES
@OUT
def release(names: tuple[str, ...], out: Path) -> None:
    """Write the student kit, and a zip of it."""
    from grader import course

    assignments = course.select(names)
    from grader.build import build
    from grader.release import release

    if stale := build(assignments, write=False):
        raise click.ClickException(f"{stale[0]} is out of date. Run `ksvm build` first.")
    click.echo(f"Wrote the kit to {out}. Hand out {release(assignments, out)}")


@click.command()
@NAMES
@OUT
def solutions(names: tuple[str, ...], out: Path) -> None:
    """Export the worked solutions as HTML."""
    from grader import course
    from grader.release.solutions import export_solution

    for assignment in course.select(names):
        click.echo(f"Wrote {export_solution(assignment, out)}")
