"""Describes what a call draws with matplotlib as plain data: its data, labels and limits.

Style is left out, and so is the order of drawing. matplotlib is imported only when this is used.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from tightbound.core.messages.handles import Opaque
from tightbound.core.messages.plot_data import BOXES, KINDS, PlotData, is_a
from tightbound.core.messages.plot_labels import DETAILS, by_their_ticks

PROPERTIES = [*KINDS, "xscale", "yscale", *DETAILS]
# As an argument, it stands for the axes of a new figure, made where the function runs.
NEW_AXES = Opaque("Axes", "@axes")
_COLLECTING: list[list[Any]] = []  # A stand-in in this process collects within a student's call.


def new_axes() -> Any:
    """Return the axes of a new figure."""
    from matplotlib import pyplot

    return pyplot.subplots()[1]


def is_axes(value: Any) -> bool:
    return is_a(value, "Axes")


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
    from matplotlib import _pylab_helpers, axes, figure, pyplot

    made: list[Any] = []
    open_figures = _pylab_helpers.Gcf.figs
    kind: Any = figure.Figure
    original, draw_boxes = kind.__init__, axes.Axes.bxp

    def noting(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if _COLLECTING[-1] is made:
            made.append(self)

    def noting_boxes(self: Any, bxpstats: Any, *args: Any, **kwargs: Any) -> Any:
        """Keep the numbers of a box plot, which its artists hold in many styles."""
        drawn = draw_boxes(self, bxpstats, *args, **kwargs)
        vars(self).setdefault(BOXES, {})[id(drawn)] = bxpstats, drawn
        return drawn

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
            (axes.Axes, "bxp", noting_boxes),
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


def describe(figures: list[Any], asked: Collection[str]) -> list[dict[str, Any]]:
    """Return the plotted data of each non-empty set of axes as a dict, in reading order.

    Each also has those of the `asked` DETAILS, such as the title, that were set. A plot with an
    `asked` kind of data is described without any other kind, such as a line beside its bars.
    """
    plots = (PlotData(axes) for figure in figures for axes in _panels(figure))
    return list(filter(None, (_described(plot, asked) for plot in plots)))


def sketch(figures: list[Any]) -> list[dict[str, Any]]:
    """Return the data and labels of every set of axes, so that another process can redraw them."""
    plots = (PlotData(axes) for figure in figures for axes in _panels(figure))
    return [
        (_described(plot, DETAILS) or _details(plot, DETAILS))
        | _without_empty({"labels": _labelled_series(plot)})
        for plot in plots
    ]


def _described(plot: PlotData, asked: Collection[str]) -> dict[str, Any]:
    data = _without_empty(plot.by_kind())
    data = {kind: each for kind, each in data.items() if kind in asked} or data
    scales = {"xscale": plot.axes.get_xscale(), "yscale": plot.axes.get_yscale()}
    data |= {name: scale for name, scale in scales.items() if scale != "linear"}
    return data and by_their_ticks(data | _details(plot, asked), plot.axes)


def _details(plot: PlotData, asked: Collection[str]) -> dict[str, Any]:
    return _without_empty({name: read(plot) for name, read in DETAILS.items() if name in asked})


def _labelled_series(plot: PlotData) -> dict[str, np.ndarray]:
    labelled = {str(each.get_label()): each for each in plot.series()}
    return {label: plot.data_of(each) for label, each in labelled.items() if label[:1] not in "_"}


def _panels(figure: Any) -> list[Any]:
    return sorted((axes for axes in figure.axes if not hasattr(axes, "_colorbar")), key=_place)


def _without_empty(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if len(value)}


def _place(axes: Any) -> tuple[float, float]:
    box = axes.get_position(original=True)
    return -round(box.y1, 2), round(box.x0, 2)
