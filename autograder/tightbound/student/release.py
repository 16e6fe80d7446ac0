"""A release on a student's machine: its assignment, its recording and its public checks."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tightbound.core.checking.check import Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.public import choose_program
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Rules
from tightbound.core.submission.places import PlacedQuestions
from tightbound.core.submission.program import Program
from tightbound.core.submission.provided import Provided
from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.student.child_process import ChildRunner
from tightbound.student.recording import Recording

# Inside a folder named tightbound, which grading ignores if a student uploads everything.
ASSIGNMENT = "tightbound/assignment"
OTTER_TESTS = f"{ASSIGNMENT}/otter"
FOLDER = Path(__file__).resolve().parents[2]


class StudentWork(NamedTuple):
    """A student's code that will be graded, and all the files that it was chosen from."""

    program: Program
    upload: Upload


class Release:
    """A student's copy of an assignment: its settings, public checks and recorded outputs."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self.folder = folder
        facts = json.loads((folder / ASSIGNMENT / "facts.json").read_text("utf-8"))
        self.homework: str = facts["homework"]
        self.questions: list[str] = facts["questions"]
        self.written: dict[str, str] = facts["written"]  # The title of each written question.
        self.due: str = facts["due"]
        self.rules = Rules(facts["seconds"], facts["refused"], facts["packages"])
        self.runner = ChildRunner(self.rules)
        self.forms = Forms(folder / ASSIGNMENT / "forms.py")
        self.forms.unasked = facts["unasked"]
        self.placed = PlacedQuestions(**facts["placed"])
        unplaced = (name for name in self.questions if name not in self.placed.answers)
        self.functions = [name for name in unplaced if not self.forms.variables_of(name)]
        self.answers = list(dict.fromkeys(n for q in self.questions for n in self.answers_of(q)))
        self.recording = Recording(
            (folder / ASSIGNMENT / "recording.bin").read_bytes(),
            tuple(facts["tolerance"]),
            Provided(folder, facts["provided"]),
            self.placed,
        )
        self.checker = Checker(self.recording, self.forms)

    def answers_of(self, question: str) -> Sequence[str]:
        """Return the top-level names that answer a question."""
        return self.placed.answers.get(question) or self.forms.variables_of(question) or [question]

    @cached_property
    def checks(self) -> dict[str, list[Check]]:
        """Each question's public checks, collected for use outside pytest."""
        return collect(self.folder / "test_public.py", self.checker)

    @cached_property
    def given_lines(self) -> set[str]:
        """The lines of written.md as it was released."""
        lines = (self.folder / ASSIGNMENT / "skeleton.blank").read_text("utf-8").splitlines()
        return set(map(str.strip, lines)) - {""}

    def find_work(self, wish: Path | None = None) -> StudentWork:
        """Return the student's code from the file `wish`, or the one that grading would pick."""
        if wish and not wish.is_file():
            raise Unreadable(f"{wish} cannot be read: there is no such file.")
        folder = self.folder
        if wish and not (wish := wish.resolve()).is_relative_to(folder):
            folder = wish.parent
        name = wish.relative_to(folder).as_posix() if wish else ""
        return self.work_in(folder, name)

    def work_in(self, submission: Path, name: str = "") -> StudentWork:
        """Return the student's code from a folder or zip: the file `name`, or grading's pick."""
        upload, runner = Upload.read(submission), self.runner
        program = choose_program(
            upload, self.homework, self.functions, self.checker, lambda: self.checks, runner, name
        )
        return StudentWork(program, upload)

    def load(self, program: Program, here: bool = False) -> Loaded:
        """Load the student's code in a subprocess, or if `here` in this one, for a debugger."""
        runner = LocalRunner(self.rules, capture=False) if here else self.runner
        variables = list(self.forms.variables)
        return Loaded(program, runner, self.functions, variables, placed=self.placed)
