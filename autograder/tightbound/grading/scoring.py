"""Turns a question's check results and verdict into a score."""

from __future__ import annotations

import hashlib
import itertools
import math
import numbers
from collections.abc import Sequence
from fractions import Fraction

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.checking.containers import leaves
from tightbound.core.diagnosis.calls import comparable_calls
from tightbound.core.running.session import Outcome
from tightbound.course.settings import Credit
from tightbound.grading.rule import Verdict
from tightbound.result import CheckResult, QuestionResult

HARD_SHARE = Fraction(1, 4)  # The weight of all of a question's hard checks together.
_FINGERPRINTED = 200  # Only so many entries of a result go into its fingerprint.


def result_of(
    attempt: Attempt, verdict: Verdict | None, points: float, credit: Credit | None
) -> QuestionResult:
    """Return the result that a verdict gives, or without one the checks alone."""
    share, how = share_of(attempt, verdict, credit)
    return QuestionResult(
        score=score(points, share),
        max_score=points,
        checks=[check_result(trial) for trial in attempt.trials],
        credit=how if points else "",
        is_estimate=bool(credit and verdict and verdict.is_estimate),
        fingerprint=fingerprint(attempt),
        staff_printed=attempt.printed,
    )


def share_of(
    attempt: Attempt, verdict: Verdict | None, credit: Credit | None
) -> tuple[Fraction, str]:
    """Return the fraction of a question's points that an answer earns, and a sentence on why."""
    if not attempt.failed:
        return Fraction(1), ""
    if verdict and credit:
        level = verdict.level
        share = Fraction(str(getattr(credit, level) if isinstance(level, str) else level))
        earned = f"{_percent(share)} of the points" if share else "No points"
        return share, f"{earned}, because {verdict.reason}."
    if share := passed_share(attempt):
        return share, f"{_percent(share)} of the points, for the checks that pass."
    if all(failure.rung == "unwritten" for failure in attempt.failures):
        return share, "No points, because the answer is blank or unfinished."
    return share, "No points, because no check on an ordinary input passes."


def passed_share(attempt: Attempt) -> Fraction:
    """Return the weighted fraction of checks that pass, or 0 if no ordinary check does."""
    trials = attempt.trials
    if not any(trial.check.kind == "value" and not trial.failure for trial in trials):
        return Fraction(0)
    hard = [trial for trial in trials if trial.check.kind == "hard"]
    others = [trial for trial in trials if trial.check.kind != "hard"]
    if not hard:
        return _passed(others)
    return (1 - HARD_SHARE) * _passed(others) + HARD_SHARE * _passed(hard)


def score(points: float, share: Fraction) -> float:
    """Return that share of the points, rounded down so that no wrong answer gets them all."""
    return math.floor(round(points * 100) * share) / 100


def _passed(trials: Sequence[Trial]) -> Fraction:
    return Fraction(sum(not trial.failure for trial in trials), len(trials))


def _percent(share: Fraction) -> str:
    return f"{math.floor(share * 100)}%"


def check_result(trial: Trial) -> CheckResult:
    """Return one check's pass or failure as the record that a Result stores."""
    check, failure = trial.check, trial.failure
    if not failure:
        return CheckResult(check.title, check.kind, True)
    return CheckResult(
        check.title, check.kind, False, failure.rung, failure.message, failure.where, failure.detail
    )


def fingerprint(attempt: Attempt) -> str:
    """Return a digest that is equal for answers which fail the same checks in the same way."""
    calls = comparable_calls(attempt.failed)
    if not calls or not attempt.ran:
        return ""
    words = [trial.check.title for trial in attempt.failed]
    words += [str(trial.stopped_at) for trial in attempt.failed if trial.stopped_at]
    words += [attempt.printed] if all(call.outcome.value is None for call in calls) else []
    words += [word for call in calls for word in _in_words(call.outcome)]
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:12]


def _in_words(outcome: Outcome) -> list[str]:
    if outcome.status != "value":
        return [
            f"{outcome.value.kind}: {outcome.value.message}" if outcome.status == "raised" else ""
        ]
    entries = itertools.islice(leaves(outcome.value), _FINGERPRINTED)
    return sorted(f"{path} {_to_four_figures(entry)}" for path, entry in entries)


def _to_four_figures(entry: object) -> str:
    if isinstance(entry, numbers.Real) and abs(entry) < 2**53:  # type: ignore[operator]
        return f"{round(float(entry), 6) + 0.0:.3e}"
    return repr(entry)
