"""Small automatic changes to a reference function.

`verify` proves that the graders catch each. Diagnosis uses them as mistakes that nobody listed.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from tightbound.core.findings import Cause

_SIGN = Cause("wrong-sign", "One term has the wrong sign. Compare each + and - with the formula.")
_DIVISION = Cause("wrong-operation", "One step multiplies where it should divide, or the reverse.")
_PRODUCT = Cause("elementwise-product", "One matrix product (@) is taken entry by entry (*).")
_CONSTANT = Cause("wrong-constant", "One constant, power or index differs from the formula's.")
_AXIS = Cause("wrong-axis", "One sum, mean or maximum runs along the wrong axis.")
_TRANSPOSE = Cause(
    "wrong-transpose", "One matrix is transposed where it should not be, or the reverse."
)
_ORDER = Cause("wrong-product-order", "One matrix product has its factors in the wrong order.")
_TERM = Cause("term-left-out", "One term of a sum or difference is left out.")
_FACTOR = Cause("factor-left-out", "One factor, divisor or power is left out.")
_COMPARISON = Cause("wrong-comparison", "One comparison points the wrong way.")
_EXTREME = Cause(
    "wrong-extreme", "One step takes the largest where the smallest is due, or the reverse."
)
_MEAN = Cause("sum-or-mean", "One step sums where it should average, or the reverse.")

_OPERATORS: dict[type, tuple[type[ast.operator], Cause]] = {
    ast.Add: (ast.Sub, _SIGN),
    ast.Sub: (ast.Add, _SIGN),
    ast.Mult: (ast.Div, _DIVISION),
    ast.Div: (ast.Mult, _DIVISION),
    ast.MatMult: (ast.Mult, _PRODUCT),
}
_COMPARISONS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_COMPARISONS |= {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}
_OPPOSITES = {"sum": ("mean", _MEAN), "mean": ("sum", _MEAN)}
for _low, _high in (("min", "max"), ("argmin", "argmax"), ("minimum", "maximum")):
    _OPPOSITES |= {_low: (_high, _EXTREME), _high: (_low, _EXTREME)}
_DROPPABLE_CALLS = {"log": "a logarithm", "exp": "an exp", "sqrt": "a square root"}
_DROPPABLE_CALLS |= {"abs": "an absolute value", "inv": "a matrix inverse", "tanh": "a tanh"}


@dataclass(frozen=True)
class Mutant:
    label: str  # As "n - 1 => n + 1". It quotes the reference, so it is for staff alone.
    cause: Cause
    code: CodeType  # Redefines one function, when run in a copy of the reference's namespace.


def mutants_of(module: ast.Module, function: str) -> list[Mutant]:
    """Mutants of the function and of the private helpers that it calls."""
    definitions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    names = [function]
    for name in names:
        used = [node.id for node in ast.walk(definitions[name]) if isinstance(node, ast.Name)]
        names += [
            n for n in dict.fromkeys(used) if n[0] == "_" and n in definitions and n not in names
        ]
    mutants: dict[str, Mutant] = {}
    for name in names:
        definition = copy.deepcopy(definitions[name])
        for change, cause in (m for node in definition.body for m in _mutate_in_place(node)):
            label = next(
                label
                for repeat in range(1, 1000)
                if (label := change + (f" #{repeat}" if repeat > 1 else "")) not in mutants
            )
            tree = ast.fix_missing_locations(ast.Module([definition], []))
            mutants[label] = Mutant(label, cause, compile(tree, "<mutant>", "exec"))
    return list(mutants.values())


def _mutate_in_place(parent: ast.AST) -> Iterator[tuple[str, Cause]]:
    """Yields while the tree holds each change, and puts the original back."""
    for field, value in ast.iter_fields(parent):
        children = value if isinstance(value, list) else [value]
        for index, child in enumerate(children):
            if not isinstance(child, ast.AST) or field == "annotation":
                continue
            for changed, cause in _changes(child, parent):
                before = _context(child, parent)
                _put(parent, field, index, changed)
                yield f"{before} => {_context(changed, parent, child)}", cause
                _put(parent, field, index, child)
            yield from _mutate_in_place(child)


def _put(parent: ast.AST, field: str, index: int, node: ast.AST) -> None:
    if isinstance(getattr(parent, field), list):
        getattr(parent, field)[index] = node
    else:
        setattr(parent, field, node)


def _context(node: ast.AST, parent: ast.AST, original: ast.AST | None = None) -> str:
    """A bare constant says nothing about where it stands, so its parent is shown."""
    bare = isinstance(original or node, ast.Constant)
    return ast.unparse(parent if bare else node).partition("\n")[0]


def _changes(node: ast.AST, parent: ast.AST) -> Iterator[tuple[ast.AST, Cause]]:
    if isinstance(parent, ast.keyword) and parent.arg == "axis":
        if isinstance(node, ast.Constant | ast.UnaryOp):
            yield ast.Constant(int(ast.unparse(node) == "0")), _AXIS
            yield ast.Constant(None), _AXIS
        return
    match node:
        case ast.BinOp():
            yield from _changes_of_operation(node)
        case ast.AugAssign(target, operator, value) if type(operator) in _OPERATORS:
            other, cause = _OPERATORS[type(operator)]
            yield ast.AugAssign(target, other(), value), cause
        case ast.UnaryOp(ast.USub(), operand):
            yield operand, _SIGN
        case ast.Constant(number) if type(number) in (int, float):
            yield ast.Constant(number + 1), _CONSTANT  # type: ignore[operator]
        case ast.Compare(left, [operator], right) if type(operator) in _COMPARISONS:
            yield ast.Compare(left, [_COMPARISONS[type(operator)]()], right), _COMPARISON
        case ast.Attribute(value, "T"):
            yield value, _TRANSPOSE
        case ast.Attribute(value, name, ast.Load()) if name in _OPPOSITES:
            yield ast.Attribute(value, _OPPOSITES[name][0], ast.Load()), _OPPOSITES[name][1]
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), [argument]) if (
            name in _DROPPABLE_CALLS
        ):
            hint = f"One step is left out: {_DROPPABLE_CALLS[name]}."
            yield argument, Cause("step-left-out", hint)


def _changes_of_operation(node: ast.BinOp) -> Iterator[tuple[ast.AST, Cause]]:
    if type(node.op) in _OPERATORS:
        other, cause = _OPERATORS[type(node.op)]
        yield ast.BinOp(node.left, other(), node.right), cause
    dropped = _TERM if isinstance(node.op, ast.Add | ast.Sub) else _FACTOR
    yield node.left, dropped
    if isinstance(node.op, ast.Add | ast.Mult | ast.MatMult):
        yield node.right, dropped
    if isinstance(node.op, ast.MatMult):
        yield ast.BinOp(node.right, node.op, node.left), _ORDER
        # By convention a capital marks a matrix. A vector is its own transpose.
        if isinstance(node.right, ast.Name) and node.right.id[0].isupper():
            transposed = ast.Attribute(node.right, "T", ast.Load())
            yield ast.BinOp(node.left, node.op, transposed), _TRANSPOSE
