"""The handout as one HTML page, and the other files that are filled in from templates."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

import jinja2

from tightbound.course.policy import Policy, Schedule, on_course_clock
from tightbound.release.sources import Sources
from tightbound.release.typesetting.markdown import render, render_inline
from tightbound.reports.feedback import points

TEMPLATES = Path(__file__).parent / "templates"


def render_template(template: str, sources: Sources, **more: Any) -> str:
    """Render a template for an assignment. A course's assignments/<template> replaces the kit's."""
    course = sources.assignment.course
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([course.root / "assignments", TEMPLATES]),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown": render, "inline": render_inline, "base64": _base64}
    environment.filters |= {"points": points_text, "quoted": quoted}
    settings = sources.settings
    # Named one by one, so that no template can reach the seed or the solutions.
    return environment.get_template(template).render(
        hw=sources.name,
        title=": ".join(filter(None, [course.settings.name, settings.title])),
        due=_due_text(course.settings.policy, settings),
        worth=settings.worth,
        autograded=settings.autograded_points,
        written=settings.written,
        stub=sources.stub,
        files=list(sources.solutions.starter.modules),
        self_checks=[name for name in settings.questions if sources.forms.variables_of(name)],
        blocks=sources.blocks,
        experiments=sources.experiments,
        refused=sources.assignment.refused_imports,
        packages=sources.assignment.packages,
        limits=sources.assignment.limits,
        **more,
    )


def handout_page(sources: Sources) -> str:
    """Return the handout as one HTML page that needs no other file."""
    font = (TEMPLATES / "latinmodern-math.woff2").read_bytes()
    return render_template(
        "handout.html", sources, hand_in=render_template("hand_in.md", sources), font=font
    )


def _due_text(policy: Policy, schedule: Schedule) -> str:
    """Return the due date in words, or "" without one. Extensions are private, and play no part."""
    if schedule.due is None:
        return ""
    due = on_course_clock(policy, schedule.due) if policy.time_zone else schedule.due
    zone = policy.time_zone or due.tzname()
    moment = f"{due:%A} {due.day} {due:%B %Y, %H:%M}"
    return f"{moment} ({zone})" if zone else moment


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def points_text(value: float) -> str:
    """Return a number of points as text, such as "1 point" or "2.5 points"."""
    return "1 point" if value == 1 else f"{points(value)} points"


def quoted(text: str) -> str:
    """Return a text as a Markdown block quote."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().split("\n"))
