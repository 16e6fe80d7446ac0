"""Finds the conflicting marks and outdated rubrics that staff must resolve before grades go out."""

from __future__ import annotations

from collections.abc import Iterator

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.decision import Decision, Mark, Topic
from tightbound.classroom.decisions.marks import mark_points, team_topics
from tightbound.classroom.decisions.rubrics import earnable, rubric_items
from tightbound.classroom.decisions.wording import describe_author, describe_topic, describe_value
from tightbound.errors import TightboundError
from tightbound.reports.feedback import points

_PROBLEMS_SHOWN = 20
_HOW_TO_CHOOSE = (
    "Choose with `tightbound mark`, which shows both. Or change the sheet's entry, to agree with "
    "the other or to - for none."
)


def comparable_value(book: DecisionBook, decision: Decision) -> object:
    """Return the value that shows whether two decisions agree. For a mark, its points."""
    if isinstance(decision.value, Mark):
        return mark_points(book, decision.question, decision.value)
    return decision.value


def is_in_conflict(book: DecisionBook, topic: Topic) -> bool:
    """Return True if several decisions are in force on the topic and their values differ."""
    if topic not in book.contested or topic.kind in ("comment", "item order"):
        return False
    asked = book.settings.written if topic.kind in ("mark", "item") else book.settings.worth
    if topic.question and topic.question not in asked:
        return False
    return len({comparable_value(book, decision) for decision in book.standing(topic)}) > 1


def conflicts(book: DecisionBook) -> list[Topic]:
    """Return the topics, such as a student's mark, on which markers have made rival decisions."""
    return sorted(topic for topic in book.contested if is_in_conflict(book, topic))


def raise_if_conflicts(book: DecisionBook) -> None:
    """Raise if markers disagree, or if a rubric no longer fits its question's points."""
    problems = [
        f"Staff disagree on {describe_topic(book, topic)}: "
        + " or ".join(
            f"{describe_value(book, decision)} ({describe_author(decision)})"
            for decision in book.standing(topic)
        )
        + "."
        for topic in conflicts(book)
    ]
    advice = [_HOW_TO_CHOOSE] if problems else []
    raise_if_any([*problems, *_teams_with_different_marks(book), *_outdated_rubrics(book)], *advice)


def raise_if_any(problems: list[str], *advice: str) -> None:
    """If there are problems, raise one TightboundError that lists them and then the advice."""
    lines = problems[:_PROBLEMS_SHOWN]
    if more := problems[_PROBLEMS_SHOWN:]:
        lines.append(f"... and {len(more)} more.")
    if lines:
        raise TightboundError("\n".join([*lines, *advice, "No grade was changed."]))


def _teams_with_different_marks(book: DecisionBook) -> Iterator[str]:
    """Yield a message for each unmarked student whose teammates have different marks."""
    for student in book.students.values():
        for question in book.settings.written:
            own, *others = map(book.current, team_topics(book, student, "mark", question))
            if not own and len({comparable_value(book, other) for other in others if other}) > 1:
                yield (
                    f"{student.name} ({student.id}) has no mark for {question}, and the others of "
                    "their group have different ones. Enter theirs."
                )


def _outdated_rubrics(book: DecisionBook) -> Iterator[str]:
    """Yield a message for each marked question whose points changed while its rubric did not."""
    for question, most in book.settings.written.items():
        total = earnable(rubric_items(book, question))
        topics = (Topic("mark", question, who) for who in book.subjects("mark", question))
        marks = (d.value for s in topics for d in book.standing(s) if isinstance(d.value, Mark))
        before = [
            m.out_of for m in marks if m.ticks and m.out_of != most and m.rubric_total == total
        ]
        if before and total not in (0, most):
            yield (
                f"{question} was marked out of {points(before[0])} and is now worth "
                f"{points(most)}, but its rubric still adds up to {points(total)}. Reweigh its "
                "items, in solutions/written/ or with `tightbound mark`, and the marks will follow."
            )
