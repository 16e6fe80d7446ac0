"""Tells real work on a question from decoys: generic code that would suit any question."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.checking.compare import close, is_uniform
from tightbound.core.diagnosis.calls import arrays_in, is_random, takes_arrays
from tightbound.core.diagnosis.examination import Examination, is_endless
from tightbound.core.diagnosis.loose_ends import without_dead_ends
from tightbound.core.diagnosis.operations import operations_in, unread_parameters
from tightbound.core.findings import Cause
from tightbound.core.messages import dataframes
from tightbound.core.messages.objects import arguments_in, script_in
from tightbound.core.repair.search import Case
from tightbound.core.repair.steps import is_among
from tightbound.core.repair.tracing import Watched, magnitudes
from tightbound.core.repair.units import Unit, units_of
from tightbound.core.running.session import Outcome
from tightbound.core.submission.program import Program
from tightbound.grading.decoys import Decoy, Decoys
from tightbound.grading.derived.partly_right import (
    differs_only_in_wording,
    has_a_column_of_its_own,
    has_learnt,
    has_the_labels_of,
    has_the_rows_of,
    right_effect,
)
from tightbound.grading.given_code import own_parts
from tightbound.grading.guessing import Guesses
from tightbound.grading.progress import is_typed_in, passes_half_the_assertions
from tightbound.grading.similarity import Feature, features_of, similarity
from tightbound.grading.solutions import Solutions

_ONE_LINER = 4  # Code with at most this many operations may be a generic one-liner.
_LONG = 10  # Operations. Code of this length is seldom right on any input by luck.
_OFTEN = 0.2  # Of the inputs that guesses fail. From here on, markers mostly see a single fault.
_QUESTIONS_KEPT = 200  # More than any assignment has.
# Code shows work if its similarity to a solution, with these amounts added, reaches `_ENOUGH`.
# They follow a logistic regression on model-labelled attempts and non-answers.
_ENOUGH = 0.22
_A_RIGHT_VALUE, _A_KNOWN_MISTAKES_RESULT = 0.2, 0.3  # Neither counts if a decoy has that value.
_EACH_UNUSED_ARGUMENT, _ANOTHER_FORM = -0.05, -0.25


class Evidence:
    """The facts about a wrong function that decide whether it shows real work on the question."""

    def __init__(self, found: Examination, solutions: Solutions, decoys: Decoys) -> None:
        self.found = found
        self._solutions = solutions
        self._decoys = decoys
        self._cases = found.cases
        self._own = _own_parts(found.units, found.loaded.program, solutions)
        self._used = list(map(without_dead_ends, self._own))
        self.operations = operations_in(self._own)  # Those that the student wrote.
        self._is_in_a_notebook = any(trial.is_in_a_notebook for trial in found.attempt.trials)
        self._all_cases = [
            case._replace(passes=False) if self._is_typed_in(case) else case
            for case in found.all_cases
        ]

    def _is_typed_in(self, case: Case) -> bool:
        return self._is_in_a_notebook and case.passes and is_typed_in(case, self._own)

    @property
    def passes_half_the_assertions(self) -> bool:
        """True if the function gets half way through a notebook's tests, and spells out none."""
        trials, cases = self.found.attempt.trials, self.found.all_cases
        is_earned = self._is_in_a_notebook and not any(map(self._is_typed_in, cases))
        return is_earned and passes_half_the_assertions(trials)

    @property
    def is_mended(self) -> bool:
        """True if one small edit fixes the function, unless it is one generic operation."""
        return bool(self.found.repair) and (len(self.operations) > 1 or not self.has_stock_results)

    @property
    def fails_few_inputs(self) -> bool:
        """True if the function fails far fewer of the ordinary inputs than any guess does."""
        return self.found.cases_show_each_failure and self._guesses.fail_far_more

    def also_changes_an_argument(self, mistakes: Sequence[Cause]) -> bool:
        """Return True if the function modifies an argument, as a fault apart from its main one."""
        found, attempt = self.found, self.found.attempt
        calls = [call for trial in attempt.ordinary for call in trial.calls if call.outcome.changed]
        if not calls or len(attempt.failed) == 1 or found.repair_spares_arguments:
            return False
        known = self._solutions.mistakes_of(found.function)
        keys = (each.key for each in known if each.cause in mistakes)
        return not any(
            self._solutions.answer(found.function, calls[0].args, k).changed for k in keys
        )

    @cached_property
    def pasted_question(self) -> str:
        """The other question whose solution gives the same outputs as this function, or ""."""
        others = (decoy for decoy in self._applicable if decoy.question)
        return next((d.question for d in others if self._gives(d) and self._says_something(d)), "")

    @cached_property
    def has_stock_results(self) -> bool:
        """True if the function only raises, or returns what a constant or a one-liner would."""
        outcomes = [case.call.outcome for case in self._cases]
        if all(each.status != "value" for each in outcomes):
            return True
        if self.found.watched and len(self.operations) == 1:
            return not self._similarity  # No decoy has effects to compare.
        if any(each.status != "value" for each in outcomes):
            return any(self._gives(decoy) for decoy in self._applicable if not decoy.question)
        values = [each.value if type(each.value) is tuple else (each.value,) for each in outcomes]
        if len({len(value) for value in values}) > 1:
            values = [(value,) for value in values]
        return all(map(self._is_stock, zip(*values, strict=True)))

    @property
    def can_be_compared(self) -> bool:
        """True if the function was run and is not random, so that its outputs can be compared."""
        return bool(self._cases) and not any(is_random(case.call) for case in self._cases)

    @cached_property
    def sign_of_work(self) -> str:
        """The reason, worded for the student, why the function counts as real work, or ""."""
        if self._is_in_a_notebook and not self._results_say_something:
            return self._work_in_its_code if len(self._used_operations) > 1 else ""
        if not self._cases:
            return ""
        outcome = self._cases[0].call.outcome
        meets_an_error = outcome.status == "raised" and not is_endless(outcome)
        if self._is_short and self.has_stock_results and not meets_an_error:
            return ""
        if (reason := self._work_in_its_outputs) or len(self._used_operations) < 2:
            return reason
        return self._work_on_some_inputs() or self._work_in_its_code

    @property
    def _results_say_something(self) -> bool:
        """False if no call could be made again, or if the answer is all in what the calls do."""
        return any(case.right.value is not None for case in self._cases)

    @property
    def shows_work_twice(self) -> bool:
        """True if both the function's results and its code show work, and it uses each argument."""
        if not self.sign_of_work or self._left_out or self.found.may_use_any_method:
            return False
        is_often_right = self._guesses.are_beaten(self._is_short) and self._guesses.lead >= _OFTEN
        return bool((is_often_right or self._work_in_its_outputs) and self._work_in_its_code)

    def _work_on_some_inputs(self) -> str:
        """Return a reason for credit if the function is right on more inputs than luck gives."""
        is_own = not (self._left_out or self._is_short or self.has_stock_results)
        is_beyond_luck = is_own and self._is_long and any(c.passes for c in self._all_cases)
        if is_beyond_luck or self._guesses.are_beaten(may_branch=self._is_short):
            return "it is right on some of the ordinary inputs"
        if is_own and (mended := max((e.mended_cases for e in self.found.improvements), default=0)):
            share = mended / sum(not case.passes for case in self._cases)  # Of the sample.
            if self._guesses.are_beaten(may_branch=False, mended=share):
                return "a small change makes it right on many of the ordinary inputs"
        return ""

    @cached_property
    def _work_in_its_code(self) -> str:
        """Return a reason for credit if the code has a right solution's values or operations."""
        if self._is_made_like_another_question():
            return ""
        has_a_right_value = any(map(self._is_beyond_the_decoys, self._right_values))
        score = self._similarity + sum(
            amount * count
            for amount, count in [
                (_A_RIGHT_VALUE, has_a_right_value),
                (_A_KNOWN_MISTAKES_RESULT, self._has_a_known_mistakes_result),
                (_EACH_UNUSED_ARGUMENT, len(self._left_out)),
                (_ANOTHER_FORM, self._gives_arrays_of_another_form()),
            ]
        )
        if score < _ENOUGH:
            return ""
        if has_a_right_value:
            return "it works out values that a right solution does"
        if self._has_a_known_mistakes_result:
            return "it works out what a common attempt at this question gives"
        return "it is made of much the same operations as a right solution"

    @property
    def _is_short(self) -> bool:
        return len(self._used_operations) <= _ONE_LINER

    @property
    def _is_long(self) -> bool:
        return len(self._used_operations) >= _LONG

    @property
    def is_off_by_its_wording(self) -> bool:
        """True if only a plot's labels and limits are wrong, or the format of what it prints."""
        return len(self._values) == len(self._cases) and differs_only_in_wording(self._values)

    @property
    def is_off_by_its_layout(self) -> bool:
        """True if a table has the right rows, which are no argument's, in another layout."""
        return self._builds_a_table_like(has_the_rows_of)

    def _builds_a_table_like(self, is_like: Callable[[Any, Any], bool]) -> bool:
        """Return True if each result is like the right table, as the arguments are not."""
        if not self._values or len(self._values) < len(self._cases):
            return False
        are_given = (
            any(is_like(arg, case.right.value) for arg in arguments_in(case.call.args))
            for case in self._cases
        )
        return all(itertools.starmap(is_like, self._values)) and not all(are_given)

    @cached_property
    def _values(self) -> list[tuple[Any, Any]]:
        """The student's result and the right one, for each input on which both return."""
        outcomes = [(case.call.outcome, case.right) for case in self._cases]
        return [(a.value, b.value) for a, b in outcomes if a.status == b.status == "value"]

    @cached_property
    def _work_in_its_outputs(self) -> str:
        """Return a reason for credit if what it prints, plots, builds or predicts is part right."""
        pairs = self._values
        if self.found.may_use_any_method:
            return "its model has learnt from the data" if has_learnt(pairs) else ""
        if self._builds_a_table_like(has_the_labels_of) and any(
            has_a_column_of_its_own(case.call.outcome.value, arguments_in(case.call.args))
            for case in self._cases
        ):
            return "its table has the right rows and columns"
        return right_effect(pairs) if self.found.watched else ""

    @cached_property
    def _left_out(self) -> set[int]:
        """The positions of the required arguments that the reference uses and the student not."""
        function = self.found.function
        required = sum(each is ... for each in self._solutions.parameters(function).values())
        unread = unread_parameters(self.found.units, function).intersection(range(required))
        return unread and unread - _unread_by_the_reference(self._solutions, function)

    @cached_property
    def _right_values(self) -> list[Watched]:
        """The new values that the student's code works out and a right solution does too."""
        return self._new_among(self.found.steps.right) if self.found.steps else []

    @cached_property
    def _has_a_known_mistakes_result(self) -> bool:
        """True if a value on the way is the result of one of the course's known mistakes."""
        if not self._cases:
            return False
        call, steps = self._cases[0].call, self.found.steps
        keys = (each.key for each in self._solutions.mistakes_of(call.function))
        results = _numbers_of(self._solutions.answer(call.function, call.args, k) for k in keys)
        values = self._new_among(steps.trace.watched) if steps and results else []
        alike = (each for each in values if any(is_among(each, numbers) for numbers in results))
        return any(map(self._is_beyond_the_decoys, alike))

    def _new_among(self, values: Sequence[Watched]) -> list[Watched]:
        """Return the values that the student's code uses, but for copies of its arguments."""
        args = tuple(arguments_in(self._cases[0].call.args))
        given = magnitudes([*arrays_in(args), *map(dataframes.checksums, args)])
        used = {statement for unit in self._used for statement in unit.statements}
        return [each for each in values if each.statement in used and not is_among(each, given)]

    def _is_beyond_the_decoys(self, value: Watched) -> bool:
        return not any(is_among(value, numbers) for numbers in self._decoy_numbers)

    @cached_property
    def _decoy_numbers(self) -> list[np.ndarray]:
        args = arguments_in(self._cases[0].call.args)
        decoys = self._decoys.of(self.found.function, len(args))
        return _numbers_of(map(self._decoys.outcomes(args), decoys))

    @cached_property
    def _guesses(self) -> Guesses:
        return Guesses(self.found.checker, self._decoys, self._applicable, self._all_cases)

    @cached_property
    def _used_operations(self) -> list[str]:
        """The operations in the student's code, without those whose results are never used."""
        return operations_in(self._used)

    @cached_property
    def _similarity(self) -> float:
        """How similar the code is to the closest right solution, from 0 to 1."""
        function = self.found.function
        own = features_of(self._used, function)
        ways = _right_ways(self._solutions, function, self.found.displays)
        return max(similarity(own, way.features) for way in ways)

    def _gives_arrays_of_another_form(self) -> bool:
        """Return True if a function of arrays always returns the wrong type or shape."""
        if not self._cases or not takes_arrays(self._cases[0].call):
            return False
        if any(type(a) is type(b) is tuple and len(a) == len(b) for a, b in self._values):
            return False
        failures = [trial.failure for trial in self.found.attempt.ordinary]
        return all(each and each.rung in ("type", "shape") for each in failures)

    def _is_made_like_another_question(self) -> bool:
        """Return True if the code has exactly the operations of another question's solution."""
        found, own = self.found, sorted(self.operations)
        others = (name for name in self._solutions.functions if name != found.function)
        ways = (_right_ways(self._solutions, name, found.displays) for name in others)
        return any(own == way.operations for way in itertools.chain.from_iterable(ways))

    @cached_property
    def _applicable(self) -> list[Decoy]:
        if not self._cases or script_in(self._cases[0].call.args):
            return []
        return self._decoys.of(self.found.function, min(len(c.call.args) for c in self._cases))

    @cached_property
    def _decoy_outcomes(self) -> list[Any]:
        return [self._decoys.outcomes(case.call.args) for case in self._cases]

    def _outcomes_of(self, decoy: Decoy) -> Iterator[tuple[Case, Outcome]]:
        return zip(self._cases, (of(decoy) for of in self._decoy_outcomes), strict=True)

    def _gives(self, decoy: Decoy) -> bool:
        agree = self.found.checker.agree
        return all(agree(c.call, c.call.outcome, theirs) for c, theirs in self._outcomes_of(decoy))

    def _says_something(self, decoy: Decoy) -> bool:
        """Return True if a generic answer's result varies with the input."""
        values = [o.value for _, o in self._outcomes_of(decoy) if o.status == "value"]
        return not all(close(value, values[0]) for value in values)

    def _is_stock(self, values: tuple[Any, ...]) -> bool:
        """Return True if a result is constant, or equals one generic answer's on every input."""
        if all(close(value, values[0]) for value in values) or all(map(is_uniform, values)):
            return True
        return any(
            all(
                theirs.status == "value" and close(value, theirs.value)
                for value, (_, theirs) in zip(values, self._outcomes_of(decoy), strict=True)
            )
            for decoy in self._applicable
            if not decoy.question
        )


def _numbers_of(outcomes: Iterable[Outcome]) -> list[np.ndarray]:
    """Return the magnitudes in each result that holds any fraction."""
    found = (magnitudes(arrays_in(each.value)) for each in outcomes if each.status == "value")
    return [numbers for numbers in found if len(numbers)]


def _own_parts(units: Sequence[Unit], program: Program, solutions: Solutions) -> list[Unit]:
    """Return a program's definitions without the lines that students are given."""
    if not solutions.placed.has_given_code:
        return list(units)
    return own_parts(units, program.lines, solutions.placed)


class _RightWay(NamedTuple):
    """What one right solution of a question is made of."""

    operations: list[str]
    features: set[Feature]


@functools.lru_cache(_QUESTIONS_KEPT)
def _right_ways(solutions: Solutions, function: str, displays: bool) -> list[_RightWay]:
    placed = (names for names in solutions.placed.answers.values() if function not in names)
    others = tuple(n for n in itertools.chain(solutions.functions, *placed) if n != function)
    # A student may write out what the reference leaves to other questions.
    ways = [(each, others) for each in [solutions.program, *solutions.alternatives]]
    ways.append((solutions.program, ()))
    parts = (_own_parts(units_of(p, function, (), a, displays), p, solutions) for p, a in ways)
    return [_RightWay(sorted(operations_in(each)), features_of(each, function)) for each in parts]


@functools.lru_cache(_QUESTIONS_KEPT)
def _unread_by_the_reference(solutions: Solutions, function: str) -> set[int]:
    return unread_parameters(units_of(solutions.program, function), function)
