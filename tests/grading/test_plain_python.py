"""Questions on text, whole numbers and classes get partial credit as those on arrays do."""

import pytest
from authoring.courses import assignment
from marks import marked, share, shown

from tightbound.grading.grader import Grader

SOLVED = '''
import numpy as np
import pandas as pd


def tally(text):
    """How often each word occurs."""
    counts = {}
    for word in text.split():
        word = word.strip("!")
        if word:
            counts[word] = counts.get(word, 0) + 1
    return counts


def inputs_for_tally(rng):
    return " ".join(rng.choice(["fig", "fig!", "yam", "!", "plum"], size=12))


def minutes(text):
    """Of "H:M". Raises ValueError past 59 minutes."""
    hours, rest = map(int, text.split(":"))
    if rest > 59:
        raise ValueError(text)
    return 60 * hours + rest


def inputs_for_minutes(rng):
    return f"{rng.integers(24)}:{rng.integers(60)}"


class Purse:
    """Coins."""

    def __init__(self, coins):
        self.coins = coins
        self.changes = []

    def spend(self, coins):
        self.coins -= coins
        self.changes.append(-coins)
        return self.coins

    def history(self):
        return self.changes


def inputs_for_Purse(rng):
    return rng.integers(50, 99), rng.integers(1, 20), rng.integers(1, 20)


def use_Purse(Purse, coins, first, second):
    purse = Purse(coins)
    return purse.spend(first), purse.spend(second), purse.history()


def spread(values):
    """The sample variance."""
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def inputs_for_spread(rng):
    return rng.normal(size=rng.integers(3, 7)).tolist()


def digit_sum(n):
    """The sum of the decimal digits."""
    total = 0
    while n > 0:
        total += n % 10
        n //= 10
    return total


def inputs_for_digit_sum(rng):
    return rng.integers(1, 10**5)


def gcd(a, b):
    """The greatest common divisor."""
    if b == 0:
        return a
    return gcd(b, a % b)


def inputs_for_gcd(rng):
    return rng.integers(2, 200), rng.choice([36, 60, 84])


def orders(shops, sales):
    """The sales of every shop, with 0 for one that has none."""
    joined = shops.merge(sales, on="shop", how="left")
    return joined["sold"].fillna(0).astype(int).tolist()


def inputs_for_orders(rng):
    sales = {"shop": rng.permutation(5)[:3], "sold": rng.integers(1, 50, size=3)}
    return pd.DataFrame({"shop": range(5)}), pd.DataFrame(sales)


def total_below(values, bounds):
    """The sum of the entries of the arrays in `values` that are below the least bound."""
    return float(sum(each[each < min(bounds)].sum() for each in values))


def inputs_for_total_below(rng):
    return [rng.integers(1, 9, 3), np.zeros((0, 2))], [np.inf, 6.5]


def third():
    """The chance of a five or a six."""
    return 1 / 3
'''
REFUSAL = """
import pytest
from tightbound.checks import expect

def test_minutes__refuses(student):
    with pytest.raises(ValueError):
        student.minutes("1:60")

def test_third__is_right(student, reference):
    expect(student.third()).close_to(reference.third())
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    files = {"autograder/hidden/hw/test_hw.py": REFUSAL}
    folder = tmp_path_factory.mktemp("course")
    questions = "tally minutes Purse spread digit_sum gcd orders total_below third"
    limits = "    limits: {cpu_seconds: 1}\n"
    return Grader(assignment(folder, SOLVED, questions, files, limits))


def graded(grader, question, old, new):
    assert SOLVED.count(old) == 1
    return marked(question, SOLVED.replace(old, new), grader)


@pytest.mark.parametrize(
    "question, old, new, earned, line",
    [
        ("tally", "        if word:\n    ", "", 0.5, "counts[word] ="),
        ("Purse", "append(-coins)", "append(coins)", 0.5, "append(coins)"),
        ("Purse", "return self.changes", "raise NotImplementedError", 0.5, "NotImplemented"),
        ("spread", "(len(values) - 1)", "len(values)", 0.75, "return sum("),
        ("digit_sum", "n //= 10", "n %= 10", 0.5, "n %= 10"),
        ("digit_sum", "        n //= 10\n", "", 0.5, "total += n % 10"),
        ("gcd", "gcd(b, a % b)", "gcd(a % b, b)", 0.5, "return gcd("),
        ("gcd", "    if b == 0:\n        return a\n", "", 0.5, "return gcd("),
        ("tally", "text.split()", "text.split()[1:]", 0.5, "for word in"),
        ("orders", 'how="left"', 'how="inner"', 0.5, "merge("),
    ],
)
def test_a_slip_earns_its_share_and_is_shown(grader, question, old, new, earned, line):
    result = graded(grader, question, old, new)
    assert share(result) == earned
    assert line in result.lines[0].code


@pytest.mark.parametrize(
    "question, code",
    [
        ("minutes", "def minutes(text):\n    raise ValueError"),
        ("tally", 'def tally(text):\n    """How often each word occurs."""'),
        ("digit_sum", "def digit_sum(n):\n    return len(str(n))"),
        ("gcd", "def gcd(a, b):\n    return min(a, b)"),
        ("gcd", "def gcd(a, b):\n    while True:\n        pass"),
        ("Purse", "class Purse:\n    def __init__(self, coins):\n        pass"),
        ("third", "def third():\n    return 2 / 3"),
    ],
)
def test_no_real_work_earns_nothing_and_gives_nothing_away(grader, question, code):
    result = marked(question, code, grader)
    assert (result.score, shown(result)) == (0, [])
    assert "0.33" not in f"{result.causes} {result.small_case}"


def test_a_small_case_with_infinity_and_an_empty_array_can_be_pasted(grader):
    case = graded(grader, "total_below", "each < min(bounds)", "each > min(bounds)").small_case
    names = {}
    exec(SOLVED, names)
    *given, call = case.code.splitlines()
    exec("\n".join(given), names)
    assert names["values"][1].shape == (0, 2) and names["bounds"][0] == float("inf")
    assert eval(call, names) == float(case.want) != float(case.got)


def test_a_missing_refusal_is_a_missed_special_case(grader):
    result = graded(grader, "minutes", "rest > 59", "False")
    assert result.score == 3
    assert "should raise ValueError" in result.failures[0].message


def test_a_small_case_says_when_it_depends_on_earlier_calls(grader):
    shared = "self.changes = vars(Purse.history).setdefault('all', [])"
    result = graded(grader, "Purse", "self.changes = []", shared)
    assert "after earlier calls" in result.small_case.got


SIGN = '''
import numpy as np


def sign_word(n):
    """One of "plus", "minus" and "zero"."""
    return "plus" if np.sum(n) > 0 else "minus" if np.sum(n) < 0 else "zero"


def inputs_for_sign_word(rng):
    return {wrap}(0 if rng.random() < 0.7 else int(rng.integers(-999, 999)))
'''


@pytest.mark.parametrize("wrap", ["int", "np.atleast_1d"])
def test_an_input_that_is_a_public_example_is_checked_too(tmp_path, wrap):
    grader = Grader(assignment(tmp_path, SIGN.format(wrap=wrap), "sign_word"))
    examples = grader.solutions.derived("sign_word").selection.examples
    assert any(not case.args[0] for case in examples)
    code = 'def sign_word(n):\n    return "plus" if np.sum(n) > 0 else "minus"'
    assert 0 < share(marked("sign_word", code, grader)) < 1


LISTS = '''
def routes(steps):
    """For each place, the ways to reach it from place 0 by jumps of these lengths, up to 8."""
    ways = [1] + [0] * 8
    for place in range(1, 9):
        for start in [place - step for step in steps if step <= place]:
            ways[place] += ways[start]
    return ways


def inputs_for_routes(rng):
    return (rng.permutation([1, 2, 3, 4, 5])[:3].tolist(),)


def clock(seconds):
    """Days, hours and minutes."""
    days = seconds // 3600 // 24
    hours = seconds // 3600 % 24
    return [days, hours, seconds // 60 % 60]


def inputs_for_clock(rng):
    return rng.integers(10**6)


def without_last(rows):
    """The rows, each without its last entry."""
    kept = [list(row) for row in rows]
    for row in kept:
        row.pop()
    return kept


def inputs_for_without_last(rng):
    return (rng.integers(9, size=(3, 4)).tolist(),)
'''


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return Grader(assignment(tmp_path_factory.mktemp("lists"), LISTS, "routes clock without_last"))


@pytest.mark.parametrize(
    "question, old, new, earned, line",
    [
        ("routes", "+= ways[start]", "+= 1", 0.5, "ways[place] += 1"),
        ("clock", "% 24", "% 60", 0.5, "hours = seconds // 3600 % 60"),
        ("without_last", "[list(row) for row in rows]", "rows[:]", 0.75, "row.pop()"),
        ("without_last", "kept = [", "kept = rows\n    kept[:] = [", 0.75, "kept = rows"),
    ],
    ids=["an entry is due", "another of its numbers", "an inner list changes", "an alias"],
)
def test_a_fault_in_code_on_lists_is_shown(lists, question, old, new, earned, line):
    assert LISTS.count(old) == 1
    result = marked(question, LISTS.replace(old, new), lists)
    assert (share(result), shown(result)) == (earned, [line])
