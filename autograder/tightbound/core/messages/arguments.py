"""Copies of arguments, and the changes that a call makes to them."""

from __future__ import annotations

import copy
import functools
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from tightbound.core.messages import dataframes, wire
from tightbound.core.messages.handles import Opaque

GENERATORS = (np.random.Generator, np.random.RandomState)
_WRITING = """__setitem__ __delitem__ __iadd__ __isub__ __imul__ __ior__ __iand__ append extend
    insert remove pop popitem clear sort reverse update setdefault add discard""".split()


def copied(args: Sequence[Any]) -> list[Any]:
    """Return copies of the arguments. A generator is kept, so that it moves on between calls."""
    return [
        arg.copy() if _is_block(arg) else copy.deepcopy(arg) if _is_container(arg) else arg
        for arg in args
    ]


def frozen(value: Any) -> Any:
    """Return the value with arrays, lists, dicts and sets that raise ValueError if written into."""
    kind: type = type(value)
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif kind is dict:
        return _read_only(dict)(zip(value, map(frozen, value.values()), strict=True))
    elif kind in (list, tuple, set):
        return _read_only(kind)(map(frozen, value))
    return value


@functools.cache
def _read_only(kind: type) -> type:
    def refuse(*_: Any, **__: Any) -> None:
        raise ValueError("an argument is read-only")

    methods: dict[str, Any] = {name: refuse for name in _WRITING if hasattr(kind, name)}
    methods["__reduce_ex__"] = lambda self, _: (kind, (kind(self),))  # So a copy is a plain one.
    return type(kind.__name__, (kind,), methods)


def changed(before: Sequence[Any], after: Sequence[Any]) -> list[int]:
    """Return the positions of the arguments that differ after a call from their copies before."""
    return [i for i, pair in enumerate(zip(before, after, strict=True)) if _differs(*pair)]


def are_alike(a: Any, b: Any) -> bool:
    """Return True if two values hold just the same plain data, and the very same other objects."""

    def by_identity(item: Any, is_plain: bool) -> Opaque | None:
        return None if is_plain else Opaque("object", str(id(item)))

    try:
        return wire.encode(a, keep=by_identity) == wire.encode(b, keep=by_identity)
    except wire.WireError:
        return False


def to_show(passed: Sequence[Any], changed: Sequence[int]) -> dict[int, Any]:
    """Return, by position, the changed arguments and generators to send back to the caller."""
    return {i: a for i, a in enumerate(passed) if i in changed or isinstance(a, GENERATORS)}


def show_change(own: Any, new: Any) -> None:
    """Update the caller's object in place to match `new`, the copy that a remote call changed."""
    if isinstance(own, (dict, set)) and isinstance(new, (dict, set)):
        own.clear()
        own.update(new)
    elif isinstance(own, (list, deque, bytearray)) and isinstance(new, type(own)):
        own.clear()
        own.extend(new)
    elif isinstance(own, tuple) and isinstance(new, tuple):
        for pair in zip(own, new, strict=False):
            show_change(*pair)
    elif isinstance(own, np.random.Generator) and isinstance(new, np.random.Generator):
        own.bit_generator.state = new.bit_generator.state
    elif isinstance(own, np.random.RandomState) and isinstance(new, np.random.RandomState):
        own.set_state(new.get_state())
    elif isinstance(own, np.ndarray) and isinstance(new, np.ndarray):
        if (own.shape, own.dtype) == (new.shape, new.dtype) and own.flags.writeable:
            own[...] = new
    elif type(own) is type(new) and (dataframes.is_table(own) or is_sparse(own)):
        type(own).__init__(own, new)


def _is_block(value: Any) -> bool:
    return type(value) is np.ndarray and not value.dtype.hasobject


def is_sparse(value: Any) -> bool:
    """Return True for a SciPy sparse matrix, without importing SciPy."""
    return hasattr(type(value), "toarray")


def _is_container(value: Any) -> bool:
    is_plain = isinstance(value, (list, tuple, dict, set, deque, bytearray, np.ndarray))
    return is_plain or dataframes.is_table(value) or is_sparse(value)


def _differs(original: Any, passed: Any) -> bool:
    if _is_block(original):
        return original.shape != passed.shape or original.tobytes() != passed.tobytes()
    if is_sparse(original):  # Reading one can put its entries in order.
        return original.shape != passed.shape or bool((original != passed).nnz)
    return _is_container(original) and wire.encode(original) != wire.encode(passed)
