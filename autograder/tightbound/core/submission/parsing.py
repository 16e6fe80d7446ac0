"""Splits source text into top-level statements, so that a syntax error spoils only its own."""

from __future__ import annotations

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

MAX_SYNTAX_ERRORS = 100
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_STARTS_STATEMENT = re.compile(r"(?![\s#)\]}]|$|(else|elif|except|finally)\b)")
_STARTS_DEFINITION = re.compile(r"(async def|def|class)\s|@\w|\w+\s*=\s*\S.*[^,\s]\s*$")
_DEFINED_NAME = re.compile(r"^(?:\s*def\s+(\w+)|class\s+(\w+)|(\w+)\s*=)", re.MULTILINE)
_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?[%!?].*|(\s*)[\w.]+\?\??\s*")
_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time\s+(.*)")
_RUN = re.compile(r"(\s*)%run\s+(?:-i\s+)?(?:\./)?(\w+)(?:\.py)?\s*")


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


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text.lstrip("\ufeff"))


def parse(lines: list[str]) -> Iterator[ast.stmt | Broken]:
    try:
        yield from _parse(lines, 0)
    except PARSE_ERRORS:
        yield from _parse_piecemeal(list(lines))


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
                    continue
                if (longer := _continuation(lines, line - 1, end, str(error))) > end:
                    end = longer
                    continue
            # An unclosed string may have swallowed later definitions, so look for them again.
            later = range(start + 1, end)
            end = next((i for i in later if _starts_function(lines, i)), end)
            found = _DEFINED_NAME.search("\n".join(lines[start:end]))
            names = frozenset(filter(None, found.groups() if found else []))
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
        if _STARTS_STATEMENT.match(lines[index]):
            if not decorated and not lines[index - 1].endswith("\\"):
                return index
            decorated = lines[index].startswith("@")
    return len(lines)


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
    """Rewrites a Jupyter magic, or an answer typed in full-width characters, as plain Python."""
    line = lines[index]
    if timed := _TIMED.fullmatch(line):
        lines[index] = timed[1] + timed[2]
    elif run := _RUN.fullmatch(line):
        lines[index] = f"{run[1]}from {run[2]} import *"
    elif magic := _MAGIC.fullmatch(line):
        lines[index] = (magic[1] or magic[2] or "") + "pass"
    elif re.match(r"\w+\s*=", line):
        lines[index] = unicodedata.normalize("NFKC", line).replace("\u2212", "-")
    return lines[index] != line
