"""Watches what a call does besides returning a value: printing, drawing, changing its arguments.

A watch list names the effects that count. If a call has any of them, its value is an `Effects`:
a dict with a key for each, and with "result" unless it returned None.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Collection, Iterator
from typing import Any

from tightbound.core.messages import errors, figures, printing
from tightbound.core.messages.handles import Effects

RESULT = "result"
PRINTED = "printed"  # Standard output, as tidied lines.
STDOUT, STDERR = "stdout", "stderr"  # The streams' exact text.
WARNINGS = "warnings"  # The `lineage` of each one's class, with its text.
FIGURES = "figures"  # The list may also name some of `figures.PROPERTIES`.
SKETCH = "sketch"  # What the reference drew, with the current axes first, and its RETURNED types.
RETURNED = "returned"
ARGUMENTS = "arguments"  # Those that changed, by position or keyword.
GENERATORS = "generators"  # Random generators count among the changed arguments.
SCRATCH = "scratch"  # The arguments may change, and nobody looks at them.
NO_RESULT = "no result"  # What it returns does not matter.
UNPRINTED = "unprinted"  # Text that it returned, where it should only print and printed nothing.
IDENTITY = "identity"  # Which argument was itself returned.
DISPLAYED = frozenset([PRINTED, STDOUT, STDERR, FIGURES])


@contextlib.contextmanager
def watching(watch: Collection[str]) -> Iterator[dict[str, Any]]:
    """Capture what a block prints and plots, into the dict that this yields."""
    seen: dict[str, Any] = {}
    with contextlib.ExitStack() as stack:
        is_heard = any(kind in watch for kind in (PRINTED, STDOUT, STDERR))
        streams = stack.enter_context(printing.transcribed()) if is_heard else []
        made = (
            stack.enter_context(figures.collected()) if FIGURES in watch or SKETCH in watch else []
        )
        if SKETCH in watch:
            figures.new_axes()
        warned = []
        if WARNINGS in watch:
            warned = stack.enter_context(warnings.catch_warnings(record=True))
            warnings.resetwarnings()
        try:
            yield seen
        except Exception as error:
            if STDOUT in watch:
                vars(error)[errors.PRINTED_FIRST] = streams[0].getvalue()
            raise
        out, err = [stream.getvalue() for stream in streams] or ["", ""]
        found: dict[str, Any] = {PRINTED: printing.lines_of(out), STDOUT: out, STDERR: err}
        found[WARNINGS] = [(errors.lineage(w.category), str(w.message)) for w in warned]
        found[FIGURES] = figures.describe(made, watch) if FIGURES in watch else []
        found[SKETCH] = figures.sketch(made) if SKETCH in watch else []
    seen.update({kind: effect for kind, effect in found.items() if kind in watch and effect})


def with_result(seen: dict[str, Any], result: Any, watch: Collection[str]) -> Any:
    """Return a call's result, bundled in an Effects with any side effects that were `seen`.

    A returned figure is left out, since it is among the effects already.
    """
    if SKETCH in watch and figures.is_drawing(result):
        parts = result if isinstance(result, tuple) else [result]
        seen[RETURNED], result = [type(part).__name__ for part in parts], None
    if NO_RESULT in watch and PRINTED in watch and PRINTED not in seen and isinstance(result, str):
        seen[UNPRINTED] = result
    if NO_RESULT in watch or (FIGURES in watch and figures.is_drawing(result)):
        result = None
    if not seen:
        return result
    return Effects(seen if result is None else {RESULT: result, **seen})


def result_in(value: Any) -> Any:
    """Return what a call returned, whether or not its value also holds effects."""
    return value.get(RESULT) if isinstance(value, Effects) else value


def plots_in(value: Any) -> list[dict[str, Any]]:
    """Return the plots that a call drew, or [] if it reported none that can be used."""
    return value.get(FIGURES, []) if isinstance(value, Effects) and is_well_formed(value) else []


def is_well_formed(value: Effects) -> bool:
    """Return True if the side effects that student code reported have the expected types."""
    kinds = {
        PRINTED: list,
        STDOUT: str,
        STDERR: str,
        UNPRINTED: str,
        WARNINGS: list,
        FIGURES: list,
        ARGUMENTS: dict,
    }
    return (
        all(isinstance(value.get(name, kind()), kind) for name, kind in kinds.items())
        and isinstance(value.get(IDENTITY, 0), (int, str))
        and all(isinstance(plot, dict) for plot in value.get(FIGURES, []))
        and all(map(_is_a_warning, value.get(WARNINGS, [])))
    )


def _is_a_warning(entry: Any) -> bool:
    return type(entry) is tuple and list(map(type, entry)) == [str, str]


def in_words(value: Effects, show: Callable[[Any], str]) -> str:
    """Return what a call did, as in "prints ['a'], and returns 3". `show` writes a value."""
    if not is_well_formed(value):
        return "no usable result"
    done = [f"prints {show(value[kind])}" for kind in (PRINTED, STDOUT, STDERR) if kind in value]
    for key, new in value.get(ARGUMENTS, {}).items():
        done.append(f"changes argument {key + 1 if isinstance(key, int) else key} to {show(new)}")
    done += [f"warns {show(text)}" for _, text in value.get(WARNINGS, [])]
    for plot in value.get(FIGURES, []):
        drawn = (f"{name} {show(plot[name])}" for name in figures.PROPERTIES if name in plot)
        done.append(f"plots {', '.join(drawn)}")
    done += [f"returns {show(value[kind])}" for kind in (RESULT, UNPRINTED) if kind in value]
    return ", and ".join(done) or "returns its argument"
