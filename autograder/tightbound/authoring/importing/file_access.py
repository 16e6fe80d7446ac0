"""Redirects an imported test's file operations, as student code runs in a folder of its own."""

from __future__ import annotations

import ast
import re
from typing import Any

from tightbound.authoring.importing.attached_files import AttachedFiles
from tightbound.authoring.importing.statements import parse_expression
from tightbound.core.submission.syntax import called_name

_READER = re.compile(
    r"open|(np|numpy)\.(load|loadtxt|genfromtxt)|(pd|pandas)\.read_(?!sql)\w+"
    r"|\w+\.imread|Image\.open"
)
_OF_THE_FOLDER = re.compile(r"os\.(path\.(exists|isfile|getsize)|remove|unlink|listdir)")
_TEMPORARY = re.compile(r"(tempfile\.)?(mkdtemp|TemporaryDirectory|NamedTemporaryFile)")


class FileAccess(ast.NodeTransformer):
    """Rewrites a test to read the course's files from the course, and others from the student."""

    def __init__(self, nodes: list[ast.stmt], notebook: str, attached: AttachedFiles) -> None:
        self._notebook = notebook
        self._attached = attached
        inner = [each for node in nodes for each in ast.walk(node)]
        read = [each.args[0] for each in inner if isinstance(each, ast.Call) and _reads(each)]
        self._read = set(map(_path_in, read))
        self._passed_on = {_path_in(each) for each in inner if each not in read}

    def to_send(self) -> list[ast.stmt]:
        """Return statements that copy the secret files a test names to the student's folder."""
        names = sorted(self._attached.hidden.keys() & self._passed_on - self._read)
        line = "{0}.send({1!r}, (HIDDEN_FILES / {1!r}).read_bytes())"
        return ast.parse("\n".join(line.format(self._notebook, name) for name in names)).body

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        function, path = ast.unparse(node.func), _path_in(node.args[0]) if node.args else ""
        if _TEMPORARY.fullmatch(function):
            node.func = parse_expression(f"{self._notebook}.{called_name(node)}")
        if _OF_THE_FOLDER.fullmatch(function) and node.args:
            code = f"__import__('os').{function.removeprefix('os.')}(_inside({{}}))"
            return self._call(f"{self._notebook}.run", ast.Constant(code), node.args[0])
        if _reads(node) and path in self._attached.hidden and path not in self._passed_on:
            node.args[0] = self._call("str", parse_expression(f"HIDDEN_FILES / {path!r}"))
        elif _reads(node) and path in self._attached.provided:
            pass
        elif function == "open":
            node.func = parse_expression(f"{self._notebook}.open")
        elif _reads(node):
            node.args[0] = self._call(f"{self._notebook}.fetch", node.args[0])
        return node

    def _call(self, function: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(parse_expression(function), list(arguments), [])


def _reads(call: ast.Call) -> bool:
    """Return True for a call of a library that reads the file which its first argument names."""
    if not call.args or not _READER.fullmatch(ast.unparse(call.func)):
        return False
    modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
    return called_name(call) != "open" or all(_path_in(mode) in ("r", "rb", "rt") for mode in modes)


def _path_in(node: ast.AST) -> str:
    text = node.value if isinstance(node, ast.Constant) else None
    return text.removeprefix("./") if isinstance(text, str) else ""
