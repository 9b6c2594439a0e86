import dataclasses
import json

import pytest

from grader.intake.attempts import submissions_of
from grader.intake.files import folder_files
from grader.intake.source import Upload
from grader.records.origin import Student
from grader.records.settings import Config
from tests.downloads import (
    GRAM,
    MAPS,
    REACH,
    as_folder,
    as_zip,
    course,
    inside,
    notebook_of,
    tag_of,
    take_in,
    untouched,
    worked,
    zipped,
)


@pytest.fixture
def hand_in(tmp_path):
    return lambda files, **settings: take_in(as_folder(tmp_path, inside("s1", files)), **settings)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("hw", "hw (1)"), ("hw (2)", "hw (10)"), ("hw", "hw-1"), ("kit/hw", "kit (1)/hw")],
)
def test_a_numbered_name_is_the_later_only_in_an_lms(tmp_path, earlier, later):
    files = {f"{later}.ipynb": worked("new"), f"{earlier}.ipynb": worked("old")}
    folder = "Jo_7_assignsubmission_file"
    (found,) = take_in(as_folder(tmp_path / "moodle", inside(folder, files)))
    assert tag_of(found) == "new"
    assert found.origin.notes == (
        f"The later attempt counts: {folder}/{later}.ipynb, not {folder}/{earlier}.ipynb.",
    )
    (asked,) = take_in(as_folder(tmp_path / "plain", inside("jo", files)))
    assert "nothing shows which is the later" in asked.problem


def test_an_unknown_order_asks_and_the_answer_is_honoured(hand_in):
    files = {"a.ipynb": worked("a"), "final (1).ipynb": worked("b")}

    def choosing(name):
        return hand_in(files, assignments={GRAM: {"choose": {"S1": name}}})[0]

    (asked,) = hand_in(files)
    assert (asked.origin.assignment, asked.notebook) == (GRAM, ())
    assert 'choose = { "s1" = "s1/a.ipynb" }' in asked.problem
    assert tag_of(choosing("s1/a.ipynb")) == "a"
    assert tag_of(choosing("final (1).ipynb")) == "b"
    assert "names c.ipynb, but the files are s1/a.ipynb" in choosing("c.ipynb").problem


def test_copies_are_one(hand_in):
    resaved = json.dumps(json.loads(worked()), indent=1)
    (found,) = hand_in({"a.ipynb": worked(), "b.ipynb": resaved})
    assert (tag_of(found), found.origin.notes) == ("mine", ())


def test_handing_in_the_same_work_again_does_not_make_it_late(tmp_path):
    files = {f"HW_jo_attempt_2026-03-0{day}-10-00-00_a.ipynb": worked() for day in (1, 9)}
    (found,) = take_in(as_folder(tmp_path, files))
    assert found.origin.submitted_at.day == 1


@pytest.mark.parametrize(
    "other",
    [
        untouched(),
        notebook_of("print(1)"),
        notebook_of("def rbf_gram(X, Z, gamma): ..."),
        notebook_of("def phi(x): ...", "def rbf_gram(X, Z, gamma): ..."),
    ],
    ids=["stub", "unrelated", "fragment", "mixed fragment"],
)
def test_a_later_stub_or_scratch_notebook_is_only_a_note(tmp_path, other):
    files = {"jo_1_11_hw.ipynb": worked(), "jo_1_12_more.ipynb": other}
    (found,) = take_in(as_folder(tmp_path, files))
    assert tag_of(found) == "mine"
    assert found.origin.notes[0].startswith("Not graded: jo_1_12_more.ipynb.")


def test_the_rest_of_a_zipped_kit_is_ignored(hand_in):
    kit = {"1.ipynb": untouched(MAPS), "2.ipynb": worked(), "3.ipynb": untouched(REACH)}
    assert [s.origin.assignment for s in hand_in({"kit.zip": zipped(kit)})] == [GRAM]


def test_an_untouched_notebook_alone_is_graded(hand_in):
    (found,) = hand_in({"kit.zip": zipped({"2.ipynb": untouched()})})
    assert found.notebook and not found.problem


@pytest.mark.parametrize("later", [worked("new")[:-9], b""], ids=["cut short", "empty"])
def test_an_unreadable_later_attempt_asks(tmp_path, later):
    path = as_folder(tmp_path, {"jo_1_11_hw.ipynb": worked("old"), "jo_1_12_hw-1.ipynb": later})
    (asked,) = take_in(path)
    assert "The later attempt, jo_1_12_hw-1.ipynb, cannot be read" in asked.problem
    (chosen,) = take_in(path, assignments={GRAM: {"choose": {"1": "hw.ipynb"}}})
    assert tag_of(chosen) == "old"


def test_an_unreadable_earlier_attempt_is_only_a_note(hand_in):
    (found,) = hand_in({"hw.ipynb": "", "hw (1).ipynb": worked()})
    assert tag_of(found) == "mine"
    assert found.origin.notes == ("Not graded: s1/hw.ipynb. The file is empty.",)


@pytest.mark.parametrize(
    "other",
    [
        {f"{REACH}.ipynb": ""},
        {"RBF reach (2).ipynb": "%PDF"},
        {"x.ipynb": worked(name=REACH)[:-9]},
        {f"{REACH}/x.pdf": "%PDF"},
    ],
)
def test_an_unreadable_file_for_another_assignment_has_its_own_row(hand_in, other):
    found = hand_in({"a.ipynb": worked(), **other})
    assert [(s.origin.assignment, bool(s.problem)) for s in found] == [(GRAM, False), (REACH, True)]


@pytest.mark.parametrize("name", ["hw.json", "hw.txt", "hw"])
def test_a_notebook_without_its_ending_counts_if_there_is_no_other(tmp_path, name):
    files = inside("s1", {name: worked(), "data.json": '{"cells": [{"size": 1}]}'})
    found, _ = take_in(as_folder(tmp_path, files | {"s2/hw.ipynb": worked()}))
    assert (found.origin.assignment, found.origin.file, found.problem) == (GRAM, f"s1/{name}", "")


def test_a_backup_without_the_ending_does_not_rival_the_notebook(hand_in):
    [found] = hand_in({"hw.ipynb": worked(), "hw.json": worked(tag="older")})
    assert (found.origin.file, found.problem) == ("s1/hw.ipynb", "")


@pytest.mark.parametrize("pack", [as_folder, as_zip])
@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ipynb", "", "empty"),
        ("a.ipynb", "%PDF-1.7", "a PDF"),
        ("a.ipynb", notebook_of("print(1)"), "none of this course's exercises"),
        ("a.pdf", "%PDF-1.7", "not a notebook"),
        ("a/hw.py", "x = 1", "not a notebook"),
        ("a/", "", "folder is empty"),
        ("a.zip", "PK", "damaged"),
        ("a.zip", zipped({}), "zip is empty"),
    ],
)
def test_no_readable_notebook_takes_the_batchs_assignment(tmp_path, pack, name, data, cause):
    good, bad = take_in(pack(tmp_path, {name: data, "b.ipynb": worked()}))
    assert (good.origin.student.id, bad.origin.student.id) == ("b", "a")
    assert bad.origin.assignment == GRAM
    assert cause in bad.problem


def test_a_mixed_batch_gives_no_guess(tmp_path):
    files = {"a/x.ipynb": "", "a/y.ipynb": worked(), "b.ipynb": worked(name=MAPS)}
    found = [
        (s.origin.student.id, s.origin.assignment) for s in take_in(as_folder(tmp_path, files))
    ]
    assert found == [("a", GRAM), ("b", MAPS), ("a", "")]


def test_the_assignment_asked_for_settles_a_tie(tmp_path):
    gram = course().handouts[GRAM]
    twins = {GRAM: gram, "resit": dataclasses.replace(gram, name="resit")}
    unstamped = notebook_of(*gram.stubs.values(), "# mine")
    files = folder_files(str(as_folder(tmp_path, {"s1/hw.ipynb": unstamped})), "")
    uploads = [Upload(Student(id="s1"), files)]
    assert "could be" in submissions_of(uploads, twins, Config())[0].problem
    for name in twins:
        (found,) = submissions_of(uploads, twins, Config(), name)
        assert (found.origin.assignment, found.problem) == (name, "")
