"""What all stored records have in common."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from grader.common.errors import UserError

FORMAT = 2
"""Format 1 kept only the latest of people's marks; `records.migration` turns them into a log."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


Stored = TypeVar("Stored", bound=Record)


class Damaged(UserError):
    """A stored file that no longer parses."""


class _Versioned(Record):
    format: int = FORMAT


def parse(data: bytes, kind: type[Stored], path: Path) -> Stored:
    try:
        if _Versioned.model_validate_json(data).format > FORMAT:
            raise UserError(f"{path} was written by a newer ksvm. Upgrade to read it.")
        return kind.model_validate_json(data)
    except ValidationError:
        raise Damaged(f"{path} is damaged. Restore it, or remove it and grade again.") from None
