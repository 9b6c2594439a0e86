"""How much evidence it takes, in bits: each bit halves the chance of a coincidence."""

import math
import re
from collections.abc import Iterable

_LEAST_BITS = 15
_MARGIN_BITS = 4
_LEAST_CLASS_FOR_A_TREND = 80
_RANDOM_ID = re.compile(
    r"[0-9a-f]{8,32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # Jupyter and VS Code
    r"|(?=.*[a-z])(?=.+[A-Z])[\w-]{12}"  # Colab
)


def bits_needed(submissions: int) -> float:
    """A larger class has more pairs, and so more coincidences."""
    return max(_LEAST_BITS, math.log2(max(1, math.comb(submissions, 2))) + _MARGIN_BITS)


def bits_by_chance(submissions: int, weights: Iterable[float]) -> float:
    """What the closest honest pair may reach, going by the ordinary pairs of this class.

    Each further bit makes pairs rarer by a steady factor, which is smaller where styles are few.
    """
    needed, rank = bits_needed(submissions), submissions // 8
    ordinary = sorted((bits for bits in weights if bits < needed), reverse=True)
    if submissions < _LEAST_CLASS_FOR_A_TREND or len(ordinary) <= 4 * rank:
        return 0
    each_halving = (ordinary[rank] - ordinary[4 * rank]) / 2
    return ordinary[rank] + each_halving * math.log2(2 * rank)


def looks_random(cell_id: str) -> bool:
    """Some tools number their cells instead, and those ids are the same for everyone."""
    return bool(_RANDOM_ID.fullmatch(cell_id)) and len(set(cell_id)) > 4
