"""Looks for the cause of failed checks in the outputs. A wrong cause is worse than none."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.compare import NO_RETURN, close
from tightbound.core.checking.oracle import Suspect
from tightbound.core.diagnosis import relations, variations
from tightbound.core.diagnosis.evidence import (
    Evidence,
    comparable_calls,
    is_random,
    is_telling,
    numbers_in,
)
from tightbound.core.findings import HARD_CASE, RNG_IGNORED, Cause
from tightbound.core.running.session import Outcome, Session, Stopped

CONSTANT = Cause("constant-answer", "The result is a constant, or only repeats an argument.")
_RETURNS_EARLY = Cause(
    "returns-early", "On some inputs it gives None. Look at each early `return`."
)
Vary = Callable[[dict[str, Any], tuple[Any, ...]], Iterator[variations.Variation]]


class Causes:
    """`session` answers follow-up calls."""

    def __init__(self, evidence: Evidence, session: Session | None) -> None:
        self.evidence = evidence
        self.oracle = evidence.oracle
        self.name = evidence.name
        self.ordinary = evidence.ordinary
        self.session = session

    def certain(self) -> list[Cause]:
        """Those that the checks state, and those that account for every wrong output exactly."""
        failed, stated = self.evidence.attempt.failed, self._stated()
        if self.evidence.values_pass:
            found = [cause for trial in failed for cause in self._of_special_check(trial)]
            # One slip often fails several special cases, and the first says enough.
            cases = [cause for cause in found if cause.id.startswith("fails-at-")]
            found = [cause for cause in found if cause not in cases[1:] or cause == cases[0]]
        elif self._is_open:
            listed = self._listed_mistake(self.ordinary)
            found = [listed] if listed else self._exact_relations()
        else:
            found = []
        return list(dict.fromkeys([*found, *stated]))

    def vaguer(self) -> list[Cause]:
        """For a function that nothing else explains."""
        if self.evidence.values_pass or not self._is_open or self._fitting(self.ordinary):
            return []
        return (
            self._of_each_value(relations.exact_relation, relations.fitted_relation)
            or self._probed(variations.special_cases, self._is_right_in)
            or self._only_in_one_dimension()
        )

    @property
    def _is_open(self) -> bool:
        """Whether a wrong output on an ordinary input is there to be explained."""
        failed = (trial for trial in self.evidence.ordinary_trials if trial.failure)
        return bool(self.evidence.wrong(comparable_calls(failed)))

    def _stated(self) -> list[Cause]:
        trials = self.evidence.attempt.trials
        stated = [
            self._resolve(trial.failure.cause)
            for trial in trials
            if trial.failure and trial.failure.cause
            # Where ordinary inputs fail, an exception at a special one may only follow from that.
            if self.evidence.values_pass
            or trial.check.kind == "value"
            or trial.failure.rung != "raised"
        ]
        answered = [c for trial in trials for c in trial.calls if c.outcome.status == "value"]
        if all(call.outcome.value is not None for call in answered):
            stated = [cause for cause in stated if cause != NO_RETURN]  # Only a part is None.
        elif any(call.outcome.value is not None for call in answered):
            stated = [_RETURNS_EARLY if cause == NO_RETURN else cause for cause in stated]
        drawing = list(filter(is_random, answered))
        if drawing and all(call.outcome.rng_unused for call in drawing):
            stated.append(RNG_IGNORED)
        return stated

    def _resolve(self, cause: Cause | str) -> Cause:
        if isinstance(cause, Cause):
            return cause
        for suspect in self.oracle.suspects(self.name):
            if suspect.cause.id == cause:
                return suspect.cause
        raise LookupError(f"a check of {self.name} names {cause}, which is not a known mistake")

    def _of_special_check(self, trial: Trial) -> Iterator[Cause]:
        """For a function that is right on ordinary inputs."""
        check, failure = trial.check, trial.failure
        assert failure
        wrong = self.evidence.wrong(comparable_calls([trial]))
        if wrong and (listed := self._listed_mistake([*wrong, *self.ordinary])):
            yield listed
        elif failure.rung in ("stopped", "unwritten") or failure.cause == NO_RETURN:
            return
        elif check.cause:
            yield self._resolve(check.cause)
        elif check.kind == "hard" and not failure.cause:
            yield HARD_CASE
        elif check.case and not failure.cause:
            hint = f"It is right on ordinary inputs and fails at {check.case}."
            if (
                failure.rung == "shape"
                and check.case.endswith(" = 1")
                and self._lost_an_axis(wrong)
            ):
                hint += " An axis of length 1 must be kept."
            yield Cause(f"fails-at-{_slug(check.case)}", hint)

    def _lost_an_axis(self, calls: Sequence[Call]) -> bool:
        """Whether the right numbers are there, and so only their shape is wrong."""
        return all(close(numbers_in(c.outcome), numbers_in(self.evidence.right(c))) for c in calls)

    def _listed_mistake(self, calls: Sequence[Call]) -> Cause | None:
        fitting = self._fitting(calls)
        if len({suspect.cause.id for suspect in fitting}) > 1:
            fitting = self._fitting(comparable_calls(self.evidence.attempt.trials), fitting)
        return fitting[0].cause if len({suspect.cause.id for suspect in fitting}) == 1 else None

    def _fitting(self, calls: Sequence[Call], among: Sequence[Suspect] = ()) -> list[Suspect]:
        agree = self.evidence.checker.agree
        return [
            suspect
            for suspect in among or self.oracle.suspects(self.name)
            if all(
                agree(c, c.outcome, self.oracle.answer(self.name, c.args, suspect.key))
                for c in calls
            )
        ]

    def _exact_relations(self) -> list[Cause]:
        if any(call.outcome.status != "value" for call in self.ordinary) or self._fitting(
            self.ordinary
        ):
            return []  # Where several known mistakes fit, a general relation would be a guess.
        if self.evidence.is_constant:
            return [CONSTANT]
        return (
            self._swapped_values()
            or self._probed(variations.nudges, self._ignores)
            or self._of_each_value(relations.exact_relation, every=True)
        )

    def _swapped_values(self) -> list[Cause]:
        right = self.evidence.right(self.ordinary[0]).value
        orders = itertools.permutations(range(len(right) if isinstance(right, tuple) else 0))
        for order in itertools.islice(orders, 1, 120):
            if all(self._is_right_when_reordered(call, order) for call in self.ordinary):
                due = (
                    ", ".join(self.evidence.checker.forms.names(self.name)) or "the docstring says"
                )
                return [Cause("swapped-returns", f"The values are right. Return them as {due}.")]
        return []

    def _is_right_when_reordered(self, call: Call, order: Sequence[int]) -> bool:
        got = call.outcome.value
        if not isinstance(got, (tuple, list)) or len(got) != len(order):
            return False
        reordered = Outcome("value", tuple(got[i] for i in order))
        return self.evidence.checker.agree(call, reordered, self.evidence.right(call))

    def _of_each_value(
        self,
        *searches: Callable[[Sequence[relations.Pair], str], Cause | None],
        every: bool = False,
    ) -> list[Cause]:
        """A cause for each wrong returned value. With `every`, none unless all have one."""
        found = [
            next(filter(None, (search(pairs, label) for search in searches)), None)
            for label, pairs in self.evidence.pairs.items()
            if not all(close(pair.got, pair.want) for pair in pairs)
        ]
        if None not in found:
            return [cause for cause in found if cause]
        return [] if every else [replace(cause, credit="partial") for cause in found if cause]

    def _probed(self, vary: Vary, holds: Callable[[Call, Call], bool | None]) -> list[Cause]:
        """The first variation that `holds` confirms on some call and refutes on none.

        One that cannot be made of a wrong call's arguments does not explain that call.
        """
        if not self.session or not all(is_telling(call.outcome) for call in self.ordinary):
            return []
        parameters, wrong = self.oracle.parameters(self.name), self.evidence.wrong(self.ordinary)
        varied = [(call, list(vary(parameters, call.args))) for call in self.ordinary]
        for cause in dict.fromkeys(cause for _, found in varied for cause, _ in found):
            confirmed = False
            for call, found in varied:
                verdicts = [holds(call, self._ask(args)) for each, args in found if each == cause]
                if False in verdicts or (not verdicts and any(call is each for each in wrong)):
                    break
                confirmed |= True in verdicts
            else:
                if confirmed:
                    return [cause]
        return []

    def _ask(self, args: tuple[Any, ...]) -> Call:
        with contextlib.suppress(Stopped):
            if self.session:
                return Call(self.name, args, self.session.call(self.name, args))
        return Call(self.name, args, Outcome("missing"))

    def _is_right_in(self, call: Call, special: Call) -> bool:
        return is_telling(self.evidence.right(special)) and self._is_exactly_right(special)

    def _is_exactly_right(self, call: Call) -> bool:
        """An error that is only too small to fail in one case says nothing about that case."""
        right = self.evidence.right(call)
        return self.evidence.checker.agree(call, call.outcome, right, rtol=1e-7, atol=1e-8)

    def _ignores(self, call: Call, nudged: Call) -> bool | None:
        right = self.evidence.right(nudged)
        if right.status != "value":
            return None
        if nudged.outcome.status != "value" or not close(
            nudged.outcome.value, call.outcome.value, 1e-12, 0
        ):
            return False
        return None if self.evidence.checker.agree(call, right, self.evidence.right(call)) else True

    def _only_in_one_dimension(self) -> list[Cause]:
        if not all(trial.failure for trial in self.evidence.ordinary_trials):
            return []
        for trial in self.evidence.attempt.trials:
            case, calls = trial.check.case, comparable_calls([trial])
            is_right = calls and all(self._is_right_in(call, call) for call in calls)
            if re.fullmatch("[dk] = 1", case) and is_right:
                hint = f"It is right at {case}. What changes when that size grows?"
                return [Cause(f"right-only-at-{_slug(case)}", hint)]
        return []


def _slug(case: str) -> str:
    return re.sub(r"[\W_]+", "-", case).strip("-").lower()
