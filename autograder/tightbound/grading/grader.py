"""Grades submissions to one assignment."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tightbound.core.checking.check import Attempt, BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.collect import collect
from tightbound.core.checking.public import choose_program
from tightbound.core.diagnosis.causes import diagnose
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.course.files import Assignment
from tightbound.errors import KitFault, TightboundError
from tightbound.grading import scoring
from tightbound.grading.solutions import Solutions
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import Launcher


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    checks: Sequence[Check]
    replaceable: Sequence[str]  # The earlier functions that the reference may answer for it.


class Grader:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.solutions = Solutions(assignment)
        self.forms = self.solutions.forms
        self.functions = self.solutions.functions
        self.checker = Checker(self.solutions, self.forms)
        self.draw_inputs(assignment.course.settings.seed)

    def draw_inputs(self, seed: int) -> None:
        self.hidden = self._collect(self.assignment.hidden, seed)
        self._match_settings()
        self.questions = {}
        for name, settings in self.assignment.settings.questions.items():
            earlier = self.functions[: self.functions.index(name)] if name in self.functions else []
            replaceable = [each for each in earlier if each not in settings.never_replace]
            self.questions[name] = Question(name, settings.points, self.hidden[name], replaceable)

    @functools.cached_property
    def public(self) -> dict[str, list[Check]]:
        return self._collect(self.assignment.public, 0) if self.assignment.public.is_file() else {}

    def sandboxed(self, launcher: Launcher) -> Runner:
        from tightbound.sandbox.runner import SandboxRunner

        return SandboxRunner(launcher, self.assignment.rules, self.solutions)

    def in_process(self) -> Runner:
        return LocalRunner(self.assignment.rules, self.solutions.stand_in)

    def prove_reference(self) -> None:
        """A check that the reference fails would cost every student, so none is graded.

        This also works out the reference's answers, once for the whole run.
        """
        self.solutions.prove(self.checker, self.hidden)

    def grade(self, path: Path, runner: Runner, *, public: bool = False) -> Result:
        """With `public`, the public checks run too, first and with no help from the reference."""
        unearned = {name: QuestionResult(0, q.points) for name, q in self.questions.items()}
        result = Result(self.assignment.name, str(path), "graded", unearned)
        try:
            program = self.choose(path, runner)
            with self.load(program, runner) as loaded:
                if public:
                    result.public = self._grade_public(loaded)
                result.questions = self.grade_loaded(loaded)
            result.file, result.notes = program.name, loaded.notes
            result.code = list(program.parts.values())
        except Unreadable as reason:
            result.status, result.reason = "unreadable", str(reason)
        except Exception as error:
            is_explained = isinstance(error, (KitFault, BrokenChecks))
            result.status = "fault"
            result.reason = str(error) if is_explained else traceback.format_exc(-4)
        return result

    def choose(self, path: Path, runner: Runner) -> Program:
        name, upload = self.assignment.name, Upload.read(path)
        return choose_program(
            upload, name, self.functions, self.checker, lambda: self.public, runner
        )

    def load(self, program: Program, runner: Runner) -> Loaded:
        return Loaded(program, runner, self.functions, list(self.forms.variables))

    def grade_loaded(self, loaded: Loaded) -> dict[str, QuestionResult]:
        """In order. A question's mark is final before the reference first answers for it."""
        results: dict[str, QuestionResult] = {}
        for name, question in self.questions.items():
            failed = [earlier for earlier, result in results.items() if not result.passed]
            best = max(self._attempts(question, loaded, failed), key=scoring.passed_share)
            results[name] = self._result(best, loaded, question.points)
            blamed = [each for each in best.replaced if each in failed]
            results[name].replaced = blamed or list(best.replaced)
        return results

    def _grade_public(self, loaded: Loaded) -> dict[str, QuestionResult]:
        return {
            name: self._result(self.checker.attempt(checks, loaded, time_share=1 / 4), loaded, 0)
            for name, checks in self.public.items()
        }

    def _attempts(
        self, question: Question, loaded: Loaded, failed: Sequence[str]
    ) -> Iterator[Attempt]:
        """One mistake costs once: tries the question with the reference's earlier functions too."""
        reach = loaded.program.reach(question.name)
        called = tuple(function for function in question.replaceable if function in reach)
        broken = tuple(function for function in called if function in failed)
        started = loaded.spent
        # Broken ones are replaced from the start, so that an endless loop is waited for once.
        # Replacing all is quickest, since only the outermost call then crosses the pipe.
        for replaced in dict.fromkeys([called, broken, ()] if broken else [(), called]):
            may_be_spoilt = loaded.is_used and question.name in self.functions
            attempt = self.checker.attempt(question.checks, loaded, replaced)
            if may_be_spoilt and attempt.may_be_unfair and loaded.reloads_quickly:
                attempt = self.checker.attempt(question.checks, loaded, replaced, fresh=True)
            yield attempt
            if not attempt.failed or loaded.spent - started > loaded.allowance.seconds:
                return

    def _result(self, attempt: Attempt, loaded: Loaded, points: float) -> QuestionResult:
        session = None
        if attempt.failed and attempt.question in self.functions and not attempt.was_stopped:
            session = self.checker.session_for(loaded, attempt.replaced)
        return QuestionResult(
            score=scoring.score(points, scoring.passed_share(attempt)),
            max_score=points,
            checks=[scoring.check_result(trial) for trial in attempt.trials],
            causes=diagnose(attempt.trials, self.solutions, self.forms, session),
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
            if name not in self.assignment.settings.questions:
                raise TightboundError(
                    f"{self.assignment.hidden} checks {name}, which {listing} lacks."
                )
        for name in self.assignment.settings.questions:
            if not any(check.kind == "value" for check in self.hidden.get(name, [])):
                raise TightboundError(
                    f"{listing} lists {name}, but {self.assignment.hidden} "
                    f"has no ordinary check named test_{name}__*."
                )
            if name not in self.functions and not self.forms.variables_of(name):
                raise TightboundError(
                    f"{listing} lists {name}, which {self.assignment.reference} lacks."
                )
