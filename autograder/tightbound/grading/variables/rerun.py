"""Turns the work on a variable into a function, so that it can be run again and edited."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from tightbound.core.diagnosis.operations import operations_in
from tightbound.core.findings import Line
from tightbound.core.repair.tracing import MAX_STEPS
from tightbound.core.repair.units import Slot, Unit, applied, fill, is_read, units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Session
from tightbound.core.submission.data_use import DataUse, canonical_text
from tightbound.core.submission.program import Program
from tightbound.course.outline import first_line
from tightbound.grading.given_code import own_parts

FUNCTION = "__work"
_NOTED = "__noted"
_FIRST_LINE = 2  # Of the function's body.
_MOST_ENTRIES = 1_000_000  # Copies of larger inputs would not fit into a message.
_MOST_NOTED = 200  # A loop would otherwise note a value in each round.


class Noted(NamedTuple):
    """An intermediate value that was recorded while rerunning the code behind a variable."""

    step: int  # An index of `Rerun.steps`.
    name: str
    value: Any


class Rerun:
    """Wraps the top-level statements that compute a variable in a function, to run them again."""

    def __init__(self, loaded: Loaded, question: str, name: str) -> None:
        self._loaded = loaded
        self._question = question
        self._name = name
        positions, self.inputs = loaded.places.own_work(question, name)
        self.steps = [loaded.places.main[position] for position in positions]
        self.entries = 0  # The size of the inputs, which is known once a session has started.
        self._origins: list[tuple[int, int]] = []  # Each line's step, and its line in that file.
        self._body_lines = list(self._lines()) if all(step.node for step in self.steps) else []
        self.unit = self._unit(self._body_lines)

    @property
    def own_statements(self) -> list[ast.stmt]:
        """The statements behind the variable that are not from the starter code."""
        return [statement for part in self._own_parts for statement in part.statements]

    @property
    def own_operations(self) -> list[str]:
        """The operations behind the variable that are not from the starter code."""
        return operations_in(self._own_parts)

    @property
    def _own_parts(self) -> list[Unit]:
        if not self.unit:
            return []
        # The function's heading and its `return` are not the student's, so they count as blank.
        lines = {self.unit.file: ["", *self._body_lines]}
        return own_parts([self.unit], lines, self._loaded.places.questions)

    def start(self) -> Session:
        """Return a session in which calling FUNCTION recomputes the variable from its inputs."""
        self._loaded.move_to(self._question)
        session = self._loaded.start()
        self.entries = session.define_work(FUNCTION, self.inputs)
        return session

    def line(self, line: int, hint: str) -> Line | None:
        """Map a line number of the generated function back to the line in the student's file."""
        step, own = self._origins[min(max(line - _FIRST_LINE, 0), len(self._origins) - 1)]
        return self._loaded.program.line(self.steps[step].statement.file, own, hint)

    def values_of_variables(self) -> list[Noted]:
        """Return the value of each variable after each statement that writes it."""
        assert self.unit
        body: list[ast.stmt] = []
        for statement in self._body[1:]:  # The first only counts the call's steps.
            body.append(statement)
            number = self._origins[statement.lineno - _FIRST_LINE][0]
            step = self.steps[number]
            for name in () if step.statement.is_definition else sorted(step.writes):
                note = f"{_NOTED}.append(({number}, {name!r}, {_copy_of(name)}))"
                body.append(_placed(f"try: {note}\nexcept Exception: pass", statement))
        return self._run_noting(body)

    def values_of_expressions(self) -> list[Noted]:
        """Return the value of each call, operation and index. Only for the course's own code."""
        assert self.unit
        computed = (ast.Call, ast.BinOp, ast.Subscript, ast.Compare, ast.ListComp)
        sites = (s for s in self.unit.sites if is_read(s.node) and isinstance(s.node, computed))
        note = f"{_NOTED}.append((0, '', {_copy_of('value')}))"
        noting = f"(lambda value: (len({_NOTED}) > {_MOST_NOTED} or {note}, value)[1])(a)"
        with applied([(site.slot, fill(noting, site.node)) for site in sites]):
            return self._run_noting(self._body)

    @cached_property
    def _body(self) -> list[ast.stmt]:
        assert self.unit and isinstance(self.unit.node, ast.FunctionDef)
        return self.unit.node.body[:-1]  # Without the `return`.

    def _run_noting(self, body: list[ast.stmt]) -> list[Noted]:
        """Run instrumented statements, and return the values recorded until they end or raise."""
        assert self.unit
        function = self.unit.node
        guard = _placed("try: pass\nexcept Exception: pass", function)
        guard.body = body
        whole = [_placed(f"{_NOTED} = []", function), guard, _placed(f"return {_NOTED}", function)]
        with applied([(Slot(function, "body"), whole)]):
            patch = self.unit.patch()
        session = self.start()
        if self.entries > _MOST_ENTRIES:
            return []
        session.patch([patch], 0, MAX_STEPS)
        outcome = session.call(FUNCTION, ())
        noted = outcome.value if outcome.status == "value" else []
        return (
            [Noted(*each) for each in noted if self._is_a_note(each)] if type(noted) is list else []
        )

    def _is_a_note(self, note: Any) -> bool:
        match note:
            case (int(step), str(), _):
                return 0 <= step < len(self.steps)
        return False

    def _lines(self) -> Iterator[str]:
        for number, step in enumerate(self.steps):
            assert step.node
            lines = self._loaded.program.lines[step.statement.file]
            own = list(range(first_line(step.node), (step.node.end_lineno or 0) + 1))
            text = textwrap.dedent("\n".join(lines[line - 1] for line in own))
            if not _spells(text, step):  # It shares a line, or stands in a magic or a long string.
                text = ast.unparse(step.node)
                own = [own[0]] * (text.count("\n") + 1)
            self._origins += [(number, line) for line in own]
            yield from textwrap.indent(text, " ").split("\n")

    def _unit(self, lines: list[str]) -> Unit | None:
        heading = f"def {FUNCTION}({', '.join(self.inputs)}):"
        text = "\n".join([heading, *lines, f" return {self._name}"])
        is_a_plot = bool(self._loaded.places.drawing_of(self._question, [self._name]))
        units = units_of(Program.of(FUNCTION, text), FUNCTION, displays=is_a_plot) if lines else []
        return units[0] if units else None


def _spells(text: str, step: DataUse) -> bool:
    """Return True if the text, once indented, is just this statement."""
    try:
        [block] = ast.parse("if True:\n" + textwrap.indent(text, " ")).body
    except (SyntaxError, ValueError):
        return False
    return list(map(canonical_text, getattr(block, "body", []))) == [step.canonical_text]


def _copy_of(name: str) -> str:
    return f"__import__('copy').deepcopy({name})"


def _placed(source: str, at: ast.stmt) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement
