import errno
from pathlib import Path

import pytest

from grader.common.errors import UserError
from grader.common.files import file_stem, open_atomically, write_atomically
from grader.records.store import Store
from tests.reports.classes import ASSIGNMENT, make_store, result


def stream(path, text):
    with open_atomically(path) as file:
        file.write(text)


def test_any_ids_get_safe_files_of_their_own(tmp_path):
    ids = ["bob", "Bob", "../bob", "con", "", ".", "a/b", "a_b", "李" * 200, "李" * 201]
    store = make_store(tmp_path, *map(result, ids))
    assert len({file_stem(name).casefold() for name in ids} - {"con", "", "."}) == len(ids)
    assert sorted(each.origin.student.id for each in store.results()) == sorted(ids)
    assert store.result("../bob", ASSIGNMENT) == result("../bob")


def test_a_damaged_result_is_graded_again_but_damaged_human_marks_stop_the_run(tmp_path):
    store = make_store(tmp_path, result("a"))
    next(tmp_path.glob("data/results/*")).write_text("{")
    assert store.result("a", ASSIGNMENT) is None
    (store.data / "human_marks.json").write_text("{")
    with pytest.raises(UserError, match="human_marks.json is damaged"):
        Store(tmp_path).human_marks()


def test_a_newer_format_is_refused(tmp_path):
    store = make_store(tmp_path, result("a", format=99))
    with pytest.raises(UserError, match="newer ksvm"):
        store.result("a", ASSIGNMENT)


def test_a_second_run_is_kept_out(tmp_path):
    second = Store(tmp_path).locked()
    with Store(tmp_path).locked(), pytest.raises(UserError, match="Another ksvm run"), second:
        pass


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(UserError, match="holds no results"):
        Store.existing(tmp_path)


@pytest.mark.parametrize("write", [write_atomically, stream])
def test_a_file_is_replaced_only_if_it_differs(tmp_path, write):
    path = tmp_path / "new" / "file"
    write(path, "one")
    inode = path.stat().st_ino
    write(path, "one")
    assert path.stat().st_ino == inode
    write(path, "two")
    assert path.read_text() == "two" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("write", [write_atomically, stream])
def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch, write):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "file"
    write(path, "one")
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(UserError, match="Cannot write .*No space left"):
        write(path, "two")
    assert path.read_text() == "one" and list(tmp_path.iterdir()) == [path]


def test_an_interrupted_stream_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "file"
    stream(path, "one")
    with pytest.raises(KeyboardInterrupt), open_atomically(path) as file:
        file.write("tw")
        raise KeyboardInterrupt
    assert path.read_text() == "one" and list(tmp_path.iterdir()) == [path]
