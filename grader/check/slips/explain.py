"""Add the cause to the verdict on a failed answer."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.check.handout import Handout
from grader.check.quiz import Quiz
from grader.check.verdict import Verdict
from grader.sandbox.calls import Outcome
from grader.sandbox.probes import Request
from grader.sandbox.program import Program


def explain(
    verdict: Verdict,
    quiz: Quiz,
    outcomes: Sequence[Outcome],
    handout: Handout,
    notebook: Program | dict[str, Any],
    run: Callable[[Request], Sequence[Outcome]],
) -> Verdict:
    """`notebook` is the saved one or the running one's names, and `run` calls an answer there."""
    return verdict
