"""Runs the public checks on the reference, and records what a student's copy may ask for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from tightbound.core.checking.check import BrokenChecks, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.core.checking.oracle import Suspect
from tightbound.core.diagnosis import variations
from tightbound.core.diagnosis.causes import is_comparable
from tightbound.core.findings import Cause
from tightbound.core.running import wire
from tightbound.core.running.session import Outcome
from tightbound.errors import KitFault
from tightbound.grading.solutions import Solutions
from tightbound.release.sources import Sources
from tightbound.student.recording import Entry, Track, to_bytes

_VARIATIONS = (variations.nudges, variations.misreadings, variations.special_cases)


class _Listener:
    """An oracle that notes what the checks ask, and keeps from them what a release must lack."""

    def __init__(self, solutions: Solutions) -> None:
        self.solutions = solutions
        self.asked: list[tuple[str, Sequence[Any]]] = []

    def parameters(self, function: str) -> dict[str, Any]:
        return self.solutions.parameters(function)

    def answer(self, function: str, args: Sequence[Any], suspect: str = "") -> Outcome:
        self.asked.append((function, wire.decode(wire.encode(args))))
        return self.solutions.answer(function, args)

    def suspects(self, function: str, listed: bool = True) -> list[Suspect]:
        return []

    def key(self, variable: str) -> Any:
        raise LookupError(f"students get no key, so check {variable} with is_well_formed()")

    def wrong_answers(self, variable: str) -> list[tuple[Any, Cause]]:
        return []


def record(sources: Sources) -> bytes:
    listener = _Listener(sources.solutions)
    trials = _run_public_checks(sources, listener)
    names = dict.fromkeys([*sources.functions, *(name for name, _ in listener.asked)])
    try:
        return to_bytes({name: _track(name, trials, listener) for name in names})
    except wire.WireError as error:
        raise KitFault(f"{sources.assignment.public}: too much to record: {error}.") from None


def _run_public_checks(sources: Sources, listener: _Listener) -> list[Trial]:
    path = sources.assignment.public
    if not path.is_file():
        raise KitFault(f"{path} is missing. A release needs public checks.")
    checker = Checker(listener, sources.forms)
    try:
        checks = collect(path, checker)
    except BrokenChecks as error:
        raise KitFault(str(error)) from None
    for question in checks.keys() - sources.settings.questions.keys():
        raise KitFault(f"{path} checks {question}, which grading.yml lacks.")
    return sources.solutions.prove(checker, checks)


def _track(name: str, trials: Sequence[Trial], listener: _Listener) -> Track:
    solutions = listener.solutions
    parameters, suspects = solutions.parameters(name), solutions.suspects(name)
    seen: set[bytes] = set()

    def entries(calls: Sequence[tuple[Sequence[Any], bool]]) -> Iterator[Entry]:
        for args, with_suspects in calls:
            if (message := wire.encode(args)) not in seen:
                seen.add(message)
                keys = ["", *(suspect.key for suspect in suspects if with_suspects)]
                outcomes = (solutions.answer(name, args, key) for key in keys)
                yield Entry(args, [(outcome.status, outcome.value) for outcome in outcomes])

    calls = [(t.check.kind, call) for t in trials for call in t.calls if call.function == name]
    ordinary = [(call.args, is_comparable(call)) for kind, call in calls if kind == "value"]
    special = [(call.args, is_comparable(call)) for kind, call in calls if kind != "value"]
    others = [args for function, args in listener.asked if function == name]
    for args in (args for args, comparable in ordinary if comparable):
        others += [varied for vary in _VARIATIONS for _, varied in vary(parameters, args)]
    return Track(
        list(parameters.items()),
        [(suspect.cause.id, suspect.cause.hint) for suspect in suspects],
        list(entries(ordinary)),
        list(entries(special)),
        list(entries([(args, False) for args in others])),
    )
