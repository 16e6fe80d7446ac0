"""Compares text, containers and tables, and says where two of them first differ."""

from __future__ import annotations

import datetime
import math
import numbers
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from typing import Any

import numpy as np

from tightbound.core.messages import dataframes
from tightbound.core.messages.arguments import is_sparse
from tightbound.core.messages.handles import Opaque

# Whether two numbers or arrays count as equal. None if they are not both numbers.
SameNumbers = Callable[[Any, Any], "bool | None"]
_KINDS: dict[type, str] = {
    str: "text",
    bytes: "bytes",
    dict: "a dict",
    set: "a set",
    frozenset: "a set",
}
_KINDS |= {list: "a list", tuple: "a list", np.ndarray: "a list", Opaque: "an object"}
_OF_CATEGORIES = ("categorical", "order")  # The items that only a categorical column has.
_MAX_DENSE = 4_000_000  # The entries of a sparse matrix that is compared as an array.


class Listed(np.ndarray):
    """The array that a returned list of numbers becomes, so that a check can compute with it.

    `==` with a list and `bool` still give what they would for the `original` list.
    """

    original: Any = None
    verdict: bool | None = None

    def __eq__(self, other: object) -> Any:
        return self._compared(other, np.equal, lambda same: same)

    def __ne__(self, other: object) -> Any:
        return self._compared(other, np.not_equal, lambda same: not same)

    def __bool__(self) -> bool:
        if self.verdict is not None:
            return self.verdict
        return bool(len(self)) if self.original is not None else bool(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def _compared(self, other: Any, compare: np.ufunc, verdict: Callable[[bool], bool]) -> Any:
        if self.original is None or not isinstance(other, (list, Listed)):
            return compare(np.asarray(self), other)
        is_same = difference(self, other) is None
        if len(other) != len(self):
            return np.bool_(verdict(is_same))
        entries = np.asarray(compare(np.asarray(self), np.asarray(other))).view(Listed)
        entries.verdict = verdict(is_same)
        return entries


def ordinary(value: Any) -> Any:
    """Convert a value such as a range or a sparse matrix to a plain number, list or array."""
    if type(value) in (float, int, str, list, tuple, dict):
        return value
    if isinstance(value, (np.ndarray, np.generic)):
        return _ordinary_array(value)
    if isinstance(value, (range, deque, MappingView)) or dataframes.is_column(value):
        return list(value)
    if isinstance(value, bytearray):
        return bytes(value)
    if is_sparse(value):
        return value.toarray() if math.prod(value.shape) <= _MAX_DENSE else _nonzeros_of(value)
    return None if dataframes.is_missing(value) else value


def _nonzeros_of(matrix: Any) -> dict[str, Any]:
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    # As text and bytes, so that no tolerance applies to a position.
    places = np.array(entries.coords, np.int64).tobytes()
    return {"shape": str(entries.shape), "places": places, "values": entries.data}


def _ordinary_array(value: Any) -> Any:
    if value.dtype.kind in "mM":
        return value.astype(f"{value.dtype.kind}8[us]").tolist()
    if isinstance(value, np.generic) or value.dtype.kind not in "biufc":
        return float(value) if isinstance(value, np.floating) else value.tolist()
    if hasattr(value, "mask"):
        return value.astype(float).filled(np.nan)
    return np.asarray(value) if isinstance(value, np.matrix) else value


def as_listed(value: Any) -> Any:
    """Return the entries of a Series as a list, since one may stand for that, or else the value."""
    return value.tolist() if dataframes.is_table(value) and value.ndim == 1 else value


def kind_in_words(value: Any) -> str:
    """Return a value's kind in words, such as "text" or "a dict", or "" for a number or None."""
    value = ordinary(value)
    if dataframes.is_table(value):
        return f"a {type(value).__name__}"
    return next((kind for each, kind in _KINDS.items() if isinstance(value, each)), "")


def has_items(value: Any) -> bool:
    """Return True for a container, an array or a table, and False for text or a single value."""
    return kind_in_words(value) not in ("", "text", "bytes", "an object")


def with_items(container: Any, items: Iterable[Any]) -> Any:
    """Return a list, set or tuple of the container's own type, named or not, with other items."""
    return getattr(type(container), "_make", type(container))(items)


def difference(got: Any, want: Any, same: SameNumbers | None = None) -> str | None:
    """Return a sentence on where two values first differ, or None if they are equal.

    `same` compares their numbers. Without it, those must be equal exactly.
    """
    describe = first_difference(got, want, same)
    return describe() if describe else None


def first_difference(
    got: Any, want: Any, same: SameNumbers | None = None, at: str = ""
) -> Callable[[], str] | None:
    """Return None if two values are equal, or else a function that says where they first differ.

    The description is left for later, since printing arrays costs more than comparing them.
    """
    if not same:
        got, want = (each.original if _is_listed(each) else each for each in (got, want))
    got, want = ordinary(got), ordinary(want)
    got = as_listed(got) if same and kind_in_words(want) == "a list" else got
    verdict = same(got, want) if same else None
    if verdict is None:
        verdict = _equal_as_wholes(got, want, is_exact=not same)
    if verdict is None:
        return _first_differing_item(got, want, same, at)
    return None if verdict else _unequal(got, want, at)


def _equal_as_wholes(got: Any, want: Any, is_exact: bool) -> bool | None:
    """Return whether two values are equal, or None if that depends on their items."""
    kind = kind_in_words(want)
    if kind_in_words(got) != kind or (is_exact and _is_list_for_tuple(got, want)):
        return False
    if isinstance(want, Opaque):
        return bool(got.id and want.id)
    if isinstance(got, datetime.date) and isinstance(want, datetime.date):
        return _are_equal(_as_a_time(got), _as_a_time(want))
    if not has_items(want) or (kind == "a set" and is_exact):
        return _are_equal(got, want)
    return None


def _as_a_time(day: datetime.date) -> datetime.date:
    """Return a date as its midnight, which is how pandas and NumPy hold a day."""
    is_a_time = isinstance(day, datetime.datetime)
    return day if is_a_time else datetime.datetime.combine(day, datetime.time())


def _first_differing_item(
    got: Any, want: Any, same: SameNumbers | None, at: str
) -> Callable[[], str] | None:
    ours, theirs = dict(items_of(got)), dict(items_of(want))
    if dataframes.is_table(want):  # A column may be categorical where the right one is not.
        ours = {key: ours[key] for key in ours if key in theirs or key not in _OF_CATEGORIES}
    if ours.keys() != theirs.keys():
        if isinstance(want, dict) or dataframes.is_table(want):
            odd = min(map(repr, ours.keys() ^ theirs.keys()))
            return lambda: f"{_place(at)}the key {odd[:100]} is in one and not in the other."
        return lambda: f"{_place(at)}the length is {len(ours)}, and should be {len(theirs)}."
    if isinstance(want, OrderedDict) and list(ours) != list(theirs):
        return lambda: f"{_place(at)}the keys are {list(ours)!r:.200}, in the wrong order."
    found = (
        first_difference(ours[key], item, same, f"{at}[{key!r}]") for key, item in theirs.items()
    )
    return next(filter(None, found), None)


def _is_list_for_tuple(got: Any, want: Any) -> bool:
    are_sequences = isinstance(got, (list, tuple)) and isinstance(want, (list, tuple))
    return are_sequences and isinstance(got, list) != isinstance(want, list)


def _are_equal(got: Any, want: Any) -> bool:
    """Return `got == want`, but True for two NaNs, and False where that comparison raises."""
    try:
        return bool(got == want or (got != got and want != want))
    except (ValueError, TypeError):
        return False


def is_well_formed(got: Any, like: Any) -> bool:
    """Return True if `got` has the types, keys and lengths of `like`, whatever its values are."""
    are_numbers = isinstance(got, numbers.Number) and isinstance(like, numbers.Number)
    if type(got) is not type(like) and not are_numbers:
        return False
    if isinstance(like, Opaque):
        return set(got.lacks.split()) <= set(like.lacks.split())
    got, like = ordinary(got), ordinary(like)
    if isinstance(got, np.ndarray) and isinstance(like, np.ndarray):
        return got.shape == like.shape
    if not has_items(like):
        return not isinstance(like, str) or len(got) == len(like)
    ours, theirs = dict(items_of(got)), dict(items_of(like))
    return ours.keys() == theirs.keys() and all(
        is_well_formed(ours[k], v) for k, v in theirs.items()
    )


def leaves(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Yield each number or text in a nested value, after the keys that lead to it."""
    value = ordinary(value)
    if kind_in_words(value) in ("", "text", "bytes") or getattr(value, "ndim", 1) == 0:
        yield path, np.asarray(value).item() if isinstance(value, np.ndarray) else value
    elif isinstance(value, (set, frozenset)):
        yield from (((*path, item), item) for item in value)
    elif not isinstance(value, Opaque):
        for key, item in items_of(value):
            yield from leaves(item, (*path, key))


def _is_listed(value: Any) -> bool:
    return isinstance(value, Listed) and value.original is not None


def items_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """Return the parts of a container or a table, each after its key. A set's are sorted."""
    if dataframes.is_table(value):
        return _items_of_table(value)
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, (set, frozenset)):
        return enumerate(sorted(value, key=_numbers_first))
    return enumerate(np.atleast_1d(value).tolist() if isinstance(value, np.ndarray) else value)


def _items_of_table(table: Any) -> Iterator[tuple[str, Any]]:
    yield "index", table.index.tolist()
    if table.ndim == 2:
        yield "columns", table.columns.tolist()
        for number, (_, column) in enumerate(table.items()):
            yield f"column {number}", column.reset_index(drop=True)
        return
    # NaN, None, NA and NaT all mean that an entry is missing.
    entries = zip(table.tolist(), table.isna().tolist(), strict=True)
    yield "values", [math.nan if is_missing else entry for entry, is_missing in entries]
    if table.dtype.name == "category":
        yield "categorical", True
        if table.dtype.ordered:
            yield "order", table.dtype.categories.tolist()


def _numbers_first(item: Any) -> tuple[int, float, str]:
    return (0, item, "") if isinstance(item, (int, float)) else (1, 0, repr(item))


def _place(at: str) -> str:
    return f"At {at[:200]}: " if at else "Overall: "


def _unequal(got: Any, want: Any, at: str) -> Callable[[], str]:
    def describe() -> str:
        with np.printoptions(legacy="1.25"):  # 0.5, and not np.float64(0.5).
            return f"{_place(at)}got {got!r:.200}, expected {want!r:.200}."

    return describe
