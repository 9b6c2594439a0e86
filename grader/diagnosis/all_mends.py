"""List the edits that make a wrong answer pass, for the audit, which asks if they are right."""

from grader.diagnosis.answer import FailedAnswer
from grader.diagnosis.code import Code, spliced
from grader.diagnosis.edit_runner import EditRunner
from grader.diagnosis.edits.catalogue import all_edits
from grader.diagnosis.edits.site import Context, Wording
from grader.diagnosis.source import Piece


def all_mends(answer: FailedAnswer, source: str, highest_rank: float) -> list[str]:
    """Return the texts, each one edit from `source`, that pass every case."""
    code, cases = Code([Piece(0, 1, source)], answer.name), answer.cases
    by_size = sorted(range(len(answer.outcomes)), key=cases.size)
    order = sorted(by_size, key=lambda case: cases.has_right_value(case, answer.outcomes[case]))
    runner = EditRunner(answer, cases, code.reads, order)
    facts = runner.watch(answer.run, code.text, order[:1])
    if not facts or runner.sift([code.text], runner.is_right, order[:1]):
        return []  # It fails only by what earlier calls left behind, and no edit is offered.
    runner.suit(facts)
    edits = all_edits(Context(code, facts, Wording.of(answer.statements), overwrites=False))
    texts = (spliced(code.text, [e]) for e in edits if e.reached and e.rank <= highest_rank)
    return list(runner.passing(dict.fromkeys(filter(None, texts))))
