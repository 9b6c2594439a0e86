"""What a suite's `student` fixture is: a submission whose answers can be judged and called."""

import builtins
import contextlib
import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

from grader.check.errors import Unfit
from grader.check.explain import explain
from grader.check.forbidden import broken_rule
from grader.check.handout import Handout
from grader.check.judges import Exact, HeldOut, as_floats
from grader.check.quiz import Quiz, prerequisites
from grader.check.verdict import assess
from grader.common.verdict import Verdict
from grader.course.assignment import Assignment
from grader.course.libraries import chosen_by_the_course
from grader.grading.master import master_of
from grader.notebook.program import Program
from grader.notebook.reading import Notebook
from grader.notebook.statements import union
from grader.records.settings import Config
from grader.sandbox import plain
from grader.sandbox.calls import Outcome, encode_call
from grader.sandbox.confined import ConfinedRunner
from grader.sandbox.launcher import Launcher
from grader.sandbox.modules import lacking
from grader.sandbox.probes import Probe, Request

UNDER_EXAMINATION = pytest.StashKey["StudentWork"]()
"""Where `ksvm grade` puts the submission that the fixture should give."""


class AnswerRaised(Exception):
    """What a plain test gets where the answer raised an exception. Uncaught, it fails the test."""

    def __str__(self) -> str:
        return str(self.args[0])


class StudentWork:
    """`student.mean([1, 2, 6])` calls that answer in the sandbox and returns plain data."""

    def __init__(
        self,
        notebook: Notebook,
        assignment: Assignment,
        config: Config,
        launcher: Launcher,
        handout: Handout | None = None,
        as_handed_in: bool = False,
        kept: Mapping[str, Verdict] | None = None,
    ) -> None:
        """`handout` is for the build, which tries out one that it has not yet written.

        `kept` has the verdicts of an earlier run that still hold. Those exercises are skipped.
        """
        self.kept, self._is_a_second_try = kept or {}, as_handed_in
        self._handout = handout or assignment.handout
        self.assignment, self.suite = assignment, assignment.exercises
        self.program = Program(notebook, self._handout.given, as_handed_in)
        self._seed = config.seed
        modules = self._handout.modules(exercise.judge for exercise in self.suite.values())
        modules += _set_up_libraries(assignment, self._handout)
        self._runner_for = lambda program: ConfinedRunner(launcher, program, modules, config.limits)
        self.runner = self._runner_for(self.program)
        self._verdicts: dict[str, Verdict] = {}
        self.helped: dict[str, list[str]] = {}
        """The prerequisites that the master's stood in for, by exercise."""

    def close(self) -> None:
        self.runner.close()

    def verdict(self, name: str) -> Verdict:
        if name not in self._verdicts:
            self._verdicts[name] = self._judge(self.suite[name].quiz(self._seed))
        return self._verdicts[name]

    def passes(self, name: str) -> bool:
        return (self.kept.get(name) or self.verdict(name)).passed

    def lacking_packages(self, name: str) -> list[str]:
        """List the packages that the answer failed for want of, and that this machine lacks."""
        if not re.search("NameError|ModuleNotFoundError", self.verdict(name).problem):
            return []
        statements = [step.statement for step in self.program.steps]
        reached = self.program.reached_from(self.suite[name].answer)
        return lacking(module for s in statements if s.binds & reached for module in s.modules)

    def _judge(self, quiz: Quiz) -> Verdict:
        if ruled_out := broken_rule(quiz, self.program):
            return ruled_out
        outcomes = self.runner.run(quiz.request)
        verdict = assess(quiz, outcomes)
        if verdict.passed:
            return verdict
        if quiz.is_variable and (again := self._undisturbed(quiz)) and again.passed:
            return again
        verdict, stand_ins, outcomes = self._follow_through(quiz, verdict, outcomes)
        if self._is_a_second_try:  # Only a pass counts there, so no cause is wanted.
            return verdict
        with self.runner.searching(), contextlib.ExitStack() as stack:
            # Edits are tried beside right earlier answers, or one might only make up for theirs.
            helped = functools.cache(lambda: stack.enter_context(self._with_master(stand_ins)))
            run_edited = (lambda request: helped().run(request)) if stand_ins else None
            handout, run = self._handout, self.runner.run
            master = master_of(self.assignment, quiz.name, self._seed)
            return explain(verdict, quiz, outcomes, handout, self.program, run, run_edited, master)

    def _undisturbed(self, quiz: Quiz) -> Verdict | None:
        """Judge a variable again, if one of the student's earlier cells changed its given data."""
        inputs = self.assignment.program.given_variables(quiz.answer)
        if not (found := self.program.undisturbed(quiz.answer, inputs)):
            return None
        program, step = found
        with self._runner_for(program) as runner:
            verdict = assess(quiz, runner.run(quiz.request))
        return verdict.noting(
            f"{step.place} changes the given data, and was left out for this answer."
        )

    def _follow_through(
        self, quiz: Quiz, first: Verdict, outcomes: list[Outcome]
    ) -> tuple[Verdict, list[str], list[Outcome]]:
        """Try a failed answer again, with the master's version of the earlier answers it calls.

        Those that passed are replaced too, since a right one may return a list or a column that
        trips its caller. But the caller may equally count on that, so they also get to stay.
        With the verdict come the stand-ins that leave only its own fault, and its outcomes then.
        """
        used = self._prerequisites_used(quiz)
        broken = self._stand_ins(quiz, [need for need in used if not self.passes(need)])
        attempts = [broken]
        # Loading is the dear part of a variable or a score, and one that ran was not tripped.
        if first.status == "error" or not (quiz.is_variable or isinstance(quiz.judge, HeldOut)):
            attempts.append(self._stand_ins(quiz, used))
        best, names = first, list[str]()
        for stand_ins in map(list, dict.fromkeys(tuple(names) for names in attempts if names)):
            with self._with_master(stand_ins) as runner:
                helped = runner.run(quiz.request)
            again = assess(quiz, helped)
            is_better = (again.fraction, bool(again.diagnosis)) > (
                best.fraction,
                bool(best.diagnosis),
            )
            if is_better or stand_ins == broken:
                names, outcomes = stand_ins, helped
            if is_better:
                best = again
            if best.passed:
                break
        if best is first:
            return first, names, outcomes
        self.helped[quiz.name] = names
        return _without_the_masters_part(best, names), names, outcomes

    def _prerequisites_used(self, quiz: Quiz) -> list[str]:
        reached = self.program.reached_from(quiz.answer)
        needs = prerequisites(quiz.name, {name: e.needs for name, e in self.suite.items()})
        return [need for need in needs if self.suite[need].answer in reached]

    def _stand_ins(self, quiz: Quiz, needs: list[str]) -> list[str]:
        """Name the answers of these exercises; or their methods, where the class is the quiz's."""
        names = []
        for need in map(self.suite.__getitem__, needs):
            if need.answer != quiz.answer:
                names.append(need.answer)
            elif set(quiz.methods) - set(need.methods):
                methods = [name for name in need.methods if name != "__init__"] or ["__init__"]
                names += [f"{need.answer}.{method}" for method in methods]
        # With all of its own methods replaced, nothing of the student's would be judged.
        own = {f"{quiz.answer}.{name}" for name in quiz.methods if name != "__init__"}
        if own and own <= set(names):
            names = [name for name in names if name not in own]
        return list(dict.fromkeys(names))

    def _with_master(
        self, stand_ins: list[str]
    ) -> contextlib.AbstractContextManager[ConfinedRunner]:
        master = _master_program(self.assignment, tuple(stand_ins))
        return self.runner.with_master(master, stand_ins)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self).get("suite", ()):
            raise AttributeError(f"this notebook has no exercise called {name}")
        return functools.partial(self._call, name)

    def _call(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        verdict = self.verdict(name)
        if verdict.status in ("timeout", "missing"):
            pytest.fail(verdict.problem, pytrace=False)
        exercise = self.suite[name]
        exact = exercise.as_written
        sent = plain.decode(plain.encode(list(args), exact))
        request = Request(
            exercise.answer,
            Exact() if exact else Probe(),
            [encode_call(sent, keywords, typed=())],
            seconds=exercise.timeout,
            use=exercise.use_source,
        )
        if name in self.helped:
            with self._with_master(self.helped[name]) as runner:
                [outcome] = runner.run(request)
        else:
            [outcome] = self.runner.run(request)
        if outcome.ending == "raised":
            raise _raised(outcome.error_type, outcome.message)
        if outcome.ending != "returned":
            pytest.fail(outcome.message, pytrace=False)
        if isinstance(outcome.value, list) and not exercise.quiz(None).judge.keeps_containers:
            with contextlib.suppress(Unfit), np.errstate(all="ignore"):
                return as_floats(outcome.value)
        return outcome.value


def _raised(kind: str, message: str) -> Exception:
    """Make an `AnswerRaised` that is also of the built-in type raised, for `pytest.raises`."""
    builtin = getattr(builtins, kind, None)
    if isinstance(builtin, type) and issubclass(builtin, Exception):
        with contextlib.suppress(TypeError):  # A few want more than a message.
            return type(kind, (AnswerRaised, builtin), {})(message)
    return AnswerRaised(message)


def _without_the_masters_part(verdict: Verdict, stand_ins: list[str]) -> Verdict:
    """Remove from a verdict all that came from a process which held the master's code."""
    names = " and ".join(stand_ins)
    why = f"Marked with our {names} in place of yours, so that one slip is not charged twice."
    if verdict.passed:
        return Verdict(verdict.exercise, "correct", 1.0, notes=(why,))
    return replace(
        verdict,
        got="",
        got_rows=(),
        differing=(),
        problem=f"{why} It is still wrong. The result is not shown, as our code had a part in it.",
        hint=verdict.hint if verdict.diagnosis else "",
        line=None,
        notes=(),
        picture="",
    )


def _set_up_libraries(assignment: Assignment, handout: Handout) -> list[str]:
    """List the libraries that the given code imports for the master's answers."""
    given = union(s.modules for s in handout.given.setup_statements if s.is_import)
    return chosen_by_the_course(given & assignment.program.modules, handout.files)


@functools.cache
def _master_program(assignment: Assignment, stand_ins: tuple[str, ...]) -> Program:
    return assignment.program.only_for(stand_ins)
