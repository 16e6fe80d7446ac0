"""Turns a master notebook into an assignment's files and its settings for grading.yml."""

from __future__ import annotations

import ast
import base64
import importlib.util
import json
import mimetypes
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import yaml

from tightbound.authoring.importing.attached_files import AttachedFiles
from tightbound.authoring.importing.master import (
    Master,
    MasterCell,
    MasterQuestion,
    WrittenQuestion,
)
from tightbound.authoring.importing.plan import QuestionPlan
from tightbound.authoring.importing.statements import nodes_of, valid_nodes
from tightbound.authoring.importing.translating import Translation
from tightbound.core.loading import inert
from tightbound.core.submission import magics
from tightbound.core.submission.places import MARK
from tightbound.course.files import Assignment
from tightbound.course.mentions import imports_in
from tightbound.course.packages import ALWAYS_AVAILABLE, installed_from
from tightbound.student.notebook.history import METADATA
from tightbound.student.written.cells import MAGIC
from tightbound.student.written.sections import PLACEHOLDER

HIDDEN_TESTS = "test_imported.py"
HIDDEN_FILES = "files"
_PICTURE_ELSEWHERE = re.compile(r"""(?<=[("'])\.\./[^)"'\n]+\.(png|jpe?g|gif|svg)(?=[)"'])""")


@dataclass
class Conversion:
    """Produces an assignment's files and settings from a parsed master notebook."""

    assignment: Assignment
    master: Master
    plan: list[QuestionPlan]
    attached: AttachedFiles

    @property
    def graded(self) -> list[QuestionPlan]:
        """The questions that have at least one test which can be graded automatically."""
        return [planned for planned in self.plan if planned.hidden]

    @property
    def written(self) -> list[WrittenQuestion]:
        """The questions that staff mark by hand, with those whose tests cannot be imported."""
        planned = {each.question: each for each in self.plan}
        parts = (
            planned[part].for_staff(self.master) if isinstance(part, MasterQuestion) else part
            for part in self.master.parts
        )
        return [part for part in parts if isinstance(part, WrittenQuestion)]

    def files(self) -> dict[str, bytes]:
        """Return the content of each file of the new assignment, by its path in the course."""
        assignment = self.assignment
        texts = {
            assignment.reference: self._script(is_solved=True),
            assignment.stub: self._script(is_solved=False),
            assignment.notebook: notebook_text(list(self._notebook_cells())),
            assignment.hidden / HIDDEN_TESTS: self._tests(is_public=False),
            assignment.public: self._tests(is_public=True),
        }
        if self.written:
            texts[assignment.rubrics] = self._rubrics()
        files = {path: text.encode() for path, text in texts.items()}
        for name, path in self.attached.provided.items():
            files[assignment.provided / name] = path.read_bytes()
        for name, path in self.attached.hidden.items():
            files[assignment.hidden / HIDDEN_FILES / name] = path.read_bytes()
        root = assignment.course.root
        return {path.relative_to(root).as_posix(): data for path, data in files.items()}

    def settings(self) -> dict[str, Any]:
        """Return the new assignment's block of grading.yml."""
        headings = (re.search(r"(?m)^# +(.+)", c.starter or "") for c in self._cells("markdown"))
        title = next((found[1].strip(" *#") for found in headings if found), self.assignment.name)
        block: dict[str, Any] = {"title": title, "refused_imports": []}
        # Both tools bring pandas, or run where the instructor has it.
        used = filter(_is_installed, self.packages())
        if packages := sorted({*used, *installed_from(["pandas", *self.master.requirements])}):
            block["packages"] = packages
        if self.master.before_each_cell:
            block["before_each_cell"] = self.master.before_each_cell
        block["questions"] = {
            each.name: {"points": _number(each.points), "answers": each.answers}
            for each in self.graded
        }
        if self.written:
            block["written"] = {each.name: _number(each.points) for each in self.written}
        return block

    def packages(self) -> dict[str, int]:
        """Return the extra packages that the notebook imports, each with a cell that does so."""
        code = [(cell.number, cell.solved) for cell in self._cells("code")]
        code += [(test.number, test.code) for each in self.plan for test in each.question.tests]
        files = self.attached.provided | self.attached.hidden
        code += [(0, p.read_text("utf-8", "replace")) for p in files.values() if p.suffix == ".py"]
        usual = ALWAYS_AVAILABLE | {
            p.removesuffix(".py") for name in files for p in name.split("/")
        }
        found: dict[str, int] = {}
        for number, text in code:
            for node in valid_nodes(text):
                found = dict.fromkeys(imports_in(node).keys() - usual, number) | found
        return dict(sorted(found.items()))

    def missing_packages(self) -> dict[str, int]:
        return {name: cell for name, cell in self.packages().items() if not _is_installed(name)}

    def _cells(self, kind: str) -> list[MasterCell]:
        return [cell for cell in self.master.cells if cell.kind == kind]

    def _script(self, is_solved: bool) -> str:
        """Return the notebook's solved or starter code as one Python script."""
        graded = {each.question for each in self.graded}
        pieces, missing = [], {*self.missing_packages(), "__future__"}
        for part in self.master.parts:
            if isinstance(part, MasterQuestion) and part in graded:
                pieces.append(f"# %%\n{MARK}{part.name}")  # A cell, as a student's check is.
            elif isinstance(part, MasterCell) and part.is_code and part.solved.strip():
                code = _as_python(part.solved, missing) if is_solved else _no_magics(part.starter)
                pieces.append(f"# %% Cell {part.number}\n{code.strip(chr(10))}")
        return "\n\n".join(pieces or ['"""The notebook has no code."""']) + "\n"

    def _notebook_cells(self) -> Iterator[dict[str, Any]]:
        graded = {each.question for each in self.graded}
        for_staff = {w.name: p.answer_cells for p in self.plan if (w := p.for_staff(self.master))}
        for part in self.master.parts:
            if isinstance(part, MasterQuestion) and part in graded:
                yield new_cell("code", f'grader.check("{part.name}")')
            elif isinstance(part, WrittenQuestion) and part.is_text:
                yield new_cell("code", f"%%{MAGIC} {part.name}\n{PLACEHOLDER}")
            elif isinstance(part, MasterCell) and part.starter is not None:
                text = part.starter if part.is_code else self._with_pictures(part.starter)
                cell = new_cell(part.kind, text)
                by_hand = [name for name, cells in for_staff.items() if part.number in cells]
                if part.answers or by_hand:
                    cell["metadata"]["written"] = [*part.answers, *by_hand]
                # One that only a solution shows would give it away.
                if shown := {n: a for n, a in part.attachments.items() if _is_shown(n, text)}:
                    cell["attachments"] = shown
                yield cell

    def _with_pictures(self, markdown: str) -> str:
        """Return Markdown with the pictures from outside its folder embedded as data URLs."""

        def embedded(found: re.Match[str]) -> str:
            if not (path := self.master.path.parent / found[0]).is_file():
                return found[0]
            data = base64.b64encode(path.read_bytes()).decode()
            return f"data:{mimetypes.guess_type(path)[0]};base64,{data}"

        return _PICTURE_ELSEWHERE.sub(embedded, markdown)

    def _tests(self, is_public: bool) -> str:
        tests = [t for p in self.graded for t in (p.public if is_public else p.hidden).values()]
        parts = [
            f'"""The {"public " * is_public}tests of {self.assignment.name}\'s master notebook."""',
            _FINDING_HIDDEN_FILES if self.attached.hidden and not is_public else "",
            "\n".join(self._star_imports(tests, is_public)),
            *(test.source for test in tests),
        ]
        return "\n\n\n".join(filter(None, parts)) + "\n"

    def _star_imports(self, tests: list[Translation], is_public: bool) -> Iterator[str]:
        files = [*self.attached.provided, *([] if is_public else self.attached.hidden)]
        own = {name.partition("/")[0].removesuffix(".py") for name in files}
        for module in dict.fromkeys(module for test in tests for module in test.star_imports):
            package = module.partition(".")[0]
            is_a_display = package in inert.PACKAGES and package != "tightbound"
            if package in own or not is_a_display and _is_installed(package):
                yield f"from {module} import *"

    def _rubrics(self) -> str:
        questions = {
            each.name: {
                "answer": each.model_answer.strip() or "The master has no model answer.",
                "rubric": [{"points": _number(each.points), "for": "A full answer."}],
            }
            for each in self.written
        }
        document = {"version": 1, "questions": questions}
        return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


_FINDING_HIDDEN_FILES = f"""import sys as _sys
from pathlib import Path as _Path

HIDDEN_FILES = _Path(__file__).with_name("{HIDDEN_FILES}")
_sys.path.append(str(HIDDEN_FILES))"""


class _Dumper(yaml.SafeDumper):
    """A YAML dumper that writes a string of several lines as a literal block."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def notebook_text(cells: list[dict[str, Any]]) -> str:
    document = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def new_cell(kind: str, text: str) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True), **unrun}


def _is_shown(attachment: str, markdown: str) -> bool:
    return f"attachment:{attachment}" in unquote(markdown)


def _as_python(cell: str, missing: set[str]) -> str:
    """Return a notebook cell as plain Python, less the statements that import `missing`."""
    nodes = nodes_of(cell)
    kept = [node for node in nodes if node and missing.isdisjoint(imports_in(node))]
    if len(kept) == len(nodes) and _is_python(cell):
        return cell
    return "\n".join(map(ast.unparse, kept))


def _no_magics(cell: str | None) -> str:
    code = textwrap.dedent(magics.read_cell(cell or "").code)
    lines = code.split("\n")
    return code if _is_python(code) else "\n".join(map(magics.as_python, lines))


def _is_python(code: str) -> bool:
    try:
        return bool(ast.parse(code))
    except (SyntaxError, ValueError):
        return False


def _is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def _number(points: float) -> float:
    points = round(points, 2)
    return int(points) if points == int(points) else points
