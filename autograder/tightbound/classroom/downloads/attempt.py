"""One handing-in of files, and the way from the download to a folder that can be graded."""

from __future__ import annotations

import hashlib
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from tightbound.classroom.downloads.tree import File, Folder
from tightbound.classroom.people import Person

MAX_SUBMISSION_MB = 100
MAX_FILES = 2000
CODE = re.compile(r"\.(py|ipynb|zip)(\.txt|\.json)?$", re.IGNORECASE)
# What reading a damaged, encrypted or oddly compressed zip can raise.
READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(eq=False)
class Attempt:
    label: str  # What the download calls it.
    people: list[Person]
    files: Folder = field(default_factory=Folder)
    submitted: datetime | None = None
    sequence: int | None = None  # Orders one student's attempts where there is no time.
    marked_late: bool = False
    named_freely: bool = False  # Only its file name says whose it is.
    zone_name: str = ""
    damage: str = ""  # What is wrong with the download here. The student is not to blame.
    flags: list[str] = field(default_factory=list)

    @property
    def has_code(self) -> bool:
        return any(CODE.search(parts[-1]) for parts, _ in self.files.walk())

    @cached_property
    def contents(self) -> tuple[dict[tuple[str, ...], File], list[str]]:
        """The files within the limits, and why any others are left out. Code gets room first."""
        files = sorted(
            self.files.walk(), key=lambda f: (not CODE.search(f[0][-1]), len(f[0]), f[1].size)
        )
        kept: dict[tuple[str, ...], File] = {}
        refusals, room = [], MAX_SUBMISSION_MB << 20
        for parts, file in files:
            if file.refusal:
                refusals.append(f"{'/'.join(parts)} {file.refusal}")
            elif file.size > room or len(kept) >= MAX_FILES:
                limit = f"{MAX_SUBMISSION_MB} MB and {MAX_FILES} files"
                refusals.append(f"{'/'.join(parts)} is past the limit of {limit} a submission")
            else:
                kept[parts] = file
                room -= file.size
        return kept, refusals

    @cached_property
    def digest(self) -> str:
        """Equal for equal files. Empty where they cannot be read, and then `damage` says why."""
        whole = hashlib.sha256()
        for parts, file in self.contents[0].items():
            whole.update(repr((parts, file.size)).encode())
            try:
                with file.open() as stream:
                    while block := stream.read(1 << 20):
                        whole.update(block)
            except READ_ERRORS as error:
                self.damage = f"{'/'.join(parts)} cannot be read from the download: {error}."
        return "" if self.damage else whole.hexdigest()

    def unpack(self, target: Path) -> None:
        target.mkdir(parents=True)
        for parts, file in self.contents[0].items():
            path = target.joinpath(*map(safe_name, parts))
            while path.exists():  # Two names may differ only in case, or in a forbidden character.
                path = path.with_name(f"_{path.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with file.open() as stream, path.open("wb") as copy:
                while block := stream.read(1 << 20):
                    copy.write(block)


@dataclass
class Reading:
    """What a platform's reader makes of a download."""

    platform: str
    attempts: list[Attempt] = field(default_factory=list)
    rest: Folder = field(default_factory=Folder)  # Entries that the platform would not so name.
    notices: list[str] = field(default_factory=list)


def safe_name(name: str) -> str:
    """A file name that Windows, macOS and Linux all accept, with its extension kept."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', "_", name) or "_"
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name, re.IGNORECASE):
        name = f"_{name}"
    return name if len(name.encode()) <= 180 else f"{name[:25]}_{name[-15:]}"
