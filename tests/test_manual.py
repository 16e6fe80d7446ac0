"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import REFERENCE, write_files, zipped

from tightbound.course.files import BUNDLED

PAGES = [BUNDLED / "README.md", *sorted((BUNDLED / "docs").glob("*.md"))]
# Left out: set-up, the long runs, and the walk-through that test_authoring.py follows.
COMMAND = re.compile(
    r"^(?: {4})?((?:tightbound |otter run|python assign|python3 run.py grade)(?!.*(?:hw7|200)).*)$",
    re.MULTILINE,
)
COMMANDS = {page.name: COMMAND.findall(page.read_text("utf-8")) for page in PAGES}
GRADEBOOK = 'Student,ID,Section,HW 2 (7)\n    Points Possible,,,100\n"Brimm, Oda",481,A,\n'


@pytest.mark.parametrize("page", [page for page, commands in COMMANDS.items() if commands])
def test_its_commands_run(page, tmp_path):
    for folder in ("examples", "assignments", "solutions"):
        shutil.copytree(BUNDLED / folder, tmp_path / folder)
    download = zipped({"brimmoda_481_9001_hw2_em.py": REFERENCE})
    write_files(tmp_path, {"submissions.zip": download, "gradebook.csv": GRADEBOOK})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in COMMANDS[page]:
        arguments = shlex.split(command.replace("run.py", f"'{BUNDLED}/run.py'"), comments=True)
        environment = os.environ | {"PATH": path}
        run = subprocess.run(
            arguments, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert run.returncode == 0, f"{command}\n{run.stdout}{run.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
