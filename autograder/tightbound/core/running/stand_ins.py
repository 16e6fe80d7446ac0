"""Stand-ins: proxies for the reference that replace a student's earlier function or class."""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from tightbound.core.messages import arguments, effects, figures, printing, wire
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.handles import Opaque, Script
from tightbound.core.messages.objects import Operation, defined_as, script_of
from tightbound.core.messages.redrawing import redraw
from tightbound.core.messages.remotes import Recorder
from tightbound.core.running.swapping import Namespace, is_plain_function

# Gives the reference's status and value, the arguments that it changed, and what it printed.
AskReference = Callable[[str, Sequence[Any]], tuple[str, Any, dict[int, Any], str]]
Prepare = Callable[[Any], Any]  # Makes arguments fit to send.
# A script neither moves a generator on nor fills in a default.
_NOT_IN_A_SCRIPT = (*arguments.GENERATORS, type(...))


def for_class(name: str, namespace: Namespace, ask: AskReference, prepare: Prepare) -> Any:
    """Return a proxy for the reference's class, for student code to use instead of its own."""

    def perform(script: Script, operation: Operation) -> Any:
        status, value, _, printed = ask(name, (script,))
        if status == "raised":
            raise Raised(*value).rebuilt(namespace)
        _print_if_watched(printed)
        return value

    recorder = Recorder(perform, lambda operation: Operation(*prepare(tuple(operation))))
    return recorder.remote(defined_as(name))


def for_function(
    name: str, parameters: Sequence[str], namespace: Namespace, ask: AskReference, prepare: Prepare
) -> FunctionType:
    """Return a function that asks the reference, or the student's own where that cannot answer.

    It is a plain function, so that its code can take the place of the student's.
    """
    own: Any = namespace.get(name)
    if is_plain_function(own):
        original, own = own, FunctionType(own.__code__, own.__globals__, name, own.__defaults__)
        own.__kwdefaults__ = original.__kwdefaults__

    def answer(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        status = "missing"
        with contextlib.suppress(TypeError, ValueError):
            in_order = _in_order(own, parameters, args, kwargs)
            if figures.is_collecting() and not wire.holds(in_order, _NOT_IN_A_SCRIPT):
                status, value, after, printed = _drawn_here(name, in_order, ask, prepare)
            else:
                status, value, after, printed = ask(name, prepare(in_order))
            if status == "value" and not wire.holds(value, Opaque):
                for position, new in after.items():
                    arguments.show_change(in_order[position], new)
                _print_if_watched(printed)
                return value
        is_lazy = status == "value" and getattr(value, "type_name", "") in ("generator", "function")
        if is_lazy and not wire.holds(in_order, _NOT_IN_A_SCRIPT):
            return for_class(name, namespace, ask, prepare)(*in_order)
        if status == "raised" and Raised(*value).is_deliberate:  # The caller may be waiting for it.
            raise Raised(*value).rebuilt(namespace)
        if not callable(own):
            raise NameError(f"name {name!r} is not defined", name=name)
        # The call is outside the contract, so only the student's version knows what it means.
        return own(*args, **kwargs)

    function = FunctionType(_forward.__code__, {}, name)
    function.__kwdefaults__ = {"_to": answer}
    return function


def _drawn_here(name: str, args: Sequence[Any], ask: AskReference, prepare: Prepare) -> Any:
    """Call the reference's plotting function, and redraw its plots in this process."""
    given = [figures.NEW_AXES if figures.is_axes(arg) else arg for arg in args]
    watch = [effects.SKETCH, effects.ARGUMENTS]
    operation = Operation("call", (defined_as(name), *prepare(given)), {}, watch)
    status, seen, _, printed = ask(name, (script_of(operation),))
    if status != "value":
        return status, seen, {}, ""
    value, returned = seen.get(effects.RESULT), seen.get(effects.RETURNED, [])
    if wire.holds(value, Opaque) or not {"Axes", "Figure"}.issuperset(returned):
        return "missing", None, {}, ""
    axes = redraw(seen[effects.SKETCH], list(filter(figures.is_axes, args)))
    parts = tuple(axes if kind == "Axes" else axes and axes.figure for kind in returned)
    value = parts if len(parts) > 1 else parts[0] if parts else value
    return status, value, seen.get(effects.ARGUMENTS, {}), printed


def _print_if_watched(text: str) -> None:
    """Print the reference's output only where it is part of the answer being checked."""
    if printing.is_transcribed():
        sys.stdout.write(text)


def _forward(*args: Any, _to: Any, **kwargs: Any) -> Any:
    return _to(args, kwargs)


def _in_order(
    own: Any, parameters: Sequence[str], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Return the arguments by position, with `...` for one that is left at its default."""
    if not kwargs:
        return args
    names = list(inspect.signature(own).parameters if callable(own) else parameters)[len(args) :]
    if kwargs.keys() - names:
        raise TypeError(f"no parameter for one of {', '.join(kwargs)}")
    return (*args, *(kwargs.get(name, ...) for name in names))
