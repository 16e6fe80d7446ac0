"""Compares how many inputs a function gets right with how many a constant or a decoy does."""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import close
from tightbound.core.checking.containers import leaves
from tightbound.core.diagnosis.calls import numbers_in, takes_arrays
from tightbound.core.messages import wire
from tightbound.core.messages.dataframes import is_table
from tightbound.core.messages.objects import arguments_in, defined_as, operations_of, script_in
from tightbound.core.repair.search import Case
from tightbound.core.running.session import Outcome
from tightbound.grading.decoys import Decoy, Decoys

_SCREENED = 12  # A decoy that is wrong on so many inputs in a row is not tried on the rest.
_GUESSABLE = 4  # A constant may be right by luck for a result of so few numbers or texts.
# Markers mostly see a missed special case in code that fails this many times less than a guess.
_FAR_MORE = 4


class Guesses:
    """Compares a function's `cases` with those of each constant, and of the `applicable` decoys."""

    def __init__(
        self, checker: Checker, decoys: Decoys, applicable: Sequence[Decoy], cases: Sequence[Case]
    ) -> None:
        self._checker = checker
        self._decoys = decoys
        self._applicable = applicable
        self._by_method: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self._by_method[_method_of(case)].append(case)
        self._guessed = functools.cache(self._most_right)

    def are_beaten(self, may_branch: bool, mended: float = 0) -> bool:
        """Return True if the student gets clearly more of the cases right than any guess does.

        For a class, one method will do. `mended` is a share of the failures that count as right.
        With `may_branch`, a guess also gets each case at which the commonest result is due.
        """
        for method, cases in self._by_method.items():
            if passing := sum(1 if case.passes else mended for case in cases):
                guessed = self._guessed(method, may_branch)
                if passing >= guessed + math.sqrt(guessed):
                    return True
        return False

    @property
    def lead(self) -> float:
        """The share of the best guess's failures that the student is spared, over all methods."""
        cases = [case for each in self._by_method.values() for case in each]
        missed = len(cases) - sum(self._guessed(method, False) for method in self._by_method)
        return 1 - sum(not case.passes for case in cases) / missed if missed else 0

    @property
    def fail_far_more(self) -> bool:
        """True if every guess fails four times as many of the cases as the student does.

        For a class, that must hold for each of the methods that fail.
        """
        for method, cases in self._by_method.items():
            failures = sum(_weight(case.call) for case in cases if not case.passes)
            # One is added, since a single failure among a handful of inputs may be a common one.
            room = len(cases) - _FAR_MORE * (failures + 1)
            if failures and (room < 0 or room < self._guessed(method, False)):
                return False
        return True

    def _most_right(self, method: str, may_branch: bool) -> int:
        cases = self._by_method[method]
        by_result: dict[bytes, set[int]] = defaultdict(set)
        for position, case in enumerate(cases):
            if case.right.status == "value":
                by_result[wire.encode(case.right.value)].add(position)
        commonest = max(by_result.values(), key=len, default=set())
        if len(commonest) == 1 and all(_entries(c.right) > _GUESSABLE for c in cases):
            commonest = set()
        runs = [self._decoys.outcomes(case.call.args) for case in cases]
        rights = [self._right(cases, (run(decoy) for run in runs)) for decoy in self._applicable]
        for takes_no_work in (_is_handed_back, _is_all_zeros):
            rights.append({position for position, case in enumerate(cases) if takes_no_work(case)})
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


def _entries(outcome: Outcome) -> int:
    """Return how many numbers and texts a result holds, counting to just above `_GUESSABLE`."""
    entries = leaves(outcome.value) if outcome.status == "value" else ()
    return len(list(itertools.islice(entries, _GUESSABLE + 1)))


def _is_handed_back(case: Case) -> bool:
    """Return True if a method should give its argument, or an attribute one of the class's."""
    script = script_in(case.call.args)
    operations = list(operations_of(script)) if script else []
    if operations and operations[-1].verb == "getattr":
        operations = [e for e in operations if e.args[0] == defined_as(case.call.function)]
    else:
        operations = operations[-1:]
    return any(close(arg, case.right.value) for each in operations for arg in each.args[1:])


def _is_all_zeros(case: Case) -> bool:
    return isinstance(case.right.value, np.ndarray) and not numbers_in(case.right).any()


def _weight(failure: Call) -> float:
    """Return 1 for a failure, or half where a missed special case is likelier to be its cause.

    That holds for an exception, None, NaN or inf, and on arrays or tables, where any row may be it.
    """
    outcome = failure.outcome
    is_a_value = outcome.status == "value" and outcome.value is not None
    is_finite = is_a_value and np.isfinite(numbers_in(outcome)).all()
    has_rows = takes_arrays(failure) or any(map(is_table, arguments_in(failure.args)))
    return 1 if is_finite and not has_rows else 0.5


def _method_of(case: Case) -> str:
    """Return the name of the method or attribute that a case tests, or "" for a function."""
    script = script_in(case.call.args)
    uses = (each for each in (operations_of(script) if script else ()) if each.verb != "call")
    return ["", *(each.args[1] if each.verb == "getattr" else each.verb for each in uses)][-1]
