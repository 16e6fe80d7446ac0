"""What an edit can know of the definition that it is made in."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple


class Value(NamedTuple):
    """What an expression was seen to hold."""

    shape: tuple[int, ...]
    is_whole: bool


NOT_NUMBERS = Value((-1,), False)
COUNT = Value((), True)


class Scope(NamedTuple):
    """A value of None was never seen, and so could be anything."""

    values: Mapping[ast.AST, Value | None]
    variables: Mapping[str, Value | None]
    functions: frozenset[str]  # The student's own.
    attributes: frozenset[str]  # Of `self`.
    doubted: Container[ast.AST]  # Where edits that are many, and seldom mend, are tried too.
    bound: Mapping[str, ast.stmt]  # The first statement that gives each variable a value.
    read: Container[str]
    counters: Mapping[ast.stmt, Sequence[str]]
    is_plausible: Callable[..., bool]  # Screen.passes

    def is_bound(self, name: str, at: ast.stmt) -> bool:
        first = self.bound.get(name)
        return not first or (first.lineno, first.col_offset) < (at.lineno, at.col_offset)

    def at(self, statement: ast.stmt) -> Scope:
        """With only the variables that can be read there."""
        variables = {n: v for n, v in self.variables.items() if self.is_bound(n, statement)}
        return self._replace(variables=variables)
