"""Decide which of a course's files students get with a notebook.

They get all that lies in the master's folder, and what the notebook uses of `public/`, but for
the files that are kept back.
"""

import fnmatch
import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from grader.check.handout import Handout
from grader.common.errors import UserError
from grader.course import masters
from grader.course.used_files import files_in, read_code, used_by

if TYPE_CHECKING:
    from grader.course.assignment import Assignment

PRIVATE_LIST = "private.txt"
"""In a master's folder: the names or patterns of the files to keep back, one to a line."""
MAX_MB = 10
_SYSTEM_LITTER = ("thumbs.db", "desktop.ini", "*~", "~$*", "*.pyc")


class StudentFiles:
    """The files that go out with one assignment, each by its path beside the notebook."""

    def __init__(self, assignment: "Assignment") -> None:
        self._assignment = assignment
        self._offered = {
            name: path
            for name, path in assignment.shareable_files.items()
            if not _matches(name, [PRIVATE_LIST, *_SYSTEM_LITTER])
        }
        self._in_folder = {
            name: path
            for name, path in self._offered.items()
            if path.is_relative_to(assignment.master.parent)
        }

    @functools.cached_property
    def for_answers(self) -> dict[str, Path]:
        """The files that answers and their checks may need. Finding them runs the suite."""
        code = masters.ordinary_code_of(self._assignment.notebook)
        return self._allowed(self._used_by([*code, *_code_of_checks(self._assignment)]))

    def in_kit(self, handout: Handout) -> dict[str, Path]:
        """List the files of a built handout, and those that only the demos use."""
        return self._allowed([*handout.files, *self._for_cells])

    @functools.cached_property
    def kept_back(self) -> dict[str, str]:
        """Map each file that students must not get to the reason."""
        assignment = self._assignment
        listed = private_patterns(assignment.master.parent)
        master_text = "\n".join(cell["source"] for cell in assignment.notebook["cells"])
        reasons = {}
        for name, path in self._offered.items():
            if _matches(name, listed):
                reasons[name] = f"it is listed in {PRIVATE_LIST}"
            elif name not in self._in_folder:
                continue
            elif path.name not in master_text and _may_copy_the_master(path, assignment):
                reasons[name] = "it may be a copy of the master"
            elif path.stat().st_size <= MAX_MB << 20 and b"BEGIN SOLUTION" in path.read_bytes():
                reasons[name] = "it holds a solution"
        for name in _for_the_suite_alone(assignment, self._in_folder):
            reasons.setdefault(name, "only the suite uses it")
        return reasons

    @functools.cached_property
    def _for_cells(self) -> list[str]:
        return self._used_by(masters.code_of(self._assignment.notebook))

    def _used_by(self, code: Iterable[str]) -> list[str]:
        """Name the files beside the master, and those of `public/` that they or `code` use."""
        own_modules = [
            read_code(path)
            for name, path in self._in_folder.items()
            if name.endswith(".py") and name not in self.kept_back
        ]
        texts = [*code, *masters.prose_of(self._assignment.notebook), *own_modules]
        return [*self._in_folder, *used_by(texts, self._offered)]

    def _allowed(self, names: Iterable[str]) -> dict[str, Path]:
        """Leave out the files that are kept back. Raise if the others are too large."""
        master, allowed = self._assignment.master, set(names) - self.kept_back.keys()
        files = {name: path for name, path in sorted(self._offered.items()) if name in allowed}
        sizes = {name: path.stat().st_size for name, path in files.items()}
        if sum(sizes.values()) > MAX_MB << 20:
            raise UserError(
                f"{master}: the files for students exceed {MAX_MB} MB, and the largest is "
                f"{max(sizes, key=sizes.__getitem__)}. List any that they do not need in "
                f"{master.with_name(PRIVATE_LIST)}."
            )
        return files


def private_patterns(folder: Path) -> list[str]:
    """Read the list of private files in a master's folder."""
    file = folder / PRIVATE_LIST
    lines = map(str.strip, read_code(file).splitlines() if file.is_file() else ())
    patterns = [line for line in lines if line and not line.startswith("#")]
    if any("\0" in pattern for pattern in patterns):
        raise UserError(f"{file} cannot be read. Save it as UTF-8.")
    return [re.sub(r"^\./", "/", line.replace("\\", "/")).rstrip("/") for line in patterns]


def add_private_patterns(folder: Path, patterns: Iterable[str]) -> None:
    """Append those of `patterns` that the list in a master's folder lacks."""
    listed = private_patterns(folder)
    if new := [pattern for pattern in patterns if pattern not in listed]:
        with open(folder / PRIVATE_LIST, "a", encoding="utf-8") as file:
            start = "\n" if listed else "# Students do not get these files.\n"
            file.write(start + "\n".join(new) + "\n")


def _matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern names the file or a folder above it. A leading / fixes it to the top."""
    path = PurePosixPath(name.casefold())
    paths = [str(path), *map(str, path.parents[:-1])]
    spellings = {*path.parts, *paths, *(f"/{each}" for each in paths)}
    return any(
        pattern in spellings or fnmatch.filter(spellings, pattern)
        for pattern in map(str.casefold, patterns)
    )


def _may_copy_the_master(path: Path, assignment: "Assignment") -> bool:
    """Whether it is another notebook, or is named as an export or a backup of the master."""
    is_export = path.stem == assignment.name and path.suffix in (".html", ".pdf", ".py", ".md")
    return is_export or ".ipynb" in path.suffixes


def _for_the_suite_alone(assignment: "Assignment", beside: Mapping[str, Path]) -> list[str]:
    """List the files beside the master that only its suite names, such as held-out labels."""
    named = used_by([read_code(assignment.suite)], beside).keys()
    if not named:
        return []
    cells = [*masters.code_of(assignment.notebook), *_code_of_checks(assignment)]
    # A case may pass a file's name to the answer.
    calls = [exercise.quiz(0).request.line.decode() for exercise in assignment.exercises.values()]
    return sorted(named - used_by([*cells, *calls], beside).keys())


def _code_of_checks(assignment: "Assignment") -> list[str]:
    """Return the suite's code that runs on a student's machine: each `use`, and judges' imports."""
    shared, code = files_in(assignment.course.public), []
    for exercise in assignment.exercises.values():
        judge = type(exercise.judge)
        module = judge.__module__.replace(".", "/")
        is_shared = f"{module}.py" in shared or f"{module}/__init__.py" in shared
        if not (is_shared or module.startswith("grader/check/")):
            raise UserError(
                f"{assignment.suite}: students need the judge {judge.__name__} too. "
                f"Move it to a module in {assignment.course.public}, with no answer in it, "
                "and import it by that module's name."
            )
        code += [f"import {judge.__module__}", exercise.use_source]
    return code
