"""Redraws a plot from its description, so that the reference's plot appears in the student's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tightbound.core.messages import figures
from tightbound.core.messages.plot_data import BOX_NUMBERS, PlotData

_SETTERS = ("xscale", "yscale", "title", "xlabel", "ylabel", "xlim", "ylim")


def redraw(plots: Sequence[dict[str, Any]], passed: Sequence[Any]) -> Any:
    """Draw plots from their descriptions, and return the last axes that were drawn on.

    It uses the current axes, then those that were `passed`, and then new ones.
    """
    from matplotlib import pyplot

    axes = None
    for number, plot in enumerate(plots):
        if not plot:
            continue
        if number == 0:
            axes = pyplot.gca()
        else:
            axes = passed[number - 1] if number <= len(passed) else figures.new_axes()
        _draw_data(axes, plot)
        _draw_details(axes, plot)
    return axes


def _draw_data(axes: Any, plot: dict[str, Any]) -> None:
    from matplotlib import __version_info__
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    for line in plot.get("lines", []):
        axes.plot(*line.T)
    if "points" in plot:
        groups = np.array(plot.get("groups", [0] * len(plot["points"])))
        for group in np.unique(groups):
            axes.scatter(*plot["points"][groups == group].T)
    for name, draw in (("bars", axes.bar), ("horizontal bars", axes.barh)):
        if name in plot:
            middles, lengths, starts = plot[name].T
            draw(middles, lengths, 0.5, starts)
    sideways = {"orientation": "horizontal"} if __version_info__ >= (3, 10) else {"vert": False}
    for name in ("boxes", "horizontal boxes"):
        for place, *five_and_outliers in plot.get(name, []):
            summary = dict(zip(BOX_NUMBERS, five_and_outliers, strict=False))
            summary["fliers"] = five_and_outliers[len(BOX_NUMBERS) :]
            axes.bxp(
                [summary], [place], manage_ticks=False, **({} if name == "boxes" else sideways)
            )
    if "slices" in plot:
        labels, shares = zip(*plot["slices"], strict=True)
        axes.pie(shares, labels=labels)
    for image in plot.get("images", []):
        axes.imshow(image)
    for outline in plot.get("shapes", []):
        axes.add_patch(PathPatch(Path(outline[:, :2])))


def _draw_details(axes: Any, plot: dict[str, Any]) -> None:
    for name in ("xticks", "yticks"):
        if name in plot:
            getattr(axes, f"set_{name}")(range(len(plot[name])), plot[name])
    axes.set(**{name: plot[name] for name in _SETTERS if name in plot})
    for place, text in enumerate(plot.get("texts", [])):
        axes.text(place, 0, text)
    drawn = PlotData(axes)
    for label, data in plot.get("labels", {}).items():
        for artist in drawn.series():
            if (own := drawn.data_of(artist)).shape == data.shape and np.allclose(own, data):
                artist.set_label(label)
    if "colorbar" in plot:
        axes.figure.colorbar(None, ax=axes)
    if "legend" in plot:
        axes.legend()
