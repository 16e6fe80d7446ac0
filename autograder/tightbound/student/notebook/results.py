"""What a check shows in a notebook. The names of its attributes are those of Otter's results."""

from __future__ import annotations

import html
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tightbound.core.findings import Note
from tightbound.student import wording
from tightbound.student.review import Review

# Only the bar has a colour, so the text takes the theme's own, light or dark.
_BARS = {"passes": "#2e9e4f", "wrong": "#e5484d", "readable": "#888888"}
_UNFINISHED = "#d99a00"
_BOX = "border-left: 4px solid {}; padding: 2px 10px; margin: 3px 0; line-height: 1.45"
_CODE = "margin: 2px 0 4px 14px; padding: 4px 8px; background: #88888822; white-space: pre-wrap"


@dataclass
class Checked:
    """One question or several. `score` counts those with no failed check, and is not a mark."""

    reviews: Sequence[Review]
    notes: Sequence[Note] = ()

    @property
    def score(self) -> int:
        return sum(not review.attempt.failed for review in self.reviews)

    @property
    def possible(self) -> int:
        return len(self.reviews)

    @property
    def passed_all(self) -> bool:
        return self.score == self.possible

    def summary(self) -> str:
        lines = []
        for review in self.reviews:
            lines.append(f"{review.question}: {wording.headline(review)}")
            lines += [f"    {line}" for line in _explanation(review)]
        return "\n".join([*lines, *self._closing()])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        boxes = [
            f'<div style="{_BOX.format(_BARS.get(review.state, _UNFINISHED))}">'
            f"<b>{html.escape(review.question)}</b>: {html.escape(wording.headline(review))}"
            f"{_as_html(list(_explanation(review)))}</div>"
            for review in self.reviews
        ]
        # The classes keep MathJax from reading a student's dollar signs as mathematics.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}{''.join(boxes)}{_as_html(list(self._closing()))}</div>"

    def _closing(self) -> Iterator[str]:
        if not self.passed_all:
            yield from wording.note_lines(self.notes)
        if len(self.reviews) > 1:
            yield wording.tally(self.reviews)
            yield wording.HIDDEN_REMAIN


def _explanation(review: Review) -> Iterator[str]:
    yield from wording.explanation(review)
    if any(failure.rung == "missing" and not failure.line for failure in review.attempt.failures):
        yield "Has the cell that defines it been run?"


def _as_html(lines: list[str]) -> str:
    """Indented lines quote code and numbers."""
    blocks = []
    for is_quoted, group in itertools.groupby(lines, lambda line: line.startswith(" ")):
        text = [html.escape(line.removeprefix("  ")) for line in group]
        if is_quoted:
            blocks.append(f'<pre style="{_CODE}">' + "\n".join(text) + "</pre>")
        else:
            blocks += [f"<div>{line}</div>" for line in text]
    return "".join(blocks)
