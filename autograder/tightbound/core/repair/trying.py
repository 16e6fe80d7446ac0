"""Runs edited code in the student's session, and in a new one after an edit has crashed Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tightbound.core.checking.check import Call
from tightbound.core.running.probes import Patch
from tightbound.core.running.session import Packed, Session, Stopped

_RESTARTS = 20


class Trier:
    """`restart` gives a new session, or None where there is no time for one."""

    def __init__(
        self, session: Session, restart: Callable[[], Session | None], base: Sequence[Patch]
    ) -> None:
        self.session = session
        self.base = base
        self._restart = restart
        self._restarts = 0

    def run(
        self, variants: Sequence[Sequence[Patch]], call: Call, fuel: int
    ) -> tuple[list[Packed], int]:
        """The outcome of each variant, and the steps that they take together."""
        try:
            return self.session.try_out(call.function, call.args, self.base, variants, fuel)
        except Stopped as stopped:
            self._restarts += 1
            may_go_on = stopped.is_a_crash and self._restarts <= _RESTARTS
            if not may_go_on or not (session := self._restart()):
                raise
            self.session = session
        if len(variants) == 1:
            return [None], 0
        each = [self.run([variant], call, fuel) for variant in variants]
        return [outcome for [outcome], _ in each], sum(steps for _, steps in each)
