"""Finds the files that hold a student's written answers."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from tightbound.classroom.downloads.attempt import Attempt
from tightbound.classroom.downloads.tree import File, list_zip

MAX_ANSWERS_MB = 100
MAX_ANSWER_FILES = 10
_MAX_ZIP_DEPTH = 3
_MAX_ZIP_ENTRIES = 100_000
_DOCUMENT = re.compile(r"\.(md|pdf|txt|docx|tex|png|jpe?g)$")
_NOT_ANSWERS = re.compile(r"readme|handout|license|requirements|\.py\b")


def find_answers(attempt: Attempt) -> tuple[list[tuple[str, bytes]], list[str]]:
    """The extension and content of each likely file, and why any others are left out."""
    documents = [(parts, file) for parts, file in _files(attempt) if _is_document(parts)]
    named = [(parts, file) for parts, file in documents if "written" in parts[-1].lower()]
    endings = (".pdf", ".docx") if named else (".pdf", ".docx", ".md")
    others = [(parts, file) for parts, file in documents if parts[-1].lower().endswith(endings)]
    found: dict[tuple[str, bytes], None] = {}
    left_out, room = [], MAX_ANSWERS_MB << 20
    for parts, file in dict.fromkeys([*named, *others]):
        path = "/".join(parts)
        if file.refusal:
            left_out.append(f"{path} {file.refusal}")
        elif file.size > room or len(found) == MAX_ANSWER_FILES:
            limit = f"{MAX_ANSWERS_MB} MB and {MAX_ANSWER_FILES} files of written answers"
            left_out.append(f"{path} is past the limit of {limit}")
        elif (data := _read(file)) is None:
            left_out.append(f"{path} is damaged, or needs a password")
        else:
            room -= file.size
            found[path[path.rfind(".") :].lower(), data] = None
    return list(found), left_out


def _is_document(parts: tuple[str, ...]) -> bool:
    name = parts[-1].lower()
    is_other = _NOT_ANSWERS.search(name) or parts[-2:-1] == ("figures",)
    return bool(_DOCUMENT.search(name)) and ("written" in name or not is_other)


def _files(attempt: Attempt) -> Iterator[tuple[tuple[str, ...], File]]:
    """With each zip opened as a folder. The grader tells the student of one that is damaged."""
    waiting = [(parts, file, 0) for parts, file in attempt.within_limits()[0].items()]
    room = 2 * MAX_ANSWERS_MB << 20
    for parts, file, depth in waiting:
        if not parts[-1].lower().endswith(".zip"):
            yield parts, file
        elif depth < _MAX_ZIP_DEPTH and file.size <= room and not file.refusal:
            room -= file.size
            data = _read(file) or b""
            # Counted before zipfile builds an object for each entry.
            if len(waiting) + data.count(b"PK\x01\x02") < _MAX_ZIP_ENTRIES:
                with suppress(Exception):  # A corrupt zip can raise nearly anything.
                    inside = list_zip(zipfile.ZipFile(io.BytesIO(data))).walk(parts)
                    waiting += [(inner, member, depth + 1) for inner, member in inside]


def _read(file: File) -> bytes | None:
    with suppress(Exception), file.open() as stream:
        return stream.read(file.size)
    return None
