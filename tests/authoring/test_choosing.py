"""Removing a question's line from grading.yml removes the question."""

import re

import pytest
from release.helpers import python
from support import REFERENCE, edit, write_files

from authoring.courses import assignment, problems, released, scores
from tightbound.course.files import Course
from tightbound.errors import TightboundError
from tightbound.grading.batch import grade_all
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources

SOLVED = '''\
import math

import numpy as np


def _halved(x):
    return x / math.sqrt(4)


def half(x):
    """Half of x."""
    return _halved(x)


def third(x):
    """A third of x."""
    return x / 3


def quarter(x):
    """A quarter of x."""
    return half(half(x))


def inputs_for_half(rng):
    return rng.normal(size=3)


inputs_for_third = inputs_for_quarter = inputs_for_half
'''
EXPERIMENTS = '''\
from types import SimpleNamespace

from tightbound.lab import experiment, main


def _cut(code):
    return SimpleNamespace(hw=code).hw.third(3.0)


@experiment
def thirds(hw, lab):
    """In three."""
    lab.say(f"Cut to {_cut(hw)}")


@experiment
def halves(hw, lab):
    """In two."""
    import util

    lab.say(f"{util.WORD} to {hw.half(3.0)}")


if __name__ == "__main__":
    main(globals())
'''
FILES = {
    "assignments/hw/experiments.py": EXPERIMENTS,
    "assignments/hw/provided/util.py": "WORD = 'Halved'",
    "assignments/hw/handout.md": "::: task third\nDivide by three.\n:::\n",
    "assignments/hw/test_public.py": "def test_third__six(student):\n    student.third(6.0)\n",
}


def test_a_question_goes_from_everywhere_and_one_that_is_needed_is_given(tmp_path):
    course = assignment(tmp_path / "course", SOLVED, "quarter", FILES, more="name: Fractions")
    files = released(course)
    assert [
        name for name, text in files.items() if re.search("def third|def _cut|In three", text)
    ] == []
    assert "third" not in files["test_public.py"] and "by three" not in files["handout.html"]
    assert "<h1>Fractions: T</h1>" in files["handout.html"]
    assert "half(half(x))" not in files["hw.py"]
    work = files["hw.py"].replace("raise NotImplementedError", "return half(x) / 2")
    assert scores(course, work) == {"quarter": 4}
    folder = write_files(tmp_path / "release", release_files(Sources(course)))
    said = python(folder, "experiments.py").stdout
    assert "Halved to 1.5" in said and "thirds" not in said
    assert problems(course) == ""


def test_a_needed_question_is_not_given_where_that_would_solve_another(tmp_path):
    course = assignment(tmp_path, SOLVED.replace("half(half(x))", "_halved(half(x))"), "quarter")
    with pytest.raises(TightboundError, match="hw.py line 6: a question needs half.*uses _halved"):
        released(course)


def test_a_module_that_would_stay_behind_stops_the_release(tmp_path):
    files = {name.replace("provided/", ""): text for name, text in FILES.items()}
    with pytest.raises(TightboundError, match="experiments.py uses .*util.py.*provided"):
        released(assignment(tmp_path, SOLVED, "half third", files))


def test_never_replace_may_name_a_question_that_is_left_out_but_not_a_misspelt_one(tmp_path):
    course = assignment(
        tmp_path, SOLVED, "", more="      third: {points: 4, never_replace: [half]}"
    )
    assert scores(course, SOLVED) == {"third": 4}
    edit(tmp_path / "grading.yml", "[half]", "[haff]")
    with pytest.raises(TightboundError, match="grading.yml line 7 lists haff"):
        scores(Course.find(tmp_path).assignment("hw"), SOLVED)


def test_questions_of_every_kind_can_be_taken_out_of_a_bundled_assignment(course_copy, tmp_path):
    for line in ("log_gaussian: 8", "bic: 4", "sc1: 3", "collapse: 6"):
        edit(course_copy / "grading.yml", f"      {line}\n", "")
    course = Course.find(course_copy).assignment("hw2_em")
    sources = Sources(course)
    files = release_files(sources)
    assert sources.fitted.given == ["log_gaussian"]
    for name in ("hw2_em.py", "test_public.py", "experiments.py", "written.md"):
        for gone in ("def bic", "test_bic", "hw.bic", "sc1", "# collapse", "test_log_gaussian"):
            assert gone not in files[name].decode()
    assert b'id="bic"' not in files["handout.html"] and b'id="sc3"' in files["handout.html"]
    # The student's work leans on what was given, and lacks what was not asked.
    stub = files["hw2_em.py"].decode()
    answers = REFERENCE[REFERENCE.index("def log_joint") :].replace("sc1_", "x_")
    work = write_files(tmp_path, {"a/hw2_em.py": stub + answers.replace("def bic", "def other")})
    (result,) = grade_all(course, [work / "a"], public=True)
    assert (result.score, result.max_score, result.notes) == (65, 65, [])
