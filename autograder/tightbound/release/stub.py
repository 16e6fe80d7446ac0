"""An assignment's stub, cut into its preamble and a piece for each question."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from tightbound.core.checking.forms import Forms
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError


@dataclass(frozen=True)
class Stub:
    conventions: str  # The module's docstring.
    preamble: str  # Imports and provided helpers.
    pieces: dict[str, str]
    signatures: dict[str, str]  # Of the questions that are functions.


def read_stub(assignment: Assignment, forms: Forms) -> Stub:
    text = assignment.stub.read_text("utf-8-sig")
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        raise TightboundError(f"{assignment.stub} line {error.lineno}: {error.msg}.") from None
    questions = assignment.settings.questions
    owners = {name: q for q in questions for name in forms.variables_of(q) or [q]}
    conventions = ast.get_docstring(tree) or ""
    lines, pieces, signatures = text.split("\n"), {"": ""}, {}
    start = (tree.body[0].end_lineno or 0) if conventions else 0
    for node in tree.body[bool(conventions) :]:
        owner = owners.get(_name_of(node), "")
        # The comments above a statement go with it.
        piece = "\n".join(lines[start : node.end_lineno]) + "\n"
        pieces[owner] = pieces.get(owner, "") + piece
        start = node.end_lineno or 0
        if owner and isinstance(node, ast.FunctionDef):
            signatures[owner] = f"{owner}({bare_parameters(node)})"
    if missing := [name for name in questions if name not in pieces]:
        raise TightboundError(f"grading.yml lists {missing[0]}, which {assignment.stub} lacks.")
    pieces = {name: piece.strip("\n") for name, piece in pieces.items()}
    return Stub(conventions, pieces.pop(""), pieces, signatures)


def bare_parameters(function: ast.FunctionDef) -> str:
    """Its parameters and their defaults, without annotations."""
    for argument in function.args.args:
        argument.annotation = None
    return ast.unparse(function.args)


def _name_of(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return ""
