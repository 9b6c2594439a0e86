"""Why a pair is listed, in plain words. Names of exercises stand `like this`."""

from grader.similarity.kinds import (
    CELL_IDS,
    COMMENTS,
    NAMES,
    PROSE,
    STEPS,
    STRUCTURE,
    WRONG_RESULT,
)
from grader.similarity.search import Pair
from grader.similarity.weigh import Match
from grader.similarity.work import ADDED_CODE, ADDED_TEXT

_WORDS = {
    STRUCTURE: ("the same structure of code", "partly the same structure of code"),
    STEPS: ("the same steps in the same order",) * 2,
    NAMES: ("the same variable names", "some of the same variable names"),
    COMMENTS: ("the same comments", "some of the same comments"),
    PROSE: ("the same wording", "passages with the same wording"),
    WRONG_RESULT: ("the same wrong result",) * 2,
    CELL_IDS: ("the same random id, which an editor gives a cell when it is made",) * 2,
}
_TITLES = {ADDED_CODE: "Code cells that they added", ADDED_TEXT: "Text cells that they added"}


def title(place: str) -> str:
    return _TITLES.get(place, f"`{place}`")


def reasons(pair: Pair) -> list[str]:
    """The weightiest first."""
    found = [f"It holds {sign}." for sign in pair.signs_of_master]
    if pair.is_identical:
        found.append("The notebooks have the same text in every cell.")
    shared: dict[str, list[str]] = {}
    for match in pair.evidence.matches:
        shared.setdefault(match.place, []).append(_phrase(match))
    return found + [f"{title(place)}: {'; '.join(what)}." for place, what in shared.items()]


def _phrase(match: Match) -> str:
    whole, part = _WORDS[match.kind]
    others = match.others.bit_count()
    who = {0: "nobody else has", 1: "1 other has"}.get(others, f"{others:,} others have")
    return f"{whole if match.closeness == 1 else part} ({who} that)"
