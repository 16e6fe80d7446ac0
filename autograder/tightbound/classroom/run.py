"""One run over a class. Every input is checked before anything is graded or replaced."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tightbound.classroom.downloads.answers import Rubric, read_rubrics
from tightbound.classroom.downloads.attempt import Reading
from tightbound.classroom.downloads.platforms import read_download
from tightbound.classroom.downloads.tree import open_download
from tightbound.classroom.grades.changes import Ledger, next_ledger
from tightbound.classroom.grades.grade import Grade, make_grade
from tightbound.classroom.grades.regrade import Basis, grade_new
from tightbound.classroom.grades.store import Store, open_store
from tightbound.classroom.grades.timing import timing_notices, timing_of
from tightbound.classroom.outputs import pages, student_files
from tightbound.classroom.outputs.gradebook import Gradebook, open_gradebook
from tightbound.classroom.outputs.grades_csv import grades_csv
from tightbound.classroom.roster.lists import Roster, read_roster
from tightbound.classroom.roster.matching import Student, match_class, merge_rosters
from tightbound.classroom.sheets.marks import MarkBook, new_sheet, read_marks
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError


@dataclass
class ClassRun:
    platform: str
    grades: list[Grade]
    notices: list[str]
    ledger: Ledger
    submissions: int
    reused: int  # Submissions whose result an earlier run had stored.
    files: list[str]


def grade_class(
    assignment: Assignment,
    export: Path,
    out: Path,
    *,
    rosters: Sequence[Path] = (),
    column: str | None = None,
    platform: str | None = None,
    trust: bool = False,
    jobs: int | None = None,
) -> ClassRun:
    if export.resolve() == out.resolve():
        raise TightboundError("--out must be another folder than the one with the submissions.")
    lists = [read_roster(path) for path in rosters]
    roster = merge_rosters(lists)
    gradebooks = _gradebooks(lists, assignment, column)
    rubrics = read_rubrics(assignment)
    with open_download(export, leave_out=[out, *rosters]) as root:
        canvas_ids = {person.account for person in roster if person.platform == "canvas"}
        reading = read_download(root, assignment.name, platform, canvas_ids)
        _check_reading(reading, export, platform)
        students = match_class(reading.attempts, roster, assignment.name)
        with open_store(out, assignment.name) as store:
            _refuse_outputs_as_inputs(store, [export, *rosters])
            book = read_marks(out, students, assignment.settings.written)
            timed_by_staff = {
                student for student in students if book.of(student).late_days is not None
            }
            notices = [
                *_course_notices(assignment),
                *reading.notices,
                *(notice for listed in lists for notice in listed.notices),
                *(notice for gradebook in gradebooks for notice in gradebook.notices),
                *book.notices,
                *(r.unread_time for r in lists if r.unread_time and assignment.settings.due),
                *timing_notices(students, assignment, timed_by_staff),
            ]

            basis = Basis.of(assignment, trust)
            keys = {
                student.attempt: basis.key(student.attempt)
                for student in students
                if student.attempt
            }
            reused = sum(map(store.has, keys.values()))
            grade_new(assignment, {k: a for a, k in keys.items()}, store, trust=trust, jobs=jobs)

            grades = _write_for_students(assignment, students, book, basis, store)
            ledger = next_ledger(Ledger(**store.recall("ledger", {})), grades, basis)
            notices += _marking_notices(assignment, grades, ledger)
            notices += _write_sheet(assignment, grades, book, store)
            _write_for_staff(assignment, grades, gradebooks, rubrics, store)
            if reading.platform == "moodle":
                store.write("moodle-feedback.zip", student_files.moodle_feedback(grades, store))
            if ledger.run > 1:
                store.write("changes.csv", ledger.to_csv())
            store.write(
                "report.html", pages.class_report(assignment, grades, notices, ledger.latest)
            )
            # Last, so that a run killed before here is compared with the same past again.
            store.remember("ledger", ledger.model_dump())
            for name in store.remove_stale(set(keys.values())):
                if "/" not in name:
                    notices.append(f"{name} was from an earlier run, and was removed.")
            files = sorted(name for name in store.outputs() if "/" not in name)
    return ClassRun(reading.platform, grades, notices, ledger, len(keys), reused, files)


def _gradebooks(lists: list[Roster], assignment: Assignment, column: str | None) -> list[Gradebook]:
    kinds = [roster.kind for roster in lists if roster.kind]
    if len(set(kinds)) < len(kinds):
        raise TightboundError("Give one gradebook or worksheet, exported for all sections at once.")
    if column is not None and "canvas" not in kinds:
        raise TightboundError("--column names a column of a Canvas gradebook, but none was given.")
    books = []
    for roster in lists:
        if roster.kind == "canvas" or "grade" in roster.columns:
            books.append(open_gradebook(roster, assignment, column))
        elif roster.kind:
            roster.notices.append(
                f"{roster.table.path.name} has no Maximum Grade, so no import file was made. "
                "In Moodle, the assignment must be graded by points."
            )
    return books


def _check_reading(reading: Reading, export: Path, platform: str | None) -> None:
    if not reading.attempts:
        raise TightboundError(f"{export} holds no submissions.")
    if platform not in (None, reading.platform):
        raise TightboundError(f"Nothing in {export} is named as in a download from {platform}.")
    if reading.platform == "folder" and len(reading.attempts) == 1:
        reading.notices.append(
            f"There is only one submission, {reading.attempts[0].label}. "
            "If that holds the whole class, pass it as the download."
        )


def _refuse_outputs_as_inputs(store: Store, inputs: list[Path]) -> None:
    names = {*store.outputs(), "canvas-import.csv", "moodle-import.csv", "changes.csv"}
    outputs = {store.folder.resolve() / name for name in names}
    for path in inputs:
        if path.resolve() in outputs:
            raise TightboundError(f"This run would replace {path}. Pass a copy of it.")


def _course_notices(assignment: Assignment) -> list[str]:
    public = (
        "This course has the bundled, public seed, so students can work out its hidden inputs. "
        "`tightbound init` starts a course with a secret one."
    )
    return [public] * assignment.course.seed_is_public


def _write_for_students(
    assignment: Assignment, students: list[Student], book: MarkBook, basis: Basis, store: Store
) -> list[Grade]:
    grades = []
    for student, stem in student_files.file_stems(students).items():
        result = store.result(basis.key(student.attempt)) if student.attempt else None
        if result and student.attempt and result.status == "unreadable":
            result.reason += "".join(f" {why}." for why in student.attempt.contents[1][:3])
        marks = book.of(student)
        grade = make_grade(student, result, marks, timing_of(student, assignment, marks.late_days))
        grade.page = f"feedback/{stem}.html"
        store.write(grade.page, pages.feedback_page(assignment, grade, result))
        if assignment.settings.written:
            student_files.copy_answers(grade, stem, store)
        grades.append(grade)
    return grades


def _marking_notices(assignment: Assignment, grades: list[Grade], ledger: Ledger) -> list[str]:
    for grade in grades:
        standing = ledger.standings[grade.student.id]
        if standing.marked_answers != standing.answers:
            grade.flags.append("The written answers have changed since they were marked.")
    scored = [grade for grade in grades if grade.score is not None]
    waiting = sum(len(grade.marks.points) < len(assignment.settings.written) for grade in scored)
    notice = (
        f"{waiting} of {len(scored)} students still lack written marks, which count as 0 until "
        "then. Enter them in the marks sheet, and run again."
    )
    return [notice] * bool(waiting)


def _write_sheet(
    assignment: Assignment, grades: list[Grade], book: MarkBook, store: Store
) -> list[str]:
    written = assignment.settings.written
    absent = "none found" if written else ""
    answers = {grade.student: " ".join(grade.answer_files) or absent for grade in grades}
    if sheet := new_sheet(store.folder, book, answers, written):
        store.write(*sheet, for_staff_to_edit=True)
        if book.has_cells:
            return [f"Students or questions that no marks sheet had yet are in {sheet[0]}."]
    return []


def _write_for_staff(
    assignment: Assignment,
    grades: list[Grade],
    gradebooks: list[Gradebook],
    rubrics: dict[str, Rubric],
    store: Store,
) -> None:
    for gradebook in gradebooks:
        store.write(gradebook.file_name, gradebook.fill(grades))
    store.write("grades.csv", grades_csv(grades, assignment.settings))
    if assignment.settings.written:
        store.write("marking-guide.html", pages.marking_guide(assignment, rubrics, grades))
