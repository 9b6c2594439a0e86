"""One folder of an nbgrader course's `source/`: its notebooks, and the files beside them."""

import fnmatch
import functools
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.check.handout import Handout
from grader.common.errors import Unreadable, UserError
from grader.course.assignment import Assignment, GradebookCell
from grader.course.libraries import chosen_by_the_course
from grader.course.masters import Task
from grader.course.nbgrader.declared import DeclaredExercises, suite_name
from grader.course.nbgrader.handouts import handout_of
from grader.course.nbgrader.settings import Settings
from grader.course.nbgrader.source import Role, SourceCell, SourceNotebook, read_source
from grader.course.used_files import read_code, used_by
from grader.notebook.statements import split_cell, union

_DRAWS = re.compile(r"%(matplotlib|pylab)|\.(plot|hist|boxplot)\b|\bseaborn\b")
_NOTEBOOK_FILE = re.compile(r"ipynb|nbimporter|%run\b")


@dataclass(frozen=True, eq=False)
class NbgraderAssignment(Assignment):
    """Each graded cell is an exercise, named by its `grade_id`."""

    settings: Settings

    @property
    def master(self) -> Path:
        return self.settings.source_folder(self.name)

    @functools.cached_property
    def _read(self) -> tuple[dict[str, SourceNotebook], str]:
        """A faulty draft must not stop the grading of other assignments, so nothing is raised."""
        notebooks, problem = {}, ""
        for path in notebooks_in(self.master):
            try:
                notebooks[path.stem] = read_source(path, self.settings)
            except Unreadable as error:
                notebooks[path.stem] = SourceNotebook(path.stem, (), "", "python")
                problem = f"The assignment's source cannot be used. {error}"
        return notebooks, problem

    @property
    def notebooks(self) -> dict[str, SourceNotebook]:
        return self._read[0]

    @property
    def problem(self) -> str:
        """Why no submission to this assignment can be graded, if that is so."""
        if self._read[1] or self.tasks:
            return self._read[1]
        return f"No cell of {self.name} is graded in nbgrader, so there is nothing to mark."

    @property
    def suite(self) -> Path:
        return self.course.suites / f"{suite_name(self.name)}.py"

    @functools.cached_property
    def declared(self) -> DeclaredExercises | None:
        if not self.suite.is_file() or self._read[1]:
            return None
        own = (self.master, self.notebooks, self.shareable_files)
        declared = DeclaredExercises(self.course, self.name, *own)
        return declared if declared.tasks else None

    @functools.cached_property
    def exercise_names(self) -> dict[tuple[str, str], str]:
        """By notebook and `grade_id`. An id that two exercises have gets the notebook in front."""
        graded = [
            (notebook.name, cell.grade_id)
            for notebook in self.notebooks.values()
            for cell in notebook.cells
            if cell.is_graded
        ]
        placements = self.declared.placements if self.declared else {}
        counts = Counter([*placements, *(grade_id for _, grade_id in graded)])
        names = {key: key[1] if counts[key[1]] == 1 else ":".join(key) for key in graded}
        for name, place in placements.items():
            names |= {(place.notebook.name, test.grade_id): name for test in place.replaces}
        return names

    @functools.cached_property
    def tasks(self) -> dict[str, Task]:
        declared, tasks = self.declared, dict[str, Task]()
        for notebook in self.notebooks.values():
            for cell in notebook.cells:
                if declared:
                    tasks |= {name: declared.tasks[name] for name in declared.exercises_in(cell)}
                name = self.exercise_names.get((notebook.name, cell.grade_id))
                if name and name not in tasks:
                    tasks[name] = _task(name, cell, notebook)
        return tasks

    @functools.cached_property
    def notebook(self) -> dict[str, Any]:
        """The cells of all the notebooks, one after another."""
        cells = [
            cell_as_json(cell.is_code, cell.source, _metadata(cell)) | {"id": cell.id}
            for notebook in self.notebooks.values()
            for cell in notebook.cells
        ]
        return {"cells": cells}

    @property
    def title(self) -> str:
        return self.name

    @functools.cached_property
    def handout(self) -> Handout:
        points = {task.name: task.points for task in self.tasks.values()}
        replaced = frozenset(self.shareable_files.keys() - self.student_files)
        return handout_of(self.name, self.notebooks, points, replaced)

    @functools.cached_property
    def shareable_files(self) -> dict[str, Path]:
        """All that lies beside the notebooks and is not ignored, since nbgrader releases it."""
        found = {}
        for folder, folders, names in os.walk(self.master, followlinks=True):
            folders[:] = sorted(name for name in folders if not self._is_ignored(name))
            for path in (Path(folder, name) for name in sorted(names)):
                if path.is_file() and not self._is_ignored(path.name):
                    found[path.relative_to(self.master).as_posix()] = path
        return {name: path for name, path in found.items() if path.suffix != ".ipynb"}

    def _is_ignored(self, name: str) -> bool:
        patterns = (*self.settings.ignore, ".git", ".ipynb_checkpoints", "__pycache__")
        return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)

    @functools.cached_property
    def files(self) -> dict[str, bytes]:
        try:
            return {name: path.read_bytes() for name, path in self.shareable_files.items()}
        except OSError as error:
            raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None

    @property
    def student_files(self) -> set[str]:
        """The files of which the student's copy counts, where they hand one in."""
        return {Path(name).as_posix() for name in self.settings.student_files.get(self.name, ())}

    @property
    def autotest_templates(self) -> Path:
        own = self.master / self.settings.autotest_file
        return own if own.is_file() else self.settings.root / self.settings.autotest_file

    def further_inputs(self) -> list[bytes]:
        settings = self.settings
        rules = (settings.harmless_stderr, settings.autotest_marker, settings.hashed_marker)
        described = [
            (n.name, n.kernel, n.language, c.role, c.points, c.released, sorted(c.hidden_lines))
            for n in self.notebooks.values()
            for c in n.cells
        ]
        inputs = [ascii((rules, sorted(self.student_files), described, list(self.files))).encode()]
        inputs += [p.read_bytes() for p in (self.autotest_templates, self.suite) if p.is_file()]
        return [*inputs, *self.files.values()]

    @functools.cached_property
    def exercise_of(self) -> dict[tuple[str, str], str]:
        """By notebook and `grade_id`: the exercise that an answer cell's code is shown under."""
        found = {}
        for name, notebook in self.notebooks.items():
            for test in (cell for cell in reversed(notebook.cells) if cell.role is Role.TEST):
                for answer in notebook.answers_to(test):
                    found[name, answer.grade_id] = self.exercise_names[name, test.grade_id]
        return found | self.exercise_names

    def exercise_answered_in(self, grade_id: str) -> str:
        return next((name for key, name in self.exercise_of.items() if key[1] == grade_id), "")

    def gradebook_cells(self, task: Task) -> list[GradebookCell]:
        found = []
        for notebook in self.notebooks.values():
            for cell in notebook.cells:
                if self.exercise_names.get((notebook.name, cell.grade_id)) == task.name:
                    answers = notebook.answers_to(cell) if cell.role is Role.TEST else [cell]
                    answer = answers[-1].grade_id if answers else ""
                    found.append(GradebookCell(notebook.name, cell.grade_id, answer, cell.points))
        total = sum(place.share for place in found)
        return [replace(p, share=p.share / total if total else 1 / len(found)) for p in found]

    def rebuilt(self, answers: Mapping[str, str]) -> dict[str, dict[str, Any]]:
        """`answers` are by exercise for a task, and by `OwnCell.answer_cell` for the others."""
        rebuilt = {}
        for name, notebook in self.notebooks.items():
            cells = []
            for cell in notebook.cells:
                answer = answers.get(f"{name}:{cell.grade_id}") if cell.is_answer else None
                cells.append(cell_as_json(cell.is_code, answer or cell.released, _metadata(cell)))
                if cell.role is Role.TASK:
                    work = answers.get(self.exercise_names[name, cell.grade_id], "")
                    cells.append(cell_as_json(False, work, {}))
            rebuilt[name] = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
            for number, made in enumerate(cells):
                made["id"] = f"cell-{number}"
        return rebuilt

    @functools.cached_property
    def reads_notebooks(self) -> bool:
        """Whether a cell may open, run or import a notebook, so that those must lie beside it."""
        cells = (cell for notebook in self.notebooks.values() for cell in notebook.cells)
        return any(cell.is_code and _NOTEBOOK_FILE.search(cell.source) for cell in cells)

    def libraries(self, notebook: SourceNotebook) -> list[str]:
        """The installed modules that the master imports. A worker can start with them loaded."""
        code = [cell.source for cell in notebook.cells if cell.is_code]
        modules = {name: p for name, p in self.shareable_files.items() if name.endswith(".py")}
        code += map(read_code, used_by(code, modules).values())
        imports = (s for text in code for s in split_cell(text)[0] if s.is_import)
        drawing = ["matplotlib.pyplot"] if any(map(_DRAWS.search, code)) else []
        return chosen_by_the_course([*union(s.modules for s in imports), *drawing], modules)


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.ipynb") if path.is_file())


def cell_as_json(is_code: bool, text: str, metadata: dict[str, Any]) -> dict[str, Any]:
    cell = {"cell_type": "code" if is_code else "markdown", "source": text, "metadata": metadata}
    return cell | ({"execution_count": None, "outputs": []} if is_code else {})


def _metadata(cell: SourceCell) -> dict[str, Any]:
    """The cell's metadata, as today's nbgrader writes it."""
    if cell.role is Role.GIVEN:
        return {}
    flags = {
        "schema_version": 3,
        "grade_id": cell.grade_id,
        "grade": cell.role in (Role.TEST, Role.MANUAL),
        "solution": cell.is_answer,
        "locked": cell.is_locked,
        "task": cell.role is Role.TASK,
    }
    return {"nbgrader": flags | ({"points": cell.points} if cell.is_graded else {})}


def _task(name: str, cell: SourceCell, notebook: SourceNotebook) -> Task:
    if cell.role is Role.TEST:
        solution = "\n\n".join(answer.source for answer in notebook.answers_to(cell))
    else:
        solution = f"```python\n{cell.solution}\n```" if cell.is_code else cell.solution
        solution += f"\n\nRubric:\n\n{cell.mark_scheme}" if cell.mark_scheme else ""
    return Task(
        name=name,
        points=cell.points,
        written=cell.role is not Role.TEST,
        solution=solution.strip(),
        prompt=cell.released if cell.role is Role.TASK else notebook.statement_of(cell),
        graded_cell=cell.grade_id,
    )
