"""Small exercises, and a stand-in for a running notebook in which to answer them."""

import itertools
import linecache
from unittest import mock

import numpy as np

from grader.check.explain import explain
from grader.check.handout import Handout
from grader.check.judges import Exact
from grader.check.quiz_cases import QuizCases
from grader.check.verdict import assess
from grader.diagnosis.answer import Master
from grader.exercise import Case, Exercise, exercises_in
from grader.sandbox.in_process import InProcessRunner

_cells = itertools.count()


def plain(reference, *cases):
    cases = [Case("a case", *args) for args in cases]
    return Exercise(reference=reference, judge=Exact(), public=cases[:2], hidden=cases[2:])


def point_sets(rng):
    for n, m, d in [(3, 3, 3), (4, 4, 2), (2, 5, 3), (6, 3, 4)]:
        yield Case(f"{n} by {m}", rng.normal(size=(n, d)), rng.normal(size=(m, d)), 0.1 + n / m)


def _counts(text):
    words = text.lower().split()
    return {word: words.count(word) for word in words}


initials = plain(
    lambda name: "".join(word[0].upper() for word in name.split()),
    *(("kernel trick",), ("Ada",), ("a b c",), ("",), ("support  vector Machine",)),
)
counts = plain(_counts, ("a b a",), ("The the cat",), ("",), ("x y z y x x",), ("Go  go GO",))
position = plain(
    lambda items, wanted: items.index(wanted) if wanted in items else -1,
    *(([1, 3, 5], 5), ([1, 3, 5], 2), ([], 1), ([4], 4), (list(range(0, 40, 3)), 0)),
    *((list(range(0, 40, 3)), 21), (list(range(9)), 10)),
)
triangle = plain(lambda n: n * (n + 1) // 2, (3,), (4,), (0,), (1,), (10,), (60,))
mean = plain(lambda xs: sum(xs) / len(xs), ([1, 2],), ([3, 4, 8],), ([5],), ([1.5, -2, 7, 9],))
ordered = plain(lambda xs: sorted(xs)[::-1], ([2, 9, 4],), ([5, 1, 8, 3],), ([7, 2, 6, 6, 1],))
double = plain(lambda x: 2 * x, (3,), (5,), (-1,), (0.25,))
bumps = Exercise(
    reference=lambda X, Z, gamma: np.exp(-gamma * ((X[:, None] - Z) ** 2).sum(axis=2)),
    public=[Case("tiny", [[1.0, 2.0], [0.0, 0.5]], [[1.5, 1.0], [0.5, 0.7], [2.0, 2.0]], 0.3)],
    hidden=point_sets,
)


@bumps.mistake("The distance has to be squared.")
def not_squared(X, Z, gamma):
    return np.exp(-gamma * np.sqrt(((X[:, None] - Z) ** 2).sum(axis=2)))


@bumps.milestone("the squared distances", "They come first.")
def no_squares(X, Z, gamma):
    return ((X[:, None] - Z) ** 2).sum(axis=2)


@bumps.milestone("the exponentials")
def no_exponentials(X, Z, gamma):
    return bumps(X, Z, gamma)


EXERCISES = exercises_in(globals())
STUBS = {name: f"def {name}(*args):\n    raise NotImplementedError()" for name in EXERCISES}
HANDOUT = Handout([], STUBS, [], [], {}, "small", "Small", {}, {})


def run_cell(source, names):
    filename = f"<cell {next(_cells)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    exec(compile(source, filename, "exec"), names)


def verdict_on(*cells, names=None, requests=None, master=None):
    """On the exercise that the last cell answers. `requests` collects what its process is sent."""
    names = {} if names is None else names
    for cell in ("import math\nimport numpy as np", *cells):
        run_cell(cell, names)
    [name] = (name for name in EXERCISES if f"def {name}(" in cells[-1])
    quiz = EXERCISES[name].quiz(0)

    def run(request):
        if requests is not None:
            requests.append(request)
        return InProcessRunner(names, 20 if request.probe.takes_namespace else 0.5).run(request)

    if master:
        solved = {"np": np}
        run_cell(master, solved)
        master = Master(master, InProcessRunner(solved, 20).run, lambda: QuizCases(quiz))
    outcomes = run(quiz.request)
    with mock.patch("grader.check.explain.SECONDS_FOR_A_HINT", 600):  # The machine may be busy.
        verdict = explain(assess(quiz, outcomes), quiz, outcomes, HANDOUT, names, run, None, master)
    assert not verdict.search_fault
    return verdict


def marked(verdict):
    return [part for line in verdict.listing for part, is_marked in line.parts if is_marked]
