"""Grades submissions to one assignment."""

from __future__ import annotations

import contextlib
import functools
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tightbound.core.checking.check import Check, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import BrokenChecks, collect
from tightbound.core.checking.forms import Forms
from tightbound.core.diagnosis.causes import diagnose
from tightbound.core.findings import Cause, Part
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loading import Loaded
from tightbound.core.running.session import Runner
from tightbound.core.submission.choose_file import Unreadable, find_source
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import Source
from tightbound.course.files import Assignment
from tightbound.errors import KitFault, TightboundError
from tightbound.grading import scoring
from tightbound.grading.solutions import Solutions
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import Launcher


@dataclass
class Attempt:
    trials: list[Trial]
    causes: list[Cause]
    printed: str = ""
    seconds: float = 0
    replaced: Sequence[str] = ()  # The earlier functions to tell the student about.

    @property
    def timed_out(self) -> bool:
        return any(cause.id == "timeout" for cause in self.causes)


class Grader:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.questions = assignment.settings.questions
        self.solutions = Solutions(assignment)
        try:
            self.forms = Forms(assignment.forms)
        except Exception:
            raise KitFault(f"forms.py does not load:\n{traceback.format_exc(-1)}") from None
        self.checker = Checker(self.solutions, self.forms)
        self.functions = [name for name in self.questions if self.solutions.is_function(name)]
        self.names = [*self.functions, *self.forms.variables]
        self.draw_inputs(assignment.course.settings.seed)

    def draw_inputs(self, seed: int) -> None:
        self.hidden = self._collect(self.assignment.hidden, seed)
        self._match_settings()

    @functools.cached_property
    def public(self) -> dict[str, list[Check]]:
        return self._collect(self.assignment.public, 0) if self.assignment.public.is_file() else {}

    def sandboxed(self, launcher: Launcher) -> Runner:
        from tightbound.sandbox.runner import SandboxRunner

        return SandboxRunner(launcher, self.solutions)

    def in_process(self) -> Runner:
        settings = self.assignment.course.settings
        seconds = settings.limits.cpu_seconds
        return LocalRunner(settings.refused_imports, seconds, self.solutions.stand_in)

    def prove_reference(self) -> None:
        """A check that the reference fails would cost every student, so none is graded.

        This also works out the reference's answers, once for the whole run.
        """
        source = Source("reference", {"reference": self.solutions.source})
        loaded = self.load(source, LocalRunner(seconds=float("inf")))
        for name, checks in self.hidden.items():
            try:
                trials = self.attempt(checks, loaded).trials
            except Exception:
                trace = traceback.format_exc(-3)
                raise KitFault(f"A hidden check of {name} is broken:\n{trace}") from None
            for trial in trials:
                if trial.failure:
                    what = f'{name}\'s check "{trial.check.title}"'
                    raise KitFault(f"The reference fails {what}: {trial.failure}")

    def grade(self, path: Path, runner: Runner, *, public: bool = False) -> Result:
        """With `public`, the public checks run too, first and with no help from the reference."""
        unearned = {name: QuestionResult(0, q.points) for name, q in self.questions.items()}
        result = Result(self.assignment.name, str(path), "graded", unearned)
        try:
            source = find_source(path, self.assignment.name, self.names)
            loaded = self.load(source, runner)
            result.file, result.notes = source.name, loaded.notes
            for label, lines in loaded.program.lines.items():
                file, _, cell = label.partition(" cell ")
                result.code.append(Part(file, "\n".join(lines), int(cell) if cell else None))
            if public:
                result.public = {
                    name: self._result(self.attempt(checks, loaded, seconds=runner.seconds / 4), 0)
                    for name, checks in self.public.items()
                }
            result.questions = self.grade_loaded(loaded)
        except Unreadable as reason:
            result.status, result.reason = "unreadable", str(reason)
        except Exception as error:
            result.status = "fault"
            result.reason = str(error) if isinstance(error, KitFault) else traceback.format_exc(-4)
        return result

    def load(self, source: Source, runner: Runner) -> Loaded:
        return Loaded(Program(source), runner, self.names)

    def grade_loaded(self, loaded: Loaded) -> dict[str, QuestionResult]:
        results: dict[str, QuestionResult] = {}
        for name, question in self.questions.items():
            failed = [earlier for earlier, result in results.items() if not result.passed]
            attempts = self._attempts(name, loaded, failed)
            best = max(attempts, key=lambda attempt: scoring.credit(attempt.trials))
            results[name] = self._result(best, question.points)
        return results

    def attempt(
        self,
        checks: Sequence[Check],
        loaded: Loaded,
        replaced: Sequence[str] = (),
        seconds: float | None = None,
    ) -> Attempt:
        name = checks[0].question
        if name not in self.functions:
            trials = list(self.checker.run_all(checks, None, loaded))
            return Attempt(trials, diagnose(trials, self.solutions, self.forms, None))
        stand_ins = [(earlier, list(self.solutions.parameters(earlier))) for earlier in replaced]
        with contextlib.closing(loaded.start(name, stand_ins)) as session:
            if seconds:
                session.allow(seconds)
            trials = list(self.checker.run_all(checks, session, loaded))
            printed, spent = session.printed, session.spent()
            causes = diagnose(trials, self.solutions, self.forms, session)
            return Attempt(trials, causes, printed, spent)

    def _attempts(self, name: str, loaded: Loaded, failed: Sequence[str]) -> Iterator[Attempt]:
        """One mistake costs once: tries the question with the reference's earlier functions too."""
        earlier = self.functions[: self.functions.index(name)] if name in self.functions else []
        reach = loaded.program.reach([name]) - set(self.questions[name].never_replace)
        called = tuple(function for function in earlier if function in reach)
        broken = tuple(function for function in called if function in failed)
        seconds = 0.0
        # Broken ones are replaced from the start, so that an endless loop is waited for once.
        # Replacing all is quickest, since only the outermost call then crosses the pipe.
        for replaced in dict.fromkeys([called, broken, ()] if broken else [(), called]):
            attempt = self.attempt(self.hidden[name], loaded, replaced)
            attempt.replaced = (broken or called) if replaced else ()
            yield attempt
            seconds += attempt.seconds
            if (
                scoring.credit(attempt.trials) == 1
                or attempt.timed_out
                or seconds > loaded.runner.seconds
            ):
                return

    def _result(self, attempt: Attempt, points: float) -> QuestionResult:
        return QuestionResult(
            score=scoring.score(points, scoring.credit(attempt.trials)),
            max_score=points,
            checks=[scoring.check_result(trial) for trial in attempt.trials],
            causes=attempt.causes,
            replaced=list(attempt.replaced),
            fingerprint=scoring.fingerprint(attempt.trials),
            staff_printed=attempt.printed,
        )

    def _collect(self, path: Path, seed: int) -> dict[str, list[Check]]:
        try:
            return collect(path, self.checker, seed)
        except BrokenChecks as error:
            raise KitFault(str(error)) from None

    def _match_settings(self) -> None:
        listing = f"grading.yml (assignments.{self.assignment.name}.questions)"
        for name in self.hidden:
            if name not in self.questions:
                raise TightboundError(
                    f"{self.assignment.hidden} checks {name}, which {listing} lacks."
                )
        for name in self.questions:
            if not any(check.kind == "value" for check in self.hidden.get(name, [])):
                raise TightboundError(
                    f"{listing} lists {name}, but {self.assignment.hidden} "
                    f"has no ordinary check named test_{name}__*."
                )
            if name not in self.functions and not self.forms.variables_of(name):
                raise TightboundError(
                    f"{listing} lists {name}, which {self.assignment.reference} lacks."
                )
