"""What can be told from a variable's value alone."""

from __future__ import annotations

import contextlib
import itertools
import numbers
import re
from difflib import SequenceMatcher
from typing import Any

from tightbound.core.checking.at_a_place import require_equal
from tightbound.core.checking.containers import leaves
from tightbound.core.findings import Failure
from tightbound.core.messages import wire
from tightbound.core.messages.dataframes import is_table
from tightbound.core.messages.handles import Opaque
from tightbound.grading.derived.partly_right import has_the_rows_of

_FEW_ENTRIES = 3  # So few small numbers, words or truth values can be hit by luck.
_SMALL_NUMBER = 100
# Text of so many words and signs, with symbols among them, is no option of a multiple choice.
_TOKEN, _SYMBOL, _FEWEST_TOKENS = re.compile(r"\w+|\S"), re.compile(r"[][(){}\\*+=<>|^$]"), 10
_MOST_OF_IT, _LONGEST_CODE = 0.5, 2_000


def is_plain_data(value: Any) -> bool:
    """Return True if a value is only data, which can be sent between processes."""
    return not wire.holds(value, Opaque)


def is_equal(got: Any, right: Any) -> bool:
    """Return True if a student's value equals the right one, by the checks' usual tolerance."""
    with contextlib.suppress(Failure):
        require_equal(got, right, "")
        return True
    return False


def has_the_entries_of(got: Any, right: Any) -> bool:
    """Return True if a value holds just what a table or list does, in another order or form."""
    if isinstance(got, (set, frozenset)) and isinstance(right, list):
        return len(got) == len(right) and is_equal(sorted(got, key=str), sorted(right, key=str))
    if not is_table(right):
        return False
    if isinstance(got, dict) and right.ndim == 1:
        return is_equal(got, right.to_dict())
    may_be_turned = is_table(got) and got.shape == right.shape[::-1]
    return has_the_rows_of(got, right) or (may_be_turned and has_the_rows_of(got.T, right))


def are_alike_as_code(got: Any, right: Any) -> bool:
    """Return True if the right text is code, and the student's has most of it in the same order."""
    if not isinstance(got, str) or not isinstance(right, str):
        return False
    own, due = (_TOKEN.findall(text[:_LONGEST_CODE].lower()) for text in (got, right))
    is_code = len(due) >= _FEWEST_TOKENS and len(_SYMBOL.findall(right)) > 1
    return is_code and SequenceMatcher(None, own, due, autojunk=False).ratio() >= _MOST_OF_IT


def is_guessable(value: Any) -> bool:
    """Return True for a value that wrong work may well give too, such as True, 3 or "b"."""
    entries = [entry for _, entry in itertools.islice(leaves(value), _FEW_ENTRIES + 1)]
    return is_plain_data(value) and len(entries) <= _FEW_ENTRIES and all(map(_is_common, entries))


def _is_common(entry: Any) -> bool:
    if not isinstance(entry, numbers.Real):
        return True
    number: Any = entry
    return bool(abs(number) <= _SMALL_NUMBER and 2 * number % 1 == 0)
