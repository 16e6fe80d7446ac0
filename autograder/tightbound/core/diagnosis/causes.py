"""Names the cause of failed checks from their outputs. A wrong cause is worse than none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tightbound.core.checking.check import Attempt, Call, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import close
from tightbound.core.checking.conform import NO_RETURN
from tightbound.core.checking.oracle import KnownMistake
from tightbound.core.diagnosis.calls import comparable_calls, is_random, numbers_in
from tightbound.core.findings import HARD_CASE, RNG_IGNORED, Cause
from tightbound.core.messages import effects
from tightbound.core.running.session import Outcome

_RETURNS_EARLY = Cause(
    "returns-early", "On some inputs it gives None. Follow each of them to its `return`."
)


class Causes:
    """Finds why a question's checks failed: causes that they name, and matching known mistakes."""

    def __init__(self, checker: Checker, attempt: Attempt) -> None:
        self.checker = checker
        self.attempt = attempt
        self.name = attempt.question
        self._ordinary = comparable_calls(attempt.ordinary)

    @cached_property
    def all(self) -> list[Cause]:
        """Every cause to show the student, the most informative first."""
        if self.attempt.passes_ordinary_checks:
            found = [cause for t in self.attempt.failed for cause in self._of_special_check(t)]
            # One slip often fails several special cases, and the first says enough.
            cases = [cause for cause in found if cause.id.startswith("fails-at-")]
            found = [cause for cause in found if cause not in cases[1:] or cause == cases[0]]
        else:
            found = self._on_ordinary_inputs
        return list(dict.fromkeys([*found, *self._stated()]))

    @cached_property
    def known_mistakes(self) -> list[Cause]:
        """The known mistakes that explain the ordinary checks' failure, or else the others'."""
        if self.attempt.passes_ordinary_checks:
            named = self.all
        else:
            stated = (trial.failure.cause for trial in self.attempt.ordinary if trial.failure)
            named = [*self._on_ordinary_inputs, *map(self._resolve, filter(None, stated))]
        known = [mistake.cause for mistake in self._declared]
        return [cause for cause in named if cause in known]

    @property
    def _declared(self) -> Sequence[KnownMistake]:
        is_a_self_check = self.checker.forms.variables_of(self.name)
        return [] if is_a_self_check else self.checker.oracle.mistakes_of(self.name)

    @cached_property
    def _on_ordinary_inputs(self) -> list[Cause]:
        failed = comparable_calls(trial for trial in self.attempt.ordinary if trial.failure)
        return self._equal_mistake(self._ordinary) if self._wrong(failed) else []

    def _stated(self) -> list[Cause]:
        trials = self.attempt.trials
        stated = [
            self._resolve(trial.failure.cause)
            for trial in trials
            if trial.failure and trial.failure.cause
            # Where ordinary inputs fail, an exception at a special one may only follow from that.
            if self.attempt.passes_ordinary_checks
            or trial.check.kind == "value"
            or trial.failure.rung != "raised"
        ]
        answered = [c for trial in trials for c in trial.calls if c.outcome.status == "value"]
        returned = [effects.result_in(call.outcome.value) is not None for call in answered]
        if all(returned):
            stated = [cause for cause in stated if cause != NO_RETURN]  # Only a part is None.
        elif any(returned):
            stated = [_RETURNS_EARLY if cause == NO_RETURN else cause for cause in stated]
        drawing = list(filter(is_random, answered))
        if drawing and all(call.outcome.rng_unused for call in drawing):
            stated.append(RNG_IGNORED)
        return stated

    def _resolve(self, cause: Cause | str) -> Cause:
        if isinstance(cause, Cause):
            return cause
        for mistake in self._declared:
            if mistake.cause.id == cause:
                return mistake.cause
        raise LookupError(f"a check of {self.name} names {cause}, which is not a known mistake")

    def _of_special_check(self, trial: Trial) -> Iterator[Cause]:
        check, failure = trial.check, trial.failure
        assert failure
        wrong = self._wrong(comparable_calls([trial]))
        if wrong and (mistake := self._equal_mistake([*wrong, *self._ordinary])):
            yield from mistake
        elif failure.rung in ("stopped", "unwritten") or failure.cause == NO_RETURN:
            return
        elif check.cause:
            yield self._resolve(check.cause)
        elif check.kind == "hard" and not failure.cause:
            yield HARD_CASE
        elif check.case and not failure.cause:
            hint = f"It is right on ordinary inputs and fails at {check.case}."
            is_reshaped = (close(numbers_in(c.outcome), numbers_in(self._right(c))) for c in wrong)
            if failure.rung == "shape" and check.case.endswith(" = 1") and all(is_reshaped):
                hint += " An axis of length 1 must be kept."
            yield Cause(f"fails-at-{_slug(check.case)}", hint)

    def _equal_mistake(self, calls: Sequence[Call]) -> list[Cause]:
        """Return the known mistake that gives these calls' outputs, or [] unless just one does."""
        fitting = self._fitting(calls, self._declared)
        if len({mistake.cause.id for mistake in fitting}) > 1:
            fitting = self._fitting(comparable_calls(self.attempt.trials), fitting)
        return [fitting[0].cause] if len({mistake.cause.id for mistake in fitting}) == 1 else []

    def _fitting(
        self, calls: Sequence[Call], mistakes: Sequence[KnownMistake]
    ) -> list[KnownMistake]:
        agree, answer = self.checker.agree, self.checker.oracle.answer
        return [
            mistake
            for mistake in mistakes
            if all(agree(c, c.outcome, answer(self.name, c.args, mistake.key)) for c in calls)
        ]

    def _right(self, call: Call) -> Outcome:
        return self.checker.oracle.answer(self.name, call.args)

    def _wrong(self, calls: Sequence[Call]) -> list[Call]:
        return [c for c in calls if not self.checker.agree(c, c.outcome, self._right(c))]


def _slug(case: str) -> str:
    return re.sub(r"[\W_]+", "-", case).strip("-").lower()
