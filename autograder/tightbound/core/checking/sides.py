"""The `student` and the `reference` that a check is given, and what a call of theirs does."""

from __future__ import annotations

import copy
import functools
import io
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from tightbound.core.checking import explain_errors
from tightbound.core.checking.answers import Answer
from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.compare import conform
from tightbound.core.checking.containers import Listed
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.oracle import Oracle
from tightbound.core.findings import Failure
from tightbound.core.messages import arguments, wire
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script
from tightbound.core.messages.objects import Operation, Passed, Recorder, defined_as, script_in
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import OVERSIZED, SMALL_REPLY, Outcome, Session


class Side:
    """One module, as a check sees it. Plain calls are made one by one, and the rest as a script."""

    def __init__(self, oracle: Oracle, forms: Forms) -> None:
        self.oracle = oracle
        self.forms = forms
        self.module = _Module(self._look_up)
        self.begin(None)

    def begin(self, trial: Trial | None) -> None:
        self.trial = trial
        self._passed = Passed(trial.check.title if trial else "")
        self._subject = ""
        self._recorder = Recorder(self._perform, self._prepare)

    def _variable(self, name: str) -> Any:
        raise NotImplementedError

    def _outcome(
        self, name: str, args: tuple[Any, ...], times: int | None, right: Outcome | None
    ) -> tuple[Any, Any]:
        """The value, and the right one that it must have the form of. `...` if that is unknown."""
        raise NotImplementedError

    def _look_up(self, name: str) -> Any:
        if name in self.forms.variables:
            return self._variable(name)
        return _Function(functools.partial(self._call, name), lambda: self._remote(name))

    def _remote(self, name: str) -> Any:
        self._subject = self._subject or name
        return self._recorder.remote(defined_as(name))

    def _call(
        self, name: str, times: int | None, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        if self.oracle.is_class(name):
            return self._remote(name)(*args, **kwargs)
        args, kwargs = self._in_order(name, args, kwargs)
        sent = fresh(self._passed.sendable(tuple(args)))
        is_in_place = bool(self.trial and self.trial.check.in_place)
        is_plain = not (kwargs or is_in_place or wire.holds(sent, (Proxy, Callback)))
        right = self._right(name, sent) if is_plain or times else None
        if not right or (wire.holds(right.value, Opaque) and not times):
            return self._remote(name)(*args, **kwargs)
        value, like = self._outcome(name, sent, times, right)
        if times is None:
            return self._conformed(lambda: self.forms.conform(name, value, like), value, like)
        if not isinstance(value, list) or len(value) != times:
            raise self._failed(Failure("type", f"{name} did not answer every call."))
        return [
            self._conformed(functools.partial(self.forms.conform, name, v, like), v, like)
            for v in value
        ]

    def _perform(self, script: Script, operation: Operation) -> Any:
        value, like = self._outcome(self._subject, (script,), None, None)
        if operation.in_place:
            if not (isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], list)):
                raise self._failed(Failure("type", f"{self._subject} gave no usable result."))
            for own, new in zip(operation.args[1:], value[1], strict=False):
                arguments.show_change(own, fresh(new))
            value, like = value[0], like if like is ... else like[0]
        label = f"`{operation.args[1]}`" if operation.verb == "getattr" else "The result"
        return self._conformed(lambda: conform(value, like, label), value, like)

    def _conformed(self, conforming: Callable[[], Any], value: Any, like: Any) -> Any:
        try:
            return fresh(value if like is ... else conforming())
        except Failure as failure:
            raise self._failed(failure) from None

    def _failed(self, failure: Failure) -> Failure:
        return failure

    def _in_order(
        self, name: str, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Sequence[Any], dict[str, Any]]:
        """Arguments go by position where they can, since a student may rename a parameter."""
        rest, left = [], dict(kwargs)
        parameters = self.oracle.parameters(name)
        for parameter, default in list(parameters.items())[len(args) :]:
            if left.keys() & parameters.keys():
                rest.append(left.pop(parameter, default))
        return (*args, *rest), left

    def _prepare(self, operation: Operation) -> Operation:
        verb, args, kwargs, _ = operation
        in_place = verb == "call" and bool(self.trial and self.trial.check.in_place)
        return Operation(verb, self._passed.sendable(args), self._passed.sendable(kwargs), in_place)

    def _right(self, name: str, args: tuple[Any, ...]) -> Outcome:
        outcome = self.oracle.answer(name, args)
        if outcome.status not in ("value", "raised"):
            raise RuntimeError(
                f"the reference has no answer that can be sent for this call of {name}"
            )
        return outcome


class ReferenceSide(Side):
    def _variable(self, name: str) -> Any:
        return self.oracle.key(name)

    def _outcome(
        self, name: str, args: tuple[Any, ...], times: int | None, right: Outcome | None
    ) -> tuple[Any, Any]:
        right = right or self._right(name, args)
        if right.status == "raised":
            raise right.value.rebuilt(from_reference=True)
        return right.value, right.value


class StudentSide(Side):
    session: Session | None = None
    loaded: Loaded | None = None

    def _variable(self, name: str) -> Answer:
        if not self.loaded:
            raise RuntimeError(
                "a self-check answer can be read only inside its own question's test"
            )
        outcome = self.loaded.variable(name)
        if outcome.status != "value":
            raise explain_errors.failure_of(name, outcome, self.loaded)
        if outcome.value is ... or outcome.value is None:
            raise explain_errors.lost_definition(name, self.loaded) or explain_errors.unwritten(
                name
            )
        known = functools.partial(self.oracle.wrong_answers, name)
        return Answer(name, outcome.value, self.forms.variables[name], known)

    def _remote(self, name: str) -> Any:
        if self.trial and (self.oracle.is_class(name) or name == self.trial.check.question):
            self._subject = self.trial.check.question
        else:
            self._subject = name
        return self._recorder.remote(defined_as(name))

    def _failed(self, failure: Failure) -> Failure:
        if self.trial:
            self.trial.failure = failure  # So that `pytest.raises` cannot catch it for a pass.
        return failure

    def _outcome(
        self, name: str, args: tuple[Any, ...], times: int | None, right: Outcome | None
    ) -> tuple[Any, Any]:
        if not self.trial or not self.session or name != self.trial.check.question:
            raise RuntimeError(f"student.{name} can be called only inside a test_{name}__* test")
        # A function that is passed in may count its calls, so the reference must not call it too.
        if (script := script_in(args)) and not script.callbacks:
            right = self._right(name, args)
        try:
            outcome = self.session.call(name, args, times)
        except Failure as stopped:
            raise self._failed(stopped) from None
        if outcome.size > SMALL_REPLY and (
            outcome.size > 4 * len(wire.encode(right and right.value)) * (times or 1)
        ):
            outcome = OVERSIZED
        self.trial.calls.append(Call(name, args, outcome, times))
        if outcome.status != "value":
            failure = explain_errors.failure_of(name, outcome, self.loaded)
            if failure.rung == "unwritten" and script and len(self.trial.calls) > 1:
                failure = explain_errors.partly_written(name, outcome.value, self.loaded)
            if failure.rung == "raised" and (right or self._right(name, args)).status == "raised":
                raise outcome.value.rebuilt(failure=failure)
            raise self._failed(failure)
        if right and right.status == "raised":
            message = f"{name} gives a result where it should raise {right.value.kind}."
            raise self._failed(Failure("value", message))
        return outcome.value, right.value if right else ...


class _Module:
    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self._look_up = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._look_up(name)

    def __deepcopy__(self, memo: Any) -> _Module:
        return self


class _Function:
    """Or a class, whose own attributes are reached through it."""

    def __init__(self, call: Callable[..., Any], remote: Callable[[], Any]) -> None:
        self._call = call
        self._remote = remote

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(None, args, kwargs)

    def repeat(self, times: int, /, *args: Any, **kwargs: Any) -> list[Any]:
        """The results of many calls, between which the generator among the arguments moves on."""
        return self._call(times, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._remote(), name)

    def __deepcopy__(self, memo: Any) -> _Function:
        return self


def fresh(value: Any) -> Any:
    """A copy, so that nothing a check does can reach the next submission or a call's record."""
    if isinstance(value, np.ndarray):
        twin = value.copy()
        if isinstance(value, Listed) and isinstance(twin, Listed):
            twin.original = value.original
        return twin
    if isinstance(value, (float, int, str, FunctionType, _Module, io.IOBase)):
        return value
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(fresh, value))
    return copy.deepcopy(value)
