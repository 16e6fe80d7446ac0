"""The student's definitions behind one question, as trees that can be edited and run."""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import marshal
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tightbound.core.running.probes import CHOICE, COUNTED, STEP, Patch
from tightbound.core.submission.program import Program
from tightbound.core.submission.statements import Statement, compile_node

MAX_NODES = 4_000
_SLOW_CALLS = {"pdf", "logpdf", "multivariate_normal", "logsumexp", "softmax", "choice"}
_DISPLAY = {"print", "display", "plt", "logging", "warnings", "logger", "ax", "fig"}


class Slot(NamedTuple):
    """A place in a tree: a node's field, or one item of it."""

    parent: ast.AST
    field: str
    position: int | None = None

    def get(self) -> Any:
        value = getattr(self.parent, self.field)
        return value if self.position is None else value[self.position]

    def set(self, value: Any) -> None:
        if self.position is None:
            setattr(self.parent, self.field, value)
        else:
            getattr(self.parent, self.field)[self.position] = value


Change = tuple[Slot, Any]


class Site(NamedTuple):
    """An expression, in the statement that it belongs to."""

    slot: Slot
    node: ast.expr
    statement: ast.stmt


@dataclass(eq=False)
class Unit:
    """A function, a class or a constant."""

    file: str
    name: str
    node: ast.stmt
    is_suspect: bool
    defined: Container[str] = ()  # All that the program's top level may define.

    def patch(self) -> Patch:
        return self.file, self.name, marshal.dumps(compile_node(self.file, self.node)), 0

    def statements(self) -> Iterator[ast.stmt]:
        """In the order of the source, without those that only display something."""
        yield from _statements([self.node])

    def sites(self) -> Iterator[Site]:
        for statement in self.statements():
            yield from _sites(statement, statement)

    def decisions_in_loops(self) -> Iterator[ast.stmt]:
        for loop in self.statements():
            if isinstance(loop, (ast.For, ast.While)):
                yield from (each for each in _statements(loop.body) if isinstance(each, ast.If))


def units_of(
    program: Program, function: str, replaced: Collection[str] = (), trusted: Collection[str] = ()
) -> list[Unit]:
    """All that runs in a call, with loops that count their steps.

    What the function reaches only through a trusted one is not suspect.
    """
    reach, suspects = (
        program.reach(function, replaced),
        program.reach(function, {*replaced, *trusted}),
    )
    live: dict[str, Statement] = {}
    for statement in _in_order_of_binding(program):
        is_blank = statement.is_placeholder and program.modules  # A module's answer then counts.
        if statement.code and not statement.is_import and not is_blank:
            live |= dict.fromkeys(statement.binds & reach, statement)
    places = {
        (s.file, s.line): name
        for name, s in live.items()
        if s.is_light and len(s.binds) == 1 and program.parts[s.file] not in program.provided_parts
    }
    defined = {name for statement in program.statements for name in statement.binds}
    units = [
        Unit(file, places[file, node.lineno], node, places[file, node.lineno] in suspects, defined)
        for file in dict.fromkeys(file for file, _ in places)
        for node in program.trees(file)
        if (file, node.lineno) in places and _can_run_again(node)
    ]
    nodes = [node for unit in units for node in ast.walk(unit.node)]
    if len(nodes) > MAX_NODES:
        return []
    own = {*replaced, *(unit.name for unit in units)}
    for node in nodes:
        if isinstance(node, ast.While):
            node.test = fill(f"{STEP}(a, {_weight(node, own)})", node.test)
        for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
            loop.iter = fill(f"{COUNTED}(a, {_weight(node, own)})", loop.iter)
    return units


def _can_run_again(node: ast.stmt) -> bool:
    """An alias cannot: the name that it copied may mean something else by now."""
    if isinstance(node, ast.Assign):
        return any(isinstance(each, ast.Constant) for each in ast.walk(node.value))
    return isinstance(node, (ast.FunctionDef, ast.ClassDef))


def _in_order_of_binding(program: Program) -> Iterator[Statement]:
    """Of two that bind one name, the later is the one that the main file ends up with."""
    modules = {
        name: [program.statements[i] for i in body] for name, body in program.modules.items()
    }
    yield from itertools.chain(*modules.values())
    for statement in map(program.statements.__getitem__, program.main):
        yield statement
        for module, _, name in (each.rpartition(".") for each in statement.imports):
            if statement.is_import:
                yield from (s for s in modules.get(module, []) if name == "*" or name in s.binds)


def _weight(node: ast.AST, own: Collection[str]) -> int:
    """The steps that one round of a loop counts for, apart from its inner loops.

    A step is about a microsecond on an ordinary machine, and the same on every machine.
    """
    steps = 1 + isinstance(node, ast.BinOp)
    if name := called_name(node):
        steps = 100 if name in _SLOW_CALLS else 40 if name in own else 3
    inner = (c for c in ast.iter_child_nodes(node) if isinstance(c, (ast.stmt, ast.expr)))
    parts = (c for c in inner if not isinstance(c, (ast.For, ast.While, ast.Name, ast.Constant)))
    return steps + sum(_weight(part, own) for part in parts)


@contextlib.contextmanager
def applied(changes: Sequence[Change]) -> Iterator[None]:
    before = [(slot, slot.get()) for slot, _ in changes]
    for slot, new in changes:
        slot.set(new)
    try:
        yield
    finally:
        for slot, old in reversed(before):
            slot.set(old)


def fill(template: str, a: ast.AST, b: Any = None, at: ast.AST | None = None) -> Any:
    """The template's expression with these nodes for `a` and `b`. Its `np` is the real NumPy."""
    place = {key: getattr(at or a, key) for key in ast.expr._attributes}

    def build(node: Any) -> Any:
        if type(node) is ast.Name and node.id in ("a", "b"):
            return a if node.id == "a" else b
        new = altered(node, **place)
        for field, value in _branches(node):
            setattr(new, field, list(map(build, value)) if type(value) is list else build(value))
        return new

    return build(_parsed(template))


def one_of(versions: Sequence[ast.expr]) -> ast.expr:
    """An expression that is whichever of these its patch chooses. Compiling is the slow part."""
    chosen = versions[0]
    for number, version in enumerate(versions[1:], 1):
        chosen = ast.IfExp(_parsed(f"{CHOICE} == {number}"), version, chosen)
        chosen.lineno, chosen.col_offset = version.lineno, version.col_offset
    return chosen


def altered(node: Any, **fields: Any) -> Any:
    new = ast.AST.__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def is_inserted(node: ast.AST) -> bool:
    """Whether it is a call that the kit has put around the student's expression."""
    return isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("__")


def unwrapped(node: Any) -> Any:
    return node.args[0] if is_inserted(node) else node


def called_name(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def blocks_of(statement: ast.AST) -> Iterator[Slot]:
    for field in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(statement, field, None), list) and block:
            yield Slot(statement, field)


def line_of(statement: ast.stmt) -> int:
    """Of an `if` that is there to leave a loop, the line that leaves it."""
    last = statement.body[-1] if isinstance(statement, ast.If) else statement
    return (last if isinstance(last, (ast.Break, ast.Continue)) else statement).lineno


def is_display(statement: ast.stmt) -> bool:
    """Also a docstring, and whatever else has no bearing on the result."""
    node: Any = statement.value if isinstance(statement, ast.Expr) else None
    while isinstance(node, (ast.Call, ast.Attribute)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Constant) or getattr(node, "id", "") in _DISPLAY


@functools.cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template.replace("np.", "__np__."), mode="eval").body


@functools.cache
def _branches(template: ast.AST) -> list[tuple[str, Any]]:
    """The fields that hold expressions. Operators have no place, and so can be shared."""
    fields = ast.iter_fields(template)
    return [(f, v) for f, v in fields if isinstance(v, (ast.expr, list)) and f != "ops"]


def _statements(block: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in block:
        if not is_display(statement) and not isinstance(statement, (ast.Raise, ast.Assert)):
            yield statement
            for inner in blocks_of(statement):
                yield from _statements(inner.get())


def _sites(parent: ast.AST, statement: ast.stmt) -> Iterator[Site]:
    """Inner expressions first, as Python works them out."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list", "pattern", "cases", "handlers"):
            continue
        if field == "args" and is_inserted(parent):
            value = value[:1]
        for position, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not isinstance(child, (ast.stmt, ast.JoinedStr)):
                yield from _sites(child, statement)
                is_own = field != "func" and not is_inserted(child) and not _is_module(child)
                if isinstance(child, ast.expr) and is_own:
                    yield Site(Slot(parent, field, position), child, statement)


def _is_module(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in ("linalg", "special", "stats", "random") and _is_module(node.value)
    return getattr(node, "id", "") in ("np", "__np__", "numpy", "scipy", "math")
