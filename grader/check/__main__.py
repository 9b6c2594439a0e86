"""`python -m grader.check NOTEBOOK`: the public checks, on a saved notebook."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.check.display import present
from grader.check.errors import Unreadable, UserError
from grader.check.local import closing_words, public_quiz, public_verdict
from grader.check.notebook import read_notebook, recognise
from grader.check.printable import printable
from grader.sandbox.launcher import Launcher
from grader.sandbox.limits import Limits
from grader.sandbox.process import SandboxFault
from grader.sandbox.program import Program
from grader.sandbox.session import Session


def check_notebook(path: Path, secrets: Sequence[Path] = ()) -> bool:
    """Show each verdict, and say whether all pass. The notebook is loaded as grading loads it."""
    try:
        notebook = read_notebook(path.read_bytes())
        handout = recognise(notebook)
        judges = [public_quiz(name).judge for name in handout.quizzes]
        program = Program(notebook, handout)
        with Launcher(secrets) as launcher, Session(launcher, program, judges, Limits()) as session:
            verdicts = [public_verdict(name, session.run) for name in handout.quizzes]
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except (Unreadable, SandboxFault) as error:
        raise UserError(f"{path}: {error}") from None
    present(verdicts, printable("\n".join([*session.repairs, closing_words(handout, verdicts)])))
    return all(verdict.passed for verdict in verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m grader.check", description="Run the public checks.")
    parser.add_argument("notebook", type=Path)
    try:
        sys.exit(0 if check_notebook(parser.parse_args().notebook) else 1)
    except UserError as error:
        parser.exit(2, f"Error: {printable(str(error))}\n")
