"""Runs edited versions of the student's definitions, and notes their steps and values."""

from __future__ import annotations

import contextlib
import functools
import itertools
import marshal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from tightbound.core.running.swapping import Namespace, swapped

# A file, a name that it defines, new code that defines it, and which of that code's edits is on.
Patch = tuple[str, str, bytes, int]
# Names that patched code uses.
COUNTED, STEP, SEEN, CHOICE = "__counted__", "__step__", "__seen__", "__choice__"
SAMPLE = 64
T = TypeVar("T")


class OutOfSteps(BaseException):
    """A count, and not a clock, ends an edit's endless loop."""


class Probe:
    def __init__(
        self, namespaces: Sequence[Namespace], homes: Mapping[str, Namespace], fuel: int
    ) -> None:
        self.fuel = fuel
        self.steps = 0
        self.keeps_every_value = False
        self._end = 0
        self._seen: dict[int, list[Any]] = {}
        self._namespaces = [*namespaces, *homes.values()]
        self._homes = homes
        self._loaded = functools.cache(marshal.loads)  # The edits of one value share their code.

    def refuel(self) -> None:
        self._end = self.steps + self.fuel

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        names = {COUNTED: self._counted, STEP: self._step, SEEN: self._see, CHOICE: 0, "__np__": np}
        for namespace in self._namespaces:
            namespace.update(names)
        try:
            yield
        finally:
            for namespace in self._namespaces:
                for name in names:
                    namespace.pop(name, None)

    @contextlib.contextmanager
    def patched(self, patches: Iterable[Patch]) -> Iterator[None]:
        with contextlib.ExitStack() as undo:
            for file, name, code, choice in patches:
                home, defined = self._homes.get(file, self._namespaces[0]), dict[str, Any]()
                home[CHOICE] = choice
                exec(self._loaded(code), home, defined)
                undo.enter_context(swapped(name, defined[name], [home, *self._namespaces]))
            yield

    def seen(self) -> list[tuple[Any, ...]]:
        """For each place: its index, its value's shape, whether that is whole, and samples."""
        records = self._seen.items()
        if self.keeps_every_value:
            return [(i, *rest, [np.concatenate([[], *all_of])]) for i, (*rest, all_of) in records]
        return [(index, *record) for index, record in records]

    def _step(self, value: T, steps: int) -> T:
        self.steps += steps
        if self.steps > self._end:
            raise OutOfSteps
        return value

    def _counted(self, items: Iterable[T], steps: int) -> Iterator[T]:
        return map(self._step, items, itertools.repeat(steps))

    def _see(self, value: T, index: int) -> T:
        array = _numbers_in(value)
        record = self._seen.setdefault(index, [None, False, []])
        if array is not None:
            record[:2] = array.shape, array.dtype.kind != "f"
            if self.keeps_every_value:
                record[2].append(array.astype(float).ravel())
            else:
                record[2][2:] = [array.flat[:SAMPLE].astype(float)]
        return value


def _numbers_in(value: Any) -> np.ndarray | None:
    if not isinstance(value, (np.ndarray, np.generic, float, int, list)):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    array = array.real if array.dtype.kind == "c" else array
    return array if array.dtype.kind in "biuf" else None
