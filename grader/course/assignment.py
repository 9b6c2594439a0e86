"""One assignment: its master, its suite and its handout, each read when first needed."""

import base64
import contextlib
import functools
import graphlib
import importlib
import io
import json
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.check.handout import Handout
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.course import masters
from grader.course.borrowing import LENT_PREFIX
from grader.course.masters import Task
from grader.course.student_files import StudentFiles
from grader.course.used_files import files_in, used_by
from grader.notebook.given import Given
from grader.notebook.program import Program
from grader.notebook.reading import Cell
from grader.notebook.statements import split_cell
from grader.notebook.variables import copies

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.exercise import Exercise


@dataclass(frozen=True)
class GradebookCell:
    """Where nbgrader's gradebook keeps an exercise's score, or a share of it."""

    notebook: str
    graded_cell: str
    answer_cell: str
    """The cell that takes the comment. Empty if there is none."""
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class Assignment:
    """One notebook of a course, with its suite and its handout."""

    course: "Course"
    name: str

    @property
    def master(self) -> Path:
        return self.course.masters / self.name / f"{self.name}.ipynb"

    @property
    def student_notebook(self) -> Path:
        return self.course.root / "assignments" / self.name / f"{self.name}.ipynb"

    @property
    def suite(self) -> Path:
        return self.course.suites / f"test_{self.name}.py"

    @property
    def suite_module(self) -> str:
        return f"{self.course.layout.suites_package}.test_{self.name}"

    @functools.cached_property
    def notebook(self) -> dict[str, Any]:
        """The master, with the metadata and the cells that its author may leave out."""
        try:
            return masters.completed(self.master.read_bytes(), self.name, self._declared_points)
        except masters.MasterFault as fault:
            raise UserError(f"{self.master}: {fault}") from None

    @functools.cached_property
    def tasks(self) -> dict[str, Task]:
        """The master's exercises, coded and written, in their order."""
        return masters.tasks_of(self.notebook)

    @property
    def title(self) -> str:
        return masters.title_of(self.notebook) or self.name

    @property
    def setup(self) -> list[str]:
        """The code of the set-up cell, and of the given cells that answers use."""
        return masters.setup_of(self.notebook)

    @functools.cached_property
    def handout(self) -> Handout:
        """What was last built. Raises if the exercises or their files have changed since."""
        handout = self.course.handouts.get(self.name)
        if (
            handout is None
            or handout.points.keys() != self.tasks.keys()
            or handout.files != self.public_files(handout.files)
        ):
            raise UserError(f"{self.name} has changed since it was built. Run `ksvm build`.")
        return handout

    @property
    def declared(self) -> "Assignment | None":
        """The part of the assignment that its suite judges, which is usually all of it."""
        return self

    def further_inputs(self) -> list[bytes]:
        """Return what could move a mark, beyond the master's cells, the suite and the handout."""
        return []

    def exercise_answered_in(self, grade_id: str) -> str:
        """Name the exercise that the answer cell with this id is for."""
        return grade_id

    def gradebook_cells(self, task: Task) -> list[GradebookCell]:
        return [GradebookCell(self.name, task.graded_cell, task.name)]

    def rebuilt(self, answers: Mapping[str, str]) -> dict[str, dict[str, Any]]:
        """Make each student notebook, by its name, with these answers in it."""
        return {self.name: filled_in(self, answers)}

    @functools.cached_property
    def shareable_files(self) -> dict[str, Path]:
        """The files in `public/` and beside the master. `files_for_students` picks from them."""
        beside = files_in(self.master.parent)
        return files_in(self.course.public) | {k: v for k, v in beside.items() if v != self.master}

    @functools.cached_property
    def files_for_students(self) -> StudentFiles:
        return StudentFiles(self)

    def public_files(self, names: Iterable[str]) -> dict[str, str]:
        """Read these shareable files in base64, as a handout holds them."""
        paths = self.shareable_files
        return {n: base64.b64encode(paths[n].read_bytes()).decode() for n in names if n in paths}

    @functools.cached_property
    def declarations(self) -> ModuleType:
        """The suite, imported."""
        if not self.suite.exists():
            raise UserError(f"{self.name} has no suite. Write {self.suite}.")
        self.course.make_importable()
        importlib.invalidate_caches()
        with self.naming_faults(self.suite):
            return importlib.import_module(self.suite_module)

    @functools.cached_property
    def _declared(self) -> dict[str, "Exercise"]:
        """The suite's coded exercises, checked against the master, which has not been run."""
        from grader.exercise import exercises_in

        found = exercises_in(vars(self.declarations))
        lenders = {other.suite_module: other for other in self.course.select() if other is not self}
        for name, exercise in found.items():
            is_from_a_suite = exercise.suite.rpartition(".")[2].startswith(("test_", LENT_PREFIX))
            if is_from_a_suite and exercise.suite != self.suite_module:
                if exercise.suite in lenders:  # Its mistakes may call that master's answers.
                    _ = lenders[exercise.suite].exercises
                found[name] = exercise.borrowed(found)
        self._check(found)
        with self.naming_faults(self.suite):
            for name, exercise in found.items():
                task = self.tasks[name]
                exercise.read_master(split_cell(task.solution)[0], task.prompt)
        return found

    @functools.cached_property
    def exercises(self) -> dict[str, "Exercise"]:
        """The declarations of the coded exercises, each with its right answer."""
        built = self.course.handouts.get(self.name)
        for name, exercise in self._declared.items():
            exercise.surroundings = self.beside_its_files
            exercise.needs = list(dict.fromkeys([*exercise.needs, *self._evident_needs(exercise)]))
            exercise.allow_for_hash_order(
                built.quizzes.get(name, {}).get("hash_order", 0) if built else 0
            )
            if exercise.uses_master:
                with self.naming_faults(self.suite):
                    exercise.adopt(self.solved[exercise.answer])
        return self._declared

    def _evident_needs(self, exercise: "Exercise") -> Iterator[str]:
        """Yield the exercises that a variable is computed from, or whose methods are called too."""
        from grader.check.quiz import prerequisites

        reached = self.program.reached_from(exercise.answer) if exercise.is_variable else ()
        needs = {name: other.needs for name, other in self._declared.items()}
        earlier = list(self.tasks)[: list(self.tasks).index(exercise.name)]
        for name, other in self._declared.items():
            if exercise.name in prerequisites(name, needs):
                continue
            if other.answer == exercise.answer:
                if other.methods and set(other.methods) < set(exercise.methods):
                    yield name
            elif other.answer in reached and name in earlier:
                yield name

    @functools.cached_property
    def program(self) -> Program:
        """The master, as the statements to run."""
        return self.program_with({})

    def program_with(self, instead: Mapping[str, str]) -> Program:
        """Make the master's program, with other code in the cells of some exercises."""
        tasks = [self.tasks[name] for name in self._declared]
        sources = {task.cell: task.solution for task in tasks}
        sources |= {self.tasks[name].cell: source for name, source in instead.items()}
        checks = {task.graded_cell: f'check("{task.name}")' for task in tasks}
        cells = []
        for cell in self.notebook["cells"]:
            name = masters.grade_id(cell)
            if name in sources or name in checks:
                cells.append(Cell(True, (sources | checks)[name], name))
            elif cell["cell_type"] == "code" and not masters.is_answer(cell):
                cells.append(Cell(True, cell["source"], name))
        demos = [cell.source for cell in cells if cell.grade_id not in sources]
        stubs = {task.answer: "" for task in tasks}
        variables = {name: e.answer for name, e in self._declared.items() if e.is_variable}
        seconds = {e.answer: e.timeout for e in self._declared.values() if e.timeout}
        return Program(
            tuple(cells), Given(self.setup, stubs, demos, {}, frozenset(), variables, seconds)
        )

    @functools.cached_property
    def solved(self) -> dict[str, Any]:
        """The master's answers and all that they use, run in this process."""
        return self.run(self.program)

    def run(self, program: Program, strict: bool = True) -> dict[str, Any]:
        """Run one of the master's programs in this process, and return its names.

        Unless it is `strict`, a statement that fails costs only itself, as in grading.
        """
        from grader.sandbox.calls import seeded
        from grader.sandbox.drawings import new_figures

        names: dict[str, Any] = {"__name__": "builtins", "display": print}
        settled: dict[str, Any] = {}
        if "matplotlib.pyplot" in program.modules:
            importlib.import_module("matplotlib.pyplot")
        ignoring = contextlib.suppress(Exception)
        silence = contextlib.redirect_stdout(io.StringIO())
        with self.beside_its_files(), silence, seeded(), new_figures():
            for step in program.steps:
                source = step.statement.source
                faults = self.naming_faults(self.master, source) if strict else ignoring
                if "get_ipython" not in step.statement.reads:  # A magic, which needs a kernel.
                    with faults:
                        exec(source, names)
                settled |= copies(names, step.settles)
        names.update(settled)
        return names

    @functools.cached_property
    def _workspace(self) -> tempfile.TemporaryDirectory[str] | None:
        """A folder with the files that the master's answers may use, if there are any."""
        offered = self.shareable_files
        files = {n: path for n, path in offered.items() if path.is_relative_to(self.master.parent)}
        texts = [*masters.ordinary_code_of(self.notebook), *masters.prose_of(self.notebook)]
        files |= used_by(texts, offered)
        if not files:
            return None
        folder = tempfile.TemporaryDirectory(prefix="ksvm-")
        for name, path in files.items():
            write_atomically(Path(folder.name, name), path.read_bytes())
        return folder

    @contextlib.contextmanager
    def beside_its_files(self) -> Iterator[None]:
        """Let the master's code find its modules and data, as a student's finds them."""
        if self._workspace is None:
            yield
            return
        folder, before = self._workspace.name, set(sys.modules)
        sys.path.append(folder)
        try:
            with contextlib.chdir(folder):
                yield
        finally:
            sys.path.remove(folder)
            for name in sys.modules.keys() - before:  # Another master may have one of that name.
                if str(getattr(sys.modules[name], "__file__", "")).startswith(folder):
                    del sys.modules[name]

    @contextlib.contextmanager
    def naming_faults(self, file: Path, code: str = "") -> Iterator[None]:
        """Turn an exception from an author's code into a message with the file and the cause."""
        try:
            yield
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
            cause = str(error)
            if isinstance(error, SyntaxError):
                places, cause = [*places, (error.filename or "", error.lineno)], error.msg
            folders = (self.course.root, self.course.suites, self.course.public)
            own = [f"{name}, line {line}" for name, line in places if Path(name).parent in folders]
            if own:
                where = own[-1]
            elif code:
                where = f"{file}, in `{code.splitlines()[0]}`"
            else:
                where = str(file)
            raise UserError(f"{where}: {type(error).__name__}: {cause}") from None

    def _declared_points(self) -> dict[str, masters.Declaration]:
        """Map each name that the suite declares to what the master has to know of it."""
        from grader.exercise import Exercise, Written

        return {
            name: masters.Declaration(
                isinstance(value, Written), value.points, getattr(value, "answer", "") or name
            )
            for name, value in vars(self.declarations).items()
            if isinstance(value, Exercise | Written)
        }

    def _check(self, exercises: Mapping[str, "Exercise"]) -> None:
        """Raise unless the suite and the master agree, and the prerequisites make sense."""
        coded = {task.name for task in self.tasks.values() if not task.written}
        declared = self._declared_points()
        if unmatched := sorted((coded ^ exercises.keys()) | (declared.keys() - self.tasks.keys())):
            raise UserError(
                f"{', '.join(unmatched)} must be both in {self.master}, between solution markers, "
                f"and in {self.suite}, but is in only one."
            )
        for name, (_, points, _) in declared.items():
            if points not in (None, self.tasks[name].points):
                raise UserError(
                    f"{self.suite}: {name} has {points} points here, and "
                    f"{self.tasks[name].points:g} in the metadata of {self.master.name}. "
                    "Keep one of the two."
                )
        for name in (n for n, value in vars(self.declarations).items() if callable(value)):
            if (
                name.startswith("test_")
                and name not in coded
                and not any(name.startswith(f"test_{n}") for n in coded)
            ):
                raise UserError(
                    f"{self.suite}: {name} must start with test_ and an exercise's name."
                )
        needs = {name: exercise.needs for name, exercise in exercises.items()}
        if unknown := sorted(set().union(*needs.values()) - coded):
            raise UserError(f"{self.suite} needs {unknown[0]!r}, which is no exercise of it.")
        try:
            graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as cycle:
            circle = " <- ".join(cycle.args[1])
            raise UserError(f"{self.suite}: the needs go in a circle: {circle}.") from None


def filled_in(assignment: Assignment, answers: Mapping[str, str]) -> dict[str, Any]:
    """Return the student notebook with these answers typed into their cells."""
    notebook = json.loads(assignment.student_notebook.read_bytes())
    in_cell = {assignment.tasks[name].cell: name for name in answers if name in assignment.tasks}
    for cell in notebook["cells"]:
        name = in_cell.get(masters.grade_id(cell), "")
        source = "".join(cell["source"])
        if name in answers:
            is_code = assignment.tasks[name].is_code
            source = answers[name] if is_code else source.replace("YOUR ANSWER HERE", answers[name])
        cell["source"] = source
    return notebook
