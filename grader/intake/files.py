"""List the files of a folder or a zip. Nothing is extracted, and no link is followed."""

import contextlib
import functools
import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from grader.common.errors import Unreadable
from grader.common.text import printable

MB = 2**20
MAX_FOLDER_DEPTH = 30

_NOTEBOOK = re.compile(r"(\.ipynb)+(( ?\(\d+\)|-\d+)?\.(txt|json))?$", re.IGNORECASE)
_NOTEBOOK_START = re.compile(rb'\s*{\s*"(nbformat"|cells":\s*\[\s*{\s*"(attachments|cell_type)")')
_JUNK = {"__macosx", "__pycache__", "site-packages", "thumbs.db", "desktop.ini"}
_LINK = "It is a link or a special file, and those are never followed."
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LONG_DIRECTORY_ENTRY = 500


@dataclass(frozen=True)
class ZipLimits:
    size: int
    entries: int


CLASS_ZIP = ZipLimits(size=50_000 * MB, entries=500_000)
STUDENT_ZIP = ZipLimits(size=200 * MB, entries=10_000)


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in a zip, which is opened only on demand."""

    parts: tuple[str, ...]
    """Its path, through any zips. For naming only: nothing is opened or written by it."""
    size: int = 0
    opener: Callable[[], IO[bytes]] = io.BytesIO
    problem: str = ""
    """Why it cannot be opened."""
    starts_as_a_notebook: bool = False
    """Set by `with_content_noted`."""

    @property
    def label(self) -> str:
        return printable("/".join(self.parts))

    @property
    def is_notebook(self) -> bool:
        return self.starts_as_a_notebook or bool(_NOTEBOOK.search(self.parts[-1]))

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @contextlib.contextmanager
    def open(self, limit: int) -> Iterator[IO[bytes]]:
        if self.problem:
            raise Unreadable(self.problem)
        if self.size > limit:
            raise Unreadable(f"The file is larger than {limit // MB:,} MB.")
        with _refusing_damage():
            stream = self.opener()
        with stream:
            yield stream

    def read(self, limit: int) -> bytes:
        """Read no more than the listed size, whatever a zip's data would unpack to."""
        with self.open(limit) as stream, _refusing_damage():
            return stream.read(self.size + 1)


def is_work(file: File) -> bool:
    """Whether the file is a notebook, or a zip that may hold one."""
    return file.is_notebook or file.is_zip


def with_content_noted(file: File) -> File:
    """Have a file count as a notebook, whatever its name, if it starts as Jupyter's files do."""
    with contextlib.suppress(Unreadable), file.open(file.size) as stream, _refusing_damage():
        return replace(file, starts_as_a_notebook=bool(_NOTEBOOK_START.match(stream.read(100))))
    return file


def read_note(file: File) -> str:
    """Read a small text file, such as a receipt. Empty if it cannot be read."""
    try:
        return file.read(MB).decode("utf-8-sig", errors="replace")
    except Unreadable:
        return ""


def stem(name: str) -> str:
    """A file's name without its extension, even one such as .ipynb.txt."""
    bare, found = _NOTEBOOK.subn("", name)
    return bare if found else re.sub(r"(\.tar)?\.\w+$", "", name)


def by_child(files: Iterable[File], depth: int) -> dict[str, list[File]]:
    """Group files by the part of their path at this depth."""
    children: dict[str, list[File]] = {}
    for file in files:
        if len(file.parts) > depth:
            children.setdefault(file.parts[depth], []).append(file)
    return children


def single_file(path: Path) -> File:
    return File((_text(path.name),), path.stat().st_size, functools.partial(_open, path))


def folder_files(folder: str, exclude: str, parts: tuple[str, ...] = ()) -> list[File]:
    """List the files below a folder, but for those in `exclude`.

    An empty or closed folder is listed too, as it may be all that a student handed in.
    """
    if len(parts) > MAX_FOLDER_DEPTH:
        return [File(parts, problem=f"It lies more than {MAX_FOLDER_DEPTH} folders deep.")]
    files: list[File] = []
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            here = (*parts, _text(entry.name))
            if _is_junk(entry.name) or entry.path == exclude:
                continue
            if entry.is_file(follow_symlinks=False):
                opener = functools.partial(_open, entry.path)
                files.append(File(here, entry.stat().st_size, opener))
            elif not entry.is_dir(follow_symlinks=False):
                files.append(File(here, problem=_LINK))
            elif not _holds_results(entry.path):
                inside = folder_files(entry.path, exclude, here)
                if inside or not exclude.startswith(entry.path + os.sep):
                    files += inside or [File((*here, ""), problem="The folder is empty.")]
    except OSError as error:
        if not parts:
            raise
        return [File((*parts, ""), problem=f"The folder cannot be read: {error.strerror}.")]
    return files


def zip_files(stream: IO[bytes], parts: tuple[str, ...], limits: ZipLimits) -> list[File]:
    """List a zip's files and empty folders. They can be read while `stream` is open."""
    too_many = Unreadable(f"The zip holds more than {limits.entries:,} files.")
    with _refusing_damage():
        if _directory_size(stream) > limits.entries * _LONG_DIRECTORY_ENTRY:
            raise too_many
        archive = zipfile.ZipFile(stream)
    if len(archive.infolist()) > limits.entries:
        raise too_many
    files, folders = [], set()
    for entry in archive.infolist():
        name = _entry_name(entry)
        inside = [part for part in name.split("/") if part not in ("", ".", "..")]
        if not inside or any(map(_is_junk, inside)):
            continue
        if name.endswith("/"):
            folders.add((*parts, *inside))
        else:
            opener = functools.partial(archive.open, entry)
            files.append(File((*parts, *inside), entry.file_size, opener, _entry_problem(entry)))
    paths = [*folders, *(file.parts for file in files)]
    folders -= {path[:end] for path in paths for end in range(min(len(path), MAX_FOLDER_DEPTH))}
    files += [File((*folder, ""), problem="The folder is empty.") for folder in folders]
    return sorted(files, key=lambda file: file.parts)


@contextlib.contextmanager
def _refusing_damage() -> Iterator[None]:
    """Turn the errors of a damaged zip or file into `Unreadable`."""
    try:
        yield
    except _ZIP_FAULTS:
        raise Unreadable("The zip is damaged or cut short.") from None
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror or error}.") from None


def _open(path: Path | str) -> IO[bytes]:
    return open(path, "rb")


def _directory_size(stream: IO[bytes]) -> int:
    """Read the size of a zip's directory from its end records.

    `zipfile` would parse millions of entries before we could count them.
    """
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 2**16 - 128))
    tail = stream.read()
    end = tail.rfind(b"PK\x05\x06")
    # In Zip64, a 56-byte record and a 20-byte locator precede the end record.
    if end >= 76 and tail[end - 20 : end - 16] == b"PK\x06\x07":
        return int.from_bytes(tail[end - 36 : end - 28], "little")
    return int.from_bytes(tail[end + 12 : end + 16], "little") if end >= 0 else 0


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without the flag that says so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _entry_problem(entry: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return _LINK
    if entry.flag_bits & _ENCRYPTED:
        return "The zip is protected by a password."
    # Python unpacks the other methods without any bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "The zip uses a compression method other than the usual Deflate."
    return ""


def _text(name: str) -> str:
    """Make a file's name valid text. Other bytes become escapes, so that names stay distinct."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _is_junk(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _JUNK


def _holds_results(folder: str) -> bool:
    """Whether this is the results folder of some run of `ksvm grade`."""
    results, run = (os.path.join(folder, "data", name) for name in ("results", "run.json"))
    return os.path.isdir(results) and os.path.isfile(run)
