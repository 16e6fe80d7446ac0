"""From a question's trials to its score."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.checking.compare import as_array
from tightbound.core.diagnosis.causes import is_comparable
from tightbound.result import CheckResult

HARD_SHARE = Fraction(1, 4)


def passed_share(attempt: Attempt) -> Fraction:
    """The share of the checks passed. Nothing counts until an ordinary value check passes."""
    trials = attempt.trials
    if not any(trial.check.kind == "value" and not trial.failure for trial in trials):
        return Fraction(0)
    hard = [trial for trial in trials if trial.check.kind == "hard"]
    others = [trial for trial in trials if trial.check.kind != "hard"]
    if not hard:
        return _passed(others)
    return (1 - HARD_SHARE) * _passed(others) + HARD_SHARE * _passed(hard)


def score(points: float, share: Fraction) -> float:
    """Rounded down to a hundredth, so that a wrong answer never rounds up to full marks."""
    return math.floor(round(points * 100) * share) / 100


def _passed(trials: Sequence[Trial]) -> Fraction:
    return Fraction(sum(not trial.failure for trial in trials), len(trials))


def check_result(trial: Trial) -> CheckResult:
    check, failure = trial.check, trial.failure
    if not failure:
        return CheckResult(check.title, check.kind, True)
    return CheckResult(
        check.title, check.kind, False, failure.rung, failure.message, failure.where, failure.detail
    )


def fingerprint(trials: Sequence[Trial]) -> str:
    """A digest of the wrong outputs to four figures, by which like mistakes can be grouped."""
    numbers = []
    for call in (call for trial in trials if trial.failure for call in trial.calls):
        value = (
            call.outcome.value if call.outcome.status == "value" and is_comparable(call) else None
        )
        for array in map(as_array, value if isinstance(value, tuple) else [value]):
            if array is not None:
                with np.errstate(all="ignore"):
                    numbers += [f"{number + 0.0:.3e}" for number in array.ravel()[:50].round(6)]
    return hashlib.sha256(" ".join(numbers).encode()).hexdigest()[:12] if numbers else ""
