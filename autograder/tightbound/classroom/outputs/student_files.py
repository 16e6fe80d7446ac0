"""The files that belong to one student: their feedback page and their written answers."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile

from tightbound.classroom.downloads.answers import find_answers
from tightbound.classroom.downloads.attempt import safe_name
from tightbound.classroom.grades.grade import Grade
from tightbound.classroom.grades.store import Store
from tightbound.classroom.roster.matching import Student


def file_stems(students: list[Student]) -> dict[Student, str]:
    """Each student's id, made safe for a file name and distinct on any file system."""
    stems: dict[Student, str] = {}
    taken: set[str] = set()
    for student in students:
        stem = safe_name(re.sub(r"[^\w@.-]|^[@.-]", "_", student.id))
        if stem.casefold() in taken:
            stem = f"{stem}~{len(taken) + 1}"
        stems[student] = stem
        taken.add(stem.casefold())
    return stems


def copy_answers(grade: Grade, stem: str, store: Store) -> None:
    answers = find_answers(grade.student.attempt) if grade.student.attempt else []
    digest = hashlib.sha256()
    for number, (extension, data) in enumerate(answers, 1):
        name = f"written/{stem}{extension}"
        if name in grade.answer_files:
            name = f"written/{stem}+{number}{extension}"
        store.write(name, data)
        grade.answer_files.append(name)
        digest.update(data)
    grade.answers_digest = digest.hexdigest() if answers else ""


def moodle_feedback(grades: list[Grade], store: Store) -> bytes:
    """The zip for "Upload multiple feedback files". Old Moodles need the last underscore."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            person = grade.student.person
            if grade.score is not None and person.platform == "moodle" and person.account:
                name = re.sub(r"[\W_]+", " ", person.name).strip() or "Participant"
                folder = f"{name}_{person.account}_assignsubmission_file_"
                archive.write(store.folder / grade.page, f"{folder}/feedback.html")
    return buffer.getvalue()
