"""Chooses which files in a master notebook's folder go to students, and which to the grader."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tightbound.authoring.importing.master import Master

MAX_FILES = 5_000  # The search stops here, as the notebook may lie in a home folder.
_MAX_NAMED = 5  # Files in one message, so that it fits a line or two.
_OF_THE_TOOLS = {"autotests.yml", "nbgrader_config.py", "gradebook.db", "otter_config.json"}
_OF_THE_TOOLS |= {"requirements.txt", "environment.yml", "grading.yml"}
_OF_A_RELEASE = "README.md conftest.py pack.py pytest.ini test_public.py written.md".split()
_WRITES = re.compile(r"""\.to_\w+\(|(save|write|dump|export)\w*\(|["'][wa]b?["']""")
# A line that reads a file may go on to say `.to_numpy()`.
_READS = re.compile(r"(read|load|genfromtxt)\w*\(\s*$")
_OF_A_COURSE = {"assignments", "autograder", "solutions", "student_template"}


@dataclass
class AttachedFiles:
    """The files that go with a notebook, for students or the grader alone, by relative path."""

    provided: dict[str, Path] = field(default_factory=dict)
    hidden: dict[str, Path] = field(default_factory=dict)


def attached_files(master: Master, homework: str) -> AttachedFiles:
    """Return the files that a master notebook lists or names, split into public and secret."""
    files = dict(_candidates(master.path.parent))
    solutions = [cell.solved for cell in master.cells if cell.is_code]
    tests = [test.code for question in master.questions for test in question.tests]
    shown = [cell.starter or "" for cell in master.cells]
    shown += [test.public_code for question in master.questions for test in question.tests]
    listed = _listed(master, master.student_files, files)
    secret = _listed(master, master.grader_files, files)
    # What a run of the master has left behind would give an answer away.
    outputs = set(_written_first([*solutions, *tests], files))
    if master.tool == "Otter":
        students = listed | (_named_in(shown, files) - secret - outputs)
        secret |= _named_in(tests, files, or_patterns=True) - outputs
    else:  # It has no list of files, and hands out all that it finds.
        secret = _named_in(tests, files) - _named_in([*shown, *solutions], files) - outputs
        students = listed | _named_in([*shown, *solutions, *tests], files, or_patterns=True)
        students -= secret | outputs
    for name in students & {*_OF_A_RELEASE, f"{homework}.py"}:
        advice = "Rename it, and import again."
        master.remark(0, f"{name} was not copied: a release has its own.", advice)
        students.remove(name)
        del files[name]
    if left := sorted({name.partition("/")[0] for name in files.keys() - students - secret}):
        names = ", ".join(left[:_MAX_NAMED]) + (", ..." if left[_MAX_NAMED:] else "")
        reason = f"The notebook does not use these, so they were not copied: {names}."
        master.remark(0, reason, "Put any that students need into provided/.")
    return AttachedFiles(
        {name: files[name] for name in sorted(students)},
        {name: files[name] for name in sorted(secret - students)},
    )


def _candidates(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each file below a folder, but for notebooks and settings."""
    pending, count = [folder], 0
    for parent in pending:
        is_a_course = os.path.exists(parent / "grading.yml")
        skipped = {"__pycache__", *(_OF_A_COURSE if is_a_course else ())}
        for path in sorted(parent.iterdir()) if os.access(parent, os.R_OK | os.X_OK) else []:
            if path.name.startswith(".") or path.name in skipped:
                continue
            if (count := count + 1) > MAX_FILES:
                return
            if path.is_dir():
                pending.append(path)
            elif path.is_file() and path.suffix != ".ipynb" and path.name not in _OF_THE_TOOLS:
                yield path.relative_to(folder).as_posix(), path


def _listed(master: Master, entries: Iterable[str], files: dict[str, Path]) -> set[str]:
    found: set[str] = set()
    for entry in map(PurePosixPath, entries):
        found |= {name for name in files if PurePosixPath(name).is_relative_to(entry)}
        if not (master.path.parent / entry).exists():
            reason = f"The master lists {entry}, which is not in its folder."
            master.remark(0, reason, "Put it there, and import again.")
    return found


def _written_first(code: list[str], files: dict[str, Path]) -> Iterator[str]:
    """Yield each file that is an output of the code: its first mention is a write."""
    text = "\n".join(code)
    for name in files:
        first = re.search(rf"""(?m)^(.*?)["'](?:\./)?{re.escape(name)}["'](.*)""", text)
        if first and _WRITES.search(first[1] + '""' + first[2]) and not _READS.search(first[1]):
            yield name


def _named_in(texts: list[str], files: dict[str, Path], or_patterns: bool = False) -> set[str]:
    """Return the files that some code names or imports, directly or through a module."""
    found: set[str] = set()
    while text := "\n".join(texts):
        words = {word.removeprefix("./").rstrip(".") for word in re.findall(r"[\w./-]+", text)}
        quoted = {each.removeprefix("./") for each in re.findall(r"""["'(]([^"'()\n]+)""", text)}
        modules = set(re.findall(r"(?:import|from|%run)[ \t]+([\w]+)", text))
        for line in re.findall(r"(?m)^\s*import[ \t]+(.*)", text):
            modules.update(re.findall(r",\s*(\w+)", line))
        new = {
            name
            for name in files.keys() - found
            if _is_named(name, words | quoted, modules) or (or_patterns and _may_fit(name, quoted))
        }
        found |= new
        texts = [files[n].read_text("utf-8", "replace") for n in new if n.endswith(".py")]
    return found


def _is_named(name: str, paths: set[str], modules: set[str]) -> bool:
    package = name.partition("/")[0].removesuffix(".py")
    return name in paths or (name.endswith(".py") and package in modules)


def _may_fit(name: str, quoted: set[str]) -> bool:
    """Return True if quoted strings could build a file's path, as `f"{day}.csv"` could."""
    path = PurePosixPath(name)
    if len(path.parts) > 1 and not quoted.isdisjoint([str(path.parent), f"{path.parent}/"]):
        return True
    if path.suffix in ("", ".py"):
        return False
    patterns = (re.sub(r"\{[^}]*\}|%\d*[ds]", "*", x) for x in quoted if x.endswith(path.suffix))
    return any(("/" / path).match(f"/{pattern}") for pattern in patterns)
