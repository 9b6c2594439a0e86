"""The command that looks for copied work."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--against",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also compare with another results folder, a notebook, or a folder or zip of notebooks.",
)
def similar(folder: Path, against: tuple[Path, ...]) -> None:
    """List the submissions in DIR that share more than chance explains. No mark is changed."""
    from grader.common.text import printable
    from grader.records.store import Store
    from grader.reports.similar import PAGE, headline, write_similarity
    from grader.similarity.compare import compare

    findings = compare(Store.existing(folder), against)
    write_similarity(folder, findings)
    for sentence in (*findings.notes, f"{headline(findings)}. Open {folder / PAGE}"):
        click.echo(printable(sentence))
