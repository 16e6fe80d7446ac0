"""What a check shows in a notebook. The names of its attributes are those of Otter's results."""

from __future__ import annotations

import html
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tightbound.core.findings import Note
from tightbound.student import wording
from tightbound.student.review import Review

# Only the bar has a colour, so the text takes the theme's own, light or dark.
_BARS = {"passes": "#2e9e4f", "wrong": "#e5484d", "readable": "#888888"}
_UNFINISHED = "#d99a00"
_BOX = "border-left: 4px solid {}; padding: 2px 10px; margin: 3px 0; line-height: 1.45"
_CODE = "margin: 2px 0 4px 14px; padding: 4px 8px; background: #88888822; white-space: pre-wrap"


class StopCell(Exception):
    """An exception that ends a notebook cell with its message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass
class CheckReport:
    """What `grader.check` returns and displays. `score` counts passing questions, not points."""

    reviews: Sequence[Review]
    not_run: Sequence[str] = ()  # The questions that no cell has defined yet.
    notes: Sequence[Note] = ()
    remarks: list[str] = field(default_factory=list)  # On which version of the cells was checked.

    @property
    def score(self) -> int:
        return sum(not review.attempt.failed for review in self.reviews)

    @property
    def possible(self) -> int:
        return len(self.reviews) + len(self.not_run)

    @property
    def passed_all(self) -> bool:
        return self.score == self.possible

    def summary(self) -> str:
        lines = []
        for question, _, headline, explanation in self._entries():
            lines += [f"{question}: {headline}", *(f"    {line}" for line in explanation)]
        return "\n".join([*lines, *self._closing()])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        boxes = [
            f'<div style="{_BOX.format(_BARS.get(state, _UNFINISHED))}">'
            f"<b>{html.escape(question)}</b>: {html.escape(headline)}{_as_html(explanation)}</div>"
            for question, state, headline, explanation in self._entries()
        ]
        # The classes keep MathJax from reading a student's dollar signs as mathematics.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}{''.join(boxes)}{_as_html(list(self._closing()))}</div>"

    def _entries(self) -> Iterator[tuple[str, str, str, list[str]]]:
        for each in self.reviews:
            yield each.question, each.state, wording.headline(each), [*wording.explanation(each)]
        for question in self.not_run:
            yield question, "", "not run. No cell that has been run defines this name.", []

    def _closing(self) -> Iterator[str]:
        yield from self.remarks
        if not self.passed_all:
            yield from wording.note_lines(self.notes)
        if self.possible > 1 and self.reviews:
            not_run = f" Not run: {len(self.not_run)}." if self.not_run else ""
            yield wording.tally(self.reviews) + not_run
            yield wording.HIDDEN_REMAIN


def display_as(kind: str, text: str) -> None:
    """Display text of a media type under the running cell."""
    from IPython.display import display

    display({kind: text}, raw=True)


def _as_html(lines: list[str]) -> str:
    """Return the lines as HTML, with the indented ones, which quote code, in boxes."""
    blocks = []
    for is_quoted, group in itertools.groupby(lines, lambda line: line.startswith(" ")):
        text = [html.escape(line.removeprefix("  ")) for line in group]
        if is_quoted:
            blocks.append(f'<pre style="{_CODE}">' + "\n".join(text) + "</pre>")
        else:
            blocks += [f"<div>{line}</div>" for line in text]
    return "".join(blocks)
