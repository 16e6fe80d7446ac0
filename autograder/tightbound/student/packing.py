"""`python pack.py`: says what is missing, and makes the zip to upload."""

from __future__ import annotations

import argparse
import io
import sys
import textwrap
import zipfile
from collections.abc import Mapping
from pathlib import Path

from tightbound.core.submission.unpacking import Unreadable
from tightbound.student import wording, written
from tightbound.student.release import Release, Work
from tightbound.student.review import Reviewer


def main() -> None:
    parser = argparse.ArgumentParser(description="Checks your work and makes the zip to upload.")
    parser.add_argument("file", nargs="?", type=Path, help="default: the file that you filled in")
    parser.add_argument("--dry-run", action="store_true", help="only say what is missing")
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    release = Release()
    try:
        work = release.find_work(options.file)
    except Unreadable as problem:
        sys.exit(f"Nothing was packed. {problem}")
    print(f"Checking {work.program.name}, as it was last saved.", flush=True)
    notebooks = [release.folder / f"{release.homework}.ipynb", release.folder / work.program.name]
    cells = [cell for path in notebooks for cell in written.cells_of(path)]
    members = checked_contents(release, work, release.folder, written.in_cells(release, cells))
    if not options.dry_run:
        write_upload(release, release.folder / f"{release.homework}_upload.zip", members)


def checked_contents(
    release: Release, work: Work, folder: Path, from_cells: Mapping[str, str]
) -> dict[str, bytes]:
    """Says what is missing, and gives the files of the upload."""
    problems = _code_problems(release, work)
    unanswered = written.unanswered(release, folder, from_cells)
    problems += [f"  {name}: not answered in writing" for name in unanswered]
    print(*problems or ["Nothing is missing, and no public check fails."], sep="\n")
    print(textwrap.fill(wording.HIDDEN_REMAIN, 80))
    return work.files | written.files(release, folder, from_cells)


def write_upload(release: Release, path: Path, members: Mapping[str, bytes]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    path.write_bytes(packed.getvalue())
    shown = [name for name in members if not name.startswith((".", "__"))]
    print(f"\nUpload {path.absolute()}\nIt holds {', '.join(shown)}.")
    if release.due:
        print(f"It is due {release.due}.")


def _code_problems(release: Release, work: Work) -> list[str]:
    with release.load(work.program) as loaded:
        reviewer = Reviewer(release, loaded)
        reviews = [
            reviewer.check(name, search=False)
            for name in release.questions
            if name in release.checks
        ]
    lines = list(wording.note_lines(loaded.notes))
    for review in reviews:
        if failure := review.attempt.failed and review.attempt.failed[0].failure:
            # A wrong value is for the checks to explain. Here, say what would not even run.
            more = (
                f". {failure.message}" if failure.rung in ("missing", "raised", "stopped") else ""
            )
            lines.append(f"  {review.question}: {wording.headline(review)}{more}")
    return lines
