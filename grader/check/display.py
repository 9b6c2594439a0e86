"""Verdicts as text for a terminal, and as HTML for a notebook."""

import re
import sys
from collections.abc import Collection, Sequence
from html import escape

from grader.check.verdict import Verdict
from grader.common.listing import Rows, marked_lines, rows_as_text
from grader.common.text import printable

_MARKS = {"correct": ("✓", "#009E73"), "missing": ("○", "#888888")}
_FAILED = ("✗", "#D55E00")
_PRE = "margin:.4em 0;white-space:pre-wrap;background:none"
_MARK = "background:#D55E0040;color:inherit;padding:0;border-bottom:2px solid #D55E00"


def as_text(verdict: Verdict) -> str:
    mark, _ = _MARKS.get(verdict.status, _FAILED)
    details = [verdict.hint, marked_lines(verdict.listing), _values(verdict), *_remarks(verdict)]
    lines = [f"  {line}" for detail in details for line in detail.splitlines()]
    return printable("\n".join([f"{mark} {verdict.exercise}   {_headline(verdict)}", *lines]))


def as_html(verdict: Verdict) -> str:
    mark, colour = _MARKS.get(verdict.status, _FAILED)
    rows = {
        "call": escape(verdict.call),
        "expected": _matrix(verdict.expected_rows, verdict.differing) or escape(verdict.expected),
        "got": _matrix(verdict.got_rows, verdict.differing) or escape(verdict.got),
    }
    table = "\n".join(
        f"{label:<9}{text}".replace("\n", "\n" + " " * 9) for label, text in rows.items() if text
    )
    code = "\n".join(
        f"{line.number:>3} | " + "".join(_marked(part, on) for part, on in line.parts)
        for line in verdict.listing
        if line.marked
    )
    parts = [
        f'<div><b style="color:{colour}">{mark}</b> <b>{escape(verdict.exercise)}</b>'
        f"&ensp;{escape(_headline(verdict))}</div>",
        _paragraph(verdict.hint, ";font-weight:600;margin-top:.3em"),
        *(f'<pre style="{_PRE}">{block}</pre>' for block in (code, table) if block),
        *map(_paragraph, _remarks(verdict)),
    ]
    style = f"border-left:4px solid {colour};background:{colour}14;padding:.4em .8em;margin:2px 0"
    body = printable("".join(parts))
    return f'<div class="ksvm-{verdict.status} tex2jax_ignore" style="{style}">{body}</div>'


def present(
    verdicts: Sequence[Verdict], closing: str = "", metadata: dict[str, str] | None = None
) -> None:
    text = "\n".join([*map(as_text, verdicts), *filter(None, [closing])])
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if hasattr(shell, "kernel"):
        from IPython.display import display

        ending = f'<p style="white-space:pre-wrap">{escape(closing)}</p>' if closing else ""
        html = "".join(map(as_html, verdicts)) + ending
        display({"text/plain": text, "text/html": html}, raw=True, metadata=metadata)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def _paragraph(text: str, style: str = "") -> str:
    with_code = re.sub("`(.+?)`", r"<code>\1</code>", escape(text))
    return f'<div style="white-space:pre-wrap{style}">{with_code}</div>' if text else ""


def _marked(text: str, on: bool) -> str:
    return f'<mark style="{_MARK}">{escape(text)}</mark>' if on else escape(text)


def _matrix(rows: Rows, differing: Collection[tuple[int, int]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = (
        (_marked(entry.rjust(widths[j]), (i, j) in differing) for j, entry in enumerate(row))
        for i, row in enumerate(rows)
    )
    return "\n".join(f"[ {'  '.join(row)} ]" for row in cells)


def _headline(verdict: Verdict) -> str:
    if verdict.passed:
        return "passes"
    return verdict.problem if verdict.status == "missing" else verdict.case


def _values(verdict: Verdict) -> str:
    if len(verdict.expected_rows) > 1 or len(verdict.got_rows) > 1:
        blocks = {
            "expected": rows_as_text(verdict.expected_rows, verdict.differing) or verdict.expected,
            "got": rows_as_text(verdict.got_rows, verdict.differing) or verdict.got,
        }
        lines = (
            f"{label:<9}{text}".replace("\n", "\n" + " " * 9)
            for label, text in blocks.items()
            if text
        )
        return "\n".join([verdict.call, *lines])
    values = f"expected {verdict.expected}, got {verdict.got}" if verdict.expected else ""
    separator = "   " if len(verdict.call + values) < 90 else "\n"
    return separator.join(filter(None, [verdict.call, values]))


def _remarks(verdict: Verdict) -> list[str]:
    problem = "" if verdict.status == "missing" else verdict.problem
    return [text for text in (problem, *verdict.notes) if text]
