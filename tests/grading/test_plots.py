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


def wave(rate):
    """Plot sin(rate x) from 0 to 3 as a smooth curve, which a legend calls "Wave"."""
    x = np.linspace(0, 3, 200)
    plt.plot(x, np.sin(rate * x), label="Wave")
    plt.legend()


def inputs_for_wave(rng):
    return rng.uniform(1, 3)


def losses(rate):
    """Plot exp(-rate t) over the epochs t = 1 to 40."""
    plt.plot(range(1, 41), np.exp(-rate * np.arange(1, 41)))


def inputs_for_losses(rng):
    return rng.uniform(0.01, 0.05)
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
    return Grader(assignment(tmp_path_factory.mktemp("course"), SOLVED, "density wave losses"))


@pytest.mark.parametrize(
    "old, new, earned, line",
    [
        ("ax.set_title", "ax.axvline(waits.mean()); ax.set_title", 1, None),
        ('"Waits"', '"WAITS"', 1, None),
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
    ids=[
        "an extra line",
        "capitals",
        "a wrong title",
        "no label",
        "wrong heights",
        "a fixed picture",
    ],
)
def test_a_plot_earns_its_share_and_is_shown_the_call(grader, old, new, earned, line):
    result = marked("density", ANSWER.replace(old, new), grader)
    assert share(result) == earned
    assert [code.partition("(")[0] for code in shown(result)] == ([line] if line else [])


@pytest.mark.parametrize(
    "question, old, new, is_right",
    [
        ("wave", "linspace(0, 3, 200)", "arange(-1, 3, 0.05)", True),
        ("wave", 'label="Wave"', 'label="wave"', True),
        ("wave", "plt.legend()", "plt.axhline(0); plt.legend()", True),
        ("wave", "linspace(0, 3, 200)", "linspace(0, 2, 100)", False),
        ("wave", "linspace(0, 3, 200)", "linspace(0, 3, 5)", False),
        ("wave", "200)\n    plt.plot(x, np", "99)\n    plt.plot(x, 1.01 * np", False),
        ("wave", "plt.legend()", "plt.plot(x, np.cos(x)); plt.legend()", False),
        (
            "losses",
            "range(1, 41), np.exp(-rate * np.arange(1, 41))",
            "np.exp(-rate * np.arange(41))",
            False,
        ),
    ],
    ids=[
        "another grid",
        "capitals",
        "a guide",
        "cut short",
        "no curve",
        "1% off",
        "two curves",
        "epoch 0",
    ],
)
def test_a_smooth_curve_may_be_sampled_anywhere_but_data_may_not(
    grader, question, old, new, is_right
):
    assert SOLVED.count(old) == 1
    assert marked(question, SOLVED.replace(old, new), grader).passed == is_right
