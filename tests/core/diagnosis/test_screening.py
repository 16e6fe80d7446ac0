"""Student code can write its own trace, so the screen must not rely on what is in it."""

import ast

import numpy as np
import pytest

from tightbound.core.repair.scope import Value
from tightbound.core.repair.screening import Screen
from tightbound.core.repair.tracing import Comparison, Trace, Watched
from tightbound.core.repair.units import Unit


def passes(shape, size):
    """Whether a root is tried around a value of that shape, all of it negative."""
    function = ast.parse("def f(x):\n    return x").body[0]
    statement, unit = function.body[0], Unit("f.py", "f", function, True)
    seen = Watched(unit, statement.value, statement, Value(shape, False), [np.full(size, -0.5)])
    values = Comparison(Trace([seen]), np.array([]), np.array([]))
    return Screen(values, is_named=False).passes(statement.value, "np.sqrt(a)")


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(("shape", "size"), [((-2, -2), 4), ((1,) * 100, 1), ((1000,), 1000)])
def test_a_forged_value_is_not_worked_with(shape, size):
    assert not passes((2, 2), 4)
    assert passes(shape, size)
