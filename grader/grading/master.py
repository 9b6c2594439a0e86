"""Give the diagnosis what only grading has: the master's code, and results on further inputs."""

import functools
from dataclasses import replace

from grader.check.quiz import Quiz
from grader.check.quiz_cases import QuizCases
from grader.course.assignment import Assignment
from grader.diagnosis.answer import Master
from grader.exercise import Seed
from grader.grading.varied_cases import varied_trials
from grader.sandbox.calls import Outcome
from grader.sandbox.in_process import InProcessRunner
from grader.sandbox.probes import Request

_SECONDS = 60
_FURTHER_CASES = 30


@functools.cache
def master_of(assignment: Assignment, name: str, seed: Seed) -> Master:
    """Describe an exercise's master. Nothing is run until the diagnosis asks for it."""
    replies: dict[bytes, list[Outcome]] = {}

    def run(request: Request) -> list[Outcome]:
        if request.line not in replies:
            with assignment.beside_its_files():
                replies[request.line] = InProcessRunner(assignment.solved, _SECONDS).run(request)
        return replies[request.line]

    solution = assignment.tasks[name].solution
    return Master(solution, run, lambda: QuizCases(_further_quiz(assignment, name, seed)))


@functools.cache
def _further_quiz(assignment: Assignment, name: str, seed: Seed) -> Quiz:
    """Make an exercise's quiz on inputs that are not marked."""
    exercise = assignment.exercises[name]
    quiz = exercise.quiz(seed)
    if callable(exercise.hidden):
        trials = [trial for trial in exercise.quiz(f"{seed}/further").trials if trial.hidden]
    else:
        with assignment.beside_its_files():
            trials = varied_trials(quiz, assignment.solved, _FURTHER_CASES)
    return replace(quiz, trials=trials, mistakes=(), milestones=())
