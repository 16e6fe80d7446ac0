"""Lists the edits worth trying, the likeliest first, and compiles them."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tightbound.core.checking.check import Call
from tightbound.core.checking.compare import as_array
from tightbound.core.repair import edits, expression_edits, statement_edits
from tightbound.core.repair.data_flow import counters_in, first_bound
from tightbound.core.repair.edits import Edit
from tightbound.core.repair.expression_edits import is_read
from tightbound.core.repair.scope import Scope, Value
from tightbound.core.repair.screening import Screen
from tightbound.core.repair.tracing import Comparison, is_watched
from tightbound.core.repair.units import Site, Unit, applied, one_of
from tightbound.core.running.probes import Patch
from tightbound.core.submission.parsing import PARSE_ERRORS

SORTS = {
    edits.REPLACES: (expression_edits.replacements, statement_edits.replacements),
    edits.WRAPS: (expression_edits.wrappings, statement_edits.additions),
    edits.ADDS: (expression_edits.additions, None),
}


@dataclass(eq=False)
class Candidate:
    edits: tuple[Edit, ...]
    patches: list[Patch]
    sort: int
    distance: float = np.inf  # From the right answer to the first call.
    is_known_mistake: bool = False

    @property
    def is_plain(self) -> bool:
        return len(self.edits) == 1 and self.sort == edits.REPLACES


@dataclass
class Candidates:
    units: Sequence[Unit]
    replaced: Sequence[str]  # The functions that the reference answers for.
    call: Call
    values: Comparison  # Of that call, after any earlier edit.
    is_in_shape: bool  # Whether that call's result has the right type and shape.
    is_named: bool

    def __post_init__(self) -> None:
        self._screen = Screen(self.values, self.is_named)
        watched = self.values.trace.watched
        self._values: dict[ast.AST, Value | None] = {each.node: each.value for each in watched}

    def of_sort(self, before: tuple[Edit, ...], sort: int) -> Iterator[Candidate]:
        """Each is one more edit after those `before`, which must be applied meanwhile."""
        for group in self._edits(before, sort):
            changes = group[0].changes
            if len(group) > 1:
                changes = [(changes[0][0], one_of([edit.changes[0][1] for edit in group]))]
            units = dict.fromkeys(each.unit for each in (*before, group[0]))
            try:
                with applied(changes):
                    patches = [unit.patch() for unit in units]
            except (*PARSE_ERRORS, TypeError):
                continue  # Such as a `break` that has been moved out of its loop.
            for choice, edit in enumerate(group):
                yield Candidate((*before, edit), [(*patch[:3], choice) for patch in patches], sort)

    def _edits(self, before: tuple[Edit, ...], sort: int) -> Iterator[list[Edit]]:
        """Those of one value come together.

        First what the first unknown values are made from, and last what leads to right ones.
        """
        of_expression, of_statements = SORTS[sort]
        scopes = {unit: self._scope(unit) for unit in self.units if unit.is_suspect}
        sites = [(unit, site) for unit in scopes for site in unit.sites()]
        sites.sort(key=lambda each: each[1].statement not in self.values.doubted)
        for cleared in (False, True):
            for unit, site in sites:
                is_its_turn = (site.statement in self.values.cleared) == cleared
                if is_its_turn and self._may_mend(site, sort):
                    found = [
                        Edit(kind, unit, site.node.lineno, [(site.slot, new)])
                        for kind, new in of_expression(site, scopes[unit].at(site.statement))
                    ]
                    yield from [found] if found and is_read(site.node) else ([e] for e in found)
            if of_statements and not cleared:
                for unit, scope in scopes.items():
                    yield from ([edit] for edit in of_statements(unit, scope))

    def _may_mend(self, site: Site, sort: int) -> bool:
        if sort == edits.REPLACES or not is_watched(site.node):
            return site.statement in self.values.trace.reached
        # Nothing is missing around a value that raised, nor inside a right one.
        is_inside = self.is_in_shape and site.node in self.values.inside_known
        return site.node in self._values and not is_inside

    def _scope(self, unit: Unit) -> Scope:
        nodes = list(ast.walk(unit.node))
        names = [node.arg for node in nodes if isinstance(node, ast.arg)]
        names += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        variables: dict[str, Value | None] = dict.fromkeys(name for name in names if name != "_")
        for node in nodes:
            if getattr(node, "id", "") in variables and node in self._values:
                variables[node.id] = self._values[node]  # type: ignore[attr-defined]
        if unit.name == self.call.function:
            for name, arg in zip(names, self.call.args, strict=False):
                if (array := as_array(arg)) is not None and not variables.get(name):
                    variables[name] = Value(array.shape, np.asarray(arg).dtype.kind in "biu")
        functions = frozenset([*(each.name for each in self.units), *self.replaced])
        stored = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
        attributes = frozenset(node.attr for node in stored)
        return Scope(
            values=self._values,
            variables=variables,
            functions=functions - {unit.name},
            attributes=attributes,
            doubted=(self.is_in_shape and self.values.doubted) or {*unit.statements()},
            bound=first_bound(unit),
            counters=counters_in(unit),
            read={n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)},
            is_plausible=self._screen.passes,
        )
