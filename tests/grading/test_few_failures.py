"""On drawn inputs, a missed special case earns the share for a convention, and is shown."""

import pytest
from authoring.courses import assignment
from marks import marked, share, shown

from tightbound.grading.grader import Grader

SOLVED = '''
import numpy as np


def steepest(heights):
    """The largest rise from one height to the next, or 0 if there is none."""
    rises = [b - a for a, b in zip(heights, heights[1:])]
    return max([0, *rises])


def inputs_for_steepest(rng):
    return (rng.integers(1000, size=rng.integers(15)).tolist(),)


def is_round(n):
    """Whether n ends in 0, or is 7."""
    return n % 10 == 0 or n == 7


def inputs_for_is_round(rng):
    return 7 if rng.random() < 0.02 else rng.integers(10**6)


def shares(counts):
    """Each count over their sum, or zeros if that is 0."""
    total = counts.sum()
    return counts / total if total else np.zeros(len(counts))


def inputs_for_shares(rng):
    return rng.integers(1, 99, size=6) * (rng.random() > 0.2)


def unit_rows(table):
    """Each row over its sum. A row of zeros becomes uniform, and one with a 99 all ones."""
    sums = table.sum(axis=1, keepdims=True)
    rows = np.where(sums > 0, table / np.maximum(sums, 1), 1 / table.shape[1])
    return np.where((table == 99).any(axis=1, keepdims=True), 1, rows)


def inputs_for_unit_rows(rng):
    table = rng.integers(1, 99, size=(4, 3)) * (rng.random((4, 1)) > 0.1)
    table[0, 0] = 99 if 0.5 < rng.random() < 0.52 else table[0, 0]
    return table


class Shelf:
    """Books. An empty shelf's tallest is 0."""

    def __init__(self, heights):
        self.heights = list(heights)

    def add(self, height):
        self.heights.append(height)
        return sum(self.heights)

    def tallest(self):
        return max(self.heights, default=0)


def inputs_for_Shelf(rng):
    return rng.integers(1, 999, size=rng.integers(12)).tolist(), rng.integers(1, 99)


def use_Shelf(Shelf, heights, new):
    shelf = Shelf(heights)
    return shelf.tallest(), [shelf.add(new + step) for step in range(6)]
'''


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return Grader(assignment(folder, SOLVED, "steepest is_round shares unit_rows Shelf"))


def graded(grader, question, old, new):
    assert SOLVED.count(old) == 1
    return marked(question, SOLVED.replace(old, new), grader)


@pytest.mark.parametrize(
    "question, old, new, earned",
    [
        ("steepest", "max([0, *rises])", "max(rises)", 0.75),
        ("steepest", "b - a for", "a - b for", 0.5),
        ("shares", " if total else np.zeros(len(counts))", "", 0.75),
        ("unit_rows", "1 / table.shape[1]", "table", 0.75),
        ("unit_rows", "np.where((table == 99).any(axis=1, keepdims=True), 1, rows)", "rows", 0.75),
        ("unit_rows", "table / np.maximum", "table * np.maximum", 0.5),
        ("Shelf", ", default=0", "", 0.75),
        ("Shelf", "max(self.heights", "min(self.heights", 0.5),
        ("is_round", "n % 10 == 0 or n == 7", "n < 0", 0),
    ],
    ids=[
        "crashes on a short list",
        "a slip that is right on a short list",
        "NaN in an array",
        "a special row, which one array in three has",
        "a special row, which one array in fifty has",
        "a slip in every ordinary row",
        "a method fails on a rare object",
        "a method that is seldom called always fails",
        "right on most inputs, as a constant is",
    ],
)
def test_only_a_rare_failure_earns_the_share_for_a_convention(grader, question, old, new, earned):
    result = graded(grader, question, old, new)
    assert share(result) == earned
    assert ("right on most inputs" in result.credit) == (earned == 0.75)


def test_a_rare_failure_that_no_edit_mends_is_an_estimate(grader):
    body = "    if len(heights) == 5:\n        return 'five'\n    if len(heights) == 6 - 1:\n"
    code = SOLVED.replace("    rises = [", f"{body}        return 'five'\n    rises = [")
    result = marked("steepest", code.replace("== 5:", "in {5}:"), grader)
    assert (share(result), result.is_estimate) == (0.75, True)


def test_a_missing_guard_is_shown_at_the_line_that_raises_with_an_input_for_it(grader):
    code = """
        def steepest(heights):
            best = 0
            last = heights[0]
            for height in heights:
                best = max(best, height - last)
                last = height
            return best
    """
    result = marked("steepest", code, grader)
    assert (share(result), result.is_estimate) == (0.75, False)
    assert shown(result) == ["last = heights[0]"]
    assert result.small_case.code == "heights = []\nsteepest(heights)"
    assert ([],) not in grader.solutions.small_cases("steepest")


def test_right_values_that_are_yielded_and_not_returned_are_a_convention(grader):
    code = """
        def shares(counts):
            for count in counts:
                yield count / max(counts.sum(), 1)
    """
    result = marked("shares", code, grader)
    assert (share(result), result.is_estimate) == (0.75, False)


def test_results_that_grow_from_call_to_call_are_no_rare_failure(grader):
    code = """
        def steepest(heights, rises=[0]):
            rises += [b - a for a, b in zip(heights, heights[1:])]
            return max(rises)
    """
    result = marked("steepest", code, grader)
    assert (share(result), result.is_estimate) == (0.5, True)


SHELF = """
class Shelf:
    def __init__(self, heights):
        self.heights = list(heights)

    def add(self, height):
        {}

    def tallest(self):
        {}
"""


@pytest.mark.parametrize(
    "add, tallest, earned",
    [
        ("raise NotImplementedError", "return max([0] + self.heights)", 0.35),
        ("return height * 2 - 1", "return 0", 0),
    ],
    ids=["one method is right", "a method is right only where a constant is"],
)
def test_each_method_of_a_class_is_measured_against_its_own_guess(grader, add, tallest, earned):
    assert share(marked("Shelf", SHELF.format(add, tallest), grader)) == earned


ACCOUNT = """
class Account:
    'A balance. A withdrawal of more than that changes nothing.'

    def __init__(self, balance):
        self.balance = balance

    def withdraw(self, amount):
        self.balance -= amount * (amount <= self.balance)


def inputs_for_Account(rng):
    return rng.integers(99), rng.integers(150)


def use_Account(Account, balance, amount):
    account = Account(balance)
    account.withdraw(amount)
    return account.balance
"""


def test_a_class_that_only_stores_its_argument_earns_nothing(tmp_path):
    grader = Grader(assignment(tmp_path, ACCOUNT, "Account"))
    code = ACCOUNT.replace(
        "self.balance -= amount * (amount <= self.balance)", "self.last = amount"
    )
    assert share(marked("Account", code, grader)) == 0


DESCENT = """
import numpy as np


def descend(X, y, rounds):
    'Least squares by gradient descent.'
    w = np.zeros(X.shape[1])
    for _ in range(rounds):
        w = w - 0.001 * X.T @ (X @ w - y)
    return w


def inputs_for_descend(rng):
    return rng.normal(size=(30, 3)), rng.normal(size=30), {rounds}
"""
# It fails after so many calls, as a slow answer would once its time is up.
COUNTING = "calls = iter(range({calls}))\n" + DESCENT.replace(
    "    w = np.z", "    next(calls)\n    w = np.z"
)


@pytest.mark.parametrize("rounds, calls", [(5, 140), (500, 50), (2000, 20)])
def test_the_longer_a_loop_over_arrays_the_fewer_inputs_it_meets(tmp_path, rounds, calls):
    grader = Grader(assignment(tmp_path, DESCENT.format(rounds=rounds), "descend"))
    assert marked("descend", COUNTING.format(rounds=rounds, calls=calls), grader).passed
    assert not marked("descend", COUNTING.format(rounds=rounds, calls=calls - 1), grader).passed
