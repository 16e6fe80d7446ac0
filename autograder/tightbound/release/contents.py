"""The allow-list: every file of a release, and nothing else, is named here."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tightbound.course.files import BUNDLED, ENGINE, Assignment
from tightbound.course.mentions import files_in, used_by
from tightbound.course.packages import distributions_of
from tightbound.errors import TightboundError
from tightbound.release.notebook import notebook
from tightbound.release.page import TEMPLATES, handout_page, render_template
from tightbound.release.recorder import record
from tightbound.release.sources import Sources
from tightbound.student.release import ASSIGNMENT, OTTER_TESTS
from tightbound.text import decode


def release_files(sources: Sources) -> dict[str, bytes]:
    """Return the content of every file of a release, by its name."""
    _require_nothing_left_behind(sources.assignment)
    generated = {name: text.encode() for name, text in _generated(sources)}
    copied = {name: path.read_bytes() for name, path in _copied(sources)}
    files = {**generated, **copied, f"{ASSIGNMENT}/recording.bin": record(sources)}
    taken = {name.partition("/")[0].lower() for name in files} - {"data"} | {*map(str.lower, files)}
    taken.add(f"{sources.name}.ipynb".lower())
    for name, path in sources.assignment.provided_files().items():
        if name.lower() in taken or name.partition("/")[0].lower() in taken:
            raise TightboundError(f"{path}: a release has a {name} of its own. Rename this one.")
        files[name] = _refusing_links(path).read_bytes()
    return files | {f"{sources.name}.ipynb": notebook(sources, files).encode()}


def _require_nothing_left_behind(assignment: Assignment) -> None:
    """Raise if a file that students get uses a course file that they do not get."""
    shipped = [assignment.stub, assignment.public, assignment.experiments, assignment.forms]
    shipped += [*assignment.provided_files().values(), *files_in(assignment.materials / "data")]
    names = {part for path in shipped for part in path.relative_to(assignment.course.root).parts}
    staying = [path for path in assignment.shared_paths() if path.name not in names]
    # A folder that is named in passing, such as figures/, is as likely written as read.
    staying = [path for path in staying if path.is_file() or any(path.glob("*.py"))]
    for reader in filter(Path.is_file, shipped):
        for needed in used_by([reader], staying):
            raise TightboundError(
                f"{reader} uses {needed}, which students would not get. If they may see it, "
                f"move it into {assignment.provided}."
            )


def _requirements(assignment: Assignment) -> str:
    text = decode(_own_or_bundled(assignment, "requirements.txt").read_bytes())
    names = distributions_of(assignment.packages, assignment.place_of())
    return "\n".join([text, "# For this assignment.", *names, ""]) if names else text


def _own_or_bundled(assignment: Assignment, name: str) -> Path:
    own = assignment.stub.with_name(name)
    return own if own.is_file() else BUNDLED / "student_template" / name


def _refusing_links(path: Path) -> Path:
    if path.is_symlink():
        raise TightboundError(f"{path} is a link, and could lead to a secret. Copy the file.")
    return path


def _generated(sources: Sources) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each file that is generated for a release."""
    yield sources.assignment.stub.name, sources.fitted.text
    yield from sources.solutions.starter.modules.items()
    yield "test_public.py", sources.public_source
    if sources.experiments:
        yield "experiments.py", sources.experiments_source
    yield "requirements.txt", _requirements(sources.assignment)
    if sources.assignment.notebook.is_file():
        yield "README.md", render_template("own_notebook_readme.md", sources)
    else:
        yield "handout.html", handout_page(sources)
    if sources.settings.written:
        skeleton = render_template("written.md", sources)
        yield "written.md", skeleton
        yield f"{ASSIGNMENT}/skeleton.blank", skeleton  # For pack.py to compare with.
    for name in sources.settings.questions:
        yield (
            f"{OTTER_TESTS}/{name}.py",
            render_template("otter_test.py.jinja", sources, question=name),
        )
    rules, tolerance = sources.assignment.rules, sources.assignment.tolerance
    facts = {
        "homework": sources.name,
        "questions": list(sources.settings.questions),
        "written": {each.name: each.title for each in sources.blocks if each.kind == "written"},
        "placed": _placed(sources),
        "due": render_template("due.txt", sources).strip(),
        "refused": rules.refused,
        "packages": rules.packages,
        "seconds": rules.seconds,
        "tolerance": [tolerance.rtol, tolerance.atol],
        "provided": list(sources.assignment.provided_files()),
        "unasked": sources.forms.unasked,
    }
    yield f"{ASSIGNMENT}/facts.json", json.dumps(facts, indent=1) + "\n"


def _placed(sources: Sources) -> dict[str, Any]:
    """Return the settings of the questions that are checked partway through the student's code."""
    placed, starter = sources.solutions.placed, sources.solutions.starter
    if not placed.has_given_code:
        return {}
    files = {sources.assignment.stub.name: sources.fitted.text, **starter.modules}
    # Functions whose outputs would reveal an answer are checked like variables, with no recording.
    answers = {**placed.answers, **{name: [name] for name in sources.solutions.revealing}}
    return asdict(replace(placed, answers=answers, starter=files, before_each_cell=""))


def _copied(sources: Sources) -> Iterator[tuple[str, Path]]:
    """Yield the name and source path of each file that is copied into a release unchanged."""
    assignment = sources.assignment
    if not assignment.notebook.is_file():
        yield "README.md", _own_or_bundled(assignment, "README.md")
    for name in ("conftest.py", "pack.py", "pytest.ini"):
        yield name, TEMPLATES / f"{name}.txt"
    if assignment.forms.is_file():
        yield f"{ASSIGNMENT}/forms.py", assignment.forms
    for path in files_in(assignment.materials / "data"):
        yield path.relative_to(assignment.materials).as_posix(), _refusing_links(path)
    engine = [path for part in ("core", "student", "lab") for path in (ENGINE / part).rglob("*.py")]
    for path in [ENGINE / "__init__.py", ENGINE / "checks.py", *sorted(engine)]:
        yield f"tightbound/{path.relative_to(ENGINE).as_posix()}", path
