"""Adds a release's snapshot to releases.tar.xz: `python -m <this module> VERSION [CHECKOUT]`."""

from pathlib import Path
from typing import Annotated

import typer

from tightbound.authoring.upgrade.snapshots import RELEASES, archive_of, releases, snapshot_of
from tightbound.course.files import BUNDLED

# Its 64 MB window lets each release be stored as little more than its changes.
_STRONGEST_PRESET = 9


def add_release(
    version: str, checkout: Annotated[Path, typer.Argument(exists=True)] = BUNDLED
) -> None:
    """Store a checkout's bundled course in the archive of releases, under a version."""
    earlier = releases() if RELEASES.exists() else {}
    RELEASES.write_bytes(archive_of(earlier | {version: snapshot_of(checkout)}, _STRONGEST_PRESET))


if __name__ == "__main__":
    typer.run(add_release)
