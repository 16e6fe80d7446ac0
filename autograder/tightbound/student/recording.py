"""The recorded outputs of the reference and known mistakes, which students get in place of code."""

from __future__ import annotations

import contextlib
import functools
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.checking.oracle import KnownMistake
from tightbound.core.findings import Cause
from tightbound.core.messages import dataframes, wire
from tightbound.core.messages.arguments import GENERATORS
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.handles import Script
from tightbound.core.messages.objects import operations_of, script_in
from tightbound.core.running.session import Outcome
from tightbound.core.submission.places import PlacedQuestions
from tightbound.core.submission.provided import Provided

# Far above rounding errors, and far below what sets two checks' inputs apart.
_RTOL, _ATOL = 1e-9, 1e-12


class RecordedCall(NamedTuple):
    """The arguments of one call, and what the reference and each known mistake gave for them."""

    args: Sequence[Any]
    outcomes: Sequence[Sequence[Any]]  # Status and value: the reference's, then each mistake's.
    steps: bytes = b""  # The magnitudes of right solutions' intermediate values, as float32.
    calls_back: Sequence[bytes] = ()  # The reference's calls of what it was passed, encoded.


class RecordedFunction(NamedTuple):
    """The recorded parameters, known mistakes, inputs and outputs of one function."""

    parameters: Sequence[tuple[str, Any]] | None  # Name and default. A class has none.
    causes: Sequence[Sequence[Any]]  # Id, hint and credit, for each mistake.
    ordinary: Sequence[RecordedCall]  # The calls of the public value checks.
    special: Sequence[RecordedCall]  # Those of the other public checks.
    other: Sequence[RecordedCall]  # Those that checks make of the reference alone.
    small: Sequence[RecordedCall]  # The small cases.


def to_bytes(tracks: dict[str, RecordedFunction]) -> bytes:
    """Return the content of recording.bin: each function's recorded calls, compressed."""
    return zlib.compress(wire.encode([(name, wire.encode(t)) for name, t in tracks.items()]))


class Recording:
    """Looks up the reference's recorded outputs in recording.bin, for the students' checks."""

    def __init__(
        self,
        data: bytes,
        tolerance: tuple[float, float | None],
        provided: Provided,
        placed: PlacedQuestions,
    ) -> None:
        self.placed = placed
        self.tolerance = tolerance
        self.provided = provided
        self._encoded = dict(wire.decode(zlib.decompress(data)))
        self.functions = list(self._encoded)
        self.track = functools.cache(self._track)
        self._found = functools.cache(self._find)

    def _track(self, function: str) -> RecordedFunction:
        parameters, causes, *groups = wire.decode(self._encoded[function])
        calls = ([RecordedCall(*each) for each in group] for group in groups)
        return RecordedFunction(parameters, causes, *calls)

    def parameters(self, function: str) -> dict[str, Any]:
        return dict(self.track(function).parameters or [])

    def is_class(self, name: str) -> bool:
        return name in self._encoded and self.track(name).parameters is None

    def answer(self, function: str, args: Sequence[Any], mistake: str = "") -> Outcome:
        entry, position = self._entry(function, args), int(mistake or 0)
        if not entry or position >= len(entry.outcomes):
            return Outcome("missing")
        if not mistake and (script := script_in(args)):
            _call_back(script, entry.calls_back)
        status, value = entry.outcomes[position]
        return Outcome(status, Raised(*value) if status == "raised" else value)

    def steps(self, function: str, args: Sequence[Any]) -> np.ndarray:
        entry = self._entry(function, args)
        return np.frombuffer(entry.steps if entry and entry.steps else b"", "<f4")

    def small_cases(self, function: str) -> list[tuple[Any, ...]]:
        return [tuple(entry.args) for entry in self.track(function).small]

    def spare_cases(self, function: str) -> list[tuple[Any, ...]]:
        return []

    def mistakes_of(self, function: str) -> list[KnownMistake]:
        causes = self.track(function).causes
        return [KnownMistake(str(i), Cause(*cause)) for i, cause in enumerate(causes, start=1)]

    def _find(self, function: str, message: bytes) -> RecordedCall | None:
        # Through the wire, as the recorded arguments went, so that their types compare.
        args, track = wire.decode(message), self.track(function)
        entries = [*track.ordinary, *track.special, *track.small, *track.other]
        return next((entry for entry in entries if _alike(entry.args, args)), None)

    def _entry(self, function: str, args: Sequence[Any]) -> RecordedCall | None:
        return self._found(function, wire.encode(tuple(args)))

    def move_to(self, question: str) -> None:
        """Do nothing, since a release has no reference solution to run up to a question."""

    def key(self, variable: str) -> Any:
        raise LookupError(f"a release holds no key for {variable}")

    def wrong_answers(self, variable: str) -> list[tuple[Any, Cause]]:
        return []


def _call_back(script: Script, calls: Sequence[bytes]) -> None:
    """Repeat the reference's calls of passed functions and iterators, which a check may count."""
    passed = {callback.key: callback for callback in script.callbacks}
    for key, args, kwargs in map(wire.decode, calls):
        with contextlib.suppress(Exception):  # The recorded outcome says what came of it.
            passed[key](*args, **kwargs)


def _alike(a: Any, b: Any) -> bool:
    """Return True for values that are equal but for rounding, which differs between machines."""
    if type(a) is not type(b):
        return False
    if isinstance(a, Script):
        is_as_long = len(a.operations) == len(b.operations)
        return is_as_long and _alike(list(operations_of(a)), list(operations_of(b)))
    if isinstance(a, dict):
        return _alike(list(a.items()), list(b.items()))
    if dataframes.is_table(a):
        return _alike(dataframes.taken_apart(a), dataframes.taken_apart(b))
    if isinstance(a, (tuple, list)):
        return len(a) == len(b) and all(map(_alike, a, b))
    if isinstance(a, (np.ndarray, float)):
        a, b = np.asarray(a), np.asarray(b)
        if a.shape != b.shape:
            return False
        if a.tobytes() == b.tobytes():
            return True
        scale = np.abs(a[np.isfinite(a)]).max(initial=0)
        return bool(np.allclose(a, b, rtol=_RTOL, atol=_ATOL * scale, equal_nan=True))
    return isinstance(a, GENERATORS) or a == b
