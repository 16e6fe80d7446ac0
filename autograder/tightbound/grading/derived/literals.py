"""Writes plain data as the Python that makes it."""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from tightbound.core.messages import dataframes

_WIDTH = 88


def literal(value: Any) -> str:
    """It may use `np`, `pd` and `datetime`."""
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape}, {value.dtype.name!r})"
        return _listing("np.array(", [literal(value.tolist())], ")")
    if dataframes.is_table(value):
        return _table(value)
    if isinstance(value, np.random.Generator):
        return "np.random.default_rng(0)"
    if isinstance(value, dict):
        return _listing("{", (f"{literal(k)}: {literal(v)}" for k, v in value.items()), "}")
    if isinstance(value, (set, frozenset)):
        return _listing(f"{type(value).__name__}([", sorted(map(literal, value)), "])")
    if isinstance(value, list):
        return _listing("[", map(literal, value), "]")
    if isinstance(value, tuple):
        if len(value) == 1:
            return f"({literal(value[0])},)"
        return _listing("(", map(literal, value), ")")
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
    if isinstance(value, datetime.datetime):
        return f"datetime.datetime.fromisoformat({value.isoformat()!r})"
    return "None" if dataframes.is_missing(value) else repr(value)


def _table(table: Any) -> str:
    index = f"index={literal(table.index.tolist())}"
    if table.ndim == 1:
        return _listing("pd.Series(", [literal(table.tolist()), index, f"name={table.name!r}"], ")")
    return _listing("pd.DataFrame(", [literal(table.to_dict("list")), index], ")")


def _listing(opening: str, items: Iterable[str], closing: str) -> str:
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(items) == 1 or (len(line) <= _WIDTH and "\n" not in line):
        return line
    rows = [""]
    for item in items:
        if rows[-1] and len(rows[-1]) + len(item) > _WIDTH:
            rows.append("")
        rows[-1] += f"{item}, "
    inside = "\n".join(row.rstrip() for row in rows).replace("\n", "\n    ")
    return f"{opening}\n    {inside}\n{closing}"
