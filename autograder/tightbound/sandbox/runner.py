"""Sessions that run in sandboxed workers."""

from __future__ import annotations

import contextlib
import select
import signal
import socket
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from tightbound.core.messages import wire
from tightbound.core.messages.handles import Callback, Script
from tightbound.core.running.in_process import within
from tightbound.core.running.interpreter import OutOfTime
from tightbound.core.running.session import (
    Outcome,
    ReferenceCall,
    Rules,
    Session,
    Stopped,
    garbled,
    out_of_time,
)
from tightbound.core.submission.program import Program
from tightbound.errors import KitFault
from tightbound.sandbox import frames
from tightbound.sandbox.launcher import WarmParent
from tightbound.sandbox.meter import TICK_SECONDS, Meter

_MAX_NESTING = 40  # Calls to and fro, as where a test spies on a recursive function.
_REMEMBERED_BYTES = 16 * 2**20


class StandInSource(Protocol):
    """The part of the solutions that answers a student's calls of earlier functions."""

    functions: list[str]

    @property
    def program(self) -> Program: ...

    def with_defaults(self, function: str, args: Sequence[Any]) -> tuple[Any, ...]: ...


class Remembered(NamedTuple):
    """The reference's reply to one call of an earlier function, and the time that it took."""

    function: str
    reply: bytes
    seconds: float


class SandboxRunner:
    """Runs student code in sandboxed worker processes, all forked from one parent."""

    def __init__(self, launcher: WarmParent, rules: Rules, reference: StandInSource) -> None:
        self.scratch = launcher.ready["scratch"]
        self.launcher = launcher
        self.rules = rules
        self.reference = reference
        self._preloaded: set[str] = set()
        # Students who are right so far ask the reference the same things.
        self.answers: dict[bytes, Remembered] = {}
        self._remembered_bytes = 0

    def remember(self, request: bytes, answer: Remembered) -> None:
        """Keep the reference's answer for the next student who makes the same call."""
        self._remembered_bytes += len(request) + len(answer.reply)
        if self._remembered_bytes > _REMEMBERED_BYTES:
            self.answers, self._remembered_bytes = {}, 0
        else:
            self.answers[request] = answer

    def preload(self, modules: Sequence[str]) -> None:
        """Have the parent import these modules, so that no worker spends its time on them."""
        if not self._preloaded.issuperset(modules):
            self.launcher.order("preload", modules)
            self._preloaded.update(modules)

    def start(self) -> WorkerSession:
        return WorkerSession(self)

    def start_reference(self) -> WorkerSession:
        """Start a sandboxed copy of the reference, to be called with a student's arguments."""
        self.preload([p for p in self.rules.packages or [] if p in self.reference.program.packages])
        session = self.start()
        with contextlib.suppress(Stopped):
            session.load(self.reference.program, [], [], Rules(may_write=False))
        return session


class WorkerSession(Session):
    """The grader's connection to one sandboxed worker, which it kills if it exceeds a limit."""

    def __init__(self, runner: SandboxRunner) -> None:
        super().__init__()
        self._runner = runner
        self._reference: WorkerSession | None = None
        self._received = bytearray()
        self._pipe, theirs = socket.socketpair()
        with theirs:
            self._pid: int | None = runner.launcher.order("spawn", pipe=theirs)
        self._pipe.setblocking(False)
        self._poll = select.poll()
        self._meter = Meter(self._pid or 0, runner.scratch)
        self._spent = self._course_seconds = 0.0
        self._ready = False
        self._depth = 0
        self.allow(runner.rules.seconds)

    def allow(self, seconds: float) -> None:
        self._course_limit = self._course_seconds + seconds
        if self._pid:
            self._meter.allow(seconds)

    def spent(self) -> float:
        return (self._meter.spent() if self._pid else self._spent) + self._course_seconds

    def footprint(self) -> object:
        return self._meter.footprint() if self._pid else None

    def close(self) -> None:
        self._end()

    def _end(self) -> int:
        if self._pid:
            self._spent = self._meter.spent()
        pid, self._pid = self._pid, None
        if self._reference:
            self._reference.close()
        status = self._runner.launcher.order("end", pid) if pid else 0
        self._pipe.close()
        return int(status)

    def _exchange(self, request: bytes) -> bytearray:
        return self._converse(frames.REQUEST if self._depth else frames.REPLY, request)

    def _ask_back(self, message: bytes) -> bytearray:
        return self._converse(frames.CALLBACK, message)

    def _converse(self, kind: bytes, message: bytes) -> bytearray:
        """Send the worker a message, answer its callbacks meanwhile, and return its reply."""
        if not self._pid or self._depth > _MAX_NESTING:
            raise garbled()
        self._depth += 1
        try:
            self._send(kind, message)
            if not self._ready:
                self._await_ready()
            while True:
                kind, received = self._receive()
                if kind == frames.REPLY:
                    return received
                if kind == frames.STATEMENT:
                    self.starting(int.from_bytes(received[:4], "little", signed=True))
                else:
                    answer = self._serve(received)
                    self._send(frames.REPLY, answer)
        except (OSError, EOFError):
            if not self._ready:
                raise KitFault("A worker died before it had loaded any student code.") from None
            raise _death(self._end()) from None
        except Stopped:
            self._end()
            raise
        finally:
            self._depth -= 1

    def _await_ready(self) -> None:
        _, fault = self._receive()
        if fault:
            raise KitFault(f"The sandbox failed: {fault.decode()}")
        self._ready = True

    def _serve(self, message: bytes | bytearray) -> bytes:
        known = self._runner.answers.get(bytes(message))
        if not known or known.function not in self.replaced:
            return super()._serve(message)
        self._course_seconds_left()
        self._book_course_time(known.seconds)  # So that no limit depends on who was graded first.
        return known.reply

    def _ask_reference(self, call: ReferenceCall) -> Outcome:
        outcome, seconds = self._run_reference(call, self._course_seconds_left())
        is_repeatable = outcome.status == "value" and not outcome.drawn
        if is_repeatable and not wire.holds(call.args, (Callback, Script)):
            answer = Remembered(call.name, outcome.for_a_stand_in(), seconds)
            self._runner.remember(call.message, answer)
        self._book_course_time(seconds)
        return outcome

    def _run_reference(self, call: ReferenceCall, seconds: float) -> tuple[Outcome, float]:
        if not self._reference or self._reference.stopped:
            self._reference = self._runner.start_reference()
        before = self._reference.spent()
        self._reference.allow(seconds)
        try:
            if call.random_state:
                self._reference.seed(call.random_state)
            args = self._runner.reference.with_defaults(call.name, call.args)
            outcome = self._reference.stand_in(call.name, args)
        except (Stopped, wire.WireError):
            outcome = Outcome("missing")
        return outcome, self._reference.spent() - before

    @contextlib.contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        started = time.process_time()
        try:
            with within(self._course_seconds_left()):
                yield
        except OutOfTime:
            raise out_of_time(self._meter.seconds) from None
        finally:
            self._book_course_time(time.process_time() - started)

    def _course_seconds_left(self) -> float:
        """Return the time left for course code that the student's code calls, or raise Stopped."""
        if self._course_seconds > self._course_limit:
            raise out_of_time(self._meter.seconds)
        return self._course_limit - self._course_seconds

    def _book_course_time(self, seconds: float) -> None:
        self._course_seconds += seconds
        self._meter.refund(seconds)  # Packing the call cost the student's worker about as much.

    def _send(self, kind: bytes, message: bytes) -> None:
        rest = memoryview(frames.frame(kind, message))
        while rest:
            try:
                rest = rest[self._pipe.send(rest) :]
            except BlockingIOError:
                self._wait(select.POLLOUT)

    def _receive(self) -> tuple[bytes, bytearray]:
        self._fill(frames.HEADER)
        if frames.length(self._received) > wire.MAX_BYTES:
            raise garbled()
        end = frames.HEADER + frames.length(self._received)
        self._fill(end)
        kind, message = bytes(self._received[:1]), self._received[frames.HEADER : end]
        del self._received[:end]
        self._meter.check(0)
        return kind, message

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            self._wait(select.POLLIN)
            if not (data := self._pipe.recv(2**16)):
                raise EOFError
            self._received += data

    def _wait(self, event: int) -> None:
        self._poll.register(self._pipe, event)
        while True:
            started = time.monotonic()
            if self._poll.poll(TICK_SECONDS * 1000):
                self._meter.check(0)
                return
            self._meter.check(time.monotonic() - started)


def _death(status: int) -> Stopped:
    if status >= 0:
        return Stopped("exits", "ended the interpreter", "Return the answer. Do not exit.")
    if status == -signal.SIGKILL:
        return garbled()
    hint = "Look for endless recursion, a huge array or a call through ctypes."
    return Stopped("crashed", f"crashed the interpreter ({signal.strsignal(-status)})", hint)
