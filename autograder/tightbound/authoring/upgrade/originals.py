"""Finds the bundled files as a course first received them, so that its edits can be detected."""

from __future__ import annotations

import lzma
import tarfile
from importlib import metadata
from pathlib import Path

from packaging.version import Version

from tightbound.authoring.upgrade import snapshots
from tightbound.authoring.upgrade.snapshots import SETTINGS, SHARED, Snapshot, by_group, normalised
from tightbound.errors import TightboundError

RECORD = ".tightbound/originals.tar.xz"


def record_of(originals: Snapshot) -> bytes:
    """Return the archive in which a course stores unedited copies of the bundled files."""
    return snapshots.archive_of({metadata.version("tightbound"): originals})


def originals_of(root: Path) -> dict[str, Snapshot]:
    """Return the bundled files as a course received them, grouped by assignment.

    A course that has no record of some of them is compared with every release.
    """
    recorded = by_group(_read_record(root / RECORD))
    unknown = by_group(snapshots.bundled()).keys() - recorded.keys()
    return _recognised(root, unknown) | recorded


def contents_of(path: Path) -> bytes | None:
    """Return the file's bytes, or None if there is no such file."""
    return path.read_bytes() if path.is_file() else None


def _read_record(path: Path) -> Snapshot:
    if not path.exists():
        return {}
    try:
        ((version, originals),) = snapshots.unpack(path.read_bytes()).items()
        is_newer = Version(version) > Version(metadata.version("tightbound"))
    except (tarfile.TarError, lzma.LZMAError, EOFError, ValueError):
        raise TightboundError(
            f"{path} is damaged. Delete it, and the course is compared with each release instead."
        ) from None
    if is_newer:
        raise TightboundError(
            f"This course has the files of tightbound {version}, which is newer than the one "
            "installed. Install that version or a later one."
        )
    return originals


def _recognised(root: Path, groups: set[str]) -> dict[str, Snapshot]:
    """Return each assignment's files in the release that the course's copies match best."""
    if not groups:
        return {}
    versions = [*snapshots.releases().values(), snapshots.bundled()]
    paths = {path for version in versions for path in version}
    own = {p: normalised((root / p).read_bytes()) for p in paths if (root / p).is_file()}

    def matches(files: Snapshot) -> int:
        return sum(own.get(path) == content for path, content in files.items())

    # Where a group's own files fit two versions equally, the rest of the course decides.
    versions.sort(key=matches, reverse=True)
    if not matches(versions[0]):
        return {}
    grouped = [by_group(version) for version in versions]
    found = {}
    for name in groups:
        candidates = [version.get(name, {}) for version in grouped]
        best = max(candidates, key=matches)
        # An assignment with no bundled file in it is the instructor's own, whatever its name.
        if matches(best) or name in (SETTINGS, SHARED):
            # A file that equals any version's was never edited.
            unedited = (item for files in candidates for item in files.items())
            found[name] = best | {path: data for path, data in unedited if own.get(path) == data}
    return found
