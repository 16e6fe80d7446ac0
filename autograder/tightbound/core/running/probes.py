"""Runs edited versions of the student's definitions, counting their steps and noting values."""

from __future__ import annotations

import contextlib
import functools
import itertools
import marshal
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from tightbound.core.messages import dataframes
from tightbound.core.messages.errors import Raised
from tightbound.core.running.swapping import Namespace, is_plain_function, swapped

Patch = tuple[str, str, bytes]  # A file, a name that it defines, and new code that defines it.
# Patches that hold several edits of one expression, and which of those edits to run.
Variants = tuple[Sequence[Patch], Sequence[int]]
Packed = bytes | Raised | None  # An edit's encoded outcome. Equal ones are decoded only once.
# Names that patched code uses.
COUNTED, STEP, SEEN, CHOICE = "__counted__", "__step__", "__seen__", "__choice__"
SAMPLE = 64  # The numbers that are kept of one value.
# One operation, such as a huge power, can take for ever without a step being counted.
_RUNAWAY_SECONDS = 1.0
_KINDS: list[tuple[Any, str]] = [
    (np.ndarray, "array"),
    ((bool, np.bool_), "truth"),
    ((float, int, np.number), "number"),
    ((list, tuple, deque), "list"),
    (str, "text"),
    (dict, "dict"),
    ((set, frozenset), "set"),
]
T = TypeVar("T")


class OutOfSteps(BaseException):
    """Ends an endless loop by a count of steps, which is the same on every machine."""


class Probe:
    """Runs instrumented student code: counts its steps, stops endless loops, records values."""

    def __init__(
        self, namespaces: Sequence[Namespace], homes: Mapping[str, Namespace], fuel: int
    ) -> None:
        self.fuel = fuel
        self.steps = 0
        self.keeps_every_value = False
        self._end = 0
        self._has_run_long = False
        self._clock = itertools.count()
        self._seen: dict[int, list[Any]] = {}
        self._namespaces = list({id(n): n for n in [*namespaces, *homes.values()]}.values())
        self._homes = homes
        self._loaded = functools.cache(marshal.loads)

    def refuel(self) -> None:
        """Reset the limit on execution steps for the next call."""
        self._end, self._has_run_long = self.steps + self.fuel, False

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Define the names that patched code calls, within the block."""
        names = {COUNTED: self._counted, STEP: self.step, SEEN: self._see, CHOICE: 0, "__np__": np}
        for namespace in self._namespaces:
            namespace.update(names)
        try:
            yield
        finally:
            for namespace in self._namespaces:
                for name in names:
                    namespace.pop(name, None)

    @contextlib.contextmanager
    def ending_runaways(self) -> Iterator[None]:
        """Interrupt any call in the block that runs for a second or two, if the system can."""
        if not hasattr(signal, "setitimer") or threading.current_thread().name != "MainThread":
            yield
            return
        usual = signal.signal(signal.SIGVTALRM, self._tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, _RUNAWAY_SECONDS, _RUNAWAY_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, usual)

    @contextlib.contextmanager
    def patched(self, patches: Iterable[Patch], choice: int = 0) -> Iterator[None]:
        """Replace the student's definitions with these edited ones, within the block."""
        with contextlib.ExitStack() as undo:
            for file, name, code in patches:
                home, defined = self._homes.get(file, self._namespaces[0]), dict[str, Any]()
                home[CHOICE] = choice
                exec(self._loaded(code), home, defined)
                if not _is_another_definition(home.get(name), defined[name]):
                    undo.enter_context(swapped(name, defined[name], [home, *self._namespaces]))
            yield

    def seen(self) -> list[tuple[Any, ...]]:
        """Return each traced expression's index, type, shape, sampled values and their times."""
        if self.keeps_every_value:
            for record in self._seen.values():
                record[3:] = [np.concatenate([[], *record[3]])], [0]
        return [(index, *record) for index, record in self._seen.items()]

    def _tick(self, *_: object) -> None:
        if self._has_run_long:
            raise OutOfSteps
        self._has_run_long = True

    def step(self, value: T, steps: int) -> T:
        """Count so many steps and return the value, or raise OutOfSteps."""
        self.steps += steps
        if self.steps > self._end:
            raise OutOfSteps
        return value

    def _counted(self, items: Iterable[T], steps: int) -> Iterator[T]:
        return map(self.step, items, itertools.repeat(steps))

    def _see(self, value: T, index: int) -> T:
        record = self._seen.setdefault(index, ["", (), False, [], []])
        record[:3], array = _described(value)
        if array is not None and not record[2]:
            if self.keeps_every_value:
                # Other code may take a table's entries one by one.
                record[3] += [array.astype(float).ravel(), dataframes.floats_in(value)]
            else:
                record[3][2:] = [array.flat[:SAMPLE].astype(float)]
                record[4][2:] = [next(self._clock)]
        return value


def _is_another_definition(live: Any, new: Any) -> bool:
    """Return True if two functions of one name start on different lines, as in `if`/`else`."""
    return (
        is_plain_function(live)
        and is_plain_function(new)
        and live.__code__.co_firstlineno != new.__code__.co_firstlineno
    )


def kind_of(value: Any) -> tuple[str, tuple[int, ...], bool]:
    """Return a value's kind and, if it is numbers, its shape and whether they are whole."""
    return _described(value)[0]


def _described(value: Any) -> tuple[tuple[str, tuple[int, ...], bool], np.ndarray | None]:
    kind = _kind_of_class(type(value))  # type: ignore[arg-type]
    if kind == "table":
        return (kind, (), False), dataframes.checksums(value)
    array = _numbers_in(value) if kind in ("array", "number", "list") else None
    if array is None:
        return (kind, (), False), None
    return (kind, array.shape, array.dtype.kind != "f"), array


@functools.cache
def _kind_of_class(cls: type) -> str:
    other = "table" if cls.__module__.startswith("pandas") else "other"
    return next((kind for classes, kind in _KINDS if issubclass(cls, classes)), other)


def _numbers_in(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    array = array.real if array.dtype.kind == "c" else array
    return array if array.dtype.kind in "biuf" else None
