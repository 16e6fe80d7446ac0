"""Everything that a release of one assignment is made from, read and checked."""

from __future__ import annotations

import runpy
import traceback
from functools import cached_property
from pathlib import Path

from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.grading.solutions import Solutions
from tightbound.lab.experiments import Experiment, experiments_in
from tightbound.release.computed import Computer
from tightbound.release.handout import Block, read_handout
from tightbound.release.markdown import BadMarkdown, render
from tightbound.release.stub import read_stub


class Sources:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.name = assignment.name
        self.settings = assignment.settings
        self.solutions = Solutions(assignment)
        self.forms = self.solutions.forms
        self.stub = read_stub(assignment, self.forms)
        self.functions = [q for q in self.settings.questions if not self.forms.variables_of(q)]

    @cached_property
    def blocks(self) -> list[Block]:
        """Without a handout.md, the stub's docstrings are the handout."""
        path = self.assignment.materials / "handout.md"
        if path.is_file():
            return read_handout(path, self.settings, Computer(self.solutions.module))
        tasks = [Block("task", name=name) for name in self.settings.questions]
        return tasks + [Block("written", name=name) for name in self.settings.written]

    @cached_property
    def experiments(self) -> dict[str, Experiment]:
        path = self.assignment.materials / "experiments.py"
        return load_experiments(path) if path.is_file() else {}


def load_experiments(path: Path) -> dict[str, Experiment]:
    try:
        found = experiments_in(runpy.run_path(str(path)))
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 1)
        raise TightboundError(f"{path} line {line}: {type(error).__name__}: {error}") from None
    for each in found.values():
        try:
            render(each.title), render(each.description)
        except BadMarkdown as error:
            line = each.function.__code__.co_firstlineno
            raise TightboundError(
                f"{path} line {line}: {each.name}'s docstring: {error}."
            ) from None
    return found
