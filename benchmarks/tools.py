"""Each grading tool, set up for hw2_em the way that its manual describes."""

from __future__ import annotations

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from measuring import Command
from peer_checks import RUN_CHECK

from tightbound.course.files import BUNDLED

PEERS = BUNDLED / ".venv-peers" / "bin"
Scores = dict[str, float]  # The share of each question's marks. Empty where there is no result.


def peer(program: str) -> str:
    return str(PEERS / program)


class Tool(ABC):
    name: str

    def __init__(self, home: Path, checks: Path, numbers: dict[str, list[int]]) -> None:
        self.home = home / re.sub(r"\W", "_", self.name)
        self.home.mkdir()
        self.numbers = numbers
        self.run_check = RUN_CHECK.format(path=str(checks))
        self.secret = checks
        self.set_up()

    def set_up(self) -> None:  # noqa: B027
        """Work that an instructor does once. It is not timed."""

    @abstractmethod
    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        """What grades the submissions, each of which is `hw2_em.py` in its folder."""

    @abstractmethod
    def scores(self, folders: Sequence[Path], outputs: Sequence[str]) -> list[Scores]: ...


class Tightbound(Tool):
    name = "tightbound"

    def set_up(self) -> None:
        self.secret = BUNDLED / "autograder" / "hidden" / "hw2_em" / "test_fit.py"

    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        grade = [sys.executable, "-m", "tightbound", "grade", "hw2_em", "--json"]
        return [Command([*grade, *(folder / "hw2_em.py" for folder in folders)], BUNDLED)]

    def scores(self, folders: Sequence[Path], outputs: Sequence[str]) -> list[Scores]:
        results = [json.loads(line)["questions"] for text in outputs for line in text.splitlines()]
        return [{name: q["score"] / q["max_score"] for name, q in each.items()} for each in results]


class Floor(Tightbound):
    name = "floor"

    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        files = [folder / "hw2_em.py" for folder in folders]
        return [Command([sys.executable, Path(__file__).with_name("floor.py"), *files], BUNDLED)]


class Pytest(Tool):
    name = "fresh pytest"

    def set_up(self) -> None:
        cases = [(name, number) for name, numbers in self.numbers.items() for number in numbers]
        (self.home / "test_hidden.py").write_text(
            f"import pytest, hw2_em\n{self.run_check}\n"
            f"@pytest.mark.parametrize('question, number', {cases})\n"
            "def test_check(question, number):\n    run_check(vars(hw2_em), number)\n"
        )

    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        pytest = [
            peer("python"),
            "-m",
            "pytest",
            "-q",
            "-rp",
            "--tb=no",
            "-p",
            "no:cacheprovider",
        ]
        return [Command([*pytest, self.home / "test_hidden.py"], folder) for folder in folders]

    def scores(self, folders: Sequence[Path], outputs: Sequence[str]) -> list[Scores]:
        return [
            {
                q: len(re.findall(rf"PASSED .*\[{q}-", text)) / len(n)
                for q, n in self.numbers.items()
            }
            if re.search(r"\d+ (passed|failed)", text)
            else {}
            for text in outputs
        ]


class Otter(Tool):
    name = "Otter"

    def set_up(self) -> None:
        (self.home / "tests").mkdir()
        for question, numbers in self.numbers.items():
            cases = [
                f"@test_case(points=1)\ndef case{n}(env):\n    run_check(env, {n})" for n in numbers
            ]
            head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {question!r}"
            (self.home / "tests" / f"{question}.py").write_text(
                "\n".join([head, self.run_check, *cases])
            )
        generate = [peer("otter"), "generate", "-t", "tests", "-o", "autograder.zip"]
        subprocess.run(generate, cwd=self.home, check=True, capture_output=True)

    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        run = [peer("otter"), "run", "-a", f"{self.home}/autograder.zip", "-o", ".", "hw2_em.py"]
        return [Command(run, folder) for folder in folders]

    def scores(self, folders: Sequence[Path], outputs: Sequence[str]) -> list[Scores]:
        files = [folder / "results.json" for folder in folders]
        tests: list[Any] = [
            json.loads(file.read_text())["tests"] if file.exists() else [] for file in files
        ]
        return [
            {t["name"]: t["score"] / t["max_score"] for t in each if t.get("max_score")}
            for each in tests
        ]


class QuickestOtter(Otter):
    name = "Otter, quickest"

    def set_up(self) -> None:
        self.numbers = {question: numbers[:1] for question, numbers in self.numbers.items()}
        super().set_up()


class Nbgrader(Tool):
    name = "nbgrader"

    def set_up(self) -> None:
        hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
        cells = [_cell("### BEGIN SOLUTION\npass\n### END SOLUTION", "answer", solution=True)]
        for question, numbers in self.numbers.items():
            for n in numbers:
                test = hidden.format(f"{self.run_check if n == 0 else ''}run_check(globals(), {n})")
                cells.append(_cell(test, f"{question}-{n}", grade=True, locked=True, points=1))
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
        source = self.home / "course" / "source" / "hw2" / "hw2.ipynb"
        source.parent.mkdir(parents=True)
        source.write_text(
            json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})
        )
        generate = [peer("nbgrader"), "generate_assignment", "hw2"]
        subprocess.run(generate, cwd=self.home / "course", check=True, capture_output=True)

    def commands(self, folders: Sequence[Path], cores: int) -> list[Command]:
        """nbgrader uses one core, so each core gets a copy of the course with part of the class."""
        self.courses = [folder / "course" for folder in folders[:cores]]
        for course in self.courses:
            shutil.copytree(self.home / "course", course)
        notebook = json.loads((self.home / "course" / "release" / "hw2" / "hw2.ipynb").read_text())
        for i, folder in enumerate(folders):
            notebook["cells"][0]["source"] = (folder / "hw2_em.py").read_text()
            path = self.courses[i % cores] / "submitted" / folder.name / "hw2" / "hw2.ipynb"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(notebook))
        return [Command([peer("nbgrader"), "autograde", "hw2"], course) for course in self.courses]

    def scores(self, folders: Sequence[Path], outputs: Sequence[str]) -> list[Scores]:
        query = """
            select student_id, base_cell.name, auto_score from grade
            join base_cell on base_cell.id = grade.cell_id
            join submitted_notebook on submitted_notebook.id = grade.notebook_id
            join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
            where auto_score is not null"""
        scores: dict[str, Scores] = {folder.name: {} for folder in folders}
        for course in self.courses:
            for student, cell, score in sqlite3.connect(course / "gradebook.db").execute(query):
                question = cell.partition("-")[0]
                share = score / len(self.numbers[question])
                scores[student][question] = scores[student].get(question, 0) + share
        return list(scores.values())


def _cell(source: str, name: str, **roles: Any) -> dict[str, Any]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = {"nbgrader": {**plain, "grade_id": name, "schema_version": 3, **roles}}
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }
