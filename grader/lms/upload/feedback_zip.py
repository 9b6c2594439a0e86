"""Write the zips of feedback, each file as a page, a zipped page or a notebook."""

import functools
import io
import json
import textwrap
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from grader.common.numbers import number
from grader.lms.system import Recipient
from grader.lms.upload.gradebook_file import Gradebook
from grader.notebook.outputs import fenced
from grader.records.cohort import Share
from grader.records.effective_marks import Line
from grader.records.gradebook import Grade
from grader.records.origin import Origin
from grader.reports.comments import comment_on

_WIDTH = 90


class FeedbackZips:
    """Makes a zip for each assignment. Call `add` for every grade, and then `close`."""

    def __init__(
        self, book: Gradebook, shares: Mapping[str, list[Share]], page_of: Callable[[Grade], bytes]
    ) -> None:
        self._page_of = page_of
        self._contents = {assignment: io.BytesIO() for assignment in shares}
        self._archives = {
            assignment: zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
            for assignment, content in self._contents.items()
        }
        self._places = defaultdict(list)
        for assignment, own in shares.items():
            for name, origin in _file_names(book, own).items():
                self._places[origin.student.id, origin.assignment].append((assignment, name))

    def add(self, grade: Grade) -> None:
        origin = grade.origin
        for assignment, name in self._places.pop((origin.student.id, origin.assignment), ()):
            self._archives[assignment].writestr(name, _content(name, grade, self._page_of))

    def close(self) -> dict[str, bytes]:
        for archive in self._archives.values():
            archive.close()
        return {assignment: content.getvalue() for assignment, content in self._contents.items()}


def _file_names(book: Gradebook, shares: list[Share]) -> dict[str, Origin]:
    """Say whose feedback goes under which name. A row that several submissions match gets none."""
    matches = book.match([share.origin.student for share in shares])
    claims = Counter(row for rows, is_sure in matches if is_sure for row in rows)
    names: dict[str, Origin] = {}
    for share, (rows, is_sure) in zip(shares, matches, strict=True):
        for row in rows if rows and is_sure else [None]:
            if row is None or claims[row] == 1:
                name = book.feedback_name(Recipient(share.origin, share.author, row))
                names.setdefault(name, share.origin)
    return names


def _content(name: str, grade: Grade, page_of: Callable[[Grade], bytes]) -> bytes:
    """Make the feedback in the form that the file's name calls for."""
    if name.endswith(".ipynb"):
        return _notebook(grade)
    if not name.endswith(".zip"):
        return page_of(grade)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", page_of(grade))
    return content.getvalue()


def _notebook(grade: Grade) -> bytes:
    """Write the feedback as Markdown cells, which every viewer shows and none runs."""
    if grade.result.problem:
        summary = f"It could not be graded. That is not a mark of 0.\n{grade.result.problem}"
    else:
        summary = f"{number(grade.so_far)} of {number(grade.max_score)} points"
        summary += " so far." if grade.total is None else "."
    if grade.penalty_basis:
        summary += f"\nLate penalty: {number(grade.penalty)}. {grade.penalty_basis}"
    title = f"# Feedback: {grade.result.title or grade.origin.assignment}"
    summary = "\n".join([summary, *grade.result.repairs])
    cells = [_cell(title, _verbatim(_wrapped(summary))), *map(_exercise, grade.lines)]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


def _exercise(line: Line) -> dict[str, Any]:
    mark, score = line.mark, number(line.score) or "not marked yet, out"
    cell = _cell(
        f"## `{mark.exercise}`: {score} of {number(line.max_score)}",
        _verbatim(_wrapped(mark.answer)) if mark.written else _verbatim(mark.answer, "python"),
        _verbatim(_wrapped(comment_on(line))),
    )
    if mark.has_png:
        cell["source"] += "\n\n![Your plot](attachment:plot.png)"
        cell["attachments"] = {"plot.png": {"image/png": mark.picture}}
    return cell


def _cell(*paragraphs: str) -> dict[str, Any]:
    return {
        "cell_type": "markdown",
        "metadata": {},
        "source": "\n\n".join(filter(None, paragraphs)),
    }


def _wrapped(text: str) -> str:
    lines = text.splitlines()
    return "\n".join(_filled(line) if len(line) > _WIDTH else line for line in lines)


@functools.lru_cache(maxsize=1024)  # A class gets the same hints and comments many times over.
def _filled(line: str) -> str:
    return textwrap.fill(line, _WIDTH)


def _verbatim(text: str, language: str = "text") -> str:
    """Put text in a Markdown code fence that nothing in it can close."""
    return fenced(text, language) if text.strip() else ""
