"""A course and a student's folder, as version 0.1.0 wrote them."""

import shutil
from pathlib import Path

from support import edit, notes

from authoring.courses import problems, released
from tightbound.course.files import Course
from tightbound.grading.batch import grade_all
from tightbound.platforms import gradescope

RELEASED = Path(__file__).parents[1] / "released" / "course"


def test_an_assignment_that_new_made_is_proved_and_handed_out_unedited(tmp_path):
    course = Course.find(shutil.copytree(RELEASED / "course", tmp_path / "course"))
    assignment = course.assignment("hw7")
    assert len(course.settings.assignments) == 7 and "sklearn" in assignment.refused_imports
    assert problems(assignment) == ""
    files = released(assignment)
    assert files["hw7.py"] == assignment.stub.read_text()
    assert files["test_public.py"] == assignment.public.read_text()
    assert gradescope.build(assignment, tmp_path / "hw7.zip") == []


def test_a_whole_release_folder_is_graded_with_no_word_of_its_own_files(tmp_path):
    folders = []
    for name in ("hw7.py", "hw7.ipynb"):
        folders.append(shutil.copytree(RELEASED / "release", tmp_path / name.replace(".", "_")))
        edit(folders[-1] / name, "    raise NotImplementedError", "    return X.mean(axis=0)")
    results = grade_all(Course.find(RELEASED / "course").assignment("hw7"), folders, jobs=1)
    got = [(result.file, result.score, notes(result)) for result in results]
    assert got == [("hw7.py", 10, ""), ("hw7.ipynb", 10, "")]
