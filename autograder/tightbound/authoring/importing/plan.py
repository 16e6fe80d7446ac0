"""Decides which of a master notebook's tests are imported, and which are left to staff."""

from __future__ import annotations

from dataclasses import dataclass, field

from tightbound.authoring.importing.attached_files import AttachedFiles
from tightbound.authoring.importing.master import (
    Master,
    MasterQuestion,
    MasterTest,
    Remark,
    WrittenQuestion,
)
from tightbound.authoring.importing.names import NameOrigins
from tightbound.authoring.importing.obstacles import Obstacle
from tightbound.authoring.importing.translating import Translation, tests_something, translate

_NO_ANSWER = Obstacle(
    "reads no variable, function or class that students write",
    "Mark the solution's lines, and have it check a name that they set",
)


@dataclass
class QuestionPlan:
    """A question's imported tests, and those that could not be imported and staff must mark."""

    question: MasterQuestion
    hidden: dict[MasterTest, Translation] = field(default_factory=dict)  # The tests with points.
    public: dict[MasterTest, Translation] = field(default_factory=dict)
    left: dict[MasterTest, Obstacle] = field(default_factory=dict)
    answers: list[str] = field(default_factory=list)
    answer_cells: set[int] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.question.name

    @property
    def points(self) -> float:
        return round(sum(test.points for test in self.hidden), 2)

    def title_of(self, test: MasterTest) -> str:
        """Return the end of a test's function name, such as "case_2"."""
        return "tests" if test.is_a_cell else f"case_{self.question.tests.index(test) + 1}"

    def leave(self, test: MasterTest, obstacle: Obstacle) -> None:
        """Hand a test over to staff to mark, and record why it cannot be run."""
        self.hidden.pop(test, None)
        self.public.pop(test, None)
        self.left[test] = obstacle

    def for_staff(self, master: Master) -> WrittenQuestion | None:
        """Return a hand-marked question worth the points of the tests not imported, or None."""
        points = round(round(sum(test.points for test in self.question.tests), 2) - self.points, 2)
        if not self.left or not points:
            return None
        solved = [cell.solved for cell in master.cells if cell.number in self.answer_cells]
        tests = [test.code for test in self.left]
        model_answer = "\n\n".join(
            [*map(_fenced, solved), "It must pass these tests:", *map(_fenced, tests)]
        )
        name = f"{self.name}_by_hand" if self.hidden else self.name
        return WrittenQuestion(name, points, model_answer, is_text=False)

    def remarks(self) -> list[Remark]:
        """Return a warning for each of the question's tests that could not be imported."""
        found = []
        for test, obstacle in self.left.items():
            outcome = (
                f"Staff mark its {points_text(test.points)}" if test.points else "It is left out"
            )
            reason = f"The test of {self.name} {obstacle.reason}. {outcome}."
            found.append(Remark(test.number, reason, f"{obstacle.advice}, and import again."))
        return found


def plan_of(master: Master, attached: AttachedFiles) -> list[QuestionPlan]:
    """Translate the tests of each question in a master notebook, and return the outcomes."""
    names = NameOrigins(master)
    return [_planned(question, names, attached) for question in master.questions]


def _planned(question: MasterQuestion, names: NameOrigins, attached: AttachedFiles) -> QuestionPlan:
    planned, read = QuestionPlan(question), set()
    has_points = any(test.points for test in question.tests)
    for test in question.tests:
        title = f"test_{question.name}__{planned.title_of(test)}"
        try:
            whole = translate(test, title, names, attached, is_public=False)
            if tests_something(test.public_code):
                planned.public[test] = translate(test, title, names, attached, is_public=True)
        except Obstacle as obstacle:
            planned.leave(test, obstacle)
            continue
        read |= whole.students_names
        if test.points or not has_points:  # Otter takes nothing for failing one without points.
            planned.hidden[test] = whole
    answers = names.answers_of(question, read)
    planned.answers = list(answers)
    planned.answer_cells = names.solution_cells_before(question).union(*answers.values())
    if not answers:
        for test in planned.hidden | planned.public:
            planned.leave(test, _NO_ANSWER)
    return planned


def points_text(points: float) -> str:
    return f"{round(points, 2):g} point{'s' * (round(points, 2) != 1)}"


def _fenced(code: str) -> str:
    return f"````python\n{code.strip()}\n````"
