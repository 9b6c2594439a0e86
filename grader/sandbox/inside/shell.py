"""A worker that runs whole cells in IPython, as a notebook's kernel does.

Importing this module makes the shell, so that every forked worker starts with one.
"""

import base64
import builtins
import contextlib
import io
import logging
import os
import shutil
import signal
import sys
import traceback
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.sandbox import calls
from grader.sandbox.inside.assertions import AssertionRecorder
from grader.sandbox.inside.cell_errors import CELL_FILE, describe
from grader.sandbox.inside.channel import Channel

_MOST_TEXT = 5000
_MOST_PICTURE_BYTES = 4 << 20
_MOST_FILE_BYTES = 5 << 20
_WARNINGS = ("warnings", "_py_warnings")


@dataclass
class _Report:
    """What the running cell has done so far. `sandbox.cells.CellOutcome` describes the fields."""

    value: str | None = None
    error: dict[str, Any] | None = None
    stderr: str = ""
    warned: str = ""
    printed: str = ""
    pictures: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    def show(self, bundle: dict[str, Any]) -> None:
        if picture := bundle.get("image/png"):
            text = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
            if sum(map(len, self.pictures)) + len(text) <= _MOST_PICTURE_BYTES:
                self.pictures.append(text)
        elif "text/plain" in bundle:
            self.write(f"{bundle['text/plain']}\n")

    def write(self, text: str) -> None:
        self.printed += text[: _MOST_TEXT - len(self.printed)]


class _Stdout(io.TextIOBase):
    encoding = "utf-8"

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        SHELL.report.write(text)
        return len(text)


class _Stderr(_Stdout):
    """A test fails by writing here. A warning does not count, nor what an answer writes."""

    def write(self, text: str) -> int:
        report = SHELL.report
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        if any(
            frame.f_code.co_filename in SHELL.students_cells
            or frame.f_globals.get("__name__") in _WARNINGS
            for frame in frames
        ):
            report.warned += text[: _MOST_TEXT - len(report.warned)]
        elif report.value is None:
            report.stderr += text[: _MOST_TEXT - len(report.stderr)]
        return len(text)


class _Compiler(CachingCompiler):
    next_name = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """Name the cell's code after the cell. What a magic runs within it gets IPython's name."""
        name, self.next_name = self.next_name, ""
        return name or super().get_code_name(raw_code, transformed_code, number)


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> Any:
        return super().compute_format_data(result) if SHELL.wants_value else ({}, {})

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        if SHELL.report.value is None:
            SHELL.report.value = format_dict.get("text/plain", "")[:_MOST_TEXT]
        if SHELL.wants_pictures:
            SHELL.report.show(format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **options: Any) -> None:
        if SHELL.wants_pictures:
            SHELL.report.show(data)

    def clear_output(self, wait: bool = False) -> None:
        """As in a kernel, this also takes back what a test has written to stderr."""
        SHELL.report.printed = SHELL.report.stderr = ""
        SHELL.report.pictures.clear()


class _Shell(InteractiveShell):
    report = _Report()
    wants_value = wants_pictures = False
    students_cells: set[str] = set()
    assertions = AssertionRecorder()

    def run(self, cell: dict[str, Any]) -> dict[str, Any]:
        """Run a `sandbox.cells.Code`, and report on it."""
        self.report = _Report()
        self.compile.next_name = name = CELL_FILE.format(cell["number"])  # type: ignore[attr-defined]
        if cell["is_students"]:
            self.students_cells.add(name)
        self.assertions.is_on = cell["is_test"]
        self.wants_value = cell["is_test"] or cell["is_shown"]
        self.wants_pictures = cell["is_shown"]
        # Drawing a figure costs more than most cells do, so it is done only for a marker.
        kinds = ["text/plain", "image/png"] if self.wants_pictures else ["text/plain"]
        self.display_formatter.active_types = kinds  # type: ignore[union-attr]
        builtins.input = _no_input
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            self.run_cell(cell["text"], store_history=True)
        except KeyboardInterrupt:
            self.showtraceback()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        return vars(self.report)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        # A widget keeps its function's errors to itself, and they are no output of the cell.
        is_in_widget = sys._getframe(1).f_globals.get("__name__", "").startswith("ipywidgets")
        if error and not is_in_widget and not self.report.error and self.report.value is None:
            self.report.error = describe(error) | {"assertion": self.assertions.report()}

    def showsyntaxerror(self, *args: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, command: str) -> None:
        if len(self.report.commands) < 10:
            self.report.commands.append(command[:200])

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        raise PermissionError(f"shell commands are not run: !{cmd}")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        pass

    def _format_exception_for_storage(self, exception: Any, *args: Any, **options: Any) -> Any:
        """IPython would colour a traceback for its history, which costs more than most cells."""
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def _tee(self, channel: str) -> Any:
        """IPython would keep all that is printed, without limit."""
        return contextlib.nullcontext()


def _no_input(prompt: object = "") -> str:
    raise StdinNotImplementedError("input() has nobody to ask while a notebook is graded")


def _make_shell() -> _Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    classes = {"displayhook_class": _LastValue, "display_pub_class": _Displays}
    shell = _Shell.instance(config=config, compiler_class=_Compiler, separate_out2="", **classes)
    shell.db = {}  # It lies outside the scratch folder, and `%cd` writes to it.
    shell.ast_transformers.append(shell.assertions)
    return shell


def _rehearse() -> None:
    """Load now what IPython would load on first use, in every worker."""
    for text in ("[0.5]", "%pwd", "assert len([]) == 1"):
        SHELL.run_cell(text)
    SHELL.display_formatter.format([0.5])  # type: ignore[union-attr]
    for magic in ("matplotlib", "time"):
        SHELL.find_line_magic(magic)
    SHELL.reset()


SHELL = _make_shell()
_rehearse()


def serve(channel: Channel) -> None:
    """Answer each request, a cell, with a report of running it. An empty one asks for files."""
    with calls.seeded():
        for number, cell in enumerate(channel.requests):
            if number == 0:  # The notebook's files have arrived by now.
                _become_a_kernel()
                folder = Path.cwd()
                before = _file_stamps(folder)
            channel.reply(SHELL.run(cell) if cell else _written_since(before, folder))


def _file_stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    found = ((path, path.stat()) for path in folder.rglob("*") if path.is_file())
    return {path: (status.st_size, status.st_mtime_ns) for path, status in found}


def _written_since(before: dict[Path, tuple[int, int]], folder: Path) -> dict[str, Any]:
    """Report the files that the cells made or changed, the smallest first, as far as they fit."""
    files, room = {}, _MOST_FILE_BYTES
    for path, stamp in sorted(_file_stamps(folder).items(), key=lambda item: item[1]):
        if before.get(path) != stamp:
            room -= stamp[0]
            content = base64.b64encode(path.read_bytes()).decode() if room >= 0 else None
            files[path.relative_to(folder).as_posix()] = content
    return files


def _become_a_kernel() -> None:
    os.environ.update(
        NBGRADER_EXECUTION="autograde", MPLBACKEND="module://matplotlib_inline.backend_inline"
    )
    sys.stdout, sys.stderr = _Stdout(), _Stderr()
    sys.argv = ["ipykernel_launcher.py"]
    sys.path.insert(1, "")  # Modules are also found after a change of folder.
    # A course's own grader.py, say, goes before the package of that name that is loaded.
    own = {name.removesuffix(".py") for name in os.listdir() if name.endswith(".py")}
    own |= {name for name in os.listdir() if os.path.isfile(f"{name}/__init__.py")}
    if hidden := (own & sys.modules.keys()) - sys.stdlib_module_names:
        for name in [name for name in sys.modules if name.partition(".")[0] in hidden]:
            del sys.modules[name]
    warnings.resetwarnings()
    for kind in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
        warnings.simplefilter("ignore", kind)
    warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
    # Matplotlib would complain of the confinement, which a test would be failed for.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    # A copy of a file is as good without its mode and dates, which the confinement forbids to set.
    vars(shutil).update(dict.fromkeys(("copymode", "copystat"), lambda *args, **options: None))
    if "matplotlib" in sys.modules:
        SHELL.enable_matplotlib()
