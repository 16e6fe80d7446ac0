"""Whole submissions made from the solutions."""

from __future__ import annotations

import ast

from tightbound.grading.solutions import Solutions


def with_mistake(solutions: Solutions, key: str) -> str:
    """The reference's source, with the known mistake `key` in place of its function."""
    assignment = solutions.assignment
    lines = [solutions.source, "import types"]
    for node in ast.parse(assignment.mistakes.read_text("utf-8-sig")).body:
        match node:
            case ast.Import([ast.alias(assignment.name, alias)]):
                module = alias or assignment.name
                lines.append(f"{module} = types.ModuleType({assignment.name!r})")
                lines.append(f"exec({solutions.source!r}, vars({module}))")
            case ast.ImportFrom("tightbound.mistakes") | ast.Assign([ast.Name("WRONG_ANSWERS")]):
                pass
            case ast.FunctionDef(name) | ast.ClassDef(name) if name in solutions.mistakes:
                if name == key:
                    node.name, node.decorator_list = solutions.mistakes[key].question, []
                    lines.append(ast.unparse(node))
            case _:
                lines.append(ast.unparse(node))
    return "\n\n".join(lines) + "\n"
