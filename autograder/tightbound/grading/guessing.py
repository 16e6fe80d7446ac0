"""Compares how many inputs a function gets right with how many a constant or a decoy does."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import numbers_in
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

    def most_right(self, cases: Sequence[Case]) -> int:
        """Return the most cases that one guess gets right. A decoy that gets all is no guess."""
        results = (wire.encode(c.right.value) for c in cases if c.right.status == "value")
        commonest = max(Counter(results).values(), default=0)
        if commonest == 1 and all(numbers_in(case.right).size > _GUESSABLE for case in cases):
            commonest = 0
        runs = [self._decoys.outcomes(case.call.args) for case in cases]
        counts = (self._count_right(cases, (run(d) for run in runs)) for d in self._applicable)
        return max([commonest, *(count for count in counts if count < len(cases))])

    def fail_far_more_than(self, cases: Sequence[Case]) -> bool:
        """Return True if every guess fails four times as many of these cases as the student does.

        For a class, that must hold for each of the methods that fail.
        """
        by_method: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            by_method[_method_of(case)].append(case)
        for each in by_method.values():
            failures = sum(_weight(case.call.outcome) for case in each if not case.passes)
            # One is added, since a single failure among a handful of inputs may be a common one.
            room = len(each) - _FAR_MORE * (failures + 1)
            if failures and (room < 0 or room < self.most_right(each)):
                return False
        return True

    def _count_right(self, cases: Sequence[Case], outcomes: Iterable[Outcome]) -> int:
        count = 0
        for number, (case, outcome) in enumerate(zip(cases, outcomes, strict=True), start=1):
            count += self._checker.agree(case.call, outcome, case.right)
            if number == _SCREENED and not count:
                break
        return count


def _weight(failure: Outcome) -> float:
    """Return 1 for a wrong result, and half for a missing guard's exception, None, NaN or inf."""
    is_a_value = failure.status == "value" and failure.value is not None
    return 1 if is_a_value and np.isfinite(numbers_in(failure)).all() else 0.5


def _method_of(case: Case) -> str:
    """Return the name of the method or attribute that a case tests, or "" for a function."""
    script = script_in(case.call.args)
    uses = (each for each in (operations_of(script) if script else ()) if each.verb != "call")
    return ["", *(each.args[1] if each.verb == "getattr" else each.verb for each in uses)][-1]
