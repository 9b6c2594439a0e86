"""Measure the search on synthetic classes: python -m tests.similarity.evaluate [FIRST_SEED [SEEDS]]

Seeds below 100 were used to tune it. docs/similarity.md reports the default ones.
"""

import functools
import itertools
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from grader.course.folder import BUNDLED
from grader.similarity.search import Search
from grader.similarity.work import WorkReader
from tests.similarity import disguises, longer
from tests.similarity.classes import Climate, Paper, School

MASTER = "the master"
reader_of = functools.cache(WorkReader)


def listed(school, papers):
    search = Search(reader_of(school.assignment))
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
    shares = [f"{100 * found[way] / made[way]:.0f}%" for way in (*COLUMNS, "master")]
    return [len(false), sum(false), max(false), also_false, made.total(), *shares]


COLUMNS = [way.__name__ for way in disguises.ALL]


def main(first=100, count=3):
    seeds, small = range(first, first + count), (5, 6, 7, 8, 9, 10)
    with tempfile.TemporaryDirectory() as folder:
        own = [longer.make_course(Path(folder, "course"))]
        rows = [
            ("Many styles, 300", BUNDLED.select(), Climate(), [300], seeds),
            ("Most obvious, 300", BUNDLED.select(), Climate(obvious=0.8), [300], seeds),
            ("Pools only, 300", BUNDLED.select(), Climate(personal=False), [300], seeds),
            ("Many styles, 40", BUNDLED.select(), Climate(), [40], range(first, first + 3 * count)),
            ("Many styles, 5 to 10", BUNDLED.select(), Climate(), small, seeds),
            ("Longer, 300", own, Climate(), [300], range(first, first + 3 * count)),
            ("Longer, 5 to 10", own, Climate(), small, range(first, first + 5 * count)),
        ]
        heads = ["classes", "false pairs", "most in one", "false beside copies", "copies"]
        print("", *heads, *COLUMNS, "master", sep=" | ")
        for title, assignments, climate, sizes, chosen in rows:
            schools = [School(assignment, climate) for assignment in assignments]
            print(title, *measure(schools, sizes, chosen), sep=" | ", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
