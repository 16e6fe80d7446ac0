"""Lets a check see what a call prints, draws or does to its arguments."""

from __future__ import annotations

import contextlib
import contextvars
import copy
import io
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tightbound.core.checking.plot_choices import as_drawn_in
from tightbound.core.findings import Cause, Failure
from tightbound.core.messages import effects, figures
from tightbound.core.messages.handles import Effects

_COLLECTED = (effects.PRINTED, effects.FIGURES)
_KINDS = (*_COLLECTED, effects.ARGUMENTS, effects.SCRATCH, effects.NO_RESULT, *figures.PROPERTIES)
_Captured = namedtuple("_Captured", "out err")
_NOT_PRINTED = Cause("returned-not-printed", "It returns its text. Pass that to `print`.")


class Observed(dict[str, Any]):
    """What a call did: its "result", and any of "printed", "figures" and "arguments" watched."""

    def __init__(self, watch: Sequence[str]) -> None:
        self.watch = watch
        self.calls: list[Effects] = []
        self.update({kind: [] for kind in _COLLECTED if kind in watch})

    def add(self, call: Effects) -> None:
        """Add the effects of one more call of the student's or the reference's code."""
        self.calls.append(call)
        for kind in self.keys() & call.keys() & set(_COLLECTED):
            self[kind] += call[kind]


# The calls that are made within `observe` add their effects to this.
OBSERVED = contextvars.ContextVar[Observed | None]("observed", default=None)


def observe(function: Callable[..., Any], /, *args: Any, watch: Sequence[str]) -> Observed:
    """Call `function` on copies of the arguments, and return its result with its effects.

    `function` is the student's or the reference's, or any that calls those.
    """
    if unknown := set(watch) - set(_KINDS):
        raise ValueError(f"cannot watch {min(unknown)!r}; choose among {', '.join(_KINDS)}")
    observed, copies = Observed(watch), copy.deepcopy(args)
    token = OBSERVED.set(observed)
    try:
        observed[effects.RESULT] = function(*copies)
    finally:
        OBSERVED.reset(token)
    if effects.ARGUMENTS in watch:
        observed[effects.ARGUMENTS] = copies
    return observed


def labelled_pairs(got: Observed, want: Observed) -> Iterator[tuple[str, Any, Any]]:
    """Yield each part of two observations, the student's and the right one, after its label.

    Raises Failure where a whole part is absent, so that the message can say so.
    """
    yield "The result", got[effects.RESULT], want[effects.RESULT]
    if want.get(effects.PRINTED) and not got[effects.PRINTED]:
        is_returned = any(effects.UNPRINTED in call for call in got.calls)
        raise Failure("value", "It prints nothing.", cause=_NOT_PRINTED if is_returned else None)
    if effects.PRINTED in want:
        yield "The printed text", got[effects.PRINTED], want[effects.PRINTED]
    for position, right in enumerate(want.get(effects.ARGUMENTS, ())):
        yield f"After the call, argument {position + 1}", got[effects.ARGUMENTS][position], right
    yield from _labelled_plots(got.get(effects.FIGURES, []), want.get(effects.FIGURES, []))


def _labelled_plots(got: list[Any], want: list[Any]) -> Iterator[tuple[str, Any, Any]]:
    if len(got) != len(want):
        message = "It draws the wrong number of plots." if got else "It plots no data."
        raise Failure("value", message, f"Got {len(got)}, expected {len(want)}.")
    for number, (plot, right) in enumerate(zip(got, want, strict=True), start=1):
        where = f"plot {number}" if len(want) > 1 else "the plot"
        plot = as_drawn_in(plot, right)
        # Data that the right plot lacks is wrong. A label that it lacks does no harm.
        asked = right.keys() | (plot.keys() - figures.DETAILS.keys())
        for name in (name for name in figures.PROPERTIES if name in asked):
            yield f"In {where}, `{name}`", plot.get(name), right.get(name)


class Capture:
    """Takes the place of pytest's `capsys`, which would end before the first submission."""

    def __init__(self) -> None:
        self._streams = io.StringIO(), io.StringIO()

    def __deepcopy__(self, memo: Any) -> Capture:
        return self

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Within this, what is printed is kept for `readouterr`."""
        self.readouterr()
        out, err = self._streams
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            yield

    def readouterr(self) -> Any:
        captured = _Captured(*(stream.getvalue() for stream in self._streams))
        for stream in self._streams:
            stream.seek(0)
            stream.truncate()
        return captured
