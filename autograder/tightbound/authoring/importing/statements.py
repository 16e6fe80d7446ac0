"""Splits a notebook cell into statements, and finds the names that each sets and reads."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from tightbound.core.submission import magics
from tightbound.core.submission.parsing import PARSE_ERRORS, parse
from tightbound.core.submission.syntax import (
    Import,
    called_name,
    declared_global,
    import_of_one,
    imported_name,
    mutated_by,
    root_name,
)
from tightbound.course.outline import names_used_by

Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
# By function, or by method as in ".add": the positions and names of the parameters that it changes.
Changing = Mapping[str, Collection[int | str]]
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
    def of(cls, node: ast.stmt, changing_functions: Changing | None = None) -> CellStatement:
        """Analyse a statement, given the functions that change their arguments."""
        binds, reads = {name for each in in_scope(node) for name in _bound_by(each)}, needs([node])
        return cls(node, binds, reads, set(_changed(node, changing_functions or {})) & reads)

    @property
    def is_function(self) -> bool:
        is_lambda = isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        return is_lambda or isinstance(self.node, ast.FunctionDef)

    @property
    def is_definition(self) -> bool:
        return self.is_function or isinstance(self.node, ast.ClassDef)

    @property
    def changing_functions(self) -> Changing:
        """What the function that it defines changes, or else each of its class's methods."""
        prefix = "." if isinstance(self.node, ast.ClassDef) else ""
        defined = getattr(self.node, "body", []) if prefix else [self.node]
        functions = (each for each in defined if isinstance(each, ast.FunctionDef))
        return {prefix + each.name: found for each in functions if (found := _changed_in(each))}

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


def _changed_in(function: ast.FunctionDef) -> set[int | str]:
    changed = set(_changed(function, {}))
    parameters = enumerate(each.arg for each in function.args.args)
    return {key for position, name in parameters if name in changed for key in (position, name)}


def _changed(statement: ast.stmt, changing_functions: Changing) -> Iterator[str]:
    """Yield each name whose object the statement may change in place. In doubt, it is yielded."""
    yield from declared_global(statement)
    for node in ast.walk(statement):
        yield from map(root_name, mutated_by(node))
        match node:
            case ast.Expr(ast.Call(ast.Attribute(target))) | ast.keyword("ax", target):
                yield root_name(target)
            case ast.Call(function, arguments, options):
                name = called_name(node)
                if isinstance(function, ast.Attribute) and f".{name}" in changing_functions:
                    name, arguments = f".{name}", [function.value, *arguments]
                passed = [*enumerate(arguments), *((each.arg, each.value) for each in options)]
                changed = changing_functions.get(name, ())
                yield from (root_name(value) for key, value in passed if key in changed)
