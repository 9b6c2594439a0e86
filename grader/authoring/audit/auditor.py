"""Measure a suite against answers whose label is known.

The answers are the course's own, so they run in this process, through the code that grades.
"""

import contextlib
import io
import itertools
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from grader.authoring.audit.answers import Answer, labelled_answers, mistakes_as_answers
from grader.authoring.audit.mends import doubtful_mends
from grader.authoring.audit.mutants import mutants
from grader.check.forbidden import broken_rule
from grader.check.judges import HeldOut
from grader.check.quiz import Quiz, Trial, is_right, matching_mistakes, observe
from grader.check.verdict import assess
from grader.common.verdict import Verdict
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.exercise import Exercise, Seed
from grader.notebook.statements import split_cell
from grader.sandbox.calls import Outcome
from grader.sandbox.in_process import InProcessRunner
from grader.sandbox.launcher import ONE_THREAD

CALL_SECONDS = 5
_TRIVIAL = ["None", "0", "1", "True", "False", "0.5", "[]", "args[0]", "args[0] * 0"]


@dataclass
class Findings:
    exercise: str
    right_answers: int = 0
    wrong_answers: int = 0
    mistakes: int = 0
    mutants: int = 0
    equivalent: int = 0
    # Each maps what went wrong to where it first did.
    refused: dict[str, str] = field(default_factory=dict)
    accepted: dict[str, str] = field(default_factory=dict)
    misnamed: dict[str, str] = field(default_factory=dict)
    surviving: dict[str, str] = field(default_factory=dict)

    @property
    def problems(self) -> list[str]:
        kinds = {
            "right answer refused": self.refused,
            "wrong answer accepted": self.accepted,
            "misnamed": self.misnamed,
            "mutant": self.surviving,
        }
        return [
            f"{k}: {what}  [{where}]" for k, all_ in kinds.items() for what, where in all_.items()
        ]


def audit(
    assignment: Assignment, seeds: Sequence[Seed], answers: Sequence[Answer] | None = None
) -> Iterator[Findings]:
    import matplotlib

    matplotlib.use("Agg")
    answers = labelled_answers(assignment) if answers is None else answers
    for name, exercise in assignment.exercises.items():
        with (
            contextlib.redirect_stdout(io.StringIO()),
            assignment.naming_faults(assignment.suite),
            assignment.beside_its_files(),
        ):
            own = [answer for answer in answers if answer.exercise == name]
            findings = _Auditor(assignment, exercise, seeds).run(own)
        yield findings


def audit_in_parallel(
    assignments: Sequence[Assignment], seeds: Sequence[Seed]
) -> Iterator[tuple[str, list[Findings]]]:
    os.environ.update(ONE_THREAD)
    names = [assignment.name for assignment in assignments]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        courses = (assignment.course for assignment in assignments)
        found = pool.map(_audit_whole, courses, names, itertools.repeat(seeds))
        yield from zip(names, found, strict=True)


def _audit_whole(course: Course, name: str, seeds: Sequence[Seed]) -> list[Findings]:
    declared = course.assignment(name).declared
    return list(audit(declared, seeds)) if declared else []


class _Candidate:
    """An answer under test. It meets each trial once, however many quizzes hold that trial."""

    def __init__(self, namespace: dict[str, Any], ruled_out: Verdict | None = None) -> None:
        self._runner, self._ruled_out = InProcessRunner(namespace, CALL_SECONDS), ruled_out
        self._outcomes: dict[int, Outcome] = {}

    def outcome(self, quiz: Quiz, trial: Trial) -> Outcome:
        if id(trial) not in self._outcomes:
            request = replace(quiz.request, calls=[trial.encoded_args])
            [self._outcomes[id(trial)]] = self._runner.run(request)
        return self._outcomes[id(trial)]

    def verdict(self, quiz: Quiz) -> Verdict:
        return self._ruled_out or assess(quiz, quiz.collect(lambda t: self.outcome(quiz, t)))

    def passes(self, quiz: Quiz) -> bool:
        return all(
            is_right(quiz.judge, trial, observe(quiz.judge, trial.args, self.outcome(quiz, trial)))
            for trial in quiz.trials
        )


def _solved_notebook(assignment: Assignment) -> dict[str, Any]:
    """Run the master's answers, with every import and function that the notebook offers."""
    demos = (s for cell in assignment.handout.demos for s in split_cell(cell)[0])
    offered = [s.source for s in demos if s.is_import or s.is_definition]
    setup = (s for cell in assignment.setup for s in split_cell(cell)[0])
    names: dict[str, Any] = {"__name__": "builtins"}
    if assignment.program.variables:
        exec("\n".join([*(s.source for s in setup if s.is_import), *offered]), names)
        return names | assignment.solved
    too_early = {"get_ipython", *assignment.program.answers}
    given = [s.source for s in setup if s.is_definition or not s.reads & too_early]
    coded = [task.solution for task in assignment.tasks.values() if not task.written]
    exec("\n".join([*given, *offered, *coded]), names)
    return names


class _Auditor:
    def __init__(self, assignment: Assignment, exercise: Exercise, seeds: Sequence[Seed]) -> None:
        self.assignment, self.exercise, self.seeds = assignment, exercise, seeds
        self.master = assignment.tasks[exercise.name].solution
        self.graded = {f"seed {seed}": exercise.quiz(seed) for seed in seeds}
        self.quizzes = {"public cases": exercise.quiz(None)} | self.graded
        self.findings = Findings(exercise.name)
        self.notebook = _solved_notebook(assignment)

    def run(self, answers: Sequence[Answer]) -> Findings:
        for answer in [Answer(self.exercise.name, "the master's", self.master, True), *answers]:
            (self._right if answer.right else self._wrong)(answer)
        self._mistakes()
        # Any code that reaches a variable's value or a score is right, so those have no mutants.
        if isinstance(self.quizzes["public cases"].judge, HeldOut):
            self._constant_predictions()
        elif not self.exercise.is_variable:
            self._trivial()
            self._mutants(self._mends(answers))
        return self.findings

    def _candidate(self, source: str) -> _Candidate:
        """Run a function's or a class's definition beside the master's other answers."""
        namespace = dict(self.notebook)
        del namespace[self.exercise.answer]
        exec(source, namespace)
        return _Candidate(namespace)

    def _labelled(self, answer: Answer) -> _Candidate:
        """Run an answer in the place of the master's cell."""
        quiz = self.quizzes["public cases"]
        if not (self.assignment.program.variables or quiz.forbidden_names):
            return self._candidate(answer.source)
        program = self.assignment.program_with({self.exercise.name: answer.source})
        names = self.assignment.run(program, strict=False)
        return _Candidate(names, broken_rule(quiz, program))

    def _right(self, answer: Answer) -> None:
        self.findings.right_answers += 1
        candidate = self._labelled(answer)
        for where, quiz in self.graded.items():
            if not (verdict := candidate.verdict(quiz)).passed:
                self.findings.refused[answer.title] = f"{where}, {verdict.case}: {verdict.problem}"
                return

    def _wrong(self, answer: Answer) -> None:
        self.findings.wrong_answers += 1
        candidate = self._labelled(answer)
        for where, quiz in self.graded.items():
            verdict = candidate.verdict(quiz)
            if verdict.passed:
                self.findings.accepted.setdefault(answer.title, where)
            elif verdict.diagnosis != answer.mistake:
                named = verdict.diagnosis or "nothing"
                self.findings.misnamed.setdefault(f"{answer.title}, as {named}", where)

    def _trivial(self) -> None:
        for value in _TRIVIAL:
            candidate = self._candidate(
                f"def {self.exercise.answer}(*args, **keywords): return {value}"
            )
            for where, quiz in self.graded.items():
                if candidate.verdict(quiz).fraction:
                    self.findings.accepted.setdefault(f"`return {value}` earns marks", where)
        for where, quiz in self.graded.items():
            if all(isinstance(trial.expected, np.ndarray) for trial in quiz.trials):
                zeros = [np.zeros_like(trial.expected) for trial in quiz.trials]
                if assess(quiz, [Outcome("returned", z) for z in zeros]).fraction:
                    self.findings.accepted.setdefault("zeros of the right shape earn marks", where)
                rounded = [np.round(trial.expected, 3) for trial in quiz.trials]
                exact = all(map(np.array_equal, rounded, (t.expected for t in quiz.trials)))
                if not exact and assess(quiz, [Outcome("returned", r) for r in rounded]).passed:
                    self.findings.accepted.setdefault("rounding to three places", where)

    def _constant_predictions(self) -> None:
        for where, quiz in self.graded.items():
            labels = np.concatenate([trial.expected for trial in quiz.trials])
            values, counts = np.unique(labels, return_counts=True)
            guesses = {"the commonest label": values[counts.argmax()]}
            if labels.dtype.kind == "f":
                guesses["the mean"] = labels.mean()
            for words, guess in guesses.items():
                outcomes = [
                    Outcome("returned", np.full(t.expected.shape, guess)) for t in quiz.trials
                ]
                if assess(quiz, outcomes).fraction:
                    self.findings.accepted.setdefault(
                        f"always predicting {words} earns marks", where
                    )

    def _mistakes(self) -> None:
        self.findings.mistakes = len(self.exercise.mistakes)
        for where, quiz in self.quizzes.items():
            for mistake in quiz.mistakes:
                pairs = zip(quiz.trials, mistake.observations, strict=True)
                if all(is_right(quiz.judge, trial, seen) for trial, seen in pairs):
                    self.findings.accepted.setdefault(mistake.id, where)
                named = [m.id for m in matching_mistakes(quiz, list(mistake.observations))]
                if named != [mistake.id]:
                    what = f"{mistake.id}, as {' or '.join(named) or 'nothing'}"
                    self.findings.misnamed.setdefault(what, where)

    def _mends(self, answers: Sequence[Answer]) -> set[str]:
        """Note each mend that passes and is no right answer, and return all their descriptions."""
        right = [answer.source for answer in answers if answer.right]
        wrong = [answer.source for answer in answers if not answer.right]
        wrong += mistakes_as_answers(self.assignment).get(self.exercise.name, [])
        where, quiz = next(iter(self.graded.items()))
        found = dict(doubtful_mends(self.assignment, quiz, self.notebook, right, wrong))
        for line in sorted(found.keys() - self.exercise.equivalent.keys()):
            self.findings.accepted[f"the mend `{line}`"] = (
                f"passes on {where}, but differs from the master on {found[line][:200]}"
            )
        return set(found)

    def _mutants(self, mends: set[str]) -> None:
        """Try small changes to the master's answer. Each must fail, or be listed as equivalent.

        Where exercises share a class, a method is mutated once, under the first that calls it,
        and any of them may catch the change.
        """
        answer = self.exercise.answer
        parts = [e for e in self.assignment.exercises.values() if e.answer == answer]
        earlier = parts[: parts.index(self.exercise)]
        methods = set(self.exercise.methods).difference(*(part.methods for part in earlier))
        found = mutants(self.master, answer, methods)
        self.findings.mutants = len(found)
        for description, source in found.items():
            candidate = self._candidate(source)
            passing = (s for s in self.seeds if all(candidate.passes(p.quiz(s)) for p in parts))
            survived = next((f"seed {seed}" for seed in passing), None)
            if description in self.exercise.equivalent:
                self.findings.equivalent += 1
                if not candidate.passes(self.quizzes["public cases"]):
                    self.findings.surviving[description] = "listed as equivalent, but it fails"
            elif survived:
                self.findings.surviving[description] = f"survives on {survived}"
        for description in self.exercise.equivalent.keys() - found.keys() - mends:
            self.findings.surviving[description] = "listed as equivalent, but there is none such"
