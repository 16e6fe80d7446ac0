"""Puts another function in the place of one of the student's, and back again."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

Namespace = dict[str, Any]
_insides_of = operator.attrgetter("__code__", "__defaults__", "__kwdefaults__")


@contextlib.contextmanager
def swapped(name: str, new: Any, namespaces: Sequence[Namespace]) -> Iterator[None]:
    """Replace `name` and its aliases with `new` in a block. The first namespace defines it.

    A plain function keeps its identity and gets the new code, which reaches every alias of it.
    The subclasses of a class inherit from the new one.
    """
    old = namespaces[0].get(name, ...)
    if is_plain_function(old) and is_plain_function(new):
        insides = _insides_of(old)
        old.__code__, old.__defaults__, old.__kwdefaults__ = _insides_of(new)
        try:
            yield
        finally:
            old.__code__, old.__defaults__, old.__kwdefaults__ = insides
        return
    with contextlib.ExitStack() as undo:
        for namespace in namespaces:
            aliases = [key for key, value in namespace.items() if value is old and callable(old)]
            for key in aliases or ([name] if namespace.get(name, ...) is old else []):
                undo.callback(_put_back, namespace, key, old)
                namespace[key] = new
        if type(old) is type(new) and isinstance(old, type):
            for heir in list[type](type.__subclasses__(old)):
                with contextlib.suppress(TypeError):  # The two classes differ in their layout.
                    bases = heir.__bases__
                    heir.__bases__ = tuple(new if base is old else base for base in bases)
                    undo.callback(setattr, heir, "__bases__", bases)
        yield


def is_plain_function(value: Any) -> bool:
    """Return True for a Python function that has no closure, so that its code can be swapped."""
    return isinstance(value, FunctionType) and not value.__closure__


def _put_back(namespace: Namespace, key: str, old: Any) -> None:
    namespace[key] = old
    if old is ...:
        del namespace[key]
