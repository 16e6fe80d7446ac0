"""Reads the class list from a plain roster, a Canvas gradebook or a Moodle grading worksheet."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tightbound.classroom.people import ROUNDED_ID, Person, squash
from tightbound.classroom.roster.headings import column_kind, find_columns
from tightbound.classroom.tables import Row, Table, read_number, read_table
from tightbound.course.timestamps import read_moments
from tightbound.errors import TightboundError

_STAFF_ROLES = {"instructor", "teacher", "ta", "teachingassistant", "reader", "grader", "observer"}
_PARTICIPANT = re.compile(r"\D+(\d+)\D*")

RosterKind = Literal["canvas", "moodle", ""]


@dataclass
class Roster:
    """A class list: its table, the platform it is from, and the person in each row."""

    table: Table
    kind: RosterKind
    columns: dict[str, int]
    rows: list[tuple[Row, Person]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    unread_time: str = ""  # Where the first time stands that could not be read.

    @property
    def people(self) -> list[Person]:
        return list(dict.fromkeys(person for _, person in self.rows))


def read_roster(path: Path) -> Roster:
    """Read a plain roster, a Canvas gradebook or a Moodle worksheet, whichever the file is."""
    table = read_table(path, column_kind)
    columns = find_columns(table.header)
    roster = Roster(table, _kind(table, columns), columns, notices=table.notices)
    if roster.kind == "moodle":
        _place_worksheet_columns(table, columns)
    if not columns.keys() & {"id", "student_id", "canvas_id", "login", "email", "name", "last"}:
        raise TightboundError(
            f"{path} has no header row that says who is who. "
            "Head its columns with some of: id, name, email, login, group."
        )
    seen: dict[str, tuple[Row, Person]] = {}
    for row in table.rows:
        if roster.kind == "canvas" and not row.text(columns["id"]) and not seen:
            continue  # Points Possible and the posting policy, in whatever language.
        person = _person(roster, row)
        if _is_no_student(roster, row, person):
            roster.notices.append(f"{table.place(row)} names no student, and was skipped.")
            continue
        first_row, first = seen.setdefault(person.key.casefold(), (row, person))
        if first is not person:
            _check_repeat(table.place(row), person, first_row.line, first)
            first.learn_from(person)
        roster.rows.append((row, first))
    if not roster.rows:
        raise TightboundError(f"{path} lists no students.")
    _read_times(roster)
    return roster


def _read_times(roster: Roster) -> None:
    """Set when each student handed in and their own due date, unless either is unreadable."""
    columns = roster.columns
    texts = [
        text
        for row, _ in roster.rows
        for text in (row.text(columns.get("submitted")), _own_date(roster, row))
    ]
    times = list(zip(texts, read_moments(texts), strict=True))
    for (row, person), submitted, due in zip(roster.rows, times[::2], times[1::2], strict=True):
        unread = [text for text, time in (submitted, due) if re.search(r"\d", text) and not time]
        if unread:
            roster.unread_time = roster.unread_time or (
                f'{roster.table.place(row)}: "{unread[0]}" is not a time that can be read in only '
                "one way, so no late penalty was taken. Write times like 2031-02-10 21:14."
            )
        else:
            person.submitted, person.due = person.submitted or submitted[1], person.due or due[1]


def _own_date(roster: Roster, row: Row) -> str:
    """Return the text of a student's own due date, which Moodle may put in their status."""
    status = row.text(roster.columns.get("status")) if roster.kind == "moodle" else ""
    # From Moodle 4.5, empty parts follow it, each after a dash.
    extension = re.search(r": ([^:]*\d:\d\d[^:]*?)( +-)*$", status)
    return extension[1] if extension else row.text(roster.columns.get("due"))


def _maximum_column(table: Table) -> int | None:
    """Return the index of Moodle's Maximum Grade column: the last with one number throughout."""
    for column in reversed(range(2, len(table.header))):
        cells = [cell for row in _participants(table) if (cell := row.text(column))]
        values = set(map(read_number, cells))
        if len(values) == 1 and all(values):
            return column
    return None


def _participants(table: Table) -> list[Row]:
    rows = [row for row in table.rows if _PARTICIPANT.fullmatch(row.text(0))]
    return [row for row in rows if sum(map(bool, row.cells)) > 1]


def _kind(table: Table, columns: dict[str, int]) -> RosterKind:
    """Return "canvas" or "moodle" if the table is that platform's export, and otherwise ""."""
    headings = set(map(squash, table.header))
    if {"identifier", "grade"} <= headings:
        return "moodle"
    # In every language, two headings are like "Last modified (grade)".
    bracketed = sum(bool(re.search(r"[(（]\D+[)）]", heading)) for heading in table.header)
    mostly_participants = 2 * len(_participants(table)) > len(table.rows)
    if bracketed > 1 and mostly_participants and _maximum_column(table):
        return "moodle"
    if "id" not in columns:
        return ""
    has_assignments = any(re.search(r"[(（]\d+[)）]\s*$", heading) for heading in table.header)
    has_points_row = any(not row.text(columns["id"]) for row in table.rows[:1])
    is_gradebook = (
        headings & {"sisuserid", "sisloginid"}
        or (has_assignments and ("section" in headings or has_points_row))
        or any(squash(row.cells[0]) == "pointspossible" for row in table.rows[:3])
    )
    return "canvas" if is_gradebook else ""


def _place_worksheet_columns(table: Table, columns: dict[str, int]) -> None:
    """Find Moodle's columns by their order, since their headings follow the teacher's language."""
    columns.setdefault("id", 0)
    headings = list(map(squash, table.header))
    if "maximumgrade" in headings:
        columns["maximum"] = headings.index("maximumgrade")
    elif "grade" not in headings and (maximum := _maximum_column(table)):
        columns["maximum"] = maximum
    if "maximum" in columns:
        columns["grade"] = (
            headings.index("grade") if "grade" in headings else columns["maximum"] - 1
        )
    for column in range(1, len(table.header)):
        values = [row.text(column) for row in _participants(table)]
        if values and all(re.fullmatch(r"\S+@\S+", value) for value in values):
            columns.setdefault("email", column)
        # With anonymous marking there is no name, and the status stands in its place.
        elif column == 1 and column not in columns.values() and 2 * len(set(values)) > len(values):
            columns.setdefault("name", column)


def _person(roster: Roster, row: Row) -> Person:
    def cell(kind: str) -> str:
        return row.text(roster.columns.get(kind))

    if any("\n" in cell(kind) for kind in ("id", "student_id", "login", "email")):
        raise TightboundError(f"{roster.table.place(row)}: an id runs over several lines.")
    if ROUNDED_ID.fullmatch(rounded := cell("id") or cell("student_id")):
        raise TightboundError(
            f"{roster.table.place(row)}: a spreadsheet has rounded the id to {rounded}. "
            "Use the file as it was downloaded, or format that column as text."
        )
    person = Person(
        name=cell("name") or f"{cell('first')} {cell('last')}".strip(),
        id=cell("id"),
        student_id=cell("student_id"),
        login=cell("login"),
        email=cell("email"),
        groups={cell("group")} - {""},
        draft=squash(cell("status")).startswith("draft"),
        is_student=squash(cell("role")) not in _STAFF_ROLES,
    )
    if roster.kind == "canvas":
        person.id = person.id.removesuffix(".0")
        person.platform, person.account = "canvas", person.id
        person.is_student = squash(person.name) not in ("studenttest", "teststudent")
    elif roster.kind == "moodle":
        number = re.fullmatch(r"\D*(\d+)\D*", person.id)
        person.id = number[1] if number else person.id
        person.platform, person.account = "moodle", person.id
        if "group" not in roster.columns:  # It may be there under a heading we cannot read.
            between = range(2, roster.columns.get("maximum", 0) - 1)
            person.groups = {row.text(c) for c in between if c not in roster.columns.values()}
    elif cell("canvas_id"):
        person.platform, person.account = "canvas", cell("canvas_id")
    return person


def _is_no_student(roster: Roster, row: Row, person: Person) -> bool:
    """Return True for a row of totals, a rule, or a footer such as "Total: 41 students"."""
    if squash(person.key) in ("", "total", "average", "mean", "sum"):
        return True
    filled = [text for cell in row.cells if (text := cell.strip())]
    alone = len(filled) == 1 and len(roster.table.header) > 1
    return alone and bool(roster.kind or re.search(r":|^#|^\d+ students", filled[0]))


def _check_repeat(place: str, person: Person, first_line: int, first: Person) -> None:
    """Raise if two roster rows with one id may be different students."""
    if person.key == person.name and not person.id:
        raise TightboundError(
            f"{place}: {person.name} is also on line {first_line}. Add ids to tell them apart."
        )
    if squash(person.name) != squash(first.name):
        raise TightboundError(
            f"{place}: {person.name} has the id {person.key}, "
            f"but so has {first.name} on line {first_line}."
        )
