"""Puts a release into a folder or a zip, and replaces only what an earlier release put there."""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from tightbound.errors import TightboundError
from tightbound.student.release import ASSIGNMENT
from tightbound.writing import atomic_write, write_files, zipped

_MANIFEST = f"{ASSIGNMENT}/manifest.json"


def write_folder(out: Path, homework: str, files: dict[str, bytes]) -> list[str]:
    """Write a release into a folder, and return its other entries. Raise if edits would be lost."""
    if (out / "grading.yml").exists():
        raise TightboundError(f"{out} is a course, solutions and all. Choose another --out.")
    manifest = out / _MANIFEST
    before = _read_manifest(manifest.read_bytes(), out, homework) if manifest.is_file() else {}
    present = {name: (out / name).read_bytes() for name in files if (out / name).is_file()}
    edited = [n for n, data in present.items() if data != files[n] and _hash(data) != before.get(n)]
    links = [name for name in files if (out / name).is_symlink()]
    _refuse_to_lose(out, edited + links)
    for path in [path for path in out.rglob("*") if path.is_file()] if before else []:
        name = path.relative_to(out).as_posix()
        if name in before and name not in files and _hash(path.read_bytes()) == before[name]:
            path.unlink()
    write_files(out, _with_manifest(homework, files))
    ours = {name.partition("/")[0] for name in files} | {"__pycache__"}
    return sorted(path.name for path in out.iterdir() if path.name not in ours)


def write_release_zip(out: Path, homework: str, files: dict[str, bytes]) -> None:
    """Write a release as a zip. It replaces only an unedited release of the same assignment."""
    if out.exists():
        try:
            with zipfile.ZipFile(out) as archive:
                members = [name for name in archive.namelist() if not name.endswith("/")]
                present = {n.removeprefix(f"{homework}/"): archive.read(n) for n in members}
            before = _read_manifest(present.pop(_MANIFEST), out, homework)
        except (zipfile.BadZipFile, KeyError):
            problem = f"{out} exists, and is not a release of {homework}"
            raise TightboundError(f"{problem}. Choose another --out.") from None
        _refuse_to_lose(out, [n for n, data in present.items() if _hash(data) != before.get(n)])
    in_folder = {f"{homework}/{n}": data for n, data in _with_manifest(homework, files).items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(out, zipped(in_folder))


def _with_manifest(homework: str, files: dict[str, bytes]) -> dict[str, bytes]:
    hashes = {name: _hash(data) for name, data in files.items()}
    manifest = {"version": 1, "homework": homework, "sha256": hashes}
    return {**files, _MANIFEST: json.dumps(manifest, indent=1).encode()}


def _read_manifest(data: bytes, out: Path, homework: str) -> dict[str, str]:
    try:
        manifest = json.loads(data)
        theirs, hashes = manifest["homework"], dict(manifest["sha256"])
    except (ValueError, KeyError, TypeError):
        raise TightboundError(f"{out} holds a damaged release. Choose another --out.") from None
    if theirs != homework:
        raise TightboundError(f"{out} holds a release of {theirs}. Choose another --out.")
    return hashes


def _refuse_to_lose(out: Path, names: Sequence[str]) -> None:
    if names:
        raise TightboundError(
            f"{out} holds work that the release would overwrite: {', '.join(names[:8])}. "
            "Nothing was written. Move it away, or choose another --out."
        )


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
