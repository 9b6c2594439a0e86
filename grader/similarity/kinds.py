"""The kinds of thing that two submissions can share, and what each can prove."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class SharedKind:
    name: str
    runs_a_bit: float
    """Without a class to go by: how many shared runs halve the chance of a coincidence."""
    passage: float = math.inf
    """How many runs, that nobody else has, count as one passage."""
    most_passages: float = 0
    borrowing: float = 1
    """Without a class to go by: the share of honest students with a passage that others have."""


STRUCTURE = SharedKind("structure", runs_a_bit=4, passage=25, most_passages=3, borrowing=0.3)
STEPS = SharedKind("steps", runs_a_bit=0.25)
NAMES = SharedKind("names", runs_a_bit=1)
COMMENTS = SharedKind("comments", runs_a_bit=2, passage=10, most_passages=3, borrowing=0.2)
PROSE = SharedKind("prose", runs_a_bit=2, passage=10, most_passages=5, borrowing=0.1)
WRONG_RESULT = SharedKind("wrong result", runs_a_bit=1)
CELL_IDS = SharedKind("cell ids", runs_a_bit=0.1, passage=1 / 6, most_passages=6, borrowing=0.02)
