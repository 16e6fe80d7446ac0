"""Turns what a student wrote in a notebook into Markdown, with a heading for each question."""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tightbound.core.submission.magics import exported_cells, is_exported
from tightbound.core.submission.source import decode_source
from tightbound.student.written.links import Link, relinked
from tightbound.student.written.sections import PLACEHOLDER

MAGIC = "written"
HEADING = "### Written: "
Json = Mapping[str, Any]  # A cell, or a part of one, as a notebook file holds it.
_ANSWER_CELL = re.compile(rf"\s*%%{MAGIC}[ \t]+(\S+)(.*)", re.DOTALL)
_THE_KITS_CALL = re.compile(r"\s*(grader|experiments)\.")
_HAS_NO_ANSWER_CELL = "in `written.md`.*"  # How a question ends in a notebook of 0.1.0.
_NBGRADERS_PLACEHOLDERS = {"YOUR ANSWER HERE", "# YOUR CODE HERE", "raise NotImplementedError()"}
_MAX_OUTPUT_CHARACTERS = 2_000  # A screenful. More is a log, and no part of an argument.


@dataclass
class _Section:
    """Consecutive notebook cells that answer the same written questions, or none."""

    headings: list[str] = field(default_factory=list)  # None outside any question.
    has_its_cell: bool = True  # False from a question's text up to its `%%written` cell.
    texts: list[str] = field(default_factory=list)


def release_mark(source: str = "") -> dict[str, str]:
    """Return cell metadata with a checksum of each given line, to tell them from a student's."""
    return {"tightbound": " ".join(map(_checksum, source.splitlines()))}


def notebook_answers(data: bytes) -> str:
    """Return a notebook's written answers and pictures as Markdown, or "" if it is unreadable.

    A script that was exported from a notebook gives its `%%written` cells.
    """
    try:
        sections = _sections(_cells_in(decode_source(data)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""
    blocks = []
    for section in sorted(sections, key=lambda each: bool(each.headings)):
        texts = (text.replace(PLACEHOLDER, "").rstrip().lstrip("\n") for text in section.texts)
        if body := "\n\n".join(filter(None, texts)):
            blocks += [f"## {heading}\n\n{body}" for heading in section.headings] or [body]
    return "".join(f"{block}\n\n" for block in blocks)


def _cells_in(text: str) -> list[Json]:
    if not is_exported(text):
        return json.loads(text)["cells"]
    sources = filter(_ANSWER_CELL.match, exported_cells(text.replace("\r\n", "\n")))
    return [{"cell_type": "code", "source": source} for source in sources]


def _sections(cells: list[Json]) -> list[_Section]:
    """Group a notebook's cells by the written question that they answer."""
    sections, answer_id = [_Section()], ""
    for cell in cells:
        source, given = "".join(cell.get("source") or ""), _given_lines(cell, answer_id)
        if answer := _ANSWER_CELL.match(source):
            if sections[-1].has_its_cell:
                sections.append(_Section())
            sections[-1].headings, sections[-1].has_its_cell = [answer[1]], True
            text = _without_headings(answer[2].replace(PLACEHOLDER, "").strip())
            sections[-1].texts.append(_with_attachments(text, cell))
            continue
        if questions := _questions_answered_by(cell):
            sections.append(_Section(questions))
        elif source.startswith(HEADING):
            title, _, rest = source.removeprefix(HEADING).partition("\n")
            sections.append(_Section([title], has_its_cell=False))
            source, answer_id = rest, "" if rest.endswith(_HAS_NO_ANSWER_CELL) else _next_id(cell)
        elif given is not None or _metadata(cell).get("nbgrader"):
            sections.append(_Section())
        if cell["cell_type"] != "code" or sections[-1].headings:
            sections[-1].texts += _students_part(cell, source, given or set())
    return sections


def _students_part(cell: Json, source: str, given: set[str]) -> list[str]:
    """Return the student's own text in a cell, or their code and its outputs, as Markdown."""
    own = _own_lines(source, given)
    if cell["cell_type"] != "code":
        return [_with_attachments(own, cell)]
    if _THE_KITS_CALL.match(source):
        return []
    shown = list(_outputs(cell))
    return [_fenced(source), *shown] if shown or own.strip() else []


def _questions_answered_by(cell: Json) -> list[str]:
    """Return the written questions that a cell's metadata, ours or nbgrader's, assigns to it."""
    metadata = _metadata(cell)
    nbgrader = metadata.get("nbgrader") or {}
    if "written" not in metadata and nbgrader.get("grade") and nbgrader.get("solution"):
        return [re.sub(r"\W", "_", nbgrader["grade_id"])]
    return [str(question) for question in metadata.get("written", [])]


def _metadata(cell: Json) -> Json:
    return cell.get("metadata") or {}


def _own_lines(source: str, given: set[str]) -> str:
    """Return a cell's text without the lines that came with the assignment."""
    lines = (line for line in source.splitlines() if line.strip() not in _NBGRADERS_PLACEHOLDERS)
    return "\n".join(line for line in lines if not line.strip() or _checksum(line) not in given)


def _without_headings(text: str) -> str:
    """Indent each `##` heading by a space, so that it is not taken for a question's heading."""
    return re.sub(r"(?m)^##(?!#)", " ##", text)


def _fenced(code: str) -> str:
    return f"````\n{_without_headings(code)}\n````"


def _given_lines(cell: Json, answer_id: str) -> set[str] | None:
    """Return checksums of the lines that the cell came with, or None if the student added it."""
    mark = _metadata(cell).get("tightbound")
    if mark is not None:
        return set(mark.split())
    # Earlier releases left no mark but their ids. The cell after a question is for the answer.
    if _next_id(cell) and cell["id"] != answer_id:
        return set(map(_checksum, "".join(cell["source"]).splitlines()))
    return None


def _next_id(cell: Json) -> str:
    """Return "cell-5" for a cell whose id is "cell-4", and "" for an id of any other form."""
    numbered = re.fullmatch(r"cell-(\d{1,9})", str(cell.get("id")))
    return f"cell-{int(numbered[1]) + 1}" if numbered else ""


def _checksum(line: str) -> str:
    return f"{zlib.crc32(line.strip().encode(errors='replace')):x}"


def _with_attachments(text: str, cell: Json) -> str:
    """Return a cell's Markdown with each link to a pasted picture replaced by its data URL."""
    unused = dict(cell.get("attachments") or {})

    def pasted(link: Link) -> Link:
        bundle = unused.pop(link.path.removeprefix("attachment:"), {})
        return link._replace(target=_picture_in(bundle) or link.target)

    return relinked(text, pasted) if unused else text


def _outputs(cell: Json) -> Iterator[str]:
    for output in cell.get("outputs") or []:
        bundle = output.get("data") or {}
        if picture := _picture_in(bundle):
            yield Link("", picture).markdown
        elif formatted := bundle.get("text/markdown") or bundle.get("text/latex"):
            yield "".join(formatted)
        elif text := "".join(output.get("text") or bundle.get("text/plain") or ""):
            cut = "\n..." if len(text) > _MAX_OUTPUT_CHARACTERS else ""
            yield _fenced(text[:_MAX_OUTPUT_CHARACTERS].rstrip() + cut)


def _picture_in(bundle: Json) -> str:
    """Return the image in a notebook's MIME bundle as a data URL, or "" if it has none."""
    kinds = [kind for kind in bundle if kind.startswith("image/")]
    if not kinds:
        return ""
    kind = min(kinds, key=lambda kind: "svg" in kind)  # The marker can only download an SVG.
    content = "".join(bundle[kind])
    if "<" in content:  # An output keeps an SVG as plain text.
        content = base64.b64encode(content.encode(errors="replace")).decode()
    return f"data:{kind};base64,{''.join(content.split())}"
