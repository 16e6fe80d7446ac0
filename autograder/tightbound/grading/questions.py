"""An assignment's questions, each with its points and its checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tightbound.core.checking.check import BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.course.files import Assignment
from tightbound.errors import KitFault, TightboundError

Checks = dict[str, list[Check]]


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    checks: Sequence[Check]
    replaceable: Sequence[str]  # The earlier functions that the reference may answer for it.


def questions_of(assignment: Assignment, checker: Checker, seed: int) -> dict[str, Question]:
    hidden, functions = _collect(assignment.hidden, checker, seed), checker.oracle.functions
    _match_settings(assignment, checker, hidden)
    questions = {}
    for name, settings in assignment.settings.questions.items():
        earlier = functions[: functions.index(name)] if name in functions else []
        replaceable = [each for each in earlier if each not in settings.never_replace]
        questions[name] = Question(name, settings.points, hidden[name], replaceable)
    return questions


def public_checks(assignment: Assignment, checker: Checker) -> Checks:
    return _collect(assignment.public, checker, 0) if assignment.public.is_file() else {}


def _collect(path: Path, checker: Checker, seed: int) -> Checks:
    try:
        return collect(path, checker, seed)
    except BrokenChecks as error:
        raise KitFault(str(error)) from None


def _match_settings(assignment: Assignment, checker: Checker, hidden: Checks) -> None:
    listing = f"grading.yml (assignments.{assignment.name}.questions)"
    for name in hidden:
        if name not in assignment.settings.questions:
            raise TightboundError(f"{assignment.hidden} checks {name}, which {listing} lacks.")
    for name in assignment.settings.questions:
        if not any(check.kind == "value" for check in hidden.get(name, [])):
            raise TightboundError(
                f"{listing} lists {name}, but {assignment.hidden} "
                f"has no ordinary check named test_{name}__*."
            )
        if name not in checker.oracle.functions and not checker.forms.variables_of(name):
            raise TightboundError(f"{listing} lists {name}, which {assignment.reference} lacks.")
