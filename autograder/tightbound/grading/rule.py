"""The marking rule: what a wrong function earns, and why. docs/grading.md says the same in prose.

A course gives each level its share of a question's points. From the highest, the levels are
convention, slip, partial, idea_missing and nothing. It may also list known mistakes, each with a
level or a share of its own. The first of these that holds decides:

1. The function is right on ordinary inputs, and fails only special ones such as k = 1 or an
   outlier: convention, unless that is a known mistake with another level than slip.
2. It works nothing out, is right but for a needless endless loop, or is another question's
   solution that no small edit mends: nothing.
3. Its outputs equal a known mistake's, and not by chance: that mistake's level. Where that is
   nothing and a small edit mends the function, the next step decides.
4. It fails at most a quarter as many ordinary inputs as the best decoy, where an exception, None,
   NaN or any failure on arrays or tables counts half: convention. That is an estimate if no edit
   mends it.
5. One small edit, such as another sign or one more term, mends it: slip. If only a divisor, a
   small added constant, a shape, the wording or a table's layout is wrong: convention.
6. It shows work on this question: partial, as an estimate for staff to look at. If its results are
   often or partly right and its code shows work as well, or if it also passes half of the
   assertions in a notebook's test: slip, as an estimate too.
7. Anything else: nothing. That is an estimate too, unless the code is a single operation.

Changing an argument as well is a second fault: convention then becomes slip, and slip partial.

Work is what a decoy lacks. A decoy is code that would suit any question, such as a constant or
the mean of an argument. Work is being right on more inputs than any decoy, or sharing enough
operations and intermediate values with a right solution. `Evidence` looks for these.
"""

from __future__ import annotations

from typing import NamedTuple

from tightbound.core.diagnosis.diagnose import Diagnosis
from tightbound.core.findings import Cause, Severity
from tightbound.grading.evidence import Evidence

NO_CREDIT = ("nothing", 0)  # A known mistake may give a level or a share.
_LOWEST_FIRST = ["nothing", "idea_missing", "partial", "slip", "convention"]
_ONE_LOWER: dict[Severity | float, Severity] = {"convention": "slip", "slip": "partial"}


class Verdict(NamedTuple):
    """The level of credit that a wrong answer earns, and the reason that its author is given."""

    level: Severity | float  # One of the course's shares, or a known mistake's own.
    reason: str  # Completes "because ...".
    is_estimate: bool = False
    is_an_answer: bool = True  # If not, no line is shown, since that would suggest a near miss.


BUT_FOR_A_CONVENTION = Verdict("convention", "it is right but for a convention or a guard")
PASSES_HALF = "half of the test's assertions hold"
BUT_FOR_A_SLIP = Verdict("slip", "one small change makes it right on ordinary inputs")


def verdict(diagnosis: Diagnosis, evidence: Evidence) -> Verdict:
    """Return the verdict on a function that ran, and failed at least one check."""
    mistakes = diagnosis.known_mistakes
    first = _for_the_main_fault(mistakes, evidence)
    if first.level in _ONE_LOWER and evidence.also_changes_an_argument(mistakes):
        return Verdict(_ONE_LOWER[first.level], "it has a fault, and also changes an argument")
    return first


def _for_the_main_fault(mistakes: list[Cause], evidence: Evidence) -> Verdict:
    if evidence.found.attempt.passes_ordinary_checks:
        return _for_special_inputs(mistakes)
    return (
        _for_no_answer(evidence)
        or _for_a_known_mistake(mistakes, evidence)
        or _for_few_failures(evidence)
        or _for_one_edit(evidence)
        or _for_work_shown(evidence)
    )


def _for_special_inputs(mistakes: list[Cause]) -> Verdict:
    """Return the verdict on a function that is right on ordinary inputs and fails special ones."""
    # "slip" is what a known mistake has where the course has chosen nothing.
    if chosen := [each for each in mistakes if each.credit not in ("slip", "convention")]:
        return _gravest(chosen)
    return Verdict("convention", "it is right on ordinary inputs")


def _for_no_answer(evidence: Evidence) -> Verdict | None:
    found = evidence.found
    if found.units and not evidence.operations:
        return Verdict("nothing", "it works nothing out from its arguments", is_an_answer=False)
    if found.attempt.stalls and (found.stalls_needlessly or not found.cases):
        return Verdict("nothing", "it does not finish within its limits")
    if evidence.pasted_question and not evidence.is_mended:
        reason = f"it gives what {evidence.pasted_question} gives"
        return Verdict("nothing", reason, is_an_answer=False)
    return None


def _for_a_known_mistake(mistakes: list[Cause], evidence: Evidence) -> Verdict | None:
    if not mistakes:
        return None
    known = _gravest(mistakes)
    if evidence.is_mended:  # Outputs that are worth nothing may come from work with one slip.
        return None if known.level in NO_CREDIT else known
    # A constant, or a random result, can equal a known mistake's by chance.
    is_telling = evidence.can_be_compared and not evidence.has_stock_results
    return known if is_telling or evidence.sign_of_work else None


def _for_few_failures(evidence: Evidence) -> Verdict | None:
    if not evidence.fails_few_inputs:
        return None
    # A wrong method, such as a greedy one, can be right on most inputs too. No edit mends that.
    reason = "it is right on most inputs"
    return Verdict("convention", reason, is_estimate=not evidence.is_mended)


def _for_one_edit(evidence: Evidence) -> Verdict | None:
    if evidence.is_off_by_its_wording:
        return Verdict("convention", "it is right but for its wording or labels")
    if evidence.is_off_by_its_layout:
        return Verdict("convention", "its table is right but for its labels or its order")
    if evidence.is_mended:
        return BUT_FOR_A_CONVENTION if evidence.found.is_off_by_a_convention else BUT_FOR_A_SLIP
    return None


def _for_work_shown(evidence: Evidence) -> Verdict:
    if evidence.shows_work_twice:
        reason = f"{evidence.sign_of_work}, and its method is much like a right one"
        return Verdict("slip", reason, is_estimate=True)
    if evidence.sign_of_work and evidence.passes_half_the_assertions:
        return Verdict("slip", f"{evidence.sign_of_work}, and {PASSES_HALF}", is_estimate=True)
    if evidence.sign_of_work:
        return Verdict("partial", evidence.sign_of_work, is_estimate=True)
    reason = "neither its results nor its steps show work on this question"
    may_be_work = len(evidence.operations) > 1
    return Verdict("nothing", reason, is_estimate=may_be_work, is_an_answer=False)


def _gravest(mistakes: list[Cause]) -> Verdict:
    """Return the verdict for the costliest of these known mistakes. Numeric shares come first."""
    credits = [mistake.credit for mistake in mistakes if mistake.credit is not None]
    shares = [each for each in credits if not isinstance(each, str)]
    level = min(shares) if shares else min(credits, key=lambda c: _LOWEST_FIRST.index(str(c)))
    return Verdict(level, "that is the course's share for this mistake")
