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
    text: str
    holders: list[Grade] = field(default_factory=list)
    lost: float = 0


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


def shared_mistakes(
    grades: list[Grade], settings: AssignmentSettings
) -> tuple[list[SharedMistake], list[SharedMistake]]:
    """The named misconceptions and the unnamed groups, each with the commonest first."""
    named: dict[tuple[str, str], SharedMistake] = {}
    unnamed: dict[tuple[str, str], SharedMistake] = {}
    for grade in grades:
        for name, outcome in grade.outcomes.items():
            if outcome.passed or not outcome.attempted:
                continue
            mistakes = [
                named.setdefault((name, cause.id), SharedMistake(name, cause.id, cause.hint))
                for cause in outcome.causes
            ]
            if not mistakes and outcome.fingerprint:
                group = SharedMistake(name, "", outcome.symptom)
                mistakes = [unnamed.setdefault((name, outcome.fingerprint), group)]
            for mistake in mistakes:
                mistake.holders.append(grade)
                mistake.lost += settings.questions[name].points - outcome.score
    # The members of one group agree because they handed in one file.
    shared = [m for m in unnamed.values() if len({g.student.attempt for g in m.holders}) > 1]
    return sorted(named.values(), key=_weight), sorted(shared, key=_weight)


def _weight(mistake: SharedMistake) -> tuple[int, float]:
    return -len(mistake.holders), -mistake.lost
