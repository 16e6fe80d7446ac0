"""Proofs at one seed, function by function, in this process. The code is the course's own."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.diagnosis.diagnose import diagnose
from tightbound.core.running.in_process import LocalRunner, session_of
from tightbound.course.settings import read_entries
from tightbound.grading.grader import Grader
from tightbound.verification.mutants import mutants_of
from tightbound.verification.tally import Tally

_SECONDS = 10.0
# A mutant that takes this much longer than the reference is taken to loop forever.
_SLOWER, _LEAST_SECONDS = 20, 1.0
_CONSTANTS: dict[str, Callable[[tuple[int, ...]], Any]] = {
    **{str(value): lambda shape, value=value: value for value in (0, 1, 2, 3, -1, 0.5)},
    "uniform rows": lambda shape: 1 / (shape[-1] if shape else 1),
}


def prove_seed(grader: Grader, seed: int) -> Tally:
    tally = Tally()
    grader.draw_inputs(seed)
    grader.prove_reference()
    tally.record("right", seed)
    for problem in _alternatives(grader):
        tally.record("right", seed, problem)
    equivalent = read_entries(grader.assignment.equivalent_mutants)
    for name in grader.functions:
        for problem in _constants(grader, name):
            tally.record("blank", seed, problem)
        for problem in _mistakes(grader, name):
            tally.record("mistakes", seed, problem)
        for problem in _mutants(grader, name, equivalent.get(name) or {}):
            tally.record("mutants", seed, problem)
        for label, reason in (equivalent.get(name) or {}).items():
            tally.equivalent[f"{name}: {label}"] = reason
    return tally


def _alternatives(grader: Grader) -> Iterator[str]:
    for program in grader.solutions.alternatives:
        with grader.load(program, LocalRunner()) as loaded:
            attempts = (grader.checker.attempt(checks, loaded) for checks in grader.hidden.values())
            failed = next((trial for attempt in attempts for trial in attempt.failed), None)
        yield f"{program.name} fails {_describe(failed)}" if failed else ""


def _describe(trial: Trial) -> str:
    message = trial.failure.message if trial.failure else ""
    return f'{trial.check.question}\'s check "{trial.check.title}": {message}'


def _trials(
    grader: Grader, name: str, function: Callable[..., Any], seconds: float = _SECONDS
) -> Iterator[Trial]:
    with contextlib.closing(
        session_of(vars(grader.solutions.module) | {name: function}, seconds)
    ) as session:
        yield from grader.checker.run_all(grader.hidden[name], session, None)


def _constants(grader: Grader, name: str) -> Iterator[str]:
    def fill(like: Any, constant: Callable[[tuple[int, ...]], Any]) -> Any:
        if isinstance(like, tuple):
            return tuple(fill(part, constant) for part in like)
        return np.full(np.shape(like), constant(np.shape(like)))

    for label, constant in _CONSTANTS.items():

        def answer(*args: Any, constant: Any = constant) -> Any:
            return fill(grader.solutions.answer(name, args).value, constant)

        problem = ""
        for trial in _trials(grader, name, answer):
            if trial.check.kind != "value":
                break
            if not trial.failure:
                problem = f"the constant answer {label} passes {_describe(trial)}"
        yield problem


def _mistakes(grader: Grader, name: str) -> Iterator[str]:
    for suspect in grader.solutions.suspects(name):
        trials = list(_trials(grader, name, grader.solutions.implementation(name, suspect.key)))
        named = [cause.id for cause in diagnose(grader.checker, Attempt(trials)).causes]
        if not any(trial.failure for trial in trials):
            yield f"the mistake {suspect.key} loses no marks"
        elif suspect.cause.id not in named:
            yield f"the mistake {suspect.key} is named as {', '.join(named) or 'nothing'}"
        else:
            yield ""


def _mutants(grader: Grader, name: str, equivalent: dict[str, str]) -> Iterator[str]:
    with grader.solutions.importable():
        mutants = mutants_of(grader.solutions.source, name, vars(grader.solutions.module))
    started = time.process_time()
    for trial in _trials(grader, name, grader.solutions.implementation(name), float("inf")):
        if trial.failure:  # Then every mutant would seem to be caught.
            yield f"the reference fails {_describe(trial)}"
    seconds = _LEAST_SECONDS + _SLOWER * (time.process_time() - started)
    for label, (line, mutant) in mutants.items():
        trials = _trials(grader, name, mutant, min(seconds, grader.assignment.limits.cpu_seconds))
        failed = next((trial for trial in trials if trial.failure), None)
        if failed and label in equivalent:
            yield f"the mutant `{label}` is listed as equivalent, but fails {_describe(failed)}"
        elif not failed and not equivalent.get(label):
            yield (
                f"{grader.assignment.reference} line {line}: a mutant of {name} survives: "
                f"`{label}`. Add an input on which it is wrong, or if it is right, list it in "
                f"{grader.assignment.equivalent_mutants}."
            )
        else:
            yield ""
    for label in equivalent.keys() - mutants.keys():
        yield f"`{label}` is listed as equivalent, but is not a mutant of {name}"
