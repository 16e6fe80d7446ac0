"""General relations between a wrong output and the right one.

Each must hold on every ordinary call, and its hint claims no more than was seen.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tightbound.core.checking.compare import close
from tightbound.core.findings import Cause, Severity


@dataclass(frozen=True)
class Pair:
    """One returned array from one call. `sizes` names the lengths of that call's inputs."""

    got: np.ndarray
    want: np.ndarray
    sizes: dict[str, int]


Change = Callable[[np.ndarray], np.ndarray]


def _rounding(decimals: int) -> Change:
    return lambda a: np.round(a, decimals)


# What the student has, as a function of the right answer.
_OF_THE_ANSWER: list[tuple[str, str, Change]] = [
    ("sign-flipped", "has the opposite sign", np.negative),
    ("transposed", "is the transpose of the right one", lambda a: np.swapaxes(a, -1, -2)),
    ("transposed", "has its axes in another order", lambda a: np.moveaxis(a, 0, -1)),
    ("reversed-order", "is in reverse order", lambda a: a[::-1]),
    ("reversed-order", "has its columns in reverse order", lambda a: a[:, ::-1]),
    ("squared", "is the square of the right one", np.square),
    ("square-root", "is the square root of the right one", np.sqrt),
    ("logged", "is the logarithm of the right one", np.log),
    ("exponentiated", "is exp of the right one", np.exp),
    ("inverted", "is one over the right one", np.reciprocal),
    ("rounded", "has lost its decimals: is an array of integer type?", np.trunc),
    *[("rounded", "is rounded", _rounding(decimals)) for decimals in range(5)],
    ("diagonal-only", "is right on the diagonal and 0 off it", lambda a: a * np.eye(a.shape[-1])),
    ("diagonal-only", "is only the diagonal", lambda a: np.diagonal(a, axis1=-2, axis2=-1)),
    ("over-reduced", "is the sum of what should be returned", np.sum),
    ("over-reduced", "is the mean of what should be returned", np.mean),
    ("over-reduced", "is summed over its rows", lambda a: a.sum(axis=0)),
    ("over-reduced", "is summed over its columns", lambda a: a.sum(axis=-1)),
    ("history-shifted", "lacks its first entry", lambda a: a[1:]),
    ("history-shifted", "lacks its last entry", lambda a: a[:-1]),
    ("history-shifted", "lags by one entry", lambda a: np.concatenate([a[:1], a[:-1]])),
    ("only-last", "is only the last entry", lambda a: a[-1]),
]
# The step that would turn what the student has into the right answer.
_ONE_STEP_SHORT: list[tuple[str, str, Change]] = [
    ("not-reduced", "still has to be summed", np.sum),
    ("not-reduced", "still has to be averaged", np.mean),
    ("not-reduced", "still has to be summed along each row", lambda a: a.sum(axis=-1)),
    ("not-reduced", "still has to be summed over its rows", lambda a: a.sum(axis=0)),
    ("not-reduced", "still has to be averaged over its rows", lambda a: a.mean(axis=0)),
    (
        "not-normalised",
        "should sum to 1 along its last axis",
        lambda a: a / a.sum(-1, keepdims=True),
    ),
    ("history-shifted", "has an extra entry at the start", lambda a: a[1:]),
    ("history-shifted", "has an extra entry at the end", lambda a: a[:-1]),
]
_CREDITS: dict[str, Severity] = {"rounded": "convention", "diagonal-only": "partial"}
_CONSTANTS = {"2": 2, "4": 4, "ln 2": math.log(2), "ln 10": math.log(10), "sqrt(2)": math.sqrt(2)}
_CONSTANTS |= {"100": 100, "2 pi": 2 * math.pi, "sqrt(2 pi)": math.sqrt(2 * math.pi)}


def exact_relation(pairs: Sequence[Pair], label: str) -> Cause | None:
    """A relation with no free parameter, and so the surest kind."""
    if all(p.got.shape != p.want.shape and close(p.got.ravel(), p.want.ravel()) for p in pairs):
        hint = f"{label} holds the right numbers in the wrong shape. Compare with the docstring."
        return Cause("right-numbers-wrong-shape", hint, "convention")
    if _whole(pairs):
        return _relation_of_whole_numbers(pairs, label)
    for cause_id, text, change in _OF_THE_ANSWER:
        if all(_gives(change, p.want, p.got) for p in pairs):
            return Cause(cause_id, f"{label} {text}.", _CREDITS.get(cause_id, "slip"))
    for cause_id, text, change in _ONE_STEP_SHORT:
        if all(_gives(change, p.got, p.want) for p in pairs):
            return Cause(cause_id, f"{label} {text}.", _CREDITS.get(cause_id, "slip"))
    for name, factors, credit in _named_factors(pairs):
        if all(_scaled(p, factor) for p, factor in zip(pairs, factors, strict=True)):
            return Cause("constant-factor", f"{label} is the right one {name}.", credit)
    if all(map(_has_a_ridge, pairs)):
        is_small = all(close(p.got, p.want, atol=0.02 * np.abs(p.want).max()) for p in pairs)
        hint = f"{label} is right but for one number that is added to its diagonal."
        return Cause("diagonal-added", hint, "convention" if is_small else "slip")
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
        if (fits(joined) and _varied(joined.want, 2)) or (
            all(map(fits, pairs)) and any(_varied(p.want, 4) for p in wrong)
        ):
            return Cause(cause_id, f"{label} {text}.", "slip")
    return None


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
            return Cause(
                "off-by-one", f"{label} is {text} by 1. Where does the count start?", "slip"
            )
    if all(close(p.got, -p.want) for p in pairs):
        return Cause("sign-flipped", f"{label} has the opposite sign.", "slip")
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


def _has_a_ridge(pair: Pair) -> bool:
    shape = pair.want.shape
    if pair.got.shape != shape or len(shape) < 2 or not shape[-1] == shape[-2] > 1:
        return False
    added = pair.got - pair.want
    ridge = added.flat[0]
    return bool(ridge > 0) and close(added, ridge * np.eye(shape[-1]) + 0 * added, atol=ridge / 50)


def _named_factors(pairs: Sequence[Pair]) -> Iterator[tuple[str, list[float], Severity]]:
    sizes = {
        name: np.array([p.sizes[name] for p in pairs], float)
        for name in pairs[0].sizes
        if all(name in p.sizes for p in pairs)
    }
    slips = {name: np.full(len(pairs), float(value)) for name, value in _CONSTANTS.items()}
    conventions = {name: slips.pop(name) for name in ("ln 2", "ln 10")}
    for name, m in sizes.items():
        slips |= {name: m, f"the square root of {name}": np.sqrt(m), f"m - 1, with m {name}": m - 1}
        conventions[f"m / (m - 1), with m {name}"] = m / (m - 1)
        conventions[f"the square root of m / (m - 1), with m {name}"] = np.sqrt(m / (m - 1))
    for name, values in (conventions | slips).items():
        credit: Severity = "convention" if name in conventions else "slip"
        if np.isfinite(values).all() and values.all():
            yield f"multiplied by {name}", list(values), credit
            yield f"divided by {name}", list(1 / values), credit


def _varied(values: np.ndarray, count: int) -> bool:
    return len(np.unique(values[np.abs(values) > 1e-3].round(3))) >= count


def _factor(pair: Pair) -> bool:
    return close(pair.got * (pair.want**2).sum() / (pair.got * pair.want).sum(), pair.want)


def _offset(pair: Pair) -> bool:
    return close(pair.got - (pair.got - pair.want).mean(), pair.want, 1e-6)


_FITS = [
    ("constant-factor", "is right but for a constant factor. Check what you divide by", _factor),
    ("constant-offset", "is right but for an added constant. Check the shared terms", _offset),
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
                "stops-late", f"{label} starts right and goes on past where it should end.", "slip"
            )
        if all(len(p.got) <= len(p.want) for p in pairs):
            return Cause("stops-early", f"{label} starts right and ends too soon.", "slip")
    return None
