"""Works out an edit's value from a trace, which is far quicker than running the edited code."""

from __future__ import annotations

import ast
import contextlib
import functools
import math
from collections.abc import Iterator
from types import CodeType

import numpy as np

from tightbound.core.repair.tracing import Comparison, Watched
from tightbound.core.running.probes import SAMPLE

# Steps that are seldom the one left out, and so are tried only where they give a right value.
_SELDOM = {
    *("1 - a", "1 / a", "np.exp(a)", "a @ b", "a + np.log(b)", "a[0]", "a[-1]", "a[1:]", "a[:-1]"),
    *("a.sum(0)", "a.sum()", "np.sum(a)", "np.mean(a)", "np.cumsum(a)"),
}


class Screen:
    """`is_named`: it is a known mistake, so its mark does not wait on a repair."""

    def __init__(self, values: Comparison, is_named: bool) -> None:
        self._values = values
        self._is_named = is_named
        self._first: dict[ast.AST, np.ndarray] = {}
        self._watched = values.by_node
        self._held: dict[tuple[str, str], dict[bytes, np.ndarray]] = {}
        for each in values.trace.watched:
            if (first := _first_value(each)) is not None:
                self._first[each.node] = first
                if isinstance(each.node, ast.Name):
                    held = self._held.setdefault((each.unit.name, each.node.id), {})
                    held[first.tobytes()] = first
        self._relayed = set(self._only_reads())

    def _only_reads(self) -> Iterator[ast.AST]:
        """A step around one of these is the same as around the value that was assigned."""
        reads: dict[tuple[str, str], list[ast.AST]] = {}
        for node, each in self._watched.items():
            reads.setdefault((each.unit.name, getattr(node, "id", "")), []).append(node)
        for node, value in self._first.items():
            match (each := self._watched[node]).statement:
                case ast.Assign([ast.Name(name)], assigned) if assigned is node:
                    found = reads.get((each.unit.name, name), [])
                    if len(found) == 1 and np.array_equal(self._first.get(found[0], []), value):
                        yield found[0]

    def passes(self, node: ast.AST, template: str, variable: str = "") -> bool:
        """Whether to try the template, with the node for `a` and the variable for `b`."""
        if node not in self._first:
            return True
        if node in self._relayed:
            return False
        seen, values, before = self._watched[node], self._values, self._first[node]
        others = self._held.get((seen.unit.name, variable), {}).values() if variable else [None]
        # The first unknown value may only be a way of the student's own, as may its mended form.
        is_own_way = any(seen.statement is each.statement for each in values.unknown[:1])
        is_unlikely = self._is_named or (values.doubted and seen.statement not in values.doubted)
        must_be_known = template in _SELDOM or (is_unlikely and not is_own_way)
        for other in others:
            try:
                after = eval(_compiled(template), {"np": np, "a": before, "b": other})
            except (ValueError, IndexError):
                continue
            is_idle = len(seen.samples) == 1 and np.array_equal(after, before)
            is_sound = values.is_known(after) if must_be_known else not np.isnan(after).any()
            if is_sound and not is_idle:
                return True
        return not others


def _first_value(seen: Watched) -> np.ndarray | None:
    """None unless the sample holds all of it. Student code can forge the sample and its shape."""
    with contextlib.suppress(ValueError):
        if seen.samples and 0 < seen.samples[0].size == math.prod(seen.value.shape) <= SAMPLE:
            return seen.samples[0].reshape(seen.value.shape)
    return None


@functools.cache
def _compiled(template: str) -> CodeType:
    return compile(template, "<template>", "eval")
