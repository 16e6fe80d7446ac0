"""The life of a worker, from the fork to its death."""

from __future__ import annotations

import importlib
import os
import resource
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from tightbound.core.running.interpreter import Interpreter
from tightbound.sandbox import frames, libc
from tightbound.sandbox.walls import NoWall

MAX_FILE_BYTES = 16 * 2**20
_MAX_OPEN_FILES = 32


@dataclass
class Confinement:
    """The restrictions on files, system calls and resources that a worker puts on itself."""

    wall: NoWall
    syscall_filter: bytes
    canaries: Sequence[str]
    address_space: int
    cpu_seconds: int
    trial_imports: Sequence[str] = ()  # Modules that must import, or right answers would fail.

    def apply(self, pipe: int) -> None:
        """Confine this process, keeping `pipe` open. Raise if a forbidden file is readable."""
        self.wall.enter()
        libc.die_with_parent()  # After the change of user, which would clear it.
        os.closerange(3, pipe)
        os.closerange(pipe + 1, 1024)
        for limit, value in (
            (resource.RLIMIT_AS, self.address_space),
            (resource.RLIMIT_CPU, self.cpu_seconds),
            (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
            (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        ):
            hard = resource.getrlimit(limit)[1]
            value = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(limit, (value, value))
        if self.syscall_filter:
            libc.install_filter(self.syscall_filter)
        if self.trial_imports:
            _import_afresh(self.trial_imports)
        for canary in self.canaries:
            try:
                os.open(canary, os.O_RDONLY)
            except OSError:
                continue
            raise OSError(f"a worker could read {canary}")


def _import_afresh(modules: Sequence[str]) -> None:
    """Raise OSError unless the modules import, which Landlock can prevent on a 9p mount."""
    importlib.invalidate_caches()
    for module in modules:
        sys.modules.pop(module, None)
        try:
            importlib.import_module(module)
        except Exception as error:
            raise OSError(f"a worker cannot import {module} ({error})") from None


class _Pipe:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.reader = open(descriptor, "rb", closefd=False)  # noqa: SIM115
        self.lock = threading.RLock()
        self.answering: dict[bytes, Callable[[bytes], bytes]] = {}  # By the kind of frame.

    def send(self, kind: bytes, message: bytes) -> None:
        rest = memoryview(frames.frame(kind, message))
        while rest:
            rest = rest[os.write(self.descriptor, rest) :]

    def receive(self) -> bytes:
        while header := self.reader.read(frames.HEADER):
            message = self.reader.read(frames.length(header))
            if header[:1] == frames.REPLY:
                return message
            self.send(frames.REPLY, self.answering[header[:1]](message))
        raise EOFError

    def ask(self, message: bytes) -> bytes:
        with self.lock:  # The student may call from several threads.
            self.send(frames.CALLBACK, message)
            return self.receive()

    def report_statement(self, index: int) -> None:
        self.send(frames.STATEMENT, index.to_bytes(4, "little", signed=True))


def live(descriptor: int, confinement: Confinement) -> NoReturn:
    """Run a worker: confine this process, and then answer the grader until it hangs up."""
    try:
        pipe = _Pipe(descriptor)
        try:
            confinement.apply(descriptor)
        except Exception as error:
            pipe.send(frames.READY, str(error).encode())
            raise
        pipe.send(frames.READY, b"")
        interpreter = Interpreter(pipe.ask, pipe.report_statement)
        interpreter.forbid_writing = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        pipe.answering = {frames.CALLBACK: interpreter.serve, frames.REQUEST: interpreter.answer}
        while True:
            pipe.send(frames.REPLY, interpreter.answer(pipe.receive()))
    finally:
        os._exit(1)
