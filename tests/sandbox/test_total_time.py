import pytest

from grader.sandbox.allowance import OutOfTime
from tests.notebooks import master_code, solved, write
from tests.sandbox.sessions import answer, call, program_of, session_of

# It computes, as time asleep is undercounted on a busy machine.
SPIN = """def spin(seconds):
  end = time.process_time() + seconds
  while time.process_time() < end: pass"""


@pytest.mark.parametrize("mode", ["fork", "fresh"])
def test_calls_under_the_timeout_add_up_across_workers(launchers, mode):
    slow, master = answer("poly_gram", "spin(0.3)"), program_of(answer("linear_gram", "pass"))
    with session_of(launchers[mode], SPIN, slow, total_timeout=1) as session:
        assert call(session, "poly_gram").ending == "returned"
        with pytest.raises(OutOfTime), session.with_master(master, ["linear_gram"]) as helped:
            for _ in range(9):
                call(helped, "poly_gram")
        with pytest.raises(OutOfTime):
            call(session, "poly_gram")


def test_a_search_has_a_time_of_its_own(launchers):
    cells = SPIN, answer("poly_gram", "spin(0.3)")
    with session_of(launchers["fork"], *cells, total_timeout=1) as session:
        with session.searching():
            assert [call(session, "poly_gram") for _ in range(9)][-1].ending == "timeout"
        assert call(session, "poly_gram").ending == "returned"


def test_slow_scratch_code_is_not_run_again_at_the_cost_of_an_answer(launchers):
    cells = SPIN, "spin(0.7)", answer("poly_gram", "os._exit(0)"), answer("rbf_gram", "return 1")
    with session_of(launchers["fork"], *cells, total_timeout=2.4) as session:
        for _ in range(4):
            call(session, "poly_gram")
        assert call(session, "rbf_gram").value == 1


@pytest.mark.slow
def test_a_slow_right_answer_is_ungraded_with_the_remedy(tmp_path, ksvm, scores):
    name = "02_gram_matrices"
    slow = f"import time\n{SPIN}\n{master_code(name, 'feature_distances')}\n"
    slow += "right = feature_distances\ndef feature_distances(K):\n  spin(1)\n  return right(K)"
    write(solved(name, feature_distances=slow), tmp_path / "class" / "slow.ipynb")
    (tmp_path / "course.toml").write_text("[limits]\ntotal_timeout = 3")
    ksvm("grade", "class", "--out", "out", cwd=tmp_path)
    rows = scores(tmp_path / "out")["slow"]
    assert rows["linear_gram"]["status"] == "correct"
    assert [rows["feature_distances"][key] for key in ("status", "score")] == ["ungraded", ""]
    assert "Raise total_timeout" in (tmp_path / "out" / "report.html").read_text("utf-8")
