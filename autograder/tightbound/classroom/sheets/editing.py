"""Changes cells of the sheets for the marking page, and leaves every other line as it is."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from tightbound.classroom.people import Person
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.marks import CLEARED, NOT_ENTERED, MarkBook, SheetRow
from tightbound.classroom.sheets.overrides import EVERYONE, FILE_NAME, Overrides
from tightbound.classroom.sheets.recovery import stamped
from tightbound.classroom.tables import Row, Table, as_text, points
from tightbound.errors import TightboundError


def with_mark(
    book: MarkBook,
    people: list[Person],
    question: str,
    mark: float | None,
    ticks: list[int],
    comment: str,
) -> dict[Path, bytes]:
    """The new content of each sheet that changes."""
    targets: dict[Path, list[SheetRow]] = defaultdict(list)
    meanings = [question, f"{question} rubric", f"{question} comment"]
    for person in people:
        rows = book.rows[person]
        filled = [
            r
            for r in rows
            if any(r.row.text(r.columns.get(m)) not in NOT_ENTERED for m in meanings)
        ]
        able = [r for r in rows if question in r.columns]
        if not able:
            raise TightboundError(f"No marks sheet has a cell for {question} of {person.key}.")
        for target in filled or able[:1]:
            targets[target.table.path].append(target)
    sheets = {}
    for path, rows in targets.items():
        table, columns = rows[0].table, dict(rows[0].columns)
        had_mark = any(r.row.text(columns.get(question)) not in NOT_ENTERED for r in rows)
        entry = CLEARED if mark is None and had_mark else _number(mark, table)
        # With a plus between them, no spreadsheet takes the items for a number or a date.
        values = [entry, "+".join(map(str, ticks)), as_text(comment)]
        cells = {m: text for m, text in zip(meanings, values, strict=True) if text or m in columns}
        header = [*table.header, *(meaning for meaning in cells if meaning not in columns)]
        columns |= {header[n]: n for n in range(len(table.header), len(header))}
        changes = {r.row: _filled(r.row.cells, len(header), columns, cells) for r in rows}
        sheets[path] = table.edited({table.head: stamped(header), **changes})
    return sheets


def with_override(
    sheet: Overrides,
    students: list[Student] | None,
    question: str,
    score: float | None,
    reason: str,
) -> dict[Path, bytes]:
    """None for `students` is everyone, and None for `score` takes the override back."""
    table = sheet.table
    if table is None:
        raise TightboundError(f"{FILE_NAME} is gone. Start the marking page again to make one.")
    owners: list[tuple[Person | None, str, str]] = [(None, EVERYONE, "")]
    if students is not None:
        owners = [(student.person, student.id, student.person.name) for student in students]
    changes: dict[Row, list[str]] = {}
    added = []
    for person, who, name in owners:
        cells = {"id": as_text(who), "name": as_text(name), "question": question}
        cells |= {"score": _number(score, table), "reason": as_text(reason)}
        if old := sheet.of[person].get(question):
            row = _filled(old.row.cells, len(table.header), sheet.columns, cells)
            changes[old.row] = [] if score is None else row
        elif score is not None:
            added.append(_filled([], len(table.header), sheet.columns, cells))
    return {table.path: table.edited({table.head: stamped(table.header), **changes}, added)}


def _filled(
    row: list[str], width: int, columns: dict[str, int], cells: dict[str, str]
) -> list[str]:
    filled = row + [""] * (width - len(row))
    for meaning in cells.keys() & columns.keys():
        filled[columns[meaning]] = cells[meaning]
    return filled


def _number(value: float | None, table: Table) -> str:
    """A spreadsheet that separates with semicolons would read 4.5 as the fourth of May."""
    return points(value).replace(".", "," if table.delimiter == ";" else ".")
