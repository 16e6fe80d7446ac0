"""An edit to the student's code, and what to tell them if it mends the function."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from tightbound.core.findings import INTEGER_ARRAY, Cause, Severity
from tightbound.core.repair.units import Change, Unit

# Edits are tried in this order. A later sort can more easily make up for a fault elsewhere.
REPLACES, WRAPS, ADDS = range(3)


class Edit(NamedTuple):
    cause: Cause  # Its hint names the kind of thing that is wrong, and never the mended line.
    unit: Unit
    line: int
    changes: Sequence[Change]

    @property
    def replaced(self) -> Any:
        """The expression, statement or block that it changes."""
        return self.changes[0][0].get()

    @property
    def is_in_a_return(self) -> bool:
        returns = (node for node in ast.walk(self.unit.node) if isinstance(node, ast.Return))
        return any(node.lineno <= self.line <= (node.end_lineno or 0) for node in returns)


def _kind(id: str, hint: str, credit: Severity = "slip") -> Cause:
    return Cause(id, hint, credit)


SIGN = _kind("wrong-sign", "Check each sign.")
OPERATOR = _kind("wrong-operation", "Check each operator.")
BRACKETS = _kind("wrong-brackets", "Check what each operator applies to.")
ORDER = _kind("wrong-order", "Check the order of its operands, arguments or entries.")
CONDITION = _kind("wrong-comparison", "Check the condition.")
CONSTANT = _kind("wrong-constant", "Check each number.")
COUNT = _kind("off-by-one", "Check where a count or an index starts and ends.")
AXIS = _kind("wrong-axis", "Check which axis each step works along.")
INDEX = _kind("wrong-index", "Check which entries it takes.")
TRANSPOSE = _kind("wrong-transpose", "Check what is transposed and what is not.")
NAME = _kind("wrong-variable", "Check that each variable is the one that you mean at this point.")
CALL = _kind("wrong-function", "Check that each function is the one that you mean.")
OPTION = _kind("wrong-option", "Check the options and defaults of the function that it calls.")
EXTRA = _kind("extra-step", "It holds a term or a step too many.")
STEP = _kind("step-left-out", "Is a step missing here?")
FACTOR = _kind("factor-left-out", "Is a factor or a divisor missing or wrong?")
TERM = _kind("term-left-out", "Is a term missing here?", "partial")
REPEATS = _kind(
    "repeated-index", "With an array for its index, `+=` counts a repeated one only once."
)
SHAPE = _kind("wrong-shape", "Check how the shape is passed.")
INTEGERS = _kind(INTEGER_ARRAY.id, INTEGER_ARRAY.hint)
START = _kind("wrong-start", "Check what it starts from.")
ACCUMULATION = _kind("wrong-update", "Should it add to the variable, or replace it?")
PLACE = _kind("wrong-place", "It runs at the wrong moment. Check its indentation and its order.")
STATEMENT = _kind("extra-statement", "What it does is not wanted here.")
UPDATE = _kind("update-left-out", "Something that should also happen here does not.")
UNGUARDED = _kind("condition-left-out", "Should this run in every case?")
DIVISOR = _kind("other-convention", "Check what the docstring divides by.", "convention")
GUARD = _kind(
    "guard-too-large", "A guard, a ridge or a rounding here changes the result.", "convention"
)
IMPORT = _kind("undefined-name", "It uses a name that is not defined. Which module is it from?")
REBINDING = _kind(
    "only-rebinds", "It makes a new array, and the one that is returned stays as it was."
)
COPY = _kind("needs-a-copy", "Two names share one array, and one of them changes it.")
