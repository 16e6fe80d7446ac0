"""A private copy of the bundled course."""

from __future__ import annotations

import re
import secrets
import shutil
from pathlib import Path

from tightbound.course.files import BUNDLED
from tightbound.errors import TightboundError

_FOLDERS = ("assignments", "student_template", "solutions", "autograder/hidden")


def start_course(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(p.name != ".git" for p in folder.iterdir())):
        raise TightboundError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    clutter = shutil.ignore_patterns("__pycache__", ".*", "figures")
    for part in _FOLDERS:
        shutil.copytree(
            BUNDLED / part, folder / part, ignore=clutter, copy_function=shutil.copyfile
        )
    settings = (BUNDLED / "grading.yml").read_text("utf-8")
    # Long enough that no student can find it by trying seeds against a hidden input.
    settings = re.sub(r"(?m)^seed: \d+$", f"seed: {secrets.randbits(96)}", settings)
    (folder / "grading.yml").write_text(settings, "utf-8")
