"""Runs a submission's top level once, to learn which statements each question can do without."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

from tightbound.core.findings import Note
from tightbound.core.running import other_versions
from tightbound.core.running.importer import refused_among
from tightbound.core.running.session import (
    OVERSIZED,
    SMALL_REPLY,
    Outcome,
    Raised,
    Runner,
    Session,
    Stopped,
)
from tightbound.core.submission.program import Program, Statement

StandIn = tuple[str, list[str]]  # An earlier function to replace, with its parameters.
EXPERIMENT_SECONDS = 1.0
MAX_NOTES = 20
# A statement that is slower, or that fails, is run again only for the questions that need it.
_SLOW_SECONDS = 0.03
_SLOW_IMPORT_SECONDS = 0.002
_CHEAP_IMPORTS = {*sys.stdlib_module_names, "numpy", "scipy"}
# A release's notebook uses these. That they are absent from grading is not news to anyone.
_RELEASE_IMPORTS = {"otter", "tightbound", "experiments"}
# These fail here because of what the grader lacks, not because the cell was broken at home.
_ABSENCES = {"ImportError", "ModuleNotFoundError", "RefusedImport", "EOFError", "PermissionError"}
_ABSENCES |= {"FileNotFoundError", "OSError", "SystemExit", "URLError", "MemoryError"}


class Loaded:
    """A submission whose top level has been tried. `names` are what the graders will ask for."""

    def __init__(self, program: Program, runner: Runner, names: Iterable[str]) -> None:
        self.program = program
        self.runner = runner
        self.notes = list(program.notes)
        self.failed: dict[int, Raised | None] = {}
        self._needed = program.reach(names)
        self._skipped: set[int] = set()
        self._slow: set[int] = set()
        self._unbound: set[str] = set()
        self._broken_cell = ""
        self._loading_seconds = 0.0
        self._variables: dict[str, Outcome] = {}
        runner.prepare(program)
        self._try_top_level([name for name in names if not self._is_function(name)])
        self._note_old_names()
        if len(self.notes) > MAX_NOTES:
            self.notes[MAX_NOTES:] = [Note("", f"And {len(self.notes) - MAX_NOTES} more notes.")]

    def start(self, name: str, replaced: Sequence[StandIn] = ()) -> Session:
        """A fresh session that holds what the function `name` needs."""
        session = self._start(self._statements_for(self.program.reach([name])), replaced)
        if not session.stopped:
            session.allow(self.runner.seconds)
        return session

    def variable(self, name: str) -> Outcome:
        return self._variables.get(name, Outcome("missing"))

    def _is_function(self, name: str) -> bool:
        return any(s.is_definition and name in s.binds for s in self.program.statements)

    def _start(self, indexes: list[int], replaced: Sequence[StandIn] = ()) -> Session:
        session = self.runner.start([name for name, _ in replaced])
        try:
            session.allow(self.runner.seconds + self._loading_seconds)
            refused = list(self.runner.refused)
            session.ask("load", self.program.compiled, refused, list(replaced), indexes)
        except Stopped:
            pass  # The session remembers, and says so at the next request.
        except BaseException:
            session.close()
            raise
        return session

    def _statements_for(self, reach: set[str], end: int | None = None) -> list[int]:
        kept = []
        left_out: set[str] = set()
        for index, statement in enumerate(self.program.statements[:end]):
            costly = index in self._slow or (
                not statement.is_definition and statement.uses & left_out
            )
            if index in self._skipped or (costly and not _is_needed(statement, reach)):
                left_out |= statement.binds - reach
            else:
                kept.append(index)
        return kept

    def _try_top_level(self, variables: list[str]) -> None:
        session, spent = self._start([]), 0.0
        try:
            for index, statement in enumerate(self.program.statements):
                if self._passed_over(index, statement, spent):
                    self._skipped.add(index)
                    continue
                if session.stopped:
                    session.close()
                    session = self._start(self._statements_for(self._needed, index))
                spent += self._try(session, index, statement)
            if session.stopped:
                session.close()
                session = self._start(self._statements_for(self._needed))
            self._read_variables(session, variables)
        finally:
            session.close()

    def _read_variables(self, session: Session, names: list[str]) -> None:
        session.allow(self.runner.seconds)
        try:
            for name in names:
                outcome = session.ask("read", name)
                self._variables[name] = OVERSIZED if outcome.size > SMALL_REPLY else outcome
        except Stopped as stopped:
            self.notes.append(Note("", f"While its answers were read, your code {stopped.what}."))

    def _passed_over(self, index: int, statement: Statement, spent: float) -> bool:
        needed = _is_needed(statement, self._needed)
        imported = min(statement.imports, default="") if statement.is_import else ""
        package = imported.partition(".")[0]
        own = any(name.partition(".")[0] == package for name in self.program.helpers)
        if statement.syntax_error:
            self._fail(index, None, f"Skipped: syntax error ({statement.syntax_error}).")
        elif refused := refused_among(imported, self.runner.refused):
            text = f"Skipped: {refused} is not allowed. That costs only the questions that use it."
            self._fail(index, Raised("RefusedImport", "", name=refused), text)
        elif package and package not in _CHEAP_IMPORTS and not own and not needed:
            text = f"Skipped: no graded answer needs {package}."
            self._fail(index, None, "" if package in _RELEASE_IMPORTS else text)
        elif statement.file == self._broken_cell and self._redefines(index):
            self._fail(index, None, "Skipped: an earlier line of its cell fails, so Jupyter stops.")
        elif spent > self.runner.seconds * (3 if needed or statement.is_definition else 1):
            self._fail(index, None, "Skipped: the top level of the file had used up its time.")
        else:
            return False
        return True

    def _redefines(self, index: int) -> bool:
        """Whether it would overwrite a written function, and not just a stub."""
        statement = self.program.statements[index]
        return statement.is_definition and any(
            earlier.is_definition
            and earlier.binds == statement.binds
            and "NotImplementedError" not in earlier.uses
            for earlier in self.program.statements[:index]
        )

    def _try(self, session: Session, index: int, statement: Statement) -> float:
        vital = statement.is_import or _is_needed(statement, self._needed)
        limit = self.runner.seconds if vital else min(EXPERIMENT_SECONDS, self.runner.seconds)
        session.allow(limit)
        try:
            outcome = session.ask("run", index)
            if outcome.status == "raised" and outcome.value.kind == "MemoryError":
                # It may still hold what it took, so the rest needs a fresh session.
                session.stopped = Stopped("out-of-memory", "ran out of memory", "")
                raise session.stopped
        except Stopped as stopped:
            self._skipped.add(index)
            self._fail(index, None, f"Skipped: it {stopped.what}.")
            return limit
        if outcome.status == "raised":
            self._fail_by(index, statement, outcome.value)
        else:
            self._unbound -= statement.binds
        spent = session.spent()
        self._loading_seconds += spent
        slow = spent > (_SLOW_IMPORT_SECONDS if statement.is_import else _SLOW_SECONDS)
        if slow or outcome.status == "raised":
            self._slow.add(index)
        return spent

    def _fail_by(self, index: int, statement: Statement, error: Raised) -> None:
        follows = error.kind == "NameError" and error.name in self._unbound
        if self.program.is_notebook and not follows and error.kind not in _ABSENCES:
            self._broken_cell = statement.file
        reason = f"{error.kind}: {error.message[:200]}".rstrip(":. ")
        if error.kind == "EOFError":
            reason = "EOFError: nobody is here to answer input()"
        self._fail(index, error, "" if follows else f"Skipped: it raised {reason}.")

    def _fail(self, index: int, error: Raised | None, text: str) -> None:
        statement = self.program.statements[index]
        self.failed[index] = error
        self._unbound |= statement.binds
        if text:
            self.notes.append(Note(self.program.where(statement.file, statement.line), text))

    def _note_old_names(self) -> None:
        first_uses = {
            name: statement
            for statement in reversed(self.program.everything)
            for attribute in sorted(statement.attributes | statement.imports)
            for module, _, name in [attribute.partition(".")]
            if module in ("np", "numpy") and name in other_versions.REPLACED
        }
        for name, statement in first_uses.items():
            lines = self.program.lines[statement.file][statement.line - 1 :]
            line = statement.line + next((i for i, text in enumerate(lines) if name in text), 0)
            text = (
                f"NumPy has removed np.{name}: write {other_versions.REPLACED[name][0]}. "
                "It still works here and costs nothing."
            )
            self.notes.append(Note(self.program.where(statement.file, line), text))


def _is_needed(statement: Statement, reach: set[str]) -> bool:
    return not (reach.isdisjoint(statement.binds) and reach.isdisjoint(statement.changes))
