"""What an LMS calls an assignment, and how it writes that someone is excused from one."""

import re
from collections.abc import Collection

from grader.common.text import fold
from grader.course.names import words_of
from grader.records.settings import Config

EXCUSED = ("ex", "excused", "exempt", "n/a")
_DECORATION = re.compile(r"^assignment: |\s*(\(\d+\)|\(real\)|\[.*|\|\s*\d+|points grade\b.*)$")


def assignment_called(title: str, assignments: Collection[str], config: Config) -> str:
    """The one assignment that a title or a gradebook's heading names, or else nothing."""
    bare = {fold(title), _DECORATION.sub("", fold(title))}
    titles = {name: fold(config.of(name).lms_title) for name in assignments}
    found = [name for name, own in titles.items() if own and own in bare]
    found = found or [
        name for name, own in titles.items() if not own and _words(words_of(name)) in _words(title)
    ]
    # "RBF reach resit" does not name `rbf_reach` as well.
    found = [a for a in found if not any(words_of(a) in b.lower() for b in found if b != a)]
    return found[0] if len(found) == 1 else ""


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")
