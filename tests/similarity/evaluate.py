"""Measure the search on synthetic classes: python -m tests.similarity.evaluate [ROW...]

Seeds below 300 were used to tune it. docs/similarity.md reports those from 300 up, and the row
`written`, which was not used either.
"""

import functools
import itertools
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from grader.course.folder import BUNDLED
from grader.similarity.search import PairSearch
from grader.similarity.work import WorkReader
from tests.similarity import disguises, longer, written
from tests.similarity.classes import Climate, Paper, School

MASTER = "the master"
COLUMNS = [way.__name__ for way in disguises.ALL]
SMALL = (5, 6, 7, 8, 9, 10)
ROWS = {
    "varied": (Climate(obvious=0.1, whims=0.3), [300], 1),
    "usual": (Climate(), [300], 1),
    "obvious": (Climate(obvious=0.8), [300], 1),
    "pools": (Climate(personal=False), [300], 1),
    "small": (Climate(), SMALL, 2),
    "longer": (Climate(), [300], 3),
    "longer-small": (Climate(), SMALL, 6),
}
"""The climate, the sizes of the classes, and how many seeds."""
reader_of = functools.cache(WorkReader)


def listed(school, papers):
    search = PairSearch(reader_of(school.assignment))
    for paper in papers:
        search.add(school.result(paper))
    return {frozenset((p.a.label, p.b.label)) for group in search.groups() for p in group.pairs}


def honest_class(school, size, seed):
    rng = random.Random(f"{school.assignment.name} {size} {seed}")
    return [school.honest(f"s{number:04}", rng) for number in range(size)]


def with_copies(school, papers, ways, seed):
    """The class with its last students copying, and how each pair did. Anyone may be copied."""
    rng, papers, pairs = random.Random(seed), list(papers), {}
    for number, way in enumerate(ways):
        source, own = papers[number], papers[-1 - number]
        papers[-1 - number] = way(school, source, own, rng)
        pairs[frozenset((source.student, own.student))] = way.__name__
    return papers, pairs


def master_copy(school, student, rng):
    """Without markers and rubric, and disguised."""
    tasks = school.assignment.tasks.values()
    master = Paper("", {task.name: task.solution.partition("Rubric")[0] for task in tasks})
    return disguises.pasted(school, master, school.honest(student, rng), rng)


def measure(classes, rounds=1):
    """Each of `classes` is a school and its honest papers. Others copy in each of the `rounds`."""
    false, also_false, found, made = [], 0, Counter(), Counter()
    ways, rng = itertools.cycle(disguises.ALL), random.Random(0)
    for school, honest in classes:
        size, innocent = len(honest), listed(school, honest)
        false.append(len(innocent))
        for _ in range(rounds):
            copying = itertools.islice(ways, 1 + size // 21)
            papers, pairs = with_copies(school, rng.sample(honest, size), copying, rng.random())
            papers[size // 2] = master_copy(school, papers[size // 2].student, rng)
            pairs[frozenset((MASTER, papers[size // 2].student))] = "master"
            hits = listed(school, papers)
            made.update(pairs.values())
            found.update(way for pair, way in pairs.items() if pair in hits)
            also_false += len(hits - pairs.keys() - innocent)
    shares = [f"{found[way]}/{made[way]}" for way in (*COLUMNS, "master")]
    return [len(false), sum(false), max(false), also_false, *shares]


def generated_rows(title, own):
    climate, sizes, seeds = ROWS[title]
    course = [own] if title.startswith("longer") else BUNDLED.select()
    schools = [School(assignment, climate) for assignment in course]
    plan = itertools.product(schools, sizes, range(300, 300 + seeds))
    yield title, measure((school, honest_class(school, *rest)) for school, *rest in plan)


def written_rows(own, folder):
    """The class of 300 on each assignment, and then the same students in classes of 30."""
    sections = []
    for assignment in (BUNDLED.assignment("02"), BUNDLED.assignment("03"), own):
        school = School(assignment)
        papers = written.graded(school, written.papers(assignment), folder / assignment.name)
        yield f"written {assignment.name}", measure([(school, papers)], rounds=20)
        sections += [(school, papers[first::10]) for first in range(10)]
    yield "written, classes of 30", measure(sections, rounds=3)


def main(wanted):
    heads = ["classes", "false pairs", "most in one", "more false beside copies"]
    print("", *heads, *COLUMNS, "master", sep=" | ")
    with tempfile.TemporaryDirectory() as folder:
        own = longer.make_course(Path(folder, "course"))
        for row in wanted or ["written", *ROWS]:
            rows = written_rows(own, Path(folder)) if row == "written" else generated_rows(row, own)
            for title, figures in rows:
                print(title, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
