"""Reads the data that a set of matplotlib axes shows, whichever calls drew it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from tightbound.core.messages import plot_geometry as geometry
from tightbound.core.messages.plot_geometry import numbers, sorted_arrays, sorted_rows

KINDS = ["lines", "points", "bars", "horizontal bars", "boxes", "horizontal boxes"]
KINDS += ["slices", "images", "shapes"]
BOXES = "_tightbound_boxes"  # The attribute of axes that holds what each `bxp` call was given.
_NOTHING = ("None", "none", "", " ", None)  # As a style of line or marker.
_MOST_GUIDES = 3  # More straight lines than this are data, such as error bars, whose ends count.
_FAR = 1_000  # Widths of the view by which `axline` is extended, since it has no ends.
_NEGLIGIBLE = 1e-9  # Of the longest bar.
BOX_NUMBERS = ("whislo", "q1", "med", "q3", "whishi")


def is_a(artist: Any, *kinds: str) -> bool:
    """Return True if an artist's class or an ancestor has one of these names."""
    return any(each.__name__ in kinds for each in type(artist).__mro__)


class PlotData:
    """The lines, points, bars and other marks on one set of axes, without their style."""

    def __init__(self, axes: Any) -> None:
        self.axes = axes
        self._box_calls = getattr(axes, BOXES, {}).values()
        error_bars = [each for each in axes.containers if is_a(each, "ErrorbarContainer")]
        self._style = [cap for each in error_bars for cap in each.lines[1]]
        self._style += [each.baseline for each in axes.containers if is_a(each, "StemContainer")]
        self._style += [a for _, drawn in self._box_calls for part in drawn.values() for a in part]

    def by_kind(self) -> dict[str, Any]:
        """Return the data for each of KINDS. Many will be empty."""
        bars, boxes = self._bars, self._boxes
        return {
            "lines": sorted_arrays([self._standard(line) for line in self._lines]),
            "points": self.coloured_points[0],
            "bars": bars("vertical"),
            "horizontal bars": bars("horizontal"),
            "boxes": boxes(along=0),
            "horizontal boxes": boxes(along=1),
            "slices": self._slices(),
            "images": [numbers(each.get_array()) for each in self._images],
            "shapes": self._shapes(),
        }

    def series(self) -> list[Any]:
        """Return the artists that are lines or scatter plots."""
        return [*self._shown(self.axes.lines), *self._collections("PathCollection")]

    def data_of(self, series: Any) -> np.ndarray:
        """Return the points of a line or a scatter plot, as sorted rows of x and y."""
        if self.is_joined(series):
            return sorted_rows(self._standard(self._path_of(series)), 2)
        return sorted_rows(_points_of(series), 2)

    def is_joined(self, series: Any) -> bool:
        """Return True for a line, and False for separate points."""
        has_a_line = is_a(series, "Line2D") and series.get_linestyle() not in _NOTHING
        if not has_a_line or len(series.get_xydata()) < 2:
            return False
        return not _are_same(sorted_rows(series.get_xydata(), 2), self._centres)

    @cached_property
    def _segments(self) -> list[np.ndarray]:
        return [s for each in self._collections("LineCollection") for s in each.get_segments()]

    @cached_property
    def _centres(self) -> np.ndarray:
        """The middles of the error bars. They are points, whether or not a line joins them."""
        middles = [segment.mean(axis=0) for segment in self._segments if len(segment)]
        return geometry.corners_of(sorted_rows(middles, 2))

    @cached_property
    def coloured_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The separate points, sorted, and the red, green and blue of each."""
        on_lines = [
            sorted_rows(each.get_xydata(), 2) for each in self.series() if self.is_joined(each)
        ]
        points, tints = [np.zeros((0, 2))], [np.zeros((0, 3))]
        for each in (each for each in self.series() if not self.is_joined(each)):
            own = _points_of(each)
            is_unmarked = is_a(each, "Line2D") and each.get_marker() in _NOTHING
            is_hidden = is_unmarked and each.get_linestyle() in _NOTHING
            # Points that only mark those of a line are its style.
            if not is_hidden and not any(_are_same(sorted_rows(own, 2), xy) for xy in on_lines):
                points.append(own)
                tints.append(np.resize(colours_of(each), (len(own), 3)))
        order = geometry.order_of(np.concatenate(points))
        return np.concatenate(points)[order], np.concatenate(tints)[order]

    def _shown(self, artists: Any) -> list[Any]:
        return [each for each in artists if each.get_visible() and each not in self._style]

    def _collections(self, *kinds: str) -> list[Any]:
        return [each for each in self._shown(self.axes.collections) if is_a(each, *kinds)]

    def _path_of(self, line: Any) -> np.ndarray:
        if not is_a(line, "AxLine", "_AxLine"):
            return numbers(line.get_path().vertices)  # With the corners of any steps.
        first, last = (line.get_transform() - self.axes.transData).transform([[0, 0], [1, 1]])
        return first + np.outer([-_FAR, _FAR], last - first)

    @cached_property
    def _lines(self) -> list[np.ndarray]:
        lines = [self._path_of(each) for each in self.series() if self.is_joined(each)]
        lines += self._segments
        lines += [_outline_of(each) for each in self._shown(self.axes.patches) if _is_a_line(each)]
        return [numbers(line) for line in lines if len(line)]

    @cached_property
    def _spanned(self) -> np.ndarray:
        """The points that a guide, such as a fitted line or a mean, must reach across."""
        curves = [line for line in self._lines if not geometry.is_straight(line)]
        if len(self._lines) - len(curves) > _MOST_GUIDES:
            return np.zeros((0, 2))
        ends = [self._bars("vertical")[:, :2], self._bars("horizontal")[:, 1::-1]]
        return np.concatenate([self.coloured_points[0], *ends, *curves])

    def _standard(self, line: np.ndarray) -> np.ndarray:
        return geometry.across(geometry.in_standard_form(line), self._spanned)

    def _bars(self, orientation: str) -> np.ndarray:
        """Return a row for each bar that has a length: its middle, its length and its start."""
        sets = (c for c in self.axes.containers if getattr(c, "orientation", "") == orientation)
        boxes = [(*b.get_xy(), b.get_width(), b.get_height()) for c in sets for b in self._shown(c)]
        if orientation == "horizontal":
            boxes = [(y, x, height, width) for x, y, width, height in boxes]
        rows = [(x + width / 2, height, y) for x, y, width, height in boxes]
        for patch in filter(_is_a_histogram, self._shown(self.axes.patches)):
            rows += list(geometry.bars_under(_outline_of(patch))) * (orientation == "vertical")
        bars = sorted_rows(rows, 3)
        lengths = np.nan_to_num(np.abs(bars[:, 1]))
        return bars[lengths > _NEGLIGIBLE * lengths.max(initial=0)]

    def _boxes(self, along: int) -> list[np.ndarray]:
        """Return for each box its place along that axis, its five numbers and its outliers."""
        boxes = []
        for summaries, drawn in self._box_calls:
            fliers = [line.get_xydata()[:, 1 - along] for line in drawn["fliers"]]
            for number, (summary, median) in enumerate(
                zip(summaries, drawn["medians"], strict=True)
            ):
                ends = median.get_xydata()
                if ends[0, 1 - along] == ends[-1, 1 - along]:
                    five = [summary[name] for name in BOX_NUMBERS]
                    outliers = sorted(fliers[number]) if fliers else []
                    boxes.append(numbers([ends[:, along].mean(), *five, *outliers]))
        return sorted_arrays(boxes)

    def _slices(self) -> list[tuple[str, float]]:
        """Return the label and the share of each slice of a pie."""
        wedges = (each for each in self._shown(self.axes.patches) if is_a(each, "Wedge"))
        return sorted((str(w.get_label()), float(w.theta2 - w.theta1) / 360) for w in wedges)

    @property
    def _images(self) -> list[Any]:
        return [*self._shown(self.axes.images), *self._collections("QuadMesh", "PolyQuadMesh")]

    def _shapes(self) -> list[np.ndarray]:
        """Return the corners of filled areas, contours and patches such as ellipses, and arrows."""
        bars = {id(bar) for container in self.axes.containers for bar in container}
        outlines = [
            _outline_of(patch)
            for patch in self._shown(self.axes.patches)
            if not (id(patch) in bars or is_a(patch, "Wedge", "Shadow", "StepPatch"))
            and not _is_a_histogram(patch)
        ]
        for each in self._shown(self.axes.collections):
            if is_a(each, "Quiver"):
                outlines.append(np.column_stack([each.X, each.Y, each.U, each.V]))
            elif not is_a(each, "PathCollection", "LineCollection") and each not in self._images:
                outlines += [path.vertices for path in each.get_paths()]
        return sorted_arrays([geometry.corners_of(numbers(each)) for each in outlines if len(each)])


def colours_of(artist: Any) -> np.ndarray:
    """Return a row of red, green and blue for each colour of a line, a scatter plot or a patch."""
    from matplotlib.colors import to_rgba_array

    if is_a(artist, "Line2D"):
        face = artist.get_markerfacecolor()
        return to_rgba_array(artist.get_color() if str(face) in _NOTHING else face)[:, :3]
    if is_a(artist, "Collection"):
        artist.update_scalarmappable()
    faces = to_rgba_array(artist.get_facecolor())
    return (faces if len(faces) else to_rgba_array(artist.get_edgecolor()))[:, :3]


def _points_of(series: Any) -> np.ndarray:
    points = series.get_xydata() if is_a(series, "Line2D") else series.get_offsets()
    return numbers(points).reshape(-1, 2)


def _are_same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and np.allclose(one, other, rtol=_NEGLIGIBLE, atol=0)


def _outline_of(patch: Any) -> np.ndarray:
    return numbers(patch.get_patch_transform().transform(patch.get_path().vertices))


def _is_a_line(patch: Any) -> bool:
    return is_a(patch, "StepPatch") and patch.get_data().baseline is None


def _is_a_histogram(patch: Any) -> bool:
    """Return True for the outline that `stairs` draws, or `hist` with a `histtype` of steps."""
    if is_a(patch, "StepPatch"):
        return not _is_a_line(patch)
    # Of the calls that make a polygon, `hist` alone keeps the axis from running below its base.
    return is_a(patch, "Polygon") and bool(patch.sticky_edges.y)
