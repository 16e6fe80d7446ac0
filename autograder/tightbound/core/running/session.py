"""The grader's side of a conversation with one loaded copy of a submission."""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from tightbound.core.findings import Cause, Failure
from tightbound.core.loading import top_level
from tightbound.core.loading.snapshots import Correction, SnapshotPlan
from tightbound.core.messages import callbacks, wire
from tightbound.core.messages.errors import MAX_DATA, Raised
from tightbound.core.messages.handles import Callback, Script
from tightbound.core.messages.objects import script_in
from tightbound.core.messages.printing import MAX_TRANSCRIPT
from tightbound.core.running.output import CUT_NOTICE, MAX_PRINTED
from tightbound.core.running.probes import Packed, Patch, Variants
from tightbound.core.submission.program import Program


class Outcome(NamedTuple):
    """What came of one request to student code: a value, an exception, or neither."""

    status: Literal["value", "missing", "raised", "unsendable"]
    value: Any = None
    changed: Sequence[int] = ()
    rng_unused: bool = False  # True if it drew nothing from the generator that was passed in.
    after: Mapping[int, Any] = {}  # The arguments that the reference changed, by position.
    drawn: tuple[Any, ...] = ()  # The global generators' state, if the reference drew from them.
    size: int = 0  # Of the reply, in bytes.
    printed: str = ""  # By the reference, where student code called it.
    aliases: bytes = b""  # The worker's report for `Aliases.receive`, if it was sent one.

    @property
    def is_an_answer(self) -> bool:
        """True if this holds a value or an exception, to compare another outcome with."""
        return self.status in ("value", "raised")

    def for_a_stand_in(self) -> bytes:
        """Encode the reference's outcome as the reply to student code that called it."""
        return wire.encode((self.status, self.value, self.after, self.printed, self.drawn))


class ReferenceCall(NamedTuple):
    """Student code's call of an earlier function, which the reference is to answer."""

    name: str
    args: tuple[Any, ...]
    random_state: tuple[Any, ...]  # Of the student's global generators, if it is known to draw.
    message: bytes


Seen = tuple[int, str, tuple[int, ...], bool, list[np.ndarray], list[int]]
# The grader keeps every result until a question ends, so it must not keep needlessly large ones.
SMALL_REPLY = 2**20
_NO_SNAPSHOTS = SnapshotPlan()
OVERSIZED = Outcome("unsendable", "far larger than the right answer")


class Stopped(Failure):
    """The failure of a worker that has passed a limit or died, and so can answer no more."""

    def __init__(self, cause_id: str, what: str, hint: str) -> None:
        super().__init__("stopped", f"Your code {what}.", cause=Cause(cause_id, hint))
        self.what = what
        self.is_a_crash = cause_id == "crashed"


def out_of_time(seconds: float) -> Stopped:
    """Return the failure of code that did not finish within its time."""
    hint = "Look for a loop whose condition never turns false, or for a wait that never ends."
    return Stopped("timeout", f"did not finish within {seconds:g} s", hint)


def garbled() -> Stopped:
    """Return the failure of a worker whose message cannot be read."""
    hint = "Leave alone the file descriptors that your code did not open."
    return Stopped("crashed", "broke its connection to the grader", hint)


@dataclass(frozen=True)
class Rules:
    """What a course allows student code. With no `packages`, any installed one will do."""

    seconds: float = float("inf")
    refused: Sequence[str] = ()
    packages: Sequence[str] | None = None
    # False for the reference in a worker: it shares its scratch folder with the student's.
    may_write: bool = True


class Session(ABC):
    """Sends requests to one loaded copy of a submission, and distrusts its replies.

    Any method that runs student code can raise Stopped, and after that all of them do.
    """

    def __init__(self) -> None:
        self.printed = ""
        self.stopped: Stopped | None = None
        self.replaced: Sequence[str] = ()
        self._corrected: Sequence[str] = ()  # Replaced for the whole session.
        self.has_a_broken_stand_in = False  # A class was given an object that cannot cross, say.
        self._callbacks: dict[str, Callback] = {}  # Only those passed in this question.
        self._aliases = b""
        self.starting: Callable[[int], None] = lambda index: None  # Told of each statement's start.

    @abstractmethod
    def allow(self, seconds: float) -> None:
        """Set the time that all requests from now on may take together."""

    @abstractmethod
    def spent(self) -> float:
        """Return the seconds that the session has used since it started."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _exchange(self, request: bytes) -> bytes | bytearray: ...

    @abstractmethod
    def _ask_back(self, message: bytes) -> bytes | bytearray:
        """Call a function that student code passed to the reference, and return the reply."""

    @abstractmethod
    def _ask_reference(self, call: ReferenceCall) -> Outcome:
        """Run the reference's version of a function that student code called, for its outcome."""

    @abstractmethod
    def _off_the_clock(self) -> contextlib.AbstractContextManager[None]:
        """Return a context in which the course's own code runs at no cost to the student's time."""

    def footprint(self) -> object:
        """Return a value that changes if student code leaves a thread or a file behind."""
        return None

    def load(
        self,
        program: Program,
        names: Sequence[str],
        skip: Iterable[int],
        rules: Rules,
        plan: SnapshotPlan = _NO_SNAPSHOTS,
        corrections: Sequence[Correction] = (),
    ) -> Outcome:
        """Run the program's top level, but for the statements in `skip`."""
        self.replaced = self._corrected = [c.name for c in corrections if c.form == "callable"]
        code = top_level.pack(program), list(program.parts), list(program.folder.items())
        allowed = rules.refused, rules.packages, rules.may_write
        return self._ask("load", *code, names, sorted(skip), *allowed, plan, corrections)

    def begin(
        self, replaced: Mapping[str, Iterable[str] | None], position: int | None = None
    ) -> None:
        """Reset the worker for a question, with its variables as at `position` or the file's end.

        The reference answers for the `replaced` functions, which are given with their parameters.
        """
        self.printed, self.replaced, self._callbacks = "", [*replaced, *self._corrected], {}
        parameters = {name: None if p is None else list(p) for name, p in replaced.items()}
        self._ask("begin", parameters, position)

    def send_along(self, aliases: bytes) -> None:
        """Have a report of `Aliases` go with the next call, whose outcome then has the worker's."""
        self._aliases = aliases

    def look_up(self, name: str) -> Outcome:
        """Return a name's value if it is plain data, and else an Opaque with its type's name."""
        return self._ask("look_up", name)

    def play(self, script: Script) -> Outcome:
        """Run a check's operations on the student's objects, and return the last one's result."""
        return self._ask("play", script)

    def call_alone(self, script: Script) -> Outcome:
        """Run a self-contained call, without disturbing the objects that a check has made."""
        return self._ask("call_alone", script)

    def undo(self) -> None:
        """Put back the names that a check has changed with `run_there`."""
        self._ask("undo")

    def seed(self, state: tuple[Any, ...]) -> None:
        """Put the global random generators into a state that `global_random_state` gave."""
        self._ask("seed", state)

    def define_work(self, name: str, inputs: Mapping[str, int]) -> int:
        """Have each call of `name` get copies of these variables, as they were at these positions.

        Return how many entries they hold together.
        """
        entries = self._ask("define_work", name, dict(inputs)).value
        return max(entries, 0) if type(entries) is int else 0

    def read(self, name: str) -> Outcome:
        """Return the value of a top-level name, such as a self-check answer, unless it is huge."""
        outcome = self._ask("read", name)
        return OVERSIZED if outcome.size > SMALL_REPLY else outcome

    def lineage(self, name: str) -> Outcome:
        """Return the ancestry of the student's exception class of that name, or None if not one."""
        return self._ask("lineage", name)

    def call(self, name: str, args: Sequence[Any], times: int | None = None) -> Outcome:
        """Call a student's function once, or `times` times with one advancing random generator."""
        return self._ask("call", name, args, times)

    def stand_in(self, name: str, args: Sequence[Any]) -> Outcome:
        """Call a function of the reference, and return its changed arguments and its prints too."""
        outcome = self._ask("stand_in", name, args)
        match outcome:
            case Outcome("value", (value, str(printed), tuple(drawn))):
                return outcome._replace(value=value, printed=printed, drawn=drawn)
        return outcome

    def call_strictly(self, name: str, args: Sequence[Any], demand: str) -> Outcome:
        """Call a function so that it raises at the line that breaks a `demand`.

        "frozen" forbids writing into an argument, "finite" overflow and NaN, and "nonzero"
        underflow.
        """
        return self._ask("call_strictly", name, args, demand)

    def patch(self, patches: Sequence[Patch], choice: int, fuel: int) -> None:
        """Replace the student's definitions with edited ones, until other edits are run."""
        self._ask("patch", patches, choice, fuel)

    def trace(
        self, name: str, args: Sequence[Any], patches: Sequence[Patch], fuel: int, every: bool
    ) -> tuple[list[Seen], int]:
        """Return the values that instrumented code notes in one call, and the steps it takes."""
        return _read_trace(self._ask("trace", name, args, patches, fuel, every).value, fuel)

    def traced(self, fuel: int) -> tuple[list[Seen], int]:
        """Return the values that instrumented code has noted since `patch`, and its steps."""
        return _read_trace(self._ask("traced").value, fuel)

    def try_out(
        self,
        name: str,
        args: Sequence[Any],
        base: Sequence[Patch],
        variants: Sequence[Variants],
        fuel: int,
    ) -> tuple[list[Packed], int]:
        """Call each edited version of a function once; return the outcomes and the total steps."""
        count = sum(len(choices) for _, choices in variants)
        match self._ask("try_out", name, args, base, variants, fuel).value:
            case (list(values), int(steps)) if len(values) == count:
                packed = [v if v is None or isinstance(v, bytes) else read_error(v) for v in values]
                return packed, max(steps, 0)
        return [None] * count, 0

    def _serve(self, message: bytes | bytearray) -> bytes:
        """Answer student code's call of the reference, or of a function that it was passed."""
        try:
            request = wire.decode(message, callbacks.binder(self._ask_back))
        except wire.WireError:
            raise garbled() from None
        match request:
            case (str(callbacks.FUNCTION), str(key), tuple(args), dict(kwargs)):
                with self._off_the_clock():
                    return callbacks.serve(self._callbacks, key, args, kwargs)
            case (str(callbacks.REFERENCE), str(name), tuple(args), tuple(state)):
                if name in self.replaced:
                    outcome = self._ask_reference(ReferenceCall(name, args, state, bytes(message)))
                    has_broken = outcome.status == "raised" and not outcome.value.is_deliberate
                    self.has_a_broken_stand_in |= has_broken and bool(script_in(args))
                    return outcome.for_a_stand_in()
        raise garbled()

    def _ask(self, *request: Any) -> Outcome:
        if self.stopped:
            raise self.stopped
        aliases, self._aliases = self._aliases, b""
        try:
            reply = self._exchange(wire.encode((aliases, *request), self._callbacks))
            outcome, printed = read_reply(reply)
        except Stopped as stopped:
            self.stopped = stopped
            raise
        self.printed = (self.printed + printed)[: MAX_PRINTED + len(CUT_NOTICE)]
        return outcome._replace(size=len(reply))


def _read_trace(reply: Any, most_steps: int) -> tuple[list[Seen], int]:
    match reply:
        case (list(seen), int(steps)):
            return list(filter(_is_seen, seen)), min(max(steps, 0), most_steps)
    return [], 0


def _is_seen(record: Any) -> bool:
    match record:
        case (int(), str(), tuple(shape), bool(), list(samples), list(times)):
            are_arrays = all(isinstance(s, np.ndarray) and s.dtype == float for s in samples)
            return are_arrays and all(type(number) is int for number in (*shape, *times))
    return False


def unpacked(packed: Packed) -> Outcome:
    """Decode the result of one edited version's call into an Outcome."""
    with contextlib.suppress(wire.WireError):
        if isinstance(packed, bytes):
            return Outcome("value", wire.decode(packed))
    return Outcome("raised", packed) if isinstance(packed, Raised) else Outcome("missing")


def read_reply(reply: bytes | bytearray) -> tuple[Outcome, str]:
    """Return a worker's reply as an Outcome, with what was printed. Raises Stopped if garbled."""
    try:
        message = wire.decode(reply)
    except wire.WireError:
        raise garbled() from None
    match message:
        case (status, value, arguments, str(printed), bytes(aliases)):
            return read_outcome((status, value, arguments))._replace(aliases=aliases), printed
    raise garbled()


def read_outcome(reply: Any) -> Outcome:
    """Return the Outcome in a decoded reply. Raises Stopped if it has another form."""
    match reply:
        case (str("value"), value, None):
            return Outcome("value", value)
        case (str("value"), value, (list(changed), bool(rng_unused), dict(after))):
            positions = [position for position in changed if type(position) is int]
            return Outcome("value", value, positions, rng_unused, after)
        case (str("raised"), error, _):
            return Outcome("raised", read_error(error))
        case (str("unsendable"), str(reason), _):
            return Outcome("unsendable", reason[:200])
        case (str("missing"), _, _):
            return Outcome("missing")
    raise garbled()


def read_error(error: Any) -> Raised:
    """Return the exception in a decoded reply, with each of its texts cut to a safe length."""
    match error:
        case (str(kind), str(text), str(file), int(line), str(name), str(classes), *rest):
            brief = kind[:100], text[:500], file, line, name[:100], classes[:2000]
            if list(map(type, rest)) == [bytes, bool, str]:
                return Raised(*brief, rest[0][:MAX_DATA], rest[1], rest[2][:MAX_TRANSCRIPT])
    raise garbled()


class Runner(Protocol):
    """The interface that starts sessions to run student code, sandboxed or in this process."""

    rules: Rules

    def preload(self, modules: Sequence[str]) -> None:
        """Import libraries ahead of a session, so that they take none of the student's time."""

    def start(self) -> Session: ...
