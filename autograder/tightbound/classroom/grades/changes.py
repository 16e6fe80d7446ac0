"""Whose score moved since the last run, and why."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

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
    overrides: dict[str, str] = field(default_factory=dict)  # The score, with its reason.
    overridden_work: dict[str, str] = field(default_factory=dict)  # What each was set on.


@dataclass
class Change:
    run: int
    id: str
    name: str
    before: float | None
    after: float | None
    why: str


class Ledger(BaseModel):
    """What a run remembers for the next."""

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


def next_ledger(last: Ledger, grades: list[Grade], basis: Basis, run: int) -> Ledger:
    """Also flags the grades whose marks or overrides are older than their work."""
    ledger = Ledger(run=run, basis=asdict(basis))
    causes = [
        text
        for part, text in _CHANGED.items()
        if last.basis.get(part, ledger.basis[part]) != ledger.basis[part]
    ]
    gone = dict(last.standings)
    earlier = {grade.student.id: gone.pop(grade.student.id, None) for grade in grades}
    # Adding a roster can change the id that a student goes by.
    aliases = {who: key for key, standing in gone.items() for who in standing.ids}
    for grade in grades:
        student = grade.student
        alias = next((aliases[who] for who in student.aliases if who in aliases), "")
        old = earlier[student.id] or gone.pop(alias, None)
        new = ledger.standings[student.id] = _standing(grade, old)
        if new.marked_answers != new.answers:
            grade.flags.append("The written answers have changed since they were marked.")
        for name, work in new.overridden_work.items():
            if work != new.submission:
                grade.flags.append(
                    f"The work has changed since {name} was overridden. The override still "
                    "counts: remove it, or edit its reason to confirm it."
                )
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
    student = grade.student
    work = student.attempt.digest if student.attempt else ""
    overrides = {n: f"{points(o.score)} ({o.reason})" for n, o in grade.overrides.items()}
    # Staff set a new override on the work that the last run showed them.
    overridden_work = {
        name: old.overridden_work.get(name, old.submission)
        if old.overrides.get(name) == text
        else old.submission
        for name, text in overrides.items()
        if old and not grade.overrides[name].for_everyone
    }
    marked = student.answers_digest
    if old and grade.marks.points:
        marked = old.marked_answers if old.marks == grade.marks.points else old.answers
    lateness = grade.timing.lateness
    return Standing(
        name=grade.student.person.name,
        ids=grade.student.aliases,
        status=grade.status,
        score=grade.score,
        submission=work,
        questions={name: outcome.score for name, outcome in grade.outcomes.items()},
        marks=grade.marks.points,
        late=str(lateness) if lateness and lateness.days else "no late days",
        answers=student.answers_digest,
        marked_answers=marked,
        overrides=overrides,
        overridden_work=overridden_work,
    )


def _why(old: Standing, new: Standing, causes: list[str]) -> str:
    reasons = [f"{old.status} -> {new.status}"] if old.status != new.status else []
    if old.questions and new.questions and (moved := _moves(old.questions, new.questions)):
        if old.submission != new.submission:
            causes = ["a new submission", *causes]
        reasons.append(f"{' and '.join(causes) or 'graded again'}: {moved}")
    if moved := _moves(old.marks, new.marks):
        reasons.append(f"written marks: {moved}")
    for name in new.overrides | old.overrides:
        if name not in new.overrides:
            reasons.append(f"override of {name} removed")
        elif new.overrides[name] != old.overrides.get(name):
            reasons.append(f"override: {name} set to {new.overrides[name]}")
    if old.late != new.late:
        reasons.append(f"lateness: {old.late} -> {new.late}")
    return "; ".join(reasons)


def _moves(old: dict[str, float], new: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {points(old.get(name)) or 'none'} -> {points(new.get(name)) or 'none'}"
        for name in new | old
        if old.get(name) != new.get(name)
    )
