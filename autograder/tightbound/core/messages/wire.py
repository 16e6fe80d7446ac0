"""Plain data as bytes: the only form in which a value leaves or enters student code.

A message is the length of a JSON header, the header, then the raw bytes of its arrays in order.
`decode` trusts nothing: any bytes give plain data or a WireError.

A value arrives with its own type. An instance of a subclass, such as a student's own kind of dict,
arrives as the type that it inherits from, which `audited` tells of.
"""

from __future__ import annotations

import ast
import contextlib
import contextvars
import functools
import io
import itertools
import json
import math
import numbers
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tightbound.core.messages import composites, dataframes
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script

MAX_BYTES = 32 * 2**20
MAX_ITEMS = 200_000
MAX_DEPTH = 50
_MAX_HEADER = 4 * 2**20
_LONG_LIST = 1_000  # A longer list of floats goes as an array, which is quicker.
_JSON = json.JSONEncoder(check_circular=False)
_MAX_DIGITS = 3_000  # In base 16.
_MAX_DTYPE = 5_000  # Characters that describe the fields of a structured array.
_MAX_CLASSES = 100  # Of named tuples in one message. Each takes a while to make.
_MAX_COLLISIONS = 100  # Keys with one hash. Many more would take minutes to put into a dict.
_SIMPLE_DTYPE = re.compile(r"[<>|][biufcmMSU]\d+(\[\w+\])?")
_FLOATS, _FLOATS_TEXT = np.dtype(float), np.dtype(float).str
_TOO_LARGE = f"more than {MAX_BYTES // 2**20} MB or {MAX_ITEMS:,} separate items"
_TOO_DEEP = f"containers nested more than {MAX_DEPTH} deep"
_COMPOSITES = composites.COMPOSITES | dataframes.COMPOSITES
_BASIC = (str, float, int, bytes, list, tuple, dict, set, frozenset, np.ndarray)
_AUDIT = contextvars.ContextVar[set[str] | None]("audit", default=None)
# Takes an object and whether it could go as plain data. Gives a handle to send in its place.
Keep = Callable[[Any, bool], Opaque | None]


class WireError(ValueError):
    """The value is past a limit, or the bytes are not a message."""


def encode(value: Any, found: dict[str, Callback] | None = None, keep: Keep | None = None) -> bytes:
    """Serialise a value to bytes, or raise WireError if it is too large or too deeply nested.

    The callbacks in it are added to `found`. `keep` may put a handle in the place of any object.
    """
    writer = _Writer({} if found is None else found, keep)
    header = _JSON.encode(writer.node(value, 0)).encode()
    if len(header) > _MAX_HEADER or len(header) + writer.size + 4 > MAX_BYTES:
        raise WireError(_TOO_LARGE)
    return b"".join([len(header).to_bytes(4, "little"), header, *writer.buffers])


def decode(
    message: bytes | bytearray,
    bind: Callable[[str], Callback | None] = Callback.of,
    resolve: Callable[[Opaque], Any] = lambda opaque: opaque,
) -> Any:
    """Return the value that `encode` serialised, or raise WireError if the bytes are invalid.

    `bind` gives the callback for a key, and `resolve` the object for a handle.
    """
    end = 4 + int.from_bytes(message[:4], "little")
    if len(message) > MAX_BYTES or end > _MAX_HEADER + 4:
        raise WireError(_TOO_LARGE)
    try:
        reader = _Reader(memoryview(message)[end:], bind, resolve)
        return reader.value(json.loads(message[4:end].decode()), 0)
    except Exception as error:  # pandas and datetime have their own errors for nonsense.
        raise WireError(f"not a message: {str(error)[:100]}") from None


def sent(value: Any) -> Any:
    """Return the copy of a value that would arrive after encoding and decoding it."""
    found: dict[str, Callback] = {}
    return decode(encode(value, found), found.get)


@contextlib.contextmanager
def audited() -> Iterator[set[str]]:
    """Yield a set, which collects the names of the types that are sent as simpler ones."""
    names: set[str] = set()
    token = _AUDIT.set(names)
    try:
        yield names
    finally:
        _AUDIT.reset(token)


def _note_simplified(kind: type) -> None:
    if (names := _AUDIT.get()) is not None and not kind.__module__.startswith("tightbound"):
        names.add(kind.__name__)


def knows(kind: type) -> bool:
    """Return True if instances of exactly this class can be serialised as plain data."""
    return _crosses_as(kind) is kind


def holds(value: Any, kind: type | tuple[type, ...]) -> bool:
    """Return True if the value is of this type, or is a container with one anywhere inside."""
    if isinstance(value, (list, tuple, dict, deque)):
        return any(holds(v, kind) for v in (value.values() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray) and value.dtype == object:  # Such as a figure's axes.
        return isinstance(value, kind) or holds(value.ravel().tolist(), kind)
    return isinstance(value, kind)


@functools.lru_cache(maxsize=256)
def _crosses_as(kind: type) -> type | None:
    """Return the class, or its closest ancestor, that can be serialised, or else None."""
    if kind.__name__.startswith("dok_") and hasattr(kind, "tocsr"):
        return None  # This sparse matrix inherits from dict.
    known = (c for c in kind.__mro__ if c in _BASIC or composites.name_of(c) in _COMPOSITES)
    return next(known, None)


def _is_named_tuple(kind: type) -> bool:
    return hasattr(kind, "_fields") and hasattr(kind, "_asdict")  # SciPy's results lack `_make`.


def _has_own_methods(named_tuple: Any) -> bool:
    usual = vars(composites.named_tuple("Usual", named_tuple._fields))
    added = (v for c in named_tuple.__mro__[:-2] for k, v in vars(c).items() if k not in usual)
    return any(callable(each) or isinstance(each, property) for each in added)


class _Writer:
    """Turns a value into the JSON nodes of a message's header, and the buffers that follow it."""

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
        kind = type(value)
        if kind is np.ndarray and not self.keep:
            return self._array(value, depth)
        if value is None or kind in (float, str, bool):
            return value
        if kind is int:
            return _integer(value)
        if kind is tuple and not self.keep:
            return self._basic(tuple, value, depth)
        if isinstance(value, np.generic):
            return self._scalar(value, depth)
        if self.keep and (handle := self.keep(value, True)):
            return _handle(handle)
        return self._by_its_class(value, depth)

    def _by_its_class(self, value: Any, depth: int) -> Any:
        kind = type(value)
        base = _crosses_as(kind)  # type: ignore[arg-type]
        if base is None or _is_another_generator(value):
            return self._other(value, depth)
        if base is tuple and kind is not tuple and _is_named_tuple(kind):
            return self._named_tuple(value, depth)
        if base is not kind or not composites.loses_nothing(value):
            _note_simplified(kind)
        if base in _BASIC:
            return self._basic(base, value, depth)
        name = composites.name_of(base)
        return [name, *self._nodes(_COMPOSITES[name].parts(value), depth)]

    def _nodes(self, values: Any, depth: int) -> list[Any]:
        return [self.node(value, depth + 1) for value in values]

    def _basic(self, base: type, value: Any, depth: int) -> Any:
        if base in (list, tuple):
            if len(value) > _LONG_LIST and set(map(type, value)) <= {float, np.float64}:
                packed = self._array(np.array(value), depth)
                return ["floats", base.__name__, type(value[0]) is float, packed]
            return [base.__name__, *self._nodes(value, depth)]
        if base is dict:
            return ["dict", *self._nodes(itertools.chain.from_iterable(value.items()), depth)]
        if base in (set, frozenset):
            items = sorted(itertools.islice(value, MAX_ITEMS + 1), key=repr)
            return [base.__name__, *self._nodes(items, depth)]
        if base is bytes:
            self._attach(bytes(value))
            return ["bytes", len(value)]
        if base is np.ndarray:
            return self._array(np.asarray(value), depth)
        return _integer(int(value)) if base is int else value

    def _named_tuple(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind.__module__.startswith("tightbound"):  # The kit's own records.
            return ["tuple", *self._nodes(value, depth)]
        if _has_own_methods(kind):
            _note_simplified(kind)
        return ["namedtuple", *self._nodes([kind.__name__, kind._fields, *value], depth)]

    def _scalar(self, value: np.generic, depth: int) -> Any:
        if value.dtype.kind in "biuf" and value.dtype.itemsize <= 8:
            return ["number", value.dtype.str, value.item()]
        return ["scalar", self._array(np.asarray(value), depth)]

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, Callback):
            self.found[value.key] = value
            return ["callback", value.key]
        if isinstance(value, Script):
            # Each operation sends all the earlier ones again, so they go as one block.
            self._attach(b"".join(value.operations))
            return ["script", list(map(len, value.operations)), self.node(value.callbacks, depth)]
        if isinstance(value, (Opaque, Proxy)):
            return _handle(value if isinstance(value, Opaque) else value._opaque)
        if value is ...:
            return ["..."]
        if (plain := _nearest_plain(value)) is not None:
            _note_simplified(type(value))
            return self.node(plain, depth)
        return _handle((self.keep and self.keep(value, False)) or Opaque(type(value).__name__))

    def _array(self, array: np.ndarray, depth: int) -> Any:
        if array.dtype is _FLOATS and array.nbytes <= MAX_BYTES:  # By far the commonest.
            self._attach(array.tobytes())
            return ["array", _FLOATS_TEXT, array.shape]
        if array.dtype.hasobject or not array.dtype.itemsize:
            if array.size > MAX_ITEMS:
                raise WireError(_TOO_LARGE)
            if array.dtype != object:
                _note_simplified(type(array.dtype))
            return ["objects", array.shape, *self._nodes(array.ravel().tolist(), depth)]
        self.items += array.size if array.dtype.kind in "SUV" else 0
        if array.nbytes > MAX_BYTES or self.items > MAX_ITEMS:
            raise WireError(_TOO_LARGE)
        self._attach(array.tobytes())
        is_simple = array.dtype.kind != "V"
        return ["array", array.dtype.str if is_simple else repr(array.dtype.descr), array.shape]

    def _attach(self, data: bytes) -> None:
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise WireError(_TOO_LARGE)
        self.buffers.append(data)


def _integer(value: int) -> Any:
    if value.bit_length() > 4 * (_MAX_DIGITS - 5):
        raise WireError(f"a whole number of more than {_MAX_DIGITS:,} digits")
    return value if abs(value) < 2**63 else ["int", hex(value)]


def _handle(opaque: Opaque) -> list[str]:
    return ["opaque", opaque.type_name, opaque.id, opaque.lacks]


def _is_another_generator(value: Any) -> bool:
    """Return True for a NumPy generator that is not PCG64, and so cannot be sent."""
    return isinstance(value, np.random.Generator) and not isinstance(
        value.bit_generator, np.random.PCG64
    )


def _nearest_plain(value: Any) -> Any:
    """Return the number or array that another library's object stands for, or else None."""
    if isinstance(value, numbers.Complex):
        return float(value) if isinstance(value, numbers.Real) else complex(value)
    if hasattr(type(value), "tocsr"):
        return value.tocsr()
    if not hasattr(type(value), "__array__") or callable(value):  # `np.poly1d` is a function.
        return None
    # A PyTorch tensor that tracks gradients refuses to become an array.
    return np.asarray(value.detach() if hasattr(type(value), "detach") else value)


class _Reader:
    """Builds a value from the JSON nodes of a message's header, and the bytes that follow it."""

    def __init__(
        self, data: memoryview, bind: Callable[[str], Any], resolve: Callable[[Opaque], Any]
    ) -> None:
        self.data = data
        self.bind = bind
        self.resolve = resolve
        self.classes: set[str] = set()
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
        if tag == "namedtuple":
            self.classes.add(str(parts[:2]))
            if len(self.classes) > _MAX_CLASSES:
                raise WireError("past a limit")
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](self._values(parts, depth))
        if tag in _COMPOSITES:
            return _COMPOSITES[tag].build(*self._values(parts, depth))
        return self._rare(node, depth)

    def _values(self, nodes: list[Any], depth: int) -> list[Any]:
        return [self.value(node, depth + 1) for node in nodes]

    def _rare(self, node: list[Any], depth: int) -> Any:
        match node:
            case ["number", str(dtype), int() | float() as number] if dtype[1] in "biuf":
                return _dtype(dtype).type(number)
            case ["scalar", ["array", dtype, []]]:
                return self._array(dtype, [])[()]
            case ["floats", "list" | "tuple" as kind, bool(are_plain), ["array", "<f8", [size]]]:
                array = self._array("<f8", [size])
                return _CONTAINERS[kind](array.tolist() if are_plain else array)
            case ["objects", list(shape), *items]:
                return np.fromiter(self._values(items, depth), object).reshape(_checked(shape))
            case ["int", str(digits)] if len(digits) < _MAX_DIGITS:
                return int(digits, 16)
            case ["bytes", int(size)]:
                return bytes(self._take(size))
            case ["script", list(sizes), callbacks]:
                return self._script(sizes, callbacks, depth)
            case ["callback", str(key)]:
                return self.bind(key)
            case ["opaque", str(type_name), str(name), str(lacks)]:
                return self.resolve(Opaque(type_name[:100], name[:100], lacks[:1000]))
            case ["..."]:
                return ...
        raise WireError("unknown tag")

    def _array(self, description: str, shape: list[int]) -> np.ndarray:
        dtype = _dtype(description)
        data = self._take(math.prod(_checked(shape)) * dtype.itemsize)
        array = np.ndarray(shape, dtype, data).copy()
        if dtype.kind in "SUV":
            self.items += array.size  # Each entry becomes an object where it is compared.
            if self.items > MAX_ITEMS:
                raise WireError("past a limit")
            array.tolist()  # Fails here, and not in a check, on bytes that are no text.
        return array

    def _script(self, sizes: list[int], callbacks: Any, depth: int) -> Script:
        self.items += len(sizes)
        if self.items > MAX_ITEMS or min(sizes, default=0) < 0:
            raise WireError("past a limit")
        operations = tuple(map(io.BytesIO(self._take(sum(sizes))).read, sizes))
        passed = self.value(callbacks, depth)
        return Script(operations, tuple(each for each in passed if isinstance(each, Callback)))

    def _take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.data):
            raise WireError("cut short")
        taken, self.data = self.data[:size], self.data[size:]
        return taken


@functools.lru_cache(maxsize=64)
def _dtype(description: str) -> np.dtype[Any]:
    """Return the described dtype, unless it holds objects, whose bytes would be pointers."""
    if _SIMPLE_DTYPE.fullmatch(description):
        dtype = np.dtype(description)
    else:
        dtype = np.lib.format.descr_to_dtype(ast.literal_eval(description[:_MAX_DTYPE]))
    if dtype.hasobject or not dtype.itemsize:
        raise WireError("unknown kind of array")
    return dtype


def _checked(shape: list[int]) -> list[int]:
    if len(shape) > MAX_DEPTH or not all(type(n) is int and 0 <= n <= MAX_BYTES for n in shape):
        raise WireError("bad shape")
    if 0 in shape and math.prod(filter(None, shape)) > MAX_ITEMS:  # As a list, it would be huge.
        raise WireError("bad shape")
    return shape


def _spread(keys: list[Any]) -> list[Any]:
    """Return the keys, or raise WireError if too many of them share one hash."""
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise WireError("too many keys with one hash")
    return keys


_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "dict": lambda parts: dict(zip(_spread(parts[::2]), parts[1::2], strict=True)),
    "set": lambda items: set(_spread(items)),
    "frozenset": lambda items: frozenset(_spread(items)),
    "namedtuple": lambda parts: composites.named_tuple(parts[0], parts[1])(*parts[2:]),
}
