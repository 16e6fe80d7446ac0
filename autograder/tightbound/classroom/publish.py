"""Writes every output from the record, the stored results and the sheets. It grades nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tightbound.classroom.grades.changes import Ledger, next_ledger
from tightbound.classroom.grades.grade import Grade, make_grade, worth_of
from tightbound.classroom.grades.timing import Timing, time_class
from tightbound.classroom.outputs import feedback_zips, pages, similar, student_files
from tightbound.classroom.outputs.grades_csv import grades_csv
from tightbound.classroom.record import Record
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets import overrides
from tightbound.classroom.sheets.marks import MarkBook, new_sheet, read_marks
from tightbound.classroom.sheets.recovery import recover
from tightbound.classroom.sheets.rubrics import read_rubrics
from tightbound.classroom.store import Store, save_for_good
from tightbound.course.files import Assignment

_MOODLE_AGAIN = (
    "Moodle skips a row that was graded after its worksheet was downloaded. If you have imported "
    'grades before, give a fresh worksheet, or tick "Allow updating records that have been '
    'modified more recently in Moodle than in the spreadsheet" as you upload.'
)


@dataclass
class Entries:
    """What staff have entered, and the lateness that follows."""

    book: MarkBook
    overrides: overrides.Overrides
    timings: dict[Student, Timing]
    notices: list[str]


@dataclass
class Published:
    grades: list[Grade]
    notices: list[str]
    ledger: Ledger
    copies: int
    files: list[str]


def read_entries(assignment: Assignment, record: Record, folder: Path) -> Entries:
    """Raises where a sheet or the late policy is not in order."""
    recovered = recover(folder)
    book = read_marks(folder, record.students, assignment.settings.written)
    overridden = overrides.read_overrides(folder, record.students, worth_of(assignment.settings))
    timings, doubts = time_class(record.students, assignment, book)
    notices = [*recovered, *book.notices, *overridden.notices, *doubts]
    return Entries(book, overridden, timings, notices)


def publish(assignment: Assignment, record: Record, store: Store, run: int) -> Published:
    """`run` is the number under which changes.csv lists the scores that move."""
    entries = read_entries(assignment, record, store.folder)
    grades = []
    for student in record.students:
        result = store.result(student.attempt.result_key) if student.attempt else None
        if result and student.attempt and result.status == "unreadable":
            result.reason += "".join(f" {why}." for why in student.attempt.left_out[:3])
        marks, timing = entries.book.of(student), entries.timings[student]
        grade = make_grade(student, assignment.settings, result, marks, timing, entries.overrides)
        store.write(grade.page, pages.feedback_page(assignment, grade, result))
        for name in student.answer_files:
            store.retain(name)
        grades.append(grade)
    ledger = next_ledger(record.ledger, grades, record.basis, run)
    is_revision = run > 1 or bool(ledger.changes)

    notices = [*record.notices, *entries.notices, *_lacking_marks(grades)]
    notices += _add_sheets(assignment, record, entries.book, store.folder)
    for file in record.imports:
        store.write(file.name, file.fill(grades))
        notices += file.notices
        if file.platform == "moodle" and is_revision:
            notices.append(_MOODLE_AGAIN)
    notices += feedback_zips.write_zips(assignment, grades, store)
    student_files.write_code_pages(assignment, grades, store)
    pairs = similar.write_similar(assignment, record.copies, grades, store)
    store.write("grades.csv", grades_csv(grades))
    if assignment.settings.written:
        guide = pages.marking_guide(assignment, read_rubrics(assignment), grades)
        store.write("marking-guide.html", guide)
    if is_revision:
        store.write("changes.csv", ledger.to_csv())
    report = pages.class_report(assignment, grades, notices, ledger.latest, pairs)
    store.write("report.html", report)

    # Last, so that a run killed before here is compared with the same past again.
    record.ledger = ledger
    record.save(store.folder)
    for name in store.remove_stale_outputs():
        if "/" not in name:
            notices.append(f"{name} was from an earlier run, and was removed.")
    files = sorted(name for name in store.outputs() if "/" not in name)
    return Published(grades, notices, ledger, len(pairs), files)


def _lacking_marks(grades: list[Grade]) -> Iterator[str]:
    scored = [grade for grade in grades if grade.score is not None]
    if waiting := sum(bool(grade.unmarked) for grade in scored):
        yield (
            f"{waiting} of {len(scored)} students still lack written marks, which count as 0 until "
            "then. Enter them with `tightbound mark`, or in the marks sheet."
        )


def _add_sheets(
    assignment: Assignment, record: Record, book: MarkBook, folder: Path
) -> Iterator[str]:
    if not (folder / overrides.FILE_NAME).exists():
        save_for_good(folder / overrides.FILE_NAME, overrides.BLANK_SHEET)
    if sheet := new_sheet(folder, book, record.students, assignment.settings.written):
        name, content = sheet
        save_for_good(folder / name, content)
        if any(book.rows.values()):
            yield f"Students or questions that no marks sheet had yet are in {name}."
