"""Measure the search on synthetic classes: python -m tests.similarity.evaluate [ROW...]

Seeds below 300 were used to tune it. docs/similarity.md reports those from 300 up.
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
from tests.similarity import disguises, longer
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


def measure(schools, sizes, seeds):
    false, also_false, found, made = [], 0, Counter(), Counter()
    ways = itertools.cycle(disguises.ALL)
    for school, size, seed in itertools.product(schools, sizes, seeds):
        papers = honest_class(school, size, seed)
        false.append(len(listed(school, papers)))
        papers, pairs = with_copies(school, papers, itertools.islice(ways, 1 + size // 21), seed)
        papers[size // 2] = master_copy(school, papers[size // 2].student, random.Random(seed))
        pairs[frozenset((MASTER, papers[size // 2].student))] = "master"
        hits = listed(school, papers)
        made.update(pairs.values())
        found.update(way for pair, way in pairs.items() if pair in hits)
        also_false += len(hits - pairs.keys())
    shares = [f"{found[way]}/{made[way]}" for way in (*COLUMNS, "master")]
    return [len(false), sum(false), max(false), also_false, *shares]


def main(wanted):
    heads = ["classes", "false pairs", "most in one", "false beside copies"]
    print("", *heads, *COLUMNS, "master", sep=" | ")
    for title in wanted or ROWS:
        climate, sizes, seeds = ROWS[title]
        with tempfile.TemporaryDirectory() as folder:
            is_own = title.startswith("longer")
            course = [longer.make_course(Path(folder, "course"))] if is_own else BUNDLED.select()
            schools = [School(assignment, climate) for assignment in course]
            print(title, *measure(schools, sizes, range(300, 300 + seeds)), sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
