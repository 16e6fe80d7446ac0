"""Edits to whole statements: one is rewritten, moved, dropped, repeated or added."""

from __future__ import annotations

import ast
import builtins
import copy
import itertools
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tightbound.core.repair import edits as kinds
from tightbound.core.repair.edits import Edit, Versions
from tightbound.core.repair.expression_edits import OPERATORS
from tightbound.core.repair.insertions import conditions
from tightbound.core.repair.scope import INTEGER, Scope
from tightbound.core.repair.units import (
    Change,
    Slot,
    Unit,
    altered,
    blocks_of,
    fill,
    line_of,
    one_of,
    statement_of,
    unwrapped,
)
from tightbound.core.running.probes import STEP

_SCIPY = {
    "scipy.special": "logsumexp softmax log_softmax expit log_expit xlogy rel_entr entr",
    "scipy.stats": "multivariate_normal",
    "scipy.linalg": "solve_triangular cho_factor cho_solve sqrtm",
    "scipy.spatial.distance": "cdist",
}
_KEPT = (ast.Raise, ast.Assert, ast.FunctionDef, ast.Import, ast.ImportFrom, ast.Pass, ast.Global)
_FARTHEST_MOVE = 3  # Statements, within one block.


class _Suite(NamedTuple):
    """A list of statements, such as a loop's body, and the one that holds it."""

    slot: Slot
    outer: _Suite | None

    @property
    def body(self) -> list[ast.stmt]:
        return self.slot.get()

    def place_of(self, statement: ast.stmt) -> Slot:
        return Slot(self.slot.parent, self.slot.field, self.body.index(statement))

    def without(self, statement: ast.stmt) -> list[ast.stmt]:
        rest = [each for each in self.body if each is not statement]
        return rest or [ast.copy_location(ast.Pass(), statement)]


def replacements(unit: Unit, scope: Scope, reached: Container[ast.stmt]) -> Iterator[Edit]:
    """Yield the edits that rewrite, drop or move a statement that ran."""
    yield from _with_imports(unit, scope)
    yield from _as_a_list(unit)
    blocks, needs = list(_blocks(unit.node, None)), _needs(unit, scope)
    for block, statement in _statements(unit, blocks, reached):
        line = statement.lineno
        for kind, new in _rewritten(statement, statement in scope.bound.values()):
            yield Edit(kind, unit, line, [(block.place_of(statement), new)])
        known = scope.at(statement)
        for new in _written_into_an_argument(statement, scope):
            yield Edit(kinds.NOT_IN_PLACE, unit, line, [(block.place_of(statement), new)])
        for new in [*_with_a_variable_replaced(statement, known), *_mirrored(statement, known)]:
            yield Edit(kinds.NAME, unit, line, [(block.place_of(statement), new)])
        for text in _owed_by_a_branch(statement, block):
            body = [*statement.body, statement_of(text, statement)]  # type: ignore[attr-defined]
            changes = [(block.place_of(statement), altered(statement, body=body))]
            yield Edit(kinds.UPDATE, unit, body[-2].lineno, changes)
        if not any(statement in needed for needed in needs.values()):
            yield Edit(kinds.STATEMENT, unit, line, [(block.slot, block.without(statement))])
        for target, body in _placed(statement, block, blocks):
            is_too_early = any(needs.get(s, set()) & {*body[i:]} for i, s in enumerate(body))
            if target is not block or not is_too_early:
                changes = [(block.slot, block.without(statement)), (target.slot, body)]
                yield Edit(kinds.PLACE, unit, line_of(statement), changes)
    yield from _returning_what_is_printed(unit, blocks)
    for block in blocks:
        yield from _returning(unit, block, scope)


def _written_into_an_argument(statement: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
    """Yield `values[:] = new` for `values = new` or `return new`, if `values` is a parameter."""
    parameters = [name for name in scope.holding("list", "array") if name not in scope.bound]
    match statement:
        case ast.Assign([ast.Name(name)], value) if name in parameters:
            yield altered(statement_of(f"{name}[:] = 0", statement), value=value)
        case ast.Return(ast.expr() as value):
            for name in parameters[:1]:
                yield altered(statement_of(f"{name}[:] = 0", statement), value=value)


def _with_a_variable_replaced(statement: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
    """Yield copies of a statement in which a variable that is read repeatedly is replaced."""
    for name, count in _variables_read(statement, scope).items():
        for other, value in scope.variables.items():
            if count > 1 and other != name and value == scope.variables[name]:
                yield _renamed(statement, {name: other})


def _mirrored(statement: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
    """Yield copies of a statement with two variables of one type swapped, such as `u` and `v`."""
    for first, second in itertools.combinations(_variables_read(statement, scope), 2):
        if not scope.has_arrays and scope.variables[first] == scope.variables[second]:
            yield _renamed(statement, {first: second, second: first})


def _variables_read(statement: ast.stmt, scope: Scope) -> Counter[str]:
    nodes = [] if hasattr(statement, "body") else ast.walk(statement)
    names = (n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
    return Counter(name for name in names if name in scope.variables)


def _renamed(statement: ast.stmt, names: Mapping[str, str]) -> ast.stmt:
    statement = copy.deepcopy(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            node.id = names.get(node.id, node.id)
    return statement


def removals(unit: Unit, scope: Scope, reached: Container[ast.stmt]) -> Iterator[Edit]:
    """Yield the edits that drop a `while` loop, or a statement of the function's own body."""
    for block, statement in _statements(unit, list(_blocks(unit.node, None)), reached):
        if isinstance(statement, ast.While) or not block.outer:
            changes = [(block.slot, block.without(statement))]
            yield Edit(kinds.STATEMENT, unit, statement.lineno, changes)


def _owed_by_a_branch(statement: ast.stmt, block: _Suite) -> Iterator[str]:
    """Yield statements that an `if` in a loop often lacks: `best = new`, `break`, `continue`."""
    if isinstance(statement, ast.If) and block.outer:
        match statement.test:
            case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
                for best, new in [(left, right), (right, left)]:
                    if isinstance(best, ast.Name) and not isinstance(new, ast.Constant):
                        yield f"{best.id} = {ast.unparse(new)}"
        yield from ("break", "continue")


def _returning_what_is_printed(unit: Unit, blocks: list[_Suite]) -> Iterator[Edit]:
    """Yield edits that turn a block's final `print` into a `return`: each alone, and then all."""
    changes: list[Change] = []
    for block in blocks:
        match last := block.body[-1]:
            case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
                changes.append((block.place_of(last), ast.copy_location(ast.Return(shown), last)))
                yield Edit(kinds.RESULT, unit, last.lineno, changes[-1:])
    if len(changes) > 1:
        yield Edit(kinds.RESULT, unit, min(ending.lineno for _, ending in changes), changes)


def _returning(unit: Unit, block: _Suite, scope: Scope) -> Iterator[Edit]:
    """Yield edits that add a missing `return`."""
    last = block.body[-1]
    if isinstance(block.slot.parent, ast.FunctionDef) and not isinstance(last, ast.Return):
        endings = [each for each in unit.statements if isinstance(each, ast.Return)][-1:]
        values = [*scope.variables, *([] if scope.has_arrays else ["True", "False", "-1", "0"])]
        for ending in [*endings, *(statement_of(f"return {value}", last) for value in values)]:
            yield Edit(kinds.RESULT, unit, ending.lineno, [(block.slot, [*block.body, ending])])


def _with_imports(unit: Unit, scope: Scope) -> Iterator[Edit]:
    """Yield one edit that imports every undefined name, as for `log` where `np.log` was meant."""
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


def _as_a_list(unit: Unit) -> Iterator[Edit]:
    """Yield one edit that makes a generator function return what it yields as a list."""
    for node in (each for each in ast.walk(unit.node) if isinstance(each, ast.FunctionDef)):
        yields = (each for each in ast.walk(node) if isinstance(each, (ast.Yield, ast.YieldFrom)))
        if (first := next(yields, None)) and not node.decorator_list:
            listing = statement_of("lambda f: lambda *args: list(f(*args))", node).value
            yield Edit(kinds.FORM, unit, first.lineno, [(Slot(node, "decorator_list"), [listing])])


def _module_of(name: str) -> str:
    modules = [module.__name__ for module in (np, np.linalg) if name in module.__all__]
    return next(iter([*modules, *(m for m, names in _SCIPY.items() if name in names.split())]), "")


def _needs(unit: Unit, scope: Scope) -> dict[ast.stmt, set[ast.stmt]]:
    """Map each statement to the assignments that are the only source of a variable it uses."""
    names = [node for node in ast.walk(unit.node) if isinstance(node, ast.Name)]
    stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    only = {name: first for name, first in scope.bound.items() if stores[name] == 1}
    return {
        statement: {
            only[n.id] for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id in only
        }
        - {statement}
        for statement in unit.statements
    }


def additions(unit: Unit, scope: Scope, reached: Container[ast.stmt]) -> Iterator[Edit]:
    """Yield the edits that add a statement: a copy of one nearby, or a forgotten update."""
    blocks = list(_blocks(unit.node, None))
    for block, statement in _statements(unit, blocks, reached):
        for target, body in _placed(statement, block, blocks):
            if target is not block and not isinstance(statement, (ast.Return, ast.For)):
                yield Edit(kinds.UPDATE, unit, _missed_at(statement, body), [(target.slot, body)])
        for new in _completed(statement, scope.at(statement)):
            yield Edit(
                kinds.UPDATE, unit, statement.end_lineno or 0, [(block.place_of(statement), new)]
            )
        after = block.body.index(statement) + 1
        for twin in _mirrored(statement, scope):
            body = [*block.body[:after], twin, *block.body[after:]]
            yield Edit(kinds.UPDATE, unit, statement.lineno, [(block.slot, body)])
        if isinstance(statement, (ast.For, ast.While)):  # What a loop leaves over at its end.
            inner = (each for each in ast.walk(statement) if isinstance(each, ast.If))
            for owed in (each for branch in inner for each in [*branch.body, *branch.orelse]):
                for new in _if_not_empty(owed, scope):
                    body = [*block.body[:after], new, *block.body[after:]]
                    line = body[min(after + 1, len(body) - 1)].lineno
                    yield Edit(kinds.UPDATE, unit, line, [(block.slot, body)])
    for block in (block for block in blocks if block.outer and block.body[0] in reached):
        # An update belongs before the statement that leaves the block, if one does.
        *before, last = block.body
        leaves = isinstance(last, (ast.Return, ast.Break, ast.Continue))
        for text in _updates(scope.at(last)):
            new = statement_of(text, last)
            body = [*before, new, last] if leaves else [*block.body, new]
            yield Edit(kinds.UPDATE, unit, last.lineno, [(block.slot, body)])


def _if_not_empty(statement: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
    """Yield a statement as it is, and then under `if name:` for each variable that it reads."""
    yield statement
    for name in [] if scope.has_arrays else _variables_read(statement, scope):
        yield altered(statement_of(f"if {name}: pass", statement), body=[statement])


def _completed(statement: ast.stmt, scope: Scope) -> Iterator[ast.stmt]:
    """Yield a bare call rewritten as `total += call`, or an `if` with an `else` added."""
    if scope.has_arrays:
        return
    match statement:
        case ast.Expr(ast.Call(ast.Name()) as call):
            for name in scope.holding("number", "list", "text"):
                yield altered(statement_of(f"{name} += 0", statement), value=call)
        case ast.If(orelse=[]):
            for text in _updates(scope):
                yield altered(statement, orelse=[statement_of(text, statement)])


def _updates(scope: Scope) -> Iterator[str]:
    for (old, was), (new, now) in itertools.permutations(scope.variables.items(), 2):
        if was and now and (was == now or (was.kind == "other" and not scope.has_arrays)):
            yield f"{old} = {new}"
        if was and was == now and not scope.has_arrays and was.kind in ("number", "text"):
            yield f"{old} += {new}"
        if was and now and was.kind in ("list", "set") and now.kind != "array":
            yield f"{old}.{'append' if was.kind == 'list' else 'add'}({new})"
            yield from [] if scope.has_arrays else [f"{old}.remove({new})"]
    for name, value in scope.variables.items():
        if value == INTEGER:
            yield from (f"{name} {update}" for update in ("+= 1", "-= 1", "= 0", "= 1"))
            yield from (f"{name} {update}" for update in ("//= 2", "//= 10", "*= 2"))
    yield from (f"{name}.pop()" for name in scope.holding("list"))
    yield from (f"{name} = {name}[:0]" for name in scope.holding("list", "text"))
    for name in scope.holding("truth"):
        yield from (f"{name} = {value}" for value in ("True", "False", f"not {name}"))


def guards(unit: Unit, scope: Scope, reached: Container[ast.stmt]) -> Iterator[list[Edit]]:
    """Yield groups of edits that wrap a statement in an `if`, or put an early return before it."""
    for block, statement in _statements(unit, list(_blocks(unit.node, None)), reached):
        place, known = block.place_of(statement), scope.at(statement)
        tests = list(conditions(known, statement))
        versions = [[statement]] if block.outer and statement not in scope.bound.values() else []
        is_first = statement is next(iter(_statements(unit, [block], reached)))[1]
        is_at_an_end = is_first or statement is block.body[-1]
        if is_at_an_end and isinstance(block.slot.parent, ast.FunctionDef) and not scope.has_arrays:
            values = ["0", "1", "-1", "False", "True", "None", "[]", "''", *known.variables]
            values += [f"len({name})" for name in known.holding("list", "text")]
            versions += [[statement_of(f"return {v}", statement), statement] for v in values]
        for then, *otherwise in versions if tests else []:
            branch = ast.copy_location(ast.If(one_of(tests), [then], otherwise), statement)
            kind = kinds.EARLY_RETURN if otherwise else kinds.UNGUARDED
            yield [Edit(kind, unit, statement.lineno, [(place, branch)])] * len(tests)


def _missed_at(statement: ast.stmt, body: list[ast.stmt]) -> int:
    """Return the line to blame for a missing statement: the last before it to use its variable."""
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    subject = min(names, key=lambda name: (name.lineno, name.col_offset)).id if names else ""
    earlier = reversed(body[: body.index(statement)])
    lines = (s.lineno for s in earlier if subject in (getattr(n, "id", None) for n in ast.walk(s)))
    return next(lines, statement.lineno)


def _blocks(statement: ast.AST, outer: _Suite | None) -> Iterator[_Suite]:
    for slot in blocks_of(statement):
        yield (block := _Suite(slot, outer))
        for inner in block.body:
            yield from _blocks(inner, block)


def _statements(
    unit: Unit, blocks: list[_Suite], reached: Container[ast.stmt]
) -> Iterator[tuple[_Suite, ast.stmt]]:
    for block in (block for block in blocks if block.body[0] in reached):
        kept = (
            each for each in block.body if each in unit.statements and not isinstance(each, _KEPT)
        )
        yield from ((block, statement) for statement in kept)


def _rewritten(statement: ast.stmt, is_first: bool) -> Versions:
    for kind, new in [*_other_updates(statement, is_first), *_other_control(statement)]:
        yield kind, ast.copy_location(new, statement)


def _other_updates(statement: ast.stmt, is_first: bool) -> Versions:
    match statement:
        case ast.AugAssign(target, operator, value):
            for other in OPERATORS.get(type(operator), []):
                yield kinds.OPERATOR, altered(statement, op=other())
            yield kinds.ACCUMULATION, ast.Assign([target], value)
            old = altered(target, ctx=ast.Load())
            for kind, operands in [(kinds.COPY, (old, value)), (kinds.ORDER, (value, old))]:
                yield kind, ast.Assign([target], altered(fill("a + b", *operands), op=operator))
            if isinstance(target, ast.Subscript) and isinstance(operator, ast.Add):
                arguments = [unwrapped(target.value), target.slice, value]
                total = fill("a.get(b, 0)", unwrapped(target.value), target.slice)
                yield kinds.START, ast.Assign([target], fill("a + b", total, value))
                yield kinds.REPEATS, ast.Expr(altered(fill("np.add.at()", value), args=arguments))
        case ast.Assign([ast.Name() | ast.Subscript() as target], value) if not is_first:
            yield kinds.ACCUMULATION, ast.AugAssign(target, ast.Add(), value)
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(target):
                yield kinds.REBINDING, ast.AugAssign(target, value.op, value.right)
            if isinstance(value, ast.Call):
                yield kinds.RESULT, ast.Expr(value)
            yield from ((kinds.ACCUMULATION, ast.Assign([target], v)) for v in _kept(target, value))
        case ast.Assign([_, _, *_] as targets, value):
            apart = [altered(statement, targets=[target]) for target in targets]
            yield kinds.COPY, ast.If(fill("1", value), apart, [])
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield kinds.OPERATOR, ast.Assign([altered(target, ctx=ast.Store())], value)
        case ast.Expr(value):
            yield kinds.RESULT, ast.Return(value)
            for name in [node for node in ast.walk(value) if isinstance(node, ast.Name)][:2]:
                yield kinds.RESULT, ast.Assign([altered(name, ctx=ast.Store())], value)


def _kept(target: ast.expr, value: ast.expr) -> Iterator[ast.expr]:
    """Yield an assigned value combined with the target's old one, as in `max(old, new)`."""
    old = altered(target, ctx=ast.Load())
    yield from (fill(f"{choice}(a, b)", old, value) for choice in ("min", "max"))
    if isinstance(target, ast.Subscript):
        yield fill("a + b", fill("a.get(b, 0)", unwrapped(target.value), target.slice), value)


def _other_control(statement: ast.stmt) -> Versions:
    match statement:
        case ast.Break() | ast.Continue():
            yield (
                kinds.CONDITION,
                ast.Continue() if isinstance(statement, ast.Break) else ast.Break(),
            )
        case ast.While(test, body):
            yield kinds.CONDITION, ast.If(test, body, [])
        case ast.If(test, body, []):
            yield kinds.CONDITION, ast.While(fill(f"{STEP}(a, 10)", test), body, [])
        case ast.If(test, _, orelse):
            apart = [altered(statement, orelse=[]), *orelse]
            yield kinds.CONDITION, ast.If(fill("1", test), apart, [])


def _placed(
    statement: ast.stmt, home: _Suite, blocks: list[_Suite]
) -> Iterator[tuple[_Suite, list[ast.stmt]]]:
    """Yield each nearby block that a statement could move to, with the block's new body."""
    rest = [each for each in home.body if each is not statement]
    position = home.body.index(statement)
    for new in range(
        max(position - _FARTHEST_MOVE, 0), min(position + _FARTHEST_MOVE, len(rest)) + 1
    ):
        if new != position:
            yield home, [*rest[:new], statement, *rest[new:]]
    for block in blocks:
        body = block.body
        if block is home.outer:
            around = next(i for i, each in enumerate(body) if each is home.slot.parent)
            yield block, [*body[:around], statement, *body[around:]]
            yield block, [*body[: around + 1], statement, *body[around + 1 :]]
        elif block is not home and block.slot.parent is home.slot.parent:  # The other branch.
            yield block, [*body, statement]
        elif block.outer is home and block.slot.parent is not statement:
            for new in dict.fromkeys([0, len(body), len(body) - 1]):
                yield block, [*body[:new], statement, *body[new:]]
