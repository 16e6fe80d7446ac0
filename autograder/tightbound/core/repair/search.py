"""Searches for a small edit after which the student's function gives the right answers.

The edits run wherever the student's code does, and only their outputs are compared here. The budget
is counted in candidates and loop steps, so the result does not depend on the machine's speed.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import close
from tightbound.core.findings import Failure
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.objects import script_in
from tightbound.core.repair import edits
from tightbound.core.repair.candidates import SORTS, Candidate, Candidates
from tightbound.core.repair.edits import Edit
from tightbound.core.repair.tracing import Comparison
from tightbound.core.repair.trying import Trier
from tightbound.core.repair.units import Unit, applied
from tightbound.core.running.probes import Patch
from tightbound.core.running.session import Outcome, Packed, Stopped, unpacked

SINGLES = 2_000  # Candidates. Each counts once more for every STEPS_A_CANDIDATE of its loops.
SECOND_EDITS = 300  # For each promising first edit.
FIRST_EDITS = 3
STEPS_A_CANDIDATE = 400
_MANY_STEPS = 200
_BATCH = 32


@dataclass
class Search:
    """`calls` must all come out right. Every candidate meets the first, so it should be wrong."""

    checker: Checker
    trier: Trier
    units: Sequence[Unit]
    calls: Sequence[Call]
    values: Comparison  # Of the first call.
    watch: Callable[[], Comparison]  # Traces that call again, with the edits that are applied.
    is_named: bool  # It is a known mistake, so its mark does not wait on a repair.
    nearest: list[Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fuel = 20 * self.values.trace.steps + 10_000
        self._traced = self.calls[0]
        self._moving_on: list[Candidate] = []  # After these, the same error comes further on.
        self._verdict = functools.lru_cache(200)(self._measure)
        self._is_in_shape = self._is_well_shaped(self._traced)
        self.calls = [*itertools.islice(self._quicker_calls(), 1), *self.calls]
        call, oracle = self.calls[0], self.checker.oracle
        self._answers = [oracle.answer(each.function, each.args) for each in self.calls]
        self._right = self._parts(self._answers[0]) or []
        mistakes = (
            oracle.answer(call.function, call.args, s.key) for s in oracle.suspects(call.function)
        )
        self._mistakes = {_digest(parts) for parts in map(self._parts, mistakes) if parts}
        own = self._parts(call.outcome)
        self.distance = self._distance(own)
        if own and _digest(own) in self._mistakes:
            self._mistakes = set()  # From one known mistake to another is no progress.

    def _is_well_shaped(self, call: Call) -> bool:
        right = self.checker.oracle.answer(call.function, call.args)
        return self._parts(call.outcome, right) is not None

    def _quicker_calls(self) -> Iterator[Call]:
        """Small cases that it gets wrong in far fewer steps, so that the budget goes further.

        They tell too little of how near a wrong result is, which a pair of edits is found by.
        """
        if self.values.trace.steps <= _MANY_STEPS or (self._is_in_shape and not self.is_named):
            return
        function, oracle = self._traced.function, self.checker.oracle
        for args in oracle.small_cases(function):
            [own], steps = self.trier.run([[]], Call(function, args, Outcome("missing")), self.fuel)
            call = Call(function, args, outcome := unpacked(own))
            is_alike = self._is_well_shaped(call) == self._is_in_shape
            if (
                is_alike
                and 2 * steps < self.values.trace.steps
                and not self.checker.agree(call, outcome, oracle.answer(function, args))
            ):
                yield call

    def singles(self, budget: int = SINGLES) -> list[Candidate]:
        """The first edits that mend it, and any more that turn up just after."""
        [outcome], _ = self._run([Candidate((), [], edits.REPLACES)], self.calls[0])
        if self.checker.agree(self.calls[0], unpacked(outcome), self._answers[0]):
            return []  # These definitions are not the ones that ran, so their lines mean nothing.
        sorts = [sort for sort in SORTS if self._is_in_shape or sort != edits.ADDS]
        return self._mending((), self.values, sorts, budget)

    def pairs(self) -> list[Candidate]:
        for rank, first in enumerate(self.promising() or self._moving_on[:FIRST_EDITS]):
            sorts = [edits.REPLACES] if rank else [edits.REPLACES, edits.WRAPS]
            with applied(first.edits[0].changes):
                if found := self._mending(first.edits, self.watch(), sorts, SECOND_EDITS):
                    return found
        return []

    def promising(self) -> list[Candidate]:
        """Single edits that mend part of it, the best first and each on a line of its own."""
        if self.is_named:  # A known mistake accounts for all of it.
            return []
        better = [c for c in self.nearest if c.is_known_mistake or c.distance < 0.7 * self.distance]
        better.sort(key=lambda c: (not c.is_known_mistake, round(c.distance, 2), c.sort))
        by_line: dict[tuple[str, int], Candidate] = {}
        for candidate in better:
            by_line.setdefault((candidate.edits[0].unit.file, candidate.edits[0].line), candidate)
        return list(by_line.values())[:FIRST_EDITS]

    def mends_a_part(self, candidate: Candidate) -> bool:
        return candidate.is_known_mistake or candidate.distance < self.distance - 0.29

    def _mending(
        self, before: tuple[Edit, ...], values: Comparison, sorts: Sequence[int], budget: float
    ) -> list[Candidate]:
        # A first edit is chosen for bringing the result near, and so into shape.
        is_in_shape, replaced = self._is_in_shape or bool(before), self.trier.session.replaced
        listing = Candidates(self.units, replaced, self._traced, values, is_in_shape, self.is_named)
        found: list[Candidate] = []
        for sort in sorts:
            candidates = listing.of_sort(before, sort)
            while budget > 0 and (batch := list(itertools.islice(candidates, _BATCH))):
                try:
                    outcomes, steps = self._run(batch, self.calls[0])
                    right = [
                        c for c, out in zip(batch, outcomes, strict=True) if self._judge(c, out)
                    ]
                    found += self._right_on_the_rest(right)
                except Stopped:  # An edit can loop inside a library, where no step is counted.
                    return found
                budget -= len(batch) + steps / STEPS_A_CANDIDATE
                budget = min(budget, 2 * _BATCH) if found else budget
            if found:
                break
        return found

    def _right_on_the_rest(self, batch: list[Candidate]) -> list[Candidate]:
        for call, right in zip(self.calls[1:], self._answers[1:], strict=True):
            if batch:
                outcomes, _ = self._run(batch, call, fuel=20 * self.fuel)
                batch = [
                    candidate
                    for candidate, outcome in zip(batch, outcomes, strict=True)
                    if self.checker.agree(call, unpacked(outcome), right)
                ]
        return batch

    def _run(self, batch: list[Candidate], call: Call, fuel: int = 0) -> tuple[list[Packed], int]:
        return self.trier.run([candidate.patches for candidate in batch], call, fuel or self.fuel)

    def patches(self, candidate: Candidate) -> list[Patch]:
        return [*self.trier.base, *candidate.patches]

    def _judge(self, candidate: Candidate, outcome: Packed) -> bool:
        candidate.distance, candidate.is_known_mistake = self._verdict(outcome)
        if len(candidate.edits) == 1:
            if 0 < candidate.distance < np.inf:
                self.nearest.append(candidate)
            elif _is_repeated(self.calls[0].outcome.value, outcome):
                self._moving_on.append(candidate)
        return not candidate.distance

    def _measure(self, packed: Packed) -> tuple[float, bool]:
        """Its distance from the right answer, and whether it is a known mistake's."""
        outcome = unpacked(packed)
        if not self._right:
            is_right = self.checker.agree(self.calls[0], outcome, self._answers[0])
            return 0 if is_right else np.inf, False
        parts = self._parts(outcome)
        return self._distance(parts), _digest(parts or ()) in self._mistakes

    def _parts(self, outcome: Outcome, like: Outcome | None = None) -> list[np.ndarray] | None:
        """Each returned value in its standard form. None unless they are numbers, as is due."""
        call, like = self.calls[0], like or self._answers[0]
        with contextlib.suppress(Failure, ValueError, IndexError):
            if outcome.status == like.status == "value" and not script_in(call.args):
                value = self.checker.forms.in_standard_form(
                    call.function, outcome.value, like.value
                )
                parts = value if isinstance(value, tuple) else [value]
                if all(isinstance(part, (np.ndarray, float, int)) for part in parts):
                    return [np.asarray(part, float) for part in parts]
        return None

    def _distance(self, parts: list[np.ndarray] | None) -> float:
        if parts is None or len(parts) != len(self._right):
            return np.inf
        return sum(_gap(got, want) for got, want in zip(parts, self._right, strict=True))


def _is_repeated(error: Any, later: Packed) -> bool:
    """Students make a slip twice, as when they copy a line."""
    if not (isinstance(error, Raised) and isinstance(later, Raised)):
        return False
    return (later.kind, later.file) == (error.kind, error.file) and later.line > error.line


def _gap(got: np.ndarray, want: np.ndarray) -> float:
    """0 if it is right, at most 1, and less if it is right but for a factor or an offset."""
    if got.shape != want.shape:
        return 1.0
    if close(got, want):
        return 0.0
    error = float(np.abs(got - want).sum() / (np.abs(got).sum() + np.abs(want).sum()))
    if want.size > 3 and _are_collinear(got.ravel() - got.flat[0], want.ravel() - want.flat[0]):
        return 0.05 + error / 10
    return 0.3 + 0.7 * error


def _are_collinear(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a @ b) ** 2 > (1 - 2e-9) * (a @ a) * (b @ b))


def _digest(parts: Iterable[Any]) -> tuple[str, ...]:
    return tuple(f"{number:.4e}" for part in parts for number in part.flat[:4].tolist())
