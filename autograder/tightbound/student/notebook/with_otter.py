"""Otter's notebook object, with its options, PDF export and plugins, over this kit's checks."""

from __future__ import annotations

import datetime
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import otter

from tightbound.student.release import OTTER_TESTS

if TYPE_CHECKING:
    from tightbound.student.notebook.grader import Grader
    from tightbound.student.notebook.results import Checked


class OtterGrader(otter.Notebook):
    """Otter would head a readable self-check "passed!", and pack only what is saved."""

    def __init__(self, grader: Grader, notebook: str) -> None:
        super().__init__(notebook, tests_dir=OTTER_TESTS)
        self._grader = grader

    def check(self, question: str, global_env: Any = None) -> Checked:
        return self._grader.check(question)

    def check_all(self) -> Checked:
        return self._grader.check_all()

    def export(self, nb_path: str | None = None, export_path: str = "", **options: Any) -> None:
        homework, members = self._grader.release.homework, self._grader.contents()
        now = datetime.datetime.now()
        path = Path(export_path or f"{homework}_{now:%Y_%m_%dT%H_%M_%S_%f}.zip")
        options = {"pdf": False, "ignore_log": True} | options | {"display_link": False}
        # Elsewhere at first, since Otter leaves half a zip behind when a PDF fails.
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, path.name)
            super().export(nb_path, str(draft), **options)
            with zipfile.ZipFile(draft) as archive:
                names = [name for name in archive.namelist() if name != f"{homework}.ipynb"]
                from_otter = {name: archive.read(name) for name in names}
        self._grader.deliver(path, from_otter | members)
