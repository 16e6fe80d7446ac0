"""An assignment's right and known-wrong answers: its reference, mistakes and small cases."""

from __future__ import annotations

import contextlib
import functools
import runpy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.check import BrokenChecks, Call, Check, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.oracle import KnownMistake
from tightbound.core.diagnosis.small_case import is_small_enough
from tightbound.core.findings import Cause
from tightbound.core.messages import effects, wire
from tightbound.core.messages.objects import script_in, watched_in
from tightbound.core.repair.tracing import Tracer, magnitudes
from tightbound.core.repair.units import units_of
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Rules
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import decode_source
from tightbound.course.files import Assignment
from tightbound.errors import KitFault
from tightbound.grading.blame import blaming
from tightbound.grading.derived.checks import DerivedQuestion, derived_question
from tightbound.grading.questions import Checks, sound_public_checks
from tightbound.grading.reference import Reference
from tightbound.grading.reference_faults import reference_fault
from tightbound.mistakes import Mistake, WrongAnswer

_REMEMBERED_TRACES = 1_000
# scipy.stats takes as long to import as the rest of a run, and a trace sees nothing inside it.
_WITHOUT_STATS = Rules(refused=["scipy.stats"])


class Solutions(Reference):
    """Gives grading the right and the known-wrong answers, from an assignment's solutions/."""

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self.tolerance = assignment.tolerance.rtol, assignment.tolerance.atol
        self.mistakes_of = functools.cache(self._mistakes_of)
        self.small_cases = functools.cache(self._small_cases)
        self.spare_cases = functools.cache(self._spare_cases)
        self._steps = functools.lru_cache(_REMEMBERED_TRACES)(
            lambda function, message, question: self._trace_right_solutions(
                function, wire.decode(message)
            )
        )

    def derived(self, name: str) -> DerivedQuestion | None:
        """Return the checks that follow from a question's `inputs_for_` function, if it has one."""
        return derived_question(self, name)

    def implementation(self, function: str, mistake: str = "") -> Callable[..., Any]:
        """Return the reference's function, or the wrong version that has that mistake's key."""
        return self.mistakes[mistake].function if mistake else super().implementation(function)

    def prove(self, checker: Checker, checks: Mapping[str, Sequence[Check]]) -> list[Trial]:
        """Run checks on the reference and return their results. Raises KitFault if one fails."""
        try:
            with self._reference_to_check() as loaded:
                trials = [
                    t for each in checks.values() for t in checker.attempt(each, loaded).trials
                ]
        except BrokenChecks as error:
            raise KitFault(str(error)) from None
        if failed := next((trial for trial in trials if trial.failure), None):
            raise KitFault(reference_fault(self, failed))
        return trials

    def _reference_to_check(self) -> contextlib.AbstractContextManager[Loaded]:
        if self.placed.answers:  # Its top level may be slow, so one load serves every proof.
            return contextlib.nullcontext(self.loaded_to_be_checked)
        return Loaded(self.program, LocalRunner(), self.functions, list(self.forms.variables))

    @functools.cached_property
    def _declared(self) -> dict[str, Any]:
        if not self.assignment.mistakes.is_file():
            return {}
        with blaming(self.assignment, self.assignment.mistakes), self.importable():
            return runpy.run_path(str(self.assignment.mistakes))

    @property
    def mistakes(self) -> dict[str, Mistake]:
        """The known mistakes of functions and classes, by their names in the file."""
        return {name: value for name, value in self._declared.items() if isinstance(value, Mistake)}

    @property
    def all_wrong_answers(self) -> Sequence[WrongAnswer]:
        """The known wrong values of self-check answers and variables."""
        return self._declared.get("WRONG_ANSWERS", [])

    def reasoning(self, question: str) -> str:
        """Return the course's explanation of a question's key, or ""."""
        return str(self._declared.get("REASONING", {}).get(question, ""))

    def wrong_answers(self, variable: str) -> list[tuple[Any, Cause]]:
        """Return the known wrong values of one variable, each with its cause."""
        known = self.all_wrong_answers
        return [
            (each.value, Cause(each.id, each.hint)) for each in known if each.variable == variable
        ]

    def steps(self, function: str, args: Sequence[Any]) -> np.ndarray:
        """Return the sorted magnitudes of the intermediate values of right solutions on a call."""
        script = script_in(args)
        if script and script.callbacks:
            return self._trace_right_solutions(function, args)
        return self._steps(function, wire.encode(args), self._question)

    def _trace_right_solutions(self, function: str, args: Sequence[Any]) -> np.ndarray:
        if self.placed.answers:
            tracer = Tracer(units_of(self.loaded.program, function))
            return tracer.run(self.loaded.start(), function, args, every_value=True).numbers
        found, displays = [], not watched_in(args).isdisjoint(effects.DISPLAYED)
        for program in [self.program, *self.alternatives]:
            # Alternatives may loop over samples, so the functions that they call go unwatched.
            others = [f for f in self.functions if f != function and program is not self.program]
            rules = Rules() if program is self.program else _WITHOUT_STATS
            with Loaded(program, LocalRunner(rules), self.functions) as loaded:
                tracer = Tracer(units_of(program, function, (), tuple(others), displays))
                found.append(tracer.run(loaded.start(), function, args, every_value=True).numbers)
        return magnitudes(found)

    @functools.cached_property
    def alternatives(self) -> list[Program]:
        """The other right solutions that the course has."""
        return [
            self.program_with(p.name, decode_source(p.read_bytes()))
            for p in self.assignment.alternatives
        ]

    def _small_cases(self, function: str) -> list[tuple[Any, ...]]:
        """Return small inputs to show students: those listed, or else from the public checks."""
        if function in self.revealing:
            return []
        if function in self._listed_cases:
            return [tuple(args) for args in self._listed_cases[function]]
        return self._fit_to_show(function, self._public_calls(function))

    def _spare_cases(self, function: str) -> list[tuple[Any, ...]]:
        """Return more small inputs from `inputs_for_NAME`, for faults that the others miss."""
        question = self.derived(function)
        if not question or function in self.revealing or function in self._listed_cases:
            return []
        checker = Checker(self, self.forms)
        with checker.in_the_course():
            calls = question.spare_calls(checker)
        return self._fit_to_show(function, [call for call in calls if call.function == function])

    def _fit_to_show(self, function: str, calls: list[Call]) -> list[tuple[Any, ...]]:
        """Return the calls' arguments that are small and have one right answer, smallest first."""
        small = (call.args for call in calls if is_small_enough(call.args))
        cases = sorted(small, key=lambda args: len(wire.encode(args)))
        checker = Checker(self, self.forms)
        for program in self.alternatives:  # Where right answers differ, a case shows no fault.
            with Loaded(program, LocalRunner(), self.functions) as loaded, checker.in_the_course():
                session = loaded.start()
                tried = [Call(function, args, session.call(function, args)) for args in cases]
                cases = [
                    call.args
                    for call in tried
                    if checker.agree(call, call.outcome, self.answer(function, call.args))
                ]
        return cases

    @functools.cached_property
    def _listed_cases(self) -> dict[str, Any]:
        path = self.assignment.small_cases
        cure = "It should define CASES, a dict from each question to a list of argument tuples."
        with blaming(self.assignment, path, cure), self.provided.entered():
            return dict(runpy.run_path(str(path))["CASES"]) if path.is_file() else {}

    @functools.cached_property
    def _public(self) -> tuple[Checker, Checks]:
        """A checker, and the public checks that can be built. `verify` reports the others."""
        checker = Checker(self, self.forms)
        return checker, sound_public_checks(self, checker, [])

    def _public_calls(self, function: str) -> list[Call]:
        checker, checks = self._public
        question = self._question or function
        trials = self.prove(checker, {question: checks[question]}) if question in checks else []
        calls = [call for trial in trials for call in trial.calls if call.function == function]
        return [call for call in calls if not (self._question and script_in(call.args))]

    def _mistakes_of(self, function: str) -> list[KnownMistake]:
        return [
            KnownMistake(key, m.cause) for key, m in self.mistakes.items() if m.question == function
        ]
