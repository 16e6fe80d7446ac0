"""Draws a question's inputs with its `inputs_for_NAME`, and runs the reference on them."""

from __future__ import annotations

import copy
import math
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from tightbound.core.checking.check import Check, Trial
from tightbound.core.checking.compare import close
from tightbound.core.checking.habits import USE
from tightbound.core.checking.observing import Observed, observe
from tightbound.core.checking.sides import ReferenceSide
from tightbound.core.checking.tiny_values import RoundingErrors
from tightbound.core.messages import effects, figures, printing, wire
from tightbound.core.messages.errors import STANDARD_ERRORS
from tightbound.core.messages.handles import Opaque
from tightbound.errors import KitFault
from tightbound.grading.blame import blaming
from tightbound.grading.reference import Reference

INPUTS = "inputs_for_"
_SIGNIFICANT_DIGITS = 12  # Of an example's input, or 5 + 0.14 would read 5.140000000000001.


class DrawnCall(NamedTuple):
    """Randomly drawn arguments, with the reference solution's result or exception on them."""

    args: tuple[Any, ...]
    observed: Observed  # What the reference does with them.
    error: str = ""  # The class of exception that it raises, where its docstring says so.
    operations: int = 0  # The calls, and uses of objects, that each go to the student's process.


@dataclass
class CallCost:
    """The cost of one call of the reference, as counts that no machine's speed affects."""

    lines: int = 0
    own_lines: int = 0  # Those of the reference itself, and not of a library.
    calls_of_questions: int = 0  # Of the assignment's other functions.


class Draws:
    """Draws one question's random inputs, and runs the reference solution on them."""

    def __init__(self, solutions: Reference, name: str) -> None:
        self.assignment = solutions.assignment
        self.module = solutions.module
        self.name = name
        self.use: Callable[..., Any] | None = getattr(self.module, USE + name, None)
        self._draw = getattr(self.module, INPUTS + name)
        self._side = ReferenceSide(solutions, solutions.forms, RoundingErrors(solutions))
        self._others = set(solutions.functions) - {name}
        self._salt = zlib.crc32(name.encode())
        self.place = f"{self.assignment.reference} line {self._draw.__code__.co_firstlineno}"
        self.parameters = list(solutions.parameters(name))
        self.instructions = _instructions(solutions, name)

    def public_inputs(self) -> Iterator[tuple[Any, ...]]:
        """Yield endless inputs for the public checks. They do not depend on the secret seed."""
        rng = _ShortNumbers(np.random.PCG64(self._salt))
        while True:
            yield self._inputs(rng)

    def hidden_inputs(self, seed: int, stream: int = 1) -> Iterator[tuple[Any, ...]]:
        """Yield endless inputs for the hidden checks. Each `stream` of a seed gives others."""
        rng = np.random.default_rng([seed, self._salt, stream])
        while True:
            yield self._inputs(rng)

    def fault(self, problem: str) -> KitFault:
        """Return an error about this question that points at its `inputs_for_NAME` function."""
        return KitFault(f"{self.place}: {problem}.")

    def run(self, args: tuple[Any, ...], watch: Sequence[str]) -> DrawnCall:
        """Call the reference on these arguments, and return its result and side effects."""
        self._side.begin(Trial(Check(self.name, "", "value", self.use)))
        subject = getattr(self._side.module, self.name)
        try:
            observed = observe(lambda *given: self._results(subject, given), *args, watch=watch)
        except Exception as error:
            if due := self._stated_class(error):
                return DrawnCall(args, Observed(watch), due)
            self._blame(args, error)
        self._require_plain(dict(observed), "the result")
        return DrawnCall(args, observed, operations=self._side.operations)

    def is_alike_with_aliases(self, case: DrawnCall) -> bool:
        """Return True if the reference gives the same result in plain Python as through copies."""
        direct = self._results(getattr(self.module, self.name), copy.deepcopy(case.args))
        return close(wire.sent(direct), wire.sent(case.observed[effects.RESULT]))

    def numbers_drawn(self, args: tuple[Any, ...], most: int) -> int:
        """Return how many random numbers the reference draws in one call, up to `most`."""
        rng = np.random.default_rng(0)
        given = (rng if isinstance(a, np.random.Generator) else copy.deepcopy(a) for a in args)
        self._results(getattr(self.module, self.name), tuple(given))
        stream = np.random.PCG64(0).random_raw(most).tolist()
        following = rng.bit_generator.random_raw()
        return stream.index(following) if following in stream else most

    def cost_of(self, args: tuple[Any, ...], most_lines: int) -> CallCost:
        """Count the lines and the calls of other questions that the reference runs on `args`."""
        cost = CallCost()

        def count(frame: FrameType, event: str, argument: Any) -> Any:
            cost.lines += event == "line"
            cost.own_lines += event == "line" and frame.f_globals is vars(self.module)
            cost.calls_of_questions += event == "call" and frame.f_code.co_name in self._others
            return count if cost.lines <= most_lines else None

        given, tracer = copy.deepcopy(args), sys.gettrace()
        sys.settrace(count)
        try:
            self._results(getattr(self.module, self.name), given)
        finally:
            sys.settrace(tracer)
        return cost

    def _results(self, subject: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        with printing.transcribed():
            return self.use(subject, *args) if self.use else subject(*args)

    def _stated_class(self, error: Exception) -> str:
        """Return the name of an exception's class if students are told to raise it, else ""."""
        name = type(error).__name__
        is_at_hand = name in STANDARD_ERRORS or hasattr(self.module, name)
        is_stated = is_at_hand and re.search(rf"\b{name}\b", self.instructions)
        return name if is_stated and hasattr(error, "from_reference") else ""

    def _blame(self, args: tuple[Any, ...], error: Exception) -> NoReturn:
        """Raise KitFault for a failed call of the reference, naming the line that failed."""
        advice = f"Mend that line, or have {INPUTS}{self.name}(rng) return other arguments."
        own = [figures.new_axes() if _is_new_axes(arg) else copy.deepcopy(arg) for arg in args]
        with blaming(self.assignment, self.place, advice):
            result = self._results(getattr(self.module, self.name), tuple(own))
        self._require_plain(result, "the result")
        raise self.fault(
            f"{self.name} works here, but not from a check ({str(error).rstrip('.')}). Pass it "
            "only plain data and functions. For axes, return plt.gca() among the inputs"
        )

    def _inputs(self, rng: np.random.Generator) -> tuple[Any, ...]:
        if self._draw.__code__.co_argcount < 1:
            raise self.fault(f"{INPUTS}{self.name} should take one argument, rng")
        with blaming(self.assignment, self.place), printing.transcribed():
            drawn = self._draw(rng)
        args = drawn if type(drawn) is tuple else (drawn,)
        # A generator of its own, or the function would draw the very numbers of the next inputs.
        args = tuple(np.random.default_rng(rng.integers(2**63)) if a is rng else a for a in args)
        args = tuple(figures.NEW_AXES if figures.is_axes(arg) else arg for arg in args)
        with wire.audited() as simplified:
            sent = self._require_plain(args, "an input")
        if simplified:
            raise self.fault(
                f"an input of {self.name} is a {min(simplified)}, which would arrive as a simpler "
                f"type. Draw an array, a list or a dict, and have {self.name} convert it"
            )
        return _with_python_scalars(sent)

    def _require_plain(self, value: Any, what: str) -> Any:
        try:
            sent = wire.sent(value)
        except wire.WireError as error:
            raise self.fault(f"{what} of {self.name} has {error}. Draw a smaller one") from None
        for part in parts_of(sent):
            if isinstance(part, Opaque) and not _is_new_axes(part):
                raise self.fault(
                    f"{what} of {self.name} holds a {part.type_name}, and only plain data can be "
                    f"drawn or compared. Handle it in a function {USE}{self.name}({self.name}, ...)"
                    ", which takes the inputs and returns plain data"
                )
        return sent


def _is_new_axes(value: Any) -> bool:
    return isinstance(value, Opaque) and value == figures.NEW_AXES


def _instructions(solutions: Reference, name: str) -> str:
    """Return a question's instructions to students: its docstrings and the stub's comments."""
    stub, reference, name = solutions.home_of(name)
    if name in stub.definitions:
        return stub.prose(stub.definitions[name], comments=True)
    return reference.prose(reference.definitions[name]) if name in reference.definitions else ""


def parts_of(value: Any) -> Iterator[Any]:
    """Yield the leaves of nested lists, tuples, sets and dicts, with the dicts' keys."""
    if isinstance(value, (list, tuple, set, frozenset, deque, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            yield from parts_of(item)
    else:
        yield value


def _with_python_scalars(value: Any) -> Any:
    """Return a value with NumPy's scalars and string arrays converted to Python's types."""
    is_text = isinstance(value, np.ndarray) and value.dtype.kind == "U"
    if is_text or (isinstance(value, np.generic) and value.dtype.kind in "biufU"):
        return value.tolist()
    if isinstance(value, dict):
        items = [_with_python_scalars(item) for item in value.items()]
        value.clear()
        for key, item in items:
            value[key] = item
    elif type(value) in (list, tuple, set, frozenset):
        return type(value)(map(_with_python_scalars, value))
    return value


class _ShortNumbers(np.random.Generator):
    """A random generator that rounds to two decimals, so that examples can be worked by hand."""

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
    return np.round(values, _SIGNIFICANT_DIGITS - digits)
