"""Splits source text into top-level statements, so that a syntax error spoils only its own."""

from __future__ import annotations

import ast
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from tightbound.core.submission import magics
from tightbound.core.submission.source import CONFLICT_MARKER

MAX_SYNTAX_ERRORS = 100
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_STARTS_STATEMENT = re.compile(r"(?![\s#)\]}]|$|(else|elif|except|finally)\b)")
_STARTS_DEFINITION = re.compile(r"(async def|def|class)\s|@\w|\w+\s*=\s*\S.*[^,\s]\s*$")
_DEFINED_NAME = re.compile(r"^(?:\s*def\s+(\w+)|class\s+(\w+)|(\w+)\s*=)", re.MULTILINE)
_PROMPT = re.compile(r">>>( |$)|In \[\d+\]: ")
_PROMPT_GOES_ON = re.compile(r"\.\.\.( |$)| +\.\.\.:( |$)")


@dataclass(frozen=True)
class Broken:
    """Lines that are not Python, and the names that they seem meant to define."""

    line: int
    reason: str
    names: frozenset[str]

    @classmethod
    def of(cls, error: BaseException, line: int, names: frozenset[str]) -> Broken:
        reason = error.msg if isinstance(error, SyntaxError) else "the statement cannot be compiled"
        return cls(line, reason, names)


def parse(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    try:
        nodes: Iterable[ast.stmt | Broken] = _parse(lines, 0)
    except PARSE_ERRORS:
        nodes = _parse_piecemeal(list(lines))
    for node in nodes:
        yield from [node] if isinstance(node, Broken) else _unwrapped(node)


def _unwrapped(node: ast.stmt) -> Iterator[ast.stmt | Broken]:
    """The statements of a cell that a notebook's export, or marimo, has wrapped in something."""
    if (code := magics.hidden_code(node)) is not None:
        for inner in parse(textwrap.dedent(code).split("\n")):
            if isinstance(inner, Broken):
                yield replace(inner, line=node.lineno)
            else:
                for each in ast.walk(inner):
                    ast.copy_location(each, node)
                yield inner
    elif isinstance(node, ast.FunctionDef) and any(
        ast.unparse(decorator).startswith("app.cell") for decorator in node.decorator_list
    ):
        yield from (inner for inner in node.body if not isinstance(inner, ast.Return))
    else:
        yield node


def _parse(lines: list[str], first: int) -> list[ast.stmt]:
    text = "\n".join(lines) + "\n"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if len(text) > 20_000:
            # Python 3.10 crashes while building a very deep tree; compiling refuses it cleanly.
            compile(text, "<submission>", "exec", dont_inherit=True)
        tree = ast.parse(text)
    return (ast.increment_lineno(tree, first) if first else tree).body


def _parse_piecemeal(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    start, errors, retries = 0, 0, 0
    end = _next_start(lines, start)
    while start < len(lines):
        try:
            yield from _parse(lines[start:end], start)
        except PARSE_ERRORS as error:
            line = min(start + (getattr(error, "lineno", None) or 1), end)
            retries += 1
            if retries < 20 * MAX_SYNTAX_ERRORS:
                if _mend(lines, line - 1):
                    end = max(end, _next_start(lines, line - 1))
                    continue
                if "unicode error" in str(error) and lines[start].startswith(('"', "'")):
                    lines[start] = (
                        f"r{lines[start]}"  # Colab exports text, TeX and all, as strings.
                    )
                    continue
                if (longer := _continuation(lines, line - 1, end, str(error))) > end:
                    end = longer
                    continue
            # An unclosed string may have swallowed later definitions, so look for them again.
            later = range(start + 1, end)
            end = next((i for i in later if _starts_function(lines, i)), end)
            found = _DEFINED_NAME.search("\n".join(lines[start:end]))
            names = frozenset(filter(None, found.groups() if found else []))
            markers = (i + 1 for i in range(start, end) if CONFLICT_MARKER.match(lines[i]))
            if marker := next(markers, 0):
                yield Broken(marker, "the markers of an unresolved merge conflict", names)
            else:
                yield Broken.of(error, min(line, end), names)
            errors += 1
            if errors == MAX_SYNTAX_ERRORS:
                yield Broken(end, f"{errors} syntax errors, so the rest was not read", frozenset())
                return
        start, end = end, _next_start(lines, end)


def _starts_function(lines: list[str], index: int) -> bool:
    return lines[index].startswith(("def ", "@")) and not lines[index - 1].startswith("@")


def _next_start(lines: list[str], after: int) -> int:
    decorated = after < len(lines) and lines[after].startswith("@")
    for index in range(after + 1, len(lines)):
        if _STARTS_STATEMENT.match(lines[index]) and not _is_marker_in_a_block(lines, index):
            if not decorated and not lines[index - 1].endswith("\\"):
                return index
            decorated = lines[index].startswith("@")
    return len(lines)


def _is_marker_in_a_block(lines: list[str], index: int) -> bool:
    """Cut at such a marker, the first half of a function would pass for all of it."""
    if not CONFLICT_MARKER.match(lines[index]):
        return False
    code = (line for line in lines[index : index + 20] if not CONFLICT_MARKER.match(line))
    return next(filter(str.strip, code), "").startswith((" ", "\t"))


def _continuation(lines: list[str], line: int, end: int, error: str) -> int:
    """Where a statement ends that goes on at the left margin, in a string or in brackets."""
    if "unterminated triple-quoted" in error:
        for index in range(end, len(lines)):
            if '"""' in lines[index] or "'''" in lines[index]:
                return _next_start(lines, index)
    goes_on = end < len(lines) and not _STARTS_DEFINITION.match(lines[end])
    if "was never closed" in error and goes_on:
        return _next_start(lines, end)
    return end


def _mend(lines: list[str], index: int) -> bool:
    """Rewrites as plain Python what worked in a notebook or was pasted from one. Says if it did."""
    line = lines[index]
    if prompt := _PROMPT.match(line):
        lines[index] = line[prompt.end() :]
        for later in range(index + 1, len(lines)):
            if not (prompt := _PROMPT_GOES_ON.match(lines[later])):
                break
            lines[later] = lines[later][prompt.end() :]
    elif (plain := magics.as_python(line)) != line:
        lines[index] = plain
        goes_on, later = line.endswith("\\") and plain.endswith("pass"), index + 1
        while goes_on and later < len(lines):
            goes_on, lines[later], later = lines[later].endswith("\\"), "", later + 1
    elif re.match(r"\w+\s*=", line):  # An answer typed in full-width characters.
        lines[index] = unicodedata.normalize("NFKC", line).replace("\u2212", "-")
    return lines[index] != line
