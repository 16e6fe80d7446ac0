"""A plot is described by what it shows, however it was drawn."""

import matplotlib
import numpy as np
import pytest

from tightbound.core.checking.compare import gap
from tightbound.core.messages import figures
from tightbound.core.messages.redrawing import redraw

matplotlib.use("Agg")
NAMES = {"x": np.array([1.0, 3.0, 2.0]), "y": np.array([5.0, 4.0, 7.0]), "np": np}
# For each: a plot, the same drawn another way, and one that differs.
PLOTS = {
    "lines": (
        "ax.plot(x, label='a'); ax.plot(y, label='b'); ax.legend()",
        "ax.plot([0, 1, 2], y, 'r--'); ax.plot(list(x), 'o-'); ax.legend(['b', 'a'])",
        "ax.plot(x, label='b'); ax.plot(y, label='a'); ax.legend()",
    ),
    "points": (
        "ax.scatter(x, y, c=[0, 1, 1])",
        "ax.plot(x[:0:-1], y[:0:-1], 'ko'); ax.scatter(x[:1], y[:1], s=90)",
        "ax.scatter(x, y, c=[0, 0, 1])",
    ),
    "bars": (
        "ax.bar(['p', 'q', 'r'], y)",
        "ax.bar(range(3), y, width=0.2); ax.set_xticks(range(3), 'pqr')",
        "ax.barh(['p', 'q', 'r'], y)",
    ),
    "named bars": (
        "ax.bar(['p', 'q', 'r'], y); ax.axhline(y.mean())",
        "ax.bar([1, 3, 5], y, tick_label=list('pqr')); ax.hlines(y.mean(), 0, 6)",
        "ax.bar([5, 3, 1], y); ax.set_xticks([1, 3, 5], 'pqr'); ax.axhline(y.mean())",
    ),
    "level line": (
        "ax.scatter(x, y); ax.axhline(2, label='m'); ax.legend()",
        "ax.scatter(x, y); ax.plot(x, [2, 2, 2], label='m'); ax.legend()",
        "ax.scatter(x, y); ax.plot([1, 2], [2, 2], label='m'); ax.legend()",
    ),
    "upright line": (
        "ax.plot(x, y); ax.axvline(2)",
        "ax.plot(x, y); ax.vlines(2, 0, 9)",
        "ax.plot(x, y); ax.axhline(2)",
    ),
    "fitted line": (
        "ax.scatter(x, y); ax.plot(x, 0.3 * x + 1, label='fit'); ax.legend()",
        "t = np.arange(5); ax.scatter(x, y); ax.plot(t, 1 + t * 0.3, label='fit'); ax.legend()",
        "ax.scatter(x, y); ax.plot(x, 0.3 * x + 1.1, label='fit'); ax.legend()",
    ),
    "histogram": ("ax.hist(x, 2)", "ax.bar([1, 2], [1, 2], 1, align='edge')", "ax.hist(x, 3)"),
    "image": (
        "ax.imshow(np.outer(x, y))",
        "ax.figure.colorbar(ax.imshow(x[:, None] * y, cmap='gray'))",
        "ax.imshow(np.outer(y, x))",
    ),
    "area": (
        "ax.fill_between(x, y)",
        "ax.fill_between(x, y, 0, alpha=0.2)",
        "ax.fill_between(y, x)",
    ),
    "scale": ("ax.semilogy(x)", "ax.plot(x); ax.set_yscale('log')", "ax.plot(x)"),
}


def described(draw):
    with figures.collected() as made:
        draw(figures.new_axes())
        return figures.describe(made, figures.DETAILS), figures.sketch(made)


@pytest.mark.parametrize("name", PLOTS)
def test_only_what_a_plot_shows_counts(name):
    (right, sketch), (same, _), (other, _) = (
        described(lambda ax, code=code: exec(code, NAMES | {"ax": ax})) for code in PLOTS[name]
    )
    assert right and gap(same, right) is None
    assert gap(other, right) is not None
    assert gap(described(lambda ax: redraw(sketch, []))[0], right) is None


def test_a_bar_that_is_named_by_a_number_stands_at_that_number():
    def bars(places):
        with figures.collected() as made:
            figures.new_axes().bar(places, NAMES["y"])
            return figures.describe(made, [])

    assert gap(bars(["2019", "2020", "2023"]), bars([2019, 2020, 2023])) is None
    assert gap(bars(["2019", "2020", "2021"]), bars([2019, 2020, 2023])) is not None
