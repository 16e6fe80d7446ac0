"""The notebook's `grader`, which needs no Otter."""

from __future__ import annotations

import functools
import html
import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tightbound.student import packing, written
from tightbound.student.notebook import upload
from tightbound.student.notebook.history import History
from tightbound.student.notebook.kernel import Kernel
from tightbound.student.notebook.results import Checked
from tightbound.student.release import OTTER_TESTS, Release
from tightbound.student.review import Reviewer


class Grader:
    """A check loads what the kernel has run as grading will load it, so that the two agree."""

    def __init__(self, release: Release, shell: Any) -> None:
        self.release = release
        self._history = History(shell)
        shell.register_magic_function(self._show_written, "cell", written.MAGIC)
        for name, content in release.recording.provided.files.items():
            if not (path := Path(name)).exists():  # Code opens them by their relative names.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def check(self, question: str) -> Checked:
        if question not in self.release.checks:
            known = ", ".join(self.release.checks)
            raise upload.Stop(f"{question} has no public checks. These have some: {known}.")
        return self._check([question])

    def check_all(self) -> Checked:
        return self._check([name for name in self.release.questions if name in self.release.checks])

    def export(self, *, export_path: str = "", files: Sequence[str] = (), **for_otter: Any) -> None:
        """Makes the zip to upload, with any `files` of one's own."""
        path = Path(export_path or f"{self.release.homework}_upload.zip")
        inside = (each for file in map(Path, files) for each in [file, *file.rglob("*")])
        more = {each.as_posix(): each.read_bytes() for each in inside if not each.is_dir()}
        self.deliver(path, more | self.contents())

    def contents(self) -> dict[str, bytes]:
        return upload.contents(self.release, Kernel(self.release, self._history))

    def deliver(self, path: Path, members: dict[str, bytes]) -> None:
        packing.write_upload(self.release, path, members)
        if _is_on_colab():
            importlib.import_module("google.colab.files").download(str(path))
        else:
            link, name = html.escape(path.as_posix()), html.escape(path.name)
            _show("text/html", f'<a href="{link}" download="{name}">Download {name}</a>')

    def _check(self, questions: Sequence[str]) -> Checked:
        forms = self.release.forms
        answers = [name for each in questions for name in forms.variables_of(each) or [each]]
        with self.release.load(Kernel(self.release, self._history).program(answers)) as loaded:
            reviewer = Reviewer(self.release, loaded)
            return Checked([reviewer.check(each) for each in questions], loaded.notes)

    def _show_written(self, line: str, cell: str) -> None:
        """A cell that starts with `%%written NAME` holds the answer to a written question."""
        if line.strip() not in self.release.written:
            names = ", ".join(self.release.written)
            raise upload.Stop(f"Write one of these after %%{written.MAGIC}: {names}.")
        _show("text/markdown", cell)


@functools.cache
def own_grader() -> Grader:
    """One for the kernel's whole life, however often the set-up cell is run."""
    from IPython.core.getipython import get_ipython

    return Grader(Release(), get_ipython())


def start() -> Any:
    """The notebook's `grader`. It is Otter's too, where Otter is installed and has its files."""
    grader = own_grader()
    notebook = f"{grader.release.homework}.ipynb"
    has_files = Path(notebook).is_file() and Path(OTTER_TESTS).is_dir()
    if not has_files or _is_on_colab() or not importlib.util.find_spec("otter"):
        return grader
    from tightbound.student.notebook.with_otter import OtterGrader

    return OtterGrader(grader, notebook)


def check_for_otter(question: str) -> None:
    """The body of each of Otter's tests."""
    checked = own_grader().check(question)
    if not checked.passed_all:
        # Otter puts the message into its HTML as it is.
        raise AssertionError(html.escape(checked.summary(), quote=False) + "\n")


def _show(kind: str, text: str) -> None:
    from IPython.display import display

    display({kind: text}, raw=True)


def _is_on_colab() -> bool:
    return "google.colab" in sys.modules
