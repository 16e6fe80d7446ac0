"""A new assignment: small, complete, and there to be rewritten."""

from __future__ import annotations

import keyword
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

import yaml

from tightbound.course.files import Course
from tightbound.errors import TightboundError
from tightbound.text import decode

_SCAFFOLD = Path(__file__).with_name("scaffold")
_PLACEHOLDER = "HW"
_TAKEN = {*sys.stdlib_module_names, *keyword.kwlist, "numpy", "scipy", "pytest", "tightbound"}
_TAKEN |= {"experiments", "forms", "pack", "conftest", "otter", "submission"}


def add_assignment(course: Course, name: str, title: str) -> list[Path]:
    """Writes its files and its block of grading.yml. Overwrites nothing."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in _TAKEN:
        raise TightboundError(f"{name} cannot name a student's module. Try one like hw7_logistic.")
    for other in course.settings.assignments:
        # Alternatives are found as HW_*.py, so one name must not begin another.
        if f"{name}_".startswith(f"{other}_") or other.startswith(f"{name}_"):
            raise TightboundError(f"The course already has {other}. Choose another name.")
    files = {
        course.root
        / str(path.relative_to(_SCAFFOLD).with_suffix("")).replace(_PLACEHOLDER, name): path
        for path in sorted(_SCAFFOLD.rglob("*.in"))
    }
    for path in filter(Path.exists, files):
        raise TightboundError(f"{path} already exists. Nothing was written.")
    settings = course.root / "grading.yml"
    block = {name: {"title": title, "questions": {"column_means": 10}}}
    updated = _with_assignment(
        decode(settings.read_bytes()), yaml.safe_dump(block, sort_keys=False)
    )
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(template.read_text("utf-8").replace(_PLACEHOLDER, name), "utf-8")
    settings.write_bytes(updated.encode())
    return [settings, *files]


def _with_assignment(settings: str, block: str) -> str:
    """Adds the block as text, which keeps the instructor's comments and layout."""
    root: Any = yaml.compose(settings)
    listed = next(value for key, value in root.value if key.value == "assignments")
    if listed.flow_style:
        raise TightboundError(
            "In grading.yml, write `assignments:` with one key a line, not as {...}."
        )
    end = listed.end_mark.index - listed.end_mark.column * (listed.end_mark.index < len(settings))
    indented = textwrap.indent(block, " " * listed.start_mark.column)
    return f"{settings[:end].rstrip()}\n\n{indented}{settings[end:]}"
