"""Runs checks against a submission: the `student` and `reference` that a test is given."""

from __future__ import annotations

import copy
import functools
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pytest

from tightbound.core.checking import explain_errors
from tightbound.core.checking.answers import Answer
from tightbound.core.checking.check import Attempt, BrokenChecks, Call, Check, Trial
from tightbound.core.checking.compare import close
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.oracle import Oracle
from tightbound.core.findings import Cause, Failure
from tightbound.core.running import wire
from tightbound.core.running.interpreter import STANDARD_ERRORS
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import OVERSIZED, SMALL_REPLY, Outcome, Raised, Session

_ABSURD_ANSWER = (ValueError, IndexError, ArithmeticError, MemoryError)


class Checker:
    def __init__(self, oracle: Oracle, forms: Forms) -> None:
        self.oracle = oracle
        self.forms = forms
        self.student = _Names(self._student)
        self.reference = _Names(self._reference)
        self._trial: Trial | None = None
        self._session: Session | None = None
        self._loaded: Loaded | None = None

    def attempt(
        self,
        checks: Sequence[Check],
        loaded: Loaded,
        replaced: Sequence[str] = (),
        *,
        fresh: bool = False,
        time_share: float = 1,
    ) -> Attempt:
        """Runs one question's checks, with the reference answering for the `replaced` functions."""
        if self.forms.variables_of(checks[0].question):
            return Attempt(list(self.run_all(checks, None, loaded)))
        session = self.session_for(loaded, replaced, fresh=fresh)
        session.allow(loaded.allowance.seconds * time_share)
        return Attempt(list(self.run_all(checks, session, loaded)), replaced, session.printed)

    def session_for(
        self, loaded: Loaded, replaced: Sequence[str] = (), *, fresh: bool = False
    ) -> Session:
        return loaded.start({name: self.oracle.parameters(name) for name in replaced}, fresh)

    def run_all(
        self, checks: Sequence[Check], session: Session | None, loaded: Loaded | None
    ) -> Iterator[Trial]:
        """The question's trials, and last whether the function left its arguments alone."""
        trials: list[Trial] = []
        for check in checks:
            trials.append(self.run(check, session, loaded, trials))
            yield trials[-1]
        if session:
            yield self.arguments_untouched(checks[0].question, trials)

    def run(
        self, check: Check, session: Session | None, loaded: Loaded | None, earlier: Sequence[Trial]
    ) -> Trial:
        """A self-check needs only `loaded`. A slip in the check itself raises BrokenChecks."""
        assert check.function
        trial = self._trial = Trial(check)
        self._session, self._loaded = session, loaded
        for rewind in check.rewinds:
            rewind()
        try:
            with np.errstate(all="ignore"):
                check.function(**{name: _fresh(value) for name, value in check.fixtures.items()})
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            trial.failure = trial.failure or self._failure_from(error, trial, earlier)
            trial.failure.__traceback__ = trial.failure.__context__ = None
        finally:
            self._trial = self._session = self._loaded = None
        return trial

    def _failure_from(
        self, error: BaseException, trial: Trial, earlier: Sequence[Trial]
    ) -> Failure:
        if isinstance(failure := getattr(error, "failure", error), Failure):
            return failure
        is_verdict = isinstance(error, (AssertionError, pytest.fail.Exception))
        if is_verdict and not isinstance(error, pytest.xfail.Exception):
            return Failure("value", "The result does not pass this check.", str(error))
        # A sound check can choke on an absurd answer, such as a covariance that has no inverse.
        is_known_wrong = isinstance(error, _ABSURD_ANSWER) and any(each.failure for each in earlier)
        is_refused = hasattr(error, "from_reference") or isinstance(error, np.linalg.LinAlgError)
        if trial.calls and (is_known_wrong or (is_refused and self._any_differs(trial.calls))):
            message = "The result is not valid enough to be checked for this."
            return Failure("value", message, f"{type(error).__name__}: {error}")
        raise BrokenChecks.by(error, trial.check)

    def _any_differs(self, calls: Sequence[Call]) -> bool:
        return not all(
            self.agree(c, c.outcome, self.oracle.answer(c.function, c.args)) for c in calls
        )

    def agree(self, call: Call, a: Outcome, b: Outcome, **tolerances: float) -> bool:
        """Whether two outcomes of the call mean the same."""
        if a.status == b.status == "raised":
            return bool(a.value[:2] == b.value[:2])
        if not a.status == b.status == "value":
            return False
        right = self.oracle.answer(call.function, call.args).value
        try:
            forms = [
                self.forms.in_standard_form(call.function, each.value, right) for each in (a, b)
            ]
            return close(forms[0], forms[1], **tolerances)
        except (Failure, ValueError, IndexError):
            return close(a.value, b.value, **tolerances)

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
        right = self._right_outcome(name, self._in_order(name, args, kwargs))
        if right.status == "raised":
            raise _rebuilt(right.value, from_reference=True)
        return _fresh(self.forms.conform(name, right.value, right.value))

    def _right_outcome(self, name: str, args: tuple[Any, ...]) -> Outcome:
        outcome = self.oracle.answer(name, args)
        if outcome.status not in ("value", "raised"):
            raise RuntimeError(f"the reference has no answer for this call of {name}")
        return outcome

    def _call_student(
        self, name: str, times: int | None, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if not self._trial or not self._session or name != self._trial.check.question:
            raise RuntimeError(f"student.{name} can be called only inside a test_{name}__* test")
        args = _fresh(self._in_order(name, args, kwargs))
        try:
            return self._answer(name, args, times, self._trial, self._session)
        except Failure as failure:
            self._trial.failure = failure  # So that `pytest.raises` cannot catch it for a pass.
            raise

    def _answer(
        self, name: str, args: tuple[Any, ...], times: int | None, trial: Trial, session: Session
    ) -> Any:
        right, outcome = self._right_outcome(name, args), session.call(name, args, times)
        if outcome.size > SMALL_REPLY and outcome.size > 4 * len(wire.encode(right.value)) * (
            times or 1
        ):
            outcome = OVERSIZED
        trial.calls.append(Call(name, args, outcome, times))
        if outcome.status != "value":
            failure = explain_errors.failure_of(name, outcome, self._loaded)
            if right.status == outcome.status == "raised" and failure.rung == "raised":
                raise _rebuilt(outcome.value, failure=failure)
            raise failure
        if right.status == "raised":
            raise Failure("value", f"{name} gives a result where it should raise an exception.")
        if times is None:
            return _fresh(self.forms.conform(name, outcome.value, right.value))
        if not isinstance(outcome.value, list) or len(outcome.value) != times:
            raise Failure("type", f"{name} did not answer every call.")
        return [self.forms.conform(name, value, right.value) for value in outcome.value]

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


def _rebuilt(raised: Raised, **marks: Any) -> BaseException:
    """An exception of the same standard class and text, which a check can expect."""
    base = STANDARD_ERRORS.get(raised.base, Exception)
    members = {"__init__": lambda self: None, "__str__": lambda self: raised.message, **marks}
    try:
        return type(base.__name__, (base if issubclass(base, Exception) else Exception,), members)()
    except TypeError:  # An exception group cannot be made without its members.
        return type("Exception", (Exception,), members)()


def _fresh(value: Any) -> Any:
    """A copy, so that nothing a check does can reach the next submission or a call's record."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, (float, int, str, _Names)):
        return value
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(_fresh, value))
    return value if isinstance(value, io.IOBase) else copy.deepcopy(value)
