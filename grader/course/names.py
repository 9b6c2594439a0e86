"""Assignments' names, as people shorten them."""

from collections.abc import Collection

from grader.common.errors import UserError
from grader.common.text import fold


def resolve(name: str, known: Collection[str]) -> str:
    """An assignment's full name, from that name, its number or its words."""
    wanted = fold(name).removesuffix(".ipynb")
    found = [full for full in known if fold(full) == wanted] or [
        full for full in known if wanted in (words_of(full), _number(full, wanted))
    ]
    if len(found) > 1:
        raise UserError(f"{name!r} could be {' or '.join(found)}. Give the full name.")
    if not found:
        raise UserError(f"There is no assignment {name!r}. Choose from: {', '.join(known)}.")
    return found[0]


def words_of(name: str) -> str:
    """`03_rbf_reach` without its number."""
    number, _, words = fold(name).partition("_")
    return words if number.isdecimal() and words else fold(name)


def _number(name: str, as_typed: str) -> str | None:
    number = name.partition("_")[0]
    return as_typed if number.isdecimal() and as_typed.zfill(len(number)) == number else None
