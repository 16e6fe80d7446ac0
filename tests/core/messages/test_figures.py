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
    "outlined histogram": (
        "ax.hist(x, [0, 1, 2, 4])",
        "ax.hist(x, [0, 1, 2, 4], histtype='stepfilled')",
        "ax.stairs([1, 1, 2], [0, 1, 2, 4])",
    ),
    "bars from the top": (
        "ax.barh(['p', 'q', 'r'], y)",
        "ax.barh(['r', 'q', 'p'], y[::-1]); ax.invert_yaxis()",
        "ax.barh(['p', 'q', 'r'], y); ax.invert_yaxis()",
    ),
    "grouped bars": (
        "ax.bar([-0.2, 0.8, 1.8], x); ax.bar([0.2, 1.2, 2.2], y); ax.set_xticks(range(3), 'pqr')",
        "ax.bar([1.3, 2.3, 3.3], y); ax.bar([1, 2, 3], x); ax.set_xticks([1.1, 2.1, 3.1], 'pqr')",
        "ax.bar(list('pqr'), x); ax.bar(list('pqr'), y)",
    ),
    "steps": (
        "ax.step([1, 2, 3], [1 / 3, 2 / 3, 1], where='post')",
        "ax.ecdf(x)",
        "ax.step([1, 2, 3], [1 / 3, 2 / 3, 1])",
    ),
    "error bars": (
        "ax.errorbar(x, y, x / 4, fmt='o-')",
        "ax.errorbar(x, y, x / 4, fmt='none', capsize=3); ax.scatter(x, y)",
        "ax.errorbar(x, y, x / 2, fmt='o-')",
    ),
    "long error bars": (
        "ax.errorbar(range(4), [1, 2, 1, 2], 5, fmt='o')",
        "ax.errorbar(range(4), [1, 2, 1, 2], [5] * 4, fmt='s')",
        "ax.errorbar(range(4), [1, 2, 1, 2], 6, fmt='o')",
    ),
    "stems": ("ax.stem(x, y)", "ax.vlines(x, 0, y); ax.plot(x, y, 'o')", "ax.stem(y, x)"),
    "endless line": (
        "ax.scatter(x, y); ax.plot(x, 2 * x + 1)",
        "ax.scatter(x, y); ax.axline((0, 1), slope=2)",
        "ax.scatter(x, y); ax.axline((0, 1), slope=3)",
    ),
    "boxes": (
        "ax.boxplot([x, [*y, 6, 90]]); ax.set_xticks([1, 2], 'pq')",
        "ax.boxplot([x, [*y, 6, 90]], positions=[0, 5], patch_artist=True)\n"
        "ax.set_xticks([0, 5], 'pq')",
        "ax.boxplot([x, [*y, 6, 90]], showfliers=False); ax.set_xticks([1, 2], 'pq')",
    ),
    "pie": (
        "ax.pie(x, labels=list('pqr'))",
        "ax.pie(x[::-1], labels=list('rqp'), autopct='%d', startangle=90, shadow=True)",
        "ax.pie(x[::-1], labels=list('pqr'))",
    ),
    "legend of colours": (
        "ax.scatter(x[:1], y[:1], label='a'); ax.scatter(x[1:], y[1:], label='b'); ax.legend()",
        "ax.legend(ax.scatter(x, y, c=[0, 1, 1]).legend_elements()[0], ['$a$', 'b'])",
        "ax.legend(ax.scatter(x, y, c=[0, 1, 1]).legend_elements()[0], ['b', 'a'])",
    ),
    "markers": (
        "ax.plot(x, y, 'o-')",
        "ax.plot(x[::-1], y[::-1]); ax.scatter(x, y)",
        "ax.scatter(x, y)",
    ),
    "image": (
        "ax.figure.colorbar(ax.imshow(np.outer(x, y)))",
        "ax.figure.colorbar(ax.imshow(x[:, None] * y, cmap='gray'))",
        "ax.figure.colorbar(ax.imshow(np.outer(y, x)))",
    ),
    "numbers in cells": (
        "ax.imshow([x, y]); ax.text(0, 1, '5'); ax.text(1, 0, '3'); ax.set_xlabel('x1')",
        "ax.pcolor([x, y]); ax.text(1.5, 0.5, 3); ax.text(0.5, 1.5, 5); ax.set_xlabel('$x_{1}$')",
        "ax.imshow([x, y]); ax.text(1, 0, '5'); ax.text(0, 1, '3'); ax.set_xlabel('x1')",
    ),
    "area": (
        "ax.fill_between(x, y)",
        "ax.fill([*x, *x[::-1]], [0, 0, 0, *y[::-1]])",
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
    assert gap(bars(["PC1", "PC2", "PC3"]), bars([1, 2, 3])) is None
    assert gap(bars(["2019", "2020", "2021"]), bars([2019, 2020, 2023])) is not None
