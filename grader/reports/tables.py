"""The rows of scores.csv and totals.csv."""

from grader.common.cells import guard
from grader.common.numbers import number
from grader.records.gradebook import Grade

SCORE_COLUMNS = ("student", "assignment", "exercise", "score", "max_score", "status", "diagnosis")
TOTAL_COLUMNS = (
    *("student", "name", "assignment", "score", "max_score", "status"),
    *("earned", "days_late", "late_penalty"),
)


def score_rows(grade: Grade) -> list[list[str]]:
    who = [guard(grade.origin.student.id), grade.origin.assignment]
    if not grade.result.marks:
        return [[*who, "", "", "", "ungraded", ""]]
    return [
        [*who, x.mark.exercise, number(x.score), number(x.max_score), x.status, x.mark.diagnosis]
        for x in grade.lines
    ]


def total_row(grade: Grade) -> list[str]:
    student = grade.origin.student
    who = [guard(student.id), guard(student.name), grade.origin.assignment]
    if not grade.result.marks:
        return [*who, "", "", grade.state, "", number(grade.days_late), ""]
    parts = map(number, (grade.earned, grade.days_late, grade.penalty))
    return [*who, number(grade.total), number(grade.max_score), grade.state, *parts]
