import csv
import random
import shutil

import pytest

from grader.common.errors import UserError
from grader.course.folder import BUNDLED
from grader.records.store import Run, Store
from grader.reports.similar import write_similarity
from grader.similarity.compare import compare
from tests.browser import page as page
from tests.notebooks import blank, write
from tests.similarity import disguises
from tests.similarity.classes import Climate, Paper, School, added_cell
from tests.similarity.evaluate import honest_class
from tests.similarity.test_search import ESSAY

SCRIPT = "<script>document.title = 'ran'</script><img src=x>"


@pytest.fixture(scope="module")
def school():
    return School(BUNDLED.assignment("03"), Climate(chatbot=0))


@pytest.fixture(scope="module")
def papers(school):
    """A source, its disguised copy, and four who worked alone."""
    first, second, *rest = honest_class(school, 6, 1)
    source = Paper("=ada", first.answers | {"gamma_limits": f"{ESSAY} {SCRIPT}"})
    return source, disguises.pasted(school, source, second, random.Random(0)), *rest


def stored(folder, school, papers):
    store = Store(folder)
    store.save_run(Run())
    for paper in papers:
        store.save(school.result(paper))
    return store


def rows(folder):
    with open(folder / "similarity.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("form", ["results", "notebook", "folder", "zip"])
def test_work_from_elsewhere(tmp_path, school, papers, form):
    source, copy, *rest = papers
    twin = Paper("bob", source.answers | {"gamma_limits": "Not the same words at all."})
    notebook = write(school.notebook(source), tmp_path / "web" / "ada.ipynb")
    write(b"{", tmp_path / "web" / "cut.ipynb")
    write(blank("02"), tmp_path / "web" / "other.ipynb")
    against = {
        "results": stored(tmp_path / "last", school, [source, twin]).folder,
        "notebook": notebook,
        "folder": notebook.parent,
        "zip": tmp_path / shutil.make_archive(tmp_path / "web", "zip", notebook.parent),
    }[form]
    findings = compare(stored(tmp_path / "now", school, [copy, *rest]), [against])
    best = findings.groups[0].pairs[0]
    assert len(findings.groups) == 1 and best.a.label == copy.student and "ada" in best.b.label
    assert any("cut.ipynb" in note for note in findings.notes) == (form in ("folder", "zip"))


def test_nothing_to_compare_with_is_refused(tmp_path, school, papers):
    store = stored(tmp_path / "now", school, papers)
    with pytest.raises(UserError, match="holds no answer to 03_rbf_reach"):
        compare(store, [write(blank("02"), tmp_path / "other.ipynb")])
    with pytest.raises(UserError, match="DIR itself"):
        compare(store, [store.folder])


@pytest.mark.slow
def test_the_page_marks_what_is_shared_and_runs_none_of_it(tmp_path, school, papers, page):
    write_similarity(tmp_path, compare(stored(tmp_path, school, papers)))
    [row] = rows(tmp_path)
    assert list(row) == ["assignment", "student_a", "student_b", "evidence"]
    assert {row["student_a"], row["student_b"]} == {"'=ada", papers[1].student}
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "similarity.html").as_uri())
    assert "not proof" in page.inner_text("header") and SCRIPT in page.inner_text("main")
    marked = " ".join(page.locator("pre mark").all_inner_texts())
    assert "My first guess was" in marked and "def " not in marked
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.slow
def test_from_notebooks_to_the_list(tmp_path, ksvm, school, papers):
    source, _, alone, *_ = papers
    added = [added_cell("influence(np.zeros(4))", random.Random(0))]
    for name in ("ann", "bea"):
        write(
            school.notebook(Paper(name, source.answers, added=added)), tmp_path / f"in/{name}.ipynb"
        )
    write(school.notebook(alone), tmp_path / "in/cy.ipynb")
    write(school.assignment.master.read_bytes(), tmp_path / "in/max.ipynb")
    for name in ("nil", "none"):
        write(blank("03"), tmp_path / f"in/{name}.ipynb")
    out = tmp_path / "out"
    ksvm("grade", tmp_path / "in", "--out", out, "--jobs", 1)
    report = (out / "report.html").read_text("utf-8")
    assert "1 group handed in identical" in report and "1 submission holds parts of" in report

    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert "2 groups to look at among 6 submissions" in ksvm("similar", out).stdout
    found = {(row["student_a"], row["student_b"]): row["evidence"] for row in rows(out)}
    assert found.keys() == {("ann", "bea"), ("max", "the master")}
    assert "random id" in found["ann", "bea"] and "markers" in found["max", "the master"]
    assert before == {path: path.read_bytes() for path in before}
    assert "Removed similarity.html and similarity.csv" in ksvm("forget", out, "bea").stdout
    assert not list(out.glob("similarity.*"))
