"""Any two tables can be compared, whatever their labels."""

import itertools

import numpy as np
import pandas as pd

from tightbound.core.messages import wire
from tightbound.grading.derived.partly_right import has_the_labels_of
from tightbound.grading.variables.values import has_the_entries_of, is_equal, is_guessable

LABELS = [
    pd.Index([False, True]),
    pd.Index([True, False]),
    pd.Index([0, 1]),
    pd.Index([1.5, np.nan]),
    pd.Index(["a", "a"]),
    pd.Index(["a", None], dtype=object),
    pd.Index([1, "a"]),
    pd.CategoricalIndex(["b", "a"]),
    pd.MultiIndex.from_tuples([("a", True), ("a", False)]),
    pd.to_datetime(["2031-02-01", None]),
    pd.interval_range(0, 2),
    pd.period_range("2031-01", periods=2, freq="M"),
]
ENTRIES = np.array([[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]])
TABLES = [pd.DataFrame(ENTRIES, columns=each) for each in LABELS]
TABLES += [pd.DataFrame(ENTRIES.T, index=each) for each in LABELS]
TABLES += [pd.Series(ENTRIES[0], index=each) for each in LABELS]


def test_a_table_has_the_entries_of_its_like_and_not_of_another():
    for got, right in itertools.product(map(wire.sent, TABLES), repeat=2):
        assert not has_the_entries_of(got + 1, right) and not is_equal(got + 1, right)
        assert has_the_labels_of(got + 1, right) == has_the_labels_of(got, right)
    assert all(has_the_entries_of(each, each) and not is_guessable(each) for each in TABLES)


def test_columns_named_true_and_false_are_matched_by_name():
    right = TABLES[0]
    assert has_the_entries_of(right.iloc[:, ::-1], right)
    assert not has_the_entries_of(TABLES[1], right)
