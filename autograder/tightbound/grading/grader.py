"""Grades submissions to one assignment."""

from __future__ import annotations

import contextlib
import functools
import traceback
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from tightbound.core.checking.check import Attempt, BrokenChecks
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.public import choose_program
from tightbound.core.diagnosis.diagnose import Diagnosis, diagnose
from tightbound.core.diagnosis.small_case import try_small_cases
from tightbound.core.diagnosis.stated import stated_diagnosis
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.course.files import Assignment
from tightbound.errors import KitFault
from tightbound.grading import rule, scoring
from tightbound.grading.attempts import best_attempt
from tightbound.grading.decoys import Decoys
from tightbound.grading.evidence import Evidence
from tightbound.grading.questions import Checks, Question, public_checks, questions_of
from tightbound.grading.solutions import Solutions
from tightbound.grading.variables.corrections import Corrections
from tightbound.grading.variables.grader import PlacedGrader
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import WarmParent

_PUBLIC_TIME_SHARE = 0.25  # Public checks carry no points, so an endless loop should cost little.


class Grader:
    """Takes a submission to one assignment from its path to its Result. `grade` is the way in."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.solutions = Solutions(assignment)
        self.forms = self.solutions.forms
        self.functions = self.solutions.functions
        self.checker = Checker(self.solutions, self.forms)
        self.decoys = Decoys(self.solutions)
        self._placed_grader = PlacedGrader(self.solutions, self.checker, self._result)
        self.draw_inputs(assignment.course.settings.seed)

    def draw_inputs(self, seed: int) -> None:
        """Build every question's hidden checks, on the inputs that follow from a seed."""
        self.questions = questions_of(self.solutions, self.checker, seed)
        self.hidden = {name: question.checks for name, question in self.questions.items()}

    @functools.cached_property
    def public(self) -> Checks:
        """Each question's public checks."""
        return public_checks(self.solutions, self.checker)

    def sandboxed(self, launcher: WarmParent) -> Runner:
        """Return a runner that runs student code in sandboxed processes."""
        from tightbound.sandbox.runner import SandboxRunner

        return SandboxRunner(launcher, self.assignment.rules, self.solutions)

    def in_process(self) -> Runner:
        """Return a runner for trusted code, which runs it in this process."""
        return LocalRunner(self.assignment.rules, self.solutions.stand_in)

    def prove_reference(self, questions: Sequence[str] | None = None) -> None:
        """Raise KitFault if the reference fails a hidden check, which would cost every student.

        This also works out the reference's answers, once for the whole run.
        """
        if names := list(self.hidden if questions is None else questions):
            self.solutions.prove(self.checker, {name: self.hidden[name] for name in names})

    def grade(self, path: Path, runner: Runner, *, public: bool = False) -> Result:
        """Return a submission's result. A fault of the kit or the course is a status, never a 0.

        With `public`, the public checks run too, first and with no help from the reference.
        """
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
        """Pick the file to grade from a submission, and return it compiled. Raises Unreadable."""
        name, upload = self.assignment.name, Upload.read(path)
        if path.resolve() in [self.assignment.reference, *self.assignment.alternatives]:
            modules = self.solutions.starter.reference_modules
            upload.code |= {file: text.encode() for file, text in modules.items()}
        return choose_program(
            upload, name, self.functions, self.checker, lambda: self.public, runner
        )

    def load(self, program: Program, runner: Runner) -> Loaded:
        """Run a program's top level, and return it ready to be checked."""
        variables, placed = list(self.forms.variables), self.solutions.placed
        return Loaded(program, runner, self.functions, variables, placed=placed)

    def grade_loaded(
        self, loaded: Loaded, search: bool = True, only: Collection[str] | None = None
    ) -> dict[str, QuestionResult]:
        """Return the result of each question, or of `only` some while the others count as right.

        They are graded in order, so that a mark is final before the reference answers for it.
        """
        results: dict[str, QuestionResult] = {}
        order = self._in_order_of_work()
        with contextlib.closing(Corrections(self.solutions, loaded)) as corrections:
            for name in (name for name in order if only is None or name in only):
                failed = [earlier for earlier, result in results.items() if not result.passed]
                right = [each for each in order[: order.index(name)] if each not in failed]
                result = self._grade_question(name, loaded, corrections, right, failed, search)
                result.reasoning = "" if result.passed else self.solutions.reasoning(name)
                results[name] = result
        return {name: results[name] for name in self.questions if name in results}

    def _in_order_of_work(self) -> list[str]:
        """Return the questions in grading order, with variables in the reference's order."""
        placed = iter([name for name in self.solutions.placed.answers if name in self.questions])
        return [
            next(placed) if name in self.solutions.placed.answers else name
            for name in self.questions
        ]

    def _grade_question(
        self,
        name: str,
        loaded: Loaded,
        corrections: Corrections,
        right: list[str],
        failed: list[str],
        search: bool,
    ) -> QuestionResult:
        """Return one question's result, given the earlier ones that were `right` or `failed`."""
        question = self.questions[name]
        if name in self.solutions.placed.answers:
            return self._placed_grader.grade(question, loaded, corrections, failed, search)
        result = self._grade_unplaced(question, loaded, right, failed, search)
        if result.passed or not (corrected := corrections.for_question(name, failed)):
            return result
        # The function reads a wrong variable. A small case could reveal the right value: drop it.
        again = self._grade_unplaced(question, corrected.loaded, right, failed, search)
        again.replaced, again.small_case = again.replaced + corrected.names, None
        return max(again, result, key=lambda each: each.score)

    def _grade_unplaced(
        self, question: Question, loaded: Loaded, right: list[str], failed: list[str], search: bool
    ) -> QuestionResult:
        """Return the result of a function, a class or a self-check."""
        best, small = best_attempt(self.checker, question, loaded, failed, search)
        found = diagnose(self.checker, best, loaded if search else None, right, small)
        result = self._result(best, found, question.points)
        result.replaced = [each for each in best.replaced if each in failed]
        if not best.failed and not result.replaced:
            result.replaced = list(best.replaced)
        return result

    def _grade_public(self, loaded: Loaded) -> dict[str, QuestionResult]:
        """Return what the public checks find. They carry no points, and all of it may be shown."""
        results: dict[str, QuestionResult] = {}
        for name, checks in self.public.items():
            attempt = self.checker.attempt(checks, loaded, time_share=_PUBLIC_TIME_SHARE)
            right = [earlier for earlier, result in results.items() if result.passed]
            # Where it calls a function that is wrong, the fault may not be its own.
            if name in self.solutions.placed.answers:
                found = stated_diagnosis(attempt)
            elif attempt.failed and loaded.program.reach(name).isdisjoint(results.keys() - right):
                small = try_small_cases(self.checker, loaded, attempt)
                found = diagnose(self.checker, attempt, loaded, right, small)
            else:
                found = diagnose(self.checker, attempt)
            results[name] = replace(self._result(attempt, found, 0), is_estimate=False)
        return results

    def _result(self, attempt: Attempt, found: Diagnosis, points: float) -> QuestionResult:
        credit, verdict = self.assignment.course.settings.credit, None
        if found.examination:
            with self.checker.in_the_course():
                evidence = Evidence(found.examination, self.solutions, self.decoys)
                verdict = rule.verdict(found, evidence)
        if verdict and not verdict.is_an_answer:  # A line or a mistake would suggest a near miss.
            kept = (
                c
                for c in found.causes
                if c not in found.known_mistakes or c.credit in rule.NO_CREDIT
            )
            found = Diagnosis(list(kept), small_case=found.small_case)
        result = scoring.result_of(attempt, verdict, points, credit)
        return replace(result, causes=found.causes, lines=found.lines, small_case=found.small_case)
