"""Grades submissions to one assignment."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from tightbound.core.checking.check import Attempt, BrokenChecks
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.public import choose_program
from tightbound.core.diagnosis.diagnose import diagnose
from tightbound.core.diagnosis.small_case import small_case
from tightbound.core.findings import SmallCase
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.course.files import Assignment
from tightbound.errors import KitFault
from tightbound.grading import scoring
from tightbound.grading.questions import Checks, Question, public_checks, questions_of
from tightbound.grading.solutions import Solutions
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import WarmParent


class Grader:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.solutions = Solutions(assignment)
        self.forms = self.solutions.forms
        self.functions = self.solutions.functions
        self.checker = Checker(self.solutions, self.forms)
        self.draw_inputs(assignment.course.settings.seed)

    def draw_inputs(self, seed: int) -> None:
        self.questions = questions_of(self.solutions, self.checker, seed)
        self.hidden = {name: question.checks for name, question in self.questions.items()}

    @functools.cached_property
    def public(self) -> Checks:
        return public_checks(self.solutions, self.checker)

    def sandboxed(self, launcher: WarmParent) -> Runner:
        from tightbound.sandbox.runner import SandboxRunner

        return SandboxRunner(launcher, self.assignment.rules, self.solutions)

    def in_process(self) -> Runner:
        return LocalRunner(self.assignment.rules, self.solutions.stand_in)

    def prove_reference(self, questions: Sequence[str] | None = None) -> None:
        """A check that the reference fails would cost every student, so none is graded.

        This also works out the reference's answers, once for the whole run.
        """
        if names := list(self.hidden if questions is None else questions):
            self.solutions.prove(self.checker, {name: self.hidden[name] for name in names})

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
            result.code = program.own_parts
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

    def grade_loaded(self, loaded: Loaded, search: bool = True) -> dict[str, QuestionResult]:
        """In order. A question's mark is final before the reference first answers for it."""
        results: dict[str, QuestionResult] = {}
        attempts = []
        for name, question in self.questions.items():
            right = [earlier for earlier, result in results.items() if result.passed]
            failed = [earlier for earlier in results if earlier not in right]
            best = max(self._attempts(question, loaded, failed), key=scoring.passed_share)
            results[name] = self._result(best, loaded if search else None, right, question.points)
            results[name].replaced = [each for each in best.replaced if each in failed]
            if not best.failed and not results[name].replaced:
                results[name].replaced = list(best.replaced)
            if best.failed:
                results[name].reasoning = self.solutions.reasoning(name)
            attempts.append(best)
        wrong = [each for each in attempts if search and self._can_show_a_case(each)]
        if wrong and loaded.reloads_quickly and not loaded.allowance.is_used_up:
            loaded.start(fresh=True)  # One that has met no hidden input cannot return one.
            for attempt in wrong:
                results[attempt.question].small_case = self._small_case(attempt, loaded)
        return results

    def _grade_public(self, loaded: Loaded) -> dict[str, QuestionResult]:
        results: dict[str, QuestionResult] = {}
        for name, checks in self.public.items():
            attempt = self.checker.attempt(checks, loaded, time_share=1 / 4)
            right = [earlier for earlier, result in results.items() if result.passed]
            # Where it calls a function that is wrong, the fault may not be its own.
            is_alone = loaded.program.reach(name).isdisjoint(results.keys() - right)
            results[name] = self._result(attempt, loaded if is_alone else None, right, 0)
            if is_alone and self._can_show_a_case(attempt):
                results[name].small_case = self._small_case(attempt, loaded)
        return results

    def _can_show_a_case(self, attempt: Attempt) -> bool:
        return bool(attempt.failed) and attempt.question in self.functions and attempt.ran

    def _small_case(self, attempt: Attempt, loaded: Loaded) -> SmallCase | None:
        session = self.checker.session_for(loaded, attempt.replaced)
        return small_case(self.checker, session, attempt.question)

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

    def _result(
        self, attempt: Attempt, loaded: Loaded | None, right: Sequence[str], points: float
    ) -> QuestionResult:
        found = diagnose(self.checker, attempt, loaded, right)
        share, how = scoring.share_of(
            attempt, found.judgement, self.assignment.course.settings.credit
        )
        return QuestionResult(
            score=scoring.score(points, share),
            max_score=points,
            checks=[scoring.check_result(trial) for trial in attempt.trials],
            causes=found.causes,
            lines=found.lines,
            credit=how if points else "",
            fingerprint=scoring.fingerprint(attempt),
            staff_printed=attempt.printed,
        )
