import json

import pytest

from grader.common.notebook import read_notebook
from grader.course.folder import BUNDLED
from grader.grading.written import written_mark
from tests.accidents import strip_metadata
from tests.notebooks import blank, position

NAME, TASK = "03_rbf_reach", "gamma_limits"
TEXT = "It tends to the identity."


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def mark(change):
    tree, assignment = blank(NAME), BUNDLED.assignment(NAME)
    change(tree["cells"], position(tree, TASK))
    strip_metadata(tree["cells"])
    notebook = read_notebook(json.dumps(tree).encode())
    return written_mark(notebook, assignment, assignment.tasks[TASK])


@pytest.mark.parametrize(
    "change",
    [
        lambda cells, at: cells[at].update(source=TEXT),
        lambda cells, at: cells[at].update(source=cells[at]["source"] + "\n" + TEXT),
        lambda cells, at: cells[at].update(source=TEXT, cell_type="code"),
        lambda cells, at: cells.insert(at + 1, markdown(TEXT)),
        lambda cells, at: cells.insert(at, markdown(TEXT)),
    ],
    ids=["heading gone", "placeholder kept", "code cell", "cell below", "cell above"],
)
def test_an_answer_is_found_without_metadata(change):
    found = mark(change)
    assert (found.status, found.answer, found.problem) == ("manual", TEXT, "")


def test_an_answer_elsewhere_is_flagged_not_zeroed():
    found = mark(lambda cells, at: cells.append(markdown(TEXT)))
    assert (found.status, found.answer) == ("manual", TEXT)
    assert found.problem


def test_a_deleted_question_is_flagged():
    found = mark(lambda cells, at: [cells.pop(at), cells.pop(at - 1)])
    assert (found.status, found.fraction) == ("manual", None)


def test_a_blank_answer_earns_nothing():
    found = mark(lambda cells, at: None)
    assert (found.status, found.fraction) == ("missing", 0)
