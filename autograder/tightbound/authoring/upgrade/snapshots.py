"""Snapshots of the bundled course: its files as one version of the kit had them."""

from __future__ import annotations

import functools
import io
import re
import tarfile
from collections.abc import Mapping
from pathlib import Path

from tightbound.course.files import BUNDLED
from tightbound.course.mentions import files_in

Snapshot = dict[str, bytes]  # Each file's content, by its path within the course.
SETTINGS = "grading.yml"
SHARED = "The rest of the course"  # The group of the files that belong to no assignment.
RELEASES = Path(__file__).with_name("releases.tar.xz")
_FOLDERS = ("assignments", "student_template", "solutions", "autograder/hidden")


def snapshot_of(root: Path) -> Snapshot:
    """Return the files that `init` copies from the kit's checkout or package at `root`."""
    paths = [path for part in (SETTINGS, *_FOLDERS) for path in files_in(root / part)]
    files = {path.relative_to(root).as_posix(): path for path in paths}
    return {
        name: normalised(path.read_bytes())
        for name, path in files.items()
        if "figures" not in name.split("/")  # What an experiment drew.
    }


@functools.cache
def bundled() -> Snapshot:
    """Return the content of each file of the course that comes with the installed kit."""
    return snapshot_of(BUNDLED)


@functools.cache
def releases() -> dict[str, Snapshot]:
    """Return the bundled course's files in each earlier release, by version, oldest first."""
    return unpack(RELEASES.read_bytes())


def normalised(content: bytes) -> bytes:
    """Return a text file's bytes with no BOM, with Unix line ends and with a final newline."""
    if b"\0" in content:  # Git's own test for a binary file.
        return content
    text = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return text + b"\n" if text and not text.endswith(b"\n") else text


def by_group(snapshot: Snapshot) -> dict[str, Snapshot]:
    """Group a course's files by assignment, with a group for grading.yml and one for the rest."""
    assignments = re.findall(r"(?m)^solutions/(\w+)\.py$", "\n".join(snapshot))
    groups: dict[str, Snapshot] = {}
    for path, content in snapshot.items():
        owners = (name for name in assignments if re.search(rf"/{name}[/._]", path))
        group = next(owners, SETTINGS if path == SETTINGS else SHARED)
        groups.setdefault(group, {})[path] = content
    return groups


def archive_of(snapshots: Mapping[str, Snapshot], preset: int = 1) -> bytes:
    """Return a tar.xz archive with a folder for each version. Equal input gives equal bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", preset=preset) as archive:  # type: ignore[call-overload]
        for version, snapshot in snapshots.items():
            for path, content in sorted(snapshot.items()):
                member = tarfile.TarInfo(f"{version}/{path}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def unpack(packed: bytes) -> dict[str, Snapshot]:
    """Read a tar.xz archive of the course's versions, and return each version's files."""
    snapshots: dict[str, Snapshot] = {}
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:xz") as archive:
        for member in archive:
            version, _, path = member.name.partition("/")
            if file := archive.extractfile(member):
                snapshots.setdefault(version, {})[path] = file.read()
    return snapshots
