"""The class report's plots, as SVG to set inside the page."""

from __future__ import annotations

import io
import statistics
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tightbound.classroom.outputs.insights import QuestionSummary

_INK, _BLUE = "#1f2933", "#2f6690"
_OUTCOMES = {
    "full": ("full marks", _BLUE),
    "partial": ("part marks", "#9cc3de"),
    "wrong": ("no marks", "#d9822b"),
    "untried": ("not written", "#d5dae0"),
}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "tightbound",  # The same grades give the same bytes.
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa5b1",
    "text.color": _INK,
}


@matplotlib.rc_context(_STYLE)
def score_distribution(scores: list[float], maximum: float) -> str:
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    axes = figure.subplots()
    edges = np.linspace(0, maximum or 1, 21).tolist()
    axes.hist(scores, bins=edges, color=_BLUE, edgecolor="white")
    median = statistics.median(scores)
    axes.axvline(median, color=_INK, linestyle="--", linewidth=1, label=f"median {median:g}")
    axes.set(xlabel="points", ylabel="students", xlim=(0, edges[-1] * 1.005))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(frameon=False, loc="upper left")
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def pass_rates(questions: list[QuestionSummary]) -> str:
    figure = Figure(figsize=(9, 0.9 + 0.28 * len(questions)), layout="constrained")
    axes = figure.subplots()
    names, left = [question.name for question in questions], np.zeros(len(questions))
    for outcome, (label, color) in _OUTCOMES.items():
        shares = [getattr(question, outcome) / question.count for question in questions]
        axes.barh(names, shares, left=left, height=0.72, color=color, label=label)
        left += shares
    for row, question in enumerate(questions):
        axes.text(1.06, row, f"{question.pass_rate:.0%}", ha="right", va="center")
    axes.set(xlim=(0, 1), ylim=(len(questions) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    figure.legend(ncols=len(_OUTCOMES), frameon=False, loc="outside upper center")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]
