"""Works out which platform a download is from, and whose files are whose.

Every entry ends up in an attempt or in a notice. Names are only trusted at the download's own
levels, so nothing inside one student's files can speak for another student.
"""

from __future__ import annotations

from collections.abc import Collection

from tightbound.classroom.downloads import blackboard, canvas, gradescope, moodle, plain
from tightbound.classroom.downloads.attempt import Reading
from tightbound.classroom.downloads.tree import Folder


def read_download(
    root: Folder, homework: str, platform: str | None = None, canvas_ids: Collection[str] = ()
) -> Reading:
    """`canvas_ids`, from a gradebook, settle the file names that can be read in two ways."""
    reading = _read_level(root, homework, platform, canvas_ids)
    for attempt in reading.attempts:
        attempt.platform = reading.platform
    strays = plain.read(reading.rest)
    whole = Reading(reading.platform, reading.attempts, notices=reading.notices + strays.notices)
    for attempt in strays.attempts:
        odd = f"{attempt.label} is not named as {reading.platform.title()} names submissions"
        if plain.may_hold_several(attempt, homework):
            attempt.flags.append(
                f"{attempt.label} got one grade, but may hold several students' work. "
                "If it does, move each student's up a level."
            )
        if reading.platform == "folder":
            whole.attempts.append(attempt)
        elif attempt.has_code:
            attempt.flags.append(f"{odd}.")
            whole.attempts.append(attempt)
        else:
            whole.notices.append(f"{odd} and holds no code, so it was skipped.")
    for attempt in whole.attempts:
        attempt.take_stock()
    return whole


def _read_level(
    folder: Folder, homework: str, platform: str | None, canvas_ids: Collection[str]
) -> Reading:
    for name, read in [
        ("gradescope", gradescope.read),
        ("moodle", moodle.read),
        ("blackboard", blackboard.read),
        ("canvas", lambda level: canvas.read(level, canvas_ids, certain=platform == "canvas")),
    ]:
        if platform in (None, name) and (reading := read(folder)).attempts:
            return reading
    entries = {n: e for n, e in folder.entries.items() if not plain.is_paperwork(n, e)}
    folders = {name: entry for name, entry in entries.items() if isinstance(entry, Folder)}
    if folders and len(folders) == len(entries):
        inner = {n: _read_level(f, homework, platform, canvas_ids) for n, f in folders.items()}
        if _hold_downloads(folders, list(inner.values()), homework):
            return _join(inner, Folder({n: e for n, e in folder.entries.items() if n not in inner}))
    return Reading("folder", rest=folder)


def _hold_downloads(folders: dict[str, Folder], readings: list[Reading], homework: str) -> bool:
    """Whether these are a wrapper around the class, or one download a section, and not students."""
    if len(folders) > 1:
        return all(len(reading.attempts) > 1 for reading in readings)
    (folder,), (reading,) = folders.values(), readings
    return bool(reading.attempts) or not plain.is_one_students(folder, homework)


def _join(parts: dict[str, Reading], beside: Folder) -> Reading:
    whole = Reading(next(iter(parts.values())).platform, rest=beside)
    for folder_name, part in parts.items():
        for attempt in part.attempts if len(parts) > 1 else []:
            attempt.label = f"{folder_name}/{attempt.label}"
        whole.attempts += part.attempts
        whole.notices += part.notices
        for name, entry in part.rest.entries.items():
            whole.rest.add([name], entry)
    return whole
