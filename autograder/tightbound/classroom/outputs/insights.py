"""What the marks say about the class: what to teach again, who needs help, how questions went."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

import numpy as np

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.decision import RubricItem
from tightbound.classroom.decisions.rubrics import rubric_items
from tightbound.classroom.grades.grade import Grade
from tightbound.course.settings import AssignmentSettings

HELP_BELOW = 0.7  # Of the points marked so far. It is the usual lower end of a C.
ENOUGH_TO_DOUBT = 5  # If this many try a question and none passes, the fault may be the course's.
_HISTOGRAM_BARS = 10


@dataclass(frozen=True)
class QuestionSummary:
    """How many students got full marks, part marks or none on one autograded question."""

    name: str
    worth: float
    mean: float
    full: int
    partial: int
    wrong: int
    untried: int

    @property
    def count(self) -> int:
        return self.full + self.partial + self.wrong + self.untried


@dataclass(frozen=True)
class WrittenSummary:
    """The marks on one written question, and how often each rubric item was ticked."""

    name: str
    worth: float
    marks: list[float]
    ticked: int  # How many of the marks have ticks, or are 0. Typed points say nothing of items.
    items: list[tuple[RubricItem, int]]  # Each with the number of students who have it ticked.


@dataclass
class SharedMistake:
    """The students who made one mistake: with the same cause, or else the same wrong outputs."""

    cause: str
    # By question and hint. One cause can have several hints, as a factor of 2 and one of n are
    # both a constant factor.
    told: dict[tuple[str, str], list[Grade]] = field(default_factory=dict)

    @property
    def holders(self) -> list[Grade]:
        """The grades of the students who made this mistake, once each."""
        return list({g.student: g for grades in self.told.values() for g in grades}.values())

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(question for question, _ in self.told))

    @property
    def is_shared(self) -> bool:
        """Whether the mistake is in more than one submission. A team's counts as one."""
        return len({grade.student.attempt for grade in self.holders}) > 1

    @property
    def losses(self) -> list[float]:
        """The points that each student with this mistake lost on the questions that it affects."""
        lost: dict[str, dict[str, float]] = {}
        for (name, _), grades in self.told.items():
            for grade in grades:
                worth = grade.settings.questions[name].points
                lost.setdefault(grade.student.id, {})[name] = worth - grade.points[name]
        return [sum(own.values()) for own in lost.values()]


@dataclass(frozen=True)
class LowScore:
    """A student with a low score, and where they lost their points."""

    grade: Grade
    earned: float
    possible: float
    wrong: dict[str, list[str]]  # The causes in each question, the costliest question first.
    not_written: list[str]


def histogram(scores: list[float], most: float) -> list[tuple[float, int]]:
    """Return (lower edge, count) for each bin of a histogram of scores from 0 to `most`."""
    counts, edges = np.histogram(scores, _HISTOGRAM_BARS, (0, most or 1))
    return list(zip(edges.tolist(), counts.tolist(), strict=False))


def summarize_questions(grades: list[Grade], settings: AssignmentSettings) -> list[QuestionSummary]:
    """Return each autograded question's mean, and its counts of full, part and no marks."""
    graded = [(grade.points, grade.outcomes) for grade in grades if grade.status == "graded"]
    summaries = []
    for name, question in settings.questions.items() if graded else ():
        marks = [(points[name], outcomes[name]) for points, outcomes in graded]
        short = [
            (mark, outcome)
            for mark, outcome in marks
            if not (outcome.passed if question.points == 0 else mark >= question.points)
        ]
        summaries.append(
            QuestionSummary(
                name,
                question.points,
                mean=statistics.mean(mark for mark, _ in marks),
                full=len(marks) - len(short),
                partial=sum(mark > 0 for mark, _ in short),
                wrong=sum(mark == 0 and outcome.attempted for mark, outcome in short),
                untried=sum(mark == 0 and not outcome.attempted for mark, outcome in short),
            )
        )
    return summaries


def summarize_written(grades: list[Grade], book: DecisionBook) -> list[WrittenSummary]:
    """Return the marks and rubric item counts of each written question that has been marked."""
    summaries = []
    for name, worth in book.settings.written.items():
        marked = [grade for grade in grades if name in grade.marks.points]
        marks = [grade.marks for grade in marked]
        ticks = [m.ticks[name] for m in marks if m.ticks[name] or m.points[name] == 0]
        items = [
            (item, sum(key in own for own in ticks))
            for key, item in rubric_items(book, name).items()
        ]
        if marked:
            counting = [grade.points[name] for grade in marked]
            summaries.append(WrittenSummary(name, worth, counting, len(ticks), items))
    return summaries


def misconceptions(grades: list[Grade]) -> list[SharedMistake]:
    """Return the causes of wrong answers across all questions, the commonest first."""
    found: dict[str, SharedMistake] = {}
    for grade in grades:
        for name, outcome in grade.outcomes.items():
            for cause in outcome.causes if outcome.behaviour else ():
                mistake = found.setdefault(cause.id, SharedMistake(cause.id))
                mistake.told.setdefault((name, cause.hint), []).append(grade)
    return sorted(found.values(), key=_commonest_first)


def unnamed_mistakes(grades: list[Grade]) -> list[SharedMistake]:
    """Return the groups of wrong answers that behave alike and have no cause, largest first."""
    found: dict[tuple[str, str], SharedMistake] = {}
    for grade in grades:
        for name, outcome in grade.outcomes.items():
            if outcome.behaviour and not outcome.causes:
                mistake = found.setdefault((name, outcome.behaviour), SharedMistake(""))
                mistake.told.setdefault((name, outcome.symptom), []).append(grade)
    return sorted(found.values(), key=_commonest_first)


def who_needs_help(grades: list[Grade]) -> list[LowScore]:
    """Return the students whose share of the points so far is under HELP_BELOW, lowest first."""
    scores = [_low_score(grade) for grade in grades if grade.status == "graded"]
    low = [each for each in scores if each.earned < HELP_BELOW * each.possible]
    return sorted(low, key=lambda each: each.earned / each.possible)


def _low_score(grade: Grade) -> LowScore:
    worth, earned = grade.settings.worth, grade.points
    lost = sorted((n for n in earned if earned[n] < worth[n]), key=lambda n: earned[n] - worth[n])
    blank = {name for name, outcome in grade.outcomes.items() if not outcome.attempted}
    blank |= {*grade.student.unanswered} - {*grade.marks.points}
    causes = {name: [c.id for c in outcome.causes] for name, outcome in grade.outcomes.items()}
    return LowScore(
        grade,
        sum(earned.values()),
        sum(worth[name] for name in earned),
        {name: causes.get(name, []) for name in lost if name not in blank},
        [name for name in worth if name in lost and name in blank],
    )


def _commonest_first(mistake: SharedMistake) -> tuple[int, float]:
    return -len(mistake.holders), -sum(mistake.losses)
