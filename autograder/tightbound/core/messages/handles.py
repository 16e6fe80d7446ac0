"""What travels in the place of an object or a function, which stays on its own side."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Opaque:
    """A handle to an object that cannot be sent between processes: its type's name and an id."""

    type_name: str
    id: str = ""
    lacks: str = field(default="", compare=False)  # Special methods, as in "len iter".


@dataclass(frozen=True)
class Callback:
    """A function that was passed as an argument, and that runs in the process it came from."""

    key: str  # It ends in a space and the function's name.
    function: Callable[..., Any] | None = field(default=None, compare=False)

    @staticmethod
    def of(key: str, function: Callable[..., Any] | None = None) -> Callback:
        """Return the callback with this key, which is an iterator if the name is `__next__`."""
        return (PassedIterator if key.endswith(" __next__") else Callback)(key, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self.function:
            raise RuntimeError("this function can no longer be called")
        return self.function(*args, **kwargs)

    def __deepcopy__(self, memo: Any) -> Callback:
        return self

    @property
    def __name__(self) -> str:
        return self.key.rpartition(" ")[2]


class PassedIterator(Callback):
    """An iterator that was passed as an argument. Its function gives the item at a position."""

    @functools.cached_property
    def _positions(self) -> Iterator[int]:
        return itertools.count()

    def __iter__(self) -> PassedIterator:
        return self

    def __next__(self) -> Any:
        return self(next(self._positions))


@dataclass(frozen=True)
class Script:
    """A replayable list of a check's operations on objects, such as `model.fit(X)`, encoded.

    Its value is the last one's result. So work with objects is a call like any other, which can be
    saved in a release and tried on edited code.
    """

    operations: tuple[bytes, ...]
    callbacks: tuple[Callback, ...] = ()


class Proxy:
    """The local representative of an object in another process. It is sent as a handle."""

    _opaque: Opaque


class Effects(dict[str, Any]):
    """A call's result together with its side effects: prints, plots and changed arguments."""
