"""Finds the lines at fault in a function that runs and is wrong."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tightbound.core.checking.check import Attempt, Call, Trial
from tightbound.core.diagnosis.evidence import Evidence, arrays_in, is_random, is_small, numbers_in
from tightbound.core.findings import Line
from tightbound.core.messages import wire
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in, script_in
from tightbound.core.repair import edits
from tightbound.core.repair.search import SINGLES, Candidate, Search
from tightbound.core.repair.tracing import Comparison, magnitudes, trace
from tightbound.core.repair.units import line_of, units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Session, Stopped

MAX_LINES = 2
_RECHECKS = 3
_UNKNOWN = "Here a value first appears that no right solution works out. Start looking here."
_ORIGIN = "The other line works on a value from here. Is it the one that you need?"
_DECISION = "The values match a right solution's. Check when this happens, and what it skips."
_PARTLY = "A small change on this line makes part of the result right."
_LAST = "The steps up to here match a right solution's. Compare this one with the docstring."


@dataclass
class Findings:
    lines: list[Line] = field(default_factory=list)
    repair: Candidate | None = None
    repaired: Attempt | None = None  # The checks, run on the mended function.
    is_partly_mended: bool = False
    right_steps: int = 0  # Values that it works out, and right solutions do too.
    wrong_steps: int = 0
    returned_steps: int = 0  # Right steps that the result is made from.


class Locator:
    """`trusted` are the other functions that are known to be right, and are left as they are."""

    def __init__(self, evidence: Evidence, loaded: Loaded, trusted: Collection[str]) -> None:
        self.evidence = evidence
        self.checker = evidence.checker
        self.loaded = loaded
        self.replaced = evidence.attempt.replaced
        self.units = units_of(loaded.program, evidence.name, self.replaced, trusted)
        self.found = Findings()

    def locate(self, quickly: bool, is_named: bool) -> Findings:
        """`quickly` tries only the plainest edits. `is_named`: it is one known mistake."""
        with contextlib.suppress(Stopped):
            self._locate(self.checker.session_for(self.loaded, self.replaced), quickly, is_named)
        failures = self.evidence.attempt.failures
        self._add(failure.line for failure in failures[:1] if not self.found.repair)
        return self.found

    def _locate(self, session: Session, quickly: bool, is_named: bool) -> None:
        evidence, found = self.evidence, self.found
        calls = self._calls(session)
        self._add(self._writes_to_an_argument(session) if evidence.values_pass else [])
        if not calls or not self.units:
            return
        call = calls[0]
        watched = trace(session, self.units, call.function, call.args)
        given = magnitudes(arrays_in(tuple(arguments_in(call.args))))
        values = Comparison(watched, evidence.oracle.steps(call.function, call.args), given)
        found.right_steps, found.wrong_steps = values.right_steps, values.wrong_steps
        found.returned_steps = values.returned_steps
        first_unknown = values.first_unknown()
        unknown = [self._line(w.unit.file, w.node.lineno, _UNKNOWN) for w in first_unknown]
        unsound = list(self._unsound_arithmetic(session, call))
        search = Search(self.checker, session, self.units, calls, watched, values)
        mending: list[Candidate] = []
        with contextlib.suppress(Stopped):  # An edit can crash Python. The values still tell.
            mending = search.singles(SINGLES // 4 if quickly or evidence.values_pass else SINGLES)
            if not mending and not (quickly or is_named or evidence.values_pass):
                mending = search.pairs()
        suspected = [line.line for line in unknown[:1] if line]
        mending.sort(
            key=lambda c: (
                c.edits[0].cause.credit != "convention",
                c.edits[0].line not in suspected,
            )
        )
        partly = [c.edits[0] for c in search.promising() if search.mends_a_part(c)]
        if self._recheck(mending, search):
            self._add(self._lines_of(mending))
            self._add(unknown[:1] if mending[0].sort > edits.REPLACES else [])
            return
        self._add(failure.line for failure in evidence.attempt.failures[:1])
        self._add([*unsound, *unknown[:1]])
        if not evidence.values_pass and not is_named:
            found.is_partly_mended = bool(partly)
            self._add(self._line(edit.unit.file, edit.line, _PARTLY) for edit in partly[:1])
        self._add(unknown)
        if first_unknown:
            origins = values.doubtful_origins(first_unknown[0])
            self._add(self._line(unit.file, s.lineno, _ORIGIN) for unit, s in origins)
        elif not evidence.values_pass and values.right_steps:
            decisions = (
                (unit, s)
                for unit in self.units
                if unit.is_suspect
                for s in unit.decisions_in_loops()
            )
            self._add([self._line(u.file, line_of(s), _DECISION) for u, s in decisions][:1])
            self._add(self._line(w.unit.file, w.node.lineno, _LAST) for w in values.last_steps())

    def _calls(self, session: Session) -> list[Call]:
        """The calls that a mended function must get right. The first is the smallest wrong one."""
        evidence = self.evidence
        trials = evidence.ordinary_trials
        if evidence.values_pass:
            trials = [*evidence.attempt.failed[:1], *trials]
        calls = [call for trial in trials for call in _telling_calls(trial) if is_small(call)]
        # Code that draws as the reference does can be compared with it, draw for draw.
        calls = [
            Call(c.function, c.args, session.call(c.function, c.args)) if is_random(c) else c
            for c in calls
        ]
        wrong = sorted(evidence.wrong(calls), key=lambda call: len(wire.encode(call.args)))
        return [wrong[0], *(call for call in calls if call is not wrong[0])] if wrong else []

    def _recheck(self, mending: list[Candidate], search: Search) -> bool:
        """Runs the question's own checks on the mended code, and puts one that passes first."""
        attempt = self.evidence.attempt
        checks = [trial.check for trial in attempt.trials if trial.check.function]
        # Whole numbers can be guessed, and a session that met the search knows which guess held.
        fresh = not any((numbers_in(self.evidence.right(call)) % 1).any() for call in search.calls)
        for candidate in mending[:_RECHECKS]:
            session = self.checker.session_for(self.loaded, self.replaced, fresh=fresh)
            session.patch(search.patches(candidate), 100 * search.fuel)
            again = Attempt(list(self.checker.run_all(checks, session, self.loaded)))
            values_pass = all(trial.check.kind != "value" for trial in again.failed)
            if values_pass and len(again.failed) < len(attempt.failed):
                self.found.repair, self.found.repaired = candidate, again
                return True
            mending.remove(candidate)
        return False

    def _lines_of(self, mending: Sequence[Candidate]) -> Iterator[Line | None]:
        for edit in (edit for candidate in mending for edit in candidate.edits):
            yield self._line(edit.unit.file, edit.line, edit.cause.hint)

    def _writes_to_an_argument(self, session: Session) -> Iterator[Line | None]:
        calls = (call for trial in self.evidence.attempt.trials for call in trial.calls)
        for call in [call for call in calls if call.outcome.changed][:1]:
            hint = "This line writes into an argument."
            yield from self._where_it_raises(session, call, "frozen", "ValueError", hint)

    def _unsound_arithmetic(self, session: Session, call: Call) -> Iterator[Line | None]:
        if self.evidence.values_pass or not np.isfinite(numbers_in(call.outcome)).all():
            hint = "Here a value first overflows, or becomes infinite or NaN."
            yield from self._where_it_raises(session, call, "finite", "FloatingPointError", hint)
            hint = "Here a value first underflows to 0."
            yield from self._where_it_raises(session, call, "nonzero", "FloatingPointError", hint)

    def _where_it_raises(
        self, session: Session, call: Call, demand: str, kind: str, hint: str
    ) -> Iterator[Line | None]:
        outcome = session.call_strictly(call.function, call.args, demand)
        if outcome.status == "raised" and outcome.value.kind == kind:
            yield self._line(outcome.value.file, outcome.value.line, hint)

    def _line(self, file: str, line: int, hint: str) -> Line | None:
        return self.loaded.program.line(file, line, hint)

    def _add(self, lines: Iterable[Line | None]) -> None:
        kept = self.found.lines
        for line in lines:
            if line and len(kept) < MAX_LINES and all(str(line) != str(other) for other in kept):
                kept.append(line)


def _telling_calls(trial: Trial) -> list[Call]:
    """A script's last call holds all before it, and is the one that failed."""
    calls = [call for call in trial.calls if not isinstance(call.outcome.value, Opaque)]
    return calls[-3:] if trial.calls and script_in(trial.calls[0].args) else calls[:3]
