"""Verdicts as text for a terminal, and as HTML for a notebook."""

import re
import sys
from collections.abc import Sequence
from html import escape

from grader.check.verdict import Verdict
from grader.common.text import printable

_MARKS = {"correct": ("✓", "#009E73"), "missing": ("○", "#888888")}
_FAILED = ("✗", "#D55E00")


def as_text(verdict: Verdict) -> str:
    mark, _ = _MARKS.get(verdict.status, _FAILED)
    details = [_call_line(verdict), *_sentences(verdict)]
    lines = [f"  {line}" for detail in details for line in detail.splitlines()]
    return printable("\n".join([f"{mark} {verdict.exercise}   {_headline(verdict)}", *lines]))


def as_html(verdict: Verdict) -> str:
    mark, colour = _MARKS.get(verdict.status, _FAILED)
    rows = {"call": verdict.call, "expected": verdict.expected, "got": verdict.got}
    table = "\n".join(f"{label:<9}{text}" for label, text in rows.items() if text)
    parts = [
        f'<div><b style="color:{colour}">{mark}</b> <b>{escape(verdict.exercise)}</b>'
        f"&ensp;{escape(_headline(verdict))}</div>",
        f'<pre style="margin:.4em 0;white-space:pre-wrap">{escape(table)}</pre>' if table else "",
        *(
            f'<div style="white-space:pre-wrap{";font-weight:600" * (text == verdict.hint)}">'
            f"{_with_code(text)}</div>"
            for text in _sentences(verdict)
        ),
    ]
    style = f"border-left:4px solid {colour};background:{colour}14;padding:.4em .8em;margin:2px 0"
    body = printable("".join(parts))
    return f'<div class="ksvm-{verdict.status} tex2jax_ignore" style="{style}">{body}</div>'


def present(verdicts: Sequence[Verdict], closing: str = "") -> None:
    text = "\n".join([*map(as_text, verdicts), *filter(None, [closing])])
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if hasattr(shell, "kernel"):
        from IPython.display import display

        ending = f'<p style="white-space:pre-wrap">{escape(closing)}</p>' if closing else ""
        html = "".join(map(as_html, verdicts)) + ending
        display({"text/plain": text, "text/html": html}, raw=True)
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def _with_code(text: str) -> str:
    return re.sub("`(.+?)`", r"<code>\1</code>", escape(text))


def _headline(verdict: Verdict) -> str:
    if verdict.passed:
        return "passes"
    return verdict.problem if verdict.status == "missing" else verdict.case


def _call_line(verdict: Verdict) -> str:
    values = f"expected {verdict.expected}, got {verdict.got}" if verdict.expected else ""
    separator = "   " if len(verdict.call + values) < 90 else "\n"
    return separator.join(filter(None, [verdict.call, values]))


def _sentences(verdict: Verdict) -> list[str]:
    problem = "" if verdict.status == "missing" else verdict.problem
    return [text for text in (problem, verdict.hint, *verdict.notes) if text]
