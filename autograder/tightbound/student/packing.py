"""Makes the zip to upload, for `python pack.py` and for the notebook's last cell."""

from __future__ import annotations

import argparse
import contextlib
import io
import itertools
import os
import re
import shutil
import sys
import tempfile
import textwrap
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tightbound.core.submission.source import decode_source
from tightbound.core.submission.unpacking import Unreadable
from tightbound.student import wording
from tightbound.student.inspection import Inspection, inspect, written_sections
from tightbound.student.release import Release, StudentWork
from tightbound.student.used_files import NamedFiles
from tightbound.student.written.cells import notebook_answers
from tightbound.student.written.documents import TEXTS
from tightbound.student.written.links import DOCUMENTS, PICTURES, links_in, suffix_of

_WRITTEN = re.compile(r"written[-_ ]?\d*\.\w+", re.IGNORECASE)  # written.pdf, written_2.jpg
_LINKABLE = {".svg", *PICTURES, *DOCUMENTS}
_MAX_NAMES = 5  # Of the files that a message lists.


@dataclass
class Draft:
    """The files that will go into a student's upload zip, with notes and warnings on them."""

    members: dict[str, bytes]
    remarks: list[str] = field(default_factory=list)
    doubt: str = ""  # Why it may not be the student's latest work.


class BetterZip(NamedTuple):
    """An earlier upload, and the questions on which it does better than the new one."""

    path: Path
    questions: list[str]


def main() -> None:
    """Run `python pack.py`."""
    parser = argparse.ArgumentParser(description="Checks your work and makes the zip to upload.")
    parser.add_argument("file", nargs="?", type=Path, help="default: the file that you filled in")
    parser.add_argument("--add", nargs="+", default=[], metavar="FILE", help="pack these too")
    parser.add_argument("--dry-run", action="store_true", help="only say what is missing")
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    release = Release()
    path = release.folder / f"{release.homework}_upload.zip"
    try:
        work = release.find_work(options.file)
        print(f"Checking {work.program.name}, as it was last saved.", flush=True)
        # Someone who codes in a script may still answer in the release's notebook.
        notebook = work.program.name if work.program.is_notebook else f"{release.homework}.ipynb"
        draft = gather(release, work, release.folder, work.upload.code.get(notebook, b""))
        draft.remarks[:0] = wording.note_lines(work.program.notes)
        draft.members |= read_files(options.add)
        with checked(release, draft) as (made, found):
            if not options.dry_run:
                put_in_place(release, draft, made, path, better_zip(release, draft, found, path))
    except (Unreadable, OSError) as problem:
        sys.exit(f"Nothing was packed. {problem}")


def gather(release: Release, work: StudentWork, folder: Path, notebook: bytes) -> Draft:
    """Collect the files to upload: the code, its data, and the written answers with pictures."""
    members = {name: work.upload.code[name] for name in work.program.files}
    home = PurePosixPath(work.program.name).parent
    below = [path for path in map(PurePosixPath, work.upload.entries) if home in path.parents]
    names = {str(path.relative_to(home)) for path in below} - {*release.recording.provided.names}
    for name in NamedFiles(work.program, release.answers).among(sorted(names)):
        members.setdefault(str(home / name), work.upload.entries[str(home / name)].read())
    if not release.written:
        return Draft(members)
    members |= _written_files(release, folder, notebook, folder / home)
    unlinked = [
        path.name
        for path in sorted(folder.iterdir())
        if suffix_of(path.name) in _LINKABLE and path.name not in members and path.name[0] != "."
    ]
    remark = f"Left out, since no answer links to them: {_some(unlinked)}."
    return Draft(members, [remark] if unlinked else [])


def read_files(names: Iterable[str]) -> dict[str, bytes]:
    """Read the extra files and folders that the student named, by their path in the zip."""
    inside = (each for path in map(Path, names) for each in [path, *path.rglob("*")])
    return {_name_in_zip(each): each.read_bytes() for each in inside if not each.is_dir()}


@contextlib.contextmanager
def checked(release: Release, draft: Draft) -> Iterator[tuple[Path, Inspection]]:
    """Build the upload zip, print how it does on the public checks, and yield it and that."""
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "upload.zip")
        with zipfile.ZipFile(made, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, content in draft.members.items():
                archive.writestr(name, content)
        found = inspect(release, made)
        for line in _report(draft, found):
            print(line.replace(f"{made.name}/", ""))
        yield made, found


def better_zip(release: Release, draft: Draft, found: Inspection, path: Path) -> BetterZip | None:
    """Return the student's previous upload zip if it does better on some question, or None."""
    earlier = [*filter(Path.is_file, [path]), *path.parent.glob(f"{release.homework}_*T*.zip")]
    if not earlier or not (found.problems or draft.doubt):
        return None
    latest = max(earlier, key=lambda each: each.stat().st_mtime)
    try:
        before = inspect(release, latest)
    except Unreadable:
        return None
    sound = {*release.questions, *release.written} - before.problems.keys()
    questions = [name for name in found.problems if name in sound]
    if draft.doubt:  # Otherwise a shorter answer is the student's own choice.
        questions += [name for name, size in found.sizes.items() if before.sizes[name] > size]
    return BetterZip(latest, list(dict.fromkeys(questions))) if questions else None


def put_in_place(
    release: Release, draft: Draft, made: Path, path: Path, better: BetterZip | None
) -> None:
    """Save the new upload zip at `path`, and keep the previous one if that was better."""
    if better:
        kept = better.path
        if kept == path:
            numbers = itertools.chain([""], itertools.count(2))
            names = (path.with_name(f"{release.homework}_earlier{n}_upload.zip") for n in numbers)
            kept = next(name for name in names if not name.exists())
            shutil.copy2(path, kept)
        questions = ", ".join(better.questions)
        print(f"\nYour last zip did better on {questions}. It is kept as {kept.name}.")
    os.replace(shutil.copyfile(made, path.with_name(f".{path.name}")), path)
    shown = [name for name in draft.members if not name.startswith((".", "__"))]
    print(f"\nUpload {path.absolute()}\nIt holds {', '.join(shown)}.")
    if release.due:
        print(f"It is due {release.due}.")
    if draft.doubt:
        print(f"\n{textwrap.fill(draft.doubt, 80)}")


def _report(draft: Draft, found: Inspection) -> Iterator[str]:
    yield from dict.fromkeys([*draft.remarks, *wording.note_lines(found.notes)])
    if found.answers:
        yield "The marker will see:"
        yield from (f"  {name}: {holds}" for name, holds in found.answers.items())
    if found.problems:
        yield "Missing or wrong:"
        yield from (f"  {name}: {problem}" for name, problem in found.problems.items())
    elif draft.doubt:
        yield "No public check fails, but read the warning at the end."
    else:
        yield "Nothing is missing, and no public check fails."
    yield textwrap.fill(wording.HIDDEN_REMAIN, 80)


def _written_files(release: Release, folder: Path, notebook: bytes, home: Path) -> dict[str, bytes]:
    """Return the written-answer files and their linked pictures, but no untouched template."""
    paths = [path for path in sorted(folder.iterdir()) if _WRITTEN.fullmatch(path.name)]
    files = {path.name: path.read_bytes() for path in paths if path.is_file()}
    texts = {name: decode_source(data) for name, data in files.items() if suffix_of(name) in TEXTS}
    for name in [name for name, text in texts.items() if not written_sections(release, text)]:
        del files[name], texts[name]
    if in_cells := notebook_answers(notebook):
        name = "written_in_notebook.md" if "written.md" in map(str.lower, files) else "written.md"
        files[name], texts[name] = in_cells.encode(errors="replace"), in_cells
    for link in (link for text in texts.values() for link in links_in(text)):
        for path in (os.path.join(each, os.path.expanduser(link.path)) for each in (folder, home)):
            if suffix_of(link.name_in_zip) in _LINKABLE and os.path.isfile(path):
                files[link.name_in_zip] = Path(path).read_bytes()
    return files


def _name_in_zip(path: Path) -> str:
    """Return a file's path relative to the working folder, or its bare name if it is outside."""
    whole = Path(os.path.abspath(path))
    return whole.relative_to(Path.cwd()).as_posix() if Path.cwd() in whole.parents else whole.name


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more
