"""An assignment's questions, each with its points and its checks."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tightbound.core.checking.check import BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.course.mentions import files_in
from tightbound.course.outline import Outline
from tightbound.errors import KitFault, TightboundError
from tightbound.grading.derived.checks import DerivedChecks
from tightbound.grading.derived.draws import INPUTS

if TYPE_CHECKING:
    from tightbound.grading.solutions import Solutions

Checks = dict[str, list[Check]]


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    checks: Sequence[Check]
    replaceable: Sequence[str]  # The earlier functions that the reference may answer for it.


def questions_of(solutions: Solutions, checker: Checker, seed: int) -> dict[str, Question]:
    assignment, functions = solutions.assignment, solutions.functions
    _match_the_reference(solutions)
    written = _collect(solutions, assignment.hidden, checker, seed)
    derived = DerivedChecks(assignment, solutions.module, checker).hidden(seed, written)
    hidden = _in_order(solutions, derived, written)
    questions = {}
    for name, settings in assignment.settings.questions.items():
        if not any(check.kind == "value" for check in hidden.get(name, [])):
            raise TightboundError(
                f"{assignment.place_of(name)} lists {name}, which has no ordinary check. Add "
                f"{INPUTS}{name}(rng) to {assignment.reference}, or a test named "
                f"test_{name}__* in {assignment.hidden}."
            )
        earlier = functions[: functions.index(name)] if name in functions else []
        replaceable = [each for each in earlier if each not in settings.never_replace]
        questions[name] = Question(name, settings.points, hidden[name], replaceable)
    return questions


def public_checks(solutions: Solutions, checker: Checker) -> Checks:
    written = _collect(solutions, solutions.assignment.public, checker, 0)
    derived = DerivedChecks(solutions.assignment, solutions.module, checker).public(written)
    return _in_order(solutions, derived, written)


def is_defined(solutions: Solutions, name: str) -> bool:
    """Whether it could be asked, listed in grading.yml or not."""
    found = getattr(solutions.module, name, None)
    return callable(found) or bool(solutions.forms.variables_of(name))


def place_of(check: Check) -> str:
    assert check.function
    code = inspect.unwrap(check.function).__code__
    return f"{code.co_filename} line {code.co_firstlineno}"


def _in_order(solutions: Solutions, derived: Iterable[Check], written: Checks) -> Checks:
    """Only for the questions that grading.yml lists."""
    listed: Checks = {name: [] for name in solutions.assignment.settings.questions}
    for check in derived:
        listed[check.question].append(check)
    joined = {name: checks + written.get(name, []) for name, checks in listed.items()}
    return {name: checks for name, checks in joined.items() if checks}


def _collect(solutions: Solutions, path: Path, checker: Checker, seed: int) -> Checks:
    try:
        found = collect(path, checker, seed) if path.exists() else {}
    except BrokenChecks as error:
        for file in (file for file in files_in(path) if file.suffix == ".py"):
            Outline(file)  # It puts a syntax error in one line, where pytest takes a page.
        raise KitFault(str(error)) from None
    for name, checks in found.items():
        if not is_defined(solutions, name):
            raise TightboundError(
                f"{place_of(checks[0])} checks {name}, which {solutions.assignment.reference} "
                "lacks. Mend the test's name, or delete it."
            )
    return found


def _match_the_reference(solutions: Solutions) -> None:
    assignment = solutions.assignment
    for question, settings in assignment.settings.questions.items():
        for name in (question, *settings.never_replace):
            if not is_defined(solutions, name):
                raise TightboundError(
                    f"{assignment.place_of(question)} lists {name}, which {assignment.reference} "
                    "lacks. Define it there, or mend the name."
                )
        for variable in solutions.forms.variables_of(question):
            if not hasattr(solutions.module, variable):
                raise TightboundError(f"{assignment.reference} lacks the key `{variable} = ...`.")
    for name, draw in vars(solutions.module).items():
        question = name.removeprefix(INPUTS)
        if question != name and inspect.isfunction(draw) and not is_defined(solutions, question):
            raise TightboundError(
                f"{assignment.reference} line {draw.__code__.co_firstlineno}: there is no "
                f"{question} to draw inputs for. Mend the name, or delete the function."
            )
