"""Runs a wrong function on more inputs, traces it, and searches for an edit that mends it."""

from __future__ import annotations

import ast
import contextlib
import itertools
import math
from collections.abc import Sequence
from functools import cached_property

from tightbound.core.checking.check import Attempt, Trial
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.conform import NO_RETURN
from tightbound.core.diagnosis.calls import comparable_calls, numbers_in
from tightbound.core.diagnosis.cases import CaseRunner, continues, size_of
from tightbound.core.diagnosis.operations import operations_in
from tightbound.core.diagnosis.rechecking import RECHECKS, Rechecker
from tightbound.core.findings import SHARED
from tightbound.core.messages import effects
from tightbound.core.messages.objects import script_in, watched_in
from tightbound.core.repair.candidates import CANDIDATE_STEPS, Candidate, Candidates
from tightbound.core.repair.edits import CALL, COPY, GUARD
from tightbound.core.repair.patch_runner import PatchRunner
from tightbound.core.repair.scope import Scope, Value
from tightbound.core.repair.search import (
    MAX_SEARCH_STEPS,
    SLOWER,
    SPARE_STEPS,
    Case,
    Improvement,
    Search,
    keeping_right,
)
from tightbound.core.repair.steps import Steps
from tightbound.core.repair.tracing import MAX_STEPS, Trace, Tracer
from tightbound.core.repair.units import Unit, units_of
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.probes import kind_of
from tightbound.core.running.session import Outcome, Session, Stopped
from tightbound.core.submission.syntax import plots

_DOUBTED_STEPS = 3  # The first value that no solution has may just come from another method.
# Code that has not ended by then is taken never to end.
ENDLESS_STEPS = 50_000
_SPARE_STEPS_WITH_ARRAYS = 10_000
_MANY_STEPS = 1_000  # From here on, a smaller input is worth looking for.
# The candidates that are tried. Code without arrays runs quickly, and its trace says less.
_CANDIDATES, _CANDIDATES_WITH_ARRAYS, _CANDIDATES_FOR_A_LINE = 5_000, 700, 600
_CANDIDATES_A_STATEMENT = 110  # So a long function is searched as deeply as a short one.
_CANDIDATES_WITH_PLOTS = 100  # Making a figure takes as long as some 10,000 steps.
_SHARE_AFTER_A_STALL = 0.25  # Of a question's time, so that a hang is not waited for twice.
_SEARCH_SECONDS = 10.0  # Enough for any search, so that a course's tight limit moves no mark.


class Examination:
    """Reruns a student's wrong function to trace its values and search for an edit that fixes it.

    `trusted` functions are known to be right. If the code hits a limit, the attributes that are not
    yet known stay empty.
    """

    def __init__(
        self, checker: Checker, attempt: Attempt, loaded: Loaded, trusted: Sequence[str]
    ) -> None:
        self.checker = checker
        self.attempt = attempt
        self.loaded = loaded
        self.function = attempt.question
        calls = (call for trial in attempt.ordinary for call in trial.calls[-1:])
        self.watched = {kind for call in calls for kind in watched_in(call.args)}
        gives_none = any(failure.cause == NO_RETURN for failure in attempt.failures)
        prints_instead = gives_none and bool(attempt.printed)
        is_watched = not self.watched.isdisjoint(effects.DISPLAYED)
        self.displays = attempt.displays or prints_instead or is_watched
        self.units = units_of(
            loaded.program, self.function, attempt.replaced, tuple(trusted), self.displays
        )
        self.all_cases: list[Case] = []  # The checks' inputs, in their order.
        self.cases: list[Case] = []  # A sample of those. The first is the smallest that fails.
        self.cases_show_each_failure = False  # If not, their share of passes means nothing.
        self.steps: Steps | None = None  # The right and wrong values on the first case.
        self.spectrum: dict[ast.stmt, float] = {}
        self.repair: Candidate | None = None
        self.rivals: list[Candidate] = []  # Repairs on other lines that are just as likely.
        self.improvements: list[Improvement] = []
        self.stalls_needlessly = False  # Without one statement, it would be right and end.
        self._values: dict[ast.AST, Value] = {}

    def run(self, is_for_a_line_alone: bool) -> None:
        """Rerun and trace the function, then search for a fix, briefly if only a line is needed."""
        with contextlib.suppress(Stopped):
            self.runner = PatchRunner(self._start(), self._restart, self.function, self.units)
            self._rechecker = Rechecker(self.checker, self.attempt, self.loaded, self.runner)
            self._unedited = CaseRunner(self.checker, self.runner, self.fuel, self.attempt.stalls)
            if self.attempt.stalls:  # The code may block where no step is counted.
                self.runner.session.allow(self.loaded.allowance.seconds * _SHARE_AFTER_A_STALL)
            else:
                self._allow_a_search()
            self._run_the_cases()
            if not self.units:
                return
            self._allow_a_search()
            if self.cases and not self.cases[0].passes:
                self._trace()
                self._search(is_for_a_line_alone)
            elif self.cases and self.attempt.passes_ordinary_checks:
                self._search_for_a_guard()
            if not self.repair and not self.attempt.stalls and self._only_the_check_shows_the_fault:
                self._search_by_the_check()

    @cached_property
    def operations(self) -> list[str]:
        """The names of the operators, calls and loops in the student's code for this question."""
        return operations_in(self.units)

    @property
    def is_off_by_a_convention(self) -> bool:
        """True if the edit that fixes the code changes only a divisor, an epsilon or a shape."""
        return bool(self.repair and self.repair.edit.is_convention)

    @property
    def repair_spares_arguments(self) -> bool:
        """True if an edit mends the code, which then changes none of its arguments."""
        return bool(self.repair) and self._rechecker.spares_arguments

    @property
    def may_use_any_method(self) -> bool:
        """True if the function only has to reach a score, by the reference's method or another."""
        return any(trial.check.is_bound for trial in self.attempt.trials)

    def _allow_a_search(self) -> None:
        allowance = self.loaded.allowance
        least = 0 if allowance.is_used_up else _SEARCH_SECONDS
        self.runner.session.allow(max(allowance.seconds, least))

    def _start(self, fresh: bool = False) -> Session:
        return self.checker.session_for(self.loaded, self.attempt.replaced, fresh=fresh)

    def _restart(self) -> Session | None:
        has_time = self.loaded.reloads_quickly and not self.loaded.allowance.is_used_up
        return self._start() if has_time else None

    @property
    def fuel(self) -> int:
        """The limit on execution steps for one call of the student's unedited function."""
        return ENDLESS_STEPS if self.attempt.stalls else MAX_STEPS

    def _run_the_cases(self) -> None:
        attempt = self.attempt
        special = attempt.failed[:1] if attempt.passes_ordinary_checks else []
        trials = [*special, *attempt.ordinary]
        by_check = [self._unedited.of_check(trial) for trial in trials]
        sampled = (case for cases in by_check for case in self._unedited.sample(cases))
        self.cases = sorted(sampled, key=lambda case: (case.passes, size_of(case)))
        self.all_cases = [case for cases in by_check for case in cases]
        self.cases_show_each_failure = not any(
            trial.failure and all(case.passes for case in cases)
            for trial, cases in zip(trials, by_check, strict=True)
        )

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.units)

    def _trace(self) -> None:
        """Record the code's values on the first failing input, and on all inputs if some pass."""
        cases = self.cases if self.cases[-1].passes else self.cases[:1]
        session = self.runner.session
        traces = [self.tracer.run(session, self.function, c.call.args, self.fuel) for c in cases]
        right_numbers = self.checker.oracle.steps(self.function, cases[0].call.args)
        self.steps = Steps(traces[0], right_numbers)
        # Once an object is spoilt, whatever is done with it afterwards fails too.
        failing = [case for case in self.all_cases if not case.passes]
        runs = [
            (trace, case.passes)
            for trace, case in zip(traces, cases, strict=True)
            if case is cases[0] or not any(continues(case, each) for each in failing)
        ]
        self.spectrum = _ochiai(*zip(*runs, strict=True))
        self._values = {w.node: w.value for trace in traces[::-1] for w in trace.watched}

    def _search(self, is_for_a_line_alone: bool) -> None:
        assert self.steps
        first, scopes = self.cases[0], self._scopes()
        if self._unedited.case(first.call.args).passes:
            # The fault needs earlier calls, or these definitions are not the ones that ran.
            self.cases_show_each_failure = False
            return
        has_arrays = any(scope.has_arrays for scope in scopes.values())
        spare = _SPARE_STEPS_WITH_ARRAYS if has_arrays else SPARE_STEPS
        cases, steps = self._quickest_first()
        fuel = spare if is_endless(first.call.outcome) else SLOWER * steps + spare
        count = self._candidate_count(scopes, is_for_a_line_alone)
        budget = min(count * (2 * CANDIDATE_STEPS + min(steps, fuel)), MAX_SEARCH_STEPS)
        search = Search(self.checker, self.runner, cases, fuel, budget)
        self.improvements = search.improvements
        candidates = self._candidates(scopes, self.steps)
        if self.attempt.stalls and (needless := search.repairs(candidates.removals())):
            self.repair, self.stalls_needlessly = needless[0], True
        else:
            self._find_a_repair(search, candidates, fuel)

    def _find_a_repair(self, search: Search, candidates: Candidates, fuel: int) -> None:
        """Set `repair` to the likeliest edit that passes the search's cases and the real checks."""
        rechecks = 0
        for each_round in candidates.in_rounds():
            while rechecks < RECHECKS and (repairs := search.repairs(each_round)):
                while repairs and rechecks < RECHECKS:
                    rechecks += 1
                    best, *others = self._by_line(repairs)
                    if not (failed := self._failed_check(best[0], fuel)):
                        self.repair = best[0]
                        self.rivals = [each[0] for each in others if _rank(each) == _rank(best)]
                        return
                    # The input that refuted this edit sorts out the other near misses.
                    for call in comparable_calls([failed])[-1:]:
                        repairs = search.add_case(self._unedited.case(call.args), repairs)
                    if best[0] in repairs:  # So the check asks for more than the right value.
                        repairs = [each for each in repairs if each not in best]

    def _search_for_a_guard(self) -> None:
        """Search for an epsilon or a rounding whose removal lets a stricter check pass."""
        statements = {each: 0.0 for unit in self.units for each in unit.statements}
        replacements = next(Candidates(self._scopes(), statements, statements).in_rounds())
        guards = (each for each in replacements if each.edit.cause == GUARD)
        tried = itertools.islice(guards, RECHECKS)
        self.repair = next((g for g in tried if not self._failed_check(g, self.fuel)), None)

    @property
    def _only_the_check_shows_the_fault(self) -> bool:
        """True if a check may have failed on what is printed, shared or mocked, and not a result.

        A notebook's check that gets past a result which is not the reference's allows several.
        """
        trial = self.attempt.failed[0]
        if not trial.is_in_a_notebook:
            return trial.check.cause == SHARED
        outcomes = {id(call.outcome) for call in trial.calls}
        made = [case.passes for case in self.all_cases if id(case.call.outcome) in outcomes]
        is_in_its_last_result = made[-1:] == [False] and all(made[:-1])
        return not (is_in_its_last_result and self.cases_show_each_failure)

    def _search_by_the_check(self) -> None:
        """Search for a repair by running the failed check itself, on edits that break no case."""
        check, session = self.attempt.failed[0].check, self._start()
        self.runner.session = session
        self._allow_a_search()
        trace = self.tracer.during(
            session, lambda: self.checker.run(check, session, self.loaded, []), self.fuel
        )
        self._values = {each.node: each.value for each in trace.watched} | self._values
        fuel = SLOWER * trace.steps + _SPARE_STEPS_WITH_ARRAYS
        reached = dict.fromkeys(trace.reached, 0.0)
        rounds = Candidates(self._scopes(), reached, reached).in_rounds()
        edits = (each for each_round in rounds for each in each_round)
        if check.cause == SHARED:
            edits = (each for each in edits if each.edit.cause == COPY)
        if is_a_plot := any(plots(unit.node) for unit in self.units):
            edits = (each for each in itertools.islice(edits, _CANDIDATES_WITH_PLOTS))
        passing = [case for case in self.cases if case.passes]
        harmless = keeping_right(self.checker, self.runner, passing, edits, fuel)
        self.repair = self._rechecker.first_repair(harmless, fuel, is_a_plot)

    def _candidate_count(self, scopes: dict[Unit, Scope], is_for_a_line_alone: bool) -> int:
        if effects.FIGURES in self.watched:
            return _CANDIDATES_WITH_PLOTS
        if is_for_a_line_alone:
            return _CANDIDATES_FOR_A_LINE
        if not any(scope.has_arrays for scope in scopes.values()):
            return _CANDIDATES
        statements = sum(len(unit.statements) for unit in scopes)
        return max(_CANDIDATES_WITH_ARRAYS, _CANDIDATES_A_STATEMENT * statements)

    def _candidates(self, scopes: dict[Unit, Scope], steps: Steps) -> Candidates:
        suspicion = {s: score - (s in steps.cleared) for s, score in self.spectrum.items()}
        doubted = steps.leading_to_wrong(_DOUBTED_STEPS) or self.spectrum.keys()
        return Candidates(scopes, suspicion, doubted, steps.leading_to_wrong(1))

    def _scopes(self) -> dict[Unit, Scope]:
        functions = [*(unit.name for unit in self.units), *self.attempt.replaced]
        args = self.cases[0].call.args if self.cases else ()
        given = [] if script_in(args) else [Value(*kind_of(arg)) for arg in args]
        return {
            unit: Scope.of(unit, self._values, given * (unit.name == self.function), functions)
            for unit in self.units
            if unit.is_suspect
        }

    def _quickest_first(self) -> tuple[list[Case], int]:
        """Return the test cases, led by a quicker failing one if any, and the first's steps."""
        assert self.steps
        steps, first = self.steps.trace.steps, self.cases[0].call.outcome
        if steps > _MANY_STEPS:
            for args in self.checker.oracle.small_cases(self.function):
                before, case = self.runner.steps, self._unedited.case(args)
                taken = self.runner.steps - before
                is_alike = case.call.outcome.status == first.status
                if not case.passes and is_alike and (2 * taken < steps or is_endless(first)):
                    return [case, *self.cases], taken
        return self.cases, steps

    def _by_line(self, repairs: list[Candidate]) -> list[list[Candidate]]:
        """Group repairs by their line, the likeliest first. Ties go to the first to go wrong."""
        assert self.steps
        first_wrong = [each.node.lineno for each in self.steps.wrong[:1]]
        first_wrong.append(getattr(self.cases[0].call.outcome.value, "line", 0))
        lines: dict[tuple[int, str, int], list[Candidate]] = {}
        for each in repairs:
            lines.setdefault((_luck(each), each.edit.unit.file, each.edit.line), []).append(each)
        return sorted(
            lines.values(), key=lambda on: (_rank(on), on[0].edit.line not in first_wrong)
        )

    def _failed_check(self, repair: Candidate, fuel: int) -> Trial | None:
        # Integers can be guessed, and a worker that ran the search knows which guess was right.
        fresh = not any((numbers_in(case.right) % 1).any() for case in self.cases)
        return self._rechecker.failed_check(repair, fuel, fresh)


def _luck(repair: Candidate) -> int:
    """Return how easily this kind of edit mends code by chance, from 0 to 2."""
    return 0 if repair.edit.is_convention else 1 if repair.edit.cause in (COPY, CALL) else 2


def _rank(on_a_line: list[Candidate]) -> tuple[int, int]:
    """Return a sort key for a line's repairs, which is lowest for many of a telling kind."""
    return _luck(on_a_line[0]), -len(on_a_line)


def is_endless(outcome: Outcome) -> bool:
    """Return True if the call ran out of steps or recursed too deeply."""
    return outcome.status == "raised" and outcome.value.kind in ("OutOfSteps", "RecursionError")


def _ochiai(traces: Sequence[Trace], passes: Sequence[bool]) -> dict[ast.stmt, float]:
    """Return each statement's Ochiai score, which is high if mostly failing inputs run it."""
    failing = [trace for trace, passed in zip(traces, passes, strict=True) if not passed]
    return {
        statement: sum(statement in trace.reached for trace in failing)
        / math.sqrt(len(failing) * sum(statement in trace.reached for trace in traces))
        for statement in set().union(*(trace.reached for trace in failing))
    }
