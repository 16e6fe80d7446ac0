"""Works with an object that stays on the other side: a Recorder notes, and a Player performs."""

from __future__ import annotations

import contextlib
import copy
import operator
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tightbound.core.messages import arguments, wire
from tightbound.core.messages.handles import Callback, Opaque, Proxy, Script

_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and_ or_".split()
_OPERATORS = "eq ne lt le gt ge getitem setitem delitem contains neg abs".split()
VERBS: dict[str, Callable[..., Any]] = {
    **{name.rstrip("_"): getattr(operator, name) for name in [*_ARITHMETIC, *_OPERATORS]},
    **{each.__name__: each for each in (len, iter, next, str, repr, bool, int, float, hash)},
}


class Operation(NamedTuple):
    verb: str  # "call", "getattr", "setattr" or one of VERBS.
    args: Sequence[Any]  # The object that it applies to comes first.
    kwargs: dict[str, Any]
    in_place: bool = False  # Then its result is the value, and the arguments as they end up.


class Passed:
    """Turns the functions among arguments into callbacks, numbered as they turn up."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._callbacks: dict[int, Callback] = {}

    def sendable(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self.sendable, value))
        if type(value) is dict:
            return {key: self.sendable(item) for key, item in value.items()}
        if not callable(value) or isinstance(value, Proxy):
            return value
        new = Callback(f"{self._prefix} #{len(self._callbacks)}", value)
        return self._callbacks.setdefault(id(value), new)


def operations_of(script: Script) -> Iterator[Operation]:
    return (Operation(*wire.decode(each)) for each in script.operations)


def script_in(args: Sequence[Any]) -> Script | None:
    return args[0] if len(args) == 1 and isinstance(args[0], Script) else None


def arguments_in(args: Sequence[Any]) -> Sequence[Any]:
    """Those of a plain call, or of all the operations of a script."""
    if not (script := script_in(args)):
        return args
    return [
        arg for each in operations_of(script) for arg in (*each.args[1:], *each.kwargs.values())
    ]


def defined_as(name: str) -> Opaque:
    return Opaque(name, f"@{name}")


class Recorder:
    """`prepare` makes an operation fit to send. `perform` gives a script's last result."""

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
        found = {callback.key: callback for callback in self._script.callbacks}
        prepared = self._prepare(operation)
        operations = (*self._script.operations, wire.encode(prepared, found))
        self._script = Script(operations, tuple(found.values()))
        result = self._perform(self._script, operation._replace(in_place=prepared.in_place))
        return self._with_remotes(result)

    def remote(self, opaque: Opaque) -> Remote:
        if opaque.id not in self._remotes:
            self._remotes[opaque.id] = Remote(self, opaque)
        return self._remotes[opaque.id]

    def _with_remotes(self, value: Any) -> Any:
        if isinstance(value, Opaque) and value.id:
            return self.remote(value)
        if type(value) in (list, tuple):
            return type(value)(map(self._with_remotes, value))
        if type(value) is dict:
            return {key: self._with_remotes(item) for key, item in value.items()}
        return value


class Remote(Proxy):
    """Whatever is done with it is done with the object itself."""

    _recorder: Recorder

    def __init__(self, recorder: Recorder, opaque: Opaque) -> None:
        vars(self).update(_recorder=recorder, _opaque=opaque)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._recorder.do(Operation("getattr", (self, name), {}))

    def __setattr__(self, name: str, value: Any) -> None:
        self._recorder.do(Operation("setattr", (self, name, value), {}))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._recorder.do(Operation("call", (self, *args), kwargs))

    def __deepcopy__(self, memo: Any) -> Remote:
        return copy.deepcopy(self._recorder, memo).remote(self._opaque)


def _method(verb: str, is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Remote, *others: Any) -> Any:
        return self._recorder.do(
            Operation(verb, (*others, self) if is_reflected else (self, *others), {})
        )

    return method


for _verb in VERBS:
    setattr(Remote, f"__{_verb}__", _method(_verb))
for _verb in (name.rstrip("_") for name in _ARITHMETIC):
    setattr(Remote, f"__r{_verb}__", _method(_verb, is_reflected=True))


class Player:
    """Holds the objects that a script has made, so that one which only goes on is not run again."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace
        self._public: Collection[str] = ()
        self._played: tuple[bytes, ...] = ()
        self._objects: dict[str, Any] = {}
        self._handles: dict[int, Opaque] = {}

    def play(self, script: Script, public: Collection[str]) -> tuple[Any, list[int]]:
        """The last operation's result, and the positions of the arguments that it changed.

        Only the `public` names of the namespace are within the script's reach.
        """
        self._public = public
        callbacks = {callback.key: callback for callback in script.callbacks}
        *earlier, last = script.operations
        played, self._played = self._played, script.operations
        if not earlier or tuple(earlier) != played:
            self._objects, self._handles = {}, {}
            for number, operation in enumerate(earlier):
                with contextlib.suppress(Exception):  # The check may have expected it.
                    self._perform(number, operation, callbacks)
        return self._perform(len(earlier), last, callbacks)

    def _perform(
        self, number: int, encoded: bytes, callbacks: Mapping[str, Callback]
    ) -> tuple[Any, list[int]]:
        verb, (target, *args), kwargs, in_place = wire.decode(encoded, callbacks.get, self._object)
        plain = wire.decode(encoded)[1][1:]
        if verb == "call":
            value = target(*args, **kwargs)
        elif verb in ("getattr", "setattr"):
            value = _attribute(target, *args)
        else:
            value = VERBS[verb](target, *args)
        is_new = verb == "call" and isinstance(target, type)
        kept: list[Any] = []

        def keep(item: Any, is_plain: bool) -> Opaque | None:
            if is_plain and id(item) not in self._handles and not (is_new and item is value):
                return None
            # One object keeps its first name, and answers to each that the other side may use.
            name = f"{number}.{len(kept)}"
            kept.append(self._objects.setdefault(name, item))
            return self._handles.setdefault(id(item), Opaque(type(item).__name__, name))

        result = wire.decode(wire.encode((value, args) if in_place else value, keep=keep))
        own = [i for i, arg in enumerate(plain) if not wire.holds(arg, Opaque)]
        differing = arguments.changed([plain[i] for i in own], [args[i] for i in own])
        return result, [] if in_place else [own[i] for i in differing]

    def _object(self, opaque: Opaque) -> Any:
        if opaque.id.startswith("@") and opaque.id[1:] in self._public:
            return self._namespace[opaque.id[1:]]
        return self._objects.get(opaque.id, opaque)


def _attribute(target: Any, name: str, *value: Any) -> Any:
    """A script may come from student code, and must not find its way to a module's globals."""
    kind = target if isinstance(target, type) else type(target)
    if name.startswith("_") or kind.__module__ in ("builtins", "functools"):
        raise AttributeError(f"{name} cannot be reached from a check")
    return setattr(target, name, *value) if value else getattr(target, name)
