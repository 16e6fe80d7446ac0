"""pandas' tables, indexes, arrays and scalars as simpler parts. pandas is imported on first use.

pandas' own formats will not do: JSON and CSV lose types, Arrow needs a package that few courses
have, and pickle runs code. So each column goes as the NumPy arrays that pandas keeps it in.
"""

from __future__ import annotations

import importlib
import math
import sys
import zlib
from typing import Any

import numpy as np

from tightbound.core.messages.composites import Composite, zone_from, zone_of

_MOST_SUMMED, _LARGEST_SUMMED = 2_000, 1e300  # The entries of a table, and the size of a number.


def _pandas() -> Any:
    return importlib.import_module("pandas")


def is_table(value: Any) -> bool:
    """Return True for a DataFrame or a Series."""
    pandas = sys.modules.get("pandas")
    return bool(pandas and isinstance(value, (pandas.DataFrame, pandas.Series)))


def is_column(value: Any) -> bool:
    """Return True for an Index, a Categorical or another of pandas' one-dimensional arrays."""
    pandas = sys.modules.get("pandas")
    return bool(pandas and isinstance(value, (pandas.Index, pandas.api.extensions.ExtensionArray)))


def is_missing(value: Any) -> bool:
    """Return True for pandas' NA or NaT."""
    pandas = sys.modules.get("pandas")
    return bool(pandas and (value is pandas.NA or value is pandas.NaT))


def checksums(table: Any) -> np.ndarray:
    """Return a fraction for each column that depends on its entries, and not on their order.

    Tracing compares these, since a filter or a join works out no new number.
    """
    return np.array([math.fsum(map(_checksum, column)) for column in _entries_if_small(table)])


def floats_in(table: Any) -> list[float]:
    """Return those entries of a small table that are floats."""
    return [e for column in _entries_if_small(table) for e in column if isinstance(e, float)]


def _entries_if_small(table: Any) -> list[list[Any]]:
    is_small = is_table(table) and table.size <= _MOST_SUMMED
    return [entries for _, entries in taken_apart(table)[2]] if is_small else []


def _checksum(entry: Any) -> float:
    if isinstance(entry, (int, float)) and abs(entry) < _LARGEST_SUMMED:
        return math.e + math.asinh(entry)  # Rounding error in an entry stays rounding error.
    text = "" if entry is None or isinstance(entry, float) else str(entry)
    return math.pi + zlib.crc32(text.encode(errors="replace")) / 2**32


def columns_of(table: Any) -> list[Any]:
    """Return each column of a DataFrame as a Series, or a Series as the only one."""
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def taken_apart(table: Any) -> tuple[Any, ...]:
    """Return a table's labels and columns as lists and tuples, with the kind of each dtype."""
    labels = [table.name] if table.ndim == 1 else table.columns.tolist()
    entries = [
        (column.dtype.kind, [None if is_missing(item) else item for item in column.tolist()])
        for column in columns_of(table)
    ]
    return table.index.tolist(), labels, entries


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _series(values: Any, index: Any = None, name: Any = None, attrs: Any = ()) -> Any:
    series = _pandas().Series(values, index, values.dtype, name)
    series.attrs = attrs
    return series


def _frame(index: Any, labels: Any, columns: list[Any], attrs: Any) -> Any:
    pandas = _pandas()
    if any(len(values) != len(index) for values in columns):
        raise ValueError("columns of different lengths")
    numbered = {number: _series(values) for number, values in enumerate(columns)}
    frame = pandas.DataFrame(numbered, None if columns else index)
    frame = frame.set_axis(index).set_axis(labels, axis=1)
    frame.attrs = attrs
    return frame


def _index(values: Any, name: Any, frequency: str | None = None) -> Any:
    index = _pandas().Index(values, values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


def _in_utc(moments: Any) -> tuple[Any, ...]:
    if moments.tz is None:
        return moments.to_numpy(), None
    return moments.tz_convert(None).to_numpy(), zone_of(_pandas().Timestamp(0, tz=moments.tz))


def _in_zone(moments: Any, zone: Any) -> Any:
    if zone is None:
        return moments
    known = zone_from(zone)  # Fails on a name such as "dateutil/...", whose file pandas would open.
    # By its name, so that it gets the class of zone that this version of pandas uses.
    return moments.tz_localize("UTC").tz_convert(zone if isinstance(zone, str) else known)


def _masked(name: str) -> Composite:
    return Composite(
        lambda array: (array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna()),
        lambda data, mask: getattr(_pandas().arrays, name)(data, mask),
    )


def _text(entries: np.ndarray, is_nullable: bool) -> Any:
    pandas = _pandas()
    dtype = pandas.StringDtype() if is_nullable else pandas.StringDtype(na_value=np.nan)
    return pandas.array(entries, dtype)


def _timedelta(value: np.timedelta64) -> Any:
    return _pandas().Timedelta(value)


_INDEX = Composite(lambda index: (_values(index), index.name), _index)
_TIMED_INDEX = Composite(lambda index: (_values(index), index.name, index.freqstr), _index)
_TEXT = Composite(
    lambda array: (array.to_numpy(object, na_value=None), is_missing(array.dtype.na_value)), _text
)
_PANDAS: dict[str, Composite] = {
    "DataFrame": Composite(
        lambda t: (t.index, t.columns, [_values(column) for _, column in t.items()], t.attrs),
        _frame,
    ),
    "Series": Composite(lambda s: (_values(s), s.index, s.name, s.attrs), _series),
    **dict.fromkeys(["Index", "CategoricalIndex", "IntervalIndex", "PeriodIndex"], _INDEX),
    **dict.fromkeys(["DatetimeIndex", "TimedeltaIndex"], _TIMED_INDEX),
    "RangeIndex": Composite(
        lambda index: (range(index.start, index.stop, index.step), index.name),
        lambda numbers, name: _pandas().RangeIndex.from_range(numbers, name),
    ),
    "MultiIndex": Composite(
        lambda index: (list(index.levels), list(index.codes), list(index.names)),
        lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    ),
    "Categorical": Composite(
        lambda array: (array.codes, array.categories, array.ordered),
        lambda *parts: _pandas().Categorical.from_codes(*parts),
    ),
    **{name: _masked(name) for name in ("IntegerArray", "FloatingArray", "BooleanArray")},
    **dict.fromkeys(["StringArray", "StringArrayNumpySemantics", "ArrowStringArray"], _TEXT),
    "DatetimeArray": Composite(
        _in_utc, lambda moments, zone: _in_zone(_pandas().DatetimeIndex(moments), zone).array
    ),
    "TimedeltaArray": Composite(
        lambda array: (array.to_numpy(),), lambda spans: _pandas().TimedeltaIndex(spans).array
    ),
    "PeriodArray": Composite(
        lambda array: (array.asi8, array.freqstr),
        lambda numbers, span: _pandas().arrays.PeriodArray(numbers, _pandas().PeriodDtype(span)),
    ),
    "IntervalArray": Composite(
        lambda array: (array.left, array.right, array.closed),
        lambda *parts: _pandas().arrays.IntervalArray.from_arrays(*parts),
    ),
    "SparseArray": Composite(
        lambda array: (array.to_dense(), array.fill_value),
        lambda dense, fill: _pandas().arrays.SparseArray(dense, fill_value=fill),
    ),
    "NumpyExtensionArray": Composite(
        lambda array: (array.to_numpy(),), lambda data: _pandas().arrays.NumpyExtensionArray(data)
    ),
    "Timestamp": Composite(
        lambda moment: (moment.to_datetime64(), zone_of(moment)),
        lambda moment, zone: _in_zone(_pandas().Timestamp(moment), zone),
    ),
    "Timedelta": Composite(lambda span: (span.to_timedelta64(),), _timedelta),
    "Period": Composite(
        lambda period: (period.ordinal, period.freqstr),
        lambda number, span: _pandas().Period(ordinal=number, freq=span),
    ),
    "Interval": Composite(
        lambda i: (i.left, i.right, i.closed), lambda *parts: _pandas().Interval(*parts)
    ),
    "NAType": Composite(lambda missing: (), lambda: _pandas().NA),
    "NaTType": Composite(lambda missing: (), lambda: _pandas().NaT),
}
COMPOSITES = {f"pandas.{name}": composite for name, composite in _PANDAS.items()}
