"""The parsed form of a master notebook: the instructor's copy, with solutions and tests."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tightbound.errors import TightboundError

_MARKER = re.compile(
    r"^([ \t]*)#+[ \t]*(BEGIN|END)[ _]+(SOLUTION|HIDDEN TEST)S?( NO PROMPT)?[ \t#]*$",
    re.IGNORECASE | re.MULTILINE,
)
_GRADEBOOK_COLUMNS = {"id", "name", "score", "email", "status", "total", "late", "penalty"}


@dataclass
class MasterCell:
    """A cell of the instructor's notebook, with and without solutions. They count from 1."""

    number: int
    kind: str  # "code", "markdown" or "raw".
    solved: str
    starter: str | None  # What students get. None if they get nothing of it.
    attachments: dict[str, Any] = field(default_factory=dict)
    answers: list[str] = field(default_factory=list)  # The written questions that it answers.

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


@dataclass(eq=False)
class MasterTest:
    """One of Otter's test cases, or one of nbgrader's test cells."""

    number: int
    code: str
    public_code: str  # The part of it that students may see.
    points: float
    output: str | None = None  # For Otter: what its last line must show.
    message: str = ""  # For a student who fails it.
    is_a_cell: bool = False  # For nbgrader: it runs in the notebook, and its names stay there.


@dataclass(eq=False)
class MasterQuestion:
    """An autograded question of the instructor's notebook, with its tests."""

    name: str
    tests: list[MasterTest]


@dataclass
class WrittenQuestion:
    """A question that staff mark by hand, with its points and its model answer."""

    name: str
    points: float
    model_answer: str
    is_text: bool  # Otherwise its answer is in the code cells that name it.


class Remark(NamedTuple):
    """A warning to the instructor that part of a notebook was not imported as it was."""

    cell: int  # 0 if it concerns the whole notebook.
    reason: str
    advice: str

    def __str__(self) -> str:
        return f"{f'Cell {self.cell}: ' if self.cell else ''}{self.reason} {self.advice}".strip()


@dataclass
class Master:
    """An Otter or nbgrader master notebook: its cells and questions, in order."""

    path: Path
    tool: str
    parts: list[MasterCell | MasterQuestion | WrittenQuestion] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    student_files: list[str] = field(default_factory=list)  # Paths from the master's folder.
    grader_files: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)  # Of its autograder, as pip takes them.
    before_each_cell: str = ""  # What Otter runs to seed a cell.
    _names: set[str] = field(default_factory=set)

    @property
    def cells(self) -> list[MasterCell]:
        return [part for part in self.parts if isinstance(part, MasterCell)]

    @property
    def questions(self) -> list[MasterQuestion]:
        return [part for part in self.parts if isinstance(part, MasterQuestion)]

    def new_name(self, given: object) -> str:
        """Return a valid, unused id for a question, as close as can be to its given name."""
        name = re.sub(r"[^A-Za-z0-9]+", "_", str(given)).strip("_")
        if not name[:1].isalpha() or name in _GRADEBOOK_COLUMNS:
            name = f"q_{name}".strip("_")
        unused, count = name, 1
        while unused.lower() in self._names:
            count += 1
            unused = f"{name}_{count}"
        self._names.add(unused.lower())
        return unused

    def remark(self, cell: int, reason: str, advice: str) -> None:
        """Note for the instructor that something in a cell was not imported as it was."""
        if (remark := Remark(cell, reason, advice)) not in self.remarks:
            self.remarks.append(remark)

    def fault(self, number: int, problem: object) -> TightboundError:
        """Return the error to raise for a notebook cell that cannot be imported."""
        return TightboundError(f"{self.path} cell {number}: {problem}. Nothing was imported.")


def with_plain_markers(code: str) -> str:
    """Return code with each `# BEGIN SOLUTION` or similar comment in its standard spelling."""

    def plain(found: re.Match[str]) -> str:
        region = found[3].upper().replace("TEST", "TESTS")
        return f"{found[1]}# {found[2].upper()} {region}{(found[4] or '').upper()}"

    return _MARKER.sub(plain, code)
