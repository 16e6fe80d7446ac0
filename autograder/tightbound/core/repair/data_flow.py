"""Which statements a value is made from, judged by the names that they read and write."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from tightbound.core.repair.units import Unit, called_name, unwrapped

Place = tuple[Unit, Any]  # An expression or a statement, in its definition.


class DataFlow:
    """`ran` holds each expression that was worked out, with its definition and its statement."""

    def __init__(self, ran: Iterable[tuple[Unit, ast.AST, ast.stmt]]) -> None:
        self._units: dict[str, Unit] = {}
        self._writers: dict[tuple[Unit, str], dict[ast.stmt, None]] = {}
        self.calls: dict[str, list[Place]] = {}
        self._statements: dict[ast.AST, ast.stmt] = {}
        for unit, node, statement in ran:
            self._statements[node] = statement
            self._units[unit.name] = unit
            self.calls.setdefault(called_name(node), []).append((unit, node))
            for name in _written_by(statement):
                self._writers.setdefault((unit, name), {})[statement] = None
        branches = (s for unit in self._units.values() for s in unit.statements())
        self._conditions: dict[ast.AST, ast.expr] = {
            inner: branch.test
            for branch in branches
            if isinstance(branch, ast.If)
            for inner in [*branch.body, *branch.orelse]
        }

    def leading_to(self, roots: Iterable[Place], with_conditions: bool = False) -> set[ast.AST]:
        """The roots' own nodes, and all that those are made from."""
        found: set[ast.AST] = set()
        pending = list(roots)
        while pending:
            unit, root = pending.pop()
            for node in ast.walk(root):
                if node not in found and isinstance(node, (ast.expr, ast.stmt)):
                    found.add(node)
                    pending += [(unit, each) for each in self._written_before(unit, node)]
                    if with_conditions and node in self._conditions:
                        pending.append((unit, self._conditions[node]))
                    if helper := self._units.get(getattr(node, "id", "")):
                        pending.append((helper, helper.node))
        return found

    def origins(self, unit: Unit, root: ast.AST, hops: int = 3) -> list[Place]:
        """Where each variable in `root` last got its value: in the caller, for a parameter."""
        found: list[Place] = []
        for node in ast.walk(root):
            if earlier := self._written_before(unit, node):
                found.append((unit, max(earlier, key=lambda statement: statement.lineno)))
            elif hops and isinstance(node, ast.Name):
                for caller, argument in self._passed_as(unit, node.id):
                    found += self.origins(caller, argument, hops - 1)
        return sorted(found, key=lambda place: -place[1].lineno)

    def uses(self, unit: Unit, node: ast.AST) -> list[Place]:
        """The later statements that read what the statement around `node` works out."""
        if not (statement := self._statements.get(node)):
            return []
        names = set(_written_by(statement))
        later = (each for each in unit.statements() if each.lineno > statement.lineno)
        return [
            (unit, each)
            for each in later
            if any(getattr(n, "id", "") in names for n in ast.walk(_read_by(each)))
        ]

    def callees(self, unit: Unit, root: ast.expr) -> list[Place]:
        """The last statement of each other definition that an expression calls."""
        called = (self._units.get(called_name(node), unit) for node in ast.walk(root))
        return [(each, [*each.statements()][-1]) for each in called if each is not unit]

    def _written_before(self, unit: Unit, node: Any) -> list[ast.stmt]:
        writers = self._writers.get((unit, getattr(node, "id", "")), {})
        return [statement for statement in writers if statement.lineno < node.lineno]

    def _passed_as(self, unit: Unit, parameter: str) -> Iterator[Place]:
        parameters = unit.node.args.args if isinstance(unit.node, ast.FunctionDef) else []
        names = [each.arg for each in parameters]
        for caller, call in self.calls.get(unit.name, []):
            passed = dict(zip(names, call.args, strict=False))
            if parameter in passed:
                yield caller, passed[parameter]


def first_bound(unit: Unit) -> dict[str, ast.stmt]:
    """The first assignment or loop that gives a value to each variable but the parameters."""
    first: dict[str, ast.stmt] = {}
    for statement in unit.statements():
        for node in (node for target in _targets(statement) for node in ast.walk(target)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                first.setdefault(node.id, statement)
    given = {node.arg for node in ast.walk(unit.node) if isinstance(node, ast.arg)}
    return {name: statement for name, statement in first.items() if name not in given}


def counters_in(unit: Unit) -> dict[ast.stmt, list[str]]:
    """For each statement, the variables that the loops around it or in it move on."""
    counters: dict[ast.stmt, list[str]] = {}
    for statement in unit.statements():
        inside = [statement]
        if isinstance(statement, (ast.For, ast.While)):
            inside = [node for node in ast.walk(statement) if isinstance(node, ast.stmt)][1:]
        if isinstance(statement, ast.For):
            targets = [statement.target]
        elif isinstance(statement, ast.While):
            targets = [each.target for each in statement.body if isinstance(each, ast.AugAssign)]
        else:
            within = ast.walk(getattr(statement, "value", None) or ast.Pass())
            targets = [node.target for node in within if isinstance(node, ast.comprehension)]
        names = [n.id for t in targets for n in getattr(t, "elts", [t]) if isinstance(n, ast.Name)]
        for each in inside:
            counters.setdefault(each, []).extend(names)
    return counters


def written(node: Any) -> ast.AST:
    """The name that a statement writes into. Of an expression, itself."""
    targets = _targets(node)
    return _without_indices(targets[0]) if targets else node


def _without_indices(target: ast.AST) -> ast.AST:
    while isinstance(target, ast.Subscript):
        target = unwrapped(target.value)
    return target


def _read_by(statement: ast.stmt) -> ast.AST:
    parts = (getattr(statement, field, None) for field in ("value", "test", "iter"))
    return next(filter(None, parts), ast.Pass())


def _targets(statement: ast.stmt) -> list[Any]:
    targets = [*getattr(statement, "targets", []), getattr(statement, "target", None)]
    return [target for target in targets if target]


def _written_by(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "insert"))):
            yield name
    for target in [] if isinstance(statement, ast.For) else _targets(statement):
        for each in map(_without_indices, getattr(target, "elts", [target])):
            if isinstance(each, ast.Name):
                yield each.id
