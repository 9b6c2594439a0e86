"""Look for the edit, or else the two, after which an answer is right on every case.

The first edit that passes is not taken for the cause. Its close rivals are tried too, and
`evidence` weighs them all.
"""

import heapq
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.diagnosis.code import Code, Edit, spliced
from grader.diagnosis.edit_runner import EditRunner
from grader.diagnosis.evidence import Evidence, Mend
from grader.sandbox.calls import Outcome

_FOR_PAIRS, _FOR_RIVALS = 400_000, 50_000
"""In the meter's units."""
_RIVALS_TRIED_WITHIN = 1.0
_RIVALS_TOLD_WITHIN = 0.45
_MOST_RIVALS = 6
_MOST_FIRST_EDITS, _MOST_SECOND_EDITS = 60, 400
_CERTAIN, _LIKELY = 2, 3.5
_ENOUGH_CASES = 6
_WORD = re.compile(r"\w+")
_CAN_CANCEL = ("constant", "condition", "comparison", "position", "power", "axis")


@dataclass(frozen=True)
class Slip:
    """One thing that is wrong."""

    edits: tuple[Edit, ...] = ()
    """The edit that mends it, then any others that the evidence cannot tell from that one."""
    mistake: str = ""
    """The named mistake that the answer behaves like once the slips before this are mended."""


class Search:
    def __init__(
        self, code: Code, edits: Sequence[Edit], runner: EditRunner, evidence: Evidence
    ) -> None:
        self._code, self._edits, self._runner, self._evidence = code, edits, runner, evidence
        self._cases = runner.cases
        self._made: dict[str, tuple[Edit, ...]] = {}
        self.one_edit_away: list[str] = []
        """The texts that one edit has made right, whether or not that edit is believed."""

    def one_slip(self, for_credit: bool) -> list[Slip]:
        """Find one edit that mends the answer.

        With `for_credit`, edits that are too far-fetched to be told of are tried as well.
        """
        singles = ((edit.rank, [edit]) for edit in self._edits if edit.reached)
        mends = self._best_mends(singles, go_on=for_credit)
        behind = (self._removal_behind(mend.edits[0]) for mend in mends)
        removal = next(filter(None, behind), None)
        return [Slip((removal,))] if removal else _as_slips(mends)

    def two_slips(self, outcomes: Sequence[Outcome]) -> list[Slip]:
        """Find two causes, after `one_slip` has found none. `outcomes` are the answer's own."""
        self._runner.allow(_FOR_PAIRS, texts=40)
        seen = self._runner.seen
        tried = {text: edits[0] for text, edits in self._made.items() if text in seen}
        halfway = self._halfway_to_named_mistakes(tried)
        firsts = self._promising(tried, outcomes[self._runner.order[0]], halfway)
        for start, group in itertools.groupby(firsts, key=lambda first: first[2]):
            if slips := _as_slips(self._best_mends(self._pairs(list(group)), start)):
                return self._naming_the_second(slips)
        if both := self._cases.two_mistakes(outcomes):
            return [Slip(mistake=mistake) for mistake in both]
        for text, mistake in halfway.items():
            if self._is_no_accident(tried[text], text, mistake):
                return [Slip((tried[text],)), Slip(mistake=mistake)]
        return []

    def _best_mends(
        self,
        candidates: Iterable[tuple[float, Sequence[Edit]]],
        start: int | None = None,
        go_on: bool = False,
    ) -> list[Mend]:
        """Try candidates in their order until none is left that could rival the best so far."""
        mends: list[Mend] = []
        highest_rank = self._evidence.highest_rank()

        def texts() -> Iterator[str]:
            for rank, edits in candidates:
                best = min((mend.cost for mend in mends), default=math.inf)
                may_stop = not go_on or bool(self.one_edit_away)
                if may_stop and min(highest_rank, best + _RIVALS_TRIED_WITHIN) < rank:
                    return
                if (text := spliced(self._code.text, edits)) and text not in self._made:
                    self._made[text] = tuple(edits)
                    yield text

        for text in self._runner.passing(texts(), start):
            if len(self._made[text]) == 1:
                self.one_edit_away.append(text)
            if mend := self._evidence.weigh(self._made[text], text):
                mends.append(mend)
                self._runner.allow(_FOR_RIVALS, texts=6)
        return self._closest(mends)

    def _removal_behind(self, edit: Edit) -> Edit | None:
        """Find a part around the edit's place that can be taken out instead.

        If there is one, the edit passes only because it switches that part off.
        """
        around = [e for e in self._edits if e.removes and self._code.lies_within(edit, e.removes)]
        if edit.removes:  # Then only a whole test says more.
            around = [e for e in around if e.kind == "condition" and e.removes is not edit.removes]
        around.sort(key=lambda removal: len(self._code.source(removal.removes)))
        texts = {spliced(self._code.text, [removal]) or "": removal for removal in around}
        passing = self._runner.sift(list(texts), self._runner.is_right)
        return texts[passing[0]] if passing else None

    def _closest(self, mends: list[Mend]) -> list[Mend]:
        """Return the mend that costs least, and those that cost hardly more."""

        def within(margin: float, mends: list[Mend]) -> list[Mend]:
            mends = sorted(mends, key=lambda mend: mend.cost)
            return [mend for mend in mends if mend.cost <= mends[0].cost + margin]

        rivals = within(_RIVALS_TRIED_WITHIN, mends)[:_MOST_RIVALS]
        return within(_RIVALS_TOLD_WITHIN, self._evidence.against_the_master(rivals))

    def _naming_the_second(self, slips: list[Slip]) -> list[Slip]:
        """Name the mistake that is left once one of two slips is mended, if it has a name."""
        for first, second in (slips, slips[::-1]):
            text = spliced(self._code.text, first.edits[:1]) or ""
            named = [mistake for mistake in self._mistakes if self._like(mistake, [text])]
            if len(named) == 1:
                return [first, Slip(second.edits, named[0])]
        return slips

    def _is_no_accident(self, edit: Edit, text: str, mistake: str) -> bool:
        """Say whether an edit that turns the answer into a named mistake is worth reporting.

        Taking out what is wrong can make any answer into a named mistake. So can luck, where
        the cases are few or all their results are True or False.
        """
        has_enough = len(self._runner.order) >= _ENOUGH_CASES or self._evidence.is_conclusive
        if not has_enough or self._cases.is_yes_or_no(mistake):
            return False
        is_shorter = len(_WORD.findall(text)) < len(_WORD.findall(self._code.text))
        highest_rank = _CERTAIN if edit.kind in ("name", "brackets") else _LIKELY
        is_likely = edit.rank <= highest_rank and not is_shorter and edit.kind not in _CAN_CANCEL
        spoils_none = is_likely and self._runner.passed_by(text) >= self._evidence.passed
        return spoils_none and self._evidence.weigh([edit], text) is not None

    @property
    def _mistakes(self) -> list[str]:
        """The named mistakes that an edit is unlikely to meet by chance."""
        cases = self._cases
        return [m for m in cases.hints if cases.gives_values(m) and cases.is_telling(m)]

    def _like(self, mistake: str, texts: list[str]) -> list[str]:
        """Return the texts that behave like a named mistake on every case."""
        judged: dict[int, bool] = {}

        def accepts(case: int, outcome: Outcome) -> bool:
            if id(outcome) not in judged:
                judged[id(outcome)] = self._cases.behaves_like(mistake, case, outcome)
            return judged[id(outcome)]

        return self._runner.sift(texts, accepts)

    def _halfway_to_named_mistakes(self, tried: dict[str, Edit]) -> dict[str, str]:
        """Find the likely edits that turn the answer into a named mistake."""
        likely = [text for text, edit in tried.items() if edit.rank <= _LIKELY + 1]
        found = {text: m for m in self._mistakes for text in self._like(m, likely)[:1]}
        return {text: found[text] for text in tried if text in found}

    def _promising(
        self, tried: dict[str, Edit], before: Outcome, halfway: dict[str, str]
    ) -> list[tuple[float, Edit, int]]:
        """Choose edits to build on, each with its promise as a rank and a case that it fails."""
        runner, first = self._runner, self._runner.order[0]
        passing, failing, results = [], [], set()
        was = self._cases.nearness(first, before)
        for text, edit in tried.items():
            seen = runner.seen[text]
            failed = [c for c in runner.order if c in seen and not runner.is_right(c, seen[c])]
            bonus = 4 if text in halfway else 0
            if failed and failed[0] != first:
                passed = runner.order.index(failed[0])
                passing.append((edit.rank - passed / 2 - bonus, edit, failed[0]))
            elif failed and (id(seen[first]) not in results or edit.rank <= 0.5):
                results.add(id(seen[first]))
                gain = self._cases.nearness(first, seen[first]) - was
                failing.append((edit.rank - 2 * gain - bonus, edit, first))
        passing.sort(key=lambda entry: entry[0])
        failing.sort(key=lambda entry: entry[0])
        return passing[:2] + failing[:_MOST_FIRST_EDITS]

    def _pairs(
        self, firsts: Sequence[tuple[float, Edit, int]]
    ) -> Iterator[tuple[float, Sequence[Edit]]]:
        """Yield each first edit with each second, the most promising pairs first."""
        seconds, highest_rank = self._edits[:_MOST_SECOND_EDITS], self._evidence.highest_rank()
        is_weak = not self._evidence.is_conclusive

        def go_together(first: Edit, second: Edit) -> bool:
            if is_weak and first.rank + second.rank > highest_rank:
                return False
            if not self._cases.is_numerical and self._code.overlap(first, second):
                return False  # That is another idea, and not two slips.
            return second.marks != first.marks or first.kind == "stub"

        def with_each(promise: float, first: Edit) -> Iterator[tuple[float, Sequence[Edit]]]:
            others = (second for second in seconds if go_together(first, second))
            return ((promise + second.rank, (first, second)) for second in others)

        each = (with_each(promise, first) for promise, first, _ in firsts)
        return heapq.merge(*each, key=lambda pair: pair[0])


def _as_slips(mends: Sequence[Mend]) -> list[Slip]:
    """Turn the best mend into slips, each with the edits that its rivals have in its place."""
    if not mends:
        return []
    best = mends[0].edits
    slips = []
    for edit in best:
        others = [other for other in best if other is not edit]
        rivals = [
            rival
            for mend in mends[1:]
            if edit not in mend.edits
            for rival in mend.edits
            if not any(rival.marks == other.marks for other in others)
        ]
        slips.append(Slip(tuple(dict.fromkeys([edit, *rivals]))))
    return slips
