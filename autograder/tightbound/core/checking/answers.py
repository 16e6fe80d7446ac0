"""Self-check answers: the forms that they take, read as they were meant."""

from __future__ import annotations

import ast
import math
import operator
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tightbound.core.checking.compare import as_array, show
from tightbound.core.findings import Cause, Failure

_MAX_LENGTH = 200
_OPERATIONS: dict[Any, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    "log": math.log,
    "ln": math.log,
    "exp": math.exp,
    "sqrt": math.sqrt,
}


class Form(ABC):
    wanted: str

    @abstractmethod
    def read(self, value: Any) -> Any:
        """The value in one standard form. Raises ValueError if it has none."""

    def equal(self, answer: Any, key: Any) -> bool:
        return bool(answer == key)

    def near_miss(self, answer: Any, key: Any) -> Cause | None:
        return None


class Number(Form):
    """Right within half a unit of the key's third significant figure, or as it rounds to two."""

    wanted = "one number, such as 0.125, 1 / 8 or '12.5%'"

    def read(self, value: Any) -> float:
        if isinstance(value, str):
            value = _evaluate(re.sub(r"^(-?\d+),(\d+%?)$", r"\1.\2", _tidy(value)))
        array = None if isinstance(value, bool) else as_array(value)
        if array is None or array.size != 1 or not np.isfinite(array).all():
            raise ValueError
        return float(array.item())

    def equal(self, answer: float, key: float) -> bool:
        unit = 10.0 ** (math.floor(math.log10(abs(key))) - 2) if key else 1e-3
        return abs(answer - key) <= unit / 2 * (1 + 1e-9) or answer == float(f"{key:.2g}")

    def near_miss(self, answer: float, key: float) -> Cause | None:
        if self.equal(-answer, key):
            return Cause("sign-flipped", "The size is right and the sign is not.")
        if self.equal(answer / 100, key):
            return Cause(
                "percentage", "Give a share as a fraction of 1, or in quotes with a % sign."
            )
        if answer == float(f"{key:.1g}"):
            return Cause("too-few-figures", "Give at least three significant figures.")
        return None


class Share(Number):
    """A number from 0 to 1, such as a probability. A larger one is read as a percentage."""

    wanted = "one number from 0 to 1, such as 0.125, 1 / 8 or '12.5%'"

    def read(self, value: Any) -> float:
        number = super().read(value)
        if not 0 <= number <= 100:
            raise ValueError
        return round(number / 100, 12) if number > 1 else number


class Numbers(Form):
    def __init__(self, count: int, each: Number | None = None) -> None:
        self.count = count
        self.each = each or Number()
        self.wanted = f"{count} numbers in a tuple"

    def read(self, value: Any) -> tuple[float, ...]:
        if isinstance(value, str):
            value = _evaluate(_tidy(value).replace(";", ","))
        if isinstance(value, np.ndarray) and value.size == self.count:
            value = value.ravel().tolist()
        if not isinstance(value, (tuple, list)) or len(value) != self.count:
            raise ValueError
        return tuple(self.each.read(item) for item in value)

    def equal(self, answer: Sequence[float], key: Sequence[float]) -> bool:
        return all(self.each.equal(a, b) for a, b in zip(answer, key, strict=True))


class Direction(Numbers):
    """A vector of any length and either sign."""

    def read(self, value: Any) -> tuple[float, ...]:
        numbers = super().read(value)
        if not (length := math.hypot(*numbers)):
            raise ValueError
        return tuple(number / length for number in numbers)

    def equal(self, answer: Sequence[float], key: Sequence[float]) -> bool:
        return super().equal(answer, key) or super().equal([-a for a in answer], key)


class Choice(Form):
    """One of the options. Given by keyword, an option answers to its letter and to its text."""

    def __init__(self, *options: str, **lettered: str) -> None:
        self.meanings = {_words(option): option for option in [*options, *lettered]}
        for letter, text in lettered.items():
            self.meanings.update({_words(text): letter, _words(f"{letter} {text}"): letter})
        self.wanted = "one of " + ", ".join(repr(option) for option in [*options, *lettered])

    def read(self, value: Any) -> str:
        if isinstance(value, (list, tuple)) and len(value) == 1:
            value = value[0]
        words = _words(value) if isinstance(value, str) else ""
        if words in self.meanings:
            return self.meanings[words]
        # "full rank" for "it has full rank", where that fits one option alone.
        partial = {option for text, option in self.meanings.items() if words in text}
        if len(words) < 5 or len(partial) != 1:
            raise ValueError
        return partial.pop()


class Choices(Form):
    """Several options, in order."""

    def __init__(self, count: int, *options: str) -> None:
        self.count = count
        self.choice = Choice(*options)
        self.wanted = f"a tuple of {count} strings, each {self.choice.wanted}"

    def read(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = re.split("[,;]", _tidy(value))
        if not isinstance(value, (tuple, list)) or len(value) != self.count:
            raise ValueError
        return tuple(self.choice.read(item) for item in value)

    def near_miss(self, answer: Sequence[str], key: Sequence[str]) -> Cause | None:
        if sorted(answer) == sorted(key):
            return Cause("wrong-order", "These are the right options, in another order.")
        return None


class YesNo(Form):
    wanted = "'yes' or 'no'"

    def read(self, value: Any) -> bool:
        word = _words(str(value)) if isinstance(value, (str, int)) else ""
        if word not in ("yes", "y", "true", "1", "no", "n", "false", "0"):
            raise ValueError
        return word in ("yes", "y", "true", "1")


@dataclass(frozen=True)
class Answer:
    """A student's self-check variable, with the wrong answers that are known for it."""

    name: str
    value: Any
    form: Form
    known: Callable[[], Sequence[tuple[Any, Cause]]]  # Looked up only for a wrong answer.

    def read(self) -> Any:
        try:
            return self.form.read(self.value)
        except ValueError:
            cause = Cause("unreadable-answer", f"Give {self.form.wanted}.")
            message = f"{self.name} could not be read."
            raise Failure("type", message, f"Got {show(self.value)}.", cause=cause) from None

    def match(self, key: Any) -> None:
        answer, key = self.read(), self.form.read(key)
        if not self.form.equal(answer, key):
            named = (
                c for wrong, c in self.known() if self.form.equal(answer, self.form.read(wrong))
            )
            cause = next(named, None) or self.form.near_miss(answer, key)
            detail = f"Got {show(answer)}; the key is {show(key)}."
            raise Failure("value", f"{self.name} is not the right answer.", detail, cause=cause)


def _tidy(text: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise ValueError
    return unicodedata.normalize("NFKC", text).casefold().replace("\u2212", "-").strip()


def _words(text: str) -> str:
    return "".join(word for word in re.findall(r"\w+", _tidy(text)) if word != "the")


def _evaluate(text: str) -> Any:
    """Arithmetic in a string, worked out without running it."""
    text = re.sub(r"\b(np|numpy|math)\.", "", text).replace("^", "**").replace("\u2044", "/")
    text = re.sub(r"\u221a\s*([\d.]+)", r"sqrt(\1)", text.replace("%", "/100"))
    try:
        return _value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, ArithmeticError, KeyError, TypeError, MemoryError, RecursionError):
        raise ValueError from None


def _value_of(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Tuple(items) | ast.List(items):
            return np.array([_value_of(item) for item in items])
        case ast.UnaryOp(operation, operand):
            return _OPERATIONS[type(operation)](_value_of(operand))
        case ast.BinOp(left, operation, right):
            return _OPERATIONS[type(operation)](_value_of(left), _value_of(right))
        case ast.Call(ast.Name(function), [argument]):
            return _OPERATIONS[function](_value_of(argument))
    raise ValueError
