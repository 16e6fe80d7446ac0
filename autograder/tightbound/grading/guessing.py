"""Compares how many inputs a function gets right with how many a constant or a decoy does."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import numbers_in, takes_arrays
from tightbound.core.messages import wire
from tightbound.core.messages.objects import operations_of, script_in
from tightbound.core.repair.search import Case
from tightbound.core.running.session import Outcome
from tightbound.grading.decoys import Decoy, Decoys

_SCREENED = 12  # A decoy that is wrong on so many inputs in a row is not tried on the rest.
_GUESSABLE = 4  # A constant may be right by luck for a result of so few numbers.
# Markers mostly see a missed special case in code that fails this many times less than a guess.
_FAR_MORE = 4


class Guesses:
    """The answers to one question that take no work: each constant, and the `applicable` decoys."""

    def __init__(self, checker: Checker, decoys: Decoys, applicable: Sequence[Decoy]) -> None:
        self._checker = checker
        self._decoys = decoys
        self._applicable = applicable

    def are_beaten_on(self, cases: Sequence[Case], may_branch: bool, mended: float = 0) -> bool:
        """Return True if the student gets clearly more of these cases right than any guess does.

        For a class, one method will do. `mended` is a share of the failures that count as right.
        With `may_branch`, a guess also gets each case at which the commonest result is due.
        """
        for each in _by_method(cases):
            if passing := sum(1 if case.passes else mended for case in each):
                guessed = self._most_right(each, may_branch)
                if passing >= guessed + math.sqrt(guessed):
                    return True
        return False

    def fail_far_more_than(self, cases: Sequence[Case]) -> bool:
        """Return True if every guess fails four times as many of these cases as the student does.

        For a class, that must hold for each of the methods that fail.
        """
        for each in _by_method(cases):
            failures = sum(_weight(case.call) for case in each if not case.passes)
            # One is added, since a single failure among a handful of inputs may be a common one.
            room = len(each) - _FAR_MORE * (failures + 1)
            if failures and (room < 0 or room < self._most_right(each, may_branch=False)):
                return False
        return True

    def _most_right(self, cases: Sequence[Case], may_branch: bool) -> int:
        by_result: dict[bytes, set[int]] = defaultdict(set)
        for position, case in enumerate(cases):
            if case.right.status == "value":
                by_result[wire.encode(case.right.value)].add(position)
        commonest = max(by_result.values(), key=len, default=set())
        if len(commonest) == 1 and all(numbers_in(c.right).size > _GUESSABLE for c in cases):
            commonest = set()
        runs = [self._decoys.outcomes(case.call.args) for case in cases]
        rights = [self._right(cases, (run(decoy) for run in runs)) for decoy in self._applicable]
        rights += [each | commonest for each in rights if may_branch and len(by_result) > 2]
        # A decoy that is right on every input is the solution, and no guess.
        return max([len(commonest), *(len(each) for each in rights if len(each) < len(cases))])

    def _right(self, cases: Sequence[Case], outcomes: Iterable[Outcome]) -> set[int]:
        """Return the positions of the cases for which these outcomes are right."""
        right: set[int] = set()
        for position, (case, outcome) in enumerate(zip(cases, outcomes, strict=True)):
            if position == _SCREENED and not right:
                break
            if self._checker.agree(case.call, outcome, case.right):
                right.add(position)
        return right


def _by_method(cases: Sequence[Case]) -> list[list[Case]]:
    by_method: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_method[_method_of(case)].append(case)
    return list(by_method.values())


def _weight(failure: Call) -> float:
    """Return 1 for a failure, or half where a missed special case is likelier to be its cause.

    That holds for an exception, None, NaN or inf, and on arrays, where any row may be the case.
    """
    outcome = failure.outcome
    is_a_value = outcome.status == "value" and outcome.value is not None
    is_finite = is_a_value and np.isfinite(numbers_in(outcome)).all()
    return 1 if is_finite and not takes_arrays(failure) else 0.5


def _method_of(case: Case) -> str:
    """Return the name of the method or attribute that a case tests, or "" for a function."""
    script = script_in(case.call.args)
    uses = (each for each in (operations_of(script) if script else ()) if each.verb != "call")
    return ["", *(each.args[1] if each.verb == "getattr" else each.verb for each in uses)][-1]
