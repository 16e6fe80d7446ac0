"""The marking rule of grading/rule.py, as it applies to a variable that is wrong.

A variable has one value where a function has many inputs, so the first of these that holds decides:

1. It works nothing out, as a typed number does not, and is unlike the reference's work: nothing.
   A typed query or pattern that is much like the reference's counts as work, in step 6.
2. It has the value of a known wrong answer: the share for a slip.
3. It holds the right entries in another order or form: convention, as an estimate.
4. One small edit gives the right value, which could not be hit by luck: a slip, or a convention.
5. It is the reference's work but for one literal, name or argument: a slip.
6. It shows work on this question: the partial share, as an estimate. If half of the assertions in
   the course's own checks hold as well: a slip, as an estimate too.
7. Anything else earns nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

from tightbound.core.findings import Cause
from tightbound.core.repair.edits import AXIS, OPTION, TRANSPOSE, Edit
from tightbound.grading.rule import PASSES_HALF, Verdict
from tightbound.grading.variables.examination import VariableExamination
from tightbound.grading.variables.values import is_guessable

_ALIKE = 0.5  # The Jaccard index of its operations and the reference's that shows work.
NO_WORK = Verdict("nothing", "it works nothing out", is_an_answer=False)
FAILS_ON_A_DETAIL = Verdict(
    "convention", "its values are right, and a check asks for more", is_estimate=True
)


def verdict_on_variable(
    found: VariableExamination, known: Cause | None, passes_half_the_assertions: bool
) -> Verdict:
    """Return the verdict on a variable. `known` is the known wrong answer that it equals."""
    verdict = _for_its_work(found, known)
    if verdict.level == "partial" and passes_half_the_assertions:
        return Verdict("slip", f"{verdict.reason}, and {PASSES_HALF}", is_estimate=True)
    return verdict


def _for_its_work(found: VariableExamination, known: Cause | None) -> Verdict:
    own, right = found.operations, found.right.operations
    likeness = found.likeness
    if found.is_code_like_the_right:
        return Verdict("partial", "its text is much like a right one", is_estimate=True)
    if not (own or likeness.is_one_word_off or likeness.is_close):
        return NO_WORK
    if known:
        return Verdict("slip", "it is the value that a known mistake gives")
    if own and found.is_off_by_its_layout:
        return Verdict("convention", "it is right but for its order, labels or type", True)
    # One operation is one edit away from too many answers, unless it is the right operation.
    edit = found.repair.edit if found.repair else None
    if edit and (len(own) > 1 or found.has_the_right_operations or _keeps_the_operation(edit)):
        if edit.is_convention:
            return Verdict("convention", "it is right but for a convention or a guard")
        return Verdict("slip", "one small change makes it right")
    if likeness.is_one_word_off:
        return Verdict("slip", "it is a right solution but for one value, name or argument")
    if found.has_a_right_step:
        return Verdict("partial", "it works out values that a right solution does", True)
    if isinstance(found.right.value, (bool, str)) and is_guessable(found.right.value):
        return Verdict("nothing", "it is another choice than the right one", is_an_answer=False)
    if likeness.is_close:
        return Verdict("partial", "it is written much as a right solution is", True)
    return _verdict_by_operations(own, right)


def _keeps_the_operation(edit: Edit) -> bool:
    return edit.is_convention or edit.cause in (AXIS, OPTION, TRANSPOSE)


def _verdict_by_operations(own: Sequence[str], right: Sequence[str]) -> Verdict:
    """Return partial credit if wrong code has much the reference's operations, or else nothing."""
    if len(own) > 1 and len({*own} & {*right}) >= _ALIKE * len({*own, *right}):
        return Verdict(
            "partial", "it is made of much the same operations as a right solution", True
        )
    reason = "neither its value nor its steps show work on this question"
    return Verdict("nothing", reason, is_estimate=len(own) > 1, is_an_answer=False)
