"""Gives one form to lines and outlines that look alike, but were drawn from different points.

Each is an array with a row of x and y for each of its points.
"""

from __future__ import annotations

from typing import Any

import numpy as np

_ROUNDING = 1e-9  # Relative to the size of the coordinates.
DECIMALS = 9  # To sort by, so that rounding error cannot change an order.


def numbers(values: Any) -> np.ndarray:
    """Return values as floats, with NaN for those that are masked."""
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def order_of(rows: np.ndarray) -> np.ndarray:
    return np.lexsort(rows.round(DECIMALS).T[::-1])


def sorted_rows(rows: Any, width: int) -> np.ndarray:
    table = numbers(rows).reshape(-1, width)
    return table[order_of(table)]


def sorted_arrays(arrays: list[np.ndarray]) -> list[np.ndarray]:
    return sorted(arrays, key=lambda array: array.round(DECIMALS).ravel().tolist())


def corners_of(outline: np.ndarray) -> np.ndarray:
    """Return an outline's distinct points, sorted, so that its start and direction do not count."""
    return outline[np.unique(outline.round(DECIMALS), axis=0, return_index=True)[1]]


def _moves(line: np.ndarray) -> np.ndarray:
    """Return for each segment of a line whether x changes along it, and whether y does."""
    return np.abs(np.diff(line, axis=0)) > _ROUNDING * np.abs(line).max(axis=0)


def is_straight(line: np.ndarray) -> bool:
    if len(line) < 2 or not np.isfinite(line).all():
        return False
    scaled = (line - line[0]) / np.maximum(np.abs(line).max(axis=0), np.finfo(float).tiny)
    return bool(np.linalg.matrix_rank(scaled, tol=_ROUNDING) == 1)


def is_a_staircase(line: np.ndarray) -> bool:
    """Return True if a line has both level and upright segments, and no others."""
    if len(line) < 3 or not np.isfinite(line).all():
        return False
    moves = _moves(line)
    return bool(moves.any(axis=0).all() and not moves.all(axis=1).any())


def bars_under(outline: np.ndarray) -> np.ndarray:
    """Return the middle, length and start of each bar of a histogram that is drawn in outline."""
    left, right, base = outline[:-1], outline[1:], outline[0, 1]
    rows = np.column_stack([(left + right)[:, 0] / 2, left[:, 1] - base, np.full(len(left), base)])
    return rows[right[:, 0] > left[:, 0]]


def in_standard_form(line: np.ndarray) -> np.ndarray:
    """Return a line as drawn from left to right. Of a staircase, only the corners are kept."""
    line = line[::-1] if order_of(line[[0, -1]])[0] else line
    if not is_a_staircase(line):
        return line
    line = line[np.r_[True, _moves(line).any(axis=1)]]
    is_level = _moves(line)[:, 0]
    line = line[np.r_[True, is_level[1:] != is_level[:-1], True]]
    # A step plot may or may not show its rise from 0, and its last step may run on for any length.
    start = int(line[0, 1] == line[1, 1] == 0)
    start += int(_moves(line)[start, 1])
    end = len(line) - int(is_level[-1])
    return line[start:end] if end - start > 1 else line


def across(line: np.ndarray, data: np.ndarray) -> np.ndarray:
    """Return a straight line that spans the points in `data` as two ends, and any other unchanged.

    A sloping line then runs from the least x in the data to the greatest. A level or upright one
    runs from 0 to 1, as `axhline` and `axvline` store theirs.
    """
    data = data[np.isfinite(data).all(axis=1)]
    if not len(data) or not is_straight(line):
        return line
    is_constant = np.ptp(line, axis=0) <= _ROUNDING * np.abs(line).max(axis=0)
    along = int(is_constant[0])
    first, last = line[line[:, along].argmin()], line[line[:, along].argmax()]
    low, high = data[:, along].min(), data[:, along].max()
    slack = _ROUNDING * max(abs(low), abs(high))
    if is_constant.all() or first[along] > low + slack or last[along] < high - slack:
        return line
    if is_constant.any():
        return np.where(is_constant, first, [[0.0], [1.0]])
    slope = (last[1] - first[1]) / (last[0] - first[0])
    return np.array([[x, first[1] + slope * (x - first[0])] for x in (low, high)])


def is_a_guide(line: np.ndarray) -> bool:
    """Return True for a level or upright line in the form that `across` gives it."""
    return len(line) == 2 and [0, 1] in line.T.tolist() and 0 in np.ptp(line, axis=0)
