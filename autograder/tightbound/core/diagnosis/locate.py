"""Finds the lines at fault in a function that runs and is wrong."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tightbound.core.checking.check import Attempt, Call, Trial
from tightbound.core.diagnosis import clues
from tightbound.core.diagnosis.clues import Clue
from tightbound.core.diagnosis.evidence import (
    Evidence,
    arrays_in,
    comparable_calls,
    is_random,
    is_small,
    numbers_in,
)
from tightbound.core.findings import Cause, Line
from tightbound.core.messages import wire
from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.objects import arguments_in, script_in
from tightbound.core.repair.candidates import Candidate
from tightbound.core.repair.search import SINGLES, Search
from tightbound.core.repair.tracing import Comparison, magnitudes, trace
from tightbound.core.repair.trying import Trier
from tightbound.core.repair.units import units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Session, Stopped

MAX_LINES = 2
_RECHECKS = 3


@dataclass
class Findings:
    lines: list[Line] = field(default_factory=list)
    repair: Candidate | None = None
    repaired: Attempt | None = None  # The checks, run on the mended function.
    cause: Cause | None = None  # The repair's, unless it may only make up for a fault elsewhere.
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
        """`quickly`: it looks like no answer. `is_named`: it is one known mistake."""
        with contextlib.suppress(Stopped):
            self._locate(self.checker.session_for(self.loaded, self.replaced), quickly, is_named)
        failures = self.evidence.attempt.failures
        self._add(failure.line for failure in failures[:1])
        return self.found

    def _locate(self, session: Session, quickly: bool, is_named: bool) -> None:
        evidence, found = self.evidence, self.found
        calls = self._calls(session)
        self._point(self._writes_to_an_argument(session) if evidence.values_pass else [])
        if not calls or not self.units:
            return
        call = calls[0]
        trier = Trier(session, self._restart, [unit.patch() for unit in self.units])
        right = evidence.oracle.steps(call.function, call.args)
        given = magnitudes(arrays_in(tuple(arguments_in(call.args))))

        def watch() -> Comparison:
            watched = trace(trier.session, self.units, call.function, call.args)
            return Comparison(watched, right, given)

        values = watch()
        found.right_steps, found.wrong_steps = values.right_steps, values.wrong_steps
        found.returned_steps = values.returned_steps
        unsound = list(self._unsound_arithmetic(session, call))
        usual = evidence.ordinary[:3] if evidence.values_pass else []
        special = clues.only_in(
            values.trace, [trace(session, self.units, c.function, c.args) for c in usual]
        )
        search = Search(self.checker, trier, self.units, calls, values, watch, is_named)
        quickly = quickly and not (evidence.is_constant and values.works_on_its_input)
        if not self._repair(search, calls, quickly or evidence.values_pass):
            if call.outcome.status == "raised":
                self._point(list(clues.unfinished_calls(self.units, values.trace))[:1])
            self._add(failure.line for failure in evidence.attempt.failures[:1])
            self._point([*unsound[:1], *special[:1], *unsound, *clues.unknown(values)[:1]])
            self._point(self._without_a_repair(search))

    def _repair(self, search: Search, calls: Sequence[Call], briefly: bool) -> bool:
        mending, values = self._mending(search, briefly), search.values
        if (missed := self._recheck(mending, search)) and (session := self._restart()):
            # A check ends at its first wrong call, so the search had not met its later ones.
            search.trier.session = session
            search = replace(search, calls=[*calls, *missed], nearest=[])
            self._recheck(mending := self._mending(search, briefly), search)
        if repair := self.found.repair:
            self._point(clues.of_a_repair(repair))
            if not self.evidence.values_pass:
                self._add(failure.line for failure in self.evidence.attempt.failures[:1])
            self._point(clues.around_a_repair(mending, values))
            edit = repair.edits[0]
            is_doubtful = values.unknown and values.is_right(edit.replaced)
            is_whole = self.found.repaired and not self.found.repaired.failed
            if repair.is_plain and is_whole and not is_doubtful:
                self.found.cause = edit.cause
        return bool(repair)

    def _without_a_repair(self, search: Search) -> list[Clue]:
        values, values_pass = search.values, self.evidence.values_pass
        promising = [] if values_pass else search.promising()
        better = list(filter(search.mends_a_part, promising))
        self.found.is_partly_mended = bool(better)
        # One that only turns it into a known mistake shows an attempt, and not where the fault is.
        nearer = [each for each in search.nearest if each.distance < 0.99 * search.distance]
        nearer.sort(key=lambda each: round(each.distance, 2))
        found = list(clues.without_a_repair(values, [c for c in better if c in nearer], nearer))
        if values.right_steps and not values.unknown and not values_pass:
            found += clues.last_resort(self.units, values)
        return found

    def _restart(self) -> Session | None:
        has_time = self.loaded.reloads_quickly and not self.loaded.allowance.is_used_up
        return self.checker.session_for(self.loaded, self.replaced) if has_time else None

    def _mending(self, search: Search, briefly: bool) -> list[Candidate]:
        """The likeliest first."""
        mending: list[Candidate] = []
        with contextlib.suppress(Stopped):  # The values still tell.
            mending = search.singles(SINGLES // 4 if briefly else SINGLES)
            if not mending and not briefly:
                mending = search.pairs()
        first = [each.node.lineno for each in search.values.unknown[:1]]
        return sorted(
            mending,
            key=lambda c: (c.edits[0].cause.credit != "convention", c.edits[0].line not in first),
        )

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

    def _recheck(self, mending: list[Candidate], search: Search) -> list[Call]:
        """Runs the question's own checks on the mended code, and puts one that passes first.

        If none does, gives the calls that they got wrong.
        """
        missed: list[Call] = []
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
                return []
            mending.remove(candidate)
            ordinary = [trial for trial in again.failed if trial.check.kind == "value"]
            missed += self.evidence.wrong(comparable_calls(ordinary))[:3]
        return missed

    def _writes_to_an_argument(self, session: Session) -> Iterator[Clue]:
        calls = (call for trial in self.evidence.attempt.trials for call in trial.calls)
        for call in [call for call in calls if call.outcome.changed][:1]:
            hint = "This line writes into an argument."
            for write in self._where_it_raises(session, call, "frozen", "ValueError", hint):
                yield from [write, *clues.aliases(self.units, write)]

    def _unsound_arithmetic(self, session: Session, call: Call) -> Iterator[Clue]:
        if self.evidence.values_pass or not np.isfinite(numbers_in(call.outcome)).all():
            hint = "Here a value first overflows, or becomes infinite or NaN."
            yield from self._where_it_raises(session, call, "finite", "FloatingPointError", hint)
            hint = "Here a value first underflows to 0."
            yield from self._where_it_raises(session, call, "nonzero", "FloatingPointError", hint)

    def _where_it_raises(
        self, session: Session, call: Call, demand: str, kind: str, hint: str
    ) -> Iterator[Clue]:
        outcome = session.call_strictly(call.function, call.args, demand)
        if outcome.status == "raised" and outcome.value.kind == kind:
            yield outcome.value.file, outcome.value.line, hint

    def _point(self, found: Iterable[Clue]) -> None:
        self._add(self.loaded.program.line(*clue) for clue in found)

    def _add(self, lines: Iterable[Line | None]) -> None:
        kept = self.found.lines
        for line in lines:
            if line and len(kept) < MAX_LINES and all(str(line) != str(other) for other in kept):
                kept.append(line)


def _telling_calls(trial: Trial) -> list[Call]:
    """A script's last call holds all before it, and is the one that failed."""
    calls = [call for call in trial.calls if not isinstance(call.outcome.value, Opaque)]
    return calls[-3:] if trial.calls and script_in(trial.calls[0].args) else calls[:3]
