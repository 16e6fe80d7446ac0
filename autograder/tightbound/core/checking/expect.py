"""The assertions that checks use: `expect(...)` for values, `require(...)` for properties."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tightbound.core.checking.answers import SelfCheckAnswer
from tightbound.core.checking.compare import (
    TOLERANCE,
    as_array,
    gap,
    is_huge_integer,
    matching,
    scaled_to,
    show,
)
from tightbound.core.checking.conform import part_label
from tightbound.core.checking.containers import difference, kind_in_words
from tightbound.core.checking.laws import same_law
from tightbound.core.checking.observing import Observed, labelled_pairs
from tightbound.core.findings import Cause, Failure


def require(holds: Any, message: str, cause: Cause | str | None = None, detail: str = "") -> None:
    """Fail the check unless `holds`, a condition or an array of them, is true throughout.

    Students see `message`, so put no hidden input in it. Only staff see `detail`.
    `cause` is a known mistake's id, or a Cause. Give it only where the failure proves it.
    """
    if not np.all(holds):
        raise Failure("value", message, detail, cause=cause)


class expect:
    """Compares a student's value with the right one, and fails the check with a plain message."""

    def __init__(self, got: Any, label: str = "The result") -> None:
        self.got = got
        self.label = label

    def equals(self, want: Any) -> None:
        """Fail unless the value equals `want` exactly. Either may be text or a container."""
        if isinstance(want, Observed):
            for label, got, wanted in labelled_pairs(self.got, want):
                expect(got, label).equals(wanted)
        else:
            self._require_no(difference(self.got, want))

    def close_to(self, want: Any, rtol: float | None = None, atol: float | None = None) -> None:
        """Fail unless the value equals `want`, within a tolerance: by default the assignment's."""
        if isinstance(want, Observed):
            _require_each_close(labelled_pairs(self.got, want), rtol, atol, names_the_right=False)
        elif isinstance(want, tuple) and isinstance(self.got, tuple) and len(want) == len(self.got):
            parts = zip(self._labels(want), self.got, want, strict=True)
            _require_each_close(parts, rtol, atol, names_the_right=True)
        elif _is_one_block(self.got, want):
            self._block_close_to(want, rtol, atol)
        else:
            self._require_no(gap(self.got, want, rtol, atol))

    def _block_close_to(self, original: Any, rtol: float | None, atol: float | None) -> None:
        got, want = as_array(self.got), as_array(original)
        assert got is not None and want is not None
        if got.shape != want.shape:
            what = "length" if got.ndim == want.ndim == 1 else "shape"
            detail = f"Its shape is {got.shape}, and should be {want.shape}."
            raise Failure("shape", f"{self.label} has the wrong {what}.", detail)
        right = matching(got, want, original, rtol, atol)
        if not right.all():
            raise Failure(
                "value", f"{self.label} has the wrong value.", _first_gap(got, want, right)
            )

    def is_distributed_like(self, draws: Any) -> None:
        """Fail if the student's samples clearly differ in distribution from the right `draws`."""
        message = "Over many calls, the results do not come up as often as they should."
        require(same_law(self.got, draws), message)

    def at_least(self, bound: Any, slack: float | None = None) -> None:
        """Fail if the value is more than `slack` below the bound."""
        slack = scaled_to(bound, TOLERANCE.get()[0]) if slack is None else slack
        detail = f"Got {show(self.got)}, against {show(bound)}."
        require(self.got >= bound - slack, f"{self.label} is too low.", detail=detail)

    def at_most(self, bound: Any, slack: float | None = None) -> None:
        """Fail if the value is more than `slack` above the bound."""
        slack = scaled_to(bound, TOLERANCE.get()[0]) if slack is None else slack
        detail = f"Got {show(self.got)}, against {show(bound)}."
        require(self.got <= bound + slack, f"{self.label} is too high.", detail=detail)

    def is_well_formed(self) -> None:
        """Fail unless a self-check answer can be read, whether or not it is right."""
        self._answer.read()

    def matches(self, key: Any) -> None:
        """Fail unless a self-check answer means the same as its key."""
        self._answer.match(key)

    @property
    def _answer(self) -> SelfCheckAnswer:
        if not isinstance(self.got, SelfCheckAnswer):
            raise TypeError("this applies to a self-check answer, such as student.sc1_bound")
        return self.got

    def _require_no(self, difference: str | None) -> None:
        require(difference is None, f"{self.label} has the wrong value.", detail=difference or "")

    def _labels(self, want: tuple[Any, ...]) -> Sequence[str]:
        # Students see these, so the names of a student's own named tuple will not do.
        is_from_forms = type(self.got).__module__.startswith("tightbound")
        numbered = [part_label(i, self.label) for i in range(len(want))]
        return getattr(self.got if is_from_forms else want, "_fields", numbered)


def _is_one_block(got: Any, want: Any) -> bool:
    """Return True if both values can be compared as float arrays without losing precision."""
    if not isinstance(want, (int, float, np.generic)) and kind_in_words(want) != "a list":
        return False
    return not is_huge_integer(want) and as_array(got) is not None and as_array(want) is not None


def _require_each_close(
    parts: Iterable[tuple[str, Any, Any]],
    rtol: float | None,
    atol: float | None,
    names_the_right: bool,
) -> None:
    """Raise one Failure that names every wrong part, given each as (label, got, wanted)."""
    failures, right = [], []
    for label, got, wanted in parts:
        try:
            expect(got, label).close_to(wanted, rtol, atol)
            right.append(label)
        except Failure as failure:
            failures.append(failure)
    if failures:
        message = " ".join(failure.message for failure in failures)
        if right and names_the_right:
            message += "".join(f" {label} is right." for label in right)
        raise Failure(failures[0].rung, message, failures[0].detail)


def _first_gap(got: np.ndarray, want: np.ndarray, right: np.ndarray) -> str:
    if got.ndim == 0:
        return f"Got {got:.6g}, expected {want:.6g}."
    index = tuple(int(i) for i in np.argwhere(~right)[0])
    count = f"{(~right).sum()} of {right.size} entries differ"
    return f"{count}. At {list(index)}: got {got[index]:.6g}, expected {want[index]:.6g}."
