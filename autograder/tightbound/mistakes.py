"""How a file in solutions/mistakes declares the mistakes that students make."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tightbound.core.findings import Cause, Severity


@dataclass(frozen=True)
class Mistake:
    question: str
    cause: Cause
    function: Callable[..., Any]
    credit: Severity | float


@dataclass(frozen=True)
class WrongAnswer:
    """A self-check answer that betrays a misconception. List them as WRONG_ANSWERS."""

    variable: str
    value: Any
    id: str
    hint: str


def mistake(
    question: str, id: str, hint: str, credit: Severity | float = "slip"
) -> Callable[[Callable[..., Any]], Mistake]:
    """Marks a wrong implementation of `question`. Several may share an id, its hint and its credit.

    `credit` names one of the course's shares in grading.yml, or is a share of its own, below 1.
    """
    return lambda function: Mistake(question, Cause(id, hint), function, credit)
