"""From an attempt and its diagnosis to a mark."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.diagnosis.diagnose import Judgement
from tightbound.core.diagnosis.evidence import arrays_in, comparable_calls
from tightbound.course.settings import Credit
from tightbound.result import CheckResult

HARD_SHARE = Fraction(1, 4)


def share_of(
    attempt: Attempt, judgement: Judgement | None, credit: Credit | None
) -> tuple[Fraction, str]:
    """The share of the points that it earns, and how that came about."""
    passed = passed_share(attempt)
    if not attempt.failed:
        return passed, ""
    if not judgement or not credit:
        if not passed:
            return passed, "No points, because no check on an ordinary input passes."
        return passed, f"{_percent(passed)} of the points, for the checks that pass."
    severity = judgement.severity
    level = Fraction(str(getattr(credit, severity) if isinstance(severity, str) else severity))
    if not level:
        return level, f"No points, because {judgement.reason}."
    text = f"{_percent(level)} of the points, because {judgement.reason}"
    if judgement.remaining is attempt and passed < level:
        return passed, f"{_percent(passed)} of the points, for the checks that pass."
    if judgement.remaining and judgement.remaining is not attempt and judgement.remaining.failed:
        level *= passed_share(judgement.remaining)
        text += f". That falls to {_percent(level)}, because other checks would still fail"
    return level, f"{text}."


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


def _percent(share: Fraction) -> str:
    return f"{math.floor(share * 100)}%"


def check_result(trial: Trial) -> CheckResult:
    check, failure = trial.check, trial.failure
    if not failure:
        return CheckResult(check.title, check.kind, True)
    return CheckResult(
        check.title, check.kind, False, failure.rung, failure.message, failure.where, failure.detail
    )


def fingerprint(attempt: Attempt) -> str:
    """A digest of the wrong outputs to four figures, by which like mistakes can be grouped."""
    numbers = []
    for call in comparable_calls(attempt.failed):
        for array in arrays_in(call.outcome.value) if call.outcome.status == "value" else []:
            with np.errstate(all="ignore"):
                numbers += [f"{number + 0.0:.3e}" for number in array.ravel()[:50].round(6)]
    return hashlib.sha256(" ".join(numbers).encode()).hexdigest()[:12] if numbers else ""
