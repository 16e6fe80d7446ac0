"""Corrupts each part of the reference's results in turn, to verify that some check looks at it."""

from __future__ import annotations

import contextlib
import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.compare import TOLERANCE, as_array, close
from tightbound.core.checking.containers import kind_in_words, ordinary, with_items
from tightbound.core.messages import dataframes, effects
from tightbound.core.messages.errors import Raised, class_from
from tightbound.core.messages.handles import Effects
from tightbound.core.messages.objects import DRAW, arguments_in, is_drawn, operations_of, script_in
from tightbound.core.running.in_process import LocalSession
from tightbound.core.running.session import Outcome
from tightbound.grading.derived.partly_right import constant_guess
from tightbound.grading.grader import Grader
from tightbound.verification.corruptions import CORRUPTIONS, Corruption

Keys = tuple[Any, ...]  # Those that lead from a result to one of its parts.
ARGUMENT_RETURNED = "result is the first argument"
_MOST_PARTS = 40  # Of one function or method. More than that are data, and not named values.
_SHORT_VECTOR = 8  # A vector of so few entries, and always as many, may list different things.
_ROUNDING_ERROR = 1e-12  # An entry that stays below this, with either sign, stands for 0.
_EFFECTS = {effects.RESULT: "result", effects.ARGUMENTS: "argument", effects.FIGURES: "plot"}


class CorruptedResult(NamedTuple):
    """A deliberate error in the reference's results, and whether a check noticed it."""

    label: str  # Such as "result[1] is 0".
    is_caught: bool
    is_slight: bool = False  # One entry of many, which a check on a statistic may rightly miss.


class _Part(NamedTuple):
    source: str  # The method or attribute that gives the value. Empty for a function's own result.
    path: Keys
    label: str


class _CorruptingSession(LocalSession):
    """Runs the reference solution in a student's place, and alters each of its results."""

    def __init__(self, grader: Grader, change: Callable[[Call], Outcome]) -> None:
        super().__init__()
        self.interpreter.adopt(dict(vars(grader.solutions.module)))
        self._change = change

    def call(self, name: str, args: Sequence[Any], times: int | None = None) -> Outcome:
        return self._change(Call(name, tuple(args), super().call(name, args, times), times))


def corrupted_results(grader: Grader, name: str) -> Iterator[CorruptedResult]:
    """Corrupt a function's right results in each way, and yield whether its checks notice."""

    def trials(change: Callable[[Call], Outcome]) -> Iterator[Any]:
        with contextlib.closing(_CorruptingSession(grader, change)) as session:
            yield from grader.checker.run_all(grader.hidden[name], session, None)

    def is_caught(change: Callable[[Call], Outcome]) -> bool:
        return any(trial.failure for trial in trials(change))

    calls = [call for trial in trials(lambda call: call.outcome) for call in trial.calls]
    for error in _own_errors(grader, calls):
        change = _with_parent_exception(error)
        yield CorruptedResult(f"another exception stands for {error}", is_caught(change))
    derived = grader.solutions.derived(name)
    if derived and derived.plan.bound:  # Any model that reaches the bound is right.
        guess = _corrupting(None, constant_guess)
        yield CorruptedResult("every prediction is the same guess", is_caught(guess))
        return
    if any(
        _returning_the_argument(call) is not call.outcome for call in calls if call.function == name
    ):
        yield CorruptedResult(ARGUMENT_RETURNED, is_caught(_returning_the_argument))
    for part in _parts(calls):
        for words, corrupt in CORRUPTIONS.items():
            change = _corrupting(part, corrupt)
            if any(_makes_it_wrong(grader, call, part, corrupt) for call in calls):
                yield CorruptedResult(f"{part.label} {words}", is_caught(change), "entry" in words)


def _returning_the_argument(call: Call) -> Outcome:
    """Return a call's outcome with its first argument as the result, if the types match."""
    given, value = arguments_in(call.args), call.outcome.value
    is_a_result = call.outcome.status == "value" and _source(call) == "" and not call.times
    if is_a_result and given and type(given[0]) is type(value) and not is_drawn(call.args):
        return call.outcome._replace(value=given[0])
    return call.outcome


def _own_errors(grader: Grader, calls: Sequence[Call]) -> list[str]:
    """Return the names of the reference's own public exception classes that these calls raise."""
    kinds = {call.outcome.value.kind for call in calls if call.outcome.status == "raised"}
    return sorted(k for k in kinds if k[0] != "_" and hasattr(grader.solutions.module, k))


def _with_parent_exception(error: str) -> Callable[[Call], Outcome]:
    """Return a function that replaces this exception by its base class in a call's outcome."""

    def change(call: Call) -> Outcome:
        raised = call.outcome.value
        if call.outcome.status != "raised" or raised.kind != error:
            return call.outcome
        ancestors = raised.classes.partition(" ")[2]
        plainer = Raised(class_from(ancestors).__name__, raised.message, classes=ancestors)
        return call.outcome._replace(value=plainer)

    return change


def _source(call: Call) -> str | None:
    """Return the method or attribute that a call used: "" for a function, None for `len` etc."""
    if not (script := script_in(call.args)):
        return ""
    operations = list(operations_of(script))
    verb, args, *_ = operations[-1]
    if verb == "getattr":
        return str(args[1])
    if verb not in ("call", DRAW):
        return None
    if args[0].id.startswith("@"):
        return ""
    maker = operations[int(args[0].id.partition(".")[0])]
    return f"{maker.args[1]}()" if maker.verb == "getattr" else "the returned function's result"


def _values(call: Call) -> list[Any]:
    if call.outcome.status != "value":
        return []
    return list(call.outcome.value) if call.times or is_drawn(call.args) else [call.outcome.value]


def _parts(calls: Sequence[Call]) -> Iterator[_Part]:
    by_source: dict[str, list[Any]] = defaultdict(list)
    for call in calls:
        if (source := _source(call)) is not None:
            by_source[source] += _values(call)[:_SHORT_VECTOR]
    for source, values in by_source.items():
        yield from list(_parts_in(values, _Part(source, (), source or "result")))[:_MOST_PARTS]


def _parts_in(values: list[Any], whole: _Part) -> Iterator[_Part]:
    """Yield the fields that these results share, such as keys or columns, or else the whole."""
    if with_effects := [value for value in values if isinstance(value, Effects)]:
        keys = [key for value in with_effects for key in value if key != effects.IDENTITY]
        for key in dict.fromkeys(keys):
            label = f"{whole.source} {_EFFECTS.get(key, key)}".strip()
            inner = [value[key] for value in with_effects if key in value]
            yield from _parts_in(inner, _Part(whole.source, (key,), label))
        return
    values = [value for value in values if value is not None]
    keys = _keys(values[0]) if values else []
    if not keys or any(_keys(value) != keys for value in values):
        yield whole
        return
    is_a_vector = isinstance(values[0], list) or getattr(values[0], "ndim", 0) == 1
    is_a_vector = is_a_vector and as_array(values[0]) is not None
    yield from [whole] if is_a_vector else []
    for key in keys:
        inner = [value[key] for value in values]
        if not (is_a_vector and _is_rounding_error(inner)):
            part = _Part(whole.source, (*whole.path, key), f"{whole.label}[{key!r}]")
            yield from _parts_in(inner, part)


def _keys(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value)
    if dataframes.is_table(value):
        labels = value.index if value.ndim == 1 else value.columns
        are_names = labels.is_unique and (value.ndim > 1 or len(labels) <= _SHORT_VECTOR)
        return list(labels) if are_names else []
    is_a_vector = type(value) is list or (type(value) is np.ndarray and value.ndim == 1)
    if isinstance(value, tuple) or (is_a_vector and len(value) <= _SHORT_VECTOR):
        return list(range(len(value)))
    return []


def _is_rounding_error(numbers: Sequence[Any]) -> bool:
    """Return True if all the numbers are tiny and not of one sign, and so stand for zero."""
    array = np.concatenate([np.ravel(each) for each in numbers]).astype(float)
    return bool(np.all(np.abs(array) < _ROUNDING_ERROR) and array.min() <= 0 <= array.max())


def _corrupting(part: _Part | None, corrupt: Corruption) -> Callable[[Call], Outcome]:
    """Return a function that corrupts one field of a call's result, or with None all of it."""

    def change(call: Call) -> Outcome:
        if call.outcome.status != "value" or (part and _source(call) != part.source):
            return call.outcome
        values = [_replaced(value, part.path if part else (), corrupt) for value in _values(call)]
        if call.times or is_drawn(call.args):
            is_stacked = isinstance(call.outcome.value, np.ndarray)
            return call.outcome._replace(value=np.array(values) if is_stacked else values)
        return call.outcome._replace(value=values[0])

    return change


def _replaced(value: Any, path: Keys, corrupt: Corruption) -> Any:
    if not path:
        return corrupt(value)
    key, rest = path[0], path[1:]
    if not _has(value, key):
        return value
    new = _replaced(value[key], rest, corrupt)
    if isinstance(value, tuple):
        return with_items(value, [*value[:key], new, *value[key + 1 :]])
    twin = copy.deepcopy(value) if dataframes.is_table(value) else copy.copy(value)
    twin[key] = new
    return twin


def _has(value: Any, key: Any) -> bool:
    if isinstance(value, dict) or dataframes.is_table(value):
        return key in value
    return kind_in_words(value) == "a list" and type(key) is int and key < len(ordinary(value))


def _makes_it_wrong(grader: Grader, call: Call, part: _Part, corrupt: Corruption) -> bool:
    """Return True if corrupting a field of a result changes it by more than the tolerance."""
    pairs: list[tuple[Any, Any]] = []

    def noting(value: Any) -> Any:
        pairs.append((corrupt(value), value))
        return pairs[-1][0]

    corrupted = _corrupting(part, noting)(call)
    with grader.checker.in_the_course():
        # The course may have declared such results alike, as it does for an eigenvector's length.
        has_a_form = hasattr(grader.forms, call.function) or call.function in grader.forms.unasked
        if has_a_form and grader.checker.agree(call, corrupted, call.outcome):
            return False
        token = TOLERANCE.set((TOLERANCE.get()[0], None))
        try:
            return not all(close(new, old) for new, old in pairs)
        finally:
            TOLERANCE.reset(token)
