"""Finds the student's code in whatever was handed in. It runs nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tightbound.core.findings import Note
from tightbound.core.submission.progress import (
    NOT_HELPERS,
    RELEASE_FILES,
    name_rank,
    written_parts,
)
from tightbound.core.submission.source import Source, decode, read_source
from tightbound.core.submission.unpacking import Unreadable, Upload

MAX_SOURCE_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class _Candidate:
    source: Source
    defined: frozenset[str]
    written: dict[str, str]

    @property
    def file(self) -> PurePosixPath:
        return PurePosixPath(self.source.name)


def find_source(path: Path, homework: str, names: Sequence[str]) -> Source:
    """`names` are the functions and answers that the assignment asks for."""
    upload = Upload.read(path)
    sources: dict[str, Source] = {}
    for name, data in upload.files.items():
        if PurePosixPath(name).name not in RELEASE_FILES or len(upload.files) == 1:
            try:
                sources[name] = _read(name, data)
            except ValueError as problem:
                upload.passed_over.append(f"{name} ({problem})")
    candidates = [_Candidate(source, *written_parts(source, names)) for source in sources.values()]
    chosen = _choose([c for c in candidates if c.defined], homework)
    if chosen is None or (not chosen.written and _lost_work(upload)):
        raise Unreadable(_nothing_found(upload, sources, homework, names))
    chosen.source.helpers = _helpers(chosen.file, sources) | chosen.source.helpers
    imports = " ".join(re.findall(r"(?:import|from) .*", "\n".join(chosen.source.parts.values())))
    others = [c for c in candidates if c.written and c.written != chosen.written]
    if files := [str(c.file) for c in others if c.file.stem not in imports]:
        text = f"Also holding work, and not graded: {', '.join(files[:5])}."
        chosen.source.notes.append(Note("", text))
    if sum(map(len, chosen.source.helpers.values())) > 5 * MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"The modules beside {chosen.file} are past the limit of 5 MB together.")
    return chosen.source


def _read(name: str, data: bytes) -> Source:
    if not data.strip():
        raise ValueError("empty")
    text = decode(data)
    if "\0" in text[:300]:
        raise ValueError("not a text file")
    source = read_source(name, text)
    if sum(map(len, source.parts.values())) > MAX_SOURCE_CHARACTERS:
        raise ValueError(f"more than the limit of {MAX_SOURCE_CHARACTERS:,} characters of code")
    return source


def _choose(candidates: list[_Candidate], homework: str) -> _Candidate | None:
    """By name and then by what it defines, but never an untouched file over a filled-in one."""
    pool = [candidate for candidate in candidates if candidate.written] or candidates
    if not pool:
        return None
    best_name = max(name_rank(homework, candidate.file.name) for candidate in pool)
    pool = [
        candidate for candidate in pool if name_rank(homework, candidate.file.name) == best_name
    ]
    most = max(pool, key=lambda candidate: len(candidate.written))
    rivals = [
        other
        for other in pool
        if len(other.written) == len(most.written) and other.written != most.written
    ]
    if rivals:
        files = ", ".join(str(candidate.file) for candidate in [most, *rivals][:5])
        raise Unreadable(
            f"Several files hold different answers: {files}. Hand in only one of them."
        )
    return most


def _lost_work(upload: Upload) -> bool:
    """Whether the work may be in a file that could not be read, beside an untouched stub."""
    return any(re.search(r"\.(ipynb|zip|py) \((?!empty)", entry) for entry in upload.passed_over)


def _helpers(main: PurePosixPath, sources: dict[str, Source]) -> dict[str, str]:
    """Modules under the names that work from the main file's folder, and under bare names."""
    dotted, bare = {}, {}
    for name, source in sources.items():
        file = PurePosixPath(name)
        if file.suffix == ".py" and file != main and not source.is_notebook:
            module = file.parent if file.stem == "__init__" else file.with_suffix("")
            bare[module.name] = source.parts[name]
            if module.is_relative_to(main.parent):
                dotted[".".join(module.relative_to(main.parent).parts)] = source.parts[name]
    return {
        n: text for n, text in (bare | dotted).items() if n.partition(".")[0] not in NOT_HELPERS
    }


def _nothing_found(
    upload: Upload, sources: dict[str, Source], homework: str, names: Sequence[str]
) -> str:
    wanted = f"Hand in {homework}.py or {homework}.ipynb."
    found = [f"{name} (defines none of {', '.join(names[:3])}, ...)" for name in sources]
    if not found and not upload.passed_over:
        return f"The submission is empty. {wanted}"
    explained_first = sorted(upload.passed_over, key=lambda entry: not entry.endswith(")"))
    listing = "; ".join(entry[:200] for entry in [*explained_first[:3], *found[:3]])
    doubt = " Is it the wrong assignment?" if found and not upload.passed_over else ""
    return f"No work on {homework} could be read. Found: {listing}.{doubt} {wanted}"
