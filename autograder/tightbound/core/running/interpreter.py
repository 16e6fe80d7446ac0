"""Holds a loaded submission and answers requests about it. In grading it lives in the sandbox."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import os
import pickle
import random
import warnings
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from tightbound.core.loading import other_versions
from tightbound.core.loading.importer import Importer
from tightbound.core.loading.snapshots import Correction, SnapshotPlan, Snapshots, copy_of
from tightbound.core.loading.top_level import Namespace, TopLevel
from tightbound.core.messages import arguments, callbacks, effects, errors, printing, wire
from tightbound.core.messages.aliases import WORKER, Aliases, SharedCall
from tightbound.core.messages.composites import random_state
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.handles import Callback, Opaque, Script
from tightbound.core.messages.objects import Passed, script_in
from tightbound.core.messages.player import Player
from tightbound.core.running import stand_ins
from tightbound.core.running.output import Output
from tightbound.core.running.probes import Packed, Patch, Probe, Variants
from tightbound.core.running.swapping import swapped
from tightbound.core.submission import unset_memory

Reply = tuple[str, Any, Any]  # Status, value, and what became of the arguments.
RUN_THERE = "__run_there__"  # The function by which a check runs code in the notebook.
# A check of a notebook's names sees all these of every call, as it would inside the notebook.
_SEEN_IN_A_NOTEBOOK = [effects.ARGUMENTS, effects.GENERATORS, effects.IDENTITY]
_SEEN_IN_A_NOTEBOOK += [effects.STDERR, effects.STDOUT]
_STEPS_OF_A_STAND_IN = 100  # What a call of the reference counts for in edited code.
_MAX_TRIED_BYTES = 200_000  # Of one edit's result. A whole batch of them must fit into one reply.
_MAX_REPORTED_ERRORS = 1_000
_DEMANDS: dict[str, Any] = {
    "frozen": {"all": "ignore"},
    "finite": {"all": "raise", "under": "ignore"},
    "nonzero": {"all": "ignore", "under": "raise"},
}


class OutOfTime(BaseException):
    """Raised inside student code that runs in this process and has used up its time."""


class Interpreter:
    """Runs student code inside the worker, with one method for each request of a Session."""

    def __init__(
        self,
        ask: callbacks.Ask = bytes,
        starting: Callable[[int], None] = lambda index: None,
        capture: bool = True,
    ) -> None:
        self.module = ModuleType("nothing_loaded")
        self.namespace: Namespace = {}
        self.importer = Importer()
        self.forbid_writing: Callable[[], None] = lambda: None  # Only a sandboxed worker can.
        self.files: set[str] = set()  # Those of the student's code.
        self._ask = ask
        self._names: Sequence[str] = ()
        self._player: Player | None = None
        self._checks_player: Player | None = None  # For a check of a notebook's names.
        self._aliases, self._shared = Aliases(WORKER), SharedCall()
        self._passed, self._callbacks = Passed("own"), dict[str, Callback]()
        self._starting = starting
        self._output = Output() if capture else None
        self._folder = ""
        self._homes: dict[str, Namespace] = {}
        self._probe: Probe | None = None
        self._answers: dict[bytes, bytes] = {}
        self._drawing: set[str] = set()  # The stand-ins that have drawn from a global generator.
        self._swaps = contextlib.ExitStack()  # Undone when the next question begins.
        self._patching = contextlib.ExitStack()  # Undone then too, or by the next edits.
        self._lasting_swaps = contextlib.ExitStack()
        self._undoing = contextlib.ExitStack()
        self._snapshots = Snapshots(SnapshotPlan())
        self._work_inputs: dict[str, dict[str, int]] = {}

    @property
    def namespaces(self) -> list[Namespace]:
        """The globals of the main file, and then of each of the submission's modules."""
        return [self.namespace, *map(vars, self.importer.modules.values())]

    def adopt(self, namespace: Namespace) -> None:
        """Use the functions in an existing namespace, instead of loading a submission."""
        self.namespace, self._names = namespace, list(namespace)

    def answer(self, request: bytes | bytearray) -> bytes:
        """Carry out one encoded request, and return the encoded reply with what was printed."""
        report, action, *arguments = wire.decode(request, callbacks.binder(self._call_back))
        self._shared = SharedCall(self._aliases if report else None)
        if report:
            with contextlib.suppress(Exception):  # A student's own kind of list may refuse.
                self._aliases.receive(report)
        with self._output.capturing() if self._output else contextlib.nullcontext():
            with self.importer.installed():
                reply = self._reply(getattr(self, action), *arguments)
            printed = self._output.take() if self._output else ""
            try:
                return wire.encode((*reply, printed, self._shared.report()))
            except Exception as error:
                return wire.encode(("unsendable", str(error)[:200], None, printed, b""))

    def serve(self, message: bytes | bytearray) -> bytes:
        """Call a function that student code passed to the reference, and return the reply."""
        return callbacks.serve(self._callbacks, *wire.decode(message)[1:])

    def load(
        self,
        packed: bytes,
        files: list[str],
        data: list[tuple[str, bytes]],
        names: list[str],
        skip: list[int],
        refused: list[str],
        packages: list[str] | None,
        may_write: bool,
        plan: tuple[Any, ...],
        corrections: list[tuple[Any, ...]],
    ) -> Reply:
        self.files, self._folder, self._names = set(files), os.getcwd(), names
        for name, content in data:
            with contextlib.suppress(OSError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        if not may_write:
            self.forbid_writing()
        other_versions.restore()
        unset_memory.fill_empty_arrays()
        seed_global_generators()
        show = self._output.print if self._output else print
        top = TopLevel(packed, set(skip), self._starting, refused, packages, show)
        self.module = top.module
        self.namespace, self.importer, self._homes = vars(top.module), top.importer, top.homes
        correct = functools.partial(self._correct, [Correction(*each) for each in corrections])
        self._snapshots = Snapshots(SnapshotPlan(*plan), correct)
        with self.importer.installed():
            top.load(names, self._snapshots)
        failures = [
            (index, error and Raised.of(error, self.files), index in top.consequences)
            for index, error in list(top.errors.items())[:_MAX_REPORTED_ERRORS]
        ]
        return "value", (failures, top.overwritten), None

    def _correct(self, corrections: Sequence[Correction], position: int) -> None:
        for _, name, value, form in (c for c in corrections if c.position == position):
            if form == "callable":
                self._lasting_swaps.enter_context(self._standing_in(name, value))
            elif form == "pickled":
                with contextlib.suppress(Exception):  # The course may refuse its package.
                    self.namespace[name] = pickle.loads(value)
            else:
                self.namespace[name] = value

    def _standing_in(
        self, name: str, parameters: list[str] | None
    ) -> contextlib.AbstractContextManager[None]:
        """Return a context in which the reference's function or class replaces the student's."""
        ways = self._ask_reference, lambda value: self._passed.sendable(value)
        if parameters is None:
            new = stand_ins.for_class(name, self.namespace, *ways)
        else:
            new = stand_ins.for_function(name, parameters, self.namespace, *ways)
        return swapped(name, new, self.namespaces)

    def begin(self, replaced: dict[str, list[str] | None], position: int | None) -> Reply:
        self.unpatch()
        self._swaps.close()
        self._snapshots.show(position, self.namespace)
        self._answers, self._callbacks, self._passed, self._player = {}, {}, Passed("own"), None
        self._checks_player = None
        if self._folder:
            os.chdir(self._folder)
            seed_global_generators()
        if self._output:
            self._output.start_again()
        for name, parameters in replaced.items():
            self._swaps.enter_context(self._standing_in(name, parameters))
        return "value", None, None

    def read(self, name: str) -> Reply:
        if name not in self.namespace:
            return "missing", None, None
        return "value", self.namespace[name], None

    def look_up(self, name: str) -> Reply:
        status, value, _ = self.read(name)
        with contextlib.suppress(wire.WireError):
            if not wire.holds(wire.sent(value), Opaque):
                self._shared = SharedCall(Aliases(WORKER), value)  # No check changes a variable.
                return status, value, None
        is_a_function = inspect.isroutine(value)
        return status, Opaque("function" if is_a_function else type(value).__name__), None

    def play(self, script: Script) -> Reply:
        self._refuel()
        names = ChainMap(self.namespace, {RUN_THERE: self._run_there})
        self._checks_player = self._checks_player or self._player_for_a_check(names)
        return "value", self._checks_player.play(script, names, self._shared)[0], None

    def _player_for_a_check(self, names: Mapping[str, Any]) -> Player:
        answers = self._snapshots.answers_in(self.namespace)
        classes = [each for each in answers if isinstance(each, type) and not wire.knows(each)]
        return Player(names, watch=_SEEN_IN_A_NOTEBOOK, classes=classes)

    def _run_there(self, code: str, /, **values: Any) -> Any:
        """Run a check's code in the submission's globals, which `undo` puts back as they were."""
        self._undoing.callback(self.namespace.update, dict(self.namespace))
        self._undoing.callback(self.namespace.clear)
        try:
            expression = compile(code, "<check>", "eval")
        except SyntaxError:
            self.namespace.update(values, _set_until_undone=self._set_until_undone)
            return exec(code, self.namespace)
        return eval(expression, self.namespace | values | {"_inside": _inside_the_folder})

    def _set_until_undone(self, module: ModuleType, name: str, value: Any) -> None:
        self._undoing.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, value)

    def undo(self) -> Reply:
        self._undoing.close()
        return "value", None, None

    def call_alone(self, script: Script) -> Reply:
        self._refuel()
        player = self._player_for_a_check(self.namespace)
        return "value", player.play(script, self.namespace, self._shared)[0], None

    def seed(self, state: tuple[Any, ...]) -> Reply:
        plain, key, rest = state
        random.setstate(plain)
        np.random.set_state(random_state(np.frombuffer(key, np.uint32), *rest).get_state())
        return "value", None, None

    def define_work(self, name: str, inputs: dict[str, int]) -> Reply:
        self._work_inputs = {name: inputs}
        return "value", sum(map(_entries_in, self._snapshots.values(inputs))), None

    def lineage(self, name: str) -> Reply:
        status, value, _ = self.read(name)
        return status, errors.lineage(value) if errors.is_error_class(value) else None, None

    def call(self, name: str, args: tuple[Any, ...], times: int | None) -> Reply:
        if not callable(self.namespace.get(name)):
            return "missing", None, None
        generators = [arg for arg in args if isinstance(arg, np.random.Generator)]
        before = list(map(_position, generators))
        results = []
        for _ in range(times or 1):
            value, changed, _ = self._invoke(name, args)
            results.append(value.copy() if times and isinstance(value, np.ndarray) else value)
        rng_unused = bool(generators) and before == list(map(_position, generators))
        return "value", results if times else results[0], (changed, rng_unused, {})

    def stand_in(self, name: str, args: tuple[Any, ...]) -> Reply:
        before = global_random_state()
        with printing.transcribed() as (printed, _):
            value, changed, passed = self._invoke(name, args)
        drawn = () if (state := global_random_state()) == before else state
        after = arguments.to_show(passed, changed)
        return "value", (value, printed.getvalue(), drawn), (changed, False, after)

    def call_strictly(self, name: str, args: tuple[Any, ...], demand: str) -> Reply:
        args = arguments.frozen(args) if demand == "frozen" else args
        with np.errstate(**_DEMANDS[demand]):
            self._play(name, script) if (script := script_in(args)) else self.namespace[name](*args)
        return "value", None, None

    def patch(self, patches: list[Patch], choice: int, fuel: int) -> Reply:
        self._patching.enter_context(self._probing(patches, fuel, choice))
        return "value", None, None

    def unpatch(self) -> None:
        self._patching.close()

    def traced(self) -> Reply:
        return "value", (self._probe.seen(), self._probe.steps) if self._probe else None, None

    def trace(
        self, name: str, args: tuple[Any, ...], patches: list[Patch], fuel: int, every: bool
    ) -> Reply:
        with self._probing(patches, fuel) as probe:
            probe.keeps_every_value = every
            self._reply(self.call, name, args, None)
        return "value", (probe.seen(), probe.steps), None

    def try_out(
        self,
        name: str,
        args: tuple[Any, ...],
        base: list[Patch],
        variants: list[Variants],
        fuel: int,
    ) -> Reply:
        is_random = any(isinstance(arg, arguments.GENERATORS) for arg in args)

        def run(patches: Sequence[Patch], choice: int) -> Packed:
            try:
                with probe.patched(patches, choice):
                    self._player = None
                    value, *_ = self._invoke(name, copy.deepcopy(args) if is_random else args)
                # Packed now, before the next variant can change an array that the two share.
                packed = wire.encode(value)
                return packed if len(packed) < _MAX_TRIED_BYTES else None
            except (KeyboardInterrupt, OutOfTime):
                raise
            except BaseException as error:
                return Raised.in_brief(error, self.files)

        with self._probing(base, fuel) as probe, probe.ending_runaways():
            outcomes = [run(code, n) for code, choices in variants for n in choices]
        return "value", (outcomes, probe.steps), None

    @contextlib.contextmanager
    def _probing(self, patches: list[Patch], fuel: int, choice: int = 0) -> Iterator[Probe]:
        self.unpatch()
        self._player = self._checks_player = None
        probe = self._probe = Probe(self.namespaces, self._homes, fuel)
        try:
            with probe.installed(), probe.patched(patches, choice), _nothing_strict():
                yield probe
        finally:
            self._probe = self._player = None

    def _invoke(self, name: str, args: Sequence[Any]) -> tuple[Any, list[int], Sequence[Any]]:
        """Return a call's result, the positions of changed arguments, and all the arguments."""
        self._refuel()
        if name in self._work_inputs:
            inputs = self._snapshots.values(self._work_inputs[name])
            return self.namespace[name](*map(copy_of, inputs)), [], ()
        if script := script_in(args):
            return *self._play(name, script), ()
        copies, _ = self._shared.given(arguments.copied(args), {})
        try:
            value = self._shared.result = self.namespace[name](*copies)
        except (FloatingPointError, Warning):
            # np.seterr or a warning filter has turned a harmless underflow into an error.
            with _nothing_strict():
                value = self.namespace[name](*(copies := arguments.copied(args)))
        return value, arguments.changed(args, copies), copies

    def _refuel(self) -> None:
        if self._probe:
            self._probe.refuel()

    def _call_back(self, message: bytes) -> bytes | bytearray:
        """Call a function that a check passed in, at the cost in steps that the trip is worth."""
        if self._probe:  # `list` of an endless iterator takes no other step.
            self._probe.step(None, _STEPS_OF_A_STAND_IN)
        shared = self._shared
        try:
            return self._ask(message)
        finally:
            self._shared = shared  # The function may have made requests of its own.

    def _play(self, name: str, script: Script) -> tuple[Any, list[int]]:
        self._player = self._player or Player(self.namespace)
        # The reference is loaded with no names, so a stand-in reaches only the one that it is for.
        return self._player.play(script, self.namespace if self._names else {name}, self._shared)

    def _ask_reference(self, name: str, args: Sequence[Any]) -> Any:
        """Call the reference, as if it shared this process's global random generators."""
        state = global_random_state() if name in self._drawing else ()
        *reply, drawn = self._send_to_the_reference(name, args, state)
        if drawn and not state:
            self._drawing.add(name)
            return self._ask_reference(name, args)
        if drawn:
            self.seed(drawn)
        return reply

    def _send_to_the_reference(self, name: str, args: Sequence[Any], state: Any) -> Any:
        message = wire.encode((callbacks.REFERENCE, name, tuple(args), state), self._callbacks)
        if not self._probe or self._callbacks or script_in(args):
            return wire.decode(self._ask(message))
        self._probe.steps += _STEPS_OF_A_STAND_IN
        if message not in self._answers:  # Most edits leave these calls as they were.
            self._answers[message] = bytes(self._ask(message))
        return wire.decode(self._answers[message])

    def _reply(self, action: Callable[..., Reply], *arguments: Any) -> Reply:
        try:
            return action(*arguments)
        except (KeyboardInterrupt, OutOfTime):
            raise
        except BaseException as error:
            return "raised", Raised.of(error, self.files), None


def _inside_the_folder(path: str) -> str:
    """Return a path, or raise PermissionError if it leads out of the working folder.

    A path may come from student code, and a check's operations may be repeated on the reference.
    """
    if not Path(path).resolve().is_relative_to(Path.cwd().resolve()):
        raise PermissionError(f"{path} is outside the notebook's folder")
    return path


def _entries_in(value: Any) -> int:
    size = getattr(value, "size", None)
    return size if type(size) is int else len(value) if isinstance(value, Sized) else 1


def seed_global_generators() -> None:
    """Seed `random` and `np.random`, so that code which draws from them always gets one score."""
    random.seed(0)
    np.random.seed(0)


def global_random_state() -> Any:
    """Return the state of `random` and of `np.random`, as plain data.

    In a worker, a generator that is given no seed takes one from `random`, and so moves it.
    """
    _, key, *rest = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), rest


@contextlib.contextmanager
def _nothing_strict() -> Iterator[None]:
    """Keep NumPy's errors and all warnings from raising, whatever the code within asks for."""
    switches = [(np, "seterr"), (warnings, "simplefilter"), (warnings, "filterwarnings")]
    with np.errstate(all="ignore"), warnings.catch_warnings(), contextlib.ExitStack() as restore:
        warnings.simplefilter("ignore")
        for module, name in switches:
            restore.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, lambda *args, **kwargs: {})
        yield


def _position(arg: np.random.Generator) -> Any:
    return arg.bit_generator.state, getattr(arg.bit_generator.seed_seq, "n_children_spawned", 0)
