"""Each LMS, from its bulk download to its filled gradebook, by the two commands."""

import csv
import json
import zipfile

import pytest

from tests import tiny
from tests.courses import copy_of
from tests.downloads import as_zip

RIGHT, FIRST_TRY, CUT_SHORT = "right", "first try", "cut short"
CONFIG = """
timezone = "Europe/Paris"
late_penalty_per_day = 0.1
[assignments.02]
due = 2026-03-01
drop = ["why_center"]
"""
GRADESCOPE_INDEX = "".join(
    f"submission_{n}:\n  :submitters:\n  - :name: {name}\n    :sid: {login}\n"
    f"  :created_at: 2026-03-0{day} 10:00:00.0 Z\n"
    for n, name, login, day in [(1, "Zoë", "zoe", 1), (2, "李伟", "li", 3), (3, "李伟", "wei", 1)]
)
CANVAS_BOOK = """Student,ID,SIS Login ID,Section,Vectors (71)
    Points Possible,,,,50.00
"Müller, Zoë",101,zoe,A,
"李, 伟",102,li,A,
"李, 伟",103,wei,A,
"Absent, Al",104,al,A,
"""

# Zoë handed in twice, one 李伟 is two days late, and the other's file is cut short.
SYSTEMS = {
    "canvas": (
        {
            "müllerzoë_101_9001_hw.ipynb": FIRST_TRY,
            "müllerzoë_101_9005_hw-1.ipynb": RIGHT,
            "李伟_LATE_102_9006_hw.ipynb": RIGHT,
            "李伟_103_9002_hw.ipynb": CUT_SHORT,
        },
        CANVAS_BOOK,
        "50",
    ),
    "moodle": (
        {
            "Zoë Müller_101_assignsubmission_file/hw.ipynb": FIRST_TRY,
            "Zoë Müller_101_assignsubmission_file/hw (1).ipynb": RIGHT,
            "李 伟_102_assignsubmission_file/hw.ipynb": RIGHT,
            "李 伟_103_assignsubmission_file/hw.ipynb": CUT_SHORT,
        },
        """Identifier,Full name,Status,Grade,Maximum Grade
Participant 101,Zoë Müller,Submitted,,50.00
Participant 102,李 伟,Submitted - 2 days late,,50.00
Participant 103,李 伟,Submitted,,50.00
Participant 104,Al Absent,No submission,,50.00
""",
        "50",
    ),
    "blackboard": (
        {
            "HW_zoe_attempt_2026-02-27-10-00-00_übung.ipynb": FIRST_TRY,
            "HW_zoe_attempt_2026-03-01-23-00-00_übung.ipynb": RIGHT,
            "HW_li_attempt_2026-03-03-10-00-00_作业.ipynb": RIGHT,
            "HW_wei_attempt_2026-03-01-10-00-00_hw.ipynb": CUT_SHORT,
        },
        """"Last Name","First Name","Username","HW [Total Pts: 50 Score] |2"
"Müller","Zoë","zoe",""
"李","伟","li",""
"李","伟","wei",""
"Absent","Al","al",""
""",
        "40",
    ),
    "gradescope": (
        {
            "export/submission_metadata.yml": GRADESCOPE_INDEX,
            "export/submission_1/hw.ipynb": RIGHT,
            "export/submission_2/hw.ipynb": RIGHT,
            "export/submission_3/hw.ipynb": CUT_SHORT,
        },
        CANVAS_BOOK,
        "40",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_from_the_download_to_the_gradebook(ksvm, tmp_path, system):
    files, book, late_mark = SYSTEMS[system]
    right, first_try = (json.dumps(tiny.solved("02", **own)) for own in ({}, {"center": None}))
    notebooks = {RIGHT: right, FIRST_TRY: first_try, CUT_SHORT: right[:999]}
    files = {name: notebooks.get(content, content) for name, content in files.items()}
    tmp_path = copy_of(tiny.course().root, tmp_path / "course")
    (tmp_path / "course.toml").write_text(CONFIG)
    (tmp_path / "book.csv").write_text(book, encoding="utf-8")
    ksvm("grade", as_zip(tmp_path, files), "--out", "out", "--jobs", 1, cwd=tmp_path)
    export = ["export", system.replace("gradescope", "canvas"), "out", "--assignment", "02"]
    said = ksvm(*export, "--gradebook", "book.csv", "--out", "up.csv", cwd=tmp_path).stdout

    before = list(csv.reader(book.splitlines()))
    column = 3 if system == "moodle" else -1
    before[-4][column], before[-3][column] = "50", late_mark
    if system != "moodle":  # Only a worksheet keeps the rows that have no mark.
        del before[-2:]
    assert list(csv.reader((tmp_path / "up.csv").read_text("utf-8").splitlines())) == before
    assert "cut short" in said
    assert said.index("Filled in 2 of") < said.index("Absent")
    assert ("late policy" in said) == (export[1] == "canvas")
    # Without a timestamp, lateness is flagged and costs nothing.
    assert ("No penalty is applied" in said) == (late_mark == "50")
    assert len(zipfile.ZipFile(tmp_path / "up_feedback.zip").namelist()) == 3
