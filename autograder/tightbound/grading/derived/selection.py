"""Chooses, among a question's drawn inputs, those of its public and of its hidden checks."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from tightbound.core.checking.habits import USE
from tightbound.core.messages import dataframes, effects, wire
from tightbound.errors import KitFault
from tightbound.grading.derived.draws import DrawnCall, Draws, parts_of
from tightbound.grading.derived.plans import CheckPlan

# Public examples, hidden checks, and the inputs of each: enough for a wrong formula to show.
EXAMPLES, HIDDEN_CHECKS, DRAWS_A_CHECK = 2, 4, 5
_SCORES_A_CHECK = 3  # Their mean must reach the bound, so that one unlucky data set costs nothing.
_REFUSALS = 80  # Inputs for each class of exception, since one class may cover many rules.
_MAX_DRAWS, _MAX_FITS = 500, 10  # Tries, before the author is told that no input will do.
# A wrong formula is wrong on every input, but a missed special case on perhaps one in twenty. So
# the checks share out more draws: all of these for a light call, and fewer for a heavier one.
_MORE_DRAWS, _FEWEST_MORE = 120, 15
# The most that a light call takes. Bytes are those of its arguments and result.
_BYTES, _OWN_LINES, _ALL_LINES, _OPERATIONS_ON_OBJECTS = 2_000, 3_000, 12_500, 16
_OWN_LINES_ON_ARRAYS = 300  # At that size. A right answer may need a loop for each of them.
_TABLE_LOAD = 4  # Even on a small table, pandas takes as long as this many light calls.


class Selection:
    """The random inputs, with the reference's results, on which one question is checked."""

    def __init__(self, draws: Draws, plan: CheckPlan) -> None:
        self._draws = draws
        self._plan = plan

    @functools.cached_property
    def examples(self) -> list[DrawnCall]:
        """The inputs of the public checks: two ordinary ones, and one that raises if any does."""
        name, bound = self._draws.name, self._plan.bound
        drawn = itertools.islice(self._draws.public_inputs(), _MAX_FITS if bound else _MAX_DRAWS)
        ordinary, refused = list[DrawnCall](), list[DrawnCall]()
        for case in map(self._run, drawn):
            if case.error:
                refused.append(case)
            elif self._reaches_the_bound(case):
                ordinary.append(case)
            if len(ordinary) == EXAMPLES:
                return ordinary + refused[:1]
        if bound and not refused:
            raise self._draws.fault(f"the reference does not reach the bound of {name}. Ease it")
        raise self._draws.fault(f"{name} raises on nearly all its inputs. Draw more that it takes")

    def hidden(self, seed: int) -> tuple[list[list[DrawnCall]], list[DrawnCall]]:
        """Return the inputs of each hidden check, and those on which the answer must raise."""
        shown = {wire.encode(case.args) for case in self.examples}
        inputs, refused = self._draws.hidden_inputs(seed), list[DrawnCall]()
        groups = [self._group(inputs, shown, refused) for _ in range(HIDDEN_CHECKS)]
        if count := self._affordable(groups[0]):
            more = itertools.islice(self._draws.hidden_inputs(seed, stream=2), count)
            taken = {wire.encode(case.args) for cases in groups for case in cases}
            for number, case in enumerate(self._distinct(more, taken)):
                (refused if case.error else groups[number % HIDDEN_CHECKS]).append(case)
        by_class: dict[str, list[DrawnCall]] = defaultdict(list)
        for case in refused:
            by_class[case.error].append(case)
        return groups, [case for cases in by_class.values() for case in cases[:_REFUSALS]]

    @functools.cached_property
    def spares(self) -> list[DrawnCall]:
        """More inputs that do not depend on the seed. Feedback may show one that fails."""
        count = self._affordable(self.examples[:EXAMPLES])
        inputs = itertools.islice(self._draws.public_inputs(), count)
        return list(self._distinct(inputs, {wire.encode(case.args) for case in self.examples}))

    def _run(self, args: tuple[Any, ...]) -> DrawnCall:
        return self._draws.run(args, self._plan.watch)

    def _reaches_the_bound(self, case: DrawnCall) -> bool:
        if not self._plan.bound:
            return True
        method, bound = self._plan.bound
        score = case.observed[effects.RESULT]
        if not isinstance(score, (int, float, np.number)):
            raise self._draws.fault(f"{USE}{self._draws.name} should return one number, the score")
        return bool(score >= bound if method == "at_least" else score <= bound)

    def _group(
        self, inputs: Iterator[tuple[Any, ...]], shown: set[bytes], refused: list[DrawnCall]
    ) -> list[DrawnCall]:
        """Return one hidden check's inputs. Their results differ, so that no constant passes."""
        plan = self._plan
        size = 1 if plan.is_random else _SCORES_A_CHECK if plan.bound else DRAWS_A_CHECK
        cases: list[DrawnCall] = []
        results = set()
        # A public example can be memorised, but it may be the only input of its kind, such as 0.
        examples: dict[bytes, DrawnCall] = {}
        for case in map(self._run, itertools.islice(inputs, _MAX_DRAWS)):
            result = wire.encode(dict(case.observed))
            is_wanted = len(cases) < size or result not in results
            if case.error:
                refused.append(case)
            elif (key := wire.encode(case.args)) in shown:
                examples[key] = case
            elif is_wanted:
                cases.append(case)
                results.add(result)
            if len(cases) >= size and (len(results) > 1 or size < DRAWS_A_CHECK):
                return [*cases, *examples.values()]
        raise self._draws.fault(
            f"{self._draws.name} gives one result on all the inputs that students do not see. "
            "Draw more varied ones from rng, or write its checks by hand"
        )

    def _affordable(self, cases: list[DrawnCall]) -> int:
        """Return how many further inputs like these can be checked quickly."""
        if self._plan.is_random or self._plan.bound or effects.FIGURES in self._plan.watch:
            return 0
        load = statistics.fmean(map(self._load, cases))
        # In whole halvings, since one Python may count a few more lines than another.
        count = _MORE_DRAWS >> math.ceil(math.log2(max(load, 1)))
        return count if count >= _FEWEST_MORE else 0

    def _load(self, case: DrawnCall) -> float:
        """Return how many light calls take as long as this one."""
        size = len(wire.encode((case.args, dict(case.observed)))) / _BYTES
        cost = self._draws.cost_of(case.args, _ALL_LINES * _MORE_DRAWS // _FEWEST_MORE)
        parts = list(parts_of(case.args))
        has_arrays = any(getattr(part, "ndim", 0) for part in parts)
        return max(
            size,
            cost.lines / _ALL_LINES,
            cost.own_lines / _OWN_LINES,
            cost.own_lines / _OWN_LINES_ON_ARRAYS * max(size, 1) * has_arrays,
            case.operations / _OPERATIONS_ON_OBJECTS,
            _TABLE_LOAD * any(map(dataframes.is_table, parts)),
        )

    def _distinct(
        self, inputs: Iterator[tuple[Any, ...]], taken: set[bytes]
    ) -> Iterator[DrawnCall]:
        """Yield these inputs with the reference's results, without repeating any."""
        for args in inputs:
            if (key := wire.encode(args)) not in taken:
                taken.add(key)
                with contextlib.suppress(KitFault):  # A rare input that the reference cannot take.
                    yield self._run(args)
