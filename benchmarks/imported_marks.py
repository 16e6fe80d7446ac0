"""Compares an imported notebook's marks and lines with a fair marker's. See docs/benchmark.md.

Each folder of masters/ holds an nbgrader master as text, its data, and model-labelled answers.
"""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

# As the command line does. A process that has used OpenMP's threads cannot be forked.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from fair_marks import report
from imported import Json, cell
from labelled import FAULT, Labelled, answers_to

from tightbound.authoring.importing.run import import_master
from tightbound.course.files import Assignment, Course
from tightbound.grading.batch import grade_all

MASTERS = Path(__file__).with_name("masters")
_NOT_DATA = ("master.txt", "answers.txt")


def cells_in(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each cell's kind, its question or "", and its text."""
    parts = re.split(r"(?m)^#%% (\w+) ?(\w*)\n", (folder / "master.txt").read_text("utf-8"))
    yield from zip(parts[1::3], parts[2::3], map(str.strip, parts[3::3]), strict=True)


def master_cell(kind: str, question: str, text: str) -> Json:
    if kind == "answer":
        return cell("code", text, grade_id=f"{question}_answer", solution=True)
    if kind == "test":
        return cell("code", text, grade_id=question, grade=True, locked=True, points=4)
    return cell("markdown" if kind == "markdown" else "code", text)


def imported(folder: Path, home: Path) -> Assignment:
    for path in (each for each in folder.iterdir() if each.name not in _NOT_DATA):
        (home / path.name).write_bytes(path.read_bytes())
    cells = [master_cell(*each) for each in cells_in(folder)]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (home / "master.ipynb").write_text(json.dumps(notebook), "utf-8")
    (course := home / "course").mkdir()
    (course / "grading.yml").write_text("version: 1\nseed: 1\nassignments: {}\n", "utf-8")
    import_master(Course.find(course), "hw", home / "master.ipynb")
    return Course.find(course).assignment("hw")


def work_with(answer: Labelled, assignment: Assignment, solutions: dict[str, str]) -> str:
    """Return the students' notebook with this answer, and the solution of every other question."""
    notebook = json.loads(assignment.notebook.read_text("utf-8"))
    blanks = [each for each in notebook["cells"] if "YOUR CODE HERE" in "".join(each["source"])]
    work = solutions | {answer.function: answer.code.replace(FAULT, "")}
    for blank, code in zip(blanks, work.values(), strict=True):
        blank["source"] = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", code)
    return json.dumps(notebook)


def measure(folder: Path, home: Path) -> None:
    assignment = imported(folder, home)
    questions = assignment.settings.questions
    solutions = {question: text for kind, question, text in cells_in(folder) if kind == "answer"}
    answers = [each for each in answers_to("answers", folder) if each.function in questions]
    paths = [home / f"{number}.ipynb" for number in range(len(answers))]
    for path, answer in zip(paths, answers, strict=True):
        path.write_text(work_with(answer, assignment, solutions), "utf-8")
    graded = list(zip(answers, grade_all(assignment, paths), strict=True))
    title = f"{folder.name}: {len(questions)} of {len(solutions)} questions came over"
    report(title, [(answer, result.questions[answer.function]) for answer, result in graded])
    spoilt = sum(
        any(not each.passed for name, each in result.questions.items() if name != answer.function)
        for answer, result in graded
    )
    print(f"  answers that cost marks in another question: {spoilt} of {len(graded)}")


def main() -> None:
    for folder in sorted(MASTERS.iterdir()):
        with tempfile.TemporaryDirectory() as home:
            measure(folder, Path(home))


if __name__ == "__main__":
    main()
