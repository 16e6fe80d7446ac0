"""Loads an assignment's forms.py, which says how answers are read and gives none away."""

from __future__ import annotations

import collections
import runpy
from pathlib import Path
from typing import Any

from tightbound.core.checking.answers import Form
from tightbound.core.checking.conform import conform
from tightbound.core.checking.table_details import with_the_unasked_of


class Forms:
    """An assignment's forms.py: how to read short answers, and normalise non-unique results.

    `forms.pca_eig(result)` gives the standard form, which all right results of `pca_eig` share.
    """

    def __init__(self, path: Path) -> None:
        self._namespace = runpy.run_path(str(path)) if path.is_file() else {}
        self._tuples = {
            function: collections.namedtuple(function, names)
            for function, names in self._namespace.get("RETURNS", {}).items()
        }
        # For a function that returns a table, what of it students were not told, and so is free.
        self.unasked: dict[str, list[str]] = {}
        self.variables: dict[str, Form] = {
            name: form for name, form in self._namespace.items() if isinstance(form, Form)
        }

    def __getattr__(self, function: str) -> Any:
        if function.startswith("_") or function not in self._namespace:
            raise AttributeError(f"forms.py defines no {function}")
        return lambda result: self.standard(function, result)

    def __deepcopy__(self, memo: Any) -> Forms:
        return self

    def variables_of(self, question: str) -> list[str]:
        """Return the variables that answer a self-check question. A function has none."""
        return [name for name in self.variables if f"{name}_".startswith(f"{question}_")]

    def names(self, function: str) -> tuple[str, ...]:
        """Return the names that forms.py gives to the values in a function's returned tuple."""
        return getattr(self._tuples.get(function), "_fields", ())

    def conform(self, function: str, got: Any, like: Any) -> Any:
        """Return a function's result with the type and shape of `like`, or raise a Failure."""
        label = f"The result of {function}"
        got = conform(got, like, label, self.names(function))
        if unasked := self.unasked.get(function):
            got = with_the_unasked_of(got, like, unasked)
        return self.named(function, got)

    def standard(self, function: str, result: Any) -> Any:
        """Normalise a function's result, as by fixing signs, if forms.py has a rule for it."""
        if function not in self._namespace:
            return result
        return self.named(function, self._namespace[function](result))

    def in_standard_form(self, function: str, got: Any, like: Any) -> Any:
        """Convert a result to the type and shape of `like`, and normalise it as forms.py says."""
        return self.standard(function, self.conform(function, got, like))

    def named(self, function: str, result: Any) -> Any:
        """Return a function's tuple of results as a named tuple, if forms.py names its values."""
        if isinstance(result, tuple) and 0 < len(result) == len(self.names(function)):
            return self._tuples[function](*result)
        return result
