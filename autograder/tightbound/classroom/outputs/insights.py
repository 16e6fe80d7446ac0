"""What the grades say about the class: how each question went, and what to teach again."""

from __future__ import annotations

from dataclasses import dataclass, field

from tightbound.classroom.grades.grade import Grade
from tightbound.course.settings import AssignmentSettings


@dataclass(frozen=True)
class QuestionSummary:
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

    @property
    def pass_rate(self) -> float:
        return self.full / self.count


@dataclass
class SharedMistake:
    """Students who went wrong in one way. Without a cause, only their equal outputs show it."""

    question: str
    cause: str
    # One cause can have several hints, as a factor of 2 and one of n are both a constant factor.
    told: dict[str, list[Grade]] = field(default_factory=dict)

    @property
    def holders(self) -> list[Grade]:
        return [grade for grades in self.told.values() for grade in grades]

    @property
    def is_shared(self) -> bool:
        """The members of one group agree only because they handed in one file."""
        return len({grade.student.attempt for grade in self.holders}) > 1

    @property
    def losses(self) -> list[float]:
        """What each holder lost on the question, whether through this mistake or another."""
        name = self.question
        return [g.settings.questions[name].points - g.points[name] for g in self.holders]


def summarize_questions(grades: list[Grade], settings: AssignmentSettings) -> list[QuestionSummary]:
    summaries = []
    for name, question in settings.questions.items():
        outcomes = [grade.outcomes[name] for grade in grades if grade.status == "graded"]
        failed = [outcome for outcome in outcomes if not outcome.passed]
        if outcomes:
            summaries.append(
                QuestionSummary(
                    name,
                    question.points,
                    mean=sum(outcome.score for outcome in outcomes) / len(outcomes),
                    full=len(outcomes) - len(failed),
                    partial=sum(o.attempted and o.score > 0 for o in failed),
                    wrong=sum(o.attempted and o.score == 0 for o in failed),
                    untried=sum(not o.attempted for o in failed),
                )
            )
    return summaries


def shared_mistakes(grades: list[Grade]) -> tuple[list[SharedMistake], list[SharedMistake]]:
    """The named misconceptions and the unnamed groups, each with the commonest first."""
    named: dict[tuple[str, str], SharedMistake] = {}
    unnamed: dict[tuple[str, str], SharedMistake] = {}
    for grade in grades:
        for name, outcome in grade.outcomes.items():
            if outcome.passed or not outcome.attempted:
                continue
            for cause in outcome.causes:
                mistake = named.setdefault((name, cause.id), SharedMistake(name, cause.id))
                mistake.told.setdefault(cause.hint, []).append(grade)
            if not outcome.causes:
                key = name, outcome.fingerprint or grade.student.id
                mistake = unnamed.setdefault(key, SharedMistake(name, ""))
                mistake.told.setdefault(outcome.symptom, []).append(grade)
    return sorted(named.values(), key=_weight), sorted(unnamed.values(), key=_weight)


def _weight(mistake: SharedMistake) -> tuple[int, float]:
    return -len(mistake.holders), -sum(mistake.losses)
