"""A function's variables and the types of their values, which decide the edits to try."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tightbound.core.repair.units import Unit


class Value(NamedTuple):
    """The type and shape that an expression's value had when the code was traced."""

    kind: str  # "array", "number", "truth", "list", "text", "dict", "set", "table" or "other".
    shape: tuple[int, ...] = ()
    is_integer: bool = False


INTEGER = Value("number", (), True)
COLLECTIONS = ("list", "text", "dict", "set")


class Scope(NamedTuple):
    """A function's variables, with each one's type and shape, or None if it was never seen."""

    values: Mapping[ast.AST, Value | None]
    variables: Mapping[str, Value | None]
    functions: frozenset[str]  # The student's own, and those that the reference answers for.
    attributes: frozenset[str]  # Of `self`.
    bound: Mapping[str, ast.stmt]  # The first statement that gives each variable a value.
    read: Collection[str]
    counters: Mapping[ast.stmt, Sequence[str]]
    has_arrays: bool
    entries: Sequence[ast.expr]  # Each different `a[i]` or `a.b` that it reads.
    integers: Sequence[int]  # Each different whole number that is typed in it.

    @classmethod
    def of(
        cls,
        unit: Unit,
        values: Mapping[ast.AST, Value],
        arguments: Sequence[Value],
        functions: Collection[str],
    ) -> Scope:
        """Collect a function's variables and their types, from its traced values and arguments."""
        has_arrays = any(each.kind == "array" for each in [*values.values(), *arguments])
        if not has_arrays:  # A list's length then says nothing of what it is for.
            values = {node: _without_a_length(value) for node, value in values.items()}
            arguments = list(map(_without_a_length, arguments))
        nodes = list(ast.walk(unit.node))
        parameters = [node.arg for node in nodes if isinstance(node, ast.arg)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        stored = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        variables = dict[str, Value | None].fromkeys([*parameters, *stored])
        variables.update(zip(parameters, arguments, strict=False))
        for statement in unit.statements:
            match statement:
                case ast.Assign([ast.Name(name)], assigned) if assigned in values:
                    variables[name] = values[assigned]
        variables.update((n.id, values[n]) for n in names if n.id in variables and n in values)
        variables.pop("_", None)
        variables.pop(unit.name, None)
        own = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
        entries = (
            n for n in nodes if isinstance(n, (ast.Subscript, ast.Attribute)) and n in values
        )
        literals = (site.node.value for site in unit.sites if isinstance(site.node, ast.Constant))
        return cls(
            values=values,
            variables=variables,
            functions=frozenset(functions).union(
                n.name for n in nodes if type(n) is ast.FunctionDef
            ),
            attributes=frozenset(node.attr for node in own),
            bound=_first_bound(unit, parameters),
            read={name.id for name in names if isinstance(name.ctx, ast.Load)},
            counters=_counters_in(unit),
            has_arrays=has_arrays,
            entries=[] if has_arrays else list({ast.unparse(n): n for n in entries}.values()),
            integers=[] if has_arrays else sorted({n for n in literals if type(n) is int}),
        )

    def is_bound(self, name: str, at: ast.stmt) -> bool:
        """Return True if the variable is a parameter, or is given a value before that statement."""
        first = self.bound.get(name)
        return not first or (first.lineno, first.col_offset) < (at.lineno, at.col_offset)

    def at(self, statement: ast.stmt) -> Scope:
        """Return the scope with only the variables that can be read in that statement."""
        variables = {n: v for n, v in self.variables.items() if self.is_bound(n, statement)}
        return self._replace(variables=variables)

    def holding(self, *kinds: str) -> list[str]:
        """Return the variables that were seen to hold one of these kinds of value."""
        return [name for name, value in self.variables.items() if value and value.kind in kinds]


def _without_a_length(value: Value) -> Value:
    return Value("list") if value.kind == "list" else value


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    """Return the expressions that a statement assigns to or loops over."""
    targets = [*getattr(statement, "targets", []), getattr(statement, "target", None)]
    return [target for target in targets if target]


def _first_bound(unit: Unit, parameters: Collection[str]) -> dict[str, ast.stmt]:
    first: dict[str, ast.stmt] = {}
    for statement in unit.statements:
        for node in (node for target in targets_of(statement) for node in ast.walk(target)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                first.setdefault(node.id, statement)
    return {name: statement for name, statement in first.items() if name not in parameters}


def _counters_in(unit: Unit) -> dict[ast.stmt, list[str]]:
    """Return, for each statement, the variables that the loops around it or in it move on."""
    counters: dict[ast.stmt, list[str]] = {}
    for statement in unit.statements:
        inside = [statement]
        if isinstance(statement, (ast.For, ast.While)):
            inside = [node for node in ast.walk(statement) if isinstance(node, ast.stmt)][1:]
        targets = (name for each in _moved_by(statement) for name in getattr(each, "elts", [each]))
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        for each in inside:
            counters.setdefault(each, []).extend(names)
    return counters


def _moved_by(statement: ast.stmt) -> Iterator[ast.expr]:
    if isinstance(statement, ast.For):
        yield statement.target
    elif isinstance(statement, ast.While):
        yield from (each.target for each in statement.body if isinstance(each, ast.AugAssign))
    elif value := getattr(statement, "value", None):
        yield from (n.target for n in ast.walk(value) if isinstance(n, ast.comprehension))
