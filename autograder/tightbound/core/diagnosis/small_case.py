"""Finds an input on which a function is wrong and that can be worked by hand."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import as_array
from tightbound.core.diagnosis.evidence import arrays_in
from tightbound.core.findings import SmallCase
from tightbound.core.running.session import Outcome, Session, Stopped

MAX_NUMBERS = 60


def small_case(checker: Checker, session: Session, function: str) -> SmallCase | None:
    """What the function returns is shown, so the session must never have met a hidden input."""
    parameters = list(checker.oracle.parameters(function))
    with contextlib.suppress(Stopped), np.errstate(all="ignore"):
        for args in checker.oracle.small_cases(function):
            right, outcome = checker.oracle.answer(function, args), session.call(function, args)
            changed = [parameters[i] for i in outcome.changed if 0 <= i < len(args)]
            if changed or not checker.agree(Call(function, args, outcome), outcome, right):
                lines = [
                    f"{name} = {_as_code(arg)}" for name, arg in zip(parameters, args, strict=False)
                ]
                lines.append(f"{function}({', '.join(parameters[: len(args)])})")
                got, want = _differently(outcome, right)
                return SmallCase(
                    "\n".join(lines), got + "".join(f", and changes {c}" for c in changed), want
                )
    return None


def is_small_enough(args: tuple[Any, ...]) -> bool:
    is_plain = not any(isinstance(arg, np.random.Generator) for arg in args)
    return is_plain and sum(array.size for array in arrays_in(args)) <= MAX_NUMBERS


def _as_code(value: Any) -> str:
    return f"np.array({value.tolist()!r})" if isinstance(value, np.ndarray) else repr(value)


def _differently(got: Outcome, want: Outcome) -> tuple[str, str]:
    """With as few figures as show the difference."""
    for figures in (4, 7):
        texts = _described(got, figures), _described(want, figures)
        if texts[0] != texts[1]:
            break
    return texts


def _described(outcome: Outcome, figures: int) -> str:
    if outcome.status == "raised":
        return f"{outcome.value.kind}: {' '.join(outcome.value.message.split())[:120]}"
    return _shown(outcome.value, figures) if outcome.status == "value" else "no usable result"


def _shown(value: Any, figures: int) -> str:
    if isinstance(value, tuple) and len(value) < 10:
        return f"({', '.join(_shown(part, figures) for part in value)})"
    array = as_array(value)
    if array is None:
        return repr(value)[:200]
    if array.size > MAX_NUMBERS:
        return f"an array of shape {array.shape}"
    if array.ndim:
        return f"[{', '.join(_shown(row, figures) for row in array)}]"
    return f"{round(array.item(), 12) + 0.0:.{figures}g}"
