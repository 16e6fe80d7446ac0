"""From an attempt at a question to its causes, its faulty lines and how far it is from right."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import get_args

from tightbound.core.checking.check import Attempt
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.oracle import Suspect
from tightbound.core.diagnosis.causes import CONSTANT, Causes
from tightbound.core.diagnosis.evidence import Evidence
from tightbound.core.diagnosis.locate import Findings, Locator
from tightbound.core.findings import Cause, Line, Severity
from tightbound.core.repair import edits
from tightbound.core.running.loaded import Loaded

_COURSE_SAYS = "the course gives that for this mistake"
_REASONS: dict[Severity | float | None, str] = {
    "convention": "it is right but for a convention or a guard",
    "slip": "the method is right, with one slip",
    "partial": "part of it is right",
    "idea_missing": "it leaves out the question's main idea",
}


@dataclass(frozen=True)
class Judgement:
    severity: Severity | float
    reason: str  # Completes "because ...".
    remaining: Attempt | None = None  # The checks as they come out once that fault is mended.


_TWO_FAULTS = Judgement("partial", "it has a known mistake, and another fault too")


@dataclass(frozen=True)
class Diagnosis:
    causes: list[Cause] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    judgement: Judgement | None = None  # None where the passed checks alone decide the mark.


def diagnose(
    checker: Checker, attempt: Attempt, loaded: Loaded | None = None, trusted: Collection[str] = ()
) -> Diagnosis:
    """Without `loaded`, only the outputs are examined. `trusted` functions are known right."""
    if not attempt.failed:
        return Diagnosis()
    evidence = Evidence(checker, attempt)
    with checker.in_the_course():
        if checker.forms.variables_of(attempt.question) or not attempt.ran:
            lines = [failure.line for failure in attempt.failures[:1] if failure.line]
            return Diagnosis(Causes(evidence, None).certain(), lines)
        loaded = None if loaded and loaded.allowance.is_used_up else loaded
        examiner = Causes(
            evidence, checker.session_for(loaded, attempt.replaced) if loaded else None
        )
        causes, vaguer = examiner.certain(), examiner.vaguer()
        no_answer = "" if evidence.values_pass else _why_it_is_no_answer(evidence)
        known = [s for s in checker.oracle.suspects(evidence.name) if s.cause in causes]
        found = Findings()
        if loaded:
            found = Locator(evidence, loaded, trusted).locate(bool(no_answer), bool(known))
        if no_answer and not _is_only_a_slip(evidence, found):
            return Diagnosis(causes, [], Judgement("nothing", no_answer))
        if no_answer:  # It only comes out as a non-answer does.
            causes = [cause for cause in causes if cause.credit != "nothing" and cause != CONSTANT]
            known = [suspect for suspect in known if suspect.cause in causes]
        causes = causes or ([found.cause] if found.cause else vaguer)
        return Diagnosis(causes, found.lines, _judge(evidence, causes, known, found))


def _why_it_is_no_answer(evidence: Evidence) -> str:
    if evidence.is_constant:
        return "it gives a constant, or hands back its input"
    if other := evidence.pasted_function():
        return f"it gives what {other} gives"
    return ""


def _is_only_a_slip(evidence: Evidence, found: Findings) -> bool:
    """A slip can make real work come out constant. Work that is thrown away does not count."""
    has_two_slips = found.repair and len(found.repair.edits) > 1
    if evidence.is_constant and (found.returned_steps >= 2 or has_two_slips):
        return True
    if not found.repair or not found.repair.is_plain:
        return False
    edit = found.repair.edits[0]
    is_thrown_away = edit.cause in (edits.EXTRA, edits.STATEMENT) or edit.is_in_a_return
    return edit.cause == edits.PLACE or not is_thrown_away


def _unexplained(evidence: Evidence, known: list[Suspect], found: Findings) -> Attempt:
    """The attempt with only those failures that a second fault must have caused."""
    still_failing = {trial.check.title for trial in (found.repaired or evidence.attempt).failed}
    trials = [
        trial
        if trial.check.title in still_failing
        and all(evidence.departs_from(suspect, trial) for suspect in known)
        else replace(trial, failure=None)
        for trial in evidence.attempt.trials
    ]
    return Attempt(trials)


def _judge(
    evidence: Evidence, causes: list[Cause], known: list[Suspect], found: Findings
) -> Judgement:
    credits = [cause.credit for cause in causes if cause.credit is not None]
    named = [each for each in get_args(Severity) if each in credits]
    credit = next((each for each in credits if each not in named), named[-1] if named else None)
    if evidence.values_pass:
        if known and credit not in (None, "slip", "convention"):
            return Judgement(credit or 0, _REASONS.get(credit, _COURSE_SAYS))
        return Judgement("convention", "it is right on ordinary inputs", evidence.attempt)
    if found.repair and not known:
        if len(found.repair.edits) > 1 and (credit != "slip" or len(causes) > 1):
            return Judgement("partial", "it has two slips")
        if credit not in ("convention", "slip") or (found.repair.is_plain and credit == "slip"):
            credit = found.repair.edits[0].cause.credit
    if (
        found.repair
        and found.repaired
        and found.repaired.failed
        and known
        and credit == "convention"
    ):
        is_a_slip = found.repair.edits[0].cause.credit != "convention"
        trials = evidence.ordinary_trials
        if is_a_slip and all(evidence.departs_from(s, trial) for s in known for trial in trials):
            return _TWO_FAULTS
    is_backed = known or found.repair or credit != "idea_missing" or found.right_steps >= 2
    if credit is not None and is_backed:
        remaining = _unexplained(evidence, known, found) if known else found.repaired
        values = [t for t in remaining.trials if t.check.kind == "value"] if remaining else []
        if not values or not all(trial.failure for trial in values):
            return Judgement(credit, _REASONS.get(credit, _COURSE_SAYS), remaining)
        if credit in ("convention", "slip", "partial"):
            return _TWO_FAULTS
        return Judgement(credit, _REASONS.get(credit, _COURSE_SAYS))
    if evidence.ordinary and not evidence.wrong(evidence.ordinary):
        return Judgement("slip", "its values are right, and something else that is checked is not")
    if not all(trial.failure for trial in evidence.ordinary_trials):
        return Judgement("slip", "it is right on some ordinary inputs")
    # Steps on text and whole numbers cannot be told right or wrong, so there the results speak.
    if not found.wrong_steps and evidence.is_largely_right:
        return Judgement("partial", "much of what it returns is right")
    # An early slip spoils every later step, and a short answer has few.
    is_short = found.returned_steps and found.wrong_steps <= 3
    if found.right_steps < 2 and not found.is_partly_mended and not is_short:
        if any(cause.id.startswith("right-only-") for cause in causes):
            return Judgement("partial", "it is right in a special case")
        return Judgement("nothing", "too few of its steps and results match a right solution's")
    if evidence.has_a_right_part:
        return Judgement("partial", "some of the values that it returns are right")
    if found.right_steps < found.wrong_steps / 2:
        return Judgement("idea_missing", "only its first steps are right")
    return Judgement("partial", "many of its steps are right")
