"""The notebook's `grader`, which needs no Otter."""

from __future__ import annotations

import contextlib
import html
import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tightbound.core.submission.source import NotSource, read_source
from tightbound.core.submission.unpacking import Unreadable
from tightbound.student import packing
from tightbound.student.notebook.folder import work_of
from tightbound.student.notebook.history import History
from tightbound.student.notebook.replay import Replay
from tightbound.student.notebook.results import CheckReport, StopCell, display_as
from tightbound.student.notebook.screen import NotebookFile, OpenNotebook, is_on_colab
from tightbound.student.release import Release, StudentWork
from tightbound.student.review import Reviewer
from tightbound.student.written.cells import MAGIC

_MAX_FAILING_LINES = 5  # Later ones mostly follow from the first.


class PlainGrader:
    """The notebook's `grader`: it runs the public checks, and makes the zip to upload."""

    def __init__(self, release: Release, shell: Any) -> None:
        self.release = release
        self._history = History(shell)
        self.screen = OpenNotebook(release, self._history, shell.user_ns)
        shell.register_magic_function(self._show_written, "cell", MAGIC)
        modules = {name: text.encode() for name, text in release.placed.modules.items()}
        for name, content in (release.recording.provided.files | modules).items():
            if not (path := Path(name)).exists():  # Code opens them by their relative names.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def check(self, question: str) -> CheckReport:
        """Run one question's public checks on the cells that have been run."""
        if question not in self.release.checks:
            known = ", ".join(self.release.checks)
            raise StopCell(f"{question} has no public checks. These have some: {known}.")
        return self._check([question])

    def check_all(self) -> CheckReport:
        """Run every question's public checks on the cells that have been run."""
        return self._check([name for name in self.release.questions if name in self.release.checks])

    def export(
        self,
        nb_path: str | None = None,
        export_path: str = "",
        files: Sequence[str] = (),
        **for_otter: Any,
    ) -> None:
        """Make the zip to upload, with any `files` of one's own."""
        with stopping_the_cell("Nothing was packed."):
            draft = self.draft(self.screen.notebook(nb_path))
            draft.members = packing.read_files(files) | draft.members
            self.deliver(draft, Path(export_path or f"{self.release.homework}_upload.zip"))

    def draft(self, notebook: NotebookFile) -> packing.Draft:
        """Gather the files to upload: the notebook, or the .py file if only that holds answers."""
        release, name = self.release, notebook.path.name
        work = work_of(release, read_source(name, notebook.data), notebook.data)
        own, script = work.program.written(release.answers), self._script()
        others = sorted(script.program.written(release.answers) - own) if script else []
        if script and others and not own:
            print(f"Checking {script.program.name}, as it was last saved.", flush=True)
            work, others = script, []
        else:
            print(f"Checking {name} from top to bottom, as grading will.", flush=True)
        draft = packing.gather(release, work, notebook.path.parent, notebook.data)
        draft.doubt = notebook.doubt
        if script and others:
            draft.remarks.append(
                f"Note: {script.program.name} has work on {', '.join(others)}, and is left out. "
                "To hand in that file instead, run `python pack.py` in a terminal."
            )
        return draft

    def deliver(self, draft: packing.Draft, path: Path) -> None:
        """Check and save the upload zip. Raise if a failing cell makes it worse than the last."""
        with packing.checked(self.release, draft) as (made, found):
            better = packing.better_zip(self.release, draft, found, path)
            if better and found.errors:
                failing = "".join(f"  {line}\n" for line in found.errors[:_MAX_FAILING_LINES])
                raise StopCell(
                    f"Nothing was packed, since {better.path.name} does better on "
                    f"{', '.join(better.questions)}. This fails:\n{failing}"
                    "Mend it and run this cell again. To pack all the same, delete that zip first."
                )
            packing.put_in_place(self.release, draft, made, path, better)
        if is_on_colab():
            importlib.import_module("google.colab.files").download(str(path))
        else:
            link, name = html.escape(path.as_posix()), html.escape(path.name)
            display_as("text/html", f'<a href="{link}" download="{name}">Download {name}</a>')

    def _script(self) -> StudentWork | None:
        """Return the student's work in the assignment's .py file, or None if it cannot be read."""
        with contextlib.suppress(OSError, NotSource):
            data = Path(name := f"{self.release.homework}.py").read_bytes()
            return work_of(self.release, read_source(name, data), data)
        return None

    def _check(self, questions: Sequence[str]) -> CheckReport:
        answers = {each: self.release.answers_of(each) for each in questions}
        with stopping_the_cell("The check did not finish."):
            names = [name for each in answers.values() for name in each]
            replay = Replay(self.release, self._history, names)
            run = [each for each in questions if any(map(replay.has_run, answers[each]))]
            with self.release.load(replay.program) as loaded:
                # The cell that checks one question marks its place, and that cell is running now.
                reviewer = Reviewer(self.release, loaded, at_the_end=len(questions) == 1)
                reviews = list(map(reviewer.check, run))
        not_run = [each for each in questions if each not in run]
        checked = CheckReport(reviews, not_run, replay.notes(loaded), list(replay.versions(loaded)))
        if checked.score < len(reviews):
            checked.remarks += replay.left_out()
        return checked

    def _show_written(self, line: str, cell: str) -> None:
        """Display a `%%written NAME` cell, which answers a written question, as Markdown."""
        if line.strip() not in self.release.written:
            raise StopCell(
                f"Write one of these after %%{MAGIC}: {', '.join(self.release.written)}."
            )
        display_as("text/markdown", cell)


@contextlib.contextmanager
def stopping_the_cell(outcome: str) -> Iterator[None]:
    """Turn an interruption or a bad file into a one-line message with no traceback."""
    try:
        yield
    except KeyboardInterrupt as interruption:
        raise StopCell(f"Interrupted. {outcome} {interruption}".strip()) from None
    except (Unreadable, NotSource, OSError) as problem:
        raise StopCell(f"{outcome} {problem}") from None
