"""What a check says: `expect(...)` for values, `require(...)` for properties."""

from __future__ import annotations

from typing import Any

import numpy as np

from tightbound.core.checking.answers import Answer
from tightbound.core.checking.compare import TOLERANCE, as_array, gap, show, within
from tightbound.core.checking.containers import difference, kind_of
from tightbound.core.findings import Cause, Failure


def require(holds: Any, message: str, cause: Cause | str | None = None, detail: str = "") -> None:
    """Fails unless `holds` is true throughout. Students see `message`, so put no input in it.

    `cause` is a known mistake's id, or a Cause. Give it only where the failure proves it.
    """
    if not np.all(holds):
        raise Failure("value", message, detail, cause=cause)


class expect:
    def __init__(self, got: Any, label: str = "The result") -> None:
        self.got = got
        self.label = label

    def equals(self, want: Any) -> None:
        """Exactly, for text, numbers and containers of them."""
        self._require_no(difference(self.got, want))

    def close_to(self, want: Any, rtol: float | None = None, atol: float | None = None) -> None:
        """The same, with a tolerance on each number. By default it is the assignment's."""
        if isinstance(want, tuple) and isinstance(self.got, tuple) and len(want) == len(self.got):
            self._each_close_to(want, rtol, atol)
            return
        got, numbers = as_array(self.got), as_array(want)
        if got is None or numbers is None or kind_of(want) not in ("", "a list"):
            self._require_no(gap(self.got, want, rtol, atol))
            return
        want = numbers
        if got.shape != want.shape:
            what = "length" if got.ndim == want.ndim == 1 else "shape"
            detail = f"Its shape is {got.shape}, and should be {want.shape}."
            raise Failure("shape", f"{self.label} has the wrong {what}.", detail)
        right = within(got, want, rtol, atol)
        if not right.all():
            raise Failure(
                "value", f"{self.label} has the wrong value.", _first_gap(got, want, right)
            )

    def at_least(self, bound: Any, slack: float | None = None) -> None:
        slack = TOLERANCE.get()[0] if slack is None else slack
        detail = f"Got {show(self.got)}, against {show(bound)}."
        require(self.got >= bound - slack, f"{self.label} is too low.", detail=detail)

    def at_most(self, bound: Any, slack: float | None = None) -> None:
        slack = TOLERANCE.get()[0] if slack is None else slack
        detail = f"Got {show(self.got)}, against {show(bound)}."
        require(self.got <= bound + slack, f"{self.label} is too high.", detail=detail)

    def is_well_formed(self) -> None:
        """For a self-check answer: it can be read, right or not."""
        self._answer.read()

    def matches(self, key: Any) -> None:
        """For a self-check answer: it means what its key does."""
        self._answer.match(key)

    @property
    def _answer(self) -> Answer:
        if not isinstance(self.got, Answer):
            raise TypeError("this applies to a self-check answer, such as student.sc1_bound")
        return self.got

    def _require_no(self, difference: str | None) -> None:
        require(difference is None, f"{self.label} has the wrong value.", detail=difference or "")

    def _each_close_to(self, want: tuple[Any, ...], rtol: float | None, atol: float | None) -> None:
        numbered = [f"Value {i + 1} of the result" for i in range(len(want))]
        labels = getattr(self.got, "_fields", numbered)
        failures, right = [], []
        for got, wanted, label in zip(self.got, want, labels, strict=True):
            try:
                expect(got, label).close_to(wanted, rtol, atol)
                right.append(label)
            except Failure as failure:
                failures.append(failure)
        if failures:
            message = " ".join(failure.message for failure in failures)
            if right:
                message += f" Right: {', '.join(right)}."
            raise Failure(failures[0].rung, message, failures[0].detail)


def _first_gap(got: np.ndarray, want: np.ndarray, right: np.ndarray) -> str:
    if got.ndim == 0:
        return f"Got {got:.6g}, expected {want:.6g}."
    index = tuple(int(i) for i in np.argwhere(~right)[0])
    count = f"{(~right).sum()} of {right.size} entries differ"
    return f"{count}. At {list(index)}: got {got[index]:.6g}, expected {want[index]:.6g}."
