"""Works out each student's marks, comments, late days and overrides from the decisions in force."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.decision import (
    EVERYONE,
    Decision,
    DecisionKind,
    Mark,
    RubricItem,
    SetScore,
    Topic,
    WorkVersion,
)
from tightbound.classroom.decisions.rubrics import earnable, rubric_items
from tightbound.classroom.roster.matching import Student


@dataclass
class Marks:
    """One student's written marks, ticked rubric items and comments, by question."""

    points: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # Under "", one on the whole submission.
    ticks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    versions: dict[str, WorkVersion] = field(default_factory=dict)  # What each mark was given on.


@dataclass(frozen=True)
class Override:
    """A score that staff set for one question, rescaled to the question's current points."""

    score: float
    reason: str
    for_everyone: bool
    version: WorkVersion = field(compare=False)


def make_mark(
    items: dict[str, RubricItem], ticks: Sequence[str], typed: float | None, most: float
) -> Mark:
    """Return a written mark worth the `typed` points, or else the sum of the ticked items.

    Under a rubric that has only deductions, the ticks count down from full marks.
    """
    extra = 0 if earnable(items) else most
    if typed is not None:
        extra = round(typed - sum(items[tick].points for tick in ticks), 2)
    return Mark(ticks=tuple(ticks), extra=extra, out_of=most, rubric_total=earnable(items))


def mark_points(book: DecisionBook, question: str, mark: Mark) -> float:
    """Return a written mark's points under the question's current rubric and maximum."""
    items, most = (
        rubric_items(book, question) if mark.ticks else {},
        book.settings.written[question],
    )
    ticked = sum(items[tick].points for tick in mark.ticks if tick in items)
    return round(max(0, min(most, ticked + rescaled(mark.extra, mark.out_of, most))), 2)


def rescaled(score: float, out_of: float, most: float) -> float:
    """Rescale a score from a maximum of `out_of` to a maximum of `most`."""
    return round(score * most / out_of, 2) if out_of else score


def team_topics(
    book: DecisionBook, student: Student, kind: DecisionKind, question: str
) -> list[Topic]:
    """Return the topic of this kind and question for the student, then for each teammate."""
    others = [who for who in book.team_of(student) if who != student.id]
    return [Topic(kind, question, who) for who in [student.id, *others]]


def team_decisions(
    book: DecisionBook, student: Student, kind: DecisionKind, question: str
) -> list[Decision]:
    """Return the student's decisions in force, or else a teammate's: a team is marked once."""
    topics = team_topics(book, student, kind, question)
    return next(filter(None, map(book.standing, topics)), [])


def marks_of(book: DecisionBook, student: Student) -> Marks:
    """Return the written marks and comments that count for the student."""
    marks = Marks()
    for question in book.settings.written:
        for decision in team_decisions(book, student, "mark", question)[:1]:
            if isinstance(decision.value, Mark):
                marks.points[question] = mark_points(book, question, decision.value)
                marks.ticks[question] = decision.value.ticks
                marks.versions[question] = decision.version
        if comment := merged_comments(team_decisions(book, student, "comment", question)):
            marks.comments[question] = comment
    if comment := merged_comments(book.standing(Topic("comment", "", student.id))):
        marks.comments[""] = comment
    return marks


def merged_comments(comments: Sequence[Decision]) -> str:
    """Return several markers' comments as one text, dropping any that another contains."""
    texts = list(dict.fromkeys(str(decision.value) for decision in comments))
    return "\n".join(t for t in texts if not any(t != other and t in other for other in texts))


def late_days_of(book: DecisionBook, student: Student) -> int | None:
    """Return the late days that staff entered for the student or their team, if any."""
    days = (decision.value for decision in team_decisions(book, student, "late days", ""))
    return next((each for each in days if isinstance(each, int)), None)


def overrides_of(book: DecisionBook, who: str) -> dict[str, Override]:
    """Return the overrides for the student with this id, or for EVERYONE, by question."""
    overrides = {}
    for question, most in book.settings.worth.items():
        decision = book.current(Topic("override", question, who))
        if decision and isinstance(value := decision.value, SetScore):
            score = rescaled(value.score, value.out_of, most)
            overrides[question] = Override(score, value.reason, who == EVERYONE, decision.version)
    return overrides
