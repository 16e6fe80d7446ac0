"""Compares a wrong function with the reference on every input of the checks, not just the first."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from tightbound.core.checking.check import Call, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.diagnosis.calls import calls_never_made, is_random, telling_calls
from tightbound.core.messages import wire
from tightbound.core.messages.objects import is_drawn, script_in, with_draws
from tightbound.core.repair.patch_runner import PatchRunner
from tightbound.core.repair.search import Case
from tightbound.core.running.session import Outcome

_SAMPLE = 6  # Each edit may be run on every input, so only so many of a check's are searched with.
_MOST_CALLS, _MOST_STEPS = 40, 1_000_000  # Of one check, and of all. About a second's work.
_FEWER_DRAWS = (200, 400, 800, 1_600)  # Sample sizes to try, as fewer make the search quicker.


class CaseRunner:
    """Runs the student's unedited function, within `fuel` steps a call, and makes test cases."""

    def __init__(self, checker: Checker, runner: PatchRunner, fuel: int, stalls: bool) -> None:
        self._checker = checker
        self._runner = runner
        self._fuel = fuel
        self._stalls = stalls

    def case(self, args: tuple[object, ...], outcome: Outcome | None = None) -> Case:
        """Return the test case for these arguments. Runs the function if `outcome` is None."""
        function = self._runner.function
        call = Call(function, args, outcome or self._runner.unedited(args, self._fuel))
        right = self._checker.oracle.answer(function, args)
        return Case(call, right, self._checker.agree(call, call.outcome, right))

    def of_check(self, trial: Trial) -> list[Case]:
        """Return a test case for each call that a check made, or would have made had it passed.

        The later calls are left out once the function has failed a whole sample and passed none.
        """
        made, can_run = telling_calls([trial]), bool(self._runner.base)
        # Code that draws as the reference does can be compared with it, draw for draw.
        cases = [self.case(call.args) for call in list(filter(is_random, made))[:_SAMPLE]]
        for call in (call for call in made if not is_random(call)):
            case = self.case(call.args, call.outcome)
            # A run whose steps are counted stops at the same point on every machine.
            is_timed = self._stalls and can_run and not case.passes
            cases.append(self.case(call.args) if is_timed else case)
        later = calls_never_made(self._checker, trial, self._runner.function) if can_run else []
        for call in later[:_MOST_CALLS]:
            may_go_on = any(case.passes for case in cases) and self._runner.steps < _MOST_STEPS
            if len(cases) >= _SAMPLE and not may_go_on:
                break
            cases.append(self.case(call.args))
        return [case for case in cases if case.right.is_an_answer]

    def sample(self, cases: Sequence[Case]) -> list[Case]:
        """Return a few of a check's test cases: its smallest failing one, and some of each kind."""
        failing = [case for case in cases if not case.passes]
        smallest = min(failing, key=size_of, default=None)
        failing.sort(key=lambda case: case is not smallest)
        passing = [case for case in cases if case.passes]
        room = max(_SAMPLE // 2, _SAMPLE - len(passing))
        return list(map(self._with_fewer_draws, [*failing[:room], *passing][:_SAMPLE]))

    def _with_fewer_draws(self, case: Case) -> Case:
        """Return a random function's test case with only as many draws as show its fault."""
        call, right = case.call, case.right
        if not is_drawn(call.args) or not call.outcome.status == right.status == "value":
            return case

        def cut(times: int) -> Case:
            got, due = (each._replace(value=each.value[:times]) for each in (call.outcome, right))
            fewer = Call(call.function, with_draws(call.args, times), got)
            return Case(fewer, due, self._checker.agree(fewer, got, due))

        with contextlib.suppress(TypeError, LookupError):  # Student code can send any value.
            for times in (n for n in _FEWER_DRAWS if n < len(right.value)):
                # The fault must show in half of the draws, or many wrong edits would pass.
                if cut(times // 2).passes == cut(times).passes == case.passes:
                    return cut(times)
        return case


def continues(case: Case, earlier: Case) -> bool:
    """Return True if a case does all that an earlier one does with an object, and then more."""
    long, short = (script_in(each.call.args) for each in (case, earlier))
    if not long or not short or len(long.operations) <= len(short.operations):
        return False
    return long.operations[: len(short.operations)] == short.operations


def size_of(case: Case) -> int:
    """Return the number of bytes in a test case's arguments."""
    return len(wire.encode(case.call.args))
