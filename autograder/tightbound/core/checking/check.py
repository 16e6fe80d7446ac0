"""A check, and the records of running it: a Call, a Trial of one check, an Attempt at them all."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tightbound.core.checking.observing import Capture
from tightbound.core.findings import REFUSED_IMPORT, Cause, Failure, Kind
from tightbound.core.running.session import Outcome

_BREAKS_A_RULE = (OSError, ImportError, EOFError, SystemExit)
_STALLS = ("timeout", "endless-recursion", "out-of-memory")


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
    watch: Sequence[str] = ()  # The effects of a call that it sees, such as changed arguments.
    rewinds: Sequence[Callable[[], object]] = ()  # Each puts a fixture back as it was built.
    capture: Capture | None = None  # Its `capsys`.
    is_bound: bool = False  # It asks for a score, which any method may reach.
    sees_aliases: bool = False  # A list that is passed or returned stays one object.
    place: str = ""  # For a generated check, the author's file and line that it comes from.

    @property
    def where(self) -> str:
        """The file and line of the course at which this check is written, for its author."""
        if self.place or not self.function:
            return self.place
        code = inspect.unwrap(self.function).__code__
        return f"{code.co_filename} line {code.co_firstlineno}"

    def line_in(self, error: BaseException) -> int:
        """Return the line of the check's own body that an exception came through, or else 0."""
        code = getattr(inspect.unwrap(self.function), "__code__", None) if self.function else None
        frames = traceback.walk_tb(error.__traceback__)
        return next((line for frame, line in frames if frame.f_code is code), 0)


class BrokenChecks(Exception):
    """Raised where the course's checks are at fault, so that no student loses a mark by it."""

    @classmethod
    def by(cls, error: BaseException, check: Check) -> BrokenChecks:
        """Return the error for a check that itself raised `error`, with the author's line."""
        file = inspect.getfile(inspect.unwrap(check.function)) if check.function else ""
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        place = check.place or (f"{file} line {lines[-1]}" if lines else file)
        what = f'{check.question}\'s check "{check.title}" is broken'
        return cls(f"{place}: {what}. It raised {type(error).__name__}: {error}")


@dataclass(frozen=True)
class Call:
    """One call that a check made of a student's function, with its outcome."""

    function: str
    args: tuple[Any, ...]
    outcome: Outcome
    times: int | None = None  # Where it was repeated, its value is the list of results.


@dataclass
class Trial:
    """The result of running one check: the calls that it made, and its failure if it had one."""

    check: Check
    calls: list[Call] = field(default_factory=list)
    failure: Failure | None = None
    requests: int = 0  # Those that a notebook's check made of the worker.
    stopped_at: int = 0  # The line of a notebook's check at which it failed.
    names: list[str] = field(default_factory=list)  # The notebook's variables that it has read.

    @property
    def is_in_a_notebook(self) -> bool:
        """True if the check has read a notebook's names, as an imported test does."""
        return bool(self.names)


@dataclass
class Attempt:
    """The results of running all of a question's checks once against a submission."""

    trials: list[Trial]
    replaced: tuple[str, ...] = ()  # The earlier functions that the reference answered.
    printed: str = ""
    displays: bool = False  # What the code prints or plots counts, though no call says so.
    also_wrong: frozenset[str] = frozenset()  # The question's other wrong answers, in a notebook.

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
    def ordinary(self) -> list[Trial]:
        """The results of the checks on ordinary inputs: no edge case, invariant or hard case."""
        return [trial for trial in self.trials if trial.check.kind == "value"]

    @property
    def passes_ordinary_checks(self) -> bool:
        return not any(trial.failure for trial in self.ordinary)

    @property
    def stalls(self) -> bool:
        """True if the student's code ran out of time, depth or memory, as endless code does."""
        return any(getattr(failure.cause, "id", "") in _STALLS for failure in self.failures)

    @property
    def ran(self) -> bool:
        """True if the student's function exists and broke no rule, so that it can be examined."""
        outcomes = [call.outcome for trial in self.ordinary for call in trial.calls]
        errors = [each.value.nearest_class for each in outcomes if each.status == "raised"]
        if any(trial.is_in_a_notebook for trial in self.ordinary):  # It may name a missing file.
            errors = [error for error in errors if error is not FileNotFoundError]
        failures = [trial.failure for trial in self.ordinary if trial.failure]
        # A class may have some of its methods written. The line then says which one is not.
        absent = (f for f in failures if f.rung in ("missing", "unwritten"))
        return not failures or (
            (self.stalls or all(failure.rung != "stopped" for failure in failures))
            and all(failure.rung == "unwritten" and failure.line for failure in absent)
            and all(each.status != "unsendable" for each in outcomes)
            and not any(failure.cause == REFUSED_IMPORT for failure in failures)
            and not any(issubclass(error, _BREAKS_A_RULE) for error in errors)
        )

    @property
    def may_be_unfair(self) -> bool:
        """True if state left behind by an earlier question could be why a check failed."""
        return any(f.rung not in ("unwritten", "stopped") for f in self.failures)
