"""Import libraries ahead of student code, off its clock."""

import contextlib
import importlib
import sys
from collections.abc import Iterable

from grader.sandbox.modules import COURSE_ONLY


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        if module not in sys.modules:
            with contextlib.suppress(ImportError):
                importlib.import_module(module)


class RefuseTheCourse:
    """Says why an import fails. It is the operating system that keeps the files out of reach."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if COURSE_ONLY.match(name):
            raise ImportError(f"{name} is not available to submissions")
