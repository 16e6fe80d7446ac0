"""Changed arguments that explain a wrong output.

A misreading is one under which the reference gives the student's output. A special case is one
in which the student's function is right. A nudge shows whether an argument has any effect.
All depend on the arguments alone, so a release can record the reference's answers to them.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tightbound.core.findings import Cause

Args = tuple[Any, ...]
Variation = tuple[Cause, Args]
Rule = tuple[str, str, Callable[[Any], Any]]


def _diagonal(a: np.ndarray) -> np.ndarray:
    return a * np.eye(a.shape[-1])


def _transposed(a: np.ndarray) -> np.ndarray:
    return np.swapaxes(a, -1, -2)


def _unit_rows(a: np.ndarray) -> np.ndarray:
    return a / np.linalg.norm(a, axis=-1, keepdims=True)


def _centred(a: np.ndarray) -> np.ndarray:
    return a - a.mean(axis=0)


_NUMBERS: list[Rule] = [
    ("argument-negated", "with the opposite sign", lambda a: -a),
    ("argument-squared", "squared", lambda a: a * a),
    ("argument-rooted", "replaced by its square root", np.sqrt),
    ("argument-inverted", "replaced by one over it", lambda a: 1 / a),
    ("argument-scaled", "doubled", lambda a: 2 * a),
    ("argument-scaled", "halved", lambda a: a / 2),
    ("argument-scaled", "multiplied by sqrt(2)", lambda a: a * 2**0.5),
    ("argument-scaled", "divided by sqrt(2)", lambda a: a / 2**0.5),
    ("argument-exponentiated", "replaced by its exp", np.exp),
    ("argument-logged", "replaced by its logarithm", np.log),
]
_COUNTS: list[Rule] = [
    ("off-by-one", "larger by 1", lambda a: a + 1),
    ("off-by-one", "smaller by 1", lambda a: a - 1),
]
_SQUARES: list[Rule] = [
    ("argument-transposed", "transposed", _transposed),
    ("argument-inverted", "replaced by its inverse", np.linalg.inv),
    ("diagonal-only", "cut down to its diagonal", _diagonal),
]
_TABLES: list[Rule] = [
    ("argument-centred", "centred on its own mean", _centred),
    ("argument-standardised", "standardised", lambda a: _centred(a) / a.std(axis=0)),
    ("argument-normalised", "scaled to rows of length 1", _unit_rows),
    ("hard-assignment", "rounded to its largest entries", lambda a: 1.0 * (a == a.max(1)[:, None])),
]
_MASKS: list[Rule] = [("mask-inverted", "inverted", np.logical_not)]


def misreadings(parameters: dict[str, Any], args: Args) -> Iterator[Variation]:
    names = list(parameters)
    for i, (name, value) in enumerate(zip(names, args, strict=False)):
        for cause_id, text, change in _rules_for(value, args):
            hint = f"Your result is what the right function gives with `{name}` {text}."
            yield from _changed(Cause(cause_id, hint), args, i, change)
    for i, j in itertools.combinations(range(len(args)), 2):
        if _is_real(args[i]) and _is_real(args[j]) and np.shape(args[i]) == np.shape(args[j]):
            swapped = list(args)
            swapped[i], swapped[j] = args[j], args[i]
            hint = f"Your result has `{names[i]}` and `{names[j]}` in each other's place."
            yield Cause("arguments-swapped", hint), tuple(swapped)


def special_cases(parameters: dict[str, Any], args: Args) -> Iterator[Variation]:
    for i, (name, value) in enumerate(zip(parameters, args, strict=False)):
        for cause_id, text, change in _simplifications(value):
            hint = f"It is right only where `{name}` {text}"
            yield from _changed(Cause(cause_id, hint), args, i, change)


def nudges(parameters: dict[str, Any], args: Args) -> Iterator[Variation]:
    for i, (name, value) in enumerate(zip(parameters, args, strict=False)):
        cause = Cause("argument-ignored", f"`{name}` has no effect on your result, and should.")
        changes: list[Callable[[Any], Any]] = []
        if type(value) is int:
            changes = [lambda a: a + 1, lambda a: max(a - 1, 1), lambda a: 1]
        elif isinstance(value, float):
            changes = [lambda a: a * 0.7, lambda a: a * 1e-3, lambda a: a * 1e3]
        elif isinstance(value, np.ndarray) and value.ndim:
            changes = [lambda a: np.roll(a, 1, axis=0)] + [lambda a: a * 1.3] * _is_real(value)
            changes += [lambda a: np.roll(a, 1, axis=-1)] * (value.ndim > 1)
        for change in changes:
            yield from _changed(cause, args, i, change)


def _rules_for(value: Any, args: Sequence[Any]) -> list[Rule]:
    if type(value) is int:
        return _COUNTS
    if isinstance(value, float):
        rows = len(args[0]) if isinstance(args[0], np.ndarray) and args[0].ndim else 1
        return [
            *_NUMBERS,
            ("argument-scaled", "multiplied by the number of rows", lambda a: a * rows),
            ("argument-scaled", "divided by the number of rows", lambda a: a / rows),
        ]
    if isinstance(value, np.ndarray) and value.dtype == bool:
        return _MASKS
    if not _is_real(value):
        return []
    return [*(_SQUARES if _is_square(value) else _TABLES if value.ndim == 2 else []), *_NUMBERS]


def _simplifications(value: Any) -> Iterator[Rule]:
    if isinstance(value, float):
        yield "right-only-at-1", "is 1. Check its power, and what it multiplies.", lambda a: 1.0
    elif not _is_real(value):
        return
    elif _is_square(value) and np.allclose(value, _transposed(value)):
        text = "is diagonal. Check how the entries off the diagonal come in."
        yield "right-only-for-diagonal", text, _diagonal
        text = "is the identity. Check its inverse and its determinant."
        yield "right-only-for-identity", text, lambda a: _diagonal(np.ones_like(a))
    elif _is_square(value):
        text = "is symmetric. Check your transposes."
        yield "right-only-for-symmetric", text, lambda a: (a + _transposed(a)) / 2
        text = "is orthogonal. Check its inverse, its determinant and the order of your products."
        yield "right-only-for-orthogonal", text, lambda a: np.linalg.qr(a)[0]
    elif value.ndim == 2:
        yield "right-only-if-centred", "has mean 0. Check where you centre.", _centred
        text = "has rows of length 1. Check where you normalise."
        yield "right-only-for-unit-rows", text, _unit_rows
    elif value.ndim == 1:
        text = "has equal entries. Check which entry goes with which."
        yield "right-only-if-equal", text, lambda a: np.full_like(a, a.mean())
        yield "right-only-at-0", "is 0. Check each place where it comes in.", np.zeros_like


def _changed(cause: Cause, args: Args, i: int, change: Callable[[Any], Any]) -> Iterator[Variation]:
    try:
        with np.errstate(all="ignore"):
            value = change(args[i])
    except (ArithmeticError, np.linalg.LinAlgError):
        return
    if np.isfinite(value).all():
        yield cause, (*args[:i], value, *args[i + 1 :])


def _is_real(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f"


def _is_square(value: np.ndarray) -> bool:
    return value.ndim >= 2 and value.shape[-1] == value.shape[-2]
