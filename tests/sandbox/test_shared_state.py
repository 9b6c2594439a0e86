"""Without forks, one interpreter serves every answer, until one of them changes something."""

import pytest

from grader.sandbox.probes import THE_VALUE_ITSELF, Probe, Request
from tests.sandbox.sessions import answer, call, is_alive, program_of, session_of

CLASS = (
    "class Box:\n  items = []\n  @property\n  def size(self): return len(self.items)\nbox = Box()"
)
CLOSURE = "def make():\n  n = []\n  return lambda: n.append(1) or len(n)\ncount = make()"
CACHED = "import functools\n@functools.cache\ndef row(): return [0]"
HELPER = "%%writefile mine.py\nseen = []"
RUN = """open('a.py', 'w').write('n = []\\ndef count(): n.append(1); return len(n)')
import runpy; count = runpy.run_path('a.py')['count']"""
# What the notebook defines, what one answer does, and what another then looks at.
CHANGES = {
    "a global": ("n = 0", "global n; n += 1", "n"),
    "a new global": ("", "globals()['n'] = 1", "'n' in globals()"),
    "an array": ("A = np.zeros(3)", "A[1] = 5", "A"),
    "a nested list": ("table = {'a': [[0]]}", "table['a'][0].append(1)", "table"),
    "a generator of numbers": ("rng = np.random.default_rng(1)", "rng.random()", "rng.random()"),
    "a generator": ("g = (i for i in range(9))", "next(g)", "next(g)"),
    "a default": ("def f(seen=[]): seen.append(1); return len(seen)", "f()", "f()"),
    "a function's attribute": ("def f(): pass", "f.n = 1", "vars(f)"),
    "a closure": (CLOSURE, "count()", "count()"),
    "a class": (CLASS, "Box.items.append(1)", "box.size"),
    "a cache": (CACHED, "row().append(1)", "row()"),
    "a helper module": (HELPER, "import mine; mine.seen.append(1)", "__import__('mine').seen"),
    "a file that was run": (RUN, "count()", "count()"),
    "a library's function": ("", "np.exp = np.log", "np.exp(1.0)"),
    "a library's class": ("import fractions", "fractions.Fraction.__str__ = lambda _: ''",
                          "str(fractions.Fraction(1, 2))"),
    "a late import": ("", "import colorsys; colorsys.ONE_THIRD = 0",
                      "__import__('colorsys').ONE_THIRD"),
    "a builtin": ("import builtins", "builtins.abs = float", "abs(-1)"),
    "the print options": ("", "np.set_printoptions(precision=1)", "str(np.array([0.123]))"),
    "the recursion limit": ("", "sys.setrecursionlimit(200)", "sys.getrecursionlimit()"),
    "the environment": ("", "os.environ['A'] = '1'", "os.environ.get('A')"),
    "the folder": ("", "os.mkdir('a'); os.chdir('a')", "os.getcwd().endswith(os.sep + 'a')"),
    "a thread": ("import threading", "threading.Timer(60, int).start()",
                 "len(sys._current_frames()) > 2"),
}  # fmt: skip


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_does_not_reach_the_next_answer(launchers, kind):
    above, change, look = CHANGES[kind]
    cells = above, answer("first", change), answer("second", f"return repr({look})")
    with session_of(launchers["fork"], *cells) as session:
        untouched = call(session, "second")
    with session_of(launchers["fresh"], *cells) as session:
        assert call(session, "first").ending == "returned"
        assert call(session, "second").value == untouched.value
    assert untouched.ending == "returned"


def test_answers_that_change_nothing_share_an_interpreter_with_no_other_student(launchers):
    cells = (
        CLASS,
        CLOSURE,
        "A = np.eye(2)\nunused = (i for i in A)",
        answer("first", "np.linalg.eigh(A + np.random.rand(2, 2))", "return os.getpid()"),
        answer("second", "box.size, count", "raise ValueError"),
    )
    pids = []
    for _ in range(2):
        with session_of(launchers["fresh"], *cells) as session:
            pids.append(call(session, "first").value)
            assert call(session, "second").error_type == "ValueError"
            assert call(session, "first").value == pids[-1]
    assert pids[0] != pids[1]


@pytest.mark.parametrize("mode", ["fork", "fresh"])
def test_the_masters_code_never_enters_the_students_own_process(launchers, mode):
    master = program_of(answer("first", "return 'ours'"))
    cells = answer("first", "return 'own'"), answer("second", "return first()")
    with session_of(launchers[mode], *cells) as session:
        assert call(session, "second").value == "own"
        with session.with_master(master, ["first"]) as helped:
            assert call(helped, "second").value == "ours"
        assert call(session, "second").value == "own"


@pytest.mark.parametrize("mode", ["fork", "fresh"])
def test_a_search_shares_one_copy_and_leaves_no_trace(launchers, mode):
    counting = answer("first", "seen.append(1)", "return len(seen)")
    with session_of(launchers[mode], "seen = []", counting) as session:
        with session.searching():
            assert [call(session, "first").value for _ in range(3)] == [1, 2, 3]
        assert [call(session, "first").value for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("trace", ["", "np.loads = getattr(np, 'loads', 0) + 1"])
def test_other_stand_ins_share_an_interpreter_unless_loading_left_a_trace(launchers, trace):
    report = "return os.getpid(), first(), second(), getattr(np, 'loads', 1)"
    own = [answer(name, "return 'own'") for name in ("first", "second")]
    seen = []
    with session_of(launchers["fresh"], trace, *own, answer("third", report)) as session:
        for name in ("first", "second"):
            with session.with_master(program_of(answer(name, "return 'ours'")), [name]) as helped:
                seen.append(call(helped, "third").value)
    assert [found[1:] for found in seen] == [["ours", "own", 1], ["own", "ours", 1]]
    assert (seen[0][0] == seen[1][0]) == (not trace)


@pytest.mark.parametrize(("megabytes", "is_kept"), [(1, True), (150, False)])
def test_a_large_worker_is_not_kept_beside_that_with_the_master(launchers, megabytes, is_kept):
    launcher = launchers["fork"]
    if not launcher.forks:
        pytest.skip("Without forks, both workers stay.")
    cells = f"held = b'x' * ({megabytes} << 20)", answer("first", "return os.getppid(), len(held)")
    with session_of(launcher, *cells, memory_mb=400) as session:
        worker, _ = call(session, "first").value
        with session.with_master(program_of(answer("second", "return 2")), ["second"]) as helped:
            assert call(helped, "second").value == 2
            assert is_alive(int(worker)) == is_kept
        assert call(session, "first").value[1] == megabytes << 20


@pytest.mark.parametrize(
    ("value", "expected", "forks"),
    [("np.float64(2.5)", 2.5, 0), ("'b'", "b", 0), ("(n for n in (1, 2))", [1, 2], 2)],
)
def test_a_variable_is_read_without_a_fork_unless_that_could_change_it(
    launchers, value, expected, forks
):
    counting = "forks = []\nos.register_at_fork(after_in_parent=lambda: forks.append(1))"
    cells = counting, f"first = {value}", answer("second", "return len(forks)")
    reading = Request("first", Probe(), [[]], use=THE_VALUE_ITSELF)
    with session_of(launchers["fork"], *cells) as session:
        assert [session.run(reading)[0].value for _ in range(2)] == [expected, expected]
        assert call(session, "second").value == forks
