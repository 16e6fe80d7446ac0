"""Copies of arguments, and the changes that a call makes to them."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from tightbound.core.messages import dataframes, wire


def copied(args: Sequence[Any]) -> list[Any]:
    """A generator is not copied, so that it moves on from call to call."""
    return [
        arg.copy()
        if isinstance(arg, np.ndarray)
        else copy.deepcopy(arg)
        if _is_container(arg)
        else arg
        for arg in args
    ]


def changed(before: Sequence[Any], after: Sequence[Any]) -> list[int]:
    return [i for i, pair in enumerate(zip(before, after, strict=True)) if _differs(*pair)]


def to_show(passed: Sequence[Any], changed: Sequence[int]) -> dict[int, Any]:
    """The arguments of a call whose new state its caller must be shown."""
    return {
        i: a for i, a in enumerate(passed) if i in changed or isinstance(a, np.random.Generator)
    }


def show_change(own: Any, new: Any) -> None:
    """Makes the caller's object what a call made of its copy."""
    if type(own) is not type(new) and not isinstance(own, (dict, list)):
        return
    if isinstance(own, np.random.Generator):
        own.bit_generator.state = new.bit_generator.state
    elif isinstance(own, np.ndarray) and own.shape == new.shape:
        own[...] = new
    elif isinstance(own, list) and isinstance(new, (list, np.ndarray)):
        own[:] = new.tolist() if isinstance(new, np.ndarray) else new
    elif isinstance(own, (dict, set)) and isinstance(new, (dict, set)):
        own.clear()
        own.update(new)
    elif dataframes.is_table(own):
        type(own).__init__(own, new)


def _is_container(value: Any) -> bool:
    return isinstance(value, (list, tuple, dict, set)) or dataframes.is_table(value)


def _differs(original: Any, passed: Any) -> bool:
    if isinstance(original, np.ndarray):
        return original.shape != passed.shape or original.tobytes() != passed.tobytes()
    return _is_container(original) and wire.encode(original) != wire.encode(passed)
