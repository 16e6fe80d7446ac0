"""The course's own modules and data, which an assignment provides to every submission."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType

from tightbound.core.submission.source import Source, decode_source


class Provided:
    """The modules and data files that a course gives to every submission.

    They are `names` within `folder`, and by default all that it holds.
    """

    def __init__(self, folder: Path | None = None, names: Iterable[str] | None = None) -> None:
        self.folder = folder
        if names is None:
            paths = sorted(folder.rglob("*")) if folder else []
            names = (path.relative_to(folder or "").as_posix() for path in paths)
        shown = (
            name for name in names if not any(p.startswith((".", "__pyc")) for p in name.split("/"))
        )
        self.names = [name for name in shown if folder and (folder / name).is_file()]
        self._modules: dict[str, ModuleType] = {}
        self._is_entered = False

    @cached_property
    def files(self) -> dict[str, bytes]:
        return {name: Path(self.folder or "", name).read_bytes() for name in self.names}

    @cached_property
    def sources(self) -> list[Source]:
        code = (name for name in self.names if name.endswith(".py"))
        return [
            Source.of(name, decode_source(self.files[name]).replace("\r\n", "\n")) for name in code
        ]

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Within this context, code can import the course's modules and open its data files."""
        if not self.names or not self.folder or self._is_entered:
            yield
            return
        packages = {s.name.partition("/")[0].removesuffix(".py") for s in self.sources}
        home, self._is_entered = os.getcwd(), True
        # Another assignment, or a student, may have a module of the same name.
        others = _take_modules(packages)
        ours = {name: module for name, module in others.items() if self._holds(module)}
        sys.modules.update(ours | self._modules)
        sys.path.insert(0, str(self.folder))
        os.chdir(self.folder)
        try:
            yield
        finally:
            os.chdir(home)
            sys.path.remove(str(self.folder))
            self._modules, self._is_entered = _take_modules(packages), False
            sys.modules.update(others)

    def _holds(self, module: ModuleType) -> bool:
        return Path(getattr(module, "__file__", None) or "").is_relative_to(self.folder or "")


def _take_modules(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
