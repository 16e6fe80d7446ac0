"""Runs a submission in this process, with no sandbox and no fork. For one's own code."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tightbound.core.running.interpreter import AskReference, Host, OutOfTime
from tightbound.core.running.session import Session, out_of_time
from tightbound.core.submission.program import Program


class _Watchdog:
    """Interrupts a thread at a deadline. Unlike a signal, this works on Windows too."""

    def __init__(self) -> None:
        self.process = 0
        self.armed: tuple[int, float, float] | None = None

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        if self.process != os.getpid():
            self.process = os.getpid()
            threading.Thread(target=self._watch, daemon=True).start()
        outer = self.armed
        # CPU time, so that a busy machine fails no right answer. Behind it, a limit on waiting.
        deadlines = time.process_time() + seconds, time.monotonic() + 10 * seconds
        self.armed = threading.get_ident(), *deadlines
        try:
            yield
        finally:
            self.armed = outer

    def _watch(self) -> None:
        while True:
            time.sleep(0.1)
            armed = self.armed
            # Someone who is stepping through the code in a debugger may take their time.
            late = armed and (time.process_time() > armed[1] or time.monotonic() > armed[2])
            if armed and late and not _debugging(armed[0]):
                thread = ctypes.c_ulong(armed[0])
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))


def _debugging(thread: int) -> bool:
    frame = sys._current_frames().get(thread)
    while frame and not frame.f_globals.get("__name__", "").startswith(("bdb", "_pydev")):
        frame = frame.f_back
    return frame is not None


within = _Watchdog().within


class LocalSession(Session):
    def __init__(self, host: Host, seconds: float) -> None:
        super().__init__()
        self.host = host
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        self.seconds, self.used = seconds, 0.0

    def spent(self) -> float:
        return self.used

    def close(self) -> None:
        self.host.close()

    def _exchange(self, request: bytes) -> bytes:
        folder, started = os.getcwd(), time.process_time()
        try:
            with within(self.seconds - self.used):
                return self.host.answer(request)
        except OutOfTime:
            raise out_of_time(self.seconds) from None
        finally:
            self.used += time.process_time() - started
            os.chdir(folder)


def session_of(functions: dict[str, Any], seconds: float) -> LocalSession:
    """A session over functions that are already defined in this process."""
    host = Host()
    host.namespace.update(functions)
    return LocalSession(host, seconds)


@dataclass
class LocalRunner:
    refused: Sequence[str] = ()
    seconds: float = 10
    ask_reference: AskReference | None = None
    capture: bool = True

    def prepare(self, program: Program) -> None:
        os.environ.setdefault("MPLBACKEND", "Agg")  # Or plt.show() would wait for a click.

    def start(self, replaced: Sequence[str]) -> LocalSession:
        return LocalSession(Host(self.ask_reference, self.capture), self.seconds)
