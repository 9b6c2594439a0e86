"""The public checks, run on the functions in a student's own notebook."""

import contextlib
import difflib
import functools
import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from grader.check.calls import Outcome, call_here
from grader.check.display import present
from grader.check.errors import UserError
from grader.check.handout import Handout, handouts
from grader.check.quiz import Quiz
from grader.check.verdict import Verdict, assess

Runner = Callable[[Quiz], Sequence[Outcome]]


@functools.cache
def public_quiz(name: str) -> Quiz:
    frozen = {n: quiz for handout in handouts().values() for n, quiz in handout.quizzes.items()}
    return Quiz.thaw(name, frozen[_known(name, frozen, "exercise")])


def public_verdict(name: str, run: Runner) -> Verdict:
    quiz = public_quiz(name)
    outcomes = run(quiz)
    verdict = assess(quiz, outcomes)
    if verdict.passed:
        return verdict
    used = [need for need in quiz.needs if need in outcomes[0].reads]
    broken = [need for need in used if not assess(public_quiz(need), run(public_quiz(need))).passed]
    if not broken:
        return verdict
    # One that relies on another broken one may have no bug of its own.
    causes = [need for need in broken if not set(public_quiz(need).needs) & set(broken)]
    hint = f"Mend {' and '.join(causes)} first: this answer relies on code that does not pass yet."
    return replace(verdict, hint=hint, diagnosis="")


def closing_words(handout: Handout, verdicts: Sequence[Verdict]) -> str:
    lines = [f"{sum(v.passed for v in verdicts)} of {len(verdicts)} exercises pass their checks."]
    if handout.written:
        lines.append(f"Your instructor marks the written answer: {', '.join(handout.written)}.")
    lines.append("Grading tries further cases of the kind that the statements describe.")
    lines.append(f"Save the notebook, then hand in that one file: {handout.name}.ipynb")
    return "\n".join(lines)


def check(name: str, namespace: dict[str, Any]) -> None:
    nbgrader_step = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader_step == "autograde":  # The hidden line below gives the verdict, under limits.
        return
    verdict = public_verdict(name, _runner(namespace))
    present([verdict])
    # nbgrader's Validate button sees a failure only in an exception.
    if not verdict.passed and nbgrader_step == "validate":
        raise AssertionError(f"{name}: {verdict.hint or verdict.problem}")


def ready(names: Sequence[str], namespace: dict[str, Any]) -> bool:
    waiting = [v.exercise for v in _silent_verdicts(names, namespace) if not v.passed]
    if waiting:
        print(f"This cell needs {' and '.join(waiting)}. Run it again once the check passes.")
    return not waiting


def summary(assignment: str, namespace: dict[str, Any]) -> None:
    handout = handouts()[_known(assignment, handouts(), "notebook")]
    verdicts = [
        v
        if v.status == "missing"
        else Verdict(v.exercise, v.status, case="does not pass yet: see its check above")
        for v in _silent_verdicts(handout.quizzes, namespace)
    ]
    present(verdicts, closing_words(handout, verdicts))


def _silent_verdicts(names: Iterable[str], namespace: dict[str, Any]) -> list[Verdict]:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return [public_verdict(name, _runner(namespace)) for name in names]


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
