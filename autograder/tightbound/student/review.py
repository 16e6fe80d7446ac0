"""Where a student stands on one question, after its public checks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.compare import close
from tightbound.core.diagnosis.causes import diagnose, is_comparable
from tightbound.core.findings import Cause, Failure
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Session
from tightbound.student.recording import Entry
from tightbound.student.release import Release

State = Literal["passes", "readable", "unwritten", "waiting", "wrong"]
_SECONDS_AFTER_A_HANG = 2.0


@dataclass
class Review:
    question: str
    state: State
    trials: Sequence[Trial]
    causes: Sequence[Cause] = ()
    upstream: str = ""  # An earlier function that it calls, which is wrong too.
    printed: str = ""
    failed: list[Trial] = field(init=False)

    def __post_init__(self) -> None:
        self.failed = [trial for trial in self.trials if trial.failure]


class Reviewer:
    def __init__(self, release: Release, loaded: Loaded) -> None:
        self.release = release
        self.loaded = loaded
        self._is_wrong = functools.cache(self._try_alone)

    def check(self, question: str) -> Review:
        """Runs the public checks, where pytest is not doing so."""
        release = self.release
        attempt = release.checker.attempt(release.checks[question], self.loaded)
        session = self.loaded.start() if attempt.failed and not attempt.was_stopped else None
        causes = diagnose(attempt.trials, release.recording, release.forms, session)
        self.hurry_after(attempt.trials)
        return self.review(attempt.trials, causes, attempt.printed)

    def hurry_after(self, trials: Sequence[Trial]) -> None:
        """One endless loop should not be waited out in full for every function that calls it."""
        if any(trial.failure and trial.failure.rung == "stopped" for trial in trials):
            allowance = self.loaded.allowance
            allowance.question_seconds = min(allowance.question_seconds, _SECONDS_AFTER_A_HANG)

    def review(self, trials: Sequence[Trial], causes: Sequence[Cause], printed: str) -> Review:
        question = trials[0].check.question
        failures = [trial.failure for trial in trials if trial.failure]
        if not failures:
            return Review(question, "passes" if trials[0].calls else "readable", trials)
        if all(failure.rung == "unwritten" for failure in failures):
            its_own = failures[0].message.startswith(f"{question} ")
            return Review(question, "unwritten" if its_own else "waiting", trials)
        ordinary = any(trial.failure and trial.check.kind == "value" for trial in trials)
        upstream = self._upstream(question, ordinary)
        # Causes found by comparing outputs would describe the earlier function's fault.
        stated = [failure.cause for failure in failures]
        kept = [cause for cause in causes if not upstream or cause in stated]
        return Review(question, "wrong", trials, kept, upstream, printed)

    def _upstream(self, question: str, ordinary: bool) -> str:
        """Only a fault on ordinary inputs can explain a failure on them."""
        functions = self.release.functions
        earlier = functions[: functions.index(question)] if question in functions else []
        called = [name for name in earlier if name in self.loaded.program.reach(question)]
        return next((name for name in called if self._is_wrong(name, ordinary)), "")

    def _try_alone(self, name: str, ordinary: bool) -> bool:
        """From the recording, since `pytest -k` may have left out that function's own checks."""
        track = self.release.recording.track(name)
        entries = track.ordinary if ordinary else [*track.ordinary, *track.special]
        session = self.loaded.start()
        return not all(self._is_right(name, entry, session) for entry in entries)

    def _is_right(self, name: str, entry: Entry, session: Session) -> bool:
        forms, right = self.release.forms, entry.outcomes[0][1]
        try:
            outcome = session.call(name, entry.args)
            if outcome.status != "value" or outcome.changed:
                return False
            got, want = (forms.conform(name, value, right) for value in (outcome.value, right))
            if not is_comparable(Call(name, tuple(entry.args), outcome)):
                return True
            return close(forms.standard(name, got), forms.standard(name, want))
        except (Failure, ValueError, IndexError):
            return False
