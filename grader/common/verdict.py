"""The verdict on one answer, and its one form as plain text."""

from dataclasses import dataclass, replace
from typing import Literal

from grader.common.listing import CodeLine, Rows, marked_lines, rows_as_text
from grader.common.text import printable

Status = Literal[
    "correct", "partial", "wrong", "error", "timeout", "missing", "manual", "marked", "ungraded"
]

_SIGNS = {"correct": "✓", "missing": "○"}
_LONGEST_LINE = 90


@dataclass(frozen=True)
class Verdict:
    """What a check or grading found. `records.results.AutoMark` stores these same fields."""

    exercise: str
    status: Status
    fraction: float = 0.0
    """The share of the points earned."""
    case: str = ""
    """The title of the case that is shown. `call`, `expected` and `got` belong to it."""
    call: str = ""
    expected: str = ""
    got: str = ""
    problem: str = ""
    """What is wrong with the result, or the error that was raised."""
    hint: str = ""
    """What to look at in the code."""
    diagnosis: str = ""
    """The id of the cause that the hint states."""
    line: int | None = None
    """Where the fault is, counted within the student's cell."""
    listing: tuple[CodeLine, ...] = ()
    """A failed answer and its helpers, numbered as the feedback counts, with the fault marked."""
    expected_rows: Rows = ()
    got_rows: Rows = ()
    """`expected` and `got` again, where they are small matrices."""
    differing: tuple[tuple[int, int], ...] = ()
    """The row and column of each wrong entry in those."""
    one_slip: bool = False
    """Whether it is a real attempt that one edit makes right, and so earns `slip_credit`."""
    search_fault: str = ""
    """Why the search for a slip did not finish, so that credit for one may be missing."""
    notes: tuple[str, ...] = ()
    picture: str = ""
    """A base64 PNG from the student's process, and so untrusted."""

    @property
    def passed(self) -> bool:
        return self.status == "correct"

    def noting(self, note: str) -> "Verdict":
        return replace(self, notes=(*self.notes, note))

    @property
    def sign(self) -> str:
        return _SIGNS.get(self.status, "✗")

    @property
    def headline(self) -> str:
        if self.passed:
            return self.case or "passes"
        return self.problem if self.status == "missing" else self.case

    @property
    def remarks(self) -> list[str]:
        """The problem, unless it is the headline, and then the notes."""
        problem = "" if self.status == "missing" else self.problem
        return [text for text in (problem, *self.notes) if text]

    def as_text(self) -> str:
        """Write the verdict for a terminal, or for a system that takes no page."""
        details = [self.hint, marked_lines(self.listing), self._example(), *self.remarks]
        lines = [f"  {line}" for detail in details for line in detail.splitlines()]
        return printable("\n".join([f"{self.sign} {self.exercise}   {self.headline}", *lines]))

    def _example(self) -> str:
        """Write the call with its expected and actual results, on one line if they fit."""
        if not (self.expected or self.got or self.expected_rows or self.got_rows):
            return self.call
        expected = rows_as_text(self.expected_rows, self.differing) or self.expected
        got = rows_as_text(self.got_rows, self.differing) or self.got
        is_tall = len(self.expected_rows) > 1 or len(self.got_rows) > 1
        if is_tall or "\n" in self.expected + self.got:
            lines = [self.call, labelled("expected", expected), labelled("got", got)]
            if self.differing:
                lines.append("A star marks each entry that differs.")
            return "\n".join(filter(None, lines))
        results = {"expected": self.expected, "got": self.got}
        values = ", ".join(f"{label} {text}" for label, text in results.items() if text)
        separator = "   " if len(self.call + values) < _LONGEST_LINE else "\n"
        return separator.join(filter(None, [self.call, values]))


def labelled(label: str, text: str) -> str:
    """Put a label in front of a text, whose further lines line up with its first."""
    return f"{label:<9}{text}".replace("\n", "\n" + " " * 9) if text else ""
