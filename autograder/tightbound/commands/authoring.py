from pathlib import Path
from typing import Annotated

import typer

from tightbound.commands.options import CourseFolder, Homework
from tightbound.errors import TightboundError


def register(app: typer.Typer) -> None:
    app.command()(init)
    app.command()(new)


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Start a course of your own from the bundled one, with a fresh seed."""
    from tightbound.authoring.courses import start_course

    start_course(folder)
    print(f"Your course is in {folder}. Keep it private: it holds the solutions and the seed.")
    print("Run `tightbound verify` there to prove its graders at that seed.")


def new(
    homework: Homework,
    title: Annotated[str | None, typer.Option(help="Default: the assignment's name.")] = None,
    course: CourseFolder = None,
) -> None:
    """Add an assignment that already passes `verify`, for you to rewrite."""
    from tightbound.authoring.assignments import add_assignment
    from tightbound.course.files import BUNDLED, Course

    found = Course.find(course)
    if found.root == BUNDLED and not course and not Path.cwd().is_relative_to(BUNDLED):
        raise TightboundError(
            "There is no grading.yml here. `tightbound init DIR` starts a course."
        )
    for path in add_assignment(found, homework, title or homework):
        print(f"Wrote {path.relative_to(found.root)}")
