"""Describes what a call draws with matplotlib as plain data: its data, labels and limits.

Style is left out, and so is the order of drawing. matplotlib is imported only when this is used.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.straight_lines import in_standard_form, is_straight

# As an argument, it stands for the axes of a new figure, made where the function runs.
NEW_AXES = Opaque("Axes", "@axes")
_SORTED_TO = 9  # Decimals, so that rounding error cannot change an order.
_COLLECTING: list[list[Any]] = []  # A stand-in in this process collects within a student's call.
_PALETTE = 10  # More colours than this show a value, and not a group.
_NO_LINE = ("None", "none", "", " ")


def new_axes() -> Any:
    """Return the axes of a new figure."""
    from matplotlib import pyplot

    return pyplot.subplots()[1]


def is_axes(value: Any) -> bool:
    return _is_a(value, "Axes")


def is_drawing(value: Any) -> bool:
    """Return True for a figure, axes or anything drawn on them, alone or in a container."""
    artist = sys.modules.get("matplotlib.artist")
    if not artist:
        return False
    if isinstance(value, (list, tuple)) or (
        isinstance(value, np.ndarray) and value.dtype == object
    ):
        return len(value) > 0 and all(map(is_drawing, value))
    return isinstance(value, artist.Artist)


@contextlib.contextmanager
def collected() -> Iterator[list[Any]]:
    """Yield a list of the figures that are made within, also those that are closed again.

    It starts with no figure open, and afterwards those that were open are so again.
    """
    from matplotlib import _pylab_helpers, figure, pyplot

    made: list[Any] = []
    open_figures = _pylab_helpers.Gcf.figs
    kind: Any = figure.Figure
    original = kind.__init__

    def noting(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if _COLLECTING[-1] is made:
            made.append(self)

    with contextlib.ExitStack() as undo:
        _COLLECTING.append(made)
        undo.callback(_COLLECTING.pop)
        undo.callback(open_figures.update, open_figures.copy())
        undo.callback(pyplot.close, "all")
        open_figures.clear()
        # Rendering is slow, and shows nothing that the description lacks.
        for owner, name, new in [
            (kind, "__init__", noting),
            (kind, "savefig", _nothing),
            (kind, "tight_layout", _nothing),
            (pyplot, "show", _nothing),
        ]:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, new)
        yield made


def is_collecting() -> bool:
    """Return True while the figures that a call makes are being collected."""
    return bool(_COLLECTING)


def _nothing(*args: Any, **kwargs: Any) -> None:
    return None


def describe(figures: list[Any], details: Collection[str]) -> list[dict[str, Any]]:
    """Return the plotted data of each non-empty set of axes as a dict, in reading order.

    Each also has those of the named DETAILS, such as the title, that were set.
    """
    described = []
    for figure in figures:
        for axes in _panels(figure):
            if data := _without_empty({name: read(axes) for name, read in _DATA.items()}):
                asked = {name: read(axes) for name, read in DETAILS.items() if name in details}
                described.append(_by_their_ticks(data | _without_empty(asked), axes))
    return described


def _by_their_ticks(plot: dict[str, Any], axes: Any) -> dict[str, Any]:
    """Return a plot's description with each named bar where its name puts it.

    Where the names are compared too, only the bars' order counts. A name such as "2020" is a place.
    """
    for kind, ticks, axis in [
        ("bars", "xticks", axes.xaxis),
        ("horizontal bars", "yticks", axes.yaxis),
    ]:
        if kind in plot and (names := _tick_labels(axis)):
            middles = plot[kind][:, 0].round(_SORTED_TO)
            if ticks in plot:
                plot[kind][:, 0] = np.unique(middles, return_inverse=True)[1]
                continue
            with contextlib.suppress(KeyError, ValueError):
                places = dict(zip(axis.get_ticklocs(), map(float, names), strict=True))
                plot[kind][:, 0] = [places[middle] for middle in middles]
                plot[kind] = _sorted_rows(plot[kind], 3)
    return plot


def sketch(figures: list[Any]) -> list[dict[str, Any]]:
    """Return the data and labels of every set of axes, so that another process can redraw them."""
    readers = _DATA | DETAILS | {"labels": _labelled_series}
    panels = [axes for figure in figures for axes in _panels(figure)]
    return [_without_empty({name: read(a) for name, read in readers.items()}) for a in panels]


def _panels(figure: Any) -> list[Any]:
    return sorted((axes for axes in figure.axes if not hasattr(axes, "_colorbar")), key=_place)


def _without_empty(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if len(value)}


def _place(axes: Any) -> tuple[float, float]:
    box = axes.get_position(original=True)
    return -round(box.y1, 2), round(box.x0, 2)


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _order(rows: np.ndarray) -> np.ndarray:
    return np.lexsort(rows.round(_SORTED_TO).T[::-1])


def _sorted_rows(rows: Any, width: int) -> np.ndarray:
    table = _numbers(rows).reshape(-1, width)
    return table[_order(table)]


def _sorted_arrays(arrays: list[np.ndarray]) -> list[np.ndarray]:
    return sorted(arrays, key=lambda array: array.round(_SORTED_TO).ravel().tolist())


def _collections(axes: Any, kind: str) -> list[Any]:
    return [each for each in axes.collections if _is_a(each, kind)]


def _is_a(artist: Any, kind: str) -> bool:
    return any(each.__name__ == kind for each in type(artist).__mro__)


def _is_joined(line: Any) -> bool:
    return line.get_linestyle() not in _NO_LINE and len(line.get_xydata()) > 1


def _lines(axes: Any) -> list[np.ndarray]:
    data = _data_points(axes)
    return _sorted_arrays([in_standard_form(line, data) for line in _lines_as_drawn(axes)])


def _lines_as_drawn(axes: Any) -> list[np.ndarray]:
    lines = [line.get_xydata() for line in axes.lines if _is_joined(line)]
    lines += [s for each in _collections(axes, "LineCollection") for s in each.get_segments()]
    return [_numbers(line).reshape(-1, 2) for line in lines]


def _data_points(axes: Any) -> np.ndarray:
    """Return the plotted points, the ends of the bars, and the points of each curve."""
    curves = [line for line in _lines_as_drawn(axes) if not is_straight(line)]
    ends = [_bars("vertical")(axes)[:, :2], _bars("horizontal")(axes)[:, 1::-1]]
    return np.concatenate([_coloured_points(axes)[0], *ends, *curves])


def _coloured_points(axes: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the points of `scatter` and of `plot` without a line, and the colour of each."""
    from matplotlib.colors import to_rgba

    groups = [
        (line.get_xydata(), [to_rgba(line.get_color())])
        for line in axes.lines
        if not _is_joined(line)
    ]
    for each in _collections(axes, "PathCollection"):
        each.update_scalarmappable()
        colours = each.get_facecolors() if len(each.get_facecolors()) else each.get_edgecolors()
        groups.append((each.get_offsets(), colours))
    points = np.concatenate([np.zeros((0, 2)), *(_numbers(xy) for xy, _ in groups)])
    tints = np.concatenate([np.zeros((0, 4)), *(np.resize(c, (len(xy), 4)) for xy, c in groups)])
    return points[_order(points)], tints[_order(points), :3]


def _groups(axes: Any) -> list[int]:
    """Return a colour number for each plotted point, or [] if colours do not mark groups."""
    numbers: dict[tuple[float, ...], int] = {}
    groups = [numbers.setdefault(tuple(c), len(numbers)) for c in _coloured_points(axes)[1]]
    return groups if 1 < len(numbers) <= _PALETTE else []


def _bars(orientation: str) -> Callable[[Any], np.ndarray]:
    def read(axes: Any) -> np.ndarray:
        """Return a row for each bar: its middle, its length and where it starts."""
        containers = [c for c in axes.containers if getattr(c, "orientation", "") == orientation]
        boxes = [(*b.get_xy(), b.get_width(), b.get_height()) for c in containers for b in c]
        if orientation == "horizontal":
            boxes = [(y, x, height, width) for x, y, width, height in boxes]
        return _sorted_rows([(x + width / 2, height, y) for x, y, width, height in boxes], 3)

    return read


def _images(axes: Any) -> list[np.ndarray]:
    drawn = [*axes.images, *_collections(axes, "QuadMesh")]
    return [_numbers(each.get_array()) for each in drawn]


def _shapes(axes: Any) -> list[np.ndarray]:
    """Return the outlines of filled areas, contours, arrows, and patches such as ellipses."""
    bars = {id(bar) for container in axes.containers for bar in container}
    outlines = [
        patch.get_patch_transform().transform(patch.get_path().vertices)
        for patch in axes.patches
        if id(patch) not in bars
    ]
    for each in axes.collections:
        if _is_a(each, "Quiver"):
            outlines.append(np.column_stack([each.X, each.Y, each.U, each.V]))
        elif not any(_is_a(each, k) for k in ("PathCollection", "LineCollection", "QuadMesh")):
            outlines += [path.vertices for path in each.get_paths()]
    return _sorted_arrays([_numbers(outline) for outline in outlines if len(outline)])


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _title(axes: Any) -> str:
    titles = [axes.get_title(place) for place in ("left", "center", "right")]
    return _tidy(" ".join(titles)) or _tidy(axes.figure.get_suptitle())


def series_of(axes: Any) -> list[Any]:
    """Return the lines and the scatter plots on a set of axes."""
    return [*axes.lines, *_collections(axes, "PathCollection")]


def data_of(series: Any) -> np.ndarray:
    """Return the points of a line or a scatter plot, as sorted rows of x and y."""
    if not _is_a(series, "Line2D"):
        return _sorted_rows(series.get_offsets(), 2)
    points = _numbers(series.get_xydata())
    if _is_joined(series):
        points = in_standard_form(points, _data_points(series.axes))
    return _sorted_rows(points, 2)


def _labelled_series(axes: Any) -> dict[str, np.ndarray]:
    labelled = {str(each.get_label()): each for each in series_of(axes)}
    return {label: data_of(each) for label, each in labelled.items() if label[:1] not in "_"}


def _legend(axes: Any) -> dict[str, Any]:
    """Return each label of the legend with the data of its line or points, where it has any."""
    legend = axes.get_legend() or next(iter(axes.figure.legends), None)
    if not legend:
        return {}
    by_label = {each.get_label(): each for each in series_of(axes)}
    entries = {}
    for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False):
        # After `legend(["a", "b"])`, a handle still has the label that its line was born with.
        series = by_label.get(text.get_text()) or by_label.get(handle.get_label())
        entries[_tidy(text.get_text())] = data_of(series) if series else np.zeros((0, 2))
    return entries


def _tick_labels(axis: Any) -> list[str]:
    """Return the labels of ticks that were named, as those of a bar chart are."""
    is_named = type(axis.get_major_formatter()).__name__.startswith(("StrCat", "Func", "Fixed"))
    return [_tidy(label.get_text()) for label in axis.get_ticklabels()] if is_named else []


def _scale(name: str) -> str:
    return "" if name == "linear" else name


_DATA: dict[str, Callable[[Any], Any]] = {
    "lines": _lines,
    "points": lambda axes: _coloured_points(axes)[0],
    "bars": _bars("vertical"),
    "horizontal bars": _bars("horizontal"),
    "images": _images,
    "shapes": _shapes,
    "xscale": lambda axes: _scale(axes.get_xscale()),
    "yscale": lambda axes: _scale(axes.get_yscale()),
}
DETAILS: dict[str, Callable[[Any], Any]] = {
    "title": _title,
    "xlabel": lambda axes: _tidy(axes.get_xlabel()),
    "ylabel": lambda axes: _tidy(axes.get_ylabel()),
    "xlim": lambda axes: [] if axes.get_autoscalex_on() else list(map(float, axes.get_xlim())),
    "ylim": lambda axes: [] if axes.get_autoscaley_on() else list(map(float, axes.get_ylim())),
    "xticks": lambda axes: _tick_labels(axes.xaxis),
    "yticks": lambda axes: _tick_labels(axes.yaxis),
    "legend": _legend,
    "texts": lambda axes: sorted(filter(None, (_tidy(text.get_text()) for text in axes.texts))),
    "groups": _groups,
}
PROPERTIES = [*_DATA, *DETAILS]
