"""Tells which of an assignment's functions and answers a file has filled in, without running it."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Sequence

from tightbound.core.submission.parsing import Broken, parse, split_lines
from tightbound.core.submission.source import Source

RELEASE_FILES = {"experiments.py", "conftest.py", "test_public.py", "pack.py"}
NOT_HELPERS = {*sys.stdlib_module_names, "numpy", "scipy", "tightbound"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


def name_rank(homework: str, file_name: str) -> int:
    """2 for the assignment's own name, 1 for a name that contains it, and else 0."""
    name, homework = file_name.lower(), homework.lower()
    if name in (f"{homework}.py", f"{homework}.ipynb"):
        return 2
    return int(homework in re.sub(r"[\s-]", "_", name))


def written_parts(source: Source, names: Sequence[str]) -> tuple[frozenset[str], dict[str, str]]:
    """The names that it defines at all, and the code of those that are no longer placeholders."""
    mentions = re.compile("|".join(map(re.escape, names)))
    parts: dict[str, str] = {}
    for text in filter(mentions.search, [*source.helpers.values(), *source.parts.values()]):
        lines = split_lines(text)
        for node in parse(lines):
            if isinstance(node, Broken):
                parts |= dict.fromkeys(node.names, lines[node.line - 1])
            else:
                code = "" if _is_placeholder(node) else _code_of(node, lines)
                parts |= dict.fromkeys(_names_of(node), code)
    defined = frozenset(parts) & frozenset(names)
    return defined, {name: parts[name] for name in defined if parts[name]}


def _code_of(node: ast.stmt, lines: list[str]) -> str:
    return "".join("".join(lines[node.lineno - 1 : node.end_lineno]).split())


def _names_of(node: ast.AST) -> list[str]:
    match node:
        case ast.FunctionDef(name) | ast.Name(name):
            return [name]
        case ast.Assign(targets) | ast.Tuple(targets) | ast.If(_, targets) | ast.Try(targets):
            return [name for target in targets for name in _names_of(target)]
        case ast.AnnAssign(target):
            return _names_of(target)
    return []


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(_, _, body):
            return all(map(_is_placeholder, body))
        case ast.Assign(_, ast.Constant(value)):
            return value is ...
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )
