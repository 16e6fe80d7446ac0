"""Reads the words and settings of a set of matplotlib axes: its title, ticks, legend and limits."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tightbound.core.messages.plot_data import PlotData, colours_of, is_a
from tightbound.core.messages.plot_geometry import DECIMALS, is_a_guide, sorted_arrays

_PALETTE = 10  # More colours than this show a value, and not a group.
_SAME_COLOUR = 0.01  # In each of red, green and blue. A colour map has 256 shades.
_MATHS = re.compile(r"\$[^$]+\$")
_NUMBERED = re.compile(r"[A-Za-z =]*(-?\d+(?:\.\d+)?)")
_ALONG = {"xticks": ("bars", "boxes"), "yticks": ("horizontal bars", "horizontal boxes")}


def _tidy(text: str) -> str:
    """Return a text with single spaces, and without the markup that makes `$x_{1}$` of "x1"."""
    return " ".join(_MATHS.sub(lambda found: re.sub("[$_{}]", "", found[0]), text).split())


def _title(plot: PlotData) -> str:
    titles = [plot.axes.get_title(place) for place in ("left", "center", "right")]
    return _tidy(" ".join(titles)) or _tidy(plot.axes.figure.get_suptitle())


def _is_a_pie(plot: PlotData) -> bool:
    return any(is_a(patch, "Wedge") for patch in plot.axes.patches)


def _limits(plot: PlotData, name: str) -> list[float]:
    is_free = getattr(plot.axes, f"get_autoscale{name}_on")() or _is_a_pie(plot)
    return [] if is_free else list(map(float, getattr(plot.axes, f"get_{name}lim")()))


def _texts(plot: PlotData) -> list[str]:
    texts = () if _is_a_pie(plot) else plot.axes.texts  # A slice has its label with it.
    placed = [(text.get_unitless_position()[::-1], _tidy(text.get_text())) for text in texts]
    # On an image they fill its cells, so they are read row by row. Elsewhere their place is style.
    placed.sort(key=None if _has_an_image(plot.axes) else lambda each: each[1])
    return [words for _, words in placed if words]


def _has_an_image(axes: Any) -> bool:
    return bool(axes.images) or any(is_a(c, "QuadMesh", "PolyQuadMesh") for c in axes.collections)


def _colour_bar(plot: PlotData) -> str:
    return "shown" if any(hasattr(axes, "_colorbar") for axes in plot.axes.figure.axes) else ""


def _groups(plot: PlotData) -> list[int]:
    """Return a colour number for each plotted point, or [] if colours do not mark groups."""
    numbers: dict[tuple[float, ...], int] = {}
    groups = [numbers.setdefault(tuple(c), len(numbers)) for c in plot.coloured_points[1]]
    return groups if 1 < len(numbers) <= _PALETTE else []


def _legend(plot: PlotData) -> dict[str, Any]:
    """Return each label of the legend with the data of its line or points, where it has any."""
    legend = plot.axes.get_legend() or next(iter(plot.axes.figure.legends), None)
    if not legend:
        return {}
    by_label = {each.get_label(): each for each in plot.series()}
    handles = [each for each in legend.legend_handles if each is not None]
    points, tints = plot.coloured_points
    entries = {}
    for text, handle in zip(legend.get_texts(), handles, strict=False):
        # After `legend(["a", "b"])`, a handle still has the label that its line was born with.
        series = by_label.get(text.get_text()) or by_label.get(handle.get_label())
        data = plot.data_of(series) if series else np.zeros((0, 2))
        if not plot.is_joined(series) and _groups(plot):
            # Points of one colour are one group, even if other calls drew them.
            alike = [each for each in handles if _have_the_colour(colours_of(each), handle).any()]
            data = points[_have_the_colour(tints, handle)] if len(alike) == 1 else data
        entries[_tidy(text.get_text())] = data
    return entries


def _have_the_colour(tints: np.ndarray, handle: Any) -> np.ndarray:
    colour = np.resize(colours_of(handle), 3)
    return (np.abs(tints - colour) < _SAME_COLOUR).all(axis=1)


def is_turned_round(axis: Any) -> bool:
    """Return True if an axis runs backwards, other than to show an image from its top row."""
    return bool(axis.get_inverted() and not _has_an_image(axis.axes))


def _named_ticks(axis: Any) -> list[tuple[float, str]]:
    """Return the place and label of each tick that was named, from the left or the bottom."""
    if not type(axis.get_major_formatter()).__name__.startswith(("StrCat", "Func", "Fixed")):
        return []
    names = (_tidy(label.get_text()) for label in axis.get_ticklabels())
    ticks = dict(zip(axis.get_ticklocs(), names, strict=False))
    return sorted(ticks.items(), reverse=is_turned_round(axis))


def by_their_ticks(described: dict[str, Any], axes: Any) -> dict[str, Any]:
    """Return a plot's description with each mark on an axis of names where its name puts it.

    Where the names are compared too, they stand at 0, 1, 2 and so on, with their bars in order
    around them. Otherwise the number in a name such as "2020" or "PC1" is its place.
    """
    for along, (name, kinds) in enumerate(_ALONG.items()):
        axis = (axes.xaxis, axes.yaxis)[along]
        if not (ticks := _named_ticks(axis)):
            continue
        places = {place: float(number) for number, (place, _) in enumerate(ticks)}
        if name not in described:
            places = {
                p: float(found[1]) for p, text in ticks if (found := _NUMBERED.fullmatch(text))
            }
        lines = [line for line in described.get("lines", []) if not is_a_guide(line)]
        marks = [*lines, described.get("points", np.zeros((0, 2)))]
        if places.keys() >= set(np.concatenate(marks)[:, along].round(DECIMALS).tolist()):
            for each in marks:
                each[:, along] = _moved(each[:, along], places)
            described |= {"lines": sorted_arrays(described["lines"])} if lines else {}
        for rows in (described[kind] for kind in kinds if kind in described):
            old = np.array([row[0] for row in rows]).round(DECIMALS)
            new = (
                _around(old, ticks, is_turned_round(axis))
                if name in described
                else _moved(old, places)
            )
            for row, place in zip(rows, new, strict=True):
                row[0] = place
            rows[:] = sorted_arrays([row.copy() for row in rows])
    return described


def _moved(old: np.ndarray, places: dict[float, float]) -> np.ndarray:
    """Return coordinates at the new places of their ticks, unless one of them is at no tick."""
    rounded = old.round(DECIMALS).tolist()
    return np.array([places[each] for each in rounded]) if places.keys() >= {*rounded} else old


def _around(places: np.ndarray, ticks: list[tuple[float, str]], is_backwards: bool) -> np.ndarray:
    """Return each place as the number of its nearest tick, spread evenly where several share it."""
    distances = np.abs(places[:, None] - [place for place, _ in ticks])
    nearest = distances.round(DECIMALS).argmin(axis=1)
    spread = nearest.astype(float)
    for tick in np.unique(nearest):
        group = places[nearest == tick] * (-1 if is_backwards else 1)
        ranks = np.unique(group, return_inverse=True)[1]
        spread[nearest == tick] += (ranks - ranks.max() / 2) / (ranks.max() + 2)
    return spread


# What a plot may have beside its data. Each counts only where the reference's plot has it.
DETAILS: dict[str, Callable[[PlotData], Any]] = {
    "title": _title,
    "xlabel": lambda plot: _tidy(plot.axes.get_xlabel()),
    "ylabel": lambda plot: _tidy(plot.axes.get_ylabel()),
    "xlim": lambda plot: _limits(plot, "x"),
    "ylim": lambda plot: _limits(plot, "y"),
    "xticks": lambda plot: [name for _, name in _named_ticks(plot.axes.xaxis)],
    "yticks": lambda plot: [name for _, name in _named_ticks(plot.axes.yaxis)],
    "legend": _legend,
    "texts": _texts,
    "groups": _groups,
    "colorbar": _colour_bar,
}
