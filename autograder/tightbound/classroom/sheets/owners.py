"""Finds the student whom a row of a sheet is about, and gathers what is wrong with the rows."""

from __future__ import annotations

import itertools
import re

from tightbound.classroom.people import (
    IdIndex,
    Index,
    Person,
    could_be_namesakes,
    spellings,
    squash,
)
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.tables import read_number
from tightbound.errors import TightboundError
from tightbound.text import inert

_PROBLEMS_SHOWN = 20


class RowOwners:
    def __init__(self, students: list[Student]) -> None:
        self.problems: list[str] = []
        self.notices: list[str] = []
        self._students = rows = {student.person: student for student in students}
        self._by_row_id = IdIndex(list(rows), lambda person: [inert(rows[person].id).strip()])
        self._by_other_id = IdIndex(list(rows), lambda person: rows[person].aliases)
        self._by_name = Index(rows, lambda person: spellings(person.name))

    def find(self, who: str, name: str, place: str, has_entries: bool = True) -> Person | None:
        named = self._by_name.find(squash(name))
        holders = [self._by_row_id.find(who), self._by_other_id.find(who)]
        # A sheet from before the roster was added goes by the platform's ids, not the roster's.
        found = [p for p in dict.fromkeys(itertools.chain(*holders)) if p in named]
        if len(found) != 1:
            found = holders[0] or holders[1]
        if re.fullmatch(r"\d[.,]\d+E\+\d+", who):  # A spreadsheet has rounded a long id.
            found = named
        if len(found) == 1 and (found[0] in named or (not named and self._fits(name, found[0]))):
            return found[0]
        if has_entries and len(found) == 1:
            self.problems.append(f"{place}: {who} is the id of {found[0].name}, not of {name}.")
        elif has_entries and (found or named):
            self.problems.append(
                f'{place}: the id "{who}" does not single out {name or "a student"}. '
                "Copy the id from grades.csv."
            )
        elif has_entries:
            self.notices.append(
                f"{place}: {f'{who} {name}'.strip() or 'this row'} is not in the class, "
                "so that row was not counted."
            )
        return None

    def stop_at_problems(self) -> None:
        lines = self.problems[:_PROBLEMS_SHOWN]
        if more := self.problems[_PROBLEMS_SHOWN:]:
            lines.append(f"... and {len(more)} more.")
        if lines:
            raise TightboundError("\n".join([*lines, "No grade was changed."]))

    def _fits(self, name: str, person: Person) -> bool:
        known = [person, *self._students[person].namings]
        return any(could_be_namesakes(name, inert(who.name)) for who in known)


def read_mark(text: str, most: float, decimals: int = 2) -> float | None:
    """From 4.5, 4,5 or 4.5/6. None for anything that is no mark out of `most`."""
    mark, slash, out_of = text.partition("/")
    number = read_number(mark.strip())
    if number is None or not 0 <= number <= most or (slash and read_number(out_of.strip()) != most):
        return None
    rounded = round(number, decimals)
    return rounded if abs(rounded - number) < 1e-9 else None
