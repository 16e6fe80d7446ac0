"""Generates a question's hidden and public checks as Python source, and compiles them."""

from __future__ import annotations

import builtins
import functools
import textwrap
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pytest

from tightbound import checks
from tightbound.core.checking.check import Call, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import LARGEST_EXACT_INTEGER
from tightbound.core.checking.habits import USE
from tightbound.core.diagnosis.calls import calls_of_a_right_answer
from tightbound.core.findings import SHARED
from tightbound.core.messages import dataframes, effects, printing, wire
from tightbound.core.messages.errors import STANDARD_ERRORS
from tightbound.core.messages.literals import imports_for, literal
from tightbound.course.outline import names_used_by
from tightbound.errors import KitFault
from tightbound.grading.derived import variable_checks
from tightbound.grading.derived.draws import INPUTS, DrawnCall, Draws, parts_of
from tightbound.grading.derived.plans import calls_for, plan_checks
from tightbound.grading.derived.selection import Selection
from tightbound.grading.reference import Reference

_DRAWS_REPEATED = 3  # Enough to show that inputs come from some other source of randomness.
_RESEEDED_CALLS = 40  # So many tosses of a coin do not come out alike by luck.
_WITH_ALIASES = 10  # A list that is shared shows on nearly every input.
_MOST_PUBLIC_CALLS = 1_000  # Of a random function. A release holds the reference's results.
_SAME_SEEDS = """\
once, again = (str({draws}) for _ in range(2))
require(once == again, "Equal seeds give different results.", RNG_IGNORED)"""


class DerivedQuestion:
    """Generates the checks of a function or class from its `inputs_for_NAME` function."""

    def __init__(self, solutions: Reference, name: str) -> None:
        self.solutions = solutions
        self.name = name
        self.draws = Draws(solutions, name)
        first, again = (islice(self.draws.public_inputs(), _DRAWS_REPEATED) for _ in range(2))
        if wire.encode(list(first)) != wire.encode(list(again)):
            raise self.draws.fault(
                f"{INPUTS}{name} must take all its randomness from rng, or a regrade would "
                "give another score. Do not use `random` or `np.random`"
            )
        self.place = self.draws.place  # The file and line of its `inputs_for_` function.
        self.plan = plan_checks(self.draws, solutions.may_plot)
        if self.plan.unasked:
            solutions.forms.unasked[name] = self.plan.unasked
        self.selection = Selection(self.draws, self.plan)

    def hidden(self, seed: int, checker: Checker) -> Iterator[Check]:
        """Yield the question's hidden checks, on random inputs drawn from this seed."""
        groups, refused = self.selection.hidden(seed)
        comparison = comparison_for([case for cases in groups for case in cases])
        for number, cases in enumerate(groups, start=1):
            function = self._on_cases(checker, cases, comparison, is_first=number == 1)
            title, is_bound = f"random inputs {number}", bool(self.plan.bound)
            yield Check(self.name, title, "value", function, is_bound=is_bound, place=self.place)
        if refused:
            function = self._on_cases(checker, refused, comparison)
            title, case = "raises where it should", "an input that it must refuse"
            yield Check(self.name, title, "edge", function, case=case, place=self.place)
        if self.plan.asks_for_copies:
            yield self._of_aliases(
                checker, [case for cases in groups for case in cases], comparison
            )
        if self.plan.is_random:
            body = _SAME_SEEDS.format(draws=self._many("student", _RESEEDED_CALLS))
            same_seeds = self._compiled(body, checker)
            function = _wrapping(same_seeds, groups[0][0].args)
            title = "equal seeds give equal results"
            yield Check(self.name, title, "invariant", function, place=self.place)

    def _of_aliases(self, checker: Checker, cases: list[DrawnCall], comparison: str) -> Check:
        """Return a check that repeats some inputs, with lists shared as in plain Python."""
        some = list(islice(filter(self.draws.is_alike_with_aliases, cases), _WITH_ALIASES))
        function = self._on_cases(checker, some, comparison) if some else lambda: None
        check = Check(self.name, "shares nothing with its caller", "invariant", function)
        check = replace(check, cause=SHARED, place=self.place)
        return replace(check, watch=[effects.ARGUMENTS], sees_aliases=True)

    def spare_calls(self, checker: Checker) -> list[Call]:
        """Return the calls that a check would make on the spare inputs, for use as small cases."""
        if not (cases := self.selection.spares):
            return []
        function = self._on_cases(checker, cases, comparison_for(cases))
        return calls_of_a_right_answer(checker, Check(self.name, "", "value", function))

    def margin(self, seed: int) -> Iterator[str]:
        """Yield a note that compares the reference's scores with the required one, if any."""
        if self.plan.bound:
            with self.solutions.provided.entered():
                groups, _ = self.selection.hidden(seed)
            scores = [case.observed[effects.RESULT] for cases in groups for case in cases]
            method, bound = self.plan.bound
            yield (
                f"{self.name} must score {method.replace('_', ' ')} {bound:g}. The reference "
                f"scores from {min(scores):.3g} to {max(scores):.3g}."
            )

    def public_source(self) -> Iterator[str]:
        """Yield the source of the question's public tests, and of the helper that they call."""
        if self.draws.use:
            yield from self._shared_source(USE + self.name)
        comparison = comparison_for(self.selection.examples)
        for number, case in enumerate(self.selection.examples, start=1):
            body = f"args = {literal(case.args)}\n{self._body(case, comparison, is_public=True)}"
            yield _test_source(self.name, f"drawn_example_{number}", body)

    def _on_cases(
        self, checker: Checker, cases: list[DrawnCall], comparison: str, is_first: bool = False
    ) -> Any:
        """Return a test function that runs the student's code on each of these inputs."""
        if self.plan.bound and not cases[0].error:
            body = self._bounded(f"np.mean([{self._score()} for args in args])")
            return _wrapping(self._compiled(body, checker), [case.args for case in cases])
        steps = [self._compiled(self._body(case, comparison, is_first), checker) for case in cases]

        @functools.wraps(steps[0], assigned=())
        def check() -> None:
            for step, case in zip(steps, cases, strict=True):
                checker.forget_objects()
                step(case.args)

        return check

    def _compiled(self, body: str, checker: Checker) -> Any:
        """Compile a test's source into a function of `args`, with the names that tests use."""
        names = vars(checks) | {"deepcopy": deepcopy, "np": np, "pytest": pytest}
        names |= {"student": checker.student, "reference": checker.reference}
        names |= {"forms": checker.forms, USE + self.name: self.draws.use}
        exec(_code_of(f"def check(args):\n{textwrap.indent(body, '    ')}"), names)
        return names["check"]

    def _body(
        self, case: DrawnCall, comparison: str, is_first: bool = False, is_public: bool = False
    ) -> str:
        """Return the source of a test that checks the student's code on one input, `args`."""
        if case.error:
            error = case.error if case.error in STANDARD_ERRORS else f"student.{case.error}"
            return f"with pytest.raises({error}):\n    {self._call('student')}"
        if self.plan.bound:
            return self._bounded(self._score())
        if self.plan.is_random:
            times = calls_for(self.draws, case, is_first)
            got, want = (
                self._many(side, min(times, _MOST_PUBLIC_CALLS) if is_public else times)
                for side in ("student", "reference")
            )
            return f"got = {got}\nexpect(got).is_distributed_like({want})"
        want = self._call("reference")
        return f"got = {self._call('student')}\nexpect(got).{comparison.format(want)}"

    def _bounded(self, score: str) -> str:
        assert self.plan.bound
        method, bound = self.plan.bound
        return f'score = {score}\nexpect(score, "The score").{method}({bound!r}, slack=0)'

    def _score(self) -> str:
        return self._call("student") + ('["result"]' if self.plan.watch else "")

    def _call(self, side: str) -> str:
        """Return the source of a call on `args`, of the student's code or the reference's."""
        call = f"{side}.{self.name}(*args)"
        if self.draws.use:
            call = f"{USE}{self.name}({side}.{self.name}, *{{}})"
            call = call.format("args" if self.plan.watch else "deepcopy(args)")
        elif hasattr(self.solutions.forms, self.name):
            call = f"forms.{self.name}({call})"
        elif self.plan.watch:
            return f"observe({side}.{self.name}, *args, watch={self.plan.watch})"
        if self.plan.watch:
            return f"observe(lambda *args: {call}, *args, watch={self.plan.watch})"
        return call

    def _many(self, side: str, times: int) -> str:
        watch = f", watch={self.plan.watch}" if self.plan.watch else ""
        many = f"draws_of({side}.{self.name}, {times}, *args{watch})"
        has_a_form = hasattr(self.solutions.forms, self.name)
        return f"[forms.{self.name}(each) for each in {many}]" if has_a_form else many

    def _shared_source(self, function: str) -> Iterator[str]:
        _, reference = self.solutions.outlines
        node = reference.binders[function]
        for name in names_used_by(node):
            if statement := reference.import_of(name):
                yield f"{statement}\n"
            elif name in reference.binders or not hasattr(builtins, name):
                raise KitFault(
                    f"{reference.place(node)}: students get {function} in their public checks, so "
                    f"it cannot use {name}. It may use its own parameters and the file's imports."
                )
        yield f"{reference.source(node)}\n"


@functools.lru_cache(maxsize=64)
def _code_of(source: str) -> Any:
    return compile(source, "<derived check>", "exec")


def _wrapping(function: Any, *args: Any) -> Any:
    return functools.wraps(function)(functools.partial(function, *args))


def derived_question(solutions: Reference, name: str) -> DerivedQuestion | None:
    """Return a question's generator of checks, or None if it has no `inputs_for_NAME`."""
    if name not in solutions.functions or not hasattr(solutions.module, INPUTS + name):
        return None
    known = solutions.derived_questions
    if name not in known:
        try:
            known[name] = DerivedQuestion(solutions, name)
        except KitFault as fault:  # A second try could fail otherwise, and be reported twice.
            known[name] = fault
    if isinstance(known[name], KitFault):
        raise known[name]
    return known[name]


class DerivedChecks:
    """Generates the checks of an assignment's functions, variables and self-checks.

    In each method, `written` names the questions for which the course has such checks of its own.
    """

    def __init__(self, solutions: Reference, checker: Checker) -> None:
        self.solutions = solutions
        self.checker = checker

    def hidden(self, name: str, seed: int, written: Collection[str]) -> list[Check]:
        """Return a question's generated hidden checks at this seed. There may be none."""
        with self.checker.in_the_course():
            if question := derived_question(self.solutions, name):
                return list(question.hidden(seed, self.checker))
        if name in self.solutions.placed.answers:
            if name in written:
                return []
            return variable_checks.hidden(self.solutions, self.checker, name)
        return [
            Check(name, _title(name, variable), "value", self._match(variable))
            for variable in self._self_check(name, written)
        ]

    def public(self, name: str, written: Collection[str]) -> list[Check]:
        """Return a question's generated public checks, compiled from the source students get."""
        if name in self.solutions.revealing:  # Only a release has a check for it, at its place.
            return []
        names: dict[str, Any] = {}
        sides = self.checker.student, self.checker.reference, self.checker.forms
        with self.checker.in_the_course(), printing.transcribed():
            exec(compile(self.public_source(written, [name]), "test_public.py", "exec"), names)
        place = question.place if (question := derived_question(self.solutions, name)) else ""
        tests = {n.rpartition("__")[2]: f for n, f in names.items() if n.startswith("test_")}
        return [
            Check(name, title.replace("_", " "), "value", _wrapping(test, *sides), place=place)
            for title, test in tests.items()
        ]

    def public_source(self, written: Collection[str], names: Collection[str] = ()) -> str:
        """Return the source of the public checks: of the named questions, or else of all.

        It holds the examples as literals, and nothing of how they were drawn.
        """
        parts: list[str] = []
        for name in names or self.solutions.assignment.settings.questions:
            if name in self.solutions.revealing:
                check = _test_source(name, "answers_can_be_read", f"student.{name}")
                parts += [] if name in written else [check]
                continue
            with self.checker.in_the_course():
                if question := derived_question(self.solutions, name):
                    parts += question.public_source()
            if name in self.solutions.placed.answers and name not in written:
                body = variable_checks.public_body(self.solutions, name)
                parts.append(_test_source(name, "answers_can_be_read", body))
            if variables := self._self_check(name, written):
                lines = [f"expect(student.{variable}).is_well_formed()" for variable in variables]
                parts.append(_test_source(name, "answers_can_be_read", "\n".join(lines)))
        body = "\n\n".join(dict.fromkeys(parts))
        return f"{imports_for(body)}\n\n{body}" if body else ""

    def _self_check(self, name: str, written: Collection[str]) -> list[str]:
        return [] if name in written else self.checker.forms.variables_of(name)

    def _match(self, name: str) -> Any:
        student, reference = self.checker.student, self.checker.reference
        return lambda: checks.expect(getattr(student, name)).matches(getattr(reference, name))


def comparison_for(cases: list[DrawnCall]) -> str:
    """Return the source of the comparison that suits these results, as `close_to({})`.

    The expected value goes in for {}. Integers are compared exactly, however large.
    """
    parts = list(parts_of([dict(case.observed) for case in cases]))
    if any(map(_may_be_fractional, parts)):
        return "close_to({})"
    # close_to is the kinder about tuples and lists, but it compares floats.
    if any(isinstance(part, int) and abs(part) >= LARGEST_EXACT_INTEGER for part in parts):
        return "equals({})"
    return "close_to({}, rtol=0, atol=0)"


def _may_be_fractional(part: Any) -> bool:
    kind = getattr(getattr(part, "dtype", None), "kind", "i")
    return kind in "fcO" or isinstance(part, (float, complex)) or dataframes.is_table(part)


def _title(question: str, variable: str) -> str:
    return variable.removeprefix(question).replace("_", " ").strip() or "answer"


def _test_source(question: str, title: str, body: str) -> str:
    heading = f"def test_{question}__{title}(student, reference, forms):"
    return f"{heading}\n{textwrap.indent(body, '    ')}\n"
