"""Tell when a failure traces to what grading skipped, stopped, replaced or could not provide.

Such an answer may be right, so it is left ungraded. That earns nothing, and lists it for the
instructor: a notebook that brings it about on purpose only gets itself looked at.
"""

import re

from grader.check.local import public_quiz
from grader.check.pass_record import passed_with_other_versions
from grader.common.verdict import Verdict
from grader.grading.not_provided import not_provided
from grader.grading.student import StudentWork
from grader.grading.version_differences import library_that_differs
from grader.notebook.reading import Notebook
from grader.notebook.steps import Step

NOT_GRADED = "Not graded:"
_BY_HAND = "or enter a score by hand."
_RUN_ONE_AT_A_TIME = re.compile(r"\b(ProcessPoolExecutor|multiprocessing|joblib)\b")
_SKIPPED_COMMAND = re.compile(r"get_ipython\(\)\.(?!run_line_magic\('run')")
_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_NO_MATTER_OF_VERSION = re.compile(
    r"NameError|PermissionError|FileNotFoundError|OSError|MemoryError|ModuleNotFoundError|"
    r"not available to submissions"
)


def ungraded_reason(verdict: Verdict, work: StudentWork, notebook: Notebook) -> str:
    """Say why a failed answer is left ungraded, and the remedy. Empty if the verdict stands."""
    failure = _Failure(verdict, work)
    reason = (
        failure.stopped_statement()
        or failure.serial_pool()
        or failure.lacking()
        or failure.skipped_command()
        or failure.other_version(notebook)
    )
    return f"{NOT_GRADED} {reason}" if reason else ""


def replaced_names(verdict: Verdict, work: StudentWork) -> list[str]:
    """List what this exercise uses of the course's code, where the submission's copy differs."""
    if not work.program.replaced or verdict.status == "missing":
        return []
    answer = work.suite[verdict.exercise].answer
    # The master's too: the student may have typed in the old value of a constant.
    steps = [*work.program.steps_behind(answer), *work.assignment.program.steps_behind(answer)]
    return sorted(work.program.replaced.intersection(re.findall(r"\w+", _code(steps))))


def changed_given_code_reason(verdict: Verdict, work: StudentWork) -> str:
    """Give the reason for an answer that fails with the old given code and the new alike."""
    exercise = work.suite[verdict.exercise]
    is_a_named_mistake = any(mistake.id == verdict.diagnosis for mistake in exercise.mistakes)
    cannot_run = verdict.status == "timeout" or work.program.syntax_fault(exercise.answer)
    if is_a_named_mistake or cannot_run or not (names := replaced_names(verdict, work)):
        return ""
    return (
        f"{NOT_GRADED} the course's {', '.join(names)} is not as it was in this submission, and "
        "the answer may be right for that version. The instructor can enter a score by hand."
    )


class _Failure:
    """One failed answer, with what happened in loading to the statements that it depends on."""

    def __init__(self, verdict: Verdict, work: StudentWork) -> None:
        self._verdict, self._work, self._program = verdict, work, work.program
        answer = work.suite[verdict.exercise].answer
        self._steps = self._program.steps_behind(answer)
        failed = {step for step, _ in (*work.runner.load_errors, *work.runner.load_stops)}
        self._in_effect = _not_superseded(self._steps, failed)
        # A module that did not load may have held any name.
        lacks_a_name = "NameError" in verdict.problem or not self._program.definitions(answer)
        self._errors = [
            (step, error)
            for step, error in work.runner.load_errors
            if step in self._in_effect or (lacks_a_name and step.statement.loads_a_whole_module)
        ]
        self._messages = [verdict.problem, *(error for _, error in self._errors)]

    def stopped_statement(self) -> str:
        for step, why in self._work.runner.load_stops:
            # Where the exercise states a time limit of its own, that is part of the task.
            if step in self._in_effect and not step.seconds:
                return (
                    f"it depends on a statement that was not run to its end. {step.place}: {why} "
                    "The instructor can raise the [limits] in course.toml and grade again, "
                    f"{_BY_HAND}"
                )
        return ""

    def serial_pool(self) -> str:
        if self._verdict.status != "timeout" or not _RUN_ONE_AT_A_TIME.search(_code(self._steps)):
            return ""
        return (
            "it hands work to other processes, which grading runs one at a time, and it ran out of "
            f"time. The instructor can raise the timeout and grade again, {_BY_HAND}"
        )

    def lacking(self) -> str:
        causes = [not_provided(self._verdict.problem, self._verdict.call, self._program)]
        for step, error in self._errors:
            causes.append(not_provided(error, "", self._program))
            if error.startswith("EOFError") and "input" in step.statement.source:
                causes.append(f"it depends on typed input. {step.place}: give the value in code.")
            if "MemoryError" in error.partition(":")[0]:
                causes.append(f"it depends on a statement that ran out of memory. {step.place}.")
        cause = next(filter(None, causes), "")
        return cause and f"{cause} The instructor can then grade again, {_BY_HAND}"

    def skipped_command(self) -> str:
        """Find a magic or a shell command that was to give the answer a value."""
        undefined = set(_UNDEFINED.findall("\n".join(self._messages)))
        for step in self._program.steps:
            source = step.statement.source
            if not _SKIPPED_COMMAND.search(source) or step.statement.is_import:
                continue
            restores = "'store'" in source and undefined
            if restores or step in self._in_effect:
                return (
                    f"it depends on a magic or a shell command in cell {step.cell}, and grading "
                    f"runs none. Write it in Python. The instructor can grade again, {_BY_HAND}"
                )
        return ""

    def other_version(self, notebook: Notebook) -> str:
        for error in self._messages:
            if library := library_that_differs(error):
                return _with_remedy(f"it uses what only some versions of {library} have", error)
        name = self._verdict.exercise
        versions = passed_with_other_versions(notebook, name)
        if not versions or self._verdict.status == "timeout":
            return ""
        outcomes = self._work.runner.run(public_quiz(self._work.assignment.handout, name).request)
        failed = [outcome for outcome in outcomes if outcome.ending in ("raised", "undefinable")]
        for error in [*self._messages[1:], failed[0].message] if failed else []:
            if not _NO_MATTER_OF_VERSION.search(error):
                theirs = ", ".join(f"{name} {pair[0]}" for name, pair in versions.items())
                ours = ", ".join(f"{name} {pair[1]}" for name, pair in versions.items())
                cause = f"its saved check passed with {theirs}, but it fails with {ours}"
                return _with_remedy(cause, error)
        return ""


def _not_superseded(steps: list[Step], failed: set[Step]) -> set[Step]:
    """Leave out each step whose names were all set afresh by later steps that did not fail."""
    kept = set()
    set_afresh: set[str] = set()
    for step in reversed(steps):
        names = step.statement.binds
        if not (names and names <= set_afresh):
            kept.add(step)
        if step not in failed:
            set_afresh |= names - step.statement.reads
    return kept


def _code(steps: list[Step]) -> str:
    return "\n".join(step.statement.source for step in steps)


def _with_remedy(cause: str, error: str) -> str:
    remedy = f"The instructor can grade again with the student's versions, {_BY_HAND}"
    return f"{cause}.\n{error}\n{remedy}"
