"""Validates what the marking page sends, and logs it as decisions."""

from __future__ import annotations

import secrets
from typing import Annotated

from pydantic import BaseModel, Field

from tightbound.classroom.decisions.book import ids_of
from tightbound.classroom.decisions.conflicts import comparable_value
from tightbound.classroom.decisions.decision import (
    EVERYONE,
    Decision,
    DecisionKind,
    GroupShare,
    RubricItem,
    Topic,
    Value,
    WorkVersion,
)
from tightbound.classroom.decisions.marks import make_mark, team_decisions
from tightbound.classroom.decisions.rubrics import rubric_items
from tightbound.classroom.decisions.wording import describe_author, describe_topic, describe_value
from tightbound.classroom.marking.graded_class import AnswerGroup, ClassView, GradedWork
from tightbound.classroom.sheets.overrides import read_override
from tightbound.classroom.tables import read_mark
from tightbound.errors import TightboundError
from tightbound.reports.feedback import points

LongText = Annotated[str, Field(max_length=10_000)]  # Several pages.


class EditConflict(TightboundError):
    """Raised when a save would overwrite another marker's decision that the page had not shown."""

    def __init__(self, message: str, theirs: list[str]) -> None:
        super().__init__(message)
        self.theirs = theirs


class TypedMark(BaseModel):
    """The points and ticked rubric items that a marker entered for a written answer."""

    points: str = ""  # Empty where the mark is just its ticks.
    ticks: list[str] = []


class PageRequest(BaseModel):
    """The JSON body of a save from the marking page. Each form fills in only its own fields."""

    seen: list[str] = []  # The ids of the decisions that the page has shown or made.
    mark: TypedMark | None = None  # None, here and for the comment, leaves that as it is.
    comment: LongText | None = None
    percent: str = ""  # A group's share.
    keep: bool = False  # The autograder's scores are to stand for the group.
    score: str = ""  # An override's.
    reason: LongText = ""
    item: str = ""  # A rubric item's id, or empty for a new one.
    text: LongText = ""
    points: str = ""
    remove: bool = False  # The override or the item is taken back.
    decision: str = ""  # The id of one to restore or undo.


class DecisionSaver:
    """Turns one save request from the marking page into logged decisions.

    Each method records all of its decisions or none, and returns their ids. It raises EditConflict
    in place of replacing a decision that the page has not shown.
    """

    def __init__(self, view: ClassView, name: str, sent: PageRequest) -> None:
        self._view, self._book, self._sent = view, view.book, sent
        self._origin = {"by": name, "source": "page"}

    def mark(self, work: GradedWork, question: str) -> list[str]:
        """Save a written answer's mark, its comment or both."""
        most, drafts = self._worth(question), []
        if self._sent.mark is not None:
            topics = self._team_topics(work, "mark", question)
            value = self._mark_value(question, self._sent.mark, most)
            drafts.append(self._draft(topics, value, work))
        if self._sent.comment is not None:
            topics = self._team_topics(work, "comment", question)
            drafts.append(self._draft(topics, self._sent.comment.strip() or None, work))
        return self._record(drafts)

    def mark_group(self, group: AnswerGroup) -> list[str]:
        """Save or withdraw the percentage and comment for a group of like wrong answers."""
        typed = self._sent.percent.strip().removesuffix("%")
        comment = (self._sent.comment or "").strip()
        percent = read_mark(typed, 100)
        if typed and percent is None:
            raise TightboundError("A share is a percentage from 0 to 100.")
        value = GroupShare(share=None if percent is None else percent / 100, comment=comment)
        is_given = typed or comment or self._sent.keep
        return self._record([self._draft([group.topic], value if is_given else None)])

    def override(self, work: GradedWork | None, question: str) -> list[str]:
        """Set or withdraw a score override for a submission, or for everyone if `work` is None."""
        value, worth = None, self._book.settings.worth
        if not self._sent.remove:
            value = read_override(question, self._sent.score, self._sent.reason, worth)
        subjects = [student.id for student in work.students] if work else [EVERYONE]
        topics = [Topic("override", question, subject) for subject in subjects]
        return self._record([self._draft(topics, value, work)])

    def set_item(self, question: str) -> list[str]:
        """Add, change or remove an item of the question's rubric."""
        value, most = None, self._worth(question)
        if not self._sent.remove:
            typed = self._sent.points.strip()
            size = read_mark(typed.lstrip("-−–"), most)
            if size is None or not self._sent.text.strip():
                raise TightboundError(
                    f"An item needs a text, and points from -{points(most)} to {points(most)}."
                )
            value = RubricItem(
                text=self._sent.text.strip(), points=-size if typed[0] in "-−–" else size
            )
        topic = Topic("item", question, self._sent.item or secrets.token_hex(4))
        return self._record([self._draft([topic], value)])

    def restore(self) -> list[str]:
        """Log an earlier decision's value again, to settle a conflict or reconfirm a mark."""
        topics = self._book.topics_of(decision := self._chosen())
        work = self._view.work_of(topics[0].subject)
        return self._record([self._draft(topics, decision.value, work)])

    def undo(self) -> list[str]:
        """Undo a decision by logging the values that it replaced. A conflicting one stays."""
        decision, drafts = self._chosen(), []
        for topic in self._book.topics_of(decision):
            self._refuse_unseen([topic])
            own = [d for d in self._book.latest(topic) if d is decision or d.undoes]
            fields = {"replaces": ids_of(own), "undoes": decision.id, **self._origin}
            earlier = [d for d in self._book.history(topic) if d.id in decision.replaces]
            before = [(d.value, d.version) for d in earlier] or [(None, WorkVersion())]
            for value, version in before:
                drafts.append(self._book.draft([topic], value, version=version, **fields))
        return self._record(drafts)

    def _chosen(self) -> Decision:
        decision = self._book.by_id.get(self._sent.decision)
        if decision is None or not self._book.topics_of(decision):
            raise TightboundError("That decision is about nothing in this class. Reload the page.")
        return decision

    def _worth(self, question: str) -> float:
        if question not in self._book.settings.written:
            raise TightboundError(f"{question} is no written question. Reload the page.")
        return self._book.settings.written[question]

    def _mark_value(self, question: str, new: TypedMark, most: float) -> Value:
        items, typed = rubric_items(self._book, question), read_mark(new.points, most)
        if typed is None and new.points.strip():
            raise TightboundError(
                f"A mark here is a number from 0 to {points(most)}, to two decimals."
            )
        if not items.keys() >= set(new.ticks):
            raise TightboundError("Someone has removed that rubric item. Reload the page.")
        ticks = [item for item in items if item in new.ticks]
        return make_mark(items, ticks, typed, most) if ticks or typed is not None else None

    def _team_topics(self, work: GradedWork, kind: DecisionKind, question: str) -> list[Topic]:
        """Return the topics of the team's members, except any who were marked differently."""
        book = self._book
        held = [
            [
                comparable_value(book, decision)
                for decision in team_decisions(book, student, kind, question)
            ]
            for student in work.students
        ]
        members = zip(work.students, held, strict=True)
        return [Topic(kind, question, student.id) for student, own in members if own == held[0]]

    def _draft(self, topics: list[Topic], value: Value, work: GradedWork | None = None) -> Decision:
        self._refuse_unseen(topics)
        version = WorkVersion()
        if group := self._view.groups.get(topics[0]):
            version = WorkVersion(score=max(group.scores))
        elif work and (attempt := work.student.attempt):
            outcome, answers = work.outcomes.get(topics[0].question), work.student.answers_digest
            score = outcome.score if outcome else None
            version = WorkVersion(submission=attempt.digest, answers=answers, score=score)
        return self._book.draft(topics, value, version=version, **self._origin)

    def _refuse_unseen(self, topics: list[Topic]) -> None:
        """Raise if a decision on these topics was made after the marker's page was drawn."""
        unseen = [
            d for topic in topics for d in self._book.standing(topic) if d.id not in self._sent.seen
        ]
        if unseen:
            what = describe_topic(self._book, topics[0], with_name=False)
            raise EditConflict(
                f"Since this page was opened, {what} has been set to "
                f"{describe_value(self._book, unseen[-1])} by {describe_author(unseen[-1])}.",
                ids_of(unseen),
            )

    def _record(self, drafts: list[Decision]) -> list[str]:
        self._book.record(drafts)
        return ids_of(drafts)
