"""The definitions that a student's function uses, as syntax trees to edit and run."""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import marshal
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tightbound.core.running.probes import CHOICE, COUNTED, STEP, Patch
from tightbound.core.submission.program import Program
from tightbound.core.submission.statements import Statement, compile_node, is_heavy
from tightbound.core.submission.syntax import called_name

MAX_NODES = 20_000  # Some 2,000 lines. Longer code is not examined.
_TEMPLATES_KEPT = 5_000
_STEPS_OF_A_CALL, _STEPS_OF_A_SLOW_CALL = 3, 100  # About their time in microseconds.
_SLOW_CALLS = {"pdf", "logpdf", "multivariate_normal", "logsumexp", "softmax", "choice"}
_UNEDITED_FIELDS = "annotation returns decorator_list pattern cases handlers format_spec".split()
_DISPLAY = {"print", "display", "plt", "logging", "warnings", "logger", "ax", "fig"}


class Slot(NamedTuple):
    """A position in a syntax tree: a node's field, or one item of that field."""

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
    """An expression that can be edited, with its position in the tree and its statement."""

    slot: Slot
    node: ast.expr
    statement: ast.stmt


@dataclass(eq=False)
class Unit:
    """One definition that a question's code runs: a function, a class or a constant."""

    file: str
    name: str
    node: ast.stmt
    is_suspect: bool  # False if it is known to be right, and so is never edited.
    defined: Collection[str] = ()  # All that the program's top level may define.
    displays: bool = False  # What it prints or plots is part of the answer.

    def patch(self) -> Patch:
        """Compile the definition with its current edits, for a worker to run."""
        return self.file, self.name, marshal.dumps(compile_node(self.file, self.node))

    @functools.cached_property
    def statements(self) -> list[ast.stmt]:
        """The definition's statements in order, without those that cannot affect the answer."""
        return list(_statements([self.node], self.displays))

    @functools.cached_property
    def sites(self) -> list[Site]:
        """Every expression in the definition, in the order in which Python evaluates them."""
        return [site for statement in self.statements for site in _sites(statement, statement)]

    def with_only(self, statements: list[ast.stmt]) -> Unit:
        """Return a copy of the definition in which only these statements count."""
        part = replace(self)
        part.statements = statements
        # A variable that another statement sets is still a variable in these.
        part.sites = [
            site for site in self.sites if site.statement in statements or _is_set(site.node)
        ]
        return part


def _is_set(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


@functools.lru_cache(maxsize=1)
def units_of(
    program: Program,
    function: str,
    replaced: Sequence[str] = (),
    trusted: Sequence[str] = (),
    displays: bool = False,
) -> list[Unit]:
    """Return the definitions that a call of `function` can run, with step counting added.

    `trusted` functions, and helpers that only they use, are marked as not to be edited.
    """
    live = _live_bindings(program)
    if function in program.renamed:  # Other files may use the same names for other things.
        module, function = program.renamed[function]
        own = (program.statements[index] for index in program.modules[module])
        live |= {name: [each] for each in own if each.is_definition for name in each.binds}
    reach, suspects = (
        _reach(live, function, replaced),
        _reach(live, function, [*replaced, *trusted]),
    )
    defined = {name for statement in program.statements for name in statement.binds}
    binders = [
        statement
        for name, statements in live.items()
        for statement in statements
        if name in reach and program.parts[statement.file] not in program.provided_parts
    ]
    units = [
        Unit(file, name, node, name in suspects, defined, displays)
        for file in dict.fromkeys(statement.file for statement in binders)
        for top in program.trees(file, {s.line for s in binders if s.file == file})
        for name, node in _definitions(top, function)
        if name in reach
    ]
    nodes = [node for unit in units for node in ast.walk(unit.node)]
    if len(nodes) > MAX_NODES:
        return []
    for node in nodes:
        _count_steps(node)
    return units


def _live_bindings(program: Program) -> dict[str, list[Statement]]:
    """Return, for each name, the statements that may have given it its last value."""
    live: dict[str, list[Statement]] = {}
    for statement in _in_order_of_binding(program):
        earlier = (each for name in statement.binds for each in live.get(name, []))
        # An answer in a module counts over a stub that was left in the main file.
        is_blank = statement.is_placeholder and any(e.file != statement.file for e in earlier)
        if statement.code and not statement.is_import and not is_blank:
            is_certain = statement.is_light and len(statement.binds) == 1
            for name in sorted(statement.binds):
                live[name] = [statement] if is_certain else [*live.get(name, []), statement]
    return live


def _reach(live: Mapping[str, list[Statement]], name: str, stop: Collection[str]) -> set[str]:
    found: set[str] = set()
    pending = [name]
    while pending:
        if (name := pending.pop()) not in found and name not in stop:
            found.add(name)
            pending += [used for statement in live.get(name, []) for used in statement.uses]
    return found


def _definitions(node: ast.stmt, function: str) -> Iterator[tuple[str, ast.stmt]]:
    """Yield the definitions in a top-level statement that can be run again, with their names."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            yield name, node
        case ast.Assign([ast.Name(name)], value):
            # An alias cannot be rerun: the name that it copied may mean something else by now.
            is_made = name == function and not isinstance(value, ast.Name)
            if is_made or isinstance(value, ast.Lambda) or _is_a_constant(value):
                yield name, node
        case _:
            handlers = [handler.body for handler in getattr(node, "handlers", [])]
            for block in [*(slot.get() for slot in blocks_of(node)), *handlers]:
                inner = (each for statement in block for each in _definitions(statement, function))
                yield from (each for each in inner if not _is_a_constant(each[1]))


def _is_a_constant(node: ast.AST) -> bool:
    nodes = list(ast.walk(node))
    is_quick = not any(map(is_heavy, nodes)) and not any(isinstance(n, ast.arg) for n in nodes)
    return is_quick and any(isinstance(each, ast.Constant) for each in nodes)


def _count_steps(node: ast.AST) -> None:
    """Make a loop count each of its rounds, and a function each of its calls."""
    if isinstance(node, ast.While):
        node.test = fill(f"{STEP}(a, {_weight(node)})", node.test)
    elif isinstance(node, ast.FunctionDef):
        counting = fill(f"{STEP}(True, {_weight(node)})", node.body[0])
        node.body.insert(0, ast.copy_location(ast.Assert(counting), node.body[0]))
    for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
        loop.iter = fill(f"{COUNTED}(a, {_weight(node)})", loop.iter)


def _in_order_of_binding(program: Program) -> Iterator[Statement]:
    """Yield the statements so that, of two that bind a name, the main file keeps the later."""
    modules = {
        name: [program.statements[i] for i in body] for name, body in program.modules.items()
    }
    yield from itertools.chain(*modules.values())
    for statement in map(program.statements.__getitem__, program.main):
        yield statement
        for module, _, name in (each.rpartition(".") for each in statement.imports):
            if statement.is_import:
                yield from (s for s in modules.get(module, []) if name == "*" or name in s.binds)


def _weight(node: ast.AST) -> int:
    """Return the estimated cost in steps of one loop iteration or call, without inner loops.

    A step is about a microsecond on an ordinary machine, and is counted alike on every machine.
    """
    steps = 1 + isinstance(node, ast.BinOp)
    if name := called_name(node):
        steps = _STEPS_OF_A_SLOW_CALL if name in _SLOW_CALLS else _STEPS_OF_A_CALL
    inner = (c for c in ast.iter_child_nodes(node) if isinstance(c, (ast.stmt, ast.expr)))
    parts = (c for c in inner if not isinstance(c, (ast.For, ast.While, ast.Name, ast.Constant)))
    return steps + sum(_weight(part) for part in parts)


@contextlib.contextmanager
def applied(changes: Sequence[Change]) -> Iterator[None]:
    """Make these changes to a tree, and undo them on leaving the block."""
    before = [(slot, slot.get()) for slot, _ in changes]
    for slot, new in changes:
        slot.set(new)
    try:
        yield
    finally:
        for slot, old in reversed(before):
            slot.set(old)


def fill(template: str, a: ast.AST, b: Any = None, at: ast.AST | None = None) -> Any:
    """Parse a template such as "np.sqrt(a) + b", and substitute these nodes for `a` and `b`."""
    return _placed(_parsed(template).value, at or a, {"a": a, "b": b})


def statement_of(source: str, at: ast.AST) -> Any:
    """Parse `source` as one statement, and give it the line number of `at`."""
    return _placed(_parsed(source), at, {})


def _placed(template: ast.AST, at: ast.AST, substitutes: Mapping[str, Any]) -> Any:
    place = {key: getattr(at, key) for key in ast.expr._attributes}

    def build(node: Any) -> Any:
        if type(node) is ast.Name and node.id in substitutes:
            return substitutes[node.id]
        new = altered(node, **place)
        for field, value in _branches(node):
            setattr(new, field, list(map(build, value)) if type(value) is list else build(value))
        return new

    return build(template)


def one_of(versions: Sequence[ast.expr]) -> ast.expr:
    """Return a conditional expression that selects one of the versions at run time."""
    chosen = versions[0]
    for number, version in enumerate(versions[1:], 1):
        chosen = ast.IfExp(_parsed(f"{CHOICE} == {number}").value, version, chosen)
        chosen.lineno, chosen.col_offset = version.lineno, version.col_offset
    return chosen


def altered(node: Any, **fields: Any) -> Any:
    """Return a shallow copy of a node with these fields replaced."""
    new = ast.AST.__new__(type(node))
    vars(new).update(vars(node), **fields)
    return new


def is_inserted(node: ast.AST) -> bool:
    """Return True for a call that the kit has put around one of the student's expressions."""
    return isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("__")


def unwrapped(node: Any) -> Any:
    """Return the student's expression without a call that the kit has put around it."""
    return node.args[0] if is_inserted(node) else node


def is_read(node: ast.AST) -> bool:
    """Return True if an expression yields an ordinary value, unlike a target, slice or lambda."""
    is_value = not isinstance(node, (ast.Slice, ast.Starred, ast.Lambda, ast.GeneratorExp))
    return is_value and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def variable(name: str, at: ast.AST) -> ast.Name:
    """Return a node that reads this variable, placed on the line of `at`."""
    return ast.copy_location(ast.Name(name, ast.Load()), at)


def blocks_of(statement: ast.AST) -> Iterator[Slot]:
    """Yield the position of each block inside a statement, such as a loop's body or an `else`."""
    for field in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(statement, field, None), list) and block:
            yield Slot(statement, field)


def line_of_step(node: Any) -> int:
    """Return the line of an expression. In a chain of methods, that is where its own name is."""
    is_a_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return node.func.end_lineno if is_a_method else node.lineno


def line_of(statement: ast.stmt) -> int:
    """Return a statement's line, or that of the `break` or `continue` that ends an `if`."""
    last = statement.body[-1] if isinstance(statement, ast.If) else statement
    return (last if isinstance(last, (ast.Break, ast.Continue)) else statement).lineno


def is_display(statement: ast.stmt) -> bool:
    """Return True for a print, a plot or a docstring, which has no bearing on what is returned."""
    node: Any = statement.value if isinstance(statement, ast.Expr) else None
    while isinstance(node, (ast.Call, ast.Attribute)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Constant) or getattr(node, "id", "") in _DISPLAY


@functools.lru_cache(_TEMPLATES_KEPT)
def _parsed(template: str) -> Any:
    return ast.parse(re.sub(r"\bnp\.", "__np__.", template)).body[0]


@functools.lru_cache(10 * _TEMPLATES_KEPT)
def _branches(template: ast.AST) -> list[tuple[str, Any]]:
    """Return a template node's fields that hold expressions, and so need copying."""
    fields = ast.iter_fields(template)
    return [(f, v) for f, v in fields if isinstance(v, (ast.expr, list)) and f != "ops"]


def _statements(block: Iterable[ast.stmt], displays: bool) -> Iterator[ast.stmt]:
    for statement in block:
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        is_idle = is_docstring or (is_display(statement) and not displays)
        if not is_idle and not isinstance(statement, (ast.Raise, ast.Assert)):
            yield statement
            for inner in blocks_of(statement):
                yield from _statements(inner.get(), displays)


def _sites(parent: ast.AST, statement: ast.stmt) -> Iterator[Site]:
    """Yield a statement's expressions, the inner ones first, as Python works them out."""
    for field, value in ast.iter_fields(parent):
        if field in _UNEDITED_FIELDS:
            continue
        if field == "args" and is_inserted(parent):
            value = value[:1]
        for position, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not isinstance(child, ast.stmt):
                yield from _sites(child, statement)
                is_own = field != "func" and not is_inserted(child) and not _is_module(child)
                is_own &= not isinstance(parent, ast.JoinedStr)  # Its parts have fixed types.
                if isinstance(child, ast.expr) and is_own:
                    yield Site(Slot(parent, field, position), child, statement)


def _is_module(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in ("linalg", "special", "stats", "random") and _is_module(node.value)
    return getattr(node, "id", "") in ("np", "__np__", "numpy", "scipy", "math", "pd")
