"""Open what the instructor gives to `ksvm grade`."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from grader.common.errors import Unreadable, UserError
from grader.course.folder import Course
from grader.intake.attempts import submissions_of
from grader.intake.files import folder_files, single_file
from grader.intake.layout import Roll
from grader.intake.lms import Upload, is_work
from grader.intake.submission import Submission
from grader.records.settings import Config


class Class:
    """Who handed in which files. None is read until `submissions` reaches its student."""

    def __init__(self, path: Path, course: Course, roll: Roll, config: Config) -> None:
        self.path, self.course, self._config = path, course, config
        self._uploads: dict[str, list[Upload]] = {}
        for upload in roll.uploads:
            self._uploads.setdefault(upload.student.id, []).append(upload)
        self.students = len(self._uploads)
        self.notes = tuple(roll.notes)

    def submissions(self) -> Iterator[Submission]:
        """By student. Unreadable files that name no assignment wait until the rest are known."""
        assignments: set[str] = set()
        waiting = []
        for student in sorted(self._uploads):
            found = submissions_of(self._uploads[student], self.course.handouts, self._config)
            own = {submission.origin.assignment for submission in found} - {""}
            assignments |= own
            for submission in found:
                if submission.origin.assignment:
                    yield submission
                else:
                    waiting.append((submission, own))
        guess = min(assignments) if len(assignments) == 1 else ""
        for submission, own in waiting:
            # With nothing missing from this student, the note on their other work is enough.
            if not own or own != assignments:
                origin = submission.origin.model_copy(update={"assignment": guess})
                yield dataclasses.replace(submission, origin=origin)


@contextlib.contextmanager
def open_class(
    path: Path, course: Course, config: Config, exclude: Path | None = None
) -> Iterator[Class]:
    """`exclude` is the results folder, which may lie inside `path`."""
    if exclude and exclude.resolve() == path.resolve():
        raise UserError("--out must be a folder of its own, not that of the submissions.")
    with contextlib.ExitStack() as stack:
        course.require_built()
        roll = Roll(stack, course.names)
        try:
            _fill(roll, path, exclude)
        except Unreadable as error:
            raise UserError(f"{path}: {error}") from None
        except FileNotFoundError:
            raise UserError(f"There is no file or folder {path}.") from None
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        if not any(u.student.lms or any(map(is_work, u.files)) for u in roll.uploads):
            raise UserError(f"There is nothing to grade in {path}: it holds no notebook (.ipynb).")
        yield Class(path, course, roll, config)


def _fill(roll: Roll, path: Path, exclude: Path | None) -> None:
    if path.is_dir():
        folder, results = str(path.resolve()), str(exclude.resolve()) if exclude else ""
        roll.add_folder(folder_files(folder, results))
    elif not (is_work(file := single_file(path)) and path.is_file()):
        raise UserError(f"{path} is not a notebook (.ipynb), a folder or a zip.")
    elif file.is_zip:
        roll.add_zip(file)
    else:
        roll.add_folder([file])
