"""A cell's top-level statements, with the global names that each reads and writes."""

from __future__ import annotations

import ast
import dis
import functools
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from tightbound.core.submission import magics
from tightbound.core.submission.parsing import Broken, parse
from tightbound.core.submission.statements import DEFINITIONS, Statement, read_statements
from tightbound.student.notebook.history import Run

_ALWAYS_BIND = (*DEFINITIONS, ast.ImportFrom, ast.Assign, ast.Delete)
_LOADS = ("LOAD_NAME", "LOAD_GLOBAL")


@dataclass(frozen=True)
class Step:
    """A statement, or several that share a line."""

    lines: range  # Indexes into the cell's lines.
    statements: tuple[Statement, ...]
    binds: frozenset[str]
    replaces: frozenset[str]  # Those that it binds whatever happens, and not just in a branch.
    reads_now: frozenset[str]
    reads_later: frozenset[str]  # In the functions that it defines, whenever they are called.
    alters: frozenset[str]  # As in `name[0] = 1`, `name.size = 1` and `global name`.
    is_definition: bool  # It only defines a function or a class.
    is_alias: bool  # As in `new = old`, which calls nothing.
    is_plain_assignment: bool  # It calls nothing but NumPy or math.

    @property
    def reads(self) -> frozenset[str]:
        return self.reads_now | self.reads_later

    @property
    def binds_unknown_names(self) -> bool:
        return "*" in self.binds or magics.RUN in self.reads


def code_of(run: Run) -> str:
    """The Python that the cell ran in the kernel's namespace."""
    cell = magics.read_cell(run.text.replace("\r\n", "\n"))
    return "" if cell.writes else textwrap.dedent(cell.code)


def finished_steps(run: Run) -> list[Step]:
    code = code_of(run)
    if run.stopped_at is None:
        return _steps(code)
    blank_lines = re.split(r"\S", code, maxsplit=1)[0].count("\n")
    return [step for step in _steps(code) if step.lines.stop < blank_lines + run.stopped_at]


@functools.cache
def _steps(code: str) -> list[Step]:
    lines = code.split("\n")
    groups: list[tuple[range, list[ast.stmt]]] = []
    for node in parse(lines):
        if isinstance(node, Broken):
            continue
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1
        nodes = [node]
        if groups and first < groups[-1][0].stop:
            span, before = groups.pop()
            first, nodes = span.start, [*before, node]
        groups.append((range(first, node.end_lineno or node.lineno), nodes))
    return [_step(span, nodes, lines[span.start : span.stop]) for span, nodes in groups]


def _step(span: range, nodes: list[ast.stmt], lines: list[str]) -> Step:
    statements = tuple(read_statements("cell", lines))
    codes = [statement.code for statement in statements if statement.code]
    outer = [each for code in codes for each in dis.get_instructions(code)]
    every = [each for code in codes for each in _instructions(code)]
    binds = _named_by(outer, "DELETE_NAME").union(*(each.binds for each in statements))
    assigned = [node.value if isinstance(node, ast.Assign) else node for node in nodes]
    is_definition = all(isinstance(each, (*DEFINITIONS, ast.Lambda)) for each in assigned)
    at_once = [each for code in codes for each in _instructions(code, functions=False)]
    assigns = all(isinstance(node, (ast.Assign, ast.AnnAssign)) for node in nodes)
    return Step(
        span,
        statements,
        binds,
        replaces=binds if all(map(_replaces, nodes)) else frozenset(),
        reads_now=_named_by(at_once if is_definition else every, *_LOADS),
        reads_later=_named_by(every, "LOAD_GLOBAL"),
        alters=_named_by(every, "STORE_GLOBAL").union(*map(_stored_into, nodes))
        & _named_by(every, "STORE_GLOBAL", *_LOADS),
        is_definition=is_definition,
        is_alias=all(isinstance(each, ast.Name) for each in assigned),
        is_plain_assignment=assigns and all(each.is_light for each in statements),
    )


def _replaces(node: ast.stmt) -> bool:
    if isinstance(node, ast.Import):  # `import tools.a` still matters after `import tools.b`.
        return all(alias.asname or "." not in alias.name for alias in node.names)
    return isinstance(node, _ALWAYS_BIND)


def _named_by(instructions: list[dis.Instruction], *operations: str) -> frozenset[str]:
    return frozenset(each.argval for each in instructions if each.opname in operations)


def _instructions(code: CodeType, functions: bool = True) -> Iterator[dis.Instruction]:
    """With those of its classes and comprehensions, and perhaps of its functions."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and (functions or not _is_function(inner)):
            yield from _instructions(inner, functions)


def _is_function(code: CodeType) -> bool:
    is_named = code.co_name.isidentifier() or code.co_name == "<lambda>"
    return is_named and bool(code.co_flags & inspect.CO_NEWLOCALS)


def _stored_into(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            while isinstance(node, (ast.Attribute, ast.Subscript)):
                node = node.value
            if isinstance(node, ast.Name):
                yield node.id
