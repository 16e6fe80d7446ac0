"""The notebook: the handout's text, the stub's cells, and Otter's checks and export."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator
from typing import Any

from tightbound.release.handout import Block
from tightbound.release.page import fill, points_text, quoted
from tightbound.release.sources import Sources
from tightbound.student.release import ASSIGNMENT

OTTER_TESTS = f"{ASSIGNMENT}/otter"
Cell = dict[str, Any]


def notebook(sources: Sources) -> str:
    cells = [{**cell, "id": f"cell-{i}"} for i, cell in enumerate(_cells(sources), start=1)]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1) + "\n"


def _cells(sources: Sources) -> Iterator[Cell]:
    yield _text(fill("notebook_opening.md", sources))
    # Grading skips these imports, and every statement that needs them, without a word.
    yield _code(
        "import otter\n\n"
        f'grader = otter.Notebook("{sources.name}.ipynb", tests_dir="{OTTER_TESTS}")'
    )
    if sources.stub.preamble:
        yield _code(sources.stub.preamble)
    for block in sources.blocks:
        yield from _cells_of(block, sources)
    if sources.experiments:
        yield _text("## Experiments\n\nThese run on your own functions, and carry no points.")
        yield _code("import experiments")
    for name, experiment in sources.experiments.items():
        own = f"\n\nTo bring your own, add the path of {experiment.takes} after `globals()`."
        yield _text(
            f"### {experiment.title}\n\n{experiment.description}{own * bool(experiment.takes)}"
        )
        yield _code(f"experiments.{name}(globals())")
    yield _text(fill("hand_in.md", sources))
    yield _text("**Save the notebook first.** The next cell packs it as it was last saved.")
    yield _code(
        "from tightbound.student.notebook_checks import files_to_export\n\n"
        "grader.export(pdf=False, ignore_log=True, files=files_to_export())"
    )


def _cells_of(block: Block, sources: Sources) -> Iterator[Cell]:
    if block.kind == "prose":
        yield _text(block.text)
    elif block.kind == "note":
        yield _text(quoted(f"**{block.title}**\n\n{block.text.strip()}"))
    elif block.kind == "figure":
        picture = {"image/png": base64.b64encode(block.picture).decode()}
        cell = _text(f"![figure](attachment:figure.png)\n\n{block.title}")
        yield cell | {"attachments": {"figure.png": picture}}
    elif block.kind == "written":
        worth = points_text(sources.settings.written[block.name])
        heading = f"### Written: {block.title or block.name} ({worth})"
        yield _text(f"{heading}\n\n{block.text}\n*Answer under `{block.name}` in `written.md`.*")
    else:
        worth = points_text(sources.settings.questions[block.name].points)
        yield _text(f"### `{block.name}` ({worth})\n\n{block.text}")
        yield _code(sources.stub.pieces[block.name])
        yield _code(f'grader.check("{block.name}")')


def _text(markdown: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": _lines(markdown)}


def _code(code: str) -> Cell:
    unrun: Cell = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": {}, "source": _lines(code), **unrun}


def _lines(text: str) -> list[str]:
    return text.strip("\n").splitlines(keepends=True)
