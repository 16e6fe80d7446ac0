"""Tells what a student has written from the starter code around it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tightbound.core.repair.units import Unit
from tightbound.core.submission.places import PlacedQuestions


def own_parts(
    units: Sequence[Unit], lines: Mapping[str, Sequence[str]], starter: PlacedQuestions
) -> list[Unit]:
    """Return the definitions without the statements whose first line the starter code has.

    `lines` holds the text of the files that the definitions are in.
    """

    def is_given(file: str, line: int) -> bool:
        return starter.has_line("".join(lines[file][line - 1 : line]))

    return [u.with_only([s for s in u.statements if not is_given(u.file, s.lineno)]) for u in units]
