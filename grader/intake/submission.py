"""What intake hands to grading."""

from dataclasses import dataclass

from grader.check.notebook import Notebook
from grader.results import Origin


@dataclass(frozen=True)
class Submission:
    """One student's work on one assignment: a notebook, or else the reason why there is none."""

    origin: Origin
    notebook: Notebook = ()
    problem: str = ""
