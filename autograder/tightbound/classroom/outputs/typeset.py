"""Anyone's Markdown and TeX as HTML. It never fails, and what it cannot set stays text."""

from __future__ import annotations

import re
from typing import Any
from xml.etree.ElementTree import tostring

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tightbound.release.line_breaks import breakable
from tightbound.release.mathml import to_mathml
from tightbound.text import inert

_MAX_FORMULA_CHARACTERS = 5000
_BRACKETED = re.compile(r"(?<!\\)\\(?:\(([^$]{1,2000}?)\\\)|\[([^$]{1,2000}?)\\\])")
# TeX's \href and \style would let a formula link elsewhere or restyle the page.
_REACHES_OUT = re.compile(r"\\(href|style|class|url|includegraphics)(?![A-Za-z])")
_NUMBERED = re.compile(r"\\(begin|end)\{(?:equation|align|gather|eqnarray)\*?\}")


def _maths(tex: str, options: dict[str, Any]) -> str:
    try:
        if len(tex) <= _MAX_FORMULA_CHARACTERS and not _REACHES_OUT.search(tex):
            formula = to_mathml(_NUMBERED.sub(r"\\\1{aligned}", tex), options["display_mode"])
            return tostring(breakable(formula), encoding="unicode", short_empty_elements=False)
    except (ValueError, IndexError, RecursionError):
        pass
    return f"<code>{escape(tex)}</code>"


def _with_dollars(formula: re.Match[str]) -> str:
    return f"${formula[1].strip()}$" if formula[1] else f"$${formula[2]}$$"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.disable(["link", "image", "autolink", "reference"])
_MARKDOWN.use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)
_MARKDOWN.use(amsmath_plugin, renderer=lambda tex: _maths(tex, {"display_mode": True}))


def typeset(text: str, inline: bool = False) -> Markup:
    text = _BRACKETED.sub(_with_dollars, inert(text.replace("\r\n", "\n")))
    if inline:
        return Markup(_MARKDOWN.renderInline(text))
    # Its own headings would break the outline of the page that it is set in.
    return Markup(re.sub(r"<(/?)h[1-6]>", _as_bold_line, _MARKDOWN.render(text)))


def _as_bold_line(tag: re.Match[str]) -> str:
    return "</b></p>" if tag[1] else "<p><b>"
