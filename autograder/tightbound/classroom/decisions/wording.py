"""Decisions in words, for the history, for conflicts and for decisions.csv."""

from __future__ import annotations

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.decision import (
    Decision,
    GroupShare,
    Mark,
    RubricItem,
    SetScore,
    Topic,
)
from tightbound.classroom.decisions.marks import mark_points
from tightbound.classroom.decisions.rubrics import rubric_items
from tightbound.classroom.tables import safe_table
from tightbound.reports.feedback import points

FORMAT_VERSION = 1
_NOUNS = {"group": "mark of a group of answers", "item": "rubric item"}


def describe_value(book: DecisionBook, decision: Decision) -> str:
    """Return a decision's value as text, such as "3 (ticks 1)" or "taken back"."""
    question = decision.question
    match decision.value:
        case None:
            return "taken back"
        case Mark() as mark if question in book.settings.written:
            ticked = [
                n for n, item in enumerate(rubric_items(book, question), 1) if item in mark.ticks
            ]
            ticks = f" (ticks {', '.join(map(str, ticked))})" if ticked else ""
            return f"{points(mark_points(book, question, mark))}{ticks}"
        case SetScore(score=score, reason=reason):
            return f"{points(score)} ({reason})"
        case GroupShare(share=share, comment=comment):
            given = "the autograder's scores" if share is None else f"{points(100 * share)}%"
            return f"{given} ({comment})" if comment else given
        case RubricItem(text=text, points=worth):
            return f"{points(worth)} for: {text}"
    return str(decision.value)


def describe_author(decision: Decision) -> str:
    """Return a decision's author and time as text, such as "Kim, 03 Feb 14:05"."""
    return f"{decision.by}, {decision.at.astimezone():%d %b %H:%M}"


def describe_topic(book: DecisionBook, topic: Topic, with_name: bool = True) -> str:
    """Return what a decision is about, in words such as "the mark for proof of Ada (7)"."""
    what = _NOUNS.get(topic.kind, topic.kind) + (f" for {topic.question}" if topic.question else "")
    if topic.kind in _NOUNS or not with_name:
        return f"the {what}"
    student = book.students.get(topic.subject)
    return f"the {what} of {f'{student.name} ({student.id})' if student else 'everyone'}"


def decisions_csv(book: DecisionBook) -> bytes:
    """Return decisions.csv: every staff decision, newest first, and whether it is in force."""
    rows = [["time", "by", "kind", "question", "id", "name", "value", "counts", "format_version"]]
    for decision in sorted(book.by_id.values(), key=lambda d: (d.at, d.id), reverse=True):
        if decision.kind == "item order":
            continue
        counts = any(decision in book.latest(topic) for topic in book.topics_of(decision))
        cells = [
            decision.at.isoformat(" ", "seconds"),
            decision.by,
            decision.kind,
            decision.question,
            "; ".join(who.id for who in decision.students),
            "; ".join(who.name for who in decision.students),
            describe_value(book, decision),
            "yes" if counts else "no",
        ]
        rows.append([*cells, str(FORMAT_VERSION)])
    return safe_table(rows)
