"""Finds statements that cannot be doing what their author meant, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tightbound.core.repair.data_flow import data_nodes, written_by
from tightbound.core.repair.units import Unit
from tightbound.core.submission.syntax import called_name, find_all, mutated_by, root_name

# These give a new object or a new value each time, so a loop has reason to repeat them.
_FRESH = """zeros zeros_like ones empty array copy list set dict pop popleft next input
    rng random rand randn normal uniform integers choice permutation""".split()


def lost_values(unit: Unit) -> Iterator[ast.stmt]:
    """Yield each assignment whose value nothing reads, or that a loop overwrites unread."""
    regions: list[tuple[ast.stmt, list[ast.stmt]]] = [(unit.node, unit.statements)]
    regions += [(loop, loop.body) for loop in _loops(unit)]
    for region, statements in regions:
        read = _names(region, ast.Load) | _written_into(region)
        for statement in statements:
            match statement:
                case ast.Assign(_, ast.Call() | ast.BinOp() | ast.UnaryOp()):
                    # Of several results, such as `fig, ax`, one may be all that is needed.
                    names = {name for name in _names(statement, ast.Store) if name[0] != "_"}
                    if names and names.isdisjoint(read):
                        yield statement


def without_dead_ends(unit: Unit) -> Unit:
    """Return a definition without its assignments to variables that it ignores, but for size.

    The steps that lead to such a variable stay, since they may be work that was left half done.
    """
    names = (node for node in data_nodes(unit.node) if isinstance(node, ast.Name))
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}

    def is_dead(each: ast.stmt) -> bool:
        is_local = isinstance(each, ast.Assign) and each is not unit.node
        only_names = is_local and not any(map(mutated_by, ast.walk(each)))
        return only_names and read.isdisjoint(_names(each, ast.Store))

    return unit.with_only([each for each in unit.statements if not is_dead(each)])


def unchanging_steps(unit: Unit) -> Iterator[ast.stmt]:
    """Yield each assignment in a loop that computes the same value in every iteration."""
    for loop in _loops(unit):
        changed = _names(loop, ast.Store) | _written_into(loop) | {"self"}
        for statement in loop.body:
            if isinstance(statement, (ast.Assign, ast.AugAssign)):
                nodes = list(ast.walk(statement.value))
                is_a_step = any(isinstance(node, (ast.Call, ast.Subscript)) for node in nodes)
                read = _names(statement.value, ast.Load)
                is_fresh = not read.union(map(called_name, nodes)).isdisjoint(_FRESH)
                if is_a_step and not is_fresh and changed.isdisjoint(read):
                    yield statement


def changed_defaults(unit: Unit) -> Iterator[ast.expr]:
    """Yield each default value, such as `[]`, that its function changes and so keeps for good."""
    for function in find_all(ast.FunctionDef, unit.node):
        targets = (target for node in ast.walk(function) for target in mutated_by(node))
        changed, defaults = set(map(root_name, targets)), function.args.defaults
        for parameter, default in zip(function.args.args[::-1], defaults[::-1], strict=False):
            if parameter.arg in changed and isinstance(default, (ast.List, ast.Dict, ast.Set)):
                yield default


def _loops(unit: Unit) -> list[ast.For | ast.While]:
    return [each for each in unit.statements if isinstance(each, (ast.For, ast.While))]


def _names(tree: ast.AST, context: type) -> set[str]:
    return {name.id for name in find_all(ast.Name, tree) if isinstance(name.ctx, context)}


def _written_into(tree: ast.AST) -> set[str]:
    """Return the variables whose present value a statement adds to or writes into."""
    statements = find_all(ast.stmt, tree)
    rebinding = (ast.Name, ast.Tuple)
    updates = (s for s in statements if not isinstance(getattr(s, "targets", [s])[0], rebinding))
    return {name for statement in updates for name in written_by(statement)}
