import io
import zipfile

import pytest

from grader.common.errors import UserError
from grader.course.folder import BUNDLED
from grader.exports.lms import Gradebook, entries_for, feedback_zip
from grader.records.gradebook import grade_of
from grader.records.origin import Origin, Student
from grader.records.results import AutoMark, Result
from grader.records.settings import Config
from tests.downloads import GRAM, MAPS

CANVAS = """\
Student,ID,SIS Login ID,Section,Feature maps (70),Gram matrices (71),Current Score (2026)
,,,,,Manual Posting,
    Points Possible,,,,5.00,20.00,(read only)
"Müller, Zoë",101,zoe,A,4.00,<>,80.00
"Li, Wei",102,wei,"A, ""B""\",,,
"""
MOODLE = """\
Identifier,"Full name",Status,Group,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 101","Zoë Müller",Submitted,"Team A",<>,20.00,-,"Two
lines"
"Participant 102","Wei Li",Submitted,"Team B",,20.00,-,
"""  # noqa: E501
BLACKBOARD = """\
"Last Name","First Name","Username","Total [Total Pts: up to 20 Score] |1","HW [Total Pts: 20 Score] |2"
"Müller","Zoë","101","","<>"
"Li","Wei","102","","Needs Grading"
"""  # noqa: E501
BOOKS = {"canvas": CANVAS, "moodle": MOODLE, "blackboard": BLACKBOARD}


def grade(key="101", fraction=0.625, lms="canvas", name="Zoë Müller", assignment=GRAM, **origin):
    student = Student(id=f"{name}_{key}", name=name, lms=lms, lms_id=key, folder=f"z_{key}_9_")
    student = student if lms else Student(id=key)
    mark = AutoMark(exercise="why", status="partial", fraction=fraction, points=8)
    origin = Origin(student=student, assignment=assignment, file="x.ipynb", **origin)
    return grade_of(Result(origin=origin, marks=(mark,)), Config(), {})


@pytest.fixture
def fill(tmp_path):
    def fill(text, *grades, system="canvas", column=None, out_of=None, encoding="utf-8"):
        path = tmp_path / "gradebook.csv"
        path.write_bytes(text.replace("<>", "").encode(encoding))
        entries = entries_for(grades or [grade(lms=system)], GRAM)
        return Gradebook(system, path, GRAM, column, out_of, BUNDLED.names).fill(entries)

    return fill


SAVED_AS = {
    "as it is": (lambda text: text, "utf-8"),
    "with a mark and CRLF": (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
    "with no last line end": (str.rstrip, "utf-8"),
    "with empty rows": (lambda text: f"\n{text},,,\n\n", "utf-8"),
    "on Windows": (lambda text: text, "cp1252"),
    "with tabs in UTF-16": (lambda text: text.replace(",", "\t"), "utf-16"),
    "in big-endian UTF-16": (lambda text: "\ufeff" + text, "utf-16-be"),
}


@pytest.mark.parametrize("system", BOOKS)
@pytest.mark.parametrize(("change", "encoding"), SAVED_AS.values(), ids=SAVED_AS)
def test_only_the_marks_cell_changes(fill, system, change, encoding):
    text = change(BOOKS[system])
    filled = fill(text, system=system, encoding=encoding)
    assert filled.content == text.replace("<>", "12.5").encode(encoding)


def test_canvas_columns_in_another_order(fill):
    text = "Gram matrices (71),Section,ID,Student\n20,,,Points Possible\n<>,A,101,Zoë\n"
    assert fill(text).content.decode() == text.replace("<>", "12.5")


def test_decimal_commas(fill):
    text = CANVAS.replace(",", ";").replace(".00", ",00")
    assert fill(text).content.decode() == text.replace("<>", "12,5")


def test_a_translated_moodle_worksheet(fill):
    text = (
        "ID,Vollständiger Name,Matrikelnummer,Status,Bewertung,Bestwertung,Zuletzt geändert\n"
        'Teilnehmer/in101,Zoë Müller,555,Abgegeben,<>,"1.001,00",-\n'
    )
    assert fill(text, system="moodle").content.decode() == text.replace("<>", '"625,62"')


def test_an_anonymous_moodle_worksheet(fill):
    text = "Identifier,Status,Grade,Maximum grade\nParticipant 101,Submitted,<>,8\n"
    filled = fill(text, grade(lms="moodle", name="Participant"), system="moodle")
    assert filled.content.decode() == text.replace("<>", "5")


def test_a_moodle_group_is_not_taken_for_the_participant_with_its_id(fill):
    filled = fill(MOODLE, grade("102", lms="moodle", name="Team A"), system="moodle")
    assert filled.content.decode() == MOODLE.replace("<>", "12.5")
    assert list(filled.feedback) == ["Team A_101_assignsubmission_file_/feedback.html"]


def test_a_plain_folders_student_is_found_by_login(fill):
    assert fill(CANVAS, grade("ZOE", lms="")).content.decode() == CANVAS.replace("<>", "12.5")


def test_whoever_has_no_full_mark_stays_empty_and_is_listed(fill):
    filled = fill(CANVAS, grade(fraction=None), grade("999"), grade("102", assignment=MAPS))
    assert filled.content.decode() == CANVAS.replace("<>", "")
    assert filled.lists == {
        "Not filled in": ["Müller, Zoë (101): No mark yet for why."],
        "In the gradebook, but handed in nothing": ["Li, Wei (102)"],
        "Handed in, but matched to no row of the gradebook": ["Zoë Müller_999"],
    }


def test_two_submissions_for_one_row_are_not_guessed_between(fill):
    filled = fill(CANVAS, grade(), grade("zoe", 1.0, lms=""))
    assert filled.count == 0
    assert "Several submissions match" in filled.lists["Not filled in"][0]


@pytest.mark.parametrize(
    ("before", "fraction", "after", "listed"),
    [
        ("EX", 1.0, "EX", "Excused or not assigned, and left so"),
        ("N/A", 1.0, "N/A", "Excused or not assigned, and left so"),
        ("7.00", None, "7.00", "Not filled in"),
        ("7.00", 0.0, "0", "An earlier mark was replaced"),
        ("20.00", 1.0, "20.00", None),
    ],
)
def test_a_cell_that_is_not_empty(fill, before, fraction, after, listed):
    filled = fill(CANVAS.replace("<>", before), grade(fraction=fraction), grade("102", 0.0))
    assert f"4.00,{after},80.00" in filled.content.decode()
    assert list(filled.lists) == ([listed] if listed else [])


def test_lateness_that_cannot_be_measured_is_listed(fill):
    filled = fill(CANVAS, grade(marked_late=True))
    assert "calls this late" in filled.lists["Filled in, but worth a look"][0]


@pytest.mark.parametrize("column", ["feature MAPS", "70", "Feature maps (70)"])
def test_choosing_the_column(fill, column):
    assert "zoe,A,3.12,," in fill(CANVAS, column=column).content.decode()


def test_without_points_possible(fill):
    text = "Student,ID,Section,HW (1)\nZoë,101,A,<>\n"
    assert fill(text).content.decode() == text.replace("<>", "5")
    assert "unscaled" in fill(text).scale
    assert fill(text, out_of=100).content.decode() == text.replace("<>", "62.5")


@pytest.mark.parametrize(
    ("system", "text", "message"),
    [
        ("canvas", "", "no Student and ID"),
        ("canvas", MOODLE, "no Student and ID"),
        ("moodle", CANVAS, "Participant"),
        ("blackboard", MOODLE, "no Username"),
        ("canvas", "PK\x03\x04", "workbook"),
        ("canvas", CANVAS.replace("Gram matrices", "HW"), r"--column with one of: .*HW \(71\)"),
        ("canvas", CANVAS.replace("Feature maps", "Gram matrices"), "--column"),
        ("canvas", "Student,ID,Feature maps (70)\nZoë,101,\n", "--column"),
        ("canvas", CANVAS.replace("20.00", "0.00"), "--out-of"),
        ("canvas", CANVAS.replace("101", "7"), "none of its students"),
        ("canvas", CANVAS.replace("zoe,A", "zoe,A,B"), "row 4 has more cells"),
        ("moodle", MOODLE.replace("20.00", "Pass"), "not marked in points"),
        ("blackboard", BLACKBOARD.replace(": 20 Score", ": 20 Letter"), "not marked in points"),
        ("blackboard", BLACKBOARD.replace(": 20", ": 1,000"), "two ways"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_in_says_why(fill, system, text, message):
    with pytest.raises(UserError, match=message):
        fill(text, system=system)


def test_an_assignment_without_results(fill):
    with pytest.raises(UserError, match=f"no submission for {GRAM}"):
        fill(CANVAS, grade(assignment=MAPS))


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("canvas", "z_101_9_feedback.html"),
        ("moodle", "..Zoë Müller_101_assignsubmission_file_/feedback.html"),
        ("blackboard", "101.html"),
    ],
)
def test_the_feedback_zip(fill, tmp_path, system, name):
    page = tmp_path / "page.html"
    page.write_text("Well done")
    filled = fill(BOOKS[system], grade(lms=system, name="../Zoë_Müller"), system=system)
    archive = zipfile.ZipFile(io.BytesIO(feedback_zip(filled.feedback, lambda origin: page)))
    assert {n: archive.read(n) for n in archive.namelist()} == {name: b"Well done"}
