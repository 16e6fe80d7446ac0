"""Reads and lays out the marks sheets: a row a student, with marks, comments and late days."""

from __future__ import annotations

import difflib
import re
from functools import partial
from pathlib import Path

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.conflicts import comparable_value
from tightbound.classroom.decisions.decision import DecisionKind, Mark, Topic
from tightbound.classroom.decisions.marks import make_mark, merged_comments
from tightbound.classroom.decisions.rubrics import rubric_items
from tightbound.classroom.people import squash
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.sheet import DASHES, NewSheet, Sheet, SheetEntry, require_format
from tightbound.classroom.tables import read_mark, read_number, read_table
from tightbound.errors import TightboundError
from tightbound.reports.feedback import points

VERSION_HEADING = "marks format 1"
_LATE_DAYS, _COMMENT = "late days", "comment"
_MAX_LATE_DAYS = 366


def columns_of(book: DecisionBook) -> dict[str, tuple[DecisionKind, str]]:
    """Return the kind of decision and the question of each column that staff fill in."""
    columns: dict[str, tuple[DecisionKind, str]] = {}
    for name in book.settings.written:
        columns |= {name: ("mark", name), f"{name} comment": ("comment", name)}
    return columns | {_LATE_DAYS: ("late days", ""), _COMMENT: ("comment", "")}


def read_marks_sheet(path: Path, book: DecisionBook) -> Sheet:
    return _MarksReader(path, book).read()


def new_marks_sheet(book: DecisionBook, students: list[Student]) -> NewSheet:
    """Return a marks sheet for these students, filled in with the marks so far."""
    written, columns = book.settings.written, columns_of(book)
    headings = [f"{c} (max {points(written[c])})" if c in written else c for c in columns]
    sheet = NewSheet(["id", "name", "answers", *headings, VERSION_HEADING], [], [])
    for student in students:
        topics = [Topic(kind, question, student.id) for kind, question in columns.values()]
        answers = " ".join(student.answer_files) or ("none found" if written else "")
        cells = [student.id, student.person.name, answers, *(_cell(book, s) for s in topics)]
        sheet.rows.append(cells)
        sheet.topics += topics
    return sheet


def _cell(book: DecisionBook, topic: Topic) -> str:
    if topic.kind == "comment":
        return merged_comments(book.standing(topic))
    meanings = (comparable_value(book, decision) for decision in book.standing(topic))
    return " or ".join(dict.fromkeys(points(m) for m in meanings if isinstance(m, int | float)))


class _MarksReader:
    def __init__(self, path: Path, book: DecisionBook) -> None:
        self._book = book
        self._written = book.settings.written
        ticks = [f"{name} rubric" for name in self._written]
        names = [*ticks, *columns_of(book), "id", "name"]
        self._names = {squash(name): name for name in names} | {name: name for name in names}
        self._table = read_table(path, self._name_of)
        self._sheet = Sheet(self._table, len(self._table.header), notices=self._table.notices)
        self._columns = self._find_columns()

    def read(self) -> Sheet:
        filled_in = {c: topic for c, topic in columns_of(self._book).items() if c in self._columns}
        for row in self._table.rows:
            cells = {name: row.text(column) for name, column in self._columns.items()}
            is_blank = all(cells[column] in ("", *DASHES) for column in filled_in)
            name, place = cells.get("name", ""), self._table.place(row)
            if student := self._sheet.owner(self._book, row, cells["id"], name, is_blank):
                for column, (kind, question) in filled_in.items():
                    topic = Topic(kind, question, student.id)
                    ticks = cells.get(f"{column} rubric", "")
                    self._add(topic, self._entry(topic, cells[column], ticks, place), column)
        return self._sheet

    def _name_of(self, heading: str) -> str | None:
        """Return the column that a heading means. An exact name wins, so q1_1 is never q11."""
        bare = re.sub(r"[(（/\[].*", "", heading).strip()
        spellings = bare, squash(bare), squash(bare).removesuffix("s")
        return next(filter(None, map(self._names.get, spellings)), None)

    def _find_columns(self) -> dict[str, int]:
        table, columns = self._table, dict[str, int]()
        require_format(table, VERSION_HEADING)
        for column, heading in enumerate(table.header):
            if name := self._name_of(heading):
                if columns.setdefault(name, column) != column:
                    self._sheet.problems.append(f"{table.path} has two columns for {name}.")
            elif squash(heading) != "answers" and any(row.text(column) for row in table.rows):
                close = difflib.get_close_matches(heading, self._names.values(), n=1)
                hint = f" Did you mean {close[0]}?" if close else ""
                self._sheet.notices.append(
                    f'{table.path.name}: the column "{heading}" is no written question, '
                    f"so it was not counted.{hint}"
                )
        if "id" not in columns:
            raise TightboundError(f"{table.path} has no id column. Put its header row back.")
        return columns

    def _entry(self, topic: Topic, text: str, ticks: str, place: str) -> SheetEntry:
        if text in ("", *DASHES):
            return SheetEntry(text and DASHES[0], place)
        if topic.kind == "comment":
            comment = re.sub(r"\r\n?", "\n", text)
            return SheetEntry(comment, place, lambda: comment)
        number = read_number(text)
        plain = text if number is None else repr(number)
        if topic.kind == "late days":
            return SheetEntry(plain, place, partial(_late_days, text))
        heading = self._table.header[self._columns[topic.question]]
        found = re.search(r"[(（/\[]\D*(\d+([.,]\d+)?)\D*$", heading)
        stated = read_number(found[1]) if found else None
        value = partial(self._mark, topic.question, text, ticks, stated)
        return SheetEntry(f"{plain} of {stated}" if stated else plain, place, value)

    def _mark(self, question: str, text: str, ticks: str, stated: float | None) -> Mark:
        """Parse a cell as a mark out of the maximum in its heading, which may be out of date."""
        worth = self._written[question]
        most = stated or worth
        typed = read_mark(text, most)
        note = f"Its heading says {points(most)}, and the question is now worth {points(worth)}."
        if typed is None:
            raise TightboundError(
                f'{question} is "{text[:40]}", but should be a mark from 0 to {points(most)}, '
                f"to two decimals.{f' {note}' if most != worth else ''}"
            )
        items = rubric_items(self._book, question) if ticks and most == worth else {}
        numbers = set(map(int, re.findall(r"[0-9]{1,3}", ticks)))
        ticked = [item for number, item in enumerate(items, 1) if number in numbers]
        return make_mark(items, ticked, typed, most)

    def _add(self, topic: Topic, entry: SheetEntry, column: str) -> None:
        """Add a cell to the parsed sheet, or a problem if the student's other row disagrees."""
        first = self._sheet.entries.setdefault(topic, entry)
        if first.text in ("", *DASHES):
            self._sheet.entries[topic] = entry if entry.text else first
        elif entry.text in ("", *DASHES, first.text):
            pass
        elif topic.kind == "comment":
            both = f"{first.text}\n{entry.text}"
            self._sheet.entries[topic] = SheetEntry(both, first.place, lambda: both)
        else:
            name = self._book.students[topic.subject].name
            self._sheet.problems.append(
                f"{entry.place}: {column} of {name} differs from {first.place}. Keep one."
            )


def _late_days(text: str) -> int:
    days = read_mark(text, _MAX_LATE_DAYS, decimals=0)
    if days is None:
        raise TightboundError(f'late days is "{text[:40]}", but should be a whole number of days.')
    return int(days)
