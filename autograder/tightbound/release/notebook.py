"""Builds the students' notebook from the handout, the starter code and the check cells."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tightbound.release.embedded import Embedded, embed
from tightbound.release.own_notebook import own_cells
from tightbound.release.page import points_text, quoted, render_template
from tightbound.release.sources import Sources
from tightbound.release.typesetting.handout import Block
from tightbound.student.notebook.history import METADATA
from tightbound.student.release import ASSIGNMENT
from tightbound.student.written.cells import HEADING, MAGIC, release_mark
from tightbound.student.written.sections import PLACEHOLDER

Cell = dict[str, Any]
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # In Jupyter, and on Colab.


def notebook(sources: Sources, files: Mapping[str, bytes]) -> str:
    """Return the students' notebook as JSON. It carries `files`, the rest of the release."""
    cells = enumerate(_cells(sources, embed(sources.name, files)), start=1)
    numbered = [{**cell, "id": f"cell-{i}"} for i, cell in cells]
    document = {"cells": numbered, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1) + "\n"


def _cells(sources: Sources, embedded: Embedded) -> Iterator[Cell]:
    has_its_own = sources.assignment.notebook.is_file()
    opening = "own_notebook_opening.md" if has_its_own else "notebook_opening.md"
    yield _text(render_template(opening, sources, left_out=embedded.left_out))
    set_up = render_template(
        "set_up.py.jinja", sources, assignment=ASSIGNMENT, packed=embedded.packed
    )
    yield _code(set_up) | {"metadata": release_mark() | _FOLDED}
    yield from own_cells(sources.assignment) if has_its_own else _handouts_cells(sources)
    yield _text("The next cell saves this notebook, checks it from top to bottom, and packs it.")
    yield _code("grader.export()")


def _handouts_cells(sources: Sources) -> Iterator[Cell]:
    if sources.stub.preamble:
        yield _code(sources.stub.preamble)
    for block in sources.blocks:
        yield from _cells_of(block, sources)
    if sources.stub.epilogue:
        yield _code(sources.stub.epilogue)
    if sources.experiments:
        yield _text("## Experiments\n\nThese run on your own functions, and carry no points.")
        yield _code("import experiments")
    for name, experiment in sources.experiments.items():
        text = f"### {experiment.title}\n\n{experiment.description}"
        if experiment.takes:
            text += f"\n\nYou can bring your own: {experiment.takes}. "
            text += "Add each file's path, in quotes, as an argument after `globals()`."
        yield _text(text)
        yield _code(f"experiments.{name}(globals())")
    yield _text(render_template("hand_in.md", sources))


def _cells_of(block: Block, sources: Sources) -> Iterator[Cell]:
    if block.kind == "prose":
        yield _text(block.text)
    elif block.kind == "note":
        yield _text(quoted(f"**{block.title}**\n\n{block.text.strip()}"))
    elif block.kind == "figure":
        # Not as an attachment, which Colab does not show.
        picture = f"data:image/png;base64,{base64.b64encode(block.picture).decode()}"
        description = " ".join(re.sub(r"[][$\\]", "", block.description or "figure").split())
        yield _text(f"![{description}]({picture})\n\n{block.title}")
    elif block.kind == "written":
        worth = points_text(sources.settings.written[block.name])
        heading = f"{HEADING}{block.title or block.name} ({worth})"
        yield _text(f"{heading}\n\n{block.text}")
        yield _code(f"%%{MAGIC} {block.name}\n{PLACEHOLDER}") | {"metadata": {}}
    else:
        worth = points_text(sources.settings.questions[block.name].points)
        yield _text(f"### `{block.name}` ({worth})\n\n{block.text}")
        if piece := sources.stub.pieces[block.name]:
            yield _code(piece)
        yield _code(f'grader.check("{block.name}")')


def _text(markdown: str) -> Cell:
    return {"cell_type": "markdown", "metadata": release_mark(markdown), "source": _lines(markdown)}


def _code(code: str) -> Cell:
    unrun: Cell = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": release_mark(), "source": _lines(code), **unrun}


def _lines(text: str) -> list[str]:
    return text.strip("\n").splitlines(keepends=True)
