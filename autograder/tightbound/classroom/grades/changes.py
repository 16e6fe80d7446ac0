"""Whose score moved since the last run, and why."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from pydantic import BaseModel

from tightbound.classroom.grades.grade import Grade
from tightbound.classroom.grades.regrade import Basis
from tightbound.classroom.tables import as_text, points, write_table

FORMAT_VERSION = 1
_CHANGED = {
    "graders": "the graders changed",
    "settings": "the settings changed",
    "engine": "tightbound or its libraries changed",
}


@dataclass
class Standing:
    name: str
    ids: list[str]
    status: str
    score: float | None
    submission: str
    questions: dict[str, float]
    marks: dict[str, float]
    late: str
    answers: str
    marked_answers: str  # The written answers that were there to read when the marks came in.


@dataclass
class Change:
    run: int
    id: str
    name: str
    before: float | None
    after: float | None
    why: str


class Ledger(BaseModel):
    """What a run remembers for the next. Its version is the store's."""

    run: int = 0
    basis: dict[str, str] = {}
    standings: dict[str, Standing] = {}
    changes: list[Change] = []  # Of every run, the newest first.

    @property
    def latest(self) -> list[Change]:
        return [change for change in self.changes if change.run == self.run]

    def to_csv(self) -> bytes:
        rows = [
            [
                str(c.run),
                c.id,
                c.name,
                points(c.before),
                points(c.after),
                c.why,
                str(FORMAT_VERSION),
            ]
            for c in self.changes
        ]
        header = ["run", "id", "name", "before", "after", "why", "format_version"]
        return write_table([header, *([*map(as_text, row)] for row in rows)])


def next_ledger(last: Ledger, grades: list[Grade], basis: Basis) -> Ledger:
    ledger = Ledger(run=last.run + 1, basis=asdict(basis))
    causes = [text for part, text in _CHANGED.items() if last.basis.get(part) != ledger.basis[part]]
    gone = dict(last.standings)
    earlier = {grade.student.id: gone.pop(grade.student.id, None) for grade in grades}
    # Adding a roster can change the id that a student goes by.
    aliases = {who: key for key, standing in gone.items() for who in standing.ids}
    for grade in grades:
        student = grade.student
        alias = next((aliases[who] for who in student.aliases if who in aliases), "")
        old = earlier[student.id] or gone.pop(alias, None)
        new = ledger.standings[student.id] = _standing(grade, old)
        if last.run and (old.score if old else None) != new.score:
            why = _why(old, new, causes) if old else "new in the class"
            ledger.changes.append(
                Change(ledger.run, student.id, new.name, old.score if old else None, new.score, why)
            )
    for key, old in gone.items():
        why = "no longer in the download or on the roster"
        ledger.changes.append(Change(ledger.run, key, old.name, old.score, None, why))
    ledger.changes += last.changes
    return ledger


def _standing(grade: Grade, old: Standing | None) -> Standing:
    marked = grade.answers_digest
    if old and grade.marks.points:
        marked = old.marked_answers if old.marks == grade.marks.points else old.answers
    lateness = grade.timing.lateness
    return Standing(
        name=grade.student.person.name,
        ids=grade.student.aliases,
        status=grade.status,
        score=grade.score,
        submission=grade.student.attempt.digest if grade.student.attempt else "",
        questions={name: outcome.score for name, outcome in grade.outcomes.items()},
        marks=grade.marks.points,
        late=str(lateness) if lateness and lateness.days else "no late days",
        answers=grade.answers_digest,
        marked_answers=marked,
    )


def _why(old: Standing, new: Standing, causes: list[str]) -> str:
    reasons = [f"{old.status} -> {new.status}"] * (old.status != new.status)
    if old.questions and new.questions and (moved := _moves(old.questions, new.questions)):
        causes = ["a new submission"] * (old.submission != new.submission) + causes
        reasons.append(f"{' and '.join(causes) or 'graded again'}: {moved}")
    if moved := _moves(old.marks, new.marks):
        reasons.append(f"written marks: {moved}")
    if old.late != new.late:
        reasons.append(f"lateness: {old.late} -> {new.late}")
    return "; ".join(reasons)


def _moves(old: dict[str, float], new: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {points(old.get(name)) or 'none'} -> {points(new.get(name)) or 'none'}"
        for name in new | old
        if old.get(name) != new.get(name)
    )
