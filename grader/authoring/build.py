"""Generate the student notebooks and the handouts from the masters and suites."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.authoring.build_record import (
    BuildRecords,
    LastBuild,
    code_digest,
    forget_build,
    generated_folders,
)
from grader.authoring.trial_grading import TrialSetup, notices, try_out
from grader.check.handout import EARLIER, Handout, read_handouts
from grader.check.judges import close
from grader.check.recognition import is_untouched
from grader.common.errors import Unreadable, UserError
from grader.common.files import write_atomically
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.masters import (
    grade_id,
    is_answer,
    is_written,
    ordinary_code_of,
    setup_of,
)
from grader.course.used_files import files_in, used_by
from grader.notebook.reading import read_notebook

if TYPE_CHECKING:
    from nbformat import NotebookNode

File = tuple[Path, bytes | None]
"""A generated file with its content, or with None if it is to be deleted."""
Changes = dict[Path, bytes | None]
Announce = Callable[[str], None]
"""Is told each assignment's name as the work on it starts."""


@dataclass
class Report:
    """What a build found."""

    stale: list[Path] = field(default_factory=list)
    """The generated files that were out of date."""
    notices: list[str] = field(default_factory=list)


def build(
    course: Course, names: Sequence[str] = (), announce: Announce = lambda name: None
) -> Report:
    """Rewrite the generated files that are out of date. If an assignment is refused, write none."""
    course.require_editable()
    course.refuse_stray_masters()
    changes: Changes = dict.fromkeys(_left_behind(course))
    records, notes = BuildRecords(course), list[str]()
    built: dict[Assignment, LastBuild] = {}
    with TrialSetup(course, records.config) as trials:
        for assignment in course.select(names):
            last = records.last_build(assignment)
            if not (last and records.has_same_master(assignment, last)):
                announce(assignment.name)
                with records.opened.watching():
                    generated, last = _rebuilt(assignment, last, trials)
                changes |= _changes(generated)
                built[assignment] = last
            notes += last.notices
    if changes and course.is_installed:
        raise UserError(
            "The installed course is not edited. `ksvm init DIR --from NAME` copies it."
        )
    for path, content in changes.items():
        _write_or_delete(path, content)
    for assignment, record in built.items():
        records.save(assignment, record)
    return Report(list(changes), notes)


def _rebuilt(
    assignment: Assignment, last: LastBuild | None, trials: TrialSetup
) -> tuple[list[File], LastBuild]:
    """Generate an assignment's files. If only its wording has changed, run none of its code."""
    from grader.authoring.student_notebook import student_version

    if last and last.code == code_digest(assignment):
        before = assignment.course.handouts[assignment.name]
        notebook = student_version(assignment, before.given.variables.values())
        handout = _handout_of(assignment, notebook, before.quizzes, before.files)
        return list(_notebooks_and_handout(assignment, notebook, handout)), last
    generated = list(_generated(assignment, trials))
    return generated, LastBuild(code=code_digest(assignment), notices=list(notices(assignment)))


def check(
    course: Course, names: Sequence[str] = (), announce: Announce = lambda name: None
) -> Report:
    """Generate everything afresh, whatever was built before, and list the files that differ."""
    course.require_editable()
    course.refuse_stray_masters()
    stale = list(_left_behind(course))
    for assignment in course.select(names):
        announce(assignment.name)
        if changes := _changes(_generated(assignment)):
            forget_build(assignment)
            stale += changes
    return Report(stale)


def outdated(course: Course, assignments: Sequence[Assignment]) -> list[Assignment]:
    """Select the assignments whose generated files a build would rewrite."""
    if course.is_installed:  # It came built, and is never edited.
        return []
    records = BuildRecords(course)
    return [a for a in assignments if not records.is_current(a) and _changes(_generated(a))]


def _write_or_delete(path: Path, content: bytes | None) -> None:
    if content is not None:
        write_atomically(path, content)
        return
    path.unlink()
    with contextlib.suppress(OSError):
        path.parent.rmdir()


def _changes(generated: Iterable[File]) -> Changes:
    """Select the generated files that are out of date."""
    return {path: content for path, content in generated if not _is_current(path, content)}


def _generated(assignment: Assignment, trials: TrialSetup | None = None) -> Iterator[File]:
    """Yield every file that is generated for an assignment.

    Given `trials`, first grade the master and the blank notebook.
    """
    from grader.authoring.student_notebook import student_version

    notebook = student_version(assignment, assignment.program.variables)
    if trials:
        try_out(assignment, notebook, trials, lambda: _handout(assignment, notebook))
    handout = _handout(assignment, notebook)
    yield from _notebooks_and_handout(assignment, notebook, handout)

    before = assignment.course.handouts.get(assignment.name)
    for folder in generated_folders(assignment):
        beside = _files_beside(assignment, handout, folder)
        for file, path in beside.items():
            yield folder / file, path.read_bytes()
        for file in before.files.keys() - handout.files.keys() if before else ():
            if file not in beside:  # It may have been made private since.
                yield folder / file, None


def _notebooks_and_handout(
    assignment: Assignment, notebook: "NotebookNode", handout: Handout
) -> Iterator[File]:
    """Yield the generated files that hold the master's text."""
    from grader.authoring.student_notebook import stamped, written

    name, course = assignment.name, assignment.course
    # Any version that was built may have been handed out, so each is kept before it is replaced.
    before = course.handouts.get(name)
    if before and before.cells_as_json() != handout.cells_as_json():
        yield course.handouts_folder / before.earlier_path, before.cells_as_json()
    yield course.handouts_folder / f"{name}.json", handout.as_json()
    yield assignment.student_notebook, written(notebook)
    if course.nbgrader_source != course.masters:
        yield course.nbgrader_source / name / f"{name}.ipynb", written(stamped(assignment))


def _files_beside(assignment: Assignment, handout: Handout, folder: Path) -> dict[str, Path]:
    """List the files that a generated notebook in `folder` needs next to it.

    The checks find judges and the modules of `%%demo` cells in `public/` by themselves. But a copy
    that lies here already would be imported first, so it is kept up to date.
    """
    used = assignment.files_for_students.in_kit(handout)
    ordinary = used_by(ordinary_code_of(assignment.notebook), used)
    return {
        name: path
        for name, path in used.items()
        if name in ordinary
        or (folder / name).exists()
        or not (path.suffix == ".py" and path.is_relative_to(assignment.course.public))
    }


def _handout(assignment: Assignment, notebook: "NotebookNode") -> Handout:
    """Run the suite, and freeze its public cases with the student notebook's cells."""
    exercises = assignment.exercises
    coded = [task.name for task in assignment.tasks.values() if not task.written]
    with assignment.naming_faults(assignment.suite):
        quizzes = {name: exercises[name].quiz(None).freeze() for name in coded}
        for exercise in exercises.values():
            exercise.quiz(0)  # A slip in the hidden cases should not wait for the class.
        json.dumps(quizzes)
    files = assignment.files_for_students.for_answers
    return _handout_of(assignment, notebook, quizzes, assignment.public_files(files))


def _handout_of(
    assignment: Assignment, notebook: "NotebookNode", quizzes: dict[str, Any], files: dict[str, str]
) -> Handout:
    tasks, setup = assignment.tasks, setup_of(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = {grade_id(cell): cell.source for cell in code}
    stubs = {name: sources[task.cell] for name, task in tasks.items() if not task.written}
    return Handout(
        setup=setup,
        stubs=stubs,
        demos=[c.source for c in code if c.source not in setup and not _is_coded_answer(c)],
        prose=[cell.source for cell in notebook.cells if cell.cell_type != "code"],
        questions={task.name: task.prompt for task in tasks.values() if task.written},
        name=assignment.name,
        title=assignment.title,
        points={task.name: task.points for task in tasks.values()},
        quizzes=quizzes,
        files=files,
    )


def _is_coded_answer(cell: "NotebookNode") -> bool:
    return is_answer(cell) and not is_written(cell)


def _left_behind(course: Course) -> Iterator[Path]:
    """List the files generated for deleted assignments, but for notebooks with work in them."""
    folder = course.handouts_folder
    for name, handout in read_handouts(folder).items():
        if name not in course.names:
            yield from (folder / EARLIER).glob(f"{name}.*.json")
            if course.nbgrader_source != course.masters:
                yield from files_in(course.nbgrader_source / name).values()
            for file, path in files_in(course.root / "assignments" / name).items():
                if file in handout.files or (file == f"{name}.ipynb" and is_blank(path, handout)):
                    yield path
            yield folder / f"{name}.json"


def is_blank(notebook: Path, handout: Handout) -> bool:
    """Whether the notebook holds nothing but what was handed out."""
    try:
        return is_untouched(read_notebook(notebook.read_bytes()), handout)
    except Unreadable:
        return False


def _is_current(path: Path, content: bytes | None) -> bool:
    """Whether the file holds `content` already, up to rounding, or is absent if that is None."""
    if content is None or not path.exists():
        return content is None and not path.exists()
    if (present := path.read_bytes()) == content:
        return True
    try:  # Frozen numbers differ in their last digits from one processor or BLAS to another.
        return path.suffix in (".json", ".ipynb") and close(
            _parsed(present), _parsed(content), rtol=1e-8, atol=1e-11
        )
    except ValueError:
        return False


def _parsed(content: bytes) -> Any:
    """Read JSON, with each frozen dictionary sorted, since one made from a set has any order."""

    def in_order(node: dict[str, Any]) -> dict[str, Any]:
        is_frozen_dict = node.keys() == {"dict"} and isinstance(node["dict"], list)
        return {"dict": sorted(node["dict"], key=repr)} if is_frozen_dict else node

    return json.loads(content, object_hook=in_order)
