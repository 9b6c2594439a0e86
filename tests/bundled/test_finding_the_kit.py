"""The set-up cell finds the kit as students really upload it, and keeps it after `%cd`."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from grader.authoring.release import release
from grader.course.folder import BUNDLED
from grader.records.settings import Config

NAME = "02_gram_matrices"
SETUP = BUNDLED.assignment(NAME).setup[0]
# Until this first check, its machinery and its cases have not been loaded.
CHECK = "import kernel_course.drawings.gram_matrices\nlinear_gram = np.inner\ncheck('linear_gram')"
IN_IPYTHON = """import sys
from IPython import InteractiveShell
for cell in sys.argv[1:]:
    InteractiveShell.instance().run_cell(cell).raise_error()"""


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return release(BUNDLED.select([NAME]), tmp_path_factory.mktemp("kit"), Config())


def as_released(kit, folder):
    shutil.copy(kit, folder / "kernelsvm-kit (1).zip")


def zipped_again_on_a_mac(kit, folder):
    with zipfile.ZipFile(kit) as old, zipfile.ZipFile(folder / "week 2.zip", "w") as new:
        for name in old.namelist():
            parent, _, file = f"week 2/{name}".rpartition("/")
            new.writestr(f"__MACOSX/{parent}/._{file}", b"\x00\x05\x16\x07")
            new.writestr(f"{parent}/{file}", old.read(name))
    return folder / "week 2.zip"


def unzipped_into_a_subfolder(kit, folder):
    shutil.unpack_archive(kit, folder / "kernelsvm-kit")


def unzipped_here(kit, folder):
    shutil.unpack_archive(kit, folder)


def zipped_again_and_unzipped(kit, folder):
    shutil.unpack_archive(archive := zipped_again_on_a_mac(kit, folder), folder / "week 2")
    archive.unlink()


def zipped_again_and_renamed(kit, folder):
    zipped_again_on_a_mac(kit, folder).rename(folder / "download (1).zip")


def nested_under_another_name(kit, folder):
    shutil.unpack_archive(kit, folder / "week 2" / "kernelsvm-kit")


def beside_an_earlier_kit_that_is_unzipped(kit, folder):
    release(BUNDLED.select(["01"]), folder, Config())
    as_released(kit, folder)


def beside_other_zips(kit, folder):
    (folder / "a half-uploaded.zip").write_bytes(kit.read_bytes()[:5000])
    whole = kit.read_bytes()
    start, end = whole.index(b"PK\x01\x02"), whole.rindex(b"PK\x05\x06")
    (folder / "a garbled.zip").write_bytes(
        whole[: start + 46] + b"\xff" * (end - start - 46) + whole[end:]
    )
    (folder / "a hollow.zip").write_bytes(bytes(start) + whole[start:])
    shutil.copy(release(BUNDLED.select(["01"]), folder.parent / "01", Config()), folder / "01.zip")
    as_released(kit, folder)


def test_the_search_adds_nothing_to_the_path_of_a_process_that_has_the_grader(
    kit, tmp_path, monkeypatch
):
    """The grader runs a master's cells, and may do so beside a zip of students' files."""
    shutil.copy(kit, tmp_path / "submissions.zip")
    monkeypatch.chdir(tmp_path)
    before = list(sys.path)
    exec(SETUP.partition("from grader")[0], {})
    assert sys.path == before


@pytest.mark.parametrize(
    ("upload", "cells"),
    [
        (as_released, [SETUP, "%cd ../drive", CHECK]),
        (zipped_again_on_a_mac, ["%cd ../drive", SETUP, CHECK]),
        (unzipped_into_a_subfolder, [SETUP, "%cd ../drive", SETUP, CHECK]),
        (zipped_again_and_unzipped, [SETUP, "import os\nos.chdir('../drive')", CHECK]),
        (zipped_again_and_renamed, [SETUP, CHECK]),
        (nested_under_another_name, [SETUP, CHECK]),
        (beside_an_earlier_kit_that_is_unzipped, [SETUP, CHECK]),
        (unzipped_here, [SETUP, "%cd ../drive", CHECK]),
        (beside_other_zips, [SETUP, CHECK]),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_check_works(kit, tmp_path, upload, cells):
    (content := tmp_path / "content").mkdir()
    (tmp_path / "drive").mkdir()
    upload(kit, content)
    # -S leaves out the editable install of this project.
    paths = {"PYTHONPATH": sysconfig.get_path("purelib"), "IPYTHONDIR": str(tmp_path / "ipython")}
    done = subprocess.run(
        [sys.executable, "-S", "-c", IN_IPYTHON, *cells],
        cwd=content,
        env=os.environ | paths | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert "✓ linear_gram" in done.stdout, done.stdout + done.stderr
