"""Finds what is right in a wrong answer that prints, plots, updates, fits or gives a table.

Such an answer may share no computed value with the reference, so its outputs have to show the work.
"""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from operator import length_hint
from typing import Any

import numpy as np

from tightbound.core.checking.compare import as_array, blocks_in, close, is_huge_integer
from tightbound.core.checking.containers import ordinary
from tightbound.core.messages import dataframes, effects, figures
from tightbound.core.messages.handles import Effects
from tightbound.core.messages.plot_data import KINDS
from tightbound.core.repair.tracing import magnitudes

# A student's value and the reference's, for each of several calls.
Pairs = Sequence[tuple[Any, Any]]
_ALIKE_TEXT = 0.75  # difflib's ratio. A wrong word or number format in a short line stays above it.
_LEARNT = 0.5  # The share of a constant guess's error that a model must be rid of.
_WORD = re.compile(r"(-?\d+(?:\.\d+)?)|(\w+)")
_LABELS = ("title", "xlabel", "ylabel", "legend", "colorbar", "xlim", "ylim")
_CHANGE = "its change to an argument"
_LONGEST_TEXT = 2_000  # Characters that are compared, as difflib takes quadratic time.


def right_effect(pairs: Pairs) -> str:
    """Describe an output of a wrong answer, such as its plot, that is always right, or give "".

    Only an output that varies with the input counts, so a fixed title or heading shows no work.
    """
    if not any(isinstance(right, Effects) for _, right in pairs):
        return ""
    ours, theirs = ([_parts_of(pair[side]) for pair in pairs] for side in (0, 1))
    for key in dict.fromkeys(key for parts in theirs for key in parts):
        got, right = ([parts.get(key) for parts in side] for side in (ours, theirs))
        if _varies(right) and all(map(close, got, right)):
            return f"{key[0]} is right"
        results = (parts[("what it returns",)] for parts in ours)
        are_returned = (new is None or close(r, new) for r, new in zip(results, right, strict=True))
        if key[0] == _CHANGE and _varies(right) and all(are_returned):
            return "it returns what it should write into its argument"
    plots, right_plots = ([effects.plots_in(pair[side]) for pair in pairs] for side in (0, 1))
    # Whole numbers, such as the places of bars, may follow from the size of the input alone.
    fractions = [magnitudes([block for _, block in blocks_in(each)]) for each in plots]
    if _varies(fractions) and all(map(_are_laid_out_alike, plots, right_plots)):
        return "its plot is of the right kind and size, and has the right labels"
    texts, right_texts = ([_text_of(pair[side]) for pair in pairs] for side in (0, 1))
    if _varies(texts) and np.mean(list(map(_likeness, texts, right_texts))) >= _ALIKE_TEXT:
        return "its text is nearly the right one"
    return ""


def _are_laid_out_alike(plots: list[dict[str, Any]], rights: list[dict[str, Any]]) -> bool:
    """Return True if plots have the right titles and labels, and as many of each kind of mark."""

    def layout(plot: dict[str, Any]) -> dict[str, Any]:
        counts = {kind: length_hint(plot[kind]) for kind in KINDS if kind in plot}
        return counts | {name: plot.get(name) for name in ("title", "xlabel", "ylabel")}

    return close(list(map(layout, plots)), list(map(layout, rights)))


def differs_only_in_wording(pairs: Pairs) -> bool:
    """Return True if an answer is right but for a plot's labels and limits, or print's format."""
    rights = [right for _, right in pairs if isinstance(right, Effects)]
    if not any(effects.PRINTED in right or effects.FIGURES in right for right in rights):
        return False
    return all(close(_without_wording(got), _without_wording(right)) for got, right in pairs)


def _without_wording(value: Any) -> Any:
    """Return a call's outputs without plot labels, and with its printed lines as bare words."""
    if not isinstance(value, Effects) or not effects.is_well_formed(value):
        return value
    # A line with no word or number, such as a row of stars, is all signs, and so they count.
    lines = [_words_of(str(each)) or each for each in value.get(effects.PRINTED, [])]
    plots = [
        {name: shown for name, shown in plot.items() if name not in _LABELS}
        for plot in value.get(effects.FIGURES, [])
    ]
    return {**value, effects.PRINTED: lines, effects.FIGURES: plots}


def _words_of(line: str) -> list[str]:
    return [word or _without_zeros(number) for number, word in _WORD.findall(line.casefold())]


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def has_the_rows_of(table: Any, right: Any) -> bool:
    """Return True if two tables hold the same rows, whatever their labels and their order."""
    if not dataframes.is_table(right):
        return False
    if not dataframes.is_table(table):  # A list or an array has no labels at all.
        return close(table, right.to_numpy(object).tolist())
    if table.ndim == right.ndim == 2 and Counter(table.columns) == Counter(right.columns):
        # By position, since pandas takes a list of the labels True and False for a mask.
        positions = {label: position for position, label in enumerate(table.columns)}
        is_unique = len(positions) == table.shape[1]
        table = table.iloc[:, [positions[each] for each in right.columns]] if is_unique else table
    if close(_rows_of(table), _rows_of(right)):
        return True
    # An index that is not just row numbers is data, and may have been made a column.
    ours, theirs = (_rows_of(each, each.index.dtype.kind not in "iu") for each in (table, right))
    # Single entries in another order, such as ranks, are other answers.
    return all(len(row) > 1 for row in theirs) and close(_in_order(ours), _in_order(theirs))


def has_the_labels_of(table: Any, right: Any) -> bool:
    """Return True if two tables have the same index, and the same columns."""
    if not (dataframes.is_table(table) and dataframes.is_table(right)):
        return False
    return close([axis.tolist() for axis in table.axes], [axis.tolist() for axis in right.axes])


def has_a_column_of_its_own(table: Any, args: Sequence[Any]) -> bool:
    """Return True if a column of a table is neither constant nor a column of an argument."""
    given = np.concatenate([[], *map(dataframes.checksums, args)])
    columns = zip(dataframes.taken_apart(table)[2], dataframes.checksums(table), strict=False)
    return any(
        len(set(map(repr, entries))) > 1 and not np.isclose(checksum, given).any()
        for (_, entries), checksum in columns
    )


def _rows_of(table: Any, with_labels: bool = False) -> list[tuple[Any, ...]]:
    *_, columns = dataframes.taken_apart(table)
    labels = [table.index.get_level_values(n) for n in range(table.index.nlevels) if with_labels]
    return list(zip(*labels, *(entries for _, entries in columns), strict=True))


def _in_order(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    def rounded(entry: Any) -> str:
        is_a_number = isinstance(entry, (int, float)) and not is_huge_integer(entry)
        return f"{entry:.6g}" if is_a_number else str(entry)

    return sorted(rows, key=lambda row: list(map(rounded, row)))


def has_learnt(pairs: Pairs) -> bool:
    """Return True if a model's predictions have under half the error of a constant guess."""
    own = guessed = 0.0
    for got, right in pairs:
        got, right = effects.result_in(got), effects.result_in(right)
        if (guess := constant_guess(right)) is not right:
            own += _error(got, right)
            guessed += _error(guess, right)
    return own < (1 - _LEARNT) * guessed


def constant_guess(predictions: Any) -> Any:
    """Return baseline predictions of the same shape: the commonest label, or the mean."""
    entries = predictions.to_numpy() if dataframes.is_table(predictions) else predictions
    are_names = isinstance(ordinary(entries), list) and all(isinstance(e, str) for e in entries)
    if not are_names and as_array(entries) is None:
        return predictions
    array = np.asarray(entries)
    if not array.size or not array.ndim:
        return predictions
    if _are_fractions(array):
        return np.broadcast_to(array.mean(axis=0), array.shape).copy()
    ((label, _),) = Counter(array.ravel().tolist()).most_common(1)
    return np.full(array.shape, label, array.dtype)


def _error(got: Any, right: Any) -> float:
    """Return the error of predictions: the sum of squares or, for labels, how many differ."""
    right = np.asarray(right)
    try:
        got = np.asarray(got, float if _are_fractions(right) else None).reshape(right.shape)
    except (TypeError, ValueError):
        return np.inf
    return float(np.sum((got - right) ** 2 if _are_fractions(right) else got != right))


def _are_fractions(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and bool((array % 1).any())


def _parts_of(value: Any) -> dict[tuple[Any, ...], Any]:
    """Split a call's outputs into result, print, changed arguments and plots, by description."""
    parts: dict[tuple[Any, ...], Any] = {("what it returns",): effects.result_in(value)}
    if isinstance(value, Effects) and effects.is_well_formed(value):
        parts["what it prints",] = value.get(effects.PRINTED)
        for position, argument in value.get(effects.ARGUMENTS, {}).items():
            parts[_CHANGE, position] = argument
        for number, plot in enumerate(value.get(effects.FIGURES, [])):
            for name in plot.keys() - figures.DETAILS.keys():
                parts["data in its plot", number, name] = plot[name]
    return parts


def _text_of(value: Any) -> str:
    """Return what a call printed, or the text that it returned where it should have printed."""
    if not isinstance(value, Effects) or not effects.is_well_formed(value):
        return ""
    lines = map(str, value.get(effects.PRINTED, []))
    text = "\n".join(lines) or value.get(effects.STDOUT) or value.get(effects.UNPRINTED, "")
    return text[:_LONGEST_TEXT]


def _likeness(got: str, right: str) -> float:
    return difflib.SequenceMatcher(None, got, right, autojunk=False).ratio()


def _varies(values: Sequence[Any]) -> bool:
    return not all(close(value, values[0]) for value in values)
