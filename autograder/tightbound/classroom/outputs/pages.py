"""The HTML pages. Each is one file that needs no network and runs no script."""

from __future__ import annotations

import re
import statistics
from collections import Counter
from typing import Any

import jinja2
from markupsafe import Markup, escape

from tightbound.classroom.decisions.book import DecisionBook
from tightbound.classroom.decisions.rubrics import read_rubrics, rubric_items
from tightbound.classroom.grades.grade import Grade
from tightbound.classroom.outputs import insights
from tightbound.course.files import Assignment
from tightbound.reports.feedback import checks_passed, feedback, points
from tightbound.text import inert

# As in Pandoc, a formula has no space inside its single dollars, so "$5 or $6" is none.
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$[^$\s](?:[^$]*[^$\s])?\$|\\\([^$]+?\\\)|\\\[[^$]+?\\\])")


def _shown(value: Any) -> Any:
    return inert(value) if type(value) is str else value


def _typeset(text: str, **options: bool) -> Markup:
    from tightbound.classroom.outputs.typeset import typeset  # Slow, and most runs never need it.

    return typeset(text, **options)


def _with_code(text: str) -> Markup:
    """Return the text as HTML, with what stands between backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(inert(text)))))


def _with_maths(comment: str) -> Markup:
    """Return a marker's comment as HTML, with its `code` and $formulas$ typeset."""
    pieces = _FORMULA.split(comment)
    pieces[::2] = map(_with_code, pieces[::2])
    pieces[1::2] = [_typeset(tex, inline=True) for tex in pieces[1::2]]
    return Markup("").join(pieces)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tightbound.classroom.outputs"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(points=points, feedback=feedback, checks_passed=checks_passed)
TEMPLATES.filters.update(with_code=_with_code, with_maths=_with_maths, typeset=_typeset)


def render(template: str | jinja2.Template, assignment: Assignment, **values: Any) -> str:
    """Return a page's HTML, from a template that can also use `homework` and `settings`."""
    settings = assignment.settings
    return TEMPLATES.get_template(template).render(
        homework=assignment.name, settings=settings, **values
    )


def class_report(
    assignment: Assignment, grades: list[Grade], book: DecisionBook, **shown: Any
) -> str:
    """Return the HTML of report.html."""
    settings = assignment.settings
    scored = [grade for grade in grades if grade.score is not None]
    # While most of the marking is still to do, totals would show a class that lost those points.
    is_marked = not settings.written or 2 * sum(not g.unmarked for g in scored) > len(scored)
    scale = settings.total_points if is_marked else settings.autograded_points
    scores = [s for g in scored if (s := g.score if is_marked else g.autograded) is not None]
    unnamed = insights.unnamed_mistakes(grades)
    return render(
        "report.html",
        assignment,
        grades=grades,
        statuses=Counter(grade.status for grade in grades),
        flagged=sorted((g for g in grades if g.flags), key=lambda g: g.status == "graded"),
        scale=scale,
        is_marked=is_marked,
        median=statistics.median(scores) if scores else None,
        mean=statistics.mean(scores) if scores else None,
        histogram=insights.histogram(scores, scale),
        questions=insights.summarize_questions(grades, settings),
        named=insights.misconceptions(grades),
        struggling=insights.who_needs_help(grades),
        help_below=insights.HELP_BELOW,
        enough_to_doubt=insights.ENOUGH_TO_DOUBT,
        written=insights.summarize_written(grades, book),
        unnamed=[mistake for mistake in unnamed if mistake.is_shared],
        lone=[mistake for mistake in unnamed if not mistake.is_shared],
        **shown,
    )


def marking_guide(assignment: Assignment, book: DecisionBook, grades: list[Grade]) -> str:
    """Return the page of model answers and rubrics, for those who mark in a spreadsheet."""
    rubrics = read_rubrics(assignment)
    items = {name: rubric_items(book, name).values() for name in assignment.settings.written}
    return render("marking-guide.html", assignment, rubrics=rubrics, items=items, grades=grades)
