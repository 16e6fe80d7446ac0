"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import REFERENCE, write_files, zipped

from tightbound.course.files import BUNDLED

PAGES = [BUNDLED / "README.md", *sorted((BUNDLED / "docs").glob("*.md"))]
# Left out: set-up, the long runs, and what test_authoring.py and test_verified.py run.
COMMAND = re.compile(
    r"^(?: {4})?((?:tightbound |otter run|python assign|python3 run.py grade)"
    r"(?!.*(?:hw7|200|verify hw4)).*)$",
    re.MULTILINE,
)
COMMANDS = {page.name: COMMAND.findall(page.read_text("utf-8")) for page in PAGES}
GRADEBOOK = 'Student,ID,Section,HW 2 (7)\n    Points Possible,,,100\n"Brimm, Oda",481,A,\n'


def run_command(command, folder):
    arguments = shlex.split(command.replace("run.py", f"'{BUNDLED}/run.py'"), comments=True)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    run = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, f"{command}\n{run.stdout}{run.stderr}"
    return run.stdout


@pytest.mark.parametrize("page", [page for page, commands in COMMANDS.items() if commands])
def test_its_commands_run(page, tmp_path):
    for folder in ("examples", "assignments", "solutions"):
        shutil.copytree(BUNDLED / folder, tmp_path / folder)
    download = zipped({"brimmoda_481_9001_hw2_em.py": REFERENCE})
    write_files(tmp_path, {"submissions.zip": download, "gradebook.csv": GRADEBOOK})
    for command in COMMANDS[page]:
        run_command(command, tmp_path)


def test_the_first_assignment_goes_from_a_clone_to_the_gradebook(tmp_path):
    page = (BUNDLED / "docs" / "first-assignment.md").read_text("utf-8")
    example = (BUNDLED / "examples" / "hw2_em.py").read_text("utf-8")
    work = {"studenta_481_1_hw2_em.py": REFERENCE, "studentb_482_2_hw2_em.py": example}
    rows = [f'"Student, {name}",{481 + n},A,' for n, name in enumerate("ABC")]
    gradebook = "\n".join([*GRADEBOOK.splitlines()[:2], *rows])
    folder = tmp_path
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$`].*\n)*)", page):
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            write_files(folder, {"submissions.zip": zipped(work), "gradebook.csv": gradebook})
        else:
            assert set(shown.splitlines()) <= set(run_command(command, folder).splitlines())
    filled = (folder / "graded" / "canvas-import.csv").read_text("utf-8").splitlines()
    assert filled[2:] == ['"Student, A",481,A,80.00', '"Student, B",482,A,70.50']


@pytest.mark.parametrize("page", [*PAGES, BUNDLED / "CHANGELOG.md"], ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    html = MarkdownIt().enable("table").render(page.read_text("utf-8"))
    for file, anchor in re.findall(r'<(?:a href|img src)="(?!https?:)([^"#]*)#?([^"]*)"', html):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
