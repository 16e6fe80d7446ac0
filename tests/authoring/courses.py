"""A course of one assignment, `hw`, and the commands on it, run in this process."""

import textwrap

from support import write_files

from tightbound.course.files import Course
from tightbound.grading.batch import grade_all
from tightbound.grading.grader import Grader
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.verification.sweep import prove_seed
from tightbound.verification.whole import prove_whole


def assignment(folder, reference, questions, files=(), more="", seed=5):
    listing = "".join(f"      {name}: 4\n" for name in questions.split())
    settings = f"version: 1\nseed: {seed}\nassignments:\n  hw:\n    title: T\n    questions:\n"
    own = {"solutions/hw.py": textwrap.dedent(reference), "student_template/hw.py": ""}
    write_files(folder, {"grading.yml": settings + listing + more, **own, **dict(files)})
    return Course.find(folder).assignment("hw")


def problems(assignment):
    grader = Grader(assignment)
    grader.prove_reference()
    tally = prove_whole(grader)
    tally.add(prove_seed(grader, assignment.course.settings.seed))
    return "\n".join(tally.problems)


def released(assignment):
    """The course's part of its release, as text."""
    files = release_files(Sources(assignment))
    return {name: data.decode() for name, data in files.items() if "tightbound/" not in name}


def scores(assignment, code):
    folder = write_files(assignment.course.root / "work", {"hw.py": code})
    (result,) = grade_all(assignment, [folder], jobs=1)
    assert result.status == "graded", result.reason
    return {name: question.score for name, question in result.questions.items()}
