"""Grade an assignment's master and its blank notebook, before a build lets it go to students."""

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader.authoring.build_record import cache_folder, libraries
from grader.authoring.opened_files import not_watching
from grader.check.handout import Handout
from grader.check.judges import HeldOut
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.common.verdict import Verdict
from grader.course.assignment import Assignment
from grader.course.files import installed_digest
from grader.course.folder import Course
from grader.course.masters import code_of, grade_id
from grader.notebook.reading import Cell, Notebook
from grader.records.settings import Config
from grader.sandbox import plain
from grader.sandbox.launcher import Launcher
from grader.sandbox.process import SandboxFault

_USES_SETS = re.compile(r"""Set\(|SetComp\(|'(set|frozenset|keys)'|{"set":""")
_MOST_LEVELS = 2
_EFFECTS = {"printed": "prints", "arguments": "changes an argument", "drawn": "draws"}


class TrialSetup(contextlib.ExitStack):
    """What all the trials of one build share: the settings, and workers' warm processes."""

    def __init__(self, course: Course, config: Config) -> None:
        super().__init__()
        self.config, self._secrets = config, course.secrets
        self._launchers: dict[int, Launcher] = {}

    def launcher(self, hash_seed: int) -> Launcher:
        if hash_seed not in self._launchers:
            self._launchers[hash_seed] = self.enter_context(Launcher(self._secrets, hash_seed))
        return self._launchers[hash_seed]


def try_out(
    assignment: Assignment,
    notebook: dict[str, Any],
    setup: TrialSetup,
    make_handout: Callable[[], Handout],
) -> None:
    """Raise unless the master earns full marks twice over, and the student `notebook` earns none.

    An exercise whose master gives its result in a set's order is told to ignore that order.
    """
    for exercise in assignment.exercises.values():
        exercise.allow_for_hash_order(0)
    with assignment.naming_faults(assignment.suite):
        record = _record_of(assignment, make_handout(), setup.config)
    with not_watching():  # Nothing that a trial reads goes into a generated file.
        hash_orders = None
        with contextlib.suppress(OSError, ValueError):
            hash_orders = dict(json.loads(record.read_bytes()))
        if hash_orders is None:
            try:
                hash_orders = _Trial(assignment, notebook, make_handout, setup).run()
            except SandboxFault as fault:
                raise UserError(f"{assignment.master} cannot be graded: {fault}") from None
            with contextlib.suppress(OSError, UserError):
                write_atomically(record, json.dumps(hash_orders))
    for name, levels in hash_orders.items():
        assignment.exercises[name].allow_for_hash_order(levels)


def notices(assignment: Assignment) -> Iterator[str]:
    """Tell the author of what is compared, or is not, though the suite does not say so."""
    for name, exercise in assignment.exercises.items():
        quiz = exercise.quiz(0)
        compared = {effect for trial in quiz.trials for effect in trial.effects}
        is_guess = exercise.effects is None and not any(t.ignores_value for t in quiz.trials)
        for effect in quiz.effects if is_guess else ():
            said = f"{name}: the master {_EFFECTS[effect]} as well as returning a value"
            if effect in compared:
                yield f"{said}, and answers must too. If that is not meant, write effects=[]."
            else:
                yield (
                    f"{said}. Its statement does not ask for that, so it is not compared. "
                    f'To demand it, write effects=["{effect}"].'
                )
        if quiz.hash_order or exercise.cell.lists_a_set and not exercise.use:
            yield f"{name}: the master's result is in a set's order, so any order is accepted."


def _record_of(assignment: Assignment, handout: Handout, config: Config) -> Path:
    """Name the file that says that this code, on these cases, has been tried before."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + assignment.suite.read_bytes())
    settings = [installed_digest(), libraries(), str(config.seed), repr(config.limits)]
    digest.update(json.dumps([settings, code_of(assignment.notebook), handout.files]).encode())
    for exercise in assignment.exercises.values():
        quiz = exercise.quiz(config.seed)
        digest.update(quiz.request.line + repr(list(quiz.trials[0].effects)).encode())
        if not exercise.uses_master or isinstance(quiz.judge, HeldOut):  # Not the master's own.
            for trial in quiz.trials:
                digest.update(json.dumps(plain.encode(trial.expected, True)).encode())
    return cache_folder() / "tried" / digest.hexdigest()


class _Trial:
    def __init__(
        self,
        assignment: Assignment,
        notebook: dict[str, Any],
        make_handout: Callable[[], Handout],
        setup: TrialSetup,
    ) -> None:
        self._assignment, self._make_handout, self._setup = assignment, make_handout, setup
        config = setup.config
        solutions = {t.cell: t.solution for t in assignment.tasks.values() if not t.written}
        self._blank, self._solved = _cells(notebook, {}), _cells(notebook, solutions)
        code = [step.statement.shape for step in assignment.program.steps]
        cases = [e.quiz(config.seed).request.line.decode() for e in assignment.exercises.values()]
        self._uses_sets = any(map(_USES_SETS.search, (*code, *cases)))

    def run(self) -> dict[str, int]:
        """Return how many levels of each result's lists are in a set's order."""
        if not self._assignment.exercises:
            return {}
        launcher = self._setup.launcher(hash_seed=0)
        self._require_full_marks(launcher, "")
        self._require_full_marks(launcher, " when it is run a second time")
        self._require_no_marks(launcher)
        # Python orders a set of strings by a seed, which differs from one process to the next.
        for hash_seed in (1, 2) if self._uses_sets else ():
            launcher = self._setup.launcher(hash_seed)
            self._require_full_marks(launcher, " when its sets are in another order")
        return {name: e.hash_order for name, e in self._assignment.exercises.items()}

    def _require_full_marks(self, launcher: Launcher, when: str) -> None:
        first_failures: dict[str, Verdict] = {}
        while failed := [v for v in self._grade(self._solved, launcher) if not v.passed]:
            name = failed[0].exercise
            verdict = first_failures.setdefault(name, failed[0])
            exercise = self._assignment.exercises[name]
            if not self._uses_sets or exercise.hash_order == _MOST_LEVELS:
                raise UserError(
                    f"{self._assignment.master}: the master does not earn full marks for "
                    f"{name}{when}, so a right answer might not either.\n{verdict.as_text()}\n"
                    "The master is graded as a student is. It can use only what students have, and "
                    "its result may not depend on the clock, on chance or on the order of a set."
                )
            exercise.allow_for_hash_order(exercise.hash_order + 1)

    def _require_no_marks(self, launcher: Launcher) -> None:
        for verdict in self._grade(self._blank, launcher):
            if verdict.fraction:
                raise UserError(
                    f"{self._assignment.master}: the untouched stub of {verdict.exercise} earns "
                    f"{verdict.fraction:.0%} of its points. Move more of the answer between the "
                    "solution markers, or add cases that only a right answer passes."
                )

    def _grade(self, notebook: Notebook, launcher: Launcher) -> list[Verdict]:
        from grader.grading.pytest_session import Examiner
        from grader.grading.student import StudentWork

        assignment = self._assignment
        work = StudentWork(notebook, assignment, self._setup.config, launcher, self._make_handout())
        has_plain_tests = any(
            name.startswith("test_") for name in vars(assignment.declarations).keys() - work.suite
        )
        with contextlib.closing(work):
            if not (has_plain_tests and notebook is self._solved):
                return list(map(work.verdict, work.suite))
            findings = Examiner(assignment.course).examine(work)
        for name, found in findings.items():
            if isinstance(found, str):
                raise UserError(f"{assignment.suite}: the master's {name} is not graded. {found}")
        return [found for found in findings.values() if isinstance(found, Verdict)]


def _cells(notebook: dict[str, Any], answers: dict[str, str]) -> Notebook:
    return tuple(
        Cell(c["cell_type"] == "code", answers.get(grade_id(c), c["source"]), grade_id(c))
        for c in notebook["cells"]
    )
