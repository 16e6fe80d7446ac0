"""Sessions that run in sandboxed workers."""

from __future__ import annotations

import contextlib
import functools
import select
import signal
import socket
import time
from collections.abc import Sequence
from typing import Any

from tightbound.core.running import wire
from tightbound.core.running.importer import refused_among
from tightbound.core.running.session import Session, Stopped, garbled
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import Source
from tightbound.errors import KitFault
from tightbound.sandbox import frames
from tightbound.sandbox.launcher import Launcher
from tightbound.sandbox.meter import TICK_SECONDS, Meter

_PRELOADABLE = {
    "scipy": "special linalg stats spatial sparse optimize signal integrate ndimage".split(),
    "numpy": ["ma", "matlib", "typing", "testing", "polynomial", "fft"],
}


class SandboxRunner:
    def __init__(self, launcher: Launcher, solutions: Any) -> None:
        self.scratch = launcher.ready["scratch"]
        self.launcher = launcher
        self.refused: Sequence[str] = launcher.settings.refused_imports
        self.seconds = launcher.settings.limits.cpu_seconds
        self.solutions = solutions
        self._preloaded: set[str] = set()

    def prepare(self, program: Program) -> None:
        """Has the parent import the parts of NumPy and SciPy that the program names."""
        imported = {name for statement in program.everything for name in statement.imports}
        used = imported.union(*(statement.attributes for statement in program.everything))
        words = {word for name in used for word in name.split(".")}
        packages = {name.partition(".")[0] for name in imported} & set(_PRELOADABLE)
        wanted = {f"{p}.{part}" for p in packages for part in _PRELOADABLE[p] if part in words}
        wanted = {name for name in wanted | packages if not refused_among(name, self.refused)}
        if not wanted <= self._preloaded:
            self.launcher.order("preload", sorted(wanted))
            self._preloaded |= wanted

    def start(self, replaced: Sequence[str]) -> WorkerSession:
        return WorkerSession(self, replaced)

    @functools.cached_property
    def _reference_program(self) -> Program:
        return Program(Source("reference", {"reference": self.solutions.source}))

    def start_reference(self) -> WorkerSession:
        """The arguments it gets are a student's, so the reference too runs within the limits."""
        program = self._reference_program
        self.prepare(program)
        session = self.start([])
        with contextlib.suppress(Stopped):
            session.ask("load", program.compiled, [], [], list(range(len(program.statements))))
        return session


class WorkerSession(Session):
    def __init__(self, runner: SandboxRunner, replaced: Sequence[str]) -> None:
        super().__init__()
        self._runner = runner
        self._replaced = replaced
        self._reference: WorkerSession | None = None
        self._received = bytearray()
        self._pipe, theirs = socket.socketpair()
        with theirs:
            self._pid: int | None = runner.launcher.order("spawn", pipe=theirs)
        self._pipe.setblocking(False)
        self._poll = select.poll()
        self._meter = Meter(self._pid or 0, runner.scratch)
        self._meter.allow(runner.seconds)
        self._ready = False

    def allow(self, seconds: float) -> None:
        if self._pid:
            self._meter.allow(seconds)

    def spent(self) -> float:
        return self._meter.spent() if self._pid else 0.0

    def close(self) -> None:
        self._end()

    def _end(self) -> int:
        pid, self._pid = self._pid, None
        if self._reference:
            self._reference.close()
        status = self._runner.launcher.order("end", pid) if pid else 0
        self._pipe.close()
        return int(status)

    def _exchange(self, request: bytes) -> bytearray:
        try:
            self._send(request)
            if not self._ready:
                self._await_ready()
            while True:
                kind, message = self._receive()
                if kind == frames.REPLY:
                    return message
                self._send(wire.encode(self._answer_for_earlier_function(message)))
        except (ConnectionError, EOFError):
            if not self._ready:
                raise KitFault("A worker died before it had loaded any student code.") from None
            raise _death(self._end()) from None
        except Stopped:
            self._end()
            raise

    def _await_ready(self) -> None:
        _, fault = self._receive()
        if fault:
            raise KitFault(f"The sandbox failed: {fault.decode()}")
        self._ready = True

    def _answer_for_earlier_function(self, message: bytearray) -> tuple[bool, Any]:
        try:
            name, args = wire.decode(message)
        except (ValueError, TypeError):
            raise garbled() from None
        if type(name) is not str or name not in self._replaced or type(args) is not tuple:
            raise garbled()
        self._reference = self._reference or self._runner.start_reference()
        args = self._runner.solutions.with_defaults(name, args)
        before = self._reference.spent()
        try:
            outcome = self._reference.ask("call", name, args, None)
        except (Stopped, wire.WireError):
            return False, None
        self._meter.charge(self._reference.spent() - before)
        return (True, outcome.value) if outcome.status == "value" else (False, None)

    def _send(self, message: bytes) -> None:
        rest = memoryview(frames.frame(frames.REPLY, message))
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
