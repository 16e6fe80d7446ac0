"""A graded class as the marking page sees it. The files are the truth: whatever changes them,
be it a spreadsheet, another marker or a new run, shows on the next page."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tightbound.classroom.grades.grade import Grade, make_grade
from tightbound.classroom.grades.regrade import settings_digest
from tightbound.classroom.publish import Entries, Published, publish, read_entries
from tightbound.classroom.record import Record, read_record, record_path
from tightbound.classroom.sheets import overrides
from tightbound.classroom.store import STATE, locked, open_store
from tightbound.course.files import Assignment, Course
from tightbound.errors import TightboundError
from tightbound.result import Result

Stamp = list[tuple[str, int, int, int]]


@dataclass
class Work:
    """One submission, which a group shares."""

    key: str  # Its name in addresses, which gives no student away.
    team: list[Grade]
    result: Result

    @property
    def grade(self) -> Grade:
        return self.team[0]

    def lost_points_on(self, question: str) -> bool:
        outcome = self.grade.outcomes.get(question)
        return outcome is not None and not outcome.passed

    def is_overridden_on(self, question: str) -> bool:
        override = self.grade.overrides.get(question)
        return override is not None and not override.for_everyone


@dataclass
class Snapshot:
    assignment: Assignment
    entries: Entries
    works: dict[str, Work]  # In the order of their keys, so that no place shows a name.


class GradedClass:
    def __init__(self, folder: Path, course: Path | None = None) -> None:
        self.folder = folder.resolve()
        self.problem = ""  # Why grades.csv and the feedback are behind the sheets, if they are.
        self._course = course
        self._lock = threading.RLock()
        self._publishing = threading.Lock()
        self._results: dict[str, Result] = {}
        self._stamp: Stamp = []
        self._snapshot: Snapshot | None = None

    def sheets_stamp(self) -> Stamp:
        return _stamp([*self.folder.glob("marks*"), self.folder / overrides.FILE_NAME])

    def now(self) -> Snapshot:
        with self._lock:
            stamp = self.sheets_stamp() + _stamp([record_path(self.folder)])
            if self._snapshot is None or stamp != self._stamp:
                self._snapshot, self._stamp = self._read(), stamp
            return self._snapshot

    def reread(self) -> Snapshot:
        """A file system's clock can be too coarse to show the latest change."""
        with self._lock:
            self._snapshot = None
            return self.now()

    @contextmanager
    def editing(self) -> Iterator[Snapshot]:
        """Keeps other markers out of the sheets, those of another `tightbound mark` too."""
        with self._lock, locked(self.folder / STATE / "sheets.lock"):
            yield self.reread()

    def publish(self) -> Published:
        with self._publishing, open_store(self.folder, self._record().assignment) as store:
            record = self._record()  # Again, now that no run can change it.
            return publish(self._assignment(record), record, store, record.ledger.run)

    def _read(self) -> Snapshot:
        record = self._record()
        assignment = self._assignment(record)
        entries = read_entries(assignment, record, self.folder)
        if lacking := {attempt.result_key for attempt in record.attempts} - self._results.keys():
            with self._publishing, open_store(self.folder, record.assignment) as store:
                self._results |= {key: store.result(key) for key in lacking}
        works: dict[str, Work] = {}
        for student in record.students:
            if student.attempt is None:
                continue
            result = self._results[student.attempt.result_key]
            marks, timing = entries.book.of(student), entries.timings[student]
            grade = make_grade(
                student, assignment.settings, result, marks, timing, entries.overrides
            )
            name = f"{student.attempt.label} {student.attempt.digest}".encode(errors="replace")
            key = hashlib.sha256(name).hexdigest()[:12]
            works.setdefault(key, Work(key, [], result)).team.append(grade)
        return Snapshot(assignment, entries, dict(sorted(works.items())))

    def _record(self) -> Record:
        if record := read_record(self.folder):
            return record
        if (self.folder / STATE).is_dir():
            raise TightboundError(
                f"{self.folder} is from an unfinished run, or from version 0.1.0. "
                "Run `tightbound class` into it once more. Its marks are kept."
            )
        raise TightboundError(
            f"{self.folder} holds no graded class. Give the --out folder of `tightbound class`."
        )

    def _assignment(self, record: Record) -> Assignment:
        recorded = [self.folder / path for path in record.course_paths]
        found = (path for path in recorded if (path / "grading.yml").is_file())
        course = Course.find(self._course or next(found, None))
        assignment = course.assignment(record.assignment)
        if settings_digest(assignment) != record.basis.settings:
            raise TightboundError(
                f"{course.root / 'grading.yml'} is not what this class was graded with. If it has "
                "changed, run `tightbound class` again. If the course has moved, give --course."
            )
        return assignment


def _stamp(paths: list[Path]) -> Stamp:
    found = [(path.name, path.stat()) for path in sorted(paths) if path.exists()]
    return [(name, each.st_mtime_ns, each.st_size, each.st_ino) for name, each in found]
