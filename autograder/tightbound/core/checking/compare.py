"""Compares the numbers in a result with the right ones, within the assignment's tolerance."""

from __future__ import annotations

import contextvars
import sys
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from tightbound.core.checking.containers import (
    SameNumbers,
    difference,
    first_difference,
    has_items,
    items_of,
    kind_in_words,
    ordinary,
)
from tightbound.core.messages import dataframes
from tightbound.core.messages.arguments import is_sparse
from tightbound.core.messages.handles import Opaque

Tolerance = tuple[float, float | None]  # Relative, and absolute if the course has set that.
TOLERANCE = contextvars.ContextVar[Tolerance]("tolerance", default=(1e-4, None))
# The sizes of right answers that are 0 but for rounding error. See tiny_values.py.
ROUNDING_ERRORS = contextvars.ContextVar[Collection[float]]("rounding errors", default=())
# The default absolute tolerance forgives a guard such as 1e-6 on a covariance's diagonal. It is
# never more than this share of the right answer's largest entry, or a tiny one would be right at 0.
USUAL_ATOL, LARGEST_SHARE = 1e-5, 1e-3
LARGEST_EXACT_INTEGER = 2**53  # Beyond it, a float cannot tell neighbouring integers apart.
_NEGLIGIBLE_IMAGINARY = 1e-8  # Of the real part. `np.linalg.eig` leaves as much on a real result.
_EXACT_NUMBERS = (Fraction, Decimal)
_SHOWN_ENTRIES, _SHOWN_CHARACTERS = 6, 100


def as_array(value: Any) -> np.ndarray | None:
    """Return a number, or a rectangular container of real numbers, as floats. Else return None."""
    if type(value) is np.ndarray and value.dtype == float:
        return value
    value = ordinary(value)
    if isinstance(value, _EXACT_NUMBERS):
        is_too_large = isinstance(value, Fraction) and abs(value) > sys.float_info.max
        return None if is_too_large else np.array(float(value))
    if isinstance(value, (list, tuple)) and not all(isinstance(x, (int, float)) for x in value):
        return _stacked(value)
    if not isinstance(value, (np.ndarray, int, float, complex, list, tuple)):
        return as_array(value.to_numpy()) if dataframes.is_table(value) else None
    array = np.asarray(value)
    if array.dtype.kind == "c" and _is_real(array):
        array = array.real
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _is_real(array: np.ndarray) -> bool:
    return bool(np.all(np.abs(array.imag) <= _NEGLIGIBLE_IMAGINARY * (1 + np.abs(array.real))))


def _stacked(items: Sequence[Any]) -> np.ndarray | None:
    if any(map(is_sparse, items)):  # Many of them would be huge as one array.
        return None
    arrays = [array for array in map(as_array, items) if array is not None]
    if len(arrays) < len(items):
        return None
    if len({array.shape for array in arrays}) == 1:
        return np.array(arrays)
    # A history of losses may mix floats with 1 x 1 arrays.
    are_single = all(a.size == 1 for a in arrays) and not any(type(i) is list for i in items)
    return np.array([a.item() for a in arrays]) if are_single else None


def all_finite(array: np.ndarray) -> bool:
    return np.count_nonzero(np.isfinite(array)) == array.size  # Twice as quick as `.all()`.


def is_huge_integer(value: Any) -> bool:
    """Return True for an int that is too large to be compared as a float."""
    return isinstance(value, int) and abs(value) > LARGEST_EXACT_INTEGER


def is_numeric(right: Any, got: Any) -> bool:
    """Return True if the right answer is a number, or a rectangular list or array of numbers.

    Floats must hold them exactly. An empty list counts if the student's `got` holds numbers.
    """
    if type(right) is float or (type(right) is np.ndarray and right.dtype.kind == "f"):
        return True
    if right is None or isinstance(right, bool) or kind_in_words(right) not in ("", "a list"):
        return False
    if isinstance(right, list) and not right:
        return as_array(got) is not None
    try:
        block = np.asarray(right)
    except ValueError:  # A ragged list.
        return False
    is_huge = block.dtype.kind in "iu" and bool((np.abs(block) > LARGEST_EXACT_INTEGER).any())
    return block.dtype.kind in "biufc" and not is_huge and as_array(right) is not None


def close(got: Any, want: Any, rtol: float | None = None, atol: float | None = None) -> bool:
    """Return True if two answers are equal within the tolerance. NaN equals NaN."""
    return first_difference(got, want, _same_numbers(rtol, atol)) is None


def is_uniform(value: Any) -> bool:
    """Return True for an array of several numbers that are all alike, such as zeros."""
    array = as_array(value)
    return array is not None and array.size > 1 and close(array, np.full_like(array, array.flat[0]))


def gap(got: Any, want: Any, rtol: float | None = None, atol: float | None = None) -> str | None:
    """Return a sentence on where two answers first differ by more than the tolerance, or None."""
    return difference(got, want, _same_numbers(rtol, atol))


def _same_numbers(rtol: float | None, atol: float | None) -> SameNumbers:
    def same_numbers(got: Any, want: Any) -> bool | None:
        is_huge = type(got) is int and is_huge_integer(want)
        if is_huge or (isinstance(want, _EXACT_NUMBERS) and rtol == atol == 0):
            return None
        if (right := _block(want, got)) is None:
            return None
        own = _complex_block(got) if right.dtype.kind == "c" else as_array(got)
        if own is None:
            return None
        return own.shape == right.shape and bool(matching(own, right, want, rtol, atol).all())

    return same_numbers


def _block(right: Any, got: Any) -> np.ndarray | None:
    """Return the right answer as an array if it is compared as one, or else None."""
    if isinstance(right, tuple):
        return None
    if isinstance(right, _EXACT_NUMBERS) or is_numeric(right, got):
        return as_array(right)
    is_complex = isinstance(right, (complex, np.ndarray)) and np.iscomplexobj(right)
    return np.asarray(right) if is_complex else None


def _complex_block(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value) if kind_in_words(value) in ("", "a list") else np.array(None)
    except ValueError:  # A ragged list.
        return None
    return array if array.dtype.kind in "biufc" else None


def blocks_in(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, np.ndarray]]:
    """Yield each number or numeric array in a nested value, after the keys that lead to it."""
    value = ordinary(value)
    if (block := _block(value, value)) is not None:
        yield path, block
    elif has_items(value):
        for key, item in items_of(value):
            yield from blocks_in(item, (*path, key))


def size_of(array: Any) -> float:
    """Return the largest absolute value among an array's finite entries."""
    sizes = np.abs(array)
    return float(np.maximum.reduce(sizes, None, where=np.isfinite(sizes), initial=0))


def scaled_to(right: Any, allowance: float) -> float:
    """Return the absolute tolerance `allowance`, lowered if the right answer is tiny."""
    size = size_of(right)
    if size == 0 or size in ROUNDING_ERRORS.get():
        return allowance
    return min(allowance, LARGEST_SHARE * size)


def matching(
    got: np.ndarray, want: np.ndarray, original: Any, rtol: float | None, atol: float | None
) -> np.ndarray:
    """Return for each entry of `got` whether it is within the tolerance of that of `want`.

    `original` is the right answer before it became floats. If it holds integers, and the check sets
    no tolerance of its own, a neighbouring integer is never near enough.
    """
    sample = next(iter(original), None) if isinstance(original, (list, tuple)) else original
    is_integer = type(sample) is int or getattr(sample, "dtype", want.dtype).kind in "iu"
    is_exact = is_integer and rtol is None and atol is None
    usual = TOLERANCE.get()
    rtol, atol = usual[0] if rtol is None else rtol, usual[1] if atol is None else atol
    if atol is None:
        atol = scaled_to(want, USUAL_ATOL)
    if not all_finite(want):
        return np.isclose(got, want, rtol, atol, equal_nan=True)
    error = np.abs(got - want)
    is_near = error <= atol + rtol * np.abs(want)
    return is_near & (error < 0.5) if is_exact else is_near


def show(value: Any) -> str:
    """Return a short description of a value, for a message."""
    array = as_array(value) if isinstance(value, (np.ndarray, list, tuple)) else None
    if array is not None:
        flat = ", ".join(f"{number:.6g}" for number in array.flat[:_SHOWN_ENTRIES])
        return f"[{flat}{', ...' if array.size > _SHOWN_ENTRIES else ''}] of shape {array.shape}"
    if isinstance(value, (tuple, list)):
        return f"a {type(value).__name__} of {len(value)} values"
    if isinstance(value, Opaque):
        return f"a {value.type_name}"
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:_SHOWN_CHARACTERS]
