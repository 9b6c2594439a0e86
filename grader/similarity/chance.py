"""How much evidence it takes, in bits: each bit halves the chance of a coincidence."""

import math
import re

_LEAST_BITS = 14
_MARGIN_BITS = 3
_RANDOM_ID = re.compile(
    r"[0-9a-f]{8,32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # Jupyter and VS Code
    r"|(?=.*[a-z])(?=.+[A-Z])[\w-]{12}"  # Colab
)


def bits_needed(submissions: int) -> float:
    """A larger class has more pairs, and so more coincidences."""
    return max(_LEAST_BITS, math.log2(max(1, math.comb(submissions, 2))) + _MARGIN_BITS)


def looks_random(cell_id: str) -> bool:
    """Some tools number their cells instead, and those ids are the same for everyone."""
    return bool(_RANDOM_ID.fullmatch(cell_id)) and len(set(cell_id)) > 4
