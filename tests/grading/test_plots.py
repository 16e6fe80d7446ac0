"""A plot is marked on what it shows, and the line shown is the call that draws or labels it."""

import pytest
from authoring.courses import assignment
from marks import marked, share, shown

from tightbound.grading.grader import Grader

SOLVED = '''
import matplotlib.pyplot as plt
import numpy as np


def density(waits):
    """Plot a density histogram of four bins, with the title "Waits" and the x label "Minutes"."""
    plt.hist(waits, 4, density=True)
    plt.title("Waits")
    plt.xlabel("Minutes")


def inputs_for_density(rng):
    return rng.permutation(12) * rng.uniform(2, 9) + rng.uniform(size=12)
'''
ANSWER = """
def density(waits):
    fig, ax = plt.subplots()
    counts, edges = np.histogram(waits, 4)
    ax.stairs(counts / np.diff(edges) / len(waits), edges)
    ax.set_title("Waits")
    ax.set_xlabel("Minutes")
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    return Grader(assignment(tmp_path_factory.mktemp("course"), SOLVED, "density"))


@pytest.mark.parametrize(
    "old, new, earned, line",
    [
        ("ax.set_title", "ax.axvline(waits.mean()); ax.set_title", 1, None),
        ('"Waits"', '"Times"', 0.75, "ax.set_title"),
        ('    ax.set_xlabel("Minutes")\n', "", 0.75, "ax.set_title"),
        ("counts / np.diff(edges) / len(waits)", "counts * 100 / counts.max()", 0.35, "ax.stairs"),
        (
            "stairs(counts / np.diff(edges) / len(waits), edges)",
            "bar(range(4), range(1, 5))",
            0,
            None,
        ),
    ],
    ids=["an extra line", "a wrong title", "no label", "wrong heights", "a fixed picture"],
)
def test_a_plot_earns_its_share_and_is_shown_the_call(grader, old, new, earned, line):
    result = marked("density", ANSWER.replace(old, new), grader)
    assert share(result) == earned
    assert [code.partition("(")[0] for code in shown(result)] == ([line] if line else [])
