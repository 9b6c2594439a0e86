"""`python -m grader.check NOTEBOOK`."""

import argparse
import sys
from pathlib import Path

from grader.check.handout import handouts
from grader.check.saved import check_notebook
from grader.common.errors import UserError
from grader.common.text import printable

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m grader.check", description="Run the public checks.")
    parser.add_argument("notebook", type=Path)
    try:
        sys.exit(0 if check_notebook(parser.parse_args().notebook, handouts()) else 1)
    except UserError as error:
        parser.exit(2, f"Error: {printable(str(error))}\n")
