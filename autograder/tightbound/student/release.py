"""A release on a student's machine: its assignment, its recording and its public checks."""

from __future__ import annotations

import contextlib
import importlib
import json
from functools import cached_property
from pathlib import Path

from tightbound.core.checking.check import Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.core.checking.forms import Forms
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loading import Loaded
from tightbound.core.submission.program import Program
from tightbound.student.recording import Recording

# Inside a folder named tightbound, which grading ignores if a student uploads everything.
ASSIGNMENT = "tightbound/assignment"
FOLDER = Path(__file__).resolve().parents[2]


class _Runner(LocalRunner):
    def prepare(self, program: Program) -> None:
        super().prepare(program)
        # A laptop's first import of SciPy can outlast a question's whole time limit.
        for name in {name for statement in program.everything for name in statement.imports}:
            if name.startswith("scipy."):
                with contextlib.suppress(ImportError):
                    importlib.import_module(name)


class Release:
    def __init__(self, folder: Path = FOLDER) -> None:
        self.folder = folder
        facts = json.loads((folder / ASSIGNMENT / "facts.json").read_text("utf-8"))
        self.homework: str = facts["homework"]
        self.questions: list[str] = facts["questions"]
        self.written: list[str] = facts["written"]
        self.refused: list[str] = facts["refused"]
        self.seconds: float = facts["seconds"]
        self.forms = Forms(folder / ASSIGNMENT / "forms.py")
        self.functions = [name for name in self.questions if not self.forms.variables_of(name)]
        self.names = [*self.functions, *self.forms.variables]
        self.recording = Recording((folder / ASSIGNMENT / "recording.bin").read_bytes())
        self.checker = Checker(self.recording, self.forms)

    @cached_property
    def checks(self) -> dict[str, list[Check]]:
        """For use outside pytest."""
        return collect(self.folder / "test_public.py", self.checker)

    def load(self, program: Program, capture: bool = True) -> Loaded:
        return Loaded(program, _Runner(self.refused, self.seconds, capture=capture), self.names)
