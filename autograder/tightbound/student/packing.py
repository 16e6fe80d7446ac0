"""`python pack.py`: says what is missing, and makes the zip to upload."""

from __future__ import annotations

import argparse
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tightbound.core.submission.unpacking import Unreadable
from tightbound.student import wording
from tightbound.student.release import ASSIGNMENT, Release, Work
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
    problems = [*_code_problems(release, work), *_written_problems(release)]
    print(*problems or ["Nothing is missing, and every public check passes."], sep="\n")
    print(wording.HIDDEN_REMAIN)
    if options.dry_run:
        return
    upload, members = release.folder / f"{release.homework}_upload.zip", contents(release, work)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    upload.write_bytes(packed.getvalue())
    print(f"\nUpload {upload}\nIt holds {', '.join(members)}.")


def contents(release: Release, work: Work) -> dict[str, bytes]:
    return work.files | {path.name: path.read_bytes() for path in _written_files(release)}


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


def _written_files(release: Release) -> list[Path]:
    """Not an untouched skeleton, which a marker might take for the answers."""
    pdf, markdown = release.folder / "written.pdf", release.folder / "written.md"
    is_there = {pdf: pdf.is_file(), markdown: any(_answered(release).values())}
    return [path for path in is_there if is_there[path]]


def _written_problems(release: Release) -> Iterator[str]:
    if (release.folder / "written.pdf").is_file():
        return
    answered = _answered(release)
    for name in release.written:
        # Someone who has changed the headings gets the benefit of the doubt.
        if not answered.get(name, any(answered.values())):
            yield f"  {name}: not answered in written.md, and there is no written.pdf"


def _answered(release: Release) -> dict[str, bool]:
    """For each heading's first word, whether its section has a line that the skeleton lacks."""
    skeleton = {"", *_lines(release.folder / ASSIGNMENT / "skeleton.blank")}
    section, answered = "", {"": False}
    for line in _lines(release.folder / "written.md"):
        if (heading := re.match(r"## +(\w+)", line)) and heading[1] in release.written:
            section = heading[1]
        answered[section] = answered.get(section, False) or line not in skeleton
    return answered


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    return [line.strip() for line in text.splitlines()]
