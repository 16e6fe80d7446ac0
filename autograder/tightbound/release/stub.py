"""An assignment's stub, cut into its preamble and a piece for each question."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from tightbound.core.checking.forms import Forms
from tightbound.course.files import Assignment
from tightbound.course.outline import Definition, Outline, names_bound_by
from tightbound.errors import TightboundError


@dataclass(frozen=True)
class Stub:
    conventions: str  # The module's docstring.
    preamble: str  # Imports and provided helpers.
    pieces: dict[str, str]
    signatures: dict[str, str]  # Of the questions that are functions or classes.


def read_stub(assignment: Assignment, forms: Forms, text: str | None = None) -> Stub:
    """`text` takes the place of the file's."""
    stub, questions = Outline(assignment.stub, text), assignment.settings.questions
    owners = {name: q for q in questions for name in forms.variables_of(q) or [q]}
    pieces = _cut(stub, owners)
    for name in (name for name in questions if name not in pieces):
        if not (variables := forms.variables_of(name)):
            problem = f"{assignment.reference} has no `def {name}` or `class {name}`"
        else:
            problem = f"{stub.path} lacks the line `{variables[0]} = ...`"
        raise TightboundError(f"{assignment.place_of(name)} lists {name}, but {problem}. Add it.")
    definitions = stub.definitions.items()
    signatures = {name: _signature(node) for name, node in definitions if name in questions}
    return Stub(ast.get_docstring(stub.tree) or "", pieces.pop(""), pieces, signatures)


def bare_parameters(function: ast.FunctionDef) -> str:
    """Its parameters and their defaults, without annotations."""
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(function.args)


def _signature(node: Definition) -> str:
    if isinstance(node, ast.ClassDef):
        return f"class {node.name}"
    return f"{node.name}({bare_parameters(node)})"


def _cut(stub: Outline, owners: dict[str, str]) -> dict[str, str]:
    """A piece for each question, and under "" the rest."""
    body, pieces, start = stub.tree.body, {"": ""}, 0
    if ast.get_docstring(stub.tree):
        start, body = body[0].end_lineno or 0, body[1:]
    for node in body:
        owner = next((owners[name] for name in names_bound_by(node) if name in owners), "")
        # The comments above a statement go with it.
        piece = "\n".join(stub.lines[start : node.end_lineno]) + "\n"
        pieces[owner] = pieces.get(owner, "") + piece
        start = node.end_lineno or 0
    return {name: piece.strip("\n") for name, piece in pieces.items()}
