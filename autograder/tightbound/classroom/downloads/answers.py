"""Takes the files that might hold written answers out of a submission, for staff to open."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.student.written.documents import TEXTS, Document, written_documents
from tightbound.student.written.links import DOCUMENTS, PICTURES
from tightbound.text import decode
from tightbound.writing import zipped


def find_answers(submission: Path) -> tuple[list[tuple[str, bytes]], list[str]]:
    """Return each written-answer file's extension and bytes, and why any were left out.

    The order must be kept, because the texts refer to their pictures by position.
    """
    try:
        documents, left_out = written_documents(Upload.read(submission), decode)
    except Unreadable as problem:
        return [], [str(problem).rstrip(".")]
    return list(map(_safe_to_open, documents)), left_out


def _safe_to_open(document: Document) -> tuple[str, bytes]:
    """Return a file's extension and bytes, zipped if its type could run a script when opened."""
    if document.suffix in TEXTS | PICTURES | DOCUMENTS:
        return document.suffix, document.data
    name = PurePosixPath(document.name).name.encode(errors="replace").decode()
    return ".zip", zipped({name: document.data})
