"""Add the cause to the verdict on a failed answer, by asking `grader.diagnosis`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.check.handout import Handout
from grader.check.judges import HeldOut, close
from grader.check.kernel import Kernel
from grader.check.patterns import is_constant
from grader.check.quiz import (
    Quiz,
    observe,
)
from grader.check.quiz_cases import QuizCases
from grader.check.verdict import READS_A_VARIABLE
from grader.common.verdict import Verdict
from grader.diagnosis.answer import FailedAnswer, Master, Run
from grader.diagnosis.diagnose import diagnose
from grader.notebook.program import Program
from grader.notebook.statements import Statement, split_cell
from grader.sandbox.calls import Outcome

SECONDS_FOR_A_HINT = 1.8
"""In a notebook, where a student is waiting."""
_REFUSALS = (
    "PermissionError",
    "OSError",
    "FileNotFoundError",
    "ModuleNotFoundError",
    "ImportError",
)


def explain(
    verdict: Verdict,
    quiz: Quiz,
    outcomes: Sequence[Outcome],
    handout: Handout,
    notebook: Program | dict[str, Any],
    run: Run,
    run_with_stand_ins: Run | None = None,
    master: Master | None = None,
) -> Verdict:
    """Return the verdict with its cause and line. Its score stays as it is.

    `notebook` is the saved one or the running one's names, and `run` calls an answer there.
    `FailedAnswer` describes the last two arguments, which only grading gives.
    """
    is_running = not isinstance(notebook, Program)
    if quiz.is_variable and isinstance(notebook, dict):
        notebook = Kernel(notebook).program(handout)  # A value does not know its cell.
    if verdict.passed or not _has_a_cause_in_code(verdict, quiz, notebook):
        return verdict
    answer = FailedAnswer(
        name=quiz.answer,
        notebook=notebook,
        given=handout.given,
        statements="\n".join([*handout.prose, *handout.stubs.values()]),
        cases=QuizCases(quiz, _statements(notebook, handout)),
        outcomes=outcomes,
        named_mistake=verdict.diagnosis,
        run=run,
        run_with_stand_ins=run_with_stand_ins,
        master=master,
        deadline=time.monotonic() + SECONDS_FOR_A_HINT if is_running else None,
        is_variable=quiz.is_variable,
        is_judged_by_one_number=quiz.is_variable or isinstance(quiz.judge, HeldOut),
    )
    try:
        found = diagnose(answer)
    except Exception as error:  # The verdict is already known, and no trouble here may cost it.
        return replace(verdict, search_fault=f"{type(error).__name__}: {error}"[:200])
    if found.is_placeholder and not verdict.fraction and verdict.status != "missing":
        return Verdict(verdict.exercise, "missing", problem="The stub is still open.")
    verdict = replace(
        verdict,
        listing=found.listing,
        line=found.line or verdict.line,
        one_slip=found.one_slip and not quiz.is_variable and _shows_work(quiz, outcomes),
        search_fault="An edit ran out of time or crashed." if found.was_cut_short else "",
    )
    if found.stub_left_in:
        verdict = replace(verdict, status="error", problem="NotImplementedError")
    if found.cause:
        notes = tuple(note for note in verdict.notes if not note.startswith(READS_A_VARIABLE))
        verdict = replace(verdict, hint=found.hint, diagnosis=found.cause, notes=notes)
    elif found.hint:
        verdict = replace(verdict, hint="\n".join(filter(None, [verdict.hint, found.hint])))
    return verdict.noting(found.proof) if found.proof else verdict


def _has_a_cause_in_code(verdict: Verdict, quiz: Quiz, notebook: Program | dict[str, Any]) -> bool:
    """Say no where an edit that passes would prove nothing, or would give a key away."""
    if isinstance(quiz.judge, HeldOut):  # A constant that is tuned to pass is no slip.
        return verdict.status in ("error", "missing")
    if not quiz.is_variable:
        return True
    if not isinstance(notebook, Program) or quiz.hides_key and not quiz.trials[0].hidden:
        return False
    return any(statement.reads for _, statement in notebook.statements_of(quiz.answer))


def _statements(notebook: Program | dict[str, Any], handout: Handout) -> list[Statement]:
    """Return the statements that say what the notebook's names stand for."""
    if isinstance(notebook, Program):
        return [step.statement for step in notebook.steps]
    return [statement for cell in handout.setup for statement in split_cell(cell)[0]]


def _shows_work(quiz: Quiz, outcomes: Sequence[Outcome]) -> bool:
    """Say no for a constant, an argument handed back, or a reach for what is out of bounds.

    Any of them may be one edit from right, and none is a slip.
    """
    if any(outcome.error_type in _REFUSALS for outcome in outcomes):
        return False
    if any(outcome.ending != "returned" for outcome in outcomes):
        return True
    if not all(close(outcomes[0].effects, outcome.effects, rtol=0) for outcome in outcomes):
        return True
    calls = [(t.args, o.value) for t, o in zip(quiz.trials, outcomes, strict=True)]
    for position in range(min(len(args) for args, _ in calls)):
        if all(close(args[position], value) for args, value in calls):
            return False
    if all(value is None for _, value in calls):  # Worked out, and not returned.
        return True
    seen = [observe(quiz.judge, t.args, o) for t, o in zip(quiz.trials, outcomes, strict=True)]
    return not is_constant(quiz.trials, seen)
