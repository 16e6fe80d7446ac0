"""Holds a loaded submission and answers requests about it. In grading it lives in the sandbox."""

from __future__ import annotations

import builtins
import contextlib
import functools
import inspect
import marshal
import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from tightbound.core.running import other_versions, wire
from tightbound.core.running.importer import Importer
from tightbound.core.running.output import Output

AskReference = Callable[[str, tuple[Any, ...]], tuple[bool, Any]]
_MODULE = "submission"


class OutOfTime(BaseException):
    """Raised inside student code that runs in this process and has used up its time."""


class Host:
    """Each public method is a request. Its reply is (status, value, arguments' state, printed)."""

    def __init__(self, ask_reference: AskReference | None = None, capture: bool = True) -> None:
        self.module = ModuleType(_MODULE)
        self.namespace = vars(self.module)
        self.ask_reference = ask_reference
        self.output = Output() if capture else None
        self.importer = Importer({}, [])
        self.stand_ins: dict[str, Callable[..., Any] | None] = {}
        self.files: set[str] = set()
        self.loading = False

    def answer(self, request: bytes | bytearray) -> bytes:
        action, *arguments = wire.decode(request)
        with self.output.capturing() if self.output else contextlib.nullcontext():
            try:
                reply = getattr(self, action)(*arguments)
            except (KeyboardInterrupt, OutOfTime):
                raise
            except BaseException as error:
                reply = "raised", self._describe(error), None
            printed = self.output.take() if self.output else ""
            try:
                return wire.encode((*reply, printed))
            except Exception as error:
                return wire.encode(("unsendable", str(error)[:200], None, printed))

    def load(
        self, compiled: bytes, refused: list[str], replaced: list[Any], indexes: list[int]
    ) -> tuple[Any, ...]:
        is_notebook, self.statements, helpers = marshal.loads(compiled)
        self.files = {
            code.co_filename for body in [self.statements, *helpers.values()] for code in body
        }
        self.stand_ins = dict.fromkeys(name for name, _ in replaced)
        self.importer = Importer(helpers, refused)
        self.importer.install()
        other_versions.restore()
        shown = self.output.print if self.output else print
        sys.modules[_MODULE] = self.module
        self.namespace.update(
            __name__="__main__" if is_notebook else _MODULE,
            __file__=f"{_MODULE}.py",
            __builtins__={**vars(builtins), "print": shown, "display": shown, "exit": sys.exit},
        )
        _seed_global_generators()
        for name, parameters in replaced:
            # It needs a stand-in even if it is missing, or lost to a syntax error.
            self.namespace[name] = _undefined(name, parameters)
            self._replace(name)
        for index in indexes:
            with contextlib.suppress(Exception, SystemExit):
                self.run(index)
        return "value", None, None

    def run(self, index: int) -> tuple[Any, ...]:
        self.loading = True
        try:
            exec(self.statements[index], self.namespace)
        finally:
            self.loading = False
            # At once, so that aliases and default arguments made later get the stand-in too.
            for name, stand_in in self.stand_ins.items():
                if name in self.namespace and self.namespace[name] is not stand_in:
                    self._replace(name)
        return "value", None, None

    def read(self, name: str) -> tuple[Any, ...]:
        if name not in self.namespace:
            return "missing", None, None
        return "value", self.namespace[name], None

    def call(self, name: str, args: tuple[Any, ...], times: int | None) -> tuple[Any, ...]:
        """Calls a function once, or `times` times with one generator that moves on."""
        function = self.namespace.get(name)
        if not callable(function):
            return "missing", None, None
        copies = _copy(args)
        before = [_position(arg) for arg in args]
        if times is None:
            value = _call_leniently(function, copies, args)
        else:
            value = []
            for _ in range(times):
                copies = _copy(args)
                result = _call_leniently(function, copies, args)
                value.append(result.copy() if isinstance(result, np.ndarray) else result)
        changed = [i for i, arg in enumerate(args) if _differs(arg, copies[i])]
        rng_unused = any(before) and before == [_position(arg) for arg in args]
        return "value", value, (changed, rng_unused)

    def close(self) -> None:
        self.importer.remove()

    def _replace(self, name: str) -> None:
        own = self.namespace[name]

        @functools.wraps(own)
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            if self.ask_reference and not self.loading:
                with contextlib.suppress(TypeError, ValueError):
                    answered, value = self.ask_reference(name, _positional(own, args, kwargs))
                    if answered:
                        return value
            # The call is outside the contract, so only the student's version knows what it means.
            return own(*args, **kwargs)

        self.stand_ins[name] = stand_in
        for namespace in [self.namespace, *map(vars, self.importer.modules)]:
            namespace.update({key: stand_in for key, value in namespace.items() if value is own})

    def _describe(self, error: BaseException) -> tuple[str, str, str, int, str]:
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        own = [frame for frame in frames if frame[0] in self.files] or frames[-1:]
        try:
            message = str(error)[:500]
        except Exception:
            message = ""
        name = getattr(error, "name", None) if isinstance(error, (NameError, ImportError)) else ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return kind, message, own[-1][0], own[-1][1] or 0, str(name or "")


def _undefined(name: str, parameters: list[str]) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        raise NameError(f"name {name!r} is not defined", name=name)

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(p, kind, default=...) for p in parameters])
    vars(function)["__signature__"] = signature
    return function


def _seed_global_generators() -> None:
    """Code that draws from these in place of `rng` still gets one score on every regrade."""
    random.seed(0)
    np.random.seed(0)


def _call_leniently(function: Callable[..., Any], copies: list[Any], args: Sequence[Any]) -> Any:
    try:
        return function(*copies)
    except (FloatingPointError, Warning):
        # np.seterr or a warning filter has turned a harmless underflow into an error.
        copies[:] = _copy(args)
        with _nothing_strict():
            return function(*copies)


@contextlib.contextmanager
def _nothing_strict() -> Iterator[None]:
    """Turns the strictness off, and keeps the function from turning it on again."""
    switches = [(np, "seterr"), (warnings, "simplefilter"), (warnings, "filterwarnings")]
    with np.errstate(all="ignore"), warnings.catch_warnings(), contextlib.ExitStack() as restore:
        warnings.simplefilter("ignore")
        for module, name in switches:
            restore.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, lambda *args, **kwargs: {})
        yield


def _positional(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments in order, with `...` for one that is left at its default."""
    if kwargs:
        signature = inspect.signature(function)
        given = signature.bind(*args, **kwargs).arguments
        args = tuple(given.get(name, ...) for name in signature.parameters)
    # The pipe cannot move the caller's generator on, so each call gets a child of it.
    return tuple(
        np.random.default_rng(arg.integers(2**63)) if isinstance(arg, np.random.Generator) else arg
        for arg in args
    )


def _copy(args: Sequence[Any]) -> list[Any]:
    return [arg.copy() if isinstance(arg, (np.ndarray, list)) else arg for arg in args]


def _position(arg: Any) -> Any:
    if not isinstance(arg, np.random.Generator):
        return None
    return arg.bit_generator.state, getattr(arg.bit_generator.seed_seq, "n_children_spawned", 0)


def _differs(original: Any, passed: Any) -> bool:
    if isinstance(original, np.ndarray):
        return original.shape != passed.shape or original.tobytes() != passed.tobytes()
    return isinstance(original, list) and wire.encode(original) != wire.encode(passed)
