"""Saves a submission's global variables at chosen points of its run, for checks to read later."""

from __future__ import annotations

import contextlib
import copy
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from tightbound.core.submission.places import Places

Namespace = dict[str, Any]


class SnapshotPlan(NamedTuple):
    """Where a run saves its variables. A position counts the statements that have run."""

    answers: Mapping[int, Sequence[str]] = {}  # Each position to keep, with the answers there.
    changes: Mapping[int, Sequence[str]] = {}  # What the statement after it changes in place.
    cell_starts: Collection[int] = ()
    before_each_cell: str = ""


class Correction(NamedTuple):
    """The right value of a variable, to be put in for the student's at one point of a run."""

    position: int
    name: str
    # For a callable, whose calls the reference answers: a function's parameters, or None.
    value: Any
    form: Literal["data", "callable", "pickled"] = "data"  # Only the reference's are ever pickled.


def plan_snapshots(places: Places) -> SnapshotPlan:
    """Return where to save a run's variables: at each question's start and end, and at the last."""
    if not places.positions:
        return SnapshotPlan()
    answers = defaultdict[int, list[str]](list, {len(places.main): []})
    for question, position in places.positions.items():
        for name in places.questions.answers[question]:
            answers[position].append(name)
            for start in places.own_work(question, name)[1].values():
                answers.setdefault(start, [])
    changes = {i: sorted(use.changes) for i, use in enumerate(places.main) if use.changes}
    kept = {position: sorted({*names}) for position, names in answers.items()}
    return SnapshotPlan(kept, changes, places.cell_starts, places.questions.before_each_cell)


class Snapshots:
    """Copies of a submission's global variables at chosen points of its run.

    `correct` is called at each point first, and may put right answers into the namespace.
    """

    def __init__(
        self, plan: SnapshotPlan, correct: Callable[[int], None] = lambda position: None
    ) -> None:
        self._plan = plan
        self._correct = correct
        self._kept: dict[int, Namespace] = {}
        self._final: Namespace | None = None  # Set while the namespace shows another position.

    def arrive(self, position: int, namespace: Namespace) -> None:
        """Save the variables if the plan says so, and copy any that the next statement changes."""
        self._correct(position)
        if position in self._plan.cell_starts:
            self._show_figures(namespace)
            exec(self._plan.before_each_cell, namespace)
        if position in self._plan.answers:
            names = [name for name in self._plan.answers[position] if name in namespace]
            # Data is copied at once, since another name for it could change it unseen.
            copies = {n: copy_of(namespace[n]) for n in names if _is_data(namespace[n])}
            self._kept[position] = namespace | copies
        for name in self._plan.changes.get(position, ()):
            value = namespace.get(name)
            sharing = [kept for kept in self._kept.values() if kept.get(name, ...) is value]
            twin = copy_of(value) if sharing else None
            for kept in sharing:
                kept[name] = twin

    def _show_figures(self, namespace: Namespace) -> None:
        """Close the figures as Jupyter does after a cell, and first draw those that are answers.

        Some of a plot, such as the colours of its points, is worked out only when it is drawn.
        """
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            answers = self.answers_in(namespace)
            for figure in {each.figure for each in answers if isinstance(each, pyplot.Artist)}:
                with contextlib.suppress(Exception):  # Jupyter too goes on after a bad label.
                    if pyplot.fignum_exists(figure.number):
                        figure.draw_without_rendering()
            pyplot.close("all")

    def answers_in(self, namespace: Namespace) -> list[Any]:
        """Return the values that the answers of all the questions have in a namespace."""
        return [namespace.get(name) for names in self._plan.answers.values() for name in names]

    def catch_up(self, position: int, names: Collection[str], namespace: Namespace) -> None:
        """Add to the later snapshots the variables of a failed statement that ran on a retry."""
        for kept in (kept for later, kept in self._kept.items() if later > position):
            kept.update({name: namespace[name] for name in names if name in namespace})

    def show(self, position: int | None, namespace: Namespace) -> None:
        """Restore the global variables as saved at a position, or with None as at the end.

        Names that were first defined further down stay, since cells may be run in any order.
        """
        if self._final is not None:
            namespace.clear()
            namespace.update(self._final)
            self._final = None
        if position in self._kept:
            self._final, kept = dict(namespace), self._kept[position]
            answers = {name: kept[name] for name in self._plan.answers[position] if name in kept}
            namespace.update(kept | copy_of(answers))  # So that no check spoils a second try.

    def values(self, wanted: Mapping[str, int]) -> list[Any]:
        """Return the saved value of each named variable, at the position given for it."""
        return [self._kept[position].get(name) for name, position in wanted.items()]


def _is_data(value: Any) -> bool:
    return isinstance(value, (list, tuple, dict, set)) or hasattr(type(value), "__array__")


def copy_of(value: Any) -> Any:
    """Return a deep copy of a value, or the value itself if it cannot be copied."""
    try:
        return copy.deepcopy(value)
    except Exception:
        return value
