"""tests/released/class was graded, marked and graded again by version 0.1.0. Its report.html and
marking-guide.html, which every run writes afresh, are left out."""

import shutil
import sys
from pathlib import Path

import pytest

from classroom.helpers import read_grades, read_rows, scores, unzipped, write_tree
from tightbound.classroom.run import grade_class
from tightbound.course.files import Course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
RELEASED = Path(__file__).parents[1] / "released" / "class"


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "class")


def run(root, download):
    assignment = Course.find(root / "course").assignment("hw")
    grade_class(assignment, root / download, root / "graded", rosters=[root / "gradebook.csv"])
    return read_grades(root / "graded")


def test_it_opens_whole(root):
    assert run(root, "download") == read_grades(RELEASED / "graded")
    for name in ("marks.csv", "changes.csv", "canvas-import.csv", "written/481.md"):
        assert (root / "graded" / name).read_bytes() == (RELEASED / "graded" / name).read_bytes()
    assert "Neat." in (root / "graded/feedback/481.html").read_text("utf-8")


def test_late_work_adds_to_it_and_the_first_download_brings_its_code_back(root):
    write_tree(
        root, {"late/prestula_483_9009_hw.py": (root / "course/solutions/hw.py").read_text()}
    )
    grades = run(root, "late")
    assert scores(grades) == {"481": "7.5", "482": "3.6", "483": "3"}
    assert "changed since" not in grades["481"]["notes"]
    assert len(read_rows(root / "graded/canvas-import.csv")) == 5
    assert len(unzipped((root / "graded/canvas-feedback.zip").read_bytes())) == 3
    assert (root / "graded/written/481.md").read_text() == "By induction.\n"
    grades = run(root, "download")
    assert (scores(grades)["483"], grades["481"]["notes"]) == ("3", "")
