"""Decide which of one student's files counts for each assignment, and say why."""

import dataclasses
import json
import unicodedata

from grader.check.handout import Handouts
from grader.common.errors import Unreadable
from grader.common.text import first_few, printable
from grader.course.nbgrader.handouts import FolderHandout
from grader.intake.candidates import Candidate, Kind, OverLimit, Reader, named_in
from grader.intake.files import File, is_work, stem, with_content_noted
from grader.intake.helper_modules import modules_beside
from grader.intake.layout import REPEAT
from grader.intake.several_notebooks import joined
from grader.intake.source import Upload
from grader.intake.submission import Submission
from grader.notebook.helper_modules import Readers, with_all_files, with_modules
from grader.notebook.reading import Notebook
from grader.records.matcher import entry_for
from grader.records.origin import Origin
from grader.records.settings import Config

_WHY_NOT = {
    Kind.UNTOUCHED: "Nothing in it has been filled in.",
    Kind.FRAGMENT: "It looks like a scratch notebook.",
}


def submissions_of(
    uploads: list[Upload], handouts: Handouts, config: Config, likely: str = ""
) -> list[Submission]:
    """Make one student's submissions, one for each assignment that they handed in.

    A submission with no assignment stands for unreadable files that give no clue.
    """
    # A browser may save a notebook as hw.json. Beside a true .ipynb, such a file is only a backup.
    if not any(is_work(file) for upload in uploads for file in upload.files):
        uploads = [
            dataclasses.replace(upload, files=list(map(with_content_noted, upload.files)))
            for upload in uploads
        ]
    reader = Reader(handouts, likely)
    try:
        found = [candidate for upload in uploads for candidate in reader.read(upload)]
    except OverLimit as error:
        return [_refusal(uploads[-1], handouts, str(error))]
    if not found:
        return [_refusal(uploads[-1], handouts, "No file was handed in.")]
    # Two assignments may share a notebook. The student's other notebooks then tell which it is.
    known = {candidate.assignment for candidate in found if candidate.part and candidate.notebook}
    if reader.met_a_tie and not likely and len(known) == 1:
        return submissions_of(uploads, handouts, config, known.pop())
    if reader.modules:
        found = [_with_modules(candidate, reader) for candidate in found]

    groups: dict[str, list[Candidate]] = {}
    aside = []
    for candidate in found:
        if _stands_alone(candidate, found, handouts):
            groups.setdefault(_assignment(candidate, found), []).append(candidate)
        elif candidate.kind != Kind.OTHER_FILE:
            aside.append(candidate)
    without_assignment = groups.pop("", [])
    for candidate in list(aside):
        if candidate.assignment in groups:
            groups[candidate.assignment].append(candidate)
            aside.remove(candidate)
    notes = _passed_over(aside + without_assignment)
    chosen = [_choose_each_part(name, groups[name], config, notes) for name in sorted(groups)]
    if without_assignment:
        chosen.append(_choose("", without_assignment, config, []))
    return chosen


def _with_modules(candidate: Candidate, reader: Reader) -> Candidate:
    if not candidate.notebook:
        return candidate
    handout = reader.handouts[candidate.assignment]
    try:
        if isinstance(handout, FolderHandout):
            notebook = _with_whole_folder(candidate, reader, handout.course_files)
        else:
            files = modules_beside(candidate.parts, candidate.upload.order, reader.modules)
            notebook = with_modules(candidate.notebook, files)
    except Unreadable as error:
        return dataclasses.replace(candidate, problem=str(error))
    return dataclasses.replace(candidate, notebook=notebook)


def _with_whole_folder(candidate: Candidate, reader: Reader, replaced: frozenset[str]) -> Notebook:
    """Add all that lies in the notebook's folder, but for copies of the course's own files."""
    folder = candidate.parts[:-1]
    inside = [
        (upload, file)
        for upload, file in reader.modules
        if file.parts[: len(folder)] == folder
        if not any(part.lower().endswith(".zip") for part in file.parts[len(folder) :])
    ]

    def readers(found: list[tuple[Upload, File]]) -> Readers:
        files = modules_beside(candidate.parts, candidate.upload.order, found)
        return {path: read for path, read in files.items() if path not in replaced}

    # Outside the assignment's own folder, files of the same name are other assignments'.
    nearby = inside if candidate.assignment in folder else reader.modules
    return with_all_files(with_modules(candidate.notebook, readers(nearby)), readers(inside))


def _stands_alone(candidate: Candidate, found: list[Candidate], handouts: Handouts) -> bool:
    """Whether the file is reason enough for a submission, given what lies beside it."""
    if candidate.kind in (Kind.WORKED, Kind.DAMAGED):
        return True
    if candidate.kind == Kind.UNTOUCHED:
        # Students zip the whole kit, with the notebooks of weeks to come.
        return candidate.bundle is None or not any(
            other.bundle == candidate.bundle and other.kind >= Kind.FRAGMENT for other in found
        )
    if candidate.kind == Kind.FRAGMENT:
        is_named_so = named_in(candidate.parts, handouts) == candidate.assignment
        return is_named_so or all(other.kind < Kind.WORKED for other in found)
    if candidate.bundle is None and candidate.assignment in candidate.parts[1:-1]:
        return True
    return all(other.kind <= candidate.kind for other in found)


def _assignment(candidate: Candidate, found: list[Candidate]) -> str:
    """Name a file's assignment. One that gives no clue goes with an attempt of the same name."""
    if candidate.assignment or candidate.kind != Kind.DAMAGED:
        return candidate.assignment
    twins = (other for other in found if _title(other) == _title(candidate))
    return next((other.assignment for other in twins if other.assignment), "")


def _choose_each_part(
    assignment: str, group: list[Candidate], config: Config, notes: list[str]
) -> Submission:
    """Choose an attempt for each of the assignment's notebooks, and make one submission of them."""
    parts: dict[str, list[Candidate]] = {}
    for candidate in sorted(group, key=lambda candidate: candidate.part):
        parts.setdefault(candidate.part, []).append(candidate)
    if list(parts) == [""]:
        return _choose(assignment, group, config, notes)
    if all(candidate.kind == Kind.OTHER_FILE for candidate in parts.get("", ())):
        parts.pop("", None)  # These are the data and modules beside the notebooks.
    choice = entry_for(config.of(assignment).choose, group[0].upload.student) or ""
    is_found = bool(choice and _named(choice, group))
    chosen = {}
    for part, own in parts.items():
        # A choice among the files of one notebook says nothing of the others.
        applies = not is_found or _named(choice, own)
        chosen[part] = _choose(assignment, own, config if applies else Config(), notes)
    return joined(chosen)


def _choose(
    assignment: str, group: list[Candidate], config: Config, notes: list[str]
) -> Submission:
    """Choose among the attempts at one assignment, or say why the instructor has to."""
    student = group[0].upload.student
    setting = f"choose under [assignments.{assignment}] in course.toml"
    if choice := entry_for(config.of(assignment).choose, student):
        if not (named := _named(choice, group)):
            files = first_few([candidate.label for candidate in group])
            problem = f"The {setting} names {choice}, but the files are {files}."
            return _submission(assignment, group[0], notes, problem)
        group, notes = named, [f"course.toml chooses {choice}.", *notes]

    best = max(candidate.kind for candidate in group)
    rivals = [candidate for candidate in group if candidate.kind == best]
    latest = [c for c in rivals if not any(_is_later(other, c) for other in rivals)]
    winner = latest[0]
    notes = [*_passed_over([candidate for candidate in group if candidate.kind < best]), *notes]
    if winner.problem:
        return _submission(assignment, winner, notes, f"{winner.label}: {winner.problem}")

    example = f"choose = {{ {_quoted(student.id)} = {_quoted(winner.label)} }}"
    advice = f"Say which counts with {setting}, as in {example}."
    if any(_content(candidate) != _content(winner) for candidate in latest):
        files = first_few([candidate.label for candidate in latest])
        problem = f"There are several notebooks, and nothing shows which is the later: {files}."
        return _submission(assignment, winner, notes, f"{problem} {advice}")
    for other in group:
        if other.kind == Kind.DAMAGED and _is_later(other, winner):
            problem = f"The later attempt, {other.label}, cannot be read. {other.problem}"
            return _submission(assignment, other, notes[1:], f"{problem} {advice}")

    if earlier := [c.label for c in rivals if _content(c) != _content(winner)]:
        notes.insert(0, f"The later attempt counts: {winner.label}, not {first_few(earlier)}.")
    # Handing in the same work again must not make it late.
    copies = [c for c in rivals if c.upload.time and _content(c) == _content(winner)]
    first = min(copies, key=lambda candidate: candidate.upload.order or 0, default=winner)
    upload = dataclasses.replace(first.upload, order=winner.upload.order)
    return _submission(assignment, dataclasses.replace(first, upload=upload), notes)


def _named(choice: str, group: list[Candidate]) -> list[Candidate]:
    """Find the files that `choose` names: by whole path, by a part of it, or without a prefix."""
    name = unicodedata.normalize("NFC", choice).replace("\\", "/").strip("/")
    return (
        [c for c in group if c.label == name]
        or [c for c in group if f"/{name}/" in f"/{c.label}/"]
        or [c for c in group if any(f"{joint}{name}/" in f"{c.label}/" for joint in ("_", " - "))]
    )


def _is_later(one: Candidate, other: Candidate) -> bool:
    """Whether `one` is known to have been handed in after `other`."""
    first, second = one.upload.order, other.upload.order
    if first is not None and second is not None and first != second:
        return first > second
    # An LMS numbers a name that is uploaded again. In a plain folder, `hw (1)` may be any copy.
    if not one.upload.student.lms:
        return False
    (path, repeats), (other_path, other_repeats) = _unrepeated(one), _unrepeated(other)
    return path == other_path and repeats > other_repeats


def _unrepeated(candidate: Candidate) -> tuple[list[str], list[int]]:
    """Split `hw (2).zip/x.ipynb` into the names `hw` and `x`, and the repeats 2 and 0."""
    names = [stem(part).lower() for part in candidate.parts]
    repeats = [int(m[1] or m[2]) if (m := REPEAT.search(name)) else 0 for name in names]
    return [REPEAT.sub("", name) for name in names], repeats


def _title(candidate: Candidate) -> str:
    """The name that the student gave the file or its zip."""
    name = (candidate.bundle or candidate.parts)[-1].removeprefix(candidate.upload.prefix)
    return REPEAT.sub("", stem(name).lower())


def _content(candidate: Candidate) -> list[tuple[bool, str]]:
    return [(cell.is_code, text) for cell in candidate.notebook if (text := cell.source.strip())]


def _passed_over(candidates: list[Candidate]) -> list[str]:
    """Say why these files are not graded, in one sentence for each reason."""
    reasons: dict[str, list[str]] = {}
    for candidate in candidates:
        if candidate.kind != Kind.OTHER_FILE:
            reason = candidate.problem or _WHY_NOT[candidate.kind]
            reasons.setdefault(reason, []).append(candidate.label)
    return [f"Not graded: {first_few(files)}. {reason}" for reason, files in reasons.items()]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _refusal(upload: Upload, handouts: Handouts, problem: str) -> Submission:
    """Make the submission of a student none of whose files can be read."""
    file = upload.files[0] if upload.files else None
    parts, label = (file.parts, file.label) if file else ((), "")
    candidate = Candidate(upload, parts, label, Kind.DAMAGED, named_in(parts, handouts))
    return _submission(candidate.assignment, candidate, [], problem)


def _submission(
    assignment: str, candidate: Candidate, notes: list[str], problem: str = ""
) -> Submission:
    upload = candidate.upload
    origin = Origin(
        student=upload.student,
        assignment=assignment,
        file=candidate.label,
        submitted_at=upload.time,
        marked_late=upload.marked_late,
        marked_on_time=upload.marked_on_time,
        file_number=upload.file_number,
        order=upload.order,
        partners=upload.partners,
        notes=tuple(map(printable, (*upload.notes, *notes))),
    )
    return Submission(origin, () if problem else candidate.notebook, printable(problem))
