"""Sets aside the choices that a student is free to make in a plot, given the right one."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from tightbound.core.checking.compare import close
from tightbound.core.messages import effects
from tightbound.core.messages.handles import Effects
from tightbound.core.messages.plot_geometry import is_a_guide, sorted_arrays, sorted_rows

_FEWEST_SAMPLES = 20  # A line of fewer points is data, and no smooth curve.
_SHARPEST_BEND = 0.1  # Of its range of y, from one sample to the next. More is noise in data.
_COVERED = 0.95  # Of a curve's range of x. `arange` stops a step short.
_OFF_THE_CURVE = 0.002  # Of its range of y, beyond what the straight pieces between samples miss.


def with_free_choices_of(got: Any, right: Any) -> Any:
    """Return a call's outputs with the free choices in its plots made as in the right ones."""
    if not (isinstance(got, Effects) and isinstance(right, Effects) and effects.FIGURES in got):
        return got
    with contextlib.suppress(TypeError, ValueError):  # Another number of plots, or no list.
        pairs = zip(got[effects.FIGURES], right.get(effects.FIGURES, []), strict=True)
        return Effects(got | {effects.FIGURES: [as_drawn_in(*pair) for pair in pairs]})
    return got


def as_drawn_in(plot: dict[str, Any], right: dict[str, Any]) -> dict[str, Any]:
    """Return a plot with the right one's capitals and samples of a curve, and no further guides."""
    plot = dict(plot)
    for name in ("title", "xlabel", "ylabel"):
        if name in right and str(plot.get(name)).casefold() == right[name].casefold():
            plot[name] = right[name]
    # Student code can send any value, and the comparison that follows will refuse it.
    with contextlib.suppress(KeyError, AttributeError):
        names = {name.casefold(): name for name in right["legend"]}
        plot["legend"] = {names.get(n.casefold(), n): xy for n, xy in plot["legend"].items()}
    with contextlib.suppress(TypeError, ValueError, LookupError, AttributeError):
        due = right["lines"]
        lines = [_as_sampled_in(line, due) for line in plot["lines"]]
        kept = (e for e in lines if not is_a_guide(e) or any(close(e, line) for line in due))
        plot["lines"] = sorted_arrays(list(kept))
        legend = plot["legend"].items()
        plot["legend"] = {name: sorted_rows(_as_sampled_in(xy, due), 2) for name, xy in legend}
    return plot


def _as_sampled_in(line: np.ndarray, curves: list[np.ndarray]) -> np.ndarray:
    return next((curve for curve in curves if _is_resampled(line, curve)), line)


def _is_resampled(line: np.ndarray, curve: np.ndarray) -> bool:
    """Return True if a line shows the function that a curve samples on a grid, at other points."""
    if min(len(line), len(curve)) < _FEWEST_SAMPLES or close(line[:, 0], curve[:, 0]):
        return False
    (x, y), (grid, heights) = line.T, curve.T
    steps, bend = np.diff(grid), np.abs(np.diff(heights, 2)).max()
    # Whole numbers, such as epochs or days, are the places of data.
    if not np.allclose(steps, steps[0], atol=0) or not (grid % 1).any():
        return False
    if bend > _SHARPEST_BEND * np.ptp(heights):
        return False
    inside = (grid[0] <= x) & (x <= grid[-1])
    span = min(x.max(), grid[-1]) - max(x.min(), grid[0])
    if inside.sum() < _FEWEST_SAMPLES or span < _COVERED * np.ptp(grid):
        return False
    allowance = _OFF_THE_CURVE * np.ptp(heights) + bend / 2
    return bool((np.abs(np.interp(x, grid, heights) - y)[inside] <= allowance).all())
