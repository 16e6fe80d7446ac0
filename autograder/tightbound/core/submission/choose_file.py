"""Chooses which file of a submission is graded, for students' checks and the grader alike.

The rule uses only what a student can see too. Were hidden checks to play a part, every extra file
would be an extra guess.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from tightbound.core.findings import Note
from tightbound.core.submission.places import PlacedQuestions
from tightbound.core.submission.program import Compiled, Program
from tightbound.core.submission.provided import Provided
from tightbound.core.submission.source import MAX_CHARACTERS, NotSource, Source, read_source
from tightbound.core.submission.unpacking import PassedOver, Unreadable, Upload

_NO_STARTER = PlacedQuestions()
MAX_TRIED = 5  # Of the equally full files, since each is run against the public checks.
MAX_TOTAL_CHARACTERS = 3 * MAX_CHARACTERS
_MAX_NAMED = 3  # How many files or questions of one kind a message lists.
RELEASE_FILES = {"experiments.py", "conftest.py", "test_public.py", "pack.py"}


def choose_file(
    upload: Upload,
    homework: str,
    names: Sequence[str],
    public_failures: Callable[[Program], int],
    wish: str = "",
    provided: Provided | None = None,
    starter: PlacedQuestions = _NO_STARTER,
) -> Program:
    """Return the compiled file of a submission to grade. Raises Unreadable if none has work.

    That file has the most of `names` written, then the fewest public failures, then the likeliest
    name. `wish` names a file of the upload, and overrides the rule. A file that has the name of one
    of the `starter`'s modules is only imported, and never the main one.
    """
    sources = _read_all(upload)
    candidates = _candidates(upload, sources, homework, names, wish, provided, starter)
    written = {candidate: len(candidate.written(names)) for candidate in candidates}
    damaged = [each for each in upload.passed_over if each.may_hold_work]
    most = max(written.values(), default=0)
    if not candidates or (damaged and not most and not wish):
        raise Unreadable(_nothing_found(upload, sources, homework, names))
    fullest = [candidate for candidate in candidates if written[candidate] == most]
    fullest.sort(key=lambda candidate: _name_order(homework, candidate.name))
    chosen, why = fullest[0], "it has the most answers written"
    if len(fullest) > 1 and most:
        chosen, why = _by_public_checks(fullest[:MAX_TRIED], public_failures)
    rivals = [c.name for c in candidates if _holds_other_work(c, chosen, names)]
    if rivals:
        text = (
            f"Work is also in {', '.join(rivals[:MAX_TRIED])}, but only one file counts. "
            f"That is {chosen.name}, because {why}."
        )
        chosen.notes.append(Note("", text))
    chosen.notes += [Note("", f"Could not be read: {each}.") for each in damaged[:_MAX_NAMED]]
    return chosen


def _candidates(
    upload: Upload,
    sources: list[Source],
    homework: str,
    names: Sequence[str],
    wish: str,
    provided: Provided | None,
    starter: PlacedQuestions,
) -> list[Program]:
    """Return the files that could be the main one, compiled."""
    compiled: Compiled = {}
    modules = [PurePosixPath(name).name for name in starter.modules]
    is_wished = bool(wish) and PurePosixPath(wish).name not in modules
    mains = [s for s in sources if s.name == wish] if is_wished else _relevant(sources, names)
    # A release's notebook need not name any answer: its cells may be blank, or all be written.
    released = [s for s in sources if _is_released_notebook(s, homework) and wish in ("", s.name)]
    released = released if starter.answers or not names else []
    candidates = [
        starter.note_given_code(Program(source, sources, upload.entries, compiled, provided))
        for source in mains
        if PurePosixPath(source.name).name not in modules
    ]
    return [c for c in candidates if any(s.binds & {*names} for s in c.statements)] or [
        Program(source, sources, upload.entries, compiled, provided)
        for source in (released or ([] if names else sources))[:MAX_TRIED]
    ]


def _is_released_notebook(source: Source, homework: str) -> bool:
    has_the_name = PurePosixPath(source.name).name == f"{homework}.ipynb"
    return has_the_name and any("tightbound.student" in part.text for part in source.parts)


def _read_all(upload: Upload) -> list[Source]:
    sources = []
    for name, data in upload.code.items():
        if PurePosixPath(name).name in RELEASE_FILES and b"from tightbound" in data:
            continue
        try:
            if data.strip() or name.endswith("__init__.py"):
                sources.append(read_source(name, data))
            else:
                upload.passed_over.append(PassedOver(name, "empty"))
        except NotSource as problem:
            upload.passed_over.append(PassedOver(name, str(problem), may_hold_work=True))
    return sources


def _relevant(sources: list[Source], names: Sequence[str]) -> list[Source]:
    """Return the files that mention one of `names`, or that mention a file which does."""
    relevant: dict[str, Source] = {}
    words = list(names)
    while words:
        mention = re.compile("|".join(map(re.escape, words)))
        found = [
            source
            for source in sources
            if source.name not in relevant and any(mention.search(p.text) for p in source.all_parts)
        ]
        relevant |= {source.name: source for source in found}
        paths = [PurePosixPath(source.name) for source in found]
        words = [path.parent.name if path.stem == "__init__" else path.stem for path in paths]
    texts = {part.text for source in relevant.values() for part in source.all_parts}
    if sum(map(len, texts)) > MAX_TOTAL_CHARACTERS:
        raise Unreadable(
            f"The code is past the limit of {MAX_TOTAL_CHARACTERS:,} characters in all."
        )
    return list(relevant.values())


def _name_order(homework: str, name: str) -> tuple[object, ...]:
    """Return a file's sort key: the assignment's name first, then higher folder, later copy."""
    path, homework = PurePosixPath(name.lower()), homework.lower()
    is_exact = path.name in (f"{homework}.py", f"{homework}.ipynb")
    holds_it = homework in re.sub(r"[\s-]", "_", path.name)
    numbers = re.findall(r"\d{1,9}", path.stem.replace(homework, ""))
    copy = int(numbers[-1]) if numbers else 0
    return not is_exact, not holds_it, len(path.parts), -copy, path.suffix != ".py", name


def _by_public_checks(
    candidates: list[Program], public_failures: Callable[[Program], int]
) -> tuple[Program, str]:
    failures = []
    for candidate in candidates:
        failures.append(public_failures(candidate))
        if not failures[-1]:
            break
    chosen = candidates[failures.index(min(failures))]
    if min(failures) < max(failures):
        return chosen, "it passes the most public checks"
    return chosen, "no other does better on the public checks, and its name comes first"


def _holds_other_work(candidate: Program, chosen: Program, names: Sequence[str]) -> bool:
    own = (candidate.statements[index] for index in candidate.main if index not in candidate.given)
    answers = any(s.binds & {*names} and not s.is_placeholder and not s.is_import for s in own)
    return answers and candidate.name not in chosen.files


def _nothing_found(
    upload: Upload, sources: list[Source], homework: str, names: Sequence[str]
) -> str:
    wanted = f"Hand in {homework}.py or {homework}.ipynb."
    if not sources and not upload.passed_over:
        return f"The submission is empty. {wanted}"
    likeliest = sorted(
        upload.passed_over, key=lambda each: (not each.may_hold_work, not each.reason)
    )
    found = [str(each) for each in likeliest[:_MAX_NAMED]]
    reason = f"answers none of {', '.join(names[:_MAX_NAMED])}, ..."
    found += [str(PassedOver(source.name, reason)) for source in sources[:_MAX_NAMED]]
    doubt = " Is it the wrong assignment?" if sources and not upload.passed_over else ""
    return f"No work on {homework} could be read. Found: {'; '.join(found)}.{doubt} {wanted}"
