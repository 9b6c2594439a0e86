"""One exercise's feedback as plain text, for systems that take no page."""

from grader.common.text import printable
from grader.records.effective_marks import Line
from grader.reports.outcomes import shows_verdict


def comment_on(line: Line) -> str:
    if line.status == "ungraded":
        return "The grader could not judge this answer. That is not a mark of 0."
    verdict = line.mark.as_text() if shows_verdict(line) else ""
    return "\n".join(filter(None, [printable(line.comment), verdict]))
