"""Add the cause to the verdict on a failed answer. Its score stays as it is."""

import ast
import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.check.handout import Handout
from grader.check.judges import close
from grader.check.patterns import is_constant
from grader.check.quiz import Quiz, observe, value_fault
from grader.check.slips import signs
from grader.check.slips.bench import FEWEST_LINES, Bench, Run, Subject
from grader.check.slips.code import Code, names_read, parameters
from grader.check.slips.edits.catalogue import all_edits
from grader.check.slips.edits.site import Context, Wording
from grader.check.slips.errors import Finding, explain_error
from grader.check.slips.facts import Facts
from grader.check.slips.search import Search, Slip
from grader.check.slips.source import Piece, listing, running_pieces, saved_pieces
from grader.check.slips.typos import repairs
from grader.check.slips.wording import PROVED, Remark, with_remarks
from grader.check.verdict import Verdict
from grader.sandbox.calls import Outcome
from grader.sandbox.program import Program
from grader.sandbox.statements import split_cell

LONGEST_CODE = 8000
_MOST_LINES_WATCHED = 300_000
# An edit to code that uses these could do harm outside the process, on a student's own machine.
_ACTS_OUTSIDE = {"open", "input", "os", "shutil", "subprocess", "pathlib", "Path", "requests"}
_ACTS_OUTSIDE |= {
    "urllib",
    "socket",
    "get_ipython",
    "savefig",
    "savetxt",
    "save",
    "to_csv",
    "sleep",
}


def explain(
    verdict: Verdict,
    quiz: Quiz,
    outcomes: Sequence[Outcome],
    handout: Handout,
    notebook: Program | dict[str, Any],
    run: Run,
    run_edited: Run | None = None,
) -> Verdict:
    """`notebook` is the saved one or the running one's names, and `run` calls an answer there.

    If `outcomes` came from another process, `run_edited` leads to it. Nothing from there is shown.
    """
    if verdict.passed:
        return verdict
    if isinstance(notebook, Program):
        pieces = saved_pieces(notebook, quiz.name)
    else:
        pieces = running_pieces(notebook, quiz.name, handout)
    if not pieces or _is_stub(pieces[-1], handout.stubs[quiz.name]):
        return verdict
    verdict = replace(verdict, listing=listing(pieces))
    if not verdict.listing or any(o.delegated or o.ending == "crashed" for o in outcomes):
        return verdict
    if sum(len(piece.source) for piece in pieces) > LONGEST_CODE:
        return verdict
    if isinstance(notebook, Program) and notebook.syntax_fault(quiz.name):
        return _unreadable(verdict, quiz, pieces[0], run_edited or run)
    try:
        code = Code(pieces, quiz.name)
    except (SyntaxError, RecursionError, ValueError):
        return verdict
    if outcomes[-1].ending == "undefinable" or _acts_outside(code):
        return verdict
    inquiry = _Inquiry(verdict, quiz, outcomes, code)
    return inquiry.conclude(pieces, _wording(handout), run, run_edited or run)


class _Inquiry:
    def __init__(
        self, verdict: Verdict, quiz: Quiz, outcomes: Sequence[Outcome], code: Code
    ) -> None:
        self._verdict, self._quiz, self._outcomes, self._code = verdict, quiz, outcomes, code
        trials = quiz.trials
        self._seen = [
            observe(quiz.judge, t.args, o) for t, o in zip(trials, outcomes, strict=False)
        ]
        wrong = [value_fault(quiz.judge, t, s) for t, s in zip(trials, self._seen, strict=False)]
        by_size = sorted(range(len(trials)), key=lambda index: trials[index].size)
        failing = [i for i in by_size if i < len(wrong) and wrong[i] is not None]
        failing = failing or [i for i in by_size if outcomes[i].overwritten]
        if verdict.status == "timeout":
            failing = [len(outcomes) - 1]
        # An edit that only turns the answer round fails where the answer passed.
        mixed = itertools.zip_longest(failing, (i for i in by_size if i not in failing))
        self._order = [index for pair in mixed for index in pair if index is not None]

    def conclude(
        self, pieces: Sequence[Piece], wording: Wording, run: Run, run_edited: Run
    ) -> Verdict:
        verdict, code = self._verdict, self._code
        is_named = bool(verdict.diagnosis)
        # A named mistake's hint quotes no facts, so those need not come from the student's process.
        if not (
            facts := self._facts(Subject(self._quiz, run_edited if is_named else run, code.reads))
        ):
            return verdict
        error = explain_error(code, facts)
        if verdict.status == "missing":
            if not (error and error.cause == "error_stub"):
                return verdict
            verdict = replace(verdict, status="error")
        overwrites = any(outcome.overwritten for outcome in self._outcomes)
        edits = all_edits(Context(code, facts, wording, overwrites))
        lines = 0 if verdict.status == "timeout" else facts.lines
        # An answer whose mistake has a name lacks only its line and its credit.
        bench = Bench(Subject(self._quiz, run_edited, code.reads), self._order, lines, is_named)
        search = Search(self._quiz, code, edits, bench)
        if (mending := search.one()) == ():
            state = None if is_named else signs.carried_over(code, facts)
            return with_remarks(verdict, pieces, [self._on_finding(state)]) if state else verdict
        if edit := mending and mending[0]:
            verdict = replace(verdict, one_slip=self._is_an_attempt())
        if is_named:
            found = edit or error
            places = list(map(code.place, found.marks)) if found else []
            remarks = [Remark(verdict.diagnosis, verdict.hint, places, is_named=True)]
            return with_remarks(verdict, pieces, remarks)
        slips = [Slip(edit)] if edit else search.two(self._seen)
        if slips and all(slip.edit for slip in slips):
            verdict = verdict.noting(PROVED[len(slips)])
        remarks = sorted(map(self._on_slip, slips), key=lambda remark: not remark.is_named)
        if not slips:
            remarks = [self._on_finding(f) for f in (*self._signs(facts), error) if f]
        elif error and _adds_to(slips, error):
            remarks.append(replace(self._on_finding(error), cause="", is_marked=False))
        return with_remarks(verdict, pieces, remarks)

    def _facts(self, subject: Subject) -> Facts | None:
        outcome, most_lines = self._outcomes[self._order[0]], _MOST_LINES_WATCHED
        if outcome.ending == "timeout":
            if not any(isinstance(node, ast.While) for node in self._code.nodes):
                return None  # It is slow in a way that counting lines would not cut short.
            most_lines = FEWEST_LINES
        facts = subject.watch(self._code.text, self._order[0], most_lines)
        kinds = {"timeout": "Exhausted", "missing": "NotImplementedError"}
        ending = kinds.get(outcome.ending, outcome.error_type)
        if facts and facts.failure and facts.failure.kind != ending:
            # What stopped this run is not what failed the answer, and hid the rest from view.
            every_line = frozenset(range(len(self._code.lines) + 1))
            return replace(facts, failure=None, lines_run=every_line)
        return facts

    def _signs(self, facts: Facts) -> list[Finding | None]:
        gives_none = all(o.ending == "returned" and o.value is None for o in self._outcomes)
        missing_return = signs.no_return(self._code) if gives_none else None
        return [missing_return, signs.unused_arguments(self._code, facts)]

    def _is_an_attempt(self) -> bool:
        """A constant or an argument handed back may be one edit from right, and shows no work."""
        answer, outcomes = self._code.answer, self._outcomes
        if not answer or not {p.arg for p in parameters(answer)} & names_read(answer):
            return False
        if any(outcome.ending != "returned" for outcome in outcomes):
            return True
        calls = [(t.args, o.value) for t, o in zip(self._quiz.trials, outcomes, strict=True)]
        for position in range(min(len(args) for args, _ in calls)):
            if all(close(args[position], value) for args, value in calls):
                return False
        return not is_constant(self._quiz.trials, self._seen)

    def _on_slip(self, slip: Slip) -> Remark:
        places = list(map(self._code.place, slip.edit.marks)) if slip.edit else []
        if slip.mistake:
            return Remark(slip.mistake.id, slip.mistake.hint, places, is_named=True)
        assert slip.edit
        return Remark(f"slip_{slip.edit.kind}", slip.edit.words, places)

    def _on_finding(self, finding: Finding) -> Remark:
        return Remark(finding.cause, finding.words, list(map(self._code.place, finding.marks)))


def _unreadable(verdict: Verdict, quiz: Quiz, piece: Piece, run: Run) -> Verdict:
    found, reads = {}, set[str]()
    for repair in repairs(piece.source):
        code = Code([replace(piece, source=repair.source)], quiz.name)
        if code.answer and not _acts_outside(code):
            found.setdefault(code.text, repair)
            reads.update(code.reads)
    order = sorted(range(len(quiz.trials)), key=lambda index: quiz.trials[index].size)
    bench = Bench(Subject(quiz, run, sorted(reads), is_defined=False), order)
    if not (text := bench.first(found, bench.is_right)):
        return verdict
    remark = Remark("slip_syntax", found[text].words, [found[text].place])
    return with_remarks(replace(verdict, one_slip=True).noting(PROVED[1]), [piece], [remark])


def _adds_to(slips: Sequence[Slip], error: Finding) -> bool:
    """A slip on the error's own line mostly says all that there is to say."""
    marks = (mark for slip in slips if slip.edit for mark in slip.edit.marks)
    lines = {(mark[0] if isinstance(mark, tuple) else mark).lineno for mark in marks}
    shows_values = error.cause in ("error_shapes", "error_index", "error_array_as_truth")
    return shows_values or error.marks[0].lineno not in lines


def _is_stub(piece: Piece, stub: str) -> bool:
    given = {statement.shape for statement in split_cell(stub)[0]}
    return any(s.is_stub or s.shape in given for s in split_cell(piece.source)[0])


def _acts_outside(code: Code) -> bool:
    names = (getattr(node, field, None) for node in code.nodes for field in ("id", "attr", "name"))
    return not _ACTS_OUTSIDE.isdisjoint(name for name in names if isinstance(name, str))


@functools.cache
def _wording(handout: Handout) -> Wording:
    return Wording.of("\n".join([*handout.prose, *handout.stubs.values()]))
