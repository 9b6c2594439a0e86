"""Everything in the results folder that people read, written anew from the stored results."""

import contextlib
import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader import course
from grader import sheet as marking
from grader.check.printable import printable
from grader.gradebook import grades
from grader.reports import pages, tables
from grader.reports.overview import Overview
from grader.results import Origin
from grader.store import Store, file_stem, open_atomically, write_atomically

_UNKNOWN = "unknown"


@dataclass(frozen=True)
class Summary:
    submissions: int
    ungraded: int
    """Submissions that could not be graded, wholly or in part."""
    awaiting: int
    """Written answers that have no mark yet."""
    attention: list[str]
    """Short sentences for the terminal."""


def feedback_path(store: Store, origin: Origin) -> Path:
    return store.folder / _feedback_page(origin)


def publish(store: Store, sheet: Path | None = None) -> Summary:
    """Read back the marking sheet, and `sheet` if given, then write every report. Hold the lock."""
    sheet_notes = marking.read_back(store, sheet)
    folder, overview, current = store.folder, Overview(store.run(), store.human_marks()), set()
    # The sheet is replaced last, since a spreadsheet program that has it open may forbid that.
    with _table(folder / marking.FILE_NAME, marking.COLUMNS, "utf-8-sig") as add_to_sheet:
        with (
            _table(folder / "scores.csv", tables.SCORE_COLUMNS) as add_scores,
            _table(folder / "totals.csv", tables.TOTAL_COLUMNS) as add_totals,
        ):
            for grade in grades(store):
                page = _feedback_page(grade.origin)
                write_atomically(folder / page, pages.feedback(grade))
                add_scores(tables.score_rows(grade))
                add_totals([tables.total_row(grade)])
                add_to_sheet(marking.rows_of(grade))
                overview.add(grade, page)
                current.add(page)
        _remove_other_pages(folder, current)
        overview.finish()
        with open_atomically(folder / "report.html") as file:
            file.writelines(pages.report(overview))
    attention = [*sheet_notes, *map(printable, overview.attention.sentences())]
    return Summary(overview.submissions, overview.ungraded, overview.awaiting, attention)


def _feedback_page(origin: Origin) -> str:
    return f"feedback/{file_stem(origin.student.id)}/{origin.assignment or _UNKNOWN}.html"


@contextlib.contextmanager
def _table(
    path: Path, columns: Iterable[str], encoding: str = "utf-8"
) -> Iterator[Callable[[Iterable[list[str]]], None]]:
    with open_atomically(path, encoding) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield writer.writerows


def _remove_other_pages(folder: Path, current: set[str]) -> None:
    """Only pages of ours: the instructor may keep other files there."""
    ours = {*course.names(), _UNKNOWN}
    for path in list(folder.glob("feedback/*/*.html")):
        if path.stem in ours and f"feedback/{path.parent.name}/{path.name}" not in current:
            path.unlink()
            with contextlib.suppress(OSError):
                path.parent.rmdir()
