"""Changed arguments that explain a wrong output.

A nudge shows whether an argument has any effect. A special case is one in which the student's
function may be right. Both depend on the arguments alone, so a release can record the answers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tightbound.core.findings import Cause

Args = tuple[Any, ...]
Variation = tuple[Cause, Args]


def special_cases(parameters: dict[str, Any], args: Args) -> Iterator[Variation]:
    for i, (name, value) in enumerate(zip(parameters, args, strict=False)):
        if not _is_real(value) or value.ndim < 2:
            continue
        if value.shape[-1] == value.shape[-2] and np.allclose(value, np.swapaxes(value, -1, -2)):
            hint = f"It is right where `{name}` is diagonal. Check how its other entries come in."
            cause, special = Cause("right-only-for-diagonal", hint), value * np.eye(value.shape[-1])
        elif value.ndim == 2 and value.shape[0] > value.shape[1] and not _are_shares(value):
            hint = f"It is right where `{name}` has mean 0. Check where you centre."
            cause, special = Cause("right-only-if-centred", hint), value - value.mean(axis=0)
        else:
            continue
        yield cause, (*args[:i], special, *args[i + 1 :])


def nudges(parameters: dict[str, Any], args: Args) -> Iterator[Variation]:
    for i, (name, value) in enumerate(zip(parameters, args, strict=False)):
        hint = f"`{name}` has no effect on your result, and should."
        cause = Cause("argument-ignored", hint, "idea_missing")
        yield from (
            (cause, (*args[:i], nudge(value), *args[i + 1 :])) for nudge in _nudges_of(value)
        )


def _nudges_of(value: Any) -> Iterator[Callable[[Any], Any]]:
    if type(value) is int:
        yield from (lambda a: a + 1, lambda a: max(a - 1, 1), lambda a: 1)
    elif isinstance(value, float):
        yield from (lambda a: a * 0.7, lambda a: a * 1e-3, lambda a: a * 1e3)
    elif isinstance(value, np.ndarray) and value.ndim:
        yield lambda a: np.roll(a, 1, axis=0)
        if _is_real(value):
            yield lambda a: a * 1.3
        else:
            yield lambda a: a[np.arange(len(a)) // 2]  # Code may only count how often each occurs.
        if value.ndim > 1:
            yield lambda a: np.roll(a, 1, axis=-1)


def _are_shares(value: np.ndarray) -> bool:
    """Centred, they would sum to 0, and say nothing of the code."""
    return bool(((value >= 0) & (value <= 1)).all())


def _is_real(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f"
