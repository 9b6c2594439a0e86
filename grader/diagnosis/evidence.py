"""Weigh whether edits that make an answer pass are its real mend, or pass by luck.

Among a thousand edits, some will pass two small cases by chance, and some only make up for a
fault elsewhere. So each mend gets a cost: its rank, plus what speaks against it.
"""

import ast
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.diagnosis.answer import FailedAnswer
from grader.diagnosis.code import Code, Edit, names_read
from grader.diagnosis.edit_runner import FEWEST_LINES, EditRunner
from grader.diagnosis.facts import Facts
from grader.sandbox.calls import Outcome

_CONCLUSIVE_BITS = 60
_THIN_BITS = 30
_BITS_TO_PLACE = 4
_RANK_FOR_FREE = 1.5
"""A common slip is believed on any evidence, unless all there is to hit is one value."""
_BITS_PER_RANK = 6
_FOR_EACH_NAME_LEFT_UNUSED = 3
_FOR_SHORTER_CODE = 0.3
_FOR_A_FURTHER_CASE_THAT_FAILS = 1
_FOR_PARTING_FROM_THE_MASTER = 1.2


@dataclass(frozen=True)
class Mend:
    edits: tuple[Edit, ...]
    text: str
    cost: float


class Evidence:
    def __init__(self, answer: FailedAnswer, code: Code, runner: EditRunner) -> None:
        self._answer, self._code, self._runner = answer, code, runner
        outcomes = enumerate(answer.outcomes)
        self.passed = {case for case, outcome in outcomes if runner.is_right(case, outcome)}
        """The cases that the answer passes as it is."""
        self.bits = _bits(runner, dict(enumerate(answer.outcomes)), set(runner.order) - self.passed)
        self._free_rank = 0 if answer.is_judged_by_one_number else _RANK_FOR_FREE
        cases, passed = len(runner.order), len(self.passed)
        self._is_mostly_right = runner.cases.is_numerical and passed >= max(3, cases / 2)

    @property
    def is_conclusive(self) -> bool:
        """Whether the failing cases hold so many decimals that no edit passes them by luck."""
        return self._runner.cases.is_numerical and self.bits >= _CONCLUSIVE_BITS

    @property
    def is_thin(self) -> bool:
        """Whether the answer fails only a few small cases, which many edits would get past."""
        return self.bits < _THIN_BITS and 2 * len(self.passed) >= len(self._runner.order)

    @property
    def can_place_a_mistake(self) -> bool:
        """Whether an edit that passes shows where a named mistake is, and is no second answer."""
        return self.bits >= _BITS_TO_PLACE

    def highest_rank(self) -> float:
        """Return the rank above which no edit could be believed, however many cases it passed."""
        bits = self.bits
        if further := self._further:
            failed = set(further.order) - further.passed_by(self._code.text)
            bits += _bits(further, further.seen.get(self._code.text, {}), failed)
        return self._free_rank + bits / _BITS_PER_RANK

    def weigh(self, edits: Sequence[Edit], text: str) -> Mend | None:
        """Return a mend with its cost, or None if the cases that it mends are too few to tell."""
        if self._is_mostly_right and any(map(_would_change_every_result, edits)):
            return None
        bits = self.bits
        (size, unused), (size_before, unused_before) = map(
            _size_and_unused, (text, self._code.text)
        )
        stranded = max(0, unused - unused_before)
        cost = sum(edit.rank for edit in edits) + _FOR_EACH_NAME_LEFT_UNUSED * stranded
        if further := self._further:
            before, after = further.passed_by(self._code.text), further.passed_by(text)
            if 4 * len(before - after) > len(after - before):
                return None
            bits += _bits(further, further.seen.get(self._code.text, {}), after - before)
            if len(after) < len(further.order):
                cost, bits = cost + _FOR_A_FURTHER_CASE_THAT_FAILS, bits / 2
        # An edit at the line of an error is tried sooner, but is no less likely to be a fluke.
        far_fetched = cost + sum(edit.is_at_the_error for edit in edits)
        if far_fetched > self._free_rank + bits / _BITS_PER_RANK / len(edits):
            return None
        # Taking a wrong step out is a likelier mend than adding another that undoes it.
        return Mend(tuple(edits), text, cost - _FOR_SHORTER_CODE if size < size_before else cost)

    def against_the_master(self, mends: Sequence[Mend]) -> list[Mend]:
        """Raise the cost of the mends whose intermediate values agree less with the master's."""
        if len(mends) < 2 or not self.master_values:
            return list(mends)
        run, case = self._answer.run_edited, self._runner.order[:1]
        watched = (self._runner.watch(run, mend.text, case) for mend in mends)
        shared = [self._values_shared(facts) if facts else 0 for facts in watched]
        return [
            replace(mend, cost=mend.cost + _FOR_PARTING_FROM_THE_MASTER * min(max(shared) - n, 2))
            for mend, n in zip(mends, shared, strict=True)
        ]

    def _values_shared(self, facts: Facts) -> int:
        """Count the values that the master has too. One that is given a name counts twice."""
        named = {fact.digest for fact in facts.variables.values()}
        return len(facts.digests & self.master_values) + len(named & self.master_values)

    @functools.cached_property
    def master_values(self) -> set[str]:
        """The digests of the decimal values that the master works out on the failing case."""
        master = self._answer.master
        if not master or self._answer.is_variable:
            return set()
        facts = self._runner.watch(master.run, master.source, self._runner.order[:1])
        return facts.digests if facts else set()

    @functools.cached_property
    def _further(self) -> EditRunner | None:
        """A runner on further inputs, where the marked cases are weak and the master is at hand."""
        if not self._answer.master or self.is_conclusive:
            return None
        cases = self._answer.master.further_cases()
        if not (order := range(len(cases.request.calls))):
            return None
        runner = EditRunner(self._answer, cases, self._code.reads, order)
        runner.most_lines = math.ceil(self._runner.most_lines / FEWEST_LINES) * 100
        runner.calls_a_large_library = self._runner.calls_a_large_library
        return runner


def _bits(runner: EditRunner, before: Mapping[int, Outcome], cases: set[int]) -> float:
    """Measure how unlikely it is that a wrong edit mends just these cases, which gave `before`."""
    bits = sum(runner.cases.bits(case, before.get(case)) for case in cases)
    is_yes_or_no = all(runner.cases.bits(case, None) <= 1 for case in runner.order)
    # A wrong edit to such an answer flips results at random, and has to flip the right ones.
    return bits + 2 * math.log2(math.comb(len(runner.order), len(cases))) if is_yes_or_no else bits


def _would_change_every_result(edit: Edit) -> bool:
    """Say whether this kind of slip, if it were really there, would fail nearly every case."""
    return edit.kind in ("factor", "power", "term", "sign") and not edit.removes


@functools.lru_cache(maxsize=8)
def _size_and_unused(text: str) -> tuple[int, int]:
    """Count the nodes of some code, and the arguments and variables that it never reads."""
    tree = ast.parse(text)
    nodes = list(ast.walk(tree))
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    targets = (target for node in nodes if isinstance(node, ast.Assign) for target in node.targets)
    variables = {target.id for target in targets if isinstance(target, ast.Name)}
    return len(nodes), len((arguments | variables) - names_read(tree))
