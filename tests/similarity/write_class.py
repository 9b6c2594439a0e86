"""For the benchmark: python -m tests.similarity.write_class FOLDER ASSIGNMENT SIZE...

Writes FOLDER/SIZE, the results of a synthetic class in which one in twenty copied, for each size,
and FOLDER/notebooks with the first of their notebooks.
"""

import itertools
import json
import sys
from pathlib import Path

from grader.course.folder import BUNDLED
from grader.records.store import Run, Store
from tests.similarity import disguises
from tests.similarity.classes import School
from tests.similarity.evaluate import honest_class, with_copies

NOTEBOOKS = 40


def main(folder, assignment, *sizes):
    school = School(BUNDLED.assignment(assignment))
    honest = honest_class(school, max(map(int, sizes)), 0)
    for size in map(int, sizes):
        store = Store(Path(folder, str(size)))
        store.save_run(Run())
        ways = itertools.islice(itertools.cycle(disguises.ALL), size // 20)
        for paper in with_copies(school, honest[:size], ways, 0)[0]:
            store.save(school.result(paper))
    Path(folder, "notebooks").mkdir()
    for paper in honest[:NOTEBOOKS]:
        path = Path(folder, "notebooks", f"{paper.student}.ipynb")
        path.write_text(json.dumps(school.notebook(paper)), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
