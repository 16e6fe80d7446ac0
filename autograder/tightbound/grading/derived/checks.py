"""Hidden checks as functions, and public ones as source text, which a release can hold."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any

from tightbound.checks import expect
from tightbound.core.checking.check import Check
from tightbound.core.checking.checker import Checker
from tightbound.core.messages import dataframes
from tightbound.course.files import Assignment
from tightbound.course.outline import Outline, is_built_in, names_used_by
from tightbound.errors import KitFault
from tightbound.grading.derived.draws import INPUTS, USE, Case, Draws, comparison_for, parts_of
from tightbound.grading.derived.literals import literal

# By the text that calls for each.
_IMPORTS = {
    "datetime.": "import datetime",
    "deepcopy(": "from copy import deepcopy",
    "np.": "import numpy as np",
    "expect(": "from tightbound.checks import expect",
}


class DerivedChecks:
    """`written` names the questions that have checks of that kind by hand."""

    def __init__(self, assignment: Assignment, module: ModuleType, checker: Checker) -> None:
        self.assignment = assignment
        self.checker = checker
        self.draws = {
            name: Draws(assignment, module, name)
            for name in checker.oracle.functions
            if hasattr(module, INPUTS + name)
        }

    def hidden(self, seed: int, written: Collection[str]) -> Iterator[Check]:
        for name, draws in self.draws.items():
            with self.checker.in_the_course():
                groups = list(draws.hidden(seed))
            method, options = comparison_for([case for cases in groups for case in cases])
            for number, cases in enumerate(groups, start=1):
                compare = self._comparison(draws, cases, method, options)
                yield Check(name, f"random inputs {number}", "value", compare)
        for question, variables in self._self_checks(written).items():
            for variable in variables:
                title = variable.removeprefix(question).replace("_", " ").strip() or "answer"
                yield Check(question, title, "value", self._match(variable))

    def public(self, written: Collection[str]) -> Iterator[Check]:
        names: dict[str, Any] = {}
        sides = self.checker.student, self.checker.reference, self.checker.forms
        with self.checker.in_the_course():
            exec(compile(self.public_source(written), "test_public.py", "exec"), names)
        for name, function in names.items():
            if name.startswith("test_"):
                question, _, title = name.removeprefix("test_").rpartition("__")
                bound = functools.wraps(function)(functools.partial(function, *sides))
                yield Check(question, title.replace("_", " "), "value", bound)

    def public_source(self, written: Collection[str]) -> str:
        """It holds the examples as literals, and nothing of how they were drawn."""
        with self.checker.in_the_course():
            parts = [part for draws in self.draws.values() for part in self._examples(draws)]
        for question, variables in self._self_checks(written).items():
            lines = [f"expect(student.{variable}).is_well_formed()" for variable in variables]
            parts.append(_test(question, "answers_can_be_read", lines))
        body = "\n\n".join(dict.fromkeys(parts))
        imports = "".join(f"{line}\n" for use, line in _IMPORTS.items() if use in body)
        return f"{imports}\n\n{body}" if body else ""

    def _self_checks(self, written: Collection[str]) -> dict[str, list[str]]:
        questions = (name for name in self.assignment.settings.questions if name not in written)
        return {
            name: found for name in questions if (found := self.checker.forms.variables_of(name))
        }

    def _comparison(
        self, draws: Draws, cases: list[Case], method: str, options: dict[str, float]
    ) -> Any:
        def compare() -> None:
            for case in cases:
                got, want = (
                    self._result(draws, side, case)
                    for side in (self.checker.student, self.checker.reference)
                )
                getattr(expect(got), method)(want, **options)

        return compare

    def _result(self, draws: Draws, side: Any, case: Case) -> Any:
        result = draws.results(getattr(side, draws.name), case.args)
        return result if draws.use else self.checker.forms.standard(draws.name, result)

    def _match(self, variable: str) -> Any:
        student, reference = self.checker.student, self.checker.reference
        return lambda: expect(getattr(student, variable)).matches(getattr(reference, variable))

    def _examples(self, draws: Draws) -> Iterator[str]:
        name, cases = draws.name, draws.examples()
        if any(map(dataframes.is_table, parts_of([case.args for case in cases]))):
            yield "import pandas as pd\n"
        call = f"{{}}.{name}(*args)"
        if draws.use:
            yield from self._shared_source(USE + name)
            call = f"{USE}{name}({{}}.{name}, *deepcopy(args))"
        elif hasattr(self.checker.forms, name):
            call = f"forms.{name}({call})"
        method, tolerance = comparison_for(cases)
        options = "".join(f", {key}={value}" for key, value in tolerance.items())
        for number, case in enumerate(cases, start=1):
            lines = [f"args = {literal(case.args)}", f"got = {call.format('student')}"]
            lines.append(f"expect(got).{method}({call.format('reference')}{options})")
            yield _test(name, f"drawn_example_{number}", lines)

    def _shared_source(self, function: str) -> Iterator[str]:
        reference = Outline(self.assignment.reference)
        node = reference.binders[function]
        for name in names_used_by(node):
            if statement := reference.import_of(name):
                yield f"{statement}\n"
            elif name in reference.binders or not is_built_in(name):
                raise KitFault(
                    f"{reference.place(node)}: students get {function} in their public checks, so "
                    f"it cannot use {name}. It may use its own parameters and the file's imports."
                )
        yield f"{reference.source(node)}\n"


def _test(question: str, title: str, lines: list[str]) -> str:
    body = "\n".join(lines).replace("\n", "\n    ")
    return f"def test_{question}__{title}(student, reference, forms):\n    {body}\n"
