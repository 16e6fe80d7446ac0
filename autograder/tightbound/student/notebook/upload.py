"""What goes into the zip that a notebook makes."""

from __future__ import annotations

import contextlib
from pathlib import Path

from tightbound.core.findings import Part
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import NotSource, read_source
from tightbound.core.submission.unpacking import Unreadable, Upload
from tightbound.student import packing, written
from tightbound.student.notebook.kernel import Kernel
from tightbound.student.notebook.steps import code_of
from tightbound.student.release import Release, Work

# Grading leaves a folder alone if its name starts with a dot.
AS_SAVED = ".as_saved"


class Stop(Exception):
    """Ends the cell with a message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def contents(release: Release, kernel: Kernel) -> dict[str, bytes]:
    """Says what is missing, too."""
    saved, work = Path(kernel.name), kernel.work(release.answers)
    in_kernel = work.program.written(release.answers)
    on_disk = _saved_work(release, saved)
    if on_disk and not in_kernel:
        work = on_disk
        print(f"Checking {work.program.name}, as it was last saved.", flush=True)
    elif on_disk and (unrun := _not_run(on_disk.program, release, kernel, in_kernel)):
        raise Stop(
            f"Nothing was packed. {on_disk.program.name} has work on {', '.join(unrun)} that has "
            "not been run here, and would be left out. Run those cells, and then this one again. "
            "To hand in a saved file as it is, run `python pack.py FILE` in a terminal."
        )
    elif not any(each.binds.intersection(release.answers) for each in work.program.statements):
        raise Stop("Nothing was packed, since no answer has been run. Run your cells first.")
    else:
        print("Checking the cells that have been run, saved or not.", flush=True)
    answers = _written_answers(release, kernel, saved)
    files = packing.checked_contents(release, work, Path(), answers)
    if saved.is_file() and work is not on_disk:
        files[f"{AS_SAVED}/{saved.name}"] = saved.read_bytes()
    return files


def _saved_work(release: Release, notebook: Path) -> Work | None:
    """The answers that the release's folder holds, or else the notebook's own file."""
    with contextlib.suppress(Unreadable, NotSource, OSError):
        if release.folder.samefile(Path()):
            work = release.find_work()
        else:
            data = notebook.read_bytes()
            work = Work(Program(read_source(notebook.name, data)), Upload({notebook.name: data}))
        return work if work.program.written(release.answers) else None
    return None


def _not_run(saved: Program, release: Release, kernel: Kernel, in_kernel: set[str]) -> list[str]:
    """The answers whose saved cell has never run, unless the kernel's own is the newer one."""
    ran = {code_of(run).strip() for run in kernel.runs}
    cells = {name: saved.parts[s.file] for s in saved.statements for name in s.binds}
    return [
        name
        for name in sorted(saved.written(release.answers), key=release.answers.index)
        if (cell := cells[name]).text.strip() not in ran
        and (name not in in_kernel or _is_newer(cell, kernel, name))
    ]


def _is_newer(cell: Part, kernel: Kernel, name: str) -> bool:
    """A module on disk is packed as it is, so only a notebook's cell can be ahead of the kernel."""
    last_run = kernel.snapshot.last_bound(name)
    return cell.cell is not None and 0 < last_run < Path(cell.file).stat().st_mtime


def _written_answers(release: Release, kernel: Kernel, saved: Path) -> dict[str, str]:
    """For each question, the later of what was run and what was saved."""
    saved_at = saved.stat().st_mtime if saved.is_file() else 0
    before = [run.text for run in kernel.runs if run.started <= saved_at]
    since = [run.text for run in kernel.runs if run.started > saved_at]
    return written.in_cells(release, [*before, *written.cells_of(saved), *since])
