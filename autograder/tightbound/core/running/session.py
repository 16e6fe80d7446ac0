"""The grader's side of a conversation with one loaded copy of a submission."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Protocol

from tightbound.core.findings import Cause, Failure
from tightbound.core.running import wire
from tightbound.core.running.output import CUT_NOTICE, MAX_PRINTED
from tightbound.core.submission.program import Program


class Raised(NamedTuple):
    """An exception as the worker tells it. Student code can have written every field."""

    kind: str
    message: str
    file: str = ""
    line: int = 0
    name: str = ""


@dataclass(frozen=True)
class Outcome:
    status: Literal["value", "missing", "raised", "unsendable"]
    value: Any = None
    changed: Sequence[int] = ()
    rng_unused: bool = False
    size: int = 0  # Of the reply, in bytes.


# The grader keeps every result until a question ends, so it must not keep needlessly large ones.
SMALL_REPLY = 2**20
OVERSIZED = Outcome("unsendable", "far larger than the right answer")


class Stopped(Failure):
    """The worker passed a limit or died, and can answer no more."""

    def __init__(self, cause_id: str, what: str, hint: str) -> None:
        super().__init__("stopped", f"Your code {what}.", cause=Cause(cause_id, hint))
        self.what = what


def out_of_time(seconds: float) -> Stopped:
    hint = "Look for a loop whose condition never turns false, or for a wait that never ends."
    return Stopped("timeout", f"did not finish within {seconds:g} s", hint)


def garbled() -> Stopped:
    hint = "Leave alone the file descriptors that your code did not open."
    return Stopped("crashed", "broke its connection to the grader", hint)


class Session(ABC):
    def __init__(self) -> None:
        self.printed = ""
        self.stopped: Stopped | None = None

    @abstractmethod
    def allow(self, seconds: float) -> None:
        """Sets the time that all requests from now on may take together."""

    @abstractmethod
    def spent(self) -> float:
        """The seconds used since `allow`."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _exchange(self, request: bytes) -> bytes | bytearray: ...

    def ask(self, *request: Any) -> Outcome:
        """Calls the Host method that `request` names."""
        if self.stopped:
            raise self.stopped
        try:
            return self._read(self._exchange(wire.encode(request)))
        except Stopped as stopped:
            self.stopped = stopped
            raise

    def _read(self, reply: bytes | bytearray) -> Outcome:
        outcome, printed = read_reply(reply)
        self.printed = (self.printed + printed)[: MAX_PRINTED + len(CUT_NOTICE)]
        return replace(outcome, size=len(reply))


def read_reply(reply: bytes | bytearray) -> tuple[Outcome, str]:
    try:
        message = wire.decode(reply)
    except wire.WireError:
        raise garbled() from None
    match message:
        case (str("value"), value, None, str(printed)):
            return Outcome("value", value), printed
        case (str("value"), value, (list(changed), bool(rng_unused)), str(printed)):
            positions = [position for position in changed if type(position) is int]
            return Outcome("value", value, positions, rng_unused), printed
        case (
            str("raised"),
            (str(kind), str(text), str(file), int(line), str(name)),
            _,
            str(printed),
        ):
            return Outcome(
                "raised", Raised(kind[:100], text[:500], file, line, name[:100])
            ), printed
        case (str("unsendable"), str(reason), _, str(printed)):
            return Outcome("unsendable", reason[:200]), printed
        case (str("missing"), _, _, str(printed)):
            return Outcome("missing"), printed
    raise garbled()


class Runner(Protocol):
    """Starts sessions: in the sandbox for grading, in this process for one's own code."""

    refused: Sequence[str]
    seconds: float

    def prepare(self, program: Program) -> None:
        """Does, off the student's clock, what makes this program's sessions quick to start."""

    def start(self, replaced: Sequence[str]) -> Session:
        """An empty session, which may have the reference answer these functions and no others."""
