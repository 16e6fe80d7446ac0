"""An exception as plain data, and as an exception again."""

from __future__ import annotations

import builtins
import sys
import traceback
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

STANDARD_ERRORS: dict[str, type[BaseException]] = {
    each.__name__: each
    for each in [*vars(builtins).values(), np.linalg.LinAlgError, np.exceptions.AxisError]
    if isinstance(each, type) and issubclass(each, BaseException)
}


class Raised(NamedTuple):
    """Where it comes from a worker, student code can have written every field."""

    kind: str
    message: str
    file: str = ""
    line: int = 0
    name: str = ""
    classes: str = ""  # Its class and those that it inherits from, as "json.JSONDecodeError ...".

    @classmethod
    def of(cls, error: BaseException, own_files: Collection[str] = ()) -> Raised:
        frames = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        file, line = next((f for f in reversed(frames) if f[0] in own_files), ("", 0))
        try:
            message = str(error)[:500]
        except Exception:
            message = ""
        name = getattr(error, "name", None) if isinstance(error, (NameError, ImportError)) else ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        classes = " ".join(f"{each.__module__}.{each.__name__}" for each in type(error).__mro__)
        return cls(kind, message, file, line or 0, str(name or ""), classes)

    @property
    def nearest_class(self) -> type[BaseException]:
        """The nearest that this process knows too. None of the kit's own counts."""
        for full_name in self.classes.split()[:20]:
            module, _, name = full_name.rpartition(".")
            if module in sys.modules and not module.startswith(("tightbound", "_pytest", "__")):
                found = getattr(sys.modules[module], "__dict__", {}).get(name)
                if isinstance(found, type) and issubclass(found, BaseException):
                    return found
        return Exception

    def rebuilt(self, **marks: Any) -> BaseException:
        """An exception of that class and with the same text, which carries these attributes."""
        members = {"__init__": lambda _: None, "__str__": lambda _: self.message, **marks}
        base = self.nearest_class
        try:
            return type(
                base.__name__, (base if issubclass(base, Exception) else Exception,), members
            )()
        except TypeError:  # An exception group cannot be made without its members.
            return type("Exception", (Exception,), members)()
