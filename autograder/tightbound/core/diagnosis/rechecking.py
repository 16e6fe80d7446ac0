"""Runs a question's real checks on edited code: to confirm a repair, or to search for one."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Sequence

from tightbound.core.checking.check import Attempt, Check, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import are_right, calls_of, telling_calls
from tightbound.core.messages import figures
from tightbound.core.repair.candidates import Candidate
from tightbound.core.repair.patch_runner import PatchRunner
from tightbound.core.running.loaded import Loaded

RECHECKS = 3  # Running all the real checks is slow, so only so many edits get that far.
_LARGER_CHECKS = 100  # The real checks may take this many times the steps of the smallest input.
_REQUESTS = 3_000  # Of the worker, where only a check can tell a repair. About a second's work.


class Rechecker:
    """Tries edits of a student's function on the checks of an `attempt` that it failed."""

    def __init__(
        self, checker: Checker, attempt: Attempt, loaded: Loaded, runner: PatchRunner
    ) -> None:
        self._checker = checker
        self._attempt = attempt
        self._loaded = loaded
        self._runner = runner
        self.spares_arguments = False  # The last edit that passed changes none of them.

    def failed_check(self, repair: Candidate, fuel: int, fresh: bool) -> Trial | None:
        """Return the first check that the edited code fails, in a `fresh` worker or this one."""
        attempt = self._attempt
        special = attempt.failed[:1] if attempt.passes_ordinary_checks else []
        checks = [trial.check for trial in [*special, *attempt.ordinary] if trial.check.function]
        self._start(fresh)
        trials = self._run(repair, checks, _LARGER_CHECKS * fuel)
        self._start(fresh=False)
        if trials and self._refutes(trials[-1]):
            return trials[-1]
        self.spares_arguments = not any(c.outcome.changed for each in trials for c in each.calls)
        return None

    def first_repair(self, edits: Iterator[Candidate], fuel: int, draws: bool) -> Candidate | None:
        """Return the first edit that passes the first failed check, and then all the others."""
        # A check of a plot has the reference draw too, and those figures would pile up.
        draws = draws and "matplotlib.pyplot" in sys.modules
        requests = rechecks = 0
        while requests < _REQUESTS and rechecks < RECHECKS and (edit := next(edits, None)):
            with figures.collected() if draws else contextlib.nullcontext():
                [trial] = self._run(edit, [self._attempt.failed[0].check], fuel)
            requests += 1 + max(trial.requests, len(trial.calls))
            rechecks += not trial.failure
            # This worker has seen how far each earlier try got, and could have learnt from that.
            if not trial.failure and not self.failed_check(edit, fuel, fresh=True):
                return edit
        self._start(fresh=False)
        return None

    def _start(self, fresh: bool) -> None:
        replaced = self._attempt.replaced
        self._runner.session = self._checker.session_for(self._loaded, replaced, fresh=fresh)

    def _run(self, edit: Candidate, checks: Sequence[Check], fuel: int) -> list[Trial]:
        """Run checks on the edited code, up to the first that fails."""
        runner = self._runner
        runner.session.patch([*runner.base, *runner.patches(edit.patch)], edit.choice, fuel)
        trials: list[Trial] = []
        for check in checks:
            trials.append(self._checker.run(check, runner.session, self._loaded, []))
            if self._refutes(trials[-1]):
                break
        return trials

    def _refutes(self, trial: Trial) -> bool:
        """Return True if a check failed, unless another wrong answer that it reads can be why."""
        if not trial.failure or self._attempt.also_wrong.isdisjoint(trial.names):
            return bool(trial.failure)
        calls = calls_of(self._attempt.question, telling_calls([trial]))
        return not calls or not are_right(self._checker, calls)
