"""The source of right answers, and of the answers that known mistakes give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from tightbound.core.findings import Cause
from tightbound.core.running.session import Outcome, Session
from tightbound.core.submission.places import PlacedQuestions
from tightbound.core.submission.provided import Provided


@dataclass(frozen=True)
class KnownMistake:
    """A wrong version of a function that the course has listed, with the cause to report."""

    key: str
    cause: Cause


class RightAnswers(Protocol):
    """The interface that gives a check's `reference` fixture its right answers."""

    functions: list[str]  # The questions that are functions or classes.

    def is_class(self, name: str) -> bool: ...

    def parameters(self, function: str) -> dict[str, Any]:
        """Return each positional parameter's default, or `...` where it has none."""

    def answer(self, function: str, args: Sequence[Any], mistake: str = "") -> Outcome:
        """Return the outcome of the reference, or of the known mistake with that key.

        Its status is "missing" where a release has not saved it.
        """

    def key(self, variable: str) -> Any:
        """Return the right value of a self-check variable."""


class Oracle(RightAnswers, Protocol):
    """Gives right answers: from the solutions in grading, and from saved outputs in a release."""

    tolerance: tuple[float, float | None]  # Relative, and absolute if the course has set that.
    provided: Provided
    placed: PlacedQuestions

    def move_to(self, question: str) -> Session | None:
        """Set the reference's variables as at this question, and return its session, if any."""

    def mistakes_of(self, function: str) -> Sequence[KnownMistake]:
        """Return the known mistakes that the course lists for a function."""

    def steps(self, function: str, args: Sequence[Any]) -> np.ndarray:
        """Return the sorted magnitudes of the intermediate values of right solutions on a call."""

    def small_cases(self, function: str) -> Sequence[tuple[Any, ...]]:
        """Return argument tuples that students may see and work by hand, the smallest first."""

    def spare_cases(self, function: str) -> Sequence[tuple[Any, ...]]:
        """Return many more such tuples, of which a student may see one. A release holds none."""

    def wrong_answers(self, variable: str) -> Sequence[tuple[Any, Cause]]:
        """Return the known wrong values of a self-check variable, each with its cause."""
