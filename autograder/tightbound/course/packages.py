"""Which outside packages an assignment needs, and what pip calls them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from importlib.metadata import packages_distributions
from pathlib import Path

from tightbound.core.loading import inert
from tightbound.core.loading.importer import PACKAGES
from tightbound.core.submission.program import Program
from tightbound.course.markers import has_markers, only_for_the_graders
from tightbound.course.mentions import imports_of
from tightbound.course.outline import Outline
from tightbound.errors import TightboundError

ALWAYS_AVAILABLE = {*sys.stdlib_module_names, *PACKAGES, *inert.PACKAGES}
# Known without being installed.
_DISTRIBUTIONS = {"pandas": "pandas", "sklearn": "scikit-learn"}
# An autograder's own needs, which no answer imports.
_TOOLS = re.compile(r"otter|nb|jupyter|ipy|notebook|pytest|pip$|setuptools|wheel|tightbound")


def implied_packages(
    reference: Path, student_files: Iterable[Path], answers: Iterable[str]
) -> set[str]:
    """Return the extra packages that the students' files or the reference's answers import.

    pandas counts wherever the reference imports it, since an answer may be handed a table.
    """
    names = {name for path in student_files for name in imports_of(path)}
    names |= imports_of(reference).keys() & {"pandas"}
    if imports_of(reference).keys() - ALWAYS_AVAILABLE:
        outline = Outline(reference)
        if has_markers(outline):  # Then all the rest of it is the starter.
            answers = outline.binders.keys() - only_for_the_graders(outline)
        program = Program.of(reference.name, outline.text)
        reach = program.reach(*answers)
        behind = (each for each in program.statements if each.binds & reach)
        names.update(name.partition(".")[0] for each in behind for name in each.imports)
    return names - ALWAYS_AVAILABLE


def installed_from(requirements: Iterable[str]) -> list[str]:
    """Return the import names of those of pip's requirements that are here, and are no tools."""
    from packaging.utils import canonicalize_name  # Grading imports this module, and needs none.

    named = (re.match(r"\s*([\w.-]*)", each) for each in requirements)
    wanted = {canonicalize_name(each[1]) for each in named if each and not _TOOLS.match(each[1])}
    owners = packages_distributions().items() if wanted else ()
    names = {name for name, each in owners if not wanted.isdisjoint(map(canonicalize_name, each))}
    return sorted(n for n in names - ALWAYS_AVAILABLE if n.isidentifier() and n[0] != "_")


def distributions_of(names: Iterable[str], place: str) -> list[str]:
    """Return the pip names of imported packages. Raises, naming `place`, if one is missing."""
    found = []
    for name in names:
        known = (
            [_DISTRIBUTIONS[name]] if name in _DISTRIBUTIONS else packages_distributions().get(name)
        )
        if not known:
            raise TightboundError(
                f"{place} needs the package {name}, which is not installed here. Install it with "
                "pip, and name it as an import does."
            )
        found += known
    return list(dict.fromkeys(found))
