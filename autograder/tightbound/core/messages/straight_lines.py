"""Gives one form to a straight line across a plot, such as a fit or a mean, however far it runs."""

from __future__ import annotations

import numpy as np

_ROUNDING = 1e-9  # Relative to the size of the coordinates.


def is_straight(line: np.ndarray) -> bool:
    """Return True if a line's points, as rows of x and y, lie on one straight line."""
    if len(line) < 2 or not np.isfinite(line).all():
        return False
    scaled = (line - line[0]) / np.maximum(np.abs(line).max(axis=0), np.finfo(float).tiny)
    return bool(np.linalg.matrix_rank(scaled, tol=_ROUNDING) == 1)


def in_standard_form(line: np.ndarray, data: np.ndarray) -> np.ndarray:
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
