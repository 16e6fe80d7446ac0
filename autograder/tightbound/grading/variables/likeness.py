"""Compares the text of the work on a variable with the reference's, word by word.

A word is a literal, an input, a function, an operator or an option's name. Their order and the
names of steps do not count, so one solution has much the same words however it is laid out.
Running edits cannot find a misspelt label or file name, since no edit could think of the right one.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tightbound.core.submission.data_use import DataUse, canonical_text
from tightbound.core.submission.places import Places
from tightbound.core.submission.syntax import called_name

# Calls that only hold the values which are typed into them.
_HOLDERS = frozenset("array asarray make_array Series list tuple set dict float int str".split())
_BLANK = repr(...)
_MUCH_IN_COMMON = 3  # Any two lines of pandas may share two words.


class Word(NamedTuple):
    """One token of code: a literal, an input, an attribute, a function, an operator or option."""

    kind: str  # "literal", "input", "attribute", "function", "operator" or "option"
    text: str


class Wording:
    """The tokens of the statements that compute one variable, apart from definitions."""

    def __init__(self, places: Places, question: str, name: str) -> None:
        positions, self._inputs = places.own_work(question, name)
        steps = [places.main[position] for position in positions]
        steps = [use for use in steps if places.is_own(use) and not use.statement.is_definition]
        starter = places.questions.starter_program.data_uses
        self.is_worked_out = any(_is_worked_out(use, starter) for use in steps)
        self.spots = list(self._spots(steps))
        self.words = Counter(word for word, _, _ in self.spots)
        # A starter's statement that is gone was filled in, so its words earn no credit.
        kept = {use.canonical_text for use in places.main}
        written = {each for use in steps for each in use.writes}
        filled = (use for use in starter if use.canonical_text not in kept and use.writes & written)
        self.given = Counter(word for word, _, _ in self._spots(filled))

    @property
    def is_one_step(self) -> bool:
        """True if the code has at most one call or operator."""
        steps = (word for word in self.words.elements() if word.kind in ("function", "operator"))
        return sum(word.text not in _HOLDERS for word in steps) < 2

    @property
    def calls(self) -> set[str]:
        return {word.text for word in self.words if word.kind == "function"}

    @property
    def has_an_input(self) -> bool:
        return _has("input", self.words)

    def _spots(self, uses: Iterable[DataUse]) -> Iterator[tuple[Word, str, int]]:
        """Yield each token of the statements, with its file and line."""
        for use in uses:
            for word, line in _words_in(use.node, self._inputs) if use.node else ():
                yield word, use.statement.file, line


class Likeness:
    """Compares the tokens of a student's code for a variable with the reference's."""

    def __init__(self, own: Wording, right: Wording) -> None:
        self._own = own
        # An option's name is no difference, since its value may be passed without it.
        self._extra = _without("option", own.words - right.words)
        self._missing = _without("option", right.words - own.words)
        self._shared = _without("operator", (own.words & right.words) - own.given)
        self._is_work = (
            own.is_worked_out
            and Word("literal", _BLANK) not in self._extra
            and (own.has_an_input or not right.has_an_input)
        )

    @property
    def is_one_word_off(self) -> bool:
        """True if the student's code is the reference's but for one literal, input or column."""
        differing = [*self._extra, *self._missing]
        is_a_swap = bool(self._extra and self._missing)
        return (
            self._is_work
            and max(len(self._extra), len(self._missing)) == 1
            and all(word.kind in ("literal", "input", "attribute") for word in differing)
            and (len(self._shared) > 1 or (is_a_swap and _has("function", self._shared)))
        )

    @property
    def is_close(self) -> bool:
        """True if the code shares several tokens with the reference's, and more than differ."""
        wrong = max(len(self._extra), len(self._missing))
        return self._is_work and len(self._shared) >= max(_MUCH_IN_COMMON, wrong + 1)

    @property
    def wrong_spot(self) -> tuple[Word, str, int] | None:
        """The code's only wrong token, with its file and line, or None if there is no such one."""
        spots = {spot for spot in self._own.spots if spot[0] in self._extra}
        return spots.pop() if self.is_one_word_off and len(spots) == 1 else None


def _words_in(statement: ast.stmt, inputs: Collection[str]) -> Iterator[tuple[Word, int]]:
    """Yield each literal, input, function, attribute and operator in a statement, with its line."""
    called = {node.func for node in ast.walk(statement) if isinstance(node, ast.Call)}
    for node in ast.walk(statement):
        match node:
            case ast.Constant(value):
                yield Word("literal", repr(value)), node.lineno
            case ast.Name(name, ast.Load()) if name in inputs:
                yield Word("input", name), node.lineno
            case ast.Call():
                yield Word("function", called_name(node)), node.lineno
            case ast.Attribute(attr=name) if node not in called:
                yield Word("attribute", name), node.lineno
            case ast.keyword(str(name)):
                yield Word("option", name), node.lineno
            case ast.BinOp(op=op) | ast.UnaryOp(op) | ast.AugAssign(op=op) | ast.BoolOp(op):
                yield Word("operator", type(op).__name__), node.lineno
            case ast.Compare(ops=[comparison, *_]):
                yield Word("operator", type(comparison).__name__), node.lineno


def _is_worked_out(use: DataUse, starter: Iterable[DataUse]) -> bool:
    """Return True if a statement computes something that is not copied from the starter code."""
    match use.node:
        case ast.Assign([ast.Name() | ast.Tuple(), *_], value) | ast.AnnAssign(
            ast.Name(), _, ast.expr() as value
        ):
            examples = (getattr(each.node, "value", None) for each in starter)
            is_copied = canonical_text(value) in map(canonical_text, filter(None, examples))
            return not is_copied and any(map(_is_a_step, ast.walk(value)))
    return use.node is not None


def _is_a_step(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return called_name(node) not in _HOLDERS
    return isinstance(node, (ast.BinOp, ast.Compare, ast.Subscript, ast.comprehension))


def _without(kind: str, words: Counter[Word]) -> list[Word]:
    return [word for word in words.elements() if word.kind != kind]


def _has(kind: str, words: Iterable[Word]) -> bool:
    return any(word.kind == kind for word in words)
