import sys

import numpy as np
import pytest
from sklearn.svm import SVC

from grader.diagnosis import meter


def metered(source, *args):
    scope = {"np": np, "sizes": []}
    exec(source, scope)
    try:
        return meter.Meter([scope], "", 10_000).metered(scope["f"])(*args)
    except meter.Exhausted:
        return scope["sizes"]


@pytest.mark.parametrize(
    ("start", "step", "most"),
    [
        (2, "a[..., None] + np.ones(2)", 2**9),
        (3, "a[..., None] + np.ones(3)", 3**9),
        (1, "np.tile(a, 2)", 2 * 2_000_000),
        (1, "np.tile(a, 3)", 3 * 2_000_000),
    ],
)
def test_an_array_that_grows_on_each_pass_is_stopped_on_the_pass_that_makes_it_huge(
    start, step, most
):
    source = f"def f(a):\n  for _ in range(45):\n    a = {step}; sizes.append(a.size)"
    sizes = metered(source, np.ones(start))
    assert most / 3 < sizes[-1] <= most


def test_a_large_array_in_a_short_answer_and_a_list_that_fills_are_let_be():
    assert metered("def f(n):\n  a = np.ones((n, n))\n  return a.sum()", 1500) == 1500**2
    filling = "def f(n):\n  xs = []\n  for i in range(n):\n    xs.append(i)\n  return len(xs)"
    assert metered(filling, 4000) == 4000


def test_a_loop_inside_a_library_call_is_stopped_by_what_it_calls():
    assert metered("def f():\n  return list(np.c_)") == []


def test_a_large_librarys_call_runs_untraced_and_the_count_goes_on_after_it():
    source = "def f(model):\n  model.fit([[0], [1]], [0, 1])\n  while model:\n    pass"
    scope = {}
    counter = meter.Meter([scope], "", 1000)
    scope[meter.UNTRACED] = counter.untraced
    exec(meter.compiled(source, calls_a_large_library=True), scope)
    tracers = []
    model = SVC(kernel=lambda A, B: tracers.append(sys.gettrace()) or np.eye(2))
    with pytest.raises(meter.Exhausted):
        counter.metered(scope["f"])(model)
    assert tracers == [None]
    assert counter.spent > 2 * counter.lines
