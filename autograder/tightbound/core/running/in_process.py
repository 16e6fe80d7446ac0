"""Runs a submission in this process, with no sandbox and no fork. For one's own code."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tightbound.core.running.interpreter import Interpreter, OutOfTime
from tightbound.core.running.session import Outcome, ReferenceCall, Rules, Session, out_of_time

AskReference = Callable[[str, tuple[Any, ...]], Outcome]
_WAIT_FACTOR = 10  # Code that sleeps uses no CPU time, so it may wait this many times its limit.


class _Watchdog:
    """Interrupts a thread that is late. Unlike a signal, this works on Windows too."""

    def __init__(self) -> None:
        self.process = 0
        self.armed: tuple[int, Callable[[], bool]] | None = None

    @contextlib.contextmanager
    def until(self, is_late: Callable[[], bool]) -> Iterator[None]:
        if self.process != os.getpid():
            self.process = os.getpid()
            threading.Thread(target=self._watch, daemon=True).start()
        outer, self.armed = self.armed, (threading.get_ident(), is_late)
        try:
            yield
        finally:
            self.armed = outer

    def _watch(self) -> None:
        while True:
            time.sleep(0.1)
            # Someone who is stepping through the code in a debugger may take their time.
            if (armed := self.armed) and armed[1]() and not _debugging(armed[0]):
                thread = ctypes.c_ulong(armed[0])
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))


def _debugging(thread: int) -> bool:
    frame = sys._current_frames().get(thread)
    while frame and not frame.f_globals.get("__name__", "").startswith(("bdb", "_pydev")):
        frame = frame.f_back
    return frame is not None


_WATCHDOG = _Watchdog()


def within(seconds: float) -> contextlib.AbstractContextManager[None]:
    """Return a context that raises OutOfTime once it has used so many seconds of CPU time."""
    deadline = time.process_time() + seconds
    return _WATCHDOG.until(lambda: time.process_time() > deadline)


class LocalSession(Session):
    """A Session whose code runs in this process, with nothing to confine it."""

    def __init__(self, ask_reference: AskReference | None = None, capture: bool = True) -> None:
        super().__init__()
        self._reference = ask_reference
        self.interpreter = Interpreter(self._serve, lambda index: self.starting(index), capture)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._used, self._running_since = 0.0, 0.0
        self.allow(float("inf"))

    def allow(self, seconds: float) -> None:
        # CPU time, so that a busy machine fails no right answer. Behind it, a limit on waiting.
        self._seconds, self._limit = seconds, self.spent() + seconds
        self._waits_until = time.monotonic() + _WAIT_FACTOR * seconds

    def spent(self) -> float:
        since = self._running_since
        return self._used + (time.process_time() - since if since else 0)

    def work_in_an_empty_folder(self) -> None:
        """Give the code a scratch folder, so that a file that grading lacks is missing here."""
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def close(self) -> None:
        self.interpreter.unpatch()  # Edited code runs with some of this process's settings changed.
        if self._folder:
            self._folder.cleanup()

    def _ask_back(self, message: bytes) -> bytes:
        return self.interpreter.serve(message)

    def _ask_reference(self, call: ReferenceCall) -> Outcome:
        return self._reference(call.name, call.args) if self._reference else Outcome("missing")

    def _off_the_clock(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def _is_late(self) -> bool:
        return self.spent() > self._limit or time.monotonic() > self._waits_until

    def _exchange(self, request: bytes) -> bytes:
        if self._running_since:  # A function that was passed in calls the code in its turn.
            return self.interpreter.answer(request)
        home, self._running_since = os.getcwd(), time.process_time()
        self._waits_until = time.monotonic() + _WAIT_FACTOR * self._seconds
        try:
            os.chdir(self._folder.name if self._folder else home)
            with _WATCHDOG.until(self._is_late):
                return self.interpreter.answer(request)
        except OutOfTime:
            raise out_of_time(self._seconds) from None
        finally:
            self._used, self._running_since = self.spent(), 0.0
            os.chdir(home)


def session_of(namespace: dict[str, Any], seconds: float) -> LocalSession:
    """Return a session over functions that are already defined in this process."""
    session = LocalSession()
    session.interpreter.adopt(namespace)
    session.allow(seconds)
    return session


@dataclass
class LocalRunner:
    """Runs student code in this process, with no sandbox. `capture` holds back its prints."""

    rules: Rules = Rules()
    ask_reference: AskReference | None = None
    capture: bool = True

    def preload(self, modules: Sequence[str]) -> None:
        os.environ.setdefault("MPLBACKEND", "Agg")  # Or plt.show() would wait for a click.
        for module in modules:
            with contextlib.suppress(ImportError):
                importlib.import_module(module)

    def start(self) -> LocalSession:
        session = LocalSession(self.ask_reference, self.capture)
        session.work_in_an_empty_folder()
        return session
