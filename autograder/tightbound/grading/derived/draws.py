"""A question's `inputs_for_NAME` and `use_NAME`, which stand beside its reference."""

from __future__ import annotations

import copy
import math
import zlib
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from tightbound.core.messages import dataframes, wire
from tightbound.core.messages.handles import Opaque
from tightbound.course.files import Assignment
from tightbound.errors import KitFault
from tightbound.grading.blame import blaming

INPUTS, USE = "inputs_for_", "use_"
EXAMPLES, HIDDEN_CHECKS, DRAWS_A_CHECK = 2, 4, 5
_MAX_DRAWS = 500


class Case(NamedTuple):
    args: tuple[Any, ...]
    result: Any  # The reference's.


class Draws:
    def __init__(self, assignment: Assignment, module: ModuleType, name: str) -> None:
        self.assignment = assignment
        self.name = name
        self.use: Callable[..., Any] | None = getattr(module, USE + name, None)
        self._subject = getattr(module, name)
        self._draw = getattr(module, INPUTS + name)
        self._place = f"{assignment.reference} line {self._draw.__code__.co_firstlineno}"
        self._salt = zlib.crc32(name.encode())

    def results(self, subject: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        args = copy.deepcopy(args)
        return self.use(subject, *args) if self.use else subject(*args)

    def examples(self) -> list[Case]:
        """What students see. The course's seed plays no part in them."""
        rng = _ShortNumbers(np.random.PCG64(self._salt))
        return [self._case(rng) for _ in range(EXAMPLES)]

    def hidden(self, seed: int) -> Iterator[list[Case]]:
        """The cases of each check. Their results differ, so that no constant passes one."""
        shown = {wire.encode(case.args) for case in self.examples()}
        if shown != {wire.encode(case.args) for case in self.examples()}:
            self.refuse(
                f"{INPUTS}{self.name} must take all its randomness from rng, or a regrade would "
                "give another score. Do not use `random` or `np.random`"
            )
        rng = np.random.default_rng([seed, self._salt, 1])
        for _ in range(HIDDEN_CHECKS):
            cases: list[Case] = []
            results = set()
            for _ in range(_MAX_DRAWS):
                case = self._case(rng)
                result = wire.encode(case.result)
                is_wanted = len(cases) < DRAWS_A_CHECK or result not in results
                if is_wanted and wire.encode(case.args) not in shown:
                    cases.append(case)
                    results.add(result)
                if len(cases) >= DRAWS_A_CHECK and len(results) > 1:
                    break
            else:
                self.refuse(
                    f"{self.name} gives one result on all the inputs that students do not see. "
                    "Draw more varied ones from rng, or write its checks by hand"
                )
            yield cases

    def refuse(self, problem: str) -> NoReturn:
        raise KitFault(f"{self._place}: {problem}.")

    def _case(self, rng: np.random.Generator) -> Case:
        cure = f"Mend that line, or have {INPUTS}{self.name}(rng) return other arguments."
        if self._draw.__code__.co_argcount < 1:
            self.refuse(f"{INPUTS}{self.name} should take one argument, rng")
        with blaming(self.assignment, self._place):
            drawn = self._draw(rng)
        args = self._sent(drawn if isinstance(drawn, tuple) else (drawn,), "an input")
        with blaming(self.assignment, self._place, cure):
            result = self.results(self._subject, args)
        return Case(args, self._sent(result, "the result"))

    def _sent(self, value: Any, what: str) -> Any:
        try:
            sent = wire.decode(wire.encode(value))
        except wire.WireError as error:
            self.refuse(f"{what} of {self.name} has {error}. Draw a smaller one")
        for part in parts_of(sent):
            if isinstance(part, Opaque):
                self.refuse(
                    f"{what} of {self.name} holds a {part.type_name}, and only plain data can be "
                    f"drawn or compared. Handle it in a function {USE}{self.name}({self.name}, ...)"
                    ", which takes the inputs and returns plain data"
                )
        return sent


def parts_of(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            yield from parts_of(item)
    else:
        yield value


def comparison_for(cases: list[Case]) -> tuple[str, dict[str, float]]:
    """A method of `expect`, and its options. Whole numbers must be exact, however large."""
    parts = list(parts_of([case.result for case in cases]))
    for part in parts:
        is_fractional = isinstance(part, np.ndarray) and part.dtype.kind in "fc"
        if is_fractional or isinstance(part, float) or dataframes.is_table(part):
            return "close_to", {}
    # close_to is the kinder about tuples and lists, but it compares floats.
    if any(isinstance(part, int) and abs(part) >= 2**53 for part in parts):
        return "equals", {}
    return "close_to", {"rtol": 0, "atol": 0}


class _ShortNumbers(np.random.Generator):
    """Draws numbers of two decimals, so that an example can be worked by hand."""

    def standard_normal(self, size: Any = None, *args: Any, **kwargs: Any) -> Any:
        return np.round(super().standard_normal(size, *args, **kwargs), 2)

    def random(self, size: Any = None, *args: Any, **kwargs: Any) -> Any:
        return np.round(super().random(size, *args, **kwargs), 2).clip(0.01, 0.99)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return _scaled(self.standard_normal, loc, scale, size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _scaled(self.random, low, np.subtract(high, low), size)


def _scaled(draw: Callable[[Any], Any], offset: Any, scale: Any, size: Any) -> Any:
    values = offset + scale * draw(np.broadcast(offset, scale).shape if size is None else size)
    digits = math.ceil(math.log10(np.abs(values).max(initial=0) or 1))
    return np.round(values, 12 - digits)  # Or 5 + 0.14 would be written as 5.140000000000001.
