"""Selects the calls of a check that can be repeated on a known mistake or on edited code."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.check import BrokenChecks, Call, Check, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import as_array
from tightbound.core.checking.oracle import Oracle
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in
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
    return any(isinstance(arg, np.random.Generator) for arg in arguments_in(call.args))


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


def calls_never_made(checker: Checker, trial: Trial) -> list[Call]:
    """Return the calls that a check would have made had it not failed, with the right results."""
    if trial.failure and trial.check.function and not any(map(is_random, trial.calls)):
        rest = calls_of_a_right_answer(checker, trial.check)[len(trial.calls) :]
        return comparable_calls([Trial(trial.check, rest)])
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
