"""The student kit: notebooks, the checker, and what is needed to run them."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader import course
from grader.check.errors import Unreadable, UserError
from grader.check.handout import handouts
from grader.check.notebook import read_notebook
from grader.course import Assignment
from grader.sandbox.program import Program
from grader.store import write_atomically

ZIP_NAME = f"{course.KIT_NAME}.zip"
_TEMPLATES = Path(__file__).with_name("kit")
# The sandbox is there so that `python -m grader.check` loads a notebook just as grading does.
_SHIPPED = ("__init__.py", "check/**/*.py", "check/public/*.json", "sandbox/**/*.py")


def release(assignments: Sequence[Assignment], out: Path) -> Path:
    """Write the kit into `out`, and return the zip of it that lies there too."""
    files = _kit_files(assignments)
    _refuse_to_overwrite(out, files, assignments)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
    for name, content in ({ZIP_NAME: archive.getvalue()} | files).items():
        write_atomically(out / name, content)
    return out / ZIP_NAME


def _kit_files(assignments: Sequence[Assignment]) -> dict[str, bytes]:
    listing = "\n".join(f"- `{a.name}.ipynb`: {a.title.rpartition('· ')[2]}" for a in assignments)
    readme = (_TEMPLATES / "README.md").read_text(encoding="utf-8")
    files = {f"{a.name}.ipynb": a.student_notebook.read_bytes() for a in assignments}
    files["README.md"] = readme.format(notebooks=listing, first=assignments[0].name).encode()
    files["requirements.txt"] = (_TEMPLATES / "requirements.txt").read_bytes()
    files["pyproject.toml"] = (_TEMPLATES / "project.toml").read_bytes()
    for pattern in _SHIPPED:
        for path in sorted(course.PACKAGE.glob(pattern)):
            files[path.relative_to(course.PACKAGE.parent).as_posix()] = path.read_bytes()
    return files


def _refuse_to_overwrite(out: Path, files: dict[str, bytes], chosen: Sequence[Assignment]) -> None:
    present = [name for name in files if (out / name).exists()]
    if present and not (out / ZIP_NAME).exists():
        raise UserError(f"{out / present[0]} is not part of a kit. Choose another --out.")
    for assignment in chosen:
        path = out / f"{assignment.name}.ipynb"
        if path.exists() and _holds_answers(path, assignment):
            raise UserError(f"{path} has been worked on. Move it, or choose another --out.")


def _holds_answers(path: Path, assignment: Assignment) -> bool:
    try:
        program = Program(read_notebook(path.read_bytes()), handouts()[assignment.name])
    except Unreadable:
        return True
    return any(map(program.code_of, program.exercises))
