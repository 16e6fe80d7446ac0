"""A student's grade: the autograded result, the marks and the late penalty, put together.

It holds only what the class-wide files need, so a large class never has all its results in memory.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tightbound.classroom.grades.timing import Timing
from tightbound.classroom.roster.matching import Student
from tightbound.classroom.sheets.marks import Marks
from tightbound.core.findings import Cause
from tightbound.result import Result

Status = Literal["graded", "unreadable", "fault", "missing", "undecided"]


@dataclass(frozen=True, slots=True)
class Outcome:
    score: float
    passed: bool
    attempted: bool
    causes: tuple[Cause, ...]
    fingerprint: str
    symptom: str


@dataclass
class Grade:
    student: Student
    status: Status
    marks: Marks
    timing: Timing
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)  # What a person should look at.
    page: str = ""
    answer_files: list[str] = field(default_factory=list)
    answers_digest: str = ""

    @property
    def autograded(self) -> float | None:
        if self.status not in ("graded", "unreadable"):
            return None
        return round(sum(outcome.score for outcome in self.outcomes.values()), 2)

    @property
    def written(self) -> float | None:
        return round(sum(self.marks.points.values()), 2) if self.marks.points else None

    @property
    def earned(self) -> float | None:
        """None is no grade, which is not a zero. Answers on paper can be marked with no upload."""
        if self.autograded is None:
            return self.written if self.status == "missing" else None
        return round(self.autograded + (self.written or 0), 2)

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


def make_grade(student: Student, result: Result | None, marks: Marks, timing: Timing) -> Grade:
    if student.attempt is None or result is None:
        status: Status = "undecided" if student.undecided else "missing"
        return Grade(student, status, marks, timing, flags=list(student.flags))
    grade = Grade(student, result.status, marks, timing, flags=list(student.flags))
    if result.status != "graded":
        grade.flags.insert(0, result.reason)
    if refusals := student.attempt.contents[1]:
        more = f", and {len(refusals) - 2} more" if len(refusals) > 2 else ""
        grade.flags.append(f"Left out: {'; '.join(refusals[:2])}{more}.")
    if student.attempt.marked_late and timing.lateness is None:
        grade.flags.append(
            "Canvas marks it late, with no time. Enter late days in the marks sheet."
        )
    if student.person.draft:
        grade.flags.append("Moodle holds it as a draft that was never submitted.")
    if result.status == "fault":
        return grade
    stopped = []
    for name, question in result.questions.items():
        rungs = {check.rung for check in question.failures}
        first = question.failures[0] if question.failures else None
        grade.outcomes[name] = Outcome(
            question.score,
            question.passed,
            attempted=question.passed or bool(rungs - {"missing", "unwritten"}),
            causes=tuple(question.causes),
            fingerprint=question.fingerprint,
            symptom=f"{first.title}: {first.message}"[:300] if first else "",
        )
        stopped += [name] * ("stopped" in rungs)
    if stopped:
        grade.flags.append(f"Hit a limit or crashed in {', '.join(stopped)}.")
    if result.status == "graded" and result.max_score and not result.score:
        tried = any(outcome.attempted for outcome in grade.outcomes.values())
        state = "earns no points" if tried else "has nothing filled in. Is it the right file?"
        grade.flags.append(f"{result.file} {state}{'.' * tried}")
    if result.notes and result.score < result.max_score:
        grade.flags.append(f"{result.notes[0].text} `{result.notes[0].where}`")
    return grade
