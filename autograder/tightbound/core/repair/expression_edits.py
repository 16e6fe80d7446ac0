"""Edits that replace or drop one part of an expression: a name, a constant or an operator."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from tightbound.core.findings import Cause
from tightbound.core.repair import edits as kinds
from tightbound.core.repair.call_edits import other_calls, swaps
from tightbound.core.repair.edits import Versions
from tightbound.core.repair.scope import INTEGER, Scope, Value
from tightbound.core.repair.units import Site, altered, fill, is_read, variable
from tightbound.core.submission.syntax import called_name

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add, ast.Pow],
    ast.Div: [ast.Mult, ast.Sub, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Sub, ast.Mult],
    ast.Mod: [ast.FloorDiv, ast.Sub],
    ast.BitXor: [ast.Pow, ast.BitAnd, ast.BitOr],
    ast.BitAnd: [ast.BitOr, ast.BitXor],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
}
_ORDERINGS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
_COMPARISONS: dict[type, list[type]] = {
    **{each: [other for other in _ORDERINGS if other is not each] for each in _ORDERINGS},
    ast.Is: [ast.IsNot, ast.Eq],
    ast.IsNot: [ast.Is, ast.NotEq],
    ast.In: [ast.NotIn, ast.Eq],
    ast.NotIn: [ast.In, ast.NotEq],
}
_CONFUSED_WORDS = [
    ["inner", "left", "right", "outer"],
    ["first", "last"],
    ["any", "all"],
    ["sum", "mean", "median", "count", "size", "nunique"],
    ["min", "max", "dense", "average"],
    ["index", "columns"],
    ["", " ", ",", ", "],
]
_LARGEST_GUARD = 0.02  # A smaller constant is taken for a guard, such as a ridge.


def replacements(site: Site, scope: Scope) -> Versions:
    """Yield the expressions that the student may have meant, each one small change from this."""
    parent = site.slot.parent
    is_divisor = site.slot.field == "right" and isinstance(getattr(parent, "op", 0), ast.Div)
    for kind, new in itertools.chain(_of_the_node(site, scope), _of_its_value(site, scope)):
        yield kinds.DIVISOR if is_divisor and kind is kinds.COUNT else kind, new


def _of_the_node(site: Site, scope: Scope) -> Versions:
    match node := site.node:
        case ast.Name():
            yield from other_variables(site, node, scope, alike=True)
        case ast.Constant():
            yield from _other_constants(node, site)
            if site.slot.field == "slice" or isinstance(site.slot.parent, ast.Tuple):
                counters = scope.counters.get(site.statement, ())
                yield from ((kinds.NAME, variable(name, node)) for name in counters)
        case ast.BinOp():
            yield from _other_operations(node, scope)
        case ast.UnaryOp(operator, operand):
            yield kinds.SIGN if isinstance(operator, ast.USub) else kinds.CONDITION, operand
        case ast.BoolOp() | ast.Compare() | ast.IfExp():
            yield from ((kinds.CONDITION, new) for new in _other_conditions(node))
        case ast.Call():
            yield from other_calls(node, scope)
        case ast.Attribute(matrix, "T", ast.Load()):
            yield kinds.TRANSPOSE, matrix
        case ast.Attribute(ast.Name("self"), attribute):
            names = sorted(scope.attributes - {attribute})
            yield from ((kinds.NAME, altered(node, attr=name)) for name in names)
        case ast.Subscript():
            yield from _other_entries(node, scope)
        case ast.JoinedStr(parts):
            yield from ((kinds.ORDER, altered(node, values=order)) for order in swaps(parts))
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            yield from ((kinds.ORDER, altered(node, elts=order)) for order in swaps(items))
            yield from [(kinds.FORM, items[0])] if len(items) == 1 and is_read(node) else []
            for dropped in items[:4] if is_read(node) else ():
                yield kinds.EXTRA, altered(node, elts=[e for e in items if e is not dropped])


def _of_its_value(site: Site, scope: Scope) -> Versions:
    node, value = site.node, scope.values.get(site.node)
    if isinstance(node, (ast.Name, ast.Subscript)):
        yield from ((kinds.INDEX, new) for new in _indexed(site, node, scope))
    if not is_read(node) or isinstance(node, ast.Constant):
        return
    if may_have_axes(node, scope, 2) and getattr(node, "attr", "") != "T":
        yield kinds.TRANSPOSE, fill("a.T", node)
    if value == INTEGER:
        yield from ((kinds.COUNT, fill(template, node)) for template in ("a + 1", "a - 1"))
    if value == INTEGER and site.slot.field == "slice":  # As `means[i]` for `means[labels[i]]`.
        tables = (variable(name, node) for name in scope.holding("array", "list", "dict"))
        yield from ((kinds.INDEX, fill("b[a]", node, table)) for table in tables)
    if is_a_condition(site):
        texts = ["not a", *(["np.all(a)", "np.any(a)"] if value and value.shape else [])]
        texts += ["True", "False"] if not isinstance(site.statement, ast.While) else []
        yield from ((kinds.CONDITION, fill(text, node)) for text in texts)
    is_tested = is_a_condition(site) or isinstance(site.slot.parent, ast.BoolOp)
    if is_tested and isinstance(node, (ast.Name, ast.Subscript)):  # 0 is false, as None is.
        yield kinds.CONDITION, fill("a is not None", node)


def is_a_condition(site: Site) -> bool:
    """Return True if the expression is the condition of an `if`, a `while` or a filter."""
    is_counted = isinstance(site.statement, ast.While) and site.slot.parent is site.statement.test
    return is_counted or site.slot.field in ("test", "ifs")


def may_have_axes(node: ast.AST, scope: Scope, axes: int) -> bool:
    """Return True if an expression may be a vector (`axes` is 1) or a matrix or more (2)."""
    if not (value := scope.values.get(node)):
        could = (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute, ast.UnaryOp)
        return scope.has_arrays and isinstance(node, could)
    return scope.has_arrays and min(len(value.shape), 2) == axes


def other_variables(site: Site, node: ast.Name, scope: Scope, alike: bool) -> Versions:
    """Yield variables to try instead of this one: of the same type and shape, if `alike`."""
    is_stored = isinstance(node.ctx, ast.Store)
    if is_stored and (not alike or node.id not in scope.variables and node.id in scope.read):
        return  # Renaming this assignment would leave later reads undefined.
    own = scope.values.get(node) or scope.variables.get(node.id)
    # A list that is appended to itself takes NumPy seconds to refuse.
    receiver = getattr(getattr(site.slot.parent, "func", None), "value", None)
    barred = node.id, getattr(receiver, "id", "")
    is_passed_on = called_name(site.slot.parent) in scope.functions
    for name, other in scope.variables.items():
        is_alike = not own or not other or own == other
        is_possible = is_alike or is_passed_on or _could_stand_for(other, own)
        if name not in barred and is_alike == alike and is_possible:
            yield kinds.NAME, altered(node, id=name)


def _could_stand_for(other: Any, own: Any) -> bool:
    """Return True unless one of the two values is an array and the other an integer."""
    return not ((own == INTEGER and other.shape) or (other == INTEGER and own.shape))


def _indexed(site: Site, node: ast.Name | ast.Subscript, scope: Scope) -> Iterator[ast.expr]:
    """Yield the expression indexed by each enclosing loop's counter, as `a[i]` or `a[:, i]`."""
    value = scope.values.get(node) or scope.variables.get(getattr(node, "id", ""))
    is_unbound = isinstance(node, ast.Name) and node.id not in scope.variables
    if is_unbound or (value and value.kind not in ("array", "list", "text", "dict")):
        return
    whole = altered(node, ctx=ast.Load())
    templates = ["a[b]", *(["a[:, b]"] if may_have_axes(node, scope, 2) else [])]
    for name in scope.counters.get(site.statement, ()):
        # A counter that nothing has read was never seen.
        if scope.variables.get(name) in (None, INTEGER) or value == Value("dict"):
            for template in templates:
                yield altered(fill(template, whole, variable(name, node)), ctx=node.ctx)


def _other_constants(node: ast.Constant, site: Site) -> Versions:
    value, option = node.value, getattr(site.slot.parent, "arg", "")
    if isinstance(value, bool):
        kind = kinds.DIVISOR if option == "bias" else kinds.OPTION if option else kinds.CONSTANT
        yield kind, altered(node, value=not value)
    elif isinstance(value, str):
        others = (other for words in _CONFUSED_WORDS if value in words for other in words)
        yield from ((kinds.CONSTANT, altered(node, value=new)) for new in others if new != value)
    elif isinstance(value, float) and 0 < value < _LARGEST_GUARD:
        yield kinds.GUARD, altered(node, value=1e-300)
    elif isinstance(value, (int, float)):
        kind = {"axis": kinds.AXIS, "ddof": kinds.DIVISOR}.get(option, kinds.CONSTANT)
        for new in dict.fromkeys(_other_numbers(value, site)):
            if new != value:
                is_sign = kind is kinds.CONSTANT and new == -value
                yield kinds.SIGN if is_sign else kind, altered(node, value=new)


def _other_numbers(value: float, site: Site) -> list[float]:
    if getattr(site.slot.parent, "arg", "") == "axis" or site.slot.field == "slice":
        return [0, 1, 2, -1, -2]
    others = [value + 1, value - 1, -value, value * 2, value / 2, 0, 1, -1, 2]
    is_a_start = site.slot.field in ("value", "elts") or isinstance(site.slot.parent, ast.UnaryOp)
    others += [float("inf"), float("-inf")] if value > 10 or is_a_start else []
    return others + ([10, 100] if value > 8 else [])


def _other_conditions(node: ast.BoolOp | ast.Compare | ast.IfExp) -> Iterator[ast.expr]:
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [first]), *others]):
            choices = altered(fill("()", node), elts=[first, *others])
            yield fill("a in b", left, choices)  # For `x == 1 or 2`.
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Attribute(attr="nan")]):
            yield fill("a != a" if isinstance(test, ast.Eq) else "a == a", left)
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.BoolOp):
        joined = altered(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
        yield joined
        if len(node.values) == 3:  # One of its two connectives is the other one.
            first, second, third = node.values
            for outer, inner in [(node, joined), (joined, node)]:
                yield altered(outer, values=[first, altered(inner, values=[second, third])])
                yield altered(outer, values=[altered(inner, values=[first, second]), third])
        for dropped in node.values:
            rest = [each for each in node.values if each is not dropped]
            yield altered(node, values=rest) if len(rest) > 1 else rest[0]
        yield from (altered(node, values=order) for order in swaps(node.values))
    else:
        for position, operator in enumerate(node.ops):
            for other in _COMPARISONS[type(operator)]:
                yield altered(node, ops=[*node.ops[:position], other(), *node.ops[position + 1 :]])
        if isinstance(node.ops[0], (ast.In, ast.NotIn)) and len(node.ops) == 1:
            yield altered(node, left=node.comparators[0], comparators=[node.left])


def _other_operations(node: ast.BinOp, scope: Scope) -> Versions:
    is_sum = isinstance(node.op, (ast.Add, ast.Sub))
    for other in OPERATORS.get(type(node.op), []):
        if other is not (ast.FloorDiv if scope.has_arrays else ast.MatMult):
            is_sign = is_sum and other in (ast.Add, ast.Sub)
            yield kinds.SIGN if is_sign else kinds.OPERATOR, altered(node, op=other())
    yield _dropping(node.right) if is_sum else kinds.EXTRA, node.left
    yield _dropping(node.left) if is_sum else kinds.EXTRA, node.right
    joins = getattr(scope.values.get(node), "kind", "") in ("list", "text")
    if joins or not isinstance(node.op, (ast.Add, ast.Mult)):
        yield kinds.ORDER, altered(node, left=node.right, right=node.left)
    if scope.has_arrays and isinstance(node.op, (ast.Mult, ast.MatMult)):
        yield kinds.OPERATOR, fill("np.outer(a, b)", node.left, node.right, at=node)
    if is_sum and not scope.has_arrays:
        texts = ("max(a, b)", "min(a, b)")
        yield from ((kinds.OPERATOR, fill(text, node.left, node.right)) for text in texts)
    if isinstance(node.op, ast.MatMult):
        yield kinds.TRANSPOSE, fill("a.T @ b.T", node.left, node.right, at=node)
    match node:
        case ast.BinOp(ast.List([ast.List() | ast.Call() | ast.BinOp() as row]), ast.Mult(), count):
            yield kinds.COPY, fill("[a for _ in range(b)]", row, count)
        case ast.BinOp(ast.BinOp(first, ast.Mult(), second) as product, ast.Div(), divisor):
            yield kinds.ORDER, altered(node, left=altered(product, left=divisor), right=first)
            yield kinds.ORDER, altered(node, left=altered(product, right=divisor), right=second)
    if isinstance(left := node.left, ast.BinOp):
        yield kinds.BRACKETS, altered(left, right=altered(node, left=left.right))
        yield kinds.BRACKETS, altered(left, left=altered(node, left=left.left))
    if isinstance(right := node.right, ast.BinOp):
        yield kinds.BRACKETS, altered(right, left=altered(node, right=right.left))
    match node:
        case ast.BinOp(ast.BinOp(_, _, middle) as left, _, ast.BinOp(last) as right):
            inner = altered(node, left=middle, right=last)
            yield kinds.BRACKETS, altered(left, right=altered(right, left=inner))


def _dropping(term: ast.expr) -> Cause:
    """Return the cause to report if deleting this term of a sum fixes the code."""
    numbers = [n.value for n in ast.walk(term) if isinstance(n, ast.Constant)]
    if any(isinstance(number, float) and 0 < number < _LARGEST_GUARD for number in numbers):
        return kinds.GUARD
    return kinds.COUNT if getattr(term, "value", None) == 1 else kinds.EXTRA


def _other_entries(node: ast.Subscript, scope: Scope) -> Versions:
    index = node.slice
    if isinstance(node.ctx, ast.Load):
        yield kinds.INDEX, node.value
        yield from [(kinds.INDEX, index)] if isinstance(index, ast.Name) else []
        if scope.values.get(node.value) == Value("dict"):
            yield kinds.START, fill("a.get(b, 0)", node.value, index)
    if isinstance(inner := node.value, ast.Subscript):
        yield kinds.ORDER, altered(node, value=altered(inner, slice=index), slice=inner.slice)
    if isinstance(index, ast.Tuple):
        yield from ((kinds.INDEX, altered(node, slice=each)) for each in index.elts)
    else:
        yield kinds.AXIS, altered(node, slice=fill("b[:, a]", index, index).slice)
    for position, part in enumerate(index.elts if isinstance(index, ast.Tuple) else [index]):
        for new in _other_slices(part) if isinstance(part, ast.Slice) else ():
            if isinstance(index, ast.Tuple):
                new = altered(
                    index, elts=[*index.elts[:position], new, *index.elts[position + 1 :]]
                )
            yield kinds.INDEX, altered(node, slice=new)


def _other_slices(part: ast.Slice) -> Iterator[Any]:
    yield altered(part, lower=part.upper, upper=part.lower)
    lower, upper = (fill("-a", end) if end else None for end in (part.upper, part.lower))
    yield altered(part, lower=lower, upper=upper)
    if part.lower or part.upper:
        yield altered(part, lower=None if part.lower else fill("1", part))
        yield altered(part, upper=None if part.upper else fill("-1", part))
    if part.lower and part.upper:
        for shift in ("a - 1", "a + 1"):
            yield altered(part, lower=fill(shift, part.lower), upper=fill(shift, part.upper))
