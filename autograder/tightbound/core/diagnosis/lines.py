"""Chooses the lines to show a student, by weighing the clues that examining their code gave."""

from __future__ import annotations

import ast
import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.compare import close
from tightbound.core.diagnosis.calls import numbers_in
from tightbound.core.diagnosis.examination import Examination, is_endless
from tightbound.core.diagnosis.loose_ends import changed_defaults, lost_values, unchanging_steps
from tightbound.core.findings import Line
from tightbound.core.messages import effects, figures
from tightbound.core.repair.data_flow import variable_under
from tightbound.core.repair.edits import EARLY_RETURN, Edit
from tightbound.core.repair.search import Improvement
from tightbound.core.repair.steps import Steps
from tightbound.core.repair.units import Unit, line_of_step
from tightbound.core.running.session import Stopped
from tightbound.core.submission.syntax import called_name, mutated_by, names_in


class Sign(NamedTuple):
    """A kind of evidence that a line is faulty, with its weight and its hint for the student.

    The weights follow a logistic regression on model-labelled answers.
    """

    weight: int
    hint: str = ""


Clue = tuple[Sign, str, int]  # With a file and a line.

SECOND_LINE = 7  # The weight at which a second line is shown: a strong clue, or two that agree.
_ALIAS = Sign(12, "This gives an argument another name, and a later line writes into it.")
_DEFAULT = Sign(12, "A default value is made once, so what one call adds to it stays for the next.")
_WRITE = Sign(10, "This line writes into an argument.")
_CALL = Sign(10, "The error comes from inside this call. Check what it is given.")
_UNCHANGING = Sign(9, "This works on the same values in every round of its loop.")
_SIZE = Sign(8, "A step that goes wrong works on a value from here. Is it the one you need?")
_OVERFLOW = Sign(7, "Here a value first overflows, underflows, or becomes infinite or NaN.")
_LOST = Sign(6, "A value that this line works out is overwritten, or never used.")
_WRONG = Sign(6, "Here a value first appears that the course's own solutions do not work out.")
_MENDS_A_PART = Sign(6, "A small change on this line makes a part of the result right.")
_SETS_A_DETAIL = Sign(6, "This sets a part of the plot that is not as the docstring says.")
_LACKS_A_DETAIL = Sign(4, "By here the plot lacks something that the docstring asks for.")
_DRAWS = Sign(3, "Check what this draws.")
_RAISES = Sign(5)
_OTHER_ERROR = Sign(12, "An exception is due here, but one of another class.")
_ENDLESS = Sign(3, "This goes on without end. What should make it stop?")
_ORIGIN = _SIZE._replace(weight=3)
_ALSO_WRONG = Sign(3, "This works out a value that the course's own solutions do not.")
_NEARER = Sign(3, "A small change on this line brings the result nearer to the right one.")
_REPLACEABLE = Sign(3, "Check each name, operator and constant here.")
_ONLY_FAILING = Sign(6, "This line runs in the calls that fail, and not in those that pass.")
_MOSTLY_FAILING = Sign(2, "This line runs mostly in the calls that fail.")
_LAST = Sign(1, "Compare this last step with the docstring.")
_CLEARED = Sign(-3)
_PART_RIGHT = 0.2  # A smaller distance means that only a factor or an offset is left.
_AS_NEAR = 0.03  # Edits whose distances from the right result differ by less are equally good.


def faulty_lines(found: Examination) -> list[Line]:
    """Return the one or two lines where an edit mends the code, or else those with most clues."""
    program = found.loaded.program
    if found.repair:
        edits = (each.edit for each in [found.repair, *found.rivals[:1]])
        hints = {_place_of(edit, found): edit.cause.hint for edit in edits}
        return list(filter(None, (program.line(*place, hint) for place, hint in hints.items())))
    weights, hints = Counter[tuple[str, int]](), {}
    for sign, file, line in sorted(set(_clues(found)), reverse=True):
        weights[file, line] += sign.weight
        hints.setdefault((file, line), sign.hint)
    likeliest = [place for place, _ in weights.most_common(2)]
    places = likeliest[:1] + [place for place in likeliest[1:] if weights[place] >= SECOND_LINE]
    return list(filter(None, (program.line(*place, hints[place]) for place in places)))


def _place_of(edit: Edit, found: Examination) -> tuple[str, int]:
    """Return an edit's file and line. For an early return, it is where the call ends without it."""
    if edit.cause != EARLY_RETURN or not found.steps:
        return edit.unit.file, edit.line
    if (outcome := found.cases[0].call.outcome).status == "raised" and outcome.value.line:
        return outcome.value.file, outcome.value.line
    reached = (each for each in edit.unit.statements if each in found.steps.trace.reached)
    returns = [each.lineno for each in reached if isinstance(each, ast.Return)]
    return edit.unit.file, max(returns, default=edit.line)


def _clues(found: Examination) -> Iterator[Clue]:
    with contextlib.suppress(Stopped):
        yield from _of_strict_calls(found)
    if found.cases and (outcome := found.cases[0].call.outcome).status == "raised":
        is_due = found.cases[0].right.status == "raised" and not found.cases[0].passes
        sign = _ENDLESS if is_endless(outcome) else _OTHER_ERROR if is_due else _RAISES
        yield sign, outcome.value.file, outcome.value.line
    yield from _of_improvements(found.improvements)
    if wrong := _wrong_in_the_plots(found):
        yield from _of_the_plots(found.units, wrong)
        if wrong <= figures.DETAILS.keys():  # Then every value that it works out is sound.
            return
    for unit in (unit for unit in found.units if unit.is_suspect):
        yield from ((_LOST, unit.file, each.lineno) for each in lost_values(unit))
        yield from ((_DEFAULT, unit.file, each.lineno) for each in changed_defaults(unit))
        yield from ((_UNCHANGING, unit.file, each.lineno) for each in unchanging_steps(unit))
    if found.steps:
        yield from [] if found.may_use_any_method else _of_wrong_steps(found.steps)
        yield from _of_the_spectrum(found)
        yield from _of_the_structure(found.units, found.steps)


def _of_improvements(improvements: Sequence[Improvement]) -> Iterator[Clue]:
    """Yield clues for the lines where an edit brings the result closest to the right one."""
    if best := min(improvements, key=lambda each: each.rank, default=None):
        edit = best.candidate.edit
        is_part_right = best.mended_cases or best.distance < _PART_RIGHT
        yield _MENDS_A_PART if is_part_right else _NEARER, edit.unit.file, edit.line
        for candidate, mended, distance in improvements:
            is_as_good = mended == best.mended_cases and distance <= best.distance + _AS_NEAR
            if is_as_good and not candidate.edit.is_insertion:
                yield _REPLACEABLE, candidate.edit.unit.file, candidate.edit.line


def _wrong_in_the_plots(found: Examination) -> set[str]:
    """Return the parts of a plot, such as "bars" or "title", that are wrong in the first case."""
    if not found.cases:
        return set()
    call, due, _ = found.cases[0]
    pairs = zip(effects.plots_in(call.outcome.value), effects.plots_in(due.value), strict=False)
    return {name for got, right in pairs for name in right if not close(got.get(name), right[name])}


def _of_the_plots(units: list[Unit], wrong: set[str]) -> Iterator[Clue]:
    """Yield clues for the calls that set a plot's wrong details, or else that draw its data."""
    nodes = [(unit.file, site.node) for unit in units if unit.is_suspect for site in unit.sites]
    calls = [(file, node) for file, node in nodes if isinstance(node, ast.Call)]
    details = wrong & figures.DETAILS.keys()
    naming = [(f, n) for f, n in calls if any(name in ast.unparse(n) for name in details)]
    yield from ((_SETS_A_DETAIL, file, node.lineno) for file, node in naming[-1:])
    if wrong - details:
        calls = [(f, node) for f, node in calls if any(map(names_in, node.args))]
    if calls and not naming:
        file, node = max(calls, key=lambda each: each[1].lineno)
        yield _DRAWS if wrong - details else _LACKS_A_DETAIL, file, node.lineno


def _of_strict_calls(found: Examination) -> Iterator[Clue]:
    """Yield clues for the lines that write into an argument, overflow or underflow."""
    calls = (call for trial in found.attempt.trials for call in trial.calls)
    for call in [call for call in calls if call.outcome.changed][:1]:
        for file, line in _where_it_raises(found, call, "frozen", "ValueError"):
            alias = next(_aliases(found.units, file, line), None)
            yield (_ALIAS, file, alias) if alias else (_WRITE, file, line)
    for call, _, passes in found.cases[:1]:
        is_finite = np.isfinite(numbers_in(call.outcome)).all()
        if not passes and (found.attempt.passes_ordinary_checks or not is_finite):
            for demand in ("nonzero", "finite"):
                for place in _where_it_raises(found, call, demand, "FloatingPointError"):
                    yield _OVERFLOW, *place
                    return


def _where_it_raises(
    found: Examination, call: Call, demand: str, kind: str
) -> list[tuple[str, int]]:
    if is_endless(call.outcome):
        return []
    session = found.checker.session_for(found.loaded, found.attempt.replaced)
    outcome = session.call_strictly(call.function, call.args, demand)
    is_due = outcome.status == "raised" and outcome.value.kind == kind
    return [(outcome.value.file, outcome.value.line)] if is_due else []


def _aliases(units: list[Unit], file: str, line: int) -> Iterator[int]:
    """Yield the earlier lines that assign the variable which this line writes into."""
    for unit in (unit for unit in units if unit.file == file):
        nodes = (node for node in ast.walk(unit.node) if getattr(node, "lineno", 0) == line)
        names = {variable_under(target) for node in nodes for target in mutated_by(node)}
        for statement in reversed(unit.statements):
            match statement:
                case ast.Assign([ast.Name(name)]) if name in names and statement.lineno < line:
                    yield statement.lineno


def _of_wrong_steps(steps: Steps) -> Iterator[Clue]:
    wrong = {step.statement for step in steps.wrong}
    for first in steps.wrong[:1]:
        yield _WRONG, first.unit.file, line_of_step(first.node)
        # A wrong choice of what to work on, or a wrong whole number, shows only in the next step.
        for source in steps.sources(first.unit, first.node):
            if source not in steps.cleared:
                sign = _SIZE if steps.has_no_fractions(source) else _ORIGIN
                yield sign, first.unit.file, source.lineno
    for step in steps.wrong[1:]:
        if wrong.isdisjoint(steps.sources(step.unit, step.node)):
            yield _ALSO_WRONG, step.unit.file, line_of_step(step.node)
    for step in steps.trace.watched:
        if step.statement in steps.cleared:
            yield _CLEARED, step.unit.file, step.statement.lineno


def _of_the_spectrum(found: Examination) -> Iterator[Clue]:
    scores = {
        (unit.file, statement.lineno): found.spectrum[statement]
        for unit in found.units
        if unit.is_suspect
        for statement in unit.statements
        if statement in found.spectrum and not hasattr(statement, "body")
    }
    if len(set(found.spectrum.values())) > 1 and scores:
        top = max(scores.values())
        sign = _ONLY_FAILING if top == 1 else _MOSTLY_FAILING
        yield from ((sign, *place) for place, score in scores.items() if score == top)


def _of_the_structure(units: list[Unit], steps: Steps) -> Iterator[Clue]:
    """Yield clues for a call of a right function that failed, and for the last computation."""
    trusted = {unit.name for unit in units if not unit.is_suspect}
    finished, reached = {each.node for each in steps.trace.watched}, steps.trace.reached
    for unit in (unit for unit in units if unit.is_suspect):
        for _, node, statement in unit.sites:
            if called_name(node) in trusted and statement in reached and node not in finished:
                yield _CALL, unit.file, node.lineno
    computed = [w for w in steps.trace.watched if isinstance(w.node, (ast.BinOp, ast.Call))]
    yield from ((_LAST, step.unit.file, line_of_step(step.node)) for step in computed[-1:])
