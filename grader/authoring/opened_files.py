"""Find the files that a course's code reads, by watching it run.

Its text does not always say: a suite may list a folder, or put a file's name together.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from typing import Any

_watching: list["OpenedFiles"] = []


def content_digest(path: str) -> str:
    """Digest a file's bytes, or the names in a folder. Anything else gives an empty string."""
    with contextlib.suppress(OSError):
        if os.path.isdir(path):
            names = [name for name in os.listdir(path) if not name.startswith((".", "__pycache__"))]
            return hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


class OpenedFiles:
    """The files and folders that were read while it watched, other than installed packages'."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        """By path: the digest of what was there just before it was first read."""
        installed = map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
        self._ignored = [os.path.join(folder, "") for folder in (*installed, "/proc", "/sys")]

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        _watching.append(self)
        try:
            yield
        finally:
            _watching.pop()

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        match event, arguments:
            case "open", (name, _, flags) if not flags & os.O_CREAT:
                self._note(name)
            case "os.scandir", (name,):
                self._note(name)
            case "os.listdir", (name,) if name not in sys.path:  # Every import lists those.
                self._note(name)
            case "tempfile.mkdtemp" | "shutil.rmtree", (name, *_):
                folder = os.fsdecode(name)
                self._ignored += [os.path.join(f, "") for f in (folder, os.path.realpath(folder))]

    def _note(self, name: object) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(name))
        with contextlib.suppress(ValueError):  # An import opens the bytecode, not the source.
            path = importlib.util.source_from_cache(path)
        is_ignored = os.path.join(path, "").startswith(tuple(self._ignored))
        is_ignored |= "__pycache__" in path or ".ipynb_checkpoints" in path
        if not is_ignored and path not in self.digests:
            self.digests[path] = ""  # Digesting it opens it too.
            self.digests[path] = content_digest(path)


@contextlib.contextmanager
def not_watching() -> Iterator[None]:
    watchers, _watching[:] = list(_watching), []
    try:
        yield
    finally:
        _watching[:] = watchers


@functools.cache
def _install_hook() -> None:
    """Pass Python's audit events on. A hook cannot be removed, so there is only ever this one."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        for watcher in _watching:
            watcher.on_event(event, arguments)

    sys.addaudithook(hook)
