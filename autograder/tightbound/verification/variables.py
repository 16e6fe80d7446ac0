"""Verifies that a wrong value of each variable fails one of its question's checks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tightbound.grading.grader import Grader
from tightbound.grading.variables.values import is_equal, is_plain_data
from tightbound.verification.corruptions import CORRUPTIONS
from tightbound.verification.tally import Tally

_WRONG_THROUGHOUT = CORRUPTIONS["is wrong throughout"]


def prove_variables(grader: Grader, tally: Tally) -> None:
    """Tally whether each variable's checks fail a corrupted value, and each known wrong one."""
    solutions, assignment = grader.solutions, grader.assignment
    for question, name, right in _variables(grader):
        place = solutions.place_of(name)
        if not is_equal(corrupted := _WRONG_THROUGHOUT(right), right):
            problem = ""
            if _passes(grader, question, name, corrupted):
                problem = f"{place}: {question} gets full marks if {name} is wrong throughout."
                problem += f" Add a check of its value in {assignment.hidden}."
            # Where a question lists its answers, some may be open, and any value may be right.
            if assignment.settings.questions[question].answers:
                tally.notes += [problem] if problem else []
            else:
                tally.record("parts", None, problem)
        for value, cause in solutions.wrong_answers(name):
            problem = f"{assignment.mistakes}: the answer {cause.id} loses no marks. Mend it."
            tally.record("mistakes", None, problem if is_equal(value, right) else "")


def _variables(grader: Grader) -> Iterator[tuple[str, str, Any]]:
    """Yield the question, name and right value of each graded variable that is plain data."""
    for question, names in grader.solutions.placed.answers.items():
        for name in names if question in grader.questions else ():
            if is_plain_data(value := grader.solutions.value_at(question, name)):
                yield question, name, value


def _passes(grader: Grader, question: str, name: str, value: Any) -> bool:
    loaded = grader.solutions.loaded_to_be_checked
    loaded.move_to(question)
    session = loaded.start()
    setattr(loaded.module, name, value)  # The next question puts the right one back.
    trials = grader.checker.run_all(grader.hidden[question], session, loaded)
    return not any(trial.failure for trial in trials)
