"""The build grades the master and the blank notebook, and refuses what cannot be marked fairly."""

import contextlib
import json

import pytest

from grader.authoring import trial_grading
from grader.authoring.build import build
from grader.authoring.build_record import forget_build
from grader.check.local import public_verdict
from grader.common.errors import UserError
from grader.course.folder import Course
from grader.exercise.master_cell import MasterCell
from grader.grading.student import StudentWork
from grader.notebook.reading import read_notebook
from grader.notebook.statements import split_cell
from grader.records.settings import Config
from grader.sandbox.in_process import InProcessRunner
from grader.sandbox.launcher import Launcher
from tests.courses import answered, author, built, edit, solution

DECLARED = (
    "f = Exercise(points=1, public=[Case('a', 'b a b c d')], hidden=[Case('b', 'e f g h')])\n"
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("cell", "suite", "words"),
    [
        (solution("def f(text):", "import os", "return os.getpid()"), "", "not earn full marks"),
        (solution("def f(text):", "return ' '.join(set(text))"), "", "not earn full marks"),
        (solution("def f(text):", "text.upper()"), "", "returns None on every case"),
        ("def f(text):\n    return text\n" + solution("def g():", "pass"), "", "stub of f earns"),
        (solution("def f(text):", "return text"), "def test_f(student): assert 0", "not earn full"),
        (solution("def f(text):", "return text"), "f.use = lambda g, t: g(f(t))", "go to students"),
        (solution("def f(text):", "return text"), "f.public = [Case('a', len)]", "only plain data"),
        (solution("def f(text):", "return text"), "f.forbidden = 'np.linalg.inw'", "no such thing"),
        (solution("def f(text):", "return sorted(text)"), "f.forbidden = 'sorted'", "rules out"),
        ("### BEGIN SOLUTION\nf = 3\n### END SOLUTION", "", "declare f as a Value"),
    ],
)
def test_an_exercise_that_cannot_be_marked_is_refused(tmp_path, cell, suite, words):
    author(tmp_path, "week", [cell], DECLARED + suite)
    with pytest.raises(UserError, match=words):
        build(Course(tmp_path))
    assert not (tmp_path / "assignments").exists()


def test_the_trials_of_one_build_share_their_warm_process(tmp_path, monkeypatch):
    for name in ("one", "two"):
        author(tmp_path, name, [solution("def f(text):", f"return text + {name!r}")], DECLARED)
    made = []

    def launcher(*args):
        made.append(Launcher(*args))
        return made[-1]

    monkeypatch.setattr(trial_grading, "Launcher", launcher)
    built(tmp_path)
    assert len(made) == 1


def test_the_order_of_a_set_does_not_count(tmp_path, monkeypatch):
    master = solution("def f(text):", "words = list(set(text.split()))", "return words")
    author(tmp_path, "week", [master], DECLARED)
    week = built(tmp_path).assignment("week")
    assert "any order is accepted" in next(trial_grading.notices(week))
    answers = {"list(set(t.split()))": 1, "sorted(set(t.split()))": 1, "t.split()[:2]": 0}
    with Launcher(week.course.secrets) as launcher:
        for answer, share in answers.items():
            data = json.dumps(answered(week, f=f"def f(t): return {answer}")).encode()
            work = StudentWork(read_notebook(data), week, Config(), launcher)
            with contextlib.closing(work):
                assert work.verdict("f").fraction == share

    monkeypatch.setattr(trial_grading, "Launcher", None)
    forget_build(week)
    assert build(Course(tmp_path)).stale == []  # Unchanged, it is not tried again.
    with monkeypatch.context() as patch, pytest.raises(TypeError, match="not callable"):
        patch.setattr(trial_grading, "installed_digest", lambda: "another engine")
        forget_build(week)
        build(Course(tmp_path))
    edit(week.master, "text.split()", "text.lower().split()")
    with pytest.raises(TypeError, match="not callable"):
        build(Course(tmp_path))


@pytest.mark.parametrize(
    ("statement", "share", "notice"),
    [
        ("Return the middle value.", 1, "so it is not compared"),
        ("Sort the array in place, and return its middle value.", 0.5, "answers must too"),
    ],
)
def test_an_effect_beside_a_result_counts_if_it_is_asked_for(tmp_path, statement, share, notice):
    master = solution("def f(a):", f'"""{statement}"""', "a.sort()", "return a[1]")
    cases = "[Case('a', np.array([3, 1, 2])), Case('b', np.array([9, 7, 4]))]"
    suite = f"import numpy as np\nf = Exercise(points=1, public={cases})"
    author(tmp_path, "week", [master], suite)
    week = built(tmp_path).assignment("week")
    assert notice in next(trial_grading.notices(week))
    runner = InProcessRunner({"f": lambda a: sorted(a)[1]}, 5)
    assert public_verdict(week.handout, "f", runner).fraction == share


@pytest.mark.parametrize(
    ("source", "is_unordered"),
    [
        ("def f(a, b): return list(set(a) & set(b))", True),
        ("def f(a):\n  seen = {x for x in a}\n  return [2 * x for x in seen]", True),
        ("f = list({1, 20, 300})", True),
        ("def f(a): return sorted(set(a))", False),
        ("def f(a):\n  s = set(a)\n  s = sorted(s)\n  return list(s)", False),
        ("f = list({1, 20, 300})\nf.sort()", False),
    ],
)
def test_a_set_of_numbers_has_no_order_either(source, is_unordered):
    """Every process orders such a set alike, so only the code can tell."""
    assert MasterCell("f", split_cell(source)[0]).lists_a_set == is_unordered
