"""Create a course or an assignment, from the short example or from existing assignments."""

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

import nbformat

from grader.authoring.build import Announce, build
from grader.authoring.homework import put_together
from grader.check.handout import EARLIER
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.course import boilerplate
from grader.course.assignment import Assignment
from grader.course.borrowing import copy_what_is_used
from grader.course.folder import BUNDLED, Course, require_usable
from grader.course.masters import code_of
from grader.course.student_files import PRIVATE_LIST, add_private_patterns
from grader.course.used_files import files_in, read_code

EXAMPLE = "01_words"
_TEMPLATES = Path(__file__).with_name("starter")
_COURSE_FILES = {
    "README.md": "README.md",
    "course.toml": "course.toml",
    "conftest.py": "conftest.txt",
    "nbgrader_config.py": "nbgrader_config.txt",
}


def make_course(
    folder: Path, sources: Sequence[str], announce: Announce = lambda name: None
) -> Course:
    """Create and build a course folder, with the example or with copies of bundled assignments."""
    originals = BUNDLED.select(sources) if sources else []
    for name in (*_COURSE_FILES, "solutions", "suites", "assignments", "handouts"):
        if (folder / name).exists():
            raise UserError(f"{folder / name} is there already. Give a new or empty folder.")
    course = Course(folder.resolve())
    first = originals[0].name if originals else EXAMPLE
    for name, template in _COURSE_FILES.items():
        text = (_TEMPLATES / template).read_text("utf-8")
        text = text.replace("{seed}", secrets.token_hex(16)).replace("{first}", first)
        write_atomically(folder / name, text)
    for original in originals:
        copy = Assignment(course, original.name)
        _copy(original, copy)
        _copy_files(original, copy)
        # Notebooks that were handed out from the bundled course are this one's past versions.
        for pattern in (f"{original.name}.json", f"{EARLIER}/{original.name}.*.json"):
            for path in BUNDLED.handouts_folder.glob(pattern):
                inside = path.relative_to(BUNDLED.handouts_folder)
                write_atomically(course.handouts_folder / inside, path.read_bytes())
    if not originals:
        _example(Assignment(course, EXAMPLE))
    build(course, announce=announce)
    return course


def add_assignment(
    course: Course, name: str, sources: Sequence[str]
) -> tuple[Assignment, list[str]]:
    """Write a new assignment's master and suite. Return it, with notes for its author."""
    if course.is_installed:
        raise UserError("Run this in a course of your own. `ksvm init DIR` makes one.")
    require_usable(name)
    new, notes = Assignment(course, name), list[str]()
    if name.casefold() in map(str.casefold, course.names) or new.suite.exists():
        raise UserError(f"The course has {name} already. Choose another name.")
    parts = [_part(course, source) for source in sources]
    if not parts:
        _example(new)
    elif len(parts) == 1 and ":" not in sources[0]:
        _copy(parts[0][0], new)
    else:
        notebook, suite, notes = put_together(new, parts)
        _write_master(new, notebook)
        write_atomically(new.suite, suite)
    for original, _ in parts:
        _copy_files(original, new)
    return new, notes


def _part(course: Course, source: str) -> tuple[Assignment, list[str]]:
    """Resolve `03` or `03:first,second` to an assignment and the exercises wanted from it.

    An assignment that the course lacks is looked for in the bundled course.
    """
    name, _, listed = source.partition(":")
    try:
        assignment = course.assignment(name)
    except UserError as error:
        try:
            assignment = BUNDLED.assignment(name)
        except UserError:
            raise error from None
    chosen = listed.replace(",", " ").split() or list(assignment.tasks)
    if unknown := [exercise for exercise in chosen if exercise not in assignment.tasks]:
        has = ", ".join(assignment.tasks)
        raise UserError(f"{assignment.name} has no exercise {unknown[0]!r}. It has {has}.")
    return assignment, chosen


def _copy(original: Assignment, new: Assignment) -> None:
    """Copy a master and its suite under a new name."""
    notebook = nbformat.read(original.master, as_version=4)
    for cell in notebook.cells:
        cell.source = boilerplate.renamed(cell.source, new.name)
    _write_master(new, notebook)
    write_atomically(new.suite, original.suite.read_bytes())


def _copy_files(original: Assignment, new: Assignment) -> None:
    """Copy the files beside the original's master, and what the new one uses of its course."""
    for file, path in files_in(original.master.parent).items():
        if path != original.master and file != PRIVATE_LIST:
            write_atomically(new.master.parent / file, path.read_bytes())
    private = [f"/{file}" for file in original.files_for_students.kept_back]
    add_private_patterns(new.master.parent, private)
    code = code_of(nbformat.read(new.master, as_version=4))
    copy_what_is_used([*code, read_code(new.suite)], original.course, new.course)


def _example(new: Assignment) -> None:
    """Write the short example as this assignment's master and suite."""
    for path, template in ((new.master, "example.ipynb"), (new.suite, "example_suite.txt")):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_TEMPLATES / template, path)


def _write_master(new: Assignment, notebook: dict[str, object]) -> None:
    write_atomically(new.master, nbformat.writes(nbformat.from_dict(notebook)) + "\n")
