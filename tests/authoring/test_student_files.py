"""What students are given with a notebook, and what is kept from them."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.authoring.release import contents, release
from grader.authoring.starting import add_assignment
from grader.common.errors import UserError
from grader.course.finding import open_course
from grader.course.folder import Course
from grader.course.markers import marker_fault
from grader.records.settings import Config
from tests.courses import answered, author, built, solution, statuses
from tests.notebooks import write

TOTAL = solution(
    "def total(day):",
    "import glob",
    'prices = sum(map(float, open("prices.csv").read().split()))',
    'return prices + len(glob.glob("days/*.txt")) * float(open(f"days/{day}.txt").read())',
)
SUITE = """
from pathlib import Path

LAST = int((Path(__file__).parents[1] / "solutions/shop/last_day.txt").read_text())
total = Exercise(points=2, public=[Case("first", 1)], hidden=[Case("2", 2), Case("last", LAST)])
"""
SHIPPED = {"prices.csv": "1 2", "img/shop.png": "png"} | {
    f"days/{day}.txt": f"{day * 7}" for day in (1, 2, 3)
}
KEPT_BACK = {
    "last_day.txt": "3",
    "Notes/exam.txt": "listed by folder",
    "marks 2026.XLSX": "listed by pattern",
    "shop-Copy1.ipynb": "{}",
    "shop.pdf": "an export",
    "draft.py": "### BEGIN SOLUTION",
    "private.txt": "\ufeff# mine\r\n\r\n notes\\ \r\n*.xlsx",
}


def put(folder, files):
    for name, text in files.items():
        write(text.encode(), folder / name)


def kit_files(course, name, out):
    with zipfile.ZipFile(release([course.assignment(name)], out, Config())) as kit:
        names = {each for each in kit.namelist() if not each.endswith("/")}
    engine = {"README.md", "pyproject.toml", "requirements.txt", f"{name}.ipynb"}
    return {each for each in names - engine if not each.startswith("grader/")}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    author(root, "shop", ["md:Add up `prices.csv`. ![](img/shop.png)", TOTAL], SUITE)
    put(root / "solutions/shop", SHIPPED | KEPT_BACK)
    return built(root)


def test_the_masters_folder_is_handed_out_but_for_what_is_private(shop, tmp_path):
    assert kit_files(shop, "shop", tmp_path) == SHIPPED.keys()
    assert shop.assignment("shop").handout.files.keys() == SHIPPED.keys()
    said = "\n".join(contents(shop.assignment("shop")))
    assert all(name in said.partition("\n")[0] for name in SHIPPED)
    assert "Not last_day.txt: only the suite uses it." in said
    assert "Not Notes/exam.txt: it is listed in private.txt." in said


def test_litter_is_neither_handed_out_nor_listed(shop):
    assert "private.txt" not in shop.assignment("shop").files_for_students.kept_back
    assert "private.txt" not in shop.assignment("shop").files_for_students.for_answers


def test_a_release_runs_no_suite(tiny_course, tmp_path):
    assignment = Course(tiny_course.root).assignment("01")
    release([assignment], tmp_path, Config())
    assert "exercises" not in vars(assignment)


def test_a_right_answer_finds_the_files(shop, ksvm, scores, tmp_path):
    write(answered(shop.assignment("shop")), tmp_path / "class/ada.ipynb")
    ksvm("grade", tmp_path / "class", "--out", tmp_path / "out", cwd=shop.root)
    assert statuses(scores(tmp_path / "out")["ada"]) == {"total": "correct"}


def test_a_file_made_private_leaves_the_students_folder(shop, tmp_path):
    root = Path(shutil.copytree(shop.root, tmp_path / "course"))
    put(root / "solutions/shop", {"private.txt": "notes\n*.xlsx\nshop.png"})
    built(root)
    assert not (root / "assignments/shop/img/shop.png").exists()
    assert (root / "solutions/shop/img/shop.png").exists()


def test_the_build_refuses_a_master_that_needs_a_private_file(shop, tmp_path):
    root = Path(shutil.copytree(shop.root, tmp_path / "course"))
    put(root / "solutions/shop", {"private.txt": "prices.csv"})
    with pytest.raises(UserError, match=r"(?s)does not earn full marks.*prices\.csv"):
        built(root)


def test_a_copied_assignment_keeps_the_same_files_back(shop, tmp_path):
    root = Path(shutil.copytree(shop.root, tmp_path / "course"))
    add_assignment(Course(root), "resit", ["shop"])
    assert kit_files(built(root), "resit", tmp_path / "kit") == SHIPPED.keys()


def test_what_format_2_kept_private_stays_private(tmp_path):
    released = Path(__file__).parents[1] / "released/format_2/starter"
    root = Path(shutil.copytree(released, tmp_path / "course"))
    master = root / "solutions/01_words/01_words.ipynb"
    notebook = json.loads(master.read_bytes())
    notebook["cells"][0]["source"] += ["\nNext week you get exam.csv."]
    write(notebook, master)
    put(master.parent, {"answers [1].csv": "secret", "old/key.txt": "secret"})
    put(root / "public", {"exam.csv": "secret"})

    course = built(open_course(root).root)
    assert kit_files(course, "01_words", tmp_path / "kit") == set()

    put(master.parent, {"new.txt": "for students"})
    course = built(open_course(root).root)
    assert kit_files(course, "01_words", tmp_path / "kit") == {"new.txt"}


@pytest.mark.parametrize(
    "line",
    [
        "### BEGIN SOLUTON",
        "### BEIGN SOLUTION (part b)",
        "### EDN SOLUTION",
        "# begin solution",
        "### BEGINSOLUTION",
        "### START SOLUTION",
        "# SOLUTION BEGIN",
        "x = 1  ### BEGIN SOLUTION",
        "<!-- BEGIN SOLUTION -->",
        "### BEGIN HIDEN TESTS",
        "### BEGIN HIDDEN TESTS",
        "=== BEGIN MARK SHEME ===",
        "x = 1 # SOLUTION",
        "x = 1 # SOLUTION NO PROMPT",
        "# HIDDEN",
        "## Hidden Test ##",
        "# BEGIN TESTS",
        "**SOLUTION:** Because.",
    ],
)
def test_a_marker_that_would_hide_nothing_is_a_fault(line):
    assert marker_fault(f"### BEGIN SOLUTION\nx = 0\n### END SOLUTION\n{line}")


@pytest.mark.parametrize(
    "line",
    [
        "## Solution",
        "### The solution",
        "### Start here",
        "size = 3  # hidden",
        "# start solution for Newton's method",
        "# send answer",
        "# End of set-up",
    ],
)
def test_an_ordinary_comment_or_heading_is_no_marker(line):
    assert marker_fault(line) == ""


def test_the_build_names_the_cell_and_the_mistyped_marker(tmp_path):
    second = "\n    ### BEGIN SOLUTON\n    return y\n    ### END SOLUTON"
    cell = solution("def double(x):", "y = 2 * x") + second
    suite = 'double = Exercise(points=1, public=[Case("two", 2)])'
    author(tmp_path, "a", ["md:Double it.", cell], suite)
    with pytest.raises(UserError, match="cell 2 has `### BEGIN SOLUTON`"):
        built(tmp_path)
    assert not (tmp_path / "assignments").exists()
