"""The pytest plugin behind the suites.

Each `Exercise` in a suite becomes a test. A plain test function counts toward the exercise that
its name starts with: `test_rbf_gram_is_symmetric(student)` belongs to `rbf_gram`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from grader import course
from grader.check.display import as_text
from grader.check.errors import UserError
from grader.check.notebook import Notebook, read_notebook, recognise
from grader.config import load_config
from grader.exercise import Exercise, exercises_in
from grader.marking.student import UNDER_EXAMINATION, StudentWork
from grader.sandbox.launcher import Launcher

_CHOSEN = pytest.StashKey[Notebook]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="the notebook to judge (default: the masters)")
    parser.addoption("--course-config", type=Path, help="a course.toml, for its seed and limits")


def pytest_pycollect_makeitem(collector: pytest.Module, name: str, obj: object) -> Any:
    if not isinstance(obj, Exercise):
        return None
    exercises_in(vars(collector.obj))

    def judge(student: StudentWork) -> None:
        if packages := " and ".join(student.lacking_packages(name)):
            raise ModuleNotFoundError(f"it uses {packages}, which the grading machine lacks.")
        if not (verdict := student.verdict(name)).passed:
            pytest.fail(as_text(verdict), pytrace=False)

    return pytest.Function.from_parent(collector, name=name, callobj=judge)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not (path := config.getoption("--submission", None)):
        return
    try:
        notebook = read_notebook(path.read_bytes())
        assignment = recognise(notebook).name
    except (OSError, UserError) as error:
        raise pytest.UsageError(f"{path}: {error}") from None
    config.stash[_CHOSEN] = notebook
    config.hook.pytest_deselected(items=[i for i in items if assignment_of(i.path) != assignment])
    items[:] = [item for item in items if assignment_of(item.path) == assignment]


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Iterator[StudentWork]:
    stash, assignment = request.config.stash, assignment_of(request.path)
    if UNDER_EXAMINATION in stash:
        yield stash[UNDER_EXAMINATION]
        return
    if _CHOSEN in stash:
        notebook = stash[_CHOSEN]
    else:
        notebook = read_notebook(course.assignment(assignment).master.read_bytes())
    config = load_config(request.config.getoption("--course-config", None))
    with Launcher([course.ROOT, course.REFERENCE]) as launcher:
        work = StudentWork(notebook, assignment, config, launcher)
        yield work
        work.close()


def assignment_of(suite: Path) -> str:
    return suite.stem.removeprefix("test_")
