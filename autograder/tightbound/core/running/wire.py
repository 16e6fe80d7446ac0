"""Plain data as bytes: the only form in which a value leaves or enters student code.

A message is the length of a JSON header, the header, then the raw bytes of its arrays in order.
`decode` trusts nothing: any bytes give plain data or a WireError.
"""

from __future__ import annotations

import json
import math
import numbers
from collections import deque
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_BYTES = 32 * 2**20
MAX_ITEMS = 200_000
MAX_DEPTH = 12
_MAX_HEADER = 4 * 2**20
_LONG_LIST = 1_000
_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}
_TOO_LARGE = f"more than {MAX_BYTES // 2**20} MB or {MAX_ITEMS:,} separate items"
_TOO_DEEP = f"containers nested more than {MAX_DEPTH} deep"


class WireError(ValueError):
    """The value is past a limit, or the bytes are not a message."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. Only its type's name travels."""

    type_name: str


def encode(value: Any) -> bytes:
    writer = _Writer()
    header = json.dumps(writer.node(value, 0), check_circular=False).encode()
    if len(header) > _MAX_HEADER or len(header) + writer.size + 4 > MAX_BYTES:
        raise WireError(_TOO_LARGE)
    return b"".join([len(header).to_bytes(4, "little"), header, *writer.buffers])


def decode(message: bytes | bytearray) -> Any:
    end = 4 + int.from_bytes(message[:4], "little")
    if len(message) > MAX_BYTES or end > _MAX_HEADER + 4:
        raise WireError(_TOO_LARGE)
    try:
        return _Reader(memoryview(message)[end:]).value(json.loads(message[4:end].decode()), 0)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise WireError(f"not a message: {str(error)[:100]}") from None


class _Writer:
    def __init__(self) -> None:
        self.buffers: list[Any] = []
        self.size = 0
        self.items = 0

    def node(self, value: Any, depth: int) -> Any:
        self.items += 1
        if self.items > MAX_ITEMS:
            raise WireError(_TOO_LARGE)
        if depth > MAX_DEPTH:
            raise WireError(_TOO_DEEP)
        if value is None or isinstance(value, (float, str, bool)):
            return value
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if isinstance(value, int):
            return int(value) if abs(value) < 2**63 else ["opaque", "int"]
        if isinstance(value, (tuple, list, range, deque)):
            if len(value) > _LONG_LIST and all(isinstance(item, float) for item in value):
                return self._array(np.array(value), depth)
            tag = "tuple" if isinstance(value, tuple) else "list"
            return [tag, *[self.node(item, depth + 1) for item in value]]
        if isinstance(value, bytes):
            self._attach(value, len(value))
            return ["bytes", len(value)]
        return self._rare(value, depth)

    def _rare(self, value: Any, depth: int) -> Any:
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
        return ["opaque", value.type_name if type(value) is Opaque else type(value).__name__]

    def _array(self, array: np.ndarray, depth: int) -> Any:
        dtype = _DTYPES.get(array.dtype.kind)
        if array.size > (MAX_BYTES // 8 if dtype else MAX_ITEMS):
            raise WireError(_TOO_LARGE)
        if dtype is None:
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
    def __init__(self, data: memoryview) -> None:
        self.data = data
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
        if tag in ("list", "tuple"):
            items = [self.value(part, depth + 1) for part in parts]
            return items if tag == "list" else tuple(items)
        if tag == "bytes":
            return bytes(self._take(*parts))
        if tag == "rng":
            return _generator(*parts)
        if tag == "opaque" and type(parts[0]) is str:
            return Opaque(parts[0][:100])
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


def _generator(state: int, increment: int, has_spare: int, spare: int) -> np.random.Generator:
    # Seeding with the state too gives `rng.spawn` children that depend on it.
    bits = np.random.PCG64(int(state))
    position = {"state": int(state), "inc": int(increment)}
    whole: Any = {"bit_generator": "PCG64", "state": position}
    bits.state = whole | {"has_uint32": int(has_spare), "uinteger": int(spare)}
    return np.random.Generator(bits)
