"""The details of a table that count only if the question asks for them: row numbers and categories.

They mostly come from the way that the reference happens to be written.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tightbound.core.checking.containers import with_items
from tightbound.core.messages.dataframes import columns_of, is_table

ROW_NUMBERS, CATEGORIES = "row numbers", "categories"


def details_of(result: Any) -> Iterator[str]:
    """Yield ROW_NUMBERS and CATEGORIES for each table in a result that has them."""
    for table in filter(is_table, result if isinstance(result, tuple) else [result]):
        if _is_numbered(table) and table.index.name is None:
            yield ROW_NUMBERS
        if any(column.dtype.name == "category" for column in columns_of(table)):
            yield CATEGORIES


def has_labels_of_its_own(result: Any, args: Sequence[Any]) -> bool:
    """Return True if a result's index neither counts its rows nor comes from an argument's.

    Such whole numbers, as for the faces of a die, are a part of the answer.
    """
    given = [arg.index for arg in args if is_table(arg)]
    for table in filter(is_table, result if isinstance(result, tuple) else [result]):
        labels = table.index
        are_kept = (
            labels.isin(each).all() if table.ndim == 2 else labels.equals(each) for each in given
        )
        if labels.tolist() != list(range(len(labels))) and not any(are_kept):
            return True
    return False


def with_the_unasked_of(got: Any, like: Any, unasked: Collection[str]) -> Any:
    """Return a result whose tables have the `unasked` details of those in the right one."""
    if isinstance(like, tuple):
        parts = (with_the_unasked_of(*pair, unasked) for pair in zip(got, like, strict=True))
        return with_items(got, parts)
    if not (is_table(got) and is_table(like)) or got.shape != like.shape:
        return got
    free, got = set(unasked).intersection(details_of(like)), got.copy()
    if ROW_NUMBERS in free and _is_numbered(got):
        got.index = like.index
    if CATEGORIES in free:
        for number, (own, right) in enumerate(zip(columns_of(got), columns_of(like), strict=True)):
            if right.dtype.name == "category" and own.dropna().isin(right.dtype.categories).all():
                own = own.astype(object).astype(right.dtype)
                if got.ndim == 1:
                    return own
                got.isetitem(number, own.array)
    return got


def _is_numbered(table: Any) -> bool:
    return table.index.dtype.kind in "iu"
