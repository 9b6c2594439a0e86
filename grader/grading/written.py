"""Find a written answer: by its cell's metadata, by its heading, or by where it stands."""

import re

from grader.check.handout import squeezed
from grader.common.notebook import Cell, Notebook
from grader.course import masters
from grader.course.assignment import Assignment
from grader.course.masters import Task
from grader.records.results import AutoMark

_PLACEHOLDER = "YOUR ANSWER HERE"
_MOST_CHARACTERS = 20_000


def written_mark(notebook: Notebook, assignment: Assignment, task: Task) -> AutoMark:
    heading = re.compile(rf"[*_# ]{{0,6}}Your answer \({task.name}\):?[*_]{{0,2}}:?", re.IGNORECASE)
    given, versions = assignment.handout.ever_given, assignment.handout.versions
    prompts = {squeezed(v.questions[task.name]) for v in versions if task.name in v.questions}
    given |= set(map(squeezed, masters.prose_of(assignment.notebook)))
    found, elsewhere = [], []
    anchored = in_place = False
    for cell in (cell for cell in notebook if not cell.file):
        content = squeezed(cell.source)
        if cell.grade_id == task.name or heading.search(cell.source) or content in prompts:
            anchored = in_place = True
        elif content in given:
            in_place = False
        text = heading.sub("", _prose(cell)).replace(_PLACEHOLDER, "").strip()
        if text and content not in given:
            if in_place:
                found.append(text)
            elif not cell.is_code:
                elsewhere.append(text)

    note = ""
    if not found and elsewhere:
        note = "No answer stands under the question. This is the notebook's other added text."
    elif not anchored:
        note = "Neither the question nor its answer was found in the notebook."
    answer = "\n\n".join(dict.fromkeys(found or elsewhere))
    if len(answer) > _MOST_CHARACTERS:
        answer, note = answer[:_MOST_CHARACTERS], "The answer is cut short here; see the notebook."
    blank = not answer and not note
    return AutoMark(
        exercise=task.name,
        status="missing" if blank else "manual",
        fraction=0.0 if blank else None,
        points=task.points,
        answer=answer,
        written=True,
        question=task.prompt,
        rubric=task.solution,
        problem="No answer was written." if blank else note,
    )


def _prose(cell: Cell) -> str:
    """Answers get typed into code cells too, as comments, strings or bare text."""
    is_program = cell.is_code and re.search(
        r"^(def|import|from|\w+ ?=|[\w.]+\()", cell.source, re.M
    )
    return "" if is_program else cell.source
