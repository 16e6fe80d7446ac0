"""Decides how answers to a question are compared with the reference, by watching it run.

A reference may print or change an argument in passing. Whether students must do so too follows from
whether the call does anything else, and from what they are told.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tightbound.core.checking.compare import close
from tightbound.core.checking.containers import difference, leaves
from tightbound.core.checking.habits import USE
from tightbound.core.checking.table_details import (
    CATEGORIES,
    ROW_NUMBERS,
    details_of,
    has_labels_of_its_own,
    with_the_unasked_of,
)
from tightbound.core.messages import effects, figures, wire
from tightbound.core.messages.dataframes import is_table
from tightbound.core.messages.handles import Effects
from tightbound.grading.derived.draws import DrawnCall, Draws

BOUNDS = {"at_least": "at_least_for_", "at_most": "at_most_for_"}  # By the method of `expect`.
_SURVEYED, _SURVEYED_FITS = 12, 2  # Draws on which the reference is watched. A fit may be slow.
_RESEEDINGS = 3  # For each of those draws, so that even a coin's toss shows itself as random.
_SAYS_PRINT = r"\bprint(s|ed|ing)?\b"
_SAYS_PLOT = r"\b(plot|draw|chart|figure|histogram|scatter|visuali[sz]|show|display|axes)"
_SAYS_COLOUR_BAR = r"\bcolou?r[- ]?bar"
_SAYS_RETURN = r"\breturns? (none|nothing)\b"
_SAYS_IN_PLACE = r"\b(in[- ]?place|modif|mutat|overwrit)"
_SAYS_COPY = (
    r"\b(cop(y|ies|ied)|new (list|dict|set|array)|snapshot|unchanged|untouched|yield|generator)"
    r"|(\bnot|\bnever|n't) (be )?(modif|chang|mutat|alter|overwrit)"
)
_ASKS_FOR = {
    ROW_NUMBERS: ("index", r"\b((re)?index|indices|label|(re)?number(ed|ing)|row (number|name))"),
    CATEGORIES: ("categorical", r"\b(categor|dtype)"),
}
_DENIAL = r"(\b(not|never|without|no)|n't)\W+(\w+\W+){0,3}"
# A distribution is tested on about this many random numbers, within these bounds on the calls. So
# a cheap function is looked at closely, and a costly one still ends within a student's time.
_SAMPLE_NUMBERS, _FEWEST_CALLS, _MOST_CALLS = 20_000, 200, 4_000
# Where a student's earlier function is wrong, each call of it goes to the reference's process and
# takes about a millisecond. The checks make only so many, or right code would run out of time. The
# first gets most, since one large sample shows a small fault better than four small ones.
_FIRST_STAND_IN_CALLS, _LATER_STAND_IN_CALLS = 2_400, 400


@dataclass
class CheckPlan:
    """What a question's generated checks compare: side effects, value, distribution or score."""

    watch: list[str] = field(default_factory=list)  # The effects that count.
    is_random: bool = False  # Then it is judged by the distribution of its results.
    bound: tuple[str, float] | None = None  # A method of `expect`, and what a score must reach.
    asks_for_copies: bool = False  # What it is given or has returned must not change later.
    unasked: list[str] = field(default_factory=list)  # Details of a table that do not count.
    notes: list[str] = field(default_factory=list)  # What the author should know of all this.
    doubts: list[str] = field(default_factory=list)  # What the author must settle.


def plan_checks(draws: Draws, may_plot: bool) -> CheckPlan:
    """Run the reference on a few random inputs, and return what the checks should compare."""
    watched = [effects.PRINTED, effects.ARGUMENTS]
    watched += [effects.FIGURES, *figures.DETAILS] if may_plot else []
    plan = CheckPlan(bound=_bound(draws))
    inputs = itertools.islice(draws.public_inputs(), _SURVEYED_FITS if plan.bound else _SURVEYED)
    cases = [draws.run(args, watched) for args in inputs]
    calls = [call for case in cases for call in case.observed.calls]
    _plan_arguments(plan, draws, [call for call in calls if effects.ARGUMENTS in call])
    if not plan.bound:
        _plan_printing(plan, draws, [call for call in calls if effects.PRINTED in call])
        _plan_figures(plan, draws, [call for call in calls if effects.FIGURES in call])
        _plan_tables(plan, draws, cases)
        _plan_copies(plan, draws, cases)
        gives_nothing = all(case.observed.get(effects.RESULT) is None for case in cases)
        if plan.watch and gives_nothing and not draws.use and not _says(draws, _SAYS_RETURN):
            plan.watch.append(effects.NO_RESULT)
        if any(_depends_on_chance(draws, case, watched) for case in cases):
            _plan_randomness(plan, draws)
    return plan


def calls_for(draws: Draws, case: DrawnCall, is_first: bool) -> int:
    """Return how many times a check calls a random function to test its distribution."""
    size = sum(1 for _ in itertools.islice(leaves(dict(case.observed)), _SAMPLE_NUMBERS))
    work = max(size, draws.numbers_drawn(case.args, _SAMPLE_NUMBERS // _FEWEST_CALLS), 1)
    most = _MOST_CALLS // 2 if case.observed.watch else _MOST_CALLS  # Watching a call is slow.
    if inner := draws.cost_of(case.args, most_lines=0).calls_of_questions:
        most = min(most, (_FIRST_STAND_IN_CALLS if is_first else _LATER_STAND_IN_CALLS) // inner)
    return max(min(_SAMPLE_NUMBERS // work, most), _FEWEST_CALLS)


def _bound(draws: Draws) -> tuple[str, float] | None:
    for method, prefix in BOUNDS.items():
        if (bound := getattr(draws.module, prefix + draws.name, None)) is None:
            continue
        if not isinstance(bound, (int, float)) or not draws.use:
            raise draws.fault(
                f"{prefix}{draws.name} should be a number, and {USE}{draws.name} should return "
                "the score that it bounds"
            )
        return method, float(bound)
    return None


def _says(draws: Draws, pattern: str) -> bool:
    """Return True if a question's instructions match a pattern, other than after a "not"."""
    text = re.sub(_DENIAL + f"(?:{pattern})[\\w ]*", "", draws.instructions, flags=re.IGNORECASE)
    return bool(re.search(pattern, text, re.IGNORECASE))


def _plan_arguments(plan: CheckPlan, draws: Draws, calls: Sequence[Effects]) -> None:
    """Decide whether students must change their arguments in place, as the reference does."""
    names = "|".join([*draws.parameters, "it", "them", "argument"])
    says_in_place = _says(draws, _SAYS_IN_PLACE)
    says_update = _says(draws, rf"\b(updat|chang)\w*\W+(\w+\W+){{0,2}}({names})\b")
    if not calls:
        plan.watch += [effects.SCRATCH] if says_in_place or says_update else []
        return
    is_returned = all(map(_returns_its_arguments, calls))
    gives_nothing = any(call.keys() <= {effects.ARGUMENTS, effects.PRINTED} for call in calls)
    if gives_nothing or says_in_place or (says_update and not is_returned):
        plan.watch.append(effects.ARGUMENTS)
        plan.notes.append(f"{draws.name} must change its arguments as the reference does.")
        return
    plan.watch.append(effects.SCRATCH if is_returned else effects.ARGUMENTS)
    if is_returned:
        plan.notes.append(
            f"{draws.name} may change its argument or return a new one. To ask for the first, say "
            '"in place" in its docstring.'
        )
    else:
        plan.doubts.append(
            f"{draws.name} changes an argument, so students must too, but they are not told so. "
            'Say "in place" in the docstring that they get, or have the reference work on a copy.'
        )


def _returns_its_arguments(call: Effects) -> bool:
    """Return True if a call returns each argument that it changed in place."""
    parts = [call.get(effects.RESULT)]
    for part in parts:
        if isinstance(part, (tuple, dict)):
            parts += part.values() if isinstance(part, dict) else part
    changed = call[effects.ARGUMENTS].values()
    return all(any(difference(part, new) is None for part in parts) for new in changed)


def _plan_printing(plan: CheckPlan, draws: Draws, calls: Sequence[Effects]) -> None:
    only_prints = any(call.keys() <= {effects.PRINTED} for call in calls)
    if calls and (only_prints or _says(draws, _SAYS_PRINT)):
        plan.watch.append(effects.PRINTED)
        plan.notes.append(f"{draws.name} must print what the reference prints.")
    elif calls:
        plan.notes.append(
            f'What {draws.name} prints is not checked. If it should be, say "print" in its '
            "docstring."
        )


def _plan_figures(plan: CheckPlan, draws: Draws, calls: Sequence[Effects]) -> None:
    gives_nothing = any(effects.RESULT not in call for call in calls)
    if calls and (gives_nothing or _says(draws, _SAYS_PLOT)):
        plots = [plot for call in calls for plot in call[effects.FIGURES]]
        found = [name for name in figures.PROPERTIES if any(name in plot for plot in plots)]
        found = [name for name in found if name != "colorbar" or _says(draws, _SAYS_COLOUR_BAR)]
        plan.watch += [effects.FIGURES, *found]
        plan.notes.append(f"{draws.name} must plot what the reference plots: {', '.join(found)}.")
    elif calls:
        plan.notes.append(
            f'What {draws.name} plots is not checked. If it should be, say "plot" in its docstring.'
        )


def _plan_tables(plan: CheckPlan, draws: Draws, cases: Sequence[DrawnCall]) -> None:
    results = [case.observed.get(effects.RESULT) for case in cases]
    found = {detail for result in results for detail in details_of(result)}
    if any(map(has_labels_of_its_own, results, (case.args for case in cases))):
        found.discard(ROW_NUMBERS)
    for detail, (word, pattern) in _ASKS_FOR.items():
        # "Do not reset the index" asks for it too, so a denial counts here.
        is_asked = re.search(pattern, draws.instructions, re.IGNORECASE)
        if detail in found and not (is_asked or draws.use or _is_all_it_changes(detail, cases)):
            plan.unasked.append(detail)
            plan.notes.append(
                f"The {detail} in the table of {draws.name} are not checked. If they should be, "
                f'say "{word}" in its docstring.'
            )


def _plan_copies(plan: CheckPlan, draws: Draws, cases: Sequence[DrawnCall]) -> None:
    """Decide whether an object may later change a list that it was given or has returned."""
    is_asked = re.search(_SAYS_COPY, draws.instructions, re.IGNORECASE)
    if draws.use and is_asked and effects.FIGURES not in plan.watch:
        plan.asks_for_copies = all(c.error or draws.is_alike_with_aliases(c) for c in cases)
    if plan.asks_for_copies:
        plan.notes.append(f"{draws.name} must share no list or array with {USE}{draws.name}.")


def _is_all_it_changes(detail: str, cases: Sequence[DrawnCall]) -> bool:
    """Return True if each result is one of its arguments but for this detail of a table."""
    for case in (case for case in cases if not case.error):
        result = case.observed.get(effects.RESULT)
        freed = (with_the_unasked_of(arg, result, [detail]) for arg in case.args)
        if not is_table(result) or not any(close(each, result) for each in freed):
            return False
    return True


def _depends_on_chance(draws: Draws, case: DrawnCall, watch: Sequence[str]) -> bool:
    if not any(isinstance(arg, np.random.Generator) for arg in case.args):
        return False
    return any(_outcome(draws.run(args, watch)) != _outcome(case) for args in _reseeded(case.args))


def _reseeded(args: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for seed in range(_RESEEDINGS):
        rng = np.random.default_rng(seed)
        yield tuple(rng if isinstance(arg, np.random.Generator) else arg for arg in args)


def _outcome(case: DrawnCall) -> bytes:
    seen = dict(case.observed)
    after = seen.pop(effects.ARGUMENTS, ())
    return wire.encode((seen, [arg for arg in after if not isinstance(arg, np.random.Generator)]))


def _plan_randomness(plan: CheckPlan, draws: Draws) -> None:
    if draws.use or effects.FIGURES in plan.watch:
        plan.doubts.append(
            f"{draws.name} is compared on results that depend on the order in which it draws from "
            f"rng, so a right answer could fail. Have {USE}{draws.name} return what chance does "
            f"not move, or a score with at_least_for_{draws.name}, or draw the random numbers in "
            "the inputs."
        )
    else:
        plan.is_random = True
        plan.notes.append(f"{draws.name} is random, and is judged by the law of its results.")
