"""The sheets in which staff enter marks, comments and late days.

A run never rewrites a sheet. Students or questions that turn up later get a new one, and all
`marks*.csv` are read together, so each marker can also keep a copy of their own.
"""

from __future__ import annotations

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tightbound.classroom.people import Person, squash
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.owners import RowOwners, read_mark
from tightbound.classroom.tables import (
    Row,
    Table,
    as_text,
    free_name,
    points,
    read_table,
    write_table,
)
from tightbound.errors import TightboundError

VERSION_HEADING = "marks format 1"
NOT_ENTERED = ("", "-", "–", "—")
CLEARED = "cleared"  # A mark that was taken back. Unlike a blank, it disagrees with an old copy.
_LATE_DAYS, _COMMENT = "late days", "comment"
_MAX_LATE_DAYS = 366


@dataclass
class Marks:
    points: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # By question; "" for the whole.
    ticks: dict[str, list[int]] = field(default_factory=dict)  # Rubric items, counted from 1.
    late_days: int | None = None


@dataclass(frozen=True)
class SheetRow:
    table: Table
    row: Row
    columns: dict[str, int]  # Such as "proof", "proof comment" and "proof rubric".


@dataclass
class MarkBook:
    marks: dict[Person, Marks] = field(default_factory=lambda: defaultdict(Marks))
    rows: dict[Person, list[SheetRow]] = field(default_factory=lambda: defaultdict(list))
    notices: list[str] = field(default_factory=list)

    def of(self, student: Student) -> Marks:
        """A group is marked once: what a member's own row leaves blank comes from the others'."""
        merged = Marks()
        for marks in (self.marks[person] for person in [*student.team, student.person]):
            merged.points |= marks.points
            merged.ticks |= marks.ticks
            merged.comments |= {name: text for name, text in marks.comments.items() if name}
            if marks.late_days is not None:
                merged.late_days = marks.late_days
        if own := self.marks[student.person].comments.get(""):
            merged.comments[""] = own
        return merged


def read_marks(folder: Path, students: list[Student], written: dict[str, float]) -> MarkBook:
    owners = RowOwners(students)
    reader = _Reader(owners, written)
    for path in sorted(folder.glob("marks*")):
        if path.suffix.lower() == ".csv":
            reader.read(read_table(path, reader.meaning))
        elif path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            owners.notices.append(f"{path.name} was not read. Save it as CSV.")
    owners.problems += _split_groups(reader.book, students, written)
    owners.stop_at_problems()
    return reader.book


def _split_groups(
    book: MarkBook, students: list[Student], written: dict[str, float]
) -> Iterator[str]:
    for student, name in itertools.product(students, written):
        given = {book.marks[person].points.get(name) for person in student.team} - {None}
        if len(given) > 1 and name not in book.marks[student.person].points:
            yield (
                f"{student.name} ({student.id}) has no mark for {name}, and the others of their "
                "group have different ones. Enter theirs."
            )


def new_sheet(
    folder: Path, book: MarkBook, students: list[Student], written: dict[str, float]
) -> tuple[str, bytes] | None:
    """The name and content of a sheet for those who lack a row, or a cell for some question."""
    needed = {*written, _LATE_DAYS}
    lacking = [s for s in students if needed.difference(*(r.columns for r in book.rows[s.person]))]
    if not lacking:
        return None
    pairs = [(f"{name} (max {points(most)})", f"{name} comment") for name, most in written.items()]
    blank = [*itertools.chain(*pairs), _LATE_DAYS, _COMMENT, VERSION_HEADING]
    table = [["id", "name", "answers", *blank]]
    for student in lacking:
        answers = " ".join(student.answer_files) or ("none found" if written else "")
        table.append(
            [*map(as_text, [student.id, student.person.name, answers]), *[""] * len(blank)]
        )
    return free_name(folder, "marks"), write_table(table, encoding="utf-8-sig")


class _Reader:
    def __init__(self, owners: RowOwners, written: dict[str, float]) -> None:
        self.book = MarkBook(notices=owners.notices)
        self._owners = owners
        self._problems = owners.problems
        self._written = written
        self._entered: dict[tuple[Person, str], tuple[str, str]] = {}
        extras = [f"{name} {extra}" for name in written for extra in ("comment", "rubric")]
        columns = [*extras, *written, "id", "name", _LATE_DAYS, _COMMENT]
        self._meanings = {squash(column): column for column in columns}

    def meaning(self, heading: str) -> str | None:
        bare = squash(re.sub(r"[(（/\[].*", "", heading))
        return self._meanings.get(bare) or self._meanings.get(bare.removesuffix("s"))

    def read(self, table: Table) -> None:
        self.book.notices += table.notices
        columns = self._columns(table)
        for row in table.rows:
            cells = {meaning: row.text(column) for meaning, column in columns.items()}
            who, name, place = cells.pop("id"), cells.pop("name", ""), table.place(row)
            entries = {meaning: text for meaning, text in cells.items() if text not in NOT_ENTERED}
            if person := self._owners.find(who, name, place, has_entries=bool(entries)):
                self.book.rows[person].append(SheetRow(table, row, columns))
                for meaning, text in entries.items():
                    self._enter(person, meaning, text, place)

    def _columns(self, table: Table) -> dict[str, int]:
        columns: dict[str, int] = {}
        for column, heading in enumerate(table.header):
            plain = squash(heading)
            if meaning := self.meaning(heading):
                if columns.setdefault(meaning, column) != column:
                    self._problems.append(f"{table.path} has two columns for {meaning}.")
            elif plain.startswith("marksformat") and plain != squash(VERSION_HEADING):
                raise TightboundError(
                    f"{table.path} is in {heading}. This reads {VERSION_HEADING}."
                )
            elif plain != "answers" and any(row.text(column) for row in table.rows):
                close = difflib.get_close_matches(heading, self._meanings.values(), n=1)
                hint = f" Did you mean {close[0]}?" if close else ""
                self.book.notices.append(
                    f'{table.path.name}: the column "{heading}" is no written question, '
                    f"so it was not counted.{hint}"
                )
        if "id" not in columns:
            raise TightboundError(f"{table.path} has no id column. Put its header row back.")
        return columns

    def _enter(self, person: Person, meaning: str, text: str, place: str) -> None:
        marks = self.book.marks[person]
        question, _, part = meaning.rpartition(" ")
        if meaning == _LATE_DAYS or meaning in self._written:
            self._enter_number(person, meaning, text, place)
        elif part == "rubric":
            marks.ticks[question] = [int(item) for item in re.findall(r"[0-9]{1,3}", text)]
        elif text not in (earlier := marks.comments.get(question, "")):
            marks.comments[question] = f"{earlier}\n{text}".strip()

    def _enter_number(self, person: Person, meaning: str, text: str, place: str) -> None:
        if meaning == _LATE_DAYS:
            number, wanted = read_mark(text, _MAX_LATE_DAYS, decimals=0), "a whole number of days"
        else:
            most = self._written[meaning]
            number, wanted = (
                read_mark(text, most),
                f"a mark from 0 to {points(most)}, to two decimals",
            )
        if number is None and text != CLEARED:
            self._problems.append(f'{place}: {meaning} is "{text[:40]}", but should be {wanted}.')
            return
        entry = points(number) or CLEARED
        first, first_place = self._entered.setdefault((person, meaning), (entry, place))
        if first != entry:
            self._problems.append(
                f"{place}: {meaning} of {person.name or person.key} is {entry}, "
                f"but {first_place} says {first}."
            )
        if number is None:
            return
        if meaning == _LATE_DAYS:
            self.book.marks[person].late_days = int(number)
        else:
            self.book.marks[person].points[meaning] = number
