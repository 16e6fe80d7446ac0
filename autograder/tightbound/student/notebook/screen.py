"""Gets the notebook as the student sees it. A kernel is told only of the cells that it runs."""

from __future__ import annotations

import contextlib
import importlib
import json
import secrets
import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tightbound.core.submission.program import Program
from tightbound.core.submission.source import read_source
from tightbound.student.notebook.history import CellRun, History, notebook_of
from tightbound.student.notebook.results import StopCell, display_as
from tightbound.student.release import Release
from tightbound.student.written.cells import MAGIC

WAIT_SECONDS = 20.0  # For a large notebook on a slow link, or for the student to press the keys.
_SECONDS_BETWEEN_LOOKS = 0.1
# The classic Notebook has a function that saves. JupyterLab and Notebook 7 have only the keys.
_SAVE = """
if (window.Jupyter && Jupyter.notebook) Jupyter.notebook.save_notebook();
else document.body.dispatchEvent(new KeyboardEvent("keydown", {
  key: "s", keyCode: 83, bubbles: true,
  [/Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey"]: true,
}));
"""


class NotebookFile(NamedTuple):
    """The notebook file that goes into the zip."""

    path: Path  # On Colab there is no such file.
    data: bytes
    doubt: str = ""  # Why it may differ from what is on screen.


class OpenNotebook:
    """Gets the open notebook from Colab, from a fresh save, or else from its last saved file."""

    def __init__(self, release: Release, history: History, namespace: dict[str, Any]) -> None:
        self._release = release
        self._history = history
        self._namespace = namespace
        self._home = Path(namespace["_dh"][0])  # Where the kernel started, before any %cd.

    def notebook(self, named: str | None = None) -> NotebookFile:
        """Return the open notebook's content, with a warning if it may be out of date."""
        path = Path(f"{self._release.homework}.ipynb")
        if named:
            if not (found := self._last_saved([Path(named)])):
                raise StopCell(
                    f"Nothing was packed, since {named} is no notebook of this assignment."
                )
        elif is_on_colab():
            found = _from_colab(path)
        else:
            found = self._saved_now() or self._last_saved(self._files())
        doubt = (
            "Warning: the notebook itself could not be read from here. This zip holds only the "
            "cells that have been run, in that order, and no text cell or pasted picture. To be "
            "sure of everything, download the notebook and hand in that file."
        )
        return found or NotebookFile(path, notebook_of(self._history.latest), doubt)

    def _saved_now(self) -> NotebookFile | None:
        """Ask the editor to save the notebook, and return the saved file, or None after a wait.

        A random code is printed first. Only the open notebook's file can hold it.
        """
        if not self._history.request.get("content", {}).get("allow_stdin"):
            return None  # A program is running the cells, and there is no screen.
        from IPython.display import clear_output

        code, deadline = secrets.token_hex(4), time.monotonic() + WAIT_SECONDS
        stamps = {path: _stamp(path) for path in self._files()}
        print(f"Saving ({code}). If this line stays, press Ctrl+S, or Cmd+S on a Mac.", flush=True)
        display_as("application/javascript", _SAVE)
        try:
            while time.monotonic() < deadline:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                for path in self._files():
                    if stamps.get(path) != (stamp := _stamp(path)):
                        stamps[path] = stamp
                        if (data := _read(path)) and code.encode() in data:
                            return NotebookFile(path, data)
        finally:
            clear_output()
        return None

    def _last_saved(self, paths: Collection[Path]) -> NotebookFile | None:
        """Return the saved notebook that best matches the executed cells. Raise if it is stale."""
        files = {path: data for path in paths if b"_set_up_tightbound" in (data := _read(path))}
        if not files:
            return None
        unsaved = {path: list(self._runs_not_in(data)) for path, data in files.items()}
        fewest = min(map(len, unsaved.values()))
        likely = [path for path in files if len(unsaved[path]) == fewest]
        if (told := self._reported_path()) and told in files:
            likely = [told] if told in likely else [told, *likely]
        if len(likely) > 1:
            raise StopCell(
                f"Nothing was packed, since it is not clear which notebook is open: "
                f"{' or '.join(path.name for path in likely)}. Save it, and name it, as in "
                f'grader.export("{likely[0].name}").'
            )
        [path], saved_at = likely, likely[0].stat().st_mtime
        later = [run for run in unsaved[path] if run.started > saved_at]
        if ahead := [f"[{run.count}]" for run in later if self._matters(run, files[path])]:
            raise StopCell(
                f"Nothing was packed. {path.name} was last saved before you ran cell "
                f"{', '.join(ahead)}, and differs there. Save it, and run this cell again."
            )
        doubt = (
            f"Warning: this is {path.name} as it was saved at "
            f"{time.strftime('%H:%M on %d %B', time.localtime(saved_at))}. If you have changed "
            "anything since, save the notebook and run this cell again."
        )
        return NotebookFile(path, files[path], doubt)

    def _runs_not_in(self, data: bytes) -> Iterator[CellRun]:
        saved = {"".join(cell["source"]).strip() for cell in json.loads(data)["cells"]} | {""}
        return (run for run in self._history.latest if run.text.strip() not in saved)

    def _matters(self, run: CellRun, notebook: bytes) -> bool:
        """Return True if an executed cell is a written answer, or shares a name with an answer."""
        saved, ran = (Program(read_source("", data)) for data in (notebook, notebook_of([run])))
        used = {name for answer in self._release.answers for name in saved.reach(answer)}
        touches = any((each.binds | each.uses) & used for each in ran.statements)
        return touches or run.text.lstrip().startswith(f"%%{MAGIC}")

    def _files(self) -> list[Path]:
        folders = dict.fromkeys([self._home, Path.cwd(), (self._reported_path() or Path()).parent])
        found = (path.absolute() for folder in folders for path in sorted(folder.glob("*.ipynb")))
        return list(dict.fromkeys(path for path in found if not path.name.startswith(".")))

    def _reported_path(self) -> Path | None:
        """Return the notebook's path as VS Code or Jupyter reported it, which may be stale."""
        told = self._namespace.get("__vsc_ipynb_file__") or self._namespace.get("__session__")
        return self._home / told if told else None


def is_on_colab() -> bool:
    return "google.colab" in sys.modules


def _from_colab(path: Path) -> NotebookFile | None:
    with contextlib.suppress(Exception):  # Colab does not document this request, so it may change.
        ask = importlib.import_module("google.colab._message").blocking_request
        return NotebookFile(path, json.dumps(ask("get_ipynb", "", WAIT_SECONDS)["ipynb"]).encode())
    return None


def _stamp(path: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return None


def _read(path: Path) -> bytes:
    """Return a notebook file's bytes, or b"" if it is unreadable or only half written."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return data if json.loads(data := path.read_bytes())["cells"] else b""
    return b""
