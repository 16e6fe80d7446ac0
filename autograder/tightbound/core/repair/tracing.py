"""Watches each value that a function works out, and finds the first that no right solution has."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tightbound.core.repair.data_flow import DataFlow
from tightbound.core.repair.expression_edits import is_read
from tightbound.core.repair.scope import NOT_NUMBERS, Value
from tightbound.core.repair.units import (
    Change,
    Unit,
    altered,
    applied,
    blocks_of,
    called_name,
    fill,
)
from tightbound.core.running.probes import SEEN
from tightbound.core.running.session import Session

_SAME = 2e-5  # Relative. It allows for the guards that right answers may have.
_COMPUTED = (ast.BinOp, ast.Call, ast.AugAssign)


@dataclass(eq=False)
class Watched:
    unit: Unit
    node: Any  # An expression, or an update such as `+=`.
    statement: ast.stmt
    value: Value
    samples: list[np.ndarray]  # Of its first, second and last time, unless all were asked for.


@dataclass
class Trace:
    watched: list[Watched] = field(default_factory=list)  # In the order in which they first ran.
    steps: int = 0
    reached: set[ast.stmt] = field(default_factory=set)  # Also one that raised at once.

    @property
    def numbers(self) -> np.ndarray:
        return magnitudes([sample for each in self.watched for sample in each.samples])


def magnitudes(arrays: Sequence[Any]) -> np.ndarray:
    """Sorted, and without the whole numbers, which any code may meet."""
    numbers = np.abs(np.concatenate([[], *arrays], axis=None))
    numbers = numbers[np.isfinite(numbers)]
    return np.unique(numbers[np.abs(numbers - np.rint(numbers)) > 1e-9].astype(np.float32))


def trace(
    session: Session, units: Sequence[Unit], function: str, args: Sequence[Any], every: bool = False
) -> Trace:
    places: list[tuple[Unit, Any, ast.stmt]] = []

    def noted(expression: ast.expr, *place: Any) -> Any:
        places.append(place)
        return fill(f"{SEEN}(a, b)", expression, altered(fill("0", expression), value=len(places)))

    def with_notes(unit: Unit, block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
        for each in block:
            yield ast.copy_location(ast.Expr(noted(fill("None", each), unit, None, each)), each)
            yield each
            if isinstance(each, ast.AugAssign):
                total = altered(each.target, ctx=ast.Load())
                yield ast.copy_location(ast.Expr(noted(total, unit, each, each)), each)

    changes: list[Change] = []
    for unit in (unit for unit in units if unit.is_suspect):
        for site in unit.sites():
            if is_watched(site.node):
                changes.append((site.slot, noted(site.node, unit, site.node, site.statement)))
        for block in (block for each in unit.statements() for block in blocks_of(each)):
            changes.append((block, list(with_notes(unit, block.get()))))
    with applied(changes):
        patches = [unit.patch() for unit in units]
    seen, steps = session.trace(function, args, patches, every)
    notes = [
        Watched(*places[n - 1], NOT_NUMBERS if shape is None else Value(shape, is_whole), samples)
        for n, shape, is_whole, samples in seen
        if 0 < n <= len(places)
    ]
    reached = {*(unit.node for unit in units), *(each.statement for each in notes)}
    return Trace([each for each in notes if each.node], steps, reached)


def is_watched(node: ast.expr) -> bool:
    return is_read(node) and not isinstance(node, (ast.Constant, ast.Tuple))


class Comparison:
    """A trace beside the numbers that right solutions meet on the same input."""

    def __init__(self, trace: Trace, right: np.ndarray, given: np.ndarray) -> None:
        self.trace, self._watched, self._right = trace, trace.watched, right
        self.by_node = {each.node: each for each in trace.watched}
        self._is_known = {each.node: _is_among(each, right) for each in trace.watched}
        computed = [each for each in trace.watched if isinstance(each.node, _COMPUTED)]
        # A value that only repeats an argument shows no work.
        steps = [each for each in computed if _is_among(each, given) is False]
        verdicts = {
            numbers.tobytes(): self._is_known[each.node]
            for each in steps
            if len(numbers := magnitudes(each.samples))
        }
        self.right_steps = sum(verdict is True for verdict in verdicts.values())
        self.wrong_steps = len(verdicts) - self.right_steps
        self.flow = DataFlow((each.unit, each.node, each.statement) for each in trace.watched)
        known = [each for each in computed if self._is_known[each.node]]
        # Students find ways of their own. A value is innocent if a known one is made from it.
        self.cleared = self.flow.leading_to((each.unit, each.node) for each in known)
        self.inside_known = {n for each in known for n in list(ast.walk(each.node))[1:]}
        returns = [(w.unit, w.node) for w in trace.watched if isinstance(w.statement, ast.Return)]
        returned = self.returned = self.flow.leading_to(returns, with_conditions=True)
        used = [each for each in steps if each.node in returned]
        self.returned_steps = _count(each for each in used if self._is_known[each.node])
        self.works_on_its_input = _count(used) >= 2
        self.unknown = self._first_unknown()
        first = list({each.statement: each for each in self.unknown}.values())[:2]
        self.doubted = self.flow.leading_to((each.unit, each.statement) for each in first)

    def is_right(self, node: Any) -> bool:
        """Whether it is a step that right solutions take too, or part of one."""
        if not isinstance(node, ast.expr):
            return False
        return node in self.inside_known or (
            isinstance(node, _COMPUTED) and bool(self._is_known.get(node))
        )

    def is_known(self, value: Any) -> bool:
        """Whether right solutions may meet it too."""
        return _are_among([value], self._right) is not False

    def _first_unknown(self) -> list[Watched]:
        """The values that no right solution has, though it has all that they are made from."""
        own = {each.unit.name for each in self._watched}
        unknown = [
            each
            for each in self._watched
            if self._is_known[each.node] is False
            and each.node not in self.cleared
            and called_name(each.node) not in own
        ]
        tainted = {each.node for each in unknown}
        fresh = [
            each
            for each in unknown
            if not isinstance(each.node, (ast.Name, ast.Attribute))
            and tainted.isdisjoint(list(ast.walk(each.node))[1:])
        ]
        return fresh + [e for e in unknown if isinstance(e.node, _COMPUTED) and e not in fresh]

    def unchanging(self) -> list[Watched]:
        """Calls that are made again and again, and give the same fractions each time."""
        calls = (w for w in self._watched if isinstance(w.node, ast.Call) and len(w.samples) > 1)
        return [
            each
            for each in calls
            if len(magnitudes(each.samples)) > 1
            and all(np.array_equal(sample, each.samples[0]) for sample in each.samples)
        ]

    def last_steps(self) -> list[Watched]:
        return [each for each in reversed(self._watched) if isinstance(each.node, _COMPUTED)]


def _count(steps: Iterable[Watched]) -> int:
    return len({magnitudes(each.samples).tobytes() for each in steps})


def _is_among(watched: Watched, known: np.ndarray) -> bool | None:
    """None if it holds nothing that could tell. A running total counts only at its end."""
    samples = watched.samples[-1:] if isinstance(watched.node, ast.AugAssign) else watched.samples
    return _are_among(samples, known)


def _are_among(samples: Sequence[np.ndarray], known: np.ndarray) -> bool | None:
    if not all(np.isfinite(sample).all() for sample in samples):
        return False
    numbers = magnitudes(samples)
    if not len(numbers):
        return None
    low, high = known.searchsorted(numbers * (1 - _SAME)), known.searchsorted(numbers * (1 + _SAME))
    return bool(np.count_nonzero(high > low) >= 0.9 * len(numbers))
