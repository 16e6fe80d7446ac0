"""Keeps a list, dict, set or array one object, although each process has its own copy of it.

In plain Python, a function may return a list that it keeps, or keep one that it was given, and
whoever changes that list changes it for both. So each side numbers the containers that it sends,
and says with every message which of them it has changed since.
"""

from __future__ import annotations

import contextlib
import itertools
import operator
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.messages import arguments, wire
from tightbound.core.messages.handles import Opaque

GRADER, WORKER = 1, -1  # The sign of the numbers that each gives.
Path = tuple[int, ...]  # The positions that lead from a message to one of its containers.
_MUTABLE = (list, dict, set, deque, bytearray, np.ndarray)
_NESTING = (list, dict, deque, tuple)
# Each container that is followed is looked at for every message. So only the latest are, up to
# this many entries in all. Tests of aliasing use a few small ones.
_MOST_ENTRIES, _ENTRIES_A_CONTAINER = 2_000, 20


class _Followed(NamedTuple):
    container: Any
    contents: Any  # As of the last message.
    weight: int


class Aliases:
    """One side's record of the containers that have crossed to or from the other.

    Without `lends`, the other side cannot change a container that this side sent first.
    """

    def __init__(self, side: int, lends: bool = True) -> None:
        self._side, self._lends = side, lends
        self._new_numbers = itertools.count(side, side)
        self._followed: dict[int, _Followed] = {}
        self._has_reported = False
        self._numbers: dict[Path, int] = {}  # In the last report that was received.
        self._on_the_way: set[Path] = set()  # The paths that lead to those.

    def report(self, value: Any) -> bytes:
        """Return what to send along with a value: its containers' numbers, and all changes."""
        known = {id(each.container): n for n, each in self._followed.items()}
        changed = [each.container for each in self._followed.values() if _has_changed(each)]
        for container in changed:
            del self._followed[known[id(container)]]
        numbers = {}
        for path, container in _containers_in([value, *changed]):
            if id(container) not in known:
                known[id(container)] = next(self._new_numbers)
            numbers[path] = known[id(container)]
            self._follow(numbers[path], container)
        self._forget_the_oldest()
        is_first, self._has_reported = not self._has_reported, True
        try:
            return wire.encode((is_first, numbers, changed))
        except wire.WireError:
            return wire.encode((is_first, {}, []))

    def receive(self, report: bytes) -> None:
        """Make the changes that the other side reports. `joined` then takes the report's value."""
        is_first, self._numbers, changed = _read(report)
        if is_first and self._side == WORKER:  # Another check has begun.
            self._followed.clear()
        self._on_the_way = {path[:n] for path in self._numbers for n in range(len(path) + 1)}
        copies = {(i,): copy for i, copy in enumerate(changed, 1) if (i,) in self._numbers}
        changes = {
            self._numbers[path]
            for path, copy in copies.items()
            if (self._lends or self._numbers[path] * self._side < 0)
            and not wire.holds(copy, Opaque)
        }
        for path, copy in copies.items():
            if self._numbers[path] in changes:
                self._joined(copy, path, changes)

    def joined(self, value: Any) -> Any:
        """Return a value that has arrived, with each known container in the place of its copy."""
        value = self._joined(value, (0,), set())
        self._forget_the_oldest()
        return value

    def _joined(self, copy: Any, path: Path, changes: set[int]) -> Any:
        if path not in self._on_the_way:
            return copy
        if isinstance(copy, _NESTING):
            copy = _with_parts(copy, lambda i, part: self._joined(part, (*path, i), changes))
        if not (number := self._numbers.get(path)) or not isinstance(copy, _MUTABLE):
            return copy
        own = self._followed[number].container if number in self._followed else copy
        if own is not copy and number in changes:
            arguments.show_change(own, copy)
        if own is not copy and not arguments.are_alike(own, copy):
            own = copy  # Aliasing never alters a value that is sent.
        self._follow(number, own)
        return own

    def _follow(self, number: int, container: Any) -> None:
        self._followed.pop(number, None)
        self._followed[number] = _Followed(container, _contents(container), _weight(container))

    def _forget_the_oldest(self) -> None:
        total = sum(each.weight for each in self._followed.values())
        while total > _MOST_ENTRIES:
            total -= self._followed.pop(next(iter(self._followed))).weight


class SharedCall:
    """The worker's side of one call. With no `aliases`, its arguments are copies."""

    def __init__(self, aliases: Aliases | None = None, result: Any = None) -> None:
        self._aliases = aliases
        self.result = result

    def given(self, args: Any, kwargs: dict[str, Any]) -> Any:
        """Return the arguments and keywords, with the containers that the worker knows in them."""
        return self._aliases.joined((args, kwargs)) if self._aliases else (args, kwargs)

    def report(self) -> bytes:
        with contextlib.suppress(Exception):  # A student's own kind of list may do anything.
            return self._aliases.report(self.result) if self._aliases else b""
        return b""


def _read(report: bytes) -> tuple[bool, dict[Path, int], list[Any]]:
    """Return whether a report is a side's first, its numbers by path, and its changed copies."""
    with contextlib.suppress(wire.WireError):
        match report and wire.decode(report):
            case (bool(is_first), dict(numbers), list(changed)) if len(numbers) < _MOST_ENTRIES:
                are_paths = all(type(p) is tuple and len(p) <= wire.MAX_DEPTH for p in numbers)
                if are_paths and all(type(number) is int for number in numbers.values()):
                    return is_first, numbers, changed
    return False, {}, []


def _containers_in(values: list[Any]) -> Iterator[tuple[Path, Any]]:
    """Yield the values' mutable containers with their paths, outermost first, up to the limit."""
    waiting, total = deque[tuple[Path, Any]](_inner((), values)), 0
    while waiting:
        path, item = waiting.popleft()
        if total + _weight(item) > _MOST_ENTRIES or len(path) > wire.MAX_DEPTH:
            continue
        total += _weight(item)
        if isinstance(item, _MUTABLE):
            yield path, item
        if isinstance(item, _NESTING):
            waiting += _inner(path, item)


def _inner(path: Path, container: Any) -> Iterator[tuple[Path, Any]]:
    parts = enumerate(container.values() if isinstance(container, dict) else container)
    return (((*path, i), part) for i, part in parts if isinstance(part, (*_MUTABLE, tuple)))


def _with_parts(value: Any, replacement: Callable[[int, Any], Any]) -> Any:
    """Return a container with each part replaced. It is the same one, unless it is a tuple."""
    if isinstance(value, tuple):
        parts = [replacement(i, part) for i, part in enumerate(value)]
        is_same = all(map(operator.is_, parts, value))
        return value if is_same else getattr(type(value), "_make", tuple)(parts)
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    for i, (key, old) in enumerate(items):
        if (part := replacement(i, old)) is not old:
            value[key] = part
    return value


def _weight(container: Any) -> int:
    size = container.size if isinstance(container, np.ndarray) else len(container)
    return _ENTRIES_A_CONTAINER + size


def _contents(container: Any) -> Any:
    if isinstance(container, np.ndarray):
        return container.tobytes()
    return (*container, *container.values()) if isinstance(container, dict) else tuple(container)


def _has_changed(followed: _Followed) -> bool:
    now, before = _contents(followed.container), followed.contents
    if isinstance(now, bytes):
        return bool(now != before)
    return len(now) != len(before) or not all(map(operator.is_, now, before))
