"""A notebook's code cells as Python source. Nothing here runs them."""

from __future__ import annotations

import codecs
import io
import json
import re
import textwrap
import tokenize
from dataclasses import dataclass, field

from tightbound.core.findings import Note

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
# These run the cell's body in the notebook's own namespace. %%timeit, %%bash and the rest do not.
_TRANSPARENT = {"time", "capture", "prun", "debug", "memit"}


@dataclass
class Source:
    """The code to grade, in parts that are parsed one by one, and the modules it may import."""

    name: str
    parts: dict[str, str]
    helpers: dict[str, str] = field(default_factory=dict)
    is_notebook: bool = False
    notes: list[Note] = field(default_factory=list)


def decode(data: bytes) -> str:
    """By Python's own rule. A byte that breaks it, as in a comment, becomes a replacement mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Notepad's "Unicode".
        return data.decode("utf-16", "replace")
    try:
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0], "replace")
    except (SyntaxError, LookupError, ValueError):
        return data.decode("utf-8-sig", "replace")


def read_source(name: str, text: str) -> Source:
    """Raises ValueError for a corrupt notebook."""
    if name.lower().endswith(".ipynb") or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
        return _read_notebook(name, text)
    return Source(name, {name: text})


def _read_notebook(name: str, text: str) -> Source:
    source = Source(name, {}, is_notebook=True)
    try:
        cells = [
            (number, "".join(cell.get("source") or ""))
            for number, cell in enumerate(json.loads(text)["cells"], start=1)
            if cell.get("cell_type") == "code"
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("a corrupt notebook") from None
    for number, code in cells:
        if magic := _CELL_MAGIC.match(code):
            body = code[magic.end() :]
            if magic[1] in ("writefile", "file") and magic[2].strip().endswith(".py"):
                module = magic[2].split()[-1].removesuffix(".py").replace("/", ".")
                before = source.helpers.get(module, "") if " -a" in magic[2] else ""
                source.helpers[module] = before + body[1:] + "\n"
            if magic[1] not in _TRANSPARENT:
                continue
            code = "\n" * magic[0].count("\n") + body
        source.parts[f"{name} cell {number}"] = textwrap.dedent(code)
    return source
