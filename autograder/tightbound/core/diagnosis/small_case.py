"""Finds an input that can be worked by hand, and that shows the fault which was found."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tightbound.core.checking.check import Attempt, Call
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import as_array
from tightbound.core.diagnosis.calls import arrays_in
from tightbound.core.diagnosis.examination import ENDLESS_STEPS, Examination
from tightbound.core.findings import Cause, SmallCase
from tightbound.core.messages import dataframes, effects, wire
from tightbound.core.messages.arguments import GENERATORS
from tightbound.core.messages.figures import NEW_AXES
from tightbound.core.messages.handles import Callback, Effects, Opaque, Script
from tightbound.core.messages.literals import literal
from tightbound.core.messages.objects import arguments_in, is_drawn, operations_of, script_in
from tightbound.core.repair.units import units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Outcome, Session, Stopped, unpacked

MAX_NUMBERS = 60  # Nobody works through more by hand.
_MAX_CHARACTERS = 1_000  # Longer arguments, such as text, are too much to read in feedback.
_TIME_SHARE = 0.1  # Of a question's time. These inputs are tiny.
_MAX_MESSAGE, _MAX_RESULT, _MAX_PARTS = 120, 300, 10  # What fits into a few lines of feedback.
_SPARES_KEPT = 3  # The smallest may fail for another reason than the one that is found.
_CLEARLY = 0.01  # A relative difference that shows in a sum done by hand.


class SmallCall(NamedTuple):
    """A call on a small input that the student's function gets wrong."""

    call: Call
    is_repeatable: bool


def wrong_small_calls(
    checker: Checker, session: Session, function: str, cases: Sequence[tuple[Any, ...]]
) -> Iterator[SmallCall]:
    """Yield the calls on these small inputs that the student's function gets wrong.

    The student sees these results, so the worker must never have been given a hidden input.
    """
    for args in filter(None, cases):
        call = Call(function, args, session.call(function, args))
        right = checker.oracle.answer(function, args)
        if call.outcome.changed or not checker.agree(call, call.outcome, right):
            again = session.call(function, args)
            is_an_object = wire.holds(again.value, Opaque)  # Two of those cannot be compared.
            yield SmallCall(call, is_an_object or checker.agree(call, call.outcome, again))


def try_small_cases(
    checker: Checker, loaded: Loaded, attempt: Attempt, is_hidden: bool = False
) -> list[SmallCall]:
    """Return the small inputs that a failed function gets wrong.

    After hidden checks they run in a new worker, and spare ones follow if all the others pass.
    """
    function, oracle = attempt.question, checker.oracle
    found: list[SmallCall] = []
    if not checker.forms.variables_of(function) and attempt.ran:
        with contextlib.suppress(Stopped), checker.in_the_course():
            session = checker.session_for(loaded, attempt.replaced, fresh=is_hidden)
            session.allow(loaded.allowance.seconds * _TIME_SHARE)
            if attempt.stalls:
                units = units_of(loaded.program, function, attempt.replaced)
                session.patch([unit.patch() for unit in units], 0, ENDLESS_STEPS)
            wrong_among = functools.partial(wrong_small_calls, checker, session, function)
            found.extend(wrong_among(oracle.small_cases(function)))
            if is_hidden and not found:
                spares = wrong_among(oracle.spare_cases(function))
                found.extend(itertools.islice(spares, _SPARES_KEPT))
    return found


def small_case(
    found: Examination, mistakes: Sequence[Cause], calls: Sequence[SmallCall]
) -> SmallCase | None:
    """Return a small input that shows the diagnosed fault, preferring a clearly wrong result."""
    checker = found.checker
    is_slight = found.attempt.passes_ordinary_checks or found.is_off_by_a_convention
    slight = []
    with contextlib.suppress(Stopped):
        for small in (each for each in calls if _shows_the_fault(found, mistakes, each.call)):
            right = checker.oracle.answer(found.function, small.call.args)
            if not checker.agree(small.call, small.call.outcome, right, rtol=_CLEARLY):
                return described(checker, small, figures=4)
            slight.append(small)
    return described(checker, slight[0], figures=8) if slight and is_slight else None


def _shows_the_fault(found: Examination, mistakes: Sequence[Cause], call: Call) -> bool:
    """Return True if a wrong call fails for the diagnosed reason, and not for another."""
    checker, oracle = found.checker, found.checker.oracle
    failing = [case.call.outcome for case in found.cases[:1] if not case.passes]
    if failing and call.outcome.status != failing[0].status:
        return False
    if keys := [s.key for s in oracle.mistakes_of(call.function) if s.cause in mistakes]:
        theirs = (oracle.answer(call.function, call.args, key) for key in keys)
        return any(checker.agree(call, call.outcome, outcome) for outcome in theirs)
    if found.repair:
        [mended] = found.runner.run([found.repair], call.args, found.fuel)
        return checker.agree(call, unpacked(mended), oracle.answer(call.function, call.args))
    return True


def described(checker: Checker, small: SmallCall, figures: int) -> SmallCase:
    """Return a wrong call as code to paste, with the student's result and the right one."""
    function, args, outcome = small.call.function, small.call.args, small.call.outcome
    got = _in_words(outcome, figures)
    got += ", and it changes an argument" if outcome.changed else ""
    if not small.is_repeatable:
        got += ", after earlier calls. The same call gives another result each time"
    code = _as_code(function, list(checker.oracle.parameters(function)), args)
    return SmallCase(code, got, _in_words(checker.oracle.answer(function, args), figures))


def is_small_enough(args: tuple[Any, ...]) -> bool:
    """Return True if these arguments are plain data, and small enough to work through by hand."""
    values = tuple(arguments_in(args))
    is_plain = not is_drawn(args) and not wire.holds(values, (*GENERATORS, Callback))
    return (
        is_plain
        and len(repr(values)) < _MAX_CHARACTERS
        and sum(a.size for a in arrays_in(values)) <= MAX_NUMBERS
    )


def _as_code(function: str, parameters: list[str], args: tuple[Any, ...]) -> str:
    if script := script_in(args):
        return "\n".join(_script_as_code(script))
    names = [*parameters, *(f"x{n}" for n in range(len(args)))][: len(args)]
    lines = [f"{name} = {_literal(arg, {})}" for name, arg in zip(names, args, strict=True)]
    return "\n".join([*lines, f"{function}({', '.join(names)})"])


def _script_as_code(script: Script) -> Iterator[str]:
    names: dict[str, str] = {}
    operations = list(operations_of(script))
    used = {arg.id for each in operations for arg in each.args if isinstance(arg, Opaque)}
    for number, (verb, args, kwargs, watch) in enumerate(operations):
        in_place = "arguments" in watch
        target, *given = (_literal(arg, names) for arg in args)
        is_last = number == len(operations) - 1
        if in_place and is_last:
            yield f"given = [{', '.join(given)}]"
            given = ["*given"]
        given += [f"{name}={_literal(value, names)}" for name, value in kwargs.items()]
        if verb == "call":
            code = f"{target}({', '.join(given)})"
        elif verb in ("getattr", "setattr"):
            code = " = ".join([f"{target}.{args[1]}", *given[1:]])
        else:
            code = f"{target}.__{verb}__({', '.join(given)})"
        if is_last:
            both = f"{code}, given  # The result, and the arguments after the call."
            yield both if in_place else code
        elif verb == "getattr":
            names[f"{number}.0"] = code
        elif f"{number}.0" in used:
            names[f"{number}.0"] = f"object{number + 1}"
            yield f"object{number + 1} = {code}"
        else:
            yield code


def _literal(value: Any, names: Mapping[str, str]) -> str:
    if isinstance(value, Opaque):
        return "plt.gca()" if value == NEW_AXES else names.get(value.id, value.type_name)
    return literal(value)


def _in_words(outcome: Outcome, figures: int) -> str:
    if outcome.status == "raised" and outcome.value.kind == "OutOfSteps":
        return "it never ends"
    if outcome.status == "raised":
        return f"{outcome.value.kind}: {' '.join(outcome.value.message.split())[:_MAX_MESSAGE]}"
    return _shown(outcome.value, figures) if outcome.status == "value" else "no usable result"


def _shown(value: Any, figures: int) -> str:
    if isinstance(value, Effects):
        return effects.in_words(value, lambda part: _shown(part, figures))
    if isinstance(value, tuple) and len(value) < _MAX_PARTS:
        return f"({', '.join(_shown(part, figures) for part in value)})"
    array = as_array(value)
    is_hollow = isinstance(value, list) and array is not None and not array.size
    if array is None or is_hollow or isinstance(value, int) or dataframes.is_table(value):
        return _literal(value, {})[:_MAX_RESULT]
    if array.size > MAX_NUMBERS or (array.ndim > 1 and not array.size):
        return f"an array of shape {array.shape}"
    if array.ndim:
        return f"[{', '.join(_shown(row, figures) for row in array)}]"
    return f"{round(array.item(), 12) + 0.0:.{figures}g}"
