"""Where a course keeps its files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tightbound.course.settings import AssignmentSettings, Settings, read_settings
from tightbound.errors import TightboundError

if TYPE_CHECKING:
    from tightbound.core.running.session import Rules

ENGINE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package; in a checkout it surrounds the package.
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent.parent
PUBLIC_SEED = 229


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings

    @classmethod
    def find(cls, folder: Path | None = None) -> Course:
        """The course in `folder`, else the nearest at or above here, else the bundled one."""
        places = [folder] if folder else [Path.cwd(), *Path.cwd().parents, BUNDLED]
        for place in places:
            if (place / "grading.yml").is_file():
                return cls(place.resolve(), read_settings(place / "grading.yml"))
        raise TightboundError(
            f"{places[0]} holds no grading.yml. `tightbound init` starts a course."
        )

    @property
    def seed_is_public(self) -> bool:
        return self.settings.seed == PUBLIC_SEED

    def assignment(self, name: str) -> Assignment:
        if name not in self.settings.assignments:
            known = ", ".join(self.settings.assignments)
            raise TightboundError(f"{self.root / 'grading.yml'} has no {name}. It has: {known}.")
        assignment = Assignment(self, name)
        for path in (assignment.stub, assignment.reference, assignment.hidden):
            if not path.exists():
                raise TightboundError(f"grading.yml lists {name}, but {path} is missing.")
        return assignment


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def settings(self) -> AssignmentSettings:
        return self.course.settings.assignments[self.name]

    @property
    def rules(self) -> Rules:
        """What student code may import, and its time."""
        from tightbound.core.running.session import Rules

        settings = self.course.settings
        return Rules(settings.limits.cpu_seconds, settings.refused_imports, packages=[])

    @property
    def stub(self) -> Path:
        return self.course.root / "student_template" / f"{self.name}.py"

    @property
    def materials(self) -> Path:
        """The folder with the handout, experiments, forms and public checks."""
        return self.course.root / "assignments" / self.name

    @property
    def forms(self) -> Path:
        return self.materials / "forms.py"

    @property
    def public(self) -> Path:
        return self.materials / "test_public.py"

    @property
    def small_cases(self) -> Path:
        return self.materials / "small_cases.py"

    @property
    def provided(self) -> Path:
        """The folder with the course's own modules and data, which students get too."""
        return self.materials / "provided"

    @property
    def hidden(self) -> Path:
        return self.course.root / "autograder" / "hidden" / self.name

    @property
    def reference(self) -> Path:
        return self.course.root / "solutions" / f"{self.name}.py"

    @property
    def mistakes(self) -> Path:
        return self.course.root / "solutions" / "mistakes" / f"{self.name}.py"

    @property
    def alternatives(self) -> list[Path]:
        return sorted((self.course.root / "solutions" / "alternatives").glob(f"{self.name}_*.py"))

    @property
    def equivalent_mutants(self) -> Path:
        return self.course.root / "solutions" / "equivalent" / f"{self.name}.yml"

    @property
    def rubrics(self) -> Path:
        return self.course.root / "solutions" / "written" / f"{self.name}.yml"

    def grader_files(self) -> list[Path]:
        """Every file of the course, grading.yml aside, that grading this assignment reads."""
        single = [self.stub, self.reference, self.mistakes, self.forms, self.public]
        single += [self.small_cases, *self.alternatives]
        hidden = [p for p in sorted(self.hidden.rglob("*")) if "__pycache__" not in p.parts]
        return [path for path in [*single, *hidden] if path.is_file()]
