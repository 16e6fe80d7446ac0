"""Grades a question whose answers are read at a point in the notebook, with a share each."""

from __future__ import annotations

import functools
from collections.abc import Collection
from typing import NamedTuple

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import is_uniform
from tightbound.core.diagnosis.stated import stated_diagnosis
from tightbound.core.running.loaded import Loaded
from tightbound.grading.questions import Question
from tightbound.grading.scoring import result_of
from tightbound.grading.solutions import Solutions
from tightbound.grading.variables.corrections import Carried, Corrections
from tightbound.grading.variables.examination import RightWork
from tightbound.grading.variables.marking import MarkFunction, Marking
from tightbound.grading.variables.rerun import Rerun
from tightbound.grading.variables.values import is_equal, is_guessable, is_plain_data
from tightbound.result import QuestionResult


class _Try(NamedTuple):
    """One run of a question's checks, with the code that it ran on."""

    attempt: Attempt
    loaded: Loaded
    replaced: list[str]  # The wrong earlier answers that were put right for it.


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
        best = _Try(self._first_attempt(question, loaded), loaded, [])
        if not best.attempt.failed or loaded.places.is_untouched(question.name):
            return self._by_its_checks(question, best)
        read = {name for trial in best.attempt.failed for name in trial.names}
        best = self._second_try(question, best, corrections, failed, read)
        if not best.attempt.failed:
            return self._by_its_checks(question, best)
        behind = corrections.behind(question.name, failed, read)
        still_wrong = [name for name in behind if name not in best.replaced]
        trusted = sorted(self._others_work(question, loaded).difference(still_wrong))
        means = self._solutions, self._checker, self._mark_function, self._right_work
        marking = Marking(*means, question, best.attempt, best.loaded, trusted, search)
        with self._checker.in_the_course():
            result = marking.result()
        if marking.mended_in in still_wrong:  # Its own code needs no change.
            replaced = [*best.replaced, marking.mended_in]
            return self._by_its_checks(question, _Try(_as_passed(question), loaded, replaced))
        if still_wrong and result.is_estimate:
            result.credit += f" The fault may lie in {', '.join(still_wrong)}, which it builds on."
        result.replaced = best.replaced
        return result

    def _by_its_checks(self, question: Question, best: _Try) -> QuestionResult:
        credit = self._solutions.assignment.course.settings.credit
        result = result_of(best.attempt, None, question.points, credit)
        result.causes, result.replaced = stated_diagnosis(best.attempt).causes, best.replaced
        return result

    def _others_work(self, question: Question, loaded: Loaded) -> set[str]:
        """Return the names that earlier questions ask for, and those that only given code sets."""
        answers, places = self._solutions.placed.answers, loaded.places
        earlier = list(answers)[: list(answers).index(question.name)]
        given = set().union(*(use.writes for use in places.main))
        given = given.difference(*(use.writes for use in places.main if places.is_own(use)))
        return given.union(*map(answers.__getitem__, earlier)).difference(answers[question.name])

    def _second_try(
        self,
        question: Question,
        first: _Try,
        corrections: Corrections,
        failed: Collection[str],
        read: Collection[str],
    ) -> _Try:
        """Return the better of the first run, and one that allows for earlier mistakes."""
        best, loaded = first, first.loaded
        if corrected := corrections.for_question(question.name, failed, read):
            again = self._first_attempt(question, corrected.loaded)
            gain = len(first.attempt.failed) - len(again.failed)
            if gain > 0 or (gain == 0 and not corrected.loaded.has_a_broken_stand_in):
                best = _Try(again, *corrected)
        # Work that repeats a mistake, and does not read the wrong variable, is past correcting.
        if best.attempt.failed and self._has_half_the_operations(question.name, loaded):
            carried = corrections.carried_values(question.name, failed)
            if carried and self._gives(carried, question.name, loaded):
                return _Try(_as_passed(question), loaded, carried.names)
        return best

    def _has_half_the_operations(self, question: str, loaded: Loaded) -> bool:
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

    def _examine_the_reference(self, question: str, name: str) -> RightWork:
        value = self._solutions.value_at(question, name)
        return RightWork(self._solutions.loaded, question, name, value)


def _as_passed(question: Question) -> Attempt:
    return Attempt([Trial(check) for check in question.checks])
