"""The public checks, run on the functions in a student's own notebook."""

import atexit
import difflib
import functools
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

from grader.check.display import Output
from grader.check.explain import explain
from grader.check.forbidden import broken_rule
from grader.check.handout import STAMP, Handout, handouts, squeezed
from grader.check.kernel import Kernel
from grader.check.output_cap import capped_output
from grader.check.pass_record import pass_record
from grader.check.quiz import Quiz, prerequisites
from grader.check.tidy import tidied_requests
from grader.check.verdict import assess
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.common.verdict import Verdict
from grader.notebook.program import Program
from grader.notebook.reading import PASS_RECORD
from grader.sandbox.in_process import InProcessRunner
from grader.sandbox.runner import Runner

_TRIPPED = "It works only once the result of"
_overran: dict[str, tuple[list[Any], Verdict]] = {}
"""By exercise: the notebook's functions when it last ran out of time. No demo waits again."""


@functools.cache
def public_quiz(handout: Handout, name: str) -> Quiz:
    _make_importable(handout)
    return Quiz.thaw(name, handout.quizzes[name])


def public_verdict(
    handout: Handout,
    name: str,
    runner: Runner,
    code: Program | dict[str, Any] | None = None,
    output: Output | None = None,
) -> Verdict:
    """Judge an answer on its public cases. Given `code`, look for the cause of a fault too.

    `output` shows the verdict while that search goes on.
    """
    quiz = public_quiz(handout, name)
    has_rules = quiz.forbidden_names
    if has_rules and code is not None and (ruled_out := broken_rule(quiz, _program(code, handout))):
        return ruled_out
    outcomes = runner.run(quiz.request)
    verdict = assess(quiz, outcomes)
    if verdict.passed:
        return verdict
    needs = prerequisites(
        name, {other: frozen["needs"] for other, frozen in handout.quizzes.items()}
    )
    reads = {quiz.answer, *outcomes[0].reads}
    if quiz.is_variable and code is not None and verdict.status != "missing":
        reads |= _program(code, handout).reached_from(quiz.answer)
    used = {need: public_quiz(handout, need) for need in needs if handout.answer_of(need) in reads}
    if broken := [need for need in used if not public_verdict(handout, need, runner).passed]:
        # One that relies on another broken one may have no bug of its own.
        causes = " and ".join(n for n in broken if not set(used[n].needs) & set(broken))
        hint = f"Mend {causes} first: this answer relies on code that does not pass yet."
        return replace(verdict, hint=hint, diagnosis="")
    used = {name: its for name, its in used.items() if not its.use and its.answer == name}
    if used and verdict.status != "timeout":
        for request in tidied_requests(quiz, used):
            if (again := assess(quiz, runner.run(request))).passed:
                return again.noting(
                    f"{_TRIPPED} {' and '.join(used)} is put in its usual form, such as a NumPy "
                    "array for a list or a flat vector for a column. Grading allows for that, but "
                    "the cells below do not: return that form."
                )
    if code is None:
        return verdict
    if output and verdict.status != "missing":
        output.show_for_now(verdict)
    return explain(verdict, quiz, outcomes, handout, code, runner.run)


def _program(code: Program | dict[str, Any], handout: Handout) -> Program:
    return code if isinstance(code, Program) else Kernel(code).program(handout)


def graded(handout: Handout) -> list[str]:
    return [name for name in handout.quizzes if name not in handout.dropped]


def check(name: str, namespace: dict[str, Any]) -> None:
    nbgrader_step = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader_step == "autograde":  # The hidden line below gives the verdict, under limits.
        return
    handout, kernel, output = _handout_with(name, namespace), Kernel(namespace), Output()
    with capped_output(kernel.shell):
        verdict, cells = verdict_here(handout, name, kernel, output)
    record = {PASS_RECORD: pass_record(name, cells)} if verdict.passed else None
    output.show([verdict], metadata=record)
    # nbgrader's Validate button sees a failure only in an exception.
    if not verdict.passed and nbgrader_step == "validate":
        raise AssertionError(f"{name}: {verdict.hint or verdict.problem}")


def ready(names: Sequence[str], namespace: dict[str, Any]) -> bool:
    kernel = Kernel(namespace)
    verdicts = [quiet_verdict(_handout_with(name, namespace), name, kernel) for name in names]
    answers = {name: _handout_with(name, namespace).answer_of(name) for name in names}
    unrun = [name for name in names if answers[name] not in namespace]
    failing = [v.exercise for v in verdicts if not v.passed and v.exercise not in unrun]
    tripped = {v.exercise: note for v in verdicts for note in v.notes if note.startswith(_TRIPPED)}
    if unrun:
        cells = "cells" if len(unrun) > 1 else "cell"
        print(
            f"This cell needs {' and '.join(unrun)}, which the kernel does not know yet. "
            f"Run the answer's {cells} above, then this one."
        )
    if failing:
        print(f"This cell needs {' and '.join(failing)}. Run it again once the check passes.")
    for name, note in tripped.items():
        print(f"This cell needs {name}. {note}")
    return not (unrun or failing or tripped)


def quiet_verdict(handout: Handout, name: str, kernel: Kernel) -> Verdict:
    """Judge an answer without showing its output, or waiting twice for the same timeout."""
    if name in _overran and _overran[name][0] == _functions(kernel.namespace):
        return _overran[name][1]
    with capped_output(kernel.shell, quiet=True):
        return verdict_here(handout, name, kernel)[0]


def verdict_here(
    handout: Handout, name: str, kernel: Kernel, output: Output | None = None
) -> tuple[Verdict, set[str]]:
    """Judge an answer in this kernel. Also return the student's own cells that it came from.

    Given an `output` to show it in, the cause of a fault is looked for too.
    """
    runner = InProcessRunner(kernel.namespace, handout.timeout, catches_interrupts=True)
    verdict = public_verdict(handout, name, runner, kernel.namespace if output else None, output)
    _overran.pop(name, None)
    if verdict.status == "timeout":
        _overran[name] = _functions(kernel.namespace), verdict
    runs = kernel.last_runs({handout.answer_of(name), *runner.reads})
    for broken, (_, fault) in runs.items():
        if fault:
            hint = f"Python could not read the cell, so it kept what {broken} was before."
            case = f"the cell of {broken} did not run"
            return Verdict(name, "error", case=case, problem=fault.message, hint=hint), set()
    if verdict.passed:
        for said, place in list(runner.deprecations.items())[:3]:
            verdict = verdict.noting(f"This will not last in newer versions. {said}\n{place}")
    return verdict, {cell for cell, _ in runs.values() if squeezed(cell) not in handout.ever_given}


def _functions(namespace: dict[str, Any]) -> list[Any]:
    return [value for value in namespace.values() if isinstance(value, FunctionType)]


def _handout_with(name: str, namespace: dict[str, Any]) -> Handout:
    """Find the running notebook's assignment, among those that have this exercise."""
    known(name, {n for handout in handouts().values() for n in handout.quizzes}, "exercise")
    candidates = [handout for handout in handouts().values() if name in handout.quizzes]
    if len(candidates) == 1:
        return candidates[0]
    cells_run = {squeezed(str(source)) for source in namespace.get("_ih", ())}
    path = Path.cwd() / str(namespace.get("__session__", namespace.get("__vsc_ipynb_file__", "")))

    def likeness(handout: Handout) -> tuple[int, ...]:
        """Rank a candidate. Masters have no stamp, nor do some earlier notebooks."""
        return (
            namespace.get(STAMP) == handout.name,
            len(cells_run & handout.ever_given),
            handout.name in (path.stem, path.parent.name),
            any(STAMP not in "".join(version.setup) for version in handout.versions),
            len(namespace.keys() & handout.given.stubs.keys()),
        )

    return max(candidates, key=likeness)


@functools.cache
def _make_importable(handout: Handout) -> None:
    """Unpack the handout's files, so that a course's own judges load anywhere."""
    if handout.files:
        folder = tempfile.mkdtemp(prefix="ksvm-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for name, content in handout.given.files.items():
            write_atomically(Path(folder, name), content)
        sys.path.append(folder)


def known(name: str, names: Iterable[str], kind: str) -> str:
    """Return `name` if it is among `names`, or raise with the nearest one."""
    if not isinstance(name, str):
        raise UserError(f"Give the {kind}'s name in quotes.")
    if name not in names:
        guess = difflib.get_close_matches(name, list(names), n=1)
        raise UserError(f"No {kind} is called {name!r}." + (f" Try {guess[0]!r}." if guess else ""))
    return name
