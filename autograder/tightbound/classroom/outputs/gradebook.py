"""Fills in the instructor's own Canvas gradebook or Moodle worksheet, ready to import."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tightbound.classroom.grades.grade import Grade
from tightbound.classroom.outputs.grades_csv import autograded_points, total_points
from tightbound.classroom.people import squash, words
from tightbound.classroom.roster.lists import Roster
from tightbound.classroom.tables import Row, as_text, points, read_number, write_table
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError

_ASSIGNMENT = re.compile(r"(.*)[(（](\d+)[)）]\s*", re.DOTALL)
_NUMBERED = re.compile(r"\b(?:hw|homework|assignment|problem set|pset|ps) ?0*(\d+)")
_NOT_TO_GRADE = {"ex": "excused from it", "na": "not assigned it"}


@dataclass
class Gradebook:
    roster: Roster
    assignment: Assignment
    column: int | None  # None: Canvas is to create the assignment.
    worth: float
    notices: list[str] = field(default_factory=list)

    @property
    def file_name(self) -> str:
        return f"{self.roster.kind}-import.csv"

    def fill(self, grades: list[Grade]) -> bytes:
        """Students with no grade are left out: on import, an empty cell would erase one."""
        table = self.roster.table
        by_person = {grade.student.person: grade for grade in grades}
        filled = []
        for row, person in self.roster.rows:
            grade = by_person.get(person)
            score = self._score(grade) if grade else None
            if grade is None or score is None:
                continue
            if reason := _NOT_TO_GRADE.get(squash(row.text(self.column))):
                grade.flags.append(
                    f"Left out of {self.file_name}: the gradebook has them {reason}."
                )
            else:
                filled.append((row, score))
        rows = (
            self._canvas_rows(filled) if self.roster.kind == "canvas" else self._moodle_rows(filled)
        )
        return write_table(rows, table.delimiter, table.has_bom)

    def _score(self, grade: Grade) -> float | None:
        settings = self.assignment.settings
        if self.worth == autograded_points(settings):
            return grade.after_penalty(grade.autograded)
        if grade.score is None or not self.worth or not total_points(settings):
            return grade.score
        return grade.score * self.worth / total_points(settings)

    def _canvas_rows(self, filled: list[tuple[Row, float]]) -> list[list[str]]:
        table, columns = self.roster.table, self.roster.columns
        identity = ("id", "student_id", "login", "name", "first", "last", "section")
        width = 1 + max(columns.get(kind, 0) for kind in identity)
        if "section" not in columns:  # Then it may be there in another language.
            width = max(width, min(_assignment_columns(self.roster), default=0))
        if self.column is None:
            head = [[*table.header[:width], self.assignment.settings.title]]
        else:
            head = [[*table.header[:width], table.header[self.column]]]
        if possible := _points_possible(self.roster):
            head.append([*possible.cells[:width], *self._numbers([self.worth])])
        elif self.column is None:
            head.append(["    Points Possible", *[""] * (width - 1), *self._numbers([self.worth])])
        scores = self._numbers([score for _, score in filled])
        return head + [
            [*map(as_text, row.cells[:width]), score]
            for (row, _), score in zip(filled, scores, strict=True)
        ]

    def _moodle_rows(self, filled: list[tuple[Row, float]]) -> list[list[str]]:
        header = self.roster.table.header
        # The last column holds the teacher's own comments, and the upload stores them as they are.
        keep_last = len(header) - 1 > self.roster.columns["maximum"] and "(" not in header[-1]
        rows = [header]
        for (row, _), score in zip(filled, self._numbers([s for _, s in filled]), strict=True):
            cells = [score if n == self.column else as_text(c) for n, c in enumerate(row.cells)]
            rows.append([*cells[:-1], row.cells[-1]] if keep_last else cells)
        return rows

    def _numbers(self, values: list[float]) -> list[str]:
        """With the decimal mark that the export has, which is the one that the import expects."""
        table = self.roster.table
        decimals = (
            found[1]
            for row in table.rows
            for cell in row.cells[2:]
            if (found := re.fullmatch(r"\s*\d+([.,])\d\d?\s*", cell))
        )
        mark = next(decimals, "," if table.delimiter == ";" else ".")
        return [f"{value:.2f}".replace(".", mark) for value in values]


def open_gradebook(roster: Roster, assignment: Assignment, wanted: str | None) -> Gradebook:
    settings, path = assignment.settings, roster.table.path
    total = total_points(settings)
    if roster.kind == "canvas":
        column = _choose_column(roster, assignment, wanted)
        possible = _points_possible(roster)
        worth = read_number(possible.text(column)) if possible else None
    else:
        column = roster.columns["grade"]
        worth = read_number(roster.rows[0][0].text(roster.columns["maximum"]))
    book = Gradebook(roster, assignment, column, total if worth is None else worth)
    if column is None:
        book.notices.append(
            f"No column of {path.name} looks like {assignment.name}, so {book.file_name} adds one "
            f'called "{settings.title}". To fill an existing one, name it with --column.'
        )
    elif roster.kind == "canvas":
        book.notices.append(f'{book.file_name} fills the column "{roster.table.header[column]}".')
    if book.worth not in (0, total):
        how = f"the scores scaled from {points(total)}"
        if book.worth == autograded_points(settings):
            how = "the autograded points only"
        book.notices.append(
            f"{path.name} has the assignment out of {points(book.worth)}, "
            f"so {book.file_name} holds {how}."
        )
    return book


def _assignment_columns(roster: Roster) -> dict[int, str]:
    headings = enumerate(map(_ASSIGNMENT.fullmatch, roster.table.header))
    return {column: found[1].strip() for column, found in headings if found}


def _points_possible(roster: Roster) -> Row | None:
    """Above the students, below any posting policy, and labelled in the teacher's language."""
    first_student = roster.rows[0][0].line
    above = [row for row in roster.table.rows if row.line < first_student]
    labelled = [row for row in above if "pointspossible" in map(squash, row.cells)]
    with_numbers = [row for row in above if any(read_number(c.strip()) for c in row.cells)]
    return next(iter(labelled + with_numbers), None)


def _choose_column(roster: Roster, assignment: Assignment, wanted: str | None) -> int | None:
    titles = _assignment_columns(roster)
    header, path = roster.table.header, roster.table.path
    if wanted is not None:
        fits = [c for c, heading in enumerate(header) if heading.strip() == wanted.strip()]
        fits = [c for c in fits if c not in roster.columns.values()] or [
            c for c in titles if squash(titles[c]) == squash(wanted) or f"({wanted})" in header[c]
        ]
        if not fits:
            known = ", ".join(header[column] for column in titles) or "none"
            raise TightboundError(f'{path} has no assignment "{wanted}". It has: {known}.')
    else:
        fits = _likely_columns(titles, assignment)
        # A lone column is the one, unless it already holds what may be another homework's grades.
        if not fits and len(titles) == 1:
            fits = [c for c in titles if not any(read_number(r.text(c)) for r, _ in roster.rows)]
    if len(fits) > 1:
        listed = ", ".join(f'"{header[column]}"' for column in fits)
        raise TightboundError(f"Several columns of {path} fit: {listed}. Pick one with --column.")
    return fits[0] if fits else None


def _likely_columns(titles: dict[int, str], assignment: Assignment) -> list[int]:
    def number(text: str) -> str | None:
        found = _NUMBERED.search(" ".join(words(text)))
        return found[1] if found else None

    names = [" ".join(words(name)) for name in (assignment.name, assignment.settings.title)]
    ours = number(assignment.name)
    spaced = {
        c: " ".join(words(t)) for c, t in titles.items() if not ours or number(t) in (ours, None)
    }
    exact = [column for column, title in spaced.items() if title in names]
    numbered = [column for column, title in spaced.items() if ours and number(title) == ours]
    named = [c for c, title in spaced.items() if any(f" {n} " in f" {title} " for n in names)]
    return exact or [column for column in named if column in numbered] or numbered or named
