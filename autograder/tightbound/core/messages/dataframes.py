"""DataFrames and Series as plain data. pandas is imported only where one turns up."""

from __future__ import annotations

import contextlib
import re
import sys
from typing import Any

import numpy as np

_KEPT_TYPES = re.compile(
    r"datetime64\[\w+(, [\w/+:-]+)?\]|category|boolean|(Int|Float|int|float)\d+|str|string"
)


def is_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas and isinstance(value, (pandas.DataFrame, pandas.Series)))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas and (value is pandas.NA or value is pandas.NaT))


def taken_apart(table: Any) -> tuple[Any, ...]:
    """Its rows' labels, its columns' labels (or a Series' name, in a list), and its columns."""
    if table.ndim == 1:
        return _labels(table.index), [table.name], [_column(table)]
    return _labels(table.index), _labels(table.columns), [_column(c) for _, c in table.items()]


def put_together(rows: Any, columns: Any, values: Any) -> Any:
    import pandas

    index = _index(pandas, *rows)
    series = [_series(pandas, *column) for column in values]
    if isinstance(columns, list):
        return series[0].set_axis(index).rename(columns[0])
    frame = pandas.DataFrame(dict(enumerate(series)), pandas.RangeIndex(len(index)))
    return frame.set_axis(index).set_axis(_index(pandas, *columns), axis=1)


def _labels(index: Any) -> tuple[Any, ...]:
    return list(index.names), [_column(index.get_level_values(n)) for n in range(index.nlevels)]


def _column(values: Any) -> tuple[str, Any]:
    is_numbers = isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufc"
    return str(values.dtype), values.to_numpy() if is_numbers else values.tolist()


def _series(pandas: Any, dtype: str, values: Any) -> Any:
    series = pandas.Series(values, dtype=None if isinstance(values, np.ndarray) else object)
    with contextlib.suppress(TypeError, ValueError):
        return series.astype(dtype) if _KEPT_TYPES.fullmatch(dtype) else series
    return series


def _index(pandas: Any, names: list[Any], levels: list[Any]) -> Any:
    arrays = [_series(pandas, *level) for level in levels]
    if len(arrays) == 1:
        return pandas.Index(arrays[0], name=names[0])
    return pandas.MultiIndex.from_arrays(arrays, names=names)
