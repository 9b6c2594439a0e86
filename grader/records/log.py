"""The log of people's marks: a file that only grows, with one action to a line.

A change names the actions that it replaces. So a value that its author never saw is not
overwritten but stands beside it, and two logs merge by taking the actions that each lacks.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from grader.common.errors import UserError
from grader.records.actions import Action, Change, Score
from grader.records.record import Damaged, parse

_SECONDS_TO_WAIT = 30


class Recorded(NamedTuple):
    action: Action
    change: Change

    @property
    def value(self) -> Any:
        return self.change.value


class Slot:
    """One answer's score, its comment, or one rubric item, through time."""

    __slots__ = ("_replaced", "current", "history")

    def __init__(self) -> None:
        self.history: list[Recorded] = []
        self.current: list[Recorded] = []
        """What nothing has replaced. Several, where people worked unaware of each other."""
        self._replaced: set[str] = set()

    def add(self, version: Recorded) -> None:
        self.history.append(version)
        self._replaced.update(version.change.replaces)
        self.current = [v for v in (*self.current, version) if v.action.id not in self._replaced]

    @property
    def ids(self) -> tuple[str, ...]:
        """What a change replaces, if its author sees the slot as it is now."""
        return tuple(dict.fromkeys(version.action.id for version in self.current))


_UNUSED = Slot()


class Log:
    """As of the last `update`, `record` or `merge`. Not for several threads at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reset()

    def _reset(self) -> None:
        self.actions: dict[str, Action] = {}
        self._slots: dict[tuple[str, str, str], dict[str, Slot]] = defaultdict(dict)
        self._offset: int = 0
        self._lines: int = 0
        self._last: bytes = b""

    def slots(self, kind: str, assignment: str, exercise: str) -> dict[str, Slot]:
        return self._slots.get((kind, assignment, exercise), {})

    def slot(self, kind: str, assignment: str, exercise: str, subject: str = "") -> Slot:
        return self.slots(kind, assignment, exercise).get(subject, _UNUSED)

    def questions(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(key[1:] for key in self._slots))

    def record(self, action: Action) -> None:
        """Check what a person did, and store it durably. Recording it again changes nothing."""
        self.update()
        for change in action.changes:
            change.check()
            items = change.value.items if isinstance(change.value, Score) else ()
            if set(items) - self.slots("item", change.assignment, change.exercise).keys():
                raise UserError(f"{change.exercise} has no such rubric item.")
        self.merge([action])

    def merge(self, actions: Iterable[Action]) -> int:
        """Take in actions that were recorded elsewhere. Returns how many were new."""
        with self._appending():
            self.update()
            new = {a.id: a for a in actions if a.changes and a.id not in self.actions}
            if new:
                self._append(as_lines(new.values()))
                self.update()
        return len(new)

    def update(self) -> None:
        """Read what has been added since, by any process."""
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            return self._reset()
        with file:
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last:  # A backup was put in its place.
                self._reset()
                file.seek(0)
            for line in file:
                try:
                    action = parse(line, Action, self.path) if line.strip() else None
                except Damaged:
                    if not line.endswith(b"\n"):
                        break  # Being written, or cut short by a kill and so never confirmed.
                    raise Damaged(
                        f"{self.path} is damaged at line {self._lines + 1}. "
                        "Restore it, or remove that line."
                    ) from None
                if action and action.changes and action.id not in self.actions:
                    self._apply(action)
                self._offset, self._last = self._offset + len(line), line
                self._lines += line.endswith(b"\n")

    def _apply(self, action: Action) -> None:
        self.actions[action.id] = action
        for change in action.changes:
            slots = self._slots[change.value.kind, change.assignment, change.exercise]
            version = Recorded(action, change)
            for subject in change.subjects:
                if subject not in slots:
                    slots[subject] = Slot()
                slots[subject].add(version)

    def _append(self, lines: bytes) -> None:
        with self.path.open("ab") as file:
            file.truncate(self._offset)
            file.write(lines if self._last[-1:] in b"\n" else b"\n" + lines)
            file.flush()
            os.fsync(file.fileno())

    @contextlib.contextmanager
    def _appending(self) -> Iterator[None]:
        """A lock of its own, so that people can mark while a class is being graded."""
        try:
            with FileLock(self.path.with_suffix(".lock"), _SECONDS_TO_WAIT):
                yield
        except Timeout:
            raise UserError(f"Another program is holding {self.path}. Try again.") from None
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}.") from error


def as_lines(actions: Iterable[Action]) -> bytes:
    return b"".join(action.model_dump_json().encode() + b"\n" for action in actions)
