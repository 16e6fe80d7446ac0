"""Runs a student's own code in a second Python, so that a crash costs one question and not the run.

It needs no fork and is no sandbox. The child holds a LocalSession, which keeps the time limits.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from tightbound.core.findings import Line
from tightbound.core.messages import wire
from tightbound.core.running.in_process import LocalRunner, LocalSession
from tightbound.core.running.session import (
    Outcome,
    ReferenceCall,
    Rules,
    Session,
    Stopped,
    out_of_time,
)
from tightbound.core.submission.program import Program
from tightbound.student import child_watch

_START = f"import sys; sys.path[0] = sys.argv[1]; from {__name__} import serve; serve(sys.argv[2])"
# The child is killed after this many times its limit of processor time, by the clock. That is for
# code that it cannot interrupt, such as one endless call into C.
_WALL_CLOCK_FACTOR = 12
_EXIT_STATUSES = range(256)  # A crash is negative on Linux and macOS, and very large on Windows.


def _send(pipe: IO[bytes], *message: Any) -> None:
    data = wire.encode(message)
    pipe.write(len(data).to_bytes(4, "little") + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    size = int.from_bytes(pipe.read(4), "little")
    if not size or len(data := pipe.read(size)) < size:
        raise EOFError
    return wire.decode(data)


class _Child:
    def __init__(self) -> None:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = [sys.executable, "-c", _START, str(Path(__file__).parents[2]), folder.name]
        # A kernel names a backend of its own, which draws only in a kernel.
        environment = os.environ | {"MPLBACKEND": "Agg"}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.folder = Path(folder.name)
        self.end = weakref.finalize(self, _end, self.process, folder)

    def ask(self, *message: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        _send(self.process.stdin, *message)
        return _receive(self.process.stdout)


def _end(process: subprocess.Popen[bytes], folder: tempfile.TemporaryDirectory[str]) -> None:
    with contextlib.suppress(OSError), process, folder:
        process.kill()
        process.wait()


class ChildRunner:
    """Runs student code in a Python subprocess, which is reused until it dies."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._child: _Child | None = None
        self._modules: Sequence[str] = ()

    def preload(self, modules: Sequence[str]) -> None:
        self._modules = modules

    def start(self) -> ChildSession:
        if not self._child or self._child.process.poll() is not None:
            self._child = _Child()
        try:
            self._child.ask("start", self._modules, None)
        except BaseException:
            self._child.end()
            raise
        return ChildSession(self._child)


class ChildSession(Session):
    """A session with student code in the subprocess, which is killed if it hangs."""

    def __init__(self, child: _Child) -> None:
        super().__init__()
        self._child = child
        self._spent = 0.0
        self._seconds = float("inf")
        self._allowed: float | None = None  # Goes with the next message.
        self._program: Program | None = None

    def load(self, program: Program, *rest: Any, **options: Any) -> Outcome:
        self._program = program
        return super().load(program, *rest, **options)

    def allow(self, seconds: float) -> None:
        self._seconds = self._allowed = seconds

    def spent(self) -> float:
        return self._spent

    def close(self) -> None:
        """Do nothing, since the subprocess closes its side when the next session starts."""

    def _exchange(self, request: bytes) -> bytes:
        return self._converse("ask", request)

    def _ask_back(self, message: bytes) -> bytes:
        return self._converse("ask back", message)

    def _ask_reference(self, call: ReferenceCall) -> Outcome:
        return Outcome("missing")  # A release holds no reference.

    def _off_the_clock(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()  # The child uses no processor time while it waits.

    def _converse(self, order: str, message: bytes) -> bytes:
        """Send the subprocess a request, serve its callbacks, and return its reply."""
        try:
            kind, content = self._step(order, message)
            while kind in ("statement", "callback"):
                if kind == "statement":
                    self.starting(content)
                kind, content = self._step(
                    "go on", self._serve(content) if kind == "callback" else b""
                )
            if kind == "late":
                raise out_of_time(self._seconds)
        except BaseException as error:
            line = self._running_line()
            self._child.end()  # It was stopped in the middle of an answer.
            if line and isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(f"Your code was at {line}") from None
            if line and isinstance(error, Stopped) and not error.is_a_crash:
                error.line, error.where = line, str(line)
            raise
        return bytes(content)

    def _running_line(self) -> Line | None:
        place = child_watch.last_running_line(self._child.folder)
        return self._program.line(*place) if self._program and place else None

    def _step(self, order: str, request: bytes) -> tuple[str, Any]:
        """Exchange one message with the subprocess. Raise Stopped if it hangs or dies."""
        process, gave_up = self._child.process, threading.Event()

        def give_up() -> None:
            gave_up.set()
            process.kill()

        patience = min(_WALL_CLOCK_FACTOR * self._seconds, threading.TIMEOUT_MAX)
        timer = threading.Timer(patience, give_up)
        timer.start()
        allowed, self._allowed = self._allowed, None
        try:
            kind, content, self._spent = self._child.ask(order, request, allowed)
        except (EOFError, OSError):
            status = process.wait()
            raise (
                out_of_time(self._seconds) if gave_up.is_set() else _exit_or_crash(status)
            ) from None
        finally:
            timer.cancel()
        return kind, content


def _exit_or_crash(status: int) -> Stopped:
    if status in _EXIT_STATUSES:
        return Stopped("exits", "ended the interpreter", "Return the answer. Do not exit.")
    hint = "Look for endless recursion, a huge array or a call through ctypes."
    return Stopped("crashed", "crashed the interpreter", hint)


class _ServedSession(LocalSession):
    """The subprocess's side of a session, which runs the student's code."""

    def __init__(self, orders: IO[bytes], answers: IO[bytes]) -> None:
        super().__init__()
        self._orders, self._answers = orders, answers
        self.starting = self._report
        self.work_in_an_empty_folder()

    def obey(self, kind: str, content: Any) -> Any:
        """Send the parent a message, then answer its requests until it says "go on" or "start"."""
        while True:
            _send(self._answers, kind, content, self.spent())
            order, message, seconds = _receive(self._orders)
            if seconds is not None:
                self.allow(seconds)
            if order in ("go on", "start"):
                return message
            answer = self._exchange if order == "ask" else self._ask_back
            try:
                kind, content = "reply", answer(message)
            except Stopped:
                kind, content = "late", b""

    def _report(self, index: int) -> None:
        self.obey("statement", index)

    def _serve(self, message: bytes | bytearray) -> bytes:
        return bytes(self.obey("callback", bytes(message)))


def serve(folder: str) -> None:
    """Run the subprocess's main loop, which executes student code until the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in (0, 1, 2):  # What C code prints must not get among the answers.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    tempfile.tempdir = folder  # The parent removes it, also after a crash.
    child_watch.restrict_files_to(Path(folder))
    child_watch.track_running_line(Path(folder))
    _, modules, _ = _receive(orders)
    while True:
        LocalRunner().preload(modules)
        with contextlib.closing(_ServedSession(orders, answers)) as session:
            modules = session.obey("ready", b"")
