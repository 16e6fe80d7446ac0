"""The types that cross the wire as a tuple of simpler parts, each with how it is taken apart.

`build` gets parts that student code may have written. It calls only constructors that validate
them, and makes nothing that is larger than the parts themselves.
"""

from __future__ import annotations

import collections
import datetime
import functools
import importlib
import zoneinfo
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.messages.handles import Effects

_FACTORIES = {each.__name__: each for each in (list, set, dict, int, float, str, bool, tuple)}
_MAX_FIELDS = 255
_WORDS_OF_A_TWISTER = 624


class Composite(NamedTuple):
    """A pair of functions that split one type's values into plain data, and rebuild them."""

    parts: Callable[[Any], tuple[Any, ...]]
    build: Callable[..., Any]


def name_of(kind: type) -> str:
    """Return a class's name with its top-level package, such as "pandas.Series"."""
    return f"{str(kind.__module__).partition('.')[0].lstrip('_')}.{kind.__name__}"


@functools.lru_cache(maxsize=256)
def named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    """Return the class of named tuple with this name and these fields, the same one each time."""
    if len(fields) > _MAX_FIELDS:
        raise ValueError("too many fields")
    return collections.namedtuple(name, fields, rename=True, module="namedtuple")


def _range(start: int, stop: int, step: int, padding: np.ndarray) -> range:
    if len(range(start, stop, step)) * 8 != padding.nbytes:
        raise ValueError("a range of another length")
    return range(start, stop, step)


def _range_parts(value: range) -> tuple[Any, ...]:
    # Padded to the size of its entries, so that the limit on a message holds for it too.
    return value.start, value.stop, value.step, np.broadcast_to(np.int64(0), len(value))


def _clock(value: datetime.time | datetime.datetime) -> tuple[Any, ...]:
    return value.replace(tzinfo=None).isoformat(), zone_of(value), value.fold


def zone_of(value: Any) -> str | datetime.timedelta | None:
    """Return the name of a moment's time zone, or else its offset from UTC."""
    zone = value.tzinfo
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo's, or pytz's.
    return name or (zone and zone.utcoffset(value if hasattr(value, "year") else None))


def zone_from(zone: str | datetime.timedelta | None) -> datetime.tzinfo | None:
    """Return the time zone with the name or the offset that `zone_of` gave."""
    if isinstance(zone, str):
        return zoneinfo.ZoneInfo(zone)
    return None if zone is None else datetime.timezone(zone)


def _from_clock(kind: Any) -> Callable[..., Any]:
    return lambda text, zone, fold: kind.fromisoformat(text).replace(
        tzinfo=zone_from(zone), fold=fold
    )


def _generator(state: dict[str, Any]) -> np.random.Generator:
    # Seeding with the state too gives `rng.spawn` children that depend on it.
    bits = np.random.PCG64(int(state["state"]["state"]))
    bits.state = state  # type: ignore[assignment]
    return np.random.Generator(bits)


def random_state(key: Any, position: int, has_gauss: int, gauss: float) -> np.random.RandomState:
    """Return a RandomState from the parts of its state, or raise ValueError."""
    if position not in range(_WORDS_OF_A_TWISTER + 1):  # NumPy would read the memory there.
        raise ValueError("a position outside the state")
    generator = np.random.RandomState(0)
    generator.set_state(("MT19937", key, position, has_gauss, gauss))
    return generator


def _record(module: str, name: str) -> Composite:
    """Return the composite for a library's dict whose keys are attributes too."""

    def build(items: dict[str, Any]) -> Any:
        # NumPy would take `__array_interface__` for an address to read.
        public = {key: item for key, item in dict.items(items) if not key.startswith("_")}
        record = getattr(importlib.import_module(module), name)(**public)
        try:
            repr(record)  # Messages will show it, and SciPy's raises for some contents.
        except Exception:
            return public
        return record

    return Composite(lambda record: (dict(record),), build)


def _sparse(name: str) -> Composite:
    def parts(matrix: Any) -> tuple[Any, ...]:
        places = matrix.coords if name.startswith("coo") else (matrix.indices, matrix.indptr)
        return matrix.shape, matrix.data, *places

    def build(shape: tuple[int, ...], data: np.ndarray, *places: np.ndarray) -> Any:
        import scipy.sparse

        if name.startswith("coo"):
            return getattr(scipy.sparse, name)((data, places), shape)
        matrix = getattr(scipy.sparse, name)((data, *places), shape)
        matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indexes.
        return matrix

    return Composite(parts, build)


def _of_type(kind: type, value: Any) -> Any:
    """Return the value, or raise ValueError if it has another type, such as a huge count."""
    if not isinstance(value, kind):
        raise ValueError(f"not {kind.__name__}")
    return value


def _mapping(kind: type) -> Composite:
    return Composite(lambda d: (dict(d.items()),), lambda items: kind(_of_type(dict, items)))


COMPOSITES: dict[str, Composite] = {
    "tightbound.Effects": _mapping(Effects),
    "builtins.complex": Composite(lambda z: (z.real, z.imag), complex),
    "builtins.bytearray": Composite(lambda b: (bytes(b),), lambda b: bytearray(_of_type(bytes, b))),
    "builtins.slice": Composite(lambda s: (s.start, s.stop, s.step), slice),
    "builtins.range": Composite(_range_parts, _range),
    "builtins.dict_keys": Composite(lambda v: (dict.fromkeys(v),), lambda d: dict.keys(d)),
    "builtins.dict_items": Composite(lambda v: (dict(v),), lambda d: dict.items(d)),
    "builtins.dict_values": Composite(
        lambda v: (list(v),), lambda items: dict(enumerate(_of_type(list, items))).values()
    ),
    "collections.OrderedDict": _mapping(collections.OrderedDict),
    "collections.Counter": _mapping(collections.Counter),
    "collections.defaultdict": Composite(
        lambda d: (getattr(d.default_factory, "__name__", ""), dict(d)),
        lambda factory, items: collections.defaultdict(
            _FACTORIES.get(factory), _of_type(dict, items)
        ),
    ),
    "collections.deque": Composite(
        lambda d: (list(d), d.maxlen),
        lambda items, most: collections.deque(_of_type(list, items), most),
    ),
    "fractions.Fraction": Composite(
        lambda f: (int(f.numerator), int(f.denominator)), lambda top, bottom: Fraction(top, bottom)
    ),
    "decimal.Decimal": Composite(
        lambda d: (str(d),), lambda text: Decimal(text.lower().replace("snan", "nan"))
    ),
    "datetime.date": Composite(lambda day: (day.isoformat(),), datetime.date.fromisoformat),
    "datetime.datetime": Composite(_clock, _from_clock(datetime.datetime)),
    "datetime.time": Composite(_clock, _from_clock(datetime.time)),
    "datetime.timedelta": Composite(
        lambda t: (t.days, t.seconds, t.microseconds), datetime.timedelta
    ),
    "numpy.Generator": Composite(lambda rng: (rng.bit_generator.state,), _generator),
    "numpy.RandomState": Composite(lambda rng: rng.get_state()[1:], random_state),
    "scipy.OptimizeResult": _record("scipy.optimize", "OptimizeResult"),
    "sklearn.Bunch": _record("sklearn.utils", "Bunch"),
    "numpy.matrix": Composite(lambda m: (np.asarray(m),), lambda array: array.view(np.matrix)),
    "numpy.MaskedArray": Composite(
        lambda m: (np.asarray(m.data), np.ma.getmaskarray(m)),
        lambda data, mask: np.ma.MaskedArray(data, mask),
    ),
    **{
        f"scipy.{layout}_{kind}": _sparse(f"{layout}_{kind}")
        for layout in ("csr", "csc", "coo")
        for kind in ("array", "matrix")
    },
}


def loses_nothing(value: Any) -> bool:
    """Return True unless sending a value would lose something: a defaultdict's own factory."""
    if isinstance(value, collections.defaultdict):
        return value.default_factory is None or value.default_factory in _FACTORIES.values()
    return True
