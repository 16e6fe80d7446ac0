import contextlib
import functools
import itertools
import textwrap

import pytest
from release.helpers import COURSE, HOMEWORKS, copy_course
from support import REFERENCE, quick_course, write_files

from tightbound.grading.grader import Grader
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.release.writing import write_folder
from tightbound.sandbox.launcher import Launcher


@pytest.fixture(scope="session")
def grader():
    grader = Grader(quick_course().assignment("hw2_em"))
    grader.prove_reference()
    return grader


@pytest.fixture(scope="session")
def runner(grader):
    with contextlib.closing(Launcher(grader.assignment)) as launcher:
        yield grader.sandboxed(launcher)


@pytest.fixture
def grade_files(grader, runner, tmp_path):
    """Grades a folder that holds these files."""
    numbers = itertools.count()

    def grade(files, **options):
        folder = write_files(tmp_path / f"submission{next(numbers)}", files)
        result = grader.grade(folder, runner, **options)
        assert result.status != "fault", result.reason
        return result

    return grade


@pytest.fixture
def grade_with(grade_files):
    """Grades the reference with this code added at its end."""
    return lambda code, **options: grade_files(
        {"hw2_em.py": REFERENCE + textwrap.dedent(code)}, **options
    )


@pytest.fixture(params=HOMEWORKS)
def homework(request):
    return request.param


@pytest.fixture(scope="session")
def sources_of():
    return functools.cache(lambda homework: Sources(COURSE.assignment(homework)))


@pytest.fixture(scope="session")
def files_of(sources_of):
    return functools.cache(lambda homework: release_files(sources_of(homework)))


@pytest.fixture
def folder_of(files_of, tmp_path):
    def fresh(homework):
        folder = tmp_path / "my course" / homework
        write_folder(folder, homework, files_of(homework))
        return folder

    return fresh


@pytest.fixture
def em(folder_of):
    return folder_of("hw2_em")


@pytest.fixture
def course_copy(tmp_path):
    return copy_course(tmp_path / "course")
