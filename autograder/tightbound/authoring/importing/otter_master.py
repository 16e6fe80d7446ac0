"""Reads an Otter Assign master notebook, with Otter's own code for cells, solutions and points."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from otter.assign import blocks, solutions
from otter.assign.assignment import Assignment
from otter.assign.blocks import BlockType
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import has_tag, is_ignore_cell
from otter.test_files.abstract_test import TestCase, TestFile

from tightbound.authoring.importing.master import (
    Master,
    MasterCell,
    MasterQuestion,
    MasterTest,
    WrittenQuestion,
    with_plain_markers,
)
from tightbound.authoring.importing.otter_early_format import in_blocks
from tightbound.errors import TightboundError
from tightbound.text import decode

# The kit's own cells take the place of these lines.
_OTTERS_OWN = re.compile(
    r"^(import otter\b|from otter\b|grader\s*=.*Notebook\(.*\)|grader\.\w+\(.*\)"
    r"|[%!]pip .*otter|# Initialize Otter).*\n?",
    re.MULTILINE,
)
_SOLUTION_LINE = re.compile(r"(?m)#+[ \t]*SOLUTION( NO PROMPT)?[ \t]*$")
_NOT_APPLIED = {
    "points_possible": "Scale the points in grading.yml, or in your gradebook.",
    "points_threshold": "Apply the threshold in your gradebook.",
    "plugins": "For late penalties, see docs/grading-yml.md.",
}


@dataclass
class _OpenQuestion:
    number: int
    config: dict[str, Any]
    cells: list[MasterCell] = field(default_factory=list)  # Of its solution and prompt blocks.
    tests: list[tuple[int, Any]] = field(default_factory=list)


def read_otter(path: Path, notebook: Any) -> Master:
    """Parse an Otter Assign master notebook into its cells, questions and tests."""
    reader = _Reader(Master(path, "Otter"))
    for number, whole in in_blocks(notebook.cells):
        with _blaming(reader.master, number):
            for cell in blocks.extract_all_fenced_otter_cells([whole]):
                reader.read(number, cell)
    if reader.questions:
        raise reader.master.fault(reader.questions[-1].number, "this question has no end")
    with _blaming(reader.master, reader.config_cell):
        reader.apply_settings()
    return reader.master


@contextlib.contextmanager
def _blaming(master: Master, number: int) -> Iterator[None]:
    """Report an exception in the block as a fault of the master's cell with this number."""
    try:
        yield
    except TightboundError:
        raise
    except Exception as error:  # Otter reports a bad cell by assertions, among others.
        problem = str(error).partition(" in [")[0].strip()
        raise master.fault(number, problem or type(error).__name__) from None


class _Reader:
    """Builds a `Master` from an Otter notebook, one cell at a time."""

    def __init__(self, master: Master) -> None:
        self.master = master
        self.questions: list[_OpenQuestion] = []
        self._blocks: list[BlockType] = []
        self._config: dict[str, Any] = {}
        self.config_cell = 0

    def read(self, number: int, cell: Any) -> None:
        if not cell.source.strip() and BlockType.TESTS in self._blocks or is_ignore_cell(cell):
            return
        if blocks.is_assignment_config_cell(cell):
            self.config_cell = number
            self._configure(blocks.get_cell_config(cell))
            return
        for block in BlockType:
            if blocks.is_block_boundary_cell(cell, block):
                self._begin(number, cell, block)
                return
            if blocks.is_block_boundary_cell(cell, block, end=True):
                self._end(block)
                return
        if self._blocks[-1:] != [BlockType.TESTS]:
            self._add_cell(number, cell)
        elif cell.cell_type == "code":
            self.questions[-1].tests.append((number, cell))

    def apply_settings(self) -> None:
        """Take the lists of files and the random seed from the notebook's assignment config."""
        config, master = self._config, self.master
        generate = config["generate"] if isinstance(config.get("generate"), dict) else {}
        master.student_files = [*_listed(config, "files"), *_listed(config, "student_files")]
        master.grader_files = _listed(config, "autograder_files")
        master.requirements = list(self._requirements())
        for key, advice in _NOT_APPLIED.items():
            if generate.get(key) or config.get(key):
                self.master.remark(
                    self.config_cell, f"Otter's setting {key} does not come over.", advice
                )
        seed = config["seed"] if isinstance(config.get("seed"), dict) else generate
        value = seed.get("autograder_value", seed.get("seed", config.get("seed")))
        variable = seed.get("variable") or seed.get("seed_variable")
        if isinstance(value, int) and variable:
            master.before_each_cell = f"{variable} = {value}"
            self._give_students_their_seed(variable, seed.get("student_value"))
        elif isinstance(value, int):
            modules = ("__import__('numpy').random", "__import__('random')")
            master.before_each_cell = "; ".join(f"{module}.seed({value})" for module in modules)

    def _requirements(self) -> Iterator[str]:
        """Yield the packages that Otter's autograder gets from `requirements` and `environment`."""
        listed, environment = (self._config.get(key) for key in ("requirements", "environment"))
        yield from map(str, listed) if isinstance(listed, list) else self._text(listed).splitlines()
        for each in (yaml.safe_load(self._text(environment)) or {}).get("dependencies", []):
            yield from each.get("pip", []) if isinstance(each, dict) else [each]

    def _text(self, name: object) -> str:
        """Return the text of a file that the settings name, or else "" with a remark."""
        if name and (path := self.master.path.parent / str(name)).is_file():
            return decode(path.read_bytes())
        if name:
            advice = "Put it there, and import again."
            self.master.remark(self.config_cell, f"The file {path} is missing.", advice)
        return ""

    def _give_students_their_seed(self, variable: str, seed: int | None) -> None:
        assigned = re.compile(rf"(?m)^(\s*{re.escape(variable)}\s*=(?!=)).*")
        for cell in self.master.cells if seed is not None else []:
            if cell.is_code:
                cell.solved = assigned.sub(rf"\1 {seed}", cell.solved)
                cell.starter = assigned.sub(rf"\1 {seed}", cell.starter or "")

    def _configure(self, config: dict[str, Any]) -> None:
        self._config |= yaml.safe_load(self._text(config.get("config_file"))) or {}
        self._config |= config

    def _begin(self, number: int, cell: Any, block: BlockType) -> None:
        if block is BlockType.QUESTION:
            config = blocks.get_cell_config(cell)
            if not isinstance(config, dict) or "name" not in config:
                raise ValueError("this question has no name")
            self.questions.append(_OpenQuestion(number, config))
        elif not self.questions:
            raise ValueError(f"a {block.value} block begins outside any question")
        self._blocks.append(block)

    def _end(self, block: BlockType) -> None:
        if self._blocks[-1:] != [block]:
            still_open = f"the {self._blocks[-1].value} block" if self._blocks else "nothing"
            raise ValueError(f"a {block.value} block ends here, but {still_open} is open")
        if self._blocks.pop() is BlockType.QUESTION:
            self._add_question(self.questions.pop())

    def _add_cell(self, number: int, source: Any) -> None:
        text = with_plain_markers(source.source)
        solved = "\n".join(solutions.remove_ignored_lines(text.split("\n")))
        cell = MasterCell(number, source.cell_type, solved, solved, source.get("attachments") or {})
        block = self._blocks[-1] if self._blocks else None
        if cell.is_code:
            cell.solved = _OTTERS_OWN.sub("", _SOLUTION_LINE.sub(r"# SOLUTION\1", solved))
            # Otter takes these lines out for students, and seeds every cell in their place.
            cell.solved = re.sub(r"(?m)^\S.*# SEED[ \t]*$\n?", "", cell.solved)
            if solved.strip() and not cell.solved.strip():
                return
            lines = cell.solved.split("\n")
            cell.starter = "\n".join(solutions.replace_solutions(lines, "python"))
        elif block is BlockType.SOLUTION and not has_tag(source, solutions.OTTER_INCLUDE_TAG):
            cell.starter = None
        if block in (BlockType.SOLUTION, BlockType.PROMPT):
            self.questions[-1].cells.append(cell)
        self.master.parts.append(cell)

    def _add_question(self, question: _OpenQuestion) -> None:
        config, number = question.config, question.number
        is_manual = config.get("manual")
        if not (is_manual or question.tests or question.cells):
            return  # It only holds other questions, or text.
        name = self.master.new_name(config["name"])
        if question.tests and not is_manual:
            self.master.parts.append(MasterQuestion(name, self._tests(question)))
            if config.get("all_or_nothing"):
                advice = "To give none, set the shares under `credit` in grading.yml to 0."
                reason = f"{name} is all_or_nothing, but a near miss earns credit."
                self.master.remark(number, reason, advice)
            return
        points = config.get("points") or 0
        points = sum(points) if isinstance(points, list) else float(points)
        if question.tests:
            advice = "To run them, move them into a question that is not manual."
            self.master.remark(number, f"{name} is manual, so its tests are left out.", advice)
        elif not is_manual:
            advice = "Add tests to have it autograded."
            self.master.remark(number, f"{name} has no tests, so staff mark it.", advice)
        if "points" not in config:
            advice = "Add `points:` to it in the master."
            self.master.remark(number, f"{name} states no points, so it is worth 0.", advice)
        self._add_written(name, points, question.cells)

    def _add_written(self, name: str, points: float, cells: list[MasterCell]) -> None:
        for cell in cells:
            cell.answers.append(name)
        prose = [cell.solved for cell in cells if cell.starter is None]
        code = [f"```python\n{cell.solved}\n```" for cell in cells if cell.is_code]
        is_text = bool(prose) or not code
        self.master.parts.append(WrittenQuestion(name, points, "\n\n".join(code + prose), is_text))

    def _tests(self, question: _OpenQuestion) -> list[MasterTest]:
        manager = AssignmentTestsManager(Assignment())
        tests, cases = [], []
        for number, cell in question.tests:
            lines = cell.source.strip("\n").split("\n")
            config, last = manager._parse_test_config(lines)
            code = "\n".join(lines[0 if last is None else last + 1 :])
            is_hidden = config.get("hidden", re.match(r"(?i)\s*#.*\bhidden\b", lines[0]))
            output: str | None = _stored_output(cell)
            if call := self._as_a_call(code):
                code, output = call, None
            message = str(config.get("failure_message") or "")
            tests.append(MasterTest(number, code, "" if is_hidden else code, 0, output, message))
            cases.append(TestCase("", code, bool(is_hidden), config.get("points"), None, None))
        points = question.config.get("points")
        if isinstance(points, dict):
            points = points.get("each", 1) * len(cases)
        for test, case in zip(tests, TestFile.resolve_test_file_points(points, cases), strict=True):
            test.points = case.points
        return tests

    def _as_a_call(self, code: str) -> str:
        """Return an Otter test function's source with a call of it added, or "" for a doctest."""
        settings = self._config.get("tests")
        if not isinstance(settings, dict) or settings.get("ok_format", True):
            return ""
        function = ast.parse(code).body[0]
        if not isinstance(function, ast.FunctionDef):
            return ""
        names = ("globals()" if each.arg == "env" else each.arg for each in function.args.args)
        return f"{ast.unparse(function)}\n{function.name}({', '.join(names)})"


def _stored_output(cell: Any) -> str:
    """Return the text output that is saved with a notebook cell, without stderr."""
    outputs = (each for each in cell.get("outputs") or [] if each.get("name") != "stderr")
    return "".join(
        each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs
    )


def _listed(config: dict[str, Any], key: str) -> list[str]:
    value = config.get(key) or []
    return list(map(str, value if isinstance(value, list) else [value]))
