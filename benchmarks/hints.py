"""Write out the feedback on wrong answers, to be read by someone who has not seen the search.

    python benchmarks/hints.py ANSWERS OUT.json [--course FOLDER] [--only grading|check]

ANSWERS is a folder of files in the form of tests/answers. Each wrong answer is put into an
otherwise solved notebook, and gets the feedback of grading and that of the notebook's check.
Also prints how many were given a cause, and the CPU time of the check.
"""

import argparse
import contextlib
import io
import json
import os
import statistics
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import traitlets.config
from IPython.core.interactiveshell import InteractiveShell

from grader.sandbox.launcher import ONE_THREAD

os.environ.update(ONE_THREAD, MPLBACKEND="Agg")

from grader.authoring.audit.answers import Answer, parse_answers
from grader.check.display import Output
from grader.check.kernel import Kernel
from grader.check.local import verdict_here
from grader.common.verdict import Verdict
from grader.course.assignment import Assignment, filled_in
from grader.course.folder import BUNDLED, Course
from grader.grading.student import StudentWork
from grader.notebook.reading import read_notebook
from grader.records.settings import Config
from grader.sandbox.launcher import Launcher

IN_MEMORY = traitlets.config.Config({"HistoryManager": {"enabled": False}})


def wrong_answers(course: Course, folder: Path) -> Iterator[tuple[Assignment, Answer]]:
    for path in sorted(folder.glob("*.py")):
        answers = parse_answers(path.read_text(encoding="utf-8"))
        yield from ((course.assignment(path.stem), a) for a in answers if not a.right)


def parts_of(assignment: Assignment, answer: Answer) -> list[str]:
    """List the exercises that judge an answer, its own first. A class has several."""
    name_of = assignment.handout.answer_of
    parts = (name for name in assignment.exercises if name_of(name) == name_of(answer.exercise))
    return sorted(parts, key=lambda name: name != answer.exercise)


def cells_with(assignment: Assignment, answer: Answer) -> dict[str, str]:
    cells = {task.name: task.solution for task in assignment.tasks.values() if not task.written}
    return cells | dict.fromkeys(parts_of(assignment, answer), answer.source)


def first_failure(verdicts: Iterable[Verdict]) -> Verdict:
    for verdict in verdicts:
        if not verdict.passed:
            break
    return verdict


def graded(assignment: Assignment, answer: Answer, launcher: Launcher) -> Verdict:
    filled = filled_in(assignment, cells_with(assignment, answer))
    notebook = read_notebook(json.dumps(filled).encode())
    with contextlib.closing(StudentWork(notebook, assignment, Config(), launcher)) as work:
        return first_failure(map(work.verdict, parts_of(assignment, answer)))


def checked(assignment: Assignment, answer: Answer) -> tuple[Verdict, float]:
    """Run the notebook's check in an IPython shell, and return its verdict and CPU seconds."""
    shell = InteractiveShell.instance(config=IN_MEMORY)
    shell.reset()
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in [*assignment.setup, *cells_with(assignment, answer).values()]:
            shell.run_cell(cell, store_history=True)
        start, kernel = time.process_time(), Kernel(shell.user_ns)
        verdict = first_failure(
            verdict_here(assignment.handout, name, kernel, Output())[0]
            for name in parts_of(assignment, answer)
        )
    return verdict, time.process_time() - start


def entry(verdict: Verdict) -> dict[str, Any]:
    fields = ("passed", "diagnosis", "hint", "one_slip", "search_fault")
    return {"feedback": verdict.as_text(), **{name: getattr(verdict, name) for name in fields}}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("answers", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--course", type=lambda folder: Course(Path(folder)), default=BUNDLED)
    parser.add_argument("--only", choices=["grading", "check"])
    options = parser.parse_args()
    rows = []
    with Launcher() as launcher:
        for assignment, answer in wrong_answers(options.course, options.answers):
            row: dict[str, Any] = {"assignment": assignment.name, **vars(answer)}
            if options.only != "check":
                row["grading"] = entry(graded(assignment, answer, launcher))
            if options.only != "grading":
                verdict, row["seconds"] = checked(assignment, answer)
                row["check"] = entry(verdict)
            rows.append(row)
    options.out.write_text(json.dumps(rows, indent=1), encoding="utf-8")
    for where in [options.only] if options.only else ["grading", "check"]:
        failed = [row[where] for row in rows if not row[where]["passed"]]
        caused = sum(bool(verdict["diagnosis"]) for verdict in failed)
        print(f"{where}: {len(failed)} of {len(rows)} fail, and {caused} are given a cause")
    if times := [row["seconds"] for row in rows if "seconds" in row]:
        print(f"The check: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


if __name__ == "__main__":
    main()
