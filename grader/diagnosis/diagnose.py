"""Work out why one answer fails: watch it run, search for its slip, and choose what to say."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import replace

from grader.diagnosis import attempts, hint, results, unused
from grader.diagnosis.answer import FailedAnswer
from grader.diagnosis.code import Code, Finding
from grader.diagnosis.edit_runner import FEWEST_LINES, MOST_LINES_WATCHED, EditRunner
from grader.diagnosis.edits.catalogue import all_edits
from grader.diagnosis.edits.site import Context, Wording
from grader.diagnosis.errors import explain_error
from grader.diagnosis.evidence import Evidence
from grader.diagnosis.facts import Facts
from grader.diagnosis.milestones import missed_milestone
from grader.diagnosis.misuses import find_misuses
from grader.diagnosis.remarks import Diagnosis, Remark, from_remarks
from grader.diagnosis.search import Search, Slip
from grader.diagnosis.source import Piece, is_placeholder, listing, running_pieces, saved_pieces
from grader.diagnosis.syntax_repairs import Repair, repairs
from grader.notebook.program import Program

MOST_NODES = 4000
"""Of the code's tree, so that comments and layout do not count."""
_LONGEST_UNREADABLE_CODE = 50_000
_FOR_A_NAMED_MISTAKE = 100_000
"""In the meter's units. Such an answer lacks only its line."""
_MOST_MENDS_CONFIRMED, _MOST_MENDS_COMPARED = 2, 6
_SEEN_WHEN_WATCHED = {
    "timeout": ["Exhausted"],
    "MemoryError": ["Exhausted", "MemoryError"],
    "missing": ["NotImplementedError"],
}
_ONE_CHANGE = "One small change makes the answer pass every case that was tried."
_TWO_CHANGES = "Two small changes make the answer pass every case that was tried."


def diagnose(answer: FailedAnswer) -> Diagnosis:
    """Find the cause of a failure. Where nothing is proved or seen, the diagnosis has no hint."""
    notebook, outcomes = answer.notebook, answer.outcomes
    if isinstance(notebook, Program):
        pieces = saved_pieces(notebook, answer.name)
    else:
        pieces = running_pieces(notebook, answer.name, answer.given)
    if not pieces:
        return Diagnosis()
    if is_placeholder(pieces[-1], answer.given):
        return Diagnosis(is_placeholder=True)
    no_cause = Diagnosis(listing(pieces))
    if any(outcome.delegated or outcome.ending == "crashed" for outcome in outcomes):
        return no_cause
    if isinstance(notebook, Program) and notebook.syntax_fault(answer.name):
        return _diagnose_syntax(answer, pieces[0]) or no_cause
    if outcomes[-1].ending == "undefinable" and not answer.is_variable:
        return no_cause
    code = Code(pieces, answer.name, answer.is_variable)
    if len(code.nodes) > MOST_NODES:
        return no_cause
    return _diagnose_run(answer, pieces, code) or no_cause


def _diagnose_syntax(answer: FailedAnswer, piece: Piece) -> Diagnosis | None:
    """Look for one typing error whose repair makes unreadable code pass every case."""
    if len(piece.source) > _LONGEST_UNREADABLE_CODE:
        return None
    found: dict[str, tuple[Repair, Code]] = {}
    for repair in repairs(piece.source):
        code = Code([replace(piece, source=repair.source)], answer.name, answer.is_variable)
        found.setdefault(code.text, (repair, code))
    reads = sorted({name for _, code in found.values() for name in code.reads})
    runner = EditRunner(answer, answer.cases, reads, _by_size(answer))
    if not (text := next(runner.passing(found), None)):
        return None
    repair, code = found[text]
    diagnosis = from_remarks([piece], [Remark("slip_syntax", repair.words, [repair.place])])
    one_slip = code.reads_an_argument and (not answer.master or runner.passes_afresh(text))
    return replace(diagnosis, one_slip=one_slip, proof=_ONE_CHANGE)


def _diagnose_run(answer: FailedAnswer, pieces: Sequence[Piece], code: Code) -> Diagnosis | None:
    """Diagnose code that Python can read."""
    runner = EditRunner(answer, answer.cases, code.reads, _order_of_cases(answer))
    facts = _watch_failing_case(answer, code, runner)
    if not facts:
        return None
    error = explain_error(code, facts)
    is_missing = all(outcome.ending == "missing" for outcome in answer.outcomes)
    if is_missing and not (error and error.cause == "error_stub"):
        return None
    if answer.outcomes[-1].ending != "timeout":
        runner.suit(facts)
    if runner.sift([code.text], runner.is_right, runner.order[:1]):
        # It passes when each call starts afresh, so no edit would prove anything.
        carried_over = unused.carried_over(code, facts)
        return (
            from_remarks(pieces, hint.on_findings(code, [carried_over])) if carried_over else None
        )

    if answer.is_variable and not _gives_the_same_again(answer, code, runner):
        return None

    named = answer.named_mistake
    if named:
        runner.allow(_FOR_A_NAMED_MISTAKE, texts=40)
    overwrites = any(outcome.overwritten for outcome in answer.outcomes)
    edits = all_edits(Context(code, facts, Wording.of(answer.statements), overwrites))
    evidence = Evidence(answer, code, runner)
    search = Search(code, edits, runner, evidence)
    slips = search.one_slip(for_credit=bool(answer.master))
    findings = _findings(answer, code, facts, runner.order[0], error)

    proof = ""
    if named and (answer.cases.is_telling(named) or not slips):
        sure = slips if evidence.can_place_a_mistake else []
        remarks = hint.on_named_mistake(code, named, answer.cases.hints[named], sure, error)
    else:
        slips, proof = (slips, _ONE_CHANGE) if slips else _further_slips(answer, search, findings)
        if slips and hint.adds_to(code, slips, findings, evidence.is_thin):
            remarks = hint.on_slips(code, slips, answer.cases.hints, findings)
        else:
            remarks, proof = _without_a_mend(code, facts, findings, runner), ""
    one_slip = _earns_credit(answer, code, facts, runner, search.one_edit_away)
    return replace(
        from_remarks(pieces, remarks),
        proof=proof,
        one_slip=one_slip,
        stub_left_in=is_missing,
        was_cut_short=runner.is_broken and not one_slip,
    )


def _gives_the_same_again(answer: FailedAnswer, code: Code, runner: EditRunner) -> bool:
    """Say no for statements such as `n = n + 1`, which give another value each time they run."""
    first, again = answer.outcomes[0], runner.seen.get(code.text, {}).get(0)
    return again is not None and repr(again.value) == repr(first.value)


def _further_slips(
    answer: FailedAnswer, search: Search, findings: Sequence[Finding]
) -> tuple[list[Slip], str]:
    """Look further, where no one edit is believed. Also return the sentence on what is proved."""
    if any(finding.is_complete for finding in findings):
        return [], ""
    slips = search.two_slips(answer.outcomes)
    return slips, _TWO_CHANGES if slips and all(slip.edits for slip in slips) else ""


def _findings(
    answer: FailedAnswer, code: Code, facts: Facts, case: int, error: Finding | None
) -> list[Finding]:
    """Collect what the watched run showed to be wrong, the most basic first."""
    misuses = find_misuses(code, facts)
    outcome, ending = answer.outcomes[case], error
    if not error and not answer.run_with_stand_ins:
        gave_none = outcome.ending == "returned" and outcome.value is None
        was_given_none = facts.failure and "'NoneType'" in facts.failure.message
        if was_given_none or (gave_none and answer.cases.expects_a_value(case)):
            ending = results.missing_return(code, facts)
        plain = answer.cases.plain_result(case) if outcome.ending == "returned" else []
        if plain and not ending and not any(misuse.is_complete for misuse in misuses):
            ending = results.explain_result(code, facts, plain[0], outcome.value)
    unread = unused.unused_arguments(code, facts) or unused.fixed_columns(code, facts)
    # A None or an uncalled method is what leads to the error. Other misuses may be beside it.
    roots = [m for m in misuses if not error or m.cause in ("in_place_none", "never_called")]
    ordered = [*roots, ending, *(m for m in misuses if m not in roots), unread]
    return sorted(filter(None, ordered), key=lambda finding: not finding.cause)


def _without_a_mend(
    code: Code, facts: Facts, findings: Sequence[Finding], runner: EditRunner
) -> list[Remark]:
    """Say what the run showed, and which milestone it missed if that is not the whole story."""
    remarks = hint.on_findings(code, findings)
    if facts.failure or any(finding.is_complete for finding in findings):
        return remarks
    missed = missed_milestone(code, runner)
    return [missed, *remarks] if missed else remarks


def _earns_credit(
    answer: FailedAnswer, code: Code, facts: Facts, runner: EditRunner, texts: Sequence[str]
) -> bool:
    """Say whether one of these texts, each one edit from the answer, shows it to be a near miss."""
    if not (texts and code.reads_an_argument):
        return False
    if not answer.master:
        return True
    if attempts.has_idle_work(code, facts) and _chooses_an_attempt(answer, code, runner, texts):
        return False
    return any(map(runner.passes_afresh, texts[:_MOST_MENDS_CONFIRMED]))


def _chooses_an_attempt(
    answer: FailedAnswer, code: Code, runner: EditRunner, texts: Sequence[str]
) -> bool:
    """Say whether any of these mends is only a choice between the answer's several attempts."""
    lines = FEWEST_LINES if answer.outcomes[-1].ending == "timeout" else MOST_LINES_WATCHED
    before = runner.watch(answer.run_edited, code.text, runner.order, lines)
    if not before or not attempts.has_idle_work(code, before):
        return False
    for text in texts[:_MOST_MENDS_COMPARED]:
        mended = Code([Piece(0, 1, text)], code.name)
        after = runner.watch(answer.run_edited, mended.text, runner.order)
        if after and attempts.chooses_an_attempt(code, before, mended, after):
            return True
    return False


def _by_size(answer: FailedAnswer) -> list[int]:
    return sorted(range(len(answer.cases.request.calls)), key=answer.cases.size)


def _order_of_cases(answer: FailedAnswer) -> list[int]:
    """Order the cases for trying edits. The first is the failing one that the feedback shows."""
    outcomes, by_size = answer.outcomes, _by_size(answer)
    if outcomes[-1].ending == "timeout":
        failing = [len(outcomes) - 1]
    else:
        failing = [i for i in by_size if not answer.cases.has_right_value(i, outcomes[i])]
        failing = failing or [i for i in by_size if outcomes[i].overwritten]
    # An edit that only turns the answer round fails where the answer passed.
    mixed = itertools.zip_longest(failing, (i for i in by_size if i not in failing))
    return [case for pair in mixed for case in pair if case is not None]


def _watch_failing_case(answer: FailedAnswer, code: Code, runner: EditRunner) -> Facts | None:
    """Run the answer unchanged on the case that is shown, and report what it did."""
    outcome, most_lines = answer.outcomes[runner.order[0]], MOST_LINES_WATCHED
    if outcome.ending == "timeout":
        if not any(isinstance(node, ast.While | ast.For) for node in code.nodes):
            return None  # It is slow in a way that counting lines would not cut short.
        most_lines = FEWEST_LINES
    facts = runner.watch(answer.run, code.text, runner.order[:1], most_lines)
    endings = _SEEN_WHEN_WATCHED.get(outcome.error_type or outcome.ending, [outcome.error_type])
    if facts and facts.failure and facts.failure.kind not in endings and not answer.is_variable:
        # What stopped this run is not what failed the answer, and hid the rest from view.
        every_line = frozenset(range(len(code.lines) + 1))
        return replace(facts, failure=None, lines_run=every_line, loops={}, exit_line=0)
    return facts
