"""Whether all that the checks pass to student code can reach it."""

from __future__ import annotations

import contextlib

from tightbound.core.checking.check import BrokenChecks
from tightbound.core.messages import wire
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in
from tightbound.core.running.in_process import LocalRunner
from tightbound.errors import KitFault
from tightbound.grading.derived.draws import parts_of
from tightbound.grading.grader import Grader
from tightbound.grading.questions import place_of


def require_sendable_arguments(grader: Grader) -> None:
    """Any other object arrives as its type's name, so a check with one would prove nothing."""
    loaded = grader.load(grader.solutions.program, LocalRunner())
    # A broken check is reported by the proof of the reference.
    with loaded, contextlib.suppress(BrokenChecks):
        for checks in [*grader.hidden.values(), *grader.public.values()]:
            for trial in grader.checker.attempt(checks, loaded).trials:
                passed = (wire.sent(tuple(arguments_in(call.args))) for call in trial.calls)
                for part in parts_of(list(passed)):
                    if isinstance(part, Opaque) and not part.id:
                        raise KitFault(
                            f"{place_of(trial.check)}: this check passes an object of the type "
                            f"{part.type_name}, which cannot reach student code. Pass plain data, "
                            "a function, or an object that the student's code has made."
                        )
