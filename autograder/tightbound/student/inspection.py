"""Checks a student's upload zip, and reports what grading and the marker would find in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tightbound.core.findings import Note
from tightbound.core.running.loaded import Loaded
from tightbound.core.submission.source import decode_source
from tightbound.core.submission.unpacking import Upload
from tightbound.student import wording
from tightbound.student.release import Release
from tightbound.student.review import Reviewer
from tightbound.student.written.documents import TEXTS, Document, is_named, written_documents
from tightbound.student.written.links import PICTURES, links_in, pieces
from tightbound.student.written.sections import OUTSIDE, split_answers


@dataclass
class Inspection:
    """What grading and the marker would find in a zip."""

    notes: list[Note] = field(default_factory=list)  # From loading the code.
    errors: list[str] = field(default_factory=list)  # The failing lines behind the problems.
    problems: dict[str, str] = field(default_factory=dict)  # By question, or else by file.
    answers: dict[str, str] = field(default_factory=dict)  # What each written answer holds.
    sizes: Counter[str] = field(default_factory=Counter)  # Its characters, with its links.


def inspect(release: Release, path: Path) -> Inspection:
    """Run the public checks on an upload zip, and count its written words. Raises Unreadable."""
    work, found = release.work_in(path), Inspection()
    with release.load(work.program) as loaded:
        reviewer = Reviewer(release, loaded)
        names = [name for name in release.questions if name in release.checks]
        for review in (reviewer.check(name, search=False) for name in names):
            if failure := review.attempt.failed and review.attempt.failed[0].failure:
                # A wrong value is for the checks to explain. Here, say what would not even run.
                did_not_run = failure.rung in ("missing", "raised", "stopped")
                more = f". {failure.message} {failure.where}".rstrip() if did_not_run else ""
                found.problems[review.question] = wording.headline(review) + more
    errors = _errors_behind(found.problems, release, loaded)
    found.notes, found.errors = loaded.notes, [e.removeprefix(f"{path.name}/") for e in errors]
    if release.written:
        _read_written(release, work.upload, found)
    return found


def written_sections(release: Release, text: str) -> dict[str, str]:
    """Return a student's written answers by question, with text under no heading at ""."""
    sections = split_answers(text, release.written, release.given_lines)
    return {name: section for name, section in sections.items() if section}


def _errors_behind(questions: Iterable[str], release: Release, loaded: Loaded) -> list[str]:
    """Return the failing lines in the cells and files that these questions depend on."""
    program = loaded.program
    answers = [name for each in questions for name in release.answers_of(each)]
    used = {name for answer in answers for name in program.reach(answer)}
    cells = {statement.file for statement in program.statements if statement.binds & used}
    return [
        program.where(statement.file, statement.line)
        for index, statement in enumerate(program.statements)
        if statement.file in cells and (statement.syntax_error or loaded.failed.get(index))
    ]


def _read_written(release: Release, upload: Upload, found: Inspection) -> None:
    documents, left_out = written_documents(upload, decode_source)
    texts = [
        written_sections(release, decode_source(d.data)) for d in documents if d.suffix in TEXTS
    ]
    whole = ", ".join(_name(d) for d in documents if d.suffix not in TEXTS and is_named(d.name))
    for name in [*release.written, OUTSIDE]:
        text = "\n\n".join(sections[name] for sections in texts if name in sections)
        label = name or "under no question"
        if text:
            found.sizes[label] = len(text)
            found.answers[label] = _measured(text, documents)
        elif name and whole:
            found.answers[label] = f"no text, so the marker will look in {whole}"
        elif name:
            found.problems[label] = "not answered in writing"
        if lost := [link.target[:80] for link in links_in(text) if link.number is None]:
            found.problems[label] = (
                f"the marker will not see {', '.join(lost)}. A picture must be a file on this "
                "computer, or be pasted into a text cell"
            )
    for reason in left_out:
        found.problems[reason] = "the marker will not see it"


def _measured(text: str, documents: list[Document]) -> str:
    """Return a summary of a written answer, such as "84 words, 1 picture (proof.png)"."""
    words = sum(len(re.findall(r"\S+", piece)) for piece in pieces(text) if isinstance(piece, str))
    numbers = [link.number for link in links_in(text) if link.number is not None]
    files = [documents[number] for number in numbers if number < len(documents)]
    parts = [_count(words, "word")]
    for kind, is_picture in [("picture", True), ("other file", False)]:
        if names := [_name(each) for each in files if (each.suffix in PICTURES) == is_picture]:
            parts.append(f"{_count(len(names), kind)} ({', '.join(names)})")
    return ", ".join(parts)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _name(document: Document) -> str:
    return PurePosixPath(document.name).name
