"""What the engine's tests share."""

import io
import json
import shutil
import subprocess
import sys
import zipfile

from tightbound.course.files import BUNDLED, Course
from tightbound.course.settings import Limits

REFERENCE = (BUNDLED / "solutions" / "hw2_em.py").read_text("utf-8")
STUB = (BUNDLED / "student_template" / "hw2_em.py").read_text("utf-8")
TIGHTBOUND = [sys.executable, "-m", "tightbound"]


def quick_course():
    """The bundled course, with a time limit that is soon reached."""
    course = Course.find(BUNDLED)
    return Course(
        course.root, course.settings.model_copy(update={"limits": Limits(cpu_seconds=1.5)})
    )


def copy_course(folder, cpu_seconds=1.5):
    for part in ("assignments", "autograder/hidden", "solutions", "student_template"):
        shutil.copytree(BUNDLED / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    settings = (BUNDLED / "grading.yml").read_text()
    (folder / "grading.yml").write_text(settings.replace("seconds: 10", f"seconds: {cpu_seconds}"))
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def notebook(*cells):
    code = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": c.splitlines(True)}
        for c in cells
    ]
    return json.dumps({"cells": code, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def tightbound(*arguments, **options):
    command = [*TIGHTBOUND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def json_lines(run):
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def lost(result):
    """Each question that lost marks, with the ids of its causes."""
    assert result.status == "graded", result.reason
    return {
        name: [cause.id for cause in question.causes]
        for name, question in result.questions.items()
        if question.score < question.max_score
    }


def notes(result):
    return "\n".join(f"{note.where} {note.text}" for note in result.notes)
