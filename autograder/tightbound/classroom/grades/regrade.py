"""Grades the submissions whose result is not already known."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from tightbound.classroom.downloads.attempt import READ_ERRORS, Attempt
from tightbound.classroom.grades.store import Store
from tightbound.course.files import ENGINE, Assignment
from tightbound.grading import batch
from tightbound.result import Result


@dataclass(frozen=True)
class Basis:
    """Digests of everything, the submission aside, that an autograded score depends on."""

    graders: str
    settings: str
    engine: str

    @classmethod
    def of(cls, assignment: Assignment, trust: bool) -> Basis:
        course = assignment.course.settings
        questions = [(n, q.model_dump()) for n, q in assignment.settings.questions.items()]
        settings = [course.seed, course.limits.model_dump(), course.refused_imports, questions]
        shared = sorted(assignment.hidden.parent.glob("*.py"))
        return cls(
            graders=_digest_files([*assignment.grader_files(), *shared]),
            settings=_digest([json.dumps([settings, trust]).encode()]),
            engine=_engine_digest(),
        )

    def key(self, attempt: Attempt) -> str:
        parts = [self.graders, self.settings, self.engine, attempt.digest, attempt.damage]
        return _digest(part.encode(errors="replace") for part in parts)


def grade_new(
    assignment: Assignment,
    attempts: dict[str, Attempt],
    store: Store,
    *,
    trust: bool,
    jobs: int | None,
) -> None:
    """Stores each result as it comes, so a killed run loses none."""
    folders: dict[str, Path] = {}
    for key, attempt in attempts.items():
        if store.has(key):
            continue
        folder, damage = store.scratch / key, attempt.damage
        try:
            attempt.unpack(folder)
        except READ_ERRORS as error:
            damage = damage or f"The files could not be unpacked: {error}."
        if damage:
            store.keep(key, Result(assignment.name, "", "fault", {}, reason=damage))
        else:
            folders[key] = folder
    if not folders:
        return
    console = Console(stderr=True)
    # No refresh thread, because the engine forks.
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    results = batch.grade_all(assignment, list(folders.values()), trust=trust, jobs=jobs)
    with progress, closing(results):
        task = progress.add_task("Grading", total=len(folders))
        for key, result in zip(folders, results, strict=True):
            store.keep(key, result)
            progress.update(task, advance=1, refresh=True)


@cache
def _engine_digest() -> str:
    files = [f for part in ("core", "grading", "sandbox") for f in (ENGINE / part).rglob("*.py")]
    versions = [python_version(), *map(version, ["tightbound", "numpy", "scipy"])]
    files += [ENGINE / name for name in ("checks.py", "mistakes.py", "result.py", "text.py")]
    return _digest(text.encode() for text in [_digest_files(sorted(files)), *versions])


def _digest_files(paths: list[Path]) -> str:
    return _digest(part for path in paths for part in (path.name.encode(), path.read_bytes()))


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:24]
