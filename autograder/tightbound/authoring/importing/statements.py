"""Splits a notebook cell into statements, and finds the names that each sets and reads."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tightbound.core.submission import magics
from tightbound.core.submission.parsing import PARSE_ERRORS, parse
from tightbound.core.submission.syntax import (
    Import,
    called_name,
    declared_global,
    find_all,
    import_of_one,
    imported_name,
    mutated_by,
    root_name,
)
from tightbound.course.outline import names_used_by

Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_UNREPEATABLE = re.compile(
    r"random|rand[ni]?\b|rng|sample|shuffle|\brvs\b|\bnow\(|\btime\(|input\("
)


@dataclass(eq=False)
class CellStatement:
    """A top-level statement of a notebook, with the names that it sets, reads and changes."""

    node: ast.stmt
    binds: set[str]
    reads: set[str]  # With those that its functions read when they are called.
    changes: set[str]  # The names whose objects it may change in place.

    @classmethod
    def of(cls, node: ast.stmt, changing_functions: Collection[str] = ()) -> CellStatement:
        """Analyse a statement. `changing_functions` names functions that change an argument."""
        binds, reads = {name for each in in_scope(node) for name in _bound_by(each)}, needs([node])
        return cls(node, binds, reads, set(_changed(node, changing_functions)) & reads)

    @property
    def is_function(self) -> bool:
        is_lambda = isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        return is_lambda or isinstance(self.node, ast.FunctionDef)

    @property
    def is_definition(self) -> bool:
        return self.is_function or isinstance(self.node, ast.ClassDef)

    @property
    def changing_functions(self) -> set[str]:
        """The function that it defines if that changes an argument, or such methods as `.add`."""
        if isinstance(self.node, ast.ClassDef):
            methods = filter(_changes_an_argument, find_all(ast.FunctionDef, self.node))
            return {f".{each.name}" for each in methods}
        is_one = isinstance(self.node, ast.FunctionDef) and _changes_an_argument(self.node)
        return self.binds if is_one else set()

    @property
    def may_vary(self) -> bool:
        """True if the statement seems to use random numbers, the clock or keyboard input."""
        return bool(_UNREPEATABLE.search(ast.unparse(self.node)))

    def imports_of(self, name: str) -> list[Import]:
        """Return each import of `name` within the statement, without the other names it imports."""
        imports = (node for node in in_scope(self.node) if isinstance(node, Import))
        return list(filter(None, (import_of_one(node, name) for node in imports)))


def nodes_of(cell: str) -> list[ast.stmt | None]:
    """Return the syntax tree of each statement in a code cell, with None for a syntax error."""
    body = magics.read_cell(cell)
    lines = textwrap.dedent("" if body.writes else body.code).split("\n")
    return [
        node if isinstance(node, ast.stmt) and _compiles(node) else None for node in parse(lines)
    ]


def valid_nodes(cell: str) -> list[ast.stmt]:
    """Return the syntax trees of a code cell's statements, without those that have an error."""
    return [node for node in nodes_of(cell) if node]


def parse_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _compiles(node: ast.stmt) -> bool:
    try:
        return bool(compile(ast.unparse(node), "<cell>", "exec", dont_inherit=True))
    except PARSE_ERRORS:
        return False


def needs(nodes: list[ast.stmt]) -> set[str]:
    """Return the global names that these statements read before they set them."""
    bound: set[str] = set()
    needed: set[str] = set()
    later: set[str] = set()
    for node in (inner for each in nodes for inner in in_scope(each)):
        if isinstance(node, _COMPREHENSIONS):
            needed |= set(names_used_by(node)) - bound
        elif isinstance(node, Scope):
            later.update(names_used_by(node), declared_global(node))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            needed |= {node.target.id} - bound
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            needed |= {node.id} - bound
        bound.update(_bound_by(node))
    return needed | (later - bound)


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a syntax tree's nodes in the order in which they run, skipping inner scopes."""
    yield node
    if isinstance(node, (Scope, *_COMPREHENSIONS)):
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
        children.sort(key=lambda child: child is not node.value)
    elif isinstance(node, ast.For):
        children.sort(key=lambda child: child is not node.iter)
    for child in children:
        yield from in_scope(child)


def _bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.alias):
        yield imported_name(node)
    elif isinstance(node, Scope | ast.ExceptHandler) and (name := getattr(node, "name", None)):
        yield name


def _changes_an_argument(function: ast.FunctionDef) -> bool:
    return not {each.arg for each in function.args.args}.isdisjoint(_changed(function, ()))


def _changed(statement: ast.stmt, changing_functions: Collection[str]) -> Iterator[str]:
    """Yield each name whose object the statement may change in place. In doubt, it is yielded."""
    yield from declared_global(statement)
    for node in ast.walk(statement):
        yield from map(root_name, mutated_by(node))
        match node:
            case ast.Expr(ast.Call(ast.Attribute(target))) | ast.keyword("ax", target):
                yield root_name(target)
            case ast.Call(_, arguments) if called_name(node) in changing_functions:
                yield from map(root_name, arguments)
            case ast.Call(ast.Attribute(target, method)) if f".{method}" in changing_functions:
                yield root_name(target)
