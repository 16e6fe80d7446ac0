"""Whether the stub, the reference, the graders, the rubrics and grading.yml say the same."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from tightbound.course.mentions import files_in
from tightbound.course.outline import Definition, Outline
from tightbound.course.settings import line_of_key, read_entries
from tightbound.grading.grader import Grader
from tightbound.grading.questions import is_defined
from tightbound.release.fitting import public_methods
from tightbound.release.sources import Sources
from tightbound.release.stub import bare_parameters


def disagreements(grader: Grader, sources: Sources) -> Iterator[str]:
    """One string for each thing compared, empty where it agrees."""
    assignment = grader.assignment
    yield from _stubs(grader, sources)
    for name in grader.questions:
        cure = f"Add a test named test_{name}__* to {assignment.public}."
        yield "" if name in grader.public else f"{name} has no public check. {cure}"
    for key, mistake in grader.solutions.mistakes.items():
        if is_defined(grader.solutions, mistake.question):
            yield ""
        else:
            file = Outline(assignment.mistakes)
            yield f"{file.place(file.binders[key])}: there is no question {mistake.question}."
    for path in [*files_in(assignment.hidden), *files_in(assignment.public)]:
        if path.suffix == ".py":
            yield next(_hidden_tests(Outline(path)), "")
    yield from _rubrics(grader)


def _stubs(grader: Grader, sources: Sources) -> Iterator[str]:
    """Those that the course wrote itself. A derived one cannot disagree."""
    stub, reference = Outline(grader.assignment.stub), Outline(grader.assignment.reference)
    for name in grader.functions:
        ours, theirs = stub.definitions.get(name), reference.definitions.get(name)
        if ours and not ast.get_docstring(ours):
            yield f"{stub.place(ours)}: the stub of {name} has no docstring. Say what it must do."
        if ours and theirs:
            stated, due = _parameters(ours), _parameters(theirs)
            for each in stated.keys() & due.keys():
                problem = (
                    f"{each} takes ({stated[each]}) in the stub and ({due[each]}) in the reference"
                )
                yield "" if stated[each] == due[each] else f"{stub.place(ours)}: {problem}."
    blanks = {ast.unparse(node) for node in stub.tree.body if isinstance(node, ast.Assign)}
    for variable in grader.forms.variables:
        if variable not in sources.fitted.left_out:
            line = f"{variable} = ..."
            yield "" if line in blanks else f"{stub.path} lacks the line `{line}`."


def _parameters(node: Definition) -> dict[str, str]:
    if isinstance(node, ast.FunctionDef):
        return {node.name: bare_parameters(node)}
    return {f"{node.name}.{each.name}": bare_parameters(each) for each in public_methods(node)}


def _hidden_tests(file: Outline) -> Iterator[str]:
    for body in [file.tree.body, *(d.body for d in file.tree.body if isinstance(d, ast.ClassDef))]:
        named = [node for node in body if isinstance(node, Definition)]
        counts = Counter(node.name for node in named)
        for node in named:
            if node.name.lower().startswith("test") and counts[node.name] > 1:
                yield (
                    f"{file.place(node)}: {node.name} never runs, because a later test has the "
                    "same name. Rename one of them."
                )


def _rubrics(grader: Grader) -> Iterator[str]:
    path = grader.assignment.rubrics
    rubrics = read_entries(path)
    for name, points in grader.assignment.settings.written.items():
        if name not in rubrics:
            yield f"{path} lacks the written question {name}. Add its answer and its rubric."
            continue
        place = f"{path} line {line_of_key(path, 'questions', name)}"
        try:
            total = round(sum(item["points"] for item in rubrics[name]["rubric"]), 2)
        except (KeyError, TypeError):
            yield f"{place}: {name} needs a `rubric`, a list of {{points: 2, for: The reason.}}"
            continue
        problem = f"the rubric of {name} adds up to {total}, and grading.yml says {points:g}"
        yield "" if total == points else f"{place}: {problem}."
