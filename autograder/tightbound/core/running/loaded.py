"""A submission that is loaded once, and again only after a question has corrupted its state."""

from __future__ import annotations

import contextlib
import copy
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tightbound.core.findings import Note
from tightbound.core.loading.importer import refused_among
from tightbound.core.loading.snapshots import Correction, plan_snapshots
from tightbound.core.messages.errors import Raised
from tightbound.core.running import load_notes
from tightbound.core.running.session import (
    Outcome,
    Runner,
    Session,
    Stopped,
    garbled,
    read_error,
)
from tightbound.core.running.time_limits import Allowance, TopLevelClock
from tightbound.core.submission.places import PlacedQuestions, Places
from tightbound.core.submission.program import Program

_MAX_STOPS = 25  # Restarts of one load, each without a statement that had to be stopped.
_PATIENT_STOPS = 20  # After so many, only definitions and plain assignments are still run.
_PRELOADABLE = {
    "scipy": "special linalg stats spatial sparse optimize signal integrate ndimage".split(),
    "numpy": ["ma", "matlib", "typing", "testing", "polynomial", "fft"],
    "matplotlib": ["pyplot"],
    "pylab": [],
    "tqdm": ["auto"],
}


class Loaded:
    """A submission whose top-level code has run, ready for its questions to be checked.

    `variables` are the self-check answers. `corrections` replace wrong answers as the code runs.
    """

    def __init__(
        self,
        program: Program,
        runner: Runner,
        functions: Sequence[str],
        variables: Sequence[str] = (),
        allowance: Allowance | None = None,
        placed: PlacedQuestions | None = None,
        corrections: Sequence[Correction] = (),
        may_write: bool = True,
    ) -> None:
        placed = placed or PlacedQuestions()
        program = placed.as_graded(program)
        self.program = program  # After `move_to`, only the code above that question.
        self.places = Places(program, placed)
        self.position: int | None = None  # Where the next question sees the names. None is the end.
        self._plan, self._corrections = plan_snapshots(self.places), corrections
        self.runner = runner
        self._rules = replace(runner.rules, may_write=may_write)
        self.allowance = allowance or Allowance(runner.rules.seconds)
        self.failed: dict[int, Raised | None] = {}  # By statement.
        self.is_used = False  # Whether a question has run in the session since it was loaded.
        answers = itertools.chain(*self.places.questions.answers.values())
        self._names = list(dict.fromkeys([*functions, *variables, *answers]))
        # A check at a place may read any name, also one that the code itself never uses.
        self._skip = set() if self.places.positions else program.unused_imports(self._names)
        self._reasons: dict[int, str] = {}
        self._clock = TopLevelClock(program, self.allowance)
        self._charged = 0.0
        self._overwritten: list[str] = []
        self._variables: dict[str, Outcome] = {}
        runner.preload(self._libraries())
        self._load()
        with contextlib.suppress(Stopped):
            self._session.allow(self.allowance.seconds)
            for name in variables:
                self._variables[name] = self._session.read(name)

    @property
    def notes(self) -> list[Note]:
        """What the student is told about the loading of their code."""
        found = load_notes.notes(self.places.program, self._reasons, self._overwritten)
        return [*found, *self.places.notes()]

    @property
    def reloads_quickly(self) -> bool:
        """True if the submission's top-level code is quick enough to rerun as a precaution."""
        return self._clock.can_reload_within(1)

    @property
    def spent(self) -> float:
        """The seconds that the submission has used so far."""
        self._charge()
        return self.allowance.spent

    def start(
        self, replaced: Mapping[str, Iterable[str] | None] = {}, fresh: bool = False
    ) -> Session:
        """Return a session ready to check a question, reloading the code if `fresh` or corrupted.

        The reference answers for the `replaced` functions, which are given with their parameters.
        """
        self._charge()
        session = self._session
        is_spoilt = self.is_used and (fresh or session.footprint() != self._footprint)
        if is_spoilt or (session.stopped and self._can_load):
            session.close()
            session = self._load()
        self.is_used = True
        with contextlib.suppress(Stopped):  # The session remembers, and says so at the next call.
            session.allow(self.allowance.seconds)
            session.begin(replaced, self.position)
        return session

    def move_to(self, question: str) -> None:
        """Make later sessions see the variables as they were at this question in the notebook."""
        self.position = self.places.positions.get(question)
        self.program = self._up_to(self.position)

    def value_at(self, question: str, name: str) -> Outcome:
        """Move to a question's point in the notebook, and return a variable's value there."""
        self.move_to(question)
        try:
            return self.start().look_up(name)
        except Stopped:
            return Outcome("missing")

    def is_unanswered(self, question: str) -> bool:
        """Return True if the student has left a notebook question's starter code unchanged."""
        is_below = self.position is None and self.places.is_rewritten_below(question)
        return self.places.is_untouched(question) and not is_below

    def corrected(self, corrections: Sequence[Correction], allowance: Allowance) -> Loaded:
        """Return the submission loaded once more, with right answers in the place of wrong ones."""
        program, placed = self.places.program, self.places.questions
        return Loaded(program, self.runner, self._names, (), allowance, placed, corrections)

    @property
    def has_a_broken_stand_in(self) -> bool:
        """True if the reference's class could not do what student code asked of it."""
        return self._session.has_a_broken_stand_in

    @property
    def is_corrected(self) -> bool:
        return bool(self._corrections)

    def _up_to(self, position: int | None) -> Program:
        if position is None:
            return self.places.program
        part = copy.copy(self.places.program)
        part.main = part.main[:position]
        return part

    def variable(self, name: str) -> Outcome:
        """Return a self-check answer as it was when the top level first ended."""
        return self._variables.get(name, Outcome("missing"))

    def __enter__(self) -> Loaded:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._charge()
        self._session.close()

    def _charge(self) -> None:
        spent = self._session.spent()
        self.allowance.spent += spent - self._charged
        self._charged = spent

    def _libraries(self) -> list[str]:
        """Return the parts of the usual libraries that the program names, to be imported early."""
        statements = [s for i, s in enumerate(self.program.statements) if i not in self._skip]
        imported = {name for statement in statements for name in statement.imports}
        words = {word for name in imported for word in name.split(".")}
        packages = words & _PRELOADABLE.keys()
        words.update(*(statement.uses for statement in statements))
        parts = {f"{p}.{part}" for p in packages for part in _PRELOADABLE[p] if part in words}
        packages |= self.program.packages.intersection(self.runner.rules.packages or [])
        return sorted(
            m for m in parts | packages if not refused_among(m, self.runner.rules.refused)
        )

    def _load(self) -> Session:
        """Run the submission's top level in a new session, leaving out statements that hang."""
        for stops in range(_MAX_STOPS):
            for index in self._clock.without_time(give_up=stops >= _PATIENT_STOPS):
                self._leave_out(index, "the top level had used up its time")
            session = self._try_to_load()
            culprit = self._clock.running
            if not session.stopped or culprit is None or culprit in self._skip:
                break
            session.close()
            self._leave_out(culprit, f"it {session.stopped.what}")
        self._can_load = not session.stopped
        self._footprint, self.is_used = session.footprint(), False
        return session

    def _try_to_load(self) -> Session:
        session = self._session = self.runner.start()
        self._charged = 0.0
        self._clock.start(session)
        try:
            code = self.places.program, self._names, self._skip, self._rules
            self._read_report(session.load(*code, self._plan, self._corrections))
        except Stopped as stopped:
            session.stopped = stopped
        except BaseException:
            session.close()
            raise
        self._clock.stop()
        self._charge()
        return session

    def _leave_out(self, index: int, reason: str) -> None:
        if index not in self._skip:
            self._skip.add(index)
            self.failed[index], self._reasons[index] = None, f"Skipped: {reason}."

    def _read_report(self, outcome: Outcome) -> None:
        if outcome.status == "raised":
            what = "ran out of memory" if outcome.value.kind == "MemoryError" else "ended the run"
            raise Stopped("crashed", what, "")
        match outcome.value:
            case (list(errors), list(overwritten)):
                self._overwritten = [
                    name
                    for name in self._names
                    if name in map(str, overwritten[: len(self._names)])
                ]
            case _:
                raise garbled()
        for entry in errors:
            match entry:
                case (int(i), error, bool(follows)) if 0 <= i < len(self.program.statements):
                    self.failed[i] = raised = None if error is None else read_error(error)
                    if not follows and not load_notes.is_the_courses_own(self.program, i, raised):
                        self._reasons[i] = load_notes.reason(self.program.statements[i], raised)
