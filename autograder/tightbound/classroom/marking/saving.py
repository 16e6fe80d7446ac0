"""Checks what the page sends, and writes it into the sheets."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field

from tightbound.classroom.grades.grade import Grade, worth_of
from tightbound.classroom.marking.graded_class import Snapshot, Work
from tightbound.classroom.sheets.editing import with_mark, with_override
from tightbound.classroom.sheets.overrides import read_override
from tightbound.classroom.sheets.owners import read_mark
from tightbound.classroom.sheets.recovery import save_and_keep
from tightbound.classroom.tables import points
from tightbound.errors import TightboundError

MAX_COMMENT_CHARACTERS = 10_000


class Mark(BaseModel):
    points: str = ""  # Empty for not marked.
    ticks: list[int] = []
    comment: str = Field("", max_length=MAX_COMMENT_CHARACTERS)


class MarkChange(BaseModel):
    seen: Mark  # What the page showed before the change.
    new: Mark


class OverrideChange(BaseModel):
    score: str | None  # None takes the override back.
    reason: str = Field("", max_length=MAX_COMMENT_CHARACTERS)


def mark_of(grade: Grade, question: str) -> Mark:
    marks = grade.marks
    return Mark.model_construct(
        points=points(marks.points.get(question)),
        ticks=marks.ticks.get(question, []),
        comment=marks.comments.get(question, ""),
    )


def save_mark(now: Snapshot, work: Work, question: str, change: MarkChange) -> None:
    current, new = mark_of(work.grade, question), change.new
    if (current.points, current.comment) != (change.seen.points, change.seen.comment):
        raise TightboundError(
            f"Someone else has just given this answer {current.points or 'a comment'}. "
            "Reload the page to see it."
        )
    most = now.assignment.settings.written[question]
    mark = read_mark(new.points, most)
    if mark is None and new.points.strip():
        raise TightboundError(f"A mark here is a number from 0 to {points(most)}, to two decimals.")
    # A member of the group who was given another mark in the sheet keeps it.
    team = [g.student.person for g in work.team if mark_of(g, question).points == current.points]
    _save(with_mark(now.entries.book, team, question, mark, new.ticks, new.comment.strip()))


def save_override(now: Snapshot, work: Work | None, question: str, change: OverrideChange) -> None:
    """With no work, it is for everyone."""
    score, worth = None, worth_of(now.assignment.settings)
    if change.score is not None:
        score = read_override(question, change.score, change.reason, worth)
    students = None if work is None else [grade.student for grade in work.team]
    _save(with_override(now.entries.overrides, students, question, score, change.reason.strip()))


def _save(sheets: dict[Path, bytes]) -> None:
    for path, content in sheets.items():
        try:
            save_and_keep(path, content)
        except OSError as error:
            raise TightboundError(
                f"{path.name} cannot be written: {error.strerror}. "
                "If a spreadsheet has it open, close it there, and try again."
            ) from None
