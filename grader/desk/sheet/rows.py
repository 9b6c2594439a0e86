"""What the sheet says about a submission."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from grader.common.cells import guard
from grader.common.numbers import number
from grader.common.text import clean
from grader.records.gradebook import Grade
from grader.records.lines import answer_digest

FILE_NAME = "marking.csv"
COLUMNS = (
    *("student", "assignment", "exercise", "score", "comment", "max_score", "flag", "confirm"),
    *("answer", "rubric", "question", "name", "ref"),
)
_LONGEST_ANSWER = 30_000  # An Excel cell holds 32,767 characters.


class Ref(NamedTuple):
    """Digests of a row as it was written, which tell an edit from an old copy of the sheet."""

    row: str = ""
    answer: str = ""
    score: str = ""
    comment: str = ""

    @classmethod
    def parse(cls, cell: str) -> "Ref":
        prefix, *parts = cell.lower().split("-")
        return cls(*parts) if prefix == "r" and len(parts) == len(cls._fields) else cls()

    def __str__(self) -> str:
        return "-".join(("r", *self))


def digest(*texts: str) -> str:
    words = "\0".join(" ".join(clean(text).split()) for text in texts)
    return hashlib.sha256(words.encode()).hexdigest()[:8]


def rows_of(grade: Grade) -> Iterator[list[str]]:
    """A row for each written answer, and for each coded one that needs or has a human's word."""
    student, assignment = grade.origin.student, grade.origin.assignment
    for line in grade.lines:
        mark = line.mark
        if not (mark.written or line.status in ("marked", "ungraded") or line.comment):
            continue
        marked = line.status == "marked"
        score = number(line.score) if marked else ""
        flag = line.flag if marked else " ".join((mark.problem, *mark.notes)).strip()
        if not marked and line.score is not None:
            flag = f"{flag} It counts as {number(line.score)} unless you enter a score.".strip()
        answer = mark.answer
        if len(answer) > _LONGEST_ANSWER:
            answer = f"{answer[:_LONGEST_ANSWER]}\n[The rest is on the feedback page.]"
        row = digest(student.id, assignment, mark.exercise)
        ref = Ref(row, answer_digest(mark.answer), digest(score), digest(line.comment))
        cells = (
            *(student.id, assignment, mark.exercise, score, line.comment, number(line.max_score)),
            *(flag, "", answer, mark.rubric, mark.question, student.name, str(ref)),
        )
        yield [guard(cell) for cell in cells]
