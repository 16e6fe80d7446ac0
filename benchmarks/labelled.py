"""Answers that a language model wrote as students do, having seen only the stubs.

In answers/, each begins with its model-labelled share and fault. `# FAULT` ends a faulty line.
"""

from __future__ import annotations

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path

from tightbound.core.findings import Line
from tightbound.course.files import Assignment

ANSWERS = Path(__file__).with_name("answers")
FAULT = "# FAULT"
_ENOUGH_TO_TELL = 10  # Characters, by which a line of another cell differs. A long line is cut.


@dataclass(frozen=True)
class Labelled:
    function: str
    share: float
    fault: str
    code: str

    @property
    def faulty_lines(self) -> set[int]:
        return {number for number, line in enumerate(self.code.split("\n"), 1) if FAULT in line}

    def is_faulty_at(self, line: Line) -> bool:
        """Return True if a line that a student is shown is one of this answer's faulty ones."""
        return line.line in self.faulty_lines and line.code[:_ENOUGH_TO_TELL] in self.code


def answers_to(homework: str, folder: Path = ANSWERS) -> list[Labelled]:
    text = (folder / f"{homework}.txt").read_text("utf-8")
    entries = (entry.partition("\n") for entry in re.split(r"(?m)^#### ", text)[1:])
    return [Labelled(**json.loads(label), code=code) for label, _, code in entries]


def submission(assignment: Assignment, *answers: Labelled) -> str:
    """The answers, and after them the reference for every other question."""
    tree, names = ast.parse(assignment.reference.read_text("utf-8")), {a.function for a in answers}
    tree.body = [node for node in tree.body if getattr(node, "name", "") not in names]
    # The reference's helpers get other names, so that they replace none of the answers' own.
    rest = re.sub(r"\b_(?=[a-z]\w*\()", "_reference_", ast.unparse(tree))
    return "\n".join([*(answer.code.replace(FAULT, "") for answer in answers), rest])
