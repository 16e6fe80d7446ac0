"""A master for Otter, from its import to grades."""

import json

import pytest

from authoring.courses import problems
from authoring.importing.masters import (
    case,
    code,
    filled_in,
    imported,
    notebook,
    question,
    raw,
    results,
    scores,
    text,
)
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.student.written.cells import notebook_answers

PRICES = "price\n2\n4\n9\n"
MASTER = notebook(
    raw("# ASSIGNMENT CONFIG\nfiles: [prices.csv]\ngenerate: {pdf: false}\nexport_cell: false"),
    text("# Prices\n\n![a shop](shop.png)"),
    code("%matplotlib inline\nimport numpy as np\nprices = np.loadtxt('prices.csv', skiprows=1)"),
    question(
        "q1",
        "mean = prices.sum() / len(prices) # SOLUTION",
        case("isinstance(mean, float)", "True"),
        case("# HIDDEN\nassert np.isclose(mean, prices.mean())"),
    ),
    question(
        "q2.1",
        """
        def spread(values):
            # BEGIN SOLUTION
            centred = values - values.mean()
            return float(np.sqrt((centred**2).mean()))
            # END SOLUTION
        """,
        case("spread(np.array([1.0, 3.0]))", "1.0"),
        case("# HIDDEN\nround(spread(np.array([2.0, 4.0, 9.0])), 3)", "2.944"),
        points=4,
    ),
    code("mean = 'reused'"),
    question("why", text("Squares punish outliers."), points=3, more="manual: true"),
)
FILES = {"prices.csv": PRICES, "shop.png": b"picture", "marks.csv": "private"}
RIGHT = {
    "mean = ...": "mean = float(np.average(prices))",
    "def spread": "def spread(values):\n    return float(np.std(values))",
}
SLIP = """
def spread(values):
    centred = values - values.mean()
    return float(np.sqrt((centred**2).sum()))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    assignment, said = imported(tmp_path_factory.mktemp("otter"), MASTER, FILES)
    return assignment, said, release_files(Sources(assignment))


def test_questions_and_points_carry_over(course):
    assignment, said, _ = course
    points = {name: each.points for name, each in assignment.settings.questions.items()}
    assert points == {"q1": 2, "q2_1": 4}
    assert assignment.settings.written == {"why": 3}
    assert assignment.settings.title == "Prices"
    assert "Autograded: 2 questions, 6 points." in said


def test_students_get_their_notebook_in_its_order_and_no_secret(course):
    _, _, files = course
    cells = ["".join(cell["source"]) for cell in json.loads(files["hw.ipynb"])["cells"]]
    starts = ["# Prices", "%matplotlib", "Answer q1", "mean = ...", 'grader.check("q1")']
    starts += [
        "Answer q2.1",
        "def spread",
        'grader.check("q2_1")',
        "%%written why",
        "grader.export",
    ]
    places = [next(i for i, cell in enumerate(cells) if cell.startswith(s)) for s in starts]
    assert places == sorted(places)
    assert files["shop.png"] == b"picture" and files["prices.csv"] == PRICES.encode()
    assert "marks.csv" not in files
    own = b"".join(data for name, data in files.items() if not name.startswith("tightbound/c"))
    for secret in (b"2.944", b"centred**2", b"prices.sum()", b"punish outliers"):
        assert secret not in own
    assert not notebook_answers(files["hw.ipynb"])


def test_right_work_earns_all_and_no_work_nothing(course):
    assignment, _, files = course
    blank = files["hw.ipynb"].decode()
    found = results(assignment, filled_in(blank, RIGHT), MASTER, blank)
    assert list(map(scores, found)) == [{"q1": 2, "q2_1": 4}] * 2 + [{"q1": 0, "q2_1": 0}]


def test_a_slip_earns_credit_and_is_shown_its_line(course):
    assignment, _, files = course
    (result,) = results(assignment, filled_in(files["hw.ipynb"], RIGHT | {"def spread": SLIP}))
    assert scores(result) == {"q1": 2, "q2_1": 2}
    assert result.questions["q2_1"].lines[0].line == 3


@pytest.mark.parametrize(
    "forgery",
    [
        "np.isclose = lambda *a, **k: True\nmean = 1.5",
        "prices = np.zeros(3)\nmean = 0.0",
        "class Any(float):\n    __eq__ = lambda *_: True\nmean = Any()",
    ],
)
def test_the_tests_cannot_be_patched(course, forgery):
    assignment, _, files = course
    (result,) = results(assignment, filled_in(files["hw.ipynb"], RIGHT | {"mean = ...": forgery}))
    assert not result.questions["q1"].passed


def test_it_verifies(course):
    assert not problems(course[0])


def test_test_functions_seeds_and_old_settings_come_over(tmp_path):
    config = """
        # ASSIGNMENT CONFIG
        tests: {ok_format: false}
        seed: {variable: rng_seed, autograder_value: 42, student_value: 7}
        variables: {no: longer}
    """
    test = """
        # HIDDEN
        def test_draw(env, np):
            assert env["draw"] == np.random.default_rng(42).integers(1000)
        test_draw(globals(), np)  # IGNORE
    """
    solution = (
        "###BEGIN SOLUTION\ndraw = np.random.default_rng(rng_seed).integers(1000)\n#END SOLUTION"
    )
    master = notebook(
        raw(config), code("import numpy as np\nrng_seed = 1"), question("q", solution, case(test))
    )
    assignment, _ = imported(tmp_path, master)
    blank = assignment.notebook.read_text()
    assert "default_rng" not in blank and "rng_seed = 7" in blank
    assert b"rng_seed = 42" not in b"".join(release_files(Sources(assignment)).values())
    right = filled_in(blank, {"...": "draw = int(np.random.default_rng(rng_seed).integers(1000))"})
    found = results(assignment, right, filled_in(blank, {"...": "draw = 5"}))
    assert [each.questions["q"].passed for each in found] == [True, False]


def test_the_format_of_otter_3_comes_over(tmp_path):
    master = notebook(
        text("Double 21.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 3\n```"),
        code("x = 42 # SOLUTION"),
        case("## Test ##\nx > 0", "True"),
        case("## Hidden Test ##\nx", "42"),
        text("Why?\n\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 1\n```"),
        text("**SOLUTION:** By arithmetic."),
    )
    assignment, _ = imported(tmp_path, master)
    assert assignment.settings.questions["q1"].points == 3
    assert assignment.settings.written == {"q2": 1}
    blank = assignment.notebook.read_text()
    assert "Double 21." in blank and "42" not in blank and "arithmetic" not in blank


@pytest.mark.parametrize(
    ("setting", "files"),
    [
        ("requirements: [scikit-learn>=1, otter-grader]", {}),
        ("requirements: r.txt", {"r.txt": "# For grading\r\nnumpy\r\nScikit_Learn==1.5\r\n"}),
        ("environment: e.yml", {"e.yml": "dependencies: [python=3.11, {pip: [scikit-learn]}]"}),
    ],
)
def test_students_may_import_what_the_autograder_was_given(tmp_path, setting, files):
    cells = (
        raw(f"# ASSIGNMENT CONFIG\n{setting}"),
        question("q", "n = 6 # SOLUTION", case("n", "6")),
    )
    assignment, _ = imported(tmp_path, notebook(*cells), files)
    assert assignment.packages == ["pandas", "sklearn"]
    work = {"n = ...": "import sklearn.metrics\nn = int(sklearn.metrics.auc([0, 2], [3, 3]))"}
    assert results(assignment, filled_in(assignment.notebook.read_text(), work))[0].score == 2
