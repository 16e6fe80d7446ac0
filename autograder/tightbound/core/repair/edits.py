"""An edit to the student's code, and what to tell them if it mends the function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tightbound.core.findings import INTEGER_ARRAY, Cause
from tightbound.core.repair.units import Change, Unit

Versions = Iterator[tuple[Cause, Any]]  # Kinds of mistake, each with a node that would fix it.


class Edit(NamedTuple):
    """One small change to the student's code, with its line and the mistake that it would fix."""

    cause: Cause  # Its hint names the kind of thing that is wrong, and never the mended line.
    unit: Unit
    line: int
    changes: Sequence[Change]
    is_insertion: bool = False  # Added code can more easily make up for a fault elsewhere.

    @property
    def is_convention(self) -> bool:
        """True if the edit changes only a divisor, an epsilon or rounding, or a shape."""
        return self.cause in (DIVISOR, GUARD, FORM)


SIGN = Cause("wrong-sign", "Check each sign.")
OPERATOR = Cause("wrong-operation", "Check each operator.")
BRACKETS = Cause("wrong-brackets", "Check what each operator applies to.")
ORDER = Cause("wrong-order", "Check the order of its operands, arguments or entries.")
CONDITION = Cause("wrong-comparison", "Check the condition.")
CONSTANT = Cause("wrong-constant", "Check each constant.")
COUNT = Cause("off-by-one", "Check where a count or an index starts and ends.")
AXIS = Cause("wrong-axis", "Check which axis each step works along.")
INDEX = Cause("wrong-index", "Check which entries it takes.")
TRANSPOSE = Cause("wrong-transpose", "Check what is transposed and what is not.")
NAME = Cause("wrong-variable", "Check that each variable is the one that you mean at this point.")
CALL = Cause("wrong-function", "Check that each function is the one that you mean.")
OPTION = Cause("wrong-option", "Check the options and defaults of the function that it calls.")
EXTRA = Cause("extra-step", "It holds a term or a step too many.")
STEP = Cause("step-left-out", "Is a step missing here, or is one wrong?")
FACTOR = Cause("factor-left-out", "Is a factor or a divisor missing or wrong?")
TERM = Cause("term-left-out", "Is a term missing here, or is one wrong?")
REPEATS = Cause("repeated-index", "With an array for its index, `+=` counts a repeat only once.")
SHAPE = Cause("wrong-shape", "Check how the shape is passed.")
INTEGERS = INTEGER_ARRAY
START = Cause("wrong-start", "Check what it starts from.")
ACCUMULATION = Cause("wrong-update", "Should it add to the variable, or replace it?")
PLACE = Cause("wrong-place", "It runs at the wrong moment. Check its indentation and its order.")
STATEMENT = Cause("extra-statement", "What it does is not wanted here.")
UPDATE = Cause("update-left-out", "Something that should also happen here does not.")
UNGUARDED = Cause("condition-left-out", "Should this happen in every case?")
EARLY_RETURN = Cause("case-left-out", "A special case gets as far as this line, and goes wrong.")
RESULT = Cause("result-lost", "Check what this gives back, and where that goes.")
IMPORT = Cause("undefined-name", "It uses a name that is not defined. Which module is it from?")
REBINDING = Cause("only-rebinds", "It makes a new array, and the returned one stays as it was.")
NOT_IN_PLACE = Cause("not-in-place", "It makes a new object, and the caller's stays as it was.")
COPY = Cause("needs-a-copy", "Two names share one object, and one of them changes it.")
DIVISOR = Cause("other-convention", "Check what it should divide by.")
GUARD = Cause("guard-too-large", "A guard, a ridge or a rounding here changes the result.")
FORM = Cause("right-numbers-wrong-shape", "The numbers are right. Check the shape that is due.")
