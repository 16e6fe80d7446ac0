"""Which outside packages an assignment needs, and what pip calls them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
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
    parts = {part for path in files for part in path.relative_to(assignment.course.root).parts}
    own = {part.removesuffix(".py") for part in parts} | {"tightbound", *sys.stdlib_module_names}
    found = {
        name: f"{path} line {line}"
        for path in files
        if path.suffix == ".py" and path != assignment.stub
        for name, line in imports_of(path).items()
        if name not in own
    }
    return found | dict.fromkeys(assignment.packages, str(assignment.course.root / "grading.yml"))


def unlisted_imports(assignment: Assignment) -> Iterator[str]:
    """A problem for each package that the reference's answers use and students could not."""
    reference = Outline(assignment.reference)
    provided = (name.partition("/")[0].removesuffix(".py") for name in assignment.provided_files())
    allowed = {
        *sys.stdlib_module_names,
        *PACKAGES,
        *inert.PACKAGES,
        *assignment.packages,
        *provided,
    }
    for used in reference.reach(assignment.settings.questions):
        for name, line in imports_in(reference.binders[used]).items():
            if name not in allowed:
                yield (
                    f"{reference.path} line {line} imports {name}, which grading would lack. Add "
                    f"`packages: [{name}]` to the assignment at {assignment.place_of()}."
                )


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
