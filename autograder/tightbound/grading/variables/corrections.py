"""Runs a submission again with its wrong earlier answers put right, as a mistake costs once."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from tightbound.core.loading.snapshots import Correction
from tightbound.core.running.loaded import Loaded
from tightbound.core.submission.places import Places
from tightbound.core.submission.syntax import find_all, root_name
from tightbound.grading.solutions import Solutions
from tightbound.grading.variables.values import is_guessable, is_plain_data


class Corrected(NamedTuple):
    """A submission that was rerun with right values put in for its wrong earlier answers."""

    loaded: Loaded
    names: list[str]  # The corrected answers that the question depends on.


class Carried(NamedTuple):
    """The values that right work gives when it starts from a student's wrong earlier answers."""

    values: dict[str, Any]
    names: list[str]  # Those earlier answers.


class Corrections:
    """Reruns a submission with wrong earlier answers put right, and caches the latest rerun."""

    def __init__(self, solutions: Solutions, loaded: Loaded) -> None:
        self._solutions = solutions
        self._loaded = loaded
        self._allowance = replace(loaded.allowance)  # Second tries take no time from first ones.
        self._latest: tuple[list[tuple[int, str]], Loaded] | None = None

    def close(self) -> None:
        if self._latest:
            self._latest[1].close()

    def for_question(
        self, question: str, failed: Collection[str], read: Collection[str] = ()
    ) -> Corrected | None:
        """Return the submission with the `failed` questions corrected, if that could help.

        `read` are the names that the question's checks read, which may rest on earlier answers.
        """
        needed = self.behind(question, failed, read)
        if not needed or not self._may_be_tried_twice(question, failed, read):
            return None
        corrections = list(self._corrections(question, failed))
        names = [name for name in needed if any(name == each.name for each in corrections)]
        return Corrected(self._load(corrections), names) if names else None

    def behind(self, question: str, failed: Collection[str], read: Collection[str]) -> list[str]:
        """Return the answers of `failed` questions that a question's work or checks rest on."""
        places = self._loaded.places
        if not places.positions or not failed:
            return []
        names = [*places.questions.answers.get(question, ()), *read]
        return list(dict.fromkeys(_answers_behind(question, places, failed, names)))

    def carried_values(self, question: str, failed: Collection[str]) -> Carried | None:
        """Return the reference's answers when it starts from the student's wrong earlier ones.

        It runs in a worker of its own, since those values could make it do anything.
        """
        solutions, loaded = self._solutions, self._loaded
        places = solutions.loaded.places
        wrong = [
            Correction(places.settled(other, name), name, own.value)
            for name, other in places.work(question, through_earlier=True).earlier
            if other in failed and other not in self._never_replaced(question)
            if (own := loaded.value_at(other, name)).status == "value"
            if is_plain_data(own.value) and own.value is not ...
        ]
        if not wrong:
            return None
        rules = loaded.runner, (), (), self._allowance, solutions.placed
        with Loaded(solutions.program, *rules, wrong, may_write=False) as reference:
            names = solutions.placed.answers[question]
            values = {name: reference.value_at(question, name).value for name in names}
        return Carried(values, [each.name for each in wrong])

    def _never_replaced(self, question: str) -> list[str]:
        return self._solutions.assignment.settings.questions[question].never_replace

    def _may_be_tried_twice(
        self, question: str, failed: Collection[str], read: Collection[str]
    ) -> bool:
        """Return True unless a rerun would only give a second guess at a guessable answer."""
        names = self._solutions.placed.answers.get(question, ())
        if not any(is_guessable(self._solutions.value_at(question, name)) for name in names):
            return True
        return bool(
            _answers_behind(question, self._solutions.loaded.places, failed, [*names, *read])
        )

    def _corrections(self, question: str, failed: Collection[str]) -> Iterator[Correction]:
        """Yield the right value to put in for each failed answer but the one being graded."""
        places, solutions = self._loaded.places, self._solutions
        answers = places.questions.answers
        own = {name: places.settled(question, name) for name in answers.get(question, ())}
        own = own or {question: 0}
        for other in (each for each in failed if each not in self._never_replaced(question)):
            for name in answers.get(other, ()):
                position = places.settled(other, name)
                if other in places.marked and not solutions.is_callable(name):
                    position = places.positions[other]  # Past any change through another name.
                # A name that this question asks for too is corrected only before its own work.
                if name not in own or position < own[name]:
                    yield from self._correction(other, name, position)
            if other in solutions.functions and question in answers:
                for position, use in enumerate(places.main):
                    if other in use.writes:
                        yield from self._correction(other, other, position + 1)

    def _correction(self, question: str, name: str, position: int) -> Iterator[Correction]:
        """Yield the right value or function to put in for one answer, if it can be sent."""
        solutions = self._solutions
        if is_plain_data(value := solutions.value_at(question, name)):
            yield Correction(position, name, value)
        elif solutions.is_final_definition(question, name) and name not in self._base_classes:
            parameters = None if solutions.is_class(name) else list(solutions.parameters(name))
            yield Correction(position, name, parameters, "callable")
        elif pickled := solutions.pickled_at(question, name):
            yield Correction(position, name, pickled, "pickled")

    @cached_property
    def _base_classes(self) -> set[str]:
        """The names that the student's classes inherit from. None can inherit from a stand-in."""
        nodes = (use.node for use in self._loaded.places.main if use.node)
        return {root_name(base) for each in find_all(ast.ClassDef, *nodes) for base in each.bases}

    def _load(self, corrections: list[Correction]) -> Loaded:
        key = [(each.position, each.name) for each in corrections]
        if not self._latest or self._latest[0] != key:
            self.close()
            self._latest = key, self._loaded.corrected(corrections, self._allowance)
        return self._latest[1]


def _answers_behind(
    question: str, places: Places, failed: Collection[str], names: Collection[str]
) -> list[str]:
    """Return the answers of `failed` questions on which these names depend, at a question."""
    answers = places.questions.answers
    if question not in answers:  # A function: the reference already answers for those it calls.
        reach = places.program.reach(question)
        return [name for other in failed for name in answers.get(other, ()) if name in reach]
    work = places.work(question, names, through_earlier=True)
    read = set().union(*(places.main[position].reads for position in work.positions))
    functions = [name for name in failed if name in read and name not in answers]
    return [*(name for name, other in work.earlier if other in failed), *functions]
