"""Rewrites a master notebook's test as a pytest function, or says why it cannot be one."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from tightbound.authoring.importing.attached_files import AttachedFiles
from tightbound.authoring.importing.file_access import FileAccess
from tightbound.authoring.importing.master import MasterTest
from tightbound.authoring.importing.names import Dependencies, NameOrigins, is_the_namespace
from tightbound.authoring.importing.obstacles import Obstacle, require_no_obstacle
from tightbound.authoring.importing.statements import (
    CellStatement,
    nodes_of,
    parse_expression,
    valid_nodes,
)
from tightbound.core.submission.syntax import (
    Import,
    called_name,
    find_all,
    imported_name,
    names_in,
    root_name,
)

_PREDICATE = re.compile(r"is[a-z_]+|all|any|allclose|array_equal|equals|callable|hasattr")
_ASKING_ABOUT_OBJECTS = re.compile(
    r"type|isinstance|issubclass|dir|vars|hasattr|getattr|inspect\..*|(\w+\.)*check_is_fitted"
    r"|(dataclasses\.)?(is_dataclass|fields|asdict|astuple)"
)
_STREAMS = re.compile(r"std(out|err)")  # What the student's code prints is printed again here.
_EQUALITY: dict[type, type] = {ast.Is: ast.Eq, ast.IsNot: ast.NotEq}
_MAX_QUOTED, _MAX_QUOTED_CONDITION = 200, 300  # Characters in a message: a few lines of a page.
_GIVES_NOTHING = re.compile(r"print|display|show|ok_|eq_|assert.*")


@dataclass
class Translation:
    """The source of a pytest function that was made from a notebook's test."""

    source: str
    students_names: set[str]  # Those that it reads from the submission.
    star_imports: list[str]  # Python allows these only at the top of a file.


def translate(
    test: MasterTest, title: str, names: NameOrigins, attached: AttachedFiles, is_public: bool
) -> Translation:
    """Return a test's code as a pytest function named `title`. Raises Obstacle if it cannot be."""
    parsed = nodes_of(test.public_code if is_public else test.code)
    nodes = [node for node in parsed if node]
    if len(nodes) < len(parsed):
        raise Obstacle("is not valid Python", "Mend it")
    needs = names.needs_of(test, nodes)
    students = set(needs.students)
    everything = [*needs.imports, *needs.copied.values(), *nodes]
    require_no_obstacle(everything, students)
    text = ast.unparse(ast.Module(everything, []))
    notebook = "notebook"  # The fixture, under a name that the test does not use.
    while re.search(rf"\b{notebook}\b", text):
        notebook += "_"
    shared = names.globals_of_functions(test, students) if test.is_a_cell else set()
    imported = set(map(imported_name, find_all(ast.alias, *everything)))
    changing = names.changed_by_functions(test) & {*students, *needs.given} - _set_by(everything)
    rewriter = _Rewriter(notebook, test.message, shared, imported, changing)
    readable = AttachedFiles(attached.provided) if is_public else attached
    files = FileAccess(everything, notebook, readable)
    body = [] if notebook == "notebook" else _code(f"{notebook} = notebook")
    if "display" in needs.unbound:  # Jupyter's.
        body += _code("display = print")
    if re.search(r"random|rng", text):
        body += _code(f"{notebook}.seed()")
    body += files.to_send()
    for each in _prologue(needs, notebook, is_public):
        body += _code(each) if isinstance(each, str) else map(files.visit, rewriter.rewritten(each))
    if test.output and not all(CellStatement.of(n).is_definition for n in needs.copied.values()):
        body += _code(f"{notebook}.drop_output()")
    outside = {notebook, *imported, *needs.unbound}
    unpassed = needs.given.keys() - _passed_or_set(everything, {*needs.given, *outside})
    for each in _with_verdict(nodes, test, notebook):
        body += map(files.visit, rewriter.rewritten(each, _checked_alone(each, unpassed, outside)))
    if test.is_a_cell and "stderr" in text:
        body += _code(f"{notebook}.require_no_stderr()")
    source = _function_source(title, test, body)
    return Translation(source, students, names.star_imports_before(test, nodes))


def _function_source(title: str, test: MasterTest, body: list[ast.stmt]) -> str:
    function: Any = _code(f"def {title}(notebook): 'From cell {test.number} of the master.'")[0]
    if messages := _visible_messages(test):
        block: Any = _code(f"with notebook.showing({', '.join(map(repr, messages))}): pass")[0]
        block.body, body = body, [block]
    function.body += body
    return ast.unparse(ast.fix_missing_locations(function))


def tests_something(code: str) -> bool:
    """Return True if code has any statement besides imports, strings and `pass`."""
    nodes = (node for node in nodes_of(code) if not isinstance(node, Import))
    return any(not _is_text(node) and not isinstance(node, ast.Pass) for node in nodes)


def _visible_messages(test: MasterTest) -> list[str]:
    """Return the fixed messages that the instructor wrote for students who fail a test."""
    messages = [test.message]
    for node in find_all(ast.stmt, *valid_nodes(test.public_code)):
        match node:
            case ast.Assert(msg=ast.Constant(str(message))):
                messages.append(message)
            case ast.Raise(ast.Call(args=[ast.Constant(str(message))])):
                messages.append(message)
    return list(dict.fromkeys(filter(None, messages)))


def _set_by(nodes: list[ast.stmt]) -> set[str]:
    """Return the names that the code binds or changes, in any scope."""
    parameters = {each.arg for each in find_all(ast.arg, *nodes)}
    bound = {name.id for name in find_all(ast.Name, *nodes) if not isinstance(name.ctx, ast.Load)}
    return parameters.union(bound, *(CellStatement.of(node).changes for node in nodes))


def _passed_or_set(nodes: list[ast.stmt], harmless: set[str]) -> set[str]:
    """Return the names that code sets, or passes to a function that is not among the harmless."""
    calls = (c for c in find_all(ast.Call, *nodes) if root_name(c.func) not in harmless)
    return _set_by(nodes).union(*map(names_in, calls))


def _checked_alone(node: ast.stmt, given: set[str], outside: set[str]) -> set[str]:
    """Return the given data that an assertion reads, if it reads no other name of the notebook.

    Such an assertion can only be asking whether the student has changed that data.
    """
    reads = CellStatement.of(node).reads - outside
    return reads if reads <= given and isinstance(node, ast.Assert | ast.Expr) else set()


def _is_text(node: ast.stmt | None) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _prologue(needs: Dependencies, notebook: str, is_public: bool) -> list[ast.stmt | str]:
    """Return the statements that set up the names which a test reads, in the notebook's order."""
    # A release holds no solution, so there the given data is the student's copy.
    given = "{0} = {1}[{0!r}]" if is_public else "{0} = {1}.given({0!r})"
    placed: list[tuple[int, ast.stmt | str]] = [
        (index, ast.Expr(node.test) if isinstance(node, ast.Assert) else node)  # For its effects.
        for index, node in needs.copied.items()
    ]
    for names, line in ((needs.given, given), (needs.students, "{0} = {1}[{0!r}]")):
        placed += [(i, line.format(n, notebook)) for n, i in names.items()]
    imports = {ast.dump(node): node for node in needs.imports}
    return [*imports.values(), *(node for _, node in sorted(placed, key=lambda each: each[0]))]


def _with_verdict(nodes: list[ast.stmt], test: MasterTest, notebook: str) -> list[ast.stmt]:
    """Return a test's statements, with its last value checked as Otter or nbgrader checks it."""
    *before, last = nodes or [ast.Pass()]
    value = last.value if isinstance(last, ast.Expr) else None
    call = called_name(value) if value else ""
    if test.output:
        shown = ast.unparse(value) if value else "None"
        code, output = ast.unparse(last)[:_MAX_QUOTED], test.output[:_MAX_QUOTED]
        message = test.message or f"`{code}` should show {output}"
        line = f"{notebook}.require_output(({shown}), {test.output!r}, {message.strip()!r})"
        return [*before, *([] if value else [last]), *_code(line)]
    if not value or _is_text(last) or _GIVES_NOTHING.fullmatch(call):
        return nodes
    if test.is_a_cell:
        return before + _code(f"{notebook}.require_points(({ast.unparse(value)}), {test.points})")
    if test.output is None:
        return nodes
    # The master was saved without this cell's output. A condition can only have shown True.
    if isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp) or _PREDICATE.fullmatch(call):
        return [*before, ast.Assert(value)]
    return [*before, *_code(f"{notebook}.require_output(({ast.unparse(value)}), '', '')")]


class _Rewriter(ast.NodeTransformer):
    """Rewrites a test that ran inside the student's notebook to run in the grader's process."""

    def __init__(
        self, notebook: str, message: str, shared: set[str], imported: set[str], changing: set[str]
    ) -> None:
        self._notebook = notebook
        self._shared = shared  # The top-level names that the student's functions read.
        self._imported = imported
        self._changing = changing  # Those that they change, which are read anew each time.
        self._read_anew = changing
        self._message = message
        self._depth = 0
        self._is_in_a_class = False

    def rewritten(self, node: ast.stmt, the_students: Collection[str] = ()) -> list[ast.stmt]:
        """Return a statement in its new form, in which these names too are the student's."""
        self._read_anew = self._changing.union(the_students)
        new = self.visit(copy.deepcopy(node))
        return new if isinstance(new, list) else [new]

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> Any:
        outer = self._depth, self._is_in_a_class
        self._depth += 1
        self._is_in_a_class |= isinstance(node, ast.ClassDef)
        self.generic_visit(node)
        self._depth, self._is_in_a_class = outer
        return self._and_copy_to_the_notebook(node, {node.name})

    visit_ClassDef = visit_FunctionDef

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> Any:
        statement = CellStatement.of(node)
        self.generic_visit(node)
        return self._and_copy_to_the_notebook(node, statement.binds | statement.changes)

    visit_AugAssign = visit_Assign

    def visit_Name(self, node: ast.Name) -> Any:
        return (
            parse_expression(f"{self._notebook}[{node.id!r}]")
            if node.id in self._read_anew
            else node
        )

    def visit_Delete(self, node: ast.Delete) -> Any:
        names = {target.id for target in node.targets if isinstance(target, ast.Name)}
        lines = (f"del {self._notebook}[{name!r}]" for name in sorted(names & self._shared))
        return [node, *_code("\n".join(lines))]

    def visit_Global(self, node: ast.Global) -> Any:
        return ast.Nonlocal(node.names) if self._depth else ast.Pass()

    def visit_Assert(self, node: ast.Assert) -> Any:
        message = (
            self._message or f"This does not hold: {ast.unparse(node.test)[:_MAX_QUOTED_CONDITION]}"
        )
        self.generic_visit(node)
        return ast.Assert(node.test, node.msg or ast.Constant(message))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        return ast.Pass() if node.names[0].name == "*" else node

    def visit_Call(self, node: ast.Call) -> Any:
        if is_the_namespace(node) and not (self._depth and called_name(node) != "globals"):
            return ast.Name(self._notebook)
        if called_name(node) == "default_rng" and not node.args and not node.keywords:
            return ast.Attribute(ast.Name(self._notebook), "rng")
        self.generic_visit(node)
        function, arguments = ast.unparse(node.func), list(map(ast.unparse, node.args))
        if _ASKING_ABOUT_OBJECTS.fullmatch(function):
            makes_a_class = function == "type" and len(arguments) > 1
            is_simple = arguments and not node.keywords and not makes_a_class
            return self._method("apply", function, *arguments) if is_simple else node
        if re.fullmatch(r"(plt|pyplot|matplotlib\.pyplot)\.\w+", function):
            node.args.insert(0, ast.Constant(called_name(node)))
            return ast.Call(parse_expression(f"{self._notebook}.pyplot"), node.args, node.keywords)
        return self._on_the_students_module(node, function, arguments) or node

    def _on_the_students_module(
        self, call: ast.Call, function: str, arguments: list[str]
    ) -> ast.expr | None:
        """Redirect a `mock.patch` call to the student's process. Return None for other calls."""
        if function.endswith("patch.dict") and arguments[:1] == [self._notebook]:
            return self._method("patched", *arguments[1:], *map(ast.unparse, call.keywords))
        patch = re.fullmatch(r"((?:[\w.]*mock\.)?patch)(\.object)?", function)
        if not patch or not arguments or _STREAMS.search("".join(arguments[:2])):
            return None
        if not patch[2]:
            arguments[:1] = map(repr, arguments[0].strip("'").rpartition(".")[::2])
        elif root_name(call.args[0]) not in self._imported:
            return None
        module = f"{self._notebook}.module({arguments[0]})"
        rest = [*arguments[1:], *map(ast.unparse, call.keywords), "create=True"]
        return parse_expression(f"{patch[1]}.object({module}, {', '.join(rest)})")

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        is_set = isinstance(node.ctx, ast.Store) and not _STREAMS.search(node.attr)
        if (
            is_set and root_name(node) in self._imported
        ):  # The grader's own copy must stay as it is.
            node.value = self._method("module", ast.unparse(node.value))
        if node.attr.startswith("_") and isinstance(node.ctx, ast.Load) and not self._is_in_a_class:
            return self._method("apply", "getattr", ast.unparse(node.value), repr(node.attr))
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        # The grader holds a proxy of a student's class, which equals the class but is not it.
        if re.match(r"type\(|\S*__class__", ast.unparse(node)):
            node.ops = [_EQUALITY.get(type(op), type(op))() for op in node.ops]
        return self.generic_visit(node)

    def _method(self, name: str, *arguments: str) -> ast.expr:
        return parse_expression(f"{self._notebook}.{name}({', '.join(arguments)})")

    def _and_copy_to_the_notebook(self, node: ast.stmt, names: set[str]) -> list[ast.stmt]:
        copied = [] if self._depth else sorted(names & self._shared)
        return [node, *_code("\n".join(f"{self._notebook}[{name!r}] = {name}" for name in copied))]


def _code(text: str) -> list[ast.stmt]:
    return ast.parse(text).body
