"""Finds the files that hold a student's written answers."""

from __future__ import annotations

import json
import re
from pathlib import Path, PurePosixPath

from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.student.written import MAGIC, PLACEHOLDER

MAX_ANSWERS_MB = 100
MAX_ANSWER_FILES = 10
_DOCUMENT = re.compile(r"\.(md|pdf|txt|docx|tex|png|jpe?g)")
_NOT_ANSWERS = re.compile(r"readme|handout|license|requirements|\.py\b")


def find_answers(submission: Path) -> tuple[list[tuple[str, bytes]], list[str]]:
    """The extension and content of each likely file, and why any others are left out."""
    try:
        upload = Upload.read(submission)
    except Unreadable as problem:
        return [], [str(problem).rstrip(".")]
    left_out = [str(file) for file in upload.passed_over if file.reason and _is_named(file.name)]
    documents = sorted(filter(_is_document, upload.entries), key=lambda n: upload.entries[n].size)
    named = list(filter(_is_named, documents))
    endings = (".pdf", ".docx") if named else (".pdf", ".docx", ".md")
    found: dict[tuple[str, bytes], None] = {}
    room = MAX_ANSWERS_MB << 20
    for name in dict.fromkeys([*named, *(n for n in documents if n.lower().endswith(endings))]):
        entry = upload.entries[name]
        if entry.size > room or len(found) == MAX_ANSWER_FILES:
            limit = f"{MAX_ANSWERS_MB} MB and {MAX_ANSWER_FILES} files"
            left_out.append(f"{name} is past the limit of {limit}")
            continue
        room -= entry.size
        try:
            found[PurePosixPath(name).suffix.lower(), entry.read()] = None
        except Exception:  # Each decompressor has errors of its own.
            left_out.append(f"{name} is damaged")
    # The notebook's own upload copies these into written.md. A notebook handed in bare does not.
    for data in upload.code.values():
        answers = _in_notebook(data)
        if any(all(text not in known for _, known in found) for text in answers.values()):
            found[".md", b"".join(b"## %s\n\n%s\n\n" % answer for answer in answers.items())] = None
    return list(found), left_out


def _in_notebook(data: bytes) -> dict[bytes, bytes]:
    """By question. Empty for a file that is no notebook."""
    try:
        cells = ["".join(cell["source"]).strip() for cell in json.loads(data)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    answers = {}
    for cell in cells:
        command, _, body = cell.partition("\n")
        match command.split(), body.replace(PLACEHOLDER, "").strip():
            case [magic, question], text if magic == f"%%{MAGIC}" and text:
                answers[question.encode(errors="replace")] = text.encode(errors="replace")
    return answers


def _is_named(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return "written" in path.name and bool(_DOCUMENT.fullmatch(path.suffix))


def _is_document(name: str) -> bool:
    path = PurePosixPath(name.lower())
    is_other = _NOT_ANSWERS.search(path.name) or path.parent.name == "figures"
    return _is_named(name) or (bool(_DOCUMENT.fullmatch(path.suffix)) and not is_other)
