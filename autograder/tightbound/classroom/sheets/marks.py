"""The sheets in which staff enter marks, comments and late days.

A sheet is written once and never again. Students or questions that turn up later get a new one,
and all `marks*.csv` are read together, so each marker can also keep a copy of their own.
"""

from __future__ import annotations

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tightbound.classroom.people import (
    IdIndex,
    Index,
    Person,
    could_be_namesakes,
    spellings,
    squash,
)
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.tables import (
    Row,
    Table,
    as_text,
    points,
    read_number,
    read_table,
    write_table,
)
from tightbound.errors import TightboundError
from tightbound.text import inert

VERSION_HEADING = "marks format 1"
_LATE_DAYS, _COMMENT = "late days", "comment"
_NOT_ENTERED = ("", "-", "–", "—")


@dataclass
class Marks:
    points: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # By question; "" for the whole.
    late_days: int | None = None


@dataclass
class MarkBook:
    marks: dict[Person, Marks] = field(default_factory=lambda: defaultdict(Marks))
    has_cells: dict[Person, set[str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def of(self, student: Student) -> Marks:
        """A group is marked once: what a member's own row leaves blank comes from the others'."""
        merged = Marks()
        for marks in (self.marks[person] for person in [*student.team, student.person]):
            merged.points |= marks.points
            merged.comments |= {name: text for name, text in marks.comments.items() if name}
            if marks.late_days is not None:
                merged.late_days = marks.late_days
        if own := self.marks[student.person].comments.get(""):
            merged.comments[""] = own
        return merged


def read_marks(folder: Path, students: list[Student], written: dict[str, float]) -> MarkBook:
    reader = _Reader(students, written)
    for path in sorted(folder.glob("marks*")):
        if path.suffix.lower() == ".csv":
            reader.read(read_table(path, reader.meaning))
        elif path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            reader.book.notices.append(f"{path.name} was not read. Save it as CSV.")
    if problems := [*reader.problems, *_split_groups(reader.book, students, written)]:
        more = [f"... and {len(problems) - 20} more."] * (len(problems) > 20)
        raise TightboundError("\n".join([*problems[:20], *more, "No grade was changed."]))
    return reader.book


def _split_groups(
    book: MarkBook, students: list[Student], written: dict[str, float]
) -> Iterator[str]:
    for student, name in itertools.product(students, written):
        given = {book.marks[person].points.get(name) for person in student.team} - {None}
        if len(given) > 1 and name not in book.marks[student.person].points:
            yield (
                f"{student.person.name} ({student.id}) has no mark for {name}, and the others of their "
                "group have different ones. Enter theirs."
            )


def new_sheet(
    folder: Path, book: MarkBook, answers: dict[Student, str], written: dict[str, float]
) -> tuple[str, bytes] | None:
    """The name and content of a sheet for those who lack a row, or a cell for some question."""
    needed = {*written, _LATE_DAYS}
    lacking = [student for student in answers if needed - book.has_cells.get(student.person, set())]
    if not lacking:
        return None
    pairs = [(f"{name} (max {points(most)})", f"{name} comment") for name, most in written.items()]
    blank = [*itertools.chain(*pairs), _LATE_DAYS, _COMMENT, VERSION_HEADING]
    rows = [
        [student.id, student.person.name, answers[student], *[""] * len(blank)]
        for student in lacking
    ]
    names = (f"marks{f'-{number}' * (number > 1)}.csv" for number in itertools.count(1))
    table = [["id", "name", "answers", *blank], *([*map(as_text, row)] for row in rows)]
    return next(n for n in names if not (folder / n).exists()), write_table(table, bom=True)


class _Reader:
    def __init__(self, students: list[Student], written: dict[str, float]) -> None:
        self.book = MarkBook()
        self.problems: list[str] = []
        self._written = written
        self._entered: dict[tuple[Person, str], tuple[float, str]] = {}
        self._students = {student.person: student for student in students}
        people = list(self._students)
        self._by_row_id = IdIndex(people, lambda person: [inert(self._students[person].id).strip()])
        self._by_other_id = IdIndex(people, lambda person: self._students[person].aliases)
        self._by_name = Index(people, lambda person: spellings(person.name))
        columns = [*written, *(f"{name} comment" for name in written)]
        self._meanings = {squash(c): c for c in [*columns, "id", "name", _LATE_DAYS, _COMMENT]}

    def meaning(self, heading: str) -> str | None:
        bare = squash(re.sub(r"[(（/\[].*", "", heading))
        return self._meanings.get(bare) or self._meanings.get(bare.removesuffix("s"))

    def read(self, table: Table) -> None:
        columns = self._columns(table)
        for row in table.rows:
            cells = {meaning: row.text(column) for meaning, column in columns.items()}
            who, name = cells.pop("id"), cells.pop("name", "")
            entries = {meaning: text for meaning, text in cells.items() if text not in _NOT_ENTERED}
            person = self._owner(who, name, table.place(row), has_entries=bool(entries))
            if person:
                self.book.has_cells.setdefault(person, set()).update(cells)
                for meaning, text in entries.items():
                    self._enter(person, meaning, text, table, row)

    def _columns(self, table: Table) -> dict[str, int]:
        columns: dict[str, int] = {}
        for column, heading in enumerate(table.header):
            plain = squash(heading)
            if meaning := self.meaning(heading):
                if columns.setdefault(meaning, column) != column:
                    self.problems.append(f"{table.path} has two columns for {meaning}.")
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

    def _owner(self, who: str, name: str, place: str, has_entries: bool) -> Person | None:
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
            self.book.notices.append(
                f"{place}: {f'{who} {name}'.strip() or 'this row'} is not in the class, "
                "so those marks were not counted."
            )
        return None

    def _fits(self, name: str, person: Person) -> bool:
        attempt = self._students[person].attempt
        known = [person, *(attempt.people if attempt else [])]
        return any(could_be_namesakes(name, inert(who.name)) for who in known)

    def _enter(self, person: Person, meaning: str, text: str, table: Table, row: Row) -> None:
        marks, place = self.book.marks[person], table.place(row)
        if meaning not in (*self._written, _LATE_DAYS):
            question = meaning.removesuffix(_COMMENT).strip()
            if text not in (earlier := marks.comments.get(question, "")):
                marks.comments[question] = f"{earlier}\n{text}".strip()
            return
        number = self._number(meaning, text)
        if number is None:
            wanted = "a whole number of days"
            if meaning in self._written:
                wanted = f"a mark from 0 to {points(self._written[meaning])}, to two decimals"
            self.problems.append(f'{place}: {meaning} is "{text[:40]}", but should be {wanted}.')
            return
        first, first_place = self._entered.setdefault((person, meaning), (number, place))
        if first != number:
            self.problems.append(
                f"{place}: {meaning} of {person.name or person.key} is {points(number)}, "
                f"but {first_place} says {points(first)}."
            )
        elif meaning == _LATE_DAYS:
            marks.late_days = int(number)
        else:
            marks.points[meaning] = number

    def _number(self, meaning: str, text: str) -> float | None:
        most = self._written.get(meaning, 366)
        mark, slash, out_of = text.partition("/")
        number = read_number(mark.strip())
        if (
            number is None
            or not 0 <= number <= most
            or (slash and read_number(out_of.strip()) != most)
        ):
            return None
        rounded = round(number, 2 * (meaning != _LATE_DAYS))
        return rounded if abs(rounded - number) < 1e-9 else None
