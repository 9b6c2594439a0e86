"""Have edited copies of an answer run, within a budget, and keep what comes back."""

import contextlib
import dataclasses
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.common.errors import NotPlain
from grader.diagnosis.answer import Cases, FailedAnswer, Run
from grader.diagnosis.facts import Facts
from grader.diagnosis.probe import Collecting, Confirming, Trying, Watching
from grader.sandbox.calls import Outcome
from grader.sandbox.probes import Request

Accepts = Callable[[int, Outcome], bool]
"""Says whether an outcome, on the case with this number, is what is being looked for."""

# In the meter's units.
BUDGET = 1_000_000
_ONE_REQUEST = 100_000
_WORTH_A_REQUEST = 10_000
_LEAST_FOR_A_CALL = 60

_FIRST_BATCH, _LARGEST_BATCH = 24, 128
FEWEST_LINES = 10_000
MOST_LINES_WATCHED = 300_000
_MOST_CASES_COLLECTED = 8
_LARGER_CASES = 30
"""How many times the lines of the smallest failing case another may take."""


class EditRunner:
    """Runs edited texts of one answer, remembers their outcomes, and counts what that costs."""

    def __init__(
        self, answer: FailedAnswer, cases: Cases, reads: Sequence[str], order: Sequence[int]
    ) -> None:
        """The texts may read the notebook's names in `reads`. Cases are tried in `order`."""
        self._answer, self.cases, self._reads, self.order = answer, cases, reads, order
        self.most_lines = FEWEST_LINES
        """How many lines an edit may run on the first case."""
        self.calls_a_large_library = False
        self._budget = BUDGET
        self.spent = self._calls = 0
        self.is_broken = False
        """Whether a request got no reply: it ran out of time, or its process died."""
        self.seen: dict[str, dict[int, Outcome]] = {}
        """By text and case. Outcomes that are the same are one object."""
        self._read: dict[tuple[int, str], Outcome] = {}
        self._right: dict[int, bool] = {}

    def watch(
        self, run: Run, text: str, cases: Sequence[int], most_lines: int = MOST_LINES_WATCHED
    ) -> Facts | None:
        """Run a text on these cases, and report what each of its expressions gave.

        Several cases run in a fresh process, so that nothing that edits left behind affects them.
        """
        probe = Watching(self._request_json(cases), self._reads, most_lines, text)
        request = Request("", probe, [[]], seconds=self._seconds_left(), isolated=len(cases) > 1)
        return Facts.read(run(request)[-1].value)

    def numbers_met(self, text: str) -> tuple[dict[int, np.ndarray], set[int]]:
        """Return the sorted numbers that a text works out, by case, and the lines that it runs.

        A case on which it fails, or has too many numbers, is left out.
        """
        cases = self.order[:_MOST_CASES_COLLECTED]
        probe = Collecting(self._request_json(cases), self._reads, MOST_LINES_WATCHED, text)
        request = Request("", probe, [[]], seconds=self._seconds_left(), isolated=True)
        match self._answer.run_edited(request)[-1].value:
            case [list(numbers), list(lines)]:
                by_case = zip(cases, numbers, strict=False)
                arrays = {c: np.sort(n, axis=None) for c, n in by_case if isinstance(n, np.ndarray)}
                return arrays, {line for line in lines if isinstance(line, int)}
        return {}, set()

    def passes_afresh(self, text: str) -> bool:
        """Say whether a text passes every case when it is run as an answer is run for its mark.

        That is in a fresh process, which has seen no other edit, and with no meter.
        """
        cases = range(len(self.order))
        probe = Confirming(self._request_json(cases), text)
        request = Request("", probe, [[case] for case in cases], isolated=True)
        seconds = self.cases.request.seconds
        replies = self._answer.run_edited(dataclasses.replace(request, seconds=seconds))
        outcomes = (self._outcome(case, str(reply.value)) for case, reply in enumerate(replies))
        return len(replies) == len(cases) and all(map(self.is_right, cases, outcomes))

    def is_right(self, case: int, outcome: Outcome) -> bool:
        if id(outcome) not in self._right:
            is_clean = not (outcome.overwritten or outcome.delegated)
            self._right[id(outcome)] = is_clean and self.cases.has_right_value(case, outcome)
        return self._right[id(outcome)]

    def passed_by(self, text: str) -> set[int]:
        """Run a text on every case, and return the cases that it passes."""
        unseen = [case for case in self.order if case not in self.seen.get(text, ())]
        if unseen and self._has(BUDGET + 2 * _ONE_REQUEST):
            self._request([text], unseen, _ONE_REQUEST)
        seen = self.seen.get(text, {})
        return {case for case, outcome in seen.items() if self.is_right(case, outcome)}

    def passing(self, texts: Iterable[str], start: int | None = None) -> Iterator[str]:
        """Yield the texts that pass every case, while the budget lasts. Most fall at `start`."""
        order = sorted(self.order, key=lambda case: case != start)
        texts, size = iter(texts), _FIRST_BATCH
        while self._has(self._budget) and (batch := list(itertools.islice(texts, size))):
            while batch and self._has(self._budget):
                done = self._request(batch, order[:1], min(_ONE_REQUEST, self._budget - self.spent))
                yield from filter(self.cases.allows, self.sift(batch[:done], self.is_right, order))
                batch = batch[done:]
            size = min(2 * size, _LARGEST_BATCH)

    def sift(self, texts: list[str], accepts: Accepts, order: Sequence[int] = ()) -> list[str]:
        """Return the first few texts accepted on every case. May run a little over the budget."""
        left = list(order or self.order)
        while texts and left:
            if all(left[0] in self.seen.get(text, ()) for text in texts):
                case = left.pop(0)
                texts = [text for text in texts if accepts(case, self.seen[text][case])]
                continue
            each = len(texts) * self.spent // max(self._calls, 1)
            if each > 2 * _WORTH_A_REQUEST and len(texts) > 1:
                sooner, later = texts[: len(texts) // 2], texts[len(texts) // 2 :]
                return self.sift(sooner, accepts, left) or self.sift(later, accepts, left)
            if not self._has(BUDGET + _ONE_REQUEST + len(self.order) * each // len(texts)):
                return []
            cases = left[: max(1, _WORTH_A_REQUEST // max(each, 1))]
            wanted = [text for text in texts if left[0] not in self.seen.get(text, ())]
            self._request(wanted, cases, _ONE_REQUEST)
        return texts

    def allow(self, more: int, texts: int) -> None:
        """Cut the search down to `more` work, or to the cost of so many texts if that is more."""
        each = self.spent // len(self.seen) if self.seen else 0
        self._budget = min(self._budget, self.spent + max(more, texts * each))

    def suit(self, facts: Facts) -> None:
        """Set the limits for edits by what the answer itself did."""
        self.most_lines = max(FEWEST_LINES, 10 * facts.lines)
        self.calls_a_large_library = facts.calls_a_large_library

    def _has(self, budget: int) -> bool:
        deadline = self._answer.deadline
        is_late = deadline is not None and time.monotonic() > deadline
        return self.spent < budget and not self.is_broken and not is_late

    def _seconds_left(self) -> float | None:
        if self._answer.deadline is None:
            return self.cases.request.seconds
        return max(self._answer.deadline - time.monotonic(), 0.2)

    def _request_json(self, cases: Sequence[int]) -> str:
        request = self.cases.request
        calls = [request.calls[case] for case in cases]
        return json.dumps(dataclasses.replace(request, calls=calls).as_json())

    def _request(self, texts: Sequence[str], cases: Sequence[int], allowance: int) -> int:
        """Run texts on cases until the allowance is spent, and return how many were run."""
        most_lines = self.most_lines * (1 if cases == self.order[:1] else _LARGER_CASES)
        request = self._request_json(cases)
        texts_json, is_heavy = json.dumps(texts), self.calls_a_large_library
        probe = Trying(request, self._reads, most_lines, texts_json, allowance, is_heavy)
        replies = self._answer.run_edited(Request("", probe, [[]], seconds=self._seconds_left()))
        spent, results = _read_reply(replies[-1].value, len(texts), cases)
        self.is_broken = not results
        self._calls += len(results) * len(cases)
        self.spent += max(spent, _LEAST_FOR_A_CALL * len(results) * len(cases))
        for text, reports in zip(texts, results, strict=False):
            seen = self.seen.setdefault(text, {})
            seen.update((case, self._outcome(case, report)) for case, report in reports.items())
        return len(results)

    def _outcome(self, case: int, report: str) -> Outcome:
        if (case, report) not in self._read:
            outcome = Outcome("raised")
            with contextlib.suppress(NotPlain, ValueError, RecursionError):
                outcome = Outcome.from_report(json.loads(report))
            self._read[case, report] = outcome
        return self._read[case, report]


def _read_reply(reply: Any, texts: int, cases: Sequence[int]) -> tuple[int, list[dict[int, str]]]:
    """Read what `Trying` sent, which is untrusted: its cost, and each text's report by case."""
    try:
        (spent, numbers), distinct = json.loads(reply[0]), reply[1:]
        rows = [[str(distinct[number]) for number in row] for row in numbers[:texts]]
        return int(spent), [dict(zip(cases, row, strict=True)) for row in rows]
    except (TypeError, ValueError, LookupError, ArithmeticError, RecursionError):
        return 0, []
