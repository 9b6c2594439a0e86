"""What the commands tell someone who is following the manual."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli.authoring import build
from grader.course.folder import Course
from tests import tiny
from tests.courses import author, built, copy_of, edit, solution
from tests.notebooks import write


def test_the_help_cuts_no_command_short(ksvm):
    assert "..." not in ksvm("--help").stdout.partition("Commands:")[2]


def test_a_learner_is_given_their_mark_and_their_page(ksvm, tiny_course, tmp_path):
    root = copy_of(tiny_course.root, tmp_path / "course")
    own = write(tiny.solved("02", center=None), root / "assignments/02_vectors/02_vectors.ipynb")
    said = ksvm("grade", own, "--out", "results", cwd=root).stdout
    *_, mark, page = said.splitlines()
    assert mark == "02_vectors: 5 of 8 points so far."
    assert "unit_rows" in Path(page.removeprefix("Feedback: ")).read_text("utf-8")
    assert "bundled" not in said and "!" not in said
    unconfined = {"KSVM_SANDBOX": "unconfined"}
    assert "network" in ksvm("grade", own, "--out", "other", cwd=root, env=unconfined).stdout


def test_grading_outside_any_course_says_which_one_it_used(ksvm, tmp_path):
    write(tiny.solved("02"), tmp_path / "ada.ipynb")
    said = ksvm("grade", "ada.ipynb", "--out", "out", "--jobs", 1, cwd=tmp_path).stdout
    assert "none of this course's exercises" in said
    assert "The course is the bundled one" in said
    assert "report.html" in said


def test_canvas_is_warned_of_a_late_penalty_only_if_one_is_set(ksvm, tiny_course, tmp_path):
    write(tiny.blank("02"), tmp_path / "class/ada.ipynb")
    book, out = tmp_path / "book.csv", tmp_path / "out"
    book.write_text("Student,ID,SIS Login ID,Work (1)\nPoints Possible,,,8\nAda,7,ada,\n")
    ksvm("grade", tmp_path / "class", "--out", out, "--jobs", 1, cwd=tiny_course.root)
    said = ksvm("export", "canvas", out, "--gradebook", book, "--out", tmp_path / "up.csv").stdout
    assert "Filled in 1 of 1 rows" in said
    assert "late" not in said.partition("Feedback:")[2].partition("\n")[2]

    (settings := tmp_path / "late.toml").write_text("late_penalty_per_day = 0.1")
    ksvm("grade", tmp_path / "class", "--out", out, "--config", settings, cwd=tiny_course.root)
    said = ksvm("export", "canvas", out, "--gradebook", book, "--out", tmp_path / "up.csv").stdout
    assert "Settings changed at the latest grading" in said and "late policy" in said


@pytest.mark.slow
def test_solutions_come_in_order_until_a_master_fails(ksvm, tmp_path):
    suite = "f = Exercise(points=1, public=[Case('a', 1)])"
    for name, demo in {"a": "print(6 * 7)", "b": "print(7 * 8)", "c": "print(1 / 0)"}.items():
        author(tmp_path, name, [solution("def f(n):", "return n + 1"), demo], suite)
    built(tmp_path)
    done = ksvm("solutions", "--out", "worked", cwd=tmp_path, code=2)
    assert done.stdout.split() == ["Wrote", "worked/a.html", "Wrote", "worked/b.html"]
    assert "56" in (tmp_path / "worked/b.html").read_text("utf-8")
    assert "c.ipynb fails: ZeroDivisionError" in done.stderr


def test_a_build_says_if_it_has_only_the_installed_course(tiny_course, monkeypatch):
    monkeypatch.chdir(tiny_course.root)
    assert CliRunner().invoke(build).stderr == ""
    monkeypatch.setattr(Course, "is_installed", True)
    assert "This folder is in no course" in CliRunner().invoke(build).stderr


def test_a_release_names_the_assignment_that_has_changed(ksvm, tiny_course, tmp_path):
    root = copy_of(tiny_course.root, tmp_path / "course")
    edit(root / "solutions/01_words/01_words.ipynb", "Counting words", "Words")
    said = ksvm("release", "01", "--out", "kit", cwd=root, code=2).stderr
    assert "01_words has changed since it was built" in said
