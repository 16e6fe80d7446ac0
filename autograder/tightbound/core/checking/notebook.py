"""The `notebook` fixture, by which a test from Otter or nbgrader reaches the student's names."""

from __future__ import annotations

import ast
import contextlib
import inspect
import io
import itertools
import os
import random
import re
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from tightbound.core.checking.at_a_place import run_there, source_of
from tightbound.core.checking.observing import Capture
from tightbound.core.findings import Failure
from tightbound.core.messages import wire
from tightbound.core.messages.handles import Proxy

# NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed `True` and `0.5`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|[a-z]+\d*_?\(('[^']*'|[^()]*)\))")


class SubmittedNotebook:
    """Gives a test a student's notebook variables, as they were when it reached the question."""

    def __init__(
        self, student: Any, reference: Any, capture: Capture, rng: np.random.Generator
    ) -> None:
        self._student = student
        self._reference = reference
        self._capture = capture
        self._functions: dict[Any, str] = {}  # The name of each that stands for a student's.
        self._objects: dict[str, Any] = {}
        self._numbers = itertools.count(1)
        self.rng = rng

    def __deepcopy__(self, memo: Any) -> SubmittedNotebook:
        """Return a new view of the same notebook, as each run of a check copies its fixtures."""
        return SubmittedNotebook(self._student, self._reference, self._capture, self.rng)

    def __contains__(self, name: str) -> bool:
        return name in self._student

    def __getitem__(self, name: str) -> Any:
        value = getattr(self._student, name)
        if isinstance(value, FunctionType):
            return self._following(name, value)
        if isinstance(value, Proxy):
            self._objects[name] = value
        return value

    def _following(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return a student's function, which stays theirs if the test gives its name to another."""

        def own(*args: Any, **kwargs: Any) -> Any:
            now = self._functions[own]
            return (function if now == name else getattr(self._student, now))(*args, **kwargs)

        own.__name__ = own.__qualname__ = name
        self._functions[own] = name
        return own

    def set_aside(self, name: str) -> None:
        """Keep the student's function of this name, if the test holds it, under another name."""
        if name in self._functions.values():
            kept = f"_own_{name}_{next(self._numbers)}"
            self.run(f"{kept} = {name}")
            self._functions |= {f: kept for f, known in self._functions.items() if known == name}

    @contextlib.contextmanager
    def patched(self, values: Any = (), **more: Any) -> Iterator[None]:
        """Give some names other values within a block, as `patch.dict(globals(), ...)` does."""
        module, values = self.module("__main__"), dict(values, **more)
        with contextlib.ExitStack() as undo:
            for name, value in values.items():
                setattr(module, name, value)
                undo.callback(delattr, module, name)
            yield

    def __setitem__(self, name: str, value: Any) -> None:
        """Set a name for the student's functions to read, until the check ends."""
        self.set_aside(name)
        self.run(f"{name} = {{}}", value)

    def __delitem__(self, name: str) -> None:
        self.set_aside(name)
        self.run(f"del {name}")

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if self.__contains__(name) else default

    def keys(self) -> SubmittedNotebook:
        """Return the notebook itself, so that `name in globals().keys()` works in a test."""
        return self

    def given(self, name: str) -> Any:
        """Return the original value of data that students were given, even if they changed it."""
        value = getattr(self._reference, name)
        # An object of the reference's could not be passed to the student's code.
        return self[name] if callable(value) or wire.holds([value], Proxy) else value

    def run(self, code: str, *values: Any) -> Any:
        """Run code in the student's process, with these values substituted for each `{}`."""
        names = [self._function_name(value) or f"_value{i}" for i, value in enumerate(values)]
        sent = {n: v for n, v in zip(names, values, strict=True) if not self._function_name(v)}
        return run_there(self._student, code.format(*names), **sent)

    def apply(self, function: Callable[..., Any], target: Any, *args: Any) -> Any:
        """Call a function such as `dir` or `type` on `target`, in the process that holds it."""
        if not isinstance(target, Proxy) and not self._function_name(target):
            return function(target, *args)
        if function is inspect.getsource and (name := self._name_of(target)):
            return source_of(self._student, name)
        if function is type or (function is getattr and args == ("__class__",)):
            return _ForeignClass(self, target)
        if function is isinstance:
            return _ForeignClass(self, target).is_among(args[0]) or isinstance(target, *args)
        if function is issubclass and isinstance(args[0], type) and args[0].__module__:
            return self.run(f"issubclass({{}}, {_imported(args[0])})", target)
        return self.run(f"{_imported(function)}({'{}, ' * (len(args) + 1)})", target, *args)

    def pyplot(self, function: str, /, *args: Any, **options: Any) -> Any:
        """Call a function of pyplot in the student's process, where their figures are."""
        pyplot = "__import__('matplotlib.pyplot').pyplot"
        return self.run(f"{pyplot}.{function}(*{{}}, **{{}})", args, options)

    def open(self, file: Any, mode: str = "r", **options: Any) -> Any:
        """Open a file in the student's folder."""
        return self.run("open(_inside({}), {}, **{})", os.fspath(file), mode, options)

    def mkdtemp(self, *_: Any, **__: Any) -> str:
        """Make a folder inside the student's, in the place of `tempfile.mkdtemp`."""
        name = self._temporary_name()
        self.run("__import__('shutil').rmtree({0}, True) or __import__('os').mkdir({0})", name)
        return name

    @contextlib.contextmanager
    def TemporaryDirectory(self, *_: Any, **__: Any) -> Iterator[str]:
        yield (name := self.mkdtemp())
        self.run("__import__('shutil').rmtree({}, True)", name)

    def NamedTemporaryFile(self, mode: str = "w+b", *, suffix: str = "", **options: Any) -> Any:
        """Open a new file in the student's folder, in the place of `tempfile`'s function."""
        kept = {name: options[name] for name in ("encoding", "newline") if name in options}
        return self.open(self._temporary_name() + suffix, mode, **kept)

    def _temporary_name(self) -> str:
        return f".tightbound-temporary-{next(self._numbers)}"  # So it is none of the student's.

    def fetch(self, file: Any) -> Any:
        """Return a copy of a file in the student's folder. An open file is returned as it is."""
        if not isinstance(file, str | os.PathLike):
            return file
        return io.BytesIO(self.run("open(_inside({}), 'rb').read()", os.fspath(file)))

    def send(self, name: str, content: bytes) -> None:
        """Put a file into the student's folder."""
        path = "__import__('pathlib').Path({0})"
        self.run(f"{path}.parent.mkdir(parents=True, exist_ok=True)", name)
        self.run(f"{path}.write_bytes({{1}})", name, content)

    def module(self, module: ModuleType | str) -> _StudentsModule:
        """Return the student's copy of a module, for the check to replace something in it."""
        if not isinstance(module, ModuleType | str):
            raise TypeError("a check can patch only a module of the student's")
        return _StudentsModule(self, module if isinstance(module, str) else module.__name__)

    def _name_of(self, value: Any) -> str:
        names = (name for name, each in self._objects.items() if each is value)
        return next(names, self._function_name(value))

    def _function_name(self, value: Any) -> str:
        return self._functions.get(value, "") if isinstance(value, FunctionType) else ""

    def seed(self) -> None:
        """Seed the global generators from the course's seed, so that a regrade draws the same."""
        random.seed(int(self.rng.integers(2**32)))
        np.random.seed(self.rng.integers(2**32))

    @contextlib.contextmanager
    def showing(self, *messages: str) -> Iterator[None]:
        """Show the student an exception's message, if it is one of these, when the block raises."""
        try:
            yield
        except Exception as error:
            # pytest may add lines of its own, with the values.
            said = [each for each in messages if f"{error}\n".startswith(f"{each}\n")]
            if said and not hasattr(error, "failure"):
                raise Failure("value", said[0]) from None
            raise

    def drop_output(self) -> None:
        """Forget what was printed so far, as by the repeated statements of an earlier test."""
        self._capture.readouterr()

    def require_output(self, value: Any, stored: str, message: str) -> None:
        """Fail unless an expression's output equals that stored in the instructor's notebook.

        This is how Otter's tests judge. A right value passes whatever the code prints on its way.
        """
        shown = "" if value is None else repr(value)
        printed = self._capture.readouterr().out
        wanted = _plain(stored)
        # doctest, which runs these tests in Otter, takes True for 1 and False for 0.
        accepted = {wanted, {"1": "True", "0": "False"}.get(wanted, wanted)}
        # Jupyter, which stored the output, wraps long values and sorts sets.
        with contextlib.suppress(ValueError, TypeError, SyntaxError):
            literal = ast.literal_eval(wanted)
            if type(value) is type(literal) is set and value == literal:
                return
            if "\n" in wanted:
                accepted.add(repr(literal))
        if accepted.isdisjoint([_plain(shown), _plain(printed + shown)]):
            detail = f"{message}\nIt shows {(printed + shown).strip()[:300] or 'nothing'}"
            raise Failure("value", "The result does not pass this check.", detail.strip())

    def require_points(self, value: Any, points: float) -> None:
        """Fail if a test cell ends in a number below its points: nbgrader's partial credit."""
        with contextlib.suppress(ValueError):
            mark = float(repr(value))
            assert not 0 <= mark < points, f"The test gives {mark:g} of {points:g} points."

    def require_no_stderr(self) -> None:
        """Fail if a test cell has written to standard error, as nbgrader does."""
        written = self._capture.readouterr().err
        assert not written, written[:300]


class _ForeignClass:
    """Represents the class of an object in the student's process, by its name and ancestors."""

    def __init__(self, notebook: SubmittedNotebook, instance: Any) -> None:
        self._notebook, self._instance = notebook, instance
        lineage = notebook.run(
            "[(c.__module__, c.__qualname__) for c in type({}).__mro__]", instance
        )
        self._lineage = [(str(module), str(name)) for module, name in lineage]
        self.__module__, self.__qualname__ = self._lineage[0]
        self.__name__ = self.__qualname__.rpartition(".")[2]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Proxy):
            return bool(self._notebook.run("type({}) is {}", self._instance, other))
        return self._lineage[0] == _full_name(other)

    def __hash__(self) -> int:
        return hash(self._lineage[0])

    def __repr__(self) -> str:
        return f"<class '{'.'.join(self._lineage[0]).removeprefix('builtins.')}'>"

    def is_among(self, classes: Any) -> bool:
        """Return True if the student's class is one of these classes, or a subclass of one."""
        listed = classes if isinstance(classes, tuple) else [classes]
        return any(_full_name(each) in self._lineage for each in listed if isinstance(each, type))


def _imported(definition: Any) -> str:
    """Return code that gives a library's function or class in the student's process."""
    return f"__import__({definition.__module__!r}, fromlist=['_']).{definition.__name__}"


def _full_name(a_class: object) -> tuple[str, str]:
    return getattr(a_class, "__module__", ""), getattr(a_class, "__qualname__", "")


class _StudentsModule:
    """Lets a test patch a module in the student's process. Deleting an attribute restores it."""

    _notebook: SubmittedNotebook
    _name: str

    def __init__(self, notebook: SubmittedNotebook, name: str) -> None:
        vars(self).update(_notebook=notebook, _name=name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not self._module:
            self._notebook.set_aside(name)
        self._notebook.run(f"_before_{name} = {self._place(name)}; {self._set(name, '{}')}", value)

    def __delattr__(self, name: str) -> None:
        self._notebook.run(f"{self._set(name, f'_before_{name}')}; del _before_{name}")

    @property
    def _module(self) -> str:
        """Code that imports the module in the student's process, or "" for their own globals."""
        is_the_notebook = self._name in ("builtins", "__main__")
        return "" if is_the_notebook else f"__import__({self._name!r}, fromlist=['_'])"

    def _place(self, name: str) -> str:
        return f"{self._module}.{name}".removeprefix(".")

    def _set(self, name: str, value: str) -> str:
        if self._module:
            return f"_set_until_undone({self._module}, {name!r}, {value})"
        return f"{name} = {value}"


def _plain(output: str) -> str:
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], output).rstrip("\n")
