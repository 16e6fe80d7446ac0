"""Runs checks against a submission: the `student` and `reference` that a test is given."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pytest

from tightbound.core.checking import explain_errors
from tightbound.core.checking.answers import Answer
from tightbound.core.checking.check import Call, Check, Trial
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.oracle import Oracle
from tightbound.core.findings import Cause, Failure
from tightbound.core.running import wire
from tightbound.core.running.loading import Loaded
from tightbound.core.running.session import OVERSIZED, SMALL_REPLY, Session

# What a sound check can raise on a well-formed but absurd answer, such as a singular covariance.
_ABSURD_ANSWER = (ValueError, IndexError, ArithmeticError, MemoryError, np.linalg.LinAlgError)


class Checker:
    def __init__(self, oracle: Oracle, forms: Forms) -> None:
        self.oracle = oracle
        self.forms = forms
        self.student = _Names(self._student)
        self.reference = _Names(self._reference)
        self._trial: Trial | None = None
        self._session: Session | None = None
        self._loaded: Loaded | None = None

    def run(self, check: Check, session: Session | None, loaded: Loaded | None) -> Trial:
        """A self-check needs only `loaded`. An error of the check's own is raised."""
        assert check.function
        trial = self._trial = Trial(check)
        self._session, self._loaded = session, loaded
        check.rewind()
        try:
            with np.errstate(all="ignore"):
                check.function(**{name: _fresh(value) for name, value in check.fixtures.items()})
        except Failure as failure:
            trial.failure = failure.with_traceback(None)
        except (AssertionError, pytest.fail.Exception) as error:
            trial.failure = Failure("value", "The result does not pass this check.", str(error))
        except _ABSURD_ANSWER as error:
            if not trial.calls:
                raise
            message = "The result is not valid enough to be checked for this."
            trial.failure = Failure("value", message, f"{type(error).__name__}: {error}")
        finally:
            self._trial = self._session = self._loaded = None
        return trial

    def run_all(
        self, checks: Sequence[Check], session: Session | None, loaded: Loaded | None
    ) -> Iterator[Trial]:
        """The question's trials, and last whether the function left its arguments alone."""
        trials = []
        for check in checks:
            trials.append(self.run(check, session, loaded))
            yield trials[-1]
        if session:
            yield self.arguments_untouched(checks[0].question, trials)

    def arguments_untouched(self, question: str, trials: Sequence[Trial]) -> Trial:
        trial = Trial(Check(question, "leaves its arguments unchanged", "invariant"))
        calls = [call for each in trials for call in each.calls]
        for call in calls:
            for position, name in enumerate(self.oracle.parameters(call.function)):
                if position in call.outcome.changed:
                    hint = (
                        f"`-=` and `{name}[...] =` write into the caller's array. Make a new one."
                    )
                    cause = Cause("argument-changed", hint)
                    message = f"{call.function} changed its argument {name}."
                    trial.failure = Failure("value", message, cause=cause)
                    return trial
        # A check that was cut short earns nothing, and this one spans all the others.
        cut_short = (each.failure for each in trials if each.failure)
        trial.failure = next((f for f in cut_short if f.rung in ("stopped", "unwritten")), None)
        return trial

    def _student(self, name: str) -> Any:
        if name not in self.forms.variables:
            return _Function(functools.partial(self._call_student, name))
        if not self._loaded:
            raise RuntimeError(
                "a self-check answer can be read only inside its own question's test"
            )
        outcome = self._loaded.variable(name)
        if outcome.status != "value":
            raise explain_errors.failure_of(name, outcome, self._loaded)
        if outcome.value is ... or outcome.value is None:
            raise explain_errors.lost_definition(name, self._loaded) or explain_errors.unwritten(
                name
            )
        known = self.oracle.wrong_answers(name)
        return Answer(name, outcome.value, self.forms.variables[name], known)

    def _reference(self, name: str) -> Any:
        if name in self.forms.variables:
            return self.oracle.key(name)
        return functools.partial(self._call_reference, name)

    def _call_reference(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        right = self._right_answer(name, self._in_order(name, args, kwargs))
        return _fresh(self.forms.conform(name, right, right))

    def _right_answer(self, name: str, args: tuple[Any, ...]) -> Any:
        outcome = self.oracle.answer(name, args)
        if outcome.status == "raised":
            raise ValueError(f"the reference's {name} raised {': '.join(outcome.value[:2])}")
        if outcome.status != "value":
            raise RuntimeError(f"the reference has no answer for this call of {name}")
        return outcome.value

    def _call_student(
        self, name: str, times: int | None, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if not self._trial or not self._session or name != self._trial.check.question:
            raise RuntimeError(f"student.{name} can be called only inside a test_{name}__* test")
        args = _fresh(self._in_order(name, args, kwargs))
        right = self._right_answer(name, args)
        outcome = self._session.ask("call", name, args, times)
        if outcome.size > SMALL_REPLY and outcome.size > 4 * len(wire.encode(right)) * (times or 1):
            outcome = OVERSIZED
        self._trial.calls.append(Call(name, args, outcome))
        if outcome.status != "value":
            raise explain_errors.failure_of(name, outcome, self._loaded)
        if times is None:
            return _fresh(self.forms.conform(name, outcome.value, right))
        if not isinstance(outcome.value, list) or len(outcome.value) != times:
            raise Failure("type", f"{name} did not answer every call.")
        return [self.forms.conform(name, value, right) for value in outcome.value]

    def _in_order(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, ...]:
        """Arguments go by position, since a student may rename a parameter."""
        rest, left = [], dict(kwargs)
        for parameter, default in list(self.oracle.parameters(name).items())[len(args) :]:
            if left:
                rest.append(left.pop(parameter, default))
        if left:
            raise TypeError(f"{name} has no parameter {min(left)}")
        return (*args, *rest)


class _Names:
    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self._look_up = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._look_up(name)

    def __deepcopy__(self, memo: Any) -> _Names:
        return self


class _Function:
    def __init__(self, call: Callable[[int | None, tuple[Any, ...], dict[str, Any]], Any]) -> None:
        self._call = call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(None, args, kwargs)

    def repeat(self, times: int, *args: Any, **kwargs: Any) -> list[Any]:
        """The results of many calls, between which the generator among the arguments moves on."""
        return self._call(times, args, kwargs)


def _fresh(value: Any) -> Any:
    """A copy, so that nothing a check does can reach the next submission or a call's record."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, (float, int, str, _Names)):
        return value
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(_fresh, value))
    return copy.deepcopy(value)
