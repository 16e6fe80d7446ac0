"""Selects the calls of a check that can be repeated on a known mistake or on edited code."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tightbound.core.checking.check import BrokenChecks, Call, Check, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import as_array
from tightbound.core.checking.oracle import Oracle
from tightbound.core.messages.arguments import GENERATORS
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in, defined_as, operations_of, script_in
from tightbound.core.running.in_process import LocalSession
from tightbound.core.running.session import Outcome

# Known mistakes run unguarded in the grader, and may square an axis's length.
LONGEST_AXIS = 500


def is_small(call: Call) -> bool:
    """Return True if no array among the call's arguments has a very long axis."""
    arrays = [arg for arg in arguments_in(call.args) if isinstance(arg, np.ndarray)]
    return all(max(array.shape, default=0) <= LONGEST_AXIS for array in arrays)


def is_random(call: Call) -> bool:
    """Return True if the call is given a random generator."""
    return any(isinstance(arg, GENERATORS) for arg in arguments_in(call.args))


def takes_arrays(call: Call) -> bool:
    """Return True if the call is given a NumPy array."""
    return any(isinstance(arg, np.ndarray) for arg in arguments_in(call.args))


def is_comparable(call: Call) -> bool:
    """Return True if another implementation can be run on the call, and should give the same."""
    return is_small(call) and not is_random(call)


def telling_calls(trials: Iterable[Trial]) -> list[Call]:
    """Return these checks' calls that have small inputs and do not just return an object."""
    calls = (call for trial in trials for call in trial.calls)
    return [c for c in calls if is_small(c) and not isinstance(c.outcome.value, Opaque)]


def comparable_calls(trials: Iterable[Trial]) -> list[Call]:
    """Return the calls of these checks on which other code should give the same outcome."""
    return [call for call in telling_calls(trials) if not is_random(call)]


def calls_of(function: str, calls: Iterable[Call]) -> list[Call]:
    """Return the calls of one function or class. A check of a notebook's names may use several."""
    return [replace(call, function=function) for call in calls if _uses(call, function)]


def are_right(checker: Checker, calls: Iterable[Call]) -> bool:
    """Return True if each call had the outcome that the reference has for it."""
    answer = checker.oracle.answer
    return all(checker.agree(c, c.outcome, answer(c.function, c.args)) for c in calls)


def _uses(call: Call, function: str) -> bool:
    if not (script := script_in(call.args)):
        return call.function == function
    # A check takes a class out of a tuple, as `SideAtAPlace.look_up` says.
    targets = (each.args[0] for each in operations_of(script))
    handles = (each[0] if type(each) is tuple else each for each in targets)
    return defined_as(function) in (each for each in handles if isinstance(each, Opaque))


def calls_never_made(checker: Checker, trial: Trial, function: str) -> list[Call]:
    """Return the calls that a check would have made had it not failed, with the right results."""
    if trial.failure and trial.check.function and not any(map(is_random, trial.calls)):
        calls = calls_of_a_right_answer(checker, trial.check)
        calls = calls_of(function, calls) if trial.is_in_a_notebook else calls
        return comparable_calls([Trial(trial.check, calls[len(trial.calls) :])])
    return []


def calls_of_a_right_answer(checker: Checker, check: Check) -> list[Call]:
    """Return the calls that a check makes where every answer is the reference's."""
    with contextlib.suppress(BrokenChecks):
        return checker.run(check, _RightAnswers(checker.oracle), None, []).calls
    return []


class _RightAnswers(LocalSession):
    def __init__(self, oracle: Oracle) -> None:
        super().__init__(capture=False)
        self._oracle = oracle

    def call(self, name: str, args: Sequence[Any], times: int | None = None) -> Outcome:
        return Outcome("missing") if times else self._oracle.answer(name, args)


def arrays_in(value: Any) -> list[np.ndarray]:
    """Return the blocks of numbers in a value, which may be a tuple or a dict of several."""
    if isinstance(value, dict):
        return [array for item in value.values() for array in arrays_in(item)]
    arrays = map(as_array, value if isinstance(value, tuple) else [value])
    return [array for array in arrays if array is not None]


def numbers_in(outcome: Outcome) -> np.ndarray:
    """Return all the numbers that a call returned, as one flat array."""
    arrays = arrays_in(outcome.value) if outcome.status == "value" else []
    return np.concatenate([[], *(array.ravel() for array in arrays)])
