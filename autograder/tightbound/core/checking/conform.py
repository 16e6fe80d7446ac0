"""Converts a student's result to the type and shape of the reference's, or says why it cannot.

So a list passes for an array and `3.0` for `3`, and a check never has to handle a wrong shape.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.compare import (
    LARGEST_EXACT_INTEGER,
    all_finite,
    as_array,
    is_numeric,
    show,
)
from tightbound.core.checking.containers import (
    Listed,
    as_listed,
    kind_in_words,
    ordinary,
    with_items,
)
from tightbound.core.findings import Cause, Failure
from tightbound.core.messages.handles import Opaque

NO_RETURN = Cause("no-return", "It gives None. Check that every path ends in a `return`.")


def conform(got: Any, like: Any, label: str, names: Sequence[str] = ()) -> Any:
    """Return `got` with the type and shape of the right answer `like`, or raise a Failure.

    A tuple stands for several values, which messages call by their `names`. A list may have any
    length. Any other value that has the right answer's type already comes back as it is.
    """
    if isinstance(like, tuple):
        return _conform_several(got, like, label, names or getattr(like, "_fields", ()))
    is_an_object = isinstance(like, Opaque) and got is not None
    if _are_like_floats(got, like) or like is None or is_an_object:
        return got
    conformed = _conform_one(ordinary(got), ordinary(like), label, _list_depth(got))
    is_alike = type(got) is type(like) is not list and all(
        getattr(got, name, 0) == getattr(like, name, 0) for name in ("dtype", "shape")
    )
    return got if is_alike else conformed


def part_label(index: int, label: str) -> str:
    """Return the label for one value of a tuple, such as "Value 2 of the result"."""
    is_a_phrase = label.startswith(("The ", "Value "))
    return f"Value {index + 1} of {label[0].lower() + label[1:] if is_a_phrase else label}"


def _are_like_floats(got: Any, like: Any) -> bool:
    """Return True if a result is already finite floats of the right type and shape."""
    if type(got) is type(like) is float:
        return math.isfinite(got)
    if not (type(got) is type(like) is np.ndarray and got.dtype == like.dtype == float):
        return False
    return got.shape == like.shape != () and (got is like or all_finite(got))


def _conform_several(got: Any, like: tuple[Any, ...], label: str, names: Sequence[str]) -> Any:
    items = as_listed(ordinary(got))
    several = isinstance(items, (tuple, list)) or (isinstance(items, np.ndarray) and items.ndim > 0)
    if not several or len(items) != len(like):
        listing = f": {', '.join(names)}" if names else ""
        raise _wrong_type(got, f"{label} should be {len(like)} values{listing}.")
    labels = names or [part_label(i, label) for i in range(len(like))]
    parts = (conform(*each) for each in zip(items, like, labels, strict=True))
    return with_items(got if isinstance(got, tuple) else (), parts)


def _list_depth(value: Any) -> int:
    """Return how deeply lists or tuples are nested at the start of a value. An array counts 0."""
    return 1 + _list_depth(value[0]) if isinstance(value, (list, tuple)) and value else 0


def _conform_one(got: Any, like: Any, label: str, depth: int) -> Any:
    if is_numeric(like, got):
        return _conform_numbers(got, like, label, depth)
    got = as_listed(got) if kind_in_words(like) == "a list" else got
    if kind_in_words(got) != kind_in_words(like) or (got is None and like is not None):
        kind = kind_in_words(like) or f"of type {type(like).__name__}"
        raise _wrong_type(got, f"{label} should be {kind}.")
    return got


def _conform_numbers(got: Any, like: Any, label: str, depth: int) -> Any:
    array, due = as_array(got), np.asarray(like)
    if array is None:
        several = f"{'a list' if isinstance(like, list) else 'an array'} of real numbers"
        raise _wrong_type(got, f"{label} should be {several if due.ndim else 'a real number'}.")
    # A 1 x 1 array may stand for a number, but a list of one may not.
    if depth > due.ndim and due.size:
        raise Failure("shape", f"{label} has a level of brackets too many.", f"Got {show(got)}.")
    array = _conform_shape(array, due, isinstance(like, list), label)
    if not all_finite(array) and all_finite(due):
        what = "NaN" if np.isnan(array).any() else "an infinity"
        raise Failure("nan", f"{label} holds {what}.", f"Got {show(array)}.")
    array = _conform_dtype(array, due.dtype, label)
    if isinstance(like, list):
        listed = array.view(Listed)
        listed.original = got
        return listed
    return array.item() if due.ndim == 0 else array


def _conform_shape(array: np.ndarray, due: np.ndarray, any_length: bool, label: str) -> np.ndarray:
    if due.ndim == 0 and array.size == 1 and array.ndim <= 2:
        return array.reshape(())
    if any_length and due.ndim == 1 and array.ndim and array.size == len(array):
        return array.reshape(-1)
    has_the_rows = any_length and due.ndim > 1 and array.shape[1:] == due.shape[1:]
    if array.shape == due.shape or has_the_rows:
        return array
    message = f"{label} has the wrong shape."
    if due.ndim == 0:
        message = f"{label} should be one number, not an array."
    elif array.ndim != due.ndim:
        message = f"{label} should have {due.ndim} {'axis' if due.ndim == 1 else 'axes'}."
    raise Failure("shape", message, f"Its shape is {array.shape}, and should be {due.shape}.")


def _conform_dtype(array: np.ndarray, due: np.dtype[Any], label: str) -> np.ndarray:
    if due.kind in "iu":
        if (array != np.round(array)).any() or (np.abs(array) > LARGEST_EXACT_INTEGER).any():
            raise _wrong_type(array, f"{label} should hold whole numbers.")
        return array.astype(int)
    return array.astype(bool) if due.kind == "b" and np.isin(array, (0, 1)).all() else array


def _wrong_type(got: Any, message: str) -> Failure:
    return Failure("type", message, f"Got {show(got)}.", cause=NO_RETURN if got is None else None)
