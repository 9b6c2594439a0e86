"""Decide which of a submission's marks still hold after its suite has been edited.

An exercise is compared by what it comes to (its cases, expected values and judge), and not by its
source. So an edit to a helper or a generator that exercises share is noticed too.
"""

import ast
import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grader.check.quiz import prerequisites
from grader.course.assignment import Assignment
from grader.course.used_files import read_code
from grader.exercise import Seed
from grader.grading.student import StudentWork
from grader.notebook.statements import reachable, split_cell
from grader.records.results import AutoMark, Result


@dataclass(frozen=True)
class MarkKeys:
    """Makes the digest of all that one mark depends on, apart from the marks that it needs."""

    assignment: Assignment
    seed: Seed
    shared: str
    """A digest of the notebook, the settings and the course, without the suite's exercises."""

    def of_all(self, result: Result, work: StudentWork) -> dict[str, str]:
        """Return the keys of a new result's marks, leaving out each that is in any doubt."""
        if work.runner.wrote_files:  # One exercise may have left something for the next.
            return {}
        marks = [m for m in result.marks if not (m.written or m.search_fault)]
        if any(mark.status == "ungraded" for mark in marks):  # Its cause may fail others too.
            marks = [mark for mark in marks if mark.passed]
        if work.program.replaced:  # A mark may then come from a second try, with other code.
            marks = [m for m in marks if m.passed and work.passes(m.exercise)]
        return {mark.exercise: key for mark in marks if (key := self._of(mark))}

    def _of(self, mark: AutoMark) -> str:
        own = _exercise_digest(self.assignment, mark.exercise, self.seed, not mark.passed)
        return own and _digest([self.shared, own])

    def still_valid(self, earlier: Result) -> Mapping[str, AutoMark]:
        """Return the marks whose exercise is as it was, and whose prerequisites are too."""
        needs = {name: exercise.needs for name, exercise in self.assignment.exercises.items()}
        keyed = [m for m in earlier.marks if m.exercise in needs.keys() & earlier.mark_keys.keys()]
        unchanged = {m.exercise: m for m in keyed if earlier.mark_keys[m.exercise] == self._of(m)}
        return {
            name: mark
            for name, mark in unchanged.items()
            if all(need in unchanged for need in prerequisites(name, needs))
        }


@functools.cache
def _exercise_digest(assignment: Assignment, name: str, seed: Seed, with_hints: bool) -> str:
    """Digest an exercise as data. Return "" if code in the suite has a say in its marks."""
    exercise, suite = assignment.exercises[name], vars(assignment.declarations)
    has_plain_tests = any(key.startswith((f"test_{name}", "Test")) for key in suite)
    if has_plain_tests or type(exercise.judge).__module__ == assignment.suite_module:
        return ""
    try:
        quiz = exercise.quiz(seed)
        parts = [
            _shared_by_the_suite(assignment),
            replace(quiz, mistakes=(), milestones=()).freeze(),
        ]
        if with_hints:  # A right answer never meets them.
            parts += [_source_of_hints(assignment, name), quiz.constant_passes()]
        return _digest(parts)
    except Exception:  # A fault in the suite, which judging the exercise reports.
        return ""


def _source_of_hints(assignment: Assignment, name: str) -> list[str]:
    """Return the code behind an exercise's mistakes and milestones, which are slow to run."""
    exercise = assignment.exercises[name]
    statements = split_cell(read_code(assignment.suite))[0]
    names = reachable({name, *(f.__name__ for f in exercise.functions_for_hints)}, statements)
    hints = [mistake.hint for mistake in exercise.mistakes]
    return hints + [s.shape for s in statements if s.binds & names]


@functools.cache
def _shared_by_the_suite(assignment: Assignment) -> object:
    """Describe what in a suite or its handout can affect an exercise, and is not in its quiz."""
    exercises, handout = assignment.exercises, assignment.handout
    given = handout.given
    statements = ast.parse(read_code(assignment.suite)).body
    return [
        [ast.dump(statement) for statement in statements if not _only_defines(statement)],
        sorted(set(handout.modules(e.judge for e in exercises.values()))),
        [handout.cells_as_json().decode(), handout.files],
        [given.stubs, given.variables, given.seconds],
        [(name, e.answer, e.timeout, e.is_variable) for name, e in exercises.items()],
    ]


def _only_defines(statement: ast.stmt) -> bool:
    """Say whether a statement only binds a name, and one that means nothing to pytest."""
    match statement:
        case ast.FunctionDef(name=name, decorator_list=decorators):
            is_fixture = any("fixture" in ast.unparse(decorator) for decorator in decorators)
            return not (is_fixture or name.startswith(("setup", "teardown")))
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return not name.startswith("pytest")
        case ast.Import() | ast.ImportFrom() | ast.ClassDef() | ast.Expr(value=ast.Constant()):
            return True
    return False


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
