"""What ships in a release starts with nothing installed but NumPy, SciPy and pytest."""

import ast
import sys

from tightbound.course.files import ENGINE

SHIPPED = ["__init__.py", "checks.py", "core/**/*.py", "student/**/*.py", "lab/**/*.py"]


def imported_at_once(nodes):
    """Imports inside a function wait until it is called, and those for mypy never run."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        elif not isinstance(node, ast.FunctionDef):
            yield from imported_at_once(ast.iter_child_nodes(node))


def test_shipped_modules_import_no_other_package():
    found = {
        package: path.name
        for pattern in SHIPPED
        for path in ENGINE.glob(pattern)
        if path.name != "with_otter.py"  # Imported only where Otter is.
        for package in imported_at_once(ast.parse(path.read_text("utf-8")).body)
        if package not in sys.stdlib_module_names
    }
    assert {"numpy", "pytest"} <= found.keys() <= {"numpy", "scipy", "pytest", "tightbound"}, found
