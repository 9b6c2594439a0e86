"""A notebook whose answers are variables, each computed from the cells above it."""

import contextlib
import json

import pytest

from grader.check.quiz_cases import QuizCases
from grader.grading.student import StudentWork
from grader.notebook.reading import read_notebook
from grader.records.settings import Config
from grader.sandbox.calls import Outcome
from grader.sandbox.launcher import Launcher
from tests.courses import answered, author, built, copy_of
from tests.notebooks import with_cells

DATA = """np.random.seed(3)
raw = pd.DataFrame({"x": np.random.rand(40), "noise": np.random.rand(40)})
raw.loc[::8, "x"] = np.nan"""
SPLIT = """table["y"] = 3 * table["x"] + table["noise"]
train, test = table[:25], table[25:]
print(len(train))"""
ANSWERS = {
    "table": "table = raw.dropna().copy()",
    "slope": "line = np.polyfit(train.x, train.y, 1)\nslope = line[0]",
    "guesses": "guesses = slope * test.x + 0.5",
}
SUITE = """
import numpy as np
from grader.exercise import Score, Value

def rmse(labels, predictions):
    return np.sqrt(np.mean((labels - predictions) ** 2))

x, noise = np.random.RandomState(3).rand(2, 40)
labels = np.delete(3 * x + noise, slice(None, None, 8))[25:]

table = Value(points=1)
slope = Value(points=1, forbidden="np.linalg.lstsq", timeout=2)
held_out = [Case("the test rows").scored_against(labels)]
guesses = Score(steps={0.7: 1, 0.45: 2}, metric=rmse, hidden=held_out)
"""


def marked(source):
    return f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    root = tmp_path_factory.mktemp("variables")
    table, slope, guesses = map(marked, ANSWERS.values())
    cells = ["import numpy as np\nimport pandas as pd", DATA, table, SPLIT, slope, guesses]
    author(root, "lines", cells, SUITE)
    return built(root).assignment("lines")


@pytest.fixture(scope="module", params=["fork", pytest.param("fresh", marks=pytest.mark.slow)])
def grade(homework, request):
    def verdicts(notebook):
        cells = read_notebook(json.dumps(notebook).encode())
        with contextlib.closing(StudentWork(cells, homework, Config(), launcher)) as work:
            return {name: work.verdict(name) for name in ANSWERS}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KSVM_SANDBOX", request.param)
        launcher = Launcher(homework.course.secrets)
    with launcher:
        yield verdicts


def shares(verdicts):
    return [verdict.fraction for verdict in verdicts.values()]


def without(notebook, text):
    notebook["cells"] = [cell for cell in notebook["cells"] if text not in cell["source"]]
    return notebook


def test_accidents_cost_nothing(homework, grade):
    right = answered(homework, table="table = raw.copy()\ntable.dropna(inplace=True)")
    assert shares(grade(with_cells(right, "slope = table = 0\n1 / 0"))) == [1, 1, 1]
    assert shares(grade(without(answered(homework), "np.random.seed"))) == [1, 1, 1]
    bare = answered(homework, slope="slope = np.cov(train.x, train.y)[0, 1] / train.x.var()")
    for cell in bare["cells"]:
        cell["metadata"] = {}
    assert shares(grade(bare)) == [1, 1, 1]


def test_scratch_code_that_spoils_the_given_data_costs_nothing(homework, grade):
    verdicts = grade(with_cells(answered(homework), "train = train[:3]", before="slope"))
    assert shares(verdicts) == [1, 1, 1]
    assert "(`train = train[:3]`) changes the given data" in verdicts["slope"].as_text()
    own_slip = answered(homework, slope=f"train = train[:3]\n{ANSWERS['slope']}")
    assert shares(grade(own_slip)) == [1, 0, 1]


def test_the_stub_does_not_stop_a_run_or_replace_an_answer(homework, grade):
    assert homework.handout.stubs["slope"] == "# YOUR CODE HERE\nslope = ..."
    assert shares(grade(answered(homework, slope=f"{ANSWERS['slope']}\nslope = ..."))) == [1, 1, 1]


@pytest.mark.parametrize("table", ["table = raw.fillna(0)", "raise NotImplementedError()"])
def test_a_wrong_variable_costs_once(homework, grade, table):
    verdicts = grade(answered(homework, table=table))
    assert shares(verdicts) == [0, 1, 1]
    assert "our table" in verdicts["slope"].as_text()


def test_a_fault_is_placed_at_its_line(homework, grade):
    verdicts = grade(
        answered(homework, slope="x = train.x\nfit = np.polyfit(x, train.z, 1)\nslope = fit[0]")
    )
    assert (verdicts["slope"].status, verdicts["slope"].line) == ("error", 2)
    assert shares(verdicts) == [1, 0, 1]


def test_a_variable_has_its_own_time_limit_and_rules(homework, grade):
    looping = grade(answered(homework, slope="while True:\n    slope = None"))["slope"]
    assert (looping.status, "2 seconds" in looping.problem) == ("timeout", True)
    source = "from numpy import linalg as la\nfit = la.lstsq(np.c_[train.x, train.x**0], train.y)"
    ruled_out = grade(answered(homework, slope=f"{source}\nslope = fit[0][0]"))["slope"]
    assert (ruled_out.fraction, ruled_out.line) == (0, 2)


def test_a_lower_error_earns_more(homework, grade):
    offsets = [f"guesses = slope * test.x + {offset}" for offset in (0.8, 2.0)]
    assert [grade(answered(homework, guesses=g))["guesses"].fraction for g in offsets] == [0.5, 0]


@pytest.mark.slow
def test_a_homework_that_borrows_a_variable_gets_all_that_it_is_made_from(homework, tmp_path, ksvm):
    root = copy_of(homework.course.root, tmp_path / "course")
    ksvm("add", "short", "--from", "lines:slope", cwd=root)
    assert list(built(root).assignment("short").tasks) == ["table", "slope"]


def test_an_edit_mends_a_score_only_if_it_reaches_the_top_step(homework):
    quiz = homework.exercises["guesses"].quiz(0)
    labels = quiz.trials[-1].expected
    outcomes = [Outcome("returned", labels + error) for error in (0.1, 0.6, 5)]
    mended = [QuizCases(quiz).has_right_value(-1, outcome) for outcome in outcomes]
    assert mended == [True, False, False]
