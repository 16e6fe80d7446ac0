"""Submissions that are graded side by side get the grades that they would get alone."""

import pytest
from support import write_files

from tightbound.course.files import Course
from tightbound.errors import KitFault
from tightbound.grading.batch import grade_all

RIGHT = "def shout(text): return text.upper()\n"
CHECKS = """
import time
from pathlib import Path
import pytest

@pytest.fixture
def words():
    with open(Path(__file__).with_name("words.txt"), "rb", buffering=0) as file:
        yield file

def test_shout__in_capitals(student, words):
    start = words.read(2)
    time.sleep(0.02)
    assert student.shout((start + words.read()).decode()) == "QUIET"
"""


def assignment_with(folder, reference):
    files = {
        "grading.yml": "version: 1\nseed: 1\nassignments: {hw: {title: A, questions: {shout: 1}}}",
        "solutions/hw.py": reference,
        "student_template/hw.py": RIGHT,
        "autograder/hidden/hw/test_hw.py": CHECKS,
        "autograder/hidden/hw/words.txt": "quiet",
        "work.py": reference,
    }
    return Course.find(write_files(folder, files)).assignment("hw")


def test_each_process_reads_a_file_fixture_from_its_own_position(tmp_path):
    results = grade_all(assignment_with(tmp_path, RIGHT), [tmp_path / "work.py"] * 8, jobs=2)
    assert [result.score for result in results] == [1] * 8


@pytest.mark.parametrize("count", [1, 3])
def test_no_mark_is_lost_to_a_check_that_the_reference_fails(tmp_path, count):
    assignment = assignment_with(tmp_path, RIGHT.replace("upper", "lower"))
    with pytest.raises(KitFault, match="The reference fails"):
        next(grade_all(assignment, [tmp_path / "work.py"] * count))
