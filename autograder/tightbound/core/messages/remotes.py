"""The check's side of an object that stays in the student's process. player.py is the other."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tightbound.core.messages import errors, wire
from tightbound.core.messages.handles import Opaque, Proxy, Script
from tightbound.core.messages.objects import (
    ARITHMETIC,
    CONTAINERS,
    OPTIONAL_VERBS,
    VERBS,
    Operation,
    is_private,
    mapped,
)


class Recorder:
    """Records a check's operations on remote objects, and has each one run as it is made.

    `prepare` makes an operation fit to send. `perform` gives the result of a script's last one.
    """

    def __init__(
        self, perform: Callable[[Script, Operation], Any], prepare: Callable[[Operation], Operation]
    ) -> None:
        self._perform = perform
        self._prepare = prepare
        self._script = Script(())
        self._remotes: dict[str, Remote] = {}

    def __deepcopy__(self, memo: Any) -> Recorder:
        twin = Recorder(self._perform, self._prepare)
        twin._script = self._script
        return twin

    def do(self, operation: Operation) -> Any:
        """Record an operation on a remote object, run it, and return its result."""
        self._require_own([operation.args, operation.kwargs])
        found = {callback.key: callback for callback in self._script.callbacks}
        prepared = self._prepare(operation)
        operations = (*self._script.operations, wire.encode(prepared, found))
        self._script = Script(operations, tuple(found.values()))
        return self._perform(self._script, operation._replace(watch=prepared.watch))

    def remote(self, opaque: Opaque) -> Remote:
        """Return the proxy for the object with this handle, the same one each time."""
        if opaque.id not in self._remotes:
            self._remotes[opaque.id] = _remote_class(opaque.type_name, opaque.lacks)(self, opaque)
        return self._remotes[opaque.id]

    def with_remotes(self, value: Any) -> Any:
        """Return the value with each object handle in it replaced by a proxy for that object."""
        if isinstance(value, Opaque) and value.id:
            return self.remote(value)
        if not wire.holds(value, Opaque):
            return value
        if isinstance(value, np.ndarray):
            twin = np.empty(value.shape, object)
            for index, item in np.ndenumerate(value):
                twin[index] = self.with_remotes(item)
            return twin
        if isinstance(value, dict):  # Of whichever kind it is.
            value.update({key: self.with_remotes(item) for key, item in value.items()})
            return value
        return mapped(self.with_remotes, value) if type(value) in CONTAINERS else value

    def _require_own(self, value: Any) -> None:
        """Raise RuntimeError if a student's object is mixed with one of the reference's."""
        if type(value) in CONTAINERS:
            mapped(self._require_own, value)
        elif isinstance(value, Remote) and value._recorder._perform != self._perform:
            raise RuntimeError(
                "an object of the student's and one of the reference's cannot meet, since each "
                "stays in its own process. Compare their attributes, or what their methods return"
            )


class Remote(Proxy):
    """A proxy for an object in another process, which forwards every operation to that object."""

    _recorder: Recorder

    def __init__(self, recorder: Recorder, opaque: Opaque) -> None:
        vars(self).update(_recorder=recorder, _opaque=opaque)

    def _do(self, verb: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._recorder.with_remotes(self._recorder.do(Operation(verb, args, kwargs)))

    def __getattr__(self, name: str) -> Any:
        if is_private(name):
            raise AttributeError(f"a check cannot reach the private name {name}")
        return self._do("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._do("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._do("delattr", self, name)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, Remote) and bool(self._do("isinstance", self, instance))

    def __deepcopy__(self, memo: Any) -> Remote:
        return copy.deepcopy(self._recorder, memo).remote(self._opaque)


def _method(verb: str, is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Remote, /, *others: Any, **kwargs: Any) -> Any:
        if verb == "exit":
            others = (others[1] and errors.Raised.of(others[1]),)
        elif verb == "array":
            others, kwargs = (), {}
        args = (*others, self) if is_reflected else (self, *others)
        result = self._do(verb, *args, **kwargs)
        return _EXACT_RESULTS[verb](result) if verb in _EXACT_RESULTS else result

    return method


_EXACT_RESULTS: dict[str, Callable[[Any], Any]] = {"array": np.asarray, "complex": complex}


@functools.lru_cache(maxsize=256)
def _remote_class(type_name: str, lacks: str) -> Any:
    methods: dict[str, Any] = {f"__{verb}__": _method(verb) for verb in [*VERBS, "call"]}
    methods |= {f"__r{verb}__": _method(verb, is_reflected=True) for verb in ARITHMETIC}
    for verb in OPTIONAL_VERBS.keys() & lacks.split():
        del methods[f"__{verb}__"]
    return type(type_name if type_name.isidentifier() else "Remote", (Remote,), methods)
