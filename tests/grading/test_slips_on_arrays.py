"""Slips in an instructor's own NumPy questions, which have no known mistakes, are mended."""

import pytest
from authoring.courses import assignment
from marks import marked, share, shown

from tightbound.grading.grader import Grader

SOLVED = '''
import numpy as np


def spread(a, b):
    """The sum of the two sample variances, each over its size."""
    first, second = np.var(a, ddof=1), np.var(b, ddof=1)
    return first / len(a) + second / len(b)


def inputs_for_spread(rng):
    return rng.normal(size=5), rng.normal(size=7)


def bits(p, q):
    """The divergence of p from q in bits."""
    gap = np.log2(p) - np.log2(q)
    return p @ gap


def inputs_for_bits(rng):
    return rng.dirichlet(np.ones(4)), rng.dirichlet(np.ones(4))


def normalised(x):
    """Each row less its mean, over the root of its variance plus 0.00001."""
    centred = x - x.mean(axis=1, keepdims=True)
    variance = x.var(axis=1, keepdims=True)
    return centred / np.sqrt(variance + 1e-5)


def inputs_for_normalised(rng):
    return rng.normal(size=(3, 4)) * (0.01 if 0.3 < rng.random() < 0.32 else 9)


def index(now, then):
    """Today's total as a percentage of the earlier one."""
    new = now.sum()
    old = then.sum()
    return 100 * new / old


def inputs_for_index(rng):
    return rng.uniform(1, 9, size=4), rng.uniform(1, 9, size=4)


def lengths(steps):
    """The length of each row of whole numbers."""
    across, down = steps[:, 0], steps[:, 1]
    return np.sqrt(across * across + down * down)


def inputs_for_lengths(rng):
    return rng.integers(1, 30, size=(4, 2))


def smallest(x, k):
    """The mean of the k smallest."""
    ordered = np.sort(x)
    chosen = ordered[0:k]
    return chosen.mean()


def inputs_for_smallest(rng):
    return rng.normal(size=8), rng.integers(2, 6)
'''


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return Grader(assignment(folder, SOLVED, "spread bits normalised index lengths smallest"))


@pytest.mark.parametrize(
    "question, old, new, earned, line",
    [
        ("spread", ", ddof=1", "", 0.75, "first, second"),
        ("bits", "log2", "log", 0.5, "gap ="),
        ("normalised", "axis=1, keepdims=True", "axis=0", 0.5, "centred ="),
        ("normalised", "np.sqrt(variance", "(variance", 0.5, "return centred"),
        ("index", "new / old", "old / new", 0.5, "return 100"),
        ("lengths", "np.sqrt(across", "(across", 0.5, "return (across"),
        ("smallest", "0:k", "1 : k + 1", 0.5, "chosen ="),
    ],
    ids=[
        "an option left out twice",
        "the wrong function twice",
        "the wrong axis twice",
        "another edit on the line is nearly right",
        "a ratio upside down",
        "a step left out on whole numbers",
        "a slice one place along",
    ],
)
def test_a_slip_is_mended_and_its_line_shown(grader, question, old, new, earned, line):
    result = marked(question, SOLVED.replace(old, new), grader)
    assert (share(result), result.is_estimate) == (earned, False)
    assert any(code.startswith(line) for code in shown(result))
