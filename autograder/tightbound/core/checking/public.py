"""Gives the choice of a file its tie-break: the public checks, run on each candidate."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from tightbound.core.checking.check import Check
from tightbound.core.checking.checker import Checker
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Runner
from tightbound.core.running.time_limits import Allowance
from tightbound.core.submission.choose_file import choose_file
from tightbound.core.submission.program import Program
from tightbound.core.submission.unpacking import Upload

_QUESTIONS_OF_TIME = 3


def choose_program(
    upload: Upload,
    homework: str,
    functions: Sequence[str],
    checker: Checker,
    public: Callable[[], Mapping[str, Sequence[Check]]],
    runner: Runner,
    wish: str = "",
) -> Program:
    variables = list(checker.forms.variables)
    allowance = Allowance(runner.rules.seconds, _QUESTIONS_OF_TIME)

    def failures(program: Program) -> int:
        with Loaded(program, runner, functions, variables, allowance) as loaded:
            attempts = (checker.attempt(c, loaded, time_share=1 / 4) for c in public().values())
            return sum(len(attempt.failed) for attempt in attempts)

    return choose_file(
        upload, homework, [*functions, *variables], failures, wish, checker.oracle.provided
    )
