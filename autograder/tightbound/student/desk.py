"""Finds the file that a student has been working in, and the modules beside it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tightbound.core.findings import Note
from tightbound.core.submission.program import Program
from tightbound.core.submission.progress import (
    ENVIRONMENT_MARKS,
    NOT_HELPERS,
    RELEASE_FILES,
    name_rank,
    written_parts,
)
from tightbound.core.submission.source import Source, read_source


class NoWork(Exception):
    """There is no file to check. The message says what to do."""


@dataclass
class Work:
    path: Path
    program: Program
    helpers: list[Path]  # The student's own modules that it imports.
    notes: list[Note] = field(default_factory=list)


def find_work(folder: Path, homework: str, names: Sequence[str], wish: Path | None = None) -> Work:
    """Chooses as grading does: a filled-in file, by its name and then by how much is written."""
    if wish:
        return read_work(wish)
    written: dict[Path, dict[str, str]] = {}
    notes = []
    for path in sorted([*folder.glob("*.py"), *folder.glob("*.ipynb")]):
        try:
            defined, parts = written_parts(_read(path), names)
        except NoWork as problem:
            notes.append(Note("", str(problem)))
            continue
        if defined and path.name not in RELEASE_FILES and not path.name.startswith("."):
            written[path] = parts
    if not written or (notes and not any(written.values())):
        reason = notes[0].text if notes else f"Found no {homework}.py or {homework}.ipynb."
        raise NoWork(reason)

    def rank(path: Path) -> tuple[object, ...]:
        # Among equals, the one saved last. If nothing is written, the .py file.
        latest = path.stat().st_mtime if written[path] else path.suffix == ".py"
        named = name_rank(homework, path.name)
        return bool(written[path]), named, len(written[path]), latest

    work = read_work(max(written, key=rank))
    for other, parts in written.items():
        differing = [n for n in names if n in parts and parts[n] != written[work.path].get(n)]
        if differing and other not in work.helpers:
            text = (
                f"{other.name} holds other work on {', '.join(differing)}. Only one file counts, "
                f"and that is {work.path.name}: move what you want to keep into it."
            )
            notes.append(Note("", text))
    work.notes = notes
    return work


def read_work(path: Path) -> Work:
    source = _read(path)
    modules = {name: file for name, file in _modules(path.parent).items() if file != path}
    source.helpers = {name: _text(file) for name, file in modules.items()} | source.helpers
    program = Program(source)
    return Work(path, program, [modules[name] for name in program.helpers if name in modules])


def _text(path: Path) -> str:
    data = path.read_bytes()
    # Outside comments and strings, code is ASCII in every encoding but Notepad's "Unicode".
    return data.decode(
        "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    )


def _read(path: Path) -> Source:
    try:
        return read_source(path.name, _text(path))
    except OSError as error:
        raise NoWork(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise NoWork(f"{path.name} is {error}. Open it in Jupyter and save it again.") from None


def _modules(root: Path) -> dict[str, Path]:
    found = {}
    for folder, folders, names in os.walk(root):
        if Path(folder) != root and ENVIRONMENT_MARKS & {*folders, *names}:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name.isidentifier() and name not in NOT_HELPERS]
        for path in (Path(folder, name) for name in names if name not in RELEASE_FILES):
            parts = path.relative_to(root).with_suffix("").parts
            if path.suffix == ".py" and parts[0] not in NOT_HELPERS and path.is_file():
                found[".".join(parts).removesuffix(".__init__")] = path
    return found
