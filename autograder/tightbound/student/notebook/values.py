"""What can be told of a value in the kernel: how to write it down, and whether it can change."""

from __future__ import annotations

import math
import numbers
from collections.abc import Collection
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

NUMPY = "_numpy"  # The name under which a literal finds NumPy.
MAX_ITEMS = 10_000
_CONSTANTS = (str, bytes, numbers.Number, np.generic, range, type(None), type(...))


def literal(value: Any) -> str | None:
    """Code that gives exactly this value. None unless it is plain data of a modest size."""
    try:
        return _literal(value)
    except (ValueError, RecursionError):
        return None


def _literal(value: Any) -> str:
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind in (str, bytes, bool, int, float, type(None)):
        return repr(value)
    if kind is np.ndarray or isinstance(value, np.generic):
        if value.dtype.kind in "biufU" and value.size <= MAX_ITEMS:
            flat = f"{NUMPY}.array({_literal(value.ravel().tolist())}, '{value.dtype}')"
            return f"{flat}.reshape({value.shape})" if kind is np.ndarray else f"{flat}[0]"
    elif kind in (list, tuple, set, dict) and len(value) <= MAX_ITEMS:
        if kind is dict:
            return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
        items = f"[{', '.join(map(_literal, value))}]"
        return items if kind is list else f"{kind.__name__}({items})"
    raise ValueError("not plain data")


def can_change(value: Any, own_modules: Collection[str]) -> bool:
    """Whether code that only mentions it could leave it changed. Libraries are taken not to."""
    if isinstance(value, tuple):
        return any(can_change(item, own_modules) for item in value)
    if isinstance(value, ModuleType):
        return value.__name__ in own_modules and _holds_data(vars(value))
    if not callable(value):
        return not isinstance(value, _CONSTANTS)
    if getattr(value, "__module__", None) not in ("__main__", *own_modules):
        return False
    if isinstance(value, FunctionType) and value.__module__ != "__main__":
        return _holds_data(value.__globals__)
    defaults = getattr(value, "__defaults__", None) or ()
    return (
        bool(getattr(value, "__closure__", None))
        or _holds_data(getattr(value, "__dict__", {}))
        or not all(isinstance(each, _CONSTANTS) for each in defaults)
    )


def _holds_data(attributes: Any) -> bool:
    return any(
        not (name.startswith("__") or callable(value) or isinstance(value, ModuleType))
        for name, value in attributes.items()
    )
