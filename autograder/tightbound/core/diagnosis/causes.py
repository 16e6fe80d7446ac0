"""Looks for the cause of a question's failed checks. A wrong cause is worse than none."""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.compare import as_array, close
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.oracle import Oracle, Suspect
from tightbound.core.diagnosis import relations, variations
from tightbound.core.diagnosis.relations import Pair
from tightbound.core.findings import HARD_CASE, RNG_IGNORED, Cause, Failure
from tightbound.core.running.session import Outcome, Session, Stopped

# Wrong code runs unguarded here, and may square an axis's length.
_LONGEST_AXIS = 500
_PROBE_SECONDS = 2.0
Vary = Callable[[dict[str, Any], tuple[Any, ...]], Iterator[variations.Variation]]


def diagnose(
    trials: Sequence[Trial], oracle: Oracle, forms: Forms, session: Session | None
) -> list[Cause]:
    """The causes that one question's trials prove. `session` answers follow-up calls."""
    if not any(trial.failure for trial in trials):
        return []
    with np.errstate(all="ignore"):
        causes = _Diagnosis(trials, oracle, forms, session).causes()
    return list(dict.fromkeys(causes))


def is_comparable(call: Call) -> bool:
    """Whether another implementation can be run on the call, and should give the same output."""
    return not any(
        isinstance(arg, np.random.Generator)
        or (isinstance(arg, np.ndarray) and max(arg.shape, default=0) > _LONGEST_AXIS)
        for arg in call.args
    )


class _Diagnosis:
    def __init__(
        self, trials: Sequence[Trial], oracle: Oracle, forms: Forms, session: Session | None
    ) -> None:
        self.trials = trials
        self.failed = [trial for trial in trials if trial.failure]
        self.oracle = oracle
        self.forms = forms
        self.session = session
        self.name = trials[0].check.question
        self.ordinary = _calls([trial for trial in trials if trial.check.kind == "value"])
        self.values_pass = all(trial.check.kind != "value" for trial in self.failed)

    def causes(self) -> list[Cause]:
        stated = [
            self._resolve(trial.failure.cause)
            for trial in self.failed
            if trial.failure and trial.failure.cause
            # Where ordinary inputs fail, an exception at a special one may only follow from that.
            if self.values_pass or trial.check.kind == "value" or trial.failure.rung != "raised"
        ]
        calls = [call for trial in self.trials for call in trial.calls]
        drawing = [c for c in calls if any(isinstance(a, np.random.Generator) for a in c.args)]
        answered = [call for call in drawing if call.outcome.status == "value"]
        if answered and all(call.outcome.rng_unused for call in answered):
            stated.append(RNG_IGNORED)
        if self.values_pass:
            found = [cause for trial in self.failed for cause in self._of_special_check(trial)]
            # One slip often fails several special cases, and the first says enough.
            cases = [cause for cause in found if cause.id.startswith("fails-at-")]
            return [*(cause for cause in found if cause not in cases or cause == cases[0]), *stated]
        if not self._wrong(_calls([t for t in self.failed if t.check.kind == "value"])):
            return stated
        if listed := self._listed_mistake(self.ordinary):
            return [listed, *stated]
        if any(self._matching(self.ordinary, listed=True)):
            return stated  # Several known mistakes fit, so a general relation would be a guess.
        # A stated cause that explains the ordinary failures leaves nothing to look for.
        if all(t.failure and t.failure.cause for t in self.failed if t.check.kind == "value"):
            return stated
        return [*self._general_relations(), *stated]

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
        wrong = self._wrong(_calls([trial]))
        if wrong and (listed := self._listed_mistake([*wrong, *self.ordinary])):
            yield listed
        elif failure.rung in ("stopped", "unwritten"):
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
                and "length" not in str(failure)
            ):
                hint += " An axis of length 1 must be kept."
            yield Cause(f"fails-at-{_slug(check.case)}", hint)

    def _listed_mistake(self, calls: Sequence[Call]) -> Cause | None:
        matching = list(self._matching(calls, listed=True))
        if len({suspect.cause.id for suspect in matching}) > 1:
            everything = _calls(self.trials)
            matching = [s for s in matching if self._behaves_as(s, everything)]
        return matching[0].cause if len({s.cause.id for s in matching}) == 1 else None

    def _matching(self, calls: Sequence[Call], listed: bool) -> Iterator[Suspect]:
        for suspect in self.oracle.suspects(self.name, listed):
            if self._behaves_as(suspect, calls):
                yield suspect

    def _behaves_as(self, suspect: Suspect, calls: Sequence[Call]) -> bool:
        return all(
            self._same(call, call.outcome, self.oracle.answer(self.name, call.args, suspect.key))
            for call in calls
        )

    def _general_relations(self) -> list[Cause]:
        if any(call.outcome.status != "value" for call in self.ordinary):
            return self._only_in_one_dimension()
        if self._is_constant():
            return [Cause("constant-answer", "The result does not depend on the inputs.")]
        searches: list[Callable[[], list[Cause]]] = [
            self._swapped_values,
            lambda: self._probed(variations.nudges, self._ignores),
            lambda: self._of_each_value(relations.exact_relation, every=True),
            lambda: self._probed(variations.misreadings, self._misreads),
            self._generated_mistake,
            lambda: self._of_each_value(relations.exact_relation, relations.fitted_relation),
            lambda: self._probed(variations.special_cases, self._is_right_in),
            self._only_in_one_dimension,
        ]
        return next(filter(None, (search() for search in searches)), [])

    @functools.cached_property
    def _numbers(self) -> np.ndarray:
        return np.concatenate([_numbers_in(call.outcome) for call in self.ordinary])

    def _is_constant(self) -> bool:
        numbers = self._numbers
        several = len(self.ordinary) > 1 and len(numbers) > 1
        return several and bool(np.isfinite(numbers[0]) and (numbers == numbers[0]).all())

    @functools.cached_property
    def _is_rich(self) -> bool:
        """Whether the outputs say so much that equal ones are no accident."""
        numbers = self._numbers
        varied = all(_is_telling(call.outcome) for call in self.ordinary) and len(numbers) >= 8
        return bool(np.isfinite(numbers).all() and (varied or (numbers % 1).any()))

    def _generated_mistake(self) -> list[Cause]:
        """Not for whole numbers: many different slips give the same labels."""
        telling = self._is_rich and (self._numbers % 1).any()
        matching = self._matching(self.ordinary, listed=False) if telling else []
        return [suspect.cause for suspect in itertools.islice(matching, 1)]

    def _swapped_values(self) -> list[Cause]:
        right = self._right(self.ordinary[0]).value
        if not isinstance(right, tuple):
            return []
        for order in list(itertools.permutations(range(len(right))))[1:]:
            if all(self._right_when_reordered(call, order) for call in self.ordinary):
                due = ", ".join(self.forms.names(self.name)) or "the docstring's order"
                return [Cause("swapped-returns", f"The values are right. Return them as {due}.")]
        return []

    def _right_when_reordered(self, call: Call, order: Sequence[int]) -> bool:
        got = call.outcome.value
        if not isinstance(got, (tuple, list)) or len(got) != len(order):
            return False
        return self._same(call, Outcome("value", tuple(got[i] for i in order)), self._right(call))

    def _of_each_value(
        self, *searches: Callable[[Sequence[Pair], str], Cause | None], every: bool = False
    ) -> list[Cause]:
        """A cause for each wrong returned value. With `every`, none unless all have one."""
        found = []
        for label, pairs in self._pairs().items():
            if not all(close(pair.got, pair.want) for pair in pairs):
                found.append(
                    next(filter(None, (search(pairs, label) for search in searches)), None)
                )
        return [] if every and None in found else [cause for cause in found if cause]

    def _pairs(self) -> dict[str, list[Pair]]:
        pairs: dict[str, list[Pair]] = {}
        for call in self.ordinary:
            got, want = call.outcome.value, self._right(call).value
            with contextlib.suppress(Failure, ValueError, IndexError):
                got, want = self._standard(got, want), self._standard(want, want)
            labels = ["Your result"]
            if not isinstance(want, tuple):
                got, want = [got], [want]
            elif isinstance(got, (tuple, list)) and len(got) == len(want):
                labels = [f"Value {i + 1} of your result" for i in range(len(want))]
                if len(self.forms.names(self.name)) == len(want):
                    labels = [f"Your `{name}`" for name in self.forms.names(self.name)]
            else:
                return {}
            for label, a, b in zip(labels, map(as_array, got), map(as_array, want), strict=True):
                if a is None or b is None or not a.size or max(a.shape, default=0) > _LONGEST_AXIS:
                    return {}
                pairs.setdefault(label, []).append(Pair(a, b, self._sizes(call)))
        return pairs

    def _sizes(self, call: Call) -> dict[str, int]:
        sizes = {}
        for name, arg in zip(self.oracle.parameters(self.name), call.args, strict=False):
            if type(arg) is int:
                sizes[f"`{name}`"] = arg
            elif isinstance(arg, np.ndarray) and arg.ndim == 2:
                sizes[f"the number of rows of `{name}`"] = arg.shape[0]
                sizes[f"the number of columns of `{name}`"] = arg.shape[1]
            elif isinstance(arg, np.ndarray) and arg.ndim:
                sizes[f"the length of `{name}`"] = len(arg)
        return sizes

    def _probed(
        self, vary: Vary, holds: Callable[[Call, tuple[Any, ...]], bool | None]
    ) -> list[Cause]:
        """The first variation that `holds` confirms on some call and refutes on none.

        One that cannot be made of a wrong call's arguments does not explain that call.
        """
        parameters = self.oracle.parameters(self.name)
        wrong = self._wrong(self.ordinary)
        if self.session:
            self.session.allow(_PROBE_SECONDS)
        varied = [(call, list(vary(parameters, call.args))) for call in self.ordinary]
        for cause in dict.fromkeys(cause for _, found in varied for cause, _ in found):
            confirmed = False
            for call, found in varied:
                verdicts = [holds(call, args) for each, args in found if each == cause]
                if False in verdicts or (not verdicts and any(call is each for each in wrong)):
                    break
                confirmed |= True in verdicts
            else:
                if confirmed:
                    return [cause]
        return []

    def _misreads(self, call: Call, args: tuple[Any, ...]) -> bool:
        theirs = self.oracle.answer(self.name, args)
        return self._is_rich and _is_telling(theirs) and self._same(call, call.outcome, theirs)

    def _is_right_in(self, call: Call, args: tuple[Any, ...]) -> bool:
        right = self.oracle.answer(self.name, args)
        telling = self._is_rich and _is_telling(right)
        return telling and self._same(call, self._ask(args), right, like=right)

    def _ignores(self, call: Call, args: tuple[Any, ...]) -> bool | None:
        right = self.oracle.answer(self.name, args)
        if right.status != "value" or not self._is_rich:
            return None
        nudged = self._ask(args)
        if nudged.status != "value" or not close(nudged.value, call.outcome.value, 1e-12, 0):
            return False
        return None if self._same(call, right, self._right(call)) else True

    def _ask(self, args: tuple[Any, ...]) -> Outcome:
        with contextlib.suppress(Stopped):
            if self.session:
                return self.session.call(self.name, args)
        return Outcome("missing")

    def _only_in_one_dimension(self) -> list[Cause]:
        if any(trial.check.kind == "value" and not trial.failure for trial in self.trials):
            return []
        for trial in self.trials:
            case = trial.check.case
            outcomes = [call.outcome for call in trial.calls]
            telling = any(_is_telling(each) and (_numbers_in(each) % 1).any() for each in outcomes)
            if not trial.failure and telling and re.fullmatch(r"[a-z] = 1", case):
                hint = f"It is right only at {case}. Check transposes, * against @, and each axis."
                return [Cause(f"right-only-at-{_slug(case)}", hint)]
        return []

    def _right(self, call: Call) -> Outcome:
        return self.oracle.answer(self.name, call.args)

    def _wrong(self, calls: Sequence[Call]) -> list[Call]:
        return [call for call in calls if not self._same(call, call.outcome, self._right(call))]

    def _same(self, call: Call, a: Outcome, b: Outcome, like: Outcome | None = None) -> bool:
        if a.status == b.status == "raised":
            return bool(a.value[:2] == b.value[:2])
        if not a.status == b.status == "value":
            return False
        right = (like or self._right(call)).value
        try:
            return close(self._standard(a.value, right), self._standard(b.value, right))
        except (Failure, ValueError, IndexError):
            return close(a.value, b.value)

    def _standard(self, value: Any, like: Any) -> Any:
        return self.forms.standard(self.name, self.forms.conform(self.name, value, like))


def _calls(trials: Sequence[Trial]) -> list[Call]:
    return [call for trial in trials for call in trial.calls if is_comparable(call)]


def _numbers_in(outcome: Outcome) -> np.ndarray:
    value = outcome.value if outcome.status == "value" else None
    arrays = map(as_array, value if isinstance(value, (tuple, list)) else [value])
    return np.concatenate([[], *(array.ravel() for array in arrays if array is not None)])


def _is_telling(outcome: Outcome) -> bool:
    """Whether agreement on it means something: not NaN, and not one trivial number throughout."""
    numbers = _numbers_in(outcome)
    if not numbers.size or not np.isfinite(numbers).all():
        return False
    return bool(np.ptp(numbers) > 1e-3 if numbers.size > 1 else abs(numbers[0]) > 1e-3)


def _slug(case: str) -> str:
    return re.sub(r"[\W_]+", "-", case).strip("-").lower()
