"""Edits that put in what an expression has left out: a step, a term or a condition."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator

from tightbound.core.findings import Cause
from tightbound.core.repair import edits as kinds
from tightbound.core.repair.edits import Versions
from tightbound.core.repair.expression_edits import is_a_condition, may_have_axes, other_variables
from tightbound.core.repair.scope import COLLECTIONS, INTEGER, Scope, Value
from tightbound.core.repair.units import (
    Site,
    altered,
    fill,
    is_inserted,
    is_read,
    statement_of,
    variable,
)
from tightbound.core.running.probes import kind_of
from tightbound.core.submission.syntax import called_name

Templates = dict[Cause, list[str]]  # In each, `a` is the expression as it stands.

_SCALINGS: Templates = {kinds.SIGN: ["-a"], kinds.FACTOR: ["a / 2", "a * 2", "a * 100"]}
_FUNCTIONS: Templates = {
    kinds.STEP: ["a ** 2", "np.sqrt(a)", "np.log(a)", "np.exp(a)", "np.abs(a)", "1 / a", "1 - a"]
}
_OF_VECTORS: Templates = {
    kinds.AXIS: ["a[:, None]"],
    kinds.ORDER: ["a[::-1]"],
    kinds.INDEX: ["a[1:]", "a[:-1]", "a[0]", "a[-1]"],
    kinds.STEP: ["np.diag(a)", "np.sum(a)", "np.mean(a)", "np.cumsum(a)", "a / np.sum(a)"],
}
_OF_MATRICES: Templates = {
    kinds.ORDER: ["a[:, ::-1]", "a[::-1]"],
    kinds.INDEX: ["a[1:]", "a[:-1]"],
    kinds.STEP: [
        *("a - a.mean(0)", "np.linalg.inv(a)", "np.diag(a)", "a.sum(0)", "a.sum(1)", "a.sum()"),
        *("a / np.linalg.norm(a, axis=1, keepdims=True)", "a / a.sum(1, keepdims=True)"),
    ],
}
_OF_SEQUENCES = ["a[0]", "a[1]", "a[-1]", "a[1:]", "a[:-1]"]
_BY_KIND: dict[str, Templates] = {
    "number": {kinds.STEP: ["abs(a)", "int(a)", "a // 2", "max(a, 0)", "a % 10", "str(a)", "[a]"]},
    "truth": {kinds.CONDITION: ["not a"]},
    "list": {
        kinds.INDEX: _OF_SEQUENCES,
        kinds.ORDER: ["a[::-1]", "sorted(a)"],
        kinds.COPY: ["list(a)"],
        kinds.STEP: ["len(a)", "sum(a)", "set(a)", "tuple(a)", "[a]", "''.join(a)", "enumerate(a)"],
    },
    "text": {
        kinds.INDEX: _OF_SEQUENCES,
        kinds.ORDER: ["a[::-1]"],
        kinds.STEP: ["a.lower()", "a.upper()", "a.strip()", "a.split()", "int(a)", "len(a)", "[a]"],
    },
    "dict": {kinds.STEP: ["a.items()", "a.values()", "sorted(a)"], kinds.COPY: ["dict(a)"]},
    "set": {kinds.STEP: ["sorted(a)", "len(a)"], kinds.COPY: ["set(a)"]},
    "table": {
        kinds.FORM: ["a.to_dict()", "a.tolist()", "a.to_frame()"],
        kinds.STEP: ["a.reset_index()", "a.reset_index(drop=True)", "a.dropna()", "a.fillna(0)"]
        + ["a.sort_index()", "a.drop_duplicates()", "a.str.lower()", "a.str.strip()", "a.abs()"],
        kinds.FACTOR: ["a * 100", "a / 100", "a / a.sum()"],
        kinds.TRANSPOSE: ["a.T"],
        kinds.COPY: ["a.copy()"],
    },
    "other": {kinds.FORM: ["list(a)"], kinds.STEP: ["a()"], kinds.ORDER: ["reversed(a)"]},
}
_STARTS = ["0", "1", "-1", "True", "False", "None", "[]", "[[]]", "''"]
_LINEAR = "sum mean dot matmul outer trace diag transpose float array asarray".split()


def steps_left_out(site: Site, scope: Scope) -> Versions:
    """Yield variants of an expression with an operation added, such as `sqrt`, or simpler ones."""
    node, value = site.node, scope.values.get(site.node)
    if isinstance(node, ast.Name):
        yield from other_variables(site, node, scope, alike=False)
    if not is_read(node):
        return
    yield from _substitutes(site, value, scope)
    match node:
        # This comes late, since it also makes up for taking from the wrong end.
        case ast.Call(ast.Attribute(items, "append"), [item]) if not scope.has_arrays:
            yield kinds.ORDER, fill("a.insert(0, b)", items, item)
    if isinstance(node, ast.Constant):
        return
    for templates in _templates(site, value, scope):
        yield from ((kind, fill(t, node)) for kind, texts in templates.items() for t in texts)
    if value and value.shape and isinstance(node, (ast.Name, ast.Subscript)):
        counts = (name for name, seen in scope.variables.items() if seen == INTEGER)
        yield from ((kinds.INDEX, fill("a[:b]", node, variable(n, node))) for n in counts)
    if value and value.kind in ("array", "number") and value != INTEGER and not _is_linear(site):
        for size, operator in itertools.product(_sizes(node, scope), "/*"):
            yield kinds.FACTOR, fill(f"a {operator} b", node, size)


def _templates(site: Site, value: Value | None, scope: Scope) -> Iterator[Templates]:
    node = site.node
    if value and not (scope.has_arrays and value.kind == "number"):
        yield _BY_KIND.get(value.kind, {})
    if value == INTEGER and site.slot.field == "args" and is_inserted(site.slot.parent):
        yield {kinds.STEP: ["range(a)"]}
    if value and value.kind not in ("array", "number") and not value.shape:
        return
    # Beside arrays, a whole number is a size or an index, unless it is a factor or the result.
    is_factor = isinstance(getattr(site.slot.parent, "op", None), (ast.Mult, ast.Div))
    is_an_amount = is_factor or isinstance(site.slot.parent, ast.Return)
    if not value or not value.is_integer or is_an_amount or not scope.has_arrays:
        yield {} if _is_linear(site) else _SCALINGS
        yield _FUNCTIONS if scope.has_arrays or value == Value("number") else {}
    if value and value.is_integer and value.shape and not is_factor:
        yield {kinds.COUNT: ["a + 1", "a - 1"]}
    yield _OF_VECTORS if may_have_axes(node, scope, 1) else {}
    yield _OF_MATRICES if may_have_axes(node, scope, 2) else {}
    if value and value.kind == "array":
        yield {kinds.COPY: ["np.copy(a)"]} if isinstance(node, ast.Name | ast.Attribute) else {}
        yield {kinds.FORM: ["np.squeeze(a)"]} if 1 in value.shape else {}


def _substitutes(site: Site, value: Value | None, scope: Scope) -> Versions:
    """Yield variables, sizes and starting values that could take the expression's place."""
    node = site.node
    if isinstance(node, ast.Constant):
        is_number = type(node.value) in (int, float)
        value = Value("number", (), isinstance(node.value, int)) if is_number else None
    is_whole_value = site.slot.field == "value" and isinstance(site.slot.parent, ast.stmt)
    for name, seen in scope.variables.items():
        is_alike = value and seen in (value, None)  # A variable that nothing reads was never seen.
        if not isinstance(node, ast.Name) and (is_alike or (is_whole_value and not value)):
            yield kinds.NAME, variable(name, node)
    alike = (entry for entry in scope.entries if entry is not node and scope.values[entry] == value)
    yield from ((kinds.NAME, entry) for entry in alike)
    if value == INTEGER:
        yield from _other_integers(site, scope)
    if is_whole_value and not scope.has_arrays:
        yield from ((kinds.START, fill(text, node)) for text in _STARTS)
        for name in scope.holding("list", "text"):
            yield kinds.START, fill("a[0]", variable(name, node))


def _other_integers(site: Site, scope: Scope) -> Versions:
    """Yield sizes, counters, entries and the code's other literals, to try for a whole number."""
    node = site.node
    yield from ((kinds.NAME, size) for size in _sizes(node, scope))
    if not scope.has_arrays and (isinstance(node, ast.Constant) or site.slot.field == "slice"):
        for name, step in itertools.product(scope.holding("number"), "+-"):
            yield kinds.NAME, fill(f"a {step} 1", variable(name, node))
    if isinstance(node, ast.Constant):  # Those up to 2 are tried for every constant.
        others = (number for number in scope.integers if 2 < number != node.value)
        yield from ((kinds.CONSTANT, altered(node, value=number)) for number in others)
    if isinstance(node, ast.Constant) and site.slot.field == "value" and not scope.has_arrays:
        counters = scope.counters.get(site.statement, ())  # As `+= 1` for `+= ways[i - 1]`.
        for table, counter in itertools.product(scope.holding("list", "dict"), counters):
            entries = f"{table}[{counter}]", f"{table}[{counter} - 1]"
            yield from ((kinds.NAME, statement_of(text, node).value) for text in entries)


def terms_left_out(site: Site, scope: Scope) -> Versions:
    """Yield variants of an expression with one more term, factor or condition."""
    node, value = site.node, scope.values.get(site.node)
    if isinstance(node, ast.Constant) and isinstance(site.slot.parent, ast.stmt):
        value = Value(*kind_of(node.value))
    if not is_read(node):
        return
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp)) and not scope.has_arrays:
        *outer, inner = node.generators
        for condition in conditions(scope, node):
            filtered = altered(inner, ifs=[*inner.ifs, condition])
            yield kinds.UNGUARDED, altered(node, generators=[*outer, filtered])
    if is_a_condition(site) or (
        value == Value("truth") and isinstance(site.slot.parent, ast.Return)
    ):
        for condition, join in itertools.product(conditions(scope, node), ("b and a", "b or a")):
            yield kinds.UNGUARDED, fill(join, node, condition)
    elif value and not (value.is_integer and scope.has_arrays and _is_linear(site)):
        for operand, other in _operands(site, scope):
            for kind, template in _joinings(site, value, other, scope):
                yield kind, fill(template, node, operand)


def _operands(site: Site, scope: Scope) -> Iterator[tuple[ast.expr, Value]]:
    """Yield the variables, entries and sizes that an expression could be combined with."""
    yield from ((entry, value) for entry in scope.entries if (value := scope.values[entry]))
    yield from ((size, INTEGER) for size in _sizes(site.node, scope) if not scope.has_arrays)
    counters = [n for n in scope.counters.get(site.statement, ()) if n in scope.holding("number")]
    for name, value in scope.variables.items():
        if value and name != getattr(site.node, "id", ""):
            yield variable(name, site.node), value
            if value.kind == "array" and value.shape:
                entry = Value("array" if value.shape[1:] else "number", value.shape[1:])
                for counter in counters:
                    yield statement_of(f"{name}[{counter}]", site.node).value, entry


def _joinings(site: Site, value: Value, other: Value, scope: Scope) -> Iterator[tuple[Cause, str]]:
    if value.kind in ("list", "text") and other.kind != "array":
        operand = "b" if other.kind == value.kind or value.kind == "text" else "[b]"
        yield from ((kinds.TERM, text) for text in (f"a + {operand}", f"{operand} + a"))
    if not {value.kind, other.kind} <= {"array", "number"}:
        return
    if not scope.has_arrays:
        texts = ["a + b", "a - b", "a * b", "a / b", "a % b", "max(a, b)", "min(a, b)"]
        yield from ((kinds.TERM, text) for text in texts)
        return
    if other.shape == value.shape[len(value.shape) - len(other.shape) :]:
        if other.shape or not _is_linear(site):
            yield from [(kinds.FACTOR, "a * b"), (kinds.FACTOR, "a / b")]
        if not other.is_integer:
            yield from ((kinds.TERM, text) for text in ("a - b", "a + b", "a + np.log(b)"))
    if value.shape and len(other.shape) == 2 and value.shape[-1] in other.shape:
        yield from [(kinds.FACTOR, "a @ b"), (kinds.FACTOR, "a @ b.T")]


def conditions(scope: Scope, at: ast.AST) -> Iterator[ast.expr]:
    """Yield simple conditions that a student may have forgotten, such as `n > 0` or `x in seen`."""
    numbers = [name for name, value in scope.variables.items() if value == INTEGER]
    collections, items = scope.holding(*COLLECTIONS), [*numbers, *scope.holding("text")]
    texts = [*collections, *scope.holding("truth", "other")]
    texts += [f"not {name}" for name in [*texts, *numbers]]
    texts += [f"{name} {test}" for name in numbers for test in ("> 0", "< 0", ">= 0", "<= 1")]
    texts += [f"len({name}) <= 1" for name in collections]
    texts += [f"{name} is None" for name in scope.holding("other")]
    for item, name in itertools.product(items, collections):
        texts += [f"{item} in {name}", f"{item} not in {name}"] if item != name else []
        texts += [f"{item} < len({name})"] if item in numbers else []
    for first, second in [] if scope.has_arrays else itertools.combinations(numbers, 2):
        texts += [f"{first} {test} {second}" for test in ("==", "!=", "<", ">", "<=", ">=")]
    return (statement_of(text, at).value for text in texts)


def _is_linear(site: Site) -> bool:
    """Return True if scaling this expression just scales the expression around it."""
    parent = site.slot.parent
    if isinstance(parent, ast.Attribute):
        return parent.attr == "T"
    if isinstance(parent, ast.Call):
        return called_name(parent) in _LINEAR
    operator = getattr(parent, "op", None) if isinstance(parent, ast.expr) else None
    return isinstance(operator, (ast.Mult, ast.Div, ast.MatMult, ast.USub))


def _sizes(at: ast.AST, scope: Scope) -> Iterator[ast.expr]:
    """Yield expressions for the variables' sizes, such as `len(a)` and `np.shape(a)[1]`."""
    seen = set()
    for name, value in scope.variables.items():
        if value and value.kind in COLLECTIONS and not scope.has_arrays:
            yield fill("len(a)", variable(name, at))
        for axis, length in enumerate(value.shape if value else ()):
            if length > 0 and length not in seen:
                seen.add(length)
                yield fill(f"np.shape(a)[{axis}]", variable(name, at))
