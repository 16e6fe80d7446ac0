"""An assignment's reference solution, loaded in the grader's own process."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
import os
import re
import sys
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from tightbound.core.checking.compare import close
from tightbound.core.checking.forms import Forms
from tightbound.core.messages import arguments, figures, printing, wire
from tightbound.core.messages.errors import Raised
from tightbound.core.messages.handles import Callback, Script
from tightbound.core.messages.objects import script_in
from tightbound.core.messages.player import Player
from tightbound.core.running.in_process import within
from tightbound.core.running.interpreter import OutOfTime
from tightbound.core.running.session import Outcome, Session
from tightbound.core.submission.program import Program, module_name
from tightbound.core.submission.provided import Provided
from tightbound.course.files import Assignment
from tightbound.course.outline import Outline
from tightbound.course.starter import DefiningFile, Starter
from tightbound.grading.blame import blaming
from tightbound.grading.loaded_reference import LoadedReference
from tightbound.grading.pickling import pickled

# Answers are remembered up to this many bytes. Each counts its encoded size, and this much more.
_REMEMBERED_BYTES, _BYTES_AN_ANSWER = 40 * 2**20, 500
_MISTAKE_SECONDS = 2.0  # A known mistake may loop for ever on an input that it was not written for.


class Reference:
    """An assignment's reference solution, loaded so that it can give the right answers."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._outline = Outline(assignment.reference)
        self.source = self._outline.text
        self.provided = Provided(assignment.provided)
        self.parameters = functools.cache(self._parameters)
        self.value_at = functools.cache(self._value_at)
        self.pickled_at = functools.cache(self._pickled_at)
        self.derived_questions: dict[str, Any] = {}  # Filled by `derived_question`.
        self._players: dict[tuple[str, str, str], Player] = {}
        self._answers: OrderedDict[tuple[str, str, str, bytes], Outcome] = OrderedDict()
        self._remembered = 0  # The bytes that those answers count as.
        self._question = ""  # The module's variables are as they stood at this question.
        os.environ["MPLBACKEND"] = "Agg"  # Or a reference that shows a plot would open a window.
        with blaming(assignment, assignment.forms), self.provided.entered():
            self.forms = Forms(assignment.forms)
        self.starter = Starter(assignment, self.forms)
        self.placed = self.starter.placed
        self._load_module()
        unplaced = (q for q in assignment.settings.questions if q not in self.placed.answers)
        self.functions = [name for name in unplaced if self.is_callable(name)]

    def _load_module(self) -> None:
        # Only a submission's loader keeps the values at each place, and finds its other files.
        if self.placed.answers or self.starter.reference_modules:
            self.module = self.loaded.module
            return
        self.module = ModuleType(self.assignment.name)
        self.module.__file__ = str(path := self.assignment.reference)
        with blaming(self.assignment, path), self.importable(), printing.transcribed():
            exec(compile(self.source, path, "exec", dont_inherit=True), vars(self.module))

    @functools.cached_property
    def program(self) -> Program:
        """The reference solution and its modules, compiled as a submission would be."""
        return self.program_with(self.assignment.reference.name, self.source)

    def program_with(self, name: str, text: str) -> Program:
        """Return a program with this main file, and with the reference's other files."""
        return Program.of(name, text, self.provided, self.starter.reference_modules)

    @functools.cached_property
    def outlines(self) -> tuple[Outline, Outline]:
        """The parsed starter, and the parsed reference."""
        return self.starter.outline, self._outline

    def home_of(self, name: str) -> DefiningFile:
        """Return the file that defines a name: the reference, or one that it imports it from."""
        return self.starter.home_of(name)

    def place_of(self, name: str) -> str:
        """Return "FILE line N" for where the solution defines a name, or last sets a variable."""
        if name in self.placed.answers and (end := self.loaded.places.settled(name, name)):
            last = self.loaded.places.main[end - 1].statement
            return f"{self.assignment.reference} line {last.line}"
        _, file, own_name = self.home_of(name)
        node = file.binders.get(own_name)
        return file.place(node) if node else str(file.path)

    def names_beside(self, name: str) -> dict[str, Any]:
        """Return the top-level names of the file that defines a name."""
        files = {path: module_name(file) for file, path in self.assignment.answer_files().items()}
        home = files.get(self.home_of(name).reference.path)
        return vars(self.loaded.modules[home] if home else self.module)

    @property
    def may_plot(self) -> bool:
        """True if the solution's source mentions plotting, which is found without importing."""
        modules = (data for name, data in self.provided.files.items() if name.endswith(".py"))
        own = [self.source, *self.starter.reference_modules.values()]
        texts = [*map(str.encode, own), *modules]
        return any(word in text for text in texts for word in (b"matplotlib", b"pylab", b".plot"))

    def is_callable(self, name: str) -> bool:
        return callable(getattr(self.module, name, None))

    def is_class(self, name: str) -> bool:
        return isinstance(getattr(self.module, name, None), type)

    def _parameters(self, function: str) -> dict[str, Any]:
        """Return each positional parameter's default, or `...` where it has none."""
        try:
            parameters = list(inspect.signature(getattr(self.module, function)).parameters.values())
        except (TypeError, ValueError):  # No function, or a class with a built-in constructor.
            parameters = []
        positional = (p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)
        return {p.name: ... if p.default is p.empty else p.default for p in positional}

    def implementation(self, function: str, mistake: str = "") -> Callable[..., Any]:
        """Return the reference's function of this name. Only the subclass uses `mistake`."""
        return getattr(self.module, function)

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Within this, the course's code can import the reference and the provided modules."""
        with pytest.MonkeyPatch.context() as patch, self.provided.entered():
            modules = self.loaded.modules if self.starter.reference_modules else {}
            for name, module in {**modules, self.assignment.name: self.module}.items():
                patch.setitem(sys.modules, name, module)
            yield

    def key(self, variable: str) -> Any:
        """Return the right value of a self-check answer."""
        return getattr(self.module, variable)

    def answer(self, function: str, args: Sequence[Any], mistake: str = "") -> Outcome:
        """Return the outcome of a call of the reference or a known mistake, and remember it."""
        found: dict[str, Callback] = {}
        message = wire.encode(args, found)
        if found:  # A function among the arguments cannot be part of a cache key.
            return self._compute(function, wire.decode(message, found.get), mistake)
        key = function, mistake, self._question, hashlib.sha1(message).digest()
        if key in self._answers:
            self._answers.move_to_end(key)
        else:
            new = self._answers[key] = self._compute(function, wire.decode(message), mistake)
            self._remembered += new.size + _BYTES_AN_ANSWER
            while self._remembered > _REMEMBERED_BYTES and len(self._answers) > 1:
                self._remembered -= self._answers.popitem(last=False)[1].size + _BYTES_AN_ANSWER
        return self._answers[key]

    def answer_anew(self, function: str, args: Sequence[Any]) -> Outcome:
        """Call the reference's function and return its outcome, bypassing the cache."""
        return self._compute(function, wire.sent(args), "")

    def with_defaults(self, function: str, args: Sequence[Any]) -> tuple[Any, ...]:
        """Return the arguments of a student's call, with the reference's default for each `...`."""
        defaults = [*self.parameters(function).values(), *[...] * len(args)]
        filled = [defaults[i] if arg is ... else arg for i, arg in enumerate(args)]
        return tuple(arg for arg in filled if arg is not ...)

    def stand_in(self, function: str, args: tuple[Any, ...]) -> Outcome:
        """Run the reference's version of an earlier function for trusted code that calls it."""
        return self._compute(function, self.with_defaults(function, args), "")

    def _compute(self, function: str, args: Sequence[Any], mistake: str) -> Outcome:
        implementation = self.implementation(function, mistake)
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(), self.provided.entered():
                warnings.simplefilter("ignore")
                limit = within(_MISTAKE_SECONDS if mistake else float("inf"))
                # What it prints or draws must not end up in a student's call that is under way.
                apart = figures.collected() if figures.is_collecting() else contextlib.nullcontext()
                with printing.transcribed() as (printed, _), apart, limit:
                    if script := script_in(args):
                        value, passed = self._play(function, mistake, script), args
                    else:
                        value = wire.sent(implementation(*(passed := arguments.copied(args))))
            changed = arguments.changed(args, passed)
            after = arguments.to_show(passed, changed)
            size, text = len(wire.encode((value, after))), printed.getvalue()
            return Outcome("value", value, changed, after=after, size=size, printed=text)
        except OutOfTime:
            return Outcome("missing")
        except wire.WireError as error:
            return Outcome("unsendable", str(error))
        except Exception as error:
            return Outcome("raised", Raised.of(error, self.program.parts))

    def _play(self, function: str, mistake: str, script: Script) -> Any:
        key = function, mistake, self._question
        if key not in self._players:
            names = vars(self.module) | {function: self.implementation(function, mistake)}
            self._players[key] = Player(names, stream=1)
        return self._players[key].play(script, vars(self.module))[0]

    @functools.cached_property
    def loaded(self) -> LoadedReference:
        """The reference solution, run once in this process to supply right values."""
        return self._load(self.program)

    @functools.cached_property
    def loaded_to_be_checked(self) -> LoadedReference:
        """A second copy of the reference, which checks run on as if it were a submission."""
        return self._load(self.program)

    def _load(self, program: Program) -> LoadedReference:
        return LoadedReference(self.assignment, program, self.placed, list(self.forms.variables))

    def move_to(self, question: str) -> Session | None:
        """Set the reference's variables as they were at this question, and return its session."""
        if not self.placed.answers:
            return None
        self.loaded.move_to(question)
        self._question = question if question in self.placed.answers else ""
        return self.loaded.start()

    def _value_at(self, question: str, name: str) -> Any:
        """Return the value that a variable of the reference has at a question's point in it."""
        with self._at(question) as session:
            return session.look_up(name).value

    def _pickled_at(self, question: str, name: str) -> bytes:
        """Return a variable that holds a library's object, such as a fitted model, or else b""."""
        with self._at(question):
            return pickled(vars(self.module).get(name), self.module.__name__)

    @contextlib.contextmanager
    def _at(self, question: str) -> Iterator[Session]:
        before = self._question
        self.loaded.move_to(question)
        try:
            yield self.loaded.start()
        finally:
            self.loaded.move_to(before)
            self.loaded.start()

    def depends_on_chance(self, question: str, name: str) -> bool:
        """Return True if a variable changes with the seed of the global generators."""
        if not re.search("random|sample|shuffle|split", self.source):
            return False
        self._reseeded.move_to(question)
        other = self._reseeded.start().look_up(name).value
        return not close(other, self.value_at(question, name))

    @functools.cached_property
    def _reseeded(self) -> LoadedReference:
        seeding = "__import__('random').seed(1); __import__('numpy').random.seed(1)"
        program = self.program_with(self.program.name, f"{seeding}\n{self.source}")
        return self._load(program)

    @functools.cached_property
    def revealing(self) -> list[str]:
        """The functions whose outputs would give away a variable that students must work out."""
        if not self.placed.answers:
            return []
        asked = set[str]().union(*self.placed.answers.values())
        variables = {name for name in asked if not self.is_callable(name)}
        return [name for name in self.functions if variables & self.loaded.places.behind(name)]

    def is_final_definition(self, question: str, name: str) -> bool:
        """Return True if an answer is a function or class that nothing further down replaces."""
        places = self.loaded.places
        below = places.main[places.positions.get(question, len(places.main)) :]
        is_a_definition = inspect.isfunction(found := getattr(self.module, name, None))
        return (is_a_definition or inspect.isclass(found)) and all(
            name not in use.writes for use in below
        )
