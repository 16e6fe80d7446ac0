"""The allow-list: every file of a release, and nothing else, is named here."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from tightbound.course.files import BUNDLED, ENGINE
from tightbound.course.mentions import files_in
from tightbound.errors import TightboundError
from tightbound.release.notebook import OTTER_TESTS, notebook
from tightbound.release.page import TEMPLATES, fill, handout_page
from tightbound.release.recorder import record
from tightbound.release.sources import Sources
from tightbound.student.release import ASSIGNMENT


def release_files(sources: Sources) -> dict[str, bytes]:
    generated = {name: text.encode() for name, text in _generated(sources)}
    copied = {name: path.read_bytes() for name, path in _copied(sources)}
    files = {**generated, **copied, f"{ASSIGNMENT}/recording.bin": record(sources)}
    taken = {name.partition("/")[0].lower() for name in files} - {"data"} | {*map(str.lower, files)}
    for name, path in sources.assignment.provided_files().items():
        if name.lower() in taken or name.partition("/")[0].lower() in taken:
            raise TightboundError(f"{path}: a release has a {name} of its own. Rename this one.")
        files[name] = _unlinked(path).read_bytes()
    return files


def _unlinked(path: Path) -> Path:
    if path.is_symlink():
        raise TightboundError(f"{path} is a link, and could lead to a secret. Copy the file.")
    return path


def _generated(sources: Sources) -> Iterator[tuple[str, str]]:
    yield "handout.html", handout_page(sources)
    yield f"{sources.name}.ipynb", notebook(sources)
    if sources.settings.written:
        skeleton = fill("written.md", sources)
        yield "written.md", skeleton
        yield f"{ASSIGNMENT}/skeleton.blank", skeleton  # For pack.py to compare with.
    for name in sources.settings.questions:
        yield f"{OTTER_TESTS}/{name}.py", fill("otter_test.py.jinja", sources, question=name)
    rules, tolerance = sources.assignment.rules, sources.assignment.tolerance
    facts = {
        "homework": sources.name,
        "questions": list(sources.settings.questions),
        "written": list(sources.settings.written),
        "refused": rules.refused,
        "packages": rules.packages,
        "seconds": rules.seconds,
        "tolerance": [tolerance.rtol, tolerance.atol],
        "provided": list(sources.assignment.provided_files()),
    }
    yield f"{ASSIGNMENT}/facts.json", json.dumps(facts, indent=1) + "\n"


def _copied(sources: Sources) -> Iterator[tuple[str, Path]]:
    assignment = sources.assignment
    yield assignment.stub.name, assignment.stub
    for name in ("README.md", "requirements.txt"):
        own = assignment.stub.with_name(name)
        yield name, own if own.is_file() else BUNDLED / "student_template" / name
    for name in ("conftest.py", "pack.py", "pytest.ini"):
        yield name, TEMPLATES / f"{name}.txt"
    optional = {
        "test_public.py": assignment.public,
        "experiments.py": assignment.materials / "experiments.py",
        f"{ASSIGNMENT}/forms.py": assignment.forms,
    }
    yield from ((name, path) for name, path in optional.items() if path.is_file())
    for path in files_in(assignment.materials / "data"):
        yield path.relative_to(assignment.materials).as_posix(), _unlinked(path)
    engine = [path for part in ("core", "student", "lab") for path in (ENGINE / part).rglob("*.py")]
    for path in [ENGINE / "__init__.py", ENGINE / "checks.py", *sorted(engine)]:
        yield f"tightbound/{path.relative_to(ENGINE).as_posix()}", path
