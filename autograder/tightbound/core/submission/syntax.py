"""Questions about Python syntax trees: which nodes they hold, and which names they touch."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import TypeVar

Import = ast.Import | ast.ImportFrom
_Node = TypeVar("_Node", bound=ast.AST)
# Methods that change their object, and library functions that change their first argument.
_MUTATING_METHODS = frozenset(
    """append appendleft extend insert remove pop popleft popitem push put clear sort reverse update
    add discard setdefault subtract fill resize fit fit_transform fit_predict partial_fit""".split()
)
_MUTATING_FUNCTIONS = frozenset(
    """shuffle fill_diagonal copyto put putmask put_along_axis at heappush heappop heapify
    next""".split()
)


def find_all(kind: type[_Node], *trees: ast.AST) -> list[_Node]:
    """Return every node of one class in the syntax trees, at any depth."""
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def names_in(tree: ast.AST) -> set[str]:
    """Return the name of every variable that appears in a syntax tree."""
    return {name.id for name in find_all(ast.Name, tree)}


def plots(tree: ast.AST) -> bool:
    """Return True if code uses pyplot, seaborn, axes named `ax` or a table's `plot`."""
    owners = {root_name(each.func) for each in find_all(ast.Call, tree)}
    methods = (each.attr for each in find_all(ast.Attribute, tree))
    return not owners.isdisjoint(["plt", "sns", "ax", "axes"]) or "plot" in methods


def declared_global(tree: ast.AST) -> set[str]:
    """Return the names that the `global` statements in a syntax tree list."""
    return {name for statement in find_all(ast.Global, tree) for name in statement.names}


def imported_name(alias: ast.alias) -> str:
    """Return the variable that an import sets: `np` for `numpy as np`, `os` for `os.path`."""
    return alias.asname or alias.name.partition(".")[0]


def import_of_one(node: Import, name: str) -> Import | None:
    """Return the import statement narrowed to one name, or None if it does not import that."""
    single = copy.copy(node)
    single.names = [alias for alias in node.names if imported_name(alias) == name]
    return single if single.names else None


def root_name(node: ast.AST) -> str:
    """Return the variable with which an expression such as `table.loc[0]` begins, or ""."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def called_name(node: ast.AST) -> str:
    """Return the function's name in a call, as `seed` in `np.random.seed(0)`, or else ""."""
    function = getattr(node, "func", None)
    return getattr(function, "attr", "") or getattr(function, "id", "")


def bound_names(statement: ast.AST) -> Iterator[str]:
    """Yield the names that a statement assigns, defines or imports in its own scope."""
    pending = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.alias():
                yield imported_name(node)
            case ast.comprehension():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def mutated_by(node: ast.AST) -> list[ast.expr]:
    """Return the expressions whose objects one node changes in place, as `a` in `a.sort()`."""
    match node:
        case ast.Subscript(target, _, ast.Store() | ast.Del()) | ast.AugAssign(target):
            return [target]
        case ast.Attribute(target, _, ast.Store() | ast.Del()) | ast.keyword("out", target):
            return [target]
        case ast.Call(function, arguments, options):
            name = called_name(node)
            changed = arguments[:1] if name in _MUTATING_FUNCTIONS else []
            changed += arguments[1:2] if name == "to_sql" else []
            is_in_place = name in _MUTATING_METHODS or any(o.arg == "inplace" for o in options)
            # `np.sort(x)` and `np.append(x, y)` give something new, and leave `np` alone.
            if is_in_place and isinstance(function, ast.Attribute) and root_name(function) != "np":
                changed.append(function.value)
            return changed
    return []
