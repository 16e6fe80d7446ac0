"""Which outside packages an assignment needs, and what pip calls them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib.metadata import packages_distributions

from tightbound.core.loading import inert
from tightbound.core.loading.importer import PACKAGES
from tightbound.course.files import Assignment
from tightbound.course.mentions import imports_in, imports_of
from tightbound.course.outline import Outline
from tightbound.errors import TightboundError

# Known without being installed.
_DISTRIBUTIONS = {"pandas": "pandas", "sklearn": "scikit-learn"}


def imported_in_grading(assignment: Assignment) -> dict[str, str]:
    """The listed packages and those that the graders import, each with a place that asks for it."""
    files = assignment.grader_files()
    own = {*_own_modules(assignment), "tightbound", *sys.stdlib_module_names}
    found = {
        name: f"{path} line {line}"
        for path in files
        if path.suffix == ".py" and path != assignment.stub
        for name, line in imports_of(path).items()
        if name not in own
    }
    return found | dict.fromkeys(assignment.packages, str(assignment.course.root / "grading.yml"))


def implied_packages(assignment: Assignment) -> list[str]:
    """Those that the stub or the reference's answers import, so that students need them too."""
    usual = {*sys.stdlib_module_names, *PACKAGES, *inert.PACKAGES, *assignment.refused_imports}
    names = imports_of(assignment.stub).keys() - usual
    if imports_of(assignment.reference).keys() - usual:
        reference = Outline(assignment.reference)
        for used in reference.reach(assignment.settings.questions):
            names |= imports_in(reference.binders[used]).keys() - usual
    return sorted(names - _own_modules(assignment)) if names else []


def _own_modules(assignment: Assignment) -> set[str]:
    root = assignment.course.root
    parts = {part for path in assignment.grader_files() for part in path.relative_to(root).parts}
    return {part.removesuffix(".py") for part in parts}


def distributions_of(names: Iterable[str], place: str) -> list[str]:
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
