"""The real nbgrader commands, on a copy of the course."""

import csv
import json
import os
import shutil
import subprocess
import sys

import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from grader.course.folder import BUNDLED
from tests.notebooks import blank, position, solved, write

NAME = "03_rbf_reach"
WARNING = """
def rbf_reach(gamma):
    import warnings
    warnings.warn("careful")
    print("noise", file=sys.stderr)
    return gamma**-0.5
"""
ALMOST = "def gamma_from_sigma(sigma): return 1 / (2 * sigma**2) if sigma > 1 else 0.0"

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("nbgrader")]


def nbgrader(root, *args, code=0):
    home = {"JUPYTER_RUNTIME_DIR": str(root / "runtime"), "IPYTHONDIR": str(root / "ipython")}
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *args],
        cwd=root,
        env=os.environ | home,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def hand_in(root, student, notebook, demos=False):
    """Demos earn nothing and are most of nbgrader's time, so only one submission keeps them."""
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if demos or cell["cell_type"] != "code" or "nbgrader" in cell["metadata"]
    ]
    return write(notebook, root / "submitted" / student / NAME / f"{NAME}.ipynb")


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def auto_scores(root):
    with gradebook(root) as book:
        return {
            notebook.student.id: {
                grade.name.removesuffix("_check"): grade.auto_score for grade in notebook.grades
            }
            for notebook in book.notebook_submissions(NAME, NAME)
        }


def as_numbers(table):
    return {
        student: {name: float(row["score"]) if row["score"] else None for name, row in rows.items()}
        for student, rows in table.items()
    }


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    for folder in ("solutions", "assignments"):
        shutil.copytree(BUNDLED.root / folder / NAME, root / folder / NAME)
    shutil.copy(BUNDLED.root / "nbgrader_config.py", root)
    nbgrader(root, "generate_assignment", NAME)
    return root


@pytest.fixture
def root(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "course")


def test_generate_assignment_writes_what_ksvm_build_does(generated):
    theirs = generated / "assignments" / NAME / f"{NAME}.ipynb"
    ours = BUNDLED.assignment(NAME).student_notebook
    assert json.loads(theirs.read_bytes()) == json.loads(ours.read_bytes())


def test_validate_tells_right_from_wrong(root):
    right = hand_in(root, "right", solved(NAME))
    wrong = hand_in(root, "wrong", solved(NAME, rbf_reach="def rbf_reach(gamma): return gamma"))
    said = nbgrader(root, "validate", right, wrong)
    assert said.count("passes all the tests") == 1
    assert "VALIDATION FAILED ON 1 CELL" in said


def test_autograde_gives_the_marks_of_ksvm_grade(root, ksvm, scores):
    (root / "course.toml").write_text('seed = "another"')
    partly = solved(NAME, gamma_from_sigma=ALMOST, gamma_scale="def gamma_scale(X): return 1 / 0")
    del partly["cells"][position(partly, "rbf_reach_check")]
    hand_in(root, "right", solved(NAME), demos=True)
    hand_in(root, "partly", partly)
    hand_in(root, "blank", blank(NAME))
    hand_in(root, "warning", solved(NAME, rbf_reach=WARNING))
    nbgrader(root, "autograde", NAME)
    ksvm("grade", "submitted", "--out", "out", cwd=root)
    ours = scores(root / "out")
    assert auto_scores(root) == as_numbers(ours)
    assert ours["partly"]["gamma_from_sigma"]["status"] == "partial"
    assert ours["warning"]["rbf_reach"]["status"] == "correct"

    nbgrader(root, "generate_feedback", NAME, "--student", "partly")
    page = (root / "feedback" / "partly" / NAME / f"{NAME}.html").read_text(encoding="utf-8")
    assert "ZeroDivisionError" in page
    nbgrader(root, "export")
    with open(root / "grades.csv", newline="") as file:
        totals = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    expected = {s: sum(filter(None, marks.values())) for s, marks in as_numbers(ours).items()}
    assert totals == pytest.approx(expected)


def test_a_fault_fails_the_submission_and_is_not_a_zero(root):
    (root / "course.toml").write_text("sead = 1")
    hand_in(root, "right", solved(NAME))
    nbgrader(root, "autograde", NAME, code=1)
    assert set(auto_scores(root)["right"].values()) == {None}
    assert "unknown key sead" in (root / "ksvm-faults.log").read_text()


def test_export_feeds_formgrader_and_keeps_its_marks(root, ksvm, scores):
    (root / "course.toml").write_text(
        f"late_penalty_per_day = 0.5\n[assignments.{NAME}]\n"
        'due = 2026-03-01T12:00:00Z\npoints = { rbf_reach = 6 }\ndrop = ["influence"]'
    )
    bare = solved(NAME, gamma_from_sigma=ALMOST)
    for cell in bare["cells"]:
        cell["metadata"] = {}
    own = hand_in(root, "late", solved(NAME))
    own.with_name("timestamp.txt").write_text("2026-03-01 13:00:00.000000 UTC")
    before = own.read_bytes()
    write(bare, root / "lms" / "Zoë Müller_7_assignsubmission_file" / "hw.ipynb")
    write(b"", root / "lms" / "Li_8_assignsubmission_file" / "hw.ipynb")

    def grade_and_export(*folders):
        for folder in folders:
            ksvm("grade", folder, "--out", "out", cwd=root)
        return ksvm("export", "nbgrader", root / "out", "--course", root).stdout

    assert "Li_8 03_rbf_reach" in grade_and_export("submitted", "lms")
    expected = as_numbers(scores(root / "out"))
    assert expected.pop("Li_8") == {"": None}
    assert auto_scores(root) == {s: marks | {"influence": 0} for s, marks in expected.items()}
    assert own.read_bytes() == before

    formgrader = NbGraderAPI(CourseDirectory(root=str(root)))
    assert formgrader.get_autograded_students(NAME) == {"late", "Zoë Müller_7"}
    listed = formgrader.get_notebook_submissions(NAME, NAME)
    assert [(s["needs_manual_grade"], s["max_score"]) for s in listed] == [(True, 18)] * 2
    nbgrader(root, "generate_feedback", NAME)
    page = root / "feedback" / "Zoë Müller_7" / NAME / f"{NAME}.html"
    assert "A synthetic written answer." in page.read_text(encoding="utf-8")

    with gradebook(root) as book:
        assert book.find_submission_notebook(NAME, NAME, "late").late_submission_penalty == 9
        comment = book.find_comment("gamma_from_sigma", NAME, NAME, "Zoë Müller_7")
        assert "expected " in comment.auto_comment
        written = book.find_grade("gamma_limits", NAME, NAME, "late")
        written.manual_score, written.needs_manual_grade = 3, False
        book.db.commit()
    write(solved(NAME, gamma_limits="Second thoughts."), own)
    assert "late 03_rbf_reach gamma_limits" in grade_and_export("submitted")
    with gradebook(root) as book:
        written = book.find_grade("gamma_limits", NAME, NAME, "late")
        assert (written.score, written.needs_manual_grade) == (3, True)

    (root / "gradebook.db").unlink()
    refused = ksvm("export", "nbgrader", root / "out", "--course", root, code=2)
    assert f"nbgrader generate_assignment {NAME}" in refused.stderr
    assert not (root / "gradebook.db").exists()


def test_a_comma_in_a_name_does_not_shift_nbgraders_export(root, ksvm):
    (root / "roster.csv").write_text('id,name\nzoe,"Müller, Zoë"\nal,Al\n', encoding="utf-8")
    (root / "course.toml").write_text(
        f'roster = "roster.csv"\n[assignments.{NAME}]\ndrop = ["gamma_limits"]'
    )
    with gradebook(root) as book:  # As 5cc102e stored a name.
        book.update_or_create_student("al", last_name='Bo, Al "Jr.", III')
    for student in ("zoe", "al"):
        hand_in(root, student, solved(NAME))
    ksvm("grade", "submitted", "--out", "out", "--jobs", 1, cwd=root)
    said = ksvm("export", "nbgrader", "out", "--course", ".", cwd=root).stdout
    assert said.endswith(f" into {root.resolve()}\n")
    nbgrader(root, "export")
    with open(root / "grades.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = [(row["last_name"], row["first_name"]) for row in rows]
    assert names == [("Bo", "Al Jr. III"), ("Müller", "Zoë")]
    assert all(float(row["score"]) == float(row["max_score"]) > 0 for row in rows)
