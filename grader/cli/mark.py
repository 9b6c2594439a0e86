"""The command that takes in an instructor's own marks."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument(
    "sheet", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def mark(folder: Path, sheet: Path | None) -> None:
    """Take in the marks entered in DIR/marking.csv, or in a copy of it, and update the reports."""
    from grader.common.text import printable
    from grader.desk.refresh import refresh
    from grader.records.store import Store

    store = Store.existing(folder)
    with store.locked():
        summary = refresh(store, sheet)
    for sentence in summary.attention:
        click.echo(printable(sentence))
    click.echo(f"The marks and reports are up to date. Open {folder / 'report.html'}")
