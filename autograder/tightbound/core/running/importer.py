"""Serves a submission's own modules from memory, and turns away refused imports."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

# The real module needs a browser. The text bar takes the same calls.
_TEXT_PROGRESS = [compile("from tqdm.std import tqdm, trange; tqdm_notebook = tqdm", "", "exec")]


class RefusedImport(ImportError):
    pass


def refused_among(module: str, refused: Iterable[str]) -> str | None:
    return next((name for name in refused if f"{module}.".startswith(f"{name}.")), None)


class Importer(MetaPathFinder, Loader):
    def __init__(self, helpers: dict[str, list[CodeType]], refused: Sequence[str]) -> None:
        self.helpers = {"tqdm.notebook": _TEXT_PROGRESS, **helpers}
        self.packages = {name[:i] for name in helpers for i, c in enumerate(name) if c == "."}
        self.refused = refused
        self.modules: list[ModuleType] = []

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if refused_among(name, self.refused):
            raise RefusedImport(f"{name} is not allowed in this course", name=name)
        if name in self.helpers or name in self.packages:
            return ModuleSpec(name, self, is_package=name in self.packages)
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.modules.append(module)
        module.__file__ = f"{module.__name__}.py"
        for code in self.helpers.get(module.__name__, []):
            with contextlib.suppress(Exception, SystemExit):
                exec(code, vars(module))

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def remove(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        for module in self.modules:
            sys.modules.pop(module.__name__, None)
