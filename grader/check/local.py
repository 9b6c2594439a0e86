"""The public checks, run on the functions in a student's own notebook."""

import atexit
import contextlib
import difflib
import functools
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.check.display import present
from grader.check.handout import STAMP, Handout, handouts, squeezed
from grader.check.quiz import Quiz
from grader.check.verdict import Verdict, assess
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.sandbox.calls import Outcome, call_here

Runner = Callable[[Quiz], Sequence[Outcome]]


@functools.cache
def public_quiz(handout: Handout, name: str) -> Quiz:
    _make_importable(handout)
    return Quiz.thaw(name, handout.quizzes[name])


def public_verdict(handout: Handout, name: str, run: Runner) -> Verdict:
    quiz = public_quiz(handout, name)
    outcomes = run(quiz)
    verdict = assess(quiz, outcomes)
    if verdict.passed:
        return verdict
    used = {need: public_quiz(handout, need) for need in quiz.needs if need in outcomes[0].reads}
    broken = [need for need, its in used.items() if not assess(its, run(its)).passed]
    if not broken:
        return verdict
    # One that relies on another broken one may have no bug of its own.
    causes = [need for need in broken if not set(used[need].needs) & set(broken)]
    hint = f"Mend {' and '.join(causes)} first: this answer relies on code that does not pass yet."
    return replace(verdict, hint=hint, diagnosis="")


def graded(handout: Handout) -> list[str]:
    return [name for name in handout.quizzes if name not in handout.dropped]


def closing_words(handout: Handout, verdicts: Sequence[Verdict]) -> str:
    lines = [f"{sum(v.passed for v in verdicts)} of {len(verdicts)} exercises pass their checks."]
    if written := [name for name in handout.questions if name not in handout.dropped]:
        lines.append(f"Your instructor marks the written answer: {', '.join(written)}.")
    if handout.dropped:
        lines.append(f"Not graded: {', '.join(handout.dropped)}.")
    lines.append("Grading tries further cases of the kind that the statements describe.")
    lines.append(f"Save the notebook, then hand in that one file: {handout.name}.ipynb")
    return "\n".join(lines)


def check(name: str, namespace: dict[str, Any]) -> None:
    nbgrader_step = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader_step == "autograde":  # The hidden line below gives the verdict, under limits.
        return
    verdict = public_verdict(_handout_with(name, namespace), name, _runner(namespace))
    present([verdict])
    # nbgrader's Validate button sees a failure only in an exception.
    if not verdict.passed and nbgrader_step == "validate":
        raise AssertionError(f"{name}: {verdict.hint or verdict.problem}")


def ready(names: Sequence[str], namespace: dict[str, Any]) -> bool:
    waiting = [
        name
        for name in names
        if not _silent_verdict(_handout_with(name, namespace), name, namespace).passed
    ]
    if waiting:
        print(f"This cell needs {' and '.join(waiting)}. Run it again once the check passes.")
    return not waiting


def summary(assignment: str, namespace: dict[str, Any]) -> None:
    handout = handouts()[_known(namespace.get(STAMP, assignment), handouts(), "notebook")]
    verdicts = [
        v
        if v.status == "missing"
        else Verdict(v.exercise, v.status, case="does not pass yet: see its check above")
        for v in (_silent_verdict(handout, name, namespace) for name in graded(handout))
    ]
    present(verdicts, closing_words(handout, verdicts))


def _silent_verdict(handout: Handout, name: str, namespace: dict[str, Any]) -> Verdict:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return public_verdict(handout, name, _runner(namespace))


def _handout_with(name: str, namespace: dict[str, Any]) -> Handout:
    """The assignment of the running notebook, among those that have this exercise."""
    _known(name, {n for handout in handouts().values() for n in handout.quizzes}, "exercise")
    candidates = [handout for handout in handouts().values() if name in handout.quizzes]
    if len(candidates) == 1:
        return candidates[0]
    cells_run = {squeezed(str(source)) for source in namespace.get("_ih", ())}
    path = Path.cwd() / str(namespace.get("__session__", namespace.get("__vsc_ipynb_file__", "")))

    def likeness(handout: Handout) -> tuple[int, ...]:
        """Masters have no stamp, nor have notebooks handed out before a name was used twice."""
        return (
            namespace.get(STAMP) == handout.name,
            len(cells_run & handout.ever_given),
            handout.name in (path.stem, path.parent.name),
            any(STAMP not in "".join(version.setup) for version in handout.versions),
            len(namespace.keys() & handout.quizzes.keys()),
        )

    return max(candidates, key=likeness)


@functools.cache
def _make_importable(handout: Handout) -> None:
    """A course's own judges have to load wherever the notebook is run."""
    if handout.files:
        folder = tempfile.mkdtemp(prefix="ksvm-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for name, content in handout.given.files.items():
            write_atomically(Path(folder, name), content)
        sys.path.append(folder)


def _runner(namespace: dict[str, Any]) -> Runner:
    def run(quiz: Quiz) -> list[Outcome]:
        function = namespace.get(quiz.name)
        return quiz.collect(
            lambda trial: call_here(function, quiz.judge, trial.encoded_args, quiz.forbidden)
        )

    return run


def _known(name: str, names: Iterable[str], kind: str) -> str:
    if not isinstance(name, str):
        raise UserError(f"Give the {kind}'s name in quotes.")
    if name not in names:
        guess = difflib.get_close_matches(name, list(names), n=1)
        raise UserError(f"No {kind} is called {name!r}." + (f" Try {guess[0]!r}." if guess else ""))
    return name
