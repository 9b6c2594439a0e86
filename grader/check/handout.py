"""What `ksvm build` freezes about each notebook: its given cells and its public cases."""

import base64
import functools
import hashlib
import json
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from importlib import resources
from importlib.machinery import PathFinder
from importlib.resources.abc import Traversable
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from grader.common.errors import UserError
from grader.notebook.given import Given
from grader.sandbox.limits import Limits
from grader.sandbox.probes import Probe

FORMAT = 3
"""Handouts without a number are of format 2, and may name modules that have moved since."""
FOLDER = "handouts"
"""Where a course keeps its handouts."""
KIT_FOLDER = "check/public"
"""Where a kit keeps them, within its `grader`."""
EARLIER = "earlier"
"""The subfolder with the cells of each version that has been replaced."""
STAMP = "__assignment__"
"""The variable by which a notebook says which assignment it is."""
NOT_GRADED = "**This exercise is not graded.** Other cells may still use its answer."


@dataclass(frozen=True, eq=False)
class Version:
    """The cells of a notebook as it was handed out at one time."""

    setup: list[str]
    """The first cell, and the given functions that answers call."""
    stubs: dict[str, str]
    demos: list[str]
    """Every other code cell: demos and checks."""
    prose: list[str]
    """Every markdown cell, the blank written answers too."""
    questions: dict[str, str]
    """By written exercise: the cell above its answer."""

    @functools.cached_property
    def code(self) -> frozenset[str]:
        return frozenset(map(squeezed, (*self.setup, *self.stubs.values(), *self.demos)))

    @functools.cached_property
    def cells(self) -> frozenset[str]:
        return self.code | frozenset(map(squeezed, self.prose))

    def cells_as_json(self) -> bytes:
        cells = {f.name: getattr(self, f.name) for f in fields(Version)}
        return json.dumps(cells).encode() + b"\n"


@dataclass(frozen=True, eq=False)
class Handout(Version):
    """An assignment as students get it today, with the earlier versions that they may hold."""

    name: str
    title: str
    points: dict[str, float]
    quizzes: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)
    """The course's modules and data that the notebook or its judges use, in base64."""
    dropped: list[str] = field(default_factory=list)
    timeout: float = Limits.timeout
    """Seconds after which a check stops a call, as grading will."""
    earlier: tuple[Version, ...] = ()

    @property
    def written(self) -> list[str]:
        return list(self.questions)

    @property
    def part(self) -> str:
        """Which of its assignment's notebooks this is, where an assignment may have several."""
        return ""

    @property
    def parts(self) -> tuple["Handout", ...]:
        """The handout of each notebook of the assignment."""
        return (self,)

    @property
    def versions(self) -> tuple[Version, ...]:
        return self, *self.earlier

    @property
    def earlier_path(self) -> str:
        """Where, among the handouts, these cells are kept once a new version replaces them."""
        digest = hashlib.sha256(self.cells_as_json()).hexdigest()[:8]
        return f"{EARLIER}/{self.name}.{digest}.json"

    @functools.cached_property
    def ever_given(self) -> frozenset[str]:
        """The squeezed text of every cell that is no student's work."""
        return frozenset({NOT_GRADED}).union(*(version.cells for version in self.versions)) - {""}

    @functools.cached_property
    def given(self) -> Given:
        """The code and files that the course supplied, in this version or any other."""
        # A draft may have had its answers in the open, and those must not pass for given code.
        stubs = {self.answer_of(name): stub for name, stub in self.stubs.items()}
        answer = re.compile(rf"^(def|class) ({'|'.join(stubs)})\b", re.MULTILINE)
        retired = (cell for version in self.earlier for cell in (*version.setup, *version.demos))
        demos = dict.fromkeys([*self.demos, *(c for c in retired if not answer.search(c))])
        files = {name: base64.b64decode(text) for name, text in self.files.items()}
        quizzes = self.quizzes.items()
        variables = {name: self.answer_of(name) for name, quiz in quizzes if "is_variable" in quiz}
        limits = sorted(
            (q["seconds"], self.answer_of(name)) for name, q in quizzes if "seconds" in q
        )
        seconds = {answer: limit for limit, answer in limits}
        old = [cell for cell in demos if cell not in self.demos and cell not in self.setup]
        return Given(
            self.setup, stubs, list(demos), files, self.ever_given, variables, seconds, old
        )

    def answer_of(self, exercise: str) -> str:
        """Return the name that a coded exercise's answer has in the notebook."""
        return str(self.quizzes.get(exercise, {}).get("shared_answer", exercise))

    def as_json(self) -> bytes:
        """Serialise all but the defaults and the earlier versions, which have their own files."""
        content: dict[str, Any] = {"format": FORMAT}
        for part in fields(self):
            if part.name != "earlier" and getattr(self, part.name) != part.default:
                content[part.name] = getattr(self, part.name)
        return json.dumps(content).encode() + b"\n"

    def modules(self, judges: Iterable[Probe]) -> list[str]:
        """List what a worker has to import while it can still read the grader's files."""
        found = ["grader.check.judges", "grader.diagnosis.probe"]
        found += [module for quiz in self.quizzes.values() for module in quiz.get("modules", ())]
        for judge in judges:
            found += [type(judge).__module__, *judge.imports()]
        for name, content in self.given.files.items():
            if name.endswith(".py"):
                found += map(bytes.decode, re.findall(rb"\bgrader\.check(?:\.\w+)+", content))
        return found


Handouts = Mapping[str, Handout]


def squeezed(text: str) -> str:
    """Reduce each run of white space to one space, so that cells compare by their words."""
    return " ".join(text.split())


def read_handouts(folder: Traversable) -> dict[str, Handout]:
    """Read each handout in `folder`, with its earlier versions."""
    earlier: dict[str, list[Version]] = {}
    found = {}
    try:
        for file in _json_files(folder / EARLIER):
            version = Version(**json.loads(file.read_bytes()))
            earlier.setdefault(file.name.partition(".")[0], []).append(version)
        for file in _json_files(folder):
            name, content = file.name.removesuffix(".json"), dict(json.loads(file.read_bytes()))
            if content.pop("format", 2) > FORMAT:
                raise UserError(f"{file} was built by a later release. Upgrade the package.")
            found[name] = Handout(**content, earlier=tuple(earlier.get(name, ())))
    except (ValueError, TypeError):
        raise UserError(f"{file} is damaged. Restore it, or delete it and build again.") from None
    return found


def has_current_format(file: Path) -> bool:
    """Whether a handout has today's format, going by its first bytes alone."""
    start = f'{{"format": {FORMAT},'.encode()
    with file.open("rb") as opened:
        return opened.read(len(start)) == start


def course_around(start: Path) -> Path | None:
    """Find the root of the course folder in which `start` lies."""
    for folder in (start, *start.parents):
        if (folder / "solutions").is_dir() and (folder / "suites").is_dir():
            return folder
    return None


@functools.cache
def handouts() -> dict[str, Handout]:
    """Read the handouts that a running notebook's checks go by."""
    if support := support_folder():
        return read_handouts(support / FOLDER)
    found = read_handouts(resources.files("grader") / KIT_FOLDER)
    # With several kits in a folder, the notebook may have imported another week's checker.
    for entry in sys.path:
        if (kit := PathFinder.find_spec("grader", [entry])) and kit.loader:
            found = read_handouts(resources.files(module_from_spec(kit)) / KIT_FOLDER) | found
    return found


def support_folder() -> Path | None:
    """Find the folder with the `handouts/` and `public/` of the running notebook's course.

    That is the course around the working folder, or else the package's own. A kit has neither.
    """
    in_package = Path(__file__).parents[1] / "suites"
    if not in_package.is_dir():
        return None
    return course_around(Path.cwd()) or in_package


def _json_files(folder: Traversable) -> list[Traversable]:
    files = folder.iterdir() if folder.is_dir() else ()
    return sorted((file for file in files if file.name.endswith(".json")), key=lambda f: f.name)
