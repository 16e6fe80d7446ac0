"""Runs a question's checks, and again wherever something else may have made them fail."""

from __future__ import annotations

from collections.abc import Sequence

from tightbound.core.checking.check import Attempt
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.small_case import SmallCall, try_small_cases
from tightbound.core.running.loaded import Loaded
from tightbound.grading.questions import Question
from tightbound.grading.scoring import passed_share


def best_attempt(
    checker: Checker, question: Question, loaded: Loaded, failed: Sequence[str], small_cases: bool
) -> tuple[Attempt, list[SmallCall]]:
    """Run a question's checks, and return the best run and the small inputs that it gets wrong.

    One mistake costs once. So a question that fails is tried in a fresh worker, and with the
    reference answering for the earlier functions that it calls. `failed` names the wrong ones.
    """
    reach = loaded.program.reach(question.name)
    called = tuple(function for function in question.replaceable if function in reach)
    broken = tuple(function for function in called if function in failed)
    # Broken ones are replaced from the start, so that an endless loop is waited for once.
    # Replacing all is quickest, since only the outermost call then crosses the pipe.
    first, *others = dict.fromkeys([called, broken, ()] if broken else [(), called])
    deadline, was_used = loaded.spent + loaded.allowance.seconds, loaded.is_used
    best = checker.attempt(question.checks, loaded, first)
    if not best.failed or question.name not in checker.oracle.functions:
        return best, []
    can_reload = loaded.reloads_quickly and not loaded.allowance.is_used_up
    # A worker that has met no hidden input cannot show one. It then serves the second tries too.
    is_fresh = can_reload and small_cases and best.ran
    small = try_small_cases(checker, loaded, best, is_hidden=True) if is_fresh else []
    if was_used and best.may_be_unfair and loaded.reloads_quickly:
        others.insert(0, first)
        checker.session_for(loaded, first, fresh=not is_fresh)
    for replaced in others:
        if (
            best.failed
            and loaded.spent < deadline
            and _may_do_better(checker, best, loaded, replaced)
        ):
            again = checker.attempt(question.checks, loaded, replaced, fresh=loaded.reloads_quickly)
            if passed_share(again) > passed_share(best):
                best = again
                is_wanted = is_fresh and best.failed and loaded.reloads_quickly
                small = try_small_cases(checker, loaded, best, is_hidden=True) if is_wanted else []
    return best, small


def _may_do_better(
    checker: Checker, attempt: Attempt, loaded: Loaded, replaced: Sequence[str]
) -> bool:
    """Return True if a key failed check passes when the reference answers for `replaced`."""
    failed = [trial for trial in attempt.ordinary if trial.failure][:1] or attempt.failed
    session = checker.session_for(loaded, replaced)
    return any(
        not trial.check.function or not checker.run(trial.check, session, loaded, failed).failure
        for trial in failed
    )
