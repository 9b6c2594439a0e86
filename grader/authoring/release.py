"""Write the student kit: the notebooks, the checker, and what is needed to run them."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grader.authoring.build import is_blank
from grader.check.handout import KIT_FOLDER, NOT_GRADED
from grader.common.errors import UserError
from grader.common.files import write_atomically
from grader.course.assignment import Assignment
from grader.course.boilerplate import markdown_cell
from grader.course.folder import KIT_NAME, PACKAGE, Course
from grader.course.masters import grade_id
from grader.course.used_files import files_in
from grader.notebook.reading import FETCH_THE_KIT
from grader.records.settings import Config

ZIP_NAME = f"{KIT_NAME}.zip"
_TEMPLATES = Path(__file__).with_name("kit")
# The sandbox is there so that `python -m grader.check` loads a notebook just as grading does.
_SHIPPED = ("check", "diagnosis", "sandbox", "notebook", "common")


def release(
    assignments: Sequence[Assignment], out: Path, config: Config, url: str | None = None
) -> Path:
    """Write the kit into `out`, in place of any earlier one, and return the zip of it there."""
    if url and not re.fullmatch(r"(https?|file)://[^\s\"'\\]+", url):
        raise UserError(
            "--url must be the zip's whole address, such as https://example.org/kit.zip"
        )
    files = _kit_files(assignments, config, url)
    for path in _leftovers(out, files, assignments[0].course):
        path.unlink()
    for name, content in ({ZIP_NAME: _zipped(files)} | files).items():
        write_atomically(out / name, content)
    return out / ZIP_NAME


def contents(assignment: Assignment) -> list[str]:
    """Say, in lines for the author, which files go out with a notebook and which do not."""
    files = assignment.files_for_students
    shipped = ", ".join([f"{assignment.name}.ipynb", *files.in_kit(assignment.handout)])
    kept_back = [f"  Not {name}: {why}." for name, why in files.kept_back.items()]
    return [f"Students get {shipped}", *kept_back]


def _zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        # Python imports from a folder that has no __init__.py only if the zip lists the folder.
        folders = {folder for name in files for folder in PurePosixPath(name).parents[:-1]}
        for folder in sorted(folders):
            zipped.mkdir(str(folder), 0o755)
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _kit_files(
    assignments: Sequence[Assignment], config: Config, url: str | None
) -> dict[str, bytes]:
    """Return the content of each file of the kit, by its path there."""
    course = assignments[0].course
    files: dict[str, bytes] = {}
    for assignment in assignments:
        dropped = config.of(assignment.name).drop
        handout = replace(assignment.handout, dropped=dropped, timeout=config.limits.timeout)
        files[f"{assignment.name}.ipynb"] = _notebook(assignment, handout.dropped, url)
        files[f"grader/{KIT_FOLDER}/{assignment.name}.json"] = handout.as_json()
        for name, path in assignment.files_for_students.in_kit(handout).items():
            content = path.read_bytes()
            if files.setdefault(name, content) != content:
                raise UserError(f"Two assignments have different files called {name}. Rename one.")
    modules = [name for name in files if name.endswith(".py")]
    words = {
        "notebooks": "\n".join(
            f"- `{a.name}.ipynb`: {a.title.rpartition('· ')[2]}" for a in assignments
        ),
        "first": assignments[0].name,
        "packaged": json.dumps(["grader", *modules]),
    }
    for name, template in {"README.md": "README.md", "pyproject.toml": "project.toml"}.items():
        files[name] = (_TEMPLATES / template).read_text("utf-8").format_map(words).encode()
    requirements = (_TEMPLATES / "requirements.txt").read_text("utf-8") + course.requirements
    files["requirements.txt"] = requirements.encode()
    for path in _checker():
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    return files


def _checker() -> list[Path]:
    """List the modules of `grader` that students receive."""
    paths = [path for part in _SHIPPED for path in files_in(PACKAGE / part).values()]
    return [PACKAGE / "__init__.py", *(path for path in paths if path.suffix == ".py")]


def _notebook(assignment: Assignment, dropped: Sequence[str], url: str | None) -> bytes:
    """Return the student notebook, with dropped exercises noted and any code to fetch the kit."""
    if not (dropped or url):
        return assignment.student_notebook.read_bytes()
    import nbformat
    from nbgrader.utils import compute_checksum

    notebook = nbformat.read(assignment.student_notebook, as_version=4)
    for cell in list(notebook.cells):
        if grade_id(cell) in dropped:
            note = markdown_cell(NOT_GRADED) | {"id": f"not-graded-{len(notebook.cells)}"}
            notebook.cells.insert(notebook.cells.index(cell), nbformat.from_dict(note))
        elif url and grade_id(cell) == "setup":
            cell.source = FETCH_THE_KIT.format(url=url) + cell.source
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return nbformat.writes(notebook).encode() + b"\n"


def _leftovers(out: Path, files: dict[str, bytes], course: Course) -> list[Path]:
    """List the files of the kit already in `out` that the new kit lacks.

    Raises if writing there would overwrite anyone's work.
    """
    try:
        with zipfile.ZipFile(out / ZIP_NAME) as archive:
            earlier = {name: archive.read(name) for name in archive.namelist()}
    except (FileNotFoundError, zipfile.BadZipFile):
        earlier = {}
    present = {
        name: path for name, path in files_in(out).items() if name in files or name in earlier
    }
    for name, path in present.items():
        if not earlier:
            raise UserError(f"{path} is not part of a kit. Choose another --out.")
        if path.suffix == ".ipynb" and path.read_bytes() != earlier.get(name):
            handout = course.handouts.get(path.stem)
            if not (handout and is_blank(path, handout)):
                raise UserError(f"{path} has been worked on. Move it, or choose another --out.")
    return [path for name, path in present.items() if name not in files]
