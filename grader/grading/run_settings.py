"""The settings of one run of `ksvm grade`, set against those that the results folder has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from grader.common.text import first_few
from grader.course.folder import Course
from grader.intake.list_reader import ListReader
from grader.intake.source import Source
from grader.records.class_lists import ClassLists
from grader.records.origin import StudentRow
from grader.records.settings import AssignmentConfig, Config, load_config, settings_file
from grader.records.store import Store


@dataclass(frozen=True)
class Setup:
    config: Config
    register: ClassLists = ClassLists()
    notes: tuple[str, ...] = ()

    @classmethod
    def read(
        cls, given: Path | None, course: Course, store: Store, sources: Sequence[Source]
    ) -> Self:
        """From the file given, or the latest run's, or the usual one, or else as stored."""
        stored = ClassLists.of(store)
        seed = store.run().config.seed if store.has_run() else None
        latest = Path(stored.settings_file)
        file = settings_file(given or (latest if latest.is_file() else None), course)
        if file is None and course.default_settings and not stored.settings_file:
            config = load_config(None, course).seeded(seed)
            return cls(config, stored.model_copy(update=_own_roster(course)), tuple(course.notes))
        if file is None:
            config = store.run().config if store.has_run() else Config().seeded(seed)
            kept = ", ".join(_changes(Config(seed=config.seed), config))
            note = f"There is no course.toml here, so the stored settings stay: {kept}."
            return cls(config, stored, (note,) if kept else ())
        config = load_config(file, course).seeded(seed)
        lists = ListReader(config, file.parent, course.names, sources)
        update: dict[str, Any] = {
            "settings_file": str(file.resolve()),
            "forgotten": stored.forgotten,
        }
        if not config.roster:
            update |= _own_roster(course)
        register, usual = lists.read().model_copy(update=update), settings_file(None, course)
        if not given and not (usual and usual.samefile(file)):
            lists.notes.insert(0, f"The settings are those of {file}, as in the latest run.")
        return cls(config, register, (*lists.notes, *course.notes))

    def with_timeout(self, seconds: float) -> Self:
        limits = replace(self.config.limits, timeout=seconds)
        return replace(self, config=self.config.model_copy(update={"limits": limits}))

    def following(self, store: Store, closed: Collection[str]) -> Self:
        """With a note of what has changed. Tables of `closed` assignments stay if they vanish."""
        if not store.has_run():
            return self
        before, stored, notes = store.run().config, ClassLists.of(store), []
        lost = {
            name: settings
            for name, settings in before.assignments.items()
            if name in closed and name not in self.config.assignments
            if settings != AssignmentConfig()
        }
        config = self.config.model_copy(update={"assignments": lost | self.config.assignments})
        times = {name: stored.times.get(name, ()) for name in lost if lost[name].times}
        groups = {name: stored.groups[name] for name in lost if name in stored.groups}
        update = {"times": self.register.times | times, "groups": self.register.groups | groups}
        register = self.register.model_copy(update=update)
        if changes := [*_changes(before, config).values(), *_turnover(stored, register)]:
            notes.append(f"Settings changed at the latest grading: {'; '.join(changes)}.")
        if lost:
            notes.append(
                f"course.toml has no table for {', '.join(lost)}, so the stored settings stay. "
                f"To clear them, write [assignments.{min(lost)}] with nothing under it."
            )
        return replace(self, config=config, register=register, notes=(*notes, *self.notes))


def _own_roster(course: Course) -> dict[str, Any]:
    return {"roster": tuple(StudentRow(**vars(student)) for student in course.students)}


def _changes(before: Config, after: Config) -> dict[str, str]:
    """In words, by key."""
    names = before.assignments.keys() | after.assignments.keys()
    old, new = _by_key(before, names), _by_key(after, names)
    changes = {}
    for key in old | new:
        if (was := old.get(key, "none")) != (now := new.get(key, "none")):
            changes[key] = f"{key} was {was}, is {now}"
    if "seed" in changes:  # The report may be shown to others.
        changes["seed"] = "seed"
    return changes


def _by_key(config: Config, assignments: Collection[str]) -> dict[str, str]:
    tables = {name: config.of(name) for name in sorted(assignments)}
    dumped = config.model_copy(update={"assignments": {}}).model_dump(mode="json")
    return _flat(dumped | {name: table.model_dump(mode="json") for name, table in tables.items()})


def _flat(value: Any, key: str = "") -> dict[str, str]:
    if isinstance(value, dict):
        parts = (_flat(inner, f"{key}.{name}".lstrip(".")) for name, inner in value.items())
        return {name: text for part in parts for name, text in part.items()}
    if isinstance(value, float):
        return {key: f"{value:g}"}
    return {key: "none" if value in (None, "", []) else str(value)}


def _turnover(before: ClassLists, after: ClassLists) -> list[str]:
    if not (before.roster and after.roster):
        return []
    old, new = ({row.id: row.label for row in register.roster} for register in (before, after))
    lists = {"gained": new.keys() - old, "lost": old.keys() - new}
    return [
        f"the roster {verb} {first_few([(old | new)[key] for key in sorted(keys)])}"
        for verb, keys in lists.items()
        if keys
    ]
