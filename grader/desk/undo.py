"""Taking a change back. The log only grows, so each of these is one more action."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from grader.common.errors import UserError
from grader.records.actions import Action, Change, Item, Score, Value
from grader.records.log import Log, Slot


def standing_actions(log: Log) -> Iterator[tuple[Action, bool]]:
    """Newest first, each with whether it has been undone."""
    undone = set()
    for action in reversed(log.actions.values()):
        yield action, action.id in undone
        if action.id not in undone:
            undone.add(action.undoes)


def undoing(log: Log, action: Action) -> tuple[Change, ...]:
    """The changes that put back what `action` replaced."""
    subjects: dict[tuple[str, str, Value, tuple[str, ...]], dict[str, str]] = defaultdict(dict)
    for change in action.changes:
        for subject in change.subjects:
            slot = log.slot(change.value.kind, change.assignment, change.exercise, subject)
            replaces, earlier = _before(slot, action, change, subject)
            for value, digest in earlier:
                subjects[change.assignment, change.exercise, value, replaces][subject] = digest
    return tuple(
        Change(assignment=key[0], exercise=key[1], value=key[2], replaces=key[3], subjects=these)
        for key, these in subjects.items()
    )


def taking_off(log: Log, assignment: str, exercise: str, item: str) -> Iterator[Change]:
    """The changes that take a rubric item off every answer that carries it."""
    subjects: dict[tuple[Score, tuple[str, ...]], dict[str, str]] = defaultdict(dict)
    for student, slot in log.slots("score", assignment, exercise).items():
        if any(item in version.value.items for version in slot.current):
            for version in slot.current:
                items = tuple(other for other in version.value.items if other != item)
                score = version.value.model_copy(update={"items": items})
                subjects[score, slot.ids][student] = version.change.subjects[student]
    for (score, ids), these in subjects.items():
        yield Change(
            assignment=assignment, exercise=exercise, subjects=these, value=score, replaces=ids
        )


def _before(
    slot: Slot, action: Action, change: Change, subject: str
) -> tuple[tuple[str, ...], list[tuple[Value, str]]]:
    """What the undoing replaces, and the values that it gives, each with its answer's digest."""
    value = change.value
    nothing = (
        value.model_copy(update={"removed": True}) if isinstance(value, Item) else type(value)()
    )
    given = {version.value for version in slot.history if version.action.id == action.id}
    # Equal values will do: undoing a later change brings this one back under another id.
    if {version.value for version in slot.current} - {nothing} == given - {nothing}:
        then = Slot()
        for version in itertools.takewhile(lambda v: v.action.id != action.id, slot.history):
            then.add(version)
        earlier = [version for version in then.current if version.action.id in change.replaces]
        return slot.ids, [(v.value, v.change.subjects[subject]) for v in earlier] or [(nothing, "")]
    if action.id in slot.ids:  # It clashes with another, which then stands alone.
        return (action.id,), [(nothing, "")]
    raise UserError(
        f"This has been changed since ({slot.current[-1].action.author}). Undo that change first."
    )
