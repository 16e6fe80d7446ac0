"""The rubrics: the items in the course's file, as staff have changed them on the marking page.

The file's items have no ids. So each version of the file is matched against the one before it, and
the differences are recorded as decisions. A tick names its item's id, and so stays with it.
"""

from __future__ import annotations

import difflib
import itertools
from typing import Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from tightbound.classroom.decisions.book import DecisionBook, ids_of, not_replaced
from tightbound.classroom.decisions.decision import Decision, RubricItem, Topic, Value, digest_of
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.text import decode

_REWORDED = 0.6  # difflib's own limit for a close match.


class Criterion(BaseModel):
    """A rubric item as the course's file gives it."""

    points: float = Field(allow_inf_nan=False)
    text: str = Field(alias="for")


class Rubric(BaseModel):
    """A written question's model answer and rubric items, from the course's file."""

    answer: str
    rubric: list[Criterion]


class _Rubrics(BaseModel):
    version: Literal[1]
    questions: dict[str, Rubric]


def read_rubrics(assignment: Assignment) -> dict[str, Rubric]:
    """Return the rubrics in solutions/written/ by question, or none if there is no file."""
    path = assignment.rubrics
    if not path.is_file():
        return {}
    try:
        return _Rubrics.model_validate(yaml.safe_load(decode(path.read_bytes()))).questions
    except yaml.YAMLError as error:
        raise TightboundError(f"{path} is not valid YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise TightboundError(
            f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None


def rubric_items(book: DecisionBook, question: str) -> dict[str, RubricItem]:
    """Return a question's rubric items by id: the rubric file's, then those added in marking."""
    topics = [Topic("item", question, item) for item in book.subjects("item", question)]
    by_age = sorted(topics, key=lambda topic: book.history(topic)[0].at)
    order = dict.fromkeys([*_file_order(book, question), *(topic.subject for topic in by_age)])
    current = {item: book.current(Topic("item", question, item)) for item in order}
    return {item: d.value for item, d in current.items() if d and isinstance(d.value, RubricItem)}


def earnable(items: dict[str, RubricItem]) -> float:
    """Return the sum of a rubric's positive items, which is the most that it can award."""
    return round(sum(item.points for item in items.values() if item.points > 0), 2)


def record_rubric_changes(book: DecisionBook, rubrics: dict[str, Rubric]) -> None:
    """Log as decisions the changes to the course's rubric file since it was last read."""
    for question in book.settings.written:
        if question not in rubrics:
            continue
        new = [RubricItem(text=each.text, points=each.points) for each in rubrics[question].rubric]
        old = {
            item: last[-1].value.text
            for item in _file_order(book, question)
            if (last := _from_file(book, Topic("item", question, item)))
            and isinstance(last[-1].value, RubricItem)
        }
        ids = _match_item_ids([item.text for item in new], old)
        items = dict.fromkeys(old) | dict(zip(ids, new, strict=True))
        values: dict[Topic, Value] = {Topic("item", question, i): v for i, v in items.items()}
        values[Topic("item order", question)] = tuple(ids)
        changes = []
        for topic, value in values.items():
            last = _from_file(book, topic)
            if [decision.value for decision in last] != [value]:
                # It replaces only the file's own last word, so a change on the page is not lost.
                same_id = digest_of(topic, repr(value), ids_of(last))  # On every machine.
                origin = {"by": "the rubric file", "source": "rubric file", "id": same_id}
                changes.append(book.draft([topic], value, replaces=ids_of(last), **origin))
        book.record(changes)


def _from_file(book: DecisionBook, topic: Topic) -> list[Decision]:
    """Return the latest decisions on the topic that came from the rubric file."""
    return not_replaced([d for d in book.history(topic) if d.source == "rubric file"])


def _file_order(book: DecisionBook, question: str) -> tuple[str, ...]:
    last = book.current(Topic("item order", question))
    return last.value if last and isinstance(last.value, tuple) else ()


def _match_item_ids(texts: list[str], old: dict[str, str]) -> list[str]:
    """Return an id for each rubric item's text, reusing that of the old item it rewords."""
    likeness = [
        (difflib.SequenceMatcher(None, text, old[item]).ratio(), place, item)
        for (place, text), item in itertools.product(enumerate(texts), old)
    ]
    ids: dict[int, str] = {}
    for ratio, place, item in sorted(likeness, key=lambda pair: -pair[0]):
        if ratio >= _REWORDED and place not in ids and item not in ids.values():
            ids[place] = item
    for place, text in enumerate(texts):
        if place in ids:
            continue
        former = list(old)[place] if len(old) == len(texts) else None
        taken = {*old, *ids.values()}
        fresh = (item for n in itertools.count() if (item := digest_of(text, n)[:8]) not in taken)
        ids[place] = former if former and former not in ids.values() else next(fresh)
    return [ids[place] for place in range(len(texts))]
