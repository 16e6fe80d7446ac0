"""Lists the edits that are worth trying, the likeliest first, and compiles them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tightbound.core.repair import call_edits, expression_edits, insertions, statement_edits
from tightbound.core.repair.edits import NAME, Edit, Versions
from tightbound.core.repair.scope import Scope
from tightbound.core.repair.units import Site, Unit, applied, is_read, line_of_step, one_of
from tightbound.core.running.probes import Patch
from tightbound.core.submission.parsing import PARSE_ERRORS

CANDIDATE_STEPS = 100  # What trying one edit costs the search's budget, beside running it.


class Candidate(NamedTuple):
    """A compiled edit to try. Several share one `patch`, and `choice` selects this one."""

    edit: Edit
    patch: Patch
    choice: int

    @property
    def steps(self) -> int:
        """The cost of compiling this edit, in steps of the search's budget."""
        return CANDIDATE_STEPS + (0 if self.choice else len(self.patch[2]) // 10)


class Candidates:
    """Generates the edits to try on a student's function, the likeliest first.

    Statements with a higher `suspicion` are edited sooner. The `doubted` ones lead to a wrong
    value, and the `nearest` to the first such value.
    """

    def __init__(
        self,
        scopes: Mapping[Unit, Scope],
        suspicion: Mapping[ast.stmt, float],
        doubted: Collection[ast.AST],
        nearest: Collection[ast.AST] = (),
    ) -> None:
        self._scopes = scopes
        self._reached = suspicion.keys()
        sites = [(u, site) for u in scopes for site in u.sites if site.statement in suspicion]
        sites.sort(key=lambda each: -suspicion[each[1].statement])
        self._likely = [each for each in sites if each[1].statement in doubted]
        self._nearest = nearest or doubted
        self._unlikely = [each for each in sites if each[1].statement not in doubted]

    def in_rounds(self) -> Iterator[Iterator[Candidate]]:
        """Yield groups of edits to try in turn: replacements first, then those that add code."""
        likely, unlikely = self._likely, self._unlikely
        yield _compiled(
            self._of_expressions(likely, expression_edits.replacements),
            self._of_statements(statement_edits.replacements),
        )
        yield _compiled(self._of_expressions(unlikely, expression_edits.replacements))
        yield _compiled(self._of_statements(call_edits.in_every_like_call))
        near = [each for each in likely if each[1].statement in self._nearest]
        farther = [each for each in likely if each[1].statement not in self._nearest]
        yield _compiled(self._of_expressions(near, insertions.steps_left_out), inserts=True)
        yield _compiled(self._of_statements(statement_edits.additions), inserts=True)
        yield _compiled(self._of_expressions(near, insertions.terms_left_out), inserts=True)
        yield _compiled(self._of_expressions(farther, insertions.steps_left_out), inserts=True)
        yield _compiled(self._of_expressions(farther, insertions.terms_left_out), inserts=True)
        yield _compiled(self._of_expressions(unlikely, insertions.steps_left_out), inserts=True)
        guards = (statement_edits.guards(*each, self._reached) for each in self._scopes.items())
        yield _compiled(*guards, inserts=True)

    def removals(self) -> Iterator[Candidate]:
        """Yield the edits that delete a `while` loop, or a function's unnested statement."""
        return _compiled(self._of_statements(statement_edits.removals))

    def _of_expressions(
        self, sites: Sequence[tuple[Unit, Site]], versions: Callable[[Site, Scope], Versions]
    ) -> Iterator[list[Edit]]:
        for unit, site in sites:
            found = list(versions(site, self._scopes[unit].at(site.statement)))
            line = line_of_step(site.node)
            if found and is_read(site.node):
                changes = [(site.slot, one_of([new for _, new in found]))]
                yield [Edit(kind, unit, line, changes) for kind, _ in found]
            else:
                yield from ([Edit(k, unit, line, [(site.slot, n)])] for k, n in found)

    def _of_statements(self, edits: Callable[..., Iterator[Edit]]) -> Iterator[list[Edit]]:
        for unit, scope in self._scopes.items():
            yield from ([edit] for edit in edits(unit, scope, self._reached))


def _compiled(*sources: Iterable[list[Edit]], inserts: bool = False) -> Iterator[Candidate]:
    """Compile each group of edits once and yield its candidates, skipping invalid code."""
    for group in (group for source in sources for group in source):
        try:
            with applied(group[0].changes):
                patch = group[0].unit.patch()
        except (*PARSE_ERRORS, TypeError):
            continue  # Such as a `break` that has been moved out of its loop.
        for choice, edit in enumerate(group):
            adds_code = inserts and edit.cause != NAME
            yield Candidate(edit._replace(is_insertion=adds_code), patch, choice)
