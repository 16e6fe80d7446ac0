"""Small changes to whole statements: one is moved, dropped, repeated or added."""

from __future__ import annotations

import ast
import builtins
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.findings import Cause
from tightbound.core.repair import edits as kinds
from tightbound.core.repair.edits import Edit
from tightbound.core.repair.scope import NOT_NUMBERS, Scope
from tightbound.core.repair.units import (
    Slot,
    Unit,
    altered,
    blocks_of,
    fill,
    is_display,
    line_of,
    unwrapped,
)

_UPDATES: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
}
_SCIPY = {
    "scipy.special": "logsumexp softmax log_softmax expit log_expit xlogy rel_entr entr",
    "scipy.stats": "multivariate_normal",
    "scipy.linalg": "solve_triangular cho_factor cho_solve sqrtm",
    "scipy.spatial.distance": "cdist",
}
_KEPT = (ast.Raise, ast.Assert, ast.FunctionDef, ast.Import, ast.ImportFrom, ast.Pass, ast.Global)


class _Block(NamedTuple):
    slot: Slot
    outer: _Block | None

    @property
    def body(self) -> list[ast.stmt]:
        return self.slot.get()

    def without(self, statement: ast.stmt) -> list[ast.stmt]:
        rest = [each for each in self.body if each is not statement]
        return rest or [ast.copy_location(ast.Pass(), statement)]


def replacements(unit: Unit, scope: Scope) -> Iterator[Edit]:
    yield from _with_imports(unit, scope)
    blocks = list(_blocks(unit.node, None))
    needs = _needs(unit, scope)
    for block, statement in _statements(blocks):
        line, place = statement.lineno, Slot(*block.slot[:2], block.body.index(statement))
        for kind, new in _rewritten(statement, statement in scope.bound.values()):
            end = new.body[-1].lineno if isinstance(new, ast.If) else line
            yield Edit(kind, unit, end, [(place, new)])
        if not any(statement in needed for needed in needs.values()):
            yield Edit(kinds.STATEMENT, unit, line, [(block.slot, block.without(statement))])
        for target, body in _placed(statement, block, blocks):
            if target is block and any(
                needs[s] & {*body[i:]} for i, s in enumerate(body) if s in needs
            ):
                continue
            changes = [(block.slot, block.without(statement)), (target.slot, body)]
            yield Edit(kinds.PLACE, unit, line_of(statement), changes)


def _with_imports(unit: Unit, scope: Scope) -> Iterator[Edit]:
    """For `log` where `np.log` was meant, or a forgotten import. One edit mends every such name."""
    missing = [
        node
        for node in ast.walk(unit.node)
        if isinstance(node, ast.Name) and not hasattr(builtins, node.id)
        if node.id not in scope.variables and node.id not in unit.defined and _module_of(node.id)
    ]
    if missing and isinstance(unit.node, ast.FunctionDef):
        imports = sorted({f"from {_module_of(node.id)} import {node.id}" for node in missing})
        body = [*ast.parse("\n".join(imports)).body, *unit.node.body]
        line = min(node.lineno for node in missing)
        yield Edit(kinds.IMPORT, unit, line, [(Slot(unit.node, "body"), body)])


def _module_of(name: str) -> str:
    modules = [module.__name__ for module in (np, np.linalg) if name in module.__all__]
    return next(iter([*modules, *(m for m, names in _SCIPY.items() if name in names.split())]), "")


def _needs(unit: Unit, scope: Scope) -> dict[ast.stmt, set[ast.stmt]]:
    """The statements that each cannot run before: they alone give a value to what it reads."""
    names = [node for node in ast.walk(unit.node) if isinstance(node, ast.Name)]
    stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    only = {name: first for name, first in scope.bound.items() if stores[name] == 1}
    return {
        statement: {
            only[n.id] for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id in only
        }
        - {statement}
        for statement in unit.statements()
    }


def additions(unit: Unit, scope: Scope) -> Iterator[Edit]:
    """A statement due elsewhere too or only at times, a stale variable, a missing `return`."""
    blocks = list(_blocks(unit.node, None))
    for block, statement in _statements(blocks):
        for target, body in _placed(statement, block, blocks):
            if target is not block and not isinstance(statement, (ast.Return, ast.For)):
                yield Edit(kinds.UPDATE, unit, _missed_at(statement, body), [(target.slot, body)])
        place = Slot(*block.slot[:2], block.body.index(statement))
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        for name, seen in scope.variables.items():
            if name in used and seen == NOT_NUMBERS and block.outer:
                guarded = ast.copy_location(
                    ast.If(
                        ast.copy_location(ast.Name(name, ast.Load()), statement), [statement], []
                    ),
                    statement,
                )
                yield Edit(kinds.UNGUARDED, unit, statement.lineno, [(place, guarded)])
    for block in blocks:
        last = block.body[-1]
        if not block.outer and not isinstance(last, ast.Return):
            returns = [each for _, each in _statements(blocks) if isinstance(each, ast.Return)]
            named = (ast.Return(ast.Name(name, ast.Load())) for name in scope.variables)
            named = (ast.fix_missing_locations(ast.copy_location(each, last)) for each in named)
            for ending in [*returns[-1:], *named]:
                yield Edit(kinds.UPDATE, unit, ending.lineno, [(block.slot, [*block.body, ending])])
        for (old, was), (new, now) in itertools.permutations(scope.variables.items(), 2):
            if block.outer and was and was == now != NOT_NUMBERS and scope.is_bound(old, last):
                update = ast.Assign([ast.Name(old, ast.Store())], ast.Name(new, ast.Load()))
                ast.fix_missing_locations(ast.copy_location(update, last))
                yield Edit(kinds.UPDATE, unit, last.lineno, [(block.slot, [*block.body, update])])


def _missed_at(statement: ast.stmt, body: list[ast.stmt]) -> int:
    """The last line before its new place that mentions its variable, or else its own line."""
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    subject = min(names, key=lambda name: (name.lineno, name.col_offset)).id if names else ""
    earlier = reversed(body[: body.index(statement)])
    lines = (s.lineno for s in earlier if subject in (getattr(n, "id", None) for n in ast.walk(s)))
    return next(lines, statement.lineno)


def _blocks(statement: ast.AST, outer: _Block | None) -> Iterator[_Block]:
    for slot in blocks_of(statement):
        yield (block := _Block(slot, outer))
        for inner in block.body:
            yield from _blocks(inner, block)


def _statements(blocks: list[_Block]) -> Iterator[tuple[_Block, ast.stmt]]:
    for block in blocks:
        kept = (each for each in block.body if not is_display(each) and not isinstance(each, _KEPT))
        yield from ((block, statement) for statement in kept)


def _rewritten(statement: ast.stmt, is_first: bool) -> Iterator[tuple[Cause, Any]]:
    match statement:
        case ast.AugAssign(target, operator, value):
            for other in _UPDATES.get(type(operator), []):
                yield kinds.OPERATOR, altered(statement, op=other())
            yield kinds.ACCUMULATION, ast.copy_location(ast.Assign([target], value), statement)
            anew = ast.copy_location(
                ast.BinOp(altered(target, ctx=ast.Load()), operator, value), value
            )
            yield kinds.COPY, ast.copy_location(ast.Assign([target], anew), statement)
            if isinstance(target, ast.Subscript) and isinstance(operator, ast.Add):
                arguments = [unwrapped(target.value), target.slice, value]
                call = altered(fill("np.add.at()", value), args=arguments)
                yield kinds.REPEATS, ast.copy_location(ast.Expr(call), statement)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value) if not is_first:
            yield (
                kinds.ACCUMULATION,
                ast.copy_location(ast.AugAssign(target, ast.Add(), value), statement),
            )
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(target):
                in_place = ast.AugAssign(target, value.op, value.right)
                yield kinds.REBINDING, ast.copy_location(in_place, statement)
        case ast.Assign([_, _, *_] as targets, value):
            apart = [altered(statement, targets=[target]) for target in targets]
            yield kinds.COPY, ast.copy_location(ast.If(fill("1", value), apart, []), statement)
        case ast.If(ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right])):
            for best, new in [(left, right), (right, left)]:
                if isinstance(best, ast.Name) and not isinstance(new, ast.Constant):
                    update = ast.copy_location(
                        ast.Assign([altered(best, ctx=ast.Store())], new), new
                    )
                    yield kinds.UPDATE, altered(statement, body=[update, *statement.body])
        case ast.Break() | ast.Continue():
            other = ast.Continue if isinstance(statement, ast.Break) else ast.Break
            yield kinds.CONDITION, ast.copy_location(other(), statement)
        case ast.Expr(value):
            yield kinds.UPDATE, ast.copy_location(ast.Return(value), statement)


def _placed(
    statement: ast.stmt, home: _Block, blocks: list[_Block]
) -> Iterator[tuple[_Block, list[ast.stmt]]]:
    """Its own block in other orders, and each block one step in or out with it added."""
    rest = [each for each in home.body if each is not statement]
    position = home.body.index(statement)
    for new in range(max(position - 3, 0), min(position + 3, len(rest)) + 1):
        if new != position:
            yield home, [*rest[:new], statement, *rest[new:]]
    for block in blocks:
        body = block.body
        if block is home.outer:
            around = next(i for i, each in enumerate(body) if each is home.slot.parent)
            yield block, [*body[:around], statement, *body[around:]]
            yield block, [*body[: around + 1], statement, *body[around + 1 :]]
        elif block.outer is home and block.slot.parent is not statement:
            for new in dict.fromkeys([0, len(body), len(body) - 1]):
                yield block, [*body[:new], statement, *body[new:]]
