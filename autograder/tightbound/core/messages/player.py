"""Runs a check's operations on objects, in the student's module or in the reference."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from tightbound.core.messages import arguments, effects, errors, figures, printing, wire
from tightbound.core.messages.aliases import SharedCall
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script
from tightbound.core.messages.objects import (
    DRAW,
    LINEAGE,
    OPTIONAL_VERBS,
    RNG,
    VERBS,
    Operation,
    is_private,
)


def _lacking(item: Any) -> str:
    """Return the optional special methods that an object lacks, as in "len iter"."""

    def has(verb: str) -> bool:
        found = (vars(c)[f"__{verb}__"] for c in type(item).__mro__ if f"__{verb}__" in vars(c))
        return next(found, None) is not None

    return " ".join(verb for verb, givers in OPTIONAL_VERBS.items() if not any(map(has, givers)))


class Player:
    """Runs a check's recorded operations on a module's objects, and keeps those objects.

    A script that only adds an operation to the latest is not run from its start again.
    Players with different `stream`s make independent draws from the same script. `watch`
    names effects that count in every call, besides those that the call itself names. Objects of
    the `classes` stay here even if they could go as plain data, as a subclass of `list` could.
    """

    def __init__(
        self,
        namespace: Mapping[str, Any],
        stream: int = 0,
        watch: Sequence[str] = (),
        classes: Collection[type] = (),
    ) -> None:
        self._given_classes = classes
        self._watch = watch
        self._namespace = namespace
        self._stream = stream
        self._public: Collection[str] = ()
        self._played: tuple[bytes, ...] = ()
        self._objects: dict[str, Any] = {}
        self._handles: dict[int, Opaque] = {}
        self._classes: set[type] = set()  # Those, and the ones that the script has called.

    def play(
        self, script: Script, public: Collection[str], shared: SharedCall | None = None
    ) -> tuple[Any, list[int]]:
        """Run operations; return the last one's value and the arguments that it wrongly changed.

        Only the `public` names of the namespace are within the script's reach.
        """
        self._public = public
        # Each is made anew, so that an iterator among them starts from its first item.
        callbacks = {each.key: Callback.of(each.key, each.function) for each in script.callbacks}
        *earlier, last = script.operations
        played, self._played = self._played, script.operations
        if not earlier or tuple(earlier) != played:
            self._objects, self._handles, self._classes = {}, {}, set(self._given_classes)
            for number, operation in enumerate(earlier):
                # The check may have expected an exception, and has seen what was printed.
                with contextlib.suppress(Exception), printing.transcribed():
                    self._perform(number, operation, callbacks, SharedCall())
        return self._perform(len(earlier), last, callbacks, shared or SharedCall())

    def _perform(
        self, number: int, encoded: bytes, callbacks: Mapping[str, Callback], shared: SharedCall
    ) -> tuple[Any, list[int]]:
        plain = Operation(*wire.decode(encoded))
        if plain.verb == "call":
            plain = plain._replace(watch=[*plain.watch, *self._watch])

        def run() -> tuple[Operation, Any]:
            verb, args, kwargs, watch = wire.decode(encoded, callbacks.get, self._object)
            args, kwargs = shared.given(args, kwargs)
            operation = Operation(verb, args, kwargs, watch)
            shared.result = self._apply(operation)
            return operation, shared.result

        if plain.verb == DRAW:
            return self._draws(Operation(*wire.decode(encoded, callbacks.get, self._object)))
        value, changed = _watched(run, plain)
        kept: list[Any] = []

        def keep(item: Any, is_plain: bool) -> Opaque | None:
            is_an_object = type(item) in self._classes or isinstance(item, Proxy)  # A stand-in's.
            if is_plain and id(item) not in self._handles and not is_an_object:
                return None
            # One object keeps its first name, and answers to each that the other side may use.
            name = f"{number}.{len(kept)}"
            kept.append(self._objects.setdefault(name, item))
            handle = Opaque(type(item).__name__, name, _lacking(item))
            return self._handles.setdefault(id(item), handle)

        return wire.decode(wire.encode(value, keep=keep)), changed

    def _apply(self, operation: Operation) -> Any:
        verb, (target, *args), kwargs, _ = operation
        if verb == "call":
            if isinstance(target, type) and not wire.knows(target):
                self._classes.add(target)
            return target(*args, **kwargs)
        if verb in _ATTRIBUTE_VERBS:
            return _attribute(verb, target, *args)
        if verb == LINEAGE:
            return errors.lineage(target) if errors.is_error_class(target) else None
        return isinstance(args[0], target) if verb == "isinstance" else VERBS[verb](target, *args)

    def _draws(self, operation: Operation) -> tuple[Any, list[int]]:
        """Sample a random function many times; return the results and any changed arguments."""
        function, times, seed, *given = operation.args
        rng = np.random.default_rng([seed, self._stream])
        args = [rng if isinstance(arg, Opaque) and arg == RNG else arg for arg in given]
        call = Operation("call", (function, *args), operation.kwargs, operation.watch)

        def run() -> tuple[Operation, Any]:
            copies = arguments.copied(args)
            return call._replace(args=(function, *copies)), function(*copies, **call.kwargs)

        first, changed = _watched(run, call)
        values = [copy.deepcopy(first)]
        for _ in range(times - 1):
            value = _watched(run, call)[0] if call.watch else run()[1]
            values += arguments.copied([value])  # The function may use one buffer for all.
        return wire.sent(_stacked(values)), changed

    def _object(self, opaque: Opaque) -> Any:
        if opaque == figures.NEW_AXES:
            return figures.new_axes()
        if opaque.id.startswith("@") and opaque.id[1:] in self._public and opaque != RNG:
            return self._namespace.get(opaque.id[1:], opaque)
        return self._objects.get(opaque.id, opaque)


def _watched(run: Callable[[], tuple[Operation, Any]], before: Operation) -> tuple[Any, list[int]]:
    """Run an operation, and return its value with effects and the arguments wrongly changed.

    `run` gives the operation with the arguments that it really passed, and its result.
    """
    watch = before.watch
    with effects.watching(watch) as seen:
        after, result = run()
    old, new = (dict(enumerate(each.args[1:])) | each.kwargs for each in (before, after))
    own = [key for key, arg in old.items() if not wire.holds(arg, (Opaque, Callback))]
    changed = [own[i] for i in arguments.changed([old[k] for k in own], [new[k] for k in own])]
    if effects.GENERATORS in watch:
        changed += [key for key in own if isinstance(new[key], arguments.GENERATORS)]
    if effects.ARGUMENTS in watch and changed:
        seen[effects.ARGUMENTS] = {key: new[key] for key in changed}
    if effects.IDENTITY in watch and (same := [key for key in own if new[key] is result]):
        seen[effects.IDENTITY] = same[0]
    if effects.ARGUMENTS in watch or effects.SCRATCH in watch:
        changed = []
    value = effects.with_result(seen, result, watch)
    return value, [list(old).index(key) for key in changed]


def _stacked(values: list[Any]) -> Any:
    """Return numbers or arrays of one shape as one array, which is far quicker to send."""
    are_blocks = all(isinstance(v, (int, float, np.generic, np.ndarray)) for v in values)
    if are_blocks and len({np.shape(value) for value in values}) == 1:
        stacked = np.array(values)
        return stacked if stacked.dtype.kind in "biuf" else values
    return values


_ATTRIBUTE_VERBS: dict[str, Callable[..., Any]] = {
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
}


def _attribute(verb: str, target: Any, name: str, *value: Any) -> Any:
    """Get, set or delete a public attribute.

    A script may come from student code, so it must find no way to a module's globals.
    """
    kind = target if isinstance(target, type) else type(target)
    is_a_generator_method = kind.__name__ == "generator" and name in ("send", "close")
    if is_private(name) or (
        kind.__module__ in ("builtins", "functools") and not is_a_generator_method
    ):
        raise AttributeError(f"{name} cannot be reached from a check")
    return _ATTRIBUTE_VERBS[verb](target, name, *value)
