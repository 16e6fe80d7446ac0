"""Marks a failed question at a point in a notebook: each of its answers, and then their mean."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from tightbound.core.checking.at_a_place import failed_statement
from tightbound.core.checking.check import Attempt
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import are_right, calls_of, telling_calls
from tightbound.core.diagnosis.diagnose import Diagnosis, diagnose
from tightbound.core.diagnosis.operations import operations_in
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
from tightbound.grading.variables.examination import RightWork, VariableExamination
from tightbound.grading.variables.likeness import Wording
from tightbound.grading.variables.values import is_equal, is_guessable, is_plain_data
from tightbound.result import QuestionResult

MarkFunction = Callable[[Attempt, Diagnosis, float], QuestionResult]
_MOST_LINES = 2
_A_GUESS = "No points, because it could be a guess, and has no work in it or beside it."


@dataclass
class FunctionAttempt(Attempt):
    """The results of a question's checks, keeping only their calls of one function."""

    function: str = ""

    @property
    def question(self) -> str:
        return self.function


@dataclass
class Marking:
    """Marks the answers of one question, whose checks have failed in `attempt`."""

    solutions: Solutions
    checker: Checker
    mark_function: MarkFunction  # Applies the marking rule to an answer that is a function.
    right_work: Callable[[str, str], RightWork]  # The reference's, by question and answer.
    question: Question
    attempt: Attempt
    loaded: Loaded
    trusted: Sequence[str]  # Given code, and earlier answers that are right or were put right.
    search: bool
    mended_in: str = ""  # The definition in which one edit makes all the checks pass.
    _marked: dict[str, QuestionResult] = field(default_factory=dict)

    def result(self) -> QuestionResult:
        """Return the mean of the answers' marks, with the causes and lines of the wrong ones."""
        right, wrong = self._sort_answers()
        for name in wrong:
            self._marked[name] = self._mark_answer(name, frozenset(wrong) - {name})
        parts = list(self._marked.values()) or [self._result(marks.FAILS_ON_A_DETAIL)]
        result = self._result(None)
        if self.solutions.assignment.course.settings.credit:
            count = len(right) + len(wrong) if wrong else 1
            earned = sum(Fraction(str(part.score)) for part in parts)
            is_luck = not earned and all(map(self._is_a_guess, right))
            in_full = len(right) if wrong and not is_luck else 0
            earned += Fraction(str(self.question.points)) * in_full
            result.score = scoring.score(1, earned / count)
            reasons = [f"{name}: {part.credit}" for name, part in self._marked.items()]
            reasons += [f"{name}: {_A_GUESS if is_luck else 'right.'}" for name in right]
            result.credit = " ".join(reasons) if count > 1 else parts[0].credit
            result.is_estimate = any(part.is_estimate for part in parts)
        stated = stated_diagnosis(self.attempt).causes
        result.causes = list(dict.fromkeys([*(c for part in parts for c in part.causes), *stated]))
        result.lines = list(dict.fromkeys(x for part in parts for x in part.lines))[:_MOST_LINES]
        result.small_case = next(filter(None, (part.small_case for part in parts)), None)
        return result

    def _is_a_guess(self, name: str) -> bool:
        """Return True for an answer that passes with no work, where the reference does some.

        It is a constant function, a typed value such as 3 or False, a copy of a variable, or one
        call of a wrong answer.
        """
        if self.solutions.is_callable(name):
            programs = self.loaded.program, self.solutions.loaded.program
            done, due = (operations_in(units_of(each, name)) for each in programs)
            return bool(due) and not done
        right = self.right_work(self.question.name, name)
        own = Wording(self.loaded.places, self.question.name, name)
        if own.is_one_step and not own.calls.isdisjoint(self._marked):
            return True
        is_free = not own.is_worked_out and (is_guessable(right.value) or own.has_an_input)
        return is_free and right.wording.is_worked_out

    def _sort_answers(self) -> tuple[list[str], list[str]]:
        """Return the names of the right answers, and the names of the wrong ones."""
        question, loaded = self.question.name, self.loaded
        right, wrong, doubtful = [], [], []
        for name in self.solutions.placed.answers[question]:
            readers = [trial for trial in self.attempt.trials if name in trial.names]
            due, got = self.solutions.value_at(question, name), loaded.value_at(question, name)
            if got.status != "value" or got.value is ...:
                wrong.append(name)
            elif readers and not any(trial.failure for trial in readers):
                right.append(name)
            elif is_plain_data(due):
                (right if is_equal(got.value, due) else wrong).append(name)
            elif self._has_a_wrong_call(name):
                wrong.append(name)
            else:
                doubtful.append(name)
        places = loaded.places
        written = [n for n in right if places.own_work(question, n)[0] or loaded.program.modules]
        return written, wrong or doubtful

    def _has_a_wrong_call(self, name: str) -> bool:
        """Return True if a failed check called this function, and the reference differs."""
        return not are_right(self.checker, calls_of(name, telling_calls(self.attempt.failed)))

    def _is_marked_by_its_calls(self, name: str) -> bool:
        """Return True for an answer that is a function or a class, and that a failed check used."""
        if not self.solutions.is_callable(name):
            return False
        uses = (use for use in self.loaded.places.main if use.statement.is_definition)
        is_defined = any(name in use.writes for use in uses)
        is_used = any(name in trial.names for trial in self.attempt.failed)
        return (is_defined and is_used) or self._has_a_wrong_call(name)

    def _mark_answer(self, name: str, also_wrong: frozenset[str]) -> QuestionResult:
        """Mark one wrong answer as if it were the question's only one, and return the result."""
        self.solutions.move_to(self.question.name)
        self.loaded.move_to(self.question.name)
        if self._is_marked_by_its_calls(name):
            return self._mark_calls(name, also_wrong)
        return self._mark_variable(name)

    def _mark_variable(self, name: str) -> QuestionResult:
        question, attempt, loaded = self.question.name, self.attempt, self.loaded
        found = VariableExamination(loaded, question, name, self.right_work(question, name))
        found.run(is_searched=self.search)
        known = self.solutions.wrong_answers(name) if found.outcome.status == "value" else []
        cause = next((cause for value, cause in known if is_equal(found.value, value)), None)
        readers = (trial for trial in attempt.trials if name in trial.names)
        verdict = marks.verdict_on_variable(found, cause, passes_half_the_assertions(readers))
        result = self._result(verdict)
        source = next((each for each in self._marked if each in found.reads), None)
        is_work = verdict.is_an_answer or found.has_the_right_operations
        if source and is_work and not found.repair:
            # Nothing shows a fault of its own, so it stands or falls with what it is made from.
            score, reason = self._marked[source].score, f"as for {source}, which it is made from."
            if score >= result.score or found.wording.is_one_step:
                return replace(result, score=score, credit=reason, is_estimate=False)
        error = failed_statement(question, name, loaded)
        mended = found.repair and verdict.is_an_answer and not found.repair.edit.is_insertion
        named = cause or (found.repair.edit.cause if found.repair and mended else None)
        result.causes = [c for c in (named, error and error.cause) if isinstance(c, Cause)]
        raised = [f.line for f in [error, *attempt.failures] if f and f.line][:1]
        result.lines = found.lines() if found.repair or not raised else raised
        if not verdict.is_an_answer:  # A hint would suggest a near miss.
            result.lines = [replace(line, hint="") for line in result.lines]
        return result

    def _mark_calls(self, name: str, also_wrong: frozenset[str]) -> QuestionResult:
        """Return the result of an answer that is a function or a class, from its calls."""
        loaded = self.loaded
        trials = [
            replace(trial, calls=calls_of(name, trial.calls))
            for trial in self.attempt.trials
            if name in trial.names
        ]
        own = FunctionAttempt(
            trials, displays=self._displays(name), also_wrong=also_wrong, function=name
        )
        is_shown = self.search and loaded.reloads_quickly and not loaded.is_corrected
        small = try_small_cases(self.checker, loaded, own, is_hidden=True) if is_shown else []
        found = diagnose(self.checker, own, loaded if self.search else None, self.trusted, small)
        is_all_rechecked = len(own.failed) == len(self.attempt.failed) and own.ordinary == trials
        if found.examination and found.examination.repair and is_all_rechecked and not also_wrong:
            self.mended_in = found.examination.repair.edit.unit.name
        return self.mark_function(own, found, self.question.points)

    def _displays(self, name: str) -> bool:
        """Return True if the reference's function or class prints or plots."""
        units = units_of(self.solutions.loaded.program, name, displays=True)
        shown = (each for unit in units for each in unit.statements if is_display(each))
        return any(find_all(ast.Call, each) for each in shown)

    def _result(self, verdict: Verdict | None) -> QuestionResult:
        credit = self.solutions.assignment.course.settings.credit
        return scoring.result_of(self.attempt, verdict, self.question.points, credit)
