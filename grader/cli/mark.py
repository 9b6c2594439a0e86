"""The command that takes in an instructor's own marks."""

from pathlib import Path

import click

from grader.cli.progress import working


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument(
    "copies", metavar="[COPY]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("--marker", default="", metavar="NAME", help="Who filled in the sheets.")
def mark(folder: Path, copies: tuple[Path, ...], marker: str) -> None:
    """Take in the marks entered in DIR/marking.csv.

    A COPY is another marker's sheet, their copy of DIR, or the marks that they saved at the desk.
    """
    from grader.common.text import printable
    from grader.desk.merging import merge
    from grader.desk.refresh import refresh
    from grader.records.store import Store

    store, sheets = Store.existing(folder), []
    with store.locked():
        for copy in copies:
            if copy.is_dir() or copy.suffix.lower() == ".jsonl":
                with working(f"Reading {printable(copy.name)}"):
                    sentence, unread = merge(store, copy)
                click.echo(printable(sentence))
                sheets += unread
            else:
                sheets.append(copy)
        with working("Writing the reports"):
            summary = refresh(store, *sheets, marker=marker)
    for sentence in summary.attention:
        click.echo(printable(sentence))
    click.echo(f"The marks and reports are up to date. Open {folder / 'report.html'}")
    click.echo(printable(str(summary.next_step)))
