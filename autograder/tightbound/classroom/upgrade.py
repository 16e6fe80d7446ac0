"""Makes a record of a folder that version 0.1.0 wrote, from its ledger and its grades.csv."""

from __future__ import annotations

import glob
import shutil

from tightbound.classroom.downloads import canvas, moodle
from tightbound.classroom.downloads.attempt import Attempt
from tightbound.classroom.grades.changes import Ledger
from tightbound.classroom.grades.regrade import Basis
from tightbound.classroom.people import Person
from tightbound.classroom.record import Record
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.store import Store
from tightbound.classroom.tables import read_table
from tightbound.course.timestamps import read_moment


def upgraded_record(store: Store, homework: str) -> Record:
    """Empty where no run has finished in the folder."""
    ledger = Ledger(**store.recall("ledger", {}))
    basis = Basis(*(ledger.basis.get(part, "") for part in ("graders", "settings", "engine")))
    record = Record(assignment=homework, basis=basis, ledger=ledger)
    if not ledger.run:
        return record
    outputs = store.outputs()
    ledger.basis = {"engine": basis.engine}  # The other digests were made in another way.
    rows = _grade_rows(store)
    for who, standing in ledger.standings.items():
        if not standing.submission:
            continue
        row = rows.get(who, {})
        student_id, login, email = (row.get(name, "") for name in ("student_id", "login", "email"))
        person = Person(standing.name, who, student_id, login, email)
        attempt = Attempt(row.get("submission") or who, [person], lacks_code=True)
        attempt.digest, attempt.named_freely = standing.submission, who == standing.name
        attempt.result_key = basis.key(attempt)
        attempt.submitted = read_moment(row.get("submitted", ""))
        _recognise_platform(attempt, outputs)
        stem = row.get("feedback", "").removeprefix("feedback/").removesuffix(".html")
        _keep_answers(attempt, stem, store)
        record.students.append(Student(person, attempt, who))
    _join_groups(record.students)
    return record


def _grade_rows(store: Store) -> dict[str, dict[str, str]]:
    if not (store.folder / "grades.csv").exists():
        return {}
    table = read_table(store.folder / "grades.csv", lambda heading: heading in ("id", "status"))
    rows = [{name: row.text(n) for n, name in enumerate(table.header)} for row in table.rows]
    return {row.get("id", ""): row for row in rows}


def _recognise_platform(attempt: Attempt, outputs: list[str]) -> None:
    (person,) = attempt.people
    name = canvas.parse_name(attempt.label, [person.id])
    if "moodle-feedback.zip" in outputs:
        attempt.platform = person.platform = "moodle"
        person.account = person.id
        owner, _, number = attempt.label.rpartition("_")
        attempt.reply_to = moodle.reply_to(owner, number) if number.isdigit() else ""
    elif name and (name.user == person.id or "canvas-import.csv" in outputs):
        attempt.platform = person.platform = "canvas"
        person.account = person.id
        attempt.sequence, attempt.marked_late = name.attachment, name.late
        attempt.reply_to = name.reply_to if name.takes_feedback else ""


def _keep_answers(attempt: Attempt, stem: str, store: Store) -> None:
    folder = store.files_of(attempt)
    folder.mkdir(parents=True, exist_ok=True)
    for ending in (".*", "+*"):
        for path in store.folder.glob(f"written/{glob.escape(stem)}{ending}"):
            if path.stem.partition("+")[0] == stem:
                shutil.copyfile(path, folder / f"written{path.name.removeprefix(stem)}")


def _join_groups(students: list[Student]) -> None:
    shared: dict[str, Attempt] = {}
    for student in students:
        if student.attempt:
            first = shared.setdefault(student.attempt.label, student.attempt)
            if first is not student.attempt:
                first.people.append(student.person)
                student.attempt = first
