"""Works out, without running it, which variables a top-level statement reads and writes."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tightbound.core.submission.parsing import PARSE_ERRORS
from tightbound.core.submission.reach import reach
from tightbound.core.submission.statements import DEFINITIONS, Statement
from tightbound.core.submission.syntax import bound_names, mutated_by, names_in, root_name

# Any other function that is called for its effect alone may change its arguments.
_SHOWS_ONLY = frozenset("print display help type len repr".split())
_MOST_KNOWN = 100  # Variables followed within one statement, so that a huge one stays quick.


@dataclass(frozen=True)
class DataUse:
    """The variables that one top-level statement reads, changes and discards."""

    statement: Statement
    node: ast.stmt | None = None  # None for lines that are not Python.
    reads: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # The variables whose object it changes in place.
    discards: frozenset[str] = frozenset()  # Those that it deletes, or takes for a loop's variable.
    is_blank: bool = False  # It is a placeholder, such as `x = ...` or `x = None`.
    canonical_text: str = ""  # Equal for statements that differ only in comments and spacing.
    declares: frozenset[str] = frozenset()  # The names in its `global` statements.

    @property
    def writes(self) -> frozenset[str]:
        """The variables that the statement assigns, or changes in place."""
        return self.statement.binds | self.changes

    @property
    def replaces(self) -> frozenset[str]:
        """The variables whose earlier value the statement is certain to overwrite."""
        is_certain = isinstance(self.node, (ast.Assign, ast.Import, ast.ImportFrom, *DEFINITIONS))
        return self.statement.binds if is_certain else frozenset()


def with_effects_of_calls(uses: list[DataUse]) -> list[DataUse]:
    """Return the records, given what the program defines.

    A call of a function that says `global x` changes x. Nothing changes a function or a class.
    """
    definitions = {n: use for use in uses if use.statement.is_definition for n in use.writes}
    data = {n for use in uses if not use.statement.is_definition for n in use.statement.binds}
    unchanging = definitions.keys() - data
    has_globals = any(use.declares for use in definitions.values())

    def with_effects(use: DataUse) -> DataUse:
        reads = use.reads if has_globals else ()
        names = reach(reads, lambda name: getattr(definitions.get(name), "reads", ()))
        called = (definitions[name] for name in names if name in definitions)
        changes = use.changes.union(*(each.declares for each in called))
        return replace(use, changes=frozenset(n for n in changes if n not in unchanging))

    return [use if use.statement.is_definition else with_effects(use) for use in uses]


def canonical_text(node: ast.AST) -> str:
    """Return a text that is equal for code which differs only in comments and spacing."""
    with contextlib.suppress(*PARSE_ERRORS):
        return ast.dump(node)
    return ""


def data_use_of(statement: Statement, node: object) -> DataUse:
    """Return the variables that a statement reads and writes, given its syntax tree."""
    if not isinstance(node, ast.stmt) or not statement.code:
        return DataUse(statement)
    nodes = list(ast.walk(node))
    reads = set(_read_before_set(node))
    changes: frozenset[str] = frozenset()
    if statement.is_definition:
        reads &= statement.uses  # Its local variables are not among these.
    else:
        changes = frozenset(root_name(target) for n in nodes for target in _changed_by(n)) - {""}
    return DataUse(
        statement,
        node,
        reads=frozenset(reads),
        changes=changes,
        discards=frozenset(_discarded_by(node)),
        is_blank=statement.is_placeholder or _is_blank_assignment(node),
        canonical_text=canonical_text(node),
        declares=frozenset(name for n in nodes if isinstance(n, ast.Global) for name in n.names),
    )


def _read_before_set(statement: ast.stmt) -> Iterator[str]:
    """Yield the variables that a statement reads, but for those that it has surely set itself."""
    pending: list[tuple[ast.AST, frozenset[str]]] = [(statement, frozenset())]
    for node, known in pending:
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in known:
                yield name
        for field, part in ast.iter_fields(node):
            inner = known.union(names) if (names := _set_for(node, field)) else known
            for child in part if isinstance(part, list) else [part]:
                pending += [(child, inner)] if isinstance(child, ast.AST) else []
                if isinstance(child, ast.Assign) and len(inner) < _MOST_KNOWN:
                    inner = inner.union(bound_names(child))


def _set_for(node: ast.AST, field: str) -> set[str]:
    """Return the variables that a loop or a comprehension sets before one of its parts runs."""
    if isinstance(node, ast.For) and field == "body":
        return set(bound_names(node.target))
    loops = getattr(node, "generators", []) if field != "generators" else []
    return {name for loop in loops for name in bound_names(loop.target)}


def _is_blank_assignment(node: ast.stmt) -> bool:
    if not isinstance(node, (ast.Assign, ast.AnnAssign)):
        return False
    parts = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
    constants = [part.value for part in parts if isinstance(part, ast.Constant)]
    return 0 < len(parts) == sum(value is ... or value is None for value in constants)


def _changed_by(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Expr(ast.Call(ast.Name(function), arguments)) if function not in _SHOWS_ONLY:
            return [each for each in arguments if isinstance(each, ast.Name)]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("np"), "append"), [target, *_])):
            return [target]  # It changes nothing, but is meant to, and so is work on the array.
    return mutated_by(node)


def _discarded_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Delete):
        return {each.id for each in node.targets if isinstance(each, ast.Name)}
    return names_in(node.target) if isinstance(node, ast.For) else set()
