"""Tracks whose score has changed since the last grading run, and why."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from pydantic import BaseModel

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.decision import Topic, WorkVersion, digest_of
from tightbound.classroom.decisions.rubrics import rubric_items
from tightbound.classroom.grades.grade import Grade
from tightbound.classroom.grades.regrade import GradingBasis
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.tables import safe_table
from tightbound.reports.feedback import points

FORMAT_VERSION = "1"
_CHANGED = {
    "graders": "the graders changed",
    "settings": "the settings changed",
    "engine": "tightbound or its libraries changed",
}


@dataclass
class PastGrade:
    """A student's grade, as the last run wrote it."""

    name: str
    ids: list[str]
    status: str
    score: float | None
    submission: str
    questions: dict[str, float]
    marks: dict[str, float]
    late: str
    answers: str
    overrides: dict[str, str] = field(default_factory=dict)  # The score, with its reason.
    group_marks: dict[str, float] = field(default_factory=dict)


@dataclass
class ScoreChange:
    """A row of changes.csv: one student's score before and after a run, and why it moved."""

    run: int
    id: str
    name: str
    before: float | None
    after: float | None
    why: str


class Ledger(BaseModel):
    """The grades from the last grading run, and the history of every change of a score."""

    run: int = 0
    basis: dict[str, str] = {}
    rubrics: dict[str, str] = {}  # By written question, a digest of its points and its items'.
    standings: dict[str, PastGrade] = {}
    changes: list[ScoreChange] = []  # Of every run, the newest first.

    @property
    def latest(self) -> list[ScoreChange]:
        """The score changes from the last grading run, and from marking since then."""
        return [change for change in self.changes if change.run == self.run]

    def versions_shown(self, students: list[Student]) -> Callable[[Topic], WorkVersion]:
        """Return a function that gives the version of a student's work in the last run."""
        standings, _ = self.last_grades_of(students)
        digests = {s.id: s.attempt.digest for s in students if s.attempt}

        def version(topic: Topic) -> WorkVersion:
            if not (shown := standings.get(topic.subject)):
                return WorkVersion(submission=digests.get(topic.subject, ""))
            score = shown.questions.get(topic.question)
            return WorkVersion(submission=shown.submission, answers=shown.answers, score=score)

        return version

    def last_grades_of(
        self, students: list[Student]
    ) -> tuple[dict[str, PastGrade], dict[str, PastGrade]]:
        """Return the last run's grades of these students by current id, and of those who left."""
        gone = dict(self.standings)
        found = {student.id: gone.pop(student.id) for student in students if student.id in gone}
        # Adding a roster can change the id that a student goes by.
        aliases = {who: key for key, standing in gone.items() for who in standing.ids}
        for student in students:
            alias = next((aliases[who] for who in student.aliases if who in aliases), "")
            if student.id not in found and alias in gone:
                found[student.id] = gone.pop(alias)
        return found, gone

    def to_csv(self) -> bytes:
        header = ["run", "id", "name", "before", "after", "why", "format_version"]
        rows = (
            [str(c.run), c.id, c.name, points(c.before), points(c.after), c.why, FORMAT_VERSION]
            for c in self.changes
        )
        return safe_table([header, *rows])


def next_ledger(
    last: Ledger, grades: list[Grade], basis: GradingBasis, book: DecisionBook, run: int
) -> Ledger:
    """Return the grade history updated with these grades, and a row for each changed score."""
    ledger = Ledger(run=run, basis=asdict(basis))
    for name, most in book.settings.written.items():
        weights = sorted((key, item.points) for key, item in rubric_items(book, name).items())
        ledger.rubrics[name] = digest_of(most, weights)
    reweighed = {name for name, now in ledger.rubrics.items() if last.rubrics.get(name, now) != now}
    causes = [
        text
        for part, text in _CHANGED.items()
        if last.basis.get(part, ledger.basis[part]) != ledger.basis[part]
    ]
    earlier, gone = last.last_grades_of([grade.student for grade in grades])
    for grade in grades:
        student, old = grade.student, earlier.get(grade.student.id)
        new = ledger.standings[student.id] = _past_grade(grade)
        before = old.score if old else None
        if last.run and before != new.score:
            why = _why(old, new, causes, reweighed) if old else "new in the class"
            ledger.changes.append(ScoreChange(run, student.id, new.name, before, new.score, why))
    for key, old in gone.items():
        why = "no longer in the download or on the roster"
        ledger.changes.append(ScoreChange(ledger.run, key, old.name, old.score, None, why))
    ledger.changes += last.changes
    return ledger


def _past_grade(grade: Grade) -> PastGrade:
    student, lateness = grade.student, grade.timing.lateness
    return PastGrade(
        name=grade.student.person.name,
        ids=grade.student.aliases,
        status=grade.status,
        score=grade.score,
        submission=student.attempt.digest if student.attempt else "",
        questions={name: outcome.score for name, outcome in grade.outcomes.items()},
        marks=grade.marks.points,
        late=str(lateness) if lateness and lateness.days else "no late days",
        answers=student.answers_digest,
        overrides={n: f"{points(o.score)} ({o.reason})" for n, o in grade.overrides.items()},
        group_marks={name: mark.score for name, mark in grade.group_marks.items()},
    )


def _why(old: PastGrade, new: PastGrade, causes: list[str], reweighed: set[str]) -> str:
    """Return the reasons why a student's score changed between two runs, as one line."""
    reasons = [f"{old.status} -> {new.status}"] if old.status != new.status else []
    if old.questions and new.questions and (moved := _score_changes(old.questions, new.questions)):
        if old.submission != new.submission:
            causes = ["a new submission", *causes]
        reasons.append(f"{' and '.join(causes) or 'graded again'}: {moved}")
    if moved := _score_changes(old.marks, new.marks):
        kept = reweighed & old.marks.keys() & new.marks.keys()
        names = sorted(name for name in kept if old.marks[name] != new.marks[name])
        cause = f" (the points or the rubric of {', '.join(names)} changed)" if names else ""
        reasons.append(f"written marks{cause}: {moved}")
    if moved := _score_changes(old.group_marks, new.group_marks):
        reasons.append(f"the mark for answers that behave alike: {moved}")
    for name in new.overrides | old.overrides:
        if name not in new.overrides:
            reasons.append(f"override of {name} removed")
        elif new.overrides[name] != old.overrides.get(name):
            reasons.append(f"override: {name} set to {new.overrides[name]}")
    if old.late != new.late:
        reasons.append(f"lateness: {old.late} -> {new.late}")
    return "; ".join(reasons)


def _score_changes(old: dict[str, float], new: dict[str, float]) -> str:
    """Return the scores that differ as text, such as "q1 2 -> 3, q2 none -> 1"."""
    return ", ".join(
        f"{name} {points(old.get(name)) or 'none'} -> {points(new.get(name)) or 'none'}"
        for name in new | old
        if old.get(name) != new.get(name)
    )
