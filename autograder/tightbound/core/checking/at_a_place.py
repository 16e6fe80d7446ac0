"""The `student` and `reference` fixtures for a question checked at a point in a notebook.

A check may read any top-level name, and gets what the code really gave: its own assertions decide.
"""

from __future__ import annotations

import ast
import contextlib
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from tightbound.core.checking import explain_errors
from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.compare import as_array
from tightbound.core.checking.conform import conform
from tightbound.core.checking.containers import kind_in_words
from tightbound.core.checking.expect import expect, require
from tightbound.core.checking.habits import habits_of
from tightbound.core.checking.sides import raised_here, show_effects
from tightbound.core.findings import Failure
from tightbound.core.messages import effects, errors, wire
from tightbound.core.messages.aliases import GRADER, Aliases
from tightbound.core.messages.handles import Callback, Effects, Opaque, Proxy, Script
from tightbound.core.messages.objects import Operation, Passed, defined_as, script_of
from tightbound.core.messages.remotes import Recorder
from tightbound.core.running.interpreter import (
    RUN_THERE,
    global_random_state,
    seed_global_generators,
)
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Outcome, Session

_LONGEST_DETAIL = 2_000
_ONE_NUMBER, _NUMBERS = "a number", "numbers, as in an array"


class SideAtAPlace:
    """Gives a check the student's or the reference's variables at a point in the notebook.

    `session` returns that program's session, and `right` the reference's, which a release lacks.
    """

    def __init__(
        self,
        trial: Trial,
        session: Callable[[], Session | None],
        loaded: Loaded | None,
        right: Callable[[], Session | None] = lambda: None,
    ) -> None:
        self._trial = trial
        self._start = session
        self._loaded = loaded
        self._right = right
        self._passed = Passed(trial.check.title)
        self._watch = [effects.WARNINGS] * habits_of(trial.check.function).looks_at_warnings
        self._recorder = Recorder(self._perform, self._prepare)
        self._aliases = Aliases(GRADER)
        self._subject = trial.check.question  # The name that a failure is reported under.
        seed_global_generators()  # A check that draws from them gives one score on every regrade.
        self._random_state = global_random_state()
        self._has_run_code = self._has_changed_names = False

    @property
    def _session(self) -> Session:
        if not (session := self._start()):
            raise LookupError("a release holds none of the reference's values")
        return session

    def has(self, name: str) -> bool:
        """Return True if the program defines a name."""
        return self._ask(lambda session: session.look_up(name)).status != "missing"

    def look_up(self, name: str) -> Any:
        """Return a copy of a top-level variable's value, or a proxy for a function or object."""
        self._subject = name
        self._trial.names.append(name)
        outcome = self._ask(lambda session: session.look_up(name))
        if outcome.status == "missing" or outcome.value is ...:
            raise self._failed(self._why_absent(name, outcome))
        if not isinstance(outcome.value, Opaque):
            within_it = Aliases(GRADER)
            within_it.receive(outcome.aliases)
            return within_it.joined(outcome.value)
        if self._is_data_due(lambda session: session.look_up(name)):
            whole = self._ask(lambda session: session.read(name))
            if whole.status != "value" or isinstance(whole.value, Opaque):
                raise self._failed(Failure("type", f"{name} is another kind of thing than is due."))
            return _as_data(whole.value)
        if outcome.value.type_name == "function":
            return self._function(name)
        if outcome.value.type_name == "type":  # `except` takes only a real class of exception.
            lineage = self._ask(lambda session: session.lineage(name)).value
            if isinstance(lineage, str):
                return errors.class_from(lineage)
        # The first entry of a tuple is the object itself, with a handle for each object in it.
        taken = self._recorder.do(Operation("getitem", ((defined_as(name),), 0), {}))
        if taken is None:  # It is too large to cross, and so stays whole on its own side.
            return self._remote(name)
        return self._recorder.with_remotes(taken)

    def run(self, code: str, values: dict[str, Any]) -> Any:
        """Run code among the program's names, and return its value if it is an expression."""
        self._has_changed_names |= not _is_an_expression(code)
        self._has_run_code = True
        return self._remote(RUN_THERE)(code, **values)

    def source_of(self, name: str) -> str:
        assert self._loaded
        places = self._loaded.places
        above = places.main[: places.positions[self._trial.check.question]]
        for use in reversed(above):
            if use.node and use.statement.is_definition and name in use.statement.binds:
                lines = self._loaded.program.lines[use.statement.file]
                return "\n".join(lines[use.statement.line - 1 : use.node.end_lineno]) + "\n"
        raise OSError(f"{name} is not defined by `def` or `class`")

    def end(self) -> None:
        """Undo the changes that the check's `run` calls made to the program's variables."""
        if self._has_run_code and not self._session.stopped:
            self._session.undo()

    def _remote(self, name: str) -> Any:
        return self._recorder.remote(defined_as(name))

    def _function(self, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            self._subject = name
            operation = self._prepare(Operation("call", (defined_as(name), *args), kwargs))
            if not wire.holds((operation.args[1:], operation.kwargs), (Proxy, Callback)):
                # Such a call needs no earlier object, so a long loop of them stays quick.
                script, given = script_of(operation), ((None, *args), kwargs)
                outcome = self._ask(lambda session: session.call_alone(script), given)
                if not wire.holds(outcome.value, Opaque):
                    self._note_call(name, (script,) if kwargs else wire.sent(args), outcome)
                    return self._result_of(outcome, dict(enumerate(args)) | kwargs)
            return self._remote(name)(*args, **kwargs)

        function.__name__ = function.__qualname__ = name
        return function

    def _note_call(self, name: str, args: tuple[Any, ...], outcome: Outcome) -> None:
        """Record a call with its bare result, so that diagnosis can make it again."""
        if outcome.status == "value":
            outcome = Outcome("value", wire.sent(effects.result_in(outcome.value)))
        if not self._has_changed_names:
            self._trial.calls.append(Call(name, args, outcome))

    def _prepare(self, operation: Operation) -> Operation:
        verb, args, kwargs, _ = operation
        sendable = self._passed.sendable
        return Operation(verb, sendable(args), sendable(kwargs), self._watch * (verb == "call"))

    def _perform(self, script: Script, operation: Operation) -> Any:
        outcome = self._ask(lambda session: session.play(script), operation[1:3])
        is_an_object = outcome.status == "value" and wire.holds(outcome.value, Opaque)
        is_data_due = is_an_object and self._is_data_due(lambda session: session.play(script))
        if operation.args[0] is not self._remote(RUN_THERE):
            self._note_call(self._subject, (script,), outcome)
        is_a_look_up = operation.verb == "getitem" and isinstance(operation.args[0], tuple)
        if is_a_look_up and outcome.status != "value":
            return None
        result = self._result_of(outcome, dict(enumerate(operation.args[1:])) | operation.kwargs)
        if is_data_due and isinstance(result, Opaque) and "next" not in result.lacks.split():
            return map(_as_data, self._recorder.remote(result))  # It may well stand for a list.
        return _as_data(result) if is_data_due else result

    def _result_of(self, outcome: Outcome, given: dict[Any, Any]) -> Any:
        """Return a remote call's result and replay its side effects here, or raise its error."""
        self._aliases.receive(outcome.aliases)
        if outcome.status != "value":
            failure = explain_errors.failure_of(self._subject, outcome, self._loaded)
            if outcome.status == "raised" and failure.rung == "raised":
                # The check may be waiting for it.
                raise raised_here(outcome.value, failure=failure)
            raise self._failed(failure)
        value = outcome.value
        if isinstance(value, Effects):
            if not effects.is_well_formed(value):
                raise self._failed(Failure("type", f"{self._subject} gave no usable result."))
            show_effects(value, given)
            if value.get(effects.IDENTITY, ...) in given:
                return given[value[effects.IDENTITY]]
        return self._aliases.joined(effects.result_in(value))

    def _is_data_due(self, request: Callable[[Session], Outcome]) -> bool:
        """Return True if the reference answers a request with plain data."""
        right = request(session) if (session := self._right()) else Outcome("missing")
        return right.status == "value" and not wire.holds(right.value, Opaque)

    def _ask(self, request: Callable[[Session], Outcome], given: Any = None) -> Outcome:
        """Make a request of the session. `given` are a call's own arguments and keywords."""
        self._trial.requests += 1
        try:
            if (state := global_random_state()) != self._random_state:  # The check set a seed.
                self._session.seed(state)
                self._random_state = state
            if given:
                self._session.send_along(self._aliases.report(given))
            return request(self._session)
        except Failure as stopped:
            raise self._failed(stopped) from None

    def _why_absent(self, name: str, outcome: Outcome) -> Failure:
        question = self._trial.check.question
        if self._loaded and (failure := failed_statement(question, name, self._loaded)):
            return failure
        if outcome.value is ...:
            return explain_errors.unwritten(name)
        return explain_errors.failure_of(name, outcome, self._loaded)

    def _failed(self, failure: Failure) -> Failure:
        self._trial.failure = self._trial.failure or failure  # So that no `except` makes it pass.
        return failure


class SideFixture:
    """The `student` or `reference` fixture: `usual`, or the variables at a notebook's point."""

    def __init__(self, usual: Any) -> None:
        self._usual = usual
        self._side: SideAtAPlace | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._side.look_up(name) if self._side else getattr(self._usual, name)

    def __contains__(self, name: str) -> bool:
        return _side_of(self).has(name)

    def __deepcopy__(self, memo: Any) -> SideFixture:
        return self


@contextlib.contextmanager
def showing(names: SideFixture, side: SideAtAPlace | None) -> Iterator[None]:
    """Make a `student` or `reference` fixture read from `side` within the block, unless None."""
    outer, names._side = names._side, side
    try:
        yield
    finally:
        names._side = outer
        if side:
            side.end()


def _as_data(value: Any) -> Any:
    """Return a value with its objects out of a check's reach, since their `==` may lie."""
    return wire.decode(wire.encode(value), resolve=lambda each: Opaque(each.type_name))


def _is_an_expression(code: str) -> bool:
    return [type(each) for each in ast.parse(code).body] == [ast.Expr]


def _side_of(names: SideFixture) -> SideAtAPlace:
    if not names._side:
        raise TypeError("this needs a variable's question, or one with `answers` in grading.yml")
    return names._side


def run_there(names: SideFixture, code: str, /, **values: Any) -> Any:
    """Run code among the top-level names of `student` or `reference`, with `values` added.

    Return its value if it is an expression. The names that it sets last until the check ends.
    """
    return _side_of(names).run(code, values)


def source_of(names: SideFixture, name: str) -> str:
    """Return the text of a function or class, as `inspect.getsource` would."""
    return _side_of(names).source_of(name)


def failure_from(error: BaseException) -> Failure:
    """Convert an exception raised by a check into the Failure to report."""
    if isinstance(failure := getattr(error, "failure", error), Failure):
        return failure
    frames = traceback.extract_tb(error.__traceback__)
    said = str(error) or (frames[-1].line if frames else "") or ""
    detail = said if isinstance(error, AssertionError) else f"{type(error).__name__}: {said}"
    return Failure("value", "The result does not pass this check.", detail[:_LONGEST_DETAIL])


def failed_statement(question: str, name: str, loaded: Loaded) -> Failure | None:
    """Return a Failure for the first failed statement that a variable depends on, or None."""
    places, program = loaded.places, loaded.program
    work = places.work(question, [name])
    for index in (program.main[position] for position in work.positions):
        statement = program.statements[index]
        line = program.line(statement.file, statement.line)
        if statement.syntax_error:
            return explain_errors.syntax_error(name, statement.syntax_error, line)
        if error := loaded.failed.get(index):
            unanswered = (each for each in work.earlier if places.is_untouched(each[1]))
            if earlier := next(unanswered, None):
                return explain_errors.unwritten(earlier[0], name, "needs")
            return explain_errors.failure_of(name, Outcome("raised", error), loaded)
        if index in loaded.failed:
            return explain_errors.skipped(name, line)
    return None


def require_equal(got: Any, right: Any, name: str) -> None:
    """Fail unless a variable holds the reference's value, within the assignment's tolerance."""
    require(got is not None or right is None, f"{name} is None.")
    expect(conform(got, right, name), name).close_to(right)


def kind_of_answer(value: Any) -> str:
    """Return a value's kind in words for a message, such as "a number" or "a dict", or ""."""
    if (
        isinstance(value, bool)
        or kind_in_words(value) not in ("", "a list")
        or type(value) is tuple
    ):
        return kind_in_words(value)
    numbers = as_array(value)
    return kind_in_words(value) if numbers is None else _NUMBERS if numbers.ndim else _ONE_NUMBER


def require_kind(value: Any, name: str, kind: str) -> None:
    """Fail the check unless a variable is of this kind, such as "a number", whatever its value."""
    numbers = as_array(value)
    fits = {
        "": value is not None,
        _ONE_NUMBER: numbers is not None and numbers.size == 1,
        _NUMBERS: numbers is not None,
    }
    if not fits.get(kind, kind_in_words(value) == kind):
        found = f"It is of the type {type(value).__name__}."
        raise Failure("type", f"{name} should be {kind or 'something other than None'}.", found)
