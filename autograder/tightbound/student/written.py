"""A student's written answers: in written.md, in written.pdf, or in a notebook's cells."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tightbound.core.submission.source import decode
from tightbound.student.release import ASSIGNMENT, Release

MAGIC = "written"
PLACEHOLDER = "Your answer here."
_CELL = re.compile(rf"\s*%%{MAGIC} +(\S+)[ \r]*\n(.*)", re.DOTALL)


def cells_of(notebook: Path) -> list[str]:
    """None if it is missing or damaged, which the choice of the file reports."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]
    return []


def in_cells(release: Release, cells: Iterable[str]) -> dict[str, str]:
    """By question. A later answer takes the place of an earlier one."""
    found = (match.groups() for match in map(_CELL.match, cells) if match)
    answers = ((name, text.replace(PLACEHOLDER, "").strip()) for name, text in found)
    return {name: text for name, text in answers if text and name in release.written}


def files(release: Release, folder: Path, from_cells: Mapping[str, str]) -> dict[str, bytes]:
    """Not an untouched written.md, which a marker might take for the answers."""
    is_there = {
        "written.pdf": (folder / "written.pdf").is_file(),
        "written.md": any(_answered(release, folder).values()),
    }
    found = {name: (folder / name).read_bytes() for name in is_there if is_there[name]}
    if from_cells:
        sections = [f"## {name}\n\n{from_cells.get(name, '')}\n" for name in release.written]
        name = "written_in_notebook.md" if "written.md" in found else "written.md"
        found[name] = "\n".join(sections).encode()
    return found


def unanswered(release: Release, folder: Path, from_cells: Mapping[str, str]) -> Iterator[str]:
    if (folder / "written.pdf").is_file():
        return
    answered = _answered(release, folder)
    for name in release.written:
        # Someone who has changed the headings gets the benefit of the doubt.
        if name not in from_cells and not answered.get(name, any(answered.values())):
            yield name


def _answered(release: Release, folder: Path) -> dict[str, bool]:
    """For each heading's first word, whether its section has a line that the skeleton lacks."""
    skeleton = {"", *_lines(release.folder / ASSIGNMENT / "skeleton.blank")}
    section, answered = "", {"": False}
    for line in _lines(folder / "written.md"):
        if (heading := re.match(r"## +(\w+)", line)) and heading[1] in release.written:
            section = heading[1]
        answered[section] = answered.get(section, False) or line not in skeleton
    return answered


def _lines(path: Path) -> list[str]:
    text = decode(path.read_bytes()) if path.is_file() else ""
    return [line.strip() for line in text.splitlines()]
