"""Lists the operations in a piece of code, with one name for synonyms such as `dot` and `@`."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from tightbound.core.repair.data_flow import data_nodes
from tightbound.core.repair.units import Unit, is_display
from tightbound.core.submission.syntax import called_name

_SYNONYMS = {
    word: group.split()[0]
    for group in """MatMult dot matmul einsum outer inner|Pow square power pow|Mult multiply|
    Div divide|Eq NotEq Is IsNot|Lt LtE Gt GtE|In NotIn|
    inv solve pinv lstsq cholesky solve_triangular cho_solve|det slogdet|eig eigh eigvalsh svd|
    sum mean average trace|exp logaddexp logsumexp softmax log_softmax expit|
    log log2 log10 xlogy log1p rel_entr|max min amax amin argmax argmin|
    sort sorted argsort sort_values|eye identity diag|norm cdist sqrt|std var|cov corrcoef|
    abs absolute|logpdf pdf multivariate_normal|append extend add insert""".split("|")
    for word in group.split()
}
_ONLY_SHOW = "print show figure subplots gca gcf tight_layout".split()


def operations_in(units: Sequence[Unit]) -> list[str]:
    """Return the names of the operators, calls, indexings and loops that code applies to data."""
    return list(operation_nodes(units).values())


def operation_nodes(units: Sequence[Unit]) -> dict[ast.AST, str]:
    """Return the syntax nodes that apply an operation to data, each with the operation's name."""
    names: dict[ast.AST, str] = {}
    helpers = {unit.name for unit in units if unit.is_suspect}
    for unit in (unit for unit in units if unit.is_suspect):
        nodes = [*(site.node for site in unit.sites), *unit.statements]
        variables = {node.arg for node in ast.walk(unit.node) if isinstance(node, ast.arg)}
        variables |= {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        # Where a plot is the answer, a fixed label is work too.
        shown = {getattr(each, "value", None) for each in unit.statements if is_display(each)}
        for node in nodes:
            name = _name_of(node)
            is_on_data = any(getattr(part, "id", "") in variables for part in ast.walk(node))
            is_a_helper = name in helpers and name != unit.name  # Its own operations count.
            if name and not is_a_helper and (is_on_data or (node in shown and name != "format")):
                names[node] = "recursion" if name == unit.name else _SYNONYMS.get(name, name)
    return names


def unread_parameters(units: Sequence[Unit], function: str) -> set[int]:
    """Return the positions of the parameters that a function ignores, or takes only the size of."""
    unread: set[int] = set()
    for unit in (unit for unit in units if unit.name == function):
        definition = unit.node.value if isinstance(unit.node, ast.Assign) else unit.node
        if isinstance(definition, (ast.FunctionDef, ast.Lambda)):
            read = {getattr(node, "id", "") for node in data_nodes(definition)}
            unread |= {i for i, each in enumerate(definition.args.args) if each.arg not in read}
    return unread


def _name_of(node: ast.AST) -> str:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op) | ast.Compare(ops=[op, *_]):
            return type(op).__name__
        case ast.JoinedStr() | ast.Call(ast.Name("print"), [_, _, *_]):
            return "format"
        case ast.Call():
            name = called_name(node).removeprefix("set_")
            return "" if name in _ONLY_SHOW else name
        case ast.For() | ast.While() | ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
            return "loop"
        case ast.Subscript(ast.Attribute(attr="shape")):
            return ""
        case ast.Subscript() | ast.Attribute(ctx=ast.Store()):
            return "index"
    return ""
