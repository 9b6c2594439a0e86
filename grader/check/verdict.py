"""Turn an answer's outcomes into its verdict, for the notebook's check and for grading alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.check.effects import effect_difference
from grader.check.forbidden import hands_over
from grader.check.judges import Judge, close
from grader.check.judges.held_out import HeldOut
from grader.check.patterns import describe_pattern
from grader.check.quiz import (
    Observation,
    Quiz,
    Trial,
    matching_mistakes,
    observe,
    result_fault,
    value_fault,
)
from grader.check.text import in_rows, show, show_result
from grader.common.verdict import Status, Verdict
from grader.notebook.statements import split_cell
from grader.sandbox import portable
from grader.sandbox.calls import Outcome
from grader.sandbox.frames import is_frame
from grader.sandbox.probes import THE_VALUE_ITSELF, Probe

MOST_FOR_A_WRONG_ANSWER = 0.75
SHARE_IF_ARGUMENT_OVERWRITTEN = 0.5
SHARE_IF_ONLY_THE_RESULT_IS_RIGHT = 0.5
_MOST_LINES_OF_USE = 12
READS_A_VARIABLE = "It reads the notebook's variable"
_KIND_ONLY = "is of the right kind. Only grading says whether it is right."
_TABLE_OVERWRITTEN = (
    "The function changes a table that it was given, which spoils the caller's data. "
    "Look for `inplace=True` or `table[...] =` on an argument, and work on a `.copy()`."
)
_OVERWRITTEN = (
    "The function overwrites an array that it was given, which spoils the caller's data. "
    "Look for `+=`, `*=` or `a[...] =` on an argument."
)


def assess(quiz: Quiz, outcomes: Sequence[Outcome]) -> Verdict:
    """Judge the outcomes of all trials, and describe the smallest one that fails."""
    name, last = quiz.name, outcomes[-1]
    if any(outcome.delegated for outcome in outcomes):
        return hands_over(name, quiz.forbidden)
    if last.ending == "undefinable":
        return Verdict(name, "error", problem=last.message)
    if last.ending in ("timeout", "crashed"):
        trial = quiz.trials[len(outcomes) - 1]
        status: Status = "timeout" if last.ending == "timeout" else "error"
        call = _call(quiz, trial)
        return Verdict(
            name, status, case=trial.title, call=call, problem=last.message, line=last.line
        )
    if all(outcome.ending == "missing" for outcome in outcomes):
        return Verdict(name, "missing", problem=last.message)

    seen = [observe(quiz.judge, t.args, o) for t, o in zip(quiz.trials, outcomes, strict=True)]
    faults = [value_fault(quiz.judge, t, s) for t, s in zip(quiz.trials, seen, strict=True)]
    pictures = (quiz.judge.picture(o.value) for o in outcomes if o.ending == "returned")
    picture = next(filter(None, pictures), "")
    if isinstance(quiz.judge, HeldOut) and not any(faults):
        return _scored(quiz, quiz.judge, seen)
    if all(fault is None for fault in faults) and not any(o.overwritten for o in outcomes):
        is_unchecked = quiz.hides_key and not quiz.trials[0].hidden
        return Verdict(
            name, "correct", 1.0, case=_KIND_ONLY if is_unchecked else "", picture=picture
        )
    return replace(_explain(quiz, outcomes, seen, faults), picture=picture)


def _scored(quiz: Quiz, judge: HeldOut, seen: Sequence[Observation]) -> Verdict:
    """Give the step that the mean score reaches. The notebook's check passes from the first."""
    trials = quiz.trials
    if isinstance(trials[0].expected, int):
        return Verdict(quiz.name, "correct", 1.0, case=_KIND_ONLY)
    scores = [judge.score(t.expected, s.content) for t, s in zip(trials, seen, strict=True)]
    reached = judge.steps_reached(score := float(np.mean(scores)))
    share = judge.steps[reached - 1][1] if reached else 0.0
    is_check = not trials[0].hidden
    words = (
        f"Its {judge.metric_name} on the {'public' if is_check else 'held-out'} data is {score:.4g}"
    )
    words += f", which {'would earn' if is_check else 'earns'} {share:.0%} of the points."
    if reached < len(judge.steps):
        step, more = judge.steps[reached]
        words += f" It takes {step:g} or {'more' if judge.higher_is_better else 'less'}"
        words += f" to earn {more:.0%}."
    if is_check:
        words += " Grading scores it on other rows."
    if reached == len(judge.steps) or is_check and reached:
        return Verdict(quiz.name, "correct", 1.0, notes=(words,))
    status: Status = "partial" if share else "wrong"
    return Verdict(quiz.name, status, share, case=trials[0].title, problem=words)


def _explain(
    quiz: Quiz,
    outcomes: Sequence[Outcome],
    seen: Sequence[Observation],
    faults: Sequence[str | None],
) -> Verdict:
    """Give a failed answer its share of the points, its smallest failing case, and a hint."""
    right = [fault is None for fault in faults]
    overwriting = [i for i, outcome in enumerate(outcomes) if outcome.overwritten]
    failing = [i for i, ok in enumerate(right) if not ok] or overwriting
    index = min(failing, key=lambda i: (quiz.trials[i].size, i))
    trial, outcome = quiz.trials[index], outcomes[index]

    fraction = _fraction(quiz, outcomes, right)
    if _only_effects_are_wrong(quiz, seen, right):
        fraction = max(fraction, SHARE_IF_ONLY_THE_RESULT_IS_RIGHT)
    if overwriting:
        fraction *= SHARE_IF_ARGUMENT_OVERWRITTEN
    has_table = any(map(is_frame, trial.arguments.values()))
    overwritten = _TABLE_OVERWRITTEN if has_table else _OVERWRITTEN
    returned = outcome.ending == "returned"
    if returned:
        problem = faults[index] or overwritten
    elif trial.raises:
        problem = f"It should raise {trial.raises}, not {outcome.message}"
    else:
        problem = outcome.message
    verdict = Verdict(
        quiz.name,
        "partial" if fraction else "wrong" if returned else "error",
        fraction,
        case=trial.title,
        call=_call(quiz, trial),
        problem=problem,
        line=outcome.line,
    )
    if returned and not right[index]:
        verdict = _with_results(verdict, quiz, trial, outcome, seen[index])
    if overwriting and not all(right):
        verdict = verdict.noting(overwritten)

    mistakes = list(matching_mistakes(quiz, seen))
    if len(mistakes) == 1:
        return replace(verdict, hint=mistakes[0].hint, diagnosis=mistakes[0].id)
    if all(right):
        return verdict
    if arrays := [name for name, is_array in outcome.reads.items() if is_array][:4]:
        verdict = verdict.noting(
            f"{READS_A_VARIABLE} {', '.join(arrays)}. Did you mean an argument?"
        )
    return replace(verdict, hint=_pattern(quiz, outcomes, seen, right))


def _pattern(
    quiz: Quiz, outcomes: Sequence[Outcome], seen: Sequence[Observation], right: Sequence[bool]
) -> str:
    """Describe what the wrong results have in common, where it is results that are wrong."""
    if isinstance(quiz.judge, HeldOut) or quiz.hides_key:
        return ""
    rows = [
        row for row in zip(quiz.trials, outcomes, seen, right, strict=True) if not row[0].raises
    ]
    if all(result_fault(quiz.judge, trial, one) is None for trial, _, one, _ in rows):
        return ""
    return describe_pattern(*zip(*rows, strict=True))


def _only_effects_are_wrong(quiz: Quiz, seen: Sequence[Observation], right: Sequence[bool]) -> bool:
    """Say whether every result is right, where there are results to get right."""
    if not quiz.effects or quiz.trials[0].ignores_value:
        return False
    results = [trial.expected for trial in quiz.trials if not trial.raises]
    if all(close(results[0], result) for result in results):  # Then the effects are the task.
        return False
    return all(
        is_right or not trial.raises and result_fault(quiz.judge, trial, one) is None
        for trial, one, is_right in zip(quiz.trials, seen, right, strict=True)
    )


def _call(quiz: Quiz, trial: Trial) -> str:
    """Write the call, after the exercise's `use` if that is short."""
    if quiz.use == THE_VALUE_ITSELF:
        return ""
    keywords = [_Verbatim(f"{key}={show(value, 8)}") for key, value in trial.keywords.items()]
    if quiz.use:
        args = [_Verbatim(quiz.answer), *trial.args, *keywords]
        call = quiz.judge.show_call(portable.name_in(quiz.use), args)
        definition = split_cell(quiz.use)[0][-1].source
        if definition.count("\n") < _MOST_LINES_OF_USE:
            call = f"{definition}\n{call}"
    else:
        call = quiz.judge.show_call(quiz.answer, [*trial.args, *keywords])
    return f"{call}, typing {show(list(trial.typed))}" if trial.typed else call


class _Verbatim(str):
    """Text that `show` writes without quotes."""

    __repr__ = str.__str__


def _with_results(
    verdict: Verdict, quiz: Quiz, trial: Trial, outcome: Outcome, seen: Observation
) -> Verdict:
    """Add what was expected and what the call gave: its result, or else the effect that differs."""
    judge = quiz.judge
    if trial.raises:
        return replace(verdict, expected=trial.raises, got=show(outcome.value))
    if result_fault(judge, trial, seen) is None:
        difference = effect_difference(judge, trial.arguments, trial.effects, seen.effects)
        assert difference
        return replace(verdict, expected=difference.expected, got=difference.got)
    if quiz.hides_key:
        return replace(verdict, got=show_result(outcome.value, 8))
    if not (expected := judge.show(trial.expected)):
        return verdict
    if seen.kind == "view":
        verdict = replace(verdict, expected=expected, got=judge.show(seen.content))
        return _told_apart(
            _with_rows(verdict, judge, trial.expected, seen.content), trial.expected, seen.content
        )
    if type(judge).probe is not Probe.probe:  # The value is the probe's notes, not the answer's.
        return verdict
    # What is expected may be derived from the value, as ΦΦᵀ is from Φ.
    is_derived = expected != show(trial.expected) and not quiz.is_variable
    got = f"the return value {show(outcome.value)}" if is_derived else show(outcome.value)
    return replace(verdict, expected=expected, got=got)


def _told_apart(verdict: Verdict, expected: Any, got: Any) -> Verdict:
    """Write both results with more digits, if they would otherwise read the same."""
    if verdict.expected != verdict.got:
        return verdict
    for digits in (6, 8, 12, 17) if verdict.expected == show(expected) else ():
        if show(expected, digits) != show(got, digits):
            return replace(
                verdict,
                expected=show(expected, digits),
                got=show(got, digits),
                expected_rows=in_rows(expected, digits),
                got_rows=in_rows(got, digits),
            )
    return replace(verdict, expected="", got="", expected_rows=(), got_rows=(), differing=())


def _with_rows(verdict: Verdict, judge: Judge, expected: Any, got: Any) -> Verdict:
    """Add the expected and actual results as rows, where they are small matrices."""
    if verdict.expected != show(expected):  # The judge has words of its own for it.
        return verdict
    rows, got_rows = in_rows(expected), in_rows(got)
    differing = (
        judge.differing(expected, got) if rows and np.shape(rows) == np.shape(got_rows) else ()
    )
    return replace(verdict, expected_rows=rows, got_rows=got_rows, differing=tuple(differing))


def _fraction(quiz: Quiz, outcomes: Sequence[Outcome], right: Sequence[bool]) -> float:
    """Return the share of hidden trials passed, beyond those that the best constant would pass."""
    if all(right):
        return 1.0
    hidden = [i for i, trial in enumerate(quiz.trials) if trial.hidden]
    passed = sum(right[i] for i in hidden)
    if not passed or _all_the_same([outcomes[i] for i in hidden]):
        return 0.0
    free = quiz.constant_passes()
    if passed <= free:
        return 0.0
    return min(MOST_FOR_A_WRONG_ANSWER, (passed - free) / (len(hidden) - free))


def _all_the_same(outcomes: Sequence[Outcome]) -> bool:
    return len(outcomes) > 1 and all(
        o.ending == "returned"
        and close([outcomes[0].value, outcomes[0].effects], [o.value, o.effects], rtol=0)
        for o in outcomes
    )
