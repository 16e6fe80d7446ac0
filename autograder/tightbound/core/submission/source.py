"""Reads the Python source text out of a script or a notebook."""

from __future__ import annotations

import codecs
import io
import json
import re
import textwrap
import tokenize
from dataclasses import dataclass, field
from typing import Any

from tightbound.core.findings import Part
from tightbound.core.submission import magics

MAX_CHARACTERS = 1_000_000
_BINARY_HEADER_CHARACTERS = 300  # Pictures, archives and executables have a zero byte this early.
CONFLICT_MARKER = re.compile(r"^(<{7} .*|\|{7} .*|={7}|>{7} .*)\r?$", re.MULTILINE)
# The released notebook's copy of the checks. It is none of the student's code, and would count
# towards the limit, fill the feedback page and make all notebooks look alike.
_SET_UP = re.compile(
    r'^def (_set_up_tightbound)\(packed\):\n(?: .*\n|\n){1,30}\1\(\s*".*"\s*\)', re.MULTILINE
)


class NotSource(ValueError):
    """A file holds no readable code. The message says what it is, as in "a corrupt notebook"."""


@dataclass
class Source:
    """The code of one file: a single part for a script, and one for each cell of a notebook."""

    name: str
    parts: list[Part]
    is_notebook: bool = False  # Or a script that was exported from one.
    written_files: dict[str, list[Part]] = field(default_factory=dict)  # By `%%writefile`.
    # The cells that are not known to have run without an error. As in Jupyter, one ends them.
    unproven_cells: set[str] = field(default_factory=set)
    test_cells: dict[str, str] = field(default_factory=dict)  # nbgrader's, each with its id.

    @classmethod
    def of(cls, name: str, text: str) -> Source:
        """Return the `Source` of a plain script, from its file name and its text."""
        return cls(name, [Part(name, text)])

    @property
    def all_parts(self) -> list[Part]:
        """The file's code cells, with those that `%%writefile` writes to other modules."""
        return [*self.parts, *(part for parts in self.written_files.values() for part in parts)]


def decode_source(data: bytes) -> str:
    """Return source code as text, by Python's rule for encodings. Bad bytes become U+FFFD."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Notepad's "Unicode".
        return data.decode("utf-16", "replace")
    try:
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0], "replace")
    except (SyntaxError, LookupError, ValueError):
        return data.decode("utf-8-sig", "replace")


def read_source(name: str, data: bytes) -> Source:
    """Return the code of a script or notebook, told apart by content. Raises NotSource."""
    text = decode_source(data)
    if "\0" in text[:_BINARY_HEADER_CHARACTERS]:
        raise NotSource("not a text file")
    if re.match(r'\s*(<{7} .*\s*)?\{\s*("|\Z|<{7})', text):
        source = _read_notebook(name, text)
    else:
        text = _normalised(text)
        source = Source(name, [Part(name, magics.uncommented(text))], magics.is_exported(text))
    if sum(len(part.text) for part in source.all_parts) > MAX_CHARACTERS:
        raise NotSource(f"more than the limit of {MAX_CHARACTERS:,} characters of code")
    return source


def _normalised(text: str) -> str:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _SET_UP.sub(lambda found: "\n" * found[0].count("\n"), text)


def _read_notebook(name: str, text: str) -> Source:
    source = Source(name, [], is_notebook=True)
    try:
        notebook = json.loads(text)
        sheets = notebook.get("worksheets", [notebook])  # Format 3 has its cells in worksheets.
        for number, cell in enumerate((c for sheet in sheets for c in sheet["cells"]), start=1):
            if cell.get("cell_type") == "code":
                _add_cell(source, number, cell)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        if CONFLICT_MARKER.search(text):
            raise NotSource("a notebook with the markers of an unresolved merge conflict") from None
        raise NotSource("a corrupt notebook") from None
    return source


def _add_cell(source: Source, number: int, cell: dict[str, Any]) -> None:
    code = _normalised("".join(cell.get("source") or cell.get("input") or ""))
    body = magics.read_cell(code)
    part = Part(source.name, textwrap.dedent(body.code), number)
    if body.writes:
        before = source.written_files.get(body.writes, []) if body.appends else []
        source.written_files[body.writes] = [*before, part]
    elif body.code:
        source.parts.append(part)
    match cell.get("metadata"):
        case {"nbgrader": {"grade": True, "solution": False, "grade_id": str(name)}}:
            source.test_cells[part.label] = re.sub(r"\W", "_", name)
            source.parts += [] if body.code else [part]  # Its tests may all be hidden.
    outputs = cell.get("outputs")
    has_run = cell.get("execution_count") and isinstance(outputs, list)
    shown = [output for output in outputs or [] if isinstance(output, dict)] if has_run else []
    if not has_run or any(output.get("output_type") == "error" for output in shown):
        source.unproven_cells.add(part.label)
