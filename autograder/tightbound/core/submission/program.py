"""A submission compiled statement by statement, with what each statement binds and uses."""

from __future__ import annotations
import __future__

import ast
import copy
import marshal
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from tightbound.core.submission.parsing import PARSE_ERRORS, Broken, parse, split_lines
from tightbound.core.submission.source import Source

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NOTHING = compile("", "<submission>", "exec")


@dataclass
class Statement:
    file: str
    line: int
    code: CodeType = _NOTHING
    syntax_error: str = ""
    is_import: bool = False
    is_definition: bool = False
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # As in `x[0] = 1` and `x.append(1)`.
    globals: set[str] = field(default_factory=set)  # Bound when this function is called.
    uses: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)  # As "np.mat".


class Program:
    def __init__(self, source: Source) -> None:
        self.is_notebook = source.is_notebook
        self.notes = source.notes
        self.lines: dict[str, list[str]] = {}
        self.statements = [
            statement for file, text in source.parts.items() for statement in self._read(file, text)
        ]
        self.helpers: dict[str, list[Statement]] = {}
        wanted = [module for statement in self.statements for module in statement.imports]
        while wanted:
            module = wanted.pop()
            if "." in module:
                wanted.append(module.rpartition(".")[0])
            if module in source.helpers and module not in self.helpers:
                file = module.replace(".", "/") + ".py"
                self.helpers[module] = list(self._read(file, source.helpers[module]))
                for name in {name for s in self.helpers[module] for name in s.imports}:
                    wanted += [name, f"{module}.{name}", f"{module.rpartition('.')[0]}.{name}"]
        self.everything = self.statements + [s for body in self.helpers.values() for s in body]
        self._writers = self._index_writers()

    @cached_property
    def compiled(self) -> bytes:
        helpers = {name: [s.code for s in body] for name, body in self.helpers.items()}
        return marshal.dumps((self.is_notebook, [s.code for s in self.statements], helpers))

    def reach(self, names: Iterable[str]) -> set[str]:
        """These names and every global that their values can depend on."""
        found: set[str] = set()
        pending = [*names, "*"]
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [used for s in self._writers.get(name, []) for used in s.uses]
        return found

    def where(self, file: str, line: int) -> str:
        """A place with the student's own line of code. Empty if there is no such place."""
        lines = self.lines.get(file, [])
        if not 1 <= line <= len(lines):
            return ""
        return f"{file} line {line}: {lines[line - 1].strip()[:160]}"

    def _read(self, file: str, text: str) -> Iterator[Statement]:
        self.lines[file] = split_lines(text)
        for node in parse(self.lines[file]):
            if isinstance(node, Broken):
                yield _broken(file, node)
            else:
                yield from (_compile(file, single) for single in _one_import_each(node))

    def _index_writers(self) -> dict[str, list[Statement]]:
        modules = {name for s in self.everything if s.is_import for name in s.binds}
        setters = {name: s.globals for s in self.everything if s.globals for name in s.binds}
        writers: dict[str, list[Statement]] = {}
        for statement in self.everything:
            statement.changes -= modules
            if not statement.is_definition:
                statement.changes.update(*(setters.get(name, ()) for name in statement.uses))
            for name in statement.binds | statement.changes:
                writers.setdefault(name, []).append(statement)
        return writers


def _broken(file: str, broken: Broken) -> Statement:
    return Statement(file, broken.line, syntax_error=broken.reason, binds=set(broken.names))


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """`import numpy, seaborn` must not lose numpy where seaborn is missing."""
    if isinstance(node, ast.Import):
        # `import scipy.cluster` binds scipy too, whether or not the rest is refused.
        binds_scipy = any(a.name.startswith("scipy.") and not a.asname for a in node.names)
        bound = [ast.copy_location(ast.alias("scipy"), node)] * binds_scipy
        return [ast.copy_location(ast.Import([alias]), node) for alias in [*bound, *node.names]]
    if isinstance(node, ast.ImportFrom):
        return [
            ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
            for alias in node.names
        ]
    return [node]


def _compile(file: str, node: ast.stmt) -> Statement:
    statement = Statement(file, node.lineno)
    statement.is_import = isinstance(node, (ast.Import, ast.ImportFrom))
    statement.is_definition = isinstance(node, _DEFINITIONS)
    _survey(node, statement)
    if isinstance(node, _DEFINITIONS):
        statement.binds, statement.changes = {node.name}, set()
    if isinstance(node, ast.FunctionDef):
        used = statement.uses | statement.globals
        node.body = [_drop_if_unused(inner, used) for inner in node.body]
        node = _bare_if_decorator_is_missing(node)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Annotations stay unevaluated, so a missing typing package cannot cost a function.
            flags = __future__.annotations.compiler_flag
            statement.code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
    except PARSE_ERRORS as error:
        line = getattr(error, "lineno", None) or node.lineno
        return _broken(file, Broken.of(error, line, frozenset(statement.binds)))
    statement.uses &= _global_names(statement.code)
    return statement


def _survey(root: ast.stmt, statement: Statement) -> None:
    for node in ast.walk(root):
        if isinstance(node, ast.Name):
            (statement.binds if isinstance(node.ctx, ast.Store) else statement.uses).add(node.id)
        elif isinstance(node, (ast.Attribute, ast.Subscript)):
            if isinstance(node.ctx, ast.Store):
                statement.changes.update(_base_name(node))
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                statement.attributes.add(f"{node.value.id}.{node.attr}")
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if isinstance(node.value.func, ast.Attribute):
                statement.changes.update(_base_name(node.value.func))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            statement.imports.update(prefix + alias.name for alias in node.names)
            statement.binds.update(_imported_names(node))
        elif isinstance(node, _DEFINITIONS):
            statement.binds.add(node.name)
        elif isinstance(node, ast.Global):
            statement.globals.update(node.names)


def _imported_names(node: ast.Import | ast.ImportFrom) -> set[str]:
    return {alias.asname or alias.name.partition(".")[0] for alias in node.names}


def _drop_if_unused(node: ast.stmt, used: set[str]) -> ast.stmt:
    """An import that a function never uses must not cost it, refused or missing."""
    if isinstance(node, (ast.Import, ast.ImportFrom)) and not _imported_names(node) & used:
        return ast.copy_location(ast.Pass(), node)
    return node


def _bare_if_decorator_is_missing(function: ast.FunctionDef) -> ast.stmt:
    """`@numba.njit` must not cost a function where numba is not installed."""
    if not function.decorator_list:
        return function
    bare = copy.copy(function)
    bare.decorator_list = []
    handler = ast.ExceptHandler(ast.Name("NameError", ast.Load()), None, [bare])
    attempt = ast.copy_location(ast.Try([function], [handler], [], []), function)
    return ast.fix_missing_locations(attempt)


def _base_name(node: ast.expr) -> list[str]:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []


def _global_names(code: CodeType) -> set[str]:
    inner = [_global_names(const) for const in code.co_consts if isinstance(const, CodeType)]
    # co_names holds attributes too. A local `mean` beside `X.mean()` is no global.
    local = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    return (set(code.co_names) - local).union(*inner)
