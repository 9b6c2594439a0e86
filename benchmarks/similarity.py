"""Time `ksvm similar` beside `ksvm grade` on a synthetic class: python benchmarks/similarity.py

Times are CPU seconds. Grading is timed on a sample, without its start-up, and scaled to the class.
Exits with 1 if a target is missed.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from grader.records.store import Store
from grader.reports.similar import write_similarity
from grader.similarity.compare import compare

CLASS, MOOC, ASSIGNMENT = 300, 3000, "01_feature_maps"
MOST_GROWTH = 13


def comparing(folder: Path) -> float:
    """In this process, as start-up would flatter the growth."""
    start = time.process_time()
    write_similarity(folder, compare(Store(folder)))
    return time.process_time() - start


def grading(notebooks: Path, out: Path) -> float:
    """Of the command and all the processes below it, looked at twice a second."""
    command = [sys.executable, "-m", "grader", "grade", str(notebooks), f"--out={out}", "--jobs=1"]
    process, most = psutil.Popen(command, stdout=subprocess.DEVNULL), 0.0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            most = max(most, sum(sum(member.cpu_times()[:4]) for member in tree))
        time.sleep(0.5)
    if process.returncode:
        sys.exit("Grading failed.")
    return most


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, root = Path(name), Path(__file__).parents[1]
        writer = ["-m", "tests.similarity.write_class", name, ASSIGNMENT, str(CLASS), str(MOOC)]
        subprocess.run([sys.executable, *writer], check=True, cwd=root)
        small, large = (comparing(folder / str(size)) for size in (CLASS, MOOC))
        print(f"Comparing {CLASS:,}: {small:.1f} s. Comparing {MOOC:,}: {large:.1f} s.", flush=True)
        sample = sorted((folder / "notebooks").iterdir())
        extra = grading(folder / "notebooks", folder / "all") - grading(sample[0], folder / "one")
    graded = extra / (len(sample) - 1) * MOOC
    print(f"Grading {MOOC:,}, scaled from {len(sample)}: {graded:.0f} s.")
    print(f"Comparing / grading: {large / graded:.2f} (under 1)")
    print(f"Ten times the class: {large / small:.1f} times the cost (at most {MOST_GROWTH})")
    sys.exit(large >= graded or large / small > MOST_GROWTH)


if __name__ == "__main__":
    main()
