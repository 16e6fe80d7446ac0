"""The least code that gives a fresh Python the answers that the kernel holds now.

Running every cell again would repeat drafts, plots and slow trials. So plain data is written down
as it stands, and of the statements that ran, only those are kept that the rest can depend on.
"""

from __future__ import annotations

import bisect
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from tightbound.core.loading import inert
from tightbound.core.loading.importer import PACKAGES, refused_among
from tightbound.student.notebook import values
from tightbound.student.notebook.history import Run
from tightbound.student.notebook.steps import Step, code_of, finished_steps
from tightbound.student.release import Release

MAX_DATA_CHARACTERS = 400_000


class Cell(NamedTuple):
    number: int
    code: str


class _Reach(NamedTuple):
    names: set[str]
    steps: list[Step]  # Those that define the names.


class Snapshot:
    def __init__(
        self,
        runs: Sequence[Run],
        namespace: dict[str, Any],
        own_modules: Collection[str],
        release: Release,
    ) -> None:
        self._runs = runs
        self._namespace = namespace
        self._own_modules = own_modules
        self._rules = release.rules
        self._functions = release.functions
        # After `bic = bic(X)`, grading still finds the function.
        reused = {name for name in release.functions if not callable(namespace.get(name))}
        self._steps = [
            (run, step)
            for run in runs
            for step in finished_steps(run)
            if step.is_definition or not step.binds & reused
        ]
        self._binders: dict[str, list[int]] = defaultdict(list)
        for index, (_, step) in enumerate(self._steps):
            for name in step.binds:
                self._binders[name].append(index)

    def last_bound(self, name: str) -> float:
        """When the cell that last defined the name was run."""
        return max((self._steps[index][0].started for index in self._binders[name]), default=0)

    def cells(self, answers: Iterable[str]) -> list[Cell]:
        """Each keeps its line numbers: the statements that are left out become comments."""
        kept, data = self._select(answers)
        lines_of: dict[Run, set[int]] = defaultdict(set)
        for run, step in map(self._steps.__getitem__, sorted(kept)):
            lines_of[run].update(step.lines)
        cells = [Cell(run.count, _only(lines, code_of(run))) for run, lines in lines_of.items()]
        if data:
            lines = ["# Values as the kernel held them.", f"import numpy as {values.NUMPY}"]
            lines += [f"{name} = {literal}" for name, literal in data.items()]
            cells.append(Cell(self._runs[-1].count, "\n".join(lines)))
        return cells

    def _select(self, answers: Iterable[str]) -> tuple[set[int], dict[str, str]]:
        """The steps to run again, and the literals that stand in for the others."""
        wanted, rebuilt = set(answers), set[str]()
        while True:
            data, restated = self._plain_data(sorted(wanted - rebuilt - {*self._functions}))
            others = (wanted | rebuilt) - data.keys() - restated.keys()
            kept = self._needed_for(others & self._namespace.keys(), set(restated.values()))
            before = len(wanted), len(rebuilt)
            for index in kept - set(restated.values()):
                step = self._steps[index][1]
                wanted |= step.reads
                # An object may hold on to what it was built from, so a copy of that will not do.
                rebuilt |= self._reach(step.reads_now, index, calls=not step.is_alias).names
            if (len(wanted), len(rebuilt)) == before:
                return kept, data

    def _plain_data(self, names: Sequence[str]) -> tuple[dict[str, str], dict[str, int]]:
        """A literal for each, or else the student's own statement, where that says the same."""
        data, restated, room = {}, {}, MAX_DATA_CHARACTERS
        for name in names:
            literal = values.literal(self._namespace[name]) if name in self._namespace else None
            if literal is None or len(literal) > room or self._needs_a_barred_package(name):
                continue
            if self._binders[name] and self._gives(self._binders[name][-1], name) == literal:
                restated[name] = self._binders[name][-1]
            else:
                data[name], room = literal, room - len(literal)
        return data, restated

    def _gives(self, index: int, name: str) -> str | None:
        """What a step such as `TAU = 2 * np.pi` gives when it runs alone."""
        step = self._steps[index][1]
        alone = {read: self._namespace.get(read) for read in step.reads}
        is_alone = all(isinstance(value, ModuleType) for value in alone.values())
        if not step.is_plain_assignment or not is_alone or step.alters:
            return None
        try:
            for statement in step.statements:
                exec(statement.code or "", alone)
            return values.literal(alone[name])
        except Exception:  # Such as a data file that has gone since.
            return None

    def _needed_for(self, names: set[str], restated: set[int]) -> set[int]:
        """Goes back from the last step, with the names whose value at that point matters."""
        live, kept = set(names), set()
        for index, (run, step) in reversed(list(enumerate(self._steps))):
            reach = self._reach(step.reads_now, index, calls=not step.is_alias)
            # Grading would stop such a step, after waiting for it.
            is_too_slow = run.seconds > self._rules.seconds
            if (
                index in restated
                or step.binds & live
                or step.binds_unknown_names
                or (not is_too_slow and self._may_change(step, reach, live))
            ):
                kept.add(index)
                live = (live - step.replaces) | reach.names
        return kept

    def _may_change(self, step: Step, reach: _Reach, live: set[str]) -> bool:
        if step.is_alias:
            return bool(step.alters & live)
        running = reach.steps if step.is_definition else [step, *reach.steps]
        return any(each.alters & live for each in running) or any(
            values.can_change(self._namespace.get(name), self._own_modules)
            for name in reach.names & live
        )

    def _reach(self, names: Iterable[str], now: int, calls: bool = True) -> _Reach:
        """All that the step at `now` can get at through these names, and by calling them."""
        reach, seen, pending = _Reach(set(), []), set(), [(name, now) for name in names]
        while pending:
            name, when = pending.pop()
            reach.names.add(name)
            binders = self._binders[name]
            for index in reversed(binders[: bisect.bisect_left(binders, when)]):
                step = self._steps[index][1]
                if index not in seen:
                    seen.add(index)
                    reach.steps.append(step)
                    # What it read when it ran, and what its functions would read if called now.
                    pending += [(read, index) for read in step.reads_now]
                    pending += [(read, now) for read in step.reads_later if calls]
                if name in step.replaces:
                    break
        return reach

    def _needs_a_barred_package(self, name: str) -> bool:
        """As a literal it would pass here, and fail if the notebook itself were handed in."""
        has = {*sys.stdlib_module_names, *PACKAGES, *inert.PACKAGES, *(self._rules.packages or ())}
        has.update(module.partition(".")[0] for module in self._own_modules)
        return any(
            module.partition(".")[0] not in has or refused_among(module, self._rules.refused)
            for step in self._reach([name], len(self._steps)).steps
            for statement in step.statements
            for module in statement.imports
        )


def _only(kept: set[int], code: str) -> str:
    lines = code.split("\n")[: max(kept) + 1]
    return "\n".join(
        line if index in kept or line.lstrip()[:1] in ("", "#") else f"# {line}"
        for index, line in enumerate(lines)
    )
