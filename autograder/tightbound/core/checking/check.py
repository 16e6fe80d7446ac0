"""A check, and the record of running it once."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tightbound.core.findings import Cause, Failure, Kind
from tightbound.core.running.session import Outcome


@dataclass(frozen=True)
class Check:
    """A pytest test with its fixtures worked out, ready to run against any submission."""

    question: str
    title: str
    kind: Kind
    function: Callable[..., None] | None = None
    fixtures: dict[str, Any] = field(default_factory=dict)
    case: str = ""  # What is special about an edge case, such as "d = 1".
    cause: Cause | str | None = None  # Named if this fails while every value check passes.
    rewinds: Sequence[Callable[[], object]] = ()  # Each puts a fixture back as it was built.


class BrokenChecks(Exception):
    """The checks themselves are at fault, so no student may lose a mark by it."""

    @classmethod
    def by(cls, error: BaseException, check: Check) -> BrokenChecks:
        file = inspect.getfile(inspect.unwrap(check.function)) if check.function else ""
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        place = f"{file} line {lines[-1]}" if lines else file
        what = f'{check.question}\'s check "{check.title}" is broken'
        return cls(f"{place}: {what}. It raised {type(error).__name__}: {error}")


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple[Any, ...]
    outcome: Outcome


@dataclass
class Trial:
    check: Check
    calls: list[Call] = field(default_factory=list)
    failure: Failure | None = None


@dataclass
class Attempt:
    """One run of a question's checks."""

    trials: list[Trial]
    replaced: Sequence[str] = ()  # The earlier functions that the reference answered.
    printed: str = ""

    @property
    def question(self) -> str:
        return self.trials[0].check.question

    @property
    def failed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.failure]

    @property
    def failures(self) -> list[Failure]:
        return [trial.failure for trial in self.trials if trial.failure]

    @property
    def was_stopped(self) -> bool:
        return any(failure.rung == "stopped" for failure in self.failures)

    @property
    def may_be_unfair(self) -> bool:
        """Whether what an earlier question left behind could be why it failed."""
        return any(f.rung not in ("unwritten", "stopped") for f in self.failures)
