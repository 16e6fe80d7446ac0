"""An assignment's questions, each with its points and its checks."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tightbound.core.checking.check import BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.core.submission.program import module_name
from tightbound.course.mentions import files_in
from tightbound.course.outline import Outline
from tightbound.errors import KitFault, TightboundError
from tightbound.grading.derived.checks import DerivedChecks
from tightbound.grading.derived.draws import INPUTS
from tightbound.grading.derived.plans import BOUNDS
from tightbound.grading.reference import Reference

Checks = dict[str, list[Check]]


@dataclass(frozen=True)
class Question:
    """An autograded question, with its points and its hidden checks."""

    name: str
    points: float
    checks: Sequence[Check]
    replaceable: Sequence[str]  # The earlier functions that the reference may answer for it.


@contextlib.contextmanager
def noting(faults: list[TightboundError]) -> Iterator[None]:
    """Catch an error in the course's files and append it to `faults`, so a run finds them all."""
    try:
        yield
    except TightboundError as fault:
        faults.append(fault)


def raise_all(faults: Sequence[TightboundError]) -> None:
    """Raise one error that holds the messages of all these faults, if there are any."""
    if faults:
        raise type(faults[0])("\n".join(dict.fromkeys(map(str, faults))))


def questions_of(solutions: Reference, checker: Checker, seed: int) -> dict[str, Question]:
    """Return the assignment's questions with their hidden checks, or raise all their faults."""
    faults: list[TightboundError] = []
    questions = sound_questions(solutions, checker, seed, faults)
    raise_all(faults)
    return questions


def sound_questions(
    solutions: Reference, checker: Checker, seed: int, faults: list[TightboundError]
) -> dict[str, Question]:
    """Return the questions whose hidden checks can be built, and list the others' faults."""
    assignment, functions = solutions.assignment, solutions.functions
    faults += map(TightboundError, _orphans(solutions))
    written = _collect(solutions, assignment.hidden, checker, seed, faults)
    questions = {}
    for name, settings in assignment.settings.questions.items():
        with noting(faults):
            _match_the_reference(solutions, name)
            checks = DerivedChecks(solutions, checker).hidden(name, seed, written or ())
            checks += (written or {}).get(name, [])
            if any(check.kind == "value" for check in checks):
                earlier = functions[: functions.index(name)] if name in functions else []
                replaceable = [each for each in earlier if each not in settings.never_replace]
                questions[name] = Question(name, settings.points, checks, replaceable)
            elif written is not None:
                raise TightboundError(
                    f"{assignment.place_of(name)} lists {name}, which has no ordinary check. Add "
                    f"{INPUTS}{name}(rng) to {assignment.reference}, or a test named "
                    f"test_{name}__* in {assignment.hidden}."
                )
    return questions


def public_checks(solutions: Reference, checker: Checker) -> Checks:
    """Return each question's public checks, or raise all their faults."""
    faults: list[TightboundError] = []
    checks = sound_public_checks(solutions, checker, faults)
    raise_all(faults)
    return checks


def sound_public_checks(
    solutions: Reference, checker: Checker, faults: list[TightboundError]
) -> Checks:
    """Return the public checks that can be built, of the questions that grading.yml lists."""
    written = _collect(solutions, solutions.assignment.public, checker, 0, faults) or {}
    found: Checks = {}
    for name in solutions.assignment.settings.questions:
        with noting(faults):
            found[name] = DerivedChecks(solutions, checker).public(name, written)
            found[name] += written.get(name, [])
            _require_no_reference(solutions, written.get(name, []))
    return {name: checks for name, checks in found.items() if checks}


def _require_no_reference(solutions: Reference, public: Sequence[Check]) -> None:
    secretive = {*solutions.placed.answers, *solutions.revealing}
    for check in public:
        if check.question in secretive and "reference" in check.fixtures:
            raise KitFault(
                f"{check.where}: a public check of {check.question} cannot use `reference`, since "
                "that would give students the answer. Move it among the hidden checks."
            )


def is_defined(solutions: Reference, name: str) -> bool:
    """Return True if the reference has an answer of this name, listed in grading.yml or not."""
    if name in solutions.placed.answers or solutions.forms.variables_of(name):
        return True
    reference = solutions.outlines[1]
    return solutions.is_callable(name) or (
        name in reference.binders and not reference.import_of(name)
    )


def _collect(
    solutions: Reference, path: Path, checker: Checker, seed: int, faults: list[TightboundError]
) -> Checks | None:
    """Return the checks in a course's test files, or None if pytest cannot collect them."""
    try:
        found = collect(path, checker, seed) if path.exists() else {}
    except BrokenChecks as error:
        count = len(faults)
        for file in (file for file in files_in(path) if file.suffix == ".py"):
            with noting(faults):
                Outline(file)  # It puts a syntax error in one line, where pytest takes a page.
        faults += [KitFault(str(error))] if len(faults) == count else []
        return None
    faults += (
        TightboundError(
            f"{checks[0].where} checks {name}, which {solutions.assignment.reference} lacks. "
            "Mend the test's name, or delete it."
        )
        for name, checks in found.items()
        if not is_defined(solutions, name)
    )
    return found


def _match_the_reference(solutions: Reference, question: str) -> None:
    assignment = solutions.assignment
    for name in (question, *assignment.settings.questions[question].never_replace):
        if not is_defined(solutions, name):
            raise TightboundError(
                f"{assignment.place_of(question)} lists {name}, {_why_undefined(solutions, name)}"
            )
    for name in solutions.placed.answers.get(question, ()):
        # In a master, the line that sets it may fail. `import` says so, and leaves out its tests.
        is_set = assignment.notebook.is_file() and solutions.loaded.places.settled(question, name)
        is_set = is_set or hasattr(solutions.module, name)
        if not is_set and solutions.value_at(question, name) is None:
            raise TightboundError(
                f"{assignment.place_of(question)} lists {name} as an answer, but "
                f"{assignment.reference} gives it no value. Define it there, or mend the name."
            )
    for variable in solutions.forms.variables_of(question):
        if not hasattr(solutions.module, variable):
            raise TightboundError(f"{assignment.reference} lacks the key `{variable} = ...`.")
        form, key = solutions.forms.variables[variable], getattr(solutions.module, variable)
        try:
            form.read(key)
        except ValueError:
            raise TightboundError(
                f"{solutions.place_of(variable)}: the key of {variable} cannot be read. It should "
                f"be {form.wanted}."
            ) from None


def _why_undefined(solutions: Reference, name: str) -> str:
    assignment = solutions.assignment
    variables = [each for each in vars(solutions.module) if f"{each}_".startswith(f"{name}_")]
    for file, text in solutions.starter.reference_modules.items():
        if name in Outline(Path(file), text).binders:
            cure = f"Add `from {module_name(file)} import {name}` to {assignment.reference}."
            return f"which is in {file}. {cure}"
    if not variables:
        return f"which {assignment.reference} lacks. Define it there, or mend the name."
    return (
        f"which has no form. Add `{variables[0]} = Number()`, or the form that "
        f"fits, to {assignment.forms}, and `{variables[0]} = ...` to {assignment.stub}."
    )


def _orphans(solutions: Reference) -> Iterator[str]:
    """Yield a message for each `inputs_for_NAME` or the like whose NAME is not defined."""
    for name, value in vars(solutions.module).items():
        prefixes = [INPUTS] if inspect.isfunction(value) else BOUNDS.values()
        for prefix in (prefix for prefix in prefixes if name.startswith(prefix)):
            if not is_defined(solutions, question := name.removeprefix(prefix)):
                yield (
                    f"{solutions.place_of(name)}: there is no {question} for {name} to belong to. "
                    "Mend the name, or delete it."
                )
