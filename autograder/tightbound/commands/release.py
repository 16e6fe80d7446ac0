"""`tightbound release`"""

from pathlib import Path
from typing import Annotated

import typer

from tightbound.commands.options import CourseFolder, Homework
from tightbound.errors import TightboundError


def release(
    homework: Homework,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder, or a name ending in .zip.")],
    course: CourseFolder = None,
) -> None:
    """Build what students get: handout, stub, notebook, instant checks and experiments."""
    from tightbound.course.files import Course
    from tightbound.release.contents import release_files
    from tightbound.release.sources import Sources
    from tightbound.release.writing import write_folder, write_release_zip
    from tightbound.text import inert

    sources = Sources(Course.find(course).assignment(homework))
    files = release_files(sources)
    others = []
    try:
        if out.suffix.lower() == ".zip":
            write_release_zip(out, homework, files)
        else:
            others = write_folder(out, homework, files)
    except OSError as error:
        raise TightboundError(f"{error.filename or out}: {error.strerror}.") from None
    start = "handout.html" if "handout.html" in files else f"{homework}.ipynb"
    print(inert(f"Released {homework} to {out}. Students start with README.md and {start}."))
    for note in sources.notes():
        print(inert(note))
    if others:
        print(inert(f"Also there, and no part of the release: {', '.join(others)}."))
