"""The work in a kernel, in the form in which grading will get it."""

from __future__ import annotations

import contextlib
import inspect
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tightbound.core.findings import Part
from tightbound.core.submission import magics
from tightbound.core.submission.program import Program, module_name
from tightbound.core.submission.source import NotSource, Source, decode, read_source
from tightbound.core.submission.unpacking import Entry, Upload
from tightbound.student.notebook.history import History
from tightbound.student.notebook.snapshot import Cell, Snapshot
from tightbound.student.release import Release, Work

_MAX_FILES_IN_A_FOLDER = 1_000
_NOT_THE_STUDENTS = {"tightbound", "experiments"}
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


class Kernel:
    """As it is at this moment."""

    def __init__(self, release: Release, history: History) -> None:
        self.name = f"{release.homework}.ipynb"
        self.runs = history.runs
        self._provided = release.recording.provided
        self._modules = _own_modules()
        modules = {*self._modules, *(module_name(each.name) for each in self._provided.sources)}
        self.snapshot = Snapshot(self.runs, history.namespace, modules, release)

    def work(self, answers: Sequence[str]) -> Work:
        """A notebook that defines these answers, with the modules and data files that it uses."""
        return self._work(self._cells(answers), name_by_count=False)

    def program(self, answers: Sequence[str]) -> Program:
        """The same, with each cell under the number that the student sees beside it."""
        return self._work(self._cells(answers), name_by_count=True).program

    def _cells(self, answers: Sequence[str]) -> list[Cell]:
        """A module that `%%writefile` wrote goes in as it is now, so the notebook is one file."""
        cells = self.snapshot.cells(answers)
        written = {magics.read_cell(run.text).writes: run.count for run in self.runs}
        texts = {path: decode(Path(path).read_bytes()) for path in written if Path(path).is_file()}
        code = "".join([*(cell.code for cell in cells), *texts.values()])
        modules = [
            Cell(written[path], f'%%writefile "{path}"\n{text}')
            for path, text in texts.items()
            if Path(path).stem in code or any(name in text for name in answers)
        ]
        return [*modules, *cells]

    def _work(self, cells: list[Cell], name_by_count: bool) -> Work:
        notebook = _notebook(cells)
        source = read_source(self.name, notebook)
        upload, others = Upload({self.name: notebook}), []
        imported = [path for path in self._modules.values() if path.is_file()]
        texts = [*(p.text for p in source.all_parts), *(decode(p.read_bytes()) for p in imported)]
        for path in sorted({*imported, *_files_named_in(texts, self.name)}):
            name = path.as_posix()
            upload.entries[name] = Entry(path.stat().st_size, path.read_bytes)
            if path.suffix in (".py", ".ipynb"):
                with contextlib.suppress(NotSource):
                    upload.code[name] = path.read_bytes()
                    others.append(read_source(name, upload.code[name]))
        if name_by_count:
            source = _named_by_count(source, cells)
        return Work(Program(source, others, upload.entries, provided=self._provided), upload)


def _named_by_count(source: Source, cells: list[Cell]) -> Source:
    def renamed(parts: list[Part]) -> list[Part]:
        return [Part(f"cell [{cells[(part.cell or 1) - 1].number}]", part.text) for part in parts]

    modules = {
        path: [Part(path, parts[0].text[1:])] for path, parts in source.written_files.items()
    }
    return replace(source, parts=renamed(source.parts), written_files=modules)


def _notebook(cells: Iterable[Cell]) -> bytes:
    code = [
        {
            "cell_type": "code",
            "execution_count": cell.number,
            "metadata": {},
            "outputs": [],
            "source": cell.code.splitlines(keepends=True),
        }
        for cell in cells
    ]
    document = {"cells": code, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1).encode()


def _files_named_in(texts: list[str], notebook: str) -> Iterator[Path]:
    """Not the whole working folder, which may be someone's home or have their Drive in it."""
    left = {
        path
        for path in Path().iterdir()
        if path.name != notebook and path.stem not in _NOT_THE_STUDENTS and path.name[0] != "."
    }
    for text in texts:
        for named in sorted(path for path in left if path.stem in text):
            left.remove(named)
            inside = itertools.islice(named.rglob("*"), _MAX_FILES_IN_A_FOLDER)
            for path in filter(Path.is_file, inside if named.is_dir() else [named]):
                if path.suffix == ".py":
                    texts.append(decode(path.read_bytes()))
                yield path


def _own_modules() -> dict[str, Path]:
    """The file of each module that was imported from the working folder or from below it."""
    here, found = os.path.join(os.getcwd(), ""), {}
    for name, module in list(sys.modules.items()):
        # Not with getattr, which would wake the modules that load lazily.
        file, package = inspect.getattr_static(module, "__file__", ""), name.partition(".")[0]
        if isinstance(file, str) and file.startswith(here) and file.endswith(".py"):
            path = Path(file.removeprefix(here))
            is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
            if not is_installed and package not in {*sys.stdlib_module_names, *_NOT_THE_STUDENTS}:
                found[name] = path
    return found
