"""A build skips an assignment only if nothing that it was built from has changed."""

import subprocess
import sys

import pytest

from grader.authoring import build as building
from grader.authoring import build_record
from grader.authoring.build import build, check, outdated
from grader.course.folder import Course
from tests.courses import author, edit, solution

SUITE = """
from pathlib import Path
from suites.shared import NUMBER

FOLDER = Path(__file__).parents[1] / "tables"
texts = [path.read_text() for path in sorted(FOLDER.glob("*"))]
f = Exercise(points=1, public=[Case("a", NUMBER, texts)])
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A built course, in which `b` borrows from `a`, and `c` has nothing to do with either."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(building, "try_out", lambda *args: None)  # test_trial_grading.py has that.
    root = tmp_path.resolve() / "course"
    cells = ["md:A sentence.", solution("def f(n, texts):", "return [n, texts]")]
    author(root, "a", cells, SUITE)
    author(root, "b", cells, "from suites.test_a import f")
    author(root, "c", cells, "f = Exercise(points=1, public=[Case('a', 1, 2)])")
    (root / "suites/shared.py").write_text("NUMBER = 1")
    (root / "tables").mkdir()
    (root / "tables/one").write_text("1")
    build(Course(root), ["c"])
    build(Course(root))
    return root


def test_an_installed_course_is_released_as_it_came(root, monkeypatch):
    """`ksvm build` refuses to edit it, so a release must not ask for a build."""
    edit(root / "handouts/c.json", '"f": 1.0', '"f": 2.0')
    monkeypatch.setattr(Course, "is_installed", True)
    course = Course(root)
    assert outdated(course, course.select()) == []


def rebuilt(root):
    names = []
    build(Course(root), announce=names.append)
    return "".join(names)


@pytest.mark.parametrize(
    ("file", "old", "new", "names"),
    [
        ("solutions/b/b.ipynb", "A sentence", "Another", "b"),
        ("solutions/a/a.ipynb", "[n, texts]", "[texts, n]", "ab"),
        ("suites/test_c.py", "points=1", "points=20", "c"),
        ("suites/shared.py", "1", "20", "abc"),
        ("tables/one", "1", "2", "ab"),
        ("tables/two", None, "2", "ab"),
        ("solutions/c/data.csv", None, "2", "c"),
        ("assignments/c/c.ipynb", "A sentence", "Typed over", "c"),
        ("handouts/c.json", '"f": 1.0', '"f": 2.0', "c"),
    ],
)
def test_only_what_a_change_bears_on_is_built(root, file, old, new, names):
    assert rebuilt(root) == ""
    if old:
        edit(root / file, old, new)
    else:
        (root / file).write_text(new)
    course = Course(root)
    assert outdated(course, course.select())
    assert rebuilt(root) == names
    assert rebuilt(root) == ""
    assert check(Course(root)).stale == []


@pytest.mark.parametrize(
    ("text", "runs_code"),
    [("Other words", False), ("Return it", True), ("See table.csv", True), ("import tool", True)],
)
def test_new_wording_runs_code_only_if_it_has_a_say(root, monkeypatch, text, runs_code):
    (root / "public").mkdir()
    for name in ("table.csv", "tool.py"):
        (root / "public" / name).write_text("")
    rebuilt(root)
    tried = []
    monkeypatch.setattr(building, "try_out", lambda *args: tried.append(args))
    edit(root / "solutions/c/c.ipynb", "A sentence", text)
    assert rebuilt(root) == "c"
    assert bool(tried) == runs_code
    assert text in (root / "assignments/c/c.ipynb").read_text()
    assert check(Course(root)).stale == []


def test_data_is_still_watched_after_new_wording(root):
    edit(root / "solutions/a/a.ipynb", "A sentence", "Another")
    build(Course(root), ["a"])
    (root / "tables/one").write_text("2")
    assert build(Course(root), ["a"]).stale == [root / "handouts/a.json"]


def test_another_engine_library_or_seed_builds_everything(root, monkeypatch):
    monkeypatch.setattr(build_record, "_package_digest", lambda: "another engine")
    assert rebuilt(root) == "abc"
    monkeypatch.setattr(build_record, "libraries", lambda: "another numpy")
    assert rebuilt(root) == "abc"
    (root / "course.toml").write_text("seed = 7")
    assert rebuilt(root) == "abc"


def test_a_master_saved_during_the_build_is_built_again(root, monkeypatch):
    master = root / "solutions/c/c.ipynb"
    edit(master, "A sentence", "Another")
    edit(master, "[n, texts]", "[texts, n]")
    with monkeypatch.context() as patch:
        patch.setattr(building, "try_out", lambda *args: edit(master, "Another", "A third"))
        assert rebuilt(root) == "c"
    assert rebuilt(root) == "c"
    assert "A third" in (root / "assignments/c/c.ipynb").read_text()


def test_check_trusts_no_record_and_has_the_next_build_mend_what_it_finds(root, monkeypatch):
    edit(root / "suites/test_c.py", "1, 2", "1, __import__('os').environ.get('WORD')")
    assert rebuilt(root) == "c"
    monkeypatch.setenv("WORD", "new")
    assert check(Course(root)).stale == [root / "handouts/c.json"]
    assert rebuilt(root) == "c"


def test_a_damaged_record_counts_as_none(root):
    for record in (build_record.cache_folder() / "built").iterdir():
        record.write_text("[")
    assert rebuilt(root) == "abc"


def test_an_unchanged_course_is_built_and_released_without_nbgrader(root):
    code = (
        "import sys; from grader.cli.app import ksvm\n"
        "ksvm(sys.argv[1:], standalone_mode=False)\n"
        "print({'nbgrader', 'nbformat'} & sys.modules.keys())"
    )

    def heavy_imports(*arguments):
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.check_output(command, cwd=root, text=True).splitlines()[-1]

    heavy_imports("build")
    assert heavy_imports("build") == heavy_imports("release", "--out", "kit") == "set()"
