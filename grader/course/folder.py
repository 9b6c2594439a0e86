"""A course's folder. The bundled course is one like any other, but lies within the package."""

import contextlib
import functools
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.check.handout import FOLDER, Handout, course_around, read_handouts
from grader.common.errors import UserError
from grader.course.assignment import Assignment
from grader.course.names import resolve

PACKAGE = Path(__file__).resolve().parents[1]
REFERENCE = PACKAGE.parent / "kernelsvm_ref"
IS_CHECKOUT = all((PACKAGE.parent / name).exists() for name in ("solutions", "pyproject.toml"))
KIT_NAME = "kernelsvm-kit"
_BUNDLED_ROOT = PACKAGE.parent if IS_CHECKOUT else PACKAGE.parent / "kernelsvm_course"

Outline = dict[str, dict[str, float]]
"""The points, by assignment and exercise."""

_importable: list["Course"] = []
"""The one whose modules can be imported now, if any."""


@dataclass(frozen=True)
class Course:
    """What it has read is kept, so make a new one after a change to its files."""

    root: Path

    @staticmethod
    def around(folder: Path) -> "Course":
        """The course in which `folder` lies, or else the bundled one."""
        own = course_around(folder.resolve())
        return Course(own) if own else BUNDLED

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (None if self.is_bundled else self.root,)

    @property
    def is_bundled(self) -> bool:
        return self.root == _BUNDLED_ROOT

    @property
    def suites(self) -> Path:
        return (PACKAGE if self.is_bundled else self.root) / "suites"

    @property
    def public(self) -> Path:
        """Modules and data that students may have."""
        return self.root / "public"

    @property
    def handouts_folder(self) -> Path:
        return PACKAGE / "check" / "public" if self.is_bundled else self.root / FOLDER

    @property
    def requirements(self) -> str:
        """Further packages that a course of one's own needs, as pip reads them."""
        file = self.root / "requirements.txt"
        return file.read_text("utf-8-sig").rstrip() + "\n" if file.is_file() else ""

    @property
    def secrets(self) -> tuple[Path, ...]:
        """What student code may not read or import."""
        return _BUNDLED_ROOT, REFERENCE, self.root, self.suites, self.public

    @functools.cached_property
    def names(self) -> list[str]:
        folder = self.root / "solutions"
        names = sorted(p.stem for p in folder.glob("*/*.ipynb") if p.stem == p.parent.name)
        for name in names:
            require_usable(name)
        return names

    @functools.cached_property
    def handouts(self) -> dict[str, Handout]:
        """Of the assignments that have been built."""
        built = read_handouts(self.handouts_folder)
        return {name: built[name] for name in self.names if name in built}

    @property
    def outline(self) -> Outline:
        return {name: handout.points for name, handout in self.handouts.items()}

    @functools.cached_property
    def _assignments(self) -> dict[str, Assignment]:
        return {name: Assignment(self, name) for name in self.names}

    def assignment(self, name: str) -> Assignment:
        """By its name, its number or its words."""
        return self._assignments.get(name) or self._assignments[resolve(name, self.names)]

    def select(self, wanted: Iterable[str] = ()) -> list[Assignment]:
        """The assignments named, or all of them."""
        return list(
            dict.fromkeys(map(self.assignment, wanted) if wanted else self._assignments.values())
        )

    def refuse_stray_masters(self) -> None:
        folder = self.root / "solutions"
        for path in (*folder.glob("*.ipynb"), *folder.glob("[!.]*/*.ipynb")):
            name = path.stem if path.parent == folder else path.parent.name
            if name not in self.names:
                raise UserError(f"{path} is no master until it is solutions/{name}/{name}.ipynb.")

    def require_built(self) -> None:
        """Or its notebooks would be taken for another's. A draft that cannot be built is let be."""
        for name in self.names:
            if name not in self.handouts and (not self.handouts or self._can_be_built(name)):
                raise UserError(f"{name} has not been built. Run `ksvm build`.")

    def _can_be_built(self, name: str) -> bool:
        with contextlib.suppress(UserError):
            return bool(self.assignment(name).exercises)
        return False

    def make_importable(self) -> None:
        """Let suites import the course's own modules, in place of any other course's."""
        if self.is_bundled or any(course is self for course in _importable):
            return
        former = [folder for course in _importable for folder in course._module_folders]
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            stem = name.partition(".")[0]
            if stem == "suites" or any(file.startswith(str(Path(f, stem))) for f in former):
                del sys.modules[name]
        sys.path[:] = [*(entry for entry in sys.path if entry not in former), *self._module_folders]
        _importable[:] = [self]

    @property
    def _module_folders(self) -> list[str]:
        return [str(self.root), str(self.suites), str(self.public)]


BUNDLED = Course(_BUNDLED_ROOT)


def require_usable(name: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise UserError(f"{name!r} cannot name an assignment. Use letters, digits, _ and -.")


@functools.cache
def _reopen(root: Path | None) -> Course:
    """A worker gets a course with each job, and reads it once."""
    return Course(root) if root else BUNDLED
