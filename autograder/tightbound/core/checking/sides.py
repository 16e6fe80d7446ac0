"""The `student` and the `reference` that a check is given, and what a call of theirs does."""

from __future__ import annotations

import copy
import functools
import io
import sys
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from tightbound.core.checking import explain_errors
from tightbound.core.checking.answers import SelfCheckAnswer
from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.conform import conform
from tightbound.core.checking.containers import Listed, with_items
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.habits import Habits, habits_of
from tightbound.core.checking.laws import are_draws
from tightbound.core.checking.observing import OBSERVED
from tightbound.core.checking.oracle import Oracle, RightAnswers
from tightbound.core.checking.tiny_values import RoundingErrors
from tightbound.core.findings import Failure
from tightbound.core.messages import arguments, effects, errors, wire
from tightbound.core.messages.aliases import GRADER, Aliases
from tightbound.core.messages.handles import Callback, Effects, Opaque, Proxy, Script
from tightbound.core.messages.objects import (
    DRAW,
    LINEAGE,
    RNG,
    Operation,
    Passed,
    defined_as,
    is_drawn,
    script_in,
    script_of,
)
from tightbound.core.messages.remotes import Recorder
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import OVERSIZED, SMALL_REPLY, Outcome, Session

_CAN_HAVE_EFFECTS = ("call", "enter", "exit", "next")
_MOST_WARNINGS = 100  # Of one call.
_OVERSIZED = 4  # A large result of so many times the right one's bytes is not even compared.


class Side:
    """Passes a check's calls on to the student's code or the reference, through `module`."""

    def __init__(self, oracle: RightAnswers, forms: Forms) -> None:
        self.oracle = oracle
        self.forms = forms
        self.module = _Module(self._look_up)
        self._lineage = functools.cache(self._lineage_in_the_reference)
        self.begin(None)

    def begin(self, trial: Trial | None) -> None:
        """Reset for a new check, whose calls are recorded in `trial`. None ends the last check."""
        self.trial = trial
        check = trial.check if trial else None
        self._habits = habits_of(check.function, check.fixtures.values()) if check else Habits()
        self._own_watch = [*(check.watch if check else ()), *self._habits.watch]
        self._passed = Passed(check.title if check else "")
        self.forget_objects()

    def forget_objects(self) -> None:
        self._subject = ""
        self._recorder = Recorder(self._perform, self._prepare)
        # A check works out right answers from what it passed, so only some let that be changed.
        self._aliases = Aliases(GRADER, lends=effects.ARGUMENTS in self._own_watch)
        self._given: Any = None  # The check's own arguments and keywords of the call under way.

    def _variable(self, name: str) -> Any:
        raise NotImplementedError

    def _error_class(self, name: str) -> type[Exception]:
        raise NotImplementedError

    def _outcome(
        self, name: str, args: tuple[Any, ...], times: int | None, right: Outcome | None
    ) -> tuple[Any, Any]:
        """Make a call, and return its value and the right value, or `...` if that is unknown."""
        raise NotImplementedError

    def _look_up(self, name: str) -> Any:
        if name in self.forms.variables:
            return self._variable(name)
        is_asked = self.trial and name == self.trial.check.question
        if not is_asked and self._lineage(name):
            return self._error_class(name)
        return _Function(self, name)

    def _lineage_in_the_reference(self, name: str) -> str | None:
        """Return the ancestry of the reference's exception class of that name, or else None."""
        functions = self.oracle.functions
        if not functions or (name in functions and not self.oracle.is_class(name)):
            return None
        script = script_of(Operation(LINEAGE, (defined_as(name),), {}))
        # A release records answers by question, and any question will do.
        lineage = self.oracle.answer(functions[0], (script,)).value
        return lineage if isinstance(lineage, str) else None

    def remote(self, name: str) -> Any:
        """Return a proxy for the function or class that the module defines under this name."""
        self._subject = self._subject or name
        return self._recorder.remote(defined_as(name))

    @property
    def _watch(self) -> list[str]:
        observed = OBSERVED.get()
        return sorted({*self._own_watch, *(() if observed is None else observed.watch)})

    def call(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call one of the module's functions or classes, and return what the check is to see.

        A call with only plain data goes as it is. Any other goes as a script of operations.
        """
        if self.oracle.is_class(name):
            return self.remote(name)(*args, **kwargs)
        args, kwargs = self._in_order(name, args, kwargs)
        sent = fresh(self._passed.sendable(tuple(args)))
        if wire.holds((sent, self._passed.sendable(kwargs)), (Proxy, Callback)):
            return self.remote(name)(*args, **kwargs)
        operation = None
        if kwargs or self._watch or wire.holds(sent, Opaque):
            operation = Operation("call", (self.remote(name), *args), kwargs, self._watch)
            sent = (script_of(operation),)
        right = self._right(name, sent)
        if wire.holds(right.value, Opaque):  # It gives an object, which the check may go on to use.
            return self.remote(name)(*args, **kwargs)
        if operation:
            return self._perform(sent[0], operation, name)
        conforming, self._given = functools.partial(self.forms.conform, name), (args, {})
        seen = self._as_seen(conforming, *self._outcome(name, sent, None, right))
        return self._aliases.joined(seen)

    def repeat(self, name: str, times: int, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call a function `times` times with one advancing random generator; return the results."""
        sent = fresh(self._passed.sendable(tuple(self._in_order(name, args, kwargs)[0])))
        values, like = self._outcome(name, sent, times, self._right(name, sent))
        if not isinstance(values, list) or len(values) != times:
            raise self._failed(Failure("type", f"{name} did not answer every call."))
        conforming = functools.partial(self.forms.conform, name)
        return [self._as_seen(conforming, value, like) for value in values]

    def draws(self, name: str, times: int, args: Sequence[Any], watch: Sequence[str]) -> Any:
        """Sample a random function `times` times, independently for student and reference."""
        generators = [arg for arg in args if isinstance(arg, np.random.Generator)]
        if not generators:
            raise TypeError(f"give a random generator among the arguments of {name}")
        seed = int(copy.deepcopy(generators[0]).integers(2**63))
        given = [RNG if isinstance(arg, np.random.Generator) else arg for arg in args]
        operation = Operation(DRAW, (self.remote(name), times, seed, *given), {}, list(watch))
        return self._perform(script_of(operation), operation, name)

    def _perform(self, script: Script, operation: Operation, name: str = "") -> Any:
        """Run the recorded operations on objects, and return the result of the last one."""
        name = name or self._subject
        self._given = None if operation.verb == DRAW else (operation.args, operation.kwargs)
        value, like = self._outcome(name, (script,), None, None)
        if operation.verb == DRAW:
            return self._checked_draws(name, value, like, operation.args[1])
        if isinstance(value, Effects):
            if not effects.is_well_formed(value):
                raise self._failed(Failure("type", f"{name} gave no usable result."))
            given = dict(enumerate(operation.args[1:])) | operation.kwargs
            show_effects(value, given)
            if value.get(effects.IDENTITY, ...) in given:
                return given[value[effects.IDENTITY]]
        value, like = effects.result_in(value), effects.result_in(like)
        if operation.verb == "call" and operation.args[0]._opaque == defined_as(name):
            conforming = functools.partial(self.forms.conform, name)
        else:
            label = f"`{operation.args[1]}`" if operation.verb == "getattr" else "The result"
            conforming = functools.partial(conform, label=label)
        return self._aliases.joined(self._as_seen(conforming, value, like))

    def _checked_draws(self, name: str, draws: Any, like: Any, times: int) -> Any:
        if not are_draws(draws) or len(draws) != times:
            raise self._failed(Failure("type", f"{name} did not answer every call."))
        if isinstance(like, np.ndarray):  # Then every right result has one form.
            self._as_seen(functools.partial(self.forms.conform, name), draws[0], like[0])
        return copy.copy(draws)

    def _as_seen(self, conforming: Callable[[Any, Any], Any], value: Any, like: Any) -> Any:
        """Return a copy of a result in the types that the check expects, or raise a Failure."""
        try:
            conformed = value if like is ... else conforming(value, like)
        except Failure as failure:
            raise self._failed(failure) from None
        if self._habits.asks_for_types:
            conformed = self.forms.named(self._question, value)
        elif self._habits.is_plain_pytest:
            conformed = _with_plain_lists(conformed)
        return fresh(conformed)

    @property
    def _question(self) -> str:
        return self.trial.check.question if self.trial else ""

    def _failed(self, failure: Failure) -> Failure:
        return failure

    def _in_order(
        self, name: str, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Sequence[Any], dict[str, Any]]:
        """Return the arguments by position where they can be, as students may rename parameters."""
        rest, left = [], dict(kwargs)
        parameters = self.oracle.parameters(name)
        for parameter, default in list(parameters.items())[len(args) :]:
            if left.keys() & parameters.keys():
                rest.append(left.pop(parameter, default))
        return (*args, *rest), left

    def _prepare(self, operation: Operation) -> Operation:
        verb, args, kwargs, watch = operation
        if verb in _CAN_HAVE_EFFECTS:
            watch = self._watch
        return Operation(verb, self._passed.sendable(args), self._passed.sendable(kwargs), watch)

    def _right(self, name: str, args: tuple[Any, ...]) -> Outcome:
        outcome = self.oracle.answer(name, args)
        if not outcome.is_an_answer:
            reason = f": it has {outcome.value}" if outcome.status == "unsendable" else ""
            raise RuntimeError(
                f"the reference has no answer that can be sent for this call of {name}{reason}"
            )
        return outcome


def show_effects(value: Effects, given: dict[Any, Any]) -> None:
    """Replay a remote call's prints, warnings and changes to its arguments in this process."""
    for key, new in value.get(effects.ARGUMENTS, {}).items():
        if not arguments.are_alike(given.get(key), new):  # Else its aliases have shown it.
            arguments.show_change(given.get(key), fresh(new))
    sys.stdout.write(value.get(effects.STDOUT, ""))
    sys.stderr.write(value.get(effects.STDERR, ""))
    for lineage, text in value.get(effects.WARNINGS, [])[:_MOST_WARNINGS]:
        if issubclass(category := errors.class_from(lineage), Warning):
            warnings.warn(text, category, stacklevel=1)
    if (observed := OBSERVED.get()) is not None:
        observed.add(fresh(value))


def raised_here(raised: errors.Raised, **marks: Any) -> BaseException:
    """Replay what a remote call printed before it raised, and return its exception."""
    sys.stdout.write(raised.printed)
    return raised.rebuilt(**marks)


def _with_plain_lists(value: Any) -> Any:
    if isinstance(value, Listed):
        return value.original if isinstance(value.original, list) else value.tolist()
    if isinstance(value, tuple):
        return with_items(value, map(_with_plain_lists, value))
    return value


class ReferenceSide(Side):
    """Answers a check's calls of `reference`, from the solution or from its saved outputs."""

    def __init__(self, oracle: RightAnswers, forms: Forms, rounding_errors: RoundingErrors) -> None:
        super().__init__(oracle, forms)
        self._rounding_errors = rounding_errors

    def forget_objects(self) -> None:
        super().forget_objects()
        self.operations = 0  # The calls that it has answered since.

    def _variable(self, name: str) -> Any:
        return self.oracle.key(name)

    def _error_class(self, name: str) -> type[Exception]:
        return errors.class_from(self._lineage(name) or "")

    def repeat(self, name: str, times: int, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        args, _ = self._in_order(name, args, kwargs)
        return list(self.draws(name, times, args, ()))

    def _outcome(
        self, name: str, args: tuple[Any, ...], times: int | None, right: Outcome | None
    ) -> tuple[Any, Any]:
        self.operations += 1
        right = right or self._right(name, args)
        if right.status == "raised":
            raise raised_here(right.value, from_reference=True)
        if not is_drawn(args):
            self._rounding_errors.examine(name, args, right.value)
        return right.value, right.value


class StudentSide(Side):
    """Answers a check's calls of `student` by running the submission, and records each call."""

    oracle: Oracle
    session: Session | None = None
    loaded: Loaded | None = None

    def _variable(self, name: str) -> SelfCheckAnswer:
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
        return SelfCheckAnswer(name, outcome.value, self.forms.variables[name], known)

    def _error_class(self, name: str) -> type[Exception]:
        if not self.session:
            raise RuntimeError(f"student.{name} can be used only inside a test")
        outcome = self.session.lineage(name)
        if outcome.status != "value":
            raise self._failed(explain_errors.failure_of(name, outcome, self.loaded))
        if not isinstance(outcome.value, str):
            raise self._failed(Failure("type", f"{name} should be a class of exception."))
        return errors.class_from(outcome.value)

    def remote(self, name: str) -> Any:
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
        given, self._given = self._given, None
        if given and self.trial.check.sees_aliases:
            self.session.send_along(self._aliases.report(given))
        try:
            outcome = self.session.call(name, args, times)
        except Failure as stopped:
            raise self._failed(stopped) from None
        self._aliases.receive(outcome.aliases)
        if outcome.size > SMALL_REPLY and (
            outcome.size > _OVERSIZED * len(wire.encode(right and right.value)) * (times or 1)
        ):
            outcome = OVERSIZED
        self.trial.calls.append(Call(name, args, outcome, times))
        if outcome.status != "value":
            failure = explain_errors.failure_of(name, outcome, self.loaded)
            if failure.rung == "unwritten" and script and len(self.trial.calls) > 1:
                failure = explain_errors.partly_written(name, outcome.value, self.loaded)
            if failure.rung == "raised" and (right or self._right(name, args)).status == "raised":
                raise raised_here(outcome.value, failure=failure)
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
    """A function or class of the student's or the reference's, such as `student.e_step`."""

    def __init__(self, side: Side, name: str) -> None:
        self._side = side
        self._name = name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._side.call(self._name, args, kwargs)

    def repeat(self, times: int, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Call the function `times` times with one advancing generator; return the results."""
        return self._side.repeat(self._name, times, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._side.remote(self._name), name)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._side.remote(self._name))

    def __deepcopy__(self, memo: Any) -> _Function:
        return self


def draws_of(function: Any, times: int, /, *args: Any, watch: Sequence[str] = ()) -> Any:
    """Return the results of many calls of the student's or the reference's random function.

    The generator among the arguments seeds them, and the two sides' draws are independent.
    """
    if not isinstance(function, _Function):
        raise TypeError("draws_of takes a function such as student.roll or reference.roll")
    return function._side.draws(function._name, times, args, watch)


def fresh(value: Any) -> Any:
    """Return a copy of a value, so that a check cannot alter a fixture or a recorded result."""
    if isinstance(value, np.ndarray):
        twin = value.copy()
        if isinstance(value, Listed) and isinstance(twin, Listed):
            twin.original = value.original
        return twin
    if isinstance(value, (float, int, str, FunctionType, _Module, io.IOBase)):
        return value
    if isinstance(value, tuple):
        return with_items(value, map(fresh, value))
    return copy.deepcopy(value)
