"""A student's grade: the autograded result, marks, overrides and late penalty, put together.

It holds only what the class-wide files need, so a large class never has all its results in memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tightbound.classroom.grades.timing import Timing
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.marks import Marks
from tightbound.classroom.sheets.overrides import Override, Overrides
from tightbound.classroom.tables import points
from tightbound.core.findings import Cause
from tightbound.course.settings import AssignmentSettings
from tightbound.result import QuestionResult, Result

Status = Literal["graded", "unreadable", "fault", "missing", "undecided"]


def autograded_points(settings: AssignmentSettings) -> float:
    return round(sum(question.points for question in settings.questions.values()), 2)


def total_points(settings: AssignmentSettings) -> float:
    return round(autograded_points(settings) + sum(settings.written.values()), 2)


def worth_of(settings: AssignmentSettings) -> dict[str, float]:
    return {name: q.points for name, q in settings.questions.items()} | settings.written


@dataclass(frozen=True, slots=True)
class Outcome:
    score: float
    passed: bool
    attempted: bool
    stopped: bool
    causes: tuple[Cause, ...]
    fingerprint: str
    symptom: str

    @classmethod
    def of(cls, question: QuestionResult) -> Outcome:
        rungs = {check.rung for check in question.failures}
        first = question.failures[0] if question.failures else None
        return cls(
            question.score,
            question.passed,
            attempted=question.passed or bool(rungs - {"missing", "unwritten"}),
            stopped="stopped" in rungs,
            causes=tuple(question.causes),
            fingerprint=question.fingerprint,
            symptom=f"{first.title}: {first.message}"[:300] if first else "",
        )


@dataclass
class Grade:
    student: Student
    settings: AssignmentSettings
    status: Status
    marks: Marks
    timing: Timing
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)  # Those that take effect.
    has_code: bool = False
    flags: list[str] = field(default_factory=list)  # What a person should look at.

    @property
    def page(self) -> str:
        return f"feedback/{self.student.stem}.html"

    @property
    def code_page(self) -> str:
        return f"code/{self.student.stem}.html"

    @property
    def points(self) -> dict[str, float]:
        """Of each question that has a score so far."""
        graded = {name: outcome.score for name, outcome in self.outcomes.items()}
        return graded | self.marks.points | {n: o.score for n, o in self.overrides.items()}

    @property
    def unmarked(self) -> list[str]:
        scored = self.points
        return [name for name in self.settings.written if name not in scored]

    @property
    def autograded(self) -> float | None:
        scores = [p for name, p in self.points.items() if name in self.settings.questions]
        has_result = self.status in ("graded", "unreadable")
        return round(sum(scores), 2) if scores or has_result else None

    @property
    def written(self) -> float | None:
        scores = [p for name, p in self.points.items() if name in self.settings.written]
        return round(sum(scores), 2) if scores else None

    @property
    def earned(self) -> float | None:
        """None is no grade, which is not a zero. Answers on paper can be marked with no upload."""
        parts = [part for part in (self.autograded, self.written) if part is not None]
        return round(sum(parts), 2) if parts and self.status not in ("fault", "undecided") else None

    @property
    def score(self) -> float | None:
        return self.after_penalty(self.earned)

    @property
    def penalty(self) -> float | None:
        lateness = self.timing.lateness
        return lateness.penalty(self.earned) if lateness and self.earned is not None else None

    def after_penalty(self, earned: float | None) -> float | None:
        if earned is None or self.timing.lateness is None:
            return earned
        return round(earned - self.timing.lateness.penalty(earned), 2)


def make_grade(
    student: Student,
    settings: AssignmentSettings,
    result: Result | None,
    marks: Marks,
    timing: Timing,
    overrides: Overrides,
) -> Grade:
    status: Status = "undecided" if student.undecided else "missing"
    grade = Grade(student, settings, result.status if result else status, marks, timing)
    if result and result.status != "graded":
        grade.flags.append(result.reason)
    grade.flags += student.flags
    if result and result.status != "fault":
        grade.outcomes = {name: Outcome.of(question) for name, question in result.questions.items()}
        grade.has_code = bool(result.code)
        earned = grade.points
        grade.overrides = {
            name: override
            for name, override in overrides.of[None].items()
            if name not in earned or override.score > earned[name]
        }
    grade.overrides |= overrides.of[student.person]
    grade.flags += _oddities(grade, result)
    for name, own in overrides.of[student.person].items():
        if name in overrides.of[None] and own.score < overrides.of[None][name].score:
            grade.flags.append(
                f"Their own override holds {name} at {points(own.score)}, below everyone else's."
            )
    return grade


def _oddities(grade: Grade, result: Result | None) -> Iterator[str]:
    attempt = grade.student.attempt
    if attempt is None or result is None:
        return
    if left_out := attempt.left_out:
        more = f", and {len(left_out) - 2} more" if len(left_out) > 2 else ""
        yield f"Left out: {'; '.join(left_out[:2])}{more}."
    if attempt.lacks_code:
        yield "Version 0.1.0 graded it and kept no code. To grade it again, pass its download."
    if attempt.marked_late and grade.timing.lateness is None:
        advice = " Enter late days in the marks sheet." if grade.timing.is_penalized else ""
        yield f"Canvas marks it late, with no time.{advice}"
    if grade.student.person.draft:
        yield "Moodle holds it as a draft that was never submitted."
    if result.status != "graded":
        return
    if stopped := [name for name, outcome in grade.outcomes.items() if outcome.stopped]:
        yield f"Hit a limit or crashed in {', '.join(stopped)}."
    if result.max_score and not result.score:
        if any(outcome.attempted for outcome in grade.outcomes.values()):
            yield f"{result.file} earns no points."
        else:
            yield f"{result.file} has nothing filled in. Is it the right file?"
    if result.notes and result.score < result.max_score:
        note = result.notes[0]
        subject = f"One line of their code (`{note.where}`)" if note.where else "Their files"
        yield f"{subject}: {note.text}"
