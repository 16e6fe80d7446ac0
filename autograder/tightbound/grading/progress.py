"""Measures how far an answer gets in a notebook's tests, which have few inputs and many asserts."""

from __future__ import annotations

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tightbound.core.checking.check import Trial
from tightbound.core.checking.containers import leaves
from tightbound.core.messages.objects import arguments_in
from tightbound.core.repair.search import Case
from tightbound.core.repair.units import Unit
from tightbound.core.submission.syntax import called_name, find_all

_ASSERTING = re.compile(r"assert|require|eq_|ok_")  # As in `np.testing`, `unittest` and nose.
_CHECKS_KEPT = 1_000


def passes_half_the_assertions(trials: Iterable[Trial]) -> bool:
    """Return True if at least half of the checks' assertions held before any of them failed."""
    held = total = 0
    for trial in trials:
        lines = _assertions_in(trial.check.function) if trial.check.function else []
        held += sum(line < trial.stopped_at for line in lines) if trial.failure else len(lines)
        total += len(lines)
    return 0 < total <= 2 * held


@functools.lru_cache(_CHECKS_KEPT)
def _assertions_in(check: Callable[..., Any]) -> list[int]:
    """Return the last line of each assertion in a check. One that the kit made has no source."""
    try:
        source, first = inspect.getsourcelines(check)
        statements = find_all(ast.stmt, ast.parse(textwrap.dedent("".join(source))))
    except (OSError, TypeError, SyntaxError):
        return []
    return [first - 1 + (each.end_lineno or 0) for each in statements if _asserts(each)]


def _asserts(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return bool(_ASSERTING.match(called_name(statement.value)))
    return isinstance(statement, (ast.Assert, ast.Raise))


def is_typed_in(case: Case, units: Sequence[Unit]) -> bool:
    """Return True if the code spells out a case's result and an argument, as in `if n == 5: 120`.

    Students can read a notebook's visible tests, so being right on such a case shows no work.
    """
    nodes = (site.node for unit in units for site in unit.sites)
    literals = {_unsigned(node.value) for node in nodes if isinstance(node, ast.Constant)}

    def is_spelt(value: Any) -> bool:
        entries = [_unsigned(entry) for _, entry in leaves(value)]
        return bool(entries) and literals.issuperset(entries)

    return is_spelt(case.call.outcome.value) and any(map(is_spelt, arguments_in(case.call.args)))


def _unsigned(entry: Any) -> str:
    return repr(abs(entry) * 1.0 if type(entry) in (int, float) and abs(entry) < 2**53 else entry)
