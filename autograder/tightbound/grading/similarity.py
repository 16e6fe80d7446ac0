"""Measures how similar two functions are, by their operations and by what feeds each of them."""

from __future__ import annotations

import ast
import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from tightbound.core.diagnosis.operations import operation_nodes
from tightbound.core.repair.data_flow import is_a_size, written_by
from tightbound.core.repair.units import Unit
from tightbound.core.submission.syntax import called_name, names_in

# An operation, such as "exp", or a link to one from an argument's position or another operation.
Feature = str | tuple[int | str, str]

# These only hold or rearrange values, so a link leads through them.
_PLUMBING = """len range enumerate zip float int list tuple copy astype array asarray zeros ones
    empty full zeros_like ones_like empty_like reshape ravel flatten squeeze atleast_1d atleast_2d
    expand_dims column_stack stack vstack hstack concatenate transpose tile arange item tolist
    """.split()
_PASSING_ON = {*_PLUMBING, "loop", "index", "append"}
# How much an operation says of what the code is for. Any other weighs 1.
_WEIGHTS: dict[int | str, float] = {
    **dict.fromkeys("Add Sub Mult Div Pow MatMult sum Lt Eq And Or loop index append".split(), 0.3),
    **dict.fromkeys(_PLUMBING, 0),
}
_LINK = 0.35  # A link weighs this share of its two ends. An argument's end weighs 1.


def similarity(one: set[Feature], other: set[Feature]) -> float:
    """Return the weighted Jaccard index of two functions' features, from 0 to 1."""
    return _weight(one & other) / (_weight(one | other) or 1)


def _weight(features: set[Feature]) -> float:
    operations = (_WEIGHTS.get(each, 1) for each in features if isinstance(each, str))
    ends = (end for each in features if isinstance(each, tuple) for end in each)
    return math.fsum(operations) + _LINK * math.fsum(_WEIGHTS.get(end, 1) for end in ends)


def features_of(units: Sequence[Unit], function: str) -> set[Feature]:
    """Return a function's operations, and their links: `exp(x).sum()` has 0-exp and exp-sum."""
    operations = operation_nodes(units)
    inputs = _Inputs([unit for unit in units if unit.is_suspect], function, operations)
    features: set[Feature] = set(operations.values())
    for node, name in operations.items():
        if name not in _PASSING_ON:
            features.update((each, name) for each in inputs.among(*ast.iter_child_nodes(node)))
        elif isinstance(node, ast.Subscript):  # Looking up by a value, as in `centres[labels]`.
            features.update((each, name) for each in inputs.among(node.slice))
    return features


class _Inputs:
    """Finds the arguments and operations whose results reach an expression directly."""

    def __init__(self, units: list[Unit], function: str, operations: dict[ast.AST, str]) -> None:
        self._operations = operations
        self._positions: dict[str, int] = {}
        self._values: dict[str, list[ast.AST]] = defaultdict(list)  # All that a name is given.
        helpers = {u.name: u.node for u in units if isinstance(u.node, ast.FunctionDef)}
        for unit in units:
            for node in ast.walk(unit.node):
                self._note(node, unit.name, helpers)
                if isinstance(node, ast.arguments) and unit.name == function:
                    self._positions = self._positions or {a.arg: i for i, a in enumerate(node.args)}
        self._assigned_to = functools.cache(lambda name: self._outermost(self._values[name]))
        self._of_variable = functools.cache(self._behind)

    def _note(self, node: ast.AST, owner: str, helpers: dict[str, ast.FunctionDef]) -> None:
        match node:
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Expr(value):
                for name in written_by(node):
                    self._values[name].append(node if node in self._operations else value)
            case ast.For(target, items) | ast.comprehension(target, items):
                for name in names_in(target):
                    self._values[name].append(items)
            case ast.Return(ast.expr() as value):
                self._values[owner].append(value)
            case ast.Call(args=arguments) if helper := helpers.get(called_name(node)):
                for parameter, value in zip(helper.args.args, arguments, strict=False):
                    self._values[parameter.arg].append(value)

    def among(self, *nodes: ast.AST) -> set[int | str]:
        """Return the argument positions and the operations that these expressions come from."""
        operations, variables = self._outermost(nodes)
        return set[int | str](operations).union(*map(self._of_variable, variables))

    def _behind(self, variable: str) -> set[int | str]:
        found: set[int | str] = set()
        pending, seen = [variable], {variable}
        while pending:
            operations, variables = self._assigned_to(pending.pop())
            found |= operations
            pending += variables - seen
            seen |= variables
        return found.union(self._positions[name] for name in seen if name in self._positions)

    def _outermost(self, nodes: Iterable[ast.AST]) -> tuple[set[str], set[str]]:
        """Return the operations and variables in expressions, but none inside an operation."""
        operations, variables, pending = set(), set(), list(nodes)
        while pending:
            node = pending.pop()
            if node in self._operations and self._operations[node] not in _PASSING_ON:
                operations.add(self._operations[node])
            elif isinstance(node, ast.Name):
                variables.add(node.id)
            elif not is_a_size(node):
                pending += ast.iter_child_nodes(node)
        return operations, variables
