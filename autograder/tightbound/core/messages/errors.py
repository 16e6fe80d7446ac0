"""An exception as plain data, and as an exception again, with its class and all that it holds."""

from __future__ import annotations

import builtins
import contextlib
import dis
import functools
import sys
import traceback
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.messages import wire

STANDARD_ERRORS: dict[str, type[BaseException]] = {
    each.__name__: each
    for each in [*vars(builtins).values(), np.linalg.LinAlgError, np.exceptions.AxisError]
    if isinstance(each, type) and issubclass(each, BaseException)
}
MAX_DATA = 2**16  # Bytes. An exception that holds more arrives with its text alone.
PRINTED_FIRST = "__printed_first__"  # The attribute for what a watched call printed, then raised.
_RAISE = "RAISE_VARARGS"  # The instruction of a `raise` statement.
_MAX_MESSAGE = 500  # Characters.
_MAX_CLASSES = 20  # Ancestors of one class.
_MAX_CHAIN = 3  # How far causes of causes are followed.
# What built-in exceptions keep outside their __dict__.
_SLOTS = """errno strerror filename filename2 value code name path msg lineno offset text
    encoding object start end reason axis ndim""".split()


class Raised(NamedTuple):
    """An exception as plain data. If it comes from a worker, student code may have written it."""

    kind: str
    message: str
    file: str = ""
    line: int = 0
    name: str = ""
    classes: str = ""  # The `lineage` of its class.
    data: bytes = b""  # Its whole text, arguments, attributes and causes, encoded.
    is_deliberate: bool = False  # It comes straight from a `raise` in the program's own files.
    printed: str = ""  # By the call that raised it, if its output is watched.

    @classmethod
    def of(cls, error: BaseException, own_files: Collection[str] = ()) -> Raised:
        """Return the whole record of an exception, from which it can be rebuilt."""
        data = b""
        with contextlib.suppress(Exception):
            data = wire.encode(_contents(error, _MAX_CHAIN))
        brief = cls.in_brief(error, own_files)
        printed = vars(error).pop(PRINTED_FIRST, "")
        brief = brief._replace(is_deliberate=_is_deliberate(error, own_files), printed=printed)
        return brief._replace(classes=lineage(type(error)), data=data[:MAX_DATA])

    @classmethod
    def in_brief(cls, error: BaseException, own_files: Collection[str]) -> Raised:
        """Return an exception's kind and text, with its innermost line in one of `own_files`."""
        frames = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        file, line = next((f for f in reversed(frames) if f[0] in own_files), ("", 0))
        name = getattr(error, "name", None) if isinstance(error, (NameError, ImportError)) else ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return cls(kind, _text_of(error)[:_MAX_MESSAGE], file, line or 0, str(name or ""))

    @property
    def nearest_class(self) -> type[BaseException]:
        """The exception's class or closest ancestor that exists here, other than the kit's."""
        known = (_known_class(c.partition(":")[0]) for c in self.classes.split()[:_MAX_CLASSES])
        return next(filter(None, known), Exception)

    def rebuilt(self, own: Mapping[str, Any] = {}, **marks: Any) -> BaseException:
        """Return a real exception built from this record, with `marks` as extra attributes.

        A class that this process does not know is looked up by name in `own`, or else mirrored.
        """
        try:
            error = _rebuild(wire.decode(self.data), own)
        except Exception:  # The data was too large, or is not what `of` writes.
            error = _with_text(class_from(self.classes, own), self.message)
        vars(error).update(marks)
        return error


def _is_deliberate(error: BaseException, own_files: Collection[str]) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or isinstance(error, AssertionError):
        return False
    code = last.tb_frame.f_code
    return code.co_filename in own_files and dis.opname[code.co_code[last.tb_lasti]] == _RAISE


def is_error_class(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def lineage(kind: type) -> str:
    """Return a class and its ancestors, each with its bases, as "hw.Empty:builtins.KeyError"."""
    families = ((each, *each.__bases__) for each in kind.__mro__)
    return " ".join(":".join(f"{c.__module__}.{c.__name__}" for c in family) for family in families)


def class_from(classes: str, own: Mapping[str, Any] = {}) -> type[Exception]:
    """Find or create the exception class that a `lineage` string describes, the same each time.

    So the `Empty` that a student's code raises is the `student.Empty` that a check expects.
    """
    found: dict[str, Any] = {}
    latest = Exception
    for family in reversed(classes.split()[:_MAX_CLASSES]):
        full_name, *bases = family.split(":")
        name = full_name.rpartition(".")[2]
        kind: Any = _known_class(full_name) or own.get(name)
        if not is_error_class(kind):
            kind = _mirror(name, tuple(found[base] for base in bases if base in found))
        # SystemExit and its like must not end the grader.
        if is_error_class(kind) and issubclass(kind, Exception):
            latest = found[full_name] = kind
    return latest


@functools.lru_cache(maxsize=256)
def _mirror(name: str, bases: tuple[type, ...]) -> type | None:
    try:
        return type(name, bases, {"__module__": "", "__str__": _recorded_text})
    except (TypeError, ValueError):  # No real class has such a name or such bases.
        return None


def _recorded_text(error: BaseException) -> str:
    return str(vars(error).get("_text", BaseException.__str__(error)))


def _known_class(full_name: str) -> type[BaseException] | None:
    module, _, name = full_name.rpartition(".")
    if module.startswith(("tightbound", "_pytest", "__")):
        return None
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return found if is_error_class(found) else None


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _contents(error: BaseException | None, depth: int) -> tuple[Any, ...] | None:
    if error is None or not depth:
        return None
    kind = type(error)
    properties = [n for c in kind.__mro__ for n, v in vars(c).items() if isinstance(v, property)]
    constants = [n for c in kind.__mro__[:-2] for n, v in vars(c).items() if not callable(v)]
    names = [*_SLOTS, *properties, *constants, *vars(error)]
    attributes = {
        name: getattr(error, name)
        for name in names
        if (not name.startswith("__") or name == "__notes__") and hasattr(error, name)
    }
    members = attributes.pop("exceptions", ()) if _is_group(kind) else ()
    related = [error.__cause__, error.__context__, *members]
    chain = [_contents(each, depth - 1) for each in related]
    return lineage(kind), _text_of(error), error.args, attributes, chain


def _is_group(kind: type) -> bool:
    return issubclass(kind, STANDARD_ERRORS.get("BaseExceptionGroup", ()))


def _rebuild(contents: Any, own: Mapping[str, Any]) -> Exception:
    classes, text, args, attributes, chain = contents
    cause, context, *members = (each and _rebuild(each, own) for each in chain)
    kind: Any = class_from(classes, own)

    def filled(error: Exception) -> Exception:
        error.args = error.args or args
        for name, value in attributes.items():
            # An unset slot reads as None, and setting it would change the text.
            is_news = value is not None or not hasattr(error, name)
            if is_news and (not name.startswith("__") or name == "__notes__"):
                with contextlib.suppress(AttributeError, TypeError):
                    setattr(error, name, value)
        error.__cause__, error.__context__ = cause, context
        return error

    if _is_group(kind):
        return filled(kind.__new__(kind, args[0], members))
    error = filled(kind.__new__(kind))
    if kind.__str__ is _recorded_text:
        vars(error)["_text"] = str(text)
    return error if _text_of(error) == text else filled(_with_text(kind, str(text)))


def _with_text(kind: type[Exception], text: str) -> Exception:
    """Return an exception of this class whose `str` is exactly `text`."""
    worded: Any = _mirror(kind.__name__, (Exception if _is_group(kind) else kind,)) or Exception
    error = Exception.__new__(worded) if worded is Exception else worded.__new__(worded)
    vars(error)["_text"] = text
    return error
