"""The results folder: one file per submission, each written whole or not at all."""

import contextlib
import filecmp
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from grader.check.errors import UserError
from grader.config import Config
from grader.results import FORMAT, HumanMark, Move, Record, Result

Stored = TypeVar("Stored", bound=Record)


class Run(Record):
    """The latest run's settings, which exports go by, and what it had to say."""

    format: int = FORMAT
    config: Config = Config()
    moves: tuple[Move, ...] = ()
    notes: tuple[str, ...] = ()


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


def file_stem(name: str) -> str:
    """A file name that is safe on every system, and differs wherever the names do."""
    reserved = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name)
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name) and not reserved:
        return name
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:10]
    return re.sub(r"[^\w-]+", "_", name)[:40].strip("_-") + f"~{digest}"


def write_atomically(path: Path, content: str | bytes, durable: bool = False) -> None:
    """Replace `path` in one step, unless it holds `content` already.

    `durable` is for what cannot be worked out again after a power cut.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with contextlib.suppress(OSError):
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return
    with _partial(path) as partial:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)


@contextlib.contextmanager
def open_atomically(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """`write_atomically` for text that is too long to hold in memory."""
    with _partial(path) as partial:
        with partial.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
        filecmp.clear_cache()  # It goes by size and time, which two quick writes can share.
        if not (path.is_file() and filecmp.cmp(partial, path, shallow=False)):
            partial.replace(path)


@contextlib.contextmanager
def _partial(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. What was saved before is intact; "
            "mend this and run the command again."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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
