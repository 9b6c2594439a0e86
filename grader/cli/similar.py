"""The command that looks for copied work."""

from pathlib import Path

import click

from grader.cli.progress import working


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--against",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also compare with another results folder, a notebook, or a folder or zip of notebooks.",
)
@click.option(
    "--pair",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="STUDENT STUDENT",
    help="Also show these two side by side, whatever they share. May be repeated.",
)
def similar(folder: Path, against: tuple[Path, ...], pairs: tuple[tuple[str, str], ...]) -> None:
    """Look for copied work.

    Lists the submissions in DIR that share more than chance explains. No mark is changed.
    """
    from grader.common.text import counted, printable
    from grader.records.store import Store
    from grader.reports.similar import headline, write_similarity
    from grader.reports.similarity_status import PAGE, LastSearch
    from grader.similarity.compare import compare

    store = Store.existing(folder)
    with working("Comparing"):
        search = LastSearch.starting_now(store)
        comparison = compare(store, against, pairs)
        write_similarity(store, comparison, search)
    sentences = [*comparison.notes, f"{headline(comparison)}."]
    if comparison.identical:
        groups = counted(len(comparison.identical), "group")
        sentences.append(f"Also shown: {groups} with identical answers that chance could explain.")
    click.echo(printable("\n".join([*sentences, f"Open {folder / PAGE}"])))
