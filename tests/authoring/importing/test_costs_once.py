"""A wrong answer in an imported notebook costs no marks in the questions that build on it."""

import functools

import pytest

from authoring.importing.masters import asked, code, imported, notebook, with_one_answer

GIVEN = """
import numpy as np
import pandas as pd
sales = pd.DataFrame({"price": ["1.5", "2.25", "4"], "count": ["2", "1", "3"]})
def try_out(function, argument, result):
    assert np.allclose(function(argument), result)
"""
# By question: the solution and its test.
QUESTIONS = {
    "price": ("sales['price'] = sales.price.astype(float)", "assert sales.price.sum() == 7.75"),
    "count": ("sales['count'] = sales['count'].astype(int)", "assert sales['count'].sum() == 6"),
    "takings": ("sales['total'] = sales.price * sales['count']", "assert sales.total[2] == 12"),
    "halve": ("def halve(x): return x / 2", "try_out(halve, 3, 1.5)"),
    "quarter": ("def quarter(x): return halve(halve(x))", "try_out(quarter, 6, 1.5)"),
    "noise": (
        "def noise(n): return 3 * np.random.rand(n)",
        "np.random.seed(1)\nassert np.isclose(noise(2)[0], 1.251066)",
    ),
    "noisy": (
        "def noisy(x):\n    np.random.seed(7)\n    return x + noise(1)[0] + np.random.rand()",
        "assert np.isclose(noisy(1), 2.008844)",
    ),
    "evens": (
        "def evens(n):\n    for i in range(n): yield 2 * i",
        "assert list(evens(3)) == [0, 2, 4]",
    ),
    "added": ("def added(n): return sum(evens(n))", "assert added(4) == 12"),
    "Purse": (
        "class Purse:\n    def __init__(self, coins): self._coins = coins\n"
        "    def worth(self): return 0.25 * sum(self._coins)\n"
        "    def close(self): self._coins = []",
        "purse = Purse([1, 2])\nassert purse.worth() == 0.75\npurse.close()",
    ),
    "Wallet": (
        "class Wallet(Purse):\n    def with_tip(self): return self.worth() * 1.1",
        "assert np.isclose(Wallet([4, 8]).with_tip(), 3.3)",
    ),
    "listed": ("def listed(n): return list(range(n))", "assert sorted(listed(2)) == [0, 1]"),
    "lowest": (
        "from scipy.optimize import minimize\nlowest = minimize(lambda x: (x[0] - 2) ** 2, [0])",
        "assert lowest.success and abs(lowest.x[0] - 2) < 1e-3",
    ),
    "date": (
        "date = r'(\\d{4})-(\\d{2})'",
        "import re\nassert re.fullmatch(date, '2031-02').groups() == ('2031', '02')",
    ),
    "grid": ("grid = np.eye(2) + 0.5", "assert grid[0, 0] == 1.5"),
    "corner": ("corner = grid[1, 1] * 1.1", "assert np.isclose(corner, 1.65)"),
    "again": (
        "logs = np.log(grid)\nback = np.exp(logs)",
        "assert np.allclose(back, grid) and logs[0, 0] < 1",
    ),
    "both": (
        "def root(x): return np.sqrt(abs(x))\nside = np.sqrt(sales.total.sum())",
        "assert np.isclose(side, 4.153312) if root(4) == 2 else False",
    ),
}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Gives the results of a notebook that is right but for one answer."""
    cells = [asked(name, *each, points=4) for name, each in QUESTIONS.items()]
    assignment, said = imported(tmp_path_factory.mktemp("once"), notebook(code(GIVEN), *cells))
    assert list(assignment.settings.questions) == list(QUESTIONS), said
    return functools.partial(with_one_answer, assignment, QUESTIONS)


def failed(questions):
    return [name for name, each in questions.items() if not each.passed]


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("price", "astype(float)", "str.len()"),
        ("count", "astype(int)", "str.len()"),
        ("grid", "0.5", "0.5\nsame = grid\nsame *= 2"),
        ("halve", "/ 2", "* 2"),
        ("noise", "3 *", "3 +"),
        ("evens", "2 * i", "2 + i"),
        ("Purse", "0.25 *", "0.25 +"),
    ],
)
def test_a_slip_costs_once(marked, question, right, wrong):
    assert failed(marked(question, QUESTIONS[question][0].replace(right, wrong))) == [question]


def test_a_table_that_is_left_as_it_was_earns_nothing_for_the_earlier_work(marked):
    questions = marked("count", "later = True")
    assert failed(questions) == ["count"]
    assert questions["count"].score == 0 and not questions["count"].lines


def test_a_base_class_that_no_edit_mends_is_named(marked):
    heir = marked("Purse", "class Purse:\n    def __init__(self, coins): pass")["Wallet"]
    assert heir.is_estimate and "The fault may lie in Purse" in heir.credit


@pytest.mark.parametrize(
    ("question", "right", "other"),
    [
        ("Purse", "self._coins = []", "self._coins = []; return self"),
        ("listed", "list(range(n))", "(i for i in range(n))"),
        ("lowest", "[0])", "[0], method='L-BFGS-B')"),
    ],
)
def test_an_object_is_no_fault_where_the_test_can_do_without_data(marked, question, right, other):
    assert not failed(marked(question, QUESTIONS[question][0].replace(right, other)))


def test_a_pattern_with_a_slip_is_work_and_another_text_is_not(marked):
    assert marked("date", QUESTIONS["date"][0].replace("{2}", "{1}"))["date"].score > 0
    assert marked("date", "date = r'.*'")["date"].score == 0


def test_a_constant_that_happens_to_pass_earns_nothing_beside_no_work(marked):
    assert marked("both", "def root(x): return 2\nside = 4")["both"].score == 0
    assert marked("again", "logs = back = grid")["again"].score == 0
