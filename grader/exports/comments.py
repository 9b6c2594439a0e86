"""One exercise's feedback as plain text, for systems that take no page."""

from grader.common.text import printable
from grader.records.lines import Line


def comment_on(line: Line) -> str:
    mark = line.mark
    if line.status == "ungraded":  # The cause may quote a suite.
        return "The grader could not judge this answer. That is not a mark of 0."
    if line.status == "marked" and (mark.written or mark.status == "ungraded"):
        return printable(line.comment)
    example = {"Case": mark.case, "Call": mark.call, "Expected": mark.expected, "Got": mark.got}
    parts = [
        line.comment,
        "Correct." if mark.status == "correct" else mark.problem,
        mark.hint,
        *(f"{label}: {text}" for label, text in example.items() if text),
        *mark.notes,
    ]
    return printable("\n".join(filter(None, parts)))
