"""overrides.csv, in which staff set a question's score for one student or for everyone."""

from __future__ import annotations

import difflib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tightbound.classroom.people import Person, squash
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.owners import RowOwners, read_mark
from tightbound.classroom.tables import Row, Table, points, read_table, write_table
from tightbound.errors import TightboundError

FILE_NAME = "overrides.csv"
EVERYONE = "everyone"
_HEADINGS = ["id", "name", "question", "score", "reason"]
_VERSION_HEADING = "overrides format 1"
BLANK_SHEET = write_table([[*_HEADINGS, _VERSION_HEADING]], encoding="utf-8-sig")


@dataclass(frozen=True)
class Override:
    score: float
    reason: str
    for_everyone: bool
    row: Row = field(compare=False)


@dataclass
class Overrides:
    table: Table | None = None
    columns: dict[str, int] = field(default_factory=dict)
    # By question. The key None stands for everyone.
    of: dict[Person | None, dict[str, Override]] = field(default_factory=lambda: defaultdict(dict))
    notices: list[str] = field(default_factory=list)


def read_overrides(folder: Path, students: list[Student], worth: dict[str, float]) -> Overrides:
    owners = RowOwners(students)
    sheet = Overrides(notices=owners.notices)
    for path in sorted(folder.glob("overrides*")):
        if path.name != FILE_NAME:
            sheet.notices.append(f"{path.name} was not read. Only {FILE_NAME} is.")
    if not (folder / FILE_NAME).exists():
        return sheet
    sheet.table = table = read_table(folder / FILE_NAME, lambda cell: squash(cell) in _HEADINGS)
    sheet.columns = _columns(table)
    sheet.notices += table.notices
    for row in table.rows:
        who, name, question, text, reason = (row.text(sheet.columns.get(h)) for h in _HEADINGS)
        place, for_everyone = table.place(row), who.lower() == EVERYONE
        person = None if for_everyone else owners.find(who, name, place)
        if person is None and not for_everyone:
            continue
        question = next((known for known in worth if known.lower() == question.lower()), question)
        try:
            score = read_override(question, text, reason, worth)
        except TightboundError as problem:
            owners.problems.append(f"{place}: {problem}")
            continue
        override = Override(score, reason, for_everyone, row)
        first = sheet.of[person].setdefault(question, override)
        if first is not override:
            owners.problems.append(
                f"{place}: line {first.row.line} also sets {question} for {who}. Keep one."
            )
    owners.stop_at_problems()
    return sheet


def read_override(question: str, text: str, reason: str, worth: dict[str, float]) -> float:
    """The score that a row sets. Raises where the row is not in order."""
    if question not in worth:
        close = difflib.get_close_matches(question, worth, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The questions are {', '.join(worth)}."
        raise TightboundError(f'"{question[:40]}" is no question. {hint}')
    most = worth[question]
    score = most if text.lower() == "full" else read_mark(text, most)
    if score is None:
        raise TightboundError(
            f'The score is "{text[:40]}", but should be from 0 to {points(most)}, or "full".'
        )
    if not reason.strip():
        raise TightboundError("Give a reason. The student's feedback shows it.")
    return score


def _columns(table: Table) -> dict[str, int]:
    headings = list(map(squash, table.header))
    for heading, plain in zip(table.header, headings, strict=True):
        if plain.startswith("overridesformat") and plain != squash(_VERSION_HEADING):
            raise TightboundError(f"{table.path} is in {heading}. This reads {_VERSION_HEADING}.")
    if lacking := [name for name in _HEADINGS if name not in headings and name != "name"]:
        raise TightboundError(
            f"{table.path} has no {lacking[0]} column. Its header is: {','.join(_HEADINGS)}."
        )
    return {name: headings.index(name) for name in _HEADINGS if name in headings}
