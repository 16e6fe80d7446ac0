"""Runs a question's checks against a submission."""

from __future__ import annotations

import contextlib
import functools
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

from tightbound.core.checking import explain_errors
from tightbound.core.checking.at_a_place import SideAtAPlace, SideFixture, failure_from, showing
from tightbound.core.checking.check import Attempt, BrokenChecks, Call, Check, Trial
from tightbound.core.checking.compare import ROUNDING_ERRORS, TOLERANCE, close
from tightbound.core.checking.containers import is_well_formed
from tightbound.core.checking.forms import Forms
from tightbound.core.checking.habits import habits_of
from tightbound.core.checking.laws import are_draws, same_law
from tightbound.core.checking.oracle import Oracle
from tightbound.core.checking.plot_choices import with_free_choices_of
from tightbound.core.checking.sides import ReferenceSide, StudentSide, fresh
from tightbound.core.checking.tiny_values import RoundingErrors
from tightbound.core.findings import Cause, Failure
from tightbound.core.messages.objects import is_drawn, last_operation, script_in
from tightbound.core.running.in_process import within
from tightbound.core.running.interpreter import OutOfTime
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Outcome, Session, out_of_time

_ABSURD_ANSWER = (ValueError, LookupError, TypeError, ArithmeticError, MemoryError)


class Checker:
    """Runs checks against a submission, and supplies their `student` and `reference` fixtures."""

    def __init__(self, oracle: Oracle, forms: Forms) -> None:
        self.oracle = oracle
        self.forms = forms
        self._rounding_errors = RoundingErrors(oracle)
        self._student = StudentSide(oracle, forms)
        self._reference = ReferenceSide(oracle, forms, self._rounding_errors)
        self.student, self.reference = (
            SideFixture(self._student.module),
            SideFixture(self._reference.module),
        )

    @contextlib.contextmanager
    def in_the_course(self) -> Iterator[None]:
        """Apply the assignment's tolerance, and make its provided files available, in a block."""
        token = TOLERANCE.set(self.oracle.tolerance)
        other_token = ROUNDING_ERRORS.set(self._rounding_errors.sizes)
        try:
            with np.errstate(all="ignore"), self.oracle.provided.entered():
                yield
        finally:
            TOLERANCE.reset(token)
            ROUNDING_ERRORS.reset(other_token)

    def attempt(
        self,
        checks: Sequence[Check],
        loaded: Loaded,
        replaced: Sequence[str] = (),
        *,
        fresh: bool = False,
        time_share: float = 1,
        at_the_end: bool = False,
    ) -> Attempt:
        """Run one question's checks, with the reference answering for the `replaced` functions.

        With `at_the_end`, variables are read at the end of the file, and not at the question.
        """
        if self.forms.variables_of(checks[0].question):
            return Attempt(list(self.run_all(checks, None, loaded)))
        loaded.move_to("" if at_the_end else checks[0].question)
        self.oracle.move_to(checks[0].question)
        session = self.session_for(loaded, replaced, fresh=fresh)
        session.allow(loaded.allowance.seconds * time_share)
        trials = list(self.run_all(checks, session, loaded))
        if checks[0].question in self.oracle.placed.answers:
            return Attempt(trials, printed=session.printed)
        # Any code that always raises passes a check that only wants an exception.
        values = [trial for trial in trials if trial.check.kind == "value"]
        refusals = list(filter(self._wants_only_exceptions, values))
        for trial in refusals if len(refusals) < len(values) else ():
            trial.check = replace(trial.check, kind="edge", case="an input that it must refuse")
        return Attempt(trials, tuple(replaced), session.printed)

    def _wants_only_exceptions(self, trial: Trial) -> bool:
        if not trial.failure and any(call.outcome.status == "value" for call in trial.calls):
            return False
        answers = (self.oracle.answer(call.function, call.args) for call in trial.calls)
        return bool(trial.calls) and all(answer.status == "raised" for answer in answers)

    def session_for(
        self, loaded: Loaded, replaced: Sequence[str] = (), *, fresh: bool = False
    ) -> Session:
        """Return the submission's session, with the reference's versions of `replaced` in it."""
        oracle = self.oracle
        parameters = {n: None if oracle.is_class(n) else oracle.parameters(n) for n in replaced}
        return loaded.start(parameters, fresh)

    def run_all(
        self, checks: Sequence[Check], session: Session | None, loaded: Loaded | None
    ) -> Iterator[Trial]:
        """Yield each check's result, and last one on whether arguments were left unchanged."""
        trials: list[Trial] = []
        for check in checks:
            trials.append(self.run(check, session, loaded, trials))
            yield trials[-1]
        if session and checks[0].question not in self.oracle.placed.answers:
            yield self.arguments_untouched(checks[0].question, trials)

    def run(
        self, check: Check, session: Session | None, loaded: Loaded | None, earlier: Sequence[Trial]
    ) -> Trial:
        """Run one check, and return its result. Raise BrokenChecks if the check itself is faulty.

        A self-check needs `loaded` and no session. `earlier` are the question's results so far.
        """
        assert check.function
        if check.question in self.oracle.placed.answers:
            return self._run_at_a_place(check, session, loaded)
        trial = Trial(check)
        self._begin(trial, session, loaded)
        try:
            self._call(check)
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            trial.failure = trial.failure or self._failure_from(error, trial, earlier)
            trial.failure.__traceback__ = trial.failure.__context__ = None
        finally:
            self._begin(None, None, None)
        return trial

    def _call(self, check: Check) -> None:
        assert check.function
        for rewind in check.rewinds:
            rewind()
        capturing = check.capture.installed() if check.capture else contextlib.nullcontext()
        # A student's warning that the check does not catch must not reach the grader's terminal.
        is_warned = habits_of(check.function, check.fixtures.values()).looks_at_warnings
        quiet = warnings.catch_warnings(record=True) if is_warned else contextlib.nullcontext()
        with self.in_the_course(), capturing, quiet:
            check.function(**{name: fresh(value) for name, value in check.fixtures.items()})

    def _run_at_a_place(
        self, check: Check, session: Session | None, loaded: Loaded | None
    ) -> Trial:
        """Run a check on the variables as they stood at its question. Any exception fails it.

        Without a `loaded` submission, the reference is checked.
        """
        trial, question = Trial(check), check.question
        if loaded and loaded.is_unanswered(question):
            trial.failure = explain_errors.unwritten(question)
            return trial
        right = functools.cache(lambda: self.oracle.move_to(question))
        session = session if loaded else right()
        assert session
        student = SideAtAPlace(trial, lambda: session, loaded, right)
        reference = SideAtAPlace(Trial(check), right, None)
        seconds = loaded.allowance.seconds if loaded else math.inf
        try:
            with (
                showing(self.student, student),
                showing(self.reference, reference),
                contextlib.redirect_stdout(io.StringIO()),
                within(2 * seconds),  # The check itself may take long with a wrong value.
            ):
                self._call(check)
        except OutOfTime:
            trial.failure = session.stopped = out_of_time(seconds)
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            trial.failure = trial.failure or failure_from(error)
            trial.stopped_at = check.line_in(error)
            trial.failure.__traceback__ = trial.failure.__context__ = None
            _drop_descriptions(trial.calls)
        return trial

    def forget_objects(self) -> None:
        """Drop the objects that a check has made, so that its later calls do not repeat them."""
        self._student.forget_objects()
        self._reference.forget_objects()

    def _begin(self, trial: Trial | None, session: Session | None, loaded: Loaded | None) -> None:
        self._student.session, self._student.loaded = session, loaded
        self._student.begin(trial)
        self._reference.begin(trial)

    def _failure_from(
        self, error: BaseException, trial: Trial, earlier: Sequence[Trial]
    ) -> Failure:
        """Return the student's failure behind a check's exception, or raise BrokenChecks."""
        if isinstance(failure := getattr(error, "failure", error), Failure):
            return failure
        is_verdict = isinstance(error, (AssertionError, pytest.fail.Exception))
        if is_verdict and not isinstance(error, pytest.xfail.Exception):
            return Failure("value", "The result does not pass this check.", str(error))
        # A sound check can choke on an absurd answer, such as a covariance that has no inverse.
        is_known_wrong = isinstance(error, _ABSURD_ANSWER) and any(each.failure for each in earlier)
        is_refused = hasattr(error, "from_reference") or isinstance(error, np.linalg.LinAlgError)
        if trial.calls and (is_known_wrong or self._any_differs(trial.calls, in_value=is_refused)):
            message = "The result is not valid enough to be checked for this."
            return Failure("value", message, f"{type(error).__name__}: {error}")
        raise BrokenChecks.by(error, trial.check)

    def _any_differs(self, calls: Sequence[Call], in_value: bool) -> bool:
        """Return True if a result has the wrong shape or, with `in_value`, is wrong at all."""
        for call in calls:
            right = self.oracle.answer(call.function, call.args)
            if in_value and not self.agree(call, call.outcome, right):
                return True
            if not call.times and not is_well_formed(call.outcome.value, right.value):
                return True
        return False

    def agree(self, call: Call, a: Outcome, b: Outcome, **tolerances: float) -> bool:
        """Return True if two outcomes of one call count as the same answer."""
        if a.status == b.status == "raised":
            # Where the reference raises too, any wording will do.
            is_due = self.oracle.answer(call.function, call.args).status == "raised"
            return bool(
                a.value.kind == b.value.kind and (is_due or a.value.message == b.value.message)
            )
        if not a.status == b.status == "value":
            return False
        if is_drawn(call.args):
            return self._have_one_law(call.function, a.value, b.value)
        if script := script_in(call.args):
            if not script.callbacks:  # A function that was passed in may count its calls.
                self._right_value(call)
            return close(with_free_choices_of(a.value, b.value), b.value, **tolerances)
        right = self._right_value(call)
        try:
            forms = [
                self.forms.in_standard_form(call.function, each.value, right) for each in (a, b)
            ]
            return close(forms[0], forms[1], **tolerances)
        except (Failure, ValueError, IndexError):
            return close(a.value, b.value, **tolerances)

    def _right_value(self, call: Call) -> Any:
        right = self.oracle.answer(call.function, call.args).value
        self._rounding_errors.examine(call.function, call.args, right)
        return right

    def _have_one_law(self, function: str, *samples: Any) -> bool:
        if not all(map(are_draws, samples)):
            return False
        if hasattr(self.forms, function):
            with contextlib.suppress(*_ABSURD_ANSWER):
                samples = tuple([self.forms.standard(function, d) for d in s] for s in samples)
        return same_law(*samples)

    def arguments_untouched(self, question: str, trials: Sequence[Trial]) -> Trial:
        """Return a check result that fails if any of these checks' calls modified an argument."""
        trial = Trial(Check(question, "leaves its arguments unchanged", "invariant"))
        for call in (call for each in trials for call in each.calls if call.outcome.changed):
            names = [] if script_in(call.args) else list(self.oracle.parameters(call.function))
            name = dict(enumerate(names)).get(call.outcome.changed[0], "")
            hint = (
                f"`-=`, `{name or 'x'}[...] =` and methods such as `sort` write into the caller's "
                "object. Make a new one."
            )
            message = (
                f"{call.function} changed {f'its argument {name}' if name else 'an argument'}."
            )
            trial.failure = Failure("value", message, cause=Cause("argument-changed", hint))
            return trial
        # A check that was cut short earns nothing, and this one spans all the others.
        cut_short = (each.failure for each in trials if each.failure)
        trial.failure = next((f for f in cut_short if f.rung in ("stopped", "unwritten")), None)
        return trial


def _drop_descriptions(calls: list[Call]) -> None:
    """Remove the last calls of `repr`, by which pytest describes a failed assertion's objects."""
    while calls and getattr(last_operation(calls[-1].args), "verb", "") == "repr":
        calls.pop()
