"""Runs checks as pytest reaches them, and names the causes at the end."""

from __future__ import annotations

from dataclasses import dataclass, field

import pytest

from tightbound.core.checking.check import Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import CheckPlugin, check_of
from tightbound.core.diagnosis.causes import diagnose
from tightbound.core.findings import Cause, Failure
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Session


@dataclass
class Progress:
    """One question's checks so far."""

    checker: Checker
    session: Session | None
    trials: list[Trial] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    printed: str = ""


class LivePlugin(CheckPlugin):
    def __init__(self) -> None:
        self.questions: dict[str, Progress] = {}
        self._open: Progress | None = None

    def submission_for(self, item: pytest.Item) -> Loaded:
        raise NotImplementedError

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if "student" not in pyfuncitem.fixturenames:
            return None
        check, loaded = check_of(pyfuncitem), self.submission_for(pyfuncitem)
        checker = self.checker_for(pyfuncitem)
        progress = self.questions.setdefault(check.question, Progress(checker, None))
        if progress is not self._open:
            self._finish_question()
            if not checker.forms.variables_of(check.question):
                progress.session = loaded.start()
            self._open = progress
        trial = checker.run(check, progress.session, loaded, progress.trials)
        trial.failure = (
            trial.failure or checker.arguments_untouched(check.question, [trial]).failure
        )
        progress.trials.append(trial)
        if trial.failure:
            self.report(trial.failure)
        return True

    def report(self, failure: Failure) -> None:
        pytest.fail(str(failure), pytrace=False)

    def pytest_sessionfinish(self) -> None:
        self._finish_question()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for question, progress in self.questions.items():
            for cause in progress.causes:
                terminalreporter.line(f"{question}: {cause.hint} [{cause.id}]")

    def _finish_question(self) -> None:
        if progress := self._open:
            self._open, checker = None, progress.checker
            progress.printed = progress.session.printed if progress.session else ""
            progress.causes = diagnose(
                progress.trials, checker.oracle, checker.forms, progress.session
            )
