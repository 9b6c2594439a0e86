"""What a notebook calls: `check`, `ready` and `summary`.

They import their machinery on first use, so that the command line can use this package's light
modules without loading numpy.
"""

import sys


def check(name: str) -> None:
    """Try the function called `name` on its public cases, and show the verdict."""
    from grader.check import local

    local.check(name, sys._getframe(1).f_globals)


def ready(*names: str) -> bool:
    """Whether these answers pass their checks. If not, say which are wanted."""
    from grader.check import local

    return local.ready(names, sys._getframe(1).f_globals)


def summary(assignment: str) -> None:
    """Show what is done in this notebook, and what to hand in."""
    from grader.check import local

    local.summary(assignment, sys._getframe(1).f_globals)
