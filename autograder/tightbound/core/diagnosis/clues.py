"""The lines that a repair or a trace points to, the likeliest first, each with its hint."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable, Iterator, Sequence

from tightbound.core.repair import edits
from tightbound.core.repair.candidates import Candidate
from tightbound.core.repair.data_flow import DataFlow, Place, written
from tightbound.core.repair.tracing import Comparison, Trace
from tightbound.core.repair.units import Unit, called_name, line_of

Clue = tuple[str, int, str]  # A file, a line and a hint.
_UNKNOWN = "Here a value first appears that no right solution works out. Start looking here."
_ORIGIN = "A step that goes wrong works on a value from here. Is it the one that you need?"
_USE = "The other line's value is used here, so the change may belong here instead."
_CALLEE = "The other line calls this, so the change may belong here instead."
_CALLER = "The other line runs in this call. Is it the call that you need here?"
_RAISES = "The error comes from inside this call. Check what it is given."
_ALIAS = "The name that is written into gets its array here. Is that a copy?"
_LOOP = "What does each round of this loop start from?"
_STALE = "This gives the same value in every round. Should it?"
_EMPTY = "Check what this list should hold, from its first entry to its last."
_SPECIAL = "This line runs on the input that fails, and not on ordinary ones."
_DECISION = "The values match a right solution's. Check when this happens, and what it skips."
_PARTLY = "A small change on this line makes part of the result right."
_NEARER = "A small change on this line brings the result nearer to the right one."
_LAST = "The steps up to here match a right solution's. Compare this one with the docstring."
# A slip of these kinds can be undone further on, so the repair may come after it.
_UNDOING = {edits.TRANSPOSE, edits.CALL, edits.NAME, edits.STEP, edits.FACTOR, edits.INDEX}


def of_a_repair(repair: Candidate) -> list[Clue]:
    return [(edit.unit.file, edit.line, edit.cause.hint) for edit in repair.edits]


def around_a_repair(mending: Sequence[Candidate], values: Comparison) -> Iterator[Clue]:
    """A repair can make up for a fault on another line."""
    edit = mending[0].edits[0]
    loop = edit.changes[-1][0].parent if edit.cause == edits.PLACE else None
    if isinstance(loop, (ast.For, ast.While)) and edit.line < loop.lineno:
        yield edit.unit.file, loop.lineno, _LOOP
    if edit.cause == edits.COPY:
        yield from _at(values.flow.origins(edit.unit, written(edit.replaced)), _ORIGIN)[:1]
    for candidate in mending[1:]:
        yield from of_a_repair(candidate)
    node, flow = edit.replaced, values.flow
    if not isinstance(node, ast.expr):
        yield from [*_before_the_unknown(values), *unknown(values)[:1]]
        return
    # What is added to a value, or taken from it, would do as well where the value is used.
    is_movable = mending[0].sort != edits.REPLACES or edit.cause == edits.EXTRA
    uses = _at(flow.uses(edit.unit, node), _USE)[:1] if is_movable else []
    yield from uses if values.is_right(node) else ()
    yield from _at(flow.callees(edit.unit, node), _CALLEE)
    yield from [*_before_the_unknown(values), *unknown(values)[:1]]
    yield from _at(flow.origins(edit.unit, node), _ORIGIN) if edit.cause in _UNDOING else ()
    yield from uses


def unknown(values: Comparison) -> list[Clue]:
    return [(each.unit.file, each.node.lineno, _UNKNOWN) for each in values.unknown]


def without_a_repair(
    values: Comparison, partly: Sequence[Candidate], nearer: Sequence[Candidate]
) -> Iterator[Clue]:
    yield from ((c.edits[0].unit.file, c.edits[0].line, _PARTLY) for c in partly[:1])
    for first in values.unknown[:1]:
        yield from _before_the_unknown(values)
        yield from _at(values.flow.calls.get(first.unit.name, []), _CALLER)[:1]
        yield from ((c.edits[0].unit.file, c.edits[0].line, _NEARER) for c in nearer[:1])
        yield from unknown(values)


def _before_the_unknown(values: Comparison) -> list[Clue]:
    """A wrong choice of what to work on shows only in the next step."""
    origins = (o for each in values.unknown[:1] for o in values.flow.origins(each.unit, each.node))
    return _at([place for place in origins if place[1] not in values.cleared], _ORIGIN)[:1]


def unfinished_calls(units: Sequence[Unit], trace: Trace) -> Iterator[Clue]:
    """Of a function that is known to be right, and raises on what it is given."""
    trusted = {unit.name for unit in units if not unit.is_suspect}
    finished = {each.node for each in trace.watched}
    for unit in units:
        for _, node, statement in unit.sites():
            if called_name(node) in trusted and statement in trace.reached and node not in finished:
                yield unit.file, node.lineno, _RAISES


def aliases(units: Sequence[Unit], write: Clue) -> Iterator[Clue]:
    """Where the name that a line writes into was given its array."""
    for unit in (unit for unit in units if unit.file == write[0]):
        flow = DataFlow((unit, statement, statement) for statement in unit.statements())
        for statement in unit.statements():
            if statement.lineno == write[1] and isinstance(statement, (ast.Assign, ast.AugAssign)):
                yield from _at(flow.origins(unit, written(statement)), _ALIAS)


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


def _at(places: Iterable[Place], hint: str) -> list[Clue]:
    return [(unit.file, node.lineno, hint) for unit, node in places]
