"""Records the reference's outputs on the public checks, so that students need no solution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np

from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import is_comparable, is_small
from tightbound.core.messages import wire
from tightbound.core.messages.handles import Callback
from tightbound.core.running.session import Outcome
from tightbound.course.files import Assignment
from tightbound.errors import KitFault
from tightbound.grading.questions import public_checks
from tightbound.grading.solutions import Solutions
from tightbound.release.sources import Sources
from tightbound.student.recording import RecordedCall, RecordedFunction, to_bytes


class _LoggedSolutions(Solutions):
    """The solutions, wrapped to log each call that a check makes and to refuse answer keys."""

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self.asked: list[tuple[str, Sequence[Any]]] = []
        # Calls that pass a function or an iterator, which may have a state and so cannot be redone.
        self.with_callbacks: dict[tuple[str, bytes], RecordedCall] = {}
        self._calls_back: list[bytes] = []

    def answer(self, function: str, args: Sequence[Any], mistake: str = "") -> Outcome:
        self.asked.append((function, wire.sent(args)))
        passed: dict[str, Callback] = {}
        message = wire.encode(args, passed)
        if not passed:
            return super().answer(function, args)
        logged = {key: Callback.of(key, partial(self._call, each)) for key, each in passed.items()}
        self._calls_back = []
        outcome = super().answer(function, wire.decode(message, logged.get))
        entry = RecordedCall(args, [(outcome.status, outcome.value)], b"", self._calls_back)
        self.with_callbacks.setdefault((function, message), entry)
        return outcome

    def _call(self, callback: Callback, /, *args: Any, **kwargs: Any) -> Any:
        self._calls_back.append(wire.encode((callback.key, args, kwargs)))
        return callback(*args, **kwargs)

    def key(self, variable: str) -> Any:
        raise LookupError(f"students get no key, so check {variable} with is_well_formed()")


def record(sources: Sources) -> bytes:
    """Return the outputs of the reference and the known mistakes on the public inputs, as bytes."""
    listener = _LoggedSolutions(sources.assignment)
    trials = _run_public_checks(sources, listener)
    asked = [name for name, _ in listener.asked if name not in listener.revealing]
    names = dict.fromkeys([*sources.functions, *asked])
    try:
        tracks = {name: _track(name, trials, sources.solutions, listener) for name in names}
        return to_bytes(tracks)
    except wire.WireError as error:
        raise KitFault(f"{sources.assignment.public}: too much to record: {error}.") from None


def _run_public_checks(sources: Sources, listener: _LoggedSolutions) -> list[Trial]:
    checker = Checker(listener, sources.forms)
    checks = public_checks(sources.solutions, checker)
    if not checks and sources.settings.questions:
        raise KitFault(f"A release needs public checks. Write some in {sources.assignment.public}.")
    return sources.solutions.prove(checker, checks)


def _track(
    name: str, trials: Sequence[Trial], solutions: Solutions, listener: _LoggedSolutions
) -> RecordedFunction:
    """Return one function's recorded inputs, and the reference's and each mistake's outputs."""
    parameters, mistakes = solutions.parameters(name), solutions.mistakes_of(name)

    def entry(args: Sequence[Any], keys: Sequence[str] = (), steps: bytes = b"") -> RecordedCall:
        outcomes = (solutions.answer(name, args, key) for key in ["", *keys])
        right, *wrong = [(outcome.status, outcome.value) for outcome in outcomes]
        first = listener.with_callbacks.get((name, wire.encode(args)), RecordedCall(args, [right]))
        return first._replace(outcomes=[*first.outcomes, *wrong], steps=steps)

    def in_full(call: Call) -> RecordedCall:
        keys = [mistake.key for mistake in mistakes] if is_comparable(call) else []
        steps = solutions.steps(name, call.args) if is_small(call) else np.zeros(0)
        return entry(call.args, keys, steps.astype("<f4").tobytes())

    calls = [(t.check.kind, call) for t in trials for call in t.calls if call.function == name]
    ordinary = {wire.encode(call.args): call for kind, call in calls if kind == "value"}
    special = {wire.encode(call.args): call for kind, call in calls if kind != "value"}
    others = {wire.encode(args): args for function, args in listener.asked if function == name}
    return RecordedFunction(
        None if solutions.is_class(name) else list(parameters.items()),
        [astuple(mistake.cause) for mistake in mistakes],
        [in_full(call) for call in ordinary.values()],
        [in_full(call) for key, call in special.items() if key not in ordinary],
        [entry(args) for key, args in others.items() if key not in ordinary and key not in special],
        [entry(args, [s.key for s in mistakes]) for args in solutions.small_cases(name)],
    )
