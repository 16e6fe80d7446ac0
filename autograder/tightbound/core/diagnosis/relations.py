"""General relations between a wrong output and the right one.

Each must hold on every ordinary call, and its hint claims no more than was seen.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tightbound.core.checking.compare import close
from tightbound.core.findings import Cause


@dataclass(frozen=True)
class Pair:
    """One returned array from one call. `sizes` names the lengths of that call's inputs."""

    got: np.ndarray
    want: np.ndarray
    sizes: dict[str, int]


Change = Callable[[np.ndarray], np.ndarray]


def _reshaped(a: np.ndarray) -> np.ndarray:
    return a.T.reshape(a.shape)


def _rounding(decimals: int) -> Change:
    return lambda a: np.round(a, decimals)


# What the student has, as a function of the right answer.
_OF_THE_ANSWER: list[tuple[str, str, Change]] = [
    ("sign-flipped", "has the opposite sign", np.negative),
    ("transposed", "is the transpose of the right one", lambda a: np.swapaxes(a, -1, -2)),
    ("transposed", "has its axes in another order", lambda a: np.moveaxis(a, 0, -1)),
    ("reshaped", "is scrambled, as by a reshape where a transpose is due", _reshaped),
    ("reversed-order", "is in reverse order", lambda a: a[::-1]),
    ("reversed-order", "has its columns in reverse order", lambda a: a[:, ::-1]),
    ("squared", "is the square of the right one", np.square),
    ("square-root", "is the square root of the right one", np.sqrt),
    ("logged", "is the logarithm of the right one", np.log),
    ("exponentiated", "is exp of the right one", np.exp),
    ("inverted", "is one over the right one", np.reciprocal),
    ("inverted", "is the matrix inverse of the right one", np.linalg.inv),
    ("absolute-value", "has lost its signs", np.abs),
    ("complement", "is one minus the right one", lambda a: 1 - a),
    ("cumulative", "is a running total of the right one", lambda a: np.cumsum(a, axis=0)),
    ("rounded", "has lost its decimals: is an array of integer type?", np.trunc),
    *[("rounded", "is rounded", _rounding(decimals)) for decimals in range(5)],
    ("diagonal-only", "is right on the diagonal and 0 off it", lambda a: a * np.eye(a.shape[-1])),
    ("diagonal-only", "is only the diagonal", lambda a: np.diagonal(a, axis1=-2, axis2=-1)),
    ("diagonal-matrix", "is a diagonal matrix where a vector is due", np.diag),
    ("sorted", "is sorted, where the order matters", lambda a: np.sort(a, axis=0)),
    ("over-reduced", "is the sum of what should be returned", np.sum),
    ("over-reduced", "is the mean of what should be returned", np.mean),
    ("over-reduced", "is summed over its rows", lambda a: a.sum(axis=0)),
    ("over-reduced", "is summed over its columns", lambda a: a.sum(axis=-1)),
    ("over-reduced", "is averaged over its rows", lambda a: a.mean(axis=0)),
    ("over-reduced", "is averaged over its columns", lambda a: a.mean(axis=-1)),
    ("history-shifted", "lacks its first entry", lambda a: a[1:]),
    ("history-shifted", "lacks its last entry", lambda a: a[:-1]),
    ("history-shifted", "lags by one entry", lambda a: np.concatenate([a[:1], a[:-1]])),
    ("only-last", "is only the last entry", lambda a: a[-1]),
    ("only-first", "is only the first entry", lambda a: a[0]),
    ("normalised", "is scaled to sum to 1", lambda a: a / a.sum(axis=-1, keepdims=True)),
    ("wrong-axis", "is normalised down its columns", lambda a: a / a.sum(axis=0)),
]
# The step that would turn what the student has into the right answer.
_ONE_STEP_SHORT: list[tuple[str, str, Change]] = [
    ("not-reduced", "still has to be summed", np.sum),
    ("not-reduced", "still has to be averaged", np.mean),
    ("not-reduced", "still has to be summed along each row", lambda a: a.sum(axis=-1)),
    ("not-reduced", "still has to be summed over its rows", lambda a: a.sum(axis=0)),
    ("not-reduced", "still has to be averaged over its rows", lambda a: a.mean(axis=0)),
    ("not-reduced", "has the answer on its diagonal: a product pairs too much", np.diag),
    ("not-normalised", "has rows that should sum to 1", lambda a: a / a.sum(-1, keepdims=True)),
    ("history-shifted", "has an extra entry at the start", lambda a: a[1:]),
    ("history-shifted", "has an extra entry at the end", lambda a: a[:-1]),
]
_CONSTANTS = {"2": 2, "4": 4, "ln 2": math.log(2), "ln 10": math.log(10), "sqrt(2)": math.sqrt(2)}
_CONSTANTS |= {"100": 100, "2 pi": 2 * math.pi, "sqrt(2 pi)": math.sqrt(2 * math.pi)}


def exact_relation(pairs: Sequence[Pair], label: str) -> Cause | None:
    """A relation with no free parameter, and so the surest kind."""
    if all(p.got.shape != p.want.shape and close(p.got.ravel(), p.want.ravel()) for p in pairs):
        hint = f"{label} holds the right numbers in the wrong shape. Compare with the docstring."
        return Cause("right-numbers-wrong-shape", hint)
    if _whole(pairs):
        return _relation_of_whole_numbers(pairs, label)
    for cause_id, text, change in _OF_THE_ANSWER:
        if all(_gives(change, p.want, p.got) for p in pairs):
            return Cause(cause_id, f"{label} {text}.")
    for cause_id, text, change in _ONE_STEP_SHORT:
        if all(_gives(change, p.got, p.want) for p in pairs):
            return Cause(cause_id, f"{label} {text}.")
    for name, factors in _named_factors(pairs):
        if all(_scaled(p, factor) for p, factor in zip(pairs, factors, strict=True)):
            return Cause("constant-factor", f"{label} is the right one {name}.")
    return None


def fitted_relation(pairs: Sequence[Pair], label: str) -> Cause | None:
    """A relation whose parameters are fitted, so it needs more numbers than it has parameters."""
    if _whole(pairs):
        return None
    if any(p.got.shape != p.want.shape for p in pairs):
        return _different_length(pairs, label)
    if not all(np.isfinite(p.got).all() for p in pairs):
        return None
    # Any relation fits an error that is barely past the tolerance, and any fits a right answer.
    wrong = [p for p in pairs if not close(p.got, p.want, rtol=3e-3, atol=3e-4)]
    if not wrong:
        return None
    got = np.concatenate([p.got.ravel() for p in pairs])
    joined = Pair(got, np.concatenate([p.want.ravel() for p in pairs]), {})
    for cause_id, text, fits in _FITS:
        if (fits(joined, None) and _varied(joined.want, None, 2 + (fits is _affine))) or (
            all(fits(p, None) for p in pairs) and any(_varied(p.want, None, 4) for p in wrong)
        ):
            return Cause(cause_id, f"{label} {text}.")
    for axis, part in ((-1, "row"), (0, "column")):
        if all(p.want.ndim >= 2 for p in pairs) and any(_varied(p.want, axis, 3) for p in wrong):
            if all(_factor(p, axis) for p in pairs):
                return Cause(
                    f"{part}-factor", f"{label} is right but for one factor in each {part}."
                )
            if all(_offset(p, axis) for p in pairs):
                return Cause(
                    f"{part}-offset", f"{label} is right but for one offset in each {part}."
                )
    return _partly_right(pairs, label)


def _whole(pairs: Sequence[Pair]) -> bool:
    return all(
        (p.want == np.round(p.want)).all() and np.abs(p.want).max(initial=0) < 1e6 for p in pairs
    )


def _relation_of_whole_numbers(pairs: Sequence[Pair], label: str) -> Cause | None:
    """Small whole numbers agree by chance too often for the other relations to mean anything."""
    if sum(p.want.size for p in pairs) < 3:
        return None
    for step, text in ((1, "too large"), (-1, "too small")):
        if all(close(p.got, p.want + step) for p in pairs):
            return Cause("off-by-one", f"{label} is {text} by 1. Where does the count start?")
    if all(close(p.got, -p.want) for p in pairs):
        return Cause("sign-flipped", f"{label} has the opposite sign.")
    return None


def _gives(change: Change, source: np.ndarray, target: np.ndarray) -> bool:
    try:
        changed = np.asarray(change(source))
    except (ValueError, IndexError, np.linalg.LinAlgError):
        return False
    # No absolute tolerance: exp of a log-likelihood is so small that anything small would match.
    return bool(np.isfinite(changed).any()) and close(target, changed, atol=_noise(changed))


def _noise(values: np.ndarray) -> float:
    return 1e-5 * min(1.0, float(np.abs(values[np.isfinite(values)]).max(initial=0)))


def _scaled(pair: Pair, factor: float) -> bool:
    return close(pair.got / factor, pair.want)


def _named_factors(pairs: Sequence[Pair]) -> Iterator[tuple[str, list[float]]]:
    sizes = {
        name: np.array([p.sizes[name] for p in pairs], float)
        for name in pairs[0].sizes
        if all(name in p.sizes for p in pairs)
    }
    factors = {name: np.full(len(pairs), float(value)) for name, value in _CONSTANTS.items()}
    for name, m in sizes.items():
        factors |= {name: m, f"the square root of {name}": np.sqrt(m)}
        factors |= {f"m / (m - 1), with m {name}": m / (m - 1), f"m - 1, with m {name}": m - 1}
    for (first, a), (second, b) in itertools.combinations(sizes.items(), 2):
        factors |= {f"{first} times {second}": a * b, f"({first} over {second})": a / b}
    for name, values in factors.items():
        if np.isfinite(values).all() and values.all():
            yield f"multiplied by {name}", list(values)
            yield f"divided by {name}", list(1 / values)


def _varied(values: np.ndarray, axis: int | None, count: int) -> bool:
    line = (
        values.ravel()
        if axis is None
        else np.moveaxis(values, axis, -1).reshape(-1, values.shape[axis])[0]
    )
    return len(np.unique(line[np.abs(line) > 1e-3].round(3))) >= count


def _factor(pair: Pair, axis: int | None) -> bool:
    factor = (pair.got * pair.want).sum(axis, keepdims=True) / (pair.want**2).sum(
        axis, keepdims=True
    )
    return close(pair.got / factor, pair.want)


def _offset(pair: Pair, axis: int | None) -> bool:
    return close(pair.got - (pair.got - pair.want).mean(axis, keepdims=True), pair.want, 1e-6)


def _affine(pair: Pair, axis: int | None) -> bool:
    got, want = pair.got - pair.got.mean(), pair.want - pair.want.mean()
    return _factor(Pair(got, want, {}), axis)


_FITS = [
    ("constant-factor", "is right but for a constant factor. Check what you divide by", _factor),
    (
        "constant-offset",
        "is right but for an added constant. Check the terms that all entries share",
        _offset,
    ),
    (
        "one-term-scaled",
        "varies in the right way but by the wrong amount. Check each term's factor",
        _affine,
    ),
]


def _different_length(pairs: Sequence[Pair], label: str) -> Cause | None:
    if any(
        p.got.ndim == 0 or p.got.shape[1:] != p.want.shape[1:] or not p.want.ndim for p in pairs
    ):
        return None
    shared = [min(len(p.got), len(p.want)) for p in pairs]
    if min(shared) and all(
        close(p.got[:m], p.want[:m]) for p, m in zip(pairs, shared, strict=True)
    ):
        if all(len(p.got) >= len(p.want) for p in pairs):
            return Cause(
                "stops-late", f"{label} starts right and goes on past where it should end."
            )
        if all(len(p.got) <= len(p.want) for p in pairs):
            return Cause("stops-early", f"{label} starts right and ends too soon.")
    return None


def _partly_right(pairs: Sequence[Pair], label: str) -> Cause | None:
    if any(p.want.ndim == 0 or len(p.want) < 2 for p in pairs):
        return None
    if all(close(np.sort(p.got, axis=0), np.sort(p.want, axis=0)) for p in pairs):
        return Cause("wrong-order", f"{label} has the right entries in another order.")
    if all(close(np.abs(p.got), np.abs(p.want)) for p in pairs):
        return Cause("some-signs-flipped", f"{label} is right but for the sign of some entries.")
    if all(close(p.got[:-1], p.want[:-1]) for p in pairs):
        return Cause("last-entry-wrong", f"{label} is wrong only in its last entry or row.")
    if all(close(p.got[1:], p.want[1:]) for p in pairs):
        return Cause("first-entry-wrong", f"{label} is wrong only in its first entry or row.")
    if all(p.want.ndim >= 2 and p.want.shape[-1] == p.want.shape[-2] > 1 for p in pairs):
        off = [1 - np.eye(p.want.shape[-1]) for p in pairs]
        if all(close(p.got * mask, p.want * mask) for p, mask in zip(pairs, off, strict=True)):
            return Cause("diagonal-wrong", f"{label} is wrong only on the diagonal.")
        if all(close(p.got * (1 - m), p.want * (1 - m)) for p, m in zip(pairs, off, strict=True)):
            return Cause("off-diagonal-wrong", f"{label} is wrong only off the diagonal.")
    return None
