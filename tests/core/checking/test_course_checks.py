"""A course's own checks: none vanishes, and a slip in one is never a student's zero."""

import itertools
import textwrap

import pytest
from support import write_files

from tightbound.course.files import Course
from tightbound.errors import KitFault
from tightbound.grading.grader import Grader

RIGHT = """
def root(x):
    if x < 0:
        raise ValueError("negative")
    return x**0.5
"""
VALUE_CHECK = """
import pytest
from tightbound.checks import expect

def test_root__of_four(student, reference):
    expect(student.root(4.0)).close_to(reference.root(4.0))
"""
SETTINGS = "version: 1\nseed: 1\nassignments: {hw: {title: Roots, questions: {root: 6}}}\n"


@pytest.fixture
def course_with(tmp_path):
    """Gives a function that grades code, in a course that has this second check."""

    def make(check):
        files = {"grading.yml": SETTINGS, "solutions/hw.py": RIGHT, "student_template/hw.py": ""}
        files["autograder/hidden/hw/test_root.py"] = VALUE_CHECK + textwrap.dedent(check)
        grader = Grader(Course.find(write_files(tmp_path / "course", files)).assignment("hw"))
        grader.prove_reference()
        folders = (tmp_path / str(number) for number in itertools.count())
        return lambda code: grader.grade(
            write_files(next(folders), {"hw.py": code}), grader.in_process()
        )

    return make


@pytest.mark.parametrize(
    "check",
    [
        "@pytest.mark.skipif(True, reason='slow')\ndef test_root__more(student): pass",
        "@pytest.mark.xfail\ndef test_root__more(student): pass",
        "def test_root__more(student): pytest.importorskip('not_installed')",
        "pytest.importorskip('not_installed')",
    ],
)
def test_a_check_that_would_not_run_is_refused_with_its_place(course_with, check):
    with pytest.raises(KitFault, match=r"test_root.py line \d"):
        course_with(check)


@pytest.mark.parametrize("expected", ["ValueError, match='negative'", "Exception, match='neg'"])
def test_only_the_expected_exception_passes(course_with, expected):
    grade = course_with(f"""
        def test_root__refuses_a_negative(student):
            with pytest.raises({expected}):
                student.root(-1.0)
    """)

    def passes(code):
        return grade(code).questions["root"].checks[1].passed

    assert passes(RIGHT)
    assert passes("class Mine(ValueError): pass\n" + RIGHT.replace("ValueError", "Mine"))
    assert not passes(RIGHT.replace('ValueError("negative")', "KeyError"))
    assert not passes(RIGHT.replace('raise ValueError("negative")', "return 0"))
    assert grade("def root(x):\n    raise NotImplementedError('negative')").score == 0
    assert not passes("def root(x):\n    raise NotImplementedError('negative')")


def test_a_fixture_that_yields_is_alive_during_the_check(course_with):
    grade = course_with("""
        import io

        @pytest.fixture
        def numbers():
            with io.StringIO("9") as file:
                yield file

        def test_root__from_a_file(student, numbers):
            expect(student.root(float(numbers.read()))).close_to(3)
    """)
    assert [grade(RIGHT).score for _ in range(2)] == [6, 6]


def test_a_slip_in_a_check_is_the_kits_fault(course_with):
    grade = course_with("""
        def test_root__from_a_table(student):
            assert [True][student.root(9.0) != 3]
    """)
    result = grade(RIGHT.replace("x**0.5", "x**0.5 + 1e-9"))
    assert result.status == "fault"
    assert "test_root.py line" in result.reason and "IndexError" in result.reason
