"""What one attempt's calls show, beside the right answers."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tightbound.core.checking.check import Attempt, Call, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import as_array, close
from tightbound.core.checking.containers import leaves
from tightbound.core.checking.oracle import Suspect
from tightbound.core.diagnosis.relations import Pair
from tightbound.core.findings import Failure
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in, script_in
from tightbound.core.repair.tracing import magnitudes
from tightbound.core.running.session import Outcome

# Known mistakes run unguarded in the grader, and may square an axis's length.
LONGEST_AXIS = 500
_LEAVES = 200  # That are compared in one answer.


def is_small(call: Call) -> bool:
    arrays = [arg for arg in arguments_in(call.args) if isinstance(arg, np.ndarray)]
    return all(max(array.shape, default=0) <= LONGEST_AXIS for array in arrays)


def is_random(call: Call) -> bool:
    return any(isinstance(arg, np.random.Generator) for arg in arguments_in(call.args))


def is_comparable(call: Call) -> bool:
    """Whether another implementation can be run on the call, and should give the same output."""
    return is_small(call) and not is_random(call)


def comparable_calls(trials: Iterable[Trial]) -> list[Call]:
    """Not those that only give a handle, on which all implementations agree."""
    calls = (call for trial in trials for call in trial.calls)
    return [c for c in calls if is_comparable(c) and not isinstance(c.outcome.value, Opaque)]


def arrays_in(value: Any) -> list[np.ndarray]:
    if isinstance(value, dict):
        return [array for item in value.values() for array in arrays_in(item)]
    arrays = map(as_array, value if isinstance(value, tuple) else [value])
    return [array for array in arrays if array is not None]


def numbers_in(outcome: Outcome) -> np.ndarray:
    arrays = arrays_in(outcome.value) if outcome.status == "value" else []
    return np.concatenate([[], *(array.ravel() for array in arrays)])


def is_telling(outcome: Outcome) -> bool:
    """Whether agreement on it means something: not NaN, and not one trivial number throughout."""
    numbers = numbers_in(outcome)
    if not numbers.size or not np.isfinite(numbers).all() or not (numbers % 1).any():
        return False
    return bool(np.ptp(numbers) > 1e-3 if numbers.size > 1 else abs(numbers[0]) > 1e-3)


class Evidence:
    def __init__(self, checker: Checker, attempt: Attempt) -> None:
        self.checker = checker
        self.oracle = checker.oracle
        self.attempt = attempt
        self.name = attempt.question
        self.ordinary_trials = [trial for trial in attempt.trials if trial.check.kind == "value"]
        self.ordinary = comparable_calls(self.ordinary_trials)
        self.values_pass = not any(trial.failure for trial in self.ordinary_trials)

    def right(self, call: Call) -> Outcome:
        return self.oracle.answer(self.name, call.args)

    def wrong(self, calls: Iterable[Call]) -> list[Call]:
        return [c for c in calls if not self.checker.agree(c, c.outcome, self.right(c))]

    def departs_from(self, suspect: Suspect, trial: Trial) -> bool:
        """Whether it does in this trial what the known mistake does not."""
        if not trial.check.function:  # The check that arguments are left alone.
            return True
        for call in comparable_calls([trial]):
            theirs = self.oracle.answer(self.name, call.args, suspect.key)
            is_sound = theirs.status == "value" and np.isfinite(numbers_in(theirs)).all()
            if is_sound and not self.checker.agree(call, call.outcome, theirs):
                return True
        return False

    @cached_property
    def pairs(self) -> dict[str, list[Pair]]:
        """For each returned value, by its label: what it is and should be in each ordinary call."""
        forms = self.checker.forms
        pairs: dict[str, list[Pair]] = {}
        for call in self.ordinary:
            got, want = call.outcome.value, self.right(call).value
            with contextlib.suppress(Failure, ValueError, IndexError):
                got, want = (forms.in_standard_form(self.name, each, want) for each in (got, want))
            labels = ["Your result"]
            if call.outcome.status != "value":
                return {}
            if not isinstance(want, tuple):
                got, want = [got], [want]
            elif isinstance(got, (tuple, list)) and len(got) == len(want):
                labels = [f"Value {i + 1} of your result" for i in range(len(want))]
                if len(forms.names(self.name)) == len(want):
                    labels = [f"Your `{name}`" for name in forms.names(self.name)]
            else:
                return {}
            for label, a, b in zip(labels, map(as_array, got), map(as_array, want), strict=True):
                if a is None or b is None or not a.size or max(a.shape, default=0) > LONGEST_AXIS:
                    return {}
                pairs.setdefault(label, []).append(Pair(a, b, self._sizes(call)))
        return pairs

    @property
    def has_a_right_part(self) -> bool:
        return any(all(close(p.got, p.want) for p in pairs) for pairs in self.pairs.values())

    @property
    def is_largely_right(self) -> bool:
        """Whether it gets a third of the entries that always giving the commonest would miss."""
        right, due = 0, Counter[str]()
        for call in self.ordinary:
            if (answer := self.right(call)).status == "value":
                given = call.outcome.value if call.outcome.status == "value" else None
                got = dict(itertools.islice(leaves(given), 2 * _LEAVES))
                for path, want in itertools.islice(leaves(answer.value), _LEAVES):
                    if want is not None:
                        due[repr(want)] += 1
                        right += path in got and close(got[path], want)
        guessed = max(due.values(), default=0)
        return 3 * (right - guessed) >= due.total() - guessed > 0

    @cached_property
    def is_constant(self) -> bool:
        """Whether each returned value is the same throughout, or only repeats an argument."""
        every = [call for trial in self.ordinary_trials for call in trial.calls]
        calls = [call for call in every if not isinstance(call.outcome.value, Opaque)]
        if not calls or any(call.outcome.status != "value" for call in calls):
            return False
        values = [
            c.outcome.value[0] if c.times and c.outcome.value else c.outcome.value for c in calls
        ]
        rights = [self.right(call).value for call in calls]
        if values[0] is None or not np.isfinite(numbers_in(calls[0].outcome)).all():
            return False
        if all(close(value, values[0], 1e-12, 0) for value in values) and not all(
            close(r, rights[0]) for r in rights
        ):
            return True
        if all(
            any(close(v, arg) for arg in arguments_in(c.args))
            for v, c in zip(values, calls, strict=True)
        ):
            return True
        results, due = (
            [arrays_in(value) for value in values],
            [arrays_in(right) for right in rights],
        )
        if (
            any(script_in(call.args) for call in calls)
            or not all(results)
            or isinstance(values[0], dict)
        ):
            return False
        return all(
            _is_one_number(got) or _only_repeats(got, [each[i : i + 1] for each in due], calls)
            for i, got in enumerate(zip(*results, strict=False))
        )

    def pasted_function(self) -> str:
        """Another of the assignment's functions, if this one gives just what that does."""
        for other in self.oracle.functions if self.ordinary else []:
            count = len(self.oracle.parameters(other))
            if (
                other != self.name
                and not script_in(self.ordinary[0].args)
                and all(
                    is_telling(call.outcome)
                    and close(
                        call.outcome.value, self.oracle.answer(other, call.args[:count]).value
                    )
                    for call in self.ordinary
                )
            ):
                return other
        return ""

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


def _is_one_number(arrays: Sequence[np.ndarray]) -> bool:
    if all(array.size == 1 for array in arrays):
        return len(arrays) > 1 and len({array.item() for array in arrays}) == 1
    return all((array == array.flat[:1]).all() for array in arrays if array.size)


def _only_repeats(
    got: Sequence[np.ndarray], rights: Sequence[Sequence[np.ndarray]], calls: Sequence[Call]
) -> bool:
    """Whether it holds only whole numbers and the arguments' own, and the right answer more."""

    def repeats(arrays: Sequence[np.ndarray], call: Call) -> bool:
        is_plain = all((np.isfinite(a) & ((a == 0) | (np.abs(a) > 1e-9))).all() for a in arrays)
        return is_plain and bool(
            np.isin(magnitudes(arrays), magnitudes(arrays_in(call.args))).all()
        )

    return all(repeats([each], call) for each, call in zip(got, calls, strict=True)) and not all(
        map(repeats, rights, calls)
    )
