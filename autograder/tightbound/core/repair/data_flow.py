"""Which statements a value is made from, judged by the names that they read and write."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from tightbound.core.repair.scope import targets_of
from tightbound.core.repair.units import Unit, unwrapped
from tightbound.core.submission.syntax import called_name

_SIZES = "len shape zeros_like ones_like empty_like".split()
Place = tuple[Unit, Any]  # An expression or a statement, in its definition.


class DataFlow:
    """Finds the statements that a value depends on, among those that ran."""

    def __init__(self, ran: Iterable[tuple[Unit, ast.stmt]]) -> None:
        self._units: dict[str, Unit] = {}
        self._writers: dict[tuple[Unit, str], list[ast.stmt]] = {}
        for unit, statement in dict.fromkeys(ran):
            self._units[unit.name] = unit
            for name in written_by(statement):
                self._writers.setdefault((unit, name), []).append(statement)

    def leading_to(self, roots: Iterable[Place]) -> set[ast.AST]:
        """Return these syntax nodes and all the code that their values depend on."""
        found: set[ast.AST] = set()
        pending = list(roots)
        while pending:
            unit, node = pending.pop()
            if node not in found:
                found.add(node)
                pending += [(unit, child) for child in ast.iter_child_nodes(node)]
                if isinstance(node, ast.Name):
                    pending += [(unit, each) for each in self.written_before(unit, node)]
                    if helper := self._units.get(node.id):
                        pending.append((helper, helper.node))
        return found

    def written_before(self, unit: Unit, name: ast.Name) -> list[ast.stmt]:
        """Return the statements above this use of a variable that write to it, in order."""
        writers = self._writers.get((unit, name.id), [])
        return [statement for statement in writers if statement.lineno < name.lineno]


def written_by(statement: ast.stmt) -> Iterator[str]:
    """Yield the variables that a statement assigns to, writes into or adds to."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "insert"))):
            yield name
    for target in [] if isinstance(statement, ast.For) else targets_of(statement):
        yield from filter(None, map(variable_under, getattr(target, "elts", [target])))


def variable_under(node: ast.AST) -> str:
    """Return the variable that an expression such as `table[i][j]` indexes, or ""."""
    while isinstance(node := unwrapped(node), ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def data_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a syntax tree's nodes, skipping size lookups such as `len(x)` and `x.shape`."""
    if not is_a_size(node):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from data_nodes(child)


def is_a_size(node: ast.AST) -> bool:
    """Return True if an expression uses only the size of a value, and none of its entries."""
    return getattr(node, "attr", "") in ("shape", "size") or called_name(node) in _SIZES
