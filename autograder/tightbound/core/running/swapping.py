"""Puts another function in the place of one of the student's, and back again."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

import numpy as np

Namespace = dict[str, Any]
# Gives whether the reference answered, its value, and where it left the generators that it got.
AskReference = Callable[[str, tuple[Any, ...]], tuple[bool, Any, Sequence[Any]]]
_INSIDES = ("__code__", "__defaults__", "__kwdefaults__")


@contextlib.contextmanager
def swapped(name: str, new: Any, namespaces: Sequence[Namespace]) -> Iterator[None]:
    """The first namespace is the name's own.

    A plain function keeps its identity and gets new insides, which reaches every alias of it.
    """
    old = namespaces[0].get(name, ...)
    with contextlib.ExitStack() as undo:
        if _is_plain(old) and _is_plain(new):
            for part in _INSIDES:
                undo.callback(setattr, old, part, getattr(old, part))
                setattr(old, part, getattr(new, part))
        else:
            for namespace in namespaces:
                aliases = [
                    key for key, value in namespace.items() if value is old and callable(old)
                ]
                for key in aliases or ([name] if namespace.get(name, ...) is old else []):
                    undo.callback(_put_back, namespace, key, old)
                    namespace[key] = new
        yield


def _is_plain(value: Any) -> bool:
    return isinstance(value, FunctionType) and not value.__closure__


def _put_back(namespace: Namespace, key: str, old: Any) -> None:
    namespace[key] = old
    if old is ...:
        del namespace[key]


def _forward(*args: Any, _to: Any, **kwargs: Any) -> Any:
    return _to(args, kwargs)


def stand_in(name: str, parameters: Sequence[str], own: Any, ask: AskReference) -> FunctionType:
    """A plain function that has the reference answer for `own`."""
    if _is_plain(own):
        original, own = own, FunctionType(own.__code__, own.__globals__, name, own.__defaults__)
        own.__kwdefaults__ = original.__kwdefaults__

    def answer(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with contextlib.suppress(TypeError, ValueError):
            in_order = _in_order(own, parameters, args, kwargs)
            answered, value, moved_on = ask(name, in_order)
            if answered:
                generators = (arg for arg in in_order if isinstance(arg, np.random.Generator))
                for generator, after in zip(generators, moved_on, strict=True):
                    generator.bit_generator.state = after.bit_generator.state
                return value
        if not callable(own):
            raise NameError(f"name {name!r} is not defined", name=name)
        # The call is outside the contract, so only the student's version knows what it means.
        return own(*args, **kwargs)

    function = FunctionType(_forward.__code__, {}, name)
    function.__kwdefaults__ = {"_to": answer}
    return function


def _in_order(
    own: Any, parameters: Sequence[str], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """The arguments by position, with `...` for one that is left at its default."""
    if not kwargs:
        return args
    names = list(inspect.signature(own).parameters if callable(own) else parameters)[len(args) :]
    if kwargs.keys() - names:
        raise TypeError(f"no parameter for one of {', '.join(kwargs)}")
    return (*args, *(kwargs.get(name, ...) for name in names))
