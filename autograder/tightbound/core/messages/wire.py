"""Plain data as bytes: the only form in which a value leaves or enters student code.

A message is the length of a JSON header, the header, then the raw bytes of its arrays in order.
`decode` trusts nothing: any bytes give plain data or a WireError.
"""

from __future__ import annotations

import datetime
import itertools
import json
import math
import numbers
from collections import Counter, deque
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from tightbound.core.messages import dataframes
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script

MAX_BYTES = 32 * 2**20
MAX_ITEMS = 200_000
MAX_DEPTH = 12
_MAX_HEADER = 4 * 2**20
_LONG_LIST = 1_000
_JSON = json.JSONEncoder(check_circular=False)
_MAX_DIGITS = 3_000  # In base 16.
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}
_TOO_LARGE = f"more than {MAX_BYTES // 2**20} MB or {MAX_ITEMS:,} separate items"
_TOO_DEEP = f"containers nested more than {MAX_DEPTH} deep"
# Is shown an object, and whether it could go as plain data.
Keep = Callable[[Any, bool], Opaque | None]


class WireError(ValueError):
    """The value is past a limit, or the bytes are not a message."""


def encode(value: Any, found: dict[str, Callback] | None = None, keep: Keep | None = None) -> bytes:
    """`found` collects the callbacks in it. `keep` may put a handle in the place of any object."""
    writer = _Writer({} if found is None else found, keep)
    header = _JSON.encode(writer.node(value, 0)).encode()
    if len(header) > _MAX_HEADER or len(header) + writer.size + 4 > MAX_BYTES:
        raise WireError(_TOO_LARGE)
    return b"".join([len(header).to_bytes(4, "little"), header, *writer.buffers])


def decode(
    message: bytes | bytearray,
    bind: Callable[[str], Callback | None] = Callback,
    resolve: Callable[[Opaque], Any] = lambda opaque: opaque,
) -> Any:
    """`bind` gives the callback for a key, and `resolve` the object for a handle."""
    end = 4 + int.from_bytes(message[:4], "little")
    if len(message) > MAX_BYTES or end > _MAX_HEADER + 4:
        raise WireError(_TOO_LARGE)
    try:
        reader = _Reader(memoryview(message)[end:], bind, resolve)
        return reader.value(json.loads(message[4:end].decode()), 0)
    except Exception as error:  # pandas and datetime have their own errors for nonsense.
        raise WireError(f"not a message: {str(error)[:100]}") from None


def sent(value: Any) -> Any:
    """What would arrive of it in this same process, callbacks included."""
    found: dict[str, Callback] = {}
    return decode(encode(value, found), found.get)


def holds(value: Any, kind: type | tuple[type, ...]) -> bool:
    if isinstance(value, (list, tuple, dict)):
        return any(holds(v, kind) for v in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, kind)


class _Writer:
    def __init__(self, found: dict[str, Callback], keep: Keep | None) -> None:
        self.found = found
        self.keep = keep
        self.buffers: list[Any] = []
        self.size = 0
        self.items = 0

    def node(self, value: Any, depth: int) -> Any:
        self.items += 1
        if self.items > MAX_ITEMS:
            raise WireError(_TOO_LARGE)
        if depth > MAX_DEPTH:
            raise WireError(_TOO_DEEP)
        if type(value) is np.ndarray and not self.keep:  # By far the commonest.
            return self._array(value, depth)
        if value is None or isinstance(value, (float, str, bool)):
            return value
        if isinstance(value, int):
            if value.bit_length() > 4 * (_MAX_DIGITS - 5):
                raise WireError(f"a whole number of more than {_MAX_DIGITS:,} digits")
            return int(value) if abs(value) < 2**63 else ["int", hex(value)]
        if self.keep and (handle := self.keep(value, True)):
            return ["opaque", handle.type_name, handle.id]
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if isinstance(value, (tuple, list, range, deque)):
            if len(value) > _LONG_LIST and all(isinstance(item, float) for item in value):
                return self._array(np.array(value), depth)
            tag = "tuple" if isinstance(value, tuple) else "list"
            return [tag, *[self.node(item, depth + 1) for item in value]]
        if isinstance(value, bytes):
            self._attach(value, len(value))
            return ["bytes", len(value)]
        if isinstance(value, dict):
            return [
                "dict",
                *[self.node(part, depth + 1) for item in value.items() for part in item],
            ]
        if isinstance(value, (set, frozenset)):
            items = sorted(itertools.islice(value, MAX_ITEMS + 1), key=repr)
            tag = "set" if isinstance(value, set) else "frozenset"
            return [tag, *[self.node(item, depth + 1) for item in items]]
        return self._rare(value, depth)

    def _rare(self, value: Any, depth: int) -> Any:
        if isinstance(value, Callback):
            self.found[value.key] = value
            return ["callback", value.key]
        if isinstance(value, Script):
            return ["script", self.node(value.operations, depth), self.node(value.callbacks, depth)]
        if dataframes.is_table(value):
            return ["table", self.node(dataframes.taken_apart(value), depth)]
        if dataframes.is_missing(value):
            return None
        if isinstance(value, datetime.date):
            is_moment = isinstance(value, datetime.datetime)
            return ["moment" if is_moment else "day", value.isoformat()]
        if isinstance(value, np.random.Generator):
            state = value.bit_generator.state
            if state["bit_generator"] == "PCG64":
                return ["rng", *state["state"].values(), state["has_uint32"], state["uinteger"]]
        if value is ...:
            return ["..."]
        if isinstance(value, (np.bool_, np.integer)):
            return value.item()
        if isinstance(value, (numbers.Real, Decimal)):
            return float(value)
        if isinstance(value, numbers.Complex):
            return self._array(np.array(complex(value)), depth)
        if hasattr(type(value), "toarray"):
            return self._array(value.toarray(), depth)
        if hasattr(type(value), "__array__"):
            return self._array(np.asarray(value), depth)
        if not isinstance(value, Opaque):
            own = value._opaque if isinstance(value, Proxy) else Opaque(type(value).__name__)
            value = (self.keep and self.keep(value, False)) or own
        return ["opaque", value.type_name, value.id]

    def _array(self, array: np.ndarray, depth: int) -> Any:
        dtype = _DTYPES.get(array.dtype.kind)
        if array.size > (MAX_BYTES // 8 if dtype else MAX_ITEMS):
            raise WireError(_TOO_LARGE)
        if dtype is None:
            array = array.astype("datetime64[us]") if array.dtype.kind == "M" else array
            return self.node(array.tolist(), depth + 1)
        data = np.asarray(array, dtype).tobytes()
        self._attach(data, len(data))
        return ["array", dtype, array.shape]

    def _attach(self, data: bytes, size: int) -> None:
        self.size += size
        if self.size > MAX_BYTES:
            raise WireError(_TOO_LARGE)
        self.buffers.append(data)


class _Reader:
    def __init__(
        self, data: memoryview, bind: Callable[[str], Any], resolve: Callable[[Opaque], Any]
    ) -> None:
        self.data = data
        self.bind = bind
        self.resolve = resolve
        self.items = 0

    def value(self, node: Any, depth: int) -> Any:
        self.items += 1
        if depth > MAX_DEPTH or self.items > MAX_ITEMS:
            raise WireError("past a limit")
        if type(node) is not list:
            if type(node) is dict or (type(node) is int and abs(node) >= 2**64):
                raise WireError("not plain data")
            return node
        tag, *parts = node
        if tag == "array":
            return self._array(*parts)
        if tag in _CONTAINERS:
            return _CONTAINERS[tag]([self.value(part, depth + 1) for part in parts])
        if tag == "script":
            operations, callbacks = (self.value(part, depth) for part in parts)
            return Script(
                tuple(map(_as_bytes, operations)),
                tuple(c for c in callbacks if isinstance(c, Callback)),
            )
        if tag == "table":
            return dataframes.put_together(*self.value(parts[0], depth))
        if tag == "callback" and type(parts[0]) is str:
            return self.bind(parts[0])
        if tag in _FROM_TEXT and len(parts[0]) < _MAX_DIGITS:
            return _FROM_TEXT[tag](parts[0])
        if tag == "bytes":
            return bytes(self._take(*parts))
        if tag == "rng":
            return _generator(*parts)
        if tag == "opaque" and type(parts[0]) is type(parts[1]) is str:
            return self.resolve(Opaque(parts[0][:100], parts[1][:100]))
        if tag == "...":
            return ...
        raise WireError("unknown tag")

    def _array(self, dtype: str, shape: list[int]) -> np.ndarray:
        if dtype not in _DTYPES.values() or len(shape) > MAX_DEPTH:
            raise WireError("unknown kind of array")
        if not all(type(length) is int and 0 <= length <= MAX_BYTES for length in shape):
            raise WireError("bad shape")
        data = self._take(math.prod(shape) * np.dtype(dtype).itemsize)
        return np.frombuffer(data, dtype).reshape(shape).copy()

    def _take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.data):
            raise WireError("cut short")
        taken, self.data = self.data[:size], self.data[size:]
        return taken


def _as_bytes(value: Any) -> bytes:
    if not isinstance(value, bytes):
        raise WireError("not an operation")
    return value


def _spread(keys: list[Any]) -> list[Any]:
    """Keys made to share one hash would take minutes to put into a dict or a set."""
    if len(keys) > 100 and max(Counter(map(hash, keys)).values()) > 100:
        raise WireError("too many keys with one hash")
    return keys


_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "dict": lambda parts: dict(zip(_spread(parts[::2]), parts[1::2], strict=True)),
    "set": lambda items: set(_spread(items)),
    "frozenset": lambda items: frozenset(_spread(items)),
}
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "day": datetime.date.fromisoformat,
    "moment": datetime.datetime.fromisoformat,
}


def _generator(state: int, increment: int, has_spare: int, spare: int) -> np.random.Generator:
    # Seeding with the state too gives `rng.spawn` children that depend on it.
    bits = np.random.PCG64(int(state))
    position = {"state": int(state), "inc": int(increment)}
    whole: Any = {"bit_generator": "PCG64", "state": position}
    bits.state = whole | {"has_uint32": int(has_spare), "uinteger": int(spare)}
    return np.random.Generator(bits)
