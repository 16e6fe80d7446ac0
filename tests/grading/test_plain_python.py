"""Questions on text, whole numbers and classes get partial credit as those on arrays do."""

import pytest
from authoring.courses import assignment
from support import write_files

from tightbound.grading.grader import Grader

SOLVED = '''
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
'''
REFUSAL = """
import pytest

def test_minutes__refuses(student):
    with pytest.raises(ValueError):
        student.minutes("1:60")
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    files = {"autograder/hidden/hw/test_hw.py": REFUSAL}
    folder = tmp_path_factory.mktemp("course")
    return Grader(assignment(folder, SOLVED, "tally minutes Purse spread", files))


def graded(grader, folder, question, old, new):
    assert SOLVED.count(old) == 1
    work = write_files(folder, {"hw.py": SOLVED.replace(old, new)})
    return grader.grade(work, grader.in_process()).questions[question]


@pytest.mark.parametrize(
    "question, old, new, share, line",
    [
        ("tally", "        if word:\n    ", "", 0.5, "counts[word] ="),
        ("Purse", "append(-coins)", "append(coins)", 0.5, "append(coins)"),
        ("Purse", "return self.changes", "raise NotImplementedError", 0.35, "NotImplemented"),
        ("spread", "(len(values) - 1)", "len(values)", 0.75, "return sum("),
    ],
)
def test_a_slip_earns_its_share_and_is_shown(grader, tmp_path, question, old, new, share, line):
    result = graded(grader, tmp_path, question, old, new)
    assert result.score == share * result.max_score
    assert line in result.lines[0].code


@pytest.mark.parametrize(
    "question, old, new",
    [
        ("minutes", '    hours, rest = map(int, text.split(":"))', "    raise ValueError"),
        ("tally", "    counts = {}\n", "    return dict.fromkeys(text.split(), 1)\n"),
        ("Purse", "        self.coins -= coins\n", "        raise NotImplementedError\n"),
    ],
)
def test_no_real_work_earns_nothing(grader, tmp_path, question, old, new):
    assert graded(grader, tmp_path, question, old, new).score == 0


def test_a_missing_refusal_is_a_missed_special_case(grader, tmp_path):
    result = graded(grader, tmp_path, "minutes", "rest > 59", "False")
    assert result.score == 3
    assert "should raise ValueError" in result.failures[0].message


def test_a_small_case_says_when_it_depends_on_earlier_calls(grader, tmp_path):
    shared = "self.changes = vars(Purse.history).setdefault('all', [])"
    result = graded(grader, tmp_path, "Purse", "self.changes = []", shared)
    assert "after earlier calls" in result.small_case.got
