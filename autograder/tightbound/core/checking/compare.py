"""Compares a result with the right one: its type, its shape, NaN, and then its value."""

from __future__ import annotations

import contextvars
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.containers import (
    Listed,
    SameNumbers,
    difference,
    first_difference,
    kind_of,
)
from tightbound.core.findings import Cause, Failure
from tightbound.core.messages import dataframes

TOLERANCE = contextvars.ContextVar("tolerance", default=(1e-4, 1e-5))  # Relative and absolute.
NO_RETURN = Cause("no-return", "It gives None. Check that every path ends in a `return`.")


def as_array(value: Any) -> np.ndarray | None:
    """The real numbers that a value holds, or None if it is not a block of them."""
    if type(value) is np.ndarray and value.dtype == float:
        return value
    if isinstance(value, (list, tuple)) and value:
        items = [as_array(item) for item in value] if not _all_numbers(value) else None
        if items is not None:
            if any(item is None for item in items):
                return None
            # A history may mix floats with 1 x 1 arrays.
            if len({np.shape(item) for item in items}) > 1:  # type: ignore[arg-type]
                return _flatten_numbers(items)
            value = items
    elif not isinstance(value, (np.ndarray, np.generic, int, float, list, tuple)):
        return as_array(value.to_numpy()) if dataframes.is_table(value) else None
    array = np.asarray(value)
    if array.dtype.kind == "c" and np.all(np.abs(array.imag) <= 1e-8 * (1 + np.abs(array.real))):
        array = array.real
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _all_numbers(values: Sequence[Any]) -> bool:
    return all(isinstance(item, (int, float)) for item in values)


def _flatten_numbers(items: Sequence[Any]) -> np.ndarray | None:
    return np.array([item.item() for item in items]) if all(i.size == 1 for i in items) else None


def conform(got: Any, like: Any, label: str, names: Sequence[str] = ()) -> Any:
    """`got` in the form of the reference's answer `like`, so that graders meet only one form.

    A tuple is several values. A list is a sequence of numbers whose length may differ.
    """
    if isinstance(like, tuple):
        several = isinstance(got, (tuple, list)) or (isinstance(got, np.ndarray) and got.ndim > 0)
        if not several or len(got) != len(like):
            listing = f": {', '.join(names)}" if names else ""
            message = f"{label} should be {len(like)} values{listing}."
            raise Failure("type", message, f"Got {show(got)}.", cause=_no_return(got))
        labels = names or [f"value {i + 1} of {label}" for i in range(len(like))]
        return tuple(conform(*each) for each in zip(got, like, labels, strict=True))
    if _is_in_form(got, like):
        return got
    if not _is_numbers(like, got):
        if kind_of(got) != kind_of(like) or (got is None and like is not None):
            message = f"{label} should be {kind_of(like) or f'of type {type(like).__name__}'}."
            raise Failure("type", message, f"Got {show(got)}.", cause=_no_return(got))
        return got
    array, due = as_array(got), np.asarray(like)
    if array is None:
        kind = "a real number" if due.ndim == 0 else "an array of real numbers"
        message = f"{label} should be {kind}."
        raise Failure("type", message, f"Got {show(got)}.", cause=_no_return(got))
    array = _conform_shape(array, due, isinstance(like, list) and due.ndim == 1, label)
    if not np.isfinite(array).all() and np.isfinite(due).all():
        what = "NaN" if np.isnan(array).any() else "an infinity"
        raise Failure("nan", f"{label} holds {what}.", f"Got {show(array)}.")
    if due.dtype.kind in "iu":
        if (array != np.round(array)).any() or (np.abs(array) > 2**53).any():
            raise Failure("type", f"{label} should hold whole numbers.", f"Got {show(array)}.")
        array = array.astype(int)
    if isinstance(like, list):
        listed = array.view(Listed)
        listed.original = got
        return listed
    return array.item() if due.ndim == 0 else array


def _is_in_form(got: Any, like: Any) -> bool:
    """By far the commonest case, and quick to tell."""
    if type(got) is type(like) is float:
        return math.isfinite(got)
    if not (type(got) is type(like) is np.ndarray and got.dtype == like.dtype == float):
        return False
    return got.shape == like.shape != () and (got is like or _are_finite(got))


def _are_finite(array: np.ndarray) -> bool:
    return np.count_nonzero(np.isfinite(array)) == array.size  # Twice as quick as `.all()`.


def _is_numbers(like: Any, got: Any) -> bool:
    """Whether the right answer is a number or a block of them, which floats hold exactly."""
    if type(like) is float or (type(like) is np.ndarray and like.dtype.kind == "f"):
        return True
    if like is None or isinstance(like, bool) or kind_of(like) not in ("", "a list"):
        return False
    if isinstance(like, list) and not like:
        return as_array(got) is not None
    try:
        block = np.asarray(like)
    except ValueError:  # A ragged list.
        return False
    is_huge = block.dtype.kind in "iu" and bool((np.abs(block) > 2**53).any())
    return block.dtype.kind in "biufc" and as_array(block) is not None and not is_huge


def _conform_shape(array: np.ndarray, due: np.ndarray, any_length: bool, label: str) -> np.ndarray:
    if due.ndim == 0 and array.size == 1 and array.ndim <= 2:
        return array.reshape(())
    if any_length and array.ndim and array.size == len(array):
        return array.reshape(-1)
    if array.shape == due.shape:
        return array
    message = f"{label} has the wrong shape."
    if due.ndim == 0:
        message = f"{label} should be one number, not an array."
    elif array.ndim != due.ndim:
        message = f"{label} should have {due.ndim} {'axis' if due.ndim == 1 else 'axes'}."
    raise Failure("shape", message, f"Its shape is {array.shape}, and should be {due.shape}.")


def _no_return(got: Any) -> Cause | None:
    return NO_RETURN if got is None else None


def close(got: Any, want: Any, rtol: float | None = None, atol: float | None = None) -> bool:
    """Whether two answers are equal within the course's tolerance. NaN equals NaN."""
    return first_difference(got, want, _same_numbers(rtol, atol)) is None


def gap(got: Any, want: Any, rtol: float | None = None, atol: float | None = None) -> str | None:
    """Where two answers first differ by more than the tolerance."""
    return difference(got, want, _same_numbers(rtol, atol))


def _same_numbers(rtol: float | None, atol: float | None) -> SameNumbers:
    def same_numbers(x: Any, y: Any) -> bool | None:
        if type(x) is type(y) is int and abs(y) > 2**53:
            return x == y
        is_block = not isinstance(y, tuple) and _is_numbers(y, x)
        a, b = (as_array(x), as_array(y)) if is_block else (None, None)
        if a is None or b is None:
            return None
        return a.shape == b.shape and bool(within(a, b, rtol, atol).all())

    return same_numbers


def within(
    a: np.ndarray, b: np.ndarray, rtol: float | None = None, atol: float | None = None
) -> np.ndarray:
    usual = TOLERANCE.get()
    rtol, atol = usual[0] if rtol is None else rtol, usual[1] if atol is None else atol
    if _are_finite(b):
        return np.abs(a - b) <= atol + rtol * np.abs(b)
    return np.isclose(a, b, rtol, atol, equal_nan=True)


def show(value: Any) -> str:
    if isinstance(value, (tuple, list)) and as_array(value[:50]) is None:
        return f"a {type(value).__name__} of {len(value)} values"
    if isinstance(value, (np.ndarray, list, tuple)) and (array := as_array(value)) is not None:
        flat = ", ".join(f"{number:.6g}" for number in array.flat[:6])
        return f"[{flat}{', ...' if array.size > 6 else ''}] of shape {array.shape}"
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:100]
