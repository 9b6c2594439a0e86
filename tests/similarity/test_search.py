import dataclasses
import math
import random

import pytest

from grader.course.folder import BUNDLED
from grader.records.results import OwnCell
from grader.similarity.chance import bits_by_chance, bits_needed, looks_random
from grader.similarity.code import step_runs, structure_runs
from grader.similarity.plain_copies import PlainCopies, signs_of_master
from grader.similarity.prose import hashes
from grader.similarity.reasons import reasons
from grader.similarity.search import PairSearch
from tests.similarity import disguises
from tests.similarity.classes import PHRASES, Climate, Paper, School, added_cell
from tests.similarity.evaluate import MASTER, honest_class, listed, master_copy, reader_of

ESSAY = (
    "My first guess was that the long way only needs a bigger computer, until I counted monomials "
    "on the bus home and ran out of paper. Nobody could store them all, whereas the shortcut "
    "multiplies one short list by another and raises whatever comes out. It suits any learner "
    "which never peeks at single coordinates, and both roads end at exactly one number."
)


@pytest.fixture(scope="module")
def school():
    return School(BUNDLED.assignment("01"), Climate(obvious=0.8, chatbot=0))


@pytest.fixture(scope="module")
def honest(school):
    return honest_class(school, 30, 1)


def obvious(school, student, **instead):
    answers = {t.name: t.solution for t in school.assignment.tasks.values() if not t.written}
    return Paper(student, answers | instead)


def pairs_of(school, results):
    search = PairSearch(reader_of(school.assignment))
    for result in results:
        search.add(result)
    return [pair for group in search.groups() for pair in group.pairs]


def identical(results):
    copies = PlainCopies()
    for result in results:
        copies.add(result)
    return [[origin.student.id for origin in group] for group in copies.identical()]


def test_names_comments_layout_and_padding_leave_the_structure():
    plain = "def f(X, g):\n    return np.exp(-g * (X @ X.T) + 1)"
    hidden = (
        'def f(A,b):\n  """Mine."""\n  idle = 3\n  dots = A@A.T # dots\n\n  print("hi")\n'
        "  out = np.exp(1.0 + dots * -b)\n  return (out)"
    )
    first, second, other = (
        hashes(structure_runs(code, {"np"})) for code in (plain, hidden, plain.replace("+", "-"))
    )
    assert first == second != other


def test_steps_survive_names_comments_and_layout_but_not_another_order():
    plain = "def f(X, g):\n    dots = X @ X.T\n    return np.exp(g * dots)"
    hidden = 'def f(A,b):\n  """Mine."""\n  t=A@A.T # dots\n\n  return (np.exp(b*t))'
    joined = "def f(X, g):\n    return np.exp(g * (X @ X.T))"
    codes = plain, hidden, joined, plain.replace("g * dots", "dots * g")
    first, second, *others = (hashes(step_runs(code, {"np"})) for code in codes)
    assert first == second and first not in others


def test_a_class_whose_ordinary_pairs_are_close_needs_more_evidence():
    def ordinary(bits_a_halving):
        return [bits_a_halving * math.log2(1000 / rank) for rank in range(1, 1000)]

    assert bits_by_chance(300, ordinary(1)) < bits_needed(300) < bits_by_chance(300, ordinary(2.5))
    assert bits_by_chance(300, [*ordinary(1), *[90] * 100]) == bits_by_chance(300, ordinary(1))


@pytest.mark.parametrize("code", ["def f(x:\n  x +", "x" + "+x" * 5000, "\0", "%time f(x)\nf(y)"])
def test_code_that_python_refuses_is_still_read(code):
    assert structure_runs(code, set())


def test_an_honest_class_has_nobody_listed(school, honest):
    assert listed(school, honest) == set()


@pytest.mark.parametrize("way", [disguises.renamed, disguises.reworked, disguises.pasted])
def test_a_disguised_copy_is_listed_and_nobody_else(school, honest, way):
    source = Paper("ada", honest[0].answers | {"why_kernels": ESSAY})
    copy = way(school, source, honest[1], random.Random(0))
    assert listed(school, [source, copy, *honest[2:]]) == {frozenset(("ada", copy.student))}


def test_a_ring_does_not_pass_for_common_practice(school, honest):
    rng = random.Random(0)
    source = Paper("ada", honest[0].answers | {"why_kernels": ESSAY}, added=[])
    source.added.append(added_cell("trial = lift_1d(np.arange(7))[::2]", rng))
    ring = [source, *(disguises.reworked(school, source, own, rng) for own in honest[1:5])]
    assert set().union(*listed(school, [*ring, *honest[5:]])) == {p.student for p in ring}


@pytest.mark.parametrize("size", [3, 30])
def test_obvious_answers_and_blanks_accuse_nobody(size):
    school = School(BUNDLED.assignment("03"))
    papers = [obvious(school, f"s{n}") for n in range(size)] + [Paper("x", {}), Paper("y", {})]
    assert listed(school, papers) == set()


def test_a_snippet_and_a_quotation_from_a_lecture_are_not_enough(school, honest):
    rng, papers = random.Random(0), honest[:8]
    for n in (0, 1):
        said = {"why_kernels": f"{papers[n].answers['why_kernels']} {PHRASES['quotations'][1]}"}
        added = [added_cell(PHRASES["snippets"][3], rng)]
        papers[n] = dataclasses.replace(papers[n], answers=papers[n].answers | said, added=added)
    assert listed(school, papers) == set()


def test_the_id_of_an_added_cell_gives_a_copied_file_away(school, honest):
    cell = added_cell("lift_1d(np.ones(3))", random.Random(5))
    papers = [dataclasses.replace(p, added=[cell]) for p in honest[:2]] + honest[2:]
    [pair] = pairs_of(school, map(school.result, papers))
    assert "the same random id" in reasons(pair)[0] and "nobody else" in reasons(pair)[0]


def test_the_id_of_a_changed_cell_of_an_older_handout_does_not(school, honest):
    demo = max(school.assignment.handout.demos, key=len)
    cell = OwnCell(is_code=True, source=f"{demo}\nprint(1)", id="5f3a9c1e")
    papers = [dataclasses.replace(p, added=[cell]) for p in honest[:2]] + honest[2:]
    assert listed(school, papers) == set()


def test_only_random_ids_count():
    assert all(map(looks_random, ["5f3a9c1e", "kQ3v_Zx81LpA"[:12]]))
    assert not any(map(looks_random, ["", "cell-12", "00000012", "added-answer"]))


def test_partners_are_not_listed_but_their_copier_is(school, honest):
    a, b, c = (school.result(obvious(school, s, why_kernels=ESSAY)) for s in "abc")
    a = a.model_copy(update={"origin": a.origin.model_copy(update={"partners": ("b",)})})
    rest = [school.result(paper) for paper in honest]
    assert not identical([a, b, *rest]) and not pairs_of(school, [a, b, *rest])
    found = {(pair.a.label, pair.b.label) for pair in pairs_of(school, [a, b, c, *rest])}
    assert found == {("a", "c"), ("b", "c")}


def test_results_that_kept_only_the_answers_are_compared(school, honest):
    source = Paper("ada", honest[0].answers | {"why_kernels": ESSAY})
    papers = [source, disguises.pasted(school, source, honest[1], random.Random(0)), *honest[2:]]
    [pair] = pairs_of(school, (school.result(p).model_copy(update={"cells": ()}) for p in papers))
    assert any("structure" in reason for reason in reasons(pair))


def test_the_master_is_known_without_its_markers(school, honest):
    copy = master_copy(school, "ada", random.Random(0))
    assert listed(school, [copy, *honest]) == {frozenset(("ada", MASTER))}


def test_the_class_report_s_search_needs_more_than_obvious_code(school, honest):
    results = [school.result(obvious(school, f"o{n}")) for n in range(12)]
    results += [school.result(Paper(s, {})) for s in "xy"] + list(map(school.result, honest))
    assert identical(results) == [] and not any(map(signs_of_master, results))
    results += [school.result(obvious(school, s, why_kernels=ESSAY)) for s in "abc"]
    assert identical(results) == [["a", "b", "c"]]
