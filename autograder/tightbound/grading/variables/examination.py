"""Finds where the work on a wrong variable goes wrong, and whether one small edit mends it."""

from __future__ import annotations

import ast
import contextlib
import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from tightbound.core.checking.compare import is_uniform
from tightbound.core.checking.containers import kind_in_words
from tightbound.core.findings import Line
from tightbound.core.repair.candidates import Candidate, Candidates
from tightbound.core.repair.edits import CONSTANT, NAME
from tightbound.core.repair.patch_runner import PatchRunner
from tightbound.core.repair.scope import Scope
from tightbound.core.repair.search import BATCH, MAX_SEARCH_STEPS, SLOWER, SPARE_STEPS
from tightbound.core.repair.tracing import MAX_STEPS, Tracer
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Outcome, Stopped, unpacked
from tightbound.core.submission.syntax import called_name
from tightbound.grading.variables.likeness import Likeness, Wording
from tightbound.grading.variables.rerun import FUNCTION, Noted, Rerun
from tightbound.grading.variables.values import (
    are_alike_as_code,
    has_the_entries_of,
    is_equal,
    is_guessable,
    is_plain_data,
)

_CANDIDATES = 400
_ENTRIES_SEARCHED = 10_000_000  # Each candidate copies the inputs, so large ones allow fewer.
# Work with one of these calls takes too long to be run for each candidate.
_SLOW_CALLS = frozenset("fit fit_transform fit_predict cross_val_score read_excel subplots".split())
_FIRST_WRONG = "Here a value first appears that the right solution does not work out."
_LAST = "Compare this last step with the question."


class RightWork:
    """The reference's operations and intermediate values for one variable, to compare with."""

    def __init__(self, reference: Loaded, question: str, name: str, value: Any) -> None:
        self.value = value
        rerun = Rerun(reference, question, name)
        self.operations = rerun.own_operations
        given = (reference.value_at(question, each).value for each in rerun.inputs)
        self.inputs = list(filter(is_plain_data, given))
        self.only_rearranges = any(has_the_entries_of(each, value) for each in self.inputs)
        self.wording = Wording(reference.places, question, name)
        self.variables = rerun.values_of_variables() if rerun.unit else []
        met = [*self.variables, *(rerun.values_of_expressions() if rerun.unit else [])]
        self.values = [value, *(each.value for each in met if is_plain_data(each.value))]


class VariableExamination:
    """Reruns the code behind a student's wrong variable, to find the faulty line and a fix."""

    def __init__(self, loaded: Loaded, question: str, name: str, right: RightWork) -> None:
        self.right = right
        self.repair: Candidate | None = None
        self._loaded = loaded
        self.outcome = loaded.value_at(question, name)
        self.value = self.outcome.value
        self._rerun = Rerun(loaded, question, name)
        self._noted: list[Noted] = []
        self.operations = self._rerun.own_operations
        self.reads = set().union(*(step.reads for step in self._rerun.steps))
        self.wording = Wording(loaded.places, question, name)
        self.likeness = Likeness(self.wording, right.wording)

    def run(self, is_searched: bool) -> None:
        """Record the code's intermediate values and, if `is_searched`, search for a fix."""
        if self._rerun.unit and self.operations:
            with contextlib.suppress(Stopped):
                self._noted = [
                    n for n in self._rerun.values_of_variables() if is_plain_data(n.value)
                ]
                # Some edit or other gives a value such as 3 or True, so finding one shows nothing.
                if (
                    is_searched
                    and is_plain_data(self.right.value)
                    and not is_guessable(self.right.value)
                ):
                    self.repair = self._search()

    @property
    def is_off_by_its_layout(self) -> bool:
        """True if the value has the right entries in another order or form, as no input has."""
        return not self.right.only_rearranges and has_the_entries_of(self.value, self.right.value)

    @property
    def is_code_like_the_right(self) -> bool:
        """True if the answer is typed code, such as a query, and much like the right one."""
        is_typed = not self.right.wording.is_worked_out
        return is_typed and are_alike_as_code(self.value, self.right.value)

    @property
    def has_the_right_operations(self) -> bool:
        return bool(self.operations) and set(self.operations) == set(self.right.operations)

    @property
    def has_a_right_step(self) -> bool:
        """True if the student's own code works out a value that the reference does, not by luck."""
        steps = (n for n in self._right_steps if self._is_own(n.step))
        computed = (n for n in steps if _computes(self._rerun.steps[n.step].node))
        new = (n for n in computed if not any(is_equal(n.value, v) for v in self.right.inputs))
        return any(not is_guessable(n.value) and not is_uniform(n.value) for n in new)

    def lines(self) -> list[Line]:
        """Return the lines to blame: a fix's, a single wrong token's or the first wrong value's."""
        if self.repair:
            edit = self.repair.edit
            return list(filter(None, [self._rerun.line(edit.line, edit.cause.hint)]))
        if spot := self.likeness.wrong_spot:
            word, file, line = spot
            cause = CONSTANT if word.kind == "literal" else NAME
            return list(filter(None, [self._loaded.program.line(file, line, cause.hint)]))
        own = [step for step in range(len(self._rerun.steps)) if self._is_own(step)]
        wrong = list(self._wrong_steps())
        # A value is surely wrong only if the reference has one of the same name or type.
        certain = [each.step for each in wrong if self._has_a_counterpart(each)]
        hints = dict.fromkeys(certain[:1], _FIRST_WRONG)
        if not certain:
            hints = dict.fromkeys(own[-1:], _LAST) | {n.step: _FIRST_WRONG for n in wrong[:1]}
        lines = (self._line_of(step, hint) for step, hint in hints.items())
        return list(filter(None, lines))

    def _line_of(self, step: int, hint: str) -> Line | None:
        statement = self._rerun.steps[step].statement
        return self._loaded.program.line(statement.file, statement.line, hint)

    def _is_own(self, step: int) -> bool:
        use = self._rerun.steps[step]
        return self._loaded.places.is_own(use) and not use.statement.is_definition

    @cached_property
    def _right_steps(self) -> list[Noted]:
        return [n for n in self._noted if any(is_equal(n.value, v) for v in self.right.values)]

    def _wrong_steps(self) -> Iterator[Noted]:
        """Yield the student's values that the reference lacks and that lead to no right value."""
        steps, innocent = self._rerun.steps, frozenset[str]()
        telling = {n.step for n in self._right_steps if not is_guessable(n.value)}
        cleared = set()
        for number in reversed(range(len(steps))):
            if number in telling or not innocent.isdisjoint(steps[number].writes):
                cleared.add(number)
                innocent = (innocent - steps[number].replaces) | steps[number].reads
        right = {(each.step, each.name) for each in self._right_steps}
        for each in self._noted:
            is_a_loop_variable = each.name in steps[each.step].discards
            is_cleared = each.step in cleared or (each.step, each.name) in right
            if self._is_own(each.step) and not is_cleared and not is_a_loop_variable:
                yield each

    def _has_a_counterpart(self, wrong: Noted) -> bool:
        """Return True if a wrong value matches one of the reference's in name or in type."""
        step = self._rerun.steps[wrong.step]
        named = [each.value for each in self.right.variables if each.name == wrong.name]
        is_changed_later = any(wrong.name in s.writes for s in self._rerun.steps[wrong.step + 1 :])
        if named and not is_changed_later:
            return True
        if not step.reads:  # A starting value, such as 0 or [].
            return False
        between = (v for v in self.right.values if not is_equal(v, self.right.value))
        alike = (value for value in between if _form_of(value) == _form_of(wrong.value))
        return any(not any(is_equal(n.value, value) for n in self._noted) for value in alike)

    def _search(self) -> Candidate | None:
        unit = self._rerun.unit
        assert unit
        if not _SLOW_CALLS.isdisjoint(map(called_name, ast.walk(unit.node))):
            return None
        session = self._rerun.start()
        runner = PatchRunner(session, lambda: None, FUNCTION, [unit])
        if self._is_right(runner.unedited((), MAX_STEPS)):
            return None  # Something outside these statements spoils the value.
        trace = Tracer([unit]).run(session, FUNCTION, ())
        scope = Scope.of(unit, {each.node: each.value for each in trace.watched}, [], ())
        own = {each: 1.0 for each in self._rerun.own_statements if each in trace.reached}
        rounds = Candidates({unit: scope}, own, own.keys()).in_rounds()
        count = min(_CANDIDATES, _ENTRIES_SEARCHED // (self._rerun.entries + 1))
        candidates = itertools.islice(itertools.chain.from_iterable(rounds), count)
        fuel = SLOWER * trace.steps + SPARE_STEPS
        while runner.steps < MAX_SEARCH_STEPS and (batch := [*itertools.islice(candidates, BATCH)]):
            outcomes = map(unpacked, runner.run(batch, (), fuel))
            if repairs := [
                c for c, each in zip(batch, outcomes, strict=True) if self._is_right(each)
            ]:
                return min(repairs, key=lambda repair: not repair.edit.is_convention)
        return None

    def _is_right(self, outcome: Outcome) -> bool:
        return outcome.status == "value" and is_equal(outcome.value, self.right.value)


def _computes(node: ast.stmt | None) -> bool:
    """Return True if a statement has a call, an arithmetic operator or a comparison."""
    steps = (ast.Call, ast.BinOp, ast.AugAssign, ast.Compare)
    return node is not None and any(isinstance(each, steps) for each in ast.walk(node))


def _form_of(value: Any) -> tuple[str, int]:
    """Return a value's kind and its number of axes."""
    return kind_in_words(value), getattr(value, "ndim", int(isinstance(value, list)))
