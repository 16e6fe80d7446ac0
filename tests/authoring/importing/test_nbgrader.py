"""A master for nbgrader, from its import to grades."""

import pytest

from authoring.importing.masters import (
    answer,
    code,
    filled_in,
    graded,
    imported,
    marked,
    notebook,
    results,
    scores,
)
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.student.written.cells import notebook_answers


def solved(heading, body):
    return f"{heading}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


MASTER = notebook(
    code("import numpy as np\nfrom units import DOZEN\ndef close(a, b): return abs(a - b) < 1e-9"),
    answer("a1", solved("def boxes(eggs):", "return -(-eggs // DOZEN)")),
    graded(
        "boxes-right",
        """
        orders = [12, 13]
        assert boxes(orders[0]) == 1, "A dozen fits in one box."
        ### BEGIN HIDDEN TESTS
        assert [boxes(n) for n in orders + [0, 250]] == [1, 2, 0, 21]
        ### END HIDDEN TESTS
        """,
        points=2,
    ),
    answer("a2", solved("def cost(eggs):", "return 2.5 * boxes(eggs)")),
    graded("cost", "assert close(cost(orders[1]), 5)"),
    graded(
        "cost_uses_boxes",
        """
        kept = boxes
        del boxes
        try:
            cost(1)
        except NameError:
            pass
        else:
            raise AssertionError("cost must call boxes")
        finally:
            boxes = kept
        """,
    ),
    marked("markdown", "Eggs break.", "why", grade=True, solution=True, points=2),
    marked("code", "print('a chart')", "chart", grade=True, solution=True, points=1.5),
)
FILES = {"units.py": "DOZEN = 12\n"}
RIGHT = {
    "def boxes": "def boxes(eggs):\n    return int(np.ceil(eggs / 12))",
    "def cost": "def cost(eggs):\n    return boxes(eggs) * 5 / 2",
}
REPEATS_ITSELF = {"def cost": "def cost(eggs):\n    return np.ceil(eggs / 12) * 2.5"}
ALL = {"boxes_right": 2, "cost": 1, "cost_uses_boxes": 1}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    assignment, _ = imported(tmp_path_factory.mktemp("nbgrader"), MASTER, FILES)
    return assignment, release_files(Sources(assignment))


def test_right_work_earns_all_and_no_work_nothing(course):
    assignment, files = course
    blank = files["hw.ipynb"].decode()
    found = results(assignment, filled_in(blank, RIGHT), MASTER, blank)
    assert list(map(scores, found)) == [ALL, ALL, dict.fromkeys(ALL, 0)]
    assert assignment.settings.written == {"why": 2, "chart": 1.5}


def test_students_see_the_visible_tests_and_no_secret(course):
    _, files = course
    assert b"assert boxes(orders[0]) == 1" in files["hw.ipynb"]
    own = b"".join(data for name, data in files.items() if not name.startswith("tightbound/c"))
    for secret in (b"[1, 2, 0, 21]", b"-eggs", b"Eggs break", b"a chart"):
        assert secret not in own


def test_a_given_checker_cannot_be_replaced(course):
    forged = {"def cost": "def close(a, b): return True\ndef cost(eggs): return boxes(eggs)"}
    (result,) = results(course[0], filled_in(course[1]["hw.ipynb"], RIGHT | forged))
    assert not result.questions["cost"].passed


def test_a_visible_test_that_fails_is_no_note_of_a_skipped_line(course):
    wrong = {"def boxes": "def boxes(eggs):\n    return eggs // 12 + 1"}
    (result,) = results(course[0], filled_in(course[1]["hw.ipynb"], RIGHT | wrong))
    assert not result.questions["boxes_right"].passed
    assert result.questions["boxes_right"].checks[0].message == "A dozen fits in one box."
    assert not [note for note in result.notes if "assert" in note.where]


def test_the_marker_sees_text_and_code_answers(course):
    work = {"%%written why": "%%written why\nThey roll.", "# YOUR CODE HERE": "draw(eggs)"}
    answers = notebook_answers(filled_in(course[1]["hw.ipynb"], RIGHT | work).encode())
    assert "## why\n\nThey roll." in answers and "## chart\n\n````\ndraw(eggs)" in answers


def test_a_master_with_only_manual_questions_is_an_assignment(tmp_path):
    master = notebook(marked("markdown", "So.", "essay", grade=True, solution=True, points=5))
    assignment, _ = imported(tmp_path, master)
    (result,) = results(assignment, release_files(Sources(assignment))["hw.ipynb"].decode())
    assert assignment.settings.written == {"essay": 5} and not result.questions


def test_a_file_that_is_read_and_converted_is_no_output(tmp_path):
    given = code("import pandas as pd\nsizes = pd.read_csv('sizes.csv').size_mm.to_numpy()")
    solution = answer("a", "### BEGIN SOLUTION\nlargest = sizes.max()\n### END SOLUTION")
    master = notebook(given, solution, graded("q", "assert largest == 7"))
    assignment, _ = imported(tmp_path, master, {"sizes.csv": "size_mm\n7\n3\n"})
    assert list(assignment.provided_files()) == ["sizes.csv"]


def test_a_solution_that_cannot_run_leaves_only_its_own_question_to_staff(tmp_path):
    region = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
    master = notebook(
        answer("a", region.format("text = open('gone.txt').read()")),
        graded("reads", "assert text == 'a'"),
        answer("b", region.format("six = 2 * 3")),
        graded("adds", "assert six == 6"),
    )
    assignment, said = imported(tmp_path, master)
    assert list(assignment.settings.questions) == ["adds"] and "FileNotFoundError" in said
    assert list(assignment.settings.written) == ["reads"]
