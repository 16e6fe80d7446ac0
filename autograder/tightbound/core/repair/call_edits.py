"""Edits to a call: another function, other arguments or other options."""

from __future__ import annotations

import ast
import itertools
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any

from tightbound.core.findings import Cause
from tightbound.core.repair import edits as kinds
from tightbound.core.repair.edits import Edit, Versions
from tightbound.core.repair.scope import Scope
from tightbound.core.repair.units import Site, Unit, altered, fill, is_read, statement_of
from tightbound.core.submission.syntax import called_name

# Students take the functions of one group for each other.
_CONFUSED = [
    group.split()
    for group in """sum mean prod cumsum max|min max|argmin argmax min|max argmax|minimum maximum|
    any all|nanmean nanmedian|sin cos|std var|log log2 log10 log1p exp|sqrt square|
    dot outer multiply|inner outer|zeros ones eye|empty zeros|empty_like zeros_like|
    zeros_like ones_like|eig eigh|inv pinv transpose|det trace|sort argsort|tanh cosh sinh|
    floor ceil|mean median|diag trace|hstack vstack column_stack|cov corrcoef|
    softmax log_softmax|norm sum|randint integers|rand random|randn standard_normal|
    append extend add remove|add update|append appendleft|pop popleft remove|sum len|
    int round float|lower upper|strip lstrip rstrip|
    sorted list set tuple reversed|sort reverse|keys values items|startswith endswith|
    find rfind index count|isalpha isalnum isdigit|islower isupper|bisect_left bisect_right|
    union intersection difference|count size nunique sum mean|idxmin idxmax max|head tail|
    nlargest nsmallest|first last|agg transform|loc iloc|isna notna|ffill bfill|
    title capitalize|lt le gt ge|eq ne|diff pct_change|cumsum cummax|sort_values sort_index|
    pivot pivot_table|stack unstack|cut qcut|contains startswith fullmatch""".split("|")
]
_REDUCTIONS = """sum mean max min argmax argmin std var norm logsumexp softmax log_softmax cumsum
    average prod amax amin any all sort argsort stack concatenate flip reduce
    take compress delete""".split()
_GUARDS = ("clip", "maximum", "max", "round", "around", "nan_to_num")
_AXES = ["axis=0", "axis=-1", "axis=-1, keepdims=True"]
_ALONG_AN_AXIS = [(kinds.AXIS, text) for text in (*_AXES, "keepdims=True")]
_OF_TABLES = {
    "merge": "how='left' how='right' how='outer'",
    "join": "how='inner' how='outer'",
    "concat": "ignore_index=True axis=1",
    "reset_index": "drop=True",
    "groupby": "as_index=False dropna=False",
    "drop_duplicates": "keep='last' keep=False",
    "duplicated": "keep='last' keep=False",
    "dropna": "how='all' axis=1",
    "value_counts": "normalize=True dropna=False",
    "pivot_table": "aggfunc='sum' aggfunc='count' fill_value=0",
    "unstack": "fill_value=0",
    "crosstab": "normalize='index' normalize='columns'",
    "rolling": "min_periods=1 center=True",
    "rank": "ascending=False method='min' method='dense' method='first'",
    "nlargest": "keep='all'",
    "cut": "right=False include_lowest=True",
    "between": "inclusive='left' inclusive='neither'",
    "to_datetime": "dayfirst=True errors='coerce'",
    "to_numeric": "errors='coerce'",
    "contains": "case=False regex=False na=False",
}
_FORGOTTEN_OPTIONS: dict[str, list[tuple[Cause, str]]] = {
    "cov": [(kinds.DIVISOR, "ddof=0"), (kinds.OPTION, "rowvar=False")],
    "std": [(kinds.DIVISOR, "ddof=0"), (kinds.DIVISOR, "ddof=1")],
    "var": [(kinds.DIVISOR, "ddof=0"), (kinds.DIVISOR, "ddof=1")],
    "corrcoef": [(kinds.OPTION, "rowvar=False")],
    "svd": [(kinds.OPTION, "full_matrices=False")],
    "cholesky": [(kinds.OPTION, "lower=True")],
    "solve_triangular": [(kinds.OPTION, "lower=True")],
    "sorted": [(kinds.ORDER, "reverse=True")],
    "sort": [(kinds.ORDER, "reverse=True")],
    "max": [(kinds.OPTION, "key=len")],
    "enumerate": [(kinds.COUNT, "start=1")],
    "zeros_like": [(kinds.OPTION, "dtype=float")],
    **{name: [(kinds.OPTION, o) for o in text.split()] for name, text in _OF_TABLES.items()},
    "sort_values": [(kinds.ORDER, "ascending=False")],
}
_FORGOTTEN_ARGUMENTS = {"pop": ["0"], "get": ["0"], "range": ["-1"], "round": ["1", "2"]}


def other_calls(node: ast.Call, scope: Scope) -> Versions:
    """Yield variants of a call, each with another function, other arguments or other options."""
    yield from _other_functions(node, scope)
    yield from _other_arguments(node, scope)
    yield from _other_options(node, scope)


def in_every_like_call(unit: Unit, scope: Scope, reached: Container[ast.stmt]) -> Iterator[Edit]:
    """Yield edits for a slip that is repeated, such as `log` for `log2` or the wrong axis."""
    by_name: dict[str, list[Site]] = defaultdict(list)
    for site in unit.sites:
        if isinstance(site.node, ast.Call) and site.statement in reached:
            by_name[called_name(site.node)].append(site)
    along = [s for name in _REDUCTIONS for s in by_name.get(name, ()) if _has_an_axis(s.node)]
    groups = [(sites, _other_names_and_options) for sites in by_name.values()]
    for sites, versions in [*groups, (along, _other_axes)]:
        if len(sites) > 1:
            for together in zip(*(versions(site.node, scope) for site in sites), strict=False):
                changes = [(s.slot, new) for s, (_, new) in zip(sites, together, strict=True)]
                yield Edit(together[0][0], unit, min(s.node.lineno for s in sites), changes)


def _other_names_and_options(node: Any, scope: Scope) -> Versions:
    for kind, text in _FORGOTTEN_OPTIONS.get(called_name(node), []):
        yield kind, _with_options(node, text)
    yield from _other_functions(node, scope)


def _has_an_axis(node: Any) -> bool:
    return any(keyword.arg == "axis" for keyword in node.keywords)


def _other_axes(node: Any, scope: Scope) -> Versions:
    yield from ((kinds.AXIS, _with_options(node, text)) for text in _AXES)


def _with_options(node: ast.Call, text: str) -> ast.Call:
    """Return a copy of a call with these keyword arguments, in place of any of the same name."""
    added = fill(f"f({text})", node).keywords
    kept = (old for old in node.keywords if all(old.arg != new.arg for new in added))
    return altered(node, keywords=[*kept, *added])


def swaps(items: list[Any]) -> Iterator[list[Any]]:
    """Yield copies of a list, each with two of its first four items exchanged."""
    for i, j in itertools.combinations(range(min(len(items), 4)), 2):
        order = list(items)
        order[i], order[j] = order[j], order[i]
        yield order


def _other_functions(node: ast.Call, scope: Scope) -> Versions:
    name, function = called_name(node), node.func
    others = [other for group in _CONFUSED if name in group for other in group]
    others += sorted(scope.functions) if name in scope.functions else []
    field = "attr" if isinstance(function, ast.Attribute) else "id"
    for other in dict.fromkeys(others):
        if other != name:
            yield kinds.CALL, altered(node, func=altered(function, **{field: other}))
    if name in ("max", "min") and len(node.args) == 2:
        yield kinds.OPERATOR, fill("a + b", *node.args)
    if name in ("ones", "ones_like"):
        yield kinds.CALL, fill("np.eye(len(a))", node)
    if name in ("copy", "array") and scope.has_arrays:
        yield kinds.START, fill("np.zeros_like(a)", node)
    if name in ("full", "array", "arange") and (seen := scope.values.get(node)) and seen.is_integer:
        yield kinds.INTEGERS, fill("np.asarray(a, float)", node)
    match node:
        case ast.Call(ast.Attribute(ast.Name("math"))):
            yield kinds.CALL, altered(node, func=fill(f"np.{name}", node))
        case ast.Call(ast.Attribute(items, "insert"), [_, item]):
            yield kinds.ORDER, fill("a.append(b)", items, item)
        case ast.Call(ast.Attribute(items, "sort"), []):
            yield kinds.RESULT, altered(node, func=fill("sorted", node), args=[items])
        case ast.Call(ast.Name("list"), [item]):
            yield kinds.CALL, fill("[a]", item)
        case ast.Call(ast.Name(), [index]) if name in scope.variables:
            yield kinds.INDEX, fill("a[b]", function, index)


def _other_arguments(node: ast.Call, scope: Scope) -> Versions:
    name, args = called_name(node), node.args
    inputs = [*args[:2], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
    inputs = [each for each in inputs if each in scope.values and is_read(each)]
    is_guard = name in _GUARDS and len(args) > 1 and scope.has_arrays
    yield from ((kinds.GUARD if is_guard else kinds.EXTRA, each) for each in inputs)
    yield from ((kinds.ORDER, altered(node, args=order)) for order in swaps(args))
    if name == "reshape" and inputs:
        yield kinds.TRANSPOSE, fill("np.transpose(a)", inputs[-1])
    if name in ("zeros", "ones", "empty") and len(args) > 1:
        yield kinds.SHAPE, altered(node, args=[altered(fill("()", node), elts=args)])
    if name in ("dot", "matmul") and len(args) == 2:
        yield kinds.TRANSPOSE, altered(node, args=[fill("a.T", arg) for arg in args])
    if len(args) > 1 or (args and isinstance(node.func, ast.Attribute) and not scope.has_arrays):
        yield kinds.EXTRA, altered(node, args=args[:-1])
    if name == "range":
        yield kinds.COUNT, altered(node, args=args[1:] or [fill("1", node), *args])
    forgotten = _FORGOTTEN_ARGUMENTS.get(name, [])
    if name in scope.functions:
        forgotten = [*scope.variables, *(f"{each} + 1" for each in scope.holding("number"))]
    for text in forgotten:
        yield kinds.OPTION, altered(node, args=[*args, statement_of(text, node).value])


def _other_options(node: ast.Call, scope: Scope) -> Versions:
    for keyword in node.keywords:
        kind = kinds.AXIS if keyword.arg in ("axis", "keepdims") else kinds.OPTION
        yield kind, altered(node, keywords=[each for each in node.keywords if each is not keyword])
    name = called_name(node)
    options = _ALONG_AN_AXIS if name in _REDUCTIONS and scope.has_arrays else []
    for kind, text in [*_FORGOTTEN_OPTIONS.get(name, []), *options]:
        if len((new := _with_options(node, text)).keywords) > len(node.keywords):
            yield kind, new
