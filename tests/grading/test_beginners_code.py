"""Slips, wrong forms and idle answers that are typical of a first course in Python."""

import pytest
from authoring.courses import assignment
from marks import marked, share

from tightbound.grading.grader import Grader

SOLVED = '''
def runs(readings):
    """The runs of readings between gaps, which are None, 98 or 99."""
    found, run = [], []
    for each in readings:
        if each is not None and not (each == 98 or each == 99):
            run = run + [each]
        elif run:
            found.append(run)
            run = []
    if run:
        found.append(run)
    return found


def inputs_for_runs(rng):
    return ([[None, 98, 99, 0, 0, 1, 2, 3][i] for i in rng.integers(8, size=9)],)


def initials(words):
    """The words, by their first letter."""
    groups = {}
    for word in words:
        groups[word[0]] = groups.get(word[0], []) + [word]
    return groups


def inputs_for_initials(rng):
    return (rng.choice(["fig", "fir", "yam", "yew", "oak"], size=4).tolist(),)


def known(values):
    """How many of the values are not NaN."""
    return sum(1 for value in values if value == value)


def inputs_for_known(rng):
    return ([float("nan") if x < 0.4 else x for x in rng.random(9).tolist()],)


def is_open(hour):
    """Whether the shop is open: from 6 on, before 12 and after 15."""
    return hour >= 6 and (hour < 12 or hour > 15)


def inputs_for_is_open(rng):
    return rng.integers(24)


def gains(prices, days):
    """Each price less the one so many days before it. With 0 days, the prices."""
    return [b - a for a, b in zip(prices, prices[days:])] if days else prices


def inputs_for_gains(rng):
    return rng.integers(99, size=rng.integers(2, 6)).tolist(), rng.integers(5)


def wait(text):
    """The minutes in "H:M". Raises ValueError for a part that is not digits, or M over 59."""
    hours, minutes = text.split(":")
    if not hours.isdigit() or int(minutes) > 59:
        raise ValueError(text)
    return 60 * int(hours) + int(minutes)


def inputs_for_wait(rng):
    hours = rng.choice([rng.integers(99), "x", -1], p=[0.5, 0.47, 0.03])
    return f"{hours}:{rng.integers(60)}"
'''


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return Grader(assignment(folder, SOLVED, "runs initials known is_open gains wait"))


@pytest.mark.parametrize(
    "question, old, new, line",
    [
        ("runs", "each is not None and", "each and", "if each and"),
        ("runs", "or each == 99", "or 99", "or 99"),
        ("runs", "\n    if run:\n        found.append(run)", "", "return found"),
        ("initials", "+ [word]", "+ list(word)", "list(word)"),
        ("known", "value == value", "value != np.nan", "np.nan"),
        ("is_open", "(hour < 12 or hour > 15)", "hour < 12 and hour > 15", "return hour"),
    ],
    ids=["0 is false", "a bare alternative", "the last run", "letters", "NaN", "one connective"],
)
def test_a_beginners_slip_is_mended_and_shown(grader, question, old, new, line):
    assert SOLVED.count(old) == 1
    result = marked(question, f"import numpy as np\n{SOLVED.replace(old, new)}", grader)
    assert (share(result), result.is_estimate) == (0.5, False)
    assert line in result.lines[0].code


@pytest.mark.parametrize(
    "body",
    [
        "print(hour >= 6 and not 12 <= hour <= 15)",
        "if hour < 6 or 12 <= hour <= 15:\n        print(False)\n    else:\n        print(True)",
    ],
    ids=["once", "in each branch"],
)
def test_printing_the_right_result_is_one_slip(grader, body):
    result = marked("is_open", f"def is_open(hour):\n    {body}", grader)
    assert share(result) == 0.5 and "print(" in result.lines[0].code


@pytest.mark.parametrize(
    "question, old, new, is_right",
    [
        ("gains", "[b - a for", "[[b - a] for", False),
        ("gains", "[b - a for", "[np.array([b - a]) for", True),
        ("known", "if value == value)", "if value == value),", False),
        ("known", "return sum(", "return np.ones((1, 1)) * sum(", True),
    ],
)
def test_an_array_of_one_number_is_that_number_and_a_list_is_not(
    grader, question, old, new, is_right
):
    result = marked(question, f"import numpy as np\n{SOLVED.replace(old, new)}", grader)
    assert share(result) == (1 if is_right else 0.75)


def test_a_trivial_case_and_then_an_argument_earn_nothing(grader):
    code = "def gains(prices, days):\n    return [] if days >= len(prices) else prices[:]"
    assert marked("gains", code, grader).score == 0


def test_a_rare_kind_of_input_that_must_be_refused_is_checked(grader):
    code = SOLVED.replace("not hours.isdigit() or ", "")
    assert share(marked("wait", code, grader)) == 0.75
