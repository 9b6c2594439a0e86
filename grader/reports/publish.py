"""Write all the tables and pages of a results folder from the stored results."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.common.files import file_stem, open_atomically, write_atomically
from grader.common.tables import writing_table
from grader.common.text import printable
from grader.records.origin import Origin
from grader.records.store import Store
from grader.reports import pages, tables
from grader.reports.attention import Problem
from grader.reports.next_step import NextStep, next_step
from grader.reports.overview import Overview
from grader.reports.similarity_status import show_status
from grader.reports.term import TermReport

_UNKNOWN = "unknown"


@dataclass(frozen=True)
class Summary:
    """What a command tells its user after writing the reports."""

    submissions: int
    ungraded: int
    """Submissions that could not be graded, wholly or in part."""
    awaiting: int
    """Written answers that have no mark yet."""
    attention: list[str]
    """Short sentences for the terminal."""
    problems: tuple[Problem, ...]
    next_step: NextStep
    unprotected: list[str]
    """What student code could do because a protection was off."""


def feedback_path(store: Store, origin: Origin) -> Path:
    return store.folder / _feedback_page(origin)


def publish(store: Store) -> Summary:
    """Write every report. The caller holds the store's lock."""
    folder = store.folder
    overview = Overview(store.run(), store.human_marks())
    current = set()
    term = TermReport(store)
    with (
        writing_table(folder / "scores.csv", tables.SCORE_COLUMNS) as add_scores,
        writing_table(folder / "totals.csv", tables.TOTAL_COLUMNS) as add_totals,
        writing_table(folder / "mistakes.csv", tables.MISTAKE_COLUMNS) as add_mistakes,
    ):
        for grade in term.grades():
            page = _feedback_page(grade.origin)
            write_atomically(folder / page, pages.feedback(grade))
            add_scores(tables.score_rows(grade))
            add_totals([tables.total_row(grade)])
            add_mistakes(tables.mistake_rows(grade))
            overview.add(grade, page)
            term.add(grade, page)
            current.add(page)
    _remove_other_pages(folder, overview.run.outline, current)
    term.write(overview.attention)
    overview.finish()
    step = next_step(overview.attention, store)
    with open_atomically(folder / "report.html") as file:
        file.writelines(pages.report(overview, term.in_trouble, step, term.has_pages))
    show_status(store)
    attention = list(map(printable, overview.attention.sentences()))
    return Summary(
        overview.submissions,
        overview.ungraded,
        overview.awaiting,
        attention,
        overview.attention.problems,
        step,
        list(overview.attention.unprotected.findings),
    )


def _feedback_page(origin: Origin) -> str:
    return f"feedback/{file_stem(origin.student.id)}/{origin.assignment or _UNKNOWN}.html"


def _remove_other_pages(folder: Path, assignments: Iterable[str], current: set[str]) -> None:
    """Delete feedback pages whose result is gone, and leave the instructor's own files alone."""
    ours = {*assignments, _UNKNOWN}
    for path in list(folder.glob("feedback/*/*.html")):
        if path.stem in ours and f"feedback/{path.parent.name}/{path.name}" not in current:
            path.unlink()
            with contextlib.suppress(OSError):
                path.parent.rmdir()
