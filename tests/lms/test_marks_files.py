"""What an export writes for the LMS to import, and what it says about importing it."""

import zipfile

import pytest

from grader.common.errors import UserError
from tests.desk.marking import give
from tests.downloads import GRAM, REACH
from tests.office import EXERCISE, work
from tests.office import office as office

CANVAS = """\
Student,ID,SIS Login ID,Section,Notes,Essay (70),Gram matrices (71),RBF reach (72),Final Score
,,,,,Manual Posting,,,
    Points Possible,,,,,5,20,20,(read only)
Ana,101,ana,A,,,,,
Bo,102,bo,A,,4,7,,
Cy,103,cy,A,,,,EX,
"""
GRADEBOOKS = {
    "canvas": (
        CANVAS,
        "Student,ID,SIS Login ID,Section,Gram matrices (71)\n,,,,\n    Points Possible,,,,20\n"
        "Ana,101,ana,A,20\n",
    ),
    "moodle": (
        "First name,Last name,Username,Quiz: Sums (Real),Assignment: Gram matrices (Real),"
        "Course total (Real)\nAna,A,ana,-,-,-\nBo,B,bo,3,7,10\n",
        "First name,Last name,Username,Assignment: Gram matrices (Real)\nAna,A,ana,20\n",
    ),
    "blackboard": (
        "Last Name,First Name,Username,Essay [Total Pts: 5 Score] |1,"
        "Gram matrices [Total Pts: 20 Score] |2\nA,Ana,ana,,\nB,Bo,bo,3,7\n",
        "Last Name,First Name,Username,Gram matrices [Total Pts: 20 Score] |2\nA,Ana,ana,20\n",
    ),
    "brightspace": (
        "Username,Last Name,Essay Points Grade,Gram matrices Points Grade,End-of-Line Indicator\n"
        "#ana,A,,,#\n#bo,B,3,7,#\n",
        "Username,Last Name,Gram matrices Points Grade,End-of-Line Indicator\n#ana,A,20,#\n",
    ),
}


@pytest.mark.parametrize("system", GRADEBOOKS)
def test_an_upload_holds_only_the_marks_that_it_sets(office, system):
    office.grade({"ana.ipynb": work(1), "bo.ipynb": work("null")})
    book, expected = GRADEBOOKS[system]
    assert office.export(system, book)[1] == expected


def test_students_who_lack_one_of_several_marks_go_into_further_files(office):
    office.grade({f"{name}.ipynb": work(1) for name in ("ana", "bo", "cy")})
    office.grade({"ana.ipynb": work(0.5, REACH), "bo.ipynb": work("null", REACH)})
    said, upload = office.export("canvas", CANVAS)
    assert upload.splitlines()[3:] == ["Ana,101,ana,A,20,10", "Cy,103,cy,A,20,EX"]
    rest = office.folder / f"up_{GRAM}_rest.csv"
    assert rest.name in said and rest.read_text("utf-8").splitlines()[3:] == ["Bo,102,bo,A,20"]

    office.grade({"ana.ipynb": work(0.5, REACH), "bo.ipynb": work(1, REACH)})
    assert "Bo,102,bo,A,20,20" in office.export("canvas", CANVAS)[1] and not rest.exists()


def test_the_downloaded_gradebook_is_not_replaced(office):
    office.grade({"ana.ipynb": work(1)})
    with pytest.raises(UserError, match="would replace book.csv"):
        office.export("canvas", CANVAS, "--out=book.csv")


def test_a_column_that_only_resembles_the_assignment_keeps_its_marks(office):
    office.grade({"ana.ipynb": work(1), "bo.ipynb": work(1)})
    both = CANVAS.replace("Essay", "Quiz: Gram matrices")
    assert "Quiz" not in office.export("canvas", both)[1]
    similar = CANVAS.replace("Gram matrices", "Quiz: Gram matrices")
    with pytest.raises(UserError, match='lms_title = "Quiz: Gram matrices"'):
        office.export("canvas", similar)
    assert "Bo,102,bo,A,20" in office.export("canvas", similar.replace(",7,", ",,"))[1]


def test_a_column_that_canvas_hid_is_filled_in(office):
    office.grade({"ana.ipynb": work(1)})
    book = "Student,ID,SIS Login ID,Gram matrices (7)\nAna,101,ana,N/A\nBo,102,bo,N/A\n"
    assert office.export("canvas", book)[1].endswith("\nAna,101,ana,20\n")


def test_the_export_says_what_to_mind(office):
    office.grade({"ana.ipynb": work(1)})
    assert "marks first" in office.export("moodle", GRADEBOOKS["moodle"][0])[0]


@pytest.mark.parametrize(("per_day", "warns"), [(0, False), (0.1, True)])
def test_canvas_users_are_warned_of_a_second_late_penalty(office, per_day, warns):
    office.write({"course.toml": f"late_penalty_per_day = {per_day}"})
    office.grade({"ana.ipynb": work(1)})
    assert ("charge a second time" in office.export("canvas", CANVAS)[0]) == warns


def test_an_export_sees_what_has_changed_since_the_reports_were_written(office):
    office.grade({"ana.ipynb": work("null"), "bo.ipynb": work("null")})
    (office.out / "feedback/ana" / f"{GRAM}.html").unlink()
    said, upload = office.export("canvas", CANVAS)
    assert "2 written answers await" in said and "Ana" not in upload
    assert b"Awaiting" in zipfile.ZipFile(office.folder / "up_feedback.zip").read("101.html")

    give(office.store, "ana", EXERCISE, 15, assignment=GRAM)
    assert "1 written answer awaits" in office.export("canvas", CANVAS)[0]
    assert office.totals()["ana", "02"] == "15"

    result = office.store.result("bo", GRAM)
    office.store.save(result.model_copy(update={"marks": (), "problem": "As after a killed run."}))
    office.export("canvas", CANVAS)
    assert b"killed run" in zipfile.ZipFile(office.folder / "up_feedback.zip").read("102.html")
