"""The lines that a repair or a trace points to, the likeliest first, each with its hint."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence

from tightbound.core.repair import edits
from tightbound.core.repair.candidates import Candidate
from tightbound.core.repair.tracing import Comparison, Trace
from tightbound.core.repair.units import Unit, line_of

Clue = tuple[str, int, str]  # A file, a line and a hint.
_UNKNOWN = "Here a value first appears that no right solution works out. Start looking here."
_ORIGIN = "The other line works on a value from here. Is it the one that you need?"
_CALLER = "The other line runs in this call. Is it the call that you need here?"
_LOOP = "What does each round of this loop start from?"
_STALE = "This gives the same value in every round. Should it?"
_EMPTY = "Check what this list should hold, from its first entry to its last."
_SPECIAL = "This line runs on the input that fails, and not on ordinary ones."
_DECISION = "The values match a right solution's. Check when this happens, and what it skips."
_PARTLY = "A small change on this line makes part of the result right."
_LAST = "The steps up to here match a right solution's. Compare this one with the docstring."


def of_a_repair(repair: Candidate) -> list[Clue]:
    return [(edit.unit.file, edit.line, edit.cause.hint) for edit in repair.edits]


def around_a_repair(mending: Sequence[Candidate], values: Comparison) -> Iterator[Clue]:
    """A repair can make up for a fault on another line."""
    edit = mending[0].edits[0]
    loop = edit.changes[-1][0].parent if edit.cause == edits.PLACE else None
    if isinstance(loop, (ast.For, ast.While)) and edit.line < loop.lineno:
        yield edit.unit.file, loop.lineno, _LOOP
    for candidate in mending[1:]:
        yield from of_a_repair(candidate)
    yield from unknown(values)[:1]
    if edit.cause in (edits.TRANSPOSE, edits.COPY):
        yield from (
            (u.file, s.lineno, _ORIGIN) for u, s in values.origins(edit.unit, edit.replaced)
        )


def unknown(values: Comparison) -> list[Clue]:
    return [(each.unit.file, each.node.lineno, _UNKNOWN) for each in values.unknown]


def partly_mending(candidates: Sequence[Candidate]) -> list[Clue]:
    return [(c.edits[0].unit.file, c.edits[0].line, _PARTLY) for c in candidates]


def around_the_unknown(values: Comparison) -> Iterator[Clue]:
    for first in values.unknown[:1]:
        yield from ((unit.file, call.lineno, _CALLER) for unit, call in values.calls_of(first.unit))
        yield from unknown(values)
        origins = values.origins(first.unit, first.node)
        yield from ((u.file, s.lineno, _ORIGIN) for u, s in origins if s not in values.cleared)


def last_resort(units: Sequence[Unit], values: Comparison) -> Iterator[Clue]:
    """Where every value is right, the fault is in which are used, or in a step left out."""
    yield from ((each.unit.file, each.node.lineno, _STALE) for each in values.unchanging()[:1])
    decisions = ((u, s) for u in units if u.is_suspect for s in u.decisions_in_loops())
    for unit, decision in itertools.islice(decisions, 1):
        yield unit.file, line_of(decision), _DECISION
        for statement in unit.statements():
            match statement:
                case ast.Assign([ast.Name()], ast.List([])) if statement in values.returned:
                    yield unit.file, statement.lineno, _EMPTY
    yield from ((each.unit.file, each.node.lineno, _LAST) for each in values.last_steps())


def only_in(failing: Trace, ordinary: Sequence[Trace]) -> list[Clue]:
    usual = {each.statement for trace in ordinary for each in trace.watched}
    only = (each for each in failing.watched if ordinary and each.statement not in usual)
    return [(each.unit.file, each.node.lineno, _SPECIAL) for each in only]
