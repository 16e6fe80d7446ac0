"""Lets student code call a function that a check passed it. Only plain data goes either way."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from tightbound.core.messages import wire
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.handles import Callback

Ask = Callable[[bytes], bytes | bytearray]
FUNCTION, REFERENCE = "function", "reference"  # What a message that asks back can ask for.


def binder(ask: Ask) -> Callable[[str], Callback]:
    """Return a function that turns a callback's key into a callable which calls through `ask`."""
    return lambda key: Callback.of(key, functools.partial(_call_across, ask, key))


def serve(known: Mapping[str, Callback], key: str, args: Any, kwargs: Any) -> bytes:
    """Run the callback with this key, and return its value or its exception as a message."""
    try:
        if wire.holds((args, kwargs), Callback):
            handed: dict[str, Callback] = {}
            args, kwargs = wire.decode(wire.encode((args, kwargs), handed), known.get)
            if handed.keys() - known.keys():
                raise TypeError("a function that was passed in cannot be given one of yours")
        return wire.encode(("value", known[key](*args, **kwargs)))
    except Exception as error:
        return wire.encode(("raised", Raised.of(error)))


def _call_across(ask: Ask, key: str, /, *args: Any, **kwargs: Any) -> Any:
    status, value = wire.decode(ask(wire.encode((FUNCTION, key, args, kwargs))))
    if status == "raised":
        raise Raised(*value).rebuilt()
    return value
