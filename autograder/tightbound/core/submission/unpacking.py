"""Reads the files of a submission that could be code, within limits. It writes nothing."""

from __future__ import annotations

import io
import os
import re
import stat
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tightbound.core.submission.progress import ENVIRONMENT_MARKS

MAX_FILE_MB = 50
MAX_TOTAL_MB = 200
MAX_ENTRIES = 100_000
MAX_CODE_FILES = 500
MAX_ZIP_DEPTH = 4
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "dist-packages", "node_modules"}
_CLUTTER |= {"tightbound"}  # The checks that a release carries.
_CODE = re.compile(r".*\.(py|ipynb)(\W.*)?|.*\.(txt|zip)|[^.]*", re.IGNORECASE)


class Unreadable(Exception):
    """The submission holds nothing to grade. The message tells the student why."""


@dataclass
class Upload:
    files: dict[str, bytes] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # Each with the reason, where not plain.
    _entries: int = 0
    _bytes: int = 0

    @classmethod
    def read(cls, path: Path) -> Upload:
        upload = cls()
        if path.is_symlink():
            raise Unreadable(f"{path.name} is a symbolic link, which is not followed.")
        if path.is_dir():
            upload._add_folder(path)
        else:
            upload._add_file(path, path.name)
        return upload

    def _add_folder(self, root: Path) -> None:
        for folder, folders, names in os.walk(root):
            if ENVIRONMENT_MARKS & {*folders, *names} and Path(folder) != root:
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not _is_clutter(name))
            self._count(len(folders) + len(names))
            for path in (Path(folder, name) for name in sorted(names) if not _is_clutter(name)):
                name = path.relative_to(root).as_posix()
                if path.is_symlink():
                    self.passed_over.append(f"{name} (a symbolic link, which is not followed)")
                elif _CODE.fullmatch(path.name):
                    self._add_file(path, name)
                else:
                    self.passed_over.append(name)

    def _add_file(self, path: Path, name: str) -> None:
        if path.is_file():
            self._add(name, path.stat().st_size, path.read_bytes, depth=0)

    def _add(self, name: str, size: int, read: Callable[[], bytes], depth: int) -> None:
        is_zip = name.lower().endswith(".zip")
        if size > (MAX_TOTAL_MB if is_zip else MAX_FILE_MB) * 2**20:
            limit = MAX_TOTAL_MB if is_zip else MAX_FILE_MB
            self.passed_over.append(f"{name} (larger than the limit of {limit} MB)")
            return
        self._bytes += 0 if is_zip and not depth else size
        if self._bytes > MAX_TOTAL_MB * 2**20:
            raise Unreadable(f"The submission unpacks to more than the limit of {MAX_TOTAL_MB} MB.")
        data = read()
        if is_zip or data.startswith(b"PK\x03\x04"):
            self._add_zip(name, data, depth + 1)
        elif data.startswith(b"%PDF"):
            self.passed_over.append(f"{name} (a PDF)")
        elif not re.search(r"\.(py|ipynb)", name.lower()) and b"def " not in data:
            self.passed_over.append(name)
        else:
            self.files[name] = data
            if len(self.files) > MAX_CODE_FILES:
                raise Unreadable(f"The submission has over {MAX_CODE_FILES} code files, the limit.")

    def _add_zip(self, name: str, data: bytes, depth: int) -> None:
        if depth > MAX_ZIP_DEPTH:
            raise Unreadable(f"The zips are nested more than {MAX_ZIP_DEPTH} deep, the limit.")
        # Counted before zipfile builds an object for each entry.
        self._count(data.count(b"PK\x01\x02"))
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self._add_members(name, archive, depth)
        except Unreadable:
            raise
        except Exception as error:  # Each of zipfile's decompressors has errors of its own.
            problem = "password-protected" if "password" in str(error) else "corrupt"
            self.passed_over.append(f"{name} (a {problem} zip)")

    def _add_members(self, name: str, archive: zipfile.ZipFile, depth: int) -> None:
        members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist()}
        environments = {
            folder.parent
            for path in members
            for folder in (path, path.parent)
            if folder.name in ENVIRONMENT_MARKS
        }
        environments -= {PurePosixPath()}
        for path, member in sorted(members.items()):
            if path.is_absolute() or ".." in path.parts:
                raise Unreadable(f"{name} holds a path that leads out of it: {str(path)[:100]}")
            if member.is_dir() or any(map(_is_clutter, path.parts)):
                continue
            if environments and not environments.isdisjoint(path.parents):
                continue
            inner = f"{name}/{path}"
            if stat.S_ISLNK(member.external_attr >> 16):
                self.passed_over.append(f"{inner} (a symbolic link, which is not followed)")
            elif not _CODE.fullmatch(path.name):
                self.passed_over.append(inner)
            elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound the memory that the other methods take.
                self.passed_over.append(f"{inner} (not in the usual zip compression, Deflate)")
            else:
                self._add(inner, member.file_size, lambda m=member: _extract(archive, m), depth)  # type: ignore[misc]

    def _count(self, entries: int) -> None:
        self._entries += entries
        if self._entries > MAX_ENTRIES:
            raise Unreadable(f"The submission has more than {MAX_ENTRIES:,} files, the limit.")


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER
