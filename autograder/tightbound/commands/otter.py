from pathlib import Path
from typing import Annotated

import typer

from tightbound.commands.options import CourseFolder, Homework


def register(app: typer.Typer) -> None:
    app.command()(otter)


def otter(
    homework: Homework,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    course: CourseFolder = None,
) -> None:
    """Build an autograder for `otter run`, with the same scores and the same sandbox."""
    from tightbound.course.files import Course
    from tightbound.platforms.otter import build
    from tightbound.text import inert

    for warning in build(Course.find(course).assignment(homework), out):
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(
        f"Wrote {inert(str(out))}. It holds the solutions, so keep it from students.\n"
        "Pass it to `otter run -a`, in an environment that has tightbound installed."
    )
