"""Grades a question whose answers are read at a point in the notebook, with a share each."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from tightbound.core.checking.at_a_place import failed_statement
from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import is_uniform
from tightbound.core.diagnosis.calls import are_right, calls_of, telling_calls
from tightbound.core.diagnosis.diagnose import Diagnosis, diagnose
from tightbound.core.diagnosis.small_case import try_small_cases
from tightbound.core.diagnosis.stated import stated_diagnosis
from tightbound.core.findings import Cause
from tightbound.core.repair.units import is_display, units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.submission.syntax import find_all
from tightbound.grading import scoring
from tightbound.grading.progress import passes_half_the_assertions
from tightbound.grading.questions import Question
from tightbound.grading.rule import Verdict
from tightbound.grading.solutions import Solutions
from tightbound.grading.variables import marks
from tightbound.grading.variables.corrections import Carried, Corrections
from tightbound.grading.variables.examination import RightWork, VariableExamination
from tightbound.grading.variables.likeness import Wording
from tightbound.grading.variables.rerun import Rerun
from tightbound.grading.variables.values import is_equal, is_guessable, is_plain_data
from tightbound.result import QuestionResult

MarkFunction = Callable[[Attempt, Diagnosis, float], QuestionResult]
_MOST_LINES = 2
_A_GUESS = "No points, because it is typed in, could be a guess, and has no work beside it."


@dataclass
class FunctionAttempt(Attempt):
    """The results of a question's checks, keeping only their calls of one function."""

    function: str = ""

    @property
    def question(self) -> str:
        return self.function


class PlacedGrader:
    """Grades answers, such as variables, that are checked at a given point in a notebook.

    `mark_function` applies the marking rule to an answer that is a function.
    """

    def __init__(self, solutions: Solutions, checker: Checker, mark_function: MarkFunction) -> None:
        self._solutions = solutions
        self._checker = checker
        self._mark_function = mark_function
        self._right_work = functools.cache(self._examine_the_reference)

    def grade(
        self,
        question: Question,
        loaded: Loaded,
        corrections: Corrections,
        failed: Collection[str],
        search: bool,
    ) -> QuestionResult:
        """Return a question's result. `failed` names the earlier questions that were wrong."""
        attempt, replaced = self._first_attempt(question, loaded), list[str]()
        is_written = not loaded.places.is_untouched(question.name)
        if attempt.failed and is_written:
            attempt, loaded, replaced = self._second_try(
                question, attempt, loaded, corrections, failed
            )
        if attempt.failed and is_written:
            with self._checker.in_the_course():
                result = self._partial_result(question, attempt, loaded, search)
        else:
            result = self._result(attempt, None, question.points)
            result.causes = stated_diagnosis(attempt).causes
        result.replaced = replaced
        return result

    def _second_try(
        self,
        question: Question,
        first: Attempt,
        loaded: Loaded,
        corrections: Corrections,
        failed: Collection[str],
    ) -> tuple[Attempt, Loaded, list[str]]:
        """Regrade allowing for earlier mistakes; return the run, its code and those forgiven."""
        best = first, loaded, list[str]()
        read = {name for trial in first.failed for name in trial.names}
        if corrected := corrections.for_question(question.name, failed, read):
            again = self._first_attempt(question, corrected.loaded)
            best = (again, *corrected) if len(again.failed) <= len(first.failed) else best
        # Work that repeats a mistake, and does not read the wrong variable, is past correcting.
        if best[0].failed and self._has_the_right_operations(question.name, loaded):
            carried = corrections.carried_values(question.name, failed)
            if carried and self._gives(carried, question.name, loaded):
                return Attempt([Trial(check) for check in question.checks]), loaded, carried.names
        return best

    def _has_the_right_operations(self, question: str, loaded: Loaded) -> bool:
        """Return True if each answer is data, made with half the reference's operations or more."""
        for name in self._solutions.placed.answers[question]:
            if not is_plain_data(self._solutions.value_at(question, name)):
                return False
            own = set(Rerun(loaded, question, name).own_operations)
            right = set(self._right_work(question, name).operations)
            if not right or len(own & right) < len(right - own):
                return False
        return True

    def _gives(self, carried: Carried, question: str, loaded: Loaded) -> bool:
        """Return True if the answers follow rightly from earlier wrong ones, and not by luck."""
        right = functools.partial(self._solutions.value_at, question)
        values = carried.values.items()
        return any(not is_equal(value, right(name)) for name, value in values) and all(
            not is_guessable(value)
            and not is_uniform(value)
            and is_equal(loaded.value_at(question, name).value, value)
            for name, value in values
        )

    def _first_attempt(self, question: Question, loaded: Loaded) -> Attempt:
        """Run the checks at the question's point in the file, or at its end if only that passes."""
        attempt = self._checker.attempt(question.checks, loaded)
        if attempt.failed and self._may_end_further_down(question.name, loaded):
            at_the_end = self._checker.attempt(question.checks, loaded, at_the_end=True)
            return attempt if at_the_end.failed else at_the_end
        return attempt

    def _may_end_further_down(self, question: str, loaded: Loaded) -> bool:
        """Return True if the student may have finished an answer below where it was checked."""
        places, answers = loaded.places, self._solutions.placed.answers
        names = set(answers[question])
        return (
            question not in places.marked
            and places.is_rewritten_below(question)
            and all(names.isdisjoint(others) for q, others in answers.items() if q != question)
            and not any(is_guessable(self._solutions.value_at(question, n)) for n in names)
        )

    def _partial_result(
        self, question: Question, attempt: Attempt, loaded: Loaded, search: bool
    ) -> QuestionResult:
        """Return the mean of the answers' marks, with the causes and lines of the wrong ones."""
        right, wrong = self._sort_answers(question.name, attempt, loaded)
        marked: dict[str, QuestionResult] = {}
        for name in wrong:
            own = replace(attempt, also_wrong=frozenset(wrong) - {name})
            marked[name] = self._mark_answer(question, name, own, loaded, search, marked)
        parts = list(marked.values()) or [
            self._result(attempt, marks.FAILS_ON_A_DETAIL, question.points)
        ]
        result = self._result(attempt, None, question.points)
        if self._solutions.assignment.course.settings.credit:
            count = len(right) + len(wrong) if wrong else 1
            earned = sum(Fraction(str(part.score)) for part in parts)
            is_luck = not earned and all(self._is_a_guess(question.name, n, loaded) for n in right)
            earned += Fraction(str(question.points)) * (len(right) if wrong and not is_luck else 0)
            result.score = scoring.score(1, earned / count)
            reasons = [f"{name}: {part.credit}" for name, part in zip(wrong, parts, strict=False)]
            reasons += [f"{name}: {_A_GUESS if is_luck else 'right.'}" for name in right]
            result.credit = " ".join(reasons) if count > 1 else parts[0].credit
            result.is_estimate = any(part.is_estimate for part in parts)
        causes = [*(c for part in parts for c in part.causes), *stated_diagnosis(attempt).causes]
        result.causes = list(dict.fromkeys(causes))
        result.lines = list(dict.fromkeys(x for part in parts for x in part.lines))[:_MOST_LINES]
        result.small_case = next(filter(None, (part.small_case for part in parts)), None)
        return result

    def _is_a_guess(self, question: str, name: str, loaded: Loaded) -> bool:
        """Return True for a typed value such as 3 or False, where the reference works it out."""
        right = self._right_work(question, name)
        is_typed = not Wording(loaded.places, question, name).is_worked_out
        return is_typed and right.wording.is_worked_out and is_guessable(right.value)

    def _sort_answers(
        self, question: str, attempt: Attempt, loaded: Loaded
    ) -> tuple[list[str], list[str]]:
        """Return the names of a question's right answers, and the names of its wrong ones."""
        right, wrong, doubtful = [], [], []
        for name in self._solutions.placed.answers[question]:
            readers = [trial for trial in attempt.trials if name in trial.names]
            due, got = self._solutions.value_at(question, name), loaded.value_at(question, name)
            if got.status != "value" or got.value is ...:
                wrong.append(name)
            elif readers and not any(trial.failure for trial in readers):
                right.append(name)
            elif is_plain_data(due):
                (right if is_equal(got.value, due) else wrong).append(name)
            elif self._has_a_wrong_call(name, attempt):
                wrong.append(name)
            else:
                doubtful.append(name)
        places = loaded.places
        written = [n for n in right if places.own_work(question, n)[0] or loaded.program.modules]
        return written, wrong or doubtful

    def _has_a_wrong_call(self, name: str, attempt: Attempt) -> bool:
        """Return True if a failed check called this function, and the reference differs."""
        return not are_right(self._checker, calls_of(name, telling_calls(attempt.failed)))

    def _is_marked_by_its_calls(self, name: str, attempt: Attempt, loaded: Loaded) -> bool:
        """Return True for an answer that is a function or a class, and that a failed check used."""
        if not self._solutions.is_callable(name):
            return False
        uses = (use for use in loaded.places.main if use.statement.is_definition)
        is_defined = any(name in use.writes for use in uses)
        is_used = any(name in trial.names for trial in attempt.failed)
        return (is_defined and is_used) or self._has_a_wrong_call(name, attempt)

    def _mark_answer(
        self,
        question: Question,
        name: str,
        attempt: Attempt,
        loaded: Loaded,
        search: bool,
        marked: Mapping[str, QuestionResult],
    ) -> QuestionResult:
        """Return the result of one wrong answer. `marked` has those of the earlier ones."""
        self._solutions.move_to(question.name)
        loaded.move_to(question.name)
        if self._is_marked_by_its_calls(name, attempt, loaded):
            return self._mark_calls(name, attempt, loaded, question.points, search)
        found = VariableExamination(
            loaded, question.name, name, self._right_work(question.name, name)
        )
        found.run(is_searched=search)
        got = loaded.value_at(question.name, name)
        known = self._solutions.wrong_answers(name) if got.status == "value" else []
        cause = next((cause for value, cause in known if is_equal(got.value, value)), None)
        readers = (trial for trial in attempt.trials if name in trial.names)
        verdict = marks.verdict_on_variable(found, cause, passes_half_the_assertions(readers))
        result = self._result(attempt, verdict, question.points)
        source = next((each for each in marked if each in found.reads), None)
        is_work = verdict.is_an_answer or found.has_the_right_operations
        if source and is_work and not found.repair:
            # Nothing shows a fault of its own, so it stands or falls with what it is made from.
            reason = f"as for {source}, from which it is worked out."
            return replace(result, score=marked[source].score, credit=reason, is_estimate=False)
        error = failed_statement(question.name, name, loaded)
        mended = found.repair and verdict.is_an_answer and not found.repair.edit.is_insertion
        named = cause or (found.repair.edit.cause if found.repair and mended else None)
        result.causes = [c for c in (named, error and error.cause) if isinstance(c, Cause)]
        raised = [f.line for f in [error, *attempt.failures] if f and f.line][:1]
        result.lines = found.lines() if found.repair or not raised else raised
        if not verdict.is_an_answer:  # A hint would suggest a near miss.
            result.lines = [replace(line, hint="") for line in result.lines]
        return result

    def _mark_calls(
        self, name: str, attempt: Attempt, loaded: Loaded, points: float, search: bool
    ) -> QuestionResult:
        """Return the result of an answer that is a function or a class, from its calls."""
        trials = [
            replace(trial, calls=calls_of(name, trial.calls))
            for trial in attempt.trials
            if name in trial.names
        ]
        own = FunctionAttempt(trials, (), "", self._displays(name), attempt.also_wrong, name)
        is_shown = search and loaded.reloads_quickly and not loaded.is_corrected
        small = try_small_cases(self._checker, loaded, own, is_hidden=True) if is_shown else []
        return self._mark_function(
            own, diagnose(self._checker, own, loaded if search else None, (), small), points
        )

    def _displays(self, name: str) -> bool:
        """Return True if the reference's function or class prints or plots."""
        units = units_of(self._solutions.loaded.program, name, displays=True)
        shown = (each for unit in units for each in unit.statements if is_display(each))
        return any(find_all(ast.Call, each) for each in shown)

    def _examine_the_reference(self, question: str, name: str) -> RightWork:
        value = self._solutions.value_at(question, name)
        return RightWork(self._solutions.loaded, question, name, value)

    def _result(self, attempt: Attempt, verdict: Verdict | None, points: float) -> QuestionResult:
        credit = self._solutions.assignment.course.settings.credit
        share, how = scoring.share_of(attempt, verdict, credit)
        return QuestionResult(
            score=scoring.score(points, share),
            max_score=points,
            checks=[scoring.check_result(trial) for trial in attempt.trials],
            credit=how if points else "",
            is_estimate=bool(credit and verdict and verdict.is_estimate),
            fingerprint=scoring.fingerprint(attempt),
            staff_printed=attempt.printed,
        )
