"""Operations on objects that stay in the process that made them, and scripts of such operations.

A check's `model.fit(X).mean_` is three operations. remotes.py notes each, and sends the script so
far as the one argument of a call. player.py performs it beside the object. A plain call travels as
a script too, if its effects are watched or it is made many times.
"""

from __future__ import annotations

import copy
import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.messages import errors, wire
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script

ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
_OPERATORS = "eq ne lt le gt ge getitem setitem delitem contains neg pos abs invert index".split()
_BUILT_IN = len, iter, next, reversed, str, repr, format, bool, int, float, complex, hash, round
# The special methods that a Remote passes on, by their names without the underscores.
VERBS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in [*ARITHMETIC, *_OPERATORS]},
    **{f"i{name}": getattr(operator, f"__i{name}__") for name in ARITHMETIC},
    **{each.__name__: each for each in (*_BUILT_IN, divmod, math.floor, math.ceil, math.trunc)},
    "copy": copy.copy,
    "array": lambda target, *_, **__: np.asarray(target),
    "enter": lambda target: type(target).__enter__(target),
    "exit": lambda target, error: _exit(target, error and errors.Raised(*error).rebuilt()),
}
# Python's own tests for these look at the class, so a Remote has one only if its object has one of
# the methods that are listed for it.
OPTIONAL_VERBS = {
    verb: [verb] for verb in "call len next hash index array enter exit getitem".split()
}
OPTIONAL_VERBS |= {"iter": ["iter", "getitem"], "contains": ["contains", "iter", "getitem"]}
OPTIONAL_VERBS |= {"reversed": ["reversed", "getitem"]}
CONTAINERS = (list, tuple, dict)
# Two verbs that are no special method. DRAW's arguments are the function, a count and a seed, and
# then the function's own, with RNG in the place of each generator.
DRAW, LINEAGE = "draw", "lineage"
RNG = Opaque("rng", "@rng")
_OPERATIONS_KEPT = 256  # Decoded. A check's scripts begin with the same ones, over and over.


class Operation(NamedTuple):
    """One thing that a check does with a function or an object, such as to call it."""

    verb: str  # "call", "getattr", "setattr", "delattr", "isinstance", DRAW, LINEAGE or in VERBS.
    args: Sequence[Any]  # The object that it applies to comes first.
    kwargs: dict[str, Any]
    watch: Sequence[str] = ()  # The effects that become part of its value.


def _exit(target: Any, error: BaseException | None) -> Any:
    return type(target).__exit__(target, error and type(error), error, None)


def is_private(attribute: str) -> bool:
    """Return True if a check may not reach it. scikit-learn needs its own, to clone a model."""
    return attribute.startswith("_") and not attribute.startswith("__sklearn_")


def mapped(function: Callable[[Any], Any], container: Any) -> Any:
    """Return a list, tuple or dict with the function applied to each of its values."""
    if type(container) is dict:
        return {key: function(item) for key, item in container.items()}
    return type(container)(map(function, container))


class Passed:
    """The functions and iterators that one check has passed as arguments, each as a callback."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._callbacks: dict[int, Callback] = {}

    def sendable(self, value: Any) -> Any:
        """Return the value with each function or iterator in it replaced by a callback."""
        if type(value) in CONTAINERS:
            return mapped(self.sendable, value)
        if isinstance(value, Proxy) or not (callable(value) or isinstance(value, Iterator)):
            return value
        key = f"{self._prefix} #{len(self._callbacks)}"
        if not callable(value):  # Each time that it is passed, it goes on from where it is.
            new = Callback.of(f"{key} __next__", functools.partial(_item_at, value, []))
            return self._callbacks.setdefault(id(new), new)
        new = Callback(f"{key} {getattr(value, '__name__', 'function')}", value)
        return self._callbacks.setdefault(id(value), new)


def _item_at(source: Iterator[Any], read: list[Any], position: int) -> Any:
    """Return an item of an iterator, and keep it in `read`, so that the call can be made again."""
    if position >= len(read):
        read.append(next(source))
    return read[position]


def operations_of(script: Script) -> Iterator[Operation]:
    """Yield a script's operations, to be read and not changed."""
    return map(_decoded, script.operations)


@functools.lru_cache(maxsize=_OPERATIONS_KEPT)
def _decoded(operation: bytes) -> Operation:
    return Operation(*wire.decode(operation))


def last_operation(args: Sequence[Any]) -> Operation | None:
    """Return the last operation of a call that is a Script, or None for a plain call."""
    script = script_in(args)
    return _decoded(script.operations[-1]) if script else None


def is_drawn(args: Sequence[Any]) -> bool:
    """Return True if these arguments ask for many samples of a random function."""
    operation = last_operation(args)
    return bool(operation and operation.verb == DRAW)


def watched_in(args: Sequence[Any]) -> set[str]:
    """Return the side effects, such as printing, that are captured for a call's arguments."""
    script = script_in(args)
    return {kind for each in operations_of(script) for kind in each.watch} if script else set()


def with_draws(args: Sequence[Any], times: int) -> tuple[Script]:
    """Return the arguments of a request for random samples, cut to the first `times` samples."""
    operation = last_operation(args)
    assert operation
    function, _, *rest = operation.args
    return (script_of(operation._replace(args=(function, times, *rest))),)


def script_of(operation: Operation) -> Script:
    """Encode one operation on a function or object as a Script that can be sent."""
    return Script((wire.encode(operation),))


def script_in(args: Sequence[Any]) -> Script | None:
    """Return the Script of operations on objects in a call's arguments, or None if plain."""
    return args[0] if len(args) == 1 and isinstance(args[0], Script) else None


def arguments_in(args: Sequence[Any]) -> Sequence[Any]:
    """Return a call's real arguments, unpacking them if the call is a Script of operations."""
    if not (script := script_in(args)):
        return args
    return [
        arg for each in operations_of(script) for arg in (*each.args[1:], *each.kwargs.values())
    ]


def defined_as(name: str) -> Opaque:
    """Return a handle that refers to a module's top-level function or class by its name."""
    return Opaque(name, f"@{name}")
