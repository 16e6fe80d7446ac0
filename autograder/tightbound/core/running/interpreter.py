"""Holds a loaded submission and answers requests about it. In grading it lives in the sandbox."""

from __future__ import annotations

import builtins
import contextlib
import os
import random
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tightbound.core.loading import other_versions
from tightbound.core.loading.importer import Importer
from tightbound.core.loading.top_level import Namespace, TopLevel
from tightbound.core.running import wire
from tightbound.core.running.output import Output
from tightbound.core.running.probes import Patch, Probe
from tightbound.core.running.swapping import AskReference, stand_in, swapped

Reply = tuple[str, Any, Any]  # Status, value, and what became of the arguments.
_TRACE_FUEL = 20_000
_STEPS_OF_A_STAND_IN = 10
_MAX_TRIED_BYTES = 200_000
_DEMANDS: dict[str, Any] = {
    "frozen": {"all": "ignore"},
    "finite": {"all": "raise", "under": "ignore"},
    "nonzero": {"all": "ignore", "under": "raise"},
}
STANDARD_ERRORS: dict[str, type[BaseException]] = {
    each.__name__: each
    for each in [*vars(builtins).values(), np.linalg.LinAlgError, np.exceptions.AxisError]
    if isinstance(each, type) and issubclass(each, BaseException)
}


class OutOfTime(BaseException):
    """Raised inside student code that runs in this process and has used up its time."""


class Interpreter:
    """Each public method answers the Session method of the same name."""

    def __init__(
        self,
        ask_reference: AskReference | None = None,
        starting: Callable[[int], None] = lambda index: None,
        capture: bool = True,
    ) -> None:
        self.namespace: Namespace = {}
        self.importer = Importer()
        self.files: set[str] = set()  # Those of the student's code.
        self._ask_reference = ask_reference
        self._starting = starting
        self._output = Output() if capture else None
        self._folder = ""
        self._homes: dict[str, Namespace] = {}
        self._probe: Probe | None = None
        self._answers: dict[bytes, bytes] = {}
        self._swaps = contextlib.ExitStack()

    @property
    def namespaces(self) -> list[Namespace]:
        return [self.namespace, *map(vars, self.importer.modules.values())]

    def answer(self, request: bytes | bytearray) -> bytes:
        action, *arguments = wire.decode(request)
        with self._output.capturing() if self._output else contextlib.nullcontext():
            with self.importer.installed():
                reply = self._reply(getattr(self, action), *arguments)
            printed = self._output.take() if self._output else ""
            try:
                return wire.encode((*reply, printed))
            except Exception as error:
                return wire.encode(("unsendable", str(error)[:200], None, printed))

    def load(
        self,
        packed: bytes,
        files: list[str],
        data: list[tuple[str, bytes]],
        names: list[str],
        skip: list[int],
        refused: list[str],
        packages: list[str] | None,
    ) -> Reply:
        self.files, self._folder = set(files), os.getcwd()
        for name, content in data:
            with contextlib.suppress(OSError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        other_versions.restore()
        _seed_global_generators()
        show = self._output.print if self._output else print
        top = TopLevel(packed, set(skip), self._starting, refused, packages, show)
        self.namespace, self.importer, self._homes = vars(top.module), top.importer, top.homes
        with self.importer.installed():
            top.load(names)
        errors = [
            (index, error and self._describe(error), index in top.consequences)
            for index, error in list(top.errors.items())[:1000]
        ]
        return "value", (errors, top.overwritten), None

    def begin(self, replaced: list[tuple[str, list[str]]]) -> Reply:
        self._swaps.close()
        self._answers.clear()
        if self._folder:
            os.chdir(self._folder)
            _seed_global_generators()
        if self._output:
            self._output.start_again()
        for name, parameters in replaced if self._ask_reference else []:
            new = stand_in(name, parameters, self.namespace.get(name), self._stand_ins_answer)
            self._swaps.enter_context(swapped(name, new, self.namespaces))
        return "value", None, None

    def read(self, name: str) -> Reply:
        if name not in self.namespace:
            return "missing", None, None
        return "value", self.namespace[name], None

    def call(self, name: str, args: tuple[Any, ...], times: int | None) -> Reply:
        function = self.namespace.get(name)
        if not callable(function):
            return "missing", None, None
        copies = _copy(args)
        generators = [arg for arg in args if isinstance(arg, np.random.Generator)]
        before = list(map(_position, generators))
        if times is None:
            value = self._call_once(function, copies, args)
        else:
            value = []
            for _ in range(times):
                copies = _copy(args)
                result = self._call_once(function, copies, args)
                value.append(result.copy() if isinstance(result, np.ndarray) else result)
        changed = [i for i, arg in enumerate(args) if _differs(arg, copies[i])]
        rng_unused = bool(generators) and before == list(map(_position, generators))
        return "value", value, (changed, rng_unused, generators)

    def call_strictly(self, name: str, args: tuple[Any, ...], demand: str) -> Reply:
        for arg in args:
            if demand == "frozen" and isinstance(arg, np.ndarray):
                arg.flags.writeable = False
        with np.errstate(**_DEMANDS[demand]):
            self.namespace[name](*args)
        return "value", None, None

    def patch(self, patches: list[Patch], fuel: int) -> Reply:
        self._swaps.enter_context(self._probing(patches, fuel))
        return "value", None, None

    def trace(self, name: str, args: tuple[Any, ...], patches: list[Patch], every: bool) -> Reply:
        with self._probing(patches, _TRACE_FUEL) as probe:
            probe.keeps_every_value = every
            self._reply(self.call, name, args, None)
        return "value", (probe.seen(), probe.steps), None

    def try_out(
        self, name: str, args: bytes, base: list[Patch], variants: list[list[Patch]], fuel: int
    ) -> Reply:
        def run(patches: list[Patch]) -> Reply:
            with probe.patched(patches):
                value = self._call_once(self.namespace[name], wire.decode(args), ())
            # Packed now, before the next variant can change an array that the two share.
            packed = wire.encode(value)
            return "value", packed if len(packed) < _MAX_TRIED_BYTES else None, None

        with self._probing(base, fuel) as probe:
            replies = [self._reply(run, patches) for patches in variants]
        return (
            "value",
            ([reply[1] if reply[0] == "value" else None for reply in replies], probe.steps),
            None,
        )

    @contextlib.contextmanager
    def _probing(self, patches: list[Patch], fuel: int) -> Iterator[Probe]:
        probe = self._probe = Probe(self.namespaces, self._homes, fuel)
        try:
            with probe.installed(), probe.patched(patches), _nothing_strict():
                yield probe
        finally:
            self._probe = None

    def _call_once(
        self, function: Callable[..., Any], copies: list[Any], args: Sequence[Any]
    ) -> Any:
        if self._probe:
            self._probe.refuel()
            return function(*copies)
        try:
            return function(*copies)
        except (FloatingPointError, Warning):
            # np.seterr or a warning filter has turned a harmless underflow into an error.
            copies[:] = _copy(args)
            with _nothing_strict():
                return function(*copies)

    def _stand_ins_answer(self, name: str, args: tuple[Any, ...]) -> Any:
        assert self._ask_reference
        if not self._probe:
            return self._ask_reference(name, args)
        # Most edits leave these calls as they were.
        self._probe.steps += _STEPS_OF_A_STAND_IN
        if (key := wire.encode((name, args))) not in self._answers:
            self._answers[key] = wire.encode(self._ask_reference(name, wire.decode(key)[1]))
        return wire.decode(self._answers[key])

    def _reply(self, action: Callable[..., Reply], *arguments: Any) -> Reply:
        try:
            return action(*arguments)
        except (KeyboardInterrupt, OutOfTime):
            raise
        except BaseException as error:
            return "raised", self._describe(error), None

    def _describe(self, error: BaseException) -> tuple[Any, ...]:
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        own = [frame for frame in frames if frame[0] in self.files] or frames[-1:]
        try:
            message = str(error)[:500]
        except Exception:
            message = ""
        name = getattr(error, "name", None) if isinstance(error, (NameError, ImportError)) else ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return kind, message, own[-1][0], own[-1][1] or 0, str(name or ""), standard_base(error)


def standard_base(error: BaseException) -> str:
    return next(c.__name__ for c in type(error).__mro__ if STANDARD_ERRORS.get(c.__name__) is c)


def _seed_global_generators() -> None:
    """Code that draws from these in place of `rng` still gets one score on every regrade."""
    random.seed(0)
    np.random.seed(0)


@contextlib.contextmanager
def _nothing_strict() -> Iterator[None]:
    """Turns the strictness off, and keeps the function from turning it on again."""
    switches = [(np, "seterr"), (warnings, "simplefilter"), (warnings, "filterwarnings")]
    with np.errstate(all="ignore"), warnings.catch_warnings(), contextlib.ExitStack() as restore:
        warnings.simplefilter("ignore")
        for module, name in switches:
            restore.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, lambda *args, **kwargs: {})
        yield


def _copy(args: Sequence[Any]) -> list[Any]:
    return [arg.copy() if isinstance(arg, (np.ndarray, list)) else arg for arg in args]


def _position(arg: np.random.Generator) -> Any:
    return arg.bit_generator.state, getattr(arg.bit_generator.seed_seq, "n_children_spawned", 0)


def _differs(original: Any, passed: Any) -> bool:
    if isinstance(original, np.ndarray):
        return original.shape != passed.shape or original.tobytes() != passed.tobytes()
    return isinstance(original, list) and wire.encode(original) != wire.encode(passed)
