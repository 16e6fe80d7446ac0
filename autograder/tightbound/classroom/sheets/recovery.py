"""Keeps what the marking page saved when a spreadsheet later saves an older copy over it.

The page writes the time into the sheet's header, and keeps the same bytes aside.
"""

from __future__ import annotations

import contextlib
import os
from datetime import datetime, timezone
from pathlib import Path

from tightbound.classroom.sheets.overrides import FILE_NAME
from tightbound.classroom.store import STATE, save_for_good
from tightbound.classroom.tables import free_name, read_table
from tightbound.errors import TightboundError

_STAMP = "saved by the page "
_KEPT = Path(STATE, "saved")


def stamped(header: list[str]) -> list[str]:
    now = f"{_STAMP}{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC"
    restamped = [now if cell.startswith(_STAMP) else cell for cell in header]
    return restamped if now in restamped else [*header, now]


def save_and_keep(path: Path, content: bytes) -> None:
    """The sheet first, so that it is never found to be behind its copy."""
    save_for_good(path, content)
    (path.parent / _KEPT).mkdir(exist_ok=True)
    save_for_good(path.parent / _KEPT / path.name, content)


def recover(folder: Path) -> list[str]:
    """Puts the page's version beside each sheet that has gone back in time. Gives notices."""
    for kept in sorted((folder / _KEPT).glob("[!.]*")):
        sheet = folder / kept.name
        with contextlib.suppress(FileNotFoundError):  # Another marker's page may be quicker.
            if not sheet.exists():
                kept.unlink()
            elif (saved := _stamp_of(kept)) and _stamp_of(sheet) < saved:
                os.replace(kept, folder / free_name(folder, f"{sheet.stem}-recovered"))
    notices = []
    for path in sorted(folder.glob("*-recovered*.csv")):
        name = f"{path.name.partition('-recovered')[0]}.csv"
        what = f"An old copy was saved over {name}. What the marking page had saved is in"
        if name == FILE_NAME:
            raise TightboundError(f"{what} {path}. Copy the rows that are missing, and delete it.")
        if name.startswith("marks"):
            notices.append(f"{what} {path.name}, and both count.")
    return notices


def _stamp_of(path: Path) -> str:
    if not path.exists():
        return ""
    header = read_table(path, lambda cell: _STAMP in cell or cell.strip().lower() == "id").header
    return max((cell.strip() for cell in header if _STAMP in cell), default="")
