"""Which containers and dates may stand for one another, once they have crossed to the grader."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tightbound.core.checking.compare import close
from tightbound.core.checking.conform import conform
from tightbound.core.messages import wire

STOCK = {"pears": 2, "figs": 5}


@pytest.mark.parametrize(
    "got, right, other",
    [
        (STOCK.keys(), ["pears", "figs"], ["figs", "pears"]),
        (STOCK.values(), [2, 5], [5, 2]),
        (STOCK.items(), [("pears", 2), ("figs", 5)], [("pears", 2), ("figs", 6)]),
        (pd.Series(list(STOCK)), ["pears", "figs"], ["figs", "pears"]),
        (pd.Series(STOCK), (2, 5), (5, 2)),
        (np.datetime64("2024-03-12"), dt.date(2024, 3, 12), dt.date(2024, 3, 13)),
        (dt.date(2024, 3, 12), pd.Timestamp("2024-03-12"), pd.Timestamp("2024-03-12 09:00")),
        (sparse.dok_matrix(np.eye(2)), sparse.csr_matrix(np.eye(2)), np.ones((2, 2))),
        (sparse.eye(3000).tocsc(), sparse.eye(3000).tocsr(), sparse.eye(3000, k=1).tocsr()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_same_entries_in_another_container_are_right(got, right, other):
    assert close(conform(wire.sent(got), right, "It"), right)
    assert not close(conform(wire.sent(got), other, "It"), other)


@pytest.mark.parametrize("view", [STOCK.keys(), STOCK.values(), STOCK.items()], ids=str)
def test_a_view_of_a_dict_crosses_as_a_view(view):
    arrived = wire.sent(view)
    assert (type(arrived), list(arrived)) == (type(view), list(view))
