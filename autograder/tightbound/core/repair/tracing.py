"""Notes the statements that a function runs and the values that it works out."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tightbound.core.repair.scope import Value
from tightbound.core.repair.units import Change, Unit, altered, applied, blocks_of, fill, is_read
from tightbound.core.running.probes import SEEN
from tightbound.core.running.session import Seen, Session

MAX_STEPS = 300_000  # About a third of a second.
_ROUNDING = 1e-9  # A number this close to an integer is one, but for rounding error.


@dataclass(eq=False)
class Watched:
    """One traced expression, or update such as `+=`, with samples of its values."""

    unit: Unit
    node: Any
    statement: ast.stmt
    value: Value
    samples: list[np.ndarray]  # Its first, second and last value, unless all were asked for.
    times: list[int]  # The order in which the whole run took its samples.


@dataclass
class Trace:
    """The values that one call worked out, and the statements that it reached."""

    watched: list[Watched] = field(default_factory=list)  # In the order in which they first ran.
    steps: int = 0
    reached: set[ast.stmt] = field(default_factory=set)  # Also a statement that raised at once.

    @property
    def numbers(self) -> np.ndarray:
        return magnitudes([sample for each in self.watched for sample in each.samples])


def magnitudes(arrays: Sequence[Any]) -> np.ndarray:
    """Return the distinct absolute values of the arrays' finite non-integer entries, sorted."""
    numbers = np.abs(np.concatenate([[], *arrays], axis=None))
    numbers = numbers[np.isfinite(numbers)]
    return np.unique(numbers[np.abs(numbers - np.rint(numbers)) > _ROUNDING].astype(np.float32))


def is_watched(node: ast.expr) -> bool:
    """Return True if tracing records this expression's value."""
    return is_read(node) and not isinstance(node, (ast.Constant, ast.Tuple))


class Tracer:
    """Instruments a function's code to record the statements that run and their values."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._places: list[tuple[Unit, Any, ast.stmt]] = []
        changes: list[Change] = []
        for unit in (unit for unit in units if unit.is_suspect):
            for slot, node, statement in unit.sites:
                if is_watched(node):
                    changes.append((slot, self._noted(node, unit, node, statement)))
            for block in (block for each in unit.statements for block in blocks_of(each)):
                changes.append((block, list(self._with_notes(unit, block.get()))))
        with applied(changes):
            self._patches = [unit.patch() for unit in units]
        self._definitions = {unit.node for unit in units}

    def run(
        self,
        session: Session,
        function: str,
        args: Sequence[Any],
        fuel: int = MAX_STEPS,
        every_value: bool = False,
    ) -> Trace:
        """Call the function and return its trace, with a few values of each expression or all."""
        return self._trace_of(*session.trace(function, args, self._patches, fuel, every_value))

    def during(self, session: Session, run: Callable[[], object], fuel: int) -> Trace:
        """Return the trace of all the calls that `run` makes of the session."""
        session.patch(self._patches, 0, fuel)
        run()
        return self._trace_of(*session.traced(fuel))

    def _trace_of(self, seen: list[Seen], steps: int) -> Trace:
        notes = [
            Watched(*self._places[number], Value(kind, shape, is_integer), samples, times)
            for number, kind, shape, is_integer, samples, times in seen
            if 0 <= number < len(self._places)
        ]
        reached = self._definitions | {each.statement for each in notes}
        return Trace([each for each in notes if each.node], steps, reached)

    def _noted(self, expression: ast.expr, unit: Unit, node: Any, statement: ast.stmt) -> Any:
        self._places.append((unit, node, statement))
        number = ast.copy_location(ast.Constant(len(self._places) - 1), expression)
        return fill(f"{SEEN}(a, b)", expression, number)

    def _with_notes(self, unit: Unit, block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
        for each in block:
            yield ast.copy_location(ast.Expr(self._noted(fill("0", each), unit, None, each)), each)
            yield each
            if isinstance(each, ast.AugAssign):
                total = altered(each.target, ctx=ast.Load())
                yield ast.copy_location(ast.Expr(self._noted(total, unit, each, each)), each)
