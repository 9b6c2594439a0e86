import csv
import shutil
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from grader.cli.mark import mark
from grader.common.errors import UserError
from grader.desk import refresh as refreshing
from grader.desk.refresh import refresh
from grader.desk.sheet import files
from grader.records.store import Run, Store
from tests.desk.marking import give, marks, save, sheet
from tests.reports.classes import (
    ASSIGNMENT,
    RUBRIC,
    coded,
    make_store,
    read_csv,
    result,
    settings,
    written,
)

LONG_ANSWER = '- first; "quoted",\tand\r\n\n=second\n' * 2000


def published(folder, *results):
    store = make_store(
        folder, *(results or (result("a"), result("b", coded(), written(LONG_ANSWER))))
    )
    refresh(store)
    return store


@pytest.fixture
def store(tmp_path):
    return published(tmp_path)


def enter(store, **cells):
    """Type into the first row, and publish."""
    first, *rest = sheet(store)
    save(store, [first | cells, *rest])
    return refresh(store)


def override(student, score, exercise="lift_1d", assignment=ASSIGNMENT):
    return {"student": student, "assignment": assignment, "exercise": exercise, "score": score}


def test_the_sheet_sets_each_answer_beside_its_rubric(tmp_path):
    blank = written("", status="missing", fraction=0)
    store = published(tmp_path, result("a"), result("b", blank), result("c", written(LONG_ANSWER)))
    assert (tmp_path / "marking.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    a, b, c = sheet(store)
    assert (a["answer"], a["rubric"], a["question"]) == ("It costs O(d).", RUBRIC, "Why kernels?")
    assert a["score"] == a["comment"] == b["score"] == ""
    assert "counts as 0" in b["flag"]
    assert c["answer"].startswith("'- first") and len(c["answer"]) < 32_767


@pytest.mark.parametrize(
    "saved_as",
    [
        {},
        {"delimiter": ";", "encoding": "utf-8-sig"},
        {"delimiter": "\t", "lineterminator": "\n"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"delimiter": ";", "encoding": "cp1252"},
        {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"},
        {"above": "Week 1; marks, draft\n,,\n\n", "header": lambda name: f" {name.title()} "},
    ],
)
def test_a_sheet_is_read_however_it_was_saved(store, saved_as):
    a, b = sheet(store)
    a |= {"score": " 2,5 ", "comment": 'Très "bien";\nmerci', "mine": "x"}
    b |= {"score": "0", "mine": ""}
    total = {"student": "Mean", "score": "1.25"}
    save(store, [dict(reversed(b.items())), {}, a, total, {}], **saved_as)
    assert refresh(store).awaiting == 0
    assert marks(store) == {"a": 2.5, "b": 0}
    assert sheet(store)[0]["comment"] == 'Très "bien";\nmerci'
    assert "merci" in (store.folder / f"feedback/a/{ASSIGNMENT}.html").read_text(encoding="utf-8")


def test_ids_that_a_spreadsheet_altered_still_find_their_students(tmp_path):
    altered = {
        "007": "7",
        "7": "7",
        "123456789012345678": "1.23457E+17",
        "123456789012345679": "123456789012345000",
        "12e3": "1,20E+04",
        "marc1": "01-Mar",
        "true": "TRUE",
        "=x": "=x",
        "-y": "'-y",
    }
    store = published(tmp_path, *map(result, altered))
    scores = {student: i / 4 for i, student in enumerate(altered)}
    rows = [(row, row["student"].lstrip("'")) for row in sheet(store)]
    save(store, [row | {"student": altered[s], "score": scores[s]} for row, s in rows])
    refresh(store)
    assert marks(store) == scores


def test_an_added_row_overrides_a_coded_exercise(tmp_path):
    store = published(tmp_path, result("007"), result("s2", name="Zoë Li"), result("s3"))
    rows = sheet(store)
    copied = rows[0] | {"student": "s3", "score": "3"}
    save(store, [*rows, override("7", 1, assignment="1"), override("zoë li", 0.5), copied])
    refresh(store)
    refresh(store)
    assert marks(store) == {"007": 1, "s2": 0.5, "s3": 3}
    assert [r["score"] for r in sheet(store) if r["exercise"] == "lift_1d"] == ["1", "0.5"]


def test_an_added_row_must_name_one_student(tmp_path):
    store = published(tmp_path, result("007"), result("7"))
    save(store, [override("7", 1)])
    with pytest.raises(UserError, match="row 2: '7' could be 007 or 7"):
        refresh(store)
    save(store, [override("'7", 1), override("007", 0)])
    refresh(store)
    assert marks(store) == {"7": 1, "007": 0}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (override("b", "3.5", "why_kernels"), "out of range: why_kernels takes 0 to 3"),
        (override("a", "-1"), "out of range"),
        (override("a", "1e999"), "out of range"),
        (override("a", "nan"), "not a number"),
        (override("a", "1/2"), "not a number"),
        (override("z", "1"), "no student 'z'"),
        (override("a", "1", "lift"), "no exercise 'lift'"),
        (override("a", "1", ""), "needs a student, an assignment and an exercise"),
        (override("a", "1", assignment="02"), "a has no result for 02_gram_matrices"),
        (override("a", "1", "why_kernels"), "row 3 marks the same answer differently"),
        (override("a", "1") | {"confirm": "perhaps"}, "confirm takes yes"),
    ],
)
def test_a_bad_row_is_named_and_nothing_changes(store, row, cause):
    a, b = sheet(store)
    save(store, [a | {"score": "2"}, b, row], above="Title\n")
    files = {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()}
    with pytest.raises(UserError, match=f"marking.csv, row 5: .*{cause}"):
        refresh(store)
    assert files == {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()}


HEADER = "student,assignment,exercise,score,comment,ref\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00\x00", "cannot be read"),
        (b"student,assignment,exercise,points\n", "no column called score"),
        (b"student,assignment,exercise,score,Score\n", "two columns called score"),
        (f'{HEADER}a,01,lift_1d,1,"open\nb,01,lift_1d,1\n'.encode(), "row 2: .*quotation marks"),
        (f"{HEADER}a,01,lift_1d,1,5\n".encode(), "row 2: a decimal comma"),
    ],
)
def test_an_unreadable_sheet_is_refused_with_the_cause_and_kept(store, content, cause):
    (store.folder / "marking.csv").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        refresh(store)
    assert (store.folder / "marking.csv").read_bytes() == content


def test_only_the_word_withdraw_removes_a_mark(store):
    unmarked = sheet(store)
    enter(store, score="2", comment="- fine")
    marked = sheet(store)
    for accident in (
        lambda: save(store, unmarked),
        lambda: save(store, marked[1:]),
        lambda: save(store, [marked[0] | {"score": "", "comment": ""}]),
        lambda: (store.folder / "marking.csv").write_bytes(b""),
        (store.folder / "marking.csv").unlink,
        lambda: None,
    ):
        accident()
        refresh(store)
        assert sheet(store) == marked
    assert store.human_marks()[0].comment == "- fine"
    enter(store, score="Withdraw", comment="withdraw")
    refresh(store, save(store, marked, "copy.csv"))
    assert marks(store) == {} and sheet(store)[0]["comment"] == ""


def test_an_old_copy_does_not_undo_a_newer_mark_unless_confirmed(store):
    enter(store, score="1")
    a, b = sheet(store)
    enter(store, score="2")
    summary = refresh(store, save(store, [a, b | {"score": "3"}], "copy.csv"))
    assert marks(store) == {"a": 2, "b": 3}
    assert "copy.csv is an old copy: newer marks were kept for row 2." in summary.attention
    refresh(store, save(store, [a | {"confirm": "yes"}], "copy.csv"))
    assert marks(store) == {"a": 1, "b": 3}


@pytest.mark.parametrize(("cells", "score"), [({"confirm": "Yes"}, 2), ({"score": "1"}, 1)])
def test_a_changed_answer_is_flagged_until_the_mark_is_confirmed_or_changed(store, cells, score):
    a, b = sheet(store)
    save(store, [a | {"score": "2"}, b])
    store.save(result("a", written("Another answer.")))
    refresh(store)
    enter(store, comment="A comment settles nothing.")
    assert marks(store) == {"a": 2} and "has changed" in sheet(store)[0]["flag"]
    enter(store, **cells)
    assert marks(store) == {"a": score} and sheet(store)[0]["flag"] == ""


@pytest.mark.parametrize(
    "change",
    [
        lambda store: store.save_run(Run(config=settings(drop=["why_kernels"]))),
        lambda store: store.save(result("a", problem="Cut short.")),
        lambda store: store.remove("a", ASSIGNMENT),
    ],
)
def test_a_mark_just_typed_outlasts_its_exercise_or_result(store, change):
    change(store)
    enter(store, score="2")
    assert marks(store) == {}
    make_store(store.folder, result("a"))
    refresh(store)
    assert marks(store) == {"a": 2} and sheet(store)[0]["flag"] == ""


def test_a_mark_above_a_lowered_maximum_is_flagged(store):
    enter(store, score="3")
    store.save_run(Run(config=settings(points={"why_kernels": 2})))
    refresh(store)
    enter(store, comment="Still no error.")
    assert "above the present maximum of 2" in sheet(store)[0]["flag"]


def command(*arguments):
    return CliRunner().invoke(mark, list(map(str, arguments)), catch_exceptions=False).output


def totals(store):
    return [row["score"] for row in read_csv(store.folder / "totals.csv")]


def test_two_markers_marks_clash_until_one_is_typed(store):
    a, b = sheet(store)
    ann = save(store, [a | {"score": "3"}, b | {"score": "1"}], "ann.csv")
    bob = save(store, [a | {"score": "1"}, b | {"score": "1"}], "bob.csv")
    command(store.folder, ann, "--marker", "Ann")
    for arguments in ([bob], [], [ann, bob]):
        said = command(store.folder, *arguments)
        for place in (said, sheet(store)[0]["flag"], (store.folder / "report.html").read_text()):
            assert "3 (Ann, ann.csv) and 1 (bob.csv)" in place
        assert totals(store) == ["", "3"]
    enter(store, score="3")
    assert "Marks clash" not in command(store.folder, ann, bob)
    assert totals(store) == ["5", "3"]


def test_two_markers_comments_both_reach_the_student(store):
    a, _ = sheet(store)
    refresh(store, *(save(store, [a | {"comment": c}], f"{c}.csv") for c in ("Good", "Brief")))
    assert sheet(store)[0]["comment"] == "Good\n\nBrief" and "Two people" in sheet(store)[0]["flag"]
    enter(store, confirm="yes")
    assert sheet(store)[0]["comment"] == "Good\n\nBrief" and "Two" not in sheet(store)[0]["flag"]


@pytest.mark.parametrize("name", ["marking.csv", "copy.csv"])
def test_a_sheet_that_is_left_open_can_change_a_mark_and_change_it_back(store, name):
    enter(store, score="2.5", comment="One")
    a, b = sheet(store)
    for score, comment in [(1, "Two"), (2.5, "One"), (1, "One"), (2.5, "Two")]:
        refresh(store, save(store, [a | {"score": score, "comment": comment}, b], name))
        assert marks(store) == {"a": score} and sheet(store)[0]["comment"] == comment


def test_a_save_over_someone_elses_says_what_it_replaced(store):
    a, b = sheet(store)
    enter(store, score="3")
    save(store, [a | {"score": "1"}, b])
    assert "a for why_kernels from 3 (marking.csv) to 1." in " ".join(refresh(store).attention)


def test_a_row_that_was_copied_and_edited_wins_at_every_save(store):
    enter(store, score="1")
    a, b = sheet(store)
    for comment in ("x", "y"):
        save(store, [a, b | {"comment": comment}, a | {"score": "2"}])
        refresh(store)
        assert marks(store) == {"a": 2}


def test_a_yes_that_stays_in_an_open_sheet_counts_once(store):
    enter(store, score="1")
    a, b = sheet(store)
    enter(store, confirm="yes")
    enter(store, score="2")
    save(store, [a | {"confirm": "yes"}, b])
    refresh(store)
    assert marks(store) == {"a": 2}


def test_an_added_row_replaces_the_sheets_own_mark_but_not_a_colleagues(store):
    give(store, "b", "lift_1d", 2)
    for score in (1, 0.5, 1):
        save(store, [override("a", score), override("b", score)])
        refresh(store)
        assert marks(store) == {"a": score}
    assert "2 (Ada) and 1 (marking.csv)" in sheet(store)[2]["flag"]


@pytest.mark.parametrize(
    ("owner", "step"),
    [(refreshing, "publish"), (files.SheetFiles, "_move_aside"), (files, "_move_unless_taken")],
)
def test_a_save_while_the_reports_are_written_is_kept(store, monkeypatch, owner, step):
    a, b = sheet(store)
    original = getattr(owner, step)

    def interrupted(*arguments):
        monkeypatch.undo()
        save(store, [a | {"score": "1"}, b | {"score": "3"}])
        return original(*arguments)

    monkeypatch.setattr(owner, step, interrupted)
    enter(store, score="1")
    assert totals(store) == ["3", "5"] and [row["score"] for row in sheet(store)] == ["1", "3"]


def test_a_sheet_that_cannot_be_replaced_stops_nothing(store, monkeypatch):
    def in_use(_):
        raise PermissionError

    monkeypatch.setattr(files.SheetFiles, "_move_aside", in_use)
    assert "marking.csv is in use" in " ".join(enter(store, score="1").attention)
    enter(store, score="2")
    assert totals(store) == ["4", ""]


def test_a_workbook_beside_the_sheet_is_read_and_other_copies_are_named(store):
    a, b = sheet(store)
    book = openpyxl.Workbook()
    for row in (a, (a | {"score": 2.5}).values()):
        book.active.append(list(row))
    book.save(store.folder / "marking.xlsx")
    stray = save(store, [b | {"score": "1"}], "marking (conflicted copy).csv")
    assert f"{stray.name} has not been read" in command(store.folder)
    assert marks(store) == {"a": 2.5}
    assert "not been read" not in command(store.folder, stray)
    assert marks(store) == {"a": 2.5, "b": 1}


def test_what_a_code_page_cannot_hold_is_not_taken_for_an_edit(tmp_path):
    store = published(tmp_path, result("李"), result("王"))
    enter(store, comment="Très bien: γ → 0")
    save(store, [row | {"score": n} for n, row in enumerate(sheet(store))], encoding="cp1252")
    refresh(store)
    assert sorted(marks(store).values()) == [0, 1]
    assert sheet(store)[0]["comment"] == "Très bien: γ → 0"


def test_the_sheet_restores_the_marks_of_a_lost_log(store):
    enter(store, score="2", comment="Fine")
    store.log().path.unlink()
    refresh(store)
    assert marks(store) == {"a": 2} and sheet(store)[0]["comment"] == "Fine"


def test_a_copy_of_the_folder_merges_with_its_unread_sheet(store, tmp_path_factory):
    laptop = Store(Path(shutil.copytree(store.folder, tmp_path_factory.mktemp("laptop") / "out")))
    enter(laptop, score="1")
    a, b = sheet(laptop)
    save(laptop, [a, b | {"score": "3"}])
    assert "Merged 1 new change" in command(store.folder, laptop.folder)
    assert "Merged no new changes" in command(store.folder, laptop.log().path)
    assert totals(store) == ["3", "5"]
