"""Searches for one small edit after which the student's function gives the right answers.

The edits run wherever the student's code does, and only their outputs are compared here. The budget
is counted in steps, so the result does not depend on the machine's speed.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import close
from tightbound.core.findings import Failure
from tightbound.core.messages.objects import script_in
from tightbound.core.repair.candidates import Candidate
from tightbound.core.repair.patch_runner import PatchRunner
from tightbound.core.running.probes import Packed
from tightbound.core.running.session import Outcome, unpacked

MAX_SEARCH_STEPS = 2_500_000  # A few seconds.
# An edit's run may take this many times the steps of the student's, and this many more.
SLOWER, SPARE_STEPS = 10, 3_000
BATCH = 32  # The candidates in one request to the worker.
_FURTHER_BATCHES = 4  # After the first repair. They reach over the next few statements.
_RERUN_STEPS = 20  # What it costs to run a candidate on one more input, beside its own steps.
_NEARER = 0.85  # Many edits bring a result a little nearer by chance.
_LARGER_INPUTS = 20  # The first case is the smallest, so others get this many times its steps.
# A result with only a wrong scale or offset is nearer than any other wrong one, however close.
_RESCALED_DISTANCE, _WRONG_DISTANCE = 0.05, 0.3
_FEW_ENTRIES = 3  # So few can be a scaled and shifted copy of the right ones by chance.
_ROUNDING = 2e-9  # How far below 1 rounding may leave the squared cosine of parallel vectors.


class Case(NamedTuple):
    """One input, with the student's result, the right result, and whether they agree."""

    call: Call
    right: Outcome
    passes: bool


class Improvement(NamedTuple):
    """An edit that fixes some failing inputs, or brings a result closer, but is no full fix."""

    candidate: Candidate
    mended_cases: int  # The failing cases that it fixes. It breaks none that passed.
    distance: float  # From its result to the right one, on the first case.

    @property
    def rank(self) -> tuple[int, float, bool]:
        """A sort key that is lowest for the edit that is likeliest to be on a faulty line."""
        return -self.mended_cases, round(self.distance, 2), self.candidate.edit.is_insertion


class Search:
    """Tries edits until one makes every test case pass. The first of `cases` must be failing."""

    def __init__(
        self, checker: Checker, runner: PatchRunner, cases: Sequence[Case], fuel: int, budget: int
    ) -> None:
        self.checker = checker
        self.runner = runner
        self.fuel = fuel
        self.improvements: list[Improvement] = []
        self._first = cases[0]
        # Most edits that mend the first case by chance break one that passed.
        self._rest = sorted(cases[1:], key=lambda case: not case.passes)
        self._end = runner.steps + budget
        self._right_parts = self._parts(self._first.right)
        self._distance = functools.lru_cache(200)(lambda packed: self._measure(unpacked(packed)))
        self.distance = self._measure(self._first.call.outcome)

    def repairs(self, candidates: Iterator[Candidate]) -> list[Candidate]:
        """Try edits in batches, and return those that fix every case, until soon after the first.

        The later ones say which line is the faulty one, since most of them are on it.
        """
        found: list[Candidate] = []
        further = _FURTHER_BATCHES
        while further >= 0 and self.runner.steps < self._end:
            if not (batch := list(itertools.islice(candidates, BATCH))):
                break
            found += self._mending_the_rest(self._mending_the_first(batch))
            further -= bool(found)
        return found

    def add_case(self, case: Case, repairs: list[Candidate]) -> list[Candidate]:
        """Test every later edit on one more case, and return those of `repairs` that pass it."""
        if not case.right.is_an_answer:
            return repairs
        self._rest.insert(0, case)
        return self._mending_the_rest(repairs)

    def _mending_the_first(self, batch: list[Candidate]) -> list[Candidate]:
        self.runner.steps += sum(c.steps for c in batch)
        outcomes = self.runner.run(batch, self._first.call.args, self.fuel)
        distances = list(zip(batch, map(self._distance, outcomes), strict=True))
        nearer = [(c, d) for c, d in distances if 0 < d < _NEARER * self.distance]
        self.improvements += [Improvement(candidate, 0, distance) for candidate, distance in nearer]
        return [candidate for candidate, distance in distances if not distance]

    def _mending_the_rest(self, batch: list[Candidate]) -> list[Candidate]:
        mended = dict.fromkeys(range(len(batch)), 1)
        for case in self._rest:
            if not mended:
                return []
            self.runner.steps += _RERUN_STEPS * len(mended)
            fuel = _LARGER_INPUTS * self.fuel
            outcomes = self.runner.run([batch[i] for i in mended], case.call.args, fuel)
            is_right = functools.cache(functools.partial(self._is_right, case))
            for i, outcome in zip(list(mended), outcomes, strict=True):
                if is_right(outcome):
                    mended[i] += not case.passes
                elif case.passes or getattr(outcome, "kind", "") == "OutOfSteps":
                    del mended[i]
        failing = 1 + sum(not case.passes for case in self._rest)
        self.improvements += [Improvement(batch[i], n, 0) for i, n in mended.items() if n < failing]
        return [batch[i] for i, count in mended.items() if count == failing]

    def _is_right(self, case: Case, packed: Packed) -> bool:
        return self.checker.agree(case.call, unpacked(packed), case.right)

    def _measure(self, outcome: Outcome) -> float:
        """Return an outcome's distance from the first case's right result: 0 if it is right."""
        if not self._right_parts:
            return 0 if self.checker.agree(self._first.call, outcome, self._first.right) else np.inf
        if not (parts := self._parts(outcome)):
            return np.inf
        return sum(map(_distance, parts, self._right_parts))

    def _parts(self, outcome: Outcome) -> list[np.ndarray]:
        """Return a call's results as float arrays in standard form, or [] unless all numeric."""
        call, right = self._first.call, self._first.right
        with contextlib.suppress(Failure, ValueError, IndexError):
            if outcome.status == right.status == "value" and not script_in(call.args):
                value = self.checker.forms.in_standard_form(
                    call.function, outcome.value, right.value
                )
                parts = value if isinstance(value, tuple) else [value]
                are_numbers = all(isinstance(part, (np.ndarray, float, int)) for part in parts)
                if are_numbers and all(map(np.isrealobj, parts)):
                    return [np.asarray(part, float) for part in parts]
        return []


def keeping_right(
    checker: Checker,
    runner: PatchRunner,
    cases: Sequence[Case],
    candidates: Iterator[Candidate],
    fuel: int,
) -> Iterator[Candidate]:
    """Yield the candidates that are right on all these cases, until the search's steps run out."""
    end = runner.steps + MAX_SEARCH_STEPS // 4
    while runner.steps < end and (batch := list(itertools.islice(candidates, BATCH))):
        runner.steps += sum(each.steps for each in batch)
        for call, right, _ in cases:
            outcomes = runner.run(batch, call.args, fuel) if batch else []
            agreeing = {o for o in set(outcomes) if checker.agree(call, unpacked(o), right)}
            batch = [c for c, outcome in zip(batch, outcomes, strict=True) if outcome in agreeing]
        yield from batch


def _distance(got: np.ndarray, want: np.ndarray) -> float:
    """Return how far an array is from the right one, 0 to 1. A wrong scale or offset is near."""
    if got.shape != want.shape:
        return 1.0
    if close(got, want):
        return 0.0
    error = float(np.abs(got - want).sum() / (np.abs(got).sum() + np.abs(want).sum()))
    if want.size > _FEW_ENTRIES and _are_collinear(
        got.ravel() - got.flat[0], want.ravel() - want.flat[0]
    ):
        return _RESCALED_DISTANCE + error / 10
    return _WRONG_DISTANCE + (1 - _WRONG_DISTANCE) * error


def _are_collinear(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a @ b) ** 2 > (1 - _ROUNDING) * (a @ a) * (b @ b))
