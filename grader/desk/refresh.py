"""Bring a results folder up to date with the marks that people have given."""

from dataclasses import replace
from pathlib import Path

from grader.desk.sheet.reading import read_back
from grader.desk.sheet.writing import write_sheet
from grader.records.store import Store
from grader.reports.publish import Summary, publish


def refresh(store: Store, sheet: Path | None = None) -> Summary:
    """Read back the marking sheet, and `sheet` if given, then write every report. Hold the lock."""
    notes = read_back(store, sheet)
    summary = publish(store)
    # The sheet is replaced last, since a spreadsheet program that has it open may forbid that.
    write_sheet(store)
    return replace(summary, attention=[*notes, *summary.attention])
