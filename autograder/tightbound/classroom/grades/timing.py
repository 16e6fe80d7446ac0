"""Applies the course's late policy to what a download says about time."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from tightbound.classroom.people import Index
from tightbound.classroom.roster.matching import Student
from tightbound.course import policy
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError


@dataclass(frozen=True)
class Timing:
    submitted: datetime | None = None
    due: datetime | None = None
    lateness: policy.Lateness | None = None  # None where it is unknown, or nothing is due.


def time_of(student: Student) -> datetime | None:
    """From the download, or else from the roster, as Moodle's worksheet gives it."""
    if student.attempt is None:
        return None
    return student.attempt.submitted or student.person.submitted


def timing_of(student: Student, assignment: Assignment, entered_days: int | None) -> Timing:
    rules = assignment.course.settings.policy
    ids = [who for person in student.team for who in person.ids]
    due = policy.deadline(rules, assignment.settings, ids)
    submitted = time_of(student)
    if submitted and rules.time_zone:
        submitted = policy.on_course_clock(rules, submitted)
    if entered_days is not None:
        return Timing(submitted, due, policy.late_by(rules, entered_days))
    if due and submitted:
        return Timing(submitted, due, policy.lateness(rules, due, submitted))
    return Timing(submitted, due)


def timing_notices(
    students: list[Student], assignment: Assignment, timed_by_staff: set[Student]
) -> list[str]:
    """Also refuses a policy that cannot be applied, before any time is spent on grading."""
    if assignment.settings.due is None:
        return []
    zone = assignment.course.settings.policy.zone
    notices = []
    everyone = Index([student.person for student in students], lambda person: person.ids)
    for who in assignment.settings.extensions:
        found = everyone.find(who.strip())
        if len(found) > 1:
            raise TightboundError(
                f"grading.yml: the extension for {who} fits both {found[0].name} and "
                f"{found[1].name}. Give the student's email or login in its place."
            )
        if not found:
            notices.append(
                f"grading.yml gives {who} an extension, but nobody here has that id, login or "
                "email. A roster can supply them."
            )
    times = {
        student: time_of(student)
        for student in students
        if student.attempt and student not in timed_by_staff
    }
    if untimed := sum(time is None for time in times.values()):
        notices.append(
            f"The download carries no time for {untimed} of {len(times)} submissions, so they got "
            "no late penalty. Enter late days in the marks sheet."
        )
    local = {student: time for student, time in times.items() if time and not time.tzinfo}
    if local:
        notices.append(f"Submission times name no zone, and were read as {zone.key} time.")
    foreign = {
        student.attempt.zone_name
        for student, time in local.items()
        if student.attempt and student.attempt.zone_name not in ("", zone.tzname(time))
    }
    if foreign:
        notices.append(
            f"Check the late days: receipts say {', '.join(sorted(foreign))}, "
            f"which is not what {zone.key} calls its time."
        )
    return notices
