"""Where a tab is, as its address says, and what it finds there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

from grader.desk.questions import Alike, ListedAnswer


@dataclass(frozen=True)
class TabPlace:
    assignment: str = ""
    exercise: str = ""
    at: str = ""
    """The handle of the student whose answer is shown."""
    alone: str = ""
    """If set, marks go to that student only, and not to all whose answer is alike."""
    names: str = ""
    share: str = ""
    """2/3 for the second of three markers."""
    history: str = ""
    """The page of the history, from 1."""

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> Self:
        return cls(**{name: query.get(name, "") for name in cls.__dataclass_fields__})

    def to(self, **changes: str) -> str:
        return "?" + urlencode({k: v for k, v in vars(replace(self, **changes)).items() if v})

    def elsewhere(self, **changes: str) -> str:
        return TabPlace(names=self.names, share=self.share).to(**changes)

    def own_share(self, groups: list[Alike]) -> list[Alike]:
        """By the answers' content, which is the same on every laptop and after a late entry."""
        if not (found := re.fullmatch(r"([1-9]\d?)/([1-9]\d?)", self.share)):
            return groups
        part, parts = map(int, found.groups())
        return [group for group in groups if int(group[0].likeness, 16) % parts == part - 1]


def step(groups: list[Alike], position: int | None, go: str) -> ListedAnswer | None:
    """The answer to which `go` leads from the group at `position`, if there is one."""
    if position is not None and go in ("next", "previous"):
        target = position + (1 if go == "next" else -1)
        return groups[target][0] if 0 <= target < len(groups) else None
    start = 0 if position is None else position + 1
    return next((g[0] for g in groups[start:] + groups[:start] if g[0].needs_attention), None)
