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
from pathlib import Path, PurePosixPath
from typing import IO

from tightbound.core.submission.unpacking import is_clutter
from tightbound.errors import TightboundError
from tightbound.text import encoding_of, inert

MAX_DEPTH = 20
# What zip tools write names in where they do not flag them as UTF-8, as macOS's does not.
_NAME_ENCODINGS = "utf-8 cp850 cp852 cp866 gb18030 cp932 cp949"
_UTF8_FLAG = 0x800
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
            self.add([self.free_name(name), *rest], entry)

    def free_name(self, name: str) -> str:
        while name in self.entries:
            stem, suffix = os.path.splitext(name)
            name = f"{stem} ({len(self.entries) + 1}){suffix}"
        return name

    def walk(self) -> Iterator[tuple[tuple[str, ...], File]]:
        """A submission's files, less those that the grader would pass over as an environment's."""
        waiting = [(PurePosixPath(), self)]
        for above, folder in waiting:
            for name, entry in sorted(folder.entries.items()):
                if isinstance(entry, File):
                    yield (*above.parts, name), entry
                elif not is_clutter(above / name, self._holds):
                    waiting.append((above / name, entry))

    def _holds(self, path: PurePosixPath) -> bool:
        entry: File | Folder | None = self
        for name in path.parts:
            entry = entry.entries.get(name) if isinstance(entry, Folder) else None
        return entry is not None


@contextmanager
def open_download(path: Path, leave_out: Collection[Path] = ()) -> Iterator[Folder]:
    """`leave_out` holds the output folder and the rosters, which may lie among the submissions."""
    if path.is_dir():
        yield list_folder(path, leave_out)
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


def list_folder(path: Path, leave_out: Collection[Path] = ()) -> Folder:
    return _tidied(_list_folder(path.resolve(), {other.resolve() for other in leave_out}, 0))


def list_zip(archive: zipfile.ZipFile) -> Folder:
    root = Folder()
    for info, name in _zip_names(archive).items():
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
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
            elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound the memory that the other methods take.
                refusal = "is not in the usual zip compression, Deflate"
            root.add(parts[:MAX_DEPTH], File(info.file_size, partial(archive.open, info), refusal))
    return _tidied(root)


def _zip_names(archive: zipfile.ZipFile) -> dict[zipfile.ZipInfo, str]:
    names = {info: info.filename for info in archive.infolist()}
    unflagged = {
        info: name.encode("cp437")  # Undoes zipfile's reading.
        for info, name in names.items()
        if not info.flag_bits & _UTF8_FLAG and not name.isascii() and name == info.orig_filename
    }
    encoding = encoding_of(b" ".join(unflagged.values()), _NAME_ENCODINGS)
    return names | {info: name.decode(encoding, "replace") for info, name in unflagged.items()}


def _tidied(folder: Folder) -> Folder:
    """Names in one Unicode form and with no control characters. Two never become one."""
    tidy = Folder()
    for name, entry in folder.entries.items():
        inner = _tidied(entry) if isinstance(entry, Folder) else entry
        tidy.entries[tidy.free_name(inert(unicodedata.normalize("NFC", name)))] = inner
    return tidy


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
        folder.add([child.name], entry)
    return folder


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")
