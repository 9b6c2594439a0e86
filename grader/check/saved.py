"""The public checks, on a saved notebook."""

from collections.abc import Sequence
from pathlib import Path

from grader.check.display import present
from grader.check.handout import Handouts
from grader.check.local import closing_words, graded, public_quiz, public_verdict
from grader.check.recognition import recognise
from grader.common.errors import Unreadable, UserError
from grader.common.notebook import read_notebook
from grader.common.text import printable
from grader.sandbox.launcher import Launcher
from grader.sandbox.limits import Limits
from grader.sandbox.process import SandboxFault
from grader.sandbox.program import Program
from grader.sandbox.session import Session


def check_notebook(path: Path, handouts: Handouts, secrets: Sequence[Path] = ()) -> bool:
    """Show each verdict, and say whether all pass. The notebook is loaded as grading loads it."""
    try:
        notebook = read_notebook(path.read_bytes())
        handout = recognise(notebook, handouts, likely=path.stem)
        modules = handout.modules(public_quiz(handout, name).judge for name in handout.quizzes)
        program = Program(notebook, handout.given)
        with (
            Launcher(secrets) as launcher,
            Session(launcher, program, modules, Limits()) as session,
        ):
            verdicts = [
                public_verdict(handout, name, lambda quiz: session.run(quiz.request))
                for name in graded(handout)
            ]
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except (Unreadable, SandboxFault) as error:
        raise UserError(f"{path}: {error}") from None
    present(verdicts, printable("\n".join([*session.repairs, closing_words(handout, verdicts)])))
    return all(verdict.passed for verdict in verdicts)
