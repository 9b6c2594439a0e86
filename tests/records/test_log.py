from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.common.errors import UserError
from grader.records.actions import Action, Change, Comment, Item, Score
from grader.records.gradebook import grades
from grader.records.marks import move_marks
from grader.records.store import Store
from tests.desk.marking import give, marks
from tests.reports.classes import ASSIGNMENT, make_store, result

WHY = "why_kernels"


@pytest.fixture
def store(tmp_path):
    return make_store(tmp_path, result("a"), result("b"))


def test_a_line_that_a_kill_cut_short_costs_only_itself(store):
    give(store, "a", WHY, 1)
    whole = store.log().path.read_bytes()
    for kept, expected in [
        (whole + whole[:40], {"a": 1}),
        (whole[:-1], {"a": 1}),
        (whole[:-9], {}),
    ]:
        store.log().path.write_bytes(kept)
        give(Store(store.folder), "b", WHY, 2)
        assert marks(Store(store.folder)) == marks(store) == expected | {"b": 2}


def test_a_damaged_line_is_named(store):
    give(store, "a", WHY, 1)
    with store.log().path.open("ab") as file:
        file.write(b"{\n")
    with pytest.raises(UserError, match="marks.jsonl is damaged at line 2"):
        store.log()


def test_writers_at_once_lose_nothing(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: give(Store(store.folder), f"s{n}", WHY, n), range(20)))
    assert sorted(mark.score for mark in store.human_marks()) == list(range(20))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (Score(points=3.5), "takes 0 to 3"),
        (Score(items=["x"]), "no such rubric item"),
        (Item(text=" "), "needs a few words"),
        (Comment(text="x" * 40_000), "longer than"),
    ],
)
def test_a_bad_change_stops_its_whole_action(store, value, cause):
    where = {"assignment": ASSIGNMENT, "exercise": WHY, "out_of": 3}
    good = Change(**where, subjects={"a": ""}, value=Score(points=1))
    with pytest.raises(UserError, match=cause):
        store.log().record(Action(changes=[good, Change(**where, subjects={"b": ""}, value=value)]))
    assert store.human_marks() == ()


def test_forgotten_work_keeps_its_marks_without_a_word(store):
    give(store, "a", WHY, 1)
    store.forget("a", ASSIGNMENT)
    assert store.human_marks() == () and marks(store) == {}
    store.save(result("a"))
    assert len(store.human_marks()) == 1 and marks(store) == {"a": 1}


def test_marks_move_to_another_id_without_replacing_its_own(store):
    give(store, "old", WHY, 1, "Hm.")
    give(store, "old", "lift_1d", 0.5)
    give(store, "a", WHY, 3)
    for _ in range(2):
        move_marks(store.log(), ASSIGNMENT, "old", "a")
    coded, written = next(grades(store)).lines
    assert (coded.score, written.score, written.comment) == (0.5, None, "Hm.")
    assert "3 (Ada) and 1 (Ada, moved from old)" in written.flag
    assert {mark.student for mark in store.human_marks()} == {"a"}
