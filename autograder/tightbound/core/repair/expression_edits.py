"""Small changes to one expression."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from tightbound.core.findings import Cause
from tightbound.core.repair import edits as kinds
from tightbound.core.repair.scope import COUNT, NOT_NUMBERS, Scope, Value
from tightbound.core.repair.units import Site, altered, called_name, fill

Variants = Iterator[tuple[Cause, Any]]


_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add, ast.Pow],
    ast.Div: [ast.Mult, ast.Sub],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
_CONFUSED = """sum mean prod cumsum max|min max|argmin argmax min|minimum maximum|any all|std var|
    log log2 log10 log1p exp|sqrt square|dot outer multiply|inner outer|zeros ones eye|
    zeros_like ones_like|eig eigh|inv pinv transpose|det trace|sort argsort|tanh cosh sinh|
    floor ceil|mean median|diag trace|hstack vstack column_stack|append extend|cov corrcoef|
    softmax log_softmax|norm sum|lower upper|strip lstrip rstrip|sorted list set|
    randint integers|rand random|randn standard_normal|
    keys values items|startswith endswith|find rfind""".split("|")
_REDUCTIONS = """sum mean max min argmax argmin std var norm logsumexp softmax log_softmax cumsum
    average prod amax amin any all sort argsort stack concatenate flip reduce
    take compress delete""".split()
_LINEAR = "sum mean dot matmul outer trace diag transpose float array asarray".split()
_OPTIONS: dict[str, list[tuple[str, Any, Cause]]] = {
    "cov": [("ddof", 0, kinds.DIVISOR), ("rowvar", False, kinds.OPTION)],
    "corrcoef": [("rowvar", False, kinds.OPTION)],
    "svd": [("full_matrices", False, kinds.OPTION)],
    "cholesky": [("lower", True, kinds.OPTION)],
    "solve_triangular": [("lower", True, kinds.OPTION)],
    "sorted": [("reverse", True, kinds.ORDER)],
    "sort": [("reverse", True, kinds.ORDER)],
    "zeros_like": [("dtype", "float", kinds.OPTION)],
}
_OF_NUMBERS = {
    kinds.SIGN: ["-a"],
    kinds.FACTOR: ["a / 2", "a * 2"],
    kinds.STEP: ["a ** 2", "np.sqrt(a)", "np.log(a)", "np.exp(a)", "np.abs(a)", "1 / a", "1 - a"],
}
_OF_OTHERS = "a[0] a[1] a.lower() a.strip() sorted(a) list(a) set(a) a[::-1] a.copy()".split()
_OF_ARRAYS = {
    1: {
        kinds.AXIS: ["a[:, None]"],
        kinds.ORDER: ["a[::-1]"],
        kinds.INDEX: ["a[1:]", "a[:-1]", "a[0]", "a[-1]"],
        kinds.STEP: ["np.diag(a)", "np.sum(a)", "np.mean(a)", "np.cumsum(a)", "a / np.sum(a)"],
    },
    2: {
        kinds.ORDER: ["a[:, ::-1]", "a[::-1]"],
        kinds.INDEX: ["a[1:]", "a[:-1]"],
        kinds.STEP: [
            *("a - a.mean(0)", "np.linalg.inv(a)", "np.diag(a)", "a.sum(0)", "a.sum(1)", "a.sum()"),
            *("a / np.linalg.norm(a, axis=1, keepdims=True)", "a / a.sum(1, keepdims=True)"),
        ],
    },
}


def replacements(site: Site, scope: Scope) -> Variants:
    is_divisor = site.slot.field == "right" and isinstance(
        getattr(site.slot.parent, "op", 0), ast.Div
    )
    for kind, new in _replacements(site, scope):
        yield kinds.DIVISOR if is_divisor and kind is kinds.COUNT else kind, new


def _replacements(site: Site, scope: Scope) -> Variants:
    node = site.node
    match node:
        case ast.Name():
            yield from _other_variables(site, node, scope, alike=True)
        case ast.Constant(constant):
            yield from _other_constants(node, constant, site)
            is_index = site.slot.field == "slice" or isinstance(site.slot.parent, ast.Tuple)
            if type(constant) is int and is_index:
                yield from _numbers_for(node, scope, COUNT)
        case ast.BinOp():
            yield from _other_operations(node)
        case ast.UnaryOp(_, operand):
            yield kinds.SIGN if isinstance(node.op, ast.USub) else kinds.CONDITION, operand
        case ast.BoolOp(operator, values):
            other = ast.Or() if isinstance(operator, ast.And) else ast.And()
            yield from ((kinds.CONDITION, new) for new in [altered(node, op=other), *values])
        case ast.Compare(_, [operator]) if type(operator) in _COMPARISONS:
            others = (each() for each in _COMPARISONS if each is not type(operator))
            yield from ((kinds.CONDITION, altered(node, ops=[other])) for other in others)
        case ast.Compare(_, [ast.Is() | ast.IsNot() as operator]):
            equality = ast.Eq() if isinstance(operator, ast.Is) else ast.NotEq()
            yield kinds.CONDITION, altered(node, ops=[equality])
        case ast.IfExp(_, body, orelse):
            yield from ((kinds.CONDITION, branch) for branch in (body, orelse))
        case ast.Call():
            yield from _other_calls(node, scope)
        case ast.Attribute(matrix, "T", ast.Load()):
            yield kinds.TRANSPOSE, matrix
        case ast.Attribute(ast.Name("self"), attribute):
            names = sorted(scope.attributes - {attribute})
            yield from ((kinds.NAME, altered(node, attr=name)) for name in names)
        case ast.Subscript():
            yield from _other_entries(node)
        case ast.Tuple(items) | ast.List(items):
            yield from ((kinds.ORDER, altered(node, elts=order)) for order in _swaps(items))
    if isinstance(node, (ast.Name, ast.Subscript)):
        yield from ((kinds.INDEX, new) for new in _indexed(site, node, scope))
    if not is_read(node):
        return
    value = scope.values.get(node)
    if _may_have_axes(node, value, 2) and getattr(node, "attr", "") != "T":
        yield kinds.TRANSPOSE, fill("a.T", node)
    if value == COUNT and not isinstance(node, (ast.Constant, ast.Compare)):
        yield from ((kinds.COUNT, fill(template, node)) for template in ("a + 1", "a - 1"))
    if site.slot.field == "test":
        texts = ["not a", *(["np.all(a)", "np.any(a)"] if value and value.shape else [])]
        yield from ((kinds.CONDITION, fill(text, node)) for text in texts)
        if isinstance(site.slot.parent, ast.If):
            yield kinds.CONDITION, fill("True", node)


def wrappings(site: Site, scope: Scope) -> Variants:
    node, value = site.node, scope.values.get(site.node)
    is_doubted = site.statement in scope.doubted
    if isinstance(node, ast.Name) and is_doubted:
        yield from _other_variables(site, node, scope, alike=False)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from _numbers_for(node, scope, Value((), isinstance(node.value, int)))
    if is_read(node) and value == NOT_NUMBERS:
        yield from ((kinds.STEP, fill(text, node)) for text in _OF_OTHERS)
    if not is_read(node) or not _may_be_numbers(node, value):
        return
    # Beside fractions, a whole number is a size or an index.
    is_quantity = all(not v or v.is_whole or v == NOT_NUMBERS for v in scope.variables.values())
    tables = (
        [_OF_NUMBERS] if not value or not value.is_whole or _is_factor(site) or is_quantity else []
    )
    tables += [table for axes, table in _OF_ARRAYS.items() if _may_have_axes(node, value, axes)]
    for table in tables:
        for kind, texts in table.items():
            if kind not in (kinds.SIGN, kinds.FACTOR) or not _scales_its_parent(site):
                yield from ((kind, fill(t, node)) for t in texts if scope.is_plausible(node, t))
    if value and value.shape and isinstance(node, ast.Name):
        yield kinds.COPY, fill("np.copy(a)", node)
    if value and value.is_whole and value.shape and value.shape[-1] and not _is_factor(site):
        yield kinds.COUNT, fill("a + 1", node)
    if isinstance(node, (ast.Name, ast.Subscript)) and (not value or value.shape) and is_doubted:
        counts = (_name(name, node) for name, seen in scope.variables.items() if seen == COUNT)
        yield from ((kinds.INDEX, fill("a[:b]", node, count)) for count in counts)
    if not isinstance(node, ast.Name):
        for name, seen in scope.variables.items():
            if value and seen == value:
                yield kinds.NAME, _name(name, node)
    if not _scales_its_parent(site) or value == COUNT:
        for length, size in _sizes(node, scope):
            if value == COUNT:
                yield kinds.NAME, size
            else:
                for operator in "/*":
                    if scope.is_plausible(node, f"a {operator} {length}"):
                        yield kinds.FACTOR, fill(f"a {operator} b", node, size)


def _indexed(site: Site, node: ast.Name | ast.Subscript, scope: Scope) -> Iterator[ast.expr]:
    """The row or column of it that a loop has reached."""
    value = scope.values.get(node) or scope.variables.get(getattr(node, "id", ""))
    is_unbound = isinstance(node, ast.Name) and node.id not in scope.variables
    if is_unbound or (value and not value.shape):
        return
    whole = altered(node, ctx=ast.Load())
    for name in scope.counters.get(site.statement, ()):
        if scope.variables.get(name) in (None, COUNT):  # One that nothing has read was never seen.
            for text in ["a[b]", "a[:, b]"] if not value or len(value.shape) > 1 else ["a[b]"]:
                yield altered(fill(text, whole, _name(name, node)), ctx=node.ctx)


def additions(site: Site, scope: Scope) -> Variants:
    node, value = site.node, scope.values.get(site.node)
    if site.statement not in scope.doubted or not is_read(node) or not value:
        return
    if value.is_whole and _scales_its_parent(site):
        return
    for name, other in scope.variables.items():
        if not other or name == getattr(node, "id", ""):
            continue
        templates: list[tuple[Cause, str]] = []
        if other.shape == value.shape[len(value.shape) - len(other.shape) :]:
            if other.shape or not _scales_its_parent(site):
                templates += [(kinds.FACTOR, "a * b"), (kinds.FACTOR, "a / b")]
            if not other.is_whole:
                templates += [(kinds.TERM, text) for text in ("a - b", "a + b", "a + np.log(b)")]
        if value.shape and len(other.shape) == 2 and value.shape[-1] in other.shape:
            templates += [(kinds.FACTOR, "a @ b"), (kinds.FACTOR, "a @ b.T")]
        if len(value.shape) == 2 and value.shape[0] == value.shape[1] and not other.shape:
            templates += [(kinds.INDEX, "a * np.eye(len(a))")]
        for kind, text in templates:
            if scope.is_plausible(node, text, name):
                yield kind, fill(text, node, _name(name, node))


def is_read(node: ast.AST) -> bool:
    is_value = not isinstance(node, (ast.Slice, ast.Starred, ast.Lambda, ast.GeneratorExp))
    return is_value and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def _name(name: str, at: ast.AST) -> ast.Name:
    return ast.copy_location(ast.Name(name, ast.Load()), at)


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), 4)), 2):
        order = list(items)
        order[i], order[j] = order[j], order[i]
        yield order


def _may_be_numbers(node: ast.AST, value: Value | None) -> bool:
    could = (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute, ast.UnaryOp)
    return isinstance(node, could) and value != NOT_NUMBERS


def _may_have_axes(node: ast.AST, value: Value | None, axes: int) -> bool:
    return _may_be_numbers(node, value) and (not value or min(len(value.shape), 2) == axes)


def _is_factor(site: Site) -> bool:
    return isinstance(getattr(site.slot.parent, "op", None), (ast.Mult, ast.Div))


def _scales_its_parent(site: Site) -> bool:
    """Whether a factor here is the same as one further out."""
    parent = site.slot.parent
    if isinstance(parent, ast.Attribute):
        return parent.attr == "T"
    if isinstance(parent, ast.Call):
        return called_name(parent) in _LINEAR
    operator = getattr(parent, "op", None) if isinstance(parent, ast.expr) else None
    return isinstance(operator, (ast.Mult, ast.Div, ast.MatMult, ast.USub))


def _sizes(at: ast.AST, scope: Scope) -> Iterator[tuple[int, ast.expr]]:
    """One expression for each different length of an axis."""
    seen = set()
    for name, value in scope.variables.items():
        for axis, length in enumerate(value.shape if value else ()):
            if length > 0 and length not in seen:
                seen.add(length)
                yield length, fill(f"np.shape(a)[{axis}]", _name(name, at))


def _other_variables(site: Site, node: ast.Name, scope: Scope, alike: bool) -> Variants:
    """First those that hold the same kind of value, and later the rest."""
    if isinstance(node.ctx, ast.Store) and node.id not in scope.variables and node.id in scope.read:
        return  # What reads it would find nothing.
    own = scope.values.get(node) or scope.variables.get(node.id)
    # A list that is appended to itself takes NumPy seconds to refuse.
    receiver = getattr(getattr(site.slot.parent, "func", None), "value", None)
    barred = node.id, getattr(receiver, "id", "")
    is_passed_on = called_name(site.slot.parent) in scope.functions
    for name, other in scope.variables.items():
        is_alike = not own or not other or own == other
        if (
            name not in barred
            and is_alike == alike
            and (alike or is_passed_on or _could_stand_for(other, own))
        ):
            yield kinds.NAME, altered(node, id=name)


def _could_stand_for(other: Value | None, own: Value | None) -> bool:
    """Not an array for a count or an index, nor one of those for an array."""
    if not other or not own or other == NOT_NUMBERS:
        return False
    return own == NOT_NUMBERS or not (
        (own == COUNT and other.shape) or (other == COUNT and own.shape)
    )


def _numbers_for(node: ast.expr, scope: Scope, like: Value) -> Variants:
    return ((kinds.CONSTANT, _name(n, node)) for n, seen in scope.variables.items() if seen == like)


def _other_constants(node: ast.Constant, value: Any, site: Site) -> Variants:
    option = getattr(site.slot.parent, "arg", "")
    if isinstance(value, bool):
        yield kinds.DIVISOR if option == "bias" else kinds.OPTION, altered(node, value=not value)
    elif isinstance(value, (int, float)) and 0 < value < 0.02:
        yield kinds.GUARD, altered(node, value=1e-300)
    elif isinstance(value, (int, float)):
        kind = {"axis": kinds.AXIS, "ddof": kinds.DIVISOR}.get(option, kinds.CONSTANT)
        others = [value + 1, value - 1, -value, value * 2, value / 2, 0, 1, -1, 2]
        others += [float("inf"), 100] if value > 10 else []
        others += (
            [float("-inf")] if value in (0, -1) and site.slot.field in ("value", "elts") else []
        )
        if option == "axis" or site.slot.field == "slice":
            others = [0, 1, 2, -1, -2]
        for new in (new for new in dict.fromkeys(others) if new != value):
            is_sign = kind is kinds.CONSTANT and new == -value
            yield kinds.SIGN if is_sign else kind, altered(node, value=new)


def _other_operations(node: ast.BinOp) -> Variants:
    is_sum = isinstance(node.op, (ast.Add, ast.Sub))
    for other in _OPERATORS.get(type(node.op), []):
        is_sign = is_sum and other in (ast.Add, ast.Sub)
        yield kinds.SIGN if is_sign else kinds.OPERATOR, altered(node, op=other())
    yield _dropping(node.right) if is_sum else kinds.EXTRA, node.left
    yield _dropping(node.left) if is_sum else kinds.EXTRA, node.right
    if not isinstance(node.op, (ast.Add, ast.Mult)):
        yield kinds.ORDER, altered(node, left=node.right, right=node.left)
    if isinstance(node.op, (ast.Mult, ast.MatMult)):
        yield kinds.OPERATOR, fill("np.outer(a, b)", node.left, node.right, at=node)
    if isinstance(node.op, ast.MatMult):
        yield (
            kinds.TRANSPOSE,
            altered(node, left=fill("a.T", node.left), right=fill("a.T", node.right)),
        )
    match node:
        case ast.BinOp(
            ast.List([ast.List() | ast.Call() | ast.BinOp() as item]), ast.Mult(), count
        ):
            yield kinds.COPY, fill("[a for _ in range(b)]", item, count)
    if isinstance(left := node.left, ast.BinOp):
        yield kinds.BRACKETS, altered(left, right=altered(node, left=left.right))
        yield kinds.BRACKETS, altered(left, left=altered(node, left=left.left))
    if isinstance(right := node.right, ast.BinOp):
        yield kinds.BRACKETS, altered(right, left=altered(node, right=right.left))


def _dropping(term: ast.expr) -> Cause:
    numbers = [n.value for n in ast.walk(term) if isinstance(n, ast.Constant)]
    if any(isinstance(number, float) and 0 < number < 0.02 for number in numbers):
        return kinds.GUARD
    return kinds.COUNT if getattr(term, "value", None) == 1 else kinds.EXTRA


def _other_calls(node: ast.Call, scope: Scope) -> Variants:
    name, function = called_name(node), node.func
    if name in ("zeros", "ones", "empty") and len(node.args) > 1:
        yield kinds.SHAPE, altered(node, args=[altered(fill("()", node), elts=node.args)])
    if name in ("full", "array", "arange") and (seen := scope.values.get(node)) and seen.is_whole:
        yield kinds.INTEGERS, fill("np.asarray(a, float)", node)
    if name in ("ones", "ones_like"):
        yield kinds.CALL, fill("np.eye(len(a))", node)
    if isinstance(function, ast.Attribute) and getattr(function.value, "id", "") == "math":
        yield kinds.CALL, altered(node, func=fill(f"np.{name}", node))
    others = [other for family in _CONFUSED if name in family.split() for other in family.split()]
    others += sorted(scope.functions) if name in scope.functions else []
    field = "attr" if isinstance(function, ast.Attribute) else "id"
    for other in dict.fromkeys(others):
        if other != name:
            yield kinds.CALL, altered(node, func=altered(function, **{field: other}))
    inputs = [*node.args[:2], *([function.value] if isinstance(function, ast.Attribute) else [])]
    is_guard = name in ("clip", "maximum", "max", "round", "around", "nan_to_num")
    for each in inputs:
        if each in scope.values and is_read(each) and not isinstance(each, ast.Constant):
            yield kinds.GUARD if is_guard and len(node.args) > 1 else kinds.EXTRA, each
    if name in ("copy", "array"):
        yield kinds.START, fill("np.zeros_like(a)", node)
    if name == "reshape" and inputs:
        yield (
            kinds.TRANSPOSE,
            fill("np.transpose(a)", inputs[-1 if inputs[-1] in scope.values else 0]),
        )
    yield from ((kinds.ORDER, altered(node, args=order)) for order in _swaps(node.args))
    if name in ("dot", "matmul") and len(node.args) == 2:
        yield kinds.TRANSPOSE, altered(node, args=[fill("a.T", arg) for arg in node.args])
    if len(node.args) > 1:
        yield kinds.EXTRA, altered(node, args=node.args[:-1])
    if name == "range" and len(node.args) > 1:
        yield kinds.COUNT, altered(node, args=node.args[1:])
    for keyword in node.keywords:
        kind = kinds.AXIS if keyword.arg in ("axis", "keepdims") else kinds.OPTION
        yield kind, altered(node, keywords=[each for each in node.keywords if each is not keyword])
    options = list(_OPTIONS.get(name, []))
    if name in _REDUCTIONS:
        options += [
            ("axis", 0, kinds.AXIS),
            ("axis", -1, kinds.AXIS),
            ("keepdims", True, kinds.AXIS),
        ]
    for option, value, kind in options:
        if all(keyword.arg != option for keyword in node.keywords):
            added = fill(f"f({option}={value!r})", node).keywords
            yield kind, altered(node, keywords=[*node.keywords, *added])


def _other_entries(node: ast.Subscript) -> Variants:
    index = node.slice
    if isinstance(node.ctx, ast.Load):
        yield kinds.INDEX, node.value
    if isinstance(index, ast.Tuple):
        yield from ((kinds.INDEX, altered(node, slice=each)) for each in index.elts)
    else:
        yield kinds.AXIS, altered(node, slice=fill("b[:, a]", index, index).slice)
    for position, part in enumerate(index.elts if isinstance(index, ast.Tuple) else [index]):
        if isinstance(part, ast.Slice):
            mirrored = altered(part, lower=part.upper, upper=part.lower)
            flipped = [fill("-a", end) if end else None for end in (part.upper, part.lower)]
            for new in (mirrored, altered(part, lower=flipped[0], upper=flipped[1])):
                if isinstance(index, ast.Tuple):
                    items = [*index.elts[:position], new, *index.elts[position + 1 :]]
                    new = altered(index, elts=items)
                yield kinds.INDEX, altered(node, slice=new)
