"""Time `ksvm grade` beside `nbgrader autograde` on synthetic classes: python benchmarks/grading.py

nbgrader grades a sample of the same notebooks. Its test cells run the public checks in the
student's kernel, as in an ordinary nbgrader course, and not the whole of `ksvm grade`, as they do
in this one. It also runs the demo cells, which ksvm skips. Exits with 1 if a target is missed.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

from grader.authoring.demo import make_class
from grader.course.folder import BUNDLED

CLASS, MOOC, SAMPLE = 300, 3000, 9
ASSIGNMENTS = ("02_gram_matrices", "05_dual_svm")
KSVM, NBGRADER = (Path(sys.executable).with_name(name) for name in ("ksvm", "nbgrader"))


class Cost(NamedTuple):
    seconds: float
    peak_mebibytes: float


class Figure(NamedTuple):
    label: str
    value: float
    at_least: float = 0
    at_most: float = float("inf")


def run(*command: object, cwd: Path) -> Cost:
    with tempfile.TemporaryFile("w+") as log, ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        peak = watcher.submit(peak_mebibytes, psutil.Process(process.pid))
        if process.wait():
            log.seek(0)
            sys.exit(log.read())
        return Cost(time.perf_counter() - start, peak.result())


def peak_mebibytes(root: psutil.Process) -> float:
    """Of a process and all below it, looked at once a second. Shared pages count once."""
    peak = 0
    while root.is_running():
        with contextlib.suppress(psutil.Error):
            tree = [root, *root.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in tree))
        time.sleep(1)
    return peak / 2**20


def nbgrader_seconds(folder: Path, name: str) -> tuple[float, float]:
    """For one notebook from a cold start, and for each further one."""
    assignment, root = BUNDLED.assignment(name), folder / "nbgrader"
    master = json.loads(assignment.master.read_bytes())
    tests = {task.graded_cell: task.name for task in assignment.tasks.values() if not task.written}
    for cell in master["cells"]:
        if exercise := tests.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
            cell["source"] = f'assert ready("{exercise}")'
    (root / "solutions" / name).mkdir(parents=True)
    (root / "solutions" / name / f"{name}.ipynb").write_text(json.dumps(master))
    shutil.copy(BUNDLED.root / "nbgrader_config.py", root)
    students = sorted((folder / "class").iterdir())[:SAMPLE]
    for student in students:
        shutil.copytree(student, root / "submitted" / student.name)
    run(NBGRADER, "generate_assignment", name, cwd=root)
    autograde = (NBGRADER, "autograde", name, "--force")
    one = min(run(*autograde, "--student", students[0].name, cwd=root).seconds for _ in range(2))
    return one, (run(*autograde, cwd=root).seconds - one) / (SAMPLE - 1)


def against_nbgrader(folder: Path, name: str) -> Iterator[Figure]:
    make_class(folder / "class", [BUNDLED.assignment(name)], CLASS)
    their_first, their_each = nbgrader_seconds(folder, name)
    notebook = min(folder.glob("class/*/*/*.ipynb"))
    one = min(run(KSVM, "grade", notebook, "--out", n, cwd=folder).seconds for n in range(2))
    alone = run(KSVM, "grade", "class", "--out", "alone", "--jobs", 1, cwd=folder)
    both, again = (
        run(KSVM, "grade", "class", "--out", "both", "--jobs", 2, cwd=folder) for _ in range(2)
    )
    yield Figure("nbgrader, seconds for each further notebook", their_each)
    yield Figure(f"{CLASS} on two cores, seconds", both.seconds)
    yield Figure("  times nbgrader's rate", CLASS * their_each / both.seconds, at_least=20)
    yield Figure(f"{CLASS} with --jobs 1, seconds", alone.seconds)
    yield Figure("  times nbgrader's rate", CLASS * their_each / alone.seconds, at_least=10)
    yield Figure("one notebook from cold, seconds", one)
    yield Figure("  share of nbgrader's time", one / their_first, at_most=1 / 3)
    yield Figure("an unchanged class, seconds", again.seconds)
    yield Figure("  share of the first run", again.seconds / both.seconds, at_most=0.1)

    make_class(folder / "mooc", [BUNDLED.assignment(name)], MOOC)
    mooc = run(KSVM, "grade", "mooc", "--out", "large", "--jobs", 2, cwd=folder)
    yield Figure(f"{MOOC} on two cores, seconds", mooc.seconds)
    yield Figure(f"  times {CLASS}", mooc.seconds / both.seconds, at_most=11)
    yield Figure(f"{MOOC}, peak MiB", mooc.peak_mebibytes)
    yield Figure(f"  times {CLASS}", mooc.peak_mebibytes / both.peak_mebibytes, at_most=1.5)
    if chromium := shutil.which("chromium"):
        opening = seconds_to_open(folder / "large" / "report.html", chromium)
        yield Figure(f"{MOOC}, seconds to open report.html", opening)


def seconds_to_open(report: Path, chromium: str) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.screenshot()
        return time.perf_counter() - start


def show(figure: Figure) -> bool:
    met = figure.at_least <= figure.value <= figure.at_most
    limit = figure.at_least or figure.at_most
    verdict = f"   target {limit:<6.3g} {'met' if met else 'MISSED'}" * (limit < float("inf"))
    print(f"{figure.label:46}{figure.value:9.3g}{verdict}", flush=True)
    return met


def main() -> int:
    # Without cached bytecode, every start of nbgrader's kernel would compile its imports again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    met: list[bool] = []
    for name in ASSIGNMENTS:
        print(f"\n{name}, beside nbgrader on the first {SAMPLE} notebooks")
        with tempfile.TemporaryDirectory() as folder:
            met += map(show, against_nbgrader(Path(folder), name))
    ours, theirs = (run(tool, "--help", cwd=BUNDLED.root).seconds for tool in (KSVM, NBGRADER))
    print()
    met.append(show(Figure("ksvm --help, seconds", ours)))
    met.append(show(Figure("  share of nbgrader's time", ours / theirs, at_most=0.1)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
