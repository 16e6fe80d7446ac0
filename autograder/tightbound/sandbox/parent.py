"""The warm parent that workers fork from. It starts clean, and never sees a course or a submission.

It ends its workers and removes its folder when the grader hangs up, however the grader ended.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import multiprocessing
import os
import random
import resource
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random.bit_generator

from tightbound.core.loading import top_level
from tightbound.core.loading.importer import refused_among
from tightbound.core.messages import wire
from tightbound.core.running.interpreter import Interpreter
from tightbound.core.submission.program import Program
from tightbound.sandbox import frames, libc, worker
from tightbound.sandbox.libraries import Libraries
from tightbound.sandbox.syscalls import compile_filter
from tightbound.sandbox.walls import WALLS

# From the standard library, its compiled modules, NumPy and SciPy.
_TRIAL_IMPORTS = ["colorsys", "cmath", "numpy.version", "numpy.fft", "scipy"]
_EXERCISE = """
import numpy as np
def exercise(A, k):
    B = np.linalg.solve(np.linalg.cholesky(A), A - A.mean(axis=0)).T @ np.linalg.eigh(A)[1] / k
    B = np.column_stack([np.exp(-(B**2)).sum(axis=1), np.log(np.diag(A)) * 2]) + A.max()
    return np.einsum("ij,ij->j", B, B), [float(np.sum(np.sqrt(np.abs(B[B > 0]))))]
"""


class Parent:
    """Forks and ends workers on the grader's orders."""

    def __init__(self, home: Path, orders: dict[str, Any]) -> None:
        self.home = home
        self.orders = orders
        self.workers: set[int] = set()

    def set_up(self) -> dict[str, Any]:
        """Try each kind of sandbox on a test worker; report the first that works, or why not."""
        libraries = Libraries.of_this_process(self.orders["protected"], self.orders["refused"])
        canary = self.home / "canary"
        canary.touch(mode=0o600)
        reasons = []
        for name in self.orders["walls"]:
            trusting = name == "none"
            try:
                libc.forbid_new_privileges()
                self.confinement = worker.Confinement(
                    wall=WALLS[name](self.home, libraries),
                    syscall_filter=b"" if trusting else compile_filter(),
                    canaries=[] if trusting else [str(canary), *self.orders["canaries"]],
                    trial_imports=_TRIAL_IMPORTS,
                    address_space=0,
                    cpu_seconds=self.orders["cpu_seconds"],
                )
                self.preload([])
                self._try_worker()
            except OSError as error:
                reasons.append(f"{name}: {error.strerror or error}")
                continue
            self.confinement.trial_imports = ()
            inside = "/scratch" if name == "jail" else str(self.confinement.wall.scratch)
            os.environ.update(HOME=inside, TMPDIR=inside, MPLCONFIGDIR=inside)
            tempfile.tempdir = None
            return {"wall": name, "scratch": str(self.confinement.wall.scratch)}
        return {"error": "; ".join(reasons)}

    def preload(self, modules: list[str]) -> None:
        """Import modules for every later worker, and set the memory limit above what they take."""
        os.environ["MPLCONFIGDIR"] = str(self.home / "matplotlib")  # For its list of fonts.
        _import_all(modules)
        os.environ["MPLCONFIGDIR"] = os.environ.get("TMPDIR", "")
        gc.freeze()  # A collection in a worker would touch, and so copy, every page.
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        allowance = self.orders["memory_mb"] * 2**20
        self.confinement.address_space = pages * resource.getpagesize() + allowance

    def spawn(self, pipe: int) -> int:
        """Fork a worker that talks over `pipe`, and return its process id."""
        pid = os.fork()
        if pid == 0:
            worker.live(pipe, self.confinement)
        os.close(pipe)
        self.workers.add(pid)
        return pid

    def end(self, pid: int) -> int:
        """Kill a worker and return its exit status. The last one's scratch folder is emptied."""
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        self.workers.remove(pid)
        if not self.workers:
            scratch = self.confinement.wall.scratch
            _remove([scratch / name for name in os.listdir(scratch)])
        return status

    def _try_worker(self) -> None:
        ours, theirs = socket.socketpair()
        with ours:
            pid = self.spawn(theirs.detach())
            ready = ours.recv(4096)
            self.end(pid)
        if ready != frames.frame(frames.READY, b""):
            raise OSError(ready[frames.HEADER :].decode() or "a trial worker died")

    def serve(self, control: socket.socket) -> None:
        """Set up, and then carry out the grader's orders until it hangs up."""
        control.send(json.dumps(self.set_up()).encode())
        while True:
            message, pipes, _, _ = socket.recv_fds(control, 2**16, 1)
            if not message:
                return
            action, *arguments = json.loads(message)
            control.send(json.dumps(getattr(self, action)(*arguments, *pipes)).encode())


def _import_all(modules: list[str]) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)


def _remove(paths: list[Path]) -> None:
    """Delete paths with rm, which unlike shutil.rmtree copes with any depth and with mode 0."""
    for start in range(0, len(paths), 500):
        some = paths[start : start + 500]
        if subprocess.run(["rm", "-rf", "--", *some]).returncode:
            subprocess.run(["chmod", "-R", "u+rwX", "--", *some])
            subprocess.run(["rm", "-rf", "--", *some], check=True)


def _make_entropy_repeatable() -> None:
    """Make unseeded generators draw from `random`, which each worker seeds, so regrades agree."""
    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, random.getrandbits(64) if a is None else a, version)

    patches: list[tuple[Any, str, Any]] = [
        (numpy.random.bit_generator, "randbits", random.getrandbits),
        (random.Random, "seed", seed_repeatably),
        (
            random,
            "seed",
            lambda a=None, version=2, bound=random.seed: bound(0 if a is None else a, version),
        ),
        (random, "_urandom", random.randbytes),
        (os, "urandom", random.randbytes),
    ]
    for owner, name, value in patches:
        setattr(owner, name, value)


def _allow_thread_pools() -> None:
    threading.stack_size(2 * 2**20)  # The default 8 MB would let a pool use up the memory.
    # multiprocessing's ThreadPool asks for a lock in /dev/shm, though it has no use for one.
    vars(multiprocessing.get_context())["Lock"] = threading.Lock


def _hide_proc() -> None:
    """Make /proc look absent, as a worker cannot read it, and scikit-learn fails on trying to."""
    exists = os.path.exists
    vars(os.path)["exists"] = lambda path: not str(path).startswith("/proc/") and exists(path)


def _warm_up() -> None:
    """Run NumPy and the interpreter once, so that forked workers skip their first-use costs."""
    np.linalg.inv(np.eye(200) @ np.eye(200))
    program = Program.of("exercise.py", _EXERCISE)
    load: Any = "load", top_level.pack(program), [], [], ["exercise"], [], [], None
    for _ in range(10):
        interpreter = Interpreter()
        for request in [load, ("call", "exercise", (np.eye(3) + 1, 2), None)]:
            interpreter.answer(wire.encode((b"", *request)))


def _split(controls: list[socket.socket]) -> socket.socket:
    """Fork until there is a process for each socket, and return this process's own."""
    own = next((control for control in controls[1:] if os.fork() == 0), controls[0])
    for control in controls:
        if control is not own:
            control.close()
    return own


def main() -> None:
    """Run one process that forks workers for each socket that the Launcher passed."""
    controls = [socket.socket(fileno=number) for number in json.loads(sys.argv[1])]
    orders = json.loads(controls[0].recv(2**17))
    os.umask(0o022)
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _allow_thread_pools()
    _hide_proc()
    _warm_up()
    _import_all([name for name in orders["preload"] if not refused_among(name, orders["refused"])])
    control = _split(controls)
    home = Path(tempfile.mkdtemp(prefix="tightbound-", dir=orders["temporary"]))
    parent = Parent(home, orders)
    try:
        _make_entropy_repeatable()
        os.dup2(1, 2)  # A worker's stderr must lead to /dev/null, not to the instructor's terminal.
        with contextlib.suppress(ConnectionError):
            parent.serve(control)
    finally:
        for pid in list(parent.workers):
            parent.end(pid)
        _remove([home])
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()  # The grader waits for the first parent alone.
    os._exit(0)
