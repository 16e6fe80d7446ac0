"""Packs a library's object, such as a fitted model, so that a worker can have the reference's.

Pickles go only in that direction. Nothing that comes from a worker is ever unpickled.
"""

from __future__ import annotations

import io
import pickle
import sys
from types import FunctionType
from typing import Any

from tightbound.core.messages import figures

_MOST_BYTES = 4 * 2**20  # Several such values must fit into one message.


class _LibraryPickler(pickle.Pickler):
    """Refuses the notebook's own classes and functions, whose module pickle would import anew."""

    own_module = ""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, (type, FunctionType)):
            module = value.__module__
            if module == self.own_module or module not in sys.modules:
                raise pickle.PicklingError(f"{value.__name__} is no library's")
        return NotImplemented


def pickled(value: Any, own_module: str) -> bytes:
    """Return the pickle of an object that `own_module` holds, or b"" if it is not fit to send."""
    if figures.is_drawing(value):
        return b""
    pickler = _LibraryPickler(file := io.BytesIO())
    pickler.own_module = own_module
    try:
        pickler.dump(value)
    except Exception:  # Many objects refuse, each in its own way.
        return b""
    return file.getvalue() if file.tell() < _MOST_BYTES else b""
