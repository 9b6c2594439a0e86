import os
import random
import stat
import struct
import sys
import zipfile

import pytest

from grader.common.errors import UserError
from grader.intake import files, layout
from tests.downloads import as_folder, as_zip, tags, take_in, worked, zipped

MB = 2**20


@pytest.fixture
def problem_of(tmp_path):
    """Why one student's zip is refused, given that a classmate's work is not."""

    def problem_of(data):
        found = take_in(as_folder(tmp_path, {"a.zip": data, "b.ipynb": worked()}))
        problems = {s.origin.student.id: s.problem for s in found}
        assert problems["b"] == ""
        return problems["a"]

    return problem_of


def claiming(data, size):
    """The zip, with its directory giving each file this unpacked size."""
    first, *entries = data.split(b"PK\x01\x02")
    return b"PK\x01\x02".join(
        [first, *(e[:20] + struct.pack("<I", size) + e[24:] for e in entries)]
    )


def test_too_many_entries(problem_of):
    assert "more than 10,000 files" in problem_of(
        zipped(dict.fromkeys(map(str, range(10_001)), ""))
    )


def test_a_huge_directory_is_refused_before_it_is_parsed(problem_of):
    end = struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 1, 1, 6 * MB, 0, 0)
    assert "more than 10,000 files" in problem_of(bytes(6 * MB) + end)


def test_too_many_notebooks(problem_of):
    assert "more than 200 notebooks" in problem_of(zipped({f"{n}.ipynb": "" for n in range(201)}))


def test_nesting(problem_of):
    data = zipped({"a.zip": zipped({"a.zip": zipped({"a.ipynb": worked()})})})
    assert problem_of(data) == ""
    assert "nested more than 3" in problem_of(zipped({"a.zip": data}))


def test_unpacked_size(problem_of):
    one, six = zipped({"a.ipynb": ""}), zipped({f"{n}.ipynb": "" for n in range(6)})
    assert "larger than 100 MB" in problem_of(claiming(one, 101 * MB))
    assert "more than 500 MB" in problem_of(claiming(six, 90 * MB))


def test_a_zip_that_understates_its_size_is_not_unpacked_past_it(problem_of):
    assert "damaged" in problem_of(claiming(zipped({"a.ipynb": worked() + b" " * MB}), 100))


def test_an_oversized_zip(tmp_path):
    as_folder(tmp_path, {"a.zip": "", "b.ipynb": worked()})
    os.truncate(tmp_path / "a.zip", 201 * MB)
    assert "larger than 200 MB" in take_in(tmp_path)[-1].problem


def test_an_oversized_class_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "CLASS_ZIP", files.ZipLimits(size=MB, entries=1))
    with pytest.raises(UserError, match="more than 1 files"):
        take_in(as_zip(tmp_path, {"a.ipynb": worked(), "b.ipynb": worked()}))


def test_methods_that_python_cannot_bound(problem_of):
    assert "compression method" in problem_of(zipped({"a.ipynb": worked()}, zipfile.ZIP_BZIP2))


def test_paths_in_a_zip_write_nothing(tmp_path, monkeypatch):
    names = ["../a.ipynb", f"{tmp_path}/b.ipynb", "..\\..\\c.ipynb"]
    own = {f"s{n}.zip": zipped({name: worked()}) for n, name in enumerate(names)}
    monkeypatch.chdir(as_folder(tmp_path / "class", own))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert tags(tmp_path / "class") == {"s0": "mine", "s1": "mine", "s2": "mine"}
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_links_and_special_files_are_not_followed(tmp_path):
    link = zipfile.ZipInfo("x.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    own = {"a/x.ipynb": worked(), "b/": "", "d/": "", "e.zip": zipped({link: "../a/x.ipynb"})}
    as_folder(tmp_path, own)
    (tmp_path / "b/x.ipynb").symlink_to(tmp_path / "a/x.ipynb")
    (tmp_path / "c").symlink_to(tmp_path / "a")
    os.mkfifo(tmp_path / "d/x.ipynb")
    refused = [s.origin.student.id for s in take_in(tmp_path) if "never followed" in s.problem]
    assert refused == ["b", "c", "d", "e"]


def test_any_damage_to_a_zip_stays_with_its_student(problem_of):
    whole, rng = zipped({"é/a.ipynb": worked(), "b.zip": zipped({"c": ""})}), random.Random(0)
    problems = set()
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(-300, 60)] = rng.randrange(256)
        problems.add(problem_of(bytes(data)))
    assert len(problems) > 3
