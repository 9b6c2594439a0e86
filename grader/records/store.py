"""The results folder: one file per submission, each written whole or not at all."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from grader.common.errors import UserError
from grader.common.files import file_stem, write_atomically
from grader.course.folder import BUNDLED, Course, Outline
from grader.records.marks import HumanMark
from grader.records.record import FORMAT, Record
from grader.records.results import Move, Result
from grader.records.settings import Config

Stored = TypeVar("Stored", bound=Record)


class Run(Record):
    """The latest run's settings, which exports go by, and what it had to say."""

    format: int = FORMAT
    config: Config = Config()
    moves: tuple[Move, ...] = ()
    notes: tuple[str, ...] = ()
    course: str = ""
    """The folder of the course; empty for the bundled one."""
    outline: Outline = Field(default_factory=lambda: BUNDLED.outline)
    """So that the results can be marked and exported where the course is not at hand."""


class _HumanMarks(Record):
    format: int = FORMAT
    marks: tuple[HumanMark, ...] = ()


class _Versioned(Record):
    format: int


class Damaged(UserError):
    """A stored file that no longer parses."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "data"

    @classmethod
    def existing(cls, folder: Path) -> "Store":
        store = cls(folder)
        if not store.has_run():
            raise UserError(f"{folder} holds no results. Give the --out folder of `ksvm grade`.")
        return store

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when a run is killed."""
        (self.data / "results").mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.data / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise UserError(
                f"Another ksvm run is using {self.folder}. Wait for it, or choose another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def result(self, student: str, assignment: str) -> Result | None:
        """None also for a damaged file, since grading again replaces it."""
        with contextlib.suppress(FileNotFoundError, Damaged):
            return _read(self._path(student, assignment), Result)
        return None

    def results(self) -> Iterator[Result]:
        """One at a time, so that a large class need not fit in memory."""
        for name in sorted(os.listdir(self.data / "results")):
            if name.endswith(".json"):
                yield _read(self.data / "results" / name, Result)

    def save(self, result: Result) -> None:
        _write(self._path(result.origin.student.id, result.origin.assignment), result)

    def remove(self, student: str, assignment: str) -> None:
        self._path(student, assignment).unlink(missing_ok=True)

    def has_run(self) -> bool:
        return (self.data / "run.json").is_file()

    def run(self) -> Run:
        return _read(self.data / "run.json", Run)

    def course(self) -> Course:
        """The course that the command is run in, or else the one that graded these results."""
        here = Course.around(Path.cwd())
        if not (here.is_bundled and self.has_run() and (folder := self.run().course)):
            return here
        if (then := Course.around(Path(folder))).is_bundled:
            raise UserError(
                f"{self.folder} was graded with the course in {folder}, which is gone. "
                "Run this command in the course's folder."
            )
        return then

    def save_run(self, run: Run) -> None:
        _write(self.data / "run.json", run)

    def human_marks(self) -> tuple[HumanMark, ...]:
        path = self.data / "human_marks.json"
        return _read(path, _HumanMarks).marks if path.exists() else ()

    def save_human_marks(self, marks: Iterable[HumanMark]) -> None:
        record = _HumanMarks(marks=tuple(marks))
        write_atomically(self.data / "human_marks.json", record.model_dump_json(), durable=True)

    def _path(self, student: str, assignment: str) -> Path:
        return self.data / "results" / f"{file_stem(student)}.{assignment or 'unknown'}.json"


def _write(path: Path, record: Record) -> None:
    write_atomically(path, record.model_dump_json())


def _read(path: Path, kind: type[Stored]) -> Stored:
    data = path.read_bytes()
    try:
        if _Versioned.model_validate_json(data).format > FORMAT:
            raise UserError(f"{path} was written by a newer ksvm. Upgrade to read it.")
        return kind.model_validate_json(data)
    except ValidationError:
        raise Damaged(f"{path} is damaged. Restore it, or remove it and grade again.") from None
