"""Lists a download, zipped or not, as a tree. It reads no file and follows no link."""

from __future__ import annotations

import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from tightbound.core.submission.unpacking import ENVIRONMENT_MARKS
from tightbound.errors import TightboundError
from tightbound.text import inert

MAX_DEPTH = 20
_CLUTTER = re.compile(
    r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.ipynb_checkpoints|__pycache__"
    r"|site-packages|node_modules|\.venv|\.(pytest|mypy|ruff)_cache|\.idea|\.vscode"
)


@dataclass(frozen=True)
class File:
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str = ""  # Why it will not be read.


@dataclass
class Folder:
    entries: dict[str, File | Folder] = field(default_factory=dict)

    def add(self, parts: list[str], entry: File | Folder) -> None:
        """Never replaces a file: a second one of the same name gets a number."""
        name, *rest = parts
        wanted = Folder() if rest else entry
        present = self.entries.setdefault(name, wanted)
        if isinstance(present, Folder) and isinstance(wanted, Folder):
            if rest:
                present.add(rest, entry)
            elif present is not wanted:
                for inner_name, inner in wanted.entries.items():
                    present.add([inner_name], inner)
        elif present is not wanted:
            stem, suffix = os.path.splitext(name)
            self.add([f"{stem} ({len(self.entries) + 1}){suffix}", *rest], entry)

    def walk(self, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], File]]:
        for name, entry in sorted(self.entries.items()):
            if isinstance(entry, File):
                yield (*above, name), entry
            elif not entry.entries.keys() & ENVIRONMENT_MARKS:
                yield from entry.walk((*above, name))


@contextmanager
def open_download(path: Path, leave_out: Collection[Path] = ()) -> Iterator[Folder]:
    """`leave_out` holds the output folder and the rosters, which may lie among the submissions."""
    if path.is_dir():
        yield _list_folder(path.resolve(), {other.resolve() for other in leave_out}, 0)
        return
    if not path.is_file():
        raise TightboundError(f"{path} does not exist.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise TightboundError(
            f"{path} is neither a folder nor a whole zip. If it is a download, fetch it again."
        ) from None
    with archive:
        yield list_zip(archive)


def list_zip(archive: zipfile.ZipFile) -> Folder:
    root = Folder()
    for info in archive.infolist():
        name = _zip_name(info)
        parts = [_clean(part) for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        clutter = next((n for n, part in enumerate(parts) if _CLUTTER.fullmatch(part)), None)
        if clutter is not None or name.endswith(("/", "\\")):
            # The folders above clutter still count: a student's may hold nothing else.
            if folders := parts[:clutter][:MAX_DEPTH]:
                root.add(folders, Folder())
        elif parts:
            refusal = ""
            if stat.S_ISLNK(info.external_attr >> 16):
                refusal = "is a symbolic link"
            elif len(parts) > MAX_DEPTH:
                refusal = f"lies more than {MAX_DEPTH} folders deep"
            root.add(parts[:MAX_DEPTH], File(info.file_size, partial(archive.open, info), refusal))
    return root


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS and some servers write UTF-8 names without setting the flag that says so."""
    if not info.flag_bits & 0x800:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode("utf-8")
    return info.filename


def _list_folder(path: Path, leave_out: set[Path], depth: int) -> Folder:
    folder = Folder()
    for child in sorted(path.iterdir()):
        if child in leave_out or _CLUTTER.fullmatch(child.name):
            continue
        status = child.lstat()
        opener = partial(_open, child)
        entry: File | Folder = File(status.st_size, opener)
        if stat.S_ISLNK(status.st_mode):
            entry = File(0, opener, "is a symbolic link")
        elif stat.S_ISDIR(status.st_mode) and depth >= MAX_DEPTH:
            entry = File(0, opener, f"lies more than {MAX_DEPTH} folders deep")
        elif stat.S_ISDIR(status.st_mode):
            # A folder that we may not list stays a file that fails to open: one student's fault.
            with suppress(OSError):
                entry = _list_folder(child, leave_out, depth + 1)
        elif not stat.S_ISREG(status.st_mode):
            entry = File(0, opener, "is not an ordinary file")
        folder.add([_clean(child.name)], entry)
    return folder


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _clean(name: str) -> str:
    return inert(unicodedata.normalize("NFC", name))
